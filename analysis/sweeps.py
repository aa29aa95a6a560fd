"""Works a scenario out over a grid of settings.

An exact sweep plays the rule once, with each varied number standing for all its values. Where
the rule needs a plain value, or the states grow too many, the grid is split and tried again.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from oddsmith.analysis.grid import Axes, Grid
from oddsmith.analysis.method import Method, Sampled
from oddsmith.analysis.statistics import Statistics, describe
from oddsmith.sim import limits
from oddsmith.sim.dice import Dice
from oddsmith.sim.enumerator import Spread, TooManyStatesError, enumerate_outcomes
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.number import Number, UndecidedError, look_up
from oddsmith.sim.plan import Plan
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.settings import Amount
from oddsmith.sim.steps import Axis

Block: TypeAlias = dict[str, range]  # positions along each axis

_BLOCK_CELLS = 20_000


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
    hopeless: bool = True  # until some cell proves small enough to be exact

    def fill(self) -> None:
        whole = {name: range(len(values)) for name, values in self.grid.axes.items()}
        if self.method.exact is False or all(map(self._failed_before, _cells(whole, list(whole)))):
            self._sample(whole)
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
                elif isinstance(found, TooManyStatesError) and self._gives_up_on(block):
                    self._sample(block)
                elif _size(block) > 1:
                    waiting = _pieces(block) + waiting
                else:
                    self._fail(block, found)

    def _gives_up_on(self, block: Block) -> bool:
        """If the first and last cell are both too large, trying the others would waste time."""
        if self.method.exact:
            return False
        if _size(block) == 1:
            return True
        first, last = (
            {name: span[end] for name, span in block.items()} for end in (slice(1), slice(-1, None))
        )
        self.hopeless = self.hopeless and self._too_large(first) and self._too_large(last)
        return self.hopeless

    def _too_large(self, cell: Block) -> bool:
        with suppress(OddsmithError):
            return isinstance(_attempt(self._plan(cell), self.method.work), TooManyStatesError)
        return False

    def _at_first_cell(self, block: Block) -> Scenario:
        scenario, first = self.grid.scenario, (span[0] for span in block.values())
        return replace(scenario, changes={**scenario.changes, **self.grid.values_at(first)})

    def _plan(self, block: Block) -> Plan:
        axes = self.grid.axes
        varying = {
            name: look_up([axes[name][at] for at in span], Number(Axis((), 0, len(span) - 1, name)))
            for name, span in block.items()
            if len(span) > 1
        }
        return Plan(self._at_first_cell(block).play(Dice(), varying, self.grid.statistics))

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

    def _sample(self, block: Block) -> None:
        for cell in _cells(block, list(block)):
            try:
                found = self._recalled(cell) or self.method.quietly().sample_cell(
                    self._at_first_cell(cell), self._plan(cell)
                )
            except OddsmithError as error:
                self._fail(cell, error)
                continue
            for name in self.grid.statistics:
                self._store(cell, name, found.statistics[name], [1] * len(cell))
            self.grid.trials[_slices(cell)] = found.trials
            self._finish(cell)

    def _recalled(self, cell: Block) -> Sampled | None:
        return self.method.recall(self._at_first_cell(cell), self.grid.statistics)

    def _failed_before(self, cell: Block) -> bool:
        """Fewer outcomes than were sampled then might yet be exact."""
        found = self._recalled(cell)
        return found is not None and len(found.statistics) == len(self.grid.statistics)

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
