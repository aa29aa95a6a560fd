"""A scenario: a rule, the settings that it reads and the outcomes that it gives."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias, get_type_hints

from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import OddsmithError, at, find
from oddsmith.sim.number import Number, Value, number
from oddsmith.sim.settings import Choice, Setting, Settings

Outcomes: TypeAlias = Mapping[str, Value]
Play: TypeAlias = Callable[[Dice, Any], Outcomes]


@dataclass(frozen=True)
class Outcome:
    label: str
    unit: str = ""
    _: KW_ONLY
    good: bool | None = None  # whether more is good for the character
    cost: bool = False  # something that the player spends
    required: bool = False  # where this is 0, the player's picks are not allowed

    @property
    def yes_no(self) -> bool:
        return self.unit == "chance"


def chance(label: str, *, good: bool | None = None) -> Outcome:
    """A yes-or-no outcome."""
    return Outcome(label, "chance", good=good)


def cost(label: str, unit: str) -> Outcome:
    return Outcome(label, unit, good=False, cost=True)


LEGAL = Outcome("Allowed by the rules", "chance", good=True, required=True)


@dataclass(frozen=True)
class Example:
    """What a document prints. `printed` names outcomes, or values that the rule notes."""

    title: str
    _: KW_ONLY
    settings: Mapping[str, Any] = field(default_factory=dict)
    rolls: Mapping[str, Any] = field(default_factory=dict)
    assumed: Mapping[str, Any] = field(default_factory=dict)  # rolls that another example audits
    printed: Mapping[str, Any] = field(default_factory=dict)
    unstated: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # what it might have meant


@dataclass(frozen=True, repr=False)
class Scenario:
    name: str
    question: str
    settings: Mapping[str, Setting[Any]]
    outcomes: Mapping[str, Outcome]
    rule: Play
    sheet: type[Settings] = Settings
    examples: Sequence[Example] = ()
    changes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Scenario {self.name}: {self.question}>"

    def setting_named(self, name: object) -> str:
        return str(name) if name in self.settings else find("setting", name, self.settings)

    def outcome_named(self, name: object) -> str:
        return find("outcome", name, self.outcomes)

    def changed(self, changes: Mapping[str, Any] | None) -> "Scenario":
        """The same scenario with some settings changed, each one checked."""
        checked: dict[str, Any] = {}
        for typed, raw in (changes or {}).items():
            with at(self.name):
                if (name := self.setting_named(typed)) in checked:
                    raise OddsmithError(f"{name} is set twice")
            with at(name):
                checked[name] = self.settings[name].read(raw)
        return replace(self, changes={**self.changes, **checked}) if changes else self

    def as_printed(self) -> "Scenario":
        """With its knobs as they are, and its inputs back at their defaults."""
        knobs = {n: v for n, v in self.changes.items() if self.settings[n].kind == "knob"}
        return replace(self, changes=knobs)

    @cached_property
    def values(self) -> dict[str, Any]:
        values = {name: setting.default for name, setting in self.settings.items()}
        for name, setting in self.settings.items():
            if isinstance(setting, Choice) and name in self.changes:
                preset = setting.presets.get(self.changes[name], {})
                values |= {n: self.settings[n].read(v) for n, v in preset.items() if n in values}
        return values | dict(self.changes)

    def plain_values(self) -> dict[str, Any]:
        """Every setting, but for the catalogue entries and steps that are unchanged."""
        return {
            name: setting.plain(self.values[name])
            for name, setting in self.settings.items()
            if setting.role not in ("entry", "step") or name in self.changes
        }

    def usual(self, name: str) -> list[Any]:
        return list(self.ranges.get(name) or self.settings[name].usual_values())

    def varied(self, vary: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Check the values of a sweep. None stands for a setting's usual ones."""
        checked: dict[str, list[Any]] = {}
        for typed, raw in vary.items():
            with at(self.name):
                if (name := self.setting_named(typed)) in checked:
                    raise OddsmithError(f"{name} is varied twice")
            with at(name):
                checked[name] = (
                    self.usual(name) if raw is None else self.settings[name].read_many(raw)
                )
        return checked

    def with_role(self, *roles: str) -> list[str]:
        return [name for name, setting in self.settings.items() if setting.role in roles]

    def filled_in(self) -> Any:
        """The sheet of settings that the rule is handed."""
        sheet = self.sheet()
        vars(sheet).update({n: self.settings[n].in_rule(v) for n, v in self.values.items()})
        return sheet

    def play(
        self,
        dice: Dice,
        rolled: Mapping[str, Number] | None = None,
        outcomes: Iterable[str] | None = None,
    ) -> dict[str, Number]:
        """Play the rule once. `rolled` replaces settings with numbers that vary."""
        sheet = self.filled_in()
        vars(sheet).update(rolled or {})
        results = self.rule(dice, sheet)
        if not isinstance(results, Mapping) or results.keys() != self.outcomes.keys():
            raise OddsmithError(f"{self.name} must return a dict of {', '.join(self.outcomes)}")
        return {name: number(results[name]) for name in outcomes or self.outcomes}


def scenario(name: str, /, *examples: Example, **outcomes: Outcome) -> Callable[[Play], Scenario]:
    """Declare `rule(dice, s: YourSettings)` as a scenario. Its docstring is its question."""

    def declare(rule: Play) -> Scenario:
        parameters = list(inspect.signature(rule).parameters)
        sheet = get_type_hints(rule).get(parameters[-1]) if len(parameters) == 2 else None
        if not (isinstance(sheet, type) and issubclass(sheet, Settings)):
            raise OddsmithError(f"{name}: write the rule as def rule(dice, s: YourSettings)")
        if not outcomes:
            raise OddsmithError(f"{name}: declare at least one outcome")
        rule.__qualname__ += ".rule"  # the scenario takes its name, so pickle finds it here
        question = (inspect.getdoc(rule) or name).partition("\n")[0]
        return Scenario(name, question, sheet.declared(), outcomes, rule, sheet, examples)

    return declare
