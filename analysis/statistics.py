"""Means, spread, quantiles and 95% intervals, for many distributions at once."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from oddsmith.sim.graph.primitives import Array

SAME = 1e-9  # exact odds that differ by less are equal

T = TypeVar("T")
Z = 1.959963984540054


class Statistics(NamedTuple, Generic[T]):
    """Each field is one number, or an array with one for each cell."""

    mean: T
    low: T
    high: T
    sd: T
    p10: T
    median: T
    p90: T


def describe(cells: Array, values: Array, weights: Array) -> Statistics[Array]:
    """One entry for each cell number, with no width to the interval."""
    if (meaningless := np.isnan(values)).any():
        return _where_meaningful(cells, values, weights, ~meaningless)
    order = np.lexsort((values, cells))
    cells, values, weights = cells[order], values[order].astype(float), weights[order]
    totals = np.bincount(cells, weights)
    chances = weights / totals[cells]
    mean = np.bincount(cells, chances * values)
    sd = np.sqrt(np.bincount(cells, chances * (values - mean[cells]) ** 2))
    # Each cell's chances add 1 to the running total, so one search finds a quantile in them all.
    running = chances.cumsum()
    starts = np.append(0, running)[cells.searchsorted(np.arange(len(totals)))]
    quantiles = [values[running.searchsorted(starts + share - 1e-9)] for share in (0.1, 0.5, 0.9)]
    return Statistics(mean, mean, mean, sd, *quantiles)


def _where_meaningful(
    cells: Array, values: Array, weights: Array, held: Array
) -> Statistics[Array]:
    found = np.full((len(Statistics._fields), cells.max() + 1), np.nan)
    if held.any():
        some, renumbered = np.unique(cells[held], return_inverse=True)
        found[:, some] = describe(renumbered, values[held], weights[held])
    return Statistics(*found)


def describe_one(
    values: Array, weights: Array, reach: tuple[float, float] | None = None
) -> Statistics[float]:
    """Sampled weights are counts, and come with `reach`: the ends of what a trial could give."""
    if not len(values):
        return Statistics(*[float("nan")] * len(Statistics._fields))
    values = values.astype(float)
    found = describe(np.zeros(len(values), np.intp), values, weights)
    if reach is not None:
        trials = weights.sum()
        ends, middle = reach, sum(reach) / 2
        if len(values) > 1:
            # For two values the middle is halfway. A long, thin tail pulls it less far.
            skew = weights @ (values - found.mean) ** 3 / trials
            ends, middle = (values.min(), values.max()), found.mean + skew / (2 * found.sd**2)
        low, high = _interval(found.mean, found.sd, trials, middle, ends)
        found = found._replace(low=low, high=high)
    return Statistics(*(float(field[0]) for field in found))


def _interval(
    mean: Array, sd: Array, trials: int, middle: Array | float, ends: tuple[float, float]
) -> tuple[Array, Array]:
    """Wilson's interval, stretched from 0..1 to the values seen.

    With n trials, its centre is (n·mean + z²·middle) / (n + z²), and it reaches
    z·sqrt(n·sd² + (z·(most - least) / 2)²) / (n + z²) either way. Unlike mean ± z·error it holds
    for rare events, and has width when every trial agrees.
    """
    least, most = ends
    centre = (trials * mean + Z**2 * middle) / (trials + Z**2)
    half = Z * np.sqrt(trials * sd**2 + (Z * (most - least) / 2) ** 2) / (trials + Z**2)
    low, high = np.minimum(centre - half, mean), np.maximum(centre + half, mean)
    return np.where(mean == least, mean, low), np.where(mean == most, mean, high)


def wilson(hits: Array, trials: int) -> tuple[Array, Array]:
    share = hits / trials
    return _interval(share, np.sqrt(share * (1 - share)), trials, 0.5, (0, 1))


def cohens_h(one: float, other: float) -> float:
    """How far apart two chances are. By it, 0% to 30% is more than 35% to 65%."""
    return float(2 * np.ptp(np.arcsin(np.sqrt(np.clip([one, other], 0, 1)))))
