"""Meets many targets with the fewest changed settings, where there are too many to try.

It measures what each change does alone, and has an integer program pick the few whose effects
add up to the targets. Effects do not quite add, so each pick is measured, and corrects the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oddsmith.analysis.candidates import Candidates, Judge
from oddsmith.analysis.grid import thinned
from oddsmith.analysis.method import Method
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.settings import Amount

_TRIES = 8  # for each number of changes
_MEASURED = 3  # values of a number. Those between are read off a line
_ROUGH_TRIALS = 20_000
_MISS_WEIGHT = 1000


@dataclass
class Balance:
    judge: Judge
    method: Method

    def search(self, most: int) -> Iterator[Candidates]:
        """Each candidate as it is measured, until one with at most so many changes will do."""
        yield (start := self._measured(self.judge.start))
        if not 0 < start.miss[0] < np.inf:
            return
        tried = [self.judge.start]
        for changes in range(1, most + 1):
            base = start.seen[0]
            for _ in range(_TRIES):
                if (picked := self._pick(base, changes, tried)) is None:
                    break
                tried.append(positions := self._positions(picked))
                yield (found := self._measured(positions))
                if not found.miss[0]:
                    yield from self._trimmed(positions)
                    return
                if np.isfinite(found.miss[0]):
                    base = found.seen[0] - picked @ self._effects

    def _measured(self, positions: Array) -> Candidates:
        return self.judge.race(positions[None], self.method)

    @cached_property
    def _changes(self) -> Array:
        """Every single change: which setting, and which of its values."""
        sizes = map(len, self.judge.vary.values())
        pairs = np.array([(axis, at) for axis, count in enumerate(sizes) for at in range(count)])
        return pairs[pairs[:, 1] != self.judge.start[pairs[:, 0]]]

    @cached_property
    def _effects(self) -> Array:
        """Of each change, at each place where a target must hold."""
        judge, quiet = self.judge, self.method.quietly()
        rough = replace(quiet, trials=min(quiet.trials, _ROUGH_TRIALS), precision=None)
        before, effects = judge.measure(judge.start[None], rough).seen, []
        for axis, (name, values) in enumerate(judge.vary.items()):
            start = judge.start[axis]
            others = [at for at in range(len(values)) if at != start]
            numeric = isinstance(judge.scenario.settings[name], Amount)
            along = np.array(values if numeric else range(len(values)), float)
            ordered = numeric or judge.scenario.settings[name].role == "entry"
            some = thinned(np.argsort(along).tolist(), _MEASURED) if ordered else others
            rows = np.tile(judge.start, (len(some := sorted({*some} - {start})), 1))
            rows[:, axis] = some
            seen = np.vstack([before, judge.measure(rows, rough).seen] if some else [before])
            order = np.argsort(known := along[[start, *some]])
            lines = [np.interp(along[others], known[order], each[order]) for each in seen.T]
            effects.append(np.array(lines).T - before)
            self.method.runner.tell(axis + 1, len(judge.vary))
        return np.nan_to_num(np.vstack(effects))

    def _pick(self, base: Array, most: int, tried: list[Array]) -> Array | None:
        """Which changes to make, as 0 or 1 each. None if no so few come near the targets."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        (axes, values), (low, high) = self._changes.T, self.judge.bands
        if not len(axes):
            return None
        scale = np.where(np.isfinite(high - low), high - low, np.abs(base) / 5) + 1e-9
        same_setting = axes == np.arange(len(self.judge.vary))[:, None]
        again = np.array([np.where(each[axes] == values, 1, -1) for each in tried])
        # The last unknown is the largest miss, as a share of its target's width.
        rows = [
            (np.column_stack([self._effects.T, scale]), low - base, np.inf),
            (np.column_stack([self._effects.T, -scale]), -np.inf, high - base),
            (np.pad(same_setting, ((0, 0), (0, 1))), 0, 1),
            (np.append(np.ones(len(axes)), 0), 0, most),
            (np.pad(again, ((0, 0), (0, 1))), -np.inf, (again > 0).sum(axis=1) - 1),
        ]
        sizes = [self.judge.distances[axis][at] for axis, at in self._changes]
        solved = milp(
            np.append(sizes, _MISS_WEIGHT),
            constraints=[LinearConstraint(*each) for each in rows],
            integrality=np.append(np.ones(len(axes), int), 0),
            bounds=Bounds(0, np.append(np.ones(len(axes)), 0.25)),
            options={"node_limit": 200, "mip_rel_gap": 0.05},
        )
        return None if solved.x is None else solved.x[:-1].round()

    def _positions(self, picked: Array) -> Array:
        positions, (axes, values) = self.judge.start.copy(), self._changes[picked > 0].T
        positions[axes] = values
        return positions

    def _trimmed(self, positions: Array) -> Iterator[Candidates]:
        """Each change in turn, made smaller for as long as the targets hold."""
        for axis in np.flatnonzero(positions != self.judge.start):
            while positions[axis] != self.judge.start[axis]:
                nearer = positions.copy()
                nearer[axis] += np.sign(self.judge.start[axis] - positions[axis])
                yield (found := self._measured(nearer))
                if found.miss[0]:
                    break
                positions = nearer
