"""The smallest edit that removes a finding, proven by running the search again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from oddsmith.analysis.edits import differing_lines
from oddsmith.analysis.findings.finding import Edit, Finding
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.fixes.proof import Proof
from oddsmith.analysis.fixes.search import EditSearch
from oddsmith.analysis.scout import EFFORT
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import counted, listed
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_MOST_PROOFS = 3


@dataclass(frozen=True)
class Fix:
    """Without an edit, its advice says what was tried."""

    advice: str
    edit: Edit = field(default_factory=dict)
    side_effects: Sequence[str] = ()

    def plain(self, scenario: Scenario) -> dict[str, Any] | None:
        """As `--set` takes it."""
        return scenario.plain(self.edit) or None


def fix_for(finding: Finding, inspection: Inspection) -> Fix:
    scenario, method = inspection.book.scenario(finding.scenario.name), inspection.method
    if name := finding.reading:
        label = scenario.settings[name].label
        words = Wording(scenario).option(name, scenario.values[name])
        edit: Edit = {name: scenario.values[name]}
        if not Proof(inspection, scenario.name, edit).objection(finding):
            return Fix(f"Write down that “{label}” is “{words}”, as it is read here.", edit)
    if not finding.probe:
        return Fix("No fix was tried, as this takes a new rule and not a new number.")
    effort = EFFORT // 6 if scenario.shipped_in else EFFORT
    search = EditSearch(scenario, finding.probe, method, effort)
    objections = []
    for edit in chain(
        islice(_promising(finding, search), _MOST_PROOFS),
        islice(search.blunt_edits(), _MOST_PROOFS),
    ):
        proof = Proof(inspection, scenario.name, edit)
        if objection := proof.objection(finding):
            objections.append(f" Changing {edit_told(scenario, edit)} {objection}.")
            continue
        advice = f"Change {edit_told(scenario, edit)}.{_effect(finding, proof)}"
        return Fix(advice, edit, list(proof.side_effects()))
    if not search.tried:
        return Fix("No fix was found: no knob, cell or formula that was tried bears on it.")
    knobs = listed(sorted(search.knobs)) if len(search.knobs) < 5 else f"{len(search.knobs)} knobs"
    return Fix(
        f"No fix was found in {counted(search.tried, 'edit')} to {knobs}.{''.join(objections[:1])}"
    )


def _promising(finding: Finding, search: EditSearch) -> Iterator[Edit]:
    hints = finding.hints(search.scenario, search.method) if finding.hints else ()
    yield from filter(search.passes, hints)
    yield from search.edits()


def edit_told(scenario: Scenario, edit: Edit) -> str:
    """The ogre's hit points from 59 to 82."""
    say, told = Wording(scenario), []
    for name, value in edit.items():
        old, new = say.option(name, scenario.values[name]), say.option(name, value)
        old, new = differing_lines(old, new)
        if not isinstance(scenario.settings[name], Amount):
            old, new = f"“{old}”", f"“{new}”"
        told.append(f"“{scenario.settings[name].label}” from {old} to {new}")
    return listed(told)


def _effect(finding: Finding, proof: Proof) -> str:
    """What changes most among the cases that show the flaw."""
    old, new = (each.book.scenario(proof.scenario) for each in (proof.before, proof.after))
    was, now = (survey(x, finding.shown_by, proof.before.method, tolerant=True) for x in (old, new))
    for name in (x for x in (finding.outcome, *old.outcomes) if x in now.statistics):
        moves = np.nan_to_num(np.abs(now.mean(name) - was.mean(name))) - was.error(name)
        if moves.max() > 1e-9:
            at, say = np.unravel_index(moves.argmax(), moves.shape), Wording(old)
            cases = was.values_at(map(int, at)).items()
            mattering = (n for axis, n in enumerate(was.axes) if np.ptp(moves, axis=axis).any())
            where = say.situation({name: dict(cases)[name] for name in mattering})
            before, after = float(was.mean(name)[at]), float(now.mean(name)[at])
            if any((before, after) == (old.values[n], x) for n, x in proof.edit.items()):
                return ""  # the outcome is just the number that was changed
            move = say.move(name, before, after)
            return f" With {where}, that {move}." if where else f" That {move}."
    return ""
