"""The rules in force: those shipped, with a designer's changes and additions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from oddsmith.sim.errors import OddsmithError, find, nearest_names, plain_name, quoted, unknown
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.contents import Contents
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.targets import Intended, Target
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.rulesfile.own_rule import OwnRule

Subject: TypeAlias = str | Scenario
ByScenario: TypeAlias = Mapping[str, Mapping[str, Any]]


@cache
def _shipped() -> dict[str, Scenario]:
    return {each.name: each for rules in SHIPPED.values() for each in rules.scenarios}


@dataclass(frozen=True)
class Rulebook:
    title: str = ""
    file: str = ""
    text: str = ""
    folder: Path = Path()  # where its spreadsheets are
    catalogues: Mapping[str, Catalogue] = field(default_factory=dict)
    own: Mapping[str, Scenario] = field(default_factory=dict)
    changes: ByScenario = field(default_factory=dict)
    ranges: ByScenario = field(default_factory=dict)
    characters: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    targets: Sequence[Target] = ()
    intended: Sequence[Intended] = ()
    contents: Contents = field(default_factory=Contents)
    overrides: Sequence[str] = ()  # the settings changed since the file was read

    @property
    def scenario_names(self) -> list[str]:
        return list({**_shipped(), **self.own})

    @property
    def spreadsheets(self) -> dict[str, bytes]:
        """What each held when it was read, by its name in the rules file."""
        return {each.file: each.content for each in self.catalogues.values() if each.file}

    @property
    def declared_in_python(self) -> list[Scenario]:
        return [each for each in self.own.values() if not isinstance(each.rule, OwnRule)]

    def scenario(self, subject: Subject) -> Scenario:
        if isinstance(subject, Scenario):
            return self.including([subject]).scenario(subject.name)
        name = (
            subject if subject in self.own else self._find("scenario", subject, self.scenario_names)
        )
        found = self.own.get(name) or _shipped()[name]
        if isinstance(found.rule, OwnRule):
            found = replace(found, rule=replace(found.rule, scenarios=self.scenario))
        changes = {**found.changes, **self.changes.get(name, {})}
        return replace(found, changes=changes, ranges=self.ranges.get(name, {}))

    def _find(self, kind: str, name: str, known: Sequence[str]) -> str:
        try:
            return find(kind, name, known)
        except OddsmithError:
            if self.file or nearest_names(name, known):
                raise
            raise OddsmithError(
                f"unknown {kind} {quoted(name)}. `oddsmith list` has the shipped ones, and one of "
                "your own needs --rules FILE"
            ) from None

    def including(self, subjects: Iterable[Subject]) -> "Rulebook":
        """With the scenarios among `subjects` that were declared in Python."""
        declared = {each.name: each for each in subjects if isinstance(each, Scenario)}
        return replace(self, own={**self.own, **declared}) if declared else self

    def rule_sets(self, subjects: Sequence[Subject] = ()) -> list[RuleSet]:
        """The rule sets named, or all of them. One scenario makes a rule set of its own."""
        names = [each.name if isinstance(each, Scenario) else each for each in subjects]
        book = self.including(subjects)
        everything = [name for name, rules in SHIPPED.items() if rules.contents.charts]
        everything += self.own
        known = [*SHIPPED, *book.scenario_names]
        chosen = dict.fromkeys(
            book._find("rule set or scenario", name, known) for name in names or everything
        )
        return [book._rule_set(name) for name in chosen]

    def own_subjects(self, subjects: Sequence[Subject]) -> Sequence[Subject]:
        """Those named, or else the designer's own scenarios and the rule sets that they change."""
        if subjects or not self.own:
            return subjects
        touched = [*self.changes, *self.ranges, *(each.scenario for each in self.targets)]
        shipped = {_shipped()[name].rule_set for name in touched if name not in self.own}
        return [
            *(name for name in SHIPPED if name in shipped and SHIPPED[name].contents.charts),
            *self.own,
        ]

    def _rule_set(self, name: str) -> RuleSet:
        if name in SHIPPED:
            rules = SHIPPED[name]
            scenarios = [self.scenario(each.name) for each in rules.scenarios]
        elif name in self.own:
            scenarios = [self.scenario(name)]
            rules = RuleSet(name, name.replace("_", " ").capitalize(), scenarios)
        else:
            scenarios = [self.scenario(name)]
            rules = SHIPPED[scenarios[0].rule_set]
        contents = self.contents.about(scenarios).over(rules.contents.about(scenarios))
        return replace(rules, scenarios=scenarios, contents=contents)

    def reach(self, section: str) -> list[Scenario]:
        """The scenarios that a section of a rules file speaks for."""
        heirs = [name for name, rules in SHIPPED.items() if rules.base == section]
        return [each for rules in self.rule_sets([section, *heirs]) for each in rules.scenarios]

    def game(self, section: str) -> list[Scenario]:
        """The scenarios that one character could take part in."""
        return self.reach((section in SHIPPED and SHIPPED[section].base) or section)

    def changed(
        self, changes: Mapping[str, Any] | None, scenarios: Sequence[Scenario]
    ) -> "Rulebook":
        """With each change made in every one of the scenarios that has the setting."""
        merged = {name: dict(values) for name, values in self.changes.items()}
        for typed, raw in (changes or {}).items():
            for scenario, name in holders(typed, scenarios):
                value = scenario.changed({name: raw}).changes[name]
                merged.setdefault(scenario.name, {})[name] = value
        return replace(self, changes=merged)

    def overridden(
        self, changes: Mapping[str, Any] | None, subjects: Sequence[Subject]
    ) -> "Rulebook":
        """With the changes that a command or call makes on top of the file."""
        book = self.including(subjects)
        scenarios = [each for rules in book.rule_sets(subjects) for each in rules.scenarios]
        names = [name for typed in changes or {} for _, name in holders(typed, scenarios)]
        return replace(
            book.changed(changes, scenarios),
            overrides=list(dict.fromkeys([*self.overrides, *names])),
        )

    def unchanged(self) -> "Rulebook":
        return replace(self, changes={}, overrides=())

    def with_inputs_of(self, other: "Rulebook") -> "Rulebook":
        """With the inputs that a command set on `other`, so that both face one situation."""
        book = self
        for name in other.changes.keys() & self.scenario_names:
            scenario = self.scenario(name)
            inputs = set(other.overrides) & set(scenario.with_role("input", "pick"))
            book = book.changed(
                {n: v for n, v in other.changes[name].items() if n in inputs}, [scenario]
            )
        return book

    def by_the_book(self) -> "Rulebook":
        """The games' own rules, where a rule set replaces one."""
        book = self.unchanged()
        for rules in SHIPPED.values():
            book = book.changed(rules.book, rules.scenarios)
        return book

    def sheet(self, character: str, scenario: Scenario) -> dict[str, Any]:
        """A character's inputs that bear on a scenario."""
        inputs = {plain_name(name): name for name in scenario.with_role("input", "pick")}
        sheet = self.characters[find("character", character, self.characters)]
        return {
            inputs[plain_name(n)]: value for n, value in sheet.items() if plain_name(n) in inputs
        }

    def played_by(self, character: str | None, scenario: Scenario) -> Scenario:
        if not character:
            return scenario
        if not (sheet := self.sheet(character, scenario)):
            raise OddsmithError(f"{character} has no input that {scenario.name} reads")
        return scenario.changed(sheet)

    def targets_for(
        self, name: str, character: str | None, changes: Mapping[str, Any]
    ) -> list[Target]:
        """A scenario's targets, with what a command sets in place of what they say."""
        fixed = set(map(self.scenario(name).setting_named, changes))
        return [
            replace(
                each,
                character=character or each.character,
                settings={**each.settings, **changes},
                across={n: values for n, values in each.across.items() if n not in fixed},
                vary={n: values for n, values in each.vary.items() if n not in fixed},
                average={n: values for n, values in each.average.items() if n not in fixed},
            )
            for each in self.targets
            if each.scenario == name
        ]

    def cast(self, scenario: Scenario) -> dict[str, Scenario]:
        """The scenario as each character who belongs to its game would play it."""
        game = self.game(scenario.rule_set)
        known = {plain_name(name) for each in game for name in each.own_settings}
        return {
            name: self.played_by(name, scenario)
            for name, sheet in self.characters.items()
            if set(map(plain_name, sheet)) <= known and self.sheet(name, scenario)
        }


def holders(typed: str, scenarios: Sequence[Scenario]) -> list[tuple[Scenario, str]]:
    """The scenarios that have a setting, with its name in each."""
    found = [(each, name) for each in scenarios if (name := each.has_setting(typed))]
    if not found:
        raise unknown(
            "setting", typed, dict.fromkeys(name for each in scenarios for name in each.settings)
        )
    return found
