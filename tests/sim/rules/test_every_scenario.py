"""What must hold for any scenario, on generated settings."""

import random
from itertools import chain

import numpy as np
import pytest

import oddsmith
from oddsmith.sim.model.settings import Amount, Faces, Rule, Several
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.rulesfile.rulebook import Rulebook
from tests.helpers import SCENARIOS

ABSURD = [float("nan"), float("inf"), -(10**9), 10**9, "", "six", None, [], True]


def likely(rng, setting):
    if isinstance(setting, Several):
        return rng.choices(list(setting.options), k=rng.randint(0, 5))
    if isinstance(setting, Faces):
        return rng.choice(["1..6", "0..7"])
    return rng.choice([*setting.usual_values(), *setting.neighbours(setting.default)])


def generated(rng, scenario, share=0.5):
    names = [name for name, setting in scenario.settings.items() if setting.role != "entry"]
    return {name: likely(rng, scenario.settings[name]) for name in names if rng.random() < share}


@pytest.mark.parametrize("name", SCENARIOS)
def test_sampled_agrees_with_exact_and_a_trial_can_be_told(name):
    rng, scenario = random.Random(name), Rulebook().scenario(name)
    for settings in ({}, generated(rng, scenario), generated(rng, scenario)):
        exact = oddsmith.run(name, settings, exact=True)
        sampled = oddsmith.run(name, settings, trials=100_000)
        trials = oddsmith.trials(name, settings, trials=100_000)
        story = oddsmith.explain(name, settings, seed=rng.randrange(99)).set_index("outcome")
        for outcome in scenario.outcomes:
            truth, possible = exact.statistics(outcome), exact.distribution(outcome).index
            counted = len(trials[outcome].dropna())
            if counted:
                slack = 5 * truth.sd / counted**0.5 + 1e-4 * max(1, abs(truth.mean))
                assert sampled.mean(outcome) == pytest.approx(truth.mean, abs=slack)
            told = story["result"][outcome]
            meaningless = scenario.outcomes[outcome].given and np.isnan(told)
            assert meaningless or np.isclose(possible, told).any()

            assert set(possible) <= {0, 1} or not scenario.outcomes[outcome].yes_no


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_defaults_are_legal_and_leave_the_question_open(name):
    scenario, result = Rulebook().scenario(name), oddsmith.run(name, exact=True)
    outcomes = scenario.outcomes
    assert all(result.mean(each) == 1 for each in outcomes if outcomes[each].required)
    assert not result.summary()["mean"].isna().any()
    for each in {"penetrates", "wins", "resisted"} & outcomes.keys():
        assert 0.05 < result.mean(each) < 0.95


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_sweep_gives_what_its_cells_give_alone(name):
    rng, scenario = random.Random(name), Rulebook().scenario(name)
    names = [each for each in scenario.settings if scenario.settings[each].role != "entry"]
    rng.shuffle(names)
    for start in range(0, len(names), 3):
        vary = {n: [likely(rng, scenario.settings[n]) for _ in "ab"] for n in names[start:][:3]}
        frame = oddsmith.sweep(name, vary, exact=True)
        last = frame.tail(len(scenario.outcomes))
        cell = {each: last[each].iloc[0] for each in vary}
        alone = oddsmith.run(name, cell, exact=True).summary()
        assert list(last["mean"]) == pytest.approx(list(alone["mean"]), nan_ok=True)
        assert list(last["median"]) == pytest.approx(list(alone["median"]), nan_ok=True)


@pytest.mark.parametrize("name", SCENARIOS)
def test_any_allowed_settings_give_a_distribution_unless_they_pass_a_limit(name):
    rng, scenario, refusals = random.Random(name), Rulebook().scenario(name), []
    amounts = {n: each for n, each in scenario.settings.items() if isinstance(each, Amount)}
    for _ in range(20):
        settings = generated(rng, scenario, 0.2)
        for each in rng.sample(sorted(amounts), 2):
            settings[each] = rng.choice([amounts[each].low, amounts[each].high])
        try:
            result = oddsmith.run(name, settings, trials=200)
        except oddsmith.TooLargeError as error:
            refusals.append(error)
            continue
        summary = result.summary()
        for outcome, about in scenario.outcomes.items():
            if not (about.given and result.distribution(outcome).empty):
                assert result.distribution(outcome).sum() == pytest.approx(1)
                assert np.isfinite(summary.loc[outcome].to_numpy(float)).all()
    assert len(refusals) <= 2, refusals


@pytest.mark.parametrize("name", SCENARIOS)
def test_an_absurd_number_is_refused_by_name(name):
    scenario = Rulebook().scenario(name)
    for each, setting in scenario.settings.items():
        for value in ABSURD if isinstance(setting, Amount) else ():
            with pytest.raises(oddsmith.OddsmithError, match=f"^{each}: "):
                scenario.changed({each: value})


def moves_something(scenario, name, values):
    try:
        frame = oddsmith.sweep(scenario, {name: values}, exact=True)
    except oddsmith.OddsmithError:
        return False
    means = frame["mean"].fillna(-1).to_numpy().reshape(frame[name].nunique(), -1)
    return np.ptp(means, axis=0).max() > 1e-13


def other_values(rng, setting):
    values = [setting.default, likely(rng, setting)]
    if isinstance(setting, Amount):
        top = setting.usual_values()[-1]
        return [*values, setting.low, top if setting.kind == "input" else setting.high]
    return (
        [*values, "0", "1", "20"]
        if isinstance(setting, Rule)
        else values + setting.usual_values()[:4]
    )


# Situations that random settings would seldom find.
RARE = {
    "astral.form": [{"form": "interaction", "range_metres": 1}, {"carried": 3.5}],
    "astral.creation": [{"form": "interaction", "range_metres": 1}, {"carried": 5}],
    "astral.until_created": [{"form": "interaction", "range_metres": 1}, {"carried": 5}],
    "astral.attack": [{"form": "interaction", "range_metres": 1}],
    "astral.loadout": [{"forms": "aural_armor_1*2"}, {"forms": "sonar"}],
    "tattoo.drain": [{"force": 12}],
    "tattoo.campaign": [{"drain_level": "D", "magic": 3}, {"force": 12}],
    "astral.implants": [{"stress": 8}],
    "penetration.parma": [{"parma": 2}, {"boost_penalty": 40}],
    "penetration.certamen": [{"boost_penalty": 40, "connection": "days"}],
    **{
        f"anchor.{name}": [{"anchor_level": 0, "overclocks": 3, "creator_skill": 3}]
        for name in ("dismantle", "until_dismantled", "dispel")
    },
    "anchor.build": [{"runes": "overclock+great_ward", "anchor_level": 4, "kit": False}],
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_setting_changes_some_outcome_for_some_inputs(name):
    rng, scenario = random.Random(name), Rulebook().scenario(name)
    idle = {n: setting for n, setting in scenario.settings.items() if setting.role != "entry"}
    rules = SHIPPED[scenario.rule_set]
    if name in rules.retries:  # it is slow, and plays a scenario that is tested for the rest
        idle = {n: s for n, s in idle.items() if all(n not in x.settings for x in rules.distinct)}
    random_ones = (generated(rng, scenario) for _ in range(150))
    for settings in chain([{}], RARE.get(name, []), random_ones):
        changed = scenario.changed(settings)
        idle = {
            n: s for n, s in idle.items() if not moves_something(changed, n, other_values(rng, s))
        }
        if not idle:
            break
    assert list(idle) == []


@pytest.mark.parametrize("rules", SHIPPED.values(), ids=SHIPPED)
def test_every_catalogue_entry_changes_some_outcome(rules):
    idle = {name for each in rules.scenarios for name in each.with_role("entry")}
    for scenario in sorted(rules.scenarios, key=lambda each: "quest_skill" in each.settings):
        for name in idle & scenario.settings.keys():
            row, setting = name.split(".")[1], scenario.settings[name]
            chosen = {
                n: row for n, s in scenario.settings.items() if row in getattr(s, "options", ())
            }
            if row.startswith("level_"):
                chosen = {
                    "anchor_level": row[-1],
                    **dict.fromkeys({"focus"} & scenario.settings.keys(), "deep"),
                }
            values = [setting.default, setting.low, setting.high]
            if moves_something(scenario.changed(chosen), name, values):
                idle.remove(name)
    assert idle == set()


@pytest.mark.parametrize("rules", SHIPPED.values(), ids=SHIPPED)
def test_a_knob_means_one_thing_throughout_its_rule_set(rules):
    meanings = {}
    for scenario in rules.scenarios:
        for name, setting in scenario.settings.items():
            first = meanings.setdefault(name, setting)
            assert first.kind == setting.kind, name
            assert first.kind == "input" or first == setting, name
