"""Tries combinations of a scenario's inputs, so that a claim rests on more than the defaults.

It tries them all where that is affordable. Otherwise it spreads some over the whole range, and
climbs from the best of those, one input at a time.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.grid import Failure, failures_told, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import counted, listed
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Setting

EFFORT = 3_000_000_000  # for one command, in the meter's units

_TRIALS = 30_000  # enough to find the way. What is reported is measured again
_MOST_CELLS = 200_000
_MOST_VALUES = 9  # along one input, in a step of a climb
_WORTH_A_CHANGE = 1.05  # how much more a situation must show for each input that it changes


class Sight(NamedTuple):
    """The last index of each field is the situation, and the first is the version or option."""

    means: Array  # then by outcome
    errors: Array  # the width of each mean's interval
    allowed: Array


class Scout:
    """Measures each version of a scenario, or each option of the setting `along`."""

    def __init__(
        self,
        versions: Sequence[Scenario],
        outcomes: Sequence[str],
        method: Method,
        effort: int,
        held: Collection[str] = (),
        along: str = "",
        options: Sequence[Any] = (),
    ) -> None:
        self.versions, self.scenario, self.outcomes = versions, versions[-1], list(outcomes)
        self.method, self.along = method, along
        self.options = list(options or sorted(self.scenario.usual(along))) if along else []
        inputs = self.scenario.with_role("input", "pick")
        axes = {name: self._values(name) for name in inputs if name not in (*held, along)}
        self.axes = {name: values for name, values in axes.items() if len(values) > 1}
        self.failures: list[Failure] = []
        self.sampled = False

        self._sizes = np.array([len(values) for values in self.axes.values()], int)
        self._numeric = np.array(
            [isinstance(self.scenario.settings[name], Amount) for name in self.axes], bool
        )
        self._start = np.array(
            [xs.index(self.scenario.values[n]) for n, xs in self.axes.items()], int
        )
        self._quick = replace(method, trials=min(method.trials, _TRIALS), precision=None)
        self._stop = effort  # the meter's reading at which to stop, once it has begun
        self._tried: dict[tuple[int, ...], None] = {}
        self._sights: list[Sight] = []
        self._cell = 1.0  # what one more situation costs

    def _values(self, name: str) -> list[Any]:
        values = [*self.scenario.usual(name), self.scenario.values[name]]
        for version in self.versions[:-1]:
            values = [value for value in values if _takes(version.settings[name], value)]
        values = list(dict.fromkeys(values))
        return sorted(values) if isinstance(self.scenario.settings[name], Amount) else values

    @property
    def points(self) -> Array:
        return np.array(list(self._tried), int).reshape(len(self._tried), len(self.axes))

    @property
    def sight(self) -> Sight:
        parts = zip(*self._sights, strict=True)
        self._sights = [Sight(*(np.concatenate(part, axis=-1) for part in parts))]
        return self._sights[0]

    @property
    def whole(self) -> bool:
        return len(self._tried) == math.prod(self._sizes.tolist())

    def covered(self) -> str:
        """What was tried, and what was held fixed."""
        say = Wording(self.scenario)
        held = say.held([*self.axes, self.along])
        if not self.axes:
            return f"only the case with {held}" if held else "the one case that there is"
        spans = listed(self._span(say, name) for name in self.axes)
        spans = spans if len(self.axes) <= 3 else f"the usual values of {len(self.axes)} inputs"
        if not self.whole:
            tried = f"{counted(len(self._tried), 'case')} spread over {spans}"
        elif len(self.axes) == 1:
            every = "both" if len(self._tried) == 2 else f"all {len(self._tried):,}"
            tried = f"{every} values of {spans}"
        else:
            tried = f"all {len(self._tried):,} combinations of {spans}"
        return f"{tried}, with {held}" if held else tried

    def _span(self, say: Wording, name: str) -> str:
        if not isinstance(self.scenario.settings[name], Amount):
            return say.setting(name)
        low, high = (say.option(name, self.axes[name][end]) for end in (0, -1))
        return f"{say.setting(name)} from {low} to {high}"

    def failures_told(self) -> str:
        return failures_told(self.scenario, self.failures)

    def changes(self, situation: int) -> dict[str, Any]:
        """How a situation that was tried differs from the defaults."""
        return self._changes(self.points[situation])

    def _changes(self, point: Array) -> dict[str, Any]:
        places = zip(self.axes.items(), point, self._start, strict=True)
        return {name: values[at] for (name, values), at, start in places if at != start}

    def simplest(self, situations: Array, sizes: Array) -> int:
        """Of these, the largest among those that change the fewest inputs."""
        changed = (self.points[situations] != self._start).sum(axis=1)
        return int(situations[np.lexsort((-sizes.round(9), changed))[0]])

    def begin(self) -> None:
        """Try the defaults."""
        if not self._tried:
            self._stop += self.method.meter.spent
            self._cell = self._try(self._start[None])

    def spread(self) -> None:
        """Try the defaults, then every combination, or else as many as half the effort buys."""
        self.begin()
        play = int(self._cell)
        if self.sampled:  # so that each case does not first try for exact odds
            self._quick = replace(self._quick, exact=False)
            self._stop += play
            self._cell = play = self._try(np.where(self._start, 0, self._sizes - 1)[None])
        if self.whole or self._left() < 3 * play:
            return
        luck = np.random.default_rng(0)
        pilot = self._drawn(luck, min(self._left() // play // 8 + 1, 200), self._numeric)
        spent, tried = self._try(pilot), len(self._tried) - 1
        cell = max(spent - play, spent / 4) / tried if tried else play
        plays, cells = (math.prod(x.tolist()) for x in (self._sizes[~self._numeric], self._sizes))
        if cells <= _MOST_CELLS and plays * play + (cells - plays) * cell <= 2 * self._left():
            self._try(np.indices(self._sizes.tolist()).reshape(len(self.axes), -1).T)
            return
        self._stop, stop = self._stop - self._left() // 2, self._stop
        self._cell = cell
        for which in (self._numeric, ~self._numeric):
            self._try_while_affordable(self._lines(self._start, which))
        plays = max(min(self._left() // play // 2, 2 * plays), 1)
        each = int(np.clip(self._left() / 2 / cell / plays, 1, _MOST_CELLS // 4 // plays + 1))
        for choices in self._drawn(luck, plays, ~self._numeric):
            numbers = self._drawn(luck, each, self._numeric)
            self._try_while_affordable(np.where(self._numeric, numbers, choices))
        self._stop = stop

    def climb(self, scores: Callable[[Sight], Array]) -> list[dict[str, Any] | None]:
        """For each row of scores, the changes that make it largest. None if it never passes 0."""
        self.spread()
        climbed: set[int] = set()
        while not self.whole and self._left() > 0:
            found = np.nan_to_num(scores(self.sight))
            # Where nothing has shown yet, there is no slope to follow.
            peaks = {self._best(row) for row in found if np.ptp(row) > SAME} - climbed
            if not peaks:
                break
            climbed |= peaks
            starts = self.points[sorted(peaks)]
            for which in (self._numeric, ~self._numeric):
                self._try_while_affordable(np.vstack([self._lines(at, which) for at in starts]))
        found = np.nan_to_num(scores(self.sight))
        return [self.changes(self._best(row)) if row.max() > SAME else None for row in found]

    def _best(self, scores: Array) -> int:
        changed = (self.points != self._start).sum(axis=1)
        return int(np.argmax((scores / _WORTH_A_CHANGE**changed).round(10)))

    def _left(self) -> int:
        return self._stop - self.method.meter.spent

    def _drawn(self, luck: np.random.Generator, count: int, which: Array) -> Array:
        """Rules break at their ends, so those come up often. So does leaving an input alone."""
        shape = (count, len(self.axes))
        ends = luck.integers(0, 2, shape) * (self._sizes - 1)
        drawn = np.where(luck.random(shape) < 0.4, ends, luck.integers(0, self._sizes, shape))
        kept = luck.random(shape) < luck.random((count, 1)) ** 2
        return np.where(which & ~kept, drawn, self._start)

    def _lines(self, point: Array, which: Array) -> Array:
        """The point, with each of these inputs in turn at other values."""
        rows = [point]
        for axis in np.flatnonzero(which):
            size = self._sizes[axis]
            near = range(max(point[axis] - 1, 0), min(point[axis] + 2, size))
            along = thinned(range(size), _MOST_VALUES if self._numeric[axis] else size)
            for position in {*along, *near, self._start[axis]}:
                rows.append(np.where(np.arange(len(point)) == axis, position, point))
        return np.array(rows)

    def _try_while_affordable(self, points: Array) -> None:
        _, plays = np.unique(points[:, ~self._numeric], axis=0, return_inverse=True)
        for play in dict.fromkeys(plays.ravel().tolist()):
            if (affordable := int(self._left() / self._cell)) > 0:
                alike = points[plays.ravel() == play]
                self._try(alike[thinned(range(len(alike)), affordable)])

    def _try(self, points: Array) -> int:
        """Measure those that are new, and say what that cost."""
        began = self.method.meter.spent
        new = [row for row in dict.fromkeys(map(tuple, points.tolist())) if row not in self._tried]
        if new:
            self._tried |= dict.fromkeys(new)
            rows = np.array(new, int).reshape(len(new), -1)
            seen = [self._measured(version, rows) for version in self.versions]
            self._sights.append(Sight(*map(np.concatenate, zip(*seen, strict=True))))
        return max(self.method.meter.spent - began, 1)

    def _measured(self, version: Scenario, points: Array) -> Sight:
        axes, options = dict(self.axes), len(self.options) or 1
        if self.along:
            axes[self.along] = self.options
            along = np.arange(options).repeat(len(points))
            points = np.column_stack([np.tile(points, (options, 1)), along])
        grid = survey(version, axes, self._quick, self.outcomes, tolerant=True, points=points)
        self.sampled |= grid.method == "sampled"
        self.failures += [failure.against(version) for failure in grid.failures]
        found = np.array([grid.statistics[name][:3] for name in self.outcomes])
        mean, low, high = found.reshape(len(self.outcomes), 3, options, -1).transpose(1, 2, 0, 3)
        return Sight(mean, np.nan_to_num(high - low), grid.allowed().reshape(options, -1))


def _takes(setting: Setting[Any], value: Any) -> bool:
    try:
        setting.read(value)
    except OddsmithError:
        return False
    return True
