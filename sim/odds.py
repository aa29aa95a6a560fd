"""The odds of single rolls, in closed form."""

import math
import operator
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.steps import Array

BOTCH = -1  # the result of a roll that botches
TAIL = 1e-18  # a die that can run for ever is cut where less than this much chance is left
_NEVER = 1e-150  # a sum's far ends would take nearly all of its work, and then underflow


class Odds(NamedTuple):
    results: Array
    chances: Array


@dataclass(frozen=True)
class Die:
    """A die with any faces, such as `Die([0, 0, 1, 2])` or `Die(range(1, 11), again=[10])`."""

    faces: Sequence[int]
    again: Sequence[int] = ()  # these roll again and add
    reroll: Sequence[int] = ()  # these are rerolled once, and the second roll stands
    _: KW_ONLY
    reroll_first: Sequence[int] = ()  # the same, but not on the rolls that `again` earns
    weights: Sequence[float] = ()  # one for each face, if they are not equally likely
    name: str = ""  # the roll that it stands for

    def __post_init__(self) -> None:
        if not 1 <= len(self.faces) <= limits.SIDES:
            raise OddsmithError(f"a die has 1 to {limits.SIDES:,} faces")
        faces = map(operator.index, self.faces)
        weighted = sorted(zip(faces, self.weights or [1] * len(self.faces), strict=True))
        object.__setattr__(self, "faces", tuple(face for face, _ in weighted))
        object.__setattr__(self, "weights", tuple(weight for _, weight in weighted))
        for part in ("again", "reroll", "reroll_first"):
            object.__setattr__(self, part, tuple(sorted(set(getattr(self, part)))))
        if not {*self.reroll, *self.reroll_first} <= set(self.faces):
            raise OddsmithError("a die can reroll only a face that it has")
        if max(abs(self.faces[0]), abs(self.faces[-1])) > limits.SIDES:
            raise TooLargeError(f"a face is at most {limits.SIDES:,}")
        if any(face not in self.faces or face <= 0 for face in self.again):
            raise OddsmithError("a die can roll again only on a face that it has, above 0")
        if self.again and set(self.again) == set(self.faces):
            raise OddsmithError("a die that rolls again on every face never stops")

    @classmethod
    def numbered(cls, sides: int) -> "Die":
        return cls(range(1, sides + 1))

    def exploding(self) -> "Die":
        return replace(self, again=(self.faces[-1],))

    @cached_property
    def shares(self) -> dict[int, float]:
        """The chance of each face on the first roll."""
        return self._after_rerolling({*self.reroll, *self.reroll_first})

    @cached_property
    def extra(self) -> "Die":
        """The die that is rolled when this one rolls again."""
        return replace(self, reroll_first=()) if self.reroll_first else self

    def _after_rerolling(self, rerolled: set[int]) -> dict[int, float]:
        first, whole = dict.fromkeys(self.faces, 0.0), math.fsum(self.weights)
        for face, weight in zip(self.faces, self.weights, strict=True):
            first[face] += weight / whole
        second = math.fsum(first[face] for face in rerolled)
        return {face: share * ((face not in rerolled) + second) for face, share in first.items()}

    def __str__(self) -> str:
        faces, again = list(self.faces), " or ".join(map(str, self.again))
        name = f"d{len(faces)}"
        if faces != list(range(faces[0], faces[0] + len(faces))):
            name += f" with faces {', '.join(map(str, faces))}"
        elif faces[0] != 1:
            name += f" numbered {faces[0]} to {faces[-1]}"
        if self.reroll:
            extra = ", on the extra rolls too" if again else ""
            name += f" (each {' or '.join(map(str, self.reroll))} is rerolled once{extra})"
        if self.reroll_first:
            name += f" (a first {' or '.join(map(str, self.reroll_first))} is rerolled once)"
        return f"{name} (each {again} rolls again and adds)" if again else name


def _from(lowest: int, chances: Array) -> Odds:
    return Odds(np.arange(lowest, lowest + len(chances)), chances)


def _check(span: int, work: int) -> None:
    if span > limits.ROLL_SPAN:
        raise TooLargeError(f"a roll's results may span {limits.ROLL_SPAN:,} at most")
    if work > limits.ROLL_WORK:
        raise TooLargeError(
            f"this roll's odds would take over {limits.ROLL_WORK:,} operations to work out. Keep "
            "fewer dice, or use smaller ones"
        )


@lru_cache(maxsize=1024)
def _ways(dice: int) -> Array:
    return np.array([float(math.comb(dice, hits)) for hits in range(dice + 1)])


def _binomial(dice: int, hit: float, miss: float) -> Array:
    hits = np.arange(dice + 1)
    return _ways(dice) * hit**hits * miss ** hits[::-1]


def _repeated(stops: Array, repeats: dict[int, float]) -> Array:
    """The odds of a score that ends as in `stops`, after any run of the repeats' additions."""
    if not repeats:
        return stops
    depth = math.ceil(math.log(TAIL) / math.log(sum(repeats.values())))
    span = len(stops) + depth * max(repeats)
    _check(span, span * depth * len(repeats))
    total, layer = np.zeros(span), np.pad(stops, (0, span - len(stops)))
    for _ in range(depth):
        total += layer
        layer = np.sum([share * np.roll(layer, added) for added, share in repeats.items()], axis=0)
    return np.trim_zeros(total, "b")


@lru_cache(maxsize=256)
def single(die: Die) -> Odds:
    stops = np.zeros(die.faces[-1] - die.faces[0] + 1)
    for face, share in die.shares.items():
        stops[face - die.faces[0]] = 0 if face in die.again else share
    repeats = {face: die.shares[face] for face in die.again}
    if not (repeats and die.reroll_first):
        return _from(die.faces[0], _repeated(stops, repeats))
    later = single(die.extra).chances
    chances = np.pad(stops, (0, len(later) + max(repeats) - len(stops)))
    for face, share in repeats.items():
        chances[face : face + len(later)] += share * later
    return _from(die.faces[0], chances)


def _sum_of(one: Odds, dice: int) -> Odds:
    _check(dice * len(one.chances), 0)
    summed, doubled = _from(0, np.ones(1)), one
    for bit in range(dice.bit_length()):
        doubled = _added(doubled, doubled) if bit else doubled
        summed = _added(summed, doubled) if dice >> bit & 1 else summed
    return summed


def _added(a: Odds, b: Odds) -> Odds:
    chances = np.convolve(a.chances, b.chances)
    first, last = np.flatnonzero(chances > _NEVER)[[0, -1]]
    return _from(int(a.results[0] + b.results[0] + first), chances[first : last + 1])


def total(die: Die, dice: int) -> Odds:
    return _sum_of(single(die), dice)


def highest(die: Die, dice: int, keep: int) -> Odds:
    return total(die, dice) if keep >= dice else _best(single(die), dice, keep)


def lowest(die: Die, dice: int, keep: int) -> Odds:
    return total(die, dice) if keep >= dice else _negated(_best(_negated(single(die)), dice, keep))


def _negated(odds: Odds) -> Odds:
    return Odds(-odds.results[::-1], odds.chances[::-1])


def _best(one: Odds, dice: int, keep: int) -> Odds:
    """Deal the faces out from the top, until `keep` dice have one."""
    faces = np.flatnonzero(one.chances)
    span = keep * (len(one.chances) - 1) + 1
    _check(span, len(faces) * keep**2 * (span + 2000))
    up_to = np.cumsum(one.chances)
    done, dealt = np.zeros(span), np.zeros((keep + 1, span))
    dealt[0, 0] = 1
    for face in faces[::-1]:
        hit, miss = one.chances[face] / up_to[face], up_to[face - 1] / up_to[face] * (face > 0)
        for held in reversed(range(keep)):
            showing, before = _binomial(dice - held, hit, miss), dealt[held].copy()
            dealt[held] *= showing[0]
            for more in range(1, keep - held):
                dealt[held + more, more * face :] += showing[more] * before[: span - more * face]
            rest = (keep - held) * face
            done[rest:] += showing[keep - held :].sum() * before[: span - rest]
    return _from(keep * int(one.results[0]), done if keep else dealt[0])


def hits(die: Die, extra_from: int | None, dice: int, at_least: int, at_most: int) -> Odds:
    """How many dice fall in a range. Each that shows `extra_from` or more earns another die."""
    results, chances = single(die)
    counts = (at_least <= results) & (results <= at_most)
    if extra_from is None:
        return _from(0, _binomial(dice, chances[counts].sum(), chances[~counts].sum()))
    extra = results >= extra_from
    stops = np.array([chances[~counts & ~extra].sum(), chances[counts & ~extra].sum()])
    if not stops.any():
        raise OddsmithError("a pool in which every die earns another never stops")
    # A miss that earns another die changes nothing, so it only rescales the other cases.
    matters = stops.sum() + (repeat := chances[counts & extra].sum())
    one = _repeated(stops / matters, {1: repeat / matters} if repeat else {})
    return _sum_of(_from(0, one), dice)


def among(die: Die, band: range, part: range, dice: int) -> Odds:
    """How many dice show a face in one part of a band, when all show one in the band."""
    results, chances = single(die)
    in_band, in_part = (np.isin(results, faces) for faces in (band, part))
    shares = np.array([chances[in_part].sum(), chances[in_band & ~in_part].sum()])
    return _from(0, _binomial(dice, *shares / shares.sum()))


@lru_cache(maxsize=64)
def _reaching(die: Die, up_to: int) -> dict[int, float]:
    """The chance that one die meets each target, however often it must roll again."""
    chance: dict[int, float] = {}
    after = _reaching(die.extra, up_to) if die.reroll_first else chance
    stops, from_the_top = 0.0, {}
    for face in range(die.faces[-1], die.faces[0], -1):
        stops += 0 if face in die.again else die.shares.get(face, 0)
        from_the_top[face] = stops
    for goal in range(die.faces[0] + 1, up_to + 1):
        later = sum(die.shares[face] * after.get(goal - face, 1.0) for face in die.again)
        chance[goal] = from_the_top.get(goal, 0) + later
    return chance


def success_tests(die: Die, rule_of_one: bool, pools: range, tns: range, rerolls: range) -> Odds:
    """Shadowrun's test, a row for each case. The lowest face always fails, and all of them at
    first is a botch."""
    lowest = die.faces[0]
    reaching = _reaching(die, 1 << max(tns[-1], lowest + 1).bit_length())  # near targets share it
    log_miss = np.log1p([-reaching[max(tn, lowest + 1)] for tn in tns])[:, None, None]
    dice, hits = np.array(pools)[:, None, None, None], np.arange(pools[-1] + 1)
    ways = np.zeros((len(pools), 1, 1, len(hits)))
    for row, pool in zip(ways, pools, strict=True):
        row[..., : pool + 1] = _ways(pool)

    def after(tries: Array) -> Array:
        all_miss = tries[:, None] * log_miss
        return ways * (-np.expm1(all_miss)) ** hits * np.exp(all_miss) ** np.maximum(dice - hits, 0)

    botch = die.shares[lowest] ** dice * (rule_of_one & (dice > 0))
    # A botched pool would have scored as its rerolls alone do, so that much is taken back.
    scored, taken_back = after(np.array(rerolls) + 1), botch * after(np.array(rerolls))
    chances = np.empty((*scored.shape[:-1], 1 + len(hits)))
    chances[..., :1] = botch
    chances[..., 1:] = np.where(scored > taken_back * (1 + 1e-12), scored - taken_back, 0)
    return Odds(np.append(BOTCH, hits), chances.reshape(-1, 1 + len(hits)))


@cache
def stress_die() -> Odds:
    """Ars Magica's die: each 1 rolls again and doubles, and only the first 0 counts 0."""
    chances: dict[int, float] = dict.fromkeys([0, *range(2, 10)], 0.1)
    for ones in range(1, math.ceil(-math.log10(TAIL))):
        for face in range(2, 11):
            chances[face << ones] = chances.get(face << ones, 0) + 0.1 ** (ones + 1)
    results = sorted(chances)
    return Odds(np.array(results), np.array([chances[result] for result in results]))


def stress_roll(botch_dice: int) -> Odds:
    """A stress die whose 0 is a botch if any of the botch dice shows 0 too."""
    results, chances = stress_die()
    safe = 0.9**botch_dice
    zero = chances[0] * np.array([1 - safe, safe])
    return Odds(np.append(BOTCH, results), np.append(zero, chances[1:]))
