"""Writes a file whole or not at all, and never over what is not ours to replace."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PureWindowsPath

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.rulesfile.catalogues import still_there
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.rulesfile.rules_file import FORMAT
from oddsmith.sim.toml import parse, read_text


@contextmanager
def replacing(path: Path, suffixes: Sequence[str]) -> Iterator[Callable[[bytes], None]]:
    """A function that puts content at `path`. A path that cannot take it is refused on entry."""
    if path.suffix.lower() not in suffixes:
        raise OddsmithError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    target = path.resolve()
    if target.suffix.lower() != path.suffix.lower():
        raise OddsmithError(f"cannot write {path}: it is a link to {target.name}")
    if ".toml" not in suffixes and _holds_rules(target):
        raise OddsmithError(f"cannot write {path}: it holds a rules file. Choose another name")
    draft = target.with_name(f".oddsmith-{os.getpid()}.tmp")

    def write(content: bytes) -> None:
        with explained(path):
            draft.write_bytes(content)
            draft.replace(target)

    with explained(path):
        if target.exists():
            target.open("ab").close()
        draft.touch()
        draft.unlink()
    try:
        yield write
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_rules_file(path: Path, source: Rulebook) -> Iterator[Callable[[Rulebook], None]]:
    """A function that writes a version of these rules at `path`, with their spreadsheets."""
    if os.path.lexists(path):
        raise OddsmithError(f"{path} is already there. Choose another name")
    missing = {
        path.parent.joinpath(*PureWindowsPath(file).parts): content
        for file, content in source.spreadsheets.items()
        if not still_there({file: content}, path.parent)
    }
    for other in filter(os.path.lexists, missing):
        raise OddsmithError(f"cannot write {path}: another {other.name} is in its folder")

    def save(book: Rulebook) -> None:
        for copy, content in missing.items():
            with explained(copy):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
        write((book.text or f"format = {FORMAT}\n").encode())

    with replacing(path, [".toml"]) as write:
        yield save


def _holds_rules(path: Path) -> bool:
    with suppress(OddsmithError):
        return path.is_file() and bool(parse(read_text(path)))
    return False


def unused(path: Path) -> Path:
    """For a name that the user did not type: report.pdf, or else report-2.pdf, and so on."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


class OwnFiles:
    """Remembers what was saved, so that only such a file, as it was left, is saved over."""

    def __init__(self) -> None:
        self._saved: dict[Path, bytes] = {}

    @contextmanager
    def saving(self, path: Path) -> Iterator[None]:
        with explained(path):
            if os.path.lexists(path) and path.resolve() not in self._saved:
                raise OddsmithError(f"{path} is already there. Choose another name")
            if path.exists() and path.read_bytes() != self._saved[path.resolve()]:
                raise OddsmithError(f"{path} has changed since it was saved. Choose another name")
        yield
        self._saved[path.resolve()] = path.read_bytes()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OddsmithError(f"cannot write {path}: {error.strerror}") from None
