"""Plays one batch of trials. A loop drops each trial as it finishes."""

from collections.abc import Collection
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice.tables import Table
from oddsmith.sim.errors import EndlessError
from oddsmith.sim.evaluate.luck import Cells, LoopLuck, Luck
from oddsmith.sim.evaluate.ranges import Known, Ranges, array_of, row_of
from oddsmith.sim.graph.passes import last_uses
from oddsmith.sim.graph.primitives import Array, Op, narrowest
from oddsmith.sim.graph.program import (
    Branch,
    Carry,
    Line,
    Loop,
    Statement,
    Statements,
    every_statement,
    names_in,
)

if TYPE_CHECKING:
    from oddsmith.sim.evaluate.kernel import Kernel

# Costs for one trial, counted in simple operations.
_ROLL = 25
_PICKING_OUT = 30  # for each value that goes in or comes out
_USUAL_TURNS = 8
_COMPILING = 1_000_000_000  # in all, and more for each line:
_COMPILING_A_LINE = 1_000_000

_LONG = 100  # turns, after which a few trials go ahead to see if the loop ends at all
_SCOUTS = 400


class Stretch:
    """Statements in a row, with what can be forgotten after each."""

    def __init__(self, lines: Statements, keep: Collection[str]) -> None:
        self.steps = list(zip(lines, last_uses(lines, keep), strict=True))
        self.inner: dict[Branch | Loop, tuple[Stretch, ...]] = {}
        self.kept: dict[Branch | Loop, list[str]] = {}
        later = set(keep)
        for line in reversed(lines):
            if isinstance(line, Branch):
                self.kept[line] = [name for name in line.sets if name in later]
                self.inner[line] = (Stretch(line.lines, later.copy()),)
            elif isinstance(line, Loop):
                self._prepare(line)
                self.kept[line] = [name for name in line.sets if name in later]
            later.update(line.reads)
        self.size = sum(1 for _ in every_statement(lines))
        self.work = sum(map(self.work_of, lines))

    def work_of(self, line: Statement) -> int:
        if isinstance(line, Line):
            return _ROLL if line.op is Op.roll else 1
        turns = _USUAL_TURNS if isinstance(line, Loop) else 1
        return turns * (1 + sum(part.work for part in self.inner[line]))

    def wanted(self, loop: Loop) -> list[Carry]:
        return [each for each in loop.carried if each.result in self.kept[loop]]

    def _prepare(self, loop: Loop) -> None:
        after = {*names_in(each.next for each in loop.carried), *loop.captured}
        between = {*after, *names_in([loop.test]), *(each.name for each in loop.carried)}
        between.update(name for line in loop.body for name in line.reads)
        self.inner[loop] = Stretch(loop.head, between), Stretch(loop.body, after)


class Tools:
    """What is made for one batch of a run and serves the rest."""

    def __init__(self, trials: int) -> None:
        self._trials = trials
        self._cells: dict[Table, Cells] = {}
        self._kernels: dict[Loop, Kernel] = {}

    def cells(self, table: Table) -> Cells:
        if table not in self._cells:
            self._cells[table] = Cells(table)
        return self._cells[table]

    def kernel(self, loop: Loop, outer: Stretch) -> "Kernel | None":
        """The loop as machine code, if the run is long enough to pay for that."""
        lines = sum(part.size for part in outer.inner[loop])
        if self._trials * outer.work_of(loop) < _COMPILING + lines * _COMPILING_A_LINE:
            return None
        from oddsmith.sim.evaluate.kernel import Kernel  # LLVM is slow to load

        if loop not in self._kernels:
            self._kernels[loop] = Kernel(loop, outer.wanted(loop))
        return self._kernels[loop]


class Batch:
    def __init__(self, ranges: Ranges, tools: Tools) -> None:
        self.ranges, self._tools = copy(ranges), tools
        self._work = 0
        self._share = 1.0  # of all trials, that those in play stand for

    def play(self, stretch: Stretch, known: Known, luck: Luck | LoopLuck) -> Known:
        for line, spent in stretch.steps:
            if isinstance(line, Branch):
                self._branch(line, stretch, known, luck)
            elif isinstance(line, Loop):
                known |= self._loop(line, stretch, known, luck.in_loop())
            elif line.op is Op.roll:
                known[line.target] = self._rolled(line, known, luck)
            else:
                known[line.target] = self.ranges.compute[line.target](known)
            for name in spent:
                known.pop(name, None)
        return known

    def _rolled(self, line: Line, known: Known, luck: Luck | LoopLuck) -> Array:
        table = self.ranges.table(line)
        row = row_of(line.args, table.cases, known)
        return self._tools.cells(table).draw(luck.named(line.detail.name), row)

    def _branch(self, branch: Branch, outer: Stretch, known: Known, luck: Luck | LoopLuck) -> None:
        """Picking trials out costs more than a short branch does, unless few of them take it."""
        (inside,), kept = outer.inner[branch], outer.kept[branch]
        share = np.count_nonzero(known[branch.test]) / luck.size
        if share * (inside.work + _PICKING_OUT * (len(branch.reads) + len(kept))) > inside.work:
            self.play(inside, known, luck)
            return
        taking = np.flatnonzero(known[branch.test].astype(bool))
        some = {name: known[name].take(taking) for name in branch.reads}
        if taking.size:
            self.play(inside, some, luck.among(taking))
        for name in kept:
            low, high = self.ranges.of(name)
            known[name] = np.full(luck.size, low, narrowest(low, high))
            known[name][taking] = some.get(name, 0)

    def _loop(self, loop: Loop, outer: Stretch, known: Known, luck: LoopLuck) -> Known:
        kernel = self._tools.kernel(loop, outer) if luck.depth == 1 else None
        if kernel and (last := kernel.play(known, self.ranges, luck.keys)) is not None:
            self.ranges.make_room(last)
            return {
                x.result: self.ranges.narrowed(x.name, last[x.name]) for x in outer.wanted(loop)
            }
        state = self.ranges.carry([(each, each.start) for each in loop.carried], known, luck.size)
        state |= {name: known[name] for name in loop.captured}
        finished = self._turns(loop, outer, state, luck, 0)
        if len(finished) == 1:
            return finished[0][1]
        places = np.concatenate([places for places, _ in finished])
        results = {}
        for name in outer.kept[loop]:
            values = np.concatenate([some[name] for _, some in finished])
            results[name] = np.empty_like(values)
            results[name][places] = values
        return results

    def _turns(
        self, loop: Loop, outer: Stretch, known: Known, luck: LoopLuck, first: int
    ) -> list[tuple[Array, Known]]:
        """The trials that finish in each turn, and their results."""
        head, body = outer.inner[loop]
        wanted = outer.wanted(loop)
        places: Array = np.arange(luck.size, dtype=np.int32)
        finished: list[tuple[Array, Known]] = []
        for turn in range(first, limits.TURNS + 1):
            if turn == _LONG and loop.most is None and luck.size > 2 * _SCOUTS:
                self._look_ahead(loop, outer, known, luck, turn)
            self.play(head, known, luck.at_turn(turn))
            going = array_of(loop.test, known, luck.size).astype(bool)
            if loop.most is not None:
                going &= turn < (known[loop.most] if isinstance(loop.most, str) else loop.most)
            if not (left := int(np.count_nonzero(going))):
                return [*finished, (places, {each.result: known[each.name] for each in wanted})]
            if left < luck.size:
                over, on = np.flatnonzero(~going), np.flatnonzero(going)
                results = {each.result: known[each.name].take(over) for each in wanted}
                finished.append((places.take(over), results))
                known = {name: values.take(on) for name, values in known.items()}
                places, luck = places.take(on), luck.among(on)
            self._work += head.size + body.size
            if self._work > limits.TRIAL_WORK:
                break
            self.play(body, known, luck.at_turn(turn))
            state = self.ranges.carry([(each, each.next) for each in loop.carried], known, left)
            known = state | {name: known[name] for name in loop.captured}
        share = self._share * luck.size / luck.batch
        raise EndlessError(
            f"{loop.label}: this loop is still going after {turn:,} turns in about "
            f"{float(f'{100 * share:.2g}'):g}% of trials, so it may never end"
        )

    def _look_ahead(
        self, loop: Loop, outer: Stretch, known: Known, luck: LoopLuck, turn: int
    ) -> None:
        few, ahead = np.arange(_SCOUTS), copy(self)
        ahead._share *= luck.size / _SCOUTS
        ahead._turns(loop, outer, {n: x[few] for n, x in known.items()}, luck.among(few), turn)
