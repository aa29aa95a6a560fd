"""A rule set's findings in a report: the largest for page one, each with its chart and its fix."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from oddsmith.analysis.findings.finding import Finding
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.fixes import Fix, fix_for
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.words import sentence
from oddsmith.reports import blocks, sketches
from oddsmith.reports.blocks import Block, Bullet
from oddsmith.reports.study import Study
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.settings import Amount

_WORTH_PRINTING = 0.1  # any reversal is; the command lists the smaller ones
_MOST_LISTED = 4
_UNNAMED = re.compile(r" (of|in) [\w.]+(?=[,.] )")  # a scenario's name means nothing to a player


class Flaw(NamedTuple):
    size: float
    bullet: Bullet
    verdict: Block | None


def flaws(study: Study, rules: RuleSet, verdicts: int) -> list[Flaw]:
    """Largest first. Only the first so many get a verdict."""
    inspection = Inspection.of(study.book, study.method)
    thorough = len(study.rule_sets) == 1 or not rules.scenarios[0].shipped_in
    subject = rules.scenarios[0].name if len(rules.scenarios) == 1 else rules.name
    found = [
        x
        for x in inspection.causes([subject], thorough)
        if x.size >= _WORTH_PRINTING or x.finding.kind == "reversal"
    ]
    told = []
    for at, cause in enumerate(found[: verdicts + _MOST_LISTED]):
        finding = cause.finding
        bullet = finding.scenario.question, f"{sentence(finding.text)}.{_held(finding)}"
        verdict = flaw_verdict(finding, inspection) if at < verdicts else None
        if verdict and len(study.rule_sets) > 1:
            verdict["lead"] += f" in {rules.title}"
        told.append(Flaw(cause.size, bullet, verdict))
    return told


def _held(finding: Finding) -> str:
    return f" That is with {finding.held}." * bool(finding.held)


def flaw_verdict(finding: Finding, inspection: Inspection) -> Block:
    fix = fix_for(finding, inspection)
    text, _, rest = finding.text.partition(". That ")
    note = f"That {rest}." * bool(rest) + _held(finding)
    for effect in fix.side_effects[:1]:
        note += (
            f" Side effect of the fix: {_UNNAMED.sub('', effect, 1).split('. ')[0].rstrip('.')}."
        )
    advice = fix.advice if fix.edit else "No small edit that was tried removes it."
    figure = _sketch(finding, fix, inspection)
    verdict = blocks.verdict(sentence(finding.noun), f"{text}.", figure, advice, note)
    return verdict | blocks.fix(finding.scenario, fix.edit, fix.side_effects)


def _sketch(finding: Finding, fix: Fix, inspection: Inspection) -> Figure | None:
    if not (finding.outcome and finding.shown_by) or finding.kind == "flat price":
        return None
    scenario, axes = inspection.book.scenario(finding.scenario.name), finding.shown_by
    along = finding.setting and isinstance(scenario.settings[finding.setting], Amount)
    whole = finding.kind in ("lopsided", "bargain", "rip-off")
    if along and finding.probe and not whole:
        axes = finding.probe.axes
    versions = {"Now": scenario}
    if fix.edit and not finding.reading:
        versions["With the fix"] = scenario.changed(fix.edit)
    if finding.reading:
        axes = {name: values for name, values in axes.items() if name != finding.reading}
        other = scenario.changed({finding.reading: finding.shown_by[finding.reading][0]})
        versions = {"Read that way": other, "As read here": scenario}
    grids = {
        title: survey(x, axes, inspection.method, tolerant=True) for title, x in versions.items()
    }
    name = _moved(finding.outcome, list(grids.values()))
    first = next(iter(grids.values()))
    if whole:  # each option, averaged over its opponents or its situations
        grids = {title: x.averaged_over(len(axes) - 1) for title, x in grids.items()}
        return (
            sketches.sketch(grids, name)
            if finding.kind == "lopsided"
            else _one_price(finding, grids)
        )
    if along:
        return sketches.sketch(grids, name)
    # The first of each setting's values make one case, and the second ones its rival.
    count = max(map(len, axes.values()))
    places = [tuple(min(at, len(xs) - 1) for xs in axes.values()) for at in range(count)]
    varied = [each for each in axes if len(axes[each]) > 1]
    labels = [sketches.case_told(first, first.values_at(place), varied) for place in places]
    series = {title: np.array([x.mean(name)[at] for at in places]) for title, x in grids.items()}
    return sketches.bars(labels, series, scenario.outcomes[name])


def _moved(name: str, grids: Sequence[Grid]) -> str:
    """The finding's own outcome, unless the fix moves only another."""
    first, last = grids[0], grids[-1]
    names = [each for each in (name, *first.statistics) if each in last.statistics]
    moved = (x for x in names if not np.allclose(first.mean(x), last.mean(x), equal_nan=True))
    return next(moved, name)


def _one_price(finding: Finding, grids: dict[str, Grid]) -> Figure:
    """The odd one out, beside the options that give most nearly the same."""
    first, value = next(iter(grids.values())), finding.command[2]
    options = list(first.axes[finding.setting])
    own = first.mean(value)[options.index(*finding.options)]
    near = np.argsort(np.abs(first.mean(value) - own), kind="stable")[:4].tolist()
    labels = [
        sketches.case_told(first, {finding.setting: options[at]}, [finding.setting]) for at in near
    ]
    series = {title: grid.mean(finding.outcome)[near] for title, grid in grids.items()}
    return sketches.bars(labels, series, first.scenario.outcomes[finding.outcome])
