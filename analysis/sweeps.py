"""Works a scenario out over a grid of settings.

An exact sweep plays the rule once, with each varied number standing for all its values. Where
the rule needs a plain value, or the states grow too many, the grid is split and tried again.
Costly cells go one at a time, and are sampled if even one alone is too large.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from oddsmith.analysis.grid import Axes, Grid
from oddsmith.analysis.memory import Cell
from oddsmith.analysis.method import Method, sampled_statistics
from oddsmith.analysis.statistics import Statistics, describe, describe_one
from oddsmith.sim import limits
from oddsmith.sim.dice import Dice
from oddsmith.sim.enumerator import Spread, TooManyStatesError, enumerate_outcomes
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.number import Number, UndecidedError, look_up
from oddsmith.sim.plan import Plan
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.settings import Amount
from oddsmith.sim.steps import Axis
from oddsmith.sim.tally import trials_in

Block: TypeAlias = dict[str, range]  # positions along each axis

_BLOCK_CELLS = 20_000
_WORTH_JOINING = 16  # cells. Where fewer than this fit in one pass, they go one at a time
_ENDS = (slice(1), slice(-1, None))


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
    costly: bool = False  # its cells are slow enough to be worth remembering

    def fill(self) -> None:
        whole = {name: range(len(values)) for name, values in self.grid.axes.items()}
        settings = self.grid.scenario.settings
        if self.method.exact is False:
            self._sample(_cells(whole, whole))
            return
        if self.method.memory and any(map(self._recalled, _cells(whole, whole))):
            waiting = self._singly(whole)
        else:
            waiting = list(_cells(whole, [n for n in whole if not isinstance(settings[n], Amount)]))
        while waiting:
            wave, waiting = waiting[:64], waiting[64:]
            planned = [each for block in wave for each in self._planned(block)]
            jobs = ((plan, self.method.work) for _, plan in planned)
            attempts = self.method.runner.map_exact(_attempt, jobs)
            for (block, _), found in zip(planned, attempts, strict=True):
                if isinstance(found, OddsmithError):
                    waiting = self._instead(block, found) + waiting
                else:
                    self._record(block, found)

    def _instead(self, block: Block, error: OddsmithError) -> list[Block]:
        """What is left to try when a block fails."""
        too_large = isinstance(error, TooManyStatesError)
        if _size(block) > 1:
            ends = ({name: span[end] for name, span in block.items()} for end in _ENDS)
            costly = too_large and self._exceed(ends, self.method.work // _WORTH_JOINING)
            return self._singly(block) if costly else _pieces(block)
        if too_large and not self.method.exact:
            self._sample([block])
        else:
            self._fail(block, error)
        return []

    def _singly(self, block: Block) -> list[Block]:
        """The cells of a costly block that are still to be tried."""
        self.costly, cells = True, []
        for cell in _cells(block, block):
            found = self._recalled(cell)
            # Fewer outcomes than had to be sampled might yet be exact.
            if found and not (found.trials and len(found.statistics) > len(self.grid.statistics)):
                self._store_cell(cell, found)
            else:
                cells.append(cell)
        may_sample = not self.method.exact and len(cells) > 2
        if may_sample and self._exceed([cells[0], cells[-1]], self.method.work):
            self._sample(cells)  # trying those between would waste time
            return []
        return cells

    def _exceed(self, cells: Iterable[Block], work: int) -> bool:
        with suppress(OddsmithError):
            attempts = (_attempt(self._plan(cell), work) for cell in cells)
            return all(isinstance(found, TooManyStatesError) for found in attempts)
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
        if self.costly and _size(block) == 1:
            found = {
                name: describe_one(each.values, each.chances) for name, each in spreads.items()
            }
            self._store_cell(block, Cell(found))
            return
        for name, (positions, values, chances) in spreads.items():
            shape = [len(span) if axis in positions else 1 for axis, span in block.items()]
            cells = np.zeros(len(values), np.intp)
            for axis, size in zip(block, shape, strict=True):
                cells = cells * size + positions.get(axis, 0)
            self._store(block, name, describe(cells, values, chances), shape)
        self._finish(block)

    def _sample(self, cells: Iterable[Block]) -> None:
        for cell in cells:
            try:
                self._store_cell(cell, self._recalled(cell) or self._sampled(self._plan(cell)))
            except OddsmithError as error:
                self._fail(cell, error)

    def _sampled(self, plan: Plan) -> Cell:
        tallies = self.method.quietly().sample(plan)
        found = {name: sampled_statistics(plan, name, tally) for name, tally in tallies.items()}
        return Cell(found, trials_in(tallies))

    @property
    def _how(self) -> object:
        return self.method.trials, self.method.seed

    def _recalled(self, cell: Block) -> Cell | None:
        if self.method.exact is not None:  # a remembered cell may be of either kind
            return None
        return self.method.memory.recall(self._at_first_cell(cell), self._how, self.grid.statistics)

    def _store_cell(self, cell: Block, found: Cell) -> None:
        if self.method.exact is None:
            self.method.memory.keep(self._at_first_cell(cell), self._how, found)
        for name in self.grid.statistics:
            self._store(cell, name, found.statistics[name], [1] * len(cell))
        self.grid.trials[_slices(cell)] = found.trials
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


def _cells(block: Block, names: Collection[str]) -> Iterator[Block]:
    """The block, cut into one piece for each value of the named axes."""
    for positions in product(*(block[name] for name in names)):
        yield block | {name: range(at, at + 1) for name, at in zip(names, positions, strict=True)}


def _pieces(block: Block) -> list[Block]:
    name = max(block, key=lambda axis: len(block[axis]))
    span, step = block[name], math.ceil(len(block[name]) / 4)
    return [block | {name: span[start : start + step]} for start in range(0, len(span), step)]
