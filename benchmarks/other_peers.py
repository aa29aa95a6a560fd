"""Quickening as a Numba loop, and its exact sweep in icepool."""

from functools import cache

import icepool
import numba
import numpy as np

from benchmarks.by_hand import BOXES, chance


@numba.njit
def _loop(rng, trials, caster_dice, artist, caster, resist, wear):
    counts = np.zeros((5, 64), np.int64)
    for _ in range(trials):
        quality = max(rng.binomial(5, artist) - 2, 0)
        own = rng.binomial(caster_dice, caster)
        successes = own + quality if own else 0
        effect = min(successes, 8)
        caster_boxes = BOXES[max(2 - rng.binomial(6, resist) // 2, 0)]
        caster_boxes += BOXES[max(2 - rng.binomial(6, resist) // 2, 0)]
        level = max(2 - rng.binomial(5 + successes - effect, wear) // 2, 0) if own else 0
        counts[0, 1 if own else 0] += 1
        counts[1, successes] += 1
        counts[2, effect] += 1
        counts[3, caster_boxes] += 1
        counts[4, BOXES[level]] += 1
    return counts


def numba_quickening(trials, force=4, caster_dice=18):
    odds = chance(4, 2), chance(7, 3), chance(force // 2 + 1), chance(force // 2 + 2)
    counts = _loop(np.random.default_rng(1), trials, caster_dice, *odds)
    names = ("bound", "successes", "effect", "caster_boxes", "wearer_boxes")
    return dict(zip(names, counts @ np.arange(64) / trials, strict=True))


def icepool_sweep(forces, pools, karmas):
    """Every piece that two cells share is cached, from cold."""

    @cache
    def one_die(tn, rerolls):
        hit = icepool.d6.explode(depth=tn // 6) >= max(tn, 2)
        return hit.highest(rerolls + 1) if rerolls else hit.if_else(1, 0)

    @cache
    def test(dice, tn, rerolls=0):
        return dice @ one_die(tn, rerolls)

    @cache
    def drain(dice, tn):
        return test(dice, tn).map(lambda hits: int(BOXES[max(2 - hits // 2, 0)]))

    @cache
    def casting(pool, karma):
        quality = test(5, 4, 2).map(lambda hits: max(hits - 2, 0))
        successes = icepool.map(lambda own, more: own and own + more, test(pool, 7, karma), quality)
        means = {"bound": successes > 0, "successes": successes, "effect": successes.clip(0, 8)}
        return successes, {name: float(die.mean()) for name, die in means.items()}

    @cache
    def drains(tn, pool, karma):
        def wearer(successes):
            return drain(5 + max(successes - 8, 0), tn + 1) if successes else 0

        return {
            "caster_boxes": caster_drain(tn),
            "wearer_boxes": float(casting(pool, karma)[0].map(wearer).mean()),
        }

    @cache
    def caster_drain(tn):
        return float((2 @ drain(6, tn)).mean())

    return [
        casting(pool, karma)[1] | drains(force // 2 + 1, pool, karma)
        for force in forces
        for pool in pools
        for karma in karmas
    ]
