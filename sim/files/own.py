"""A designer's own scenario: `[scenario.NAME]` in a rules file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

from oddsmith.sim import limits
from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import OddsmithError, TooLargeError, at, find, quoted
from oddsmith.sim.files.own_settings import label_for, own_outcome, own_setting
from oddsmith.sim.files.shipped_calls import play_shipped
from oddsmith.sim.files.toml import keyed, shaped
from oddsmith.sim.language.evaluate import Option, as_number
from oddsmith.sim.language.formula import Formula, is_name
from oddsmith.sim.language.steps import ROUNDS, Steps
from oddsmith.sim.language.tables import LookUpTable
from oddsmith.sim.number import number
from oddsmith.sim.scenario import Example, Outcome, Outcomes, Scenario
from oddsmith.sim.settings import Choice, Role, Rule, Setting, Settings

_ROLES: dict[str, Role] = {
    "inputs": "input",
    "picks": "pick",
    "knobs": "knob",
    "readings": "reading",
}
_KEYS = ("description", *_ROLES, "steps", "outcomes", "tables", "rounds", "examples")


class Step(Rule):
    """A step is a knob, so a variant can change it. The rule reads its formula."""

    def in_rule(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class OwnRule:
    settings: Mapping[str, Setting[Any]]
    tables: Mapping[str, LookUpTable]
    outcomes: Mapping[str, str]  # the step behind each
    place: Callable[[str], str]
    shipped: Callable[[str], Scenario]

    def __call__(self, dice: Dice, sheet: Settings) -> Outcomes:
        given: dict[str, Any] = dict(self.tables)
        formulas: dict[str, Formula] = {}
        for name, setting in self.settings.items():
            value = vars(sheet)[name]
            if isinstance(setting, Step):
                formulas[name.lower()] = value
            elif isinstance(setting, Choice):
                given[name.lower()] = Option(value, tuple(setting.options))
            else:
                given[name.lower()] = number(value)
        known = Steps(formulas, self.place).play(dice, given, partial(play_shipped, self.shipped))
        results = {}
        for outcome, step in self.outcomes.items():
            with at(self.place(step)):
                results[outcome] = as_number(known[step])
        return results


def own_scenario(name: str, raw: object, file: str, shipped: Callable[[str], Scenario]) -> Scenario:
    spec = keyed(raw, "key", _KEYS)
    settings: dict[str, Setting[Any]] = {}
    tables: dict[str, LookUpTable] = {}
    names: list[str] = []

    def entries(section: str, table: object, declare: bool = True) -> dict[str, Any]:
        with at(section):
            for key in shaped(table, dict) if declare else ():
                if not is_name(key):
                    raise OddsmithError(
                        f"{quoted(key)} cannot be a name. Use letters, digits and _, starting "
                        "with a letter, and not a word or roll of the language such as d6"
                    )
                if key.lower() in names:
                    raise OddsmithError(f"{key} is declared twice")
                names.append(key.lower())
            return shaped(table, dict)

    for section, role in _ROLES.items():
        for key, value in entries(section, spec.get(section, {})).items():
            with at(f"{section}.{key}"):
                settings[key] = own_setting(key, value, role)
    for key, rows in entries("tables", spec.get("tables", {})).items():
        with at(f"tables.{key}"):
            tables[key.lower()] = LookUpTable(
                key, rows if isinstance(rows, list) else shaped(rows, dict)
            )

    texts, in_round = dict(entries("steps", spec.get("steps", {}))), []
    if "rounds" in spec:
        with at(ROUNDS):
            rounds = keyed(spec["rounds"], "key", ("count", "until", "start", "each"))
            if not all(rounds.get(key) not in (None, {}) for key in ("count", "start", "each")):
                raise OddsmithError("rounds need a count, values to start with, and steps for each")
            entries(ROUNDS, {ROUNDS: None})
            start, each = entries("start", rounds["start"]), entries("each", rounds["each"], False)
            tracked, outside = [key.lower() for key in start], len(names)
            entries("each", {key: None for key in ("round", *each) if key.lower() not in tracked})
            names, in_round = names[:outside], names[outside:]
        texts |= {f"start.{key}": text for key, text in start.items()}
        texts |= {f"each.{key}": text for key, text in each.items()}
        texts |= {f"rounds.{key}": rounds[key] for key in ("count", "until") if key in rounds}
    if len(texts) > limits.NAMED_STEPS:
        raise TooLargeError(f"a scenario has at most {limits.NAMED_STEPS} steps")

    for key, text in texts.items():
        visible = names + (
            in_round if key.startswith("each.") else ["round"] * (key == "rounds.until")
        )
        with at(_written_at(key)):
            settings[key] = Step(
                label_for(key), Step(key, 0, visible, role="step").read(text), visible, role="step"
            )

    def place(key: str) -> str:
        return f"{file}: scenario.{name}" + (f": {_written_at(key)}" if key else "")

    formulas = {key.lower(): settings[key].default for key in texts}
    Steps(formulas, place).order()
    Steps(formulas, place).round_order()
    with at("outcomes"):
        outcomes = _outcomes(spec.get("outcomes"), [n for n in names if n not in tables], formulas)
    rule = OwnRule(settings, tables, {key: key.lower() for key in outcomes}, place, shipped)
    question = shaped(spec.get("description", f"What does {name.replace('_', ' ')} do?"), str)
    scenario = Scenario(name, question, settings, outcomes, rule)
    with at("examples"):
        examples = [_example(scenario, each) for each in shaped(spec.get("examples", []), list)]
    return Scenario(name, question, settings, outcomes, rule, examples=examples)


def _written_at(key: str) -> str:
    return key if key.startswith("rounds.") else f"rounds.{key}" if "." in key else f"steps.{key}"


def _outcomes(raw: object, names: list[str], formulas: Mapping[str, Formula]) -> dict[str, Outcome]:
    if not raw:
        raise OddsmithError('list the steps to report, as in outcomes = ["damage"]')
    listed = {shaped(key, str): {} for key in raw} if isinstance(raw, list) else shaped(raw, dict)
    outcomes = {}
    for key, spec in listed.items():
        step = find("step", key, names)
        formula = formulas.get(step) or formulas.get(f"each.{step}")
        with at(key):
            name = key if key.lower() == step else step
            outcomes[name] = own_outcome(name, spec, yes_no=bool(formula and formula.is_test))
    return outcomes


def _example(scenario: Scenario, raw: object) -> Example:
    spec = keyed(raw, "key", [each.name for each in fields(Example)])
    title = shaped(spec.pop("title", "Example"), str)
    with at(title):
        example = Example(title, **{key: shaped(table, dict) for key, table in spec.items()})
        if not (example.printed or example.rolls):
            raise OddsmithError("give what it prints, as in printed = { damage = 4 }")
        scenario.changed(example.settings).varied(example.unstated)
    return example
