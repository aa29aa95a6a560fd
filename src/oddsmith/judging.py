"""The Python calls that judge a rule. They take the same arguments as those in calls.py."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from oddsmith.analysis import audit, prices
from oddsmith.analysis import compare as comparing
from oddsmith.analysis import rank as ranking
from oddsmith.analysis.candidates import Judge
from oddsmith.analysis.compare import Comparison
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.fixes.mending import Mending
from oddsmith.analysis.matchups import matchup_grid, rival_settings
from oddsmith.analysis.method import Options
from oddsmith.analysis.tune import Search
from oddsmith.analysis.tuning import Tuning
from oddsmith.analysis.verdicts import verdicts
from oddsmith.arguments import (
    Changes,
    Rules,
    Spans,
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
from oddsmith.reports.matrices import Matchups
from oddsmith.reports.saving import new_rules_file
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Whole
from oddsmith.sim.model.targets import Goal, Target, offered
from oddsmith.sim.rulesfile.rulebook import Subject
from oddsmith.sim.rulesfile.variants import rewritten


def check(
    rule_sets: Subjects = None, settings: Changes = None, *, rules: Rules = None
) -> pd.DataFrame:
    """Every published value, recomputed, with a verdict."""
    book, subjects = rulebook_for(rules, rule_sets, settings)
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
    subjects = as_names(only) + ([first] if isinstance(first, Scenario) else [])
    versions = [each for each in (first, second, rules) if isinstance(each, str | PathLike)]
    if len(versions) > 2 or not (versions or as_settings(settings)):
        raise OddsmithError("compare takes one rules file or two, or some settings to change")
    files = {
        each: rulebook(each, *subjects) for each in versions if each not in ("book", "shipped")
    }
    # The book and the shipped rules are played by a file's characters, and have its scenarios.
    table = next(iter(files.values()), rulebook(None, *subjects))
    books = {"book": table.by_the_book(), "shipped": table.unchanged(), **files}
    before, after = (books[each] for each in ["shipped", "shipped", *versions][-2:])
    after = replace(after, characters={**before.characters, **after.characters})
    after = after.overridden(as_settings(settings), subjects)
    before = before.with_inputs_of(after)
    with measuring(options) as method:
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
    chosen = scenario_in_play(scenario, settings, rules, character)
    with measuring(options) as method:
        moves = ranking.rank(chosen, chosen.outcomes_named(as_names(outcomes)), method)
        return with_text(moves, "now", "to")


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
    book, changes = rulebook(rules, scenario), as_settings(settings)
    base = book.scenario(scenario)
    span, filed = base.varied(as_settings(across)), book.targets_for(base.name, character, changes)
    pooled = base.varied(as_settings(average))
    refuse_both(base, changes, span | pooled)
    for each in span.keys() & pooled.keys():
        raise OddsmithError(f"{each} is in both across and average")
    typed = [Target(base.name, Goal.read(text, base)) for text in as_names(targets)]
    wanted = [each.spanning(span, pooled) for each in typed or filed]
    # Side effects are told for the character whom the targets are about.
    if not character and len(cast := {each.character for each in wanted}) == 1:
        character = cast.pop()
    chosen = book.played_by(character, base).changed(changes)
    axes = chosen.varied(as_settings(vary) or offered(filed))
    refuse_both(base, changes, axes)
    objective = (name := maximize or minimize) and chosen.outcome_named(name)
    judge = Judge(book, chosen, axes, wanted, span | pooled, objective, 1 if maximize else -1)
    saving = new_rules_file(Path(output), book) if output else nullcontext()
    with saving as save, measuring(options) as method:
        found = Search(judge, method).run()
        if save and len(found.solutions):
            named = map(chosen.setting_named, changes)
            knobs = {n: chosen.values[n] for n in named if chosen.settings[n].kind == "knob"}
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
    chosen = scenario_in_play(scenario, settings, rules, character)
    over = over or prices.only("what to price", "over", chosen.with_role("pick"))
    value = value or prices.only("what an option gives", "value", chosen.benefits)
    cost = cost or prices.only("what an option costs", "cost", chosen.costs)
    priced, span = chosen.varied(as_settings(over)), chosen.varied(as_settings(across))
    if len(priced) > 1:
        raise OddsmithError("price one setting at a time")
    refuse_both(chosen, settings, priced | span)
    outcomes = [chosen.outcome_named(value), chosen.outcome_named(cost)]
    with measuring(options) as method:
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
    chosen = scenario_in_play(scenario, settings, rules, character)
    sides = between.split(",") if isinstance(between, str) else between or rival_settings(chosen)
    axes = chosen.varied(as_settings(sides))
    refuse_both(chosen, settings, axes)
    aims = chosen.benefits or list(chosen.outcomes)
    name = chosen.outcome_named(outcome or prices.only("what counts", "outcome", aims))
    with measuring(options) as method:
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
    book, subjects = rulebook_for(rules, rule_sets, settings)
    with measuring(options) as method:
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
    book, subjects = rulebook_for(rules, rule_sets, None)
    saving = new_rules_file(Path(output), book) if output else nullcontext()
    with saving as save, measuring(options) as method:
        mending = Mending(Inspection.of(book, method), book.own_subjects(subjects))
        with at("only"):
            numbers = [] if only is None else Whole("", 1, 1, 10_000).read_many(only)
        changes = mending.mend(list(map(int, numbers)), prices)
        if save:
            save(mending.book)
        return changes
