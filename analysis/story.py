"""One trial, told step by step."""

from collections.abc import Mapping
from contextvars import Context
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.words import amount, figure, happening, precise
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.evaluate.replay import Event
from oddsmith.sim.graph.choices import Decision
from oddsmith.sim.graph.number import Given, Number
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.pieces.choices import in_view
from oddsmith.sim.rules.dice import Dice, Replay

_MOST_TOLD = 6  # options of a choice
COLUMNS = ["step", "rolled", "result", "told", "or_more", "outcome", "part", "worths"]


class _Adviser:
    """Weighs the options of a trial's choices."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._solved_anew: dict[int, Mapping[int, float]] = {}

    @cached_property
    def _decisions(self) -> list[Decision]:
        # It may be asked from inside a called scenario, which must not seem to call itself.
        Context().run(self._scenario.results, dice := Dice())
        return [choice.detail for choice in dice.choices]

    def __call__(self, decision: Decision, earlier: int) -> Mapping[int, float] | None:
        """From the game as it was solved, if the player's named values say where play is."""
        if earlier in self._solved_anew:
            return self._solved_anew[earlier]
        seen, found = in_view(decision.seen), []
        for each in self._decisions:
            alike = (each.name, each.written) == (decision.name, decision.written)
            if alike and each.solved.could_be(seen):
                found.append(each.solved.worths(seen) if each.labels == decision.labels else None)
        if not found or None in found:
            return None
        first, *others = (np.array(list(each.items())) for each in found if each)
        agree = all(x.shape == first.shape and np.allclose(x, first, 1e-9, 0) for x in others)
        return found[0] if agree else None

    def learn(self, decision: Decision, earlier: int) -> None:
        """From the rest of a trial, solved as a game of its own."""
        if (worths := decision.solved.opening_worths()) is None:
            raise OddsmithError(f"{decision.place}: give the faces of each pool before this choice")
        self._solved_anew[earlier] = worths


def replayed(
    scenario: Scenario, rolls: Mapping[str, Any], seed: int | None = None
) -> tuple[Replay, dict[str, Number]]:
    adviser, show_pools = _Adviser(scenario), True
    while True:
        outcomes = scenario.play(
            dice := Replay(rolls, seed, show_pools=show_pools, adviser=adviser)
        )
        if dice.asked:
            adviser.learn(dice.asked, dice.decided)
        elif dice.given_counts and show_pools:  # so the pool's dice cannot be drawn one by one
            adviser, show_pools = _Adviser(scenario), False
        else:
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
            rolled = _weighed(event, scenario) or event.rolled
            step = (event.label, rolled, result, _told(event), event.or_more)
            rows.append((*step, "", event.part, event.worths))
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
        rows.append((happening(outcome.label), "", result, told, None, name, "", None))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"or_more": float, "result": float})


def _weighed(event: Event, scenario: Scenario) -> str:
    """What each option of a choice was worth."""
    if not (event.worths and event.decision):
        return ""
    aim, sign = event.decision.aim, event.decision.sign
    outcome = scenario.outcomes.get(aim, Outcome(aim))
    worths = event.worths
    best = sorted(worths, key=lambda option: -sign * worths[option])[:_MOST_TOLD]
    told = [f"{x} {precise(worth, outcome)}" for x, worth in event.worths.items() if x in best]
    more = ", and others" * (len(event.worths) > _MOST_TOLD)
    return f"for the {'most' if sign > 0 else 'least'} {aim}: {', '.join(told)}{more}"


def _told(event: Event) -> str:
    if event.yes_no:
        return ("no", "yes")[bool(event.value)]
    return event.word or figure(float(event.value))


def _repeats(event: Event, before: Event | None) -> bool:
    """A step that is just its roll."""
    if before is None or not before.rolled or event.rolled or event.yes_no:
        return False
    if before.decision:
        same_answer = before.word in (event.word, "yes", "no", _told(event))
        return before.label == event.label and same_answer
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
