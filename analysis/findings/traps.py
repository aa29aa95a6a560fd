"""A number that the player picks, where taking more only does harm."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.analysis.findings.dominated import Leads, dominance_probe
from oddsmith.analysis.findings.finding import Finding, directed, faults
from oddsmith.analysis.grid import thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import Scout
from oddsmith.analysis.wording import Wording
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_MOST_VALUES = 13


def traps(
    scenario: Scenario,
    method: Method,
    effort: int,
    held: Collection[str],
    peers: Sequence[Scenario],
) -> Iterator[Finding]:
    """`peers` are the other scenarios of its rules, where the same pick may earn its keep."""
    picks = [x for x in scenario.with_role("pick") if isinstance(scenario.settings[x], Amount)]
    if not (scenario.benefits or len(directed(scenario)) > 1 or not scenario.costs):
        return
    for name in picks if directed(scenario) else ():
        values = thinned(sorted(scenario.usual(name)), _MOST_VALUES)
        pick = _Pick(scenario, name, values, method, effort // len(picks), held)
        wasted = pick.wasted()
        yield from faults(scenario, pick.scout.failures)
        for peer in (each for each in peers if name in each.with_role("pick")):
            if wasted and peer.name != scenario.name:
                wasted = _Pick(peer, name, values, method, 0, held).still(wasted)
        if wasted:
            yield from pick.finding(wasted)


@dataclass
class _Pick:
    scenario: Scenario
    name: str
    values: list[Any]
    method: Method
    effort: int
    held: Collection[str]

    @cached_property
    def scout(self) -> Scout:
        outcomes = self.scenario.with_required(directed(self.scenario))
        return Scout(
            [self.scenario], outcomes, self.method, self.effort, self.held, self.name, self.values
        )

    @cached_property
    def leads(self) -> Leads:
        return Leads(self.scout)

    def wasted(self) -> list[tuple[int, int]]:
        """Each value that the one below it, or the least, is better than in all that was tried."""
        pairs = [(less, more) for more in range(1, len(self.values)) for less in {0, more - 1}]
        return self.leads.proven(sorted(pairs))

    def still(self, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        self.scout.spread()
        # A pair that this scenario never allowed is untried.
        return [pair for pair in pairs if self._no_better(self.leads.lead(*pair))]

    def _no_better(self, lead: Array) -> bool:
        return not (lead < 0).any() and not np.isnan(lead).all()

    def finding(self, pairs: list[tuple[int, int]]) -> Iterator[Finding]:
        say, name, last = Wording(self.scenario), self.name, len(self.values) - 1
        idle = [more for less, more in pairs if less == more - 1]
        cap = next((at for at in range(last) if {*range(at + 1, last + 1)} <= {*idle}), None)
        setting, lone = say.setting(name), False
        if all((0, more) in pairs for more in range(1, last + 1)):
            less, more, size = 0, 1, 0.6
            text = f"raising {setting} above {self._x(0)} is never worth it, up to {self._x(last)}"
        elif self.leads.moving < 2:
            return  # with one thing at stake, too much of it is only a poor choice
        elif cap is not None and self._hurts(cap):
            less, more, size = cap, cap + 1, 0.5 * (last - cap) / last
            text = f"raising {setting} past {self._x(cap)} gains nothing, up to {self._x(last)}"
        elif idle and len(set(idle) - set(range((cap or last) + 1, last + 1))) == 1 and last > 3:
            less, more, size, lone = idle[0] - 1, idle[0], 0.38, True
            text = f"raising {setting} from {self._x(less)} to {self._x(more)} gains nothing"
        else:
            return  # such as every second point, which is plain rounding
        outcome, situation, before, after = self.leads.plainest(less, more)
        changes = self.scout.changes(situation)
        where = f"with {say.situation(changes)}, " if changes else ""
        text += f": {where}{'it' if more == last or lone else 'the first step'} "
        text += f"{say.move(outcome, before, after)}. That covers {self.scout.covered()}"
        shown = {name: [self.values[less], self.values[more]]}
        shown |= {other: [value] for other, value in changes.items()}
        yield Finding(
            "trap",
            self.scenario,
            "sampled" if self.scout.sampled else "exact",
            outcome,
            size,
            text,
            shown_by=shown,
            setting=name,
            causes={("trap", name), ("trap", outcome, self.values[more])},
            explains={frozenset([name])},
            probe=dominance_probe(self.scenario, shown, {self.values[more]}),
        )

    def _hurts(self, less: int) -> bool:
        """Whether taking more costs something that the player spends, or does harm in two ways."""
        lost = [
            (self.leads.lead(at, at + 1) > 0).any(axis=1) for at in (less, len(self.values) - 2)
        ]
        names = [self.scout.outcomes[at] for at in np.flatnonzero(lost[0]).tolist()]
        return any(name in self.scenario.costs for name in names) or lost[1].sum() > 1

    def _x(self, at: int) -> str:
        return Wording(self.scenario).option(self.name, self.values[at])
