"""Reads a rules file's catalogues, which come from its own folder or below and nowhere else."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from oddsmith.sim.errors import OddsmithError, at, quoted
from oddsmith.sim.language.formula import check_name
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.spreadsheets import read_bytes
from oddsmith.sim.toml import shaped


def read_catalogues(raw: object, folder: Path) -> dict[str, Catalogue]:
    catalogues: dict[str, Catalogue] = {}
    with at("catalogue"):
        listed = shaped(raw, dict)
    for typed, rows in listed.items():
        with at(f"catalogue.{typed}"):
            if (name := check_name(typed)) in catalogues:
                raise OddsmithError("it is given twice")
            if not isinstance(rows, str | Mapping):
                raise OddsmithError(
                    f'expected a file such as "{name}.csv", or rows, not {quoted(rows)}'
                )
            path = _inside(folder, rows) if isinstance(rows, str) else None
        catalogues[name] = Catalogue(name, path, str(rows)) if path else Catalogue(name, rows)
    return catalogues


def still_there(spreadsheets: Mapping[str, bytes], folder: Path) -> bool:
    """Whether a folder has these spreadsheets, just as they were."""
    try:
        return all(read_bytes(_inside(folder, file)) == x for file, x in spreadsheets.items())
    except OddsmithError:
        return False


def _inside(folder: Path, written: str) -> Path:
    """A file written on Windows may part its folders with a backslash."""
    spelled = PureWindowsPath(written)
    path = folder.joinpath(*spelled.parts)
    if spelled.anchor or "\0" in written or not path.resolve().is_relative_to(folder.resolve()):
        raise OddsmithError(
            f"{quoted(written)} is outside the rules file's folder. Keep a spreadsheet beside the "
            "file, or in a folder below it"
        )
    if path.exists() and not path.is_file():
        raise OddsmithError(f"{quoted(written)} is not a plain file")
    return path
