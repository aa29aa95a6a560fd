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
from oddsmith.sim.language.kinds import Kind, Kinds
from oddsmith.sim.language.look_up_tables import LookUpTable
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.script import Script, parse_script
from oddsmith.sim.language.script_checks import surely_set
from oddsmith.sim.language.steps import Rounds, Steps
from oddsmith.sim.language.values import Option, as_number
from oddsmith.sim.model.outcomes import Outcome, Outcomes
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

    @property
    def allowed(self) -> str:
        return "lines that happen in order"

    def read(self, raw: Any) -> Script:
        script = raw if isinstance(raw, Script) else read_script(raw, self.file_text)
        sure = surely_set(script, self.outside, self.calls)
        for name in (name for name in self.needed if name not in sure):
            raise OddsmithError(
                f"{name} is not surely set when play ends. Give it a first value at the top, as "
                f"in {name} = 0"
            )
        return script

    def plain(self, value: Any) -> str:
        return str(value)


def read_script(raw: object, file_text: str) -> Script:
    """Its lines are numbered as in the file, if they can be found there."""
    if not isinstance(raw, str):
        raise OddsmithError(f"expected lines of text between ''' and ''', not {quoted(raw)}")
    found = file_text.replace("\r\n", "\n").find(raw := raw.replace("\r\n", "\n"))
    return parse_script(raw, 1 + file_text.replace("\r\n", "\n").count("\n", 0, max(found, 0)))


@dataclass(frozen=True)
class OwnRule:
    settings: Mapping[str, Setting[Any]]
    tables: Mapping[str, LookUpTable]
    outcomes: Mapping[str, Mapping[str, Any]]  # what the file says of each
    place: str
    scenarios: Callable[[str], Scenario]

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

    def described(self, values: Mapping[str, Any]) -> dict[str, Outcome]:
        """The outcomes, whose kinds follow from the formulas."""
        given: dict[str, Kind] = {
            name: each.words or "number" for name, each in self.tables.items()
        }
        for name, setting in self.settings.items():
            if isinstance(setting, Choice):
                given[name.lower()] = tuple(setting.options)
            elif isinstance(setting, Switch):
                given[name.lower()] = "yes_no"
        kinds = Kinds(steps := self.steps(values), given, partial(kinds_of, self.scenarios))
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
            if isinstance(setting, Choice):
                given[name.lower()] = Option.of_choice(value, setting.options)
            elif not isinstance(setting, Step | Lines):
                given[name.lower()] = number(value)
        given |= {name: table.with_entries(given) for name, table in self.tables.items()}
        library = Scenarios(self.scenarios)
        scope = self.steps(vars(sheet)).play(Scope(given, dice, "given", library))
        results: dict[str, Any] = {}
        for name, spec in self.outcomes.items():
            with at(place := f"{self.place}: outcomes.{name}"):
                value = scope.names[name.lower()]
                results[name] = value if isinstance(value, Word) else as_number(value)
            if (condition := spec.get("given")) and condition not in self.outcomes:
                holds = scope.result(parse(condition), place)
                with at(place):
                    results.setdefault(condition, as_number(holds))
        return results
