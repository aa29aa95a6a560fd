"""Reruns the search on edited rules, to see that a flaw has gone and nothing worse has come."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from oddsmith.analysis.audit import audit
from oddsmith.analysis.candidates import check_target
from oddsmith.analysis.findings.finding import Edit, Finding
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import counted, sentence
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.scenario import Scenario

_GROWN = 1.1  # a flaw that was there already counts as new once it is this much larger
_MOST_EFFECTS = 3


@dataclass
class Proof:
    before: Inspection
    scenario: str
    edit: Edit
    _moved: dict[str, list[tuple[float, str]]] = field(default_factory=dict, init=False)

    @cached_property
    def _sharing(self) -> list[Scenario]:
        """The scenarios that the edit can reach, its own first."""
        book = self.before.book
        scenario = book.scenario(self.scenario)
        others = list(map(book.scenario, book.own))
        if scenario.shipped_in:
            (rules,) = book.rule_sets([scenario.rule_set])
            others = [x for x in rules.distinct if self.edit.keys() & x.settings.keys()] + others
        return [scenario, *(each for each in others if each.name != scenario.name)]

    @cached_property
    def after(self) -> Inspection:
        book = self.before.book
        scenario = book.scenario(self.scenario)
        for name, value in self.edit.items():
            cell = scenario.settings[name].role == "entry" and not scenario.shipped_in
            alike = list(map(book.scenario, book.own)) if cell else book.reach(scenario.rule_set)
            book = book.changed({name: value}, alike)
        return Inspection(book, self.before.method)

    def objection(self, finding: Finding) -> str:
        """Why the edit will not do, or nothing if it will."""
        try:
            return self.missed_target() or self._flaw_left(finding)
        except OddsmithError:
            return "leaves a rule that cannot be played"

    def missed_target(self) -> str:
        book, method = self.before.book, self.before.method
        names = [*book.own, *(x.name for x in book.reach(book.scenario(self.scenario).rule_set))]
        for target in (each for each in self.before.book.targets if each.scenario in names):
            grids = (check_target(x.book, target, method) for x in (self.before, self.after))
            was, now = (target.goal.miss(grid.mean(target.goal.outcome)) for grid in grids)
            if not (now <= was + SAME)[~np.isnan(was)].all():
                return f"moves away from the target {target.heading}"
        return ""

    def _flaw_left(self, finding: Finding) -> str:
        # A quick look turns most bad edits down. For a shipped rule, the full one is as quick.
        for thorough in (True,) if finding.scenario.shipped_in else (False, True):
            if any(map(finding.is_like, self.after.flaws(self.scenario, thorough))):
                return f"leaves a {finding.noun} elsewhere"
        for new in self._new():
            same_place = (new.scenario.name, new.setting) == (self.scenario, finding.setting)
            if same_place and new.kind == finding.kind == "dominated":
                return "leaves another option dominated"
            if new.kind == "fault" or new.size >= min(finding.size, 1):
                return f"brings a {new.noun} in {new.scenario.name}"
        return ""

    def _new(self) -> Iterator[Finding]:
        """Its own scenario is searched in full, and the others one input at a time."""
        for scenario in self._sharing:
            name, own = scenario.name, scenario.name == self.scenario
            if own or self._moves(scenario):
                for new in self.after.flaws(name, thorough=own):
                    old = (x for x in self.before.flaws(name, thorough=own) if new.is_like(x))
                    if not any(new.size <= _GROWN * each.size for each in old):
                        yield new

    def _moves(self, old: Scenario) -> list[tuple[float, str]]:
        """What changes at a scenario's defaults, each with its size."""
        new, say = self.after.book.scenario(old.name), Wording(old)
        if old.name not in self._moved:
            was, now = (survey(each, {}, self.before.method) for each in (old, new))
            self._moved[old.name] = []
            for name in (name for name in old.outcomes if name in new.outcomes):
                a, b = float(was.mean(name)), float(now.mean(name))
                if abs(a - b) > was.error(name) and say.number(name, a) != say.number(name, b):
                    size = abs(a - b) / max(abs(a), abs(b), 1)
                    self._moved[old.name].append((size, say.move(name, a, b)))
        return self._moved[old.name]

    def side_effects(self) -> Iterator[str]:
        moves: dict[str, tuple[float, str]] = {}
        for scenario in self._sharing:
            for size, move in self._moves(scenario):
                moves.setdefault(move, (-size, scenario.name))
        for move in sorted(moves, key=moves.__getitem__)[:_MOST_EFFECTS]:
            yield f"At the defaults of {moves[move][1]}, it {move}."
        if more := len(list(moves)[_MOST_EFFECTS:]):
            yield f"It moves {counted(more, 'other outcome')} less."
        for new in sorted(self._new(), key=lambda each: -each.size)[:1]:
            yield f"A smaller {new.noun} shows in {new.scenario.name}. {sentence(new.text)}."
        subjects = [each.name for each in self._sharing if each.examples]
        if subjects:
            audits = (audit(x.book.rule_sets(subjects)) for x in (self.before, self.after))
            was, now = (int((each["verdict"] == "contradicts").sum()) for each in audits)
            if now > was:
                yield f"{counted(now - was, 'printed value')} would need rewriting."
