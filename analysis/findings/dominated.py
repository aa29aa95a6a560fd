"""Dominated options: no better than a rival in any way or any situation, and worse in one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oddsmith.analysis.findings.finding import Finding, faults
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import Scout, Sight
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import listed
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Choice, Switch


def dominated(
    scenario: Scenario, method: Method, effort: int, held: Collection[str]
) -> Iterator[Finding]:
    """`held` names the inputs that the command has fixed."""
    if all(each.good is None or each.required for each in scenario.outcomes.values()):
        return
    families = [
        (n, rivals) for n in scenario.with_role("pick") for rivals in _families(scenario, n)
    ]
    for name, rivals in families:
        found: list[Finding] = []
        for there, fixed in [(scenario, held), *_declared_cases(scenario, held)]:
            outcomes = list(scenario.outcomes)
            scout = Scout([there], outcomes, method, effort // len(families), fixed, name, rivals)
            claims = list(_Rivals(scout).claims())
            yield from faults(scenario, scout.failures)
            found = max(found, claims, key=_breadth)
            if found and there is scenario:
                break
        yield from found


def _breadth(claims: list[Finding]) -> int:
    return sum(len(next(iter(each.shown_by.values()))) - 1 for each in claims)


def _families(scenario: Scenario, name: str) -> list[list[Any]]:
    if isinstance(scenario.settings[name], Switch):
        return [[False, True]]
    families = defaultdict(list)
    if isinstance(setting := scenario.settings[name], Choice):
        for option in scenario.usual(name):
            families[setting.families.get(option)].append(option)
    return [family for family in families.values() if len(family) > 1]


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


@dataclass
class _Rivals:
    scout: Scout

    def __post_init__(self) -> None:
        self.scenario, self.say = self.scout.scenario, Wording(self.scout.scenario)
        outcomes = self.scenario.outcomes
        self.signs = np.array(
            [0 if x.required else {True: 1, False: -1, None: 0}[x.good] for x in outcomes.values()]
        )

    def _lead(self, sight: Sight, winner: int, loser: int) -> Array:
        """By outcome and situation. It is NaN where the loser cannot be picked at all."""
        lead = (sight.means[winner] - sight.means[loser]) * self.signs[:, None]
        lead = np.where(np.abs(lead) > SAME, lead, 0)
        return np.where(sight.allowed[loser], np.where(sight.allowed[winner], lead, -1), np.nan)

    def _beats(self, sight: Sight, winner: int, loser: int) -> bool:
        lead = self._lead(sight, winner, loser)
        noise = np.maximum(sight.errors[winner], sight.errors[loser])
        return not (lead < 0).any() and bool((lead > noise).any())

    def _pairs(self, sight: Sight) -> list[tuple[int, int]]:
        options = range(len(self.scout.options))
        return [(a, b) for a in options for b in options if self._beats(sight, a, b)]

    def claims(self) -> Iterator[Finding]:
        """Each loser is told once, under the rival that beats the most."""

        def upsets(sight: Sight) -> Array:
            """How near each loser comes to leading on each outcome."""
            leads = [self._lead(sight, *pair)[self.signs != 0] for pair in self._pairs(sight)]
            rows = np.vstack([np.zeros(sight.allowed.shape[1]), *leads])
            return 1 / (1 + np.nan_to_num(rows, nan=np.inf))

        self.scout.climb(upsets)
        beaten = defaultdict(list)
        for winner, loser in self._pairs(self.scout.sight):
            beaten[winner].append(loser)
        told: set[int] = set()
        for winner in sorted(beaten, key=lambda each: -len(beaten[each])):
            by_reason = defaultdict(list)
            for loser in (each for each in beaten[winner] if each not in told):
                by_reason[self._reason(winner, loser)].append(loser)
            told.update(beaten[winner])
            yield from (self._claim(winner, xs, *reason) for reason, xs in by_reason.items())

    def _reason(self, winner: int, loser: int) -> tuple[int, bool]:
        """The outcome that it loses on most plainly, and whether it does so everywhere."""
        sight = self.scout.sight
        lead = self._lead(sight, winner, loser) - sight.errors[[winner, loser]].max(axis=0)
        shares = (
            lead / np.maximum(np.nan_to_num(np.abs(sight.means[loser])).max(axis=1), 1)[:, None]
        )
        least, most = np.nanmin(shares, axis=1), np.nanmax(shares, axis=1)
        return (int(least.argmax()), True) if least.max() > 0 else (int(most.argmax()), False)

    def _claim(self, winner: int, losers: list[int], row: int, always: bool) -> Finding:
        scout, say, name = self.scout, self.say, self.scout.along
        outcome, sight = scout.outcomes[row], scout.sight
        leads = np.array([self._lead(sight, winner, loser)[row] for loser in losers])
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
        size = 0.3 + 0.4 * min(abs(ours - theirs) / max(abs(ours), abs(theirs), 1), 1) * always
        causes = {(name, option) for option in options[1:]}
        method = "sampled" if scout.sampled else "exact"
        return Finding("dominated", self.scenario, method, outcome, size, text, shown, causes)
