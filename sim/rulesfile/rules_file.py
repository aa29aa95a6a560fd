"""Opens a rules file. Every key is checked, and nothing in it is ever run."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from oddsmith.sim.errors import OddsmithError, at, find, plain_name
from oddsmith.sim.language.formula import is_name
from oddsmith.sim.model.contents import Contents, Question
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.targets import KINDS, Goal, Intended, Target
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.rulesfile.catalogues import read_catalogues
from oddsmith.sim.rulesfile.own import Source, own_scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject, holders
from oddsmith.sim.toml import flat, keyed, parse, read_text, shaped, spans
from oddsmith.sim.user_input import read_whole

FORMAT = 1
_CATALOGUE, _INTENDED, _REPORT = "catalogue", "intended", "report"
KEYS = ("title", "format", "scenario", "characters", "ranges", "targets")


def load(path: str | PathLike[str], known: Iterable[Subject] = ()) -> Rulebook:
    """The file may also change the scenarios in `known` that were declared in Python."""
    with at(path):
        return loads(read_text(Path(path)), str(path), known)


def loads(
    text: str, file: str, known: Iterable[Subject] = (), folder: Path | None = None
) -> Rulebook:
    """Its spreadsheets are in `folder`, or else beside `file`."""
    tables = parse(text)
    # First, since a later format may have sections that this one would call misspelt.
    with at("format"):
        if read_whole(_section(tables, "format", FORMAT), 1, 1000) > FORMAT:
            raise OddsmithError("this file needs a newer Oddsmith")
    with at("scenario"):
        own = shaped(_section(tables, "scenario", {}), dict)
    # A scenario may be named catalogue, and then that section holds its changes.
    listed = {} if _CATALOGUE in map(plain_name, own) else _section(tables, _CATALOGUE, {})
    folder = (folder or Path(file).parent).absolute()
    catalogues = read_catalogues(listed, folder)
    book = Rulebook(file=file, text=text, folder=folder, catalogues=catalogues).including(known)
    sections = [*catalogues, *SHIPPED, *book.own, *own]
    tables = keyed(tables, "section", [*KEYS, _CATALOGUE, _INTENDED, _REPORT, *sections])
    contents = {} if _REPORT in map(plain_name, sections) else tables.get(_REPORT, {})
    # So may one be named report, or intended. Its changes are a table, and the marks are a list.
    named_so = _INTENDED in map(plain_name, sections)
    listed = _section(tables, _INTENDED, [])
    marks = [] if named_so and isinstance(listed, dict) else listed
    tables = {name: table for name, table in tables.items() if table is not marks}
    with at("title"):
        book = replace(book, title=shaped(tables.get("title", ""), str))

    book = book.including(_own_scenarios(book, own))

    for name in (x for x in catalogues if x in tables and x not in (*KEYS, *SHIPPED, *book.own)):
        with at(f"[{name}]"):
            cells = flat({f"{name}.{row}": x for row, x in shaped(tables[name], dict).items()})
            book = book.changed(cells, list(map(book.scenario, book.own)))
    # In this order, a rule set's own section overrides the base game's.
    for section in (name for name in (*SHIPPED, *book.own) if name in tables):
        with at(f"[{section}]"):
            book = _with_changes(book, section, shaped(tables[section], dict))
    with at("ranges"):
        book = replace(book, ranges=_ranges(book, tables.get("ranges", {})))
    with at("characters"):
        sheets = shaped(tables.get("characters", {}), dict)
        book = replace(
            book, characters={name: _character(book, name, sheets[name]) for name in sheets}
        )
    with at(_REPORT):
        book = replace(book, contents=_contents(book, contents))
    with at(_INTENDED):
        numbered = enumerate(shaped(marks, list), 1)
        book = replace(book, intended=[_intended(book, n, spec) for n, spec in numbered])
    with at("targets"):
        listed = shaped(tables.get("targets", []), list)
        return replace(book, targets=[_target(book, n, spec) for n, spec in enumerate(listed, 1)])


def _own_scenarios(book: Rulebook, specs: dict[str, Any]) -> list[Scenario]:
    """Each is read when it is first called, since its outcomes tell its caller's."""
    spellings: dict[str, str] = {}
    for name in specs:
        with at(f"scenario.{name}"):
            if plain_name(name) in (*KEYS, *SHIPPED, *map(plain_name, book.own), *spellings):
                raise OddsmithError("that name is taken")
            if not is_name(name.replace("-", "_").replace(" ", "_")):
                raise OddsmithError("name a scenario with letters, digits and _")
            spellings[plain_name(name)] = name
    done: dict[str, Scenario] = {}

    def named(called: str) -> Scenario:
        if (name := spellings.get(plain_name(called))) is None:
            return book.scenario(called)
        if name not in done:
            with at(f"scenario.{name}"):
                callable_ = [*spellings, *map(plain_name, book.own)]
                source = Source(book.file, book.text, callable_, named, book.catalogues)
                done[name] = own_scenario(name, specs[name], source)
        return done[name]

    # A scenario gets the other scenarios from the rulebook that hands it out.
    read = list(map(named, specs))
    return [replace(each, rule=replace(each.rule, scenarios=book.scenario)) for each in read]  # type: ignore[type-var]


def _section(tables: dict[str, Any], name: str, absent: object) -> object:
    return next((value for key, value in tables.items() if plain_name(key) == name), absent)


def _with_changes(book: Rulebook, section: str, table: dict[str, Any]) -> Rulebook:
    scenarios = book.reach(section)
    # A table named after one scenario, such as [tattoo.drain], changes that scenario alone.
    by_name = {each.short_name: each for each in scenarios if each.shipped_in == section}
    alone = {
        key: by_name[name]
        for key, value in table.items()
        if isinstance(value, dict) and (name := plain_name(key)) in by_name
    }
    book = book.changed(flat({key: table[key] for key in table if key not in alone}), scenarios)
    for key, scenario in alone.items():
        book = book.changed(flat(table[key]), [scenario])
    return book


def _ranges(book: Rulebook, raw: object) -> dict[str, dict[str, list[Any]]]:
    ranges: dict[str, dict[str, list[Any]]] = {}
    for section, table in keyed(raw, "rule set", [*SHIPPED, *book.own]).items():
        with at(section):
            for typed, values in flat(shaped(table, dict)).items():
                for scenario, name in holders(typed, book.reach(section)):
                    ranges.setdefault(scenario.name, {}).update(scenario.varied({name: values}))
    return ranges


def _character(book: Rulebook, name: str, raw: object) -> dict[str, Any]:
    with at(name):
        sheet = flat(shaped(raw, dict))
        games = [book.game(section) for section in (*SHIPPED, *book.own)]
        for key in sheet:
            found = holders(key, [each for game in games for each in game])
            if all(each.settings[setting].kind == "knob" for each, setting in found):
                raise OddsmithError(f"{key} is a knob. It belongs in its rule set's section")
        playing = [
            game
            for game in games
            if all(any(each.has_setting(key) for each in game) for key in sheet)
        ]
        if not (sheet and playing):
            raise OddsmithError("give a character some inputs, all from one game")
        for game in playing:
            book.changed(sheet, game)
    return sheet


def _target(book: Rulebook, number: int, raw: object) -> Target:
    with at(f"number {number}"):
        keys = ("scenario", "goal", "title", "character", "settings", "across", "vary", "average")
        spec = keyed(raw, "key", keys)
        if not {"scenario", "goal"} <= spec.keys():
            raise OddsmithError("a target needs a scenario and a goal")
        scenario: Scenario = book.scenario(shaped(spec["scenario"], str))
        character = spec.get("character") and find("character", spec["character"], book.characters)
        settings = flat(shaped(spec.get("settings", {}), dict))
        across, vary, average = (spans(spec.get(key, {})) for key in keys[5:])
        book.played_by(character, scenario).changed(settings)
        for name in settings.keys() & {*across, *vary, *average}:
            raise OddsmithError(f"{name} is both set and varied")
        for name in across.keys() & average.keys():
            raise OddsmithError(f"{name} is in both across and average")
        return Target(
            scenario.name,
            Goal.read(shaped(spec["goal"], str), scenario),
            shaped(spec.get("title", ""), str),
            character or "",
            settings,
            scenario.varied(across),
            scenario.varied(vary),
            scenario.varied(average),
        )


def _contents(book: Rulebook, raw: object) -> Contents:
    contents = Contents.read(raw)
    asked: dict[str, list[Question]] = {"charts": [], "tables": []}
    for part, checked in asked.items():
        for number, question in enumerate(getattr(contents, part), 1):
            with at(f"{part}: number {number}"):
                checked.append(question.checked(book.scenario(question.scenario)))
    with at("sliders"):
        for typed, values in contents.sliders.items():
            *_, (scenario, name) = holders(typed, list(map(book.scenario, book.scenario_names)))
            scenario.varied({name: values})
    return Contents(asked["charts"], asked["tables"], contents.sliders)


def _intended(book: Rulebook, number: int, raw: object) -> Intended:
    with at(f"number {number}"):
        spec = keyed(raw, "key", ("scenario", "kind", "setting", "option", "why"))
        if not {"scenario", "kind"} <= spec.keys():
            raise OddsmithError("give the finding's scenario and its kind")
        scenario = book.scenario(shaped(spec["scenario"], str))
        setting = scenario.setting_named(spec["setting"]) if "setting" in spec else ""
        if "option" in spec and not setting:
            raise OddsmithError("an option needs the setting that it belongs to")
        option = scenario.settings[setting].read(spec["option"]) if "option" in spec else None
        return Intended(scenario.name, find("kind", spec["kind"], KINDS), setting, option)
