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


@pytest.fixture
def mean(rules_file):
    def of(lines):
        rows = "".join(
            f"catalogue.cards.c{n} = {{ rank = {n}, suit = '{'red' if n < 3 else 'black'}' }}\n"
            for n in range(1, 6)
        )
        head = f"{rows}[scenario.mine]\noutcomes = ['x']\nplay = '''\nx = 0\n"
        rules = rules_file(head + lines.replace("; ", "\n") + "\n'''")
        oddsmith.explain("mine", rules=rules)
        return oddsmith.run("mine", rules=rules, exact=True).mean()

    return of


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("for c in draw(deck(cards), 3):;  x = c.rank;  break", 3),
        ("for c in draw(deck(1..5), 3):;  x = 2 * x + c", 21),
        ("for c in [1, 2, 3]:;  x = 10 * x + c", 123),  # a list, unlike a pool, has an order
        ("good = ['hit', 'graze']; x = 'hit' in good", 1),
        ("good = [1, 4..6]; x = d6 in good", 4 / 6),
        ("for c in 3d10:;  x = c", 5.5),
        ("for c in roll(2, d4 / 2):;  x = c", 1.25),
        ("for c in sorted(draw(deck(cards), 4), by=rank):;  x = c.rank", 4.8),
        ("x = matches(draw(deck(cards), 2).suit)", 1.4),
        ("p = deck(1..3); h = draw(p, 1); while sum(h) < 3:;  h += draw(p); x = count(h)", 5 / 3),
        ("p = roll(1, die(cards)); for i in 1..d2:;  p += roll(1, die(cards)); x = count(p)", 2.5),
        ("p = deck(cards); h = draw(p, 2); draw(p, 3); shuffle(p, keep=h); x = draw(p) in h", 0),
        ("p = deck(1..4); h = draw(p, 3); shuffle(p, keep=h); x = sum(h) + draw(p)", 10),
    ],
)
def test_a_hand_in_play(mean, lines, expected):
    assert mean(lines) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("x = first(draw(deck(cards), 3)).rank", "a hand has no order"),
        ("h = draw(deck(cards), 2); x = sum(min(h.rank, 3))", "of the total, not of each card"),
        ("x = count(cards[rank > 4] + cards.c1 + cards.c1)", "in this group already"),
        ("for c in cards:;  c.rnak = 0; x = sum(cards.rank)", "Did you mean 'rank'"),
    ],
)
def test_what_would_mislead_is_refused(mean, lines, cause):
    with pytest.raises(oddsmith.OddsmithError, match=cause):
        mean(lines)
