"""What each state of a game is worth, worked out backwards from its end.

States that can lead back to each other make a block. Each block is swept until its worths stand
still, after all the blocks that it leads to. That is a long chain of small steps, so it runs as
machine code.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from oddsmith.sim.errors import EndlessError, TooLargeError
from oddsmith.sim.evaluate.assembly import compiled
from oddsmith.sim.evaluate.sweeper import sweeper
from oddsmith.sim.graph.primitives import Array

_BITS = 46  # of a worth, that a sweep must leave as they are
_TIE = 1e-11
_SWEEPS = 400  # of one block, before it is solved as a system of equations
_SOLVABLE = 200_000  # states in a block
_PATIENCE = 1_000_000_000  # moves swept in a block that play does not leave
_MOST_TRIES = 60


class TrapError(EndlessError):
    """Under best play, these states are never left. `drift` is which way their worth runs off."""

    def __init__(self, states: Array, rows: Array, drift: float = 0) -> None:
        super().__init__()
        self.states, self.rows, self.drift = states, rows, drift


class Solution(NamedTuple):
    values: Array  # of each state
    worths: Array  # of each row
    taken: Array  # the row that each state takes


@dataclass(frozen=True, eq=False)
class Board:
    """A state has a row for each option, or just one. A row with no moves ends play."""

    first_row: Array  # of each state, and one past the last
    moves: Any  # a sparse matrix of chances, from each row to each state
    signs: Array  # 1 where a state's player wants the most, and -1 the least
    order: Array  # the states, late ones first

    @cached_property
    def state_of(self) -> Array:
        return np.arange(len(self.signs), dtype=np.int32).repeat(np.diff(self.first_row))

    @cached_property
    def _blocks(self) -> Any:
        """A sparse matrix whose rows list the blocks in order."""
        size, moves = len(self.signs), self.moves
        edges = (moves.data, moves.indices, moves.indptr[self.first_row])
        graph = sparse.csr_array(edges, (size, size), copy=True)
        graph.sum_duplicates()  # two options can lead to one state, on which SciPy's search hangs
        count, block = csgraph.connected_components(graph, connection="strong")
        # SciPy numbers them from the end of play, but does not promise to.
        if (block.repeat(np.diff(graph.indptr)) < block[graph.indices]).any():
            count, block = 1, np.zeros(size, np.int32)
        blocks = _grouped(self.order, block, count)
        # Cut off from its way back to its first state, a block mostly falls into a plain order.
        is_first = np.zeros(size, bool)
        is_first[blocks.data[blocks.indptr[1:] - 1]] = True
        graph.data[is_first[graph.indices]] = 0
        graph.eliminate_zeros()
        parts, part = csgraph.connected_components(graph, connection="strong")
        order = _grouped(self.order, part, parts).data
        return _grouped(np.append(order[~is_first[order]], order[is_first[order]]), block, count)

    @cached_property
    def comes_back(self) -> Array:
        """Whether play can return to each state."""
        sizes, found = np.diff(self._blocks.indptr), np.zeros(len(self.signs), bool)
        found[self._blocks.data] = (sizes > 1).repeat(sizes)
        sources = self.state_of.repeat(np.diff(self.moves.indptr))
        found[sources[sources == self.moves.indices]] = True
        return found

    def solved(self, gains: Array, bits: int = _BITS) -> Solution:
        """`gains` is what each row adds. An infinite loss bars a row. Ties go to the first."""
        try:
            return self._taking_the_best(gains, self.values(gains, bits))
        except TrapError:  # a leap too far can make stalling look better than it is
            return self._taking_the_best(gains, self.values(gains, bits, leaps=False))

    def _taking_the_best(self, gains: Array, values: Array) -> Solution:
        worths = gains + self.moves @ values
        slack = _TIE * (
            np.abs(np.nan_to_num(gains, posinf=0, neginf=0)) + self.moves @ np.abs(values)
        )
        taken = _first_best(worths * self.signs[self.state_of], self.first_row, slack)
        if (trapped := _trapped(self.moves[taken])).size:
            raise TrapError(trapped, taken[trapped])
        return Solution(values, worths, taken)

    def values(self, gains: Array, bits: int = _BITS, leaps: bool = True) -> Array:
        values, block, blocks = np.zeros(len(self.signs)), 0, self._blocks.shape[0]
        while (
            block := self._sweep(gains, values, range(block, blocks), _SWEEPS, bits, leaps)
        ) >= 0:
            self._settle(gains, values, block)
            block += 1
        return values

    def visits(self, taken: Array) -> Array:
        """How often, on average, play from the first state comes to each."""
        size = len(self.signs)
        arrivals = sparse.csr_array(self.moves[taken].T)
        forwards = Board(np.arange(size + 1), arrivals, np.ones(size), self.order[::-1])
        return forwards.values((np.arange(size) == 0).astype(float))

    @cached_property
    def _arrays(self) -> list[Array]:
        moves, blocks = self.moves, self._blocks
        places = (blocks.indptr, blocks.data, self.first_row, moves.indptr, moves.indices)
        numbers = [np.ascontiguousarray(each, float) for each in (moves.data, self.signs)]
        return [*(np.ascontiguousarray(each, np.int32) for each in places), *numbers]

    def _sweep(
        self, gains: Array, values: Array, blocks: range, sweeps: int, bits: int, leaps: bool
    ) -> int:
        """Gives the first of the blocks that would not settle, or -1."""
        arrays = (*self._arrays, gains, values, np.empty_like(values))
        numbers = (blocks.start, blocks.stop, sweeps, 2**bits, leaps)
        arguments = np.array([*numbers, *(each.ctypes.data for each in arrays)], np.int64)
        return compiled(sweeper())(arguments.ctypes.data)

    def _settle(self, gains: Array, values: Array, block: int) -> None:
        """Play leaves this block slowly, or not at all. Solve for its best play so far outright."""
        from scipy.sparse.linalg import spsolve

        states = self._blocks.data[slice(*self._blocks.indptr[block : block + 2])]
        counts = self.first_row[states + 1] - self.first_row[states]
        ends = np.append(0, counts.cumsum())
        rows = np.arange(ends[-1]) + (self.first_row[states] - ends[:-1]).repeat(counts)
        moves, sweeps = self.moves[rows], _SWEEPS
        for _ in range(_MOST_TRIES):
            worths = gains[rows] + moves @ values
            taken = _first_best(worths * self.signs[states].repeat(counts), ends, 0)
            within = moves[taken][:, states]
            trapped = _trapped(within, np.diff(within.indptr) < np.diff(moves[taken].indptr))
            change = worths[taken] - values[states]
            if trapped.size and (sweeps * moves.nnz > _PATIENCE or sweeps > _SWEEPS**2):
                raise TrapError(states[trapped], rows[taken[trapped]], change[trapped].sum())
            if trapped.size:
                sweeps *= 4
            elif len(states) <= _SOLVABLE:
                stays = sparse.csc_array(sparse.eye_array(len(states)) - within)
                values[states] += spsolve(stays, change)
            if self._sweep(gains, values, range(block, block + 1), sweeps, _BITS, False) < 0:
                return
        raise TooLargeError("this game comes back to its states too often to be solved")


def _grouped(states: Array, group: Array, count: int) -> Any:
    """A sparse matrix with a row for each group, which lists its states in their order."""
    places = np.arange(len(states), dtype=np.int32)
    return sparse.csr_array((states, (group[states], places)), (count, len(states)))


def _first_best(worths: Array, first_row: Array, slack: Array | float) -> Array:
    counts = np.diff(first_row)
    taken = first_row[:-1].copy()
    rows = np.flatnonzero((counts > 1).repeat(counts))
    if rows.size:
        choosing = np.flatnonzero(counts > 1)
        starts = counts[choosing].cumsum() - counts[choosing]
        best = np.maximum.reduceat(worths[rows], starts).repeat(counts[choosing])
        good = (worths + slack)[rows] >= best
        taken[choosing] = np.minimum.reduceat(np.where(good, rows, len(worths)), starts)
    return taken


def _trapped(moves: Any, leaving: Array | None = None) -> Array:
    """The states of one circle that has no way out, if there is one."""
    count, circle = csgraph.connected_components(moves, connection="strong")
    sizes = np.diff(moves.indptr)
    source = circle.repeat(sizes)
    closed = np.ones(count, bool)
    closed[source[source != circle[moves.indices]]] = False
    closed[circle[sizes == 0 if leaving is None else leaving | (sizes == 0)]] = False
    return np.flatnonzero(circle == closed.argmax()) if closed.any() else np.empty(0, int)
