"""The Python calls. docs/python.md is their manual.

Wherever they appear: `scenario` is a name or a declared Scenario, `settings` changes knobs and
inputs, `rules` is a rules file, and `character` is one of that file's characters. The options
are `exact`, `trials`, `precision`, `seed`, `workers`, `executor` and `progress`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from oddsmith.analysis import listing, story
from oddsmith.analysis.method import Method, Options
from oddsmith.analysis.rolls import rolls_in_words
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.trials import each_trial
from oddsmith.arguments import (
    Changes,
    Rules,
    Subjects,
    as_names,
    as_settings,
    measuring,
    refuse_both,
    rulebook,
    rulebook_for,
    scenario_in_play,
    with_text,
)
from oddsmith.reports.display import Result
from oddsmith.reports.play import Strategy
from oddsmith.reports.saving import unused
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.rulesfile.expressions import expression_scenario
from oddsmith.sim.rulesfile.rulebook import Subject

if TYPE_CHECKING:
    from oddsmith.reports.explorer import Explorer


def scenarios(*, rules: Rules = None) -> pd.DataFrame:
    """Every scenario, and the question that it answers."""
    return listing.scenario_table(rulebook(rules))


def show(
    scenario: Subject,
    settings: Changes = None,
    *,
    rules: Rules = None,
    character: str | None = None,
) -> pd.DataFrame:
    """A scenario's settings and outcomes."""
    book = rulebook(rules, scenario)
    chosen = book.played_by(character, book.scenario(scenario)).changed(as_settings(settings))
    frame = listing.declaration_table(chosen)
    frame.attrs["rolls"] = rolls_in_words(chosen) if chosen.name in book.own else []
    return with_text(frame, "default")


def run(
    scenario: Subject,
    settings: Changes = None,
    *,
    rules: Rules = None,
    character: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Sample a million trials, or as many as `trials`; or count every case, with `exact=True`."""
    method = Method.read(**options)
    return Result.of(
        scenario_in_play(scenario, settings, rules, character),
        replace(method, exact=bool(method.exact)),
    )


def trials(
    scenario: Subject,
    settings: Changes = None,
    *,
    rules: Rules = None,
    character: str | None = None,
    trials: int = 10_000,
    seed: int | None = None,
) -> pd.DataFrame:
    """The trials themselves, a row each."""
    method = Method.read(trials=trials, seed=seed)
    return each_trial(
        scenario_in_play(scenario, settings, rules, character), method.trials, method.seed
    )


def sweep(
    scenario: Subject,
    vary: Mapping[str, Any] | Sequence[str] | None = None,
    settings: Changes = None,
    *,
    outcomes: str | Sequence[str] | None = None,
    rules: Rules = None,
    character: str | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A tidy row for each outcome at each combination of the varied settings."""
    chosen = scenario_in_play(scenario, settings, rules, character)
    names = chosen.outcomes_named(as_names(outcomes))
    if not (axes := chosen.varied(as_settings(vary) or chosen.ranges)):
        raise OddsmithError("name a setting to vary, as in force=1..12")
    refuse_both(chosen, settings, axes)
    with measuring(options) as method:
        return survey(chosen, axes, method, names).frame()


def odds(
    *expressions: str, settings: Changes = None, rules: Rules = None, **options: Unpack[Options]
) -> Result:
    """The odds of expressions such as "2d6 + 1 >= 8". `settings` gives values to their names."""
    texts = [str(text) for each in expressions for text in np.ravel(each)]
    question = expression_scenario(texts, as_settings(settings), rulebook(rules))
    return Result.of(question, Method.read(**options))


def explain(
    scenario: Subject,
    settings: Changes = None,
    *,
    rolls: Changes = None,
    printed: bool = False,
    seed: int | str | None = None,
    rules: Rules = None,
    character: str | None = None,
) -> pd.DataFrame:
    """One trial, step by step. `rolls` fixes rolls by name; `printed` uses the worked example's."""
    chosen = scenario_in_play(scenario, settings, rules, character)
    chosen, given = story.worked_example(chosen) if printed else (chosen, {})
    return story.story(chosen, given | as_settings(rolls), Method.read(seed=seed).seed)


def strategy(
    scenario: Subject,
    settings: Changes = None,
    *,
    rules: Rules = None,
    character: str | None = None,
) -> Strategy:
    """The best play of a scenario's choices, its rules of thumb, and what each option adds."""
    return Strategy(scenario_in_play(scenario, settings, rules, character))


def report(
    rule_sets: Subjects = None,
    output: str | PathLike[str] | None = None,
    settings: Changes = None,
    *,
    rules: Rules = None,
    paper: str = "a4",
    **options: Unpack[Options],
) -> Path:
    """Write the report for the playtest group: to `output`, a .pdf or .html, or else a new PDF."""
    from oddsmith.reports.document import write_report

    book, subjects = rulebook_for(rules, rule_sets, settings)
    path = unused(Path("report.pdf")) if output is None else Path(output)
    return write_report(book, subjects, path, paper, Method.read(**options))


def explore(
    scenario: Subject,
    settings: Changes = None,
    *,
    outcome: str | None = None,
    across: str | None = None,
    rules: Rules = None,
) -> "Explorer":
    """Notebook controls for every setting, which draw the variant over the baseline."""
    from oddsmith.reports.explorer import Explorer

    book = rulebook(rules, scenario)
    chosen = book.scenario(scenario)
    return Explorer(
        book.overridden(as_settings(settings), [chosen.name]), chosen.name, outcome, across
    )
