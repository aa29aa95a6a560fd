"""One trial, told step by step."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from oddsmith.analysis.words import amount, figure, happening
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.replay import Line, Replay
from oddsmith.sim.scenario import Scenario

COLUMNS = ["step", "rolled", "result", "told", "or_more", "outcome"]


def story(scenario: Scenario, rolls: Mapping[str, Any], seed: int) -> pd.DataFrame:
    """The rolls and the values between them, then the outcomes."""
    dice = Replay(rolls, seed)
    outcomes = scenario.play(dice)
    dice.check_given()
    rows, before = [], None
    for line in dice.story:
        if not line.possible:
            raise OddsmithError(f"{line.label} cannot come to {line.value} on {line.rolled}")
        if not (line.value.faults or _repeats(line, before)):
            rows.append((line.label, line.rolled, float(line.value), _told(line), line.or_more, ""))
        before = line
    for name, value in outcomes.items():
        outcome, result = scenario.outcomes[name], float(value)
        told = ("no", "yes")[bool(result)] if outcome.yes_no else amount(result, outcome)
        rows.append((happening(outcome.label), "", result, told, None, name))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"or_more": float})


def _told(line: Line) -> str:
    return ("no", "yes")[bool(line.value)] if line.yes_no else figure(float(line.value))


def _repeats(line: Line, before: Line | None) -> bool:
    """A step that is just its roll."""
    if before is None or not before.rolled or line.rolled or before.value.faults:
        return False
    return before.label == line.label and bool(before.value == line.value)


def worked_example(scenario: Scenario) -> tuple[Scenario, dict[str, Any]]:
    """The settings and rolls of the examples at the defaults, or else of the first with rolls."""
    told = [each for each in scenario.examples if each.rolls or each.assumed]
    if not (chosen := [each for each in told if not each.settings] or told[:1]):
        raise OddsmithError(f"{scenario.name} has no example with printed rolls")
    rolls = {name: x for each in chosen for name, x in {**each.assumed, **each.rolls}.items()}
    return scenario.changed({**chosen[0].settings, **scenario.changes}), rolls


def rolls_made(scenario: Scenario) -> list[Line]:
    dice = Replay()
    scenario.play(dice)
    return [line for line in dice.story if line.rolled]


def rolls_in_words(scenario: Scenario) -> list[str]:
    """What a scenario rolls, a line for each roll. Later rounds only repeat the first."""
    try:
        made = rolls_made(scenario)
    except OddsmithError as error:
        return [f"nothing, since it cannot be played. {error}"]
    told: dict[str, str] = {}
    for line in made:
        told.setdefault(re.sub(r"Round \d+", "Each round", line.label), line.rolled)
    return [f"{label}: {rolled}" for label, rolled in told.items()]
