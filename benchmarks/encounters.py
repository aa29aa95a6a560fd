"""Whole fights from stat blocks, against the same fight as a Numba loop."""

import time
from functools import partial
from pathlib import Path

import numba
import numpy as np

import oddsmith
from benchmarks.timing import best, ratio, table

AMBUSH = Path(__file__).parents[1] / "tests" / "data" / "play" / "ambush.toml"

HP, ARMOR, SPEED, BONUS, DICE, SIDES, PLUS, HEALS = range(8)
STAT_BLOCKS = {
    "fighter": (28, 17, 1, 5, 1, 8, 3, 0),
    "cleric": (22, 16, 0, 4, 1, 6, 2, 2),
    "rogue": (19, 14, 3, 5, 2, 6, 3, 0),
    "wizard": (14, 12, 2, 5, 1, 10, 0, 0),
    "goblin": (7, 15, 2, 4, 1, 6, 2, 0),
    "wolf": (11, 13, 2, 4, 2, 4, 2, 0),
    "ogre": (59, 11, -1, 6, 2, 8, 4, 0),
}


@numba.njit(inline="always")
def _below(state, n):
    """SplitMix64 kept in a register and scaled by a multiplication: far quicker than `randint`."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((bits >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))


@numba.njit(error_model="numpy")
def _fights(cast, heroes, trials):
    size, state = len(cast), np.uint64(1)
    hp, heals, order, initiative = np.empty((4, size), np.int64)
    won = someone_drops = rounds = 0
    for _ in range(trials):
        for each in range(size):
            hp[each], heals[each] = cast[each, HP], cast[each, HEALS]
            state, face = _below(state, 20)
            place, rolled = each, face + cast[each, SPEED]
            while place and initiative[place - 1] < rolled:
                order[place], initiative[place] = order[place - 1], initiative[place - 1]
                place -= 1
            order[place], initiative[place] = each, rolled
        standing, foes, dropped = heroes, size - heroes, 0
        while standing and foes:
            rounds += 1
            for turn in range(size):
                actor, target = order[turn], 0
                if hp[actor] <= 0:
                    continue
                if heals[actor] and standing < heroes:
                    while hp[target] > 0:
                        target += 1
                    state, face = _below(state, 8)
                    hp[target] = face + 4
                    heals[actor] -= 1
                    standing += 1
                    continue
                if actor < heroes:
                    least = 1 << 30
                    for each in range(heroes, size):
                        if 0 < hp[each] < least:
                            target, least = each, hp[each]
                else:
                    state, pick = _below(state, standing)
                    for each in range(heroes):
                        pick -= hp[each] > 0
                        target += pick >= 0
                state, face = _below(state, 20)
                if face < 19 and face + 1 + cast[actor, BONUS] < cast[target, ARMOR]:
                    continue
                times = 1 + (face == 19)
                damage = times * cast[actor, PLUS]
                for _ in range(times * cast[actor, DICE]):
                    state, face = _below(state, cast[actor, SIDES])
                    damage += face + 1
                hp[target] -= damage
                if hp[target] <= 0:
                    dropped |= target < heroes
                    standing -= target < heroes
                    foes -= target >= heroes
                    if not (standing and foes):
                        break
        won += foes == 0
        someone_drops += dropped
    return won / trials, someone_drops / trials, rounds / trials


def _sides(luck):
    heroes, monsters = list(STAT_BLOCKS)[:4], list(STAT_BLOCKS)[4:]
    yield "`ambush.toml`", heroes, ["goblin"] * 3 + ["ogre"]
    for size in (1, 2, 4, 6, 10):
        foes = luck.choices(monsters, weights=(3, 3, 1), k=size)
        yield f"{size} on {size}", luck.choices(heroes, k=size), foes


def encounters(luck, trials=10_000_000):
    def rows():
        for name, party, foes in _sides(luck):
            cast = np.array([STAT_BLOCKS[each] for each in party + foes])
            settings = {"party": " + ".join(party), "foes": " + ".join(foes)}
            theirs = partial(_fights, cast, len(party))
            ours = partial(oddsmith.run, "ambush", settings, rules=AMBUSH, workers=1)
            began = time.perf_counter()
            found = ours(trials=1_000_000)
            first = time.perf_counter() - began
            means = [found.mean(each) for each in ("won", "someone_drops", "rounds")]
            assert np.allclose(theirs(1_000_000), means, rtol=0.003, atol=0.003)
            times = best(partial(theirs, trials), partial(ours, trials=trials), repeats=2)
            each = (f"{1e9 * taken / trials:.0f}" for taken in times)
            yield name, *each, ratio(times[0], times[1]), f"{first:.2f}"

    headings = ["Fight", "Numba", "Oddsmith", "Ratio", "First million, in seconds"]
    table(f"Encounters: {trials:,} trials on one core, in ns a trial", headings, rows())
