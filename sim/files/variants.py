"""Writes a variant as a rules file."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from oddsmith.sim.errors import plain_name
from oddsmith.sim.files.rules_file import FORMAT
from oddsmith.sim.rulebook import Rulebook
from oddsmith.sim.scenario import Scenario


def variant_text(book: Rulebook, scenario: Scenario, changes: Mapping[str, Any]) -> str:
    """The rulebook's own file, comments and all, with these changes to a scenario written in.

    Knobs go to the whole rule set. Inputs go to this scenario alone, as another may mean
    something else by the same name.
    """
    document = tomlkit.parse(book.text or f"format = {FORMAT}\n")
    section, _, short = (
        (scenario.name, "", "") if scenario.name in book.own else scenario.name.partition(".")
    )
    for name, value in changes.items():
        setting = scenario.settings[name]
        table = _table(document, section)
        if short and (setting.kind == "input" or _spelling(table, short) in table):
            own = _table(table, short)
            table = own if setting.kind == "input" or _spelling(own, name) in own else table
        *heads, last = name.split(".", 1)
        for head in heads if _spelling(table, name) not in table else ():
            table, name = _table(table, head), last
        item = tomlkit.item(setting.plain(setting.read(value)))
        table[_spelling(table, name)] = item
    return tomlkit.dumps(document)


def _spelling(table: Any, name: str) -> str:
    return next((key for key in table if plain_name(key) == plain_name(name)), name)


def _table(parent: Any, name: str) -> Any:
    return parent.setdefault(_spelling(parent, name), tomlkit.table())
