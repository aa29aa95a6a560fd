"""What differs in the wording of two versions of the rules."""

from collections.abc import Iterator, Sequence

import pandas as pd

from oddsmith.sim.rulebook import Rulebook, Subject
from oddsmith.sim.scenario import Scenario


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
    was, now = _written(old), _written(new)
    for name in {**was, **now}:
        (label, before), (new_label, after) = (
            side.get(name, ("", "(absent)")) for side in (was, now)
        )
        if before != after:
            yield new.name.partition(".")[0], name, new_label or label, before, after


def _written(scenario: Scenario) -> dict[str, tuple[str, str]]:
    return {
        name: (s.label, s.words(scenario.values[name])) for name, s in scenario.settings.items()
    }
