"""A pool that is known die by die, for dice that are not plain faces: fractions, or hit points."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Self

from oddsmith.sim import limits
from oddsmith.sim.dice.pools import Counted, Pool, dice_kept, place_among
from oddsmith.sim.graph.compound import Compound
from oddsmith.sim.graph.number import Number, Value, maximum, minimum, number, where, whole


class Hand(Compound):
    """Each value comes with whether it is there at all. It is read just as a `Pool` is."""

    noun = "a handful of rolls"

    def __init__(self, values: Sequence[Number], present: Sequence[Value] | None = None) -> None:
        there = map(number, present or [True] * len(values))
        self._dice = list(zip(values, there, strict=True))

    @classmethod
    def of(cls, pool: "Pool | Hand") -> "Hand":
        if isinstance(pool, Hand):
            return pool
        size = most_dice(pool.size)
        places = range(1, int(size.bounds()[1]) + 1)
        return cls([pool.nth(place) for place in places], [size >= place for place in places])

    @property
    def size(self) -> Number:
        return sum((there for _, there in self._dice), number(0))

    def count(
        self, name: str = "", *, at_least: Value | None = None, at_most: Value | None = None
    ) -> Number:
        found = number(0)
        for value, there in self._dice:
            low, high = (value if end is None else end for end in (at_least, at_most))
            found += there & (value >= low) & (value <= high)
        return found

    def total(self) -> Number:
        return sum((where(there, value, 0) for value, there in self._dice), number(0))

    def _falling(self, most: int) -> list[Number]:
        """The highest few values. Those past the hand's size mean nothing."""
        values = [where(there, value, value.sound()) for value, there in self._dice]
        least = minimum(*values).sound() if values else number(0)
        if not least.open:
            least = number(math.floor(least.bounds()[0]))
        best = [least] * min(most, len(self._dice))
        for value, there in self._dice:
            value = where(there, value, least)
            for place, held in enumerate(best):
                best[place], value = maximum(held, value), minimum(held, value)
        return best

    def highest(self, keep: Value = 1) -> Number:
        wanted = dice_kept(keep)
        kept, best = minimum(wanted, self.size), self._falling(int(wanted.bounds()[1]))
        return sum((where(kept > place, value, 0) for place, value in enumerate(best)), number(0))

    def lowest(self, keep: Value = 1) -> Number:
        turned = Hand([-value for value, _ in self._dice], [there for _, there in self._dice])
        return -turned.highest(keep)

    def nth(self, place: Value) -> Number:
        place, found = place_among(place), number(0)
        for at, value in enumerate(self._falling(int(place.bounds()[1])), 1):
            found = where((place == at) & (self.size >= at), value, found)
        return found

    def matches(self) -> Number:
        return self._longest(lambda gap, run: where(gap == 0, run + 1, 1))

    def straight(self) -> Number:
        return self._longest(lambda gap, run: where(gap == 0, run, where(gap == 1, run + 1, 1)))

    def _longest(self, grown: Callable[[Number, Number], Number]) -> Number:
        """`grown` says what a run becomes, given the gap down to the next value."""
        values, size = self._falling(len(self._dice)), self.size
        longest, run = size > 0, number(1)
        for place in range(1, len(values)):
            run = grown(values[place - 1] - values[place], run)
            longest = where(size > place, maximum(longest, run), longest)
        return longest

    def counted(self) -> "Pool | Hand":
        """As a pool, if its values are whole and few enough."""
        ends = [int(end) for value, _ in self._dice for end in value.bounds()]
        whole = all(value.bottom == 1 for value, _ in self._dice)
        if not (ends and whole) or max(ends) - min(ends) >= limits.POOL_FACES:
            return self
        return Counted({x: self.count(at_least=x) for x in range(min(ends), max(ends) + 1)})

    def __add__(self, other: "Pool | Hand") -> "Hand":
        dice = self._dice + Hand.of(other)._dice
        return Hand([value for value, _ in dice], [there for _, there in dice])

    @property
    def parts(self) -> Sequence[Number]:
        return [part for die in self._dice for part in die]

    @property
    def shape(self) -> Hashable:
        return len(self._dice)

    def rebuilt(self, parts: Sequence[Number]) -> Self:
        return type(self)(parts[::2], parts[1::2])

    def as_number(self) -> Number:
        return self.total()


def most_dice(size: Value) -> Number:
    """How many dice a hand holds. Where only play can tell, it must be few."""
    size = number(size)
    return whole(size, "the number of dice", 0, limits.LOOSE_DICE if size.open else limits.DICE)


def joined(one: Pool | Hand, other: Pool | Hand) -> Pool | Hand:
    """Both as one. It stays a pool where it can, since a loop must get back what it was given."""
    if isinstance(one, Pool) or isinstance(other, Pool):
        one, other = (x.counted() if isinstance(x, Hand) else x for x in (one, other))
    if isinstance(one, Pool) and isinstance(other, Pool):
        return one + other
    return Hand.of(one) + other
