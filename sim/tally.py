"""Counts of the values that trials came to."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from oddsmith.sim.steps import Array, Step

_BINS = 16_000


class Tally(NamedTuple):
    values: Array
    counts: Array


def trials_in(tallies: Mapping[str, Tally]) -> int:
    return int(next(iter(tallies.values())).counts.sum())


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
    else:
        counts = _binned(results, low, high - low + 1)
    seen = counts.nonzero()[0]
    return Tally(seen + low, counts[seen])


def _binned(results: Array, low: int, span: int) -> Array:
    """Binning is slow, so several trials share a bin, as the digits of one number."""
    digits = int(math.log(_BINS, span))
    if digits < 2:
        return np.bincount(np.subtract(results, low, dtype=np.intp))
    offsets = (results - low).astype(np.uint8)
    spare = len(offsets) % digits
    first, *others = offsets[spare:].reshape(digits, -1)
    bins = first.astype(np.uint16)
    for digit in others:
        bins *= span
        bins += digit
    counts = np.bincount(offsets[:spare], minlength=span)
    together = np.bincount(bins, minlength=span**digits)
    for _ in range(digits):
        by_digit = together.reshape(span, -1)
        counts += by_digit.sum(axis=1)
        together = by_digit.sum(axis=0)
    return counts
