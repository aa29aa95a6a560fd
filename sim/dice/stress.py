"""Ars Magica's stress die."""

import math
from functools import cache

import numpy as np

from oddsmith.sim.dice.odds import TAIL, Odds
from oddsmith.sim.dice.rolling import Dice, die_or_dice, pool_size
from oddsmith.sim.dice.tables import BOTCH, RollKind
from oddsmith.sim.graph.number import Number, Value, maximum


def stress(dice: Dice, name: str) -> Number:
    """Ars Magica's stress die. It is 0 only when the first roll is 0."""
    return dice.of_kind(name, "a stress die", RollKind(_stress_odds))


def stress_roll(dice: Dice, name: str, botch_dice: Value) -> tuple[Number, Number]:
    """A stress die whose 0 calls for botch dice, and whether it botches."""
    count = pool_size(botch_dice)
    words = f"a stress die with {count} botch {die_or_dice(count)}"
    result = dice.of_kind(name, words, RollKind(_botch_odds, can_botch=True), count)
    return maximum(result, 0), result == BOTCH


@cache
def _stress_odds() -> Odds:
    """Ars Magica's die: each 1 rolls again and doubles, and only the first 0 counts 0."""
    chances: dict[int, float] = dict.fromkeys([0, *range(2, 10)], 0.1)
    for ones in range(1, math.ceil(-math.log10(TAIL))):
        for face in range(2, 11):
            chances[face << ones] = chances.get(face << ones, 0) + 0.1 ** (ones + 1)
    results = sorted(chances)
    return Odds(np.array(results), np.array([chances[result] for result in results]))


def _botch_odds(botch_dice: int) -> Odds:
    """A stress die whose 0 is a botch if any of the botch dice shows 0 too."""
    results, chances = _stress_odds()
    safe = 0.9**botch_dice
    zero = chances[0] * np.array([1 - safe, safe])
    return Odds(np.append(BOTCH, results), np.append(zero, chances[1:]))
