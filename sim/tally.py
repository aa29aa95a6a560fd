"""Counts of the values that trials came to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from oddsmith.sim.steps import Array, Step


class Tally(NamedTuple):
    values: Array
    counts: Array


def combined(tallies: Iterable[Tally]) -> Tally:
    values, counts = (np.concatenate(part) for part in zip(*tallies, strict=True))
    distinct, position = np.unique(values[counts > 0], return_inverse=True)
    return Tally(distinct, np.bincount(position, counts[counts > 0]).astype(np.int64))


def count_values(values: Array) -> Tally:
    if values.strides == (0,):  # one value for every trial
        return Tally(values[:1], np.array([len(values)]))
    return Tally(*np.unique(values, return_counts=True))


def count_step(results: Array, step: Step) -> Tally:
    """The quickest way to count depends on how many values there are."""
    low, high = step.low, step.high
    if high - low > 3:
        low, high = int(results.min()), int(results.max())
    if results.itemsize > 4 or high - low > len(results):
        return count_values(results)
    if (high - low) * results.itemsize <= 12:
        most = [np.count_nonzero(results == value) for value in range(low, high)]
        counts = np.array([*most, len(results) - sum(most)])
    elif high - low < 64 and len(results) % 2 == 0:
        # Two trials to a bin halve the work.
        pairs = (results - low).astype(np.uint8, copy=False).view(np.uint16)
        both = np.bincount(pairs, minlength=256 * (high - low + 1)).reshape(-1, 256)
        counts = both.sum(axis=1) + both[:, : len(both)].sum(axis=0)
    else:
        counts = np.bincount(np.subtract(results, low, dtype=np.intp))
    seen = counts.nonzero()[0]
    return Tally(seen + low, counts[seen])
