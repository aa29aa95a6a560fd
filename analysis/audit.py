"""Checks what a document prints against the rule code that simulates it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.method import Method
from oddsmith.analysis.story import replayed
from oddsmith.analysis.words import happening, listed
from oddsmith.sim.errors import OddsmithError, at, find, plain_name
from oddsmith.sim.evaluate.replay import Event
from oddsmith.sim.graph.number import Given, Number
from oddsmith.sim.graph.program import Program
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import Example, Scenario
from oddsmith.sim.rules.dice import Replay
from oddsmith.sim.user_input import read_number

COLUMNS = ["rule_set", "what", "published", "computed", "verdict", "chance", "scenario", "unstated"]


def audit(rule_sets: Sequence[RuleSet]) -> pd.DataFrame:
    """A row for each printed value and each printed roll."""
    rows = []
    for rules in rule_sets:
        for scenario in rules.scenarios:
            for example in scenario.examples:
                with at(f"{scenario.name}: the example {example.title!r}"):
                    for row in _audited(scenario.as_printed(), example):
                        row["what"] = f"{example.title}: {row['what']}"
                        rows.append({"rule_set": rules.name, "scenario": scenario.name, **row})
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
    open_questions = listed(scenario.settings[name].label for name in unstated)
    for name, printed in example.printed.items():
        if isinstance(printed, str) and printed[:1].isalpha():  # a word
            name, printed = f"{name}.{printed}", True
        row = _printed_value(scenario, _key(name, values, scenario), printed, [values, *others])
        yield {**row, "unstated": open_questions if row["verdict"] == "depends" else None}
    rolled = {plain_name(line.label): line for line in story if line.rolled}
    for name, result in example.rolls.items():
        row = _printed_roll(scenario, example, name, rolled.get(plain_name(name)))
        faces = result if isinstance(result, list | tuple) else [result]
        yield {**row, "published": float(sum(map(read_number, faces)))}


def _printed_value(
    scenario: Scenario, name: str, printed: object, readings: Sequence[Mapping[str, Number]]
) -> dict[str, Any]:
    """`readings` has the values by the rules in force, then by each thing left unstated."""
    published, slack = _published(printed)
    computed = [_mean(each[name]) if name in each else None for each in readings]
    agree = [value is not None and abs(value - published) <= slack for value in computed]
    return {
        "what": happening(scenario.outcomes[name].label) if name in scenario.outcomes else name,
        "published": published,
        "computed": computed[0],
        "verdict": "agrees" if all(agree) else "depends" if any(agree) else "contradicts",
    }


def _printed_roll(
    scenario: Scenario, example: Example, name: str, line: Event | None
) -> dict[str, Any]:
    if line is None:  # the rules in force never call for it
        return {"what": name, "verdict": "contradicts"}
    return {
        "what": f"{line.label}, {line.rolled}",
        "computed": line.average,
        "verdict": "roll" if line.possible else "contradicts",
        "chance": line.or_less if _low_is_lucky(scenario, example, name, line) else line.or_more,
    }


def _low_is_lucky(scenario: Scenario, example: Example, name: str, line: Event) -> bool:
    """Whether the lowest result helps the character in some way and harms in none."""
    given = {**example.assumed, **example.rolls}
    with suppress(OddsmithError):  # an extreme result may lead where the rule cannot be played
        low, high = (scenario.play(Replay(given | {name: end})) for end in line.reach)
        gains = [
            round(np.nan_to_num(_mean(low[key]) - _mean(high[key])), 9)
            * (1 if outcome.good else -1)
            for key, outcome in scenario.outcomes.items()
            if outcome.good is not None
        ]
        return max(gains, default=0) > 0 and min(gains) >= 0
    return False


def _replayed(scenario: Scenario, example: Example) -> tuple[list[Event], dict[str, Number]]:
    dice, outcomes = replayed(scenario, {**example.assumed, **example.rolls})
    if not _is_variant(scenario):
        dice.check_given()
    noted = {line.label: line.value for line in dice.story if line.value.in_reach}
    for line in (line for line in dice.story if line.word and line.value.fixed):
        noted[f"{line.label}.{plain_name(line.word)}"] = Number(1)
    return dice.story, noted | outcomes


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
    if value.fixed and not (isinstance(value, Given) and value.condition != 1):
        return float(value)
    return Method(exact=True).measure(Program.of({"value": value})).statistics("value").mean
