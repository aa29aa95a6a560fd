"""The chart that answers one question of a report."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from oddsmith.analysis.answers import answer, is_a_matrix
from oddsmith.analysis.grid import Axes, Grid, failures_told, finely, thinned
from oddsmith.analysis.method import cut_off_told
from oddsmith.analysis.prices import FEWEST, PriceList
from oddsmith.analysis.run import Run
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import listed, sentence, short
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block
from oddsmith.reports.curves import bar_height, plot
from oddsmith.reports.figures import matrix_panels, panels, price_figure, share_legend, sweep_panels
from oddsmith.reports.labels import runs_across_a_choice
from oddsmith.reports.matrices import Matchups
from oddsmith.reports.study import Study
from oddsmith.reports.style import fitted, styled
from oddsmith.reports.web.sliders import Sliders
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.contents import Question
from oddsmith.sim.model.rows import Rows
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_HEIGHT = 2.05  # inches: three charts fill a page
_MOST_MARKS = 6
_MOST_SAMPLED = 13  # points on a line


def question_chart(study: Study, question: Question, sliders: Sliders | None) -> Block:
    say = Wording(study.book.scenario(question.scenario))
    ask = f"What changes with {listed(map(say.setting, question.vary))}?"
    question = replace(question, ask=question.ask or ask)
    if question.kind == "price":
        return _prices(study, question)
    scenario = study.book.scenario(question.scenario).changed(question.settings)
    axes = scenario.varied(question.vary)
    across, values = next(iter(axes.items()))
    left_out: set[str] = set()

    def grid(version: Scenario, over: Axes, exact: bool | None = None) -> Grid:
        version, method = version.changed(question.settings), replace(study.method, exact=exact)
        method = replace(method, pooled=exact is None and not version.shipped_in)
        required = version.required
        if set(required) & set(question.outcomes):  # the chart itself tells what is allowed
            return survey(version, over, method, question.outcomes, tolerant=True)
        whole = survey(version, over, method, [*question.outcomes, *required], tolerant=True)
        if whole.forbidden().any():
            left_out.add("Cases that the rules do not allow are left out.")
        return whole.within_the_rules(question.outcomes)

    now = grid(scenario, axes)
    fine = finely(scenario.settings[across], values)
    if now.method == "exact" and fine is not values:
        now = grid(scenario, {**axes, across: fine})

    against, notes = {}, [study.given(scenario, axes)]
    if before := study.before(scenario):
        against["Before"] = grid(before, now.axes)
    if question.against_book:
        against["By the book"] = grid(study.book.by_the_book().scenario(scenario.name), now.axes)
    book = against.get("By the book")
    if was := against.get("Before"):
        same = all(np.allclose(was.mean(n), now.mean(n), equal_nan=True) for n in now.statistics)
        told = "the same curve" if same else answer(question, was, book)
        notes.insert(0, f"Before the changes: {told}.")

    layers: dict[str, Any] = {"against": {title: each.frame() for title, each in against.items()}}
    if now.method == "sampled":
        notes.append(f"Sampled, about {float(f'{now.trials.max():.1g}'):,.0f} trials a point.")
    elif question.sampled and (scenario.shipped_in or not study.method.memory.knows(scenario)):
        samples = grid(scenario, {**axes, across: thinned(values, _MOST_SAMPLED)}, exact=False)
        layers["samples"] = samples.frame()
        notes.append(
            f"Lines are exact. Each point is {study.method.trials:,} sampled trials, "
            f"{samples.trials.sum():,} in all."
        )
    else:
        notes.append("Exact.")
    notes += [*left_out, failures_told(scenario, now.failures, "point")]
    if now.cut_off.any():
        notes.append(sentence(cut_off_told(now.cut_off.min(), now.cut_off.max())) + ".")
    if question.kind == "trend" and not any(scenario.outcomes[x].of for x in question.outcomes):
        grids = [now, *against.values()]
        moving = [name for name in question.outcomes if any(_moves(x, name) for x in grids)]
        question = replace(question, outcomes=moving or question.outcomes[:1])
    layers |= _marks(study, question, scenario)
    bands = _bands(study, question)
    figure = _figure(question, now, layers, bands)
    chart = blocks.chart(question.ask, answer(question, now, book), figure, *notes)
    return chart | (sliders.chart(question, now, against, layers, bands) if sliders else {})


def _moves(grid: Grid, name: str) -> bool:
    means = grid.mean(name)[~np.isnan(grid.mean(name))]
    return len(means) > 0 and bool(np.ptp(means) > SAME + grid.error(name).max())


def _bands(study: Study, question: Question) -> dict[str, tuple[float, float]]:
    """The targets that must hold all along the chart."""
    return {
        each.goal.outcome: (each.goal.low, each.goal.high)
        for each in study.book.targets
        if each.scenario == question.scenario
        and not (each.character or each.average or each.settings or question.settings)
        and each.across.keys() <= question.vary.keys()
    }


def _prices(study: Study, question: Question) -> Block:
    scenario = study.book.scenario(question.scenario).changed(question.settings)
    outcomes = scenario.with_required(question.outcomes)
    grid = survey(scenario, scenario.varied(question.vary), study.method, outcomes, tolerant=True)
    prices = PriceList(grid, *question.outcomes)
    if len(prices.options) < FEWEST:
        return blocks.paragraph(f"{question.ask} Too few options are allowed for a price curve.")
    frame = prices.frame()
    told = " ".join(prices.sentences()).removesuffix(".")
    return blocks.chart(
        question.ask, told, price_figure(frame), f"{sentence(frame.attrs['basis'])}."
    )


def _marks(study: Study, question: Question, scenario: Scenario) -> dict[str, dict[str, Run]]:
    """The published example, the characters, and both values of a knob that was changed."""
    published: dict[str, Run] = {}
    marks: dict[str, Run] = {}
    across = next(iter(question.vary))
    along_a_number = isinstance(scenario.settings[across], Amount)
    if not along_a_number or question.kind in ("heatmap", "matchups"):
        return {"published": {}, "marks": {}}
    if (before := study.before(scenario)) and before.values[across] != scenario.values[across]:
        old = scenario.changed({across: before.values[across]})
        for title, version in {"The old value": old, "The new value": scenario}.items():
            marks[title] = Run.of(version, study.method)
    if question.published:
        printed = study.baseline.scenario(scenario.name).as_printed()
        published[f"As published: {question.published}"] = Run.of(printed, study.method)
    for name, played in list(study.book.cast(scenario).items())[:_MOST_MARKS]:
        with suppress(OddsmithError):  # the table of characters tells of one that cannot be played
            marks[name] = Run.of(played.changed(question.settings), study.method)
    return {"published": published, "marks": marks}


@styled()
def _figure(
    question: Question, grid: Grid, layers: dict[str, Any], bands: dict[str, tuple[float, float]]
) -> Figure:
    frame, (_, *lines), (first, *others) = grid.frame(), grid.axes, question.outcomes
    for name, values in grid.axes.items():
        if isinstance(setting := grid.scenario.settings[name], Rows):
            say = Wording(grid.scenario)
            frame.attrs["wording"][name] = {setting.plain(x): say.case(name, x) for x in values}
    if question.kind == "matchups":
        return Matchups(grid, first).figure()
    if is_a_matrix(question, grid):
        return matrix_panels(frame, question.outcomes)
    if any(frame.attrs["outcomes"][name]["of"] for name in question.outcomes):
        return share_legend(sweep_panels(frame, question.outcomes, layers["against"]))
    if runs_across_a_choice(frame):
        return _bars(question, frame, layers)
    if question.against_book and lines:
        return _side_by_side(first, lines[0], frame, layers)
    x, shown = (first, others) if question.kind == "trade" else (None, question.outcomes)
    figure, axes = panels(len(shown), _HEIGHT)
    for name, ax in zip(shown, axes, strict=True):
        plot(
            frame, name, ax=ax, x=x, spread=question.kind == "luck", band=bands.get(name), **layers
        )
    return share_legend(figure)


def _bars(question: Question, frame: pd.DataFrame, layers: dict[str, Any]) -> Figure:
    across = next(iter(frame.attrs["settings"]))
    first = frame[frame["outcome"] == question.outcomes[0]]
    if question.kind == "trade":
        prices = first.set_index(across)["mean"]
        frame = frame.sort_values(across, key=lambda column: column.map(prices), kind="stable")
    figure, axes = panels(len(question.outcomes), 0.8 + bar_height(frame, across) * len(first))
    for name, ax in zip(question.outcomes, axes, strict=True):
        plot(frame, name, ax=ax, against=layers["against"])
        ax.tick_params(labelleft=ax is axes[0])
    return share_legend(figure)


def _side_by_side(outcome: str, by: str, frame: pd.DataFrame, layers: dict[str, Any]) -> Figure:
    """A panel for each line, where lines and their rivals would crowd one."""

    def only(whole: pd.DataFrame, value: Any) -> pd.DataFrame:
        return whole[whole[by] == value].drop(columns=by)

    def nearest(runs: dict[str, Run], value: Any) -> dict[str, Run]:
        panel = {name: np.abs(values - run.settings[by]).argmin() for name, run in runs.items()}
        return {name: run for name, run in runs.items() if values[panel[name]] == value}

    values = frame[by].unique()
    figure, axes = panels(len(values), _HEIGHT)
    for value, ax in zip(values, axes, strict=True):
        against = {title: only(other, value) for title, other in layers["against"].items()}
        plot(
            only(frame, value),
            outcome,
            ax=ax,
            against=against,
            marks=nearest(layers["marks"], value),
            published=nearest(layers["published"], value),
        )
        ax.set_title(fitted(f"{short(frame.attrs['settings'][by])} {value}", 30))
        if ax is not axes[0]:
            ax.sharey(axes[0])
            ax.set_ylabel("")
    return share_legend(figure)
