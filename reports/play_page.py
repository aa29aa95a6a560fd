"""The report's section on best play."""

from collections.abc import Iterator
from dataclasses import replace

from oddsmith.analysis.run import Run
from oddsmith.analysis.words import bare, precise, sentence
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block
from oddsmith.reports.figures import panels
from oddsmith.reports.play import OPTION_HEADINGS, Strategy
from oddsmith.reports.study import Study
from oddsmith.reports.style import with_unit
from oddsmith.sim.model.contents import Question
from oddsmith.sim.model.scenario import Scenario

_MOST_MAPS = 2


def best_play(
    study: Study, scenario: Scenario, question: Question | None = None
) -> Iterator[Block]:
    """A question's `settings` are a fixed way to play, to set against the best."""
    if question:
        free = {name: x for name, x in scenario.changes.items() if name not in question.settings}
        scenario = replace(scenario, changes=free)
    found = Strategy(scenario)
    yield blocks.heading((question and question.ask) or "What is the best play?")
    yield blocks.paragraph(f"{found.headline}. {_aim(scenario)}")
    if question and question.settings:
        yield from _against(study, found, question)
    yield from blocks.bullets((f"{found.title(x)}.", found.rule_told(x)) for x in found.choices)
    telling = [name for name in found.choices if found.deciding(name)]
    telling.sort(key=lambda name: -len(found.table(name)))
    for name in found.choices:
        if name in telling[:_MOST_MAPS] and len(found.deciding(name)) > 1:
            figure, (ax,) = panels(1, 2.3)
            found.plot(name, ax)
            ask = f"When is each option best in “{name}”?"
            yield blocks.chart(ask, found.turns_on(name), figure, "Exact.")
        if name in telling[:_MOST_MAPS]:
            guide = found.guide(name)
            headings, note = list(map(sentence, guide.columns)), found.guide_told(name)
            yield blocks.table(
                headings, guide.to_numpy(), [1] * len(headings), title=found.title(name), note=note
            )
    rows = [[name, *row] for name in found.choices for row in found.option_rows(name)]
    note = "“Best” is over every case that any play can come to. After a ban, play is solved anew."
    yield blocks.table(["Choice", *OPTION_HEADINGS], rows, [2, 1, 1, 0, 0, 0], note=note)


def _aim(scenario: Scenario) -> str:
    """A shipped rule says what it takes the table to want."""
    if not (scenario.shipped_in and (aim := scenario.settings.get("aim"))):
        return ""
    formula = aim.words(scenario.values["aim"])
    return f"{aim.label}, by our guess: {formula.replace('_', ' ')}."


def _against(study: Study, found: Strategy, question: Question) -> Iterator[Block]:
    scenario, outcome = found.scenario, found.scenario.outcomes[found.outcome]
    best, fixed = (Run.of(x, study.method) for x in (scenario, scenario.changed(question.settings)))
    gap = abs(best.mean(found.outcome) - (theirs := fixed.mean(found.outcome)))
    yield blocks.paragraph(
        f"{sentence(question.published or 'that way of playing')} comes to "
        f"{precise(theirs, outcome)}, and so "
        f"gives up {found.loss_in_words(round(gap, 9))}."
    )
    rows = [
        [with_unit(outcome), *(bare(run.mean(name), outcome) for run in (fixed, best))]
        for name, outcome in scenario.outcomes.items()
    ]
    yield blocks.table(["Average", "That way", "Best play"], rows, [1, 0, 0])
