"""Draws a roll for many trials at once, from 16 random bits a trial."""

import hashlib
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from oddsmith.sim.rolls import Table
from oddsmith.sim.steps import Array, narrowest

_FINE_BITS = 40  # settle a cell that straddles two results
_FEW = 4  # results, up to which comparing with each edge is quicker than looking up


class _Stream(ISeedSequence):
    """Seeds a generator from a name, several times faster than NumPy's own SeedSequence."""

    def __init__(self, name: str) -> None:
        self._name = name.encode(errors="backslashreplace")

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.blake2b(self._name, digest_size=size).digest(), dtype)


class Cells:
    """Turns random bits into results: each row of odds is spread over `2 ** bits` cells."""

    def __init__(self, table: Table) -> None:
        rows = len(table.chances)
        row_bits = (rows - 1).bit_length()
        # Fewer cells to a row keep a many-rowed table in the cache, and an edge in 63 bits.
        self.bits = min(16, max(12, 18 - row_bits), 62 - _FINE_BITS - row_bits)
        scale = self.bits + _FINE_BITS
        last_of_run = np.append(table.results[1:] != table.results[:-1], True)
        running = table.chances.cumsum(axis=1)[:, last_of_run]
        edges = np.rint(running / running[:, -1:] * 2.0**scale).astype(np.int64)
        self.edges = (edges + (np.arange(rows)[:, None] << scale)).ravel()
        self.unsettled = int(table.results.min()) - 1
        dtype = narrowest(self.unsettled, int(table.results.max()))
        self.results = np.tile(table.results[last_of_run].astype(dtype), rows)
        cell, fine = np.divmod(self.edges, 1 << _FINE_BITS)
        self.cells = self.results.repeat(np.diff(cell, prepend=0))
        self.cells[cell[fine > 0]] = self.unsettled
        self._edge_cells = cell[:-1].tolist()
        self._few = rows == 1 and 2 <= len(cell) <= _FEW and dtype == np.int8

    def draw(self, stream: str, row: Array | None, size: int) -> Array:
        luck = np.random.SFC64(_Stream(stream))  # type: ignore[arg-type]
        cell: Array = luck.random_raw((size + 3) // 4).view(np.uint16)[:size]
        if row is not None:
            start: Array = row.astype(np.uint16 if len(self.cells) <= 1 << 16 else np.uint32)
            start <<= self.bits
            start |= cell >> (16 - self.bits)
            cell = start
        drawn, straddles = self._compared(cell) if self._few else self._looked_up(cell)
        if (unsettled := straddles.nonzero()[0]).size:
            fine = (luck.random_raw(unsettled.size) >> (64 - _FINE_BITS)).view(np.int64)
            fine |= cell[unsettled].astype(np.int64) << _FINE_BITS
            drawn[unsettled] = self.results[self.edges.searchsorted(fine, side="right")]
        return drawn

    def _looked_up(self, cell: Array) -> tuple[Array, Array]:
        drawn = self.cells.take(cell, mode="wrap")
        return drawn, drawn == self.unsettled

    def _compared(self, cell: Array) -> tuple[Array, Array]:
        drawn, straddles = np.full(len(cell), self.results[0]), np.zeros(len(cell), bool)
        for edge, rise in zip(self._edge_cells, np.diff(self.results), strict=True):
            drawn += (cell > edge).view(np.int8) * rise
            straddles |= cell == edge
        return drawn, straddles
