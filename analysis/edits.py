"""What differs in the wording of two versions of the rules."""

from collections.abc import Iterator, Sequence
from difflib import ndiff

import pandas as pd

from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject


def paired(
    before: Rulebook, after: Rulebook, subjects: Sequence[Subject]
) -> list[tuple[Scenario, Scenario]]:
    """The scenarios that both versions have."""
    return [
        (before.scenario(new.name), new)
        for rules in after.rule_sets(subjects)
        for new in rules.scenarios
        if new.name in before.scenario_names
    ]


def edits(before: Rulebook, after: Rulebook, subjects: Sequence[Subject] = ()) -> pd.DataFrame:
    rows = [row for old, new in paired(before, after, subjects) for row in edits_to(old, new)]
    frame = pd.DataFrame(rows, columns=["rule_set", "setting", "description", "before", "after"])
    return frame.drop_duplicates(["rule_set", "setting", "after"], ignore_index=True)


def edits_to(old: Scenario, new: Scenario) -> Iterator[tuple[str, ...]]:
    names = [*old.own_settings, *new.own_settings, *old.changes, *new.changes]
    for name, before in old.shelf.catalogues.items():
        if (after := new.shelf.catalogues.get(name, before)) is not before:
            yield from _rows_added_or_gone(new.rule_set, before, after)
            names += before.differences(after)
    was, now = _written(old, names), _written(new, names)
    for name in {**was, **now}:
        (label, written), (new_label, rewritten) = (
            side.get(name, ("", "(absent)")) for side in (was, now)
        )
        if written != rewritten:
            yield new.rule_set, name, new_label or label, *differing_lines(written, rewritten)


def _rows_added_or_gone(rule_set: str, old: Catalogue, new: Catalogue) -> Iterator[tuple[str, ...]]:
    for row, label in {**old.labels, **new.labels}.items():
        if (row in old.rows) != (row in new.rows):
            told = ("a row" if row in each.rows else "(absent)" for each in (old, new))
            yield rule_set, f"{new.name}.{row}", label, *told


def differing_lines(before: str, after: str) -> tuple[str, str]:
    """Of a script, only the lines that were edited."""
    if "\n" not in before + after:
        return before, after
    changes = list(ndiff(before.splitlines(), after.splitlines()))
    old, new = ([line[1:].strip() for line in changes if line[0] == sign] for sign in "-+")
    return "; ".join(old) or "(absent)", "; ".join(new) or "(absent)"


def _written(scenario: Scenario, names: Sequence[str]) -> dict[str, tuple[str, str]]:
    settings = {name: scenario.settings[name] for name in names if name in scenario.settings}
    return {name: (s.label, s.words(scenario.values[name])) for name, s in settings.items()}
