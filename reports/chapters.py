"""A rule set's chapter: a chart for each question, its characters and its card."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from oddsmith.analysis.choice_points import choice_points, makes_choices
from oddsmith.analysis.grid import Grid, failures_told
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import bare, glance, sentence, short, span
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block
from oddsmith.reports.play_page import best_play
from oddsmith.reports.questions import question_chart
from oddsmith.reports.study import Study
from oddsmith.reports.style import SPREAD, with_unit
from oddsmith.reports.summary import MOST_ANSWERED
from oddsmith.reports.web.sliders import Sliders
from oddsmith.sim.model.contents import Question
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import Scenario

_CHARACTER_ROWS = 90  # with many characters, each gets only the first few outcomes


def chapter(study: Study, rules: RuleSet) -> Iterator[Block]:
    """Up to its findings."""
    if len(study.rule_sets) > 1:
        yield blocks.heading(rules.title, 1)
    questions, scenario = study.questions(rules), rules.scenarios[0]
    sliders = Sliders.of(study, rules, questions) if study.live else None
    body: list[Block] = []
    if len(rules.scenarios) == 1:
        body += _at_the_defaults(study, study.charted(rules), sliders)
    if not rules.contents.charts and makes_choices(scenario) and choice_points(scenario):
        body += best_play(study, scenario)
    for question in questions:
        if question.kind == "play":
            body += best_play(study, study.book.scenario(question.scenario), question)
        else:
            body.append(question_chart(study, question, sliders))
    yield from [*(sliders.blocks() if sliders else ()), *body]
    if rows := _characters(study, rules):
        versions = ["Before", "After"] if study.is_variant else ["Result"]
        yield blocks.heading("Your characters")
        yield blocks.table(["Character", "Average", *versions], rows, [1, 3] + [0] * len(versions))


def odds_card(study: Study, rules: RuleSet) -> Iterator[Block]:
    if card := study.card(rules):
        yield blocks.card(f"Odds card: {rules.title}", _card_tables(study, card))


def _at_the_defaults(study: Study, scenario: Scenario, sliders: Sliders | None) -> Iterator[Block]:
    """A table of every outcome, unless page one has told them all."""
    versions = [each for each in (study.before(scenario), scenario) if each]
    *others, now = (survey(each, {}, study.in_full) for each in versions)
    if len(study.scenarios) > MOST_ANSWERED:
        yield blocks.heading(scenario.question)
    elif len(scenario.declared) == 1 and not (others or sliders):
        return
    spread = any(_tenths(now, name) for name in scenario.outcomes)

    def rows(grid: Grid) -> list[list[str]]:
        return [
            [with_unit(outcome)]
            + [
                bare(float(x.mean(name)), outcome, float(x.error(name)) / 2)
                for x in (*others, grid)
            ]
            + [_tenths(grid, name)] * spread
            for name, outcome in scenario.outcomes.items()
        ]

    headings = [*(["Before", "After"] if others else ["Average"]), *[SPREAD] * spread]
    note = f"{study.given(scenario, ())} {sentence(now.method)}."
    table = blocks.table(
        ["Outcome", *headings], rows(now), [1] + [0] * len(headings), note=note.strip()
    )
    yield table | (sliders.table(scenario, rows) if sliders else {})


def _tenths(grid: Grid, name: str) -> str:
    found, outcome = grid.of(name), grid.scenario.outcomes[name]
    varies = not outcome.yes_no and found.p10 < found.p90
    return span(float(found.p10), float(found.p90), outcome) if varies else ""


def _characters(study: Study, rules: RuleSet) -> list[tuple[str, ...]]:
    """How each character fares on each outcome that the chapter charts."""
    asked = [(q.scenario, name) for q in study.questions(rules) for name in q.outcomes]
    asked = asked or [(each.name, name) for each in rules.scenarios for name in each.outcomes]
    rows_each = max(_CHARACTER_ROWS // (len(study.book.characters) or 1), 2)
    asked = list(dict.fromkeys(asked))[:rows_each]
    rows: dict[tuple[str, str], list[str]] = {}
    for scenario in (study.book.scenario(each) for each in dict(asked)):
        names = [name for each, name in asked if each == scenario.name]
        versions = [each for each in (study.before(scenario), scenario) if each]
        for character in study.book.cast(scenario):
            played = (study.book.played_by(character, each) for each in versions)
            grids = [survey(each, {}, study.method, names, tolerant=True) for each in played]
            for name in names:
                outcome = scenario.outcomes[name]
                means = [
                    "cannot be played" if x.failures else bare(float(x.mean(name)), outcome)
                    for x in grids
                ]
                rows.setdefault((character, with_unit(outcome)), means)
    order = list(study.book.characters)
    return [(*who, *rows[who]) for who in sorted(rows, key=lambda who: order.index(who[0]))]


def _card_tables(study: Study, card: Sequence[Question]) -> Iterator[Block]:
    for question in card:
        scenario = study.book.scenario(question.scenario).changed(question.settings)
        outcomes = scenario.with_required(question.outcomes)
        grid = survey(
            scenario, scenario.varied(question.vary), study.pooled, outcomes, tolerant=True
        )
        shown = [name for name in question.outcomes if grid.mean(name).any()] or question.outcomes
        for names in [shown] if len(grid.axes) == 1 else [[name] for name in shown]:
            yield _card_table(study, question.ask, names, grid)


def _card_table(study: Study, title: str, names: Sequence[str], grid: Grid) -> Block:
    """A column for each value of a second setting, or else for each outcome."""
    scenario, axes, say = grid.scenario, grid.axes, Wording(grid.scenario)
    down, *across = axes
    outcomes = [scenario.outcomes[name] for name in names]
    within = grid if set(names) & set(scenario.required) else grid.within_the_rules(names)
    means = np.column_stack([within.mean(name) for name in names])
    if across:
        columns = [sentence(say.option(across[0], value)) for value in axes[across[0]]]
        title = f"{title}: {say.term(outcomes[0].label)}" if title else outcomes[0].label
        if np.allclose(means, means[:, :1]):
            columns, means = ["Any"], means[:, :1]
    else:
        columns = [sentence(each.word) or with_unit(each) for each in outcomes]
    rows = [
        [say.option(down, value), *map(glance, row, cycle(outcomes))]
        for value, row in zip(axes[down], means, strict=True)
    ]
    if len(rows) > 1 and (means == means[0]).all():
        rows = [["Any", *rows[0][1:]]]
    forbidden = "The rules do not allow the cases marked n/a. " * bool(grid.forbidden().any())
    return blocks.table(
        [short(scenario.settings[down].label), *columns],
        rows,
        [1] + [0] * len(columns),
        title=title,
        note=f"{study.given(scenario, axes)} {sentence(grid.method)}. "
        f"{forbidden}{failures_told(scenario, grid.failures, 'cell')}".strip(),
        group="".join(short(scenario.settings[each].label) for each in across),
    )
