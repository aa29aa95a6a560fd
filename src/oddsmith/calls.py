"""The Python calls. docs/python.md is their manual.

Wherever they appear: `scenario` is a name or a declared Scenario, `settings` changes knobs and
inputs, `rules` is a rules file, and `character` is one of that file's characters. The options
are `exact`, `trials`, `precision`, `seed`, `workers`, `executor` and `progress`.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np
import pandas as pd

from oddsmith.analysis import audit, listing, prices, story
from oddsmith.analysis import compare as comparing
from oddsmith.analysis import rank as ranking
from oddsmith.analysis.candidates import Judge
from oddsmith.analysis.compare import Comparison
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.fixes.mending import Mending
from oddsmith.analysis.matchups import matchup_grid, rival_settings
from oddsmith.analysis.method import Method, Options
from oddsmith.analysis.rolls import rolls_in_words
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.trials import each_trial
from oddsmith.analysis.tune import Search
from oddsmith.analysis.tuning import Tuning
from oddsmith.analysis.verdicts import verdicts
from oddsmith.reports.display import Result
from oddsmith.reports.matrices import Matchups
from oddsmith.reports.play import Strategy
from oddsmith.reports.saving import new_rules_file, unused
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Whole
from oddsmith.sim.model.targets import Goal, Target, offered
from oddsmith.sim.rulesfile.expressions import expression_scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject
from oddsmith.sim.rulesfile.rules_file import load
from oddsmith.sim.rulesfile.variants import rewritten

if TYPE_CHECKING:
    from oddsmith.reports.explorer import Explorer

Rules: TypeAlias = str | PathLike[str] | None
Subjects: TypeAlias = Subject | Sequence[Subject] | None
Changes: TypeAlias = Mapping[str, Any] | None
Spans: TypeAlias = str | Sequence[str] | Changes  # a name alone stands for its usual values


def _book(rules: Rules, *subjects: Subject) -> Rulebook:
    return Rulebook().including(subjects) if rules is None else load(rules, subjects)


def _study(rules: Rules, rule_sets: Subjects, settings: Changes) -> tuple[Rulebook, list[Subject]]:
    subjects = _names(rule_sets)
    return _book(rules, *subjects).overridden(_named(settings), subjects), subjects


def _chosen(scenario: Subject, settings: Changes, rules: Rules, character: str | None) -> Scenario:
    book = _book(rules, scenario)
    return book.played_by(character, book.scenario(scenario)).changed(_named(settings))


def _names(names: Subjects) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str | Scenario) else list(names)


def _named(values: Any) -> dict[str, Any]:
    """From a mapping or a pandas row. A name alone stands for its usual values."""
    return dict(values) if hasattr(values, "keys") else dict.fromkeys(_names(values))


@contextmanager
def _measuring(options: Options) -> Iterator[Method]:
    """Whatever was measured, the user hears of any play that a count of rounds cut short."""
    yield (method := Method.read(**options))
    for told in method.meter.cut_off_told():
        warnings.warn(told, stacklevel=4)


def _not_both(scenario: Scenario, settings: Changes, varied: Mapping[str, Any]) -> None:
    for name in varied.keys() & map(scenario.setting_named, _named(settings)):
        raise OddsmithError(f"{name} is both set and varied")


def _as_text(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """A column of several types cannot be saved as Parquet. JSON gets them from `attrs`."""
    frame.attrs["typed"] = {
        name: frame[name].where(frame[name].notna(), None).tolist() for name in columns
    }
    for name, values in frame.attrs["typed"].items():
        frame[name] = [
            x if x is None else str(x).lower() if isinstance(x, bool) else str(x) for x in values
        ]
    return frame


def scenarios(*, rules: Rules = None) -> pd.DataFrame:
    """Every scenario, and the question that it answers."""
    return listing.scenario_table(_book(rules))


def show(
    scenario: Subject,
    settings: Changes = None,
    *,
    rules: Rules = None,
    character: str | None = None,
) -> pd.DataFrame:
    """A scenario's settings and outcomes."""
    book = _book(rules, scenario)
    chosen = book.played_by(character, book.scenario(scenario)).changed(_named(settings))
    frame = listing.declaration_table(chosen)
    frame.attrs["rolls"] = rolls_in_words(chosen) if chosen.name in book.own else []
    return _as_text(frame, "default")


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
        _chosen(scenario, settings, rules, character), replace(method, exact=bool(method.exact))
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
    return each_trial(_chosen(scenario, settings, rules, character), method.trials, method.seed)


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
    chosen = _chosen(scenario, settings, rules, character)
    names = chosen.outcomes_named(_names(outcomes))
    if not (axes := chosen.varied(_named(vary) or chosen.ranges)):
        raise OddsmithError("name a setting to vary, as in force=1..12")
    _not_both(chosen, settings, axes)
    with _measuring(options) as method:
        return survey(chosen, axes, method, names).frame()


def odds(
    *expressions: str, settings: Changes = None, rules: Rules = None, **options: Unpack[Options]
) -> Result:
    """The odds of expressions such as "2d6 + 1 >= 8". `settings` gives values to their names."""
    texts = [str(text) for each in expressions for text in np.ravel(each)]
    question = expression_scenario(texts, _named(settings), _book(rules))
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
    chosen = _chosen(scenario, settings, rules, character)
    chosen, given = story.worked_example(chosen) if printed else (chosen, {})
    return story.story(chosen, given | _named(rolls), Method.read(seed=seed).seed)


def strategy(
    scenario: Subject,
    settings: Changes = None,
    *,
    rules: Rules = None,
    character: str | None = None,
) -> Strategy:
    """The best play of a scenario's choices, its rules of thumb, and what each option adds."""
    return Strategy(_chosen(scenario, settings, rules, character))


def check(
    rule_sets: Subjects = None, settings: Changes = None, *, rules: Rules = None
) -> pd.DataFrame:
    """Every published value, recomputed, with a verdict."""
    book, subjects = _study(rules, rule_sets, settings)
    chosen = book.rule_sets(subjects)
    for each in (each for rules_ in chosen for each in rules_.scenarios):
        for name in set(book.overrides) & set(each.with_role("input", "pick")):
            raise OddsmithError(f"{name} is an input, and each example sets its own. Change a knob")
    return audit.audit(chosen)


def compare(
    first: Rules | Scenario = None,
    second: Rules = None,
    *,
    settings: Changes = None,
    only: Subjects = None,
    rules: Rules = None,
    **options: Unpack[Options],
) -> Comparison:
    """One variant against the shipped rules, or the second against the first.

    Either can be "book" or "shipped". Knobs in `settings` change the variant; inputs change both.
    """
    subjects = _names(only) + ([first] if isinstance(first, Scenario) else [])
    versions = [each for each in (first, second, rules) if isinstance(each, str | PathLike)]
    if len(versions) > 2 or not (versions or _named(settings)):
        raise OddsmithError("compare takes one rules file or two, or some settings to change")
    files = {each: _book(each, *subjects) for each in versions if each not in ("book", "shipped")}
    # The book and the shipped rules are played by a file's characters, and have its scenarios.
    table = next(iter(files.values()), _book(None, *subjects))
    books = {"book": table.by_the_book(), "shipped": table.unchanged(), **files}
    before, after = (books[each] for each in ["shipped", "shipped", *versions][-2:])
    after = replace(after, characters={**before.characters, **after.characters})
    after = after.overridden(_named(settings), subjects)
    before = before.with_inputs_of(after)
    with _measuring(options) as method:
        return comparing.compare(before, after, subjects, method)


def rank(
    scenario: Subject,
    settings: Changes = None,
    *,
    outcomes: str | Sequence[str] | None = None,
    rules: Rules = None,
    character: str | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """What one real step of each setting, or another reading, does to each outcome."""
    chosen = _chosen(scenario, settings, rules, character)
    with _measuring(options) as method:
        moves = ranking.rank(chosen, chosen.outcomes_named(_names(outcomes)), method)
        return _as_text(moves, "now", "to")


def tune(
    scenario: Subject,
    vary: Spans = None,
    targets: str | Sequence[str] | None = None,
    settings: Changes = None,
    *,
    across: Spans = None,
    average: Spans = None,
    maximize: str | None = None,
    minimize: str | None = None,
    output: str | PathLike[str] | None = None,
    rules: Rules = None,
    character: str | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """The smallest edits that meet the targets, or the best choice that does.

    Without `targets` or `vary`, the rules file's targets for the scenario supply them. A target
    holds at each value `across`, on `average` over those. The best is written to `output`.
    """
    if maximize and minimize:
        raise OddsmithError("maximize one outcome or minimize one, not both")
    book, changes = _book(rules, scenario), _named(settings)
    base = book.scenario(scenario)
    span, filed = base.varied(_named(across)), book.targets_for(base.name, character, changes)
    pooled = base.varied(_named(average))
    _not_both(base, changes, span | pooled)
    for each in span.keys() & pooled.keys():
        raise OddsmithError(f"{each} is in both across and average")
    typed = [Target(base.name, Goal.read(text, base)) for text in _names(targets)]
    wanted = [each.spanning(span, pooled) for each in typed or filed]
    # Side effects are told for the character whom the targets are about.
    if not character and len(cast := {each.character for each in wanted}) == 1:
        character = cast.pop()
    chosen = book.played_by(character, base).changed(changes)
    axes = chosen.varied(_named(vary) or offered(filed))
    _not_both(base, changes, axes)
    objective = (name := maximize or minimize) and chosen.outcome_named(name)
    judge = Judge(book, chosen, axes, wanted, span | pooled, objective, 1 if maximize else -1)
    saving = new_rules_file(Path(output), book) if output else nullcontext()
    with saving as save, _measuring(options) as method:
        found = Search(judge, method).run()
        if save and len(found.solutions):
            knobs = {
                n: x
                for n, x in base.changed(changes).changes.items()
                if n in map(base.has_setting, changes) and base.settings[n].kind == "knob"
            }
            save(rewritten(book, base, knobs | found.edit))
        return found


def price(
    scenario: Subject,
    settings: Changes = None,
    *,
    over: str | Mapping[str, Any] | None = None,
    value: str | None = None,
    cost: str | None = None,
    across: Spans = None,
    rules: Rules = None,
    character: str | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """What each option of `over` gives and costs, averaged `across` situations, and a fair price.

    Where the scenario has only one pick, one good outcome or one cost, that need not be named.
    """
    chosen = _chosen(scenario, settings, rules, character)
    over = over or prices.only("what to price", "over", chosen.with_role("pick"))
    value = value or prices.only("what an option gives", "value", chosen.benefits)
    cost = cost or prices.only("what an option costs", "cost", chosen.costs)
    priced, span = chosen.varied(_named(over)), chosen.varied(_named(across))
    if len(priced) > 1:
        raise OddsmithError("price one setting at a time")
    _not_both(chosen, settings, priced | span)
    outcomes = [chosen.outcome_named(value), chosen.outcome_named(cost)]
    with _measuring(options) as method:
        grid = prices.price_grid(chosen, priced, span, outcomes, method)
        return prices.PriceList(grid, *outcomes).check().frame()


def matchups(
    scenario: Subject,
    settings: Changes = None,
    *,
    between: Spans = None,
    outcome: str | None = None,
    rules: Rules = None,
    character: str | None = None,
    **options: Unpack[Options],
) -> Matchups:
    """Each option of one setting against each of another, and the best mix of picks.

    By default that is `between` two settings with the same options, on the one good outcome.
    """
    chosen = _chosen(scenario, settings, rules, character)
    sides = between.split(",") if isinstance(between, str) else between or rival_settings(chosen)
    axes = chosen.varied(_named(sides))
    _not_both(chosen, settings, axes)
    aims = chosen.benefits or list(chosen.outcomes)
    name = chosen.outcome_named(outcome or prices.only("what counts", "outcome", aims))
    with _measuring(options) as method:
        return Matchups(matchup_grid(chosen, axes, name, method), name)


def findings(
    rule_sets: Subjects = None,
    settings: Changes = None,
    *,
    fixes: int | None = None,
    rules: Rules = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """What may be broken, largest first. Each has its fix, or only the first so many `fixes` do."""
    book, subjects = _study(rules, rule_sets, settings)
    with _measuring(options) as method:
        return verdicts(Inspection.of(book, method), book.own_subjects(subjects), fixes)


def fix(
    rule_sets: Subjects = None,
    output: str | PathLike[str] | None = None,
    *,
    only: Sequence[int] | int | str | None = None,
    prices: bool = True,
    rules: Rules = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Write the suggested `prices` and each proven fix to `output`, a new rules file.

    `only` picks findings by their numbers, from 1. Without an output, nothing is written.
    """
    book, subjects = _study(rules, rule_sets, None)
    saving = new_rules_file(Path(output), book) if output else nullcontext()
    with saving as save, _measuring(options) as method:
        mending = Mending(Inspection.of(book, method), book.own_subjects(subjects))
        with at("only"):
            numbers = [] if only is None else Whole("", 1, 1, 10_000).read_many(only)
        changes = mending.mend(list(map(int, numbers)), prices)
        if save:
            save(mending.book)
        return changes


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

    book, subjects = _study(rules, rule_sets, settings)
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

    book = _book(rules, scenario)
    chosen = book.scenario(scenario)
    return Explorer(book.overridden(_named(settings), [chosen.name]), chosen.name, outcome, across)
