"""The dice that a rule is handed. They record each roll; an evaluator rolls them later."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oddsmith.sim import limits, odds
from oddsmith.sim.errors import OddsmithError, TooLargeError, plain_name
from oddsmith.sim.number import Number, Value, cases, ceil, clip, floor, maximum, number, whole
from oddsmith.sim.odds import Die, Odds
from oddsmith.sim.pools import Pool, dice_kept
from oddsmith.sim.rolls import Roll, Table, table

SHADOWRUN_DIE = Die.numbered(6).exploding()
_FAR = 10**9  # beyond any die's reach


class Test(NamedTuple):
    successes: Number
    botch: Number


class Dice:
    """Every roll has a name. Rolls of one name share their luck between variants of a rule."""

    def __init__(self) -> None:
        self._times_rolled: Counter[str] = Counter()
        self._rolls = 0
        self._parts: list[tuple[str, Value]] = []

    def roll(
        self,
        name: str,
        count: Value = 1,
        die: Die | Value = 6,
        *,
        highest: Value | None = None,
        lowest: Value | None = None,
    ) -> Number:
        """The sum of `count` dice, or of the highest or lowest few. `die` may be a size."""
        if highest is not None and lowest is not None:
            raise OddsmithError("keep the highest dice or the lowest, not both")
        dice, keep = _pool(count), lowest if highest is None else highest
        kept = dice if keep is None else dice_kept(keep)
        end = "highest" if lowest is None else "lowest"
        sides = die if isinstance(die, Die) else whole(die, "a die's size", 1, limits.SIDES)

        def how() -> str:
            pool = _dice(dice, sides)
            if keep is None:
                return pool if str(dice) == "1" else f"{pool}, added up"
            return f"{pool}, keeping the {end} {kept}"

        counts = (dice,) if keep is None else (dice, kept)
        function = odds.total if keep is None else getattr(odds, end)
        if isinstance(sides, Die):
            return self._roll(name, how, function, (sides,), counts)
        return self._roll(name, how, _numbered, (function,), (sides, *counts))

    def count(
        self,
        name: str,
        count: Value,
        die: Die | int,
        *,
        at_least: Value | None = None,
        at_most: Value | None = None,
        extra_from: int | None = None,
    ) -> Number:
        """How many of the dice fall in a range. `extra_from` or more earns one more die."""
        dice, faces = _pool(count), die if isinstance(die, Die) else Die.numbered(die)
        reach = odds.single(faces).results
        first, last = int(reach[0]) - 1, int(reach[-1]) + 1
        low = clip(ceil(-_FAR if at_least is None else at_least), first, last)
        high = clip(floor(_FAR if at_most is None else at_most), first, last)

        def how() -> str:
            ends = [f"at least {low}"] * (at_least is not None)
            ends += [f"at most {high}"] * (at_most is not None)
            extra = f", with another die for each {extra_from} or more" * (extra_from is not None)
            return f"{_dice(dice, faces)}, counting those that show {' and '.join(ends)}{extra}"

        return self._roll(name, how, odds.hits, (faces, extra_from), (dice, low, high))

    def pool(self, name: str, count: Value, die: Die | int) -> Pool:
        """Dice that are rolled once, and can then be counted in several ways."""
        dice, faces = _pool(count), die if isinstance(die, Die) else Die.numbered(die)

        def split(reading: str, some: Number, band: range, upper: range) -> Number:
            def how() -> str:
                shown = f"{upper[0]} to {upper[-1]}" if len(upper) > 1 else upper[0]
                known = "" if some is dice else f" that show {band[0]} to {band[-1]}"
                return f"{_dice(some, faces)}{known}, counting those that show {shown}"

            title = f"{reading}, from {upper[0]} up"
            return self._roll(title, how, odds.among, (faces, band, upper), (some,))

        return Pool(name, dice, faces, split)

    def test(
        self,
        name: str,
        count: Value,
        tn: Value,
        rerolls: Value = 0,
        *,
        die: Die = SHADOWRUN_DIE,
        lowest_tn: Value = 2,
        rule_of_one: bool = True,
    ) -> Test:
        """Shadowrun's success test. A reroll rolls every failed die again."""
        dice = _pool(count)
        target = whole(
            maximum(ceil(tn), lowest_tn), "a target number", -limits.SIDES, limits.TARGET_NUMBER
        )
        again = whole(rerolls, "the number of rerolls", 0, limits.DICE)
        if len(die.shares) < 2 or die.faces[0] in die.again:
            raise OddsmithError("a success test needs a die with a lowest face that can fail")

        def how() -> str:
            pool = f"{dice} {_die_or_dice(dice)}"
            pool = pool if die == SHADOWRUN_DIE else _dice(dice, die)
            extra = {"0": "", "1": " with 1 reroll"}.get(str(again), f" with {again} rerolls")
            return f"{pool} at TN {target}{extra}"

        result = self._roll(
            name, how, odds.success_tests, (die, bool(rule_of_one)), (dice, target, again)
        )
        return Test(maximum(result, 0), result == odds.BOTCH)

    def stress(self, name: str) -> Number:
        """Ars Magica's stress die. It is 0 only when the first roll is 0."""
        return self._roll(name, lambda: "a stress die", odds.stress_die, (), ())

    def stress_roll(self, name: str, botch_dice: Value) -> tuple[Number, Number]:
        """A stress die whose 0 calls for botch dice, and whether it botches."""
        count = _pool(botch_dice)

        def how() -> str:
            return f"a stress die with {count} botch {_die_or_dice(count)}"

        result = self._roll(name, how, odds.stress_roll, (), (count,))
        return maximum(result, 0), result == odds.BOTCH

    def note(self, label: str, value: Value, *, yes_no: bool = False) -> Number:
        """Name a value for `explain`, and hand it back."""
        return number(value)

    @contextmanager
    def during(self, part: str, when: Value = True) -> Iterator[None]:
        """Head the rolls inside with a name. `explain` tells of them only `when` they happen."""
        self._parts.append((part, when))
        try:
            yield
        finally:
            self._parts.pop()

    def _titled(self, name: str) -> str:
        return ": ".join([*(part for part, _ in self._parts if part), name])

    def _roll(
        self,
        name: str,
        how: Callable[[], str],
        function: Callable[..., Odds],
        fixed: tuple[Hashable, ...],
        varying: tuple[Number, ...],
    ) -> Number:
        self._rolls += 1
        if self._rolls > limits.ROLLS:
            raise TooLargeError(f"one trial would make more than {limits.ROLLS:,} rolls")
        row, ranges = cases(*varying)
        return self._result(self._unused(name), how, table(function, fixed, ranges), row)

    def _unused(self, name: str) -> str:
        """Two rolls of one name would share their luck, so a repeat is numbered."""
        name = self._titled(name)
        self._times_rolled[spelling := plain_name(name)] += 1
        if self._times_rolled[spelling] == 1:
            return name
        while self._times_rolled[plain_name(f"{name} ({self._times_rolled[spelling]})")]:
            self._times_rolled[spelling] += 1
        numbered = f"{name} ({self._times_rolled[spelling]})"
        self._times_rolled[plain_name(numbered)] = 1
        return numbered

    def _result(self, name: str, how: Callable[[], str], odds: Table, row: Number) -> Number:
        low, high = int(odds.results[0]), int(odds.results[-1])
        roll = low if low == high else Roll((row.top,), low, high, name, odds)
        return Number(roll, 1, row.faults)


def _numbered(function: Callable[..., Odds], sides: int, *counts: int) -> Odds:
    return function(Die.numbered(sides), *counts)


def _dice(count: Number, die: Die | Number) -> str:
    pool = count if count.fixed else f"({count})"
    if isinstance(die, Die):
        return f"{pool} \N{MULTIPLICATION SIGN} ({die.name})" if die.name else f"{pool}{die}"
    return f"{pool}d{die}" if die.fixed else f"{pool}d({die})"


def _die_or_dice(count: Number) -> str:
    return "die" if str(count) == "1" else "dice"


def _pool(count: Value) -> Number:
    return whole(count, "the number of dice", 0, limits.DICE)
