"""Which number to write: the smallest edits that meet some targets, or a player's best choice."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.balance import Balance
from oddsmith.analysis.candidates import Candidates, Judge, size
from oddsmith.analysis.grid import thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.tuning import Tuning
from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.model.targets import Target

_PLAYS = 30_000  # the most separate plays of a rule that an exhaustive search may take
_SAMPLED_TRIALS = 5_000_000_000
_NEAR = 8  # steps either way, when improving one setting
_CONFIRMING = 16  # a winner gets at least this part of the trials again
_FEW = 2  # with more cells than this to vary, a catalogue is balanced and not gone through


@dataclass
class Search:
    judge: Judge
    method: Method

    def __post_init__(self) -> None:
        judge = self.judge
        if not judge.vary:
            raise OddsmithError(
                "name at least one setting to vary, with --vary or in the target's vary"
            )
        if len(judge.vary) > limits.TUNED:
            raise TooLargeError(
                f"{len(judge.vary):,} settings are past the limit of {limits.TUNED} for a search. "
                "Vary one column, as in classes.*.hp"
            )
        if not (judge.targets or judge.objective):
            raise OddsmithError("give a target, or an outcome to maximize or minimize")
        for span in self._spans:
            for name in judge.vary.keys() & span.keys():
                raise OddsmithError(f"{name} cannot be both varied and spanned by a target")

    @property
    def _spans(self) -> list[dict[str, Any]]:
        return [dict(self.judge.across), *({**x.across, **x.average} for x in self.judge.targets)]

    def run(self) -> Tuning:
        judge, scenario = self.judge, self.judge.scenario
        current = survey(scenario, judge.across, self.method.quietly())
        exhaustive = self._is_cheap(current.method)
        whole = [range(len(values)) for values in judge.vary.values()]
        tried = judge.race(whole, self.method) if exhaustive else self._searched()
        if np.isinf(tried.miss).all():  # nothing could be played, so say why
            survey(scenario.changed({n: xs[0] for n, xs in judge.vary.items()}), {}, self.method)
        ranked = judge.ranked(tried)
        best = ranked.at(ranked.miss == 0) if ranked.miss[0] == 0 else ranked.at([0])
        if best.sampled.any():
            ranked = self._confirmed(best)
        found = ranked.at(ranked.miss == 0)
        nearest = ranked.at(np.flatnonzero(np.isfinite(ranked.miss))[: 0 if len(found.miss) else 1])
        return Tuning(
            scenario,
            {title: target.goal.outcome for title, target in self._titled.items()},
            judge.objective,
            self._frame(found),
            self._frame(nearest),
            pd.Series({name: current.mean(name).mean() for name in scenario.outcomes}),
            len(tried.miss),
            exhaustive,
            "sampled" if tried.sampled.any() else "exact",
            pd.DataFrame(
                [(place, each.cause) for place, each in judge.failures.items()],
                columns=["settings", "fault"],
            ),
        )

    def _is_cheap(self, method: str) -> bool:
        vary, settings = self.judge.vary, self.judge.scenario.settings
        cells = max(map(size, self._spans)) * size(vary)
        if sum(settings[name].role == "entry" for name in vary) > _FEW and cells > _PLAYS // 10:
            return False
        if method == "sampled":
            return cells * self.method.trials <= _SAMPLED_TRIALS and cells <= _PLAYS
        plain = {n: values for n, values in vary.items() if not isinstance(settings[n], Amount)}
        return cells <= limits.CELLS and size(plain) <= _PLAYS

    @cached_property
    def _titled(self) -> dict[str, Target]:
        titled: dict[str, Target] = {}
        for number, each in enumerate(self.judge.targets, 1):
            titled[f"{each.heading} ({number})" if each.heading in titled else each.heading] = each
        return titled

    def _searched(self) -> Candidates:
        """Too many to try them all."""
        judge, tried = self.judge, []
        if not judge.objective and len(judge.vary) > _FEW:
            tried = list(Balance(judge, self.method).search(len(judge.vary)))
            whole_list = all(judge.scenario.settings[name].role == "entry" for name in judge.vary)
            if whole_list or any(each.miss[0] == 0 for each in tried):
                return Candidates.joined(tried)
        return self._improved(Candidates.joined([*tried, *self._evolved()]))

    def _evolved(self) -> list[Candidates]:
        from scipy.optimize import Bounds, differential_evolution

        judge, quiet, rounds = self.judge, self.method.quietly(), 40
        tried: dict[tuple[int, ...], Candidates] = {}

        def energy(point: Array) -> float:
            if (key := tuple(point.round().astype(int).tolist())) not in tried:
                tried[key] = judge.race(np.array([key]), quiet)
                self.method.runner.tell(len(tried), 32 * (rounds + 1))
            miss, cost, *rest = (float(column[0]) for column in judge.costs(tried[key]))
            return 2 + math.atan(miss) if miss else math.atan((cost + rest[-1] / 1e3) / 100)

        sizes = list(map(len, judge.vary.values()))
        differential_evolution(
            energy,
            Bounds(np.zeros(len(sizes)), np.subtract(sizes, 1)),
            integrality=np.ones(len(sizes), bool),
            x0=judge.start,
            popsize=max(1, 32 // len(sizes)),
            maxiter=rounds,
            polish=False,
            rng=self.method.seed,
        )
        return list(tried.values())

    def _improved(self, found: Candidates) -> Candidates:
        """The best, a setting at a time."""
        judge = self.judge
        best: list[int] = []
        while best != (best := judge.ranked(found).positions[0].tolist()):
            for axis, count in enumerate(map(len, judge.vary.values())):
                near = range(max(best[axis] - _NEAR, 0), min(best[axis] + _NEAR + 1, count))
                along = sorted({*near, *thinned(range(count), 2 * _NEAR), judge.start[axis]})
                line = np.tile(best, (len(along), 1))
                line[:, axis] = along
                found = Candidates.joined([found, judge.race(line, self.method.quietly())])
        return found

    def _confirmed(self, winners: Candidates) -> Candidates:
        """The best of many sampled candidates is partly the luckiest, so roll fresh dice."""
        judge, fresh = self.judge, replace(self.method, seed=self.method.seed + 1)
        found = judge.race(winners.positions, fresh, max(fresh.trials // _CONFIRMING, 10_000))
        best = judge.measure(judge.ranked(found).positions[:1], fresh)
        return judge.ranked(Candidates.joined([best, found]))

    def _frame(self, found: Candidates) -> pd.DataFrame:
        scenario = self.judge.scenario
        columns: dict[tuple[str, str], Any] = {}
        for (name, values), at in zip(self.judge.vary.items(), found.positions.T, strict=True):
            plain = pd.Index(map(scenario.settings[name].plain, values))
            columns["settings", name] = plain.take(at)
        for name, means in zip(scenario.outcomes, found.means.T, strict=True):
            columns["outcomes", name] = means
        first = 0
        for title, target in self._titled.items():
            seen = found.seen[:, first : (first := first + size(target.across))]
            columns["lowest", title], columns["highest", title] = seen.min(axis=1), seen.max(axis=1)
        return pd.DataFrame(columns)
