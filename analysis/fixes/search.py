"""Looks for the smallest edits that take a flaw away, judged by its finding's quick probe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.findings.finding import BLUNT, Edit, Probe
from oddsmith.analysis.findings.small_edits import editable, small_edits
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Rule

_MOST_SAMPLED = 8
_IN_A_STEP = 3  # it may hold many numbers, so more than one edit to it is worth a proof
_OUTBID = 3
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
        self._stop = 0
        self._blunt: list[_Tried] = []

    def edits(self) -> Iterator[Edit]:
        """Those that pass the probe: each knob's smallest, and then pairs."""
        self._stop = self.method.meter.spent + 4 * self.effort
        for name in filter(self._reads_the_input, editable(self.scenario)):
            yield from (each.edit for each in self._along({}, name) if not each.left)
        if not self._bearing:
            return
        self._stop = self.method.meter.spent + self.effort
        singles = self._each_knob({})
        paused = self.method.meter.spent
        fresh = (each for each in singles if not any(map(self._reads_the_input, each.edit)))
        yield from (each.edit for each in fresh if not each.left)
        self._stop += self.method.meter.spent - paused + self.effort // 2
        now = self.probe.left(self._before)
        for first in [each for each in singles if BLUNT < each.left < now][:_PAIRED]:
            yield from (each.edit for each in self._each_knob(first.edit) if not each.left)

    def blunt_edits(self) -> Iterator[Edit]:
        """Those that were tried and take away most of what the input does, flaw and all."""
        yield from (each.edit for each in sorted(self._blunt, key=lambda each: each.size))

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
        """To forbid a case is not to mend it, and nor is to outbid it or take away its dice."""
        for name in self.scenario.benefits & grid.statistics.keys():
            was, now = (np.nan_to_num(each.mean(name)).max() for each in (self._before, grid))
            if now > _OUTBID * max(was, 1):
                return np.inf
        for name in grid.statistics.keys() - self.scenario.required:
            was, now = (np.nan_to_num(each.of(name).sd).any() for each in (self._before, grid))
            if was and not now:
                return np.inf
        allowed = self._before.allowed()
        builds = sum(length > 1 for length in allowed.shape) > 2  # a dearer part rules some out
        if (allowed & ~grid.allowed()).sum() > builds * allowed.sum() / 4:
            return np.inf
        return self.probe.left(grid)

    def _edits(self, name: str) -> dict[Any, float]:
        sizes = small_edits(self.scenario.settings[name], self.scenario.values[name])
        return dict(islice(sizes.items(), _MOST_SAMPLED)) if self._sampled else sizes

    @property
    def _sampled(self) -> bool:
        return self._before.method == "sampled"

    def _reads_the_input(self, name: str) -> bool:
        """A formula of the setting that the flaw lies along is its likeliest cause."""
        setting, along = self.scenario.settings[name], list(self.probe.axes)[:1]
        shipped = isinstance(setting, Rule) and setting.role != "step"
        return shipped and any(each in self.scenario.values[name].names for each in along)

    @cached_property
    def _bearing(self) -> list[str]:
        """The knobs that bear on the probe. Numbers come first, as they are quickest to try."""
        scenario = self.scenario
        edits = {x: self._edits(x) for x in editable(scenario) if x not in self.probe.axes}
        names = [name for name, sizes in edits.items() if sizes]
        numbers = {name for name in names if isinstance(scenario.settings[name], Amount)}
        if self._sampled:  # luck would hide which of them do
            moving = set(scenario.settings_in_play)
        else:
            moving = set(scenario.with_role("step"))
            moving |= self._moving({x: next(iter(edits[x])) for x in {*names} - moving})
            moving |= self._moving({x: list(edits[x])[-1] for x in {*names} - numbers - moving})
            for end in (min, max):
                moving |= self._moving({x: end(edits[x]) for x in numbers - moving})
        return sorted((x for x in names if x in moving), key=lambda name: name not in numbers)

    def _moving(self, edit: Edit) -> set[str]:
        """Which of these changes move anything. Most do not, so they are tried in halves."""
        if not edit or self._is_same(edit):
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
        for name in (name for name in self._bearing if name not in first):
            if tried := list(self._along(first, name)):
                mildest = min(tried, key=lambda each: (each.left == BLUNT, *each[:2]))
                best += [each for each in tried if not each.left] or [mildest]
        return sorted(best, key=lambda each: each[:2])

    def _along(self, first: Edit, name: str) -> Iterator[_Tried]:
        sizes = self._edits(name)
        wanted = _IN_A_STEP if self.scenario.settings[name].role == "step" else 1
        # All the values of a number take one play of the rule, unless it has to be sampled.
        numeric = isinstance(self.scenario.settings[name], Amount)
        at_once = numeric and not self._sampled
        for values in [list(sizes)] if at_once else [[value] for value in sizes]:
            if self.method.meter.spent > self._stop:
                return
            self.tried += len(values)
            self.knobs.add(name)
            try:
                if at_once:
                    whole = self._survey(first, **{name: values})
                    grids = [whole.part(at) for at in range(len(values))]
                else:
                    grids = [self._survey({**first, name: values[0]})]
            except OddsmithError:
                continue
            for value, grid in zip(values, grids, strict=True):
                left = self._left(grid)
                tried = _Tried(left, sizes[value], {**first, name: value})
                yield tried
                if left == BLUNT and not first and tried not in self._blunt:
                    self._blunt.append(tried)
                if not left:
                    wanted -= 1
                if not wanted:
                    return
