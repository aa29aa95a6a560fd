"""The `--plot` option."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oddsmith.cli.terminal import tell


@contextmanager
def chart_file(path: str | None, matrix: bool = False) -> Iterator[Callable[[Any], None]]:
    """Something to draw a result with. A path that will not do is refused before the work."""
    if path is None:
        yield lambda _: None
        return
    from oddsmith.reports.figures import chart_writer

    with chart_writer(Path(path), matrix) as write:
        yield write
    tell(f"Wrote {path}")
