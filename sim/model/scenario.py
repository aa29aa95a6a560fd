"""A scenario: a rule, the settings that it reads and the outcomes that it gives."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeAlias, get_type_hints, runtime_checkable

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, at, find, plain_name, unknown
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.held import TROUBLE
from oddsmith.sim.graph.nodes import TOP, Node
from oddsmith.sim.graph.number import Number, clip, number
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.outcomes import Outcome, Outcomes
from oddsmith.sim.model.rows import Shelf, WithCells
from oddsmith.sim.model.settings import Choice, Setting, Settings

Play: TypeAlias = Callable[[Any, Any], Outcomes]


@runtime_checkable
class Described(Protocol):
    """A rule whose outcomes follow from its formulas, which a variant may change."""

    def described(self, values: Mapping[str, Any]) -> Mapping[str, Outcome]: ...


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
    """A rule, with the settings that it reads and the outcomes that it gives. See `scenario`."""

    name: str
    question: str
    own_settings: Mapping[str, Setting[Any]]  # all but its catalogues' cells
    declares: Mapping[str, Outcome]
    rule: Play
    sheet: type[Settings] = Settings
    examples: Sequence[Example] = ()
    changes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    shipped_in: str = ""  # its rule set, unless it is a designer's own
    shelf: Shelf = field(default_factory=lambda: Shelf({}, {}))

    @cached_property
    def settings(self) -> Mapping[str, Setting[Any]]:
        """A large catalogue lists only the rows in play, but any of its cells can be looked up."""
        if not self.shelf:
            return self.own_settings
        return WithCells({**self.own_settings, **self.shelf.listed(self.changes)}, self.shelf.knob)

    @property
    def settings_in_play(self) -> list[str]:
        """Without the cells of rows that no input names."""
        return [*self.own_settings, *self.shelf.in_play(self.changes)]

    @property
    def rule_set(self) -> str:
        return self.shipped_in or self.name

    @property
    def short_name(self) -> str:
        """Its name within its rule set."""
        return self.name.removeprefix(f"{self.shipped_in}.")

    @cached_property
    def declared(self) -> Mapping[str, Outcome]:
        """The outcomes as the rule gives them, where a word is one outcome."""
        reworded = any(self._setting(name).role == "step" for name in self.changes)
        if reworded and isinstance(self.rule, Described):
            return self.rule.described(self.values)
        return self.declares

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """Those that have an average. A word gives a chance for each, such as `result.partial`."""
        parts = (outcome.measured(name) for name, outcome in self.declared.items())
        return {name: outcome for part in parts for name, outcome in part.items()}

    def __repr__(self) -> str:
        return f"<Scenario {self.name}: {self.question}>"

    def setting_named(self, name: object) -> str:
        if found := self.has_setting(name):
            return found
        raise unknown("setting", name, self.settings)

    def has_setting(self, typed: object) -> str | None:
        """Its name for a setting, however that was typed."""
        if typed in self.own_settings:
            return str(typed)
        spelled = plain_name(typed)
        for name, setting in self.own_settings.items():
            if spelled in (name.casefold(), setting.cell or None):
                return name
        return self.shelf.knob_named(typed)

    def outcome_named(self, name: object) -> str:
        if len(found := self.outcomes_named([name])) > 1:
            raise OddsmithError(
                f"{name} is a word, so it has no average. Name one, as in {found[0]}"
            )
        return found[0]

    def outcomes_named(self, names: Iterable[object]) -> list[str]:
        """The name of a word stands for the chance of each of its words."""
        found = [find("outcome", name, [*self.outcomes, *self.declared]) for name in names]
        return [key for x in found for key, each in self.outcomes.items() if x in (key, each.of)]

    def changed(self, changes: Mapping[str, Any] | None) -> "Scenario":
        """The same scenario with some settings changed, each one checked."""
        checked: dict[str, Any] = {}
        for typed, raw in (changes or {}).items():
            with at(self.name):
                if (name := self.setting_named(typed)) in checked:
                    raise OddsmithError(f"{name} is set twice")
            with at(name):
                checked[name] = self._setting(name).read(raw)
        return replace(self, changes={**self.changes, **checked}) if changes else self

    def as_printed(self) -> "Scenario":
        """With its knobs as they are, and its inputs back at their defaults."""
        knobs = {n: v for n, v in self.changes.items() if self.settings[n].kind == "knob"}
        return replace(self, changes=knobs)

    @cached_property
    def values(self) -> dict[str, Any]:
        values = {name: setting.default for name, setting in self.own_settings.items()}
        for name, setting in self.own_settings.items():
            if isinstance(setting, Choice) and name in self.changes:
                preset = setting.presets.get(self.changes[name], {})
                values |= {n: self.settings[n].read(v) for n, v in preset.items() if n in values}
        values |= self.changes
        return WithCells(values, self._cell_as_written) if self.shelf else values

    def _cell_as_written(self, name: str) -> Any:
        return self.shelf.knob(name).default

    def plain(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Some settings' values as JSON, TOML or `--set` takes them."""
        return {name: self._setting(name).plain(value) for name, value in values.items()}

    def plain_values(self) -> dict[str, Any]:
        """Every setting, but for the catalogue entries and steps that are unchanged."""
        settings = {name: self._setting(name) for name in self.values}
        return {
            name: setting.plain(self.values[name])
            for name, setting in settings.items()
            if setting.role not in ("entry", "step") or name in self.changes
        }

    def _setting(self, name: str) -> Setting[Any]:
        """Without listing every cell first."""
        return self.own_settings.get(name) or self.shelf.knob(name)

    def usual(self, name: str) -> list[Any]:
        return list(self.ranges.get(name) or self.settings[name].usual_values())

    def varied(self, vary: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Check the values of a sweep. None stands for a setting's usual ones."""
        checked: dict[str, list[Any]] = {}
        for typed, raw in vary.items():
            with at(self.name):
                cells = [] if typed in self.own_settings else self.shelf.cells_like(typed)
                for name in checked.keys() & (names := cells or [self.setting_named(typed)]):
                    raise OddsmithError(f"{name} is varied twice")
            for name in names:
                with at(name):
                    setting = self.settings[name]
                    checked[name] = self.usual(name) if raw is None else setting.read_many(raw)
        return checked

    @property
    def required(self) -> list[str]:
        """The outcomes that say whether the rules allow a case."""
        return [name for name, outcome in self.outcomes.items() if outcome.required]

    def with_required(self, outcomes: Iterable[str]) -> list[str]:
        """These outcomes, and those that say whether the rules allow a case."""
        return list(dict.fromkeys([*outcomes, *self.required]))

    @property
    def costs(self) -> list[str]:
        return [name for name, outcome in self.outcomes.items() if outcome.cost]

    @property
    def benefits(self) -> list[str]:
        """The outcomes of which more is good."""
        return [name for name, each in self.outcomes.items() if each.good and not each.required]

    def with_role(self, *roles: str) -> list[str]:
        return [name for name, setting in self.settings.items() if setting.role in roles]

    def filled_in(self) -> Any:
        """The sheet of settings that the rule is handed."""
        sheet = self.sheet()
        vars(sheet).update({n: self._setting(n).in_rule(v) for n, v in self.values.items()})
        return sheet

    def results(self, dice: Dice, rolled: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Play the rule once. `rolled` replaces settings with numbers that vary."""
        sheet = self.filled_in()
        vars(sheet).update(rolled or {})
        vars(sheet).update(self.shelf.set_out(vars(sheet), dice))
        earlier = len(dice.choices)
        results = self.rule(dice, sheet)
        wanted = dict.fromkeys(
            [*self.declared, *(x.given for x in self.declared.values() if x.given)]
        )
        if not isinstance(results, Mapping) or results.keys() != wanted.keys():
            raise OddsmithError(f"{self.name} must return a dict of {', '.join(wanted)}")
        checked = {name: self._checked(name, value) for name, value in results.items()}
        if dice.plays_best and (own := [x for x in dice.choices[earlier:] if not x.detail.solved]):
            self._play_best(dice, own, checked)
        return checked

    def _play_best(self, dice: Dice, choices: Sequence[Node], results: Mapping[str, Any]) -> None:
        from oddsmith.sim.evaluate.best_play import play_best  # SciPy and LLVM are slow to load

        for choice in (each.detail for each in choices):
            choice.scenario, choice.place = self.name, choice.place or self.name
            with at(choice.place):
                choice.aim = self.outcome_named(choice.aim)
                if choice.aim != (aim := choices[0].detail.aim):
                    raise OddsmithError(
                        f"all of a scenario's choices are made for one outcome, but another names "
                        f"{aim}. For two opponents, write most= on some and least= on the others"
                    )
                if self.outcomes[aim].given:
                    raise OddsmithError(f"{aim} has a given, so it cannot be chosen for")
        value, recorder = self._averaged(aim, results), dice.recorder
        alone = sum(not each.detail.solved for each in dice.choices) == len(choices)
        if alone and recorder.block is TOP:
            value = value.spoiled_by(recorder.value_of(TROUBLE))
        dice.effort += 50 * play_best(choices, value, recorder.block).budget.spent

    def _averaged(self, name: str, results: Mapping[str, Any]) -> Number:
        outcome = self.outcomes[name]
        return results[outcome.of] == outcome.word if outcome.of else results[name]

    def _checked(self, name: str, value: Any) -> Number | Word:
        words = self.declared[name].words if name in self.declared else ()
        with at(f"{self.name}: {name}"):
            if isinstance(value, Word | str) != bool(words):
                raise OddsmithError("an outcome is a word if it declares its words, and only then")
            if not words:
                return number(value)
            word = Word.of(value)
            for each in word.words:
                find("word", each, words)
            return word

    def play(
        self,
        dice: Dice,
        rolled: Mapping[str, Number] | None = None,
        outcomes: Iterable[str] | None = None,
    ) -> dict[str, Number]:
        """The same, as a number for each outcome that has an average."""
        results, numbers = self.results(dice, rolled), dict[str, Number]()
        for name in outcomes or self.outcomes:
            key = name if name in self.outcomes else self.outcome_named(name)
            outcome, value = self.outcomes[key], self._averaged(key, results)
            if outcome.yes_no and value.open:  # a loop hides that it is between 0 and 1
                value = clip(value, 0, 1)
            if outcome.given:
                holds = dice.recorder.finished(number(results[outcome.given]))
                numbers[name] = value.given(holds)
            else:
                numbers[name] = dice.recorder.finished(value)
        return numbers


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
        whole = {key: x for key, x in sheet.members().items() if isinstance(x, Catalogue)}
        shelf = Shelf(settings := sheet.declared(), whole)
        return Scenario(name, question, settings, outcomes, rule, sheet, examples, shelf=shelf)

    return declare
