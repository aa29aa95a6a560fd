import math
from pathlib import Path

import pytest

import oddsmith
from oddsmith.sim.rulesfile.rulebook import Rulebook

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
PLAY = DATA / "play"
STARTER = ROOT / "src" / "oddsmith" / "starter"
SCENARIOS = Rulebook().scenario_names


def exact(scenario, outcome, rules=None, **settings):
    return oddsmith.run(scenario, settings, exact=True, rules=rules).mean(outcome)


def odds_of(die):
    """An icepool die as value -> chance."""
    return {float(value): count / die.denominator() for value, count in die.items() if count}


def assert_same_odds(found, expected, tolerance=1e-9):
    found = dict(found)
    for value in {*found, *expected}:
        assert found.get(value, 0) == pytest.approx(expected.get(value, 0), abs=tolerance), value


def assert_sampled_from(shares, expected, trials):
    """Every value is possible, and as frequent as it should be within five standard errors."""
    shares = dict(shares)
    assert set(shares) <= set(expected)
    for value, chance in expected.items():
        slack = 5 * math.sqrt(max(chance * (1 - chance), 0) / trials) + 4 / trials
        assert abs(shares.get(value, 0) - chance) <= slack, value
