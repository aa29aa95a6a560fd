"""Measures candidate edits against targets, and spends trials only where they decide."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oddsmith.analysis.grid import Axes, Failure, Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Rule
from oddsmith.sim.model.targets import Target
from oddsmith.sim.rulesfile.rulebook import Rulebook

# Some positions along each varied setting, for every combination; or else an array, a row each.
Which: TypeAlias = Sequence[Sequence[int]] | Array

_FEWEST_TRIALS = 3000
_GROWTH = 4
_DOUBT = 0.9  # of a 95% interval's whole width, which is three and a half standard errors


class Candidates(NamedTuple):
    """A row each. Where a target spans a range, `means` averages over it."""

    positions: Array
    miss: Array
    means: Array
    seen: Array  # each target's outcome, at each place that it must hold
    errors: Array  # the widths of those intervals, and last, the objective's
    sampled: Array

    def at(self, rows: Any) -> "Candidates":
        return Candidates(*(column[rows] for column in self))

    @staticmethod
    def joined(parts: Sequence["Candidates"]) -> "Candidates":
        """Of two measures of one candidate, the earlier part's is kept."""
        whole = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
        return whole.at(np.unique(whole.positions, axis=0, return_index=True)[1])


def check_target(book: Rulebook, target: Target, method: Method) -> Grid:
    """The target's outcome at each place where it must hold."""
    scenario = _played_for(target, book, book.scenario(target.scenario))
    axes = {**target.across, **target.average}
    return survey(scenario, axes, method, [target.goal.outcome]).averaged_over(len(target.average))


def _played_for(target: Target, book: Rulebook, scenario: Scenario) -> Scenario:
    return book.played_by(target.character, scenario).changed(target.settings)


def size(axes: Axes) -> int:
    return math.prod(map(len, axes.values()))


@dataclass
class Judge:
    book: Rulebook
    scenario: Scenario
    vary: Axes
    targets: Sequence[Target]
    across: Axes  # the range over which outcomes are averaged
    objective: str | None = None
    sign: int = 1  # 1 to maximize the objective, -1 to minimize it
    failures: dict[str, Failure] = field(default_factory=dict)

    @cached_property
    def bands(self) -> Array:
        """The lowest and the highest that each column of `seen` may be."""
        ends = np.array([(each.goal.low, each.goal.high) for each in self.targets]).reshape(-1, 2)
        return ends.repeat([size(each.across) for each in self.targets], axis=0).T

    @cached_property
    def distances(self) -> list[Array]:
        """How far each value of each varied setting is from the rule as it stands, from 0 to 1."""
        distances = []
        for name, values in self.vary.items():
            setting, now = self.scenario.settings[name], self.scenario.values[name]
            if isinstance(setting, Amount):
                gaps = np.array([abs(float(value - now)) for value in values])
            elif isinstance(setting, Rule):
                alike = [SequenceMatcher(None, str(now), str(value)).ratio() for value in values]
                distances.append(1 - np.array(alike))
                continue
            elif setting.role == "entry" and now in values:  # dice, in the order of their size
                gaps = np.abs(np.arange(len(values)) - list(values).index(now))
            else:
                gaps = np.array([float(value != now) for value in values])
            distances.append(gaps / (gaps.max() or 1))
        return distances

    @cached_property
    def start(self) -> Array:
        """The candidate nearest to the rule as it stands."""
        return np.array([far.argmin() for far in self.distances])

    def costs(self, found: Candidates) -> list[Array]:
        """What makes one candidate worse than another, most important first."""
        gaps = np.array([far[x] for far, x in zip(self.distances, found.positions.T, strict=True)])
        costs = [found.miss, (gaps > 0).sum(axis=0), gaps.sum(axis=0).round(12)]
        if self.objective:
            costs.insert(1, -self._scores(found).round(12))
        return costs

    def _scores(self, found: Candidates) -> Array:
        means = found.means[:, list(self.scenario.outcomes).index(self.objective or "")]
        return np.nan_to_num(self.sign * means, nan=-np.inf)

    def ranked(self, found: Candidates) -> Candidates:
        return found.at(np.lexsort(self.costs(found)[::-1]))

    def race(self, which: Which, method: Method, fewest: int = _FEWEST_TRIALS) -> Candidates:
        """Few trials at first, and four times as many for each candidate still in doubt."""
        stages = [method.trials]
        while not method.precision and stages[-1] // _GROWTH >= fewest:
            stages.append(stages[-1] // _GROWTH)
        method = replace(method, pooled=True)
        found = self.measure(which, replace(method, trials=stages.pop()))
        while stages and (doubtful := self._in_doubt(found)).any():
            again = self.measure(found.positions[doubtful], replace(method, trials=stages.pop()))
            found = Candidates.joined([again, found])
        return found

    def _in_doubt(self, found: Candidates) -> Array:
        (low, high), margin = self.bands, _DOUBT * found.errors[:, :-1]
        out = ((found.seen + margin < low) | (found.seen - margin > high)).any(axis=1)
        inside = ((found.seen - margin >= low) & (found.seen + margin <= high)).all(axis=1)
        # A rare outcome may have had no trial yet to give it a value.
        doubtful = ~out & ~inside & (np.isfinite(found.miss) | np.isnan(found.seen).any(axis=1))
        if self.objective:
            scores, slack = self._scores(found), _DOUBT * found.errors[:, -1]
            to_beat = (scores - slack)[inside & (found.miss == 0)].max(initial=-np.inf)
            doubtful = ~out & np.isfinite(found.miss) & (scores + slack >= to_beat)
        return doubtful & found.sampled

    def measure(self, which: Which, method: Method) -> Candidates:
        rows = np.asarray(which) if isinstance(which, np.ndarray) else _combinations(which)
        count = len(rows)
        main = self._survey(self.scenario, which, self.across, method)
        means = np.column_stack(
            [main.mean(name).reshape(count, -1).mean(axis=1) for name in main.statistics]
        )
        picks = any(self.scenario.settings[name].role == "pick" for name in self.vary)
        allowed = (main.allowed() if picks else main.played).reshape(count, -1).all(axis=1)
        miss = np.where(allowed, 0.0, np.inf)
        sampled: Any = main.trials.reshape(count, -1).any(axis=1)
        seen, errors = [np.empty((count, 0))], []
        for target in self.targets:
            grid, outcome, span = main, target.goal.outcome, {**target.across, **target.average}
            if target.character or target.settings or [*span.items()] != [*self.across.items()]:
                scenario = _played_for(target, self.book, self.scenario)
                grid = self._survey(scenario, which, span, method, outcome)
            shape = (count, -1, size(target.average))
            seen.append(grid.mean(outcome).reshape(shape).mean(axis=2))
            errors.append(grid.error(outcome).reshape(shape).mean(axis=2))
            miss += np.nan_to_num(target.goal.miss(seen[-1]).max(axis=1), nan=np.inf)
            sampled |= grid.trials.reshape(count, -1).any(axis=1)
        aim = main.error(self.objective) if self.objective else np.zeros(count)
        errors.append(aim.reshape(count, -1).mean(axis=1, keepdims=True))
        return Candidates(rows, miss, means, np.hstack(seen), np.hstack(errors), sampled)

    def _survey(
        self, scenario: Scenario, which: Which, span: Axes, method: Method, *outcomes: str
    ) -> Grid:
        axes, points = dict(self.vary), None
        if isinstance(which, np.ndarray):
            places = _combinations([range(len(values)) for values in span.values()])
            points = np.hstack([which.repeat(len(places), 0), np.tile(places, (len(which), 1))])
        else:
            axes = {n: [axes[n][at] for at in ats] for n, ats in zip(axes, which, strict=True)}
        grid = survey(scenario, {**axes, **span}, method, outcomes, tolerant=True, points=points)
        self.failures |= {each.place(scenario): each for each in grid.failures}
        return grid

    def edit(self, positions: Array) -> dict[str, Any]:
        """What a candidate changes."""
        values = {name: xs[at] for (name, xs), at in zip(self.vary.items(), positions, strict=True)}
        return {name: x for name, x in values.items() if x != self.scenario.values[name]}


def _combinations(positions: Sequence[Sequence[int]]) -> Array:
    if not positions:
        return np.zeros((1, 0), int)
    return np.column_stack([at.ravel() for at in np.meshgrid(*positions, indexing="ij")])
