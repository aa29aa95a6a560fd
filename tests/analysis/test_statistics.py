import numpy as np
import pytest
from scipy import stats

import oddsmith
from oddsmith.analysis.statistics import describe_one


@pytest.mark.parametrize(
    ("expression", "trials"),
    [
        ("d6 == 6", 400),
        ("3d6 == 18", 1500),
        ("4d6kh3", 200),
        ("stress_die()", 1000),
        ("10 * (d100 == 1)", 300),
    ],
)
def test_intervals_cover_at_their_stated_rate(expression, trials):
    truth = oddsmith.odds(expression).mean()
    runs = (
        oddsmith.odds(expression, trials=trials, seed=seed).statistics() for seed in range(1000)
    )
    assert 0.925 <= np.mean([run.low <= truth <= run.high for run in runs]) <= 0.98


@pytest.mark.parametrize("expression", ["stress_die()", "-stress_die()", "d2!"])
def test_intervals_cover_a_long_tail(expression):
    odds = oddsmith.odds(expression).distribution()
    values, truth = odds.index.to_numpy(), odds.index @ odds
    counts = np.random.default_rng(1).multinomial(1000, odds, 6000)
    found = [describe_one(values[n > 0], n[n > 0], (values[0], values[-1])) for n in counts]
    assert np.mean([x.low <= truth <= x.high for x in found]) == pytest.approx(0.95, abs=0.01)


def test_a_chance_gets_wilsons_interval():
    result = oddsmith.odds("d10 == 1", trials=500)
    wilson = stats.binomtest(round(500 * result.mean()), 500).proportion_ci(method="wilson")
    assert result.statistics()[1:3] == pytest.approx(tuple(wilson))
    assert tuple(result.table().loc[1, ["low", "high"]]) == pytest.approx(tuple(wilson))


def test_an_event_that_no_trial_hit_has_an_upper_bound_but_an_impossible_one_has_none():
    unseen = oddsmith.run("shadowrun.test", {"dice": 18}).statistics("botch")
    assert (unseen.mean, unseen.low) == (0, 0)
    assert unseen.high == pytest.approx(3.84e-6, rel=0.01)
    assert oddsmith.run("astral.overstress", {"stress": 6}).statistics("dies").high == 0


def test_spread_and_quantiles_are_those_of_the_trials():
    summary = oddsmith.run("tattoo.creation", trials=10_000).summary()
    rows = oddsmith.trials("tattoo.creation")
    assert list(summary["sd"]) == pytest.approx(list(rows.std(ddof=0)))
    for column, share in {"p10": 0.1, "median": 0.5, "p90": 0.9}.items():
        assert list(summary[column]) == list(np.quantile(rows, share, 0, method="inverted_cdf"))


def test_at_least_and_at_most():
    assert tuple(oddsmith.odds("2d6").table().loc[8] * 36) == pytest.approx((5, 15, 26))


def test_precision_samples_until_every_interval_is_tight_enough():
    result = oddsmith.run("anchor.dismantle", precision=0.003, workers=1)
    widest = (result.summary()["high"] - result.summary()["low"]).max() / 2
    assert 0.0027 < widest <= 0.003
    assert result.to_dict() == oddsmith.run("anchor.dismantle", trials=result.trials).to_dict()
    with pytest.raises(oddsmith.TooLargeError, match="would take about"):
        oddsmith.run("anchor.dismantle", precision=1e-9)
