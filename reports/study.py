"""Everything that a report is about, worked out once and shared by its sections."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from oddsmith.analysis.audit import audit
from oddsmith.analysis.compare import Comparison, compare
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.method import Method
from oddsmith.analysis.questions import card_questions, chart_questions
from oddsmith.analysis.rank import weightiest_inputs, weightiest_readings
from oddsmith.analysis.verdicts import verdicts
from oddsmith.analysis.windows import within_reach
from oddsmith.analysis.wording import Wording
from oddsmith.sim.model.ruleset import Question, RuleSet
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject

_MOST_GIVEN = 4
_WORTH_PRINTING = 0.1  # any reversal is; the command lists the smaller ones


@dataclass
class Study:
    book: Rulebook
    subjects: Sequence[Subject]
    method: Method  # exact where it can be; its trials are for the sampled points
    paper: str

    @cached_property
    def rule_sets(self) -> list[RuleSet]:
        return self.book.rule_sets(self.subjects)

    @cached_property
    def scenarios(self) -> dict[str, Scenario]:
        return {each.name: each for rules in self.rule_sets for each in rules.scenarios}

    @cached_property
    def baseline(self) -> Rulebook:
        return self.book.unchanged().with_inputs_of(self.book)

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.baseline, self.book, self.subjects, self.method)

    @cached_property
    def audit(self) -> pd.DataFrame:
        return audit(self.rule_sets)

    @cached_property
    def findings(self) -> pd.DataFrame:
        found = verdicts(Inspection.of(self.book, self.method), self.subjects, 0)
        return found[(found["size"] >= _WORTH_PRINTING) | (found["kind"] == "reversal")]

    @cached_property
    def readings(self) -> pd.DataFrame:
        return weightiest_readings(self.rule_sets, self.method)

    @property
    def is_variant(self) -> bool:
        return not self.comparison.edits.empty

    def before(self, scenario: Scenario) -> Scenario | None:
        return self.baseline.scenario(scenario.name) if self.is_variant else None

    def questions(self, rules: RuleSet) -> Sequence[Question]:
        return rules.questions or chart_questions(self._charted[rules.name])

    def card(self, rules: RuleSet) -> Sequence[Question]:
        return rules.card or card_questions(self._charted[rules.name])

    @cached_property
    def _charted(self) -> dict[str, Scenario]:
        roles = ("input", "pick", "knob")
        return {x.name: within_reach(x.scenarios[0], self.method, *roles) for x in self.rule_sets}

    def given(self, scenario: Scenario, outcomes: Sequence[str], varied: Collection[str]) -> str:
        """The inputs that matter most among those that a chart or table holds still."""
        inputs = scenario.with_role("input", "pick")
        others = [name for name in inputs if name not in varied]
        held = [name for name in others if scenario.values[name]]
        if scenario.name not in self.book.own:  # a shipped choice is a catalogue, slow to rank
            held = [name for name in held if isinstance(scenario.settings[name], Amount)]
        if len(others) > _MOST_GIVEN:
            held = weightiest_inputs(scenario, outcomes, held, self.method)
        changed = [name for name in others if name in scenario.changes]
        names = others if len(others) <= _MOST_GIVEN else [*changed, *held[:_MOST_GIVEN]]
        told = Wording(scenario).situation({name: scenario.values[name] for name in names})
        rest = "the other inputs at their defaults" * (len(set(names)) < len(others))
        return f"With {'; '.join(filter(None, [told, rest]))}." if others else ""
