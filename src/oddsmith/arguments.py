"""What the Python calls share: their arguments, as an analyst may give them."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from oddsmith.analysis.method import Method, Options
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject
from oddsmith.sim.rulesfile.rules_file import load

Rules: TypeAlias = str | PathLike[str] | None
Subjects: TypeAlias = Subject | Sequence[Subject] | None
Changes: TypeAlias = Mapping[str, Any] | None
Spans: TypeAlias = str | Sequence[str] | Changes  # a name alone stands for its usual values


def rulebook(rules: Rules, *subjects: Subject) -> Rulebook:
    return Rulebook().including(subjects) if rules is None else load(rules, subjects)


def rulebook_for(
    rules: Rules, rule_sets: Subjects, settings: Changes
) -> tuple[Rulebook, list[Subject]]:
    subjects = as_names(rule_sets)
    return rulebook(rules, *subjects).overridden(as_settings(settings), subjects), subjects


def scenario_in_play(
    scenario: Subject, settings: Changes, rules: Rules, character: str | None
) -> Scenario:
    book = rulebook(rules, scenario)
    return book.played_by(character, book.scenario(scenario)).changed(as_settings(settings))


def as_names(names: Subjects) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str | Scenario) else list(names)


def as_settings(values: Any) -> dict[str, Any]:
    """From a mapping or a pandas row. A name alone stands for its usual values."""
    return dict(values) if hasattr(values, "keys") else dict.fromkeys(as_names(values))


@contextmanager
def measuring(options: Options) -> Iterator[Method]:
    """Whatever was measured, the user hears of any play that a count of rounds cut short."""
    yield (method := Method.read(**options))
    for told in method.meter.cut_off_told():
        warnings.warn(told, stacklevel=4)


def refuse_both(scenario: Scenario, settings: Changes, varied: Mapping[str, Any]) -> None:
    for name in varied.keys() & map(scenario.setting_named, as_settings(settings)):
        raise OddsmithError(f"{name} is both set and varied")


def with_text(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """A column of several types cannot be saved as Parquet. JSON gets them from `attrs`."""
    frame.attrs["typed"] = {
        name: frame[name].where(frame[name].notna(), None).tolist() for name in columns
    }
    for name, values in frame.attrs["typed"].items():
        frame[name] = [
            x if x is None else str(x).lower() if isinstance(x, bool) else str(x) for x in values
        ]
    return frame
