"""Writes a file whole or not at all."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from oddsmith.sim.errors import OddsmithError


@contextmanager
def replacing(path: Path, suffixes: Sequence[str]) -> Iterator[Callable[[bytes], None]]:
    """A function that puts content at `path`. A path that cannot take it is refused on entry."""
    if path.suffix.lower() not in suffixes:  # so that a slip cannot overwrite a rules file
        raise OddsmithError(f"cannot write {path}: the name must end in {' or '.join(suffixes)}")
    target = path.resolve()
    draft = target.with_name(f".oddsmith-{os.getpid()}.tmp")

    def write(content: bytes) -> None:
        with _explained(path):
            draft.write_bytes(content)
            draft.replace(target)

    with _explained(path):
        if target.exists():
            target.open("ab").close()
        draft.touch()
        draft.unlink()
    try:
        yield write
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OddsmithError(f"cannot write {path}: {error.strerror}") from None
