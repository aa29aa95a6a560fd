"""Reads a designer's own scenario: `[scenario.NAME]` in a rules file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, at, find, quoted
from oddsmith.sim.language.formula import check_name, parse
from oddsmith.sim.language.look_up_tables import LookUpTable
from oddsmith.sim.language.script import with_script
from oddsmith.sim.language.steps import ROUNDS
from oddsmith.sim.language.vocabulary import Vocabulary
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.scenario import Example, Scenario
from oddsmith.sim.model.settings import Role, Setting
from oddsmith.sim.rulesfile.own_rule import Lines, OwnRule, Step, read_script
from oddsmith.sim.rulesfile.own_settings import OUTCOME_KEYS, label_for, own_setting
from oddsmith.sim.rulesfile.unread import refuse_unread_slips
from oddsmith.sim.toml import keyed, shaped

_ROLES: dict[str, Role] = {
    "inputs": "input",
    "picks": "pick",
    "knobs": "knob",
    "readings": "reading",
}
_KEYS = ("description", *_ROLES, "steps", "play", "outcomes", "tables", "rounds", "examples")
_STEP_LABELS = {
    "steps": "{}",
    "start": "{} at the start",
    "each": "{} each round",
    "rounds": "Rounds: {}",
}


class Source(NamedTuple):
    """The file that a scenario is in."""

    file: str
    text: str
    names: Sequence[str]  # of its scenarios, as a formula spells them
    scenarios: Callable[[str], Scenario]
    catalogues: Mapping[str, Catalogue]


def own_scenario(name: str, raw: object, source: Source) -> Scenario:
    spec, names = keyed(raw, "key", _KEYS), _Names()
    settings: dict[str, Setting[Any]] = {}
    for section, role in _ROLES.items():
        for key, value in names.declared_in(spec, section).items():
            with at(f"{section}.{key}"):
                settings[key] = own_setting(key, value, role, source.catalogues)
    tables: dict[str, LookUpTable] = {}
    for key, rows in names.declared_in(spec, "tables").items():
        with at(f"tables.{key}"):
            tables[key.lower()] = LookUpTable(
                key, rows if isinstance(rows, list) else shaped(rows, dict)
            )
            settings |= _entries(tables[key.lower()])

    steps, rounds = names.declared_in(spec, "steps"), _rounds(spec, names)
    vocabulary = _vocabulary(spec, [*names, *rounds.get("each", ())], tables, source)
    with at("play"):
        script = read_script(spec["play"], source.text, vocabulary) if "play" in spec else None
    sets = script.sets if script else []
    whole = {x: rows for x, rows in source.catalogues.items() if x not in (*names, *sets)}
    outside = [*names, *whole]
    names += [each for each in sets if each not in names]
    visible = _Names([*names, *whole])
    settings |= (formulas := _steps(steps, rounds, visible, source.names, vocabulary))
    with at("outcomes"):
        outcomes = _outcomes(
            spec.get("outcomes"), [n for n in names if n not in tables], source, vocabulary
        )
    conditions = [parse(each.get("given", "0"), vocabulary) for each in outcomes.values()]
    shown = [*map(str.lower, outcomes), *(name for each in conditions for name in each.names)]
    if script:
        read = {*shown, *(n for step in formulas.values() for n in step.default.names)}
        with at("play"):
            if "play" in settings:
                raise OddsmithError("a setting or a step has that name too")
            settings["play"] = Lines(
                "Play",
                script,
                role="step",
                outside=outside,
                needed=[each for each in script.sets if each in read],
                calls=source.names,
                file_text=source.text,
                vocabulary=vocabulary,
            )

    place = f"{source.file}: scenario.{name}"
    rule = OwnRule(settings, tables, outcomes, place, source.scenarios, whole, vocabulary)
    defaults = {key: setting.default for key, setting in settings.items()}
    rule.steps(defaults).order()  # this raises on a cycle
    question = shaped(spec.get("description", f"What does {name.replace('_', ' ')} do?"), str)
    declared = rule.described(defaults)
    scenario = Scenario(name, question, settings, declared, rule, shelf=rule.shelf(defaults))
    with at("examples"):
        examples = [_example(scenario, each) for each in shaped(spec.get("examples", []), list)]
    shown += [key for each in examples for key in each.printed]
    refuse_unread_slips(rule.steps(defaults), names, shown)
    return replace(scenario, examples=examples)


def _vocabulary(
    spec: Mapping[str, Any], names: list[str], tables: Mapping[str, Any], source: Source
) -> Vocabulary:
    columns = [column for each in source.catalogues.values() for column in each.columns]
    declared = frozenset(map(str.lower, [*names, *source.catalogues]))
    return with_script(
        Vocabulary(frozenset(columns), frozenset(tables), declared), str(spec.get("play"))
    )


class _Names(list[str]):
    """What formulas can mention, in lower case."""

    def declare(self, *keys: str) -> None:
        for key in keys:
            if check_name(key) in self:
                raise OddsmithError(f"{key} is declared twice")
            self.append(key.lower())

    def declared_in(self, spec: Mapping[str, Any], section: str) -> dict[str, Any]:
        with at(section):
            self.declare(*(table := shaped(spec.get(section, {}), dict)))
        return table


def _entries(table: LookUpTable) -> dict[str, Setting[Any]]:
    entries = {}
    for row, entry in table.numbers.items():
        described = {
            "default": entry.exactly(),
            "description": f"{label_for(table.name)} for {row}",
        }
        entries[table.setting(row)] = own_setting(table.name, described, "entry")
    return entries


def _rounds(spec: Mapping[str, Any], names: _Names) -> dict[str, Any]:
    if ROUNDS not in spec:
        return {}
    with at(ROUNDS):
        rounds = keyed(spec[ROUNDS], "key", ("count", "until", "start", "each"))
        if not (rounds.get("start") and rounds.get("each")):
            raise OddsmithError("rounds need values to start with, and steps for each")
        if not rounds.keys() & {"count", "until"}:
            raise OddsmithError(
                "rounds need an until or a count, straight under [scenario.NAME.rounds]"
            )
        names.declare(ROUNDS)
        names.declared_in(rounds, "start")
    return rounds


def _steps(
    steps: Mapping[str, Any],
    rounds: Mapping[str, Any],
    names: _Names,
    calls: Sequence[str],
    vocabulary: Vocabulary,
) -> dict[str, Step]:
    """Each formula, under the name that a variant changes it by."""
    start, within = rounds.get("start", {}), _Names(names)
    with at("rounds: each"):
        each, tracked = shaped(rounds.get("each", {}), dict), [key.lower() for key in start]
        if rounds:
            within.declare("round", *(key for key in each if key.lower() not in tracked))
    parts: list[tuple[Any, Mapping[str, Any], list[str]]] = [
        ("steps", steps, names),
        ("start", start, names),
        ("each", each, within),
        ("rounds", {key: rounds[key] for key in ["count"] if key in rounds}, names),
        ("rounds", {key: rounds[key] for key in ["until"] if key in rounds}, [*names, "round"]),
    ]
    if sum(len(texts) for _, texts, _ in parts) > limits.NAMED_STEPS:
        raise TooLargeError(f"a scenario has at most {limits.NAMED_STEPS} steps")
    found = {}
    for part, texts, visible in parts:
        for name, text in texts.items():
            label = _STEP_LABELS[part].format(label_for(name))
            blank = Step(
                label, 0, visible, calls, vocabulary, role="step", part=part, name=name.lower()
            )
            with at(f"{part}.{name}" if part in ("steps", "rounds") else f"rounds.{part}.{name}"):
                key = name if part == "steps" else f"{part}.{name}"
                found[key] = replace(blank, default=blank.read(text))
    return found


def _outcomes(
    raw: object, names: list[str], source: Source, vocabulary: Vocabulary
) -> dict[str, dict[str, Any]]:
    if not raw:
        raise OddsmithError('list the steps to report, as in outcomes = ["damage"]')
    listed = {shaped(key, str): {} for key in raw} if isinstance(raw, list) else shaped(raw, dict)
    outcomes = {}
    for key, described in listed.items():
        if not names:
            raise OddsmithError(
                f"there is no step {quoted(key)}. Steps go in [scenario.NAME.steps]"
            )
        step = find("step", key, names)
        with at(key):
            outcomes[key if key.lower() == step else step] = spec = keyed(
                described, "key", OUTCOME_KEYS
            )
            if "given" in spec:
                with at("given"):
                    condition = parse(shaped(spec["given"], str), vocabulary)
                    condition.check_names(names, source.names)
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
