"""Generated pools and hands of cards, against icepool."""

import random

import icepool
import pytest

import oddsmith
from tests.helpers import assert_same_odds, assert_sampled_from, odds_of

DICE = {
    "d4": icepool.d4,
    "d6": icepool.d6,
    "d8": icepool.d8,
    "die(0, 0, 1, 3)": icepool.Die([0, 0, 1, 3]),
    "3d4kh2": icepool.d4.highest(3, 2),
    "max(d6, 3)": icepool.highest(icepool.d6, 3),
    "d4 - 2": icepool.d4 - 2,
}


def longest_run(dice):
    runs = [next(n for n in range(99) if face + n not in dice) for face in dice]
    return max(runs, default=0)


READINGS = {
    "p": sum,
    "highest(p)": max,
    "lowest(p, 2)": lambda dice: sum(dice[:2]),
    "highest(p, 3) - lowest(p)": lambda dice: sum(dice[-3:]) - dice[0],
    "nth(p, 2)": lambda dice: dice[-2] if len(dice) > 1 else 0,
    "count(p >= 3) - count(p == 1)": lambda dice: sum(x >= 3 for x in dice) - dice.count(1),
    "matches(p)": lambda dice: max(map(dice.count, dice)),
    "straight(p)": longest_run,
}


def compare(rules_file, rng, pool, theirs):
    one, other = rng.sample(list(READINGS), 2)
    steps = f'steps = {{ p = "{pool}", x = "({one}) + 100 * ({other})" }}'
    rules = rules_file(f"[scenario.mine]\noutcomes = ['x']\n{steps}")
    both = theirs.expand().map(lambda x: READINGS[one](x) + 100 * READINGS[other](x), star=False)
    assert_same_odds(oddsmith.run("mine", rules=rules, exact=True).distribution("x"), odds_of(both))
    sampled = oddsmith.run("mine", rules=rules, trials=5000)
    assert_sampled_from(sampled.distribution("x"), odds_of(both), 5000)


@pytest.mark.parametrize("seed", range(40))
def test_a_mixed_pool_read_in_two_ways(rules_file, seed):
    rng = random.Random(seed)
    counts = {die: rng.randint(1, 3) for die in rng.sample(list(DICE), rng.randint(1, 3))}
    pool = " + ".join(f"roll({count}, {die})" for die, count in counts.items())
    theirs = icepool.Pool([DICE[die] for die, count in counts.items() for _ in range(count)])
    compare(rules_file, rng, pool, theirs)


@pytest.mark.parametrize("seed", range(30))
def test_a_hand_read_in_two_ways(rules_file, seed):
    rng = random.Random(seed)
    cards, copies = [rng.randint(-1, 7) for _ in range(rng.randint(3, 8))], rng.randint(2, 4)
    size = rng.randint(1, 5)
    hand = f"draw(deck({', '.join(map(str, cards))}, copies={copies}), {size})"
    compare(rules_file, rng, hand, icepool.Deck(cards * copies).deal(size))


def test_pools_are_exact_at_the_sizes_that_people_use(rules_file):
    best = oddsmith.odds("highest(roll(20, 4d6kh3))", exact=True).summary()["mean"].iloc[0]
    assert best == pytest.approx(float(icepool.d6.highest(4, 3).highest(20).mean()))
    steps = 'steps = { p = "12d20", x = "highest(p, 3) - lowest(p, 3)" }'
    rules = rules_file(f"[scenario.mine]\noutcomes = ['x']\n{steps}")
    theirs = icepool.d20.pool(12)[-1, -1, -1, ..., 1, 1, 1].sum()
    assert_same_odds(
        oddsmith.run("mine", rules=rules, exact=True).distribution("x"), odds_of(theirs)
    )


def test_a_deck_that_can_run_out_is_a_fault():
    with pytest.raises(oddsmith.OddsmithError, match="run out of cards"):
        oddsmith.odds("draw(deck(1, 2), d3)")
