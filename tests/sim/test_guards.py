"""Sparing a trial or a state the steps that it has no need of changes no result."""

import random
from collections import Counter
from itertools import product

import pandas as pd
import pytest

import oddsmith
from oddsmith import Dice, Outcome, Settings, scenario, where
from oddsmith.sim import enumerator, roller
from oddsmith.sim.drawing import Luck
from oddsmith.sim.plan import Plan
from oddsmith.sim.sampler import Sampler
from tests.helpers import DATA, assert_same_odds, assert_sampled_from


def tangle(seed):
    """A rule whose tests, branches and rolls lean on each other at random."""

    @scenario("tangle", first=Outcome("First"), second=Outcome("Second"))
    def rule(dice: Dice, s: Settings):
        rng = random.Random(seed)
        numbers = [dice.roll("Start", 1, 4)]
        tests = [numbers[0] > 2]

        def recent(pile):
            return pile[-min(len(pile), 1 + int(rng.expovariate(0.4)))]

        for _ in range(14):
            a, b, test = recent(numbers), recent(numbers), recent(tests)
            fresh = dice.roll("Fresh", 1, 3)
            match rng.randrange(8):
                case 0:
                    tests.append(test & (fresh >= a % 4))
                case 1:
                    tests.append(test & recent(tests))
                case 2:
                    tests.append(~test | (fresh > 2))
                case 3:
                    tests.append(a + fresh > b + 1)
                case 4:
                    numbers.append(where(test, a + fresh, b) % 5)
                case 5:
                    numbers.append(where(test, a, fresh))
                case 6:
                    numbers.append(test * dice.roll("Pool", 1 + a % 2, 2))
                case 7:
                    numbers.append(where(test, fresh, 0) + test)
        return {
            "first": where(tests[-1], numbers[-1], 9),
            "second": recent(tests) * recent(numbers),
        }

    return rule


@pytest.mark.parametrize("seeds", [range(start, start + 50) for start in range(0, 200, 50)])
def test_tangled_rules_come_out_the_same(monkeypatch, seeds):
    monkeypatch.setattr(roller, "_ROLL", 1)

    def results(rule, spared):
        monkeypatch.setattr(enumerator, "_WORTH_SPARING", 0 if spared else 10**9)
        monkeypatch.setattr(roller, "_PICKING_OUT", 1e-9 if spared else -1)
        return oddsmith.run(rule, exact=True), oddsmith.trials(rule, trials=2000)

    for rule in map(tangle, seeds):
        (exact, trials), (plain_exact, plain_trials) = results(rule, True), results(rule, False)
        pd.testing.assert_frame_equal(trials, plain_trials)
        for name in rule.outcomes:
            assert_same_odds(exact.distribution(name), dict(plain_exact.distribution(name)), 1e-12)


def test_a_long_fight_is_exact_and_agrees_with_a_plain_count(monkeypatch):
    monkeypatch.setattr(enumerator, "_WORTH_SPARING", 100)
    blow = {0: 11 / 20} | dict.fromkeys(range(3, 11), 9 / 160)
    answer = {0: 12 / 20} | {n: 8 / 20 * (6 - abs(n - 7)) / 36 for n in range(2, 13)}
    standing, won, lengths = {(25, 30): 1.0}, 0, Counter()
    for length in range(1, 41):
        after = Counter()
        for ((foe, hero), chance), (dealt, p) in product(standing.items(), blow.items()):
            if dealt >= foe:
                won += chance * p
            for taken, q in answer.items() if dealt < foe else ():
                after[foe - dealt, hero - taken] += chance * p * q
        left = {state: chance for state, chance in after.items() if state[1] > 0}
        lengths[length], standing = sum(standing.values()) - sum(left.values()), left
    exact = oddsmith.run("fight", rules=DATA / "fight.toml", exact=True)
    assert exact.mean("won") == pytest.approx(won, abs=1e-8)
    assert_same_odds(exact.distribution("rounds"), lengths, 1e-8)
    sampled = oddsmith.run("fight", rules=DATA / "fight.toml").distribution("rounds")
    assert_sampled_from(sampled, dict(exact.distribution("rounds")), 10**6)


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("astral.attack", {}),
        ("astral.creation", {"essence": 3}),
        ("tattoo.dispelling", {"rounds": 30}),
        ("tattoo.campaign", {"sessions": 8}),
        ("anchor.dismantle", {"expert": True, "dismantler_skill": 4}),
        ("fight", {}),
    ],
)
def test_leaving_trials_out_of_steps_changes_no_trial(monkeypatch, scenario, settings):
    def rolled(picking_out):
        monkeypatch.setattr(roller, "_PICKING_OUT", picking_out)
        return oddsmith.trials(scenario, settings, rules=DATA / "fight.toml", trials=40_001)

    pd.testing.assert_frame_equal(rolled(1e-9), rolled(-1))


def test_a_roll_that_no_trial_reaches_is_not_drawn(monkeypatch):
    dice, drawn, coarse = Dice(), [], Luck.coarse
    monkeypatch.setattr(Luck, "coarse", lambda luck: drawn.append(luck.stream) or coarse(luck))
    plan = Plan({"harm": where(dice.roll("Hit", 12, 6) == 72, dice.roll("Harm", 1, 8), 0)})
    assert list(Sampler(plan).tallies(1, range(1000))["harm"].values) == [0]
    assert drawn == ["1/0/Hit"]
