"""One trial, told step by step."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from oddsmith.analysis.words import amount, figure, happening
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.replay import Line, Replay
from oddsmith.sim.scenario import Scenario

COLUMNS = ["step", "rolled", "result", "told", "or_better", "outcome"]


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
            rows.append(
                (line.label, line.rolled, float(line.value), _told(line), line.or_better, "")
            )
        before = line
    for name, value in outcomes.items():
        outcome, result = scenario.outcomes[name], float(value)
        told = ("no", "yes")[bool(result)] if outcome.yes_no else amount(result, outcome)
        rows.append((happening(outcome.label), "", result, told, None, name))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"or_better": float})


def _told(line: Line) -> str:
    return ("no", "yes")[bool(line.value)] if line.yes_no else figure(float(line.value))


def _repeats(line: Line, before: Line | None) -> bool:
    """A step that is just its roll."""
    if before is None or not before.rolled or line.rolled or before.value.faults:
        return False
    return before.label == line.label and bool(before.value == line.value)


def printed_rolls(scenario: Scenario) -> dict[str, Any]:
    """The rolls of the document's worked example."""
    rolls: dict[str, Any] = {}
    for example in scenario.examples:
        if not example.settings:
            rolls |= {**example.assumed, **example.rolls}
    if not rolls:
        raise OddsmithError(f"{scenario.name} has no example with printed rolls at its defaults")
    return rolls


def rolls_made(scenario: Scenario) -> list[Line]:
    dice = Replay()
    scenario.play(dice)
    return [line for line in dice.story if line.rolled]
