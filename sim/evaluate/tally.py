"""Counts of the values that trials came to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from oddsmith.sim.graph.primitives import Array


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


def count_whole(results: Array, low: int, high: int) -> Tally:
    """The quickest way to count depends on how many values there are."""
    if high - low > 3:
        low, high = int(results.min()), int(results.max())
    if results.itemsize > 4 or high - low > len(results):
        return count_values(results)
    if (high - low) * results.itemsize <= 24:
        most = [np.count_nonzero(results == value) for value in range(low, high)]
        counts = np.array([*most, len(results) - sum(most)])
    else:
        counts = np.bincount(np.subtract(results, low, dtype=np.intp))
    seen = counts.nonzero()[0]
    return Tally(seen + low, counts[seen])
