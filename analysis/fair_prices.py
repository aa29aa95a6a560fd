"""The rising curve that a list's own prices follow, and the steps that they are written in."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from oddsmith.analysis.grid import thinned
from oddsmith.analysis.statistics import SAME
from oddsmith.sim.graph.primitives import Array

_MOST_FITTED = 400  # the fit looks at every pair
_FEWEST_FOR_A_BEND = 5
_BEND_MUST_GAIN = 0.8
_MOST_OF_THEM = 0.75
_ROUND = (1, 2, 2.5, 5)

_Scale = tuple[Callable[[Any], Array], Callable[[Any], Array]]  # there, and back
_PLAIN: _Scale = (np.asarray, np.asarray)
_LOG: _Scale = (np.log, np.exp)


@dataclass(frozen=True)
class PriceCurve:
    """A straight line, once worth and price are each put on a scale of their own."""

    scales: tuple[_Scale, _Scale]
    slope: float
    intercept: float
    least: float

    def __call__(self, worth: Array) -> Array:
        (across, _), (_, back) = self.scales
        return np.maximum(back(self.intercept + self.slope * across(worth)), self.least)

    @classmethod
    def through(cls, worth: Array, prices: Array) -> "PriceCurve":
        """The line, power or exponential that fits most of the prices best."""
        kept = thinned(np.argsort(worth, kind="stable").tolist(), _MOST_FITTED)
        worth, prices = worth[kept].round(9), prices[kept]
        curves = [cls._on((_PLAIN, _PLAIN), worth, prices)]
        paid = prices > 0
        if paid.sum() >= max(_FEWEST_FOR_A_BEND, _MOST_OF_THEM * len(prices)):
            curves.append(cls._on((_PLAIN, _LOG), worth[paid], prices[paid]))
            if worth.min() > 0:
                curves.append(cls._on((_LOG, _LOG), worth[paid], prices[paid]))
        straight, *bent = (each._misfit(worth, prices) for each in curves)
        return curves[int(np.argmin([_BEND_MUST_GAIN * straight, *bent]))]

    @classmethod
    def _on(cls, scales: tuple[_Scale, _Scale], worth: Array, prices: Array) -> "PriceCurve":
        """By repeated medians, which nearly half of the prices can be wrong without dragging."""
        x, y = scales[0][0](worth), scales[1][0](prices)
        slope = 0.0
        if np.ptp(x) > SAME:
            across, up = x - x[:, None], y - y[:, None]
            slopes = up / np.where(across, across, np.nan)
            slope = max(float(np.median(np.nanmedian(slopes, axis=1))), 0)
            # Prices in coarse steps are mostly tied, and then the others tell how they rise.
            differing = slopes[(up != 0) & (across != 0)]
            if not slope and (y != np.median(y)).sum() > 1 and len(differing):
                slope = max(float(np.median(differing)), 0)
        least = min(prices.min(), finest_step(prices))
        return cls(scales, slope, float(np.median(y - slope * x)), least)

    def _misfit(self, worth: Array, prices: Array) -> float:
        gaps = np.sort(relative_gaps(self(worth), prices))
        return float(gaps[: math.ceil(_MOST_OF_THEM * len(gaps))].mean().round(9))


def relative_gaps(one: Array, other: Array) -> Array:
    return np.abs(one - other) / np.maximum(np.maximum(np.abs(one), np.abs(other)), SAME)


def finest_step(prices: Array) -> float:
    """The largest step that all the prices are written in. An average is given two digits."""
    written = [Fraction(f"{price:.9f}") for price in prices]
    if any(1000 % price.denominator for price in written):
        return float(10 ** (math.floor(math.log10(np.abs(prices).max())) - 2))
    thousandths = math.gcd(*(int(1000 * price) for price in written))
    return thousandths / 1000 or 1


def own_steps(prices: Array) -> list[float]:
    """From the finest step to the roundest one that most of the prices keep to."""
    finest = finest_step(prices)
    steps = [finest]
    for step in (size * 10.0**power for power in range(-2, 10) for size in _ROUND):
        kept_to = _is_multiple(prices[prices != 0], step)
        usual = kept_to.sum() >= max(_MOST_OF_THEM * len(kept_to), 3)
        if finest < step <= prices.max() and _is_multiple(np.array(step), finest) and usual:
            steps.append(step)
    return steps


def _is_multiple(values: Array, step: float) -> Array:
    return np.abs(values / step - np.round(values / step)) < 1e-6


def in_own_steps(fair: Array, prices: Array) -> Array:
    """Rounded as the list's prices are: to its round step, or below that, to its finest."""
    finest, *_ = steps = own_steps(prices)
    step = np.where(np.abs(fair) < steps[-1], finest, steps[-1])
    return (np.floor(fair / step + 0.5) * step).round(9)
