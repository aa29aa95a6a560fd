"""Writes a variant as a rules file."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from oddsmith.sim.errors import OddsmithError, plain_name
from oddsmith.sim.language.formula import is_name
from oddsmith.sim.model.catalogue import Catalogue, key_for
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.rulesfile.rules_file import FORMAT, KEYS, loads


def variant_text(book: Rulebook, scenario: Scenario, changes: Mapping[str, Any]) -> str:
    """The rulebook's own file, comments and all, with these changes to a scenario written in.

    Knobs go to the whole rule set, and cells to every scenario. Inputs go to this scenario alone,
    as another may mean something else by the same name.
    """
    document = tomlkit.parse(book.text or f"format = {FORMAT}\n")
    section, short = scenario.rule_set, scenario.shipped_in and scenario.short_name
    shared = book.catalogues.keys() - {*KEYS, *SHIPPED, *map(plain_name, book.own)}
    for name, value in changes.items():
        setting = scenario.settings[name]
        alone = [section, short] if short else [section]
        parts = name.split(".", 1 if name in scenario.own_settings else 2)
        if setting.kind == "knob" and not _holds(document, alone, name):
            alone = [] if parts[0] in shared and len(parts) == 3 else [section]
        plain = setting.plain(setting.read(value))
        if "\n" in str(plain):
            plain = tomlkit.string(f"\n{plain}", multiline=True)
        _write(document, [*alone, *parts], plain)
    return tomlkit.dumps(document)


def rewritten(book: Rulebook, scenario: Scenario, changes: Mapping[str, Any]) -> Rulebook:
    """The rules as that file would give them."""
    text = variant_text(book, scenario, changes)
    return loads(text, book.file, book.declared_in_python, book.folder)


def text_with_spreadsheet(book: Rulebook, given: str, file: str) -> tuple[str, str, list[str]]:
    """The catalogue that a file of this name is for, the rules with `file` as its source, and the
    rows that it lacks, whose changed cells are taken out."""
    reading_it = (name for name, each in book.catalogues.items() if each.file == given)
    name = next(reading_it, None) or key_for(PurePath(given).stem)
    name = name if is_name(name) else f"sheet_{name}"
    if name in book.catalogues and not book.catalogues[name].file:
        raise OddsmithError(f"the rules already list the rows of {name}. Rename the spreadsheet")
    document = tomlkit.parse(book.text)
    _write(document, ["catalogue", name], file)
    rows = Catalogue(name, book.folder / file).rows
    changes = {} if name in book.own else document.get(_spelling(document, name), {})
    gone = [row for row in changes if name in book.catalogues and key_for(row) not in rows]
    for row in gone:
        del changes[row]
    return name, tomlkit.dumps(document), gone


def _spelling(table: Any, name: str) -> str:
    return next((key for key in table if plain_name(key) == plain_name(name)), name)


def _holds(table: Any, path: Sequence[str], name: str) -> bool:
    for key in path:
        table = table.get(_spelling(table, key), {})
    head, _, last = name.partition(".")
    return plain_name(name) in map(plain_name, table) or bool(last and _holds(table, [head], last))


def _write(document: tomlkit.TOMLDocument, path: Sequence[str], value: Any) -> None:
    section, *rest = path
    table: Any = document.setdefault(_spelling(document, section), tomlkit.table())
    while len(rest) > 1:
        if _spelling(table, ".".join(rest)) in table:  # written as one key, in quotes
            rest = [".".join(rest)]
        elif _spelling(table, rest[0]) in table:
            table = table[_spelling(table, rest.pop(0))]
        else:
            break
    if len(rest) > 1 and not isinstance(table, InlineTable):
        # A new [header] would take in any plain keys below it, so the key is dotted.
        table[tomlkit.key(rest)] = value
        return
    for key in reversed(rest[1:]):
        value = tomlkit.inline_table().append(key, value)
    table[_spelling(table, rest[0])] = value
