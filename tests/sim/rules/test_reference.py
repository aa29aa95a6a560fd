import tomllib

import pytest

import oddsmith
from tests.helpers import DATA, assert_same_odds, assert_sampled_from

CASES = tomllib.loads((DATA / "reference_odds.toml").read_text())["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["scenario"])
def test_the_fixed_scenarios_match_their_reference(case):
    exact = oddsmith.run(case["scenario"], case["settings"], exact=True)
    sampled = oddsmith.run(case["scenario"], case["settings"])
    for outcome, odds in case["odds"].items():
        expected = {int(value): chance for value, chance in odds.items()}
        assert set(exact.distribution(outcome).index) == set(expected)
        assert_same_odds(exact.distribution(outcome), expected, 1e-12)
        assert_sampled_from(sampled.distribution(outcome), expected, 1_000_000)
