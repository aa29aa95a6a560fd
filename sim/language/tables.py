"""A designer's look-up table: a list, or rows keyed by numbers, bands or names."""

from collections.abc import Mapping, Sequence
from copy import copy
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from oddsmith.sim.errors import OddsmithError, at, find, plain_name
from oddsmith.sim.number import Number, number, where
from oddsmith.sim.typed import read_number

_NO_END = Fraction(10**30)


class _Band(NamedTuple):
    low: Fraction
    high: Fraction
    key: str


class LookUpTable:
    def __init__(self, name: str, rows: Mapping[str, object] | Sequence[object]) -> None:
        self.name = name
        self.rows: dict[str, Number] = {}
        bands = []
        for key, value in rows.items() if isinstance(rows, Mapping) else enumerate(rows):
            with at(f"row {key}"):
                self.rows[key := str(key).strip()] = _entry(value)
                if not key[:1].isalpha():
                    bands.append(_band(key))
        self.bands = sorted(bands)
        for before, after in pairwise(self.bands):
            if after.low <= before.high:
                raise OddsmithError(f"the rows {before.key} and {after.key} overlap")

    def with_entries(self, entries: Mapping[str, Number]) -> "LookUpTable":
        """`entries` holds numbers by their settings' names."""
        changed = copy(self)
        changed.rows = {key: entries.get(self.setting(key), x) for key, x in self.rows.items()}
        return changed

    def setting(self, key: str) -> str:
        """The name under which a variant changes one entry."""
        return plain_name(f"{self.name}.{key}")

    def __getitem__(self, key: Number | str) -> Number:
        if isinstance(key, str):
            return self.rows[find(f"row of {self.name}", key, self.rows)]
        found, listed = number(0), number(False)
        for low, high, row in self.bands:
            inside = (key >= low) & (key <= high)
            found, listed = where(inside, self.rows[row], found), listed | inside
        missing = f"no row for {key}" if key.fixed else "no row for some of the rolls that use it"
        return found.failing(~listed, f"the table {self.name} has {missing}")


def _entry(raw: object) -> Number:
    try:
        return number(read_number(raw))
    except OddsmithError as error:
        raise OddsmithError(
            f"{error}. A table holds numbers. Roll dice in a step, and give each named result a "
            'step of its own, as in miss = "total <= 6"'
        ) from None


def _band(key: str) -> _Band:
    """`7`, `7..9`, `10..` or `..6`."""
    low, dots, high = (part.strip() for part in key.partition(".."))
    first = read_number(low) if low or not dots else -_NO_END
    last = read_number(high) if high else _NO_END if dots else first
    if last < first:
        raise OddsmithError("write a band from low to high")
    return _Band(first, last, key)
