"""Looks for the smallest edits that take a flaw away, judged by its finding's quick probe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.findings.finding import Edit, Probe
from oddsmith.analysis.findings.small_edits import editable, small_edits
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_PAIRED = 2  # how many of the edits that help are tried with a second


class _Tried(NamedTuple):
    left: float
    size: float
    edit: Edit


@dataclass
class EditSearch:
    scenario: Scenario
    probe: Probe
    method: Method
    effort: int
    tried: int = 0
    knobs: set[str] = field(default_factory=set)  # those that were tried

    def __post_init__(self) -> None:
        self._stop = self.method.meter.spent + self.effort

    def edits(self) -> Iterator[Edit]:
        """Those that pass the probe: each knob's smallest, and then pairs."""
        singles = self._each_knob({})
        paused = self.method.meter.spent
        yield from (each.edit for each in singles if not each.left)
        self._stop += self.method.meter.spent - paused + self.effort // 2
        now = self.probe.left(self._before)
        for first in [each for each in singles if 0 < each.left < now][:_PAIRED]:
            yield from (each.edit for each in self._each_knob(first.edit) if not each.left)

    def passes(self, edit: Edit) -> bool:
        self.tried += 1
        self.knobs |= edit.keys()
        return self._left(self._survey(edit)) == 0

    def _survey(self, edit: Edit, **along: Sequence[Any]) -> Grid:
        axes, outcomes, _ = self.probe
        there = self.scenario.changed(edit)
        return survey(there, {**along, **axes}, self.method, outcomes, tolerant=True)

    @cached_property
    def _before(self) -> Grid:
        return self._survey({})

    def _left(self, grid: Grid) -> float:
        """To forbid a case is not to mend it."""
        if (self._before.allowed() & ~grid.allowed()).any():
            return np.inf
        return self.probe.left(grid)

    @cached_property
    def _edits(self) -> dict[str, dict[Any, float]]:
        """Of the knobs that bear on the probe."""
        scenario = self.scenario
        names = [name for name in editable(scenario) if name not in self.probe.axes]
        edits = {x: small_edits(scenario.settings[x], scenario.values[x]) for x in names}
        edits = {name: sizes for name, sizes in edits.items() if sizes}
        steps = [name for name in edits if scenario.settings[name].role == "step"]
        numbers = [name for name in edits if isinstance(scenario.settings[name], Amount)]
        moving = self._moving({name: next(iter(edits[name])) for name in edits.keys() - steps})
        moving |= self._moving({name: list(edits[name])[-1] for name in {*numbers} - moving})
        bearing = [name for name in edits if name in moving or name in steps]
        return {name: edits[name] for name in sorted(bearing, key=lambda x: x not in numbers)}

    def _moving(self, edit: Edit) -> set[str]:
        """Which of these changes move anything. Most do not, so they are tried in halves."""
        if not edit or self.method.meter.spent > self._stop or self._is_same(edit):
            return set()
        if len(names := sorted(edit)) == 1:
            return {*names}
        halves = names[: len(names) // 2], names[len(names) // 2 :]
        return {x for half in halves for x in self._moving({name: edit[name] for name in half})}

    def _is_same(self, edit: Edit) -> bool:
        try:
            after = self._survey(edit)
        except OddsmithError:
            return False
        means = ((self._before.mean(x), after.mean(x)) for x in after.statistics)
        return all(np.allclose(*pair, equal_nan=True) for pair in means)

    def _each_knob(self, first: Edit) -> list[_Tried]:
        """The best edit to each, on top of a first. The mildest remains come first."""
        best = []
        for name in (name for name in self._edits if name not in first):
            if tried := list(self._along(first, name)):
                best.append(min(tried, key=lambda each: each[:2]))
        return sorted(best, key=lambda each: each[:2])

    def _along(self, first: Edit, name: str) -> Iterator[_Tried]:
        sizes = self._edits[name]
        # All the values of a number take one play of the rule, unless it has to be sampled.
        numeric = isinstance(self.scenario.settings[name], Amount)
        at_once = numeric and self._before.method == "exact"
        for values in [list(sizes)] if at_once else [[value] for value in sizes]:
            if self.method.meter.spent > self._stop:
                return
            self.tried += len(values)
            self.knobs.add(name)
            try:
                if at_once:
                    grids = list(
                        map(self._survey(first, **{name: values}).part, range(len(values)))
                    )
                else:
                    grids = [self._survey({**first, name: values[0]})]
            except OddsmithError:
                continue
            for value, grid in zip(values, grids, strict=True):
                yield _Tried(left := self._left(grid), sizes[value], {**first, name: value})
                if not left:
                    return
