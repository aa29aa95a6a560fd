"""Every option of one setting against every option of another, and the best mix of picks."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.grid import Axes, Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import listed, percent, sentence
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Choice

_SOLVER_SLACK = 1e-7


def rival_settings(scenario: Scenario) -> list[str]:
    """Two settings with the same options, the player's pick first. Empty if there are none."""
    names = [*scenario.with_role("pick"), *scenario.with_role("input")]
    choices = [name for name in names if isinstance(scenario.settings[name], Choice)]
    for at, first in enumerate(choices):
        for second in choices[at + 1 :]:
            if set(scenario.usual(first)) == set(scenario.usual(second)):
                return [first, second]
    return []


def matchup_grid(scenario: Scenario, between: Axes, outcome: str, method: Method) -> Grid:
    """Without the options that the rules allow against no opponent."""
    if len(between) != 2:
        raise OddsmithError("name two settings to set against each other, as in hero,rival")
    needed = scenario.with_required([outcome])
    grid = survey(scenario, between, method, needed)
    (down, rows), (across, columns) = between.items()
    if (allowed := grid.allowed()).any() and not allowed.all():
        between = {
            down: [row for at, row in enumerate(rows) if allowed[at].any()],
            across: [column for at, column in enumerate(columns) if allowed[:, at].any()],
        }
        for name, values in grid.axes.items():
            if gone := [Wording(scenario).pick(name, x) for x in values if x not in between[name]]:
                warnings.warn(f"left out, as the rules do not allow: {listed(gone)}", stacklevel=3)
        grid = survey(scenario, between, method, needed)
    for position in np.argwhere(~grid.allowed() | np.isnan(grid.mean(outcome))):
        where = Wording(scenario).situation(grid.values_at(position))
        raise OddsmithError(f"with {where}, {outcome} has no value that the rules allow")
    return grid


def best_mix(payoffs: Array) -> tuple[Array, float]:
    """The shares of the rows that do best against the best reply, and what they are sure of."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    # The unknowns are the shares, and then the sure payoff, which no column may undercut.
    solved = linprog(
        np.append(np.zeros(rows), -1),
        A_ub=np.column_stack([-payoffs.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[np.append(np.ones(rows), 0)],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    assert solved.x is not None
    return np.where(solved.x[:-1] > SAME, solved.x[:-1], 0), float(solved.x[-1])


@dataclass(frozen=True, repr=False)
class Matchups:
    grid: Grid
    outcome: str

    @property
    def method(self) -> str:
        return self.grid.method

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """The outcome's average, with a row for each option of the first setting."""
        rows, columns = (
            pd.Index(list(map(self.grid.scenario.settings[name].plain, values)), name=name)
            for name, values in self.grid.axes.items()
        )
        return pd.DataFrame(self.grid.mean(self.outcome), rows, columns)

    @cached_property
    def picks(self) -> pd.DataFrame:
        """For each row: its average, its share of the best mix, whether it is never worth picking,
        and the columns that it is the best answer to."""
        columns = np.array(self.matrix.columns, object)
        found = {
            "average": self.matrix.mean(axis=1),
            "share": self._mix[0],
            "never": self._never,
            "counters": [", ".join(map(str, columns[row])) for row in self._answers],
        }
        return pd.DataFrame(found, self.matrix.index)

    @property
    def mix(self) -> "pd.Series[float]":
        """How often to pick each row, against an opponent who makes the best reply."""
        return self.picks["share"]

    @property
    def worth(self) -> float:
        """The average that the best mix is sure of."""
        return self._sign * self._mix[1]

    @property
    def _sign(self) -> int:
        return self.grid.scenario.outcomes[self.outcome].sign

    @cached_property
    def _payoffs(self) -> Array:
        return self._sign * self.grid.mean(self.outcome)

    @cached_property
    def _noise(self) -> float:
        return max(float(self.grid.error(self.outcome).max()), _SOLVER_SLACK)

    @cached_property
    def _mix(self) -> tuple[Array, float]:
        return best_mix(self._payoffs)

    @cached_property
    def _never(self) -> list[bool]:
        """Whether some mix of the other rows does better against every column."""
        payoffs = self._payoffs
        return [
            len(payoffs) > 1 and best_mix(np.delete(payoffs, at, 0) - row)[1] > self._noise
            for at, row in enumerate(payoffs)
        ]

    @cached_property
    def _answers(self) -> Array:
        """Where a row is the best against a column, as far as the trials can tell."""
        best = self._payoffs >= self._payoffs.max(axis=0) - self._noise
        return best & ~best.all(axis=0)

    def names(self, side: int) -> list[str]:
        """The rows or the columns, in words."""
        name, values = list(self.grid.axes.items())[side]
        return [Wording(self.grid.scenario).option(name, value) for value in values]

    @property
    def basis(self) -> str:
        trials = self.grid.trials.max()
        held = Wording(self.grid.scenario).held(self.grid.axes)
        basis = f"From {trials:,} sampled trials a cell" if trials else "Exact"
        return f"{basis}, with {held}." if held else f"{basis}."

    def sentences(self) -> Iterator[str]:
        say, rows, columns = Wording(self.grid.scenario), self.names(0), self.names(1)
        shares = sorted(zip(self._mix[0], rows, strict=True), key=lambda each: -each[0])
        mix = listed(f"{row} {percent(share)}" for share, row in shares if share)
        yield (
            f"The best mix of picks is {mix}. Against the best reply it holds "
            f"{say.outcome(self.outcome)} at {say.value(self.outcome, self.worth)}."
        )
        if never := [row for row, never in zip(rows, self._never, strict=True) if never]:
            yield sentence(
                f"{listed(never)} {'are' if never[1:] else 'is'} never worth picking: another "
                "pick, or a mix of others, does better against every opponent here."
            )
        counters = [
            f"{row} to {listed(np.array(columns)[answers])}"
            for row, answers in zip(rows, self._answers, strict=True)
            if answers.any()
        ]
        if counters:
            yield f"The best answers: {'; '.join(counters)}."

    def to_dict(self) -> dict[str, Any]:
        rows = self.matrix.index.tolist()
        return {
            "rows": rows,
            "columns": self.matrix.columns.tolist(),
            "matrix": self.matrix.to_numpy().tolist(),
            "mix": self.mix.to_dict(),
            "averages": self.picks["average"].to_dict(),
            "worth": self.worth,
            "never": [row for row, never in zip(rows, self._never, strict=True) if never],
            "counters": {
                row: self.matrix.columns[answers].tolist()
                for row, answers in zip(rows, self._answers, strict=True)
            },
            "method": self.method,
        }

    def __repr__(self) -> str:
        return "\n".join([str(self.matrix), *self.sentences(), self.basis])
