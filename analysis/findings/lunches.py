"""Free lunches: a build that gives the same for far less, or more for no more."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np

from oddsmith.analysis.findings.finding import Finding, Probe, directed, faults, merits, noise
from oddsmith.analysis.grid import Grid, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Choice

_MOST_BUILDS = 600
_MOST_OPTIONS = 6  # a longer list is a catalogue of unlike things
_BARGAIN = 0.6  # a free lunch costs at most this share of the usual price


def free_lunches(scenario: Scenario, method: Method) -> Iterator[Finding]:
    if scenario.costs and scenario.benefits and (axes := _picks(scenario)):
        outcomes = scenario.with_required(directed(scenario))
        grid = survey(scenario, axes, method, outcomes, tolerant=True)
        yield from faults(scenario, grid.failures)
        yield from _lunches(grid)


def _lunches(grid: Grid) -> Iterator[Finding]:
    builds, costs = _Builds(grid), grid.scenario.costs
    if not builds.allowed.any():
        return
    yield from list(filter(None, map(builds.same_for_less, costs)))[:1]
    for name in grid.axes:
        if isinstance(grid.scenario.settings[name], Choice):
            yield from builds.more_for_no_more(name, costs[0])


def _cheaper(cheap: float, dear: float) -> str:
    return f"{round(dear / cheap, 1):g} times cheaper" if cheap > 0 else "free"


def _still_free(setting: str, grid: Grid) -> float:
    return sum(each.size for each in _lunches(grid) if each.setting == setting)


def _picks(scenario: Scenario) -> dict[str, list[Any]]:
    """The values to try for each of the player's picks, its default first."""
    axes = {}
    for name in scenario.with_role("pick"):
        usual = scenario.usual(name)
        if isinstance(scenario.settings[name], Amount) or 1 < len(usual) <= _MOST_OPTIONS:
            axes[name] = usual
    while math.prod(map(len, axes.values())) > _MOST_BUILDS:
        longest = max(axes, key=lambda name: len(axes[name]))
        axes[longest] = thinned(axes[longest], len(axes[longest]) - 1)
    return {name: list(dict.fromkeys([scenario.values[name], *axes[name]])) for name in axes}


class _Builds:
    """Every combination of picks, numbered from the default build at 0."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.benefits, self.say = grid, grid.scenario.benefits, Wording(grid.scenario)
        self.positions = np.indices(grid.trials.shape).reshape(len(grid.axes), -1)
        self.merits = merits(grid).reshape(-1, grid.trials.size)
        self.allowed = grid.allowed().ravel() & ~np.isnan(self.merits).any(axis=0)

    def mean(self, outcome: str) -> Array:
        return self.grid.mean(outcome).ravel()

    def picks(self, build: int) -> dict[str, Any]:
        return self.grid.values_at(self.positions[:, build])

    def unlike(self, build: int, other: int) -> dict[str, Any]:
        others = self.picks(other)
        return {name: value for name, value in self.picks(build).items() if value != others[name]}

    def distance(self, build: int, other: int) -> float:
        others = self.picks(other)
        return sum(
            1 if isinstance(value, str) else abs(value - others[name])
            for name, value in self.unlike(build, other).items()
        )

    def both(self, build: int, other: int) -> dict[str, list[Any]]:
        a, b = self.picks(build), self.picks(other)
        return {name: list(dict.fromkeys([a[name], b[name]])) for name in a}

    def _plain(self) -> list[int]:
        """The default build, and each one change to it that gains something."""
        gains = np.array([self.mean(name) for name in self.benefits])
        gained = (gains > gains[:, [0]] + SAME).any(axis=0)
        changes = (self.positions > 0).sum(axis=0)
        return np.flatnonzero(self.allowed & ((changes == 0) | (changes == 1) & gained)).tolist()

    def _swing(self, outcome: str) -> float:
        means = self.mean(outcome)[self.allowed]
        return float(np.ptp(means) / max(np.abs(means).max(), 1))

    def same_for_less(self, cost: str) -> Finding | None:
        """A roundabout build that gives all that a plain one does, for far less."""
        price, merits = self.mean(cost), self.merits
        bargains = []
        for dear in self._plain():
            as_good = self.allowed & (merits >= merits[:, [dear]] - SAME).all(axis=0)
            least = price[as_good].min()
            if least <= min(_BARGAIN * price[dear], price[dear] - 1) and price[dear] > 0:
                ties = np.flatnonzero(as_good & (price <= least + SAME)).tolist()
                bargains.append((price[dear] - least, dear, ties))
        if not bargains:
            return None
        saving, dear, ties = max(bargains, key=lambda bargain: bargain[0])
        cheap = min(ties, key=lambda tie: self.distance(tie, dear))
        say, moved = self.say, self.unlike(cheap, dear)
        benefit = max(self.benefits, key=self._swing)
        text = (
            f"getting {say.outcome(benefit)} to {say.value(benefit, self.mean(benefit)[dear])} is "
            f"{_cheaper(price[cheap], price[dear])} with {say.situation(moved)}: "
            f"{say.price(cost, price[cheap])}, against {say.number(cost, price[dear])} with "
            f"{say.situation(self.unlike(dear, cheap))}"
        )
        # Turning one pick down is thrift. Trading one pick for another is an exploit.
        size = saving / price[dear] * (0.8 if len(moved) > 1 else 0.3)
        causes: set[Any] = {frozenset(moved), (benefit, cost, len(moved))}
        causes |= {("too good", *pick) for pick in moved.items() if isinstance(pick[1], str)}
        explains: set[Any] = {
            pick for pick in self.unlike(dear, cheap).items() if isinstance(pick[1], str)
        }
        return self._found(cost, size, text, self.both(cheap, dear), "", causes, explains)

    def _found(
        self,
        outcome: str,
        size: float,
        text: str,
        shown: dict[str, list[Any]],
        setting: str,
        causes: set[Any],
        explains: set[Any],
    ) -> Finding:
        grid = self.grid
        return Finding(
            "free lunch",
            grid.scenario,
            grid.method,
            outcome,
            size,
            text,
            shown_by=shown,
            setting=setting,
            causes=causes,
            explains=explains,
            held=self.say.held(grid.axes),
            probe=Probe(grid.axes, list(grid.statistics), partial(_still_free, setting)),
        )

    def more_for_no_more(self, name: str, cost: str) -> Iterator[Finding]:
        """An option whose cheapest build outdoes every build of a rival."""
        say, price, options = self.say, self.mean(cost), self.grid.axes[name]
        chosen = self.positions[list(self.grid.axes).index(name)]
        builds = {
            option: found
            for at, option in enumerate(options)
            if (found := np.flatnonzero(self.allowed & (chosen == at)).tolist())
        }
        for (winner, rival), benefit in product(permutations(builds, 2), self.benefits):
            gain = self.mean(benefit)
            cheap = min(builds[winner], key=lambda at: (price[at], -gain[at]))
            best = min(builds[rival], key=lambda at: (-gain[at], price[at]))
            outdoes = gain[cheap] > gain[best] + noise(self.grid)
            if not (outdoes and price[cheap] <= price[builds[rival]].min() < price[best]):
                continue
            extras = say.situation({n: v for n, v in self.unlike(cheap, 0).items() if n != name})
            rivals = f"no {'build with ' * say.is_bare(name)}{say.pick(name, rival)}"
            text = (
                f"{say.pick(name, winner)}{f' with {extras}' * bool(extras)} gets "
                f"{say.outcome(benefit)} to {say.value(benefit, gain[cheap])} for "
                f"{say.price(cost, price[cheap])}; {rivals} costs less, and "
                f"the best reaches {say.value(benefit, gain[best])} for "
                f"{say.number(cost, price[best])}"
            )
            size = 0.8 * (1 - max(price[cheap], 0) / max(price[best], SAME))
            shown = self.both(cheap, best)
            yield self._found(
                benefit, size, text, shown, name, {("too good", name, winner)}, {(name, rival)}
            )
