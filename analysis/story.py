"""One trial, told step by step."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import pandas as pd

from oddsmith.analysis.words import amount, figure, happening
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.evaluate.replay import Event
from oddsmith.sim.graph.number import Given, Number
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules.dice import Replay

COLUMNS = ["step", "rolled", "result", "told", "or_more", "outcome", "part"]


def replayed(
    scenario: Scenario, rolls: Mapping[str, Any], seed: int | None = None
) -> tuple[Replay, dict[str, Number]]:
    outcomes = scenario.play(dice := Replay(rolls, seed))
    if dice.given_counts:  # so the pool's dice cannot be drawn one by one
        outcomes = scenario.play(dice := Replay(rolls, seed, show_pools=False))
    return dice, outcomes


def story(scenario: Scenario, rolls: Mapping[str, Any], seed: int) -> pd.DataFrame:
    """The rolls and the values between them, then the outcomes."""
    dice, outcomes = replayed(scenario, rolls, seed)
    dice.check_given()
    rows: list[tuple[Any, ...]] = []
    for before, event in pairwise([None, *dice.story]):
        assert event
        if not event.possible:
            shown = event.word or event.value
            raise OddsmithError(f"{event.label} cannot come to {shown} on {event.rolled}")
        if event.value.fixed and not _repeats(event, before):
            result = None if event.word else float(event.value)
            rows.append(
                (event.label, event.rolled, result, _told(event), event.or_more, "", event.part)
            )
    for name, outcome in scenario.declared.items():
        values = [outcomes[each] for each in scenario.outcomes_named([name])]
        results, result = list(map(float, values)), None
        if isinstance(values[0], Given) and not values[0].condition:
            told = "no value"
        elif outcome.words:
            told = outcome.words[results.index(1)]
        else:
            (result,) = results
            told = ("no", "yes")[bool(result)] if outcome.yes_no else amount(result, outcome)
        rows.append((happening(outcome.label), "", result, told, None, name, ""))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"or_more": float, "result": float})


def _told(event: Event) -> str:
    if event.yes_no:
        return ("no", "yes")[bool(event.value)]
    return event.word or figure(float(event.value))


def _repeats(event: Event, before: Event | None) -> bool:
    """A step that is just its roll."""
    if before is None or not before.rolled or event.rolled or event.yes_no:
        return False
    if event.word:
        return (before.label, before.word) == (event.label, event.word)
    return before.label == event.label and before.value.fixed and bool(before.value == event.value)


def worked_example(scenario: Scenario) -> tuple[Scenario, dict[str, Any]]:
    """The settings and rolls of the examples at the defaults, or else of the first with rolls."""
    told = [each for each in scenario.examples if each.rolls or each.assumed]
    if not (chosen := [each for each in told if not each.settings] or told[:1]):
        raise OddsmithError(f"{scenario.name} has no example with printed rolls")
    rolls = {name: x for each in chosen for name, x in {**each.assumed, **each.rolls}.items()}
    return scenario.changed({**chosen[0].settings, **scenario.changes}), rolls


def rolls_made(scenario: Scenario) -> list[Event]:
    scenario.play(dice := Replay(by_turn=False))
    # A loop's turn may be played more than once before it is recorded.
    return list({event.label: event for event in dice.story if event.rolled}.values())


def rolls_in_words(scenario: Scenario) -> list[str]:
    """What a scenario rolls, a line for each roll."""
    try:
        return [f"{event.label}: {event.rolled}" for event in rolls_made(scenario)]
    except OddsmithError as error:
        return [f"nothing, since it cannot be played. {error}"]
