"""Draws a roll for many trials at once, from 16 random bits a look-up."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from oddsmith.sim.steps import Array

_FINE_BITS = 40  # settle a cell that straddles two results
_FEW = 4  # results, up to which comparing with each edge is quicker than looking up


class _Seed(ISeedSequence):
    """Seeds a generator from a name, several times faster than NumPy's own SeedSequence."""

    def __init__(self, name: str) -> None:
        self._name = name.encode(errors="backslashreplace")

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.blake2b(self._name, digest_size=size).digest(), dtype)


class Luck(NamedTuple):
    """The random bits of one roll in one batch. A trial's are the same whoever else draws."""

    stream: str
    size: int
    only: Array | None = None  # the trials that draw, if not all

    def coarse(self) -> Array:
        generator = np.random.SFC64(_Seed(self.stream))  # type: ignore[arg-type]
        bits: Array = generator.random_raw((self.size + 3) // 4).view(np.uint16)
        return bits[: self.size] if self.only is None else bits[self.only]

    def fine(self, among: Array) -> Array:
        """More bits for a few of the trials, by SplitMix64, which can start anywhere."""
        trials = among if self.only is None else self.only[among]
        bits: Array = trials.astype(np.uint64) * 0x9E3779B97F4A7C15
        bits += _Seed(self.stream).generate_state(1, np.uint64)
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
        return ((bits ^ bits >> 31) >> (64 - _FINE_BITS)).view(np.int64)


class Cells:
    """Turns random bits into results: each row of odds is spread over `2 ** bits` cells."""

    def __init__(self, results: Array, chances: Array) -> None:
        rows = len(chances)
        row_bits = (rows - 1).bit_length()
        # Fewer cells to a row keep a many-rowed table in the cache, and an edge in 63 bits.
        self._bits = min(16, max(12, 18 - row_bits), 62 - _FINE_BITS - row_bits)
        scale = self._bits + _FINE_BITS
        last_of_run = np.append(results[1:] != results[:-1], True).nonzero()[0]
        running = chances.cumsum(axis=1).take(last_of_run, axis=1)
        edges = np.rint(running / running[:, -1:] * 2.0**scale).astype(np.int64)
        self._edges = (edges + (np.arange(rows)[:, None] << scale)).ravel()
        self._results = np.tile(results[last_of_run], rows)
        self._unsettled = int(results.min()) - 1
        cell = self._edges >> _FINE_BITS
        self._cells = self._results.repeat(np.diff(cell, prepend=0))
        self._cells[cell[cell << _FINE_BITS < self._edges]] = self._unsettled
        few = rows == 1 and len(cell) <= _FEW and results.dtype == np.int8
        self._few_edges = cell[:-1].tolist() if few else []

    def draw(self, luck: Luck, row: Array | None = None) -> Array:
        cell = luck.coarse()
        if row is not None:
            start: Array = row.astype(np.uint16 if len(self._cells) <= 1 << 16 else np.uint32)
            start <<= self._bits
            start |= cell >> (16 - self._bits)
            cell = start
        drawn, straddles = self._compared(cell) if self._few_edges else self._looked_up(cell)
        if (unsettled := straddles.nonzero()[0]).size:
            point = cell[unsettled].astype(np.int64) << _FINE_BITS | luck.fine(unsettled)
            drawn[unsettled] = self._results[self._edges.searchsorted(point, side="right")]
        return drawn

    def _looked_up(self, cell: Array) -> tuple[Array, Array]:
        drawn = self._cells.take(cell, mode="wrap")
        return drawn, drawn == self._unsettled

    def _compared(self, cell: Array) -> tuple[Array, Array]:
        drawn, straddles = np.full(len(cell), self._results[0]), np.zeros(len(cell), bool)
        for edge, rise in zip(self._few_edges, np.diff(self._results), strict=True):
            drawn += (cell > edge).view(np.int8) * rise
            straddles |= cell == edge
        return drawn, straddles
