"""Where a loop's chain ends up: its chances are pushed along the moves, a turn at a time."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from oddsmith.sim.errors import EndlessError
from oddsmith.sim.evaluate.chain import MOST, ORIGIN, LoopChain, Moves
from oddsmith.sim.evaluate.routes import Stop
from oddsmith.sim.evaluate.states import States
from oddsmith.sim.graph.primitives import Array

_TAIL = 1e-15  # of all the chance, that a loop may leave unplayed
_FIRST_LOOK = 24  # waves of exploring, after which the rest may be too unlikely to matter
_SMALL = 30_000  # states. Past this, a look costs enough to be put off
_SLOW = 250  # pushes from the top of a loop, after which it may be one that never ends
_SOLVABLE = 60_000  # states, up to which a slow chain is solved outright
_PUSH = 1_500  # the work of one product at all


class _LeakError(Exception):
    """Enough chance has reached states whose moves are not known yet."""


def solved(chain: LoopChain, starts: States) -> States:
    """The loop's results, and the origin of each. A total has only what the turns added."""
    numbers = chain.start(starts)
    cap = int(chain.stops[0].index.states().get(MOST, np.array([-1])).max())
    waves, look, sizes = 0, _FIRST_LOOK, [0, 0]
    while True:
        chain.explore()
        waves, sizes = waves + 1, [*sizes[-2:], chain.size]
        # A large chain that finds fewer new states each wave will soon be whole.
        closing = chain.size > _SMALL and (waves < 2 * _FIRST_LOOK or np.diff(sizes, 2)[0] < 0)
        if chain.closed or waves == cap + 1 or (waves >= look and not closing):
            look = waves * 3 // 2 + 1
            try:
                return _Flow(chain, numbers, starts.chances).run()
            except _LeakError:
                continue


class _Exits(NamedTuple):
    stop: Stop
    numbers: Array
    totals: Array
    turn: int
    chances: Array


class _Onward(NamedTuple):
    """The moves from one stop to another. Each amount that they add has a block of rows."""

    target: Stop
    amounts: list[int]
    rows: int


def _stacked(source: Stop, moves: Mapping[Stop, list[Moves]]) -> tuple[list[_Onward], Any]:
    """All the moves from a stop, as one matrix."""
    onward, entries, height = [], [], 0
    for target, parts in moves.items():
        columns, rows, chances = (np.concatenate([x[at] for x in parts]) for at in range(3))
        amounts = np.zeros(1, int)
        if added := [each.added for each in parts if each.added is not None]:
            amounts, which = np.unique(np.concatenate(added), return_inverse=True)
            rows = rows + which * target.index.size
        entries.append((chances, rows + height, columns))
        onward.append(_Onward(target, amounts.tolist(), len(amounts) * target.index.size))
        height += onward[-1].rows
    chances, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    return onward, sparse.csr_array((chances, (rows, columns)), (height, source.index.size))


def _add(piles: dict[Any, Array], key: Any, chances: Array) -> None:
    if key in piles:
        piles[key] += chances
    else:
        piles[key] = chances


class _Flow:
    """Each stop holds a chance for each of its states, in a column for each value of the total."""

    def __init__(self, chain: LoopChain, numbers: Array, chances: Array) -> None:
        self.chain, self.top, self.end = chain, chain.stops[0], chain.stops[-1]
        self._onward: dict[Stop, list[_Onward]] = {}
        self._matrices: dict[Stop, Any] = {}
        for source, moves in chain.moves.items():
            self._onward[source], self._matrices[source] = _stacked(source, moves)
            chain.budget.spend(10 * _PUSH + self._matrices[source].nnz)
        added = (each.amounts for onward in self._onward.values() for each in onward)
        self._unit = math.gcd(*(int(x) for amounts in added for x in amounts)) or 1  # of a column
        self._held = {self.top: np.bincount(numbers, chances, self.top.index.size)[:, None]}
        self._next: dict[int, Array] = {}  # for the next turn, by what was added
        self._lowest = 0  # the total of the first column, in units
        self._tail = _TAIL * chances.sum()
        self._exits: list[_Exits] = []
        self._ended = np.zeros(self.end.index.size)
        self._stuck: dict[Stop, Array] | None = None
        self._lost = self._leaked = 0.0
        self._whole = float(chances.sum())
        self._by_turn = chain.counts_turns or chain.total is not None

    def run(self) -> States:
        most = self.top.index.states().get(MOST)
        turn = 0
        while self.top in self._held:
            if most is not None and (over := most == turn).any():
                self._note(self.top, self._held[self.top] * over[:, None], turn)
                self._held[self.top][over] = 0
            self._play_turn(turn)
            turn += 1
            if turn == _SLOW and most is None:
                self._watch_for_endless()
                if not self._by_turn and self.chain.size <= _SOLVABLE:
                    self._solve_outright()
        if self._lost > self._tail:
            raise self._endless()
        return self._results()

    def _play_turn(self, turn: int) -> None:
        pushes = 0
        while self._held:
            # The top of a loop waits until all of the turn before has come back to it.
            stop = min(self._held, key=lambda each: each.after - 1 if each.loop else each.at)
            held = self._held.pop(stop)
            if stop is self.end:
                self._note(stop, held, turn)
            elif self._worth_pushing(stop, held):
                self._push(stop, held)
                if (pushes := pushes + bool(stop.loop)) == _SLOW:
                    self._watch_for_endless()
        self._gather()

    def _worth_pushing(self, stop: Stop, held: Array) -> bool:
        self._leaked += held[stop.explored :].sum()
        if self._leaked > self._tail:
            raise _LeakError
        if self._stuck and stop.loop:
            self._lost += held[self._stuck[stop]].sum()
            held[self._stuck[stop]] = 0
        return not stop.loop or held.sum() > self._tail / 100

    def _push(self, stop: Stop, held: Array) -> None:
        if stop not in self._matrices:
            return
        width, matrix = held.shape[1], self._matrices[stop]
        work = _PUSH + _PUSH * len(self._onward[stop]) // 10 + matrix.nnz * width // 10
        self.chain.budget.spend(work, matrix.shape[0] * width // 4)
        rest = matrix @ held
        for target, amounts, rows in self._onward[stop]:
            moved, rest = rest[:rows].reshape(len(amounts), -1, width), rest[rows:]
            if target is self.top:
                for amount, part in zip(amounts, moved, strict=True):
                    _add(self._next, amount // self._unit, part)
            else:
                _add(self._held, target, moved[0])

    def _gather(self) -> None:
        """Line up what has come back to the top by its total, and trim the empty columns."""
        parts, self._next = list(self._next.items()), {}
        if not parts:
            return
        (least, held), most = min(parts, key=lambda part: part[0]), max(x for x, _ in parts)
        if len(parts) > 1:
            width = most - least + held.shape[1]
            self.chain.budget.spend(_PUSH * len(parts), len(held) * width // 4)
            held = np.zeros((len(held), width))
            for added, moved in parts:
                held[:, added - least : added - least + moved.shape[1]] += moved
        if (used := np.flatnonzero(held.sum(axis=0) > self._tail / 100)).size:
            self._held[self.top] = np.ascontiguousarray(held[:, used[0] : used[-1] + 1])
            self._lowest += least + int(used[0])

    def _note(self, stop: Stop, held: Array, turn: int) -> None:
        if stop is self.end and not self._by_turn:
            self._ended += held[:, 0]
            return
        numbers, columns = held.nonzero()
        self.chain.budget.spend(len(numbers) * 10)
        totals = columns + np.array(self._lowest)
        self._exits.append(_Exits(stop, numbers, totals, turn, held[numbers, columns]))

    def _results(self) -> States:
        chain, numbers = self.chain, self._ended.nonzero()[0]
        exits = [*self._exits, _Exits(self.end, numbers, 0 * numbers, 0, self._ended[numbers])]
        exits = [each for each in exits if each.numbers.size]
        tables = {stop: stop.index.states() for stop in {each.stop for each in exits}}
        known = {}
        for before, after in [(ORIGIN, ORIGIN), *((x.name, x.result) for x in chain.carried)]:
            known[after] = np.concatenate(
                [tables[x.stop][after if x.stop is self.end else before][x.numbers] for x in exits]
            )
        if chain.total:
            totals = np.concatenate([each.totals for each in exits])
            far = int(np.abs(totals).max()) * self._unit > 2**40
            known[chain.total.result] = totals.astype(object if far else np.int64) * self._unit
        for each in chain.loop.carried:
            if chain.counts_turns and each.name == chain.loop.turn:
                known[each.result] = np.concatenate(
                    [np.full(len(x.numbers), x.turn) for x in exits]
                )
        return States(known, np.concatenate([each.chances for each in exits]), may_repeat=True)

    def _joined(self) -> tuple[Any, dict[Stop, slice]]:
        """All the moves as one matrix, with a row for each source."""
        ends = np.cumsum([0, *(stop.index.size for stop in self.chain.stops)])
        spans = {stop: slice(*ends[at : at + 2]) for at, stop in enumerate(self.chain.stops)}
        parts = [
            (moves.chance, moves.source + spans[source].start, moves.target + spans[target].start)
            for source, targets in self.chain.moves.items()
            for target, every in targets.items()
            for moves in every
        ]
        chances, rows, columns = map(np.concatenate, zip(*parts, strict=True))
        self.chain.budget.spend(len(chances) * 5)
        return sparse.csr_array((chances, (rows, columns)), (ends[-1], ends[-1])), spans

    def _watch_for_endless(self) -> None:
        """From now on, set aside the chance that reaches a state with no way to the end."""
        from scipy.sparse import csgraph

        if self._stuck is not None:
            return
        moves, spans = self._joined()
        ways_out = np.diff(moves.indptr) == 0
        ways_out[spans[self.top]] |= MOST in self.top.index.names
        stuck = np.ones(len(ways_out), bool)
        if ways_out.any():
            steps = csgraph.dijkstra(moves.T, indices=np.flatnonzero(ways_out), min_only=True)
            stuck = np.isinf(steps)
        self._stuck = {stop: stuck[span] for stop, span in spans.items()}
        _, circles = csgraph.connected_components(moves, connection="strong")
        rows, columns = moves.nonzero()
        trapped = stuck & ~np.isin(circles, circles[rows[circles[rows] != circles[columns]]])
        loops = [stop.loop for stop, span in spans.items() if stop.loop and trapped[span].any()]
        self._label = loops[0].label if loops else ""

    def _solve_outright(self) -> None:
        """Take all the turns that are left at once, as a system of equations."""
        from scipy.sparse.linalg import spsolve

        if self.top not in self._held or not (self._stuck and self.chain.closed):
            return
        moves, spans = self._joined()
        stuck, start = np.concatenate(list(self._stuck.values())), np.zeros(moves.shape[0])
        start[spans[self.top]] = self._held.pop(self.top)[:, 0]
        onward = sparse.diags_array((~stuck).astype(float)) @ moves
        visits = spsolve(sparse.csc_array(sparse.eye_array(len(start)) - onward.T), start)
        self._lost += visits[stuck].sum()
        self._ended += visits[spans[self.end]].clip(min=0)

    def _endless(self) -> EndlessError:
        share = self._lost / self._whole
        return EndlessError(
            f"{self._label}: this loop can fail to end, and does with a chance of "
            f"{100 * share:.3g}%. Give it a way to stop"
        )
