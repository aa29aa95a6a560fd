"""Dice that are rolled once and read in several ways, as when ones cancel successes."""

import math
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from itertools import pairwise
from typing import Self, TypeAlias

from oddsmith.sim import limits
from oddsmith.sim.dice import odds
from oddsmith.sim.dice.die import Die
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.graph.compound import Compound
from oddsmith.sim.graph.nodes import Block
from oddsmith.sim.graph.number import (
    Number,
    Value,
    ceil,
    floor,
    maximum,
    minimum,
    number,
    where,
    whole,
)

# Rolls how many of some dice, all known to show a face in a band, show one in its upper part.
Split: TypeAlias = Callable[[str, Number, range, range], Number]


def dice_kept(count: Value) -> Number:
    return whole(count, "the number of dice kept", 0, limits.DICE)


class Pool(Compound):
    """It keeps a count for each band of faces, and splits a band only when a reading needs to."""

    noun = "a pool"

    def __init__(self, name: str, count: Number, die: Die, split: Split, block: Block) -> None:
        results, chances = odds.single(die)
        self._faces: list[int] = results[chances > 0].tolist()
        if len(self._faces) > limits.POOL_FACES:
            raise TooLargeError(f"a die in a named pool has at most {limits.POOL_FACES:,} results")
        self.size, self.die = count, die
        self._name, self._split, self._block = name, split, block
        self._bands = {range(self._faces[0], self._faces[-1] + 1): count}

    @property
    def parts(self) -> Sequence[Number]:
        self._split_between(self._name, self._faces[0], self._faces[-1])
        return [self._bands[band] for band in sorted(self._bands, key=lambda band: band[0])]

    @property
    def shape(self) -> Hashable:
        return tuple(self._faces)

    def rebuilt(self, parts: Sequence[Number]) -> Self:
        pool = copy(self)
        pool._bands = {range(x, x + 1): n for x, n in zip(self._faces, parts, strict=True)}
        pool.size = sum(parts, number(0))
        return pool

    def as_number(self) -> Number:
        return self.total()

    def before_leaving(self, block: Block) -> None:
        if block is self._block:
            self._split_between(self._name, self._faces[0], self._faces[-1])

    def leaving(self, left: Callable[[Number], Number], block: Block) -> Self:
        unread = len(self._bands) < len(self._faces)  # so it was rolled before the branch
        return self if unread else super().leaving(left, block)

    def count(
        self, name: str, *, at_least: Value | None = None, at_most: Value | None = None
    ) -> Number:
        """How many of the dice fall in a range."""
        low = ceil(self._faces[0] if at_least is None else at_least)
        high = floor(self._faces[-1] if at_most is None else at_most)
        for edge in (low, high + 1):
            self._split_between(name, *edge.bounds())
        bands = self._bands.items()
        return sum((n * ((low <= band[0]) & (high >= band[0])) for band, n in bands), number(0))

    def total(self) -> Number:
        self._split_between(self._name, self._faces[0], self._faces[-1])
        return sum((n * band[0] for band, n in self._bands.items()), number(0))

    def highest(self, keep: Value = 1) -> Number:
        """The sum of the highest few dice."""
        return self._kept(keep, from_top=True)

    def lowest(self, keep: Value = 1) -> Number:
        return self._kept(keep, from_top=False)

    def _kept(self, keep: Value, from_top: bool) -> Number:
        self._split_between(self._name, self._faces[0], self._faces[-1])
        total, wanted = number(0), dice_kept(keep)
        for band in sorted(self._bands, key=lambda band: band[0], reverse=from_top):
            taken = minimum(self._bands[band], wanted)
            total, wanted = total + taken * band[0], maximum(wanted - taken, 0)
        return total

    def _split_between(self, name: str, first: float, last: float) -> None:
        """Cut the bands wherever a line drawn from `first` to `last` could fall."""
        for below, face in pairwise(self._faces):
            if not (below < last and first <= face):
                continue
            if below in (band := next(band for band in self._bands if face in band)):
                count, upper = self._bands.pop(band), range(face, band.stop)
                self._bands[upper] = above = self._split(name, count, band, upper)
                self._bands[range(band.start, below + 1)] = maximum(count - above, 0)


class Hand(Compound):
    """A pool that is known die by die. Each value comes with whether it is there at all."""

    noun = "a handful of rolls"

    def __init__(self, values: Sequence[Number], present: Sequence[Value] | None = None) -> None:
        self._dice = list(zip(values, present or [True] * len(values), strict=True))

    @property
    def parts(self) -> Sequence[Number]:
        return [number(part) for die in self._dice for part in die]

    @property
    def shape(self) -> Hashable:
        return len(self._dice)

    def rebuilt(self, parts: Sequence[Number]) -> Self:
        return type(self)(parts[::2], parts[1::2])

    def as_number(self) -> Number:
        return self.total()

    def count(
        self, name: str, *, at_least: Value | None = None, at_most: Value | None = None
    ) -> Number:
        found = number(0)
        for value, there in self._dice:
            low, high = (value if end is None else end for end in (at_least, at_most))
            found += number(there) & (value >= low) & (value <= high)
        return found

    def total(self) -> Number:
        return sum((where(there, value, 0) for value, there in self._dice), number(0))

    def highest(self, keep: Value = 1) -> Number:
        wanted = dice_kept(keep)
        least = math.floor(min((value.bounds()[0] for value, _ in self._dice), default=0))
        best = [number(least)] * min(int(wanted.bounds()[1]), len(self._dice))
        for value, there in self._dice:
            value = where(there, value, least)
            for place, held in enumerate(best):
                best[place], value = maximum(held, value), minimum(held, value)
        kept = minimum(wanted, self.count(""))
        return sum((where(kept > place, value, 0) for place, value in enumerate(best)), number(0))

    def lowest(self, keep: Value = 1) -> Number:
        turned = Hand([-value for value, _ in self._dice], [there for _, there in self._dice])
        return -turned.highest(keep)
