"""The sampler: every trial draws its own rolls, a cache-sized batch at a time."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from oddsmith.sim.number import Number
from oddsmith.sim.plan import Plan, values_of
from oddsmith.sim.rolls import Roll, Table
from oddsmith.sim.steps import Array, Operation, Step, last_uses, narrowest

BATCH = 1 << 17
_FINE_BITS = 40  # settle a cell that straddles two results


class Tally(NamedTuple):
    values: Array
    counts: Array


class _Stream(ISeedSequence):
    """Seeds a generator from a name, five times faster than NumPy's own SeedSequence."""

    def __init__(self, name: str) -> None:
        self._name = name.encode(errors="backslashreplace")

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.blake2b(self._name, digest_size=size).digest(), dtype)


class _LookUp:
    """Turns random bits into results: each row of odds is spread over `2 ** bits` cells."""

    def __init__(self, table: Table) -> None:
        rows = len(table.chances)
        row_bits = (rows - 1).bit_length()
        # Fewer cells to a row keep a many-rowed table in the cache, and an edge in 63 bits.
        self.bits = min(16, max(12, 18 - row_bits), 62 - _FINE_BITS - row_bits)
        scale = self.bits + _FINE_BITS
        running = table.chances.cumsum(axis=1)
        edges = np.rint(running / running[:, -1:] * 2.0**scale).astype(np.int64)
        self.edges = (edges + (np.arange(rows)[:, None] << scale)).ravel()
        self.unsettled = int(table.results[0]) - 1
        dtype = narrowest(self.unsettled, int(table.results[-1]))
        self.results = np.tile(table.results.astype(dtype), rows)
        cell, fine = np.divmod(self.edges, 1 << _FINE_BITS)
        self.cells = self.results.repeat(np.diff(cell, prepend=0))
        self.cells[cell[fine > 0]] = self.unsettled

    def draw(self, stream: str, row: Array | None, size: int) -> Array:
        luck = np.random.SFC64(_Stream(stream))  # type: ignore[arg-type]
        cell: Array = luck.random_raw((size + 3) // 4).view(np.uint16)[:size]
        if row is not None:
            start: Array = row.astype(np.uint16 if len(self.cells) <= 1 << 16 else np.uint32)
            start <<= self.bits
            start |= cell >> (16 - self.bits)
            cell = start
        drawn = self.cells.take(cell, mode="wrap")
        if (unsettled := (drawn == self.unsettled).nonzero()[0]).size:
            fine = (luck.random_raw(unsettled.size) >> (64 - _FINE_BITS)).view(np.int64)
            fine |= cell[unsettled].astype(np.int64) << _FINE_BITS
            drawn[unsettled] = self.results[self.edges.searchsorted(fine, side="right")]
        return drawn


_look_up = lru_cache(maxsize=64)(_LookUp)


def batches(plan: Plan, seed: int, trials: range) -> Iterator[tuple[Mapping[Step, Array], int]]:
    """The results of each batch, and its size. `trials` starts on a batch's first trial."""
    spent = last_uses(plan.steps, plan.wanted)
    for first in trials[::BATCH]:
        size = min(BATCH, trials.stop - first)
        known: dict[Step, Array] = {}
        for step in plan.steps:
            if isinstance(step, Roll):
                row = known[step.sources[0]] if step.sources else None
                known[step] = _look_up(step.table).draw(f"{seed}/{first}/{step.name}", row, size)
            elif isinstance(step, Operation):
                known[step] = step.compute(known)
            for source in spent[step]:
                del known[source]
        for fault, happens in plan.faults:
            if isinstance(happens, Step) and known[happens].any():
                raise fault.error()
        yield known, size


def sample(plan: Plan, seed: int, trials: range) -> dict[str, Tally]:
    found: dict[str, list[Tally]] = {name: [] for name in plan.outcomes}
    for known, size in batches(plan, seed, trials):
        for name, outcome in plan.outcomes.items():
            found[name].append(_tally(outcome, known, size))
    return {name: combined(tallies) for name, tallies in found.items()}


def combined(tallies: Iterable[Tally]) -> Tally:
    values, counts = (np.concatenate(part) for part in zip(*tallies, strict=True))
    distinct, position = np.unique(values[counts > 0], return_inverse=True)
    return Tally(distinct, np.bincount(position, counts[counts > 0]).astype(np.int64))


def _tally(outcome: Number, known: Mapping[Step, Array], size: int) -> Tally:
    top, bottom = outcome.top, outcome.bottom
    if isinstance(top, int) and isinstance(bottom, int):
        return Tally(np.array([top / bottom]), np.array([size]))
    if isinstance(top, int) or isinstance(bottom, Step) or top.dtype == object:
        return Tally(*np.unique(values_of(outcome, known, size), return_counts=True))
    values, counts = _count(known[top], top.low, top.high)
    return Tally(values / bottom, counts)


def _count(results: Array, low: int, high: int) -> Tally:
    if high - low > 3:
        low, high = int(results.min()), int(results.max())
    if (high - low) * results.itemsize > 24:
        return _count_many(results, low, high)
    # One comparison per value beats bincount up to a couple of dozen values.
    counts = [np.count_nonzero(results == value) for value in range(low, high)]
    return Tally(np.arange(low, high + 1), np.array([*counts, len(results) - sum(counts)]))


def _count_many(results: Array, low: int, high: int) -> Tally:
    if results.itemsize > 4 or high - low > len(results):
        return Tally(*np.unique(results, return_counts=True))
    counts = np.bincount(np.subtract(results, low, dtype=np.intp))
    seen = counts.nonzero()[0]
    return Tally(seen + low, counts[seen])
