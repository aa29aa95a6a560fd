"""Samples many cells in one play of a rule: each trial first draws the cell that it belongs to.

Making a long fight ready takes as long as a million of its trials, so a search or a chart that
needs only a few thousand for each cell would spend nearly all of its time on that.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from oddsmith.analysis.method import Measured, Method
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.number import look_up
from oddsmith.sim.graph.program import Program
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.rules.dice import Dice

_CELL = "the cell"
_MOST_CELLS = 500
_FEWEST_TRIALS = 500  # so that the draw leaves no cell without


def pooled(
    scenario: Scenario, places: Sequence[Mapping[str, Any]], method: Method, outcomes: Iterable[str]
) -> Iterator[tuple[int, Measured]]:
    """By position, the places that could be pooled: those that differ only in numbers."""
    if method.precision or method.trials < _FEWEST_TRIALS:
        return
    alike = defaultdict(list)
    for at, place in enumerate(places):
        plain = (x for name, x in place.items() if not isinstance(scenario.settings[name], Amount))
        alike[*plain, at // _MOST_CELLS].append(at)
    for group in (each for each in alike.values() if len(each) > 1):
        # A rule may need a plain number, or fail in one cell. Then each goes alone.
        with suppress(OddsmithError, TypeError):
            found = _together(scenario, [places[at] for at in group], method, outcomes)
            yield from zip(group, found, strict=False)


def _together(
    scenario: Scenario, places: Sequence[Mapping[str, Any]], method: Method, outcomes: Iterable[str]
) -> list[Measured]:
    dice = Dice()
    dice.plays_best = False
    cell = dice.roll(_CELL, 1, len(places)) - 1
    columns = {name: [each[name] for each in places] for name in places[0]}
    varying = {name: look_up(xs, cell) for name, xs in columns.items() if len(set(xs)) > 1}
    there = replace(scenario, changes={**scenario.changes, **places[0]})
    numbers = there.play(dice, varying, outcomes)
    if dice.choices:
        return []  # best play is solved for one cell at a time
    program = Program.of({**numbers, _CELL: cell})
    method.meter.spent += 15_000 * program.size
    return method.sample_by(program, _CELL, len(places))
