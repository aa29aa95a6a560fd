"""The chart of a sweep: curves along a number, or bars along a choice."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from oddsmith.analysis.run import Run
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.words import bare, short
from oddsmith.reports.labels import labelled, outcome_of, runs_across_a_choice, word_named, worded
from oddsmith.reports.stacks import plot_words
from oddsmith.reports.style import (
    COLOURS,
    DASHES,
    GREY,
    HATCHES,
    HOLLOW,
    INK,
    MARKERS,
    SPREAD,
    fitted,
    legend,
    prepared,
    room,
    scale,
    shade,
    styled,
    with_unit,
)
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.primitives import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 24
_INTERVAL: dict[str, Any] = {
    "linestyle": "",
    "ecolor": INK,
    "capsize": 4,
    "capthick": 0.6,
    "elinewidth": 0.6,
}
_FORBIDDEN = "Not allowed by the rules"
_CROSS: dict[str, Any] = {
    "linestyle": "",
    "marker": "x",
    "markersize": 9,
    "color": INK,
    "zorder": 3,
}
_MARK: dict[str, Any] = {
    "linestyle": "",
    "color": "#f0e442",
    "markeredgecolor": INK,
    "markeredgewidth": 0.8,
    "zorder": 4,
}


@styled()
def plot(
    frame: pd.DataFrame,
    outcome: str | None = None,
    *,
    ax: "Axes | None" = None,
    samples: pd.DataFrame | None = None,
    against: Mapping[str, pd.DataFrame] | None = None,
    marks: Mapping[str, Run] | None = None,
    published: Mapping[str, Run] | None = None,
    x: str | None = None,
    spread: bool = False,
    band: tuple[float, float] | None = None,
    label: str = "These rules",
) -> "Axes":
    """A sweep's curves: the first varied setting runs across, and the others make the lines.

    `samples` adds a sampled sweep as points with intervals, and `against` adds other sweeps as
    dashed lines. `marks` adds single runs by name, as `published` does with a star. `x` puts
    another outcome across, and `spread` draws the median and the unlucky tenth. `band` shades a
    target, and rings each point that misses it.
    """
    frame, samples = labelled(frame), None if samples is None else labelled(samples)
    against = {title: labelled(other) for title, other in (against or {}).items()}
    if word := word_named(frame, outcome):
        return plot_words(frame, word, against, ax)
    name, _ = outcome_of(frame, outcome)
    bars = x is None and runs_across_a_choice(frame)
    chart = _Chart(frame, name, x and outcome_of(frame, x)[0], prepared(ax, "x" if bars else "y"))
    if len(chart.lines(frame)) > _MOST_LINES:
        raise OddsmithError(f"a chart holds {_MOST_LINES} lines. Vary the longest range first")
    if bars:
        chart.bars(against, label)
    else:
        alone = label if against else "" if samples is None else "Exact"
        chart.curves(against, alone, spread, marked=samples is None)
        if not spread:
            chart.points(frame if samples is None else samples)
        middle = "median" if spread else "mean"
        chart.cross_out(middle)
        chart.mark(published or {}, middle, "*", 15)
        chart.mark(marks or {}, middle, "PXhH8", 7)
        chart.label_axes()
        if band:
            chart.handles += shade(chart.ax, band, chart.points_drawn(middle))
    legend(chart.ax, chart.handles)
    return chart.ax


def _look(number: int) -> dict[str, Any]:
    turn, colour = divmod(number, len(COLOURS))
    return {"color": COLOURS[colour], "marker": MARKERS[(colour + turn) % len(MARKERS)]}


@dataclass
class _Chart:
    frame: pd.DataFrame
    name: str
    x: str | None
    ax: "Axes"
    handles: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.settings = self.frame.attrs["settings"]
        self.across, *self.others = self.settings
        self.outcome = outcome_of(self.frame, self.name)[1]

    def lines(self, frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The outcome's rows, with a column `x`, by the values of the other varied settings."""
        bare_frame = pd.DataFrame(frame)  # without attrs, which pandas copies at every step
        rows = bare_frame[bare_frame["outcome"] == self.name]
        xs = bare_frame["mean"][bare_frame["outcome"] == self.x] if self.x else rows[self.across]
        rows = rows.assign(**{" x": xs.to_numpy()})
        if not self.others:
            return {"": rows}
        groups = rows.groupby(self.others, sort=False)
        return {", ".join(map(self._named, self.others, key)): part for key, part in groups}

    def _named(self, setting: str, value: Any) -> str:
        words = worded(self.frame, setting, value)
        return words if len(words) > 8 else f"{short(self.settings[setting])}: {words}"

    def _line(self, rows: pd.DataFrame, column: str, **look: Any) -> Any:
        order = np.argsort(xs := rows[" x"].to_numpy(), kind="stable")
        look.setdefault("markevery", -(-len(rows) // 21))
        return self.ax.plot(xs[order], rows[column].to_numpy()[order], **look)[0]

    def curves(
        self, against: Mapping[str, pd.DataFrame], alone: str, spread: bool, marked: bool
    ) -> None:
        lines, others = self.lines(self.frame), [self.lines(other) for other in against.values()]
        unlucky = "p90" if self.outcome.good is False else "p10"
        columns = {"median": "median", unlucky: "unlucky tenth"} if spread else {"mean": ""}
        drawn = [(line, column) for line in lines for column in columns]
        for number, (line, column) in enumerate(drawn):
            label, look = ", ".join(filter(None, [line, columns[column]])) or alone, _look(number)
            plain: dict[str, Any] = {} if marked else {"markevery": []}
            handle = self._line(
                lines[line], column, label=label[:1].upper() + label[1:], **look, **plain
            )
            self.handles += [handle] * bool(label)
            if not spread and len(lines) <= 2:
                self._spread(lines[line], look["color"], named=number == len(drawn) - 1)
            look |= {"linewidth": 1, "zorder": 1.9, "markerfacecolor": "white", **plain}
            look |= {"color": GREY, "marker": ""} if len(drawn) == 1 else {}
            for dash, other in zip(cycle(DASHES), others):
                if line in other:
                    self._line(other[line], column, linestyle=dash, **look)
        for dash, title in zip(cycle(DASHES), against):
            self.handles += self.ax.plot(
                [], [], linestyle=dash, linewidth=1, color=GREY, label=title
            )

    def _tenths(self, rows: pd.DataFrame) -> Array | None:
        """The low and the high tenth, for a number that the dice spread out."""
        if self.outcome.yes_no or not {"p10", "p90"} <= set(rows):
            return None
        ends = rows[["p10", "p90"]].to_numpy(float).T
        return ends if (ends[0] < ends[1]).any() else None

    def _spread(self, rows: pd.DataFrame, colour: str, named: bool) -> None:
        rows = rows.sort_values(" x", kind="stable")
        if (ends := self._tenths(rows)) is not None:
            look: dict[str, Any] = {"color": colour, "alpha": 0.13, "linewidth": 0}
            area = self.ax.fill_between(rows[" x"], ends[0], ends[1], label=SPREAD, **look)
            self.handles += [area] * named

    def points_drawn(self, column: str) -> Array:
        return pd.concat(self.lines(self.frame).values())[[" x", column]].to_numpy(float)

    def points(self, samples: pd.DataFrame) -> None:
        if not (samples["method"] == "sampled").any():
            return
        order = list(self.lines(self.frame))
        for line, rows in self.lines(samples).items():
            sampled = rows[rows["method"] == "sampled"]
            xs, mean, low, high = sampled[[" x", "mean", "low", "high"]].to_numpy(float).T
            look = _look(order.index(line) if line in order else len(order))
            self.ax.errorbar(xs, mean, [mean - low, high - mean], **look, **_INTERVAL)
        label = "Sampled, with 95% interval"
        self.handles += self.ax.plot([], [], "o", color=GREY, label=label)

    def _forbidden(self) -> pd.DataFrame:
        """The outcome's rows for the cases that the rules do not allow, if the frame tells."""
        outcomes = self.frame.attrs.get("outcomes", {})  # a frame read from a file has none
        required = [name for name, outcome in outcomes.items() if outcome["required"]]
        frame, rows = pd.DataFrame(self.frame), pd.concat(self.lines(self.frame).values())
        broken = frame["outcome"].isin(set(required) - {self.name}) & (frame["mean"] == 0)
        return rows.merge(frame.loc[broken, list(self.settings)].drop_duplicates())

    def cross_out(self, column: str) -> None:
        rows = self._forbidden().dropna(subset=column)
        if len(rows):
            self.handles += self.ax.plot(rows[" x"], rows[column], label=_FORBIDDEN, **_CROSS)

    def mark(self, marks: Mapping[str, Run], column: str, markers: str, size: int) -> None:
        for marker, (label, result) in zip(cycle(markers), marks.items()):
            x = result.mean(self.x) if self.x else float(result.scenario.values[self.across])
            y = getattr(result.statistics(self.name), column)
            self.handles += self.ax.plot(x, y, marker=marker, markersize=size, label=label, **_MARK)

    def label_axes(self) -> None:
        ax, xs = self.ax, pd.concat(self.lines(self.frame).values())[" x"]
        along = None if self.x is None else outcome_of(self.frame, self.x)[1]
        ax.set_xlabel(fitted(with_unit(along) if along else self.settings[self.across], room(ax)))
        ax.set_ylabel(fitted(with_unit(self.outcome), 24))
        scale(ax.xaxis, chance=bool(along and along.yes_no), whole=bool((xs % 1 == 0).all()))
        scale(ax.yaxis, chance=self.outcome.yes_no)
        if not along and len(ticks := np.unique(xs)) <= 7 and len(set(np.diff(ticks))) == 1:
            ax.set_xticks(ticks)
        ax.update_datalim([(xs.min(), 0)], updatex=False)
        ax.margins(y=0.06)
        if np.abs(ax.dataLim.intervaly).max() < SAME:  # rounding error is not worth an axis
            ax.set_ylim(-0.06, 1.06)

    def bars(self, against: Mapping[str, pd.DataFrame], alone: str) -> None:
        ax, lines = self.ax, self.lines(self.frame)
        options, height = list(dict.fromkeys(self.frame[self.across])), 0.76 / len(lines)
        forbidden = self._forbidden()

        def column(rows: pd.DataFrame, name: str) -> Any:
            return rows.set_index(self.across)[name].reindex(options).to_numpy()

        for number, (line, rows) in enumerate(lines.items()):
            at = np.arange(len(options)) + (number - (len(lines) - 1) / 2) * height
            means, low, high = (column(rows, name) for name in ("mean", "low", "high"))
            look = {"color": _look(number)["color"], "hatch": HATCHES[number % len(HATCHES)]}
            look["xerr"] = [means - low, high - means] if (low < high).any() else None
            drawn = ax.barh(at, means, height, edgecolor="white", label=line or alone, **look)
            self.handles += [drawn] * bool(line or against)
            others = {title: column(self.lines(x)[line], "mean") for title, x in against.items()}
            for marker, (title, values) in zip(cycle("oD"), others.items()):
                dots = ax.plot(values, at, marker, label=title, **HOLLOW)
                self.handles += dots * (number == len(lines) - 1)
            ordered = rows.set_index(self.across).reindex(options)
            if (ends := self._tenths(ordered)) is not None:
                whiskers = ax.hlines(
                    at + 0.56 * height, ends[0], ends[1], INK, linewidth=0.7, label=SPREAD
                )
                self.handles += [whiskers] * (number == len(lines) - 1)
            self._figures(at, means, high, others)
            crossed = column(rows[list(self.settings)].merge(forbidden), "mean")
            crosses = ax.plot(crossed, at, label=_FORBIDDEN, **_CROSS)
            self.handles += crosses * (number == len(lines) - 1 and len(forbidden) > 0)
        labels = [_bar_label(self.frame, self.across, option) for option in options]
        ax.set_yticks(range(len(options)), labels, parse_math=False)
        ax.set_ylim(len(options) - 0.5, -0.5)
        ax.set_xlabel(fitted(with_unit(self.outcome), room(ax)))
        ax.margins(x=0.22)
        scale(ax.xaxis, chance=self.outcome.yes_no, ticks=4)

    def _figures(self, at: Any, means: Any, high: Any, others: Mapping[str, Any]) -> None:
        """Each bar's value, clear of its interval and its dots."""
        ends = np.fmax.reduce([np.zeros(len(at)), high, *others.values()])
        for bar, y in enumerate(at):
            text = figure = bare(means[bar], self.outcome)
            for title, values in others.items():
                if (other := bare(values[bar], self.outcome)) != figure:
                    text += f" ({title.lower()}: {other})"
            look: dict[str, Any] = {"textcoords": "offset points", "va": "center", "fontsize": 7.5}
            self.ax.annotate(text, (ends[bar], y), (6, 0), **look)


def _bar_label(frame: pd.DataFrame, across: str, option: Any) -> str:
    return fitted(worded(frame, across, option), 30, 2)


def bar_height(frame: pd.DataFrame, across: str) -> float:
    """In inches, with room for a label that takes two lines."""
    wraps = any("\n" in _bar_label(frame, across, each) for each in frame[across].unique())
    return 0.34 if wraps else 0.22
