"""A rule set's chapter: a chart for each question, its characters, its findings and its card."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from oddsmith.analysis.choice_points import choice_points, makes_choices
from oddsmith.analysis.grid import Grid, failures_told
from oddsmith.analysis.run import Run
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.verdicts import with_conditions
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import bare, glance, listed, sentence, short
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block
from oddsmith.reports.figures import result_figure
from oddsmith.reports.play_page import best_play
from oddsmith.reports.questions import question_chart
from oddsmith.reports.study import Study
from oddsmith.reports.style import with_unit
from oddsmith.sim.model.ruleset import Question, RuleSet
from oddsmith.sim.model.scenario import Scenario

_MOST_FINDINGS = 8


def chapter(study: Study, rules: RuleSet) -> Iterator[Block]:
    yield blocks.heading(rules.title, 1)
    if not rules.questions:
        yield from _at_the_defaults(study, rules.scenarios[0])
        if makes_choices(rules.scenarios[0]) and choice_points(rules.scenarios[0]):
            yield from best_play(study, rules.scenarios[0])
    for question in study.questions(rules):
        if question.kind == "play":
            yield from best_play(study, study.book.scenario(question.scenario), question)
        else:
            yield question_chart(study, question)
    if rows := _characters(study, rules):
        versions = ["Before", "After"] if study.is_variant else ["Result"]
        yield blocks.heading("Your characters")
        yield blocks.table(["Character", "Average", *versions], rows, [1, 3] + [0] * len(versions))
    found = study.findings[study.findings["scenario"].isin([s.name for s in rules.scenarios])]
    if len(found):
        yield blocks.heading("What may be broken")
        yield blocks.bullets(
            (study.scenarios[row["scenario"]].question, with_conditions(row))
            for row in found[:_MOST_FINDINGS].to_dict("records")
        )
    if card := study.card(rules):
        yield blocks.card(f"Odds card: {rules.title}", _card_tables(study, card))


def _at_the_defaults(study: Study, scenario: Scenario) -> Iterator[Block]:
    """Each outcome's spread, and a table of them all."""
    result, before = Run.of(scenario, study.method), study.before(scenario)
    against = {"Before": Run.of(before, study.method)} if before else {}
    say, first = Wording(scenario), list(scenario.outcomes)[:2]
    head, *rest = ((say.outcome(name), say.value(name, result.mean(name))) for name in first)
    means = [" comes to ".join(head), *(" to ".join(each) for each in rest)]
    yield blocks.chart(
        scenario.question,
        f"on average, {listed(means)}" + (f", with {say.held()}" if say.held() else ""),
        result_figure(result, against, "These rules"),
        study.given(scenario, first, ()),
        f"{sentence(result.basis)}.",
    )
    runs = {**against, "After" if against else "Average": result}
    rows = [
        [with_unit(outcome), *(bare(run.mean(name), outcome) for run in runs.values())]
        for name, outcome in scenario.outcomes.items()
    ]
    yield blocks.table(["Outcome", *runs], rows, [1] + [0] * len(runs))


def _characters(study: Study, rules: RuleSet) -> list[tuple[str, ...]]:
    """How each character fares on each outcome that the chapter charts."""
    asked = [(q.scenario, name) for q in study.questions(rules) for name in q.outcomes]
    asked = asked or [(each.name, name) for each in rules.scenarios for name in each.outcomes]
    rows: dict[tuple[str, str], list[str]] = {}
    for scenario_name, name in dict.fromkeys(asked):
        scenario = study.book.scenario(scenario_name)
        outcome, versions = scenario.outcomes[name], [study.before(scenario), scenario]
        for character in study.book.cast(scenario):
            played = (study.book.played_by(character, each) for each in versions if each)
            grids = (survey(each, {}, study.method, [name], tolerant=True) for each in played)
            means = [
                "cannot be played" if grid.failures else bare(float(grid.mean(name)), outcome)
                for grid in grids
            ]
            rows.setdefault((character, with_unit(outcome)), means)
    order = list(study.book.characters)
    return [(*who, *rows[who]) for who in sorted(rows, key=lambda who: order.index(who[0]))]


def _card_tables(study: Study, card: Sequence[Question]) -> Iterator[Block]:
    for (name, vary, settings), group in groupby(card, attrgetter("scenario", "vary", "settings")):
        scenario, questions = study.book.scenario(name).changed(settings), list(group)
        outcomes = [question.outcomes[0] for question in questions]
        outcomes += scenario.required
        grid = survey(scenario, scenario.varied(vary), study.method, outcomes, tolerant=True)
        shown = [each for each in questions if grid.mean(each.outcomes[0]).any()] or questions
        yield from (_card_table(study, question, grid) for question in shown)


def _card_table(study: Study, question: Question, grid: Grid) -> Block:
    scenario, axes, name = grid.scenario, grid.axes, question.outcomes[0]
    say, outcome = Wording(scenario), scenario.outcomes[name]
    down, *across = axes
    columns = [sentence(say.option(each, value)) for each in across for value in axes[each]]
    columns = columns or ["Chance" if outcome.yes_no else "Average"]
    means, allowed = (x.reshape(len(axes[down]), -1) for x in (grid.mean(name), grid.allowed()))
    if across and allowed.all() and np.allclose(means, means[:, :1]):
        columns, means, allowed = ["Any"], means[:, :1], allowed[:, :1]
    rows = [
        [
            say.option(down, value),
            *(glance(mean, outcome) if ok else "n/a" for mean, ok in zip(*row, strict=True)),
        ]
        for value, *row in zip(axes[down], means, allowed, strict=True)
    ]
    forbidden = "The rules do not allow the cases marked n/a. " * bool(grid.forbidden().any())
    return blocks.table(
        [short(scenario.settings[down].label), *columns],
        rows,
        [1] + [0] * len(columns),
        title=f"{question.ask}: {say.term(outcome.label)}" if question.ask else outcome.label,
        note=f"{study.given(scenario, [name], axes)} {sentence(grid.method)}. "
        f"{forbidden}{failures_told(scenario, grid.failures, 'cell')}".strip(),
        group="".join(short(scenario.settings[each].label) for each in across),
    )
