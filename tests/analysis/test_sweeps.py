import pickle

import numpy as np
import pandas as pd
import pytest

import oddsmith
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.sim import limits
from oddsmith.sim.rulesfile.rules_file import load


def test_a_sweep_is_tidy_and_says_how_it_was_worked_out():
    frame = oddsmith.sweep("tattoo.quickening", {"force": range(1, 13), "essence": [2, 3.75]})
    assert list(frame.columns[:6]) == ["force", "essence", "outcome", "mean", "low", "high"]
    assert len(frame) == 12 * 2 * 8
    assert set(frame["method"]) == {"exact"}
    karma = frame.query("outcome == 'karma' and essence == 2")["mean"]
    assert list(karma) == [1, 2, 4, 8, 12, 18, 24, 32, 40, 50, 60, 72]


def test_a_sampled_cell_is_the_run_at_its_settings():
    frame = oddsmith.sweep("tattoo.drain", {"force": [2, 6]}, outcomes="boxes", trials=5000, seed=4)
    run = oddsmith.run("tattoo.drain", {"force": 6}, trials=5000, seed=4).statistics("boxes")
    assert tuple(frame.iloc[1][["mean", "low", "high", "method"]]) == (*run[:3], "sampled")


def test_only_the_cells_past_the_exact_size_are_sampled(monkeypatch):
    monkeypatch.setattr(limits, "CHEAP_WORK", 3000)
    frame = oddsmith.sweep(
        "tattoo.quickening", {"caster_dice": [2, 3, 250]}, outcomes="wearer_boxes"
    )
    assert list(frame["method"]) == ["exact", "exact", "sampled"]


def test_a_cell_that_cannot_be_played_is_named():
    with pytest.raises(oddsmith.OddsmithError, match=r"at force=7: .*division by zero"):
        oddsmith.sweep("tattoo.price", {"force": "1..12"}, {"binding_karma": "9 / (force - 7)"})


@pytest.mark.parametrize(
    ("vary", "options"),
    [
        ({"essence": "0..12:0.000001"}, {}),
        ({"wearer_dice": "0..300", "bonus_dice": "0..300", "force": "1..50"}, {}),
        ({"wearer_dice": "0..300"}, {"trials": 1e10}),
    ],
)
def test_a_sweep_past_the_limits_is_refused(vary, options):
    with pytest.raises(oddsmith.TooLargeError, match="limit"):
        oddsmith.sweep("tattoo.drain", vary, **options)


def test_pandas_and_numpy_values_work_as_arguments():
    row, essences = pd.Series({"force": 5.0}), np.linspace(1, 6, 10)
    frame = oddsmith.sweep(
        "tattoo.quickening", {"essence": essences}, row, outcomes=pd.Index(["effect"])
    )
    runs = [oddsmith.run("tattoo.quickening", {**row, "essence": x}, exact=True) for x in essences]
    assert list(frame["mean"]) == pytest.approx([run.mean("effect") for run in runs])
    assert set(oddsmith.sweep("tattoo.drain", "force")["force"]) == set(range(1, 7))


def test_results_survive_pickling():
    for result in (oddsmith.run("tattoo.drain", trials=100), oddsmith.odds("2d(3)!", "d6 > 2")):
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_a_sweep_samples_only_the_cells_that_are_too_large(rules_file):
    text = '[scenario.big]\ninputs.sides = 2\noutcomes = ["x"]\nsteps.x = "d(sides) * d(sides) % 7"'
    rules = rules_file(text)
    for sides in ([2, 3, 4000], [4000, 3, 2], [3999, 4000]):
        found = oddsmith.sweep("big", {"sides": sides}, rules=rules)
        assert list(found["method"]) == ["sampled" if n > 1000 else "exact" for n in sides]
        alone = oddsmith.run("big", {"sides": 4000}, rules=rules).mean()
        assert found.set_index("sides")["mean"][4000] == pytest.approx(alone, abs=1e-12)


def test_a_remembered_cell_is_not_mistaken_for_another_version_of_the_rules(rules_file):
    text = """
        [scenario.big]
        outcomes = ["x"]
        steps.x = "d4000 * d4000 % 2 + tattoo.quickening().karma"
        [tattoo]
        binding_karma = 20
    """
    found = oddsmith.compare(rules_file(text), only="big").differences
    assert list(found[["before", "after"]].iloc[0]) == pytest.approx([8.25, 20.25], abs=0.01)


def test_an_outcome_stays_exact_after_a_larger_one_was_sampled(rules_file):
    text = """
        [scenario.big]
        outcomes = ["easy", "hard"]
        steps = { easy = "d6", hard = "d4000 * d4000" }
    """
    big, method = load(rules_file(text), []).scenario("big"), Method(trials=1000)
    assert survey(big, {}, method).method == "sampled"
    assert survey(big, {}, method, ["easy"]).method == "exact"


def test_every_median_of_a_large_sweep_is_right(rules_file):
    rules = rules_file(
        '[scenario.x]\ninputs = {a = 0, b = 0}\noutcomes = ["n"]\nsteps.n = "d20+a+b"'
    )
    frame = oddsmith.sweep("x", {"a": "0..139", "b": "0..139"}, rules=rules)
    for column, face in {"p10": 2, "median": 10, "p90": 18}.items():
        assert (frame[column] == frame["a"] + frame["b"] + face).all()
