"""Draws a roll for many trials at once, from 16 random bits a look-up.

A trial's bits depend only on the seed, the trial, the roll's name and the turn of each loop around
it. So workers change nothing, and variants of a rule share their luck.
"""

import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from oddsmith.sim.dice.tables import Table
from oddsmith.sim.graph.primitives import Array

_FINE_BITS = 30  # settle a cell that straddles two results
_BITS = 16 + _FINE_BITS


class _Seed(ISeedSequence):
    """Seeds a generator from a name, several times faster than NumPy's own SeedSequence."""

    def __init__(self, name: str) -> None:
        self._name = name.encode(errors="backslashreplace")

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.blake2b(self._name, digest_size=size).digest(), dtype)


class Luck(NamedTuple):
    """The random bits of some trials of one batch."""

    stream: str
    batch: int  # how many trials it has
    only: Array | None = None  # those that are playing, if not all
    keys: Array | None = None  # inside a loop, a scrambled number for each of them

    @property
    def size(self) -> int:
        some = self.only if self.keys is None else self.keys
        return self.batch if some is None else len(some)

    def among(self, chosen: Array) -> "Luck":
        if self.keys is not None:
            return self._replace(keys=self.keys.take(chosen))
        return self._replace(only=chosen if self.only is None else self.only.take(chosen))

    def named(self, part: object) -> "Luck":
        return self._replace(stream=f"{self.stream}/{part}")

    def in_loop(self) -> "Luck":
        """A loop leaves ever fewer trials, so each gets its bits alone, from its own key."""
        if self.keys is not None:
            return self
        keys = np.arange(self.batch, dtype=np.uint32) if self.only is None else self.only
        keys = keys.astype(np.uint32) + _Seed(self.stream).generate_state(1)
        for odd in (0x7FEB352D, 0x846CA68B):
            keys ^= keys >> 16
            keys *= np.uint32(odd)
        return self._replace(keys=keys ^ keys >> 16)

    def coarse(self) -> Array:
        if self.keys is None:
            generator = np.random.SFC64(_Seed(self.stream))  # type: ignore[arg-type]
            bits: Array = generator.random_raw((self.batch + 3) // 4).view(np.uint16)
            return bits[: self.batch] if self.only is None else bits.take(self.only)
        shift, first, second = _Seed(self.stream).generate_state(3) | 1
        bits = self.keys ^ shift
        bits *= first
        bits ^= bits >> 16
        bits *= second
        bits >>= 16
        return bits

    def fine(self, among: Array) -> Array:
        """More bits for a few of the trials, by SplitMix64, which can start anywhere."""
        trials = self.only if self.keys is None else self.keys
        bits: Array = (among if trials is None else trials[among]).astype(np.uint64)
        bits *= 0x9E3779B97F4A7C15
        bits += _Seed(self.stream).generate_state(1, np.uint64)
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
        return ((bits ^ bits >> 31) >> (64 - _FINE_BITS)).view(np.int64)


class Cells:
    """Turns random bits into results: each row of odds is spread over `2 ** bits` cells."""

    def __init__(self, table: Table) -> None:
        results, rows = table.results, len(table.chances)
        # Fewer cells to a row keep a many-rowed table in the cache.
        self._bits = min(16, max(8, 18 - (rows - 1).bit_length()))
        last_of_run = np.append(results[1:] != results[:-1], True).nonzero()[0]
        running = table.chances.cumsum(axis=1).take(last_of_run, axis=1)
        edges = np.rint(running / running[:, -1:] * 2.0**_BITS).astype(np.int64)
        self._edges = (edges + (np.arange(rows)[:, None] << _BITS)).ravel()
        self._results = np.tile(results[last_of_run], rows)
        self._unsettled = int(results.min()) - 1
        cell = self._edges >> (_BITS - self._bits)
        self._cells = self._results.repeat(np.diff(cell, prepend=0))
        self._cells[cell[cell << (_BITS - self._bits) < self._edges]] = self._unsettled

    def draw(self, luck: Luck, row: Array | None = None) -> Array:
        cell = bits = luck.coarse()
        if row is not None:
            cell = row << self._bits
            cell |= bits >> (16 - self._bits)
        drawn = self._cells.take(cell, mode="wrap")
        if (unsettled := (drawn == self._unsettled).nonzero()[0]).size:
            point = bits[unsettled].astype(np.int64) << _FINE_BITS | luck.fine(unsettled)
            if row is not None:
                point |= row[unsettled] << _BITS
            drawn[unsettled] = self._results[self._edges.searchsorted(point, side="right")]
        return drawn
