"""Printing. Data goes to standard output, messages to standard error, and text stays text."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from oddsmith.analysis.frames import records

if TYPE_CHECKING:  # these are slow to load, and JSON needs neither
    import pandas as pd
    from rich.console import Console

_LONG_TABLE = 400  # rows; past this, laying out a table costs more than working out its numbers


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def printable(text: object) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "?", str(text))


def _console() -> "Console":
    from rich.console import Console

    return Console(
        width=None if sys.stdout.isatty() else 150, highlight=False, markup=False, emoji=False
    )


def say(text: str = "", style: str = "", *, wrap: bool = True) -> None:
    _console().print(printable(text), style=style, soft_wrap=not (wrap and sys.stdout.isatty()))


def tell(message: object) -> None:
    print(printable(message), file=sys.stderr)


def tell_of(trouble: object) -> None:
    if trouble:
        tell(f"oddsmith: {trouble}")


def table(headings: Sequence[str], rows: Iterable[Iterable[object]], align: str = "") -> None:
    """`align` has an r for each column of numbers, and an n for one that must not wrap."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    cells = [[_shown(cell) for cell in row] for row in (headings, *rows)]
    align = align.ljust(len(headings), "l")
    if len(cells) > _LONG_TABLE:
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        layout = "  ".join(
            f"{{:{'>' if a == 'r' else '<'}{w}}}" for a, w in zip(align, widths, strict=True)
        )
        print("\n".join(layout.format(*row).rstrip() for row in cells))
        return
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading, how, *column in zip(cells[0], align, *cells[1:], strict=True):
        least = max(map(len, column), default=0) if how in "rn" else None
        drawn.add_column(
            Text(heading),
            justify="right" if how == "r" else "left",
            overflow="fold",
            min_width=least,
        )
    for row in cells[1:]:
        drawn.add_row(*map(Text, row))
    _console().print(drawn, crop=False)


def _shown(cell: object) -> str:
    return str(cell).lower() if isinstance(cell, bool) else printable(cell)  # as a file spells it


def bars(heights: Sequence[float]) -> str:
    ramp = " ▁▂▃▄▅▆▇█" if _console().encoding.startswith("utf") else " .:-=+*#@"
    return "".join(ramp[max(round(8 * height / max(heights)), height > 0)] for height in heights)


def as_data(
    shape: Format, frame: "pd.DataFrame", document: Callable[[], Any] | None = None
) -> bool:
    """Print JSON or CSV if that was asked for, and say whether it was."""
    if shape == Format.json:
        frame = frame.assign(**{n: _objects(xs) for n, xs in frame.attrs.get("typed", {}).items()})
        print(json.dumps(document() if document else records(frame), allow_nan=False))
    elif shape == Format.csv:
        text = frame.select_dtypes(exclude=["number", "bool"]).columns
        safe = frame.assign(**{name: frame[name].map(_inert) for name in text})
        safe.rename(columns=_inert).to_csv(sys.stdout, index=False, lineterminator="\n")
    return shape != Format.table


def _objects(values: list[Any]) -> Any:
    import numpy as np

    return np.array(values, object)


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)
