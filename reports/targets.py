"""A verdict on each target: whether it is met, every miss, and the number that would meet it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.candidates import Judge, check_target
from oddsmith.analysis.findings.small_edits import editable, small_edits
from oddsmith.analysis.fixes import edit_told
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.tune import Search
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import bare, counted, first_few, listed, span
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block
from oddsmith.reports.sketches import sketch
from oddsmith.reports.study import Study
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.model.targets import Goal, Target, offered

_MOST_NAMED = 6
_MOST_KNOBS = 30


def target_verdicts(study: Study) -> Iterator[Block]:
    """The missed ones first."""
    method = study.in_full
    found = []
    for name, scenario in study.scenarios.items():
        targets = study.book.targets_for(name, None, {})
        grids = [check_target(study.book, each, method) for each in targets]
        missed = [bool(_misses(*each).any()) for each in zip(targets, grids, strict=True)]
        edit, advice = _remedy(study, scenario, targets, grids) if any(missed) else ({}, "")
        for target, grid, miss in zip(targets, grids, missed, strict=True):
            versions = {"Now": grid}
            if miss and edit:
                versions["With the fix"] = check_target(
                    study.book.changed(edit, [scenario]), target, method
                )
            elif study.is_variant:
                versions = {"Before": check_target(study.baseline, target, method), "Now": grid}
            verdict = _verdict(target, versions, advice * miss)
            found.append(verdict | blocks.fix(scenario, edit if miss else {}))
    return iter(sorted(found, key=lambda verdict: verdict["lead"] != "Missed."))


def _misses(target: Target, grid: Grid) -> Any:
    return ~(target.goal.miss(grid.mean(target.goal.outcome)) == 0)


def _verdict(target: Target, versions: dict[str, Grid], advice: str) -> Block:
    grid, name = versions["Now"], target.goal.outcome
    say, outcome = Wording(grid.scenario), grid.scenario.outcomes[name]
    misses, note = _misses(target, grid), ""

    def reach(version: Grid) -> str:
        return span(version.mean(name).min(), version.mean(name).max(), outcome)

    whom = f", for {target.character}" * bool(target.character)
    whom += f", on average over {listed(map(say.setting, target.average))}" * bool(target.average)
    text = (
        target.title.rstrip(".") or f"Keep {say.outcome(name)} {_band(target.goal, outcome)}{whom}"
    )
    if target.across and misses.any():
        places = np.argwhere(misses)
        named = [
            f"{say.situation(grid.values_at(at))} ({bare(grid.mean(name)[*at], outcome)})"
            for at in places
        ]
        note = f"It misses with {first_few(named, _MOST_NAMED)}. "
    if fixed := versions.get("With the fix"):
        advice += f" That gives {reach(fixed)}."
    held = say.held([*target.across, *target.average])
    note += f"{grid.method.capitalize()}{f', with {held}' * bool(held)}."
    figure = sketch(versions, name, (target.goal.low, target.goal.high))
    lead = "Missed." if misses.any() else "Met."
    return blocks.verdict(lead, f"{text}. Now: {reach(grid)}.", figure, advice, note)


def _band(goal: Goal, outcome: Outcome) -> str:
    if np.isinf(goal.low):
        return f"at {bare(round(goal.high, 9), outcome)} or less"
    low = bare(round(goal.low, 9), outcome)
    if np.isinf(goal.high):
        return f"at {low} or more"
    return f"between {low} and {bare(round(goal.high, 9), outcome)}"


def _remedy(
    study: Study, scenario: Scenario, targets: Sequence[Target], grids: Sequence[Grid]
) -> tuple[dict[str, Any], str]:
    """Among the values that the targets offer, or else a small edit to one number."""
    spanned = {name for each in targets for name in (*each.across, *each.average, *each.settings)}
    searches = [scenario.varied(vary)] if (vary := offered(targets)) else []
    if not searches and all(grid.method == "exact" for grid in grids):
        names = [x for x in editable(scenario) if isinstance(scenario.settings[x], Amount)]
        names = [x for x in names if x in scenario.settings_in_play and x not in spanned]
        edits = {x: list(small_edits(scenario.settings[x], scenario.values[x])) for x in names}
        searches = [{name: xs} for name, xs in edits.items() if xs][:_MOST_KNOBS]
    tried = 0
    for axes in (each for each in searches if spanned.isdisjoint(each)):
        judge = Judge(study.book, scenario, axes, targets, {})
        found = Search(judge, study.in_full).run()
        if edit := {name: scenario.settings[name].read(x) for name, x in found.edit.items()}:
            return edit, f"Change {edit_told(scenario, edit)}."
        tried += found.candidates
    return {}, f"None of the {counted(tried, 'edit')} tried meets it." * bool(tried)
