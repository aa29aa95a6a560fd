"""A designer's own scenario: `[scenario.NAME]` in a rules file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

from oddsmith.sim import limits
from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import OddsmithError, TooLargeError, at, find, quoted
from oddsmith.sim.files.own_settings import label_for, own_outcome, own_setting
from oddsmith.sim.files.shipped_calls import ShippedRules
from oddsmith.sim.files.toml import keyed, shaped
from oddsmith.sim.files.unread import refuse_unread_slips
from oddsmith.sim.language.formula import Formula, is_name
from oddsmith.sim.language.steps import ROUNDS, Steps
from oddsmith.sim.language.tables import LookUpTable
from oddsmith.sim.language.values import Option, as_number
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
        given: dict[str, Any] = {}
        formulas: dict[str, Formula] = {}
        for name, setting in self.settings.items():
            value = vars(sheet)[name]
            if isinstance(setting, Step):
                formulas[name.lower()] = value
            elif isinstance(setting, Choice):
                given[name.lower()] = Option(str(value), tuple(setting.options))
            else:
                given[name.lower()] = number(value)
        given |= {name: table.with_entries(given) for name, table in self.tables.items()}
        known = Steps(formulas, self.place).play(dice, given, ShippedRules(self.shipped))
        results = {}
        for outcome, step in self.outcomes.items():
            with at(self.place(step)):
                results[outcome] = as_number(known[step])
        return results


def own_scenario(name: str, raw: object, file: str, shipped: Callable[[str], Scenario]) -> Scenario:
    spec, names = keyed(raw, "key", _KEYS), _Names()
    place = partial(_place, f"{file}: scenario.{name}")
    settings: dict[str, Setting[Any]] = {}
    for section, role in _ROLES.items():
        for key, value in names.declared_in(spec, section).items():
            with at(f"{section}.{key}"):
                settings[key] = own_setting(key, value, role)
    tables: dict[str, LookUpTable] = {}
    for key, rows in names.declared_in(spec, "tables").items():
        with at(f"tables.{key}"):
            listed = rows if isinstance(rows, list) else shaped(rows, dict)
            tables[key.lower()] = table = LookUpTable(key, listed)
            for row, entry in table.rows.items():
                described = {
                    "default": entry.exactly(),
                    "description": f"{label_for(key)} for {row}",
                }
                settings[table.setting(row)] = own_setting(key, described, "entry")

    steps = _steps(spec, names)
    formulas = {key.lower(): step.default for key, step in steps.items()}
    Steps(formulas, place).order()  # these raise on a cycle
    Steps(formulas, place).round_order()
    with at("outcomes"):
        outcomes = _outcomes(spec.get("outcomes"), [n for n in names if n not in tables], formulas)
    settings |= steps
    rule = OwnRule(settings, tables, {key: key.lower() for key in outcomes}, place, shipped)
    question = shaped(spec.get("description", f"What does {name.replace('_', ' ')} do?"), str)
    scenario = Scenario(name, question, settings, outcomes, rule)
    with at("examples"):
        examples = [_example(scenario, each) for each in shaped(spec.get("examples", []), list)]
    shown = [*outcomes, *(key for each in examples for key in each.printed)]
    refuse_unread_slips(formulas, names, shown)
    return replace(scenario, examples=examples)


class _Names(list[str]):
    """What formulas can mention, in lower case."""

    def declare(self, *keys: str) -> None:
        for key in keys:
            if not is_name(key):
                raise OddsmithError(
                    f"{quoted(key)} cannot be a name. Use letters, digits and _, starting "
                    "with a letter, and not a word or roll of the language such as d6"
                )
            if key.lower() in self:
                raise OddsmithError(f"{key} is declared twice")
            self.append(key.lower())

    def declared_in(self, spec: Mapping[str, Any], section: str) -> dict[str, Any]:
        with at(section):
            self.declare(*(table := shaped(spec.get(section, {}), dict)))
        return table


def _steps(spec: Mapping[str, Any], names: _Names) -> dict[str, Step]:
    texts = {key: (text, names) for key, text in names.declared_in(spec, "steps").items()}
    if ROUNDS in spec:
        with at(ROUNDS):
            texts |= _rounds(spec[ROUNDS], names)
    if len(texts) > limits.NAMED_STEPS:
        raise TooLargeError(f"a scenario has at most {limits.NAMED_STEPS} steps")
    steps = {}
    for key, (text, visible) in texts.items():
        blank = Step(label_for(key), 0, visible, role="step")
        with at(_written_at(key)):
            steps[key] = replace(blank, default=blank.read(text))
    return steps


def _rounds(raw: object, names: _Names) -> dict[str, tuple[Any, _Names]]:
    """Each formula of the rounds, with the names that it can see."""
    rounds = keyed(raw, "key", ("count", "until", "start", "each"))
    if any(rounds.get(key) in (None, {}) for key in ("count", "start", "each")):
        raise OddsmithError("rounds need a count, values to start with, and steps for each")
    names.declare(ROUNDS)
    start = names.declared_in(rounds, "start")
    between, within = _Names([*names, "round"]), _Names(names)
    with at("each"):
        each, tracked = shaped(rounds["each"], dict), [key.lower() for key in start]
        within.declare("round", *(key for key in each if key.lower() not in tracked))
    return {
        **{f"start.{key}": (text, names) for key, text in start.items()},
        **{f"each.{key}": (text, within) for key, text in each.items()},
        "rounds.count": (rounds["count"], names),
        **({"rounds.until": (rounds["until"], between)} if "until" in rounds else {}),
    }


def _place(scenario: str, key: str) -> str:
    return f"{scenario}: {_written_at(key)}" if key else scenario


def _written_at(key: str) -> str:
    return key if key.startswith("rounds.") else f"rounds.{key}" if "." in key else f"steps.{key}"


def _outcomes(raw: object, names: list[str], formulas: Mapping[str, Formula]) -> dict[str, Outcome]:
    if not raw:
        raise OddsmithError('list the steps to report, as in outcomes = ["damage"]')
    listed = {shaped(key, str): {} for key in raw} if isinstance(raw, list) else shaped(raw, dict)
    outcomes = {}
    for key, spec in listed.items():
        if not formulas and key.lower() not in names:
            raise OddsmithError(
                f"there is no step {quoted(key)}. Steps go in [scenario.NAME.steps]"
            )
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
