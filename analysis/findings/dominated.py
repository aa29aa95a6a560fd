"""Dominated options: no better in any way than a rival, and worse in one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from oddsmith.analysis.findings.finding import SAME, Finding, Merits
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import listed
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.settings import Choice, Switch


def dominated(scenario: Scenario, method: Method) -> Iterator[Finding]:
    if all(each.good is None or each.required for each in scenario.outcomes.values()):
        return
    inputs = {name: scenario.settings[name].cases for name in scenario.with_role("input")}
    cases = scenario.varied({name: values for name, values in inputs.items() if values})
    # Try every situation at once, then those that share one value, and keep the widest claim.
    parts = [{}, *({name: at} for name in cases for at in range(len(cases[name])))]
    for name in scenario.with_role("pick"):
        for rivals in _families(scenario, name):
            grid = survey(scenario, {name: rivals, **cases}, method, tolerant=True)
            if claims := [claim for part in parts for claim in _claims(grid, name, part)]:
                yield max(claims, key=lambda claim: claim[0])[1]


def _families(scenario: Scenario, name: str) -> list[list[Any]]:
    if isinstance(scenario.settings[name], Switch):
        return [[False, True]]
    families = defaultdict(list)
    if isinstance(setting := scenario.settings[name], Choice):
        for option in scenario.usual(name):
            families[setting.families.get(option)].append(option)
    return [family for family in families.values() if len(family) > 1]


def _claims(grid: Grid, name: str, part: dict[str, int]) -> Iterator[tuple[Any, Finding]]:
    """Each option that beats others in this part of the grid, with how much it covers."""
    options, merits = grid.axes[name], Merits(grid)
    where = tuple(part.get(axis, slice(None)) for axis in grid.axes)
    values = merits.values[:, *where].reshape(len(merits.names), len(options), -1)
    allowed = np.all(grid.allowed()[where].reshape(len(options), -1), axis=1)
    scale = np.maximum(np.abs(np.nan_to_num(values)).max(axis=(1, 2)), 1)
    for best in np.flatnonzero(allowed).tolist():
        lead: Any = values[:, [best]] - values
        never_worse = (lead >= -SAME).all(axis=(0, 2))
        always_better = (lead > merits.noise).any(axis=0).all(axis=1)
        if not (beaten := np.flatnonzero(allowed & never_worse & always_better).tolist()):
            continue
        shares = lead[:, beaten].min(axis=2).mean(axis=1) / scale
        at = int((shares + SAME * (lead[:, beaten] > merits.noise).any(axis=(1, 2))).argmax())
        shown = {axis: [xs[part[axis]]] if axis in part else xs for axis, xs in grid.axes.items()}
        shown[name] = [options[each] for each in (best, *beaten)]
        # The closest case, of those in which it leads on this outcome.
        gaps = np.where(lead[at, beaten] > merits.noise, lead[at, beaten], np.inf)
        rival, case = np.unravel_index(gaps.argmin(), gaps.shape)
        ours, theirs = merits.signs[at] * values[at, [best, beaten[rival]], case]
        text = _text(Wording(grid.scenario), shown, merits.names[at], ours, theirs)
        size, cause = 0.3 + 0.4 * min(shares[at], 1), (name, options[best])
        finding = Finding("dominated", grid, merits.names[at], size, text, shown, {cause})
        yield (len(beaten), values.shape[2]), finding


def _text(say: Wording, shown: dict[str, Any], outcome: str, ours: float, theirs: float) -> str:
    (name, options), *cases = shown.items()
    winner, *losers = (say.pick(name, option) for option in options)
    fixed = say.situation({axis: values[0] for axis, values in cases if len(values) == 1})
    spans = [
        f"{say.setting(axis)} of {listed((say.option(axis, x) for x in values), 'or')}"
        for axis, values in cases
        if len(values) > 1
    ]
    setting = listed(filter(None, [fixed, *spans]))
    return (
        f"{f'with {setting}, ' * bool(setting)}{listed(losers)} "
        f"{'is' if len(losers) == 1 else 'are'} dominated by {winner}, which is no worse in any "
        f"way and better on {say.outcome(outcome)}: {say.value(outcome, ours)} against "
        f"{say.number(outcome, theirs)} at the closest"
    )
