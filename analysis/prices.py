"""What each option gives against what it costs, and what it should cost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.fair_prices import PriceCurve, in_own_steps, own_steps, relative_gaps
from oddsmith.analysis.grid import Axes, Grid, labels
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import counted, first_few, listed, sentence
from oddsmith.sim.errors import OddsmithError, plain_name
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

BARGAIN, RIP_OFF, FAIR = "bargain", "rip-off", "fair"
FEWEST = 3

_FAR_OFF = (0.2, 1 / 3)  # of the larger price: in a tidy list, and in any list
_MOST_NAMED = 6


def price_grid(
    scenario: Scenario, over: Axes, across: Axes, outcomes: Sequence[str], method: Method
) -> Grid:
    for name in over.keys() & across.keys():
        raise OddsmithError(f"{name} is what is priced, so it cannot also be averaged across")
    return survey(scenario, {**over, **across}, method, scenario.with_required(outcomes))


@dataclass(frozen=True)
class PriceList:
    """The grid's first setting is priced. Its others are the situations, which count evenly."""

    grid: Grid
    value: str
    cost: str

    @property
    def over(self) -> str:
        return next(iter(self.grid.axes))

    @property
    def across(self) -> list[str]:
        return list(self.grid.axes)[1:]

    @cached_property
    def _usable(self) -> Array:
        """By option and situation."""
        grid = self.grid
        usable = grid.allowed() & ~np.isnan(grid.mean(self.value) + grid.mean(self.cost))
        return usable.reshape(len(usable), -1)

    @cached_property
    def options(self) -> list[Any]:
        """Those that the rules allow somewhere."""
        usable = np.flatnonzero(self._usable.any(axis=1)).tolist()
        return [self.grid.axes[self.over][at] for at in usable]

    def _averaged(self, cells: Array) -> Array:
        counts = self._usable.sum(axis=1)
        totals = np.where(self._usable, cells.reshape(len(cells), -1), 0).sum(axis=1)
        return (totals[counts > 0] / counts[counts > 0]).round(12)

    @cached_property
    def values(self) -> Array:
        return self._averaged(self.grid.mean(self.value))

    @cached_property
    def costs(self) -> Array:
        return self._averaged(self.grid.mean(self.cost))

    @property
    def _sign(self) -> int:
        return self.grid.scenario.outcomes[self.value].sign

    @cached_property
    def _curve(self) -> PriceCurve:
        return PriceCurve.through(self._sign * self.values, self.costs)

    @property
    def rises(self) -> bool:
        return bool(self._curve.slope)

    def fair_at(self, values: Array) -> Array:
        return self._curve(self._sign * values)

    @cached_property
    def fair(self) -> Array:
        return self.fair_at(self.values)

    @cached_property
    def suggested(self) -> Array:
        return in_own_steps(self.fair, self.costs)

    @property
    def suggestions(self) -> dict[Any, Any]:
        """The suggested price of each option."""
        return dict(zip(self.options, self.suggested, strict=True))

    @cached_property
    def gaps(self) -> Array:
        """How far each price is from fair beyond any sampling error, as a share of the larger."""
        error, slip = (self._averaged(self.grid.error(x)) for x in (self.value, self.cost))
        ends = np.clip([self.values - error, self.values + error], *np.sort(self.values)[[0, -1]])
        low, high = np.sort(self.fair_at(ends), axis=0)
        return relative_gaps(np.clip(self.costs, low - slip, high + slip), self.costs)

    @cached_property
    def verdicts(self) -> list[str]:
        far = np.clip(4 * np.median(relative_gaps(self.fair, self.costs)), *_FAR_OFF)
        steps = own_steps(self.costs)
        step = np.where(np.maximum(self.fair, self.costs) < 2 * steps[-1], steps[0], steps[-1])
        off = (self.gaps >= far) & (np.abs(self.costs - self.fair) >= step - 1e-9)
        off &= self.suggested != self.costs
        return np.where(off, np.where(self.costs < self.fair, BARGAIN, RIP_OFF), FAIR).tolist()

    def check(self) -> "PriceList":
        if self.value == self.cost:
            raise OddsmithError(f"{self.cost} cannot be both the value and the cost")
        if len(self.options) < FEWEST:
            raise OddsmithError(
                f"a price curve needs {FEWEST} options that the rules allow, and {self.over} has "
                f"{len(self.options)}"
            )
        return self

    @property
    def situations(self) -> str:
        """What was averaged and what was held, for the end of a sentence."""
        say = Wording(self.grid.scenario)
        spans = listed(
            f"{counted(len(self.grid.axes[name]), 'value')} of {say.setting(name)}"
            for name in self.across
        )
        held = say.held(self.grid.axes)
        return ", ".join(
            filter(None, [spans and f"averaged over {spans}", held and f"with {held}"])
        )

    def sentences(self) -> Iterator[str]:
        say = Wording(self.grid.scenario)
        if not self.rises:
            yield (
                f"These prices do not rise with {say.outcome(self.value)}, so the fair price is "
                "just the middle one."
            )
        worst_first = np.argsort(-self.gaps, kind="stable")
        for verdict in (BARGAIN, RIP_OFF):
            named = [
                f"{say.pick(self.over, self.options[at])} at "
                f"{say.number(self.cost, self.costs[at])} "
                f"(try {say.number(self.cost, self.suggested[at])})"
                for at in worst_first
                if self.verdicts[at] == verdict
            ]
            if named:
                heading = sentence(verdict) + "s" * (len(named) > 1)
                yield f"{heading}: {first_few(named, _MOST_NAMED)}."
        if set(self.verdicts) == {FAIR}:
            yield "No price is far from the curve."
        if left_out := len(self.grid.axes[self.over]) - len(self.options):
            yield f"Left out: {counted(left_out, 'option')} with no value that the rules allow."

    def frame(self) -> pd.DataFrame:
        scenario = self.grid.scenario
        frame = pd.DataFrame(
            {
                "name": list(map(scenario.settings[self.over].plain, self.options)),
                "value": self.values,
                "cost": self.costs,
                "fair_cost": self.fair,
                "suggested": self.suggested,
                "verdict": self.verdicts,
                "method": self.grid.method,
            }
        )
        frame.attrs = labels(scenario, {self.over: self.options}, [self.value, self.cost])
        along = np.linspace(self.values.min(), self.values.max(), 60)
        frame.attrs["curve"] = [along.tolist(), self.fair_at(along).tolist()]
        frame.attrs["basis"] = ", ".join(filter(None, [self.grid.method, self.situations]))
        frame.attrs["sentences"] = list(self.sentences())
        return frame

    def as_cells(
        self, scenario: Scenario, method: Method, prices: Mapping[Any, Any]
    ) -> dict[str, Fraction]:
        """The edit that gives options these prices, for those whose price is simply a cell."""
        edit = {}
        for option, cost in zip(self.options, self.costs, strict=True):
            if (wanted := prices.get(option, cost)) == cost:
                continue
            there, price = scenario.changed({self.over: option}), Fraction(f"{wanted:.9f}")
            for name in _cells_holding(there, option, cost):
                tried = survey(there, {name: [price]}, method, [self.cost], tolerant=True)
                if np.isclose(tried.mean(self.cost), wanted).all():
                    edit[name] = price
                    break
        return edit


def _cells_holding(scenario: Scenario, row: Any, value: float) -> Iterator[str]:
    for name in scenario.settings_in_play:
        setting = scenario.settings[name]
        if not (setting.role == "entry" and isinstance(setting, Amount)):
            continue
        in_row = plain_name(row) in map(plain_name, name.split("."))
        if in_row and np.isclose(float(scenario.values[name]), value):
            yield name


def only(what: str, option: str, names: Sequence[str]) -> str:
    """The one setting or outcome that the user could have meant."""
    if len(names) != 1:
        known = f": {listed(names, 'or')}" if names else ""
        raise OddsmithError(f"say {what} with {option}{known}")
    return names[0]
