"""Everything that a report is about, worked out once and shared by its sections."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from oddsmith.analysis.audit import audit
from oddsmith.analysis.compare import Comparison, compare
from oddsmith.analysis.edits import edits
from oddsmith.analysis.method import Method
from oddsmith.analysis.questions import card_questions, chart_questions, foremost, variable
from oddsmith.analysis.rank import weightiest_readings, weightiest_settings
from oddsmith.analysis.windows import within_reach
from oddsmith.analysis.wording import Wording
from oddsmith.sim.model.contents import Question
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.model.targets import offered
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject

_MOST_GIVEN = 4
_MOST_WEIGHED = 16


@dataclass
class Study:
    book: Rulebook
    subjects: Sequence[Subject]
    method: Method  # exact where it can be; its trials are for the sampled points
    paper: str
    live: bool = False  # it is for a web page, whose sliders move its charts

    @cached_property
    def in_full(self) -> Method:
        """For the few numbers that a report leads with."""
        return replace(self.method, thinning=1)

    @cached_property
    def pooled(self) -> Method:
        return replace(self.method, pooled=True)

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
    def edits(self) -> pd.DataFrame:
        return edits(self.baseline, self.book, self.subjects)

    @cached_property
    def readings(self) -> pd.DataFrame:
        return weightiest_readings(self.rule_sets, self.method)

    @property
    def is_variant(self) -> bool:
        return not self.edits.empty

    def before(self, scenario: Scenario) -> Scenario | None:
        return self.baseline.scenario(scenario.name) if self.is_variant else None

    @property
    def is_short(self) -> bool:
        """Whether it is about one scenario."""
        return len(self.scenarios) == 1

    def questions(self, rules: RuleSet) -> Sequence[Question]:
        if rules.contents.charts:
            return rules.contents.charts
        return chart_questions(self.charted(rules), self.weighty(self.charted(rules)))

    def card(self, rules: RuleSet) -> Sequence[Question]:
        return rules.contents.tables or card_questions(self.charted(rules))

    def charted(self, rules: RuleSet) -> Scenario:
        if rules.name not in self._charted:
            roles = ("input", "pick", "knob")
            scenario = within_reach(rules.scenarios[0], self.pooled, *roles)
            ranges = {**scenario.ranges, **self._offered(scenario)}
            self._charted[rules.name] = replace(scenario, ranges=ranges)
        return self._charted[rules.name]

    def weighty(self, scenario: Scenario) -> list[str]:
        """What a target offers to change, and then the settings that matter, most first."""
        if scenario.name not in self._weighty:
            names = variable(scenario)[:_MOST_WEIGHED]
            weighty = weightiest_settings(scenario, self.pooled, names)
            self._weighty[scenario.name] = list(dict.fromkeys([*self._offered(scenario), *weighty]))
        return self._weighty[scenario.name]

    def _offered(self, scenario: Scenario) -> dict[str, list[Any]]:
        """The first number that its targets offer to change, and those values."""
        offers = offered(self.book.targets_for(scenario.name, None, {}))
        numbers = [name for name in offers if isinstance(scenario.settings[name], Amount)]
        return {name: sorted(set(offers[name])) for name in numbers[:1]}

    def __post_init__(self) -> None:
        self._charted: dict[str, Scenario] = {}
        self._weighty: dict[str, list[str]] = {}

    def given(self, scenario: Scenario, varied: Collection[str]) -> str:
        """The inputs that matter most among those that a chart or table holds still."""
        inputs = scenario.with_role("input", "pick")
        others = [name for name in inputs if name not in varied]
        held = [name for name in others if scenario.values[name]]
        if len(others) > _MOST_GIVEN:
            first = foremost(scenario) if scenario.shipped_in else self.weighty(scenario)
            held = [x for x in first if x in held and isinstance(scenario.settings[x], Amount)]
        changed = [name for name in others if name in scenario.changes]
        names = others if len(others) <= _MOST_GIVEN else [*changed, *held[:_MOST_GIVEN]]
        told = Wording(scenario).situation({name: scenario.values[name] for name in names})
        rest = "the other inputs at their defaults" * (len(set(names)) < len(others))
        return f"With {'; '.join(filter(None, [told, rest]))}." if others else ""
