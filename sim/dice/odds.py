"""The odds of single rolls, in closed form."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.graph.primitives import Array

TAIL = 1e-18  # a die that can run for ever is cut where less than this much chance is left
_NEVER = 1e-150  # a sum's far ends would take nearly all of its work, and then underflow


class Odds(NamedTuple):
    results: Array
    chances: Array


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
def ways_to_pick(dice: int) -> Array:
    return np.array([float(math.comb(dice, hits)) for hits in range(dice + 1)])


def _binomial(dice: int, hit: float, miss: float) -> Array:
    hits = np.arange(dice + 1)
    return ways_to_pick(dice) * hit**hits * miss ** hits[::-1]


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
    return _from(0, _binomial(dice, *_shares(die, band, part)))


@lru_cache(maxsize=64)
def _shares(die: Die, band: range, part: range) -> Array:
    results, chances = single(die)
    in_band, in_part = (np.isin(results, faces) for faces in (band, part))
    shares = np.array([chances[in_part].sum(), chances[in_band & ~in_part].sum()])
    return shares / shares.sum()


def weighted(weights: tuple[int, ...]) -> Odds:
    return _from(0, np.array(weights, float) if any(weights) else np.ones(1))


def one_among(count: int) -> Odds:
    return _from(0, np.ones(count))


def thrown(faces: int, others: int, dice: int) -> Odds:
    """How many of the dice show one of some faces."""
    every = max(faces + others, 1)
    return _from(0, _binomial(dice, faces / every, 1 - faces / every))


def dealt(copies: range, others: range, draws: range) -> Odds:
    """How many copies of a card are drawn, with a row for each case. Too many draws take all."""
    grid = np.meshgrid(copies, others, draws, indexing="ij")
    ours, theirs, drawn = (part.reshape(-1, 1) for part in grid)
    drawn, hits = np.minimum(drawn, ours + theirs), np.arange(min(copies[-1], draws[-1]) + 1)
    possible = (hits <= ours) & (hits <= drawn) & (drawn - hits <= theirs)
    ways = _choices(copies, hits[-1])[ours - copies[0], hits]
    rest = _choices(others, draws[-1])[theirs - others[0], np.maximum(drawn - hits, 0)]
    return Odds(hits, ways * possible * rest)


def _choices(sizes: range, most: int) -> Array:
    return np.array([np.pad(ways_to_pick(size), (0, most))[: most + 1] for size in sizes])
