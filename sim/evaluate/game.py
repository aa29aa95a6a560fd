"""A rule with choices, as a game: every state that any play can reach, and the best play."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from fractions import Fraction

import numpy as np
from scipy import sparse

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.evaluate.backwards import Board
from oddsmith.sim.evaluate.chain import Chain
from oddsmith.sim.evaluate.openings import from_named_values, from_needed_values
from oddsmith.sim.evaluate.ranges import Known, Ranges, array_of, values_of
from oddsmith.sim.evaluate.routes import Routes, Stop
from oddsmith.sim.evaluate.states import Budget
from oddsmith.sim.evaluate.totals import weigh
from oddsmith.sim.graph.passes import fused
from oddsmith.sim.graph.primitives import Array, Op
from oddsmith.sim.graph.program import Line, Measure, Program, Statements, every_statement, names_in

_TAIL = 1e-13  # of the outcome, that the states left unexplored could be worth
_FIRST_LOOK = 24  # waves of exploring, after which the rest may be too unlikely to matter
_SMALL = 5000  # states. Past this, a look costs enough to be put off
_LARGE = 300_000
_DEEP = 200  # waves, until which it is put off


class Game(Chain):
    """`program` has one outcome. `named` has, for each choice, the values that have names there."""

    def __init__(self, program: Program, named: Mapping[str, Collection[str]]) -> None:
        (self._aim,), self._faults = program.outcomes.values(), program.faults
        top, bottom, _ = self._aim
        last = {*names_in(self._aim), *(happens for _, happens in self._faults)}
        lines = fused(program.lines, [*last, *(name for each in named.values() for name in each)])
        ranges, budget = Ranges(program.lines), Budget(limits.GAME_WORK, limits.GAME_MOVES)
        routes = Routes(lines, ranges, budget)
        routes.pass_the_tops()
        end = routes.stops[-1]
        self.choices = {x.line.target: x for x in routes.stops if x.line and x.line.op is Op.decide}
        self.made = _sources(lines)
        for name, stop in self.choices.items():
            stop.opening = from_named_values(stop, named[name], lines)
        routes.find_needs({end: last})
        for stop in set(routes.stops[1:-1]) - set(self.choices.values()):
            stop.opening = from_needed_values(stop, lines)
        routes.settle({end: last})
        if isinstance(top, str) and isinstance(bottom, int):
            if top not in (happens for _, happens in self._faults):
                end.weights = {top: Fraction(1, bottom)}
            weigh(routes.stops)
        for stop in routes.stops:
            stop.at_rest = {name: ranges.of(name)[0] for name in stop.weights}
        super().__init__(routes.stops, ranges, budget)
        self._offered: dict[Stop, list[tuple[Array, Array]]] = defaultdict(list)
        self._explored: list[tuple[Stop, int, int]] = []  # runs of states, in order
        self.waves = 0

    def solve(self) -> None:
        """Explore until the game is whole, or what lies beyond cannot matter to any play."""
        self.stops[0].index.numbers({}, 1)
        look = _FIRST_LOOK
        while True:
            self.explore()
            self.waves += 1
            spent = self.size > limits.GAME_STATES or self.waves > limits.TURNS + _DEEP
            if self.closed or (self.waves >= look and (self.size < _SMALL or look > _DEEP)):
                self._check_faults()
                if self._solved():
                    self.moves.clear()
                    return
            if spent:
                raise TooLargeError
            look = look * 3 // 2 if self.waves >= look else look

    def _each_way(
        self, stop: Stop, line: Line | None, known: Known, source: Array
    ) -> tuple[Known, Array, Array]:
        """The moves of a choice start from its rows, which are numbered like its states."""
        self._explored.append((stop, int(source[0]), len(source)))
        if line is None or line.op is not Op.decide:
            return super()._each_way(stop, line, known, source)
        low, high, *offered = (array_of(arg, known, len(source)) for arg in line.args)
        counts = np.subtract(high, low, dtype=np.int64) + 1
        self.budget.spend(0, int(counts.sum()))
        rows = np.arange(len(source)).repeat(counts)
        options = np.arange(len(rows)) + (low - (counts.cumsum() - counts)).take(rows)
        if offered:
            kept = np.flatnonzero(np.array(offered)[options, rows])
            rows, options = rows[kept], options[kept]
        first = sum(len(each) for each, _ in self._offered[stop])
        self._offered[stop].append((source.take(rows), options))
        known = {name: values.take(rows) for name, values in known.items()}
        known[line.target] = self._ranges.narrowed(line.target, options)
        return known, np.arange(first, first + len(rows), dtype=np.int32), np.ones(len(rows))

    def _cashed(self, stop: Stop, totals: Known) -> Array:
        gains = (
            float(x) * (totals[n].astype(float) - stop.at_rest[n]) for n, x in stop.weights.items()
        )
        return sum(gains, np.zeros(1))

    def _check_faults(self) -> None:
        """One that any play can reach would make its worth meaningless."""
        ends = self.stops[-1].index
        for fault, happens in self._faults if ends.size else ():
            if ends.states()[happens].any():
                raise fault.error()

    def _solved(self) -> bool:
        self._lay_out()
        if self.closed:
            self.best = self.board.solved(self._gains)
            return True
        board = self.board
        daring = Board(board.first_row, board.moves, np.abs(board.signs), board.order)
        if (reach := daring.values(self._unexplored)[0]) > _TAIL:
            return False
        self.best = self.board.solved(self._gains)
        return reach * np.abs(self.best.values).max() <= _TAIL * max(abs(self.best.values[0]), 1)

    def worth_without(self, barred: Array) -> float:
        """With some rows barred, so long as each state keeps one. It is good to about 6 digits."""
        gains = self._gains.copy()
        gains[barred] = -np.inf * self.board.signs[self.board.state_of[barred]]
        return float(self.board.solved(gains, 28 if self.size > _LARGE else 46).values[0])

    @property
    def is_runaway(self) -> bool:
        """Whether it is too large for how long it goes on, and not for how wide it is."""
        return self.waves >= _FIRST_LOOK and self.size < self.waves * _SMALL // 100

    def holds(self, stop: Stop, states: Array) -> bool:
        """Whether any of these states are at this stop."""
        places = states - self.first_state[stop]
        return bool(((places >= 0) & (places < stop.index.size)).any())

    def lowest(self, name: str) -> int:
        return self._ranges.of(name)[0]

    def options(self, stop: Stop) -> tuple[Array, Array]:
        """The state and the option of each of a choice's rows."""
        parts = self._offered[stop] or [(np.empty(0, int), np.empty(0, int))]
        states, options = map(np.concatenate, zip(*parts, strict=True))
        return states, options

    def _lay_out(self) -> None:
        """Number the states and rows of all the stops as one."""
        counts = {stop: np.ones(stop.index.size, np.int32) for stop in self.stops}
        signs = {stop: np.ones(stop.index.size) for stop in self.stops}
        for stop in self.choices.values():
            assert stop.line
            counts[stop][: stop.explored] = np.bincount(self.options(stop)[0])
            signs[stop] *= stop.line.detail.sign
        starts = np.cumsum([0, *(stop.index.size for stop in self.stops)]).tolist()
        self.first_state = dict(zip(self.stops, starts, strict=False))
        first_row = np.append(0, np.concatenate(list(counts.values())).cumsum())
        self.first_row = {stop: int(first_row[at]) for stop, at in self.first_state.items()}

        end = self.stops[-1]
        self._gains, self._unexplored = np.zeros((2, first_row[-1]))
        self._gains[self.first_row[end] :] = self._final_values()
        late = [np.arange(starts[-2], starts[-1])]
        for stop in self.stops[:-1]:
            late.append(self.first_state[stop] + np.arange(stop.explored, stop.index.size))
            self._unexplored[first_row[late[-1]]] = 1
        for stop, first, size in reversed(self._explored):
            late.append(self.first_state[stop] + np.arange(first + size - 1, first - 1, -1))
        moves = self._matrix((first_row[-1], starts[-1]))
        order = np.concatenate(late).astype(np.int32)
        self.board = Board(first_row, moves, np.concatenate(list(signs.values())), order)

    def _final_values(self) -> Array | float:
        end, (top, bottom, _) = self.stops[-1], self._aim
        if end.weights:
            return end.at_rest[str(top)] * float(end.weights[str(top)])
        if not end.index.size:
            return 0
        return values_of(Measure(top, bottom, 1), end.index.states(), end.index.size)

    def _matrix(self, shape: tuple[int, int]) -> sparse.csr_array:
        """The moves. What they add goes to the gains of their rows."""
        rows, columns, chances = [], [], []
        for source, targets in self.moves.items():
            for target, parts in targets.items():
                rows.append(np.concatenate([x.source for x in parts]) + self.first_row[source])
                columns.append(np.concatenate([x.target for x in parts]) + self.first_state[target])
                chances.append(np.concatenate([x.chance for x in parts]))
                if added := [x.added for x in parts if x.added is not None]:
                    self._gains += np.bincount(
                        rows[-1], chances[-1] * np.concatenate(added), shape[0]
                    )
        places = np.concatenate(rows), np.concatenate(columns)
        return sparse.csr_array((np.concatenate(chances), places), shape)


def _sources(lines: Statements) -> dict[str, Line]:
    """For each value that follows from one roll or choice alone, that line."""
    found: dict[str, Line] = {}
    for line in (each for each in every_statement(lines) if isinstance(each, Line)):
        if line.op in (Op.roll, Op.decide):
            found[line.target] = line
        elif len(line.reads) == 1 and line.reads[0] in found:
            found[line.target] = found[line.reads[0]]
    return found
