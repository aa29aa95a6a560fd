"""The small charts of page one. Each shows one outcome, as it is and as it would be."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oddsmith.analysis.grid import Grid
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import glance, sentence, short
from oddsmith.reports.style import COLOURS, fitted, prepared, scale, shade, styled
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.settings import Amount

Band = tuple[float, float] | None

_SIZE = (2.95, 1.55)  # inches
_MOST_BARS = 6
_SMALL = 7


@styled()
def blank(title: str, grid: str = "y") -> tuple[Figure, Axes]:
    figure = Figure(_SIZE)
    ax = prepared(figure.add_subplot(), grid)
    figure.suptitle(fitted(title, 52, 1), x=0.02, ha="left", fontsize=_SMALL + 0.5)
    ax.tick_params(labelsize=_SMALL, length=2, pad=2)
    return figure, ax


def sketch(grids: Mapping[str, Grid], name: str, band: Band = None) -> Figure:
    """A curve if one number varies, and otherwise a bar for each case."""
    first = next(iter(grids.values()))
    scenario, varied = first.scenario, [n for n, xs in first.axes.items() if len(xs) > 1]
    series = {
        title: grid.within_the_rules([name]).mean(name).ravel() for title, grid in grids.items()
    }
    outcome = scenario.outcomes[name]
    setting = scenario.settings[varied[0]] if len(varied) == 1 else None
    if isinstance(setting, Amount) and first.trials.size > 2:
        x = np.array(first.axes[varied[0]], float)
        return _curve(x, short(setting.label), series, outcome, band)
    cases = map(first.values_at, np.ndindex(first.trials.shape))
    return bars([case_told(first, each, varied) for each in cases], series, outcome, band)


def case_told(grid: Grid, case: Mapping[str, Any], names: Sequence[str]) -> str:
    say, settings = Wording(grid.scenario), grid.scenario.settings
    return sentence(
        ", ".join(
            say.situation({name: case[name]})
            if say.is_bare(name)
            else settings[name].words(case[name])
            for name in names
        )
    )


def _colours(series: Mapping[str, Array]) -> Sequence[str]:
    return COLOURS[:1] if len(series) == 1 else [COLOURS[1], COLOURS[0]]


@styled()
def _curve(
    x: Array, label: str, series: Mapping[str, Array], outcome: Outcome, band: Band
) -> Figure:
    figure, ax = blank(outcome.label)
    order, handles = np.argsort(x), []
    dashes = ["-"] if len(series) == 1 else [(0, (3, 1.2)), "-"]
    for (title, y), colour, dash in zip(series.items(), _colours(series), dashes, strict=True):
        look: dict[str, Any] = {"marker": "o" * (len(x) <= 16), "markersize": 2.5, "label": title}
        handles += ax.plot(x[order], y[order], color=colour, linestyle=dash, **look)
    ax.update_datalim([(x.min(), 0)], updatex=False)
    ax.margins(y=0.08)
    ax.set_xlabel(fitted(label, 48, 1), fontsize=_SMALL, labelpad=1)
    scale(ax.xaxis, whole=not (x % 1).any(), ticks=6)
    scale(ax.yaxis, chance=outcome.yes_no, ticks=4)
    if band:
        judged = series.get("Now", next(iter(series.values())))
        handles += shade(ax, band, np.column_stack([x, judged]))[:1]
    return _with_legend(figure, handles[len(series) == 1 :])


@styled()
def bars(
    labels: Sequence[str], series: Mapping[str, Array], outcome: Outcome, band: Band = None
) -> Figure:
    """Of too many cases, the highest and the lowest."""
    crowded = len(labels) > _MOST_BARS
    figure, ax = blank(f"{outcome.label}, at its extremes" if crowded else outcome.label, "x")
    judged = series.get("Now", next(iter(series.values())))
    kept = np.arange(len(labels))
    if crowded:
        order = np.argsort(-np.nan_to_num(judged), kind="stable")
        kept = np.append(order[: _MOST_BARS // 2], order[-_MOST_BARS // 2 :])
    height, handles, points = 0.8 / len(series), [], np.empty((0, 2))
    for number, ((title, y), colour) in enumerate(
        zip(series.items(), _colours(series), strict=True)
    ):
        at = np.arange(len(kept)) + (number - (len(series) - 1) / 2) * height
        hatch = "////" * (number < len(series) - 1)
        drawn = ax.barh(
            at,
            np.nan_to_num(y[kept]),
            0.9 * height,
            color=colour,
            label=title,
            hatch=hatch,
            edgecolor="white",
            linewidth=0,
        )
        texts = [glance(value, outcome) for value in y[kept]]
        ax.bar_label(
            drawn, texts, padding=6 if band else 2, fontsize=_SMALL - (len(kept) * len(series) > 8)
        )
        handles += [drawn] * (len(series) > 1)
        points = np.column_stack([at, y[kept]]) if y is judged else points
    lines = 3 if len(kept) <= 2 else 2 if len(kept) <= 4 else 1
    ax.set_yticks(range(len(kept)), [fitted(labels[at], 22, lines) for at in kept.tolist()])
    ax.set_ylim(len(kept) - 0.4, -0.6)
    ax.margins(x=0.22)
    scale(ax.xaxis, chance=outcome.yes_no, ticks=4)
    if band:
        handles += shade(ax, band, points, across=True)[:1]
    return _with_legend(figure, handles)


def _with_legend(figure: Figure, handles: list[Any]) -> Figure:
    if handles:
        look: dict[str, Any] = {"fontsize": _SMALL, "handlelength": 1.6, "columnspacing": 1}
        figure.legend(
            handles=handles,
            loc="outside lower center",
            ncols=3,
            borderpad=0,
            borderaxespad=0.1,
            **look,
        )
    return figure
