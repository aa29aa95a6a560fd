"""Draws a roll for many trials at once, from 16 random bits a look-up.

A trial's bits depend only on the seed, the trial, the roll's name and the turn of each loop around
it. So workers change nothing, and variants of a rule share their luck.
"""

import hashlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from oddsmith.sim.dice.tables import Table
from oddsmith.sim.graph.primitives import Array

_FINE_BITS = 30  # settle a cell that straddles two results
BITS = 16 + _FINE_BITS
SCRAMBLERS = (0x3C79AC492BA7B653, 0x1C69B3F74AC4AE35)
_GOLDEN = 0x9E3779B97F4A7C15


class _Seed(ISeedSequence):
    """Seeds a generator from a name, several times faster than NumPy's own SeedSequence."""

    def __init__(self, name: str) -> None:
        self._name = name.encode(errors="backslashreplace")

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Array:
        size = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.blake2b(self._name, digest_size=size).digest(), dtype)


@lru_cache(maxsize=4096)
def roll_step(name: str) -> int:
    """What a roll inside a loop adds to a trial's key."""
    return int(_Seed(name).generate_state(1, np.int64)[0])


def turn_step(depth: int) -> int:
    """What each turn of a loop adds to a trial's key. The outermost loop has depth 1."""
    return roll_step(f"/{depth}") | 1


class Luck(NamedTuple):
    """The random bits of some trials of one batch, outside any loop."""

    stream: str
    batch: int  # how many trials it has
    only: Array | None = None  # those that are playing, if not all

    @property
    def size(self) -> int:
        return self.batch if self.only is None else len(self.only)

    def among(self, chosen: Array) -> "Luck":
        return self._replace(only=chosen if self.only is None else self.only.take(chosen))

    def named(self, roll: str) -> "Luck":
        return self._replace(stream=f"{self.stream}/{roll}")

    def in_loop(self) -> "LoopLuck":
        trials = np.arange(self.batch) if self.only is None else self.only
        return LoopLuck(self._split_mix(trials), self.batch)

    def coarse(self) -> Array:
        generator = np.random.SFC64(_Seed(self.stream))  # type: ignore[arg-type]
        bits: Array = generator.random_raw((self.batch + 3) // 4).view(np.uint16)
        return bits[: self.batch] if self.only is None else bits.take(self.only)

    def fine(self, among: Array) -> Array:
        """More bits for a few of the trials."""
        bits = self._split_mix(among if self.only is None else self.only[among])
        return (bits >> (64 - _FINE_BITS)).view(np.int64)

    def _split_mix(self, trials: Array) -> Array:
        """SplitMix64, which can start anywhere."""
        bits: Array = trials.astype(np.uint64)
        bits *= _GOLDEN
        bits += _Seed(self.stream).generate_state(1, np.uint64)
        for shift, odd in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits ^= bits >> shift
            bits *= odd
        bits ^= bits >> 31
        return bits


class LoopLuck(NamedTuple):
    """A loop leaves ever fewer trials, so each gets its bits alone, from its own key."""

    keys: Array
    batch: int
    depth: int = 1
    steps: int = 0  # what the turns and the roll add to each key

    @property
    def size(self) -> int:
        return len(self.keys)

    def among(self, chosen: Array) -> "LoopLuck":
        return self._replace(keys=self.keys.take(chosen))

    def named(self, roll: str) -> "LoopLuck":
        return self._replace(steps=self.steps + roll_step(roll))

    def at_turn(self, turn: int) -> "LoopLuck":
        return self._replace(steps=self.steps + turn * turn_step(self.depth))

    def in_loop(self) -> "LoopLuck":
        return self._replace(depth=self.depth + 1)

    def coarse(self) -> Array:
        bits = self._scrambled(self.keys)
        bits >>= 48
        return bits.view(np.int64)

    def fine(self, among: Array) -> Array:
        return (self._scrambled(self.keys[among]) << 16 >> (64 - _FINE_BITS)).view(np.int64)

    def _scrambled(self, keys: Array) -> Array:
        bits = keys + np.uint64(self.steps % 2**64)
        for odd in SCRAMBLERS:
            bits ^= bits >> 32
            bits *= odd
        return bits


class Cells:
    """Turns random bits into results: each row of odds is spread over `2 ** bits` cells."""

    def __init__(self, table: Table, bits: int = 16) -> None:
        results, rows = table.results, len(table.chances)
        # Fewer cells to a row keep a many-rowed table in the cache.
        self.bits = min(bits, max(8, bits + 2 - (rows - 1).bit_length()))
        last_of_run = np.append(results[1:] != results[:-1], True).nonzero()[0]
        running = table.chances.cumsum(axis=1).take(last_of_run, axis=1)
        edges = np.rint(running / running[:, -1:] * 2.0**BITS).astype(np.int64)
        self.edges = (edges + (np.arange(rows)[:, None] << BITS)).ravel()
        self.results = np.tile(results[last_of_run], rows)
        self.unsettled = int(results.min()) - 1
        cell = self.edges >> (BITS - self.bits)
        self.cells = self.results.repeat(np.diff(cell, prepend=0))
        self.cells[cell[cell << (BITS - self.bits) < self.edges]] = self.unsettled

    def draw(self, luck: Luck | LoopLuck, row: Array | None = None) -> Array:
        cell = bits = luck.coarse()
        if row is not None:
            cell = row << self.bits
            cell |= bits >> (16 - self.bits)
        drawn = self.cells.take(cell, mode="wrap")
        if (unsettled := (drawn == self.unsettled).nonzero()[0]).size:
            point = bits[unsettled].astype(np.int64) << _FINE_BITS | luck.fine(unsettled)
            if row is not None:
                point |= row[unsettled] << BITS
            drawn[unsettled] = self.results[self.edges.searchsorted(point, side="right")]
        return drawn
