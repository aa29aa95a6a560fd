"""A designer's look-up table: a list, or rows keyed by numbers, bands or names."""

import math
import re
from collections.abc import Mapping, Sequence
from copy import copy
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from oddsmith.sim.errors import OddsmithError, at, find, plain_name
from oddsmith.sim.graph.compound import Word, either, mapped
from oddsmith.sim.graph.number import Number, clip, look_up, number
from oddsmith.sim.language.formula import is_name
from oddsmith.sim.user_input import read_number

_LONG, _WIDEST = 24, 100_000  # a table of more bands than that is not gone through one by one
_NO_END = Fraction(10**30)


class _Band(NamedTuple):
    low: Fraction
    high: Fraction
    key: str


class LookUpTable:
    def __init__(self, name: str, rows: Mapping[str, object] | Sequence[object]) -> None:
        self.name = name
        self.rows: dict[str, Any] = {}
        bands = []
        for key, value in rows.items() if isinstance(rows, Mapping) else enumerate(rows):
            with at(f"row {key}"):
                self.rows[key := str(key).strip()] = _entry(value)
                if not key[:1].isalpha():
                    bands.append(_band(key))
        self.words = tuple(dict.fromkeys(x for x in self.rows.values() if isinstance(x, str)))
        self.numbers = {key: x for key, x in self.rows.items() if isinstance(x, Number)}
        if self.words and self.numbers:
            raise OddsmithError(
                f"a table holds numbers or words, and {self.words[0]!r} is not a number"
            )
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

    def __getitem__(self, key: Number | Word) -> Any:
        found, listed = next(iter(self.rows.values()), 0), number(False)
        if isinstance(key, Word):
            words = [str(key)] if key.place.fixed else key.words
            rows = [(key == x, self.rows[find(f"row of {self.name}", x, self.rows)]) for x in words]
        else:
            bands = self.bands
            if self._is_long(key):
                found, listed = self._in_one_look(key)
                bands = [each for each in bands if not self.rows[each.key].fixed]
            rows = [((key >= low) & (key <= high), self.rows[row]) for low, high, row in bands]
        for inside, entry in rows:
            found, listed = either(inside, entry, found), listed | inside
        which = key if isinstance(key, Number) and key.fixed else "some of the rolls that use it"
        cause = f"the table {self.name} has no row for {which}"
        return mapped(lambda part: part.failing(~listed, cause), found)

    def _is_long(self, key: Number) -> bool:
        if len(self.bands) <= _LONG or self.words or key.bottom != 1:
            return False
        return len(self._span) <= _WIDEST

    @property
    def _span(self) -> range:
        """The whole numbers from the first band's last to the last band's first."""
        return range(math.floor(self.bands[0].high), math.ceil(self.bands[-1].low) + 1)

    def _in_one_look(self, key: Number) -> tuple[Number, Number]:
        """The entry, where that is a plain number, and whether there is one."""
        span, (first, *_, last) = self._span, self.bands
        entries, listed = [number(0)] * len(span), np.zeros(len(span), int)
        for low, high, row in self.bands:
            start, stop = max(math.ceil(low), span.start), min(math.floor(high) + 1, span.stop)
            places = slice(start - span.start, stop - span.start)
            listed[places] = 1
            if self.rows[row].fixed:
                entries[places] = [self.rows[row]] * (stop - start)
        place = clip(key, span[0], span[-1]) - span[0]
        inside = (key >= first.low) & (key <= last.high)
        return look_up(entries, place), inside & (look_up(listed, place) == 1)


def _entry(raw: object) -> Number | str:
    if isinstance(raw, str) and is_name(plain_name(raw)) and not re.match(r"\s*d\d", raw, re.I):
        return raw.strip()
    try:
        return number(read_number(raw))
    except OddsmithError as error:
        raise OddsmithError(
            f"{error}. A table holds numbers or words. Roll dice in a step"
        ) from None


def _band(key: str) -> _Band:
    """`7`, `7..9`, `10..` or `..6`."""
    low, dots, high = (part.strip() for part in key.partition(".."))
    first = read_number(low) if low or not dots else -_NO_END
    last = read_number(high) if high else _NO_END if dots else first
    if last < first:
        raise OddsmithError("write a band from low to high")
    return _Band(first, last, key)
