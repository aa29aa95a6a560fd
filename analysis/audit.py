"""Checks what a document prints against the rule code that simulates it."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import pandas as pd

from oddsmith.analysis.words import happening
from oddsmith.sim import limits
from oddsmith.sim.enumerator import enumerate_outcomes
from oddsmith.sim.errors import OddsmithError, at, find, plain_name
from oddsmith.sim.number import Number
from oddsmith.sim.plan import Plan
from oddsmith.sim.replay import Line, Replay
from oddsmith.sim.ruleset import RuleSet
from oddsmith.sim.scenario import Example, Scenario
from oddsmith.sim.typed import read_number

COLUMNS = ["rule_set", "what", "published", "computed", "verdict", "chance", "scenario"]


def audit(rule_sets: Sequence[RuleSet]) -> pd.DataFrame:
    """A row for each printed value and each printed roll."""
    rows = []
    for rules in rule_sets:
        for scenario in rules.scenarios:
            for example in scenario.examples:
                with at(f"{scenario.name}: the example {example.title!r}"):
                    found = list(_audited(scenario.as_printed(), example))
                rows += [
                    {"rule_set": rules.name, **row, "scenario": scenario.name} for row in found
                ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"chance": float})


def _audited(scenario: Scenario, example: Example) -> Iterator[dict[str, Any]]:
    # A reading that the designer has settled is no longer open.
    unstated = {
        n: v for n, v in scenario.varied(example.unstated).items() if n not in scenario.changes
    }
    scenario = scenario.changed(example.settings)
    story, values = _replayed(scenario, example)
    others = [
        _replayed(scenario.changed(dict(zip(unstated, chosen, strict=True))), example)[1]
        for chosen in (product(*unstated.values()) if unstated else ())
    ]
    for name, printed in example.printed.items():
        published, slack = _published(printed)
        computed = values.get(key := _key(name, values, scenario))
        agrees = {
            key in each and abs(_mean(each[key]) - published) <= slack for each in (values, *others)
        }
        label = happening(scenario.outcomes[key].label) if key in scenario.outcomes else key
        yield {
            "what": f"{example.title}: {label}",
            "published": published,
            "computed": None if computed is None else _mean(computed),
            "verdict": "depends"
            if len(agrees) > 1
            else "agrees"
            if True in agrees
            else "contradicts",
        }
    rolled = {plain_name(line.label): line for line in story if line.rolled}
    for name, result in example.rolls.items():
        line = rolled.get(plain_name(name))
        yield {
            "what": f"{example.title}: {line.label}, {line.rolled}"
            if line
            else f"{example.title}: {name}",
            "published": float(read_number(result)),
            "computed": line.average if line else None,
            "verdict": "roll" if line and line.possible else "contradicts",
            "chance": line.or_better if line else None,
        }


def _replayed(scenario: Scenario, example: Example) -> tuple[list[Line], dict[str, Number]]:
    dice = Replay({**example.assumed, **example.rolls})
    outcomes = scenario.play(dice)
    if not _is_variant(scenario):
        dice.check_given()
    return dice.story, {line.label: line.value for line in dice.story} | outcomes


def _key(name: str, values: dict[str, Number], scenario: Scenario) -> str:
    try:
        return find("outcome or step", name, values)
    except OddsmithError:
        if _is_variant(scenario):
            return name
        raise


def _is_variant(scenario: Scenario) -> bool:
    """A changed knob can skip a roll or a value that an example names. That is no misspelling."""
    return bool(scenario.as_printed().changes)


def _published(printed: object) -> tuple[float, float]:
    """A printed value, and how far off its last digit lets it be."""
    if isinstance(printed, bool):
        return float(printed), 0
    text = str(printed).strip()
    places = len(text.rstrip("% ").partition(".")[2]) + 2 * text.endswith("%")
    return float(read_number(printed, percent=True)), 0.5 / 10**places + 1e-12 if places else 1e-9


def _mean(value: Number) -> float:
    """The value, or its average where the example leaves a roll open."""
    if value.fixed:
        return float(value)
    (spread,) = enumerate_outcomes(Plan({"value": value}), limits.EXACT_WORK).values()
    return float(spread.values @ spread.chances)
