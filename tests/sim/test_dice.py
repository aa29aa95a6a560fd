"""Single rolls, against icepool, a literal roller and values that dice tools have got wrong."""

import random
from collections import Counter

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddsmith
from tests.helpers import assert_same_odds, assert_sampled_from, exact, odds_of
from tests.sim.plain.penetration import stress_die
from tests.sim.plain.shadowrun import success_test


def icepool_test(dice, tn, rerolls):
    die = icepool.d6.explode(depth=max(tn, 0) // 6 + 1)
    kinds = die.map(lambda roll: "one" if roll == 1 else "hit" if roll >= tn else "miss")
    hit = (kinds == "hit").if_else(1, 0)

    def played(first):
        if first and set(first) == {"one"}:
            return 0
        score = icepool.Die([first.count("hit")])
        for _ in range(rerolls):
            score = score.map(lambda so_far: so_far + (dice - so_far) @ hit)
        return score

    return kinds.pool(dice).expand().map(played, star=False)


@settings(max_examples=60)
@given(st.integers(0, 9), st.integers(-1, 20), st.integers(0, 3))
def test_success_tests_agree_with_icepool(dice, tn, rerolls):
    expected = odds_of(icepool_test(dice, tn, rerolls))
    pool = {"dice": dice, "tn": tn, "rerolls": rerolls}
    assert_same_odds(oddsmith.run("shadowrun.test", pool, exact=True).distribution(), expected)
    sampled = oddsmith.run("shadowrun.test", pool, trials=50_000)
    assert_sampled_from(sampled.distribution(), expected, 50_000)


@pytest.mark.parametrize(("dice", "tn", "rerolls"), [(1, 2, 2), (2, 5, 1), (6, 8, 0), (4, 14, 3)])
def test_success_tests_agree_with_a_literal_roller(dice, tn, rerolls):
    rng, trials = random.Random(1), 20_000
    rolled = [success_test(rng, dice, tn, rerolls) for _ in range(trials)]
    ours = oddsmith.run("shadowrun.test", {"dice": dice, "tn": tn, "rerolls": rerolls}, exact=True)
    for name, values in zip(("successes", "botch"), zip(*rolled, strict=True), strict=True):
        shares = {value: count / trials for value, count in Counter(values).items()}
        assert_sampled_from(shares, dict(ours.distribution(name)), trials)


@settings(max_examples=60)
@given(st.integers(0, 7), st.integers(1, 12), st.integers(0, 8), st.sampled_from("hl"))
def test_kept_dice_agree_with_icepool(count, sides, keep, end):
    pool = icepool.d(sides).pool(count)
    kept = (pool.highest if end == "h" else pool.lowest)(min(keep, count)).sum()
    assert_same_odds(oddsmith.odds(f"{count}d{sides}k{end}{keep}").distribution(), odds_of(kept))


@pytest.mark.parametrize(
    ("tn", "chance"), [(6, 1 / 6), (7, 1 / 6), (8, 5 / 36), (20, 5 / 1296), (193, 6.0**-32)]
)
def test_one_die(tn, chance):
    assert exact("shadowrun.test", "successes", dice=1, tn=tn) == pytest.approx(chance, 1e-12, 0)


@pytest.mark.parametrize(("tn", "chance"), [(7, 1 / 8), (8, 7 / 64), (2, 6 / 8)])
def test_a_house_die_numbered_0_to_7(tn, chance):
    assert exact("shadowrun.test", "successes", dice=1, tn=tn, die="0..7") == pytest.approx(chance)
    assert oddsmith.odds(f"successes(1, {tn}, die=die(0..7, again=7))").mean() == pytest.approx(
        chance
    )


def test_questions_that_players_have_asked():
    assert oddsmith.odds("2d2!").mean() == pytest.approx(6, abs=1e-12)
    assert oddsmith.odds("2d6 == 2d6").mean() == pytest.approx(146 / 1296)
    stress = oddsmith.odds("stress_die()")
    assert stress.mean() == pytest.approx(23 / 4, abs=1e-9)
    assert stress.distribution()[4] == pytest.approx(0.11)


def test_the_stress_die_agrees_with_a_literal_roller():
    rng = random.Random(2)
    rolled = Counter(stress_die(rng) for _ in range(50_000))
    shares = {value: count / 50_000 for value, count in rolled.items()}
    assert_sampled_from(shares, dict(oddsmith.odds("stress_die()").distribution()), 50_000)


def test_a_pool_where_tens_earn_another_die():
    die = icepool.Die([0] * 7 + [1, 1, 1 + icepool.Again], again_depth=14, again_end=0)
    assert_same_odds(oddsmith.odds("count(3d10 >= 8, again=10)").distribution(), odds_of(3 @ die))


@pytest.mark.parametrize(
    ("expression", "mean"),
    [
        ("successes(200, 2)", 200 * 5 / 6),
        ("1000d100", 50_500),
        ("200d6 * 200d6", 700**2),
        ("stress_die() * 30000 + stress_die() * 30000", 345_000),
    ],
)
def test_large_rolls_do_not_wrap(expression, mean):
    assert oddsmith.odds(expression).mean() == pytest.approx(mean)
    assert oddsmith.odds(expression, trials=200_000).mean() == pytest.approx(mean, rel=0.01)


@pytest.mark.parametrize(("keep", "cause"), [(-1, "less than 0"), (1.5, "a fraction")])
def test_a_pool_refuses_to_keep_an_impossible_number_of_dice(keep, cause):
    pool = oddsmith.Dice().pool("Attack", 3, 6)
    for read in (pool.highest, pool.lowest):
        with pytest.raises(oddsmith.OddsmithError, match=f"dice kept can be {cause}"):
            read(keep).exactly()
