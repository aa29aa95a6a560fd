"""Best play boiled down for a player: a whole table, a short guide, and a rule of thumb."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oddsmith.analysis.choice_points import ChoicePoint, Scale
from oddsmith.analysis.words import listed
from oddsmith.sim.evaluate.states import groups
from oddsmith.sim.graph.primitives import Array

OPTION = "best option"

_LOOK_AHEAD = 50_000  # states of a case, up to which its splits are weighed two at a time


def deciding(point: ChoicePoint, weights: Array) -> list[Scale]:
    """The values that the best option turns on, with the one that tells most about it last."""
    whole = Case.whole(point)
    scales = sorted(point.scales, key=lambda each: -split_along(whole, each, weights).cost)
    best = point.best[point.binding]
    for scale in list(scales):
        others = {each.name: each.places[point.binding] for each in scales if each is not scale}
        group, size = groups(others, len(best)) if len(best) else (best, 0)
        some = np.zeros(size, best.dtype)
        some[group] = best
        if (some[group] == best).all():
            scales = [each for each in scales if each is not scale]
    return scales


def whole_table(point: ChoicePoint, scales: Sequence[Scale]) -> pd.DataFrame:
    """A row for each run of values with one best option. Any will do in the cases left out."""
    if not scales:
        chosen = point.best[point.binding.argmax()]
        return pd.DataFrame({OPTION: [point.options[chosen]]})
    cases = np.column_stack([*(each.places for each in scales), point.best])[point.binding]
    cases = cases[np.lexsort(cases.T[::-1])]
    new_group = np.append(True, (cases[1:, :-2] != cases[:-1, :-2]).any(axis=1))
    starts = new_group | np.append(True, cases[1:, -1] != cases[:-1, -1])
    lows, options = cases[starts, :-1], cases[starts, -1]
    lows[new_group[starts], -1] = 0
    highs = lows.copy()
    highs[:, -1] = (np.roll(lows[:, -1], -1) - 1) % len(scales[-1].levels)
    runs: Any = pd.DataFrame(np.column_stack([lows, highs, options]))
    for axis in reversed(range(len(scales) - 1)):
        runs = _joined(runs, axis, axis + len(scales))
    runs = runs.sort_values(list(range(len(scales))))
    table = {
        scale.name: [
            scale.between(*ends) or "any" for ends in runs[[at, at + len(scales)]].to_numpy()
        ]
        for at, scale in enumerate(scales)
    }
    return pd.DataFrame({**table, OPTION: np.array(point.options)[runs.iloc[:, -1]]})


def _joined(runs: Any, low: int, high: int) -> Any:
    """Rows that differ only in going on where the last left off become one."""
    others = [column for column in runs if column not in (low, high)]
    runs = runs.sort_values([*others, low])
    goes_on = (runs[others] == runs[others].shift()).all(axis=1) & (
        runs[low] == runs[high].shift() + 1
    )
    return runs.groupby((~goes_on).cumsum()).agg({**dict.fromkeys(runs, "first"), high: "last"})


@dataclass(frozen=True, eq=False)
class Case:
    """Some states, told by a range of each value."""

    point: ChoicePoint
    states: Array
    ranges: dict[str, tuple[Scale, int, int]]

    @classmethod
    def whole(cls, point: ChoicePoint) -> "Case":
        return cls(point, np.arange(len(point.states)), {})

    def costs(self, weights: Array) -> Array:
        """What would count against each option, if it were always taken here."""
        return weights[self.states] @ self.point.costs[self.states]

    def halves(self, scale: Scale, first_above: int) -> list["Case"]:
        _, low, high = self.ranges.get(scale.name, (scale, 0, len(scale.levels) - 1))
        above = scale.places[self.states] >= first_above
        return [
            Case(self.point, self.states[side], {**self.ranges, scale.name: (scale, *ends)})
            for side, ends in ((~above, (low, first_above - 1)), (above, (first_above, high)))
        ]

    def __str__(self) -> str:
        return listed(f"{name} is {x.between(*ends)}" for name, (x, *ends) in self.ranges.items())


class Split(NamedTuple):
    cost: float
    scale: Scale
    first_above: int


def split_along(case: Case, scale: Scale, weights: Array) -> Split:
    """Where a line along this value gives up least, with one option on each side."""
    states, count = case.states, len(scale.levels)
    costs = np.zeros((count, len(case.point.options)))
    for option, lost in enumerate(case.point.costs[states].T):
        costs[:, option] = np.bincount(scale.places[states], weights[states] * lost, count)
    below, above = costs.cumsum(axis=0)[:-1], costs[::-1].cumsum(axis=0)[-2::-1]
    both = below.min(axis=1) + above.min(axis=1)
    return Split(float(both.min()), scale, int(both.argmin()) + 1)


def guide(point: ChoicePoint, scales: Sequence[Scale], weights: Array, lines: int) -> list[Case]:
    """So many cases, each split off where that gains most."""

    def plain_split(case: Case) -> tuple[float, list[Case]]:
        split = min((split_along(case, x, weights) for x in scales), key=lambda x: x.cost)
        gain = case.costs(weights).min() - split.cost
        halves = case.halves(split.scale, split.first_above)
        return (gain if gain > 1e-9 * split.cost else 0), halves

    def best_split(case: Case) -> tuple[float, list[Case]]:
        """A line that gains nothing itself may let the next one gain."""
        if (plain := plain_split(case))[0] or len(case.states) > _LOOK_AHEAD:
            return plain
        lost = weights[case.states] * point.costs[case.states, case.costs(weights).argmin()]
        found = [plain]
        for scale in scales if lost.any() else ():
            running = np.bincount(scale.places[case.states], lost).cumsum()
            middle = int(running.searchsorted(running[-1] / 2))
            for halves in (case.halves(scale, middle), case.halves(scale, middle + 1)):
                if all(len(half.states) for half in halves):
                    found.append((max(plain_split(half)[0] for half in halves) / 2, halves))
        return max(found, key=lambda each: each[0])

    cases = [Case.whole(point)]
    splits = [best_split(cases[0])] if scales else []
    while splits and len(cases) < lines:
        at = int(np.argmax([gain for gain, _ in splits]))
        gain, halves = splits[at]
        if gain <= 0:
            break
        cases[at : at + 1], splits[at : at + 1] = halves, map(best_split, halves)
    return _merged(cases, weights)


def _merged(cases: list[Case], weights: Array) -> list[Case]:
    """Two cases side by side that have one option become one."""
    options = options_in(cases, weights)
    for at, (one, other) in enumerate(pairwise(cases)):
        apart = [
            name for name in one.ranges if one.ranges[name][1:] != other.ranges.get(name, ())[1:]
        ]
        if (
            options[at] == options[at + 1]
            and len(apart) == 1
            and one.ranges.keys() == other.ranges.keys()
        ):
            (scale, low, _), (*_, high) = one.ranges[apart[0]], other.ranges[apart[0]]
            ranges = {**one.ranges, scale.name: (scale, low, high)}
            both = Case(one.point, np.append(one.states, other.states), ranges)
            return _merged([*cases[:at], both, *cases[at + 2 :]], weights)
    return cases


def options_in(cases: Sequence[Case], weights: Array) -> list[int]:
    return [int(case.costs(weights).argmin()) for case in cases]
