"""Works a scenario out over a grid of settings.

An exact sweep plays the rule once, with each varied number standing for all its values. Where
the rule needs a plain value, or the states grow too many, the grid is split and tried again.
Costly cells go one at a time, and are sampled if even one alone is too large.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from typing import Any, TypeAlias

import numpy as np

from oddsmith.analysis.grid import Axes, Failure, Grid
from oddsmith.analysis.memory import Cell
from oddsmith.analysis.method import Measured, Method, exactly
from oddsmith.analysis.pooling import pooled
from oddsmith.analysis.statistics import Statistics, describe
from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, TooManyStatesError
from oddsmith.sim.evaluate.enumerator import Spread, enumerate_outcomes
from oddsmith.sim.graph.nodes import node
from oddsmith.sim.graph.number import CUT_OFF, Number, UndecidedError, look_up
from oddsmith.sim.graph.primitives import Array, Op
from oddsmith.sim.graph.program import Axis, Program
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.rules.dice import Dice

Block: TypeAlias = tuple[Array, ...]  # some positions along each dimension of the grid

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
    points: Array | None = None,
) -> Grid:
    """`axes` holds checked values. If `tolerant`, a cell that cannot be played is NaN, and is
    listed in the grid's failures."""
    shape = tuple(map(len, axes.values())) if points is None else (len(points),)
    if (cells := math.prod(shape)) > limits.CELLS:
        raise TooLargeError(f"a sweep of {cells:,} cells is past the limit of {limits.CELLS:,}")
    if method.exact is False and cells * method.trials > limits.TRIALS:
        raise TooLargeError(
            f"{cells:,} cells of {method.trials:,} trials are past the limit of {limits.TRIALS:,} "
            "trials. Ask for fewer, or for exact odds"
        )
    blank = (len(Statistics._fields), *shape)
    statistics = {name: np.full(blank, np.nan) for name in outcomes or scenario.outcomes}
    trials, played, cut_off = (np.zeros(shape, dtype) for dtype in (np.int64, bool, float))
    grid = Grid(scenario, axes, statistics, trials, played, cut_off, points)
    _Survey(grid, method, tolerant).fill()
    method.meter.note_cut_off(scenario.name, cut_off)
    grid.failures.sort(key=lambda each: [axes[n].index(x) for n, x in each.settings.items()])
    return grid


def _traced(
    method: Method,
    scenario: Scenario,
    outcomes: Iterable[str],
    dice: Dice,
    varying: Mapping[str, Number] | None = None,
) -> Program:
    method.meter.spent += 300_000 + 8_000 * len(scenario.own_settings)
    program = Program.of(scenario.play(dice, varying, outcomes))
    method.meter.spent += 15_000 * program.size + dice.effort
    return program


def _sampled(
    method: Method,
    scenario: Scenario,
    outcomes: Sequence[str],
    why: TooManyStatesError | None,
    program: Program | None,
) -> Cell | OddsmithError:
    try:
        program = program or _traced(method, scenario, outcomes, Dice())
        return _cell(method.instead_of_exact(program, why) if why else method.sample(program))
    except OddsmithError as error:
        return error


def _attempt(program: Program, work: int) -> dict[str, Spread] | OddsmithError:
    try:
        return enumerate_outcomes(program, work)
    except OddsmithError as error:
        return error


@dataclass
class _Survey:
    grid: Grid
    method: Method
    tolerant: bool
    done: int = 0
    costly: bool = False  # its cells are slow enough to be worth remembering
    _traced: dict[bytes, Program] = field(default_factory=dict)  # lone cells, not yet finished

    @cached_property
    def _dimensions(self) -> list[dict[str, Array]]:
        """For each, the settings that change along it, and where each of them stands."""
        axes, points = self.grid.axes, self.grid.points
        if points is None:
            return [{name: np.arange(len(values))} for name, values in axes.items()]
        return [dict(zip(axes, points.T, strict=True))]

    @property
    def _too_large(self) -> bool:
        return self.grid.scenario.name in self.method.memory.too_large and not self.method.exact

    @property
    def _work(self) -> int:
        """Once a scenario has proved too large to count, its other cells get only a short try."""
        return self.method.work // (_WORTH_JOINING if self._too_large else 1)

    def fill(self) -> None:
        whole = tuple(map(np.arange, self.grid.trials.shape))
        settings = self.grid.scenario.settings
        if self.method.exact is False or (self.method.pooled and self._too_large):
            self._sample(_cells(whole))
            return
        known = self.method.memory.knows(self.grid.scenario)
        known = known and any(map(self._recalled, islice(_cells(whole), 200)))
        if known or (self._too_large and _size(whole) < _WORTH_JOINING):
            waiting = self._singly(whole)
        else:
            plain = [name for name in self.grid.axes if not isinstance(settings[name], Amount)]
            waiting = self._cut(whole, plain)
        while waiting:
            wave, waiting = waiting[:64], waiting[64:]
            planned = [each for block in wave for each in self._planned(block)]
            jobs = ((program, self._work) for _, program in planned)
            attempts = self.method.runner.map_exact(_attempt, jobs)
            for (block, _), found in zip(planned, attempts, strict=True):
                if isinstance(found, OddsmithError):
                    waiting = self._instead(block, found) + waiting
                else:
                    self._record(block, found)

    def _instead(self, block: Block, error: OddsmithError) -> list[Block]:
        """What is left to try when a block fails."""
        too_large = isinstance(error, TooManyStatesError)
        self.method.meter.spent += 5 * self._work * too_large
        if _size(block) > 1:
            ends = (tuple(span[end] for span in block) for end in _ENDS)
            costly = too_large and self._exceed(ends, self._work // _WORTH_JOINING)
            return self._singly(block) if costly else _pieces(block)
        if isinstance(error, TooManyStatesError):
            self._sample([block], error)
        else:
            self._fail(block, error)
        return []

    def _singly(self, block: Block) -> list[Block]:
        """The cells of a costly block that are still to be tried."""
        self.costly, cells = True, []
        for cell in _cells(block):
            found = self._recalled(cell)
            # Fewer outcomes than had to be sampled might yet be exact.
            if found and not (found.trials and len(found.statistics) > len(self.grid.statistics)):
                self._store_cell(cell, found)
            else:
                cells.append(cell)
        may_sample = not self.method.exact and len(cells) > 2
        if may_sample and self._better_sampled(cells):
            self._sample(cells)  # trying those between would waste time
            return []
        return cells

    def _better_sampled(self, cells: list[Block]) -> bool:
        if (
            self.method.pooled
            and len(cells) >= _WORTH_JOINING
            and not self.grid.scenario.shipped_in
        ):
            # Pooled, they all cost less than a few slow exact ones.
            return any(
                self._exceed([end], self._work // len(cells)) for end in (cells[-1], cells[0])
            )
        return self._exceed([cells[0], cells[-1]], self._work)

    def _exceed(self, cells: Iterable[Block], work: int) -> bool:
        with suppress(OddsmithError):
            attempts = (_attempt(self._program(cell), work) for cell in cells)
            return all(isinstance(found, TooManyStatesError) for found in attempts)
        return False

    def _first_values(self, block: Block) -> dict[str, Any]:
        return {
            name: self.grid.axes[name][positions[span[0]]]
            for dimension, span in zip(self._dimensions, block, strict=True)
            for name, positions in dimension.items()
        }

    def _at_first_cell(self, block: Block) -> Scenario:
        scenario = self.grid.scenario
        return replace(scenario, changes={**scenario.changes, **self._first_values(block)})

    def _cut(self, block: Block, names: Collection[str]) -> list[Block]:
        """The block in pieces, within each of which the named settings stand still."""
        parts = []
        for dimension, span in zip(self._dimensions, block, strict=True):
            if keys := [positions[span] for name, positions in dimension.items() if name in names]:
                order = np.lexsort(keys[::-1])
                changes = np.diff(np.array(keys)[:, order]).any(axis=0)
                parts.append(np.split(span[order], np.flatnonzero(changes) + 1))
            else:
                parts.append([span])
        return list(product(*parts))

    def _varying(self, block: Block) -> dict[str, Number]:
        """A number that stands for all of its values, for each setting that has several here."""
        varying = {}
        for number, (dimension, span) in enumerate(zip(self._dimensions, block, strict=True)):
            axis = Number(node(Op.axis, (), (0, len(span) - 1), Axis(number, len(span))))
            for name, positions in dimension.items():
                used, places = np.unique(positions[span], return_inverse=True)
                if len(used) > 1:
                    values = [self.grid.axes[name][at] for at in used]
                    varying[name] = look_up(values, look_up(places, axis))
        return varying

    def _program(self, block: Block, varying: Mapping[str, Number] | None = None) -> Program:
        if program := self._traced.get(key := _key(block)):
            return program
        scenario, dice = self._at_first_cell(block), Dice()
        program = _traced(self.method, scenario, self.grid.statistics, dice, varying)
        self.costly |= bool(dice.choices)
        if _size(block) == 1:
            self._traced[key] = program
        return program

    def _planned(self, block: Block) -> Iterator[tuple[Block, Program]]:
        plain: list[str] = []
        if _size(block) <= _BLOCK_CELLS:
            varying = self._varying(block)
            try:
                program = self._program(block, varying)
            except (OddsmithError, TypeError) as error:  # a Python rule may want a plain number
                if not varying:
                    if isinstance(error, TypeError):
                        raise
                    self._fail(block, error)
                    return
                if isinstance(error, UndecidedError):
                    plain = [name for name, x in varying.items() if x.top in error.waits_on]
            else:
                yield block, program
                return
        for piece in self._cut(block, plain) if plain else _pieces(block):
            yield from self._planned(piece)

    def _record(self, block: Block, spreads: Mapping[str, Spread]) -> None:
        self.method.meter.spent += sum(each.effort for each in spreads.values())
        if self.costly and _size(block) == 1:
            self._store_cell(block, _cell(exactly(spreads)))
            return
        for name, (positions, values, chances, _) in spreads.items():
            shape = [len(span) if axis in positions else 1 for axis, span in enumerate(block)]
            cells = np.zeros(len(values), np.intp)
            for axis, size in enumerate(shape):
                cells = cells * size + positions.get(axis, 0)
            self._store(block, name, describe(cells, values, chances), shape)
        self._finish(block)

    def _sample(self, cells: Iterable[Block], why: TooManyStatesError | None = None) -> None:
        method = self.method.quietly()
        if method.exact is None:
            method.memory.too_large.add(self.grid.scenario.name)
        cells = self._pool(list(cells)) if method.pooled and not why else list(cells)
        known = list(map(self._recalled, cells))
        outcomes = list(self.grid.statistics)
        jobs = [
            (self._at_first_cell(cell), outcomes, why, self._traced.get(_key(cell)))
            for cell, found in zip(cells, known, strict=True)
            if not found
        ]
        sampled = method.share_out(_sampled, jobs)
        for cell, recalled in zip(cells, known, strict=True):
            if isinstance(found := recalled or next(sampled), OddsmithError):
                self._fail(cell, found)
            else:
                self._store_cell(cell, found)
        next(sampled, None)  # a generator that is dropped unfinished stops its helpers

    def _pool(self, cells: list[Block]) -> list[Block]:
        """Sample together those that can be, and give back the rest."""
        fresh = [cell for cell in cells if not self._recalled(cell)]
        places = [self._first_values(cell) for cell in fresh]
        done = set()
        for at, found in pooled(self.grid.scenario, places, self.method, self.grid.statistics):
            self._store_cell(fresh[at], _cell(found))
            done.add(_key(fresh[at]))
        return [cell for cell in cells if _key(cell) not in done]

    @property
    def _how(self) -> object:
        return self.method.trials, self.method.seed, self.method.pooled, self.method.thinning

    def _recalled(self, cell: Block) -> Cell | None:
        if self.method.exact is not None:  # a remembered cell may be of either kind
            return None
        return self.method.memory.recall(self._at_first_cell(cell), self._how, self.grid.statistics)

    def _store_cell(self, cell: Block, found: Cell) -> None:
        if self.method.exact is None:
            self.method.memory.keep(self._at_first_cell(cell), self._how, found)
        for name in found.statistics.keys() & {*self.grid.statistics, CUT_OFF}:
            self._store(cell, name, found.statistics[name], [1] * len(cell))
        self.grid.trials[np.ix_(*cell)] = found.trials
        self._finish(cell)

    def _store(self, block: Block, name: str, found: Statistics[Any], shape: list[int]) -> None:
        self.grid.played[np.ix_(*block)] = True
        if name == CUT_OFF:
            self.grid.cut_off[np.ix_(*block)] = np.reshape(found.mean, shape)
            return
        cells: Any = (slice(None), *np.ix_(*block))
        self.grid.statistics[name][cells] = np.reshape(found, (len(found), *shape))

    def _fail(self, block: Block, error: OddsmithError) -> None:
        failure = Failure(self._first_values(block), str(error))
        if not self.tolerant or isinstance(error, TooManyStatesError):
            place = failure.place(self.grid.scenario)
            raise type(error)(f"at {place}: {error}" if place else str(error)) from None
        self.grid.failures.append(failure)
        self._finish(block)

    def _finish(self, block: Block) -> None:
        self._traced.pop(_key(block), None)
        self.done += _size(block)
        self.method.runner.tell(self.done, self.grid.trials.size)


def _cell(found: Measured) -> Cell:
    return Cell({name: found.statistics(name) for name in found.tallies}, found.trials)


def _size(block: Block) -> int:
    return math.prod(map(len, block))


def _key(block: Block) -> bytes:
    return b"/".join(span.tobytes() for span in block)


def _cells(block: Block) -> Iterator[Block]:
    return product(*(span[:, None] for span in block))


def _pieces(block: Block) -> list[Block]:
    longest = max(range(len(block)), key=lambda axis: len(block[axis]))
    parts = np.array_split(block[longest], min(4, len(block[longest])))
    return [(*block[:longest], part, *block[longest + 1 :]) for part in parts]
