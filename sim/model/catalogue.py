"""A catalogue: named rows of weapons, monsters or cards, from a spreadsheet or written in place."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from oddsmith.sim.errors import OddsmithError, at, near_miss, quoted, unknown
from oddsmith.sim.language.formula import Formula
from oddsmith.sim.model.cells import Cell, DiceCell, Holds, WordsCell, cell_from, die_for, holds
from oddsmith.sim.model.settings import Setting, Switch, number_setting
from oddsmith.sim.model.spreadsheets import (
    Line,
    Sheet,
    Unreadable,
    check_size,
    read_bytes,
    sheet_in,
)
from oddsmith.sim.pieces.decks import COPIES
from oddsmith.sim.pieces.members import NAME

_BLANKS: dict[Holds, Cell] = {"number": Fraction(0), "yes_no": False, "words": ""}


@lru_cache(maxsize=100_000)
def key_for(name: str) -> str:
    """A row or a heading, as a formula spells it: `To hit` is `to_hit`."""
    text = re.sub(r"['\N{RIGHT SINGLE QUOTATION MARK}]", "", normalize("NFC", name).casefold())
    text = re.sub(r"(?<!\w)[-\N{MINUS SIGN}](?=\d)", " minus ", text.replace("+", " plus "))
    return "_".join(re.findall(r"\w+", text)) or text.strip()


class Record(NamedTuple):
    label: str
    place: str  # where to find it, for a message
    cells: dict[str, Cell]
    texts: dict[str, str]  # as they were written


class Catalogue:
    """Named rows: `Catalogue("weapons", "weapons.csv")`, or `{"dagger": {"damage": "d4"}}` for the
    file. Each cell is a knob, named like `weapons.dagger.damage`."""

    def __init__(
        self, name: str, rows: str | PathLike[str] | Mapping[str, Mapping[str, Any]], file: str = ""
    ) -> None:
        self.name, self.content = key_for(name), b""
        self.file = "" if isinstance(rows, Mapping) else file or str(rows)
        self.source = self.file or f"catalogue.{name}"
        with at(self.source):
            if isinstance(rows, Mapping):
                sheet = _sheet_of(rows)
            else:
                self.content = read_bytes(Path(rows))
                sheet = sheet_in(self.content, Path(rows).suffix, name.lower())
            check_size(
                len(sheet.lines), len(sheet.headings), len(sheet.lines) * len(sheet.headings)
            )
            self.headings = _headings(sheet)
            self.rows = self._records(sheet)
        self.first_column = key_for(sheet.headings[0]) or NAME
        self._checked: dict[str, Holds] = {}

    def __repr__(self) -> str:
        return f"<Catalogue {self.name}: {len(self.rows):,} rows>"

    def _records(self, sheet: Sheet) -> dict[str, Record]:
        rows: dict[str, Record] = {}
        for number, (label, *texts) in sheet.lines:
            if not (label and isinstance(label, str)):
                raise OddsmithError(
                    f"row {number}, column {sheet.headings[0] or 1}: it has no name"
                )
            place = f"row {number} ({label})" if number else f"row {label}"
            if (key := key_for(label)) in rows:
                heading = sheet.headings[0] or NAME
                raise OddsmithError(
                    f"{place}, column {heading}: {rows[key].place} has that name too"
                )
            pairs = list(zip(self.headings, texts, strict=True))
            cells = {
                column: cell_from(text, sheet.decimal_comma) if isinstance(text, str) else text
                for column, text in pairs
            }
            if not number:
                label = label[:1].upper() + label[1:].replace("_", " ")
            rows[key] = Record(label, place, cells, {column: str(text) for column, text in pairs})
        if not rows:
            raise OddsmithError("it has headings, but no rows under them")
        if self.file and re.fullmatch(r"(grand )?totals?:?|sum|average|```", str(label).lower()):
            raise OddsmithError(
                f"{place} looks like a footer. Delete it, or if it is a real row, move it up"
            )
        return rows

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's heading. The first names the rows, and is also called `name`."""
        return {NAME: "Name", self.first_column: "Name", **self.headings}

    @cached_property
    def labels(self) -> dict[str, str]:
        return {key: self._label(row) for key, row in self.rows.items()}

    def _label(self, row: Record) -> str:
        name = row.cells.get(NAME)
        return name if isinstance(name, str) else row.label

    def row_named(self, name: object) -> str | None:
        key = key_for(str(name))
        return key if key in self.rows else self._by_label.get(key)

    @cached_property
    def _by_label(self) -> dict[str, str]:
        return {key_for(label): key for key, label in self.labels.items()}

    def row(self, name: object) -> str:
        if row := self.row_named(name):
            return row
        raise unknown(f"row of {self.source}", name, self.rows)

    def holds(self, column: str) -> Holds:
        """What a column holds. A cell that is unlike the rest is refused."""
        if column not in self.headings:
            numbered = all(isinstance(cell_from(x.label), Fraction) for x in self.rows.values())
            return "number" if numbered and column != NAME else "words"
        if column not in self._checked:
            self._checked[column] = self._check(column)
        return self._checked[column]

    def usable(self, column: str) -> bool:
        try:
            self.holds(column)
        except OddsmithError:
            return False
        return True

    def _check(self, column: str) -> Holds:
        filled = [row for row in self.rows.values() if row.cells[column] is not None]
        kinds = Counter(holds(row.cells[column]) for row in filled)
        wordy = kinds["words"] > kinds["number"] + kinds["yes_no"]
        for row in self.rows.values() if column == COPIES else filled:
            with at(f"{self.source}: {row.place}, column {self.headings[column]}"):
                _check_cell(row.cells[column], row.texts[column], wordy)
        return "words" if wordy else "number" if kinds["number"] or not filled else "yes_no"

    def cell(self, row: str, column: str) -> Cell:
        """An empty one is 0, no, or no words. It is None only if there is no such column."""
        if column not in self.columns:
            return None
        kind, record = self.holds(column), self.rows[row]
        if column not in self.headings:
            return cell_from(record.label) if kind == "number" else self.labels[row]
        if (cell := record.cells[column]) is None:
            return _BLANKS[kind]
        return record.texts[column] if kind == "words" else cell

    def knob_name(self, row: str, column: str) -> str:
        return f"{self.name}.{row}.{column}"

    def knob_names(self, row: str) -> list[str]:
        return [self.knob_name(row, column) for column in self._knob_columns]

    @cached_property
    def _knob_columns(self) -> list[str]:
        return [column for column in self.headings if column != NAME and self.usable(column)]

    def knob(self, row: str, column: str) -> Setting[Any]:
        label, cell = (
            f"{self.labels[row]}'s {_mid_sentence(self.headings[column])}",
            self.cell(row, column),
        )
        if isinstance(cell, Fraction):
            return replace(number_setting(label, cell, step=self._steps[column]), role="entry")
        kind = {bool: Switch, Formula: DiceCell, str: WordsCell}[type(cell)]
        return kind(label, cell, role="entry")

    @cached_property
    def _steps(self) -> dict[str, Fraction]:
        """The last decimal place that each column uses."""
        places = dict.fromkeys(self.headings, 0)
        for row in self.rows.values():
            for column, cell in row.cells.items():
                while isinstance(cell, Fraction) and (cell * 10 ** places[column]).denominator > 1:
                    if places[column] == 3:
                        break
                    places[column] += 1
        return {column: Fraction(1, 10**count) for column, count in places.items()}

    def differences(self, other: "Catalogue") -> Iterator[str]:
        """The cells that differ, in the rows that both have."""
        for key in (key for key in self.rows if key in other.rows):
            ours, theirs = self.rows[key].cells, other.rows[key].cells
            for column in {**ours, **theirs}:
                if ours.get(column) != theirs.get(column):
                    yield self.knob_name(key, column)

    def records(self) -> dict[str, dict[str, Any]]:
        """Each row's cells that are not empty, with its name."""
        found = {}
        for key, row in self.rows.items():
            cells = {x: self.cell(key, x) for x, cell in row.cells.items() if cell is not None}
            found[key] = {NAME: self.labels[key], **cells}
        return found


def _mid_sentence(heading: str) -> str:
    return heading[:1].lower() + heading[1:] if heading[1:].islower() else heading


def _check_cell(cell: Cell, text: str, wordy: bool) -> None:
    if isinstance(cell, Unreadable):
        raise OddsmithError(cell.cause)
    if cell is None:
        raise OddsmithError("say how many copies there are, or 0 to leave the row out")
    if isinstance(cell, str) and not wordy:
        raise OddsmithError(f"{quoted(text)} is not a number, dice, yes or no, as others there are")
    if isinstance(cell, Fraction | Formula) and wordy:
        raise OddsmithError(f"{quoted(text)} is a number, but most cells there are not")
    if isinstance(cell, Formula):
        die_for(cell.text)


def _headings(sheet: Sheet) -> dict[str, str]:
    """All but the first."""
    keys = list(map(key_for, sheet.headings))
    for place, key in enumerate(keys):
        if key in keys[:place]:
            raise OddsmithError(
                f"column {place + 1} ({sheet.headings[place]}): column {keys.index(key) + 1} has "
                "that heading too"
            )
    return dict(zip(keys[1:], sheet.headings[1:], strict=True))


def _sheet_of(rows: Mapping[str, Mapping[str, Any]]) -> Sheet:
    """A row may leave a column out, so a misspelt one would pass for an empty cell."""
    users: dict[str, set[str]] = {}
    records = []
    for row, cells in rows.items():
        if not isinstance(cells, Mapping):
            raise OddsmithError(f"row {row}: give its cells, as in {row} = {{ hp = 7 }}")
        records.append({key_for(column): _text(cell) for column, cell in cells.items()})
        if len(records[-1]) < len(cells):
            raise OddsmithError(f"row {row}: a column is given twice")
        for column in records[-1]:
            users.setdefault(column, set()).add(row)
        check_size(len(records), len(users), 0)
    for common, rare in combinations(sorted(users, key=lambda x: -len(users[x])), 2):
        if users[rare].isdisjoint(users[common]) and near_miss(rare, [common]):
            raise OddsmithError(
                f"row {min(users[rare])}, column {rare}: did you mean {common!r}? "
                "If not, give this row both"
            )
    lines = [
        Line(0, [str(row), *(cells.get(column, "") for column in users)])
        for row, cells in zip(rows, records, strict=True)
    ]
    return Sheet(["", *(column.replace("_", " ") for column in users)], lines)


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple):
        return ", ".join(map(str, cell))
    if isinstance(cell, Mapping):
        raise OddsmithError(f"a cell holds a number, dice or words, not {quoted(cell)}")
    return "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
