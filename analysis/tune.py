"""Which number to write: the smallest edits that meet some targets, or a player's best choice."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oddsmith.analysis.grid import Axes, Failure, Grid, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.tuning import Tuning
from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Rule
from oddsmith.sim.model.targets import Target
from oddsmith.sim.rulesfile.rulebook import Rulebook

_PLAYS = 30_000  # the most separate plays of a rule that an exhaustive search may take
_SAMPLED_TRIALS = 5_000_000_000
_NEAR = 8  # steps either way, when improving one setting


class Candidates(NamedTuple):
    """A row each. Where a target spans a range, `means` averages over it."""

    positions: Array
    miss: Array
    means: Array
    spans: Array  # the lowest and highest value that each target saw
    sampled: Array

    def at(self, rows: Any) -> "Candidates":
        return Candidates(*(column[rows] for column in self))


def check_target(book: Rulebook, target: Target, method: Method) -> Grid:
    scenario = _played_for(target, book, book.scenario(target.scenario))
    return survey(scenario, target.across, method, [target.goal.outcome])


def _played_for(target: Target, book: Rulebook, scenario: Scenario) -> Scenario:
    return book.played_by(target.character, scenario).changed(target.settings)


@dataclass
class Search:
    book: Rulebook
    scenario: Scenario
    vary: Axes
    targets: Sequence[Target]
    across: Axes  # the range over which outcomes are averaged
    objective: str | None
    sign: int  # 1 to maximize the objective, -1 to minimize it
    method: Method
    _failures: dict[str, Failure] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.vary:
            raise OddsmithError("name at least one setting to vary")
        if not (self.targets or self.objective):
            raise OddsmithError("give a target, or an outcome to maximize or minimize")
        for across in (self.across, *(target.across for target in self.targets)):
            for name in self.vary.keys() & across.keys():
                raise OddsmithError(f"{name} cannot be both varied and spanned by a target")

    def run(self) -> Tuning:
        current = survey(self.scenario, self.across, self.method.quietly())
        exhaustive = self._is_cheap(current.method)
        whole = [range(len(values)) for values in self.vary.values()]
        tried = self._try(whole, self.method) if exhaustive else self._evolve()
        if np.isinf(tried.miss).all():  # nothing could be played, so say why
            first = {name: values[:1] for name, values in self.vary.items()}
            survey(self.scenario, first, self.method)
        ranked = tried.at(self._order(tried))
        found = ranked.at(ranked.miss == 0)
        if found.sampled.any():
            ranked = self._confirmed(found)
            found = ranked.at(ranked.miss == 0)
        nearest = ranked.at(np.flatnonzero(np.isfinite(ranked.miss))[: 0 if len(found.miss) else 1])
        means = pd.Series({name: current.mean(name).mean() for name in self.scenario.outcomes})
        method = "sampled" if tried.sampled.any() else "exact"
        targets = {title: target.goal.outcome for title, target in self._titled.items()}
        return Tuning(
            self.scenario,
            targets,
            self.objective,
            self._frame(found),
            self._frame(nearest),
            means,
            len(tried.miss),
            exhaustive,
            method,
            pd.DataFrame(
                [(place, each.cause) for place, each in self._failures.items()],
                columns=["settings", "fault"],
            ),
        )

    def _is_cheap(self, method: str) -> bool:
        ranges = (self.across, *(target.across for target in self.targets))
        span = max(math.prod(map(len, across.values())) for across in ranges)
        cells = span * math.prod(map(len, self.vary.values()))
        if method == "sampled":
            return cells * self.method.trials <= _SAMPLED_TRIALS and cells <= _PLAYS
        plain = [
            v for n, v in self.vary.items() if not isinstance(self.scenario.settings[n], Amount)
        ]
        return cells <= limits.CELLS and math.prod(map(len, plain)) <= _PLAYS

    def _try(self, positions: Sequence[Sequence[int]], method: Method) -> Candidates:
        """Every combination of these positions along the varied settings."""
        axes = {
            name: [self.vary[name][at] for at in ats]
            for name, ats in zip(self.vary, positions, strict=True)
        }
        count = math.prod(map(len, positions))
        main = self._survey(self.scenario, {**axes, **self.across}, method)
        means = np.column_stack(
            [main.mean(name).reshape(count, -1).mean(axis=1) for name in main.statistics]
        )
        picks = any(self.scenario.settings[name].role == "pick" for name in self.vary)
        allowed = (main.allowed() if picks else main.played).reshape(count, -1).all(axis=1)
        miss, spans = np.where(allowed, 0.0, np.inf), np.empty((count, len(self.targets), 2))
        sampled: Any = main.trials.reshape(count, -1).any(axis=1)
        for number, target in enumerate(self.targets):
            grid, outcome = main, target.goal.outcome
            if target.character or target.settings or target.across != self.across:
                scenario = _played_for(target, self.book, self.scenario)
                grid = self._survey(scenario, {**axes, **target.across}, method, outcome)
            seen = grid.mean(outcome).reshape(count, -1)
            miss += np.nan_to_num(target.goal.miss(seen).max(axis=1), nan=np.inf)
            spans[:, number] = np.column_stack([seen.min(axis=1), seen.max(axis=1)])
            sampled |= grid.trials.reshape(count, -1).any(axis=1)
        rows = np.column_stack([at.ravel() for at in np.meshgrid(*positions, indexing="ij")])
        return Candidates(rows, miss, means, spans, sampled)

    def _survey(self, scenario: Scenario, axes: Axes, method: Method, *outcomes: str) -> Grid:
        grid = survey(scenario, axes, method, outcomes, tolerant=True)
        self._failures |= {each.place(scenario): each for each in grid.failures}
        return grid

    @cached_property
    def _titled(self) -> dict[str, Target]:
        titled: dict[str, Target] = {}
        for number, each in enumerate(self.targets, 1):
            titled[f"{each.heading} ({number})" if each.heading in titled else each.heading] = each
        return titled

    @cached_property
    def _distances(self) -> list[Array]:
        """How far each value of each varied setting is from the rule as it stands, from 0 to 1."""
        distances = []
        for name, values in self.vary.items():
            setting, now = self.scenario.settings[name], self.scenario.values[name]
            if isinstance(setting, Amount):
                gaps = np.array([abs(float(value - now)) for value in values])
                distances.append(gaps / (gaps.max() or 1))
            elif isinstance(setting, Rule):
                alike = [SequenceMatcher(None, str(now), str(value)).ratio() for value in values]
                distances.append(1 - np.array(alike))
            else:
                distances.append(np.array([float(value != now) for value in values]))
        return distances

    def _costs(self, found: Candidates) -> list[Array]:
        """What makes one candidate worse than another, most important first."""
        gaps = np.array(
            [far[at] for far, at in zip(self._distances, found.positions.T, strict=True)]
        )
        costs = [found.miss, (gaps > 0).sum(axis=0), gaps.sum(axis=0).round(12)]
        if self.objective:
            score = found.means[:, list(self.scenario.outcomes).index(self.objective)]
            costs.insert(1, np.nan_to_num(-self.sign * score, nan=np.inf).round(12))
        return costs

    def _order(self, found: Candidates) -> Array:
        return np.lexsort(self._costs(found)[::-1])

    def _evolve(self) -> Candidates:
        """Too many to try them all: evolve a good one, then improve it a setting at a time."""
        from scipy.optimize import Bounds, differential_evolution

        quiet, rounds = self.method.quietly(), 40
        tried: dict[tuple[int, ...], Candidates] = {}

        def energy(point: Array) -> float:
            if (key := tuple(point.round().astype(int).tolist())) not in tried:
                tried[key] = self._try([[at] for at in key], quiet)
                self.method.runner.tell(len(tried), 32 * (rounds + 1))
            miss, cost, *rest = (float(column[0]) for column in self._costs(tried[key]))
            return 2 + math.atan(miss) if miss else math.atan((cost + rest[-1] / 1e3) / 100)

        sizes = list(map(len, self.vary.values()))
        differential_evolution(
            energy,
            Bounds(np.zeros(len(sizes)), np.subtract(sizes, 1)),
            integrality=np.ones(len(sizes), bool),
            x0=[far.argmin() for far in self._distances],
            popsize=max(1, 32 // len(sizes)),
            maxiter=rounds,
            polish=False,
            rng=self.method.seed,
        )
        found = _joined(list(tried.values()))
        best: list[int] = []
        while best != (best := found.positions[self._order(found)[0]].tolist()):
            for axis, size in enumerate(sizes):
                line: list[Sequence[int]] = [[at] for at in best]
                near = range(max(best[axis] - _NEAR, 0), min(best[axis] + _NEAR + 1, size))
                now = int(self._distances[axis].argmin())
                line[axis] = sorted({*near, *thinned(range(size), 2 * _NEAR), now})
                found = _joined([found, self._try(line, quiet)])
        return found

    def _confirmed(self, winners: Candidates) -> Candidates:
        """The best of many sampled candidates is partly the luckiest, so roll fresh dice."""
        fresh = replace(self.method.quietly(), seed=self.method.seed + 1)
        tries = []
        for row in winners.positions:
            tries.append(self._try([[at] for at in row], fresh))
            self.method.runner.tell(len(tries), len(winners.positions))
        again = _joined(tries)
        return again.at(self._order(again))

    def _frame(self, found: Candidates) -> pd.DataFrame:
        columns: dict[tuple[str, str], Any] = {}
        for (name, values), at in zip(self.vary.items(), found.positions.T, strict=True):
            plain = self.scenario.settings[name].plain
            columns["settings", name] = pd.Index(map(plain, values)).take(at)
        for name, means in zip(self.scenario.outcomes, found.means.T, strict=True):
            columns["outcomes", name] = means
        for title, ends in zip(self._titled, found.spans.transpose(1, 2, 0), strict=True):
            columns["lowest", title], columns["highest", title] = ends
        return pd.DataFrame(columns)


def _joined(parts: Sequence[Candidates]) -> Candidates:
    whole = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
    return whole.at(np.unique(whole.positions, axis=0, return_index=True)[1])
