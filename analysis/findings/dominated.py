"""Dominated options: no better than a rival in any way or any situation, and worse in one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from oddsmith.analysis.findings.bargains import fairer_prices
from oddsmith.analysis.findings.finding import (
    Finding,
    Probe,
    directed,
    families,
    faults,
    merits,
    noise,
)
from oddsmith.analysis.grid import Axes, Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import Scout, Sight
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import listed
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario

_MOST_PROBED = 12


def dominated(
    scenario: Scenario, method: Method, effort: int, held: Collection[str]
) -> Iterator[Finding]:
    """`held` names the inputs that the command has fixed."""
    if not directed(scenario):
        return
    contests = [(x, rivals) for x in scenario.with_role("pick") for rivals in families(scenario, x)]
    for name, rivals in contests:
        found: list[Finding] = []
        for there, fixed in [(scenario, held), *_declared_cases(scenario, held)]:
            outcomes = scenario.with_required(directed(scenario))
            scout = Scout([there], outcomes, method, effort // len(contests), fixed, name, rivals)
            claims = list(_Rivals(scout).claims())
            yield from faults(scenario, scout.failures)
            found = max(found, claims, key=_breadth)
            if found and there is scenario:
                break
        yield from found


def _breadth(claims: list[Finding]) -> int:
    return sum(len(next(iter(each.shown_by.values()))) - 1 for each in claims)


def _declared_cases(
    scenario: Scenario, held: Collection[str]
) -> Iterator[tuple[Scenario, Sequence[str]]]:
    """Where a rule names the cases that its document weighs, each is worth a claim of its own."""
    inputs = [name for name in scenario.with_role("input") if name not in held]
    cases = scenario.varied({n: xs for n in inputs if (xs := scenario.settings[n].cases)})
    for name, values in cases.items():
        free = cases.keys() - {name}
        for value in values:
            there = replace(scenario.changed({name: value}), ranges={**scenario.ranges, **cases})
            yield there, [each for each in scenario.settings if each not in free]


def dominance_probe(scenario: Scenario, shown: Axes, losers: Collection[Any]) -> Probe:
    """The first axis has the options. A loser is mended once none is better in every way."""

    def left(grid: Grid) -> float:
        options = list(next(iter(grid.axes.values())))
        found = np.nan_to_num(merits(grid).reshape(-1, len(options)))
        sizes, total = np.maximum(np.abs(found).max(axis=1, keepdims=True), 1), 0.0
        for at in map(options.index, losers):
            leads = found - found[:, [at]]
            beats = (leads.min(axis=0) > -noise(grid)) & (leads.max(axis=0) > noise(grid))
            total += (1 + (leads / sizes).sum(axis=0))[beats & grid.allowed().ravel()].sum()
        return total

    return Probe(shown, scenario.with_required(directed(scenario)), left)


@dataclass
class Leads:
    """How a scout's options do against each other, in all that it has tried."""

    scout: Scout

    def __post_init__(self) -> None:
        signs = directed(self.scout.scenario)
        self.signs = np.array([signs.get(name, 0) for name in self.scout.outcomes])

    def lead(self, winner: int, loser: int) -> Array:
        """By outcome and situation. It is NaN where the loser cannot be picked at all."""
        sight = self.scout.sight
        lead = (sight.means[winner] - sight.means[loser]) * self.signs[:, None]
        lead = np.where(np.abs(lead) > SAME, lead, 0)
        return np.where(sight.allowed[loser], np.where(sight.allowed[winner], lead, -1), np.nan)

    def _error(self, winner: int, loser: int) -> Array:
        return self.scout.sight.errors[[winner, loser]].max(axis=0)

    def _beats(self, winner: int, loser: int) -> bool:
        lead = self.lead(winner, loser)
        return not (lead < 0).any() and bool((lead > self._error(winner, loser)).any())

    def proven(self, pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """Those in which the first still beats the second, after a hunt for a case against it."""
        self.scout.begin()
        possible = [pair for pair in pairs if not (self.lead(*pair) < 0).any()]

        def upsets(sight: Sight) -> Array:
            # A claim is likeliest to break where it is closest, so look there.
            leads = [self.lead(*pair)[self.signs != 0] for pair in possible if self._beats(*pair)]
            rows = np.vstack([np.zeros(sight.allowed.shape[1]), *leads])
            return 1 / (1 + np.nan_to_num(rows, nan=np.inf))

        if possible:
            self.scout.climb(upsets)
        return [pair for pair in possible if self._beats(*pair)]

    @property
    def moving(self) -> int:
        """How many of the outcomes with a direction differ between the options."""
        steps = np.nan_to_num(np.abs(np.diff(self.scout.sight.means, axis=0)))
        return int(((steps.max(axis=(0, 2)) > SAME) & (self.signs != 0)).sum())

    def _shares(self, winner: int, loser: int) -> Array:
        sizes = np.nan_to_num(np.abs(self.scout.sight.means[loser])).max(axis=1)
        lead = self.lead(winner, loser) - self._error(winner, loser)
        return lead / np.maximum(sizes, 1)[:, None]

    def reason(self, winner: int, loser: int) -> tuple[int, bool]:
        """The outcome that it loses on most plainly, and whether it does so everywhere."""
        shares = self._shares(winner, loser)
        least, most = np.nanmin(shares, axis=1), np.nanmax(shares, axis=1)
        return (int(least.argmax()), True) if least.max() > 0 else (int(most.argmax()), False)

    def plainest(self, winner: int, loser: int) -> tuple[str, int, float, float]:
        """The simplest situation that shows a loss, with its outcome and both means."""
        shares = np.nan_to_num(self._shares(winner, loser))
        shows = np.flatnonzero(shares.max(axis=0) >= shares.max() / 4)
        situation = self.scout.simplest(shows, shares.max(axis=0)[shows])
        row = int(shares[:, situation].argmax())
        before, after = self.scout.sight.means[[winner, loser], row, situation]
        return self.scout.outcomes[row], situation, before, after


@dataclass
class _Rivals:
    scout: Scout

    def __post_init__(self) -> None:
        self.scenario, self.say = self.scout.scenario, Wording(self.scout.scenario)
        self.leads = Leads(self.scout)

    def claims(self) -> Iterator[Finding]:
        beaten = defaultdict(list)
        pairs = list(permutations(range(len(self.scout.options)), 2))
        for winner, loser in self.leads.proven(pairs):
            beaten[winner].append(loser)
        told: set[int] = set()
        for winner in sorted(beaten, key=lambda each: -len(beaten[each])):
            by_reason = defaultdict(list)
            for loser in (each for each in beaten[winner] if each not in told):
                by_reason[self.leads.reason(winner, loser)].append(loser)
            told.update(beaten[winner])
            yield from (self._claim(winner, xs, *reason) for reason, xs in by_reason.items())

    def _claim(self, winner: int, losers: list[int], row: int, always: bool) -> Finding:
        scout, say, name = self.scout, self.say, self.scout.along
        outcome, sight = scout.outcomes[row], scout.sight
        leads = np.array([self.leads.lead(winner, loser)[row] for loser in losers])
        place = np.nanargmin(leads.round(9)) if always else np.nanargmax(leads.round(9))
        rival, situation = map(int, np.unravel_index(place, leads.shape))
        ours, theirs = sight.means[[winner, losers[rival]], row, situation]
        options = [scout.options[each] for each in (winner, *losers)]
        best, *others = (say.pick(name, option) for option in options)
        text = (
            f"{listed(others)} {'is' if len(others) == 1 else 'are'} dominated by {best}, which is "
            f"no worse in any way and {'' if always else 'sometimes '}better on "
            f"{say.outcome(outcome)}: {say.value(outcome, ours)} against "
            f"{say.number(outcome, theirs)} at the {'closest' if always else 'widest'}"
        )
        if len(self.scenario.with_role("input", "pick")) > 1:
            text += f". That covers {scout.covered()}"
        inputs = {n: x for n, x in self.scenario.changes.items() if n not in (name, *scout.axes)}
        inputs = {n: x for n, x in inputs.items() if self.scenario.settings[n].kind == "input"}
        shown = {name: options, **{n: [x] for n, x in (inputs | scout.changes(situation)).items()}}
        rivals = list(dict.fromkeys([*options, *scout.options[:_MOST_PROBED]]))
        size = 0.32 + 0.38 * min(abs(ours - theirs) / max(abs(ours), abs(theirs), 1), 1) * always
        return Finding(
            "dominated",
            self.scenario,
            "sampled" if scout.sampled else "exact",
            outcome,
            size,
            text,
            shown_by=shown,
            setting=name,
            options=set(options[1:]),
            causes={(name, option) for option in options[1:]},
            explains={("too good", name, options[0])},
            probe=dominance_probe(self.scenario, {**shown, name: rivals}, options[1:]),
            hints=partial(fairer_prices, name, options),
        )
