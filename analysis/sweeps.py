"""A scenario over a grid of settings.

An exact sweep plays the rule once, with each varied number standing for all its values. Where
the rule needs a plain value, or the states grow too many, the grid is split and tried again.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from oddsmith.analysis.method import Method, sampled_statistics
from oddsmith.analysis.statistics import Statistics, describe
from oddsmith.sim import limits
from oddsmith.sim.dice import Dice
from oddsmith.sim.enumerator import Spread, TooManyStatesError, enumerate_outcomes
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.number import Number, UndecidedError, look_up
from oddsmith.sim.plan import Plan
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.settings import Amount, Setting
from oddsmith.sim.steps import Array, Axis
from oddsmith.sim.typed import steps_between

Axes: TypeAlias = Mapping[str, Sequence[Any]]
Block: TypeAlias = dict[str, range]  # positions along each axis

_BLOCK_CELLS = 20_000
COLUMNS = ("outcome", *Statistics._fields, "method", "trials")


@dataclass(frozen=True)
class Grid:
    scenario: Scenario
    axes: Axes
    statistics: Mapping[str, Array]  # by outcome: the fields of Statistics, then the axes
    trials: Array  # 0 where a cell is exact

    def mean(self, outcome: str) -> Array:
        return self.statistics[outcome][0]

    def of(self, outcome: str) -> Statistics[Array]:
        return Statistics(*self.statistics[outcome])

    def values_at(self, position: Iterable[int]) -> dict[str, Any]:
        return {
            name: values[at] for (name, values), at in zip(self.axes.items(), position, strict=True)
        }

    @property
    def method(self) -> str:
        return "sampled" if self.trials.any() else "exact"

    def allowed(self) -> Array:
        """The cells that could be worked out, and that the rules allow."""
        allowed = ~np.isnan(self.mean(next(iter(self.statistics))))
        for name in self.statistics:
            if self.scenario.outcomes[name].required:
                allowed = allowed & (self.mean(name) > 0)
        return allowed

    def frame(self) -> pd.DataFrame:
        """Tidy: a row for each cell and outcome."""
        for name in self.axes.keys() & COLUMNS:
            raise OddsmithError(f"a sweep has its own column {name!r}, so rename that setting")
        outcomes, settings = list(self.statistics), self.scenario.settings
        shape = (*self.trials.shape, len(outcomes))
        *positions, outcome = np.indices(shape).reshape(len(shape), -1)
        columns: dict[str, Any] = {
            name: pd.Index([settings[name].plain(value) for value in values]).take(at)
            for (name, values), at in zip(self.axes.items(), positions, strict=True)
        }
        columns["outcome"] = pd.Index(outcomes).take(outcome)
        found = np.stack(list(self.statistics.values()), axis=-1)
        columns |= dict(zip(Statistics._fields, map(np.ravel, found), strict=True))
        trials = self.trials.repeat(len(outcomes))
        columns["method"] = pd.Index(["exact", "sampled"]).take(np.sign(trials))
        frame = pd.DataFrame({**columns, "trials": trials})
        frame.attrs = labels(self.scenario, self.axes, outcomes)
        return frame


def labels(scenario: Scenario, axes: Axes, outcomes: Sequence[str]) -> dict[Any, Any]:
    """What a chart needs to word a frame, as plain data that survives the frame's copies."""
    settings = scenario.settings
    held = {name: value for name, value in scenario.changes.items() if name not in axes}
    return {
        "question": scenario.question,
        "changes": {settings[name].label: settings[name].words(x) for name, x in held.items()},
        "settings": {name: settings[name].label for name in axes},
        "wording": {
            name: {settings[name].plain(value): settings[name].words(value) for value in values}
            for name, values in axes.items()
            if not isinstance(settings[name], Amount)
        },
        "outcomes": {name: vars(scenario.outcomes[name]) for name in outcomes},
    }


def survey(
    scenario: Scenario,
    axes: Axes,
    method: Method,
    outcomes: Sequence[str] = (),
    *,
    tolerant: bool = False,
) -> Grid:
    """`axes` holds checked values. If `tolerant`, a cell that cannot be played is NaN."""
    shape = tuple(map(len, axes.values()))
    if (cells := math.prod(shape)) > limits.CELLS:
        raise TooLargeError(f"a sweep of {cells:,} cells is past the limit of {limits.CELLS:,}")
    if method.exact is False and cells * method.trials > limits.TRIALS:
        raise TooLargeError(
            f"{cells:,} cells of {method.trials:,} trials are past the limit of {limits.TRIALS:,} "
            "trials. Ask for fewer, or for exact odds"
        )
    blank = (len(Statistics._fields), *shape)
    statistics = {name: np.full(blank, np.nan) for name in outcomes or scenario.outcomes}
    grid = Grid(scenario, axes, statistics, np.zeros(shape, np.int64))
    _Survey(grid, method, tolerant).fill()
    return grid


def _attempt(plan: Plan, work: int) -> dict[str, Spread] | OddsmithError:
    try:
        return enumerate_outcomes(plan, work)
    except OddsmithError as error:
        return error


@dataclass
class _Survey:
    grid: Grid
    method: Method
    tolerant: bool
    done: int = 0

    def fill(self) -> None:
        whole = {name: range(len(values)) for name, values in self.grid.axes.items()}
        if self.method.exact is False:
            for cell in _cells(whole, list(whole)):
                self._sample(cell)
            return
        settings = self.grid.scenario.settings
        waiting = list(_cells(whole, [n for n in whole if not isinstance(settings[n], Amount)]))
        while waiting:
            wave, waiting = waiting[:64], waiting[64:]
            planned = [each for block in wave for each in self._planned(block)]
            jobs = ((plan, self.method.work) for _, plan in planned)
            attempts = self.method.runner.map_exact(_attempt, jobs)
            for (block, _), found in zip(planned, attempts, strict=True):
                if not isinstance(found, OddsmithError):
                    self._record(block, found)
                elif _size(block) > 1:
                    waiting = _pieces(block) + waiting
                elif isinstance(found, TooManyStatesError) and not self.method.exact:
                    self._sample(block)
                else:
                    self._fail(block, found)

    def _plan(self, block: Block) -> Plan:
        axes, scenario = self.grid.axes, self.grid.scenario
        changes = {**scenario.changes, **self.grid.values_at(span[0] for span in block.values())}
        varying = {
            name: look_up([axes[name][at] for at in span], Number(Axis((), 0, len(span) - 1, name)))
            for name, span in block.items()
            if len(span) > 1
        }
        return Plan(replace(scenario, changes=changes).play(Dice(), varying, self.grid.statistics))

    def _planned(self, block: Block) -> Iterator[tuple[Block, Plan]]:
        try:
            if _size(block) > _BLOCK_CELLS:
                raise TooLargeError
            yield block, self._plan(block)
            return
        except (OddsmithError, TypeError) as error:  # a Python rule may want a plain number
            if _size(block) == 1:
                if isinstance(error, TypeError):
                    raise
                self._fail(block, error)
                return
            plain = error.varied if isinstance(error, UndecidedError) else []
        for piece in _cells(block, plain) if plain else _pieces(block):
            yield from self._planned(piece)

    def _record(self, block: Block, spreads: Mapping[str, Spread]) -> None:
        for name, (positions, values, chances) in spreads.items():
            shape = [len(span) if axis in positions else 1 for axis, span in block.items()]
            cells = np.zeros(len(values), np.intp)
            for axis, size in zip(block, shape, strict=True):
                cells = cells * size + positions.get(axis, 0)
            self._store(block, name, describe(cells, values, chances), shape)
        self._finish(block)

    def _sample(self, cell: Block) -> None:
        try:
            plan = self._plan(cell)
            tallies = self.method.quietly().sample(plan)
        except OddsmithError as error:
            self._fail(cell, error)
            return
        for name, tally in tallies.items():
            self._store(cell, name, sampled_statistics(plan, name, tally), [1] * len(cell))
            self.grid.trials[_slices(cell)] = tally.counts.sum()
        self._finish(cell)

    def _store(self, block: Block, name: str, found: Statistics[Any], shape: list[int]) -> None:
        self.grid.statistics[name][:, *_slices(block)] = np.reshape(found, (len(found), *shape))

    def _fail(self, cell: Block, error: OddsmithError) -> None:
        if not self.tolerant or isinstance(error, TooManyStatesError):
            settings = self.grid.scenario.settings
            values = self.grid.values_at(span[0] for span in cell.values())
            place = ", ".join(f"{name}={settings[name].plain(x)}" for name, x in values.items())
            raise type(error)(f"at {place}: {error}" if place else str(error)) from None
        self._finish(cell)

    def _finish(self, block: Block) -> None:
        self.done += _size(block)
        self.method.runner.tell(self.done, self.grid.trials.size)


def _size(block: Block) -> int:
    return math.prod(map(len, block.values()))


def _slices(block: Block) -> tuple[slice, ...]:
    return tuple(slice(span.start, span.stop) for span in block.values())


def _cells(block: Block, names: Sequence[str]) -> Iterator[Block]:
    """The block, cut into one piece for each value of the named axes."""
    for positions in product(*(block[name] for name in names)):
        yield block | {name: range(at, at + 1) for name, at in zip(names, positions, strict=True)}


def _pieces(block: Block) -> list[Block]:
    name = max(block, key=lambda axis: len(block[axis]))
    span, step = block[name], math.ceil(len(block[name]) / 4)
    return [block | {name: span[start : start + step]} for start in range(0, len(span), step)]


def thinned(values: Sequence[Any], most: int) -> list[Any]:
    """At most this many, evenly spread, with both ends."""
    picks = np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)
    return [values[at] for at in picks]


def finely(setting: Setting[Any], values: Sequence[Any]) -> Sequence[Any]:
    """Every hundredth between a decimal's values, since a few points would hide its staircase."""
    if isinstance(setting, Amount) and setting.step % 1 and 1 <= max(values) - min(values) <= 20:
        return steps_between(min(values), max(values), Fraction(1, 100))
    return values
