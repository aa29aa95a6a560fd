"""Catalogues in a scenario: the settings that name rows, the knobs, and the pieces in play."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, TooLargeError, at, find
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.number import Number, number
from oddsmith.sim.model.catalogue import Catalogue, key_for
from oddsmith.sim.model.cells import DiceCell, in_play
from oddsmith.sim.model.settings import Amount, Choice, Setting
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member, Piece
from oddsmith.sim.user_input import read_whole

T = TypeVar("T")

_MOST_LISTED = 2000  # cells of a catalogue. Past this, only the rows in play are listed as knobs
_MOST_NAMED = 30  # rows, in the words for a setting's range


class Row(Choice):
    """One row of a catalogue, as in `Row("Weapon", "dagger", WEAPONS)`. In a rule it is a member,
    whose attributes are the columns."""

    def __init__(self, label: str, default: Any, options: Any, **others: Any) -> None:
        catalogue = options if isinstance(options, Catalogue) else options.catalogue
        super().__init__(label, default, _Labels(catalogue), **others)

    @property
    def catalogue(self) -> Catalogue:
        assert isinstance(self.options, _Labels)
        return self.options.catalogue

    @property
    def allowed(self) -> str:
        return _some_rows(self.catalogue)

    def read(self, raw: Any) -> str:
        return self.catalogue.row(raw)

    def in_rule(self, value: Any) -> Any:
        return value  # it becomes a member once there are dice to play with

    def named_rows(self, value: Any) -> Sequence[str]:
        return [value]


class _Labels(dict[str, str]):
    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__(catalogue.labels)
        self.catalogue = catalogue


@dataclass(frozen=True)
class Rows(Setting[Group]):
    """A group, as in `Rows("Foes", "goblin*3 + ogre", MONSTERS)`. Each member is its own copy."""

    catalogue: Catalogue

    @property
    def allowed(self) -> str:
        return f"any of {_some_rows(self.catalogue)}, joined by +"

    def read(self, raw: Any) -> tuple[str, ...]:
        whole = isinstance(raw, str) and self.catalogue.row_named(raw) and "+" not in raw
        if isinstance(raw, list | tuple):
            items = list(raw)
        else:
            items = [raw] if whole else re.split("[+,;]", str(raw))
        chosen: list[str] = []
        for item in (str(item).strip() for item in items):
            name, times = self._with_copies(item)
            if self.catalogue.row_named(name) or key_for(name) not in ("", "none"):
                chosen += [self.catalogue.row(name)] * read_whole(times, 0, limits.LIST_ITEMS)
            if len(chosen) > limits.MEMBERS:
                raise TooLargeError(f"a group has at most {limits.MEMBERS} members")
        return tuple(chosen)

    def _with_copies(self, item: str) -> tuple[str, str]:
        """From `goblin*3`, `goblin x3` or `3 goblin`."""
        if "*" in item or not self.catalogue.row_named(item):
            if match := re.fullmatch(r"(\d+) ?(?:[*\xd7]|x? ) ?(.+)", item):
                return match[2], match[1]
            if match := re.fullmatch(r"(.+?) ?(?:[*\xd7]| x) ?([-\d.]+)", item):
                return match[1], match[2]
        return item, "1"

    def usual_values(self) -> list[Any]:
        """The group, and those with one member fewer or more."""
        usual = super().usual_values()
        return usual if self.cases else sorted([*usual, *self.neighbours(self.default)], key=len)

    def neighbours(self, value: Any) -> list[Any]:
        """One fewer or one more of each kind."""
        found = []
        for place in map(value.index, dict.fromkeys(value)):
            found += [value[:place] + value[place + 1 :], value[: place + 1] + value[place:]]
        return [each for each in found if 0 < len(each) <= limits.MEMBERS]

    def named_rows(self, value: Any) -> Sequence[str]:
        return value

    def plain(self, value: Any) -> str:
        return "+".join(row + f"*{n}" * (n > 1) for row, n in _runs(value)) or "none"

    def words(self, value: Any) -> str:
        labels = self.catalogue.labels
        told = [labels[row] + f" \N{MULTIPLICATION SIGN}{n}" * (n > 1) for row, n in _runs(value)]
        return " + ".join(told) or "none"

    def unlike(self, value: Any, usual: Any) -> str:
        """In words, by what it has more or fewer of, where that is shorter."""
        gaps = Counter(value)
        gaps.subtract(usual)
        told = [
            f"{abs(n)} {'more' if n > 0 else 'fewer'} {self.catalogue.labels[row]}"
            if row in value
            else f"no {self.catalogue.labels[row]}"
            for row, n in gaps.items()
            if n
        ]
        return min(self.words(value), " and ".join(told) or "no change", key=len)


def _runs(rows: Sequence[str]) -> list[tuple[str, int]]:
    return [(row, len(list(copies))) for row, copies in groupby(rows)]


def _some_rows(catalogue: Catalogue) -> str:
    more = len(catalogue.rows) - _MOST_NAMED
    return ", ".join(list(catalogue.rows)[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


class WithCells(dict[str, T]):
    """Lists some settings, or their values, and finds any other cell when it is asked for."""

    def __init__(self, listed: Mapping[str, T], cell: Callable[[str], T]) -> None:
        super().__init__(listed)
        self._cell = cell

    def __missing__(self, name: str) -> T:
        return self._cell(name)

    def __contains__(self, name: object) -> bool:
        try:
            self[str(name)]
        except KeyError:
            return False
        return True


class Shelf:
    """A scenario's catalogues, by the names that its rule knows them by."""

    def __init__(
        self,
        settings: Mapping[str, Setting[Any]],
        whole: Mapping[str, Catalogue],
        called: Iterable["Shelf"] = (),
    ) -> None:
        self.whole = whole  # those that the rule reads as a group of all their rows
        self._inputs = {name: x for name, x in settings.items() if isinstance(x, Row | Rows)}
        self._called = list(called)
        every = [*(each.catalogue for each in self._inputs.values()), *whole.values()]
        every += [each for shelf in self._called for each in shelf.catalogues.values()]
        self.catalogues: dict[str, Catalogue] = {each.name: each for each in every}
        if len(set(every)) > len(self.catalogues):
            raise OddsmithError("two catalogues have one name")
        self._knobs: dict[str, Setting[Any]] = {}

    def __bool__(self) -> bool:
        return bool(self.catalogues)

    def knob(self, name: str) -> Setting[Any]:
        if name not in self._knobs:
            title, row, column = [*name.split(".", 2), "", ""][:3]
            catalogue = self.catalogues[title]
            if row not in catalogue.rows or name not in catalogue.knob_names(row):
                raise KeyError(name)
            self._knobs[name] = catalogue.knob(row, column)
        return self._knobs[name]

    def knob_named(self, typed: object) -> str | None:
        """None if this is no cell of these catalogues. A wrong row or column is refused."""
        title, *rest = str(typed).split(".")
        if len(rest) < 2 or not (catalogue := self.catalogues.get(key_for(title))):
            return None
        row = catalogue.row(".".join(rest[:-1]))
        with at(catalogue.source):
            column = find("column", key_for(rest[-1]), catalogue.headings)
        catalogue.holds(column)
        name = catalogue.knob_name(row, column)
        return name if name in catalogue.knob_names(row) else None

    def cells_like(self, typed: object) -> list[str]:
        """The numbers and dice that `classes`, `classes.*.hp` or `classes.bard.*` names."""
        title, row, column = [*map(str.strip, str(typed).split(".", 2)), "*", "*"][:3]
        if "*" not in (row, column) or not (catalogue := self.catalogues.get(key_for(title))):
            return []
        rows = catalogue.rows if row == "*" else [catalogue.row(row)]
        with at(catalogue.source):
            last = (
                "" if column == "*" else "." + find("column", key_for(column), catalogue.headings)
            )
        names = [
            name for each in rows for name in catalogue.knob_names(each) if name.endswith(last)
        ]
        return [name for name in names if isinstance(self.knob(name), Amount | DiceCell)]

    def in_play(self, values: Mapping[str, Any]) -> list[str]:
        """The knobs of the rows that these values of the inputs bring to the table."""
        rows = [(each, row) for each in self.whole.values() for row in each.rows]
        for name, setting in self._inputs.items():
            rows += [
                (setting.catalogue, row)
                for row in setting.named_rows(values.get(name, setting.default))
            ]
        names = [
            name for catalogue, row in dict.fromkeys(rows) for name in catalogue.knob_names(row)
        ]
        names += [name for shelf in self._called for name in shelf.in_play({})]
        return list(dict.fromkeys(names))[:_MOST_LISTED]

    def listed(self, changes: Mapping[str, Any]) -> dict[str, Setting[Any]]:
        small = [
            x for x in self.catalogues.values() if len(x.rows) * len(x.headings) <= _MOST_LISTED
        ]
        names = [name for each in small for row in each.rows for name in each.knob_names(row)]
        changed = [name for name in changes if name.partition(".")[0] in self.catalogues]
        return {name: self.knob(name) for name in (*names, *self.in_play(changes), *changed)}

    def set_out(self, values: Mapping[str, Any], dice: Dice) -> dict[str, Member | Group]:
        """The pieces of one trial. An input that already holds some is left as it is."""
        cells = {each: _InForce(each, values) for each in self.catalogues.values()}
        rows = {
            name: (setting.catalogue, setting.named_rows(values[name]))
            for name, setting in self._inputs.items()
            if not isinstance(values[name], Member | Group)
        }
        labels = [x.labels[row] for x, named in rows.values() for row in named]
        copies, seen = Counter(labels), Counter[str]()

        def piece(catalogue: Catalogue, row: str) -> Piece:
            seen[label := catalogue.labels[row]] += 1
            label += f" {seen[label]}" * (copies[label] > 1)
            return Piece(label, str(row), cells[catalogue], dice.recorder.block)

        found: dict[str, Member | Group] = {}
        for name, (catalogue, named) in rows.items():
            pieces = [piece(catalogue, row) for row in named]
            one = isinstance(self._inputs[name], Row)
            found[name] = Member(pieces, number(0), dice) if one else _group(pieces, dice)
            if not pieces:  # an absent member tells an empty group its columns
                absent = piece(catalogue, next(iter(catalogue.rows)))
                found[name] = Group((absent,), (number(0),), dice)
        for name, catalogue in self.whole.items():
            found[name] = all_rows(catalogue, values, dice)
        return found


def all_rows(catalogue: Catalogue, values: Mapping[str, Any], dice: Dice) -> Group:
    cells, home = _InForce(catalogue, values), dice.recorder.block
    rows = catalogue.labels.items()
    return _group([Piece(label, row, cells, home, is_the_row=True) for row, label in rows], dice)


def _group(pieces: Sequence[Piece], dice: Dice) -> Group:
    return Group(tuple(pieces), (number(1),) * len(pieces), dice)


class _InForce:
    """A catalogue's cells, with the knobs that have been changed."""

    def __init__(self, catalogue: Catalogue, values: Mapping[str, Any]) -> None:
        self._catalogue, self._values = catalogue, values
        self.source, self.columns = catalogue.source, catalogue.columns
        self.row_named = catalogue.row_named
        self._cells: dict[tuple[str, str], Number | Die | Word | None] = {}

    def cell(self, row: str, column: str) -> Number | Die | Word | None:
        if (row, column) not in self._cells:
            value = self._values.get(self._catalogue.knob_name(row, column))
            if value is None and (cell := self._catalogue.cell(row, column)) is not None:
                value = in_play(cell)
            self._cells[row, column] = value
        return self._cells[row, column]
