"""A loop as a Markov chain: the states that play can reach, and the moves between them.

Play stops at the top of each loop and before each roll. A state is such a stop, with the values
that are still needed there. A value that is only added to stays out of the states: each turn starts
it at 0, and notes what it came to.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.sim.evaluate.ranges import Known, Ranges, array_of, row_of
from oddsmith.sim.evaluate.states import Budget, StateIndex, States, rolled
from oddsmith.sim.graph.primitives import Array, Op
from oddsmith.sim.graph.program import Branch, Carry, Line, Loop, Operand, Statements, names_in

ORIGIN = "origin"  # which start a state came from, where that must be known at the end
MOST = "most"

_WAVE = 20_000  # the work of setting out from a stop at all
_MOVE = 5


@dataclass(eq=False)
class Stop:
    """The top of a loop, a roll, or the end."""

    loop: Loop | None = None
    roll: Line | None = None
    guard: Operand = 1  # the roll is made only where this is 1
    at: int = 0  # its place in the code
    index: StateIndex = field(init=False)
    explored: int = 0  # how many of its states have their moves


class _Test(NamedTuple):
    loop: Loop
    most: Operand | None
    leave: int  # where to go when it fails


class _Carry(NamedTuple):
    moves: Sequence[tuple[Carry, Operand]]
    go: int


class Moves(NamedTuple):
    """From some states of one stop to those of another."""

    source: Array
    target: Array
    chance: Array
    added: Array | None  # to the total, on a move back to the top


Code: TypeAlias = Line | Stop | _Test | _Carry


class Chain:
    """`total` is the carried value that is only added to, if one is wanted. With `counts_turns`,
    the turns stay out of the states too."""

    def __init__(
        self, loop: Loop, total: Carry | None, counts_turns: bool, ranges: Ranges, budget: Budget
    ) -> None:
        self.loop, self.total, self.counts_turns = loop, total, counts_turns
        self._ranges, self.budget = ranges, budget
        self.carried = [
            each
            for each in loop.carried
            if each is not total and not (counts_turns and each.name == loop.turn)
        ]
        self._code: list[Code] = []
        self._lower_loop(loop)
        self._code.append(Stop())
        self.stops = [each for each in self._code if isinstance(each, Stop)]
        self._live = self._liveness()
        for at, each in enumerate(self._code):
            if isinstance(each, Stop):
                each.at, each.index = at, StateIndex(sorted(self._live[at]), budget)
        self.moves: dict[tuple[Stop, Stop], list[Moves]] = defaultdict(list)

    def _lower(self, lines: Statements, guard: Operand = 1) -> None:
        for line in lines:
            if isinstance(line, Branch):
                self._lower(line.lines, line.test)
            elif isinstance(line, Loop):
                starts = [(each, each.start) for each in line.carried]
                self._code.append(_Carry(starts, len(self._code) + 1))
                self._lower_loop(line)
            else:
                self._code.append(Stop(None, line, guard) if line.op is Op.roll else line)

    def _lower_loop(self, loop: Loop) -> None:
        top, outer = len(self._code), loop is self.loop
        self._code.append(Stop(loop))
        self._lower(loop.head)
        most = None if outer and self.counts_turns else loop.most
        test = len(self._code)
        self._code.append(_Test(loop, most, 0))
        self._lower(loop.body)
        carried = self.carried if outer else loop.carried
        self._code.append(_Carry([(each, each.next) for each in carried], top))
        self._code[test] = _Test(loop, most, leave=len(self._code))

    def _liveness(self) -> list[set[str]]:
        """The values that are needed on reaching each place in the code."""
        live: list[set[str]] = [set() for _ in self._code]
        live[-1] = {ORIGIN, *(each.result for each in self.carried)}
        changed = True
        while changed:
            changed = False
            for at in reversed(range(len(live) - 1)):
                needed = self._needed(at, live)
                changed |= needed != live[at]
                live[at] = needed
        return live

    def _needed(self, at: int, live: list[set[str]]) -> set[str]:
        code, after = self._code[at], live[at + 1]
        if isinstance(code, Line):
            return after - {code.target} | set(code.reads) if code.target in after else after
        if isinstance(code, _Carry):
            sources = [source for each, source in code.moves if each.name in live[code.go]]
            sources += [self.total.next] if self.total and code.go == 0 else []
            return live[code.go] - {each.name for each, _ in code.moves} | set(names_in(sources))
        if isinstance(code, _Test):
            loop, left = code.loop, live[code.leave]
            results = {each.name for each in loop.carried if each.result in left}
            asked = names_in([loop.test, code.most, None if code.most is None else loop.turn])
            return after | left - set(loop.sets) | results | set(asked)
        if code.roll:
            return after - {code.roll.target} | {*code.roll.reads, *names_in([code.guard])}
        if at == 0:
            cap = {MOST} if self.counts_turns and self.loop.most is not None else set()
            return after - {self.total.name if self.total else ""} | cap
        return after

    def start(self, states: States) -> Array:
        """The number of each starting state. They hold what the loop reads, and their origin."""
        size, known = len(states), dict(states.known)
        known |= self._ranges.carry([(each, each.start) for each in self.carried], known, size)
        if self.loop.most is not None:
            known[MOST] = array_of(self.loop.most, known, size)
        return self.stops[0].index.numbers(known, size)

    @property
    def size(self) -> int:
        return sum(stop.index.size for stop in self.stops)

    @property
    def closed(self) -> bool:
        return all(stop.explored == stop.index.size for stop in self.stops[:-1])

    def explore(self) -> None:
        """Find the moves of each state that has none yet, at one stop after another."""
        for stop in self.stops[:-1]:
            first, size = stop.explored, stop.index.size - stop.explored
            if not size:
                continue
            stop.explored, known = stop.index.size, stop.index.states(first)
            source, chance = np.arange(first, first + size, dtype=np.int32), np.ones(size)
            if stop.roll:
                rows, results, chance = self._rolled(stop, stop.roll, known, size)
                needed = self._live[stop.at + 1] - {stop.roll.target}
                known = {name: known[name].take(rows) for name in needed}
                known[stop.roll.target], source = results, source.take(rows)
            elif self.total and stop.at == 0:
                known |= self._ranges.carry([(self.total, 0)], known, size)
            self.budget.spend(_WAVE + _MOVE * len(source), self.size)
            self._advance(stop, stop.at + 1, known, source, chance)

    def _rolled(
        self, stop: Stop, roll: Line, known: Known, size: int
    ) -> tuple[Array, Array, Array]:
        table = self._ranges.table(roll)
        row, results = row_of(roll.args, table.cases, known), table.distinct[0]
        taken = array_of(stop.guard, known, size).astype(bool)
        rolling, idle = np.flatnonzero(taken), np.flatnonzero(~taken)
        self.budget.spend(0, len(rolling) * len(results))
        rows, found, chance = rolled(table, None if row is None else row[rolling], len(rolling))
        if not idle.size:
            return rows, found, chance
        found = np.append(found, results[:1].repeat(len(idle)))
        return np.append(rolling[rows], idle), found, np.append(chance, np.ones(len(idle)))

    def _advance(self, stop: Stop, at: int, known: Known, source: Array, chance: Array) -> None:
        """Play on from a place in the code until each of these moves reaches a stop."""
        added, size = None, len(source)
        while not isinstance(code := self._code[at], Stop):
            at += 1
            if isinstance(code, Line):
                if code.target in self._live[at]:
                    known[code.target] = self._ranges.compute[code.target](known)
                    self.budget.spend(300 + size // 16)
            elif isinstance(code, _Carry):
                if self.total and code.go == 0:
                    added = array_of(self.total.next, known, size)
                moves = [move for move in code.moves if move[0].name in self._live[code.go]]
                known, at = known | self._ranges.carry(moves, known, size), code.go
            else:
                going = array_of(code.loop.test, known, size).astype(bool)
                if code.most is not None:
                    going &= known[code.loop.turn] < array_of(code.most, known, size)
                if (over := np.flatnonzero(~going)).size:
                    names = {each.result: each.name for each in code.loop.carried}
                    left = {x: known[names.get(x, x)].take(over) for x in self._live[code.leave]}
                    self._advance(stop, code.leave, left, source[over], chance[over])
                    if not (size := len(on := np.flatnonzero(going))):
                        return
                    known = {name: known[name].take(on) for name in self._live[at]}
                    source, chance = source[on], chance[on]
        target = code.index.numbers(known, size)
        self.moves[stop, code].append(Moves(source, target, chance, added))
