"""Dice that are rolled once and read in several ways, as when ones cancel successes.

A pool is read face by face, from how many of its dice show each face or more. Every reading runs
through the faces in one order, so exact odds never have to hold all the counts at once.
"""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Self, TypeAlias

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


def place_among(place: Value) -> Number:
    return whole(place, "a die's place", 1, limits.DICE)


class Pool(Compound):
    """Dice, or cards, that can be read in several ways. Two pools add up to a mixed one."""

    noun = "a pool"
    faces: Sequence[int]  # rising, and never empty
    size: Number

    @abstractmethod
    def _from_up(self, face: int, reading: str) -> Number: ...

    def showing_at_least(self, face: int, reading: str = "") -> Number:
        if face <= self.faces[0]:
            return self.size
        if face > self.faces[-1]:
            return number(0)
        return self._from_up(self.faces[bisect_left(self.faces, face)], reading)

    def counts_so_far(self) -> dict[int, Number]:
        """How many dice show each face or more, where no further roll is needed to tell."""
        return dict(zip(self.faces, self.parts, strict=True))

    def _steps(self) -> Iterator[tuple[int, Number]]:
        """How far each face is above the last, and how many dice climb that step."""
        for below, face in pairwise([0, *self.faces]):
            yield face - below, self.showing_at_least(face)

    def _counts(self) -> Iterator[tuple[int, Number]]:
        for face in self.faces:
            yield face, self.showing_at_least(face) - self.showing_at_least(face + 1)

    def count(
        self, name: str = "", *, at_least: Value | None = None, at_most: Value | None = None
    ) -> Number:
        """How many of the dice fall in a range."""
        low = self.size if at_least is None else self._reaching(ceil(at_least), name)
        high = 0 if at_most is None else self._reaching(floor(at_most) + 1, name)
        return maximum(low - high, 0)

    def _reaching(self, goal: Number, name: str) -> Number:
        first, last = (bisect_left(self.faces, end) for end in goal.bounds())
        ends = [*self.faces, self.faces[-1] + 1]
        found = self.showing_at_least(ends[first], name)
        for below, face in pairwise(ends[first : last + 1]):
            found = where(goal > below, self.showing_at_least(face, name), found)
        return found.spoiled_by(goal)

    def total(self) -> Number:
        """The sum of the dice."""
        return self._summed(lambda dice: dice)

    def highest(self, keep: Value = 1) -> Number:
        """The sum of the highest few dice."""
        kept = dice_kept(keep)
        return self._summed(lambda dice: minimum(dice, kept))

    def lowest(self, keep: Value = 1) -> Number:
        """The sum of the lowest few dice."""
        dropped = maximum(self.size - dice_kept(keep), 0)
        return self._summed(lambda dice: maximum(dice - dropped, 0))

    def nth(self, place: Value) -> Number:
        """The die at this place, counting from the highest, or 0 if there is none."""
        place = place_among(place)
        return self._summed(lambda dice: dice >= place)

    def _summed(self, climbing: Callable[[Number], Number]) -> Number:
        return sum((climbing(dice) * rise for rise, dice in self._steps()), number(0))

    def matches(self) -> Number:
        """The size of the largest set of dice that show one face."""
        return maximum(0, *(dice for _, dice in self._counts()))

    def straight(self) -> Number:
        """The length of the longest run of faces."""
        longest = run = number(0)
        for face, dice in self._counts():
            run = where(dice > 0, (run if face - 1 in self.faces else 0) + 1, 0)
            longest = maximum(longest, run)
        return longest

    def __add__(self, other: "Pool") -> "Pool":
        return Mixed([self, other])

    @property
    def parts(self) -> Sequence[Number]:
        return [self.showing_at_least(face) for face in self.faces]

    @property
    def shape(self) -> Hashable:
        return tuple(self.faces)

    def rebuilt(self, parts: Sequence[Number]) -> Any:
        return Counted(dict(zip(self.faces, parts, strict=True)))

    def alike(self, other: Self) -> tuple[Any, Any]:
        faces = sorted({*self.faces, *other.faces})
        ours, theirs = ({x: pool.showing_at_least(x) for x in faces} for pool in (self, other))
        return Counted(ours), Counted(theirs)

    def as_number(self) -> Number:
        return self.total()


class Counted(Pool):
    """A pool that is known already: for each face, how many dice show it or more."""

    def __init__(self, from_up: dict[int, Number]) -> None:
        self.faces, self._known = list(from_up), from_up
        self.size = from_up[self.faces[0]]

    @classmethod
    def of(cls, counts: Iterable[tuple[int, Number]], size: Number | None = None) -> "Counted":
        """From how many dice show each face. A face may be listed more than once."""
        rising = sorted(counts, key=lambda pair: pair[0]) or [(0, number(0))]
        left = sum((dice for _, dice in rising), number(0)) if size is None else size
        from_up: dict[int, Number] = {}
        for face, dice in rising:
            from_up.setdefault(face, left)
            left = maximum(left - dice, 0)
        return cls(from_up)

    def _from_up(self, face: int, reading: str) -> Number:
        return self._known[face]


class Rolled(Pool):
    """Dice of one kind. A count is rolled only when a reading needs it."""

    def __init__(self, name: str, count: Number, die: Die, split: Split, block: Block) -> None:
        results, chances = odds.single(die)
        self.faces = results[chances > 0].tolist()
        if len(self.faces) > limits.POOL_FACES:
            raise TooLargeError(f"a die in a named pool has at most {limits.POOL_FACES:,} results")
        self.size, self.die = count, die
        self._name, self._split, self._block = name, split, block
        self._known = {self.faces[0]: count, self.faces[-1] + 1: number(0)}

    def _from_up(self, face: int, reading: str) -> Number:
        if face not in self._known:
            below = max(each for each in self._known if each < face)
            above = min(each for each in self._known if each > face)
            end = self.faces[bisect_left(self.faces, above) - 1] + 1
            between = maximum(self._known[below] - self._known[above], 0)
            upper = self._split(reading or self._name, between, range(below, end), range(face, end))
            self._known[face] = self._known[above] + upper
        return self._known[face]

    def counts_so_far(self) -> dict[int, Number]:
        return dict(self._known)

    def before_leaving(self, block: Block) -> None:
        if block is self._block:
            for face in self.faces:
                self.showing_at_least(face)

    def leaving(self, left: Callable[[Number], Number], block: Block) -> Self:
        return super().leaving(left, block) if block is self._block else self


class Mixed(Pool):
    """Several pools, read as one."""

    def __init__(self, pools: Sequence[Pool]) -> None:
        self._pools = pools
        self.faces = sorted({face for pool in pools for face in pool.faces})
        self.size = sum((pool.size for pool in pools), number(0))

    def _from_up(self, face: int, reading: str) -> Number:
        return sum((pool.showing_at_least(face, reading) for pool in self._pools), number(0))

    def counts_so_far(self) -> dict[int, Number]:
        return {}

    def before_leaving(self, block: Block) -> None:
        for pool in self._pools:
            pool.before_leaving(block)

    def leaving(self, left: Callable[[Number], Number], block: Block) -> Any:
        after = [pool.leaving(left, block) for pool in self._pools]
        return self if after == list(self._pools) else Mixed(after)
