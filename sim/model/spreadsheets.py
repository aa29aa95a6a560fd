"""Reads a spreadsheet as people save it, into rows of text under their headings."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, quoted

_TOP = 20  # rows, among which the headings are
_MOST_UNPACKED = 10 * limits.SPREADSHEET_BYTES


class Unreadable(NamedTuple):
    """A cell that is an error if a rule reads its column."""

    cause: str


class Line(NamedTuple):
    number: int  # as the spreadsheet shows it
    cells: Sequence[str | Unreadable]


class Sheet(NamedTuple):
    headings: Sequence[str]
    lines: Sequence[Line]
    decimal_comma: bool = False


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise OddsmithError("a spreadsheet's name ends in .csv or .xlsx. Save it as one of those")
    try:
        with path.open("rb") as file:
            content = file.read(limits.SPREADSHEET_BYTES + 1)
    except OSError as error:
        raise OddsmithError(f"cannot read it: {error.strerror}") from None
    if len(content) > limits.SPREADSHEET_BYTES:
        raise TooLargeError(f"a spreadsheet has at most {limits.SPREADSHEET_BYTES:,} bytes")
    return content


def sheet_in(content: bytes, suffix: str, tab: str = "") -> Sheet:
    """Of a workbook's tabs, the one named `tab` is read, or else the first."""
    if suffix.lower() == ".xlsx":
        return _under_headings(_workbook_rows(content, tab))
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise OddsmithError("it is not UTF-8 text. Save it again as CSV UTF-8, or .xlsx") from None
    try:
        separator = max(",;\t", key=lambda each: _tidiness(text, each))
        rows = csv.reader(io.StringIO(text, newline=""), _dialect(separator), strict=True)
        return _under_headings(rows)._replace(decimal_comma=separator == ";")
    except csv.Error as error:
        raise OddsmithError(f"line {rows.line_num}: {error}. Look for a stray quote") from None


def _dialect(separator: str) -> type[csv.Dialect]:
    return type("Saved", (csv.excel,), {"delimiter": separator, "skipinitialspace": True})


def _tidiness(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator splits alike. A title would mislead csv.Sniffer."""
    rows = csv.reader([line[:10_000] for line in text[:100_000].splitlines()], _dialect(separator))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _workbook_rows(content: bytes, tab: str) -> list[list[str | Unreadable]]:
    from openpyxl import load_workbook

    def cells(*, data_only: bool) -> Iterator[Sequence[Any]]:
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
        shown = [each for each in book.worksheets if each.sheet_state == "visible"]
        sheet = next((each for each in shown if each.title.lower().strip() == tab), shown[0])
        sheet.reset_dimensions()  # some programs write them wrong
        return _within_limits(sheet.iter_rows(values_only=True))

    try:
        if sum(each.file_size for each in ZipFile(io.BytesIO(content)).infolist()) > _MOST_UNPACKED:
            raise TooLargeError(f"a workbook unpacks to at most {_MOST_UNPACKED:,} bytes")
        with warnings.catch_warnings(action="ignore"):  # about styles and such
            rows = zip(cells(data_only=True), cells(data_only=False), strict=True)
            return [list(map(_cell_text, values, formulas)) for values, formulas in rows]
    except OddsmithError:
        raise
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise OddsmithError(f"it is not a workbook that can be read: {quoted(error)}") from None


def _cell_text(value: Any, formula: Any) -> str | Unreadable:
    if value is None:
        unsaved = "its formula has no saved result. Open the workbook and save it again"
        return "" if formula is None else Unreadable(unsaved)
    if isinstance(value, date | time | timedelta):
        return Unreadable("it holds a date. If you typed a fraction such as 1/2, write 0.5")
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value)


def _within_limits(rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    filled = cells = 0
    for row in rows:
        used = [place for place, cell in enumerate(row, 1) if cell not in (None, "")]
        width = used[-1] if used else 0
        filled, cells = filled + bool(used), cells + width
        check_size(filled - _TOP, width, cells - _TOP * width)
        yield row[:width]


def check_size(rows: int, columns: int, cells: int) -> None:
    for count, most, what in (
        (rows, limits.ROWS, "rows"),
        (columns, limits.COLUMNS, "columns"),
        (cells, limits.CATALOGUE_CELLS, "cells"),
    ):
        if count > most:
            raise TooLargeError(f"a catalogue has at most {most:,} {what}")


def _under_headings(rows: Iterable[Sequence[str | Unreadable]]) -> Sheet:
    lines = [
        Line(number, [" ".join(x.split()) if isinstance(x, str) else x for x in row])
        for number, row in enumerate(_within_limits(rows), 1)
    ]
    if not (lines := [line for line in lines if any(line.cells)]):
        raise OddsmithError("it is empty")
    top = _heading_row(lines[:_TOP])
    headings, lines = [x if isinstance(x, str) else "" for x in lines[top].cells], lines[top + 1 :]
    used = {place for line in lines for place, cell in enumerate(line.cells) if cell}
    first = min([*used, *(place for place, heading in enumerate(headings) if heading)])
    for line in lines:
        for place, cell in enumerate(line.cells):
            if cell and place > first and not any(headings[place : place + 1]):
                raise OddsmithError(
                    f"row {line.number}, column {place + 1}: {quoted(cell)} is under no heading. "
                    "If a cell holds a comma, put it in quotes"
                )
    kept = [first, *(at for at, heading in enumerate(headings) if heading and at > first)]
    return Sheet(
        [headings[place] for place in kept],
        [Line(n, [cells[at] if at < len(cells) else "" for at in kept]) for n, cells in lines],
    )


def _heading_row(lines: Sequence[Line]) -> int:
    """A title has fewer words side by side than the headings do, and so has a row with numbers."""

    def words(line: Line) -> int:
        cells = [cell for cell in line.cells[1:] if isinstance(cell, str)]
        return sum(bool(re.match(r"[^\W\d_]", x)) and not re.match(r"[dD]\d", x) for x in cells)

    def filled(line: Line) -> int:
        return sum(map(bool, line.cells[1:]))

    fullest = max(map(filled, lines))
    wide = [at for at, line in enumerate(lines) if 2 * filled(line) > fullest or not fullest]
    # Only a row of words alone can take the place of the first wide one.
    all_words = [
        at for at in wide if words(lines[at]) == filled(lines[at]) > filled(lines[wide[0]])
    ]
    return all_words[0] if all_words and all_words[0] == wide[1] else wide[0]
