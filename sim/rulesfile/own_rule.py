"""The rule behind a designer's own scenario."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, at, quoted
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.number import number
from oddsmith.sim.language.formula import Formula, parse
from oddsmith.sim.language.kinds import Kind, Kinds, joined
from oddsmith.sim.language.look_up_tables import LookUpTable
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.script import Script, parse_script
from oddsmith.sim.language.script_checks import surely_set
from oddsmith.sim.language.steps import Rounds, Steps
from oddsmith.sim.language.values import Option, as_number, as_test
from oddsmith.sim.language.vocabulary import NONE, Vocabulary
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.outcomes import Outcome, Outcomes
from oddsmith.sim.model.rows import Row, Rows, Shelf, all_rows
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Choice, Rule, Setting, Settings, Switch
from oddsmith.sim.rulesfile.library import Scenarios, kinds_of
from oddsmith.sim.rulesfile.own_settings import own_outcome


@dataclass(frozen=True)
class Step(Rule):
    """A step is a knob, so a variant can change it. The rule reads its formula."""

    _: KW_ONLY
    part: Literal["steps", "start", "each", "rounds"] = "steps"
    name: str = ""

    def in_rule(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Lines(Setting[Script]):
    """A scenario's `play`, which is a knob too."""

    _: KW_ONLY
    outside: Sequence[str] = ()  # the names that it can read
    needed: Sequence[str] = ()  # those that the rest of the scenario reads from it
    calls: Sequence[str] = ()
    file_text: str = ""
    vocabulary: Vocabulary = NONE

    @property
    def allowed(self) -> str:
        return "lines that happen in order"

    def read(self, raw: Any) -> Script:
        script = (
            raw if isinstance(raw, Script) else read_script(raw, self.file_text, self.vocabulary)
        )
        sure = surely_set(script, self.outside, self.calls)
        for name in (name for name in self.needed if name not in sure):
            raise OddsmithError(
                f"{name} is not surely set when play ends. Give it a first value at the top, as "
                f"in {name} = 0"
            )
        return script

    def plain(self, value: Any) -> str:
        return str(value)


def read_script(raw: object, file_text: str, vocabulary: Vocabulary) -> Script:
    """Its lines are numbered as in the file, if they can be found there."""
    if not isinstance(raw, str):
        raise OddsmithError(f"expected lines of text between ''' and ''', not {quoted(raw)}")
    found = file_text.replace("\r\n", "\n").find(raw := raw.replace("\r\n", "\n"))
    first_line = 1 + file_text.replace("\r\n", "\n").count("\n", 0, max(found, 0))
    return parse_script(raw, first_line, vocabulary)


@dataclass(frozen=True)
class OwnRule:
    settings: Mapping[str, Setting[Any]]
    tables: Mapping[str, LookUpTable]
    outcomes: Mapping[str, Mapping[str, Any]]  # what the file says of each
    place: str
    scenarios: Callable[[str], Scenario]
    catalogues: Mapping[str, Catalogue]  # those whose names no other value has taken
    vocabulary: Vocabulary

    def steps(self, values: Mapping[str, Any]) -> Steps:
        parts: dict[str, dict[str, Formula]] = {"steps": {}, "start": {}, "each": {}, "rounds": {}}
        script = None
        for key, setting in self.settings.items():
            if isinstance(setting, Step):
                parts[setting.part][setting.name] = values[key]
            elif isinstance(setting, Lines):
                script = values[key]
        ends = (parts["rounds"].get(key) for key in ("until", "count"))
        rounds = Rounds(parts["start"], parts["each"], *ends) if parts["start"] else None
        return Steps(parts["steps"], rounds, script, self.place)

    def _mentioned(self, steps: Steps) -> dict[str, Catalogue]:
        names = {name for formula in steps.formulas for name in formula.names}
        return {name: each for name, each in self.catalogues.items() if name in names}

    def shelf(self, values: Mapping[str, Any]) -> Shelf:
        """The catalogues that it uses, and those of the scenarios that it calls."""
        steps = self.steps(values)
        calls = dict.fromkeys(name for formula in steps.formulas for name in formula.calls)
        called = [self.scenarios(name).shelf for name in calls]
        return Shelf(self.settings, self._mentioned(steps), called)

    def _columns(self, steps: Steps) -> dict[str, Kind]:
        """The kind of each column that is read. This finds a bad cell in any row."""
        used = Shelf(self.settings, self._mentioned(steps)).catalogues.values()
        kinds: dict[str, Kind] = {}
        for column in dict.fromkeys(x for formula in steps.formulas for x in formula.columns):
            found = [_kind(each, column) for each in used if column in each.columns]
            kinds |= {f".{column}": joined(found)} if found else {}
        return kinds

    def described(self, values: Mapping[str, Any]) -> dict[str, Outcome]:
        """The outcomes, whose kinds follow from the formulas."""
        given: dict[str, Kind] = {
            name: each.words or "number" for name, each in self.tables.items()
        }
        for name, setting in self.settings.items():
            if isinstance(setting, Choice) and not isinstance(setting, Row):
                given[name.lower()] = tuple(setting.options)
            elif isinstance(setting, Switch):
                given[name.lower()] = "yes_no"
        steps = self.steps(values)
        kinds = Kinds(steps, given | self._columns(steps), partial(kinds_of, self.scenarios))
        for formula in steps.formulas:
            kinds.check_words(formula)
        outcomes = {}
        for name, spec in self.outcomes.items():
            with at(f"outcomes: {name}"):
                outcomes[name] = own_outcome(name, spec, kinds.named(name.lower()))
        return outcomes

    def __call__(self, dice: Dice, sheet: Settings) -> Outcomes:
        given: dict[str, Any] = {}
        for name, setting in self.settings.items():
            value = vars(sheet)[name]
            if isinstance(setting, Row | Rows):
                given[name.lower()] = value
            elif isinstance(setting, Choice):
                given[name.lower()] = Option.of_choice(value, setting.options)
            elif not isinstance(setting, Step | Lines):
                given[name.lower()] = number(value)
        given |= {name: table.with_entries(given) for name, table in self.tables.items()}
        steps = self.steps(values := vars(sheet))
        for name, catalogue in self._mentioned(steps).items():  # a variant may mention one more
            given[name] = values[name] if name in values else all_rows(catalogue, values, dice)
        cells = {name: value for name, value in values.items() if name not in self.settings}
        scope = steps.play(Scope(given, dice, "given", Scenarios(self.scenarios, cells)))
        results: dict[str, Any] = {}
        for name, spec in self.outcomes.items():
            with at(place := f"{self.place}: outcomes.{name}"):
                value = scope.names[name.lower()]
                results[name] = value if isinstance(value, Word) else as_number(value)
            if (condition := spec.get("given")) and condition not in self.outcomes:
                holds = scope.result(parse(condition, self.vocabulary), place)
                with at(place):
                    results.setdefault(condition, as_test(holds))
        return results


def _kind(catalogue: Catalogue, column: str) -> Kind:
    if (holds := catalogue.holds(column)) != "words":
        return holds
    return tuple(dict.fromkeys(str(catalogue.cell(row, column)) for row in catalogue.rows))
