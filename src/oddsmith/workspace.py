"""A designer's folder: the starter rules file, the examples and the notebooks."""

import subprocess
import sys
from collections.abc import Sequence
from importlib.resources import files
from os import PathLike
from pathlib import Path

import pandas as pd

from oddsmith.sim.errors import OddsmithError


def init(folder: str | PathLike[str]) -> pd.DataFrame:
    """Fill a folder with the starter files. One that is already there is kept as it is."""
    rows = []
    for package in ("oddsmith.starter", "oddsmith.notebooks"):
        for source in sorted(files(package).iterdir(), key=lambda each: each.name):
            if source.name.endswith((".toml", ".csv", ".ipynb")):
                path = Path(folder) / source.name
                rows.append(
                    (str(path), "written" if _write_new(path, source.read_bytes()) else "kept")
                )
    return pd.DataFrame(rows, columns=["file", "status"])


def _write_new(path: Path, content: bytes) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or path.is_symlink():
            return False
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise OddsmithError(f"cannot write {path}: {error.strerror}") from None
    return True


def lab(folder: str | PathLike[str] | None = None, jupyter_options: Sequence[str] = ()) -> int:
    """Open JupyterLab on a folder's notebooks, first copying ours in if it has none."""
    here = any(Path().glob("*.ipynb"))
    path = Path(folder or ("." if here else "oddsmith-study"))
    if not any(path.glob("*.ipynb")):
        init(path)
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={path.resolve()}"]
    with subprocess.Popen([*command, *jupyter_options]) as server:
        while server.returncode is None:
            try:
                server.wait()
            except KeyboardInterrupt:  # JupyterLab hears it too, and asks before it stops
                continue
    return server.returncode
