"""Shadowrun's success test."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.odds import Odds, ways_to_pick
from oddsmith.sim.dice.rolling import Dice, dice_in_words, die_or_dice, pool_size
from oddsmith.sim.dice.tables import BOTCH, RollKind
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.number import Number, Value, ceil, maximum, whole
from oddsmith.sim.graph.primitives import Array

SHADOWRUN_DIE = Die.numbered(6).exploding()


class Test(NamedTuple):
    successes: Number
    botch: Number


def roll_test(
    dice: Dice,
    name: str,
    count: Value,
    tn: Value,
    rerolls: Value = 0,
    *,
    die: Die = SHADOWRUN_DIE,
    lowest_tn: Value = 2,
    rule_of_one: Value = True,
) -> Test:
    """Shadowrun's success test. A reroll rolls every failed die again."""
    size, floor = pool_size(count), maximum(ceil(tn), lowest_tn)
    target = whole(floor, "a target number", -limits.SIDES, limits.TARGET_NUMBER)
    again = whole(rerolls, "the number of rerolls", 0, limits.DICE)
    if len(die.shares) < 2 or die.faces[0] in die.again:
        raise OddsmithError("a success test needs a die with a lowest face that can fail")
    pool = f"{size} {die_or_dice(size)}" if die == SHADOWRUN_DIE else dice_in_words(size, die)
    extra = {"0": "", "1": " with 1 reroll"}.get(str(again), f" with {again} rerolls")
    kind = RollKind(success_tests, (die, bool(rule_of_one)), all_at_once=True, can_botch=True)
    result = dice.of_kind(name, f"{pool} at TN {target}{extra}", kind, size, target, again)
    return Test(maximum(result, 0), result == BOTCH)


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
        row[..., : pool + 1] = ways_to_pick(pool)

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
