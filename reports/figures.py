"""Whole figures, made of charts, and their bytes."""

import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from oddsmith.analysis.run import Run
from oddsmith.analysis.words import sentence
from oddsmith.reports.curves import bar_height, plot
from oddsmith.reports.distributions import plot_distribution
from oddsmith.reports.fonts import families_for
from oddsmith.reports.labels import runs_across_a_choice, words_in
from oddsmith.reports.matrices import Matchups, matrix_height, plot_matrix
from oddsmith.reports.price_chart import plot_prices
from oddsmith.reports.saving import replacing
from oddsmith.reports.style import as_text, fitted, styled

if TYPE_CHECKING:
    from oddsmith.reports.play import Strategy

WIDTH = 6.9  # inches: the text width of a page
_MOST_PANELS = 9


@styled()
def panels(count: int, height: float = 2.3, columns: int = 3) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns, 2 if count == 4 else count)
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH, height * rows))
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


@styled()
def share_legend(figure: Figure) -> Figure:
    """One legend under all the panels."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        if own := ax.get_legend():
            texts = (" ".join(text.get_text().split()) for text in own.get_texts())
            entries |= dict(zip(texts, own.legend_handles, strict=True))
            own.remove()
    if entries:
        labels = [fitted(label, 34, 2) for label in entries]
        columns = min(
            len(labels), max(1, 105 // (max(map(len, "\n".join(labels).split("\n"))) + 8))
        )
        figure.legend(
            list(entries.values()), labels, loc="outside lower center", ncols=columns, fontsize=8
        )
        figure.set_figheight(figure.get_figheight() + 0.2 * math.ceil(len(labels) / columns))
    return figure


def result_figure(result: Run, against: Mapping[str, Run] | None = None, label: str = "") -> Figure:
    """The outcomes that vary."""
    varied = [name for name, tally in result.tallies.items() if len(tally.values) > 1]
    outcomes = result.scenario.outcomes
    spread = [name for name in varied if outcomes[name].of or not outcomes[name].yes_no]
    asked = list(result.tallies)[:1]  # a scenario's question is about its first outcome
    names = [outcomes[x].of or x for x in (*asked, *(spread or varied or result.tallies))]
    names = list(dict.fromkeys(names))[:_MOST_PANELS]
    figure, axes = panels(len(names), 2.0)
    for name, ax in zip(names, axes, strict=True):
        others = {
            title: other
            for title, other in (against or {}).items()
            if name in other.scenario.declared
        }
        plot_distribution(result, name, ax=ax, against=others, label=label)
    return share_legend(figure)


def price_figure(frame: pd.DataFrame) -> Figure:
    figure, (ax,) = panels(1, 2.7)
    plot_prices(frame, ax=ax)
    return figure


def matrix_panels(frame: pd.DataFrame, outcomes: Sequence[str]) -> Figure:
    rows = frame[next(iter(frame.attrs["settings"]))].nunique()
    figure, axes = panels(len(names := outcomes[:_MOST_PANELS]), matrix_height(rows), 1)
    for name, ax in zip(names, axes, strict=True):
        plot_matrix(frame, name, ax=ax)
    return figure


def sweep_figure(frame: pd.DataFrame, matrix: bool = False) -> Figure:
    names = list(frame.attrs["outcomes"])
    moving = [name for name in names if frame["mean"][frame["outcome"] == name].nunique() > 1]
    outcomes = frame.attrs["outcomes"]
    shown = [x for x in names if x in moving or outcomes[x]["of"]] or names
    if matrix:  # which has no number where the rules forbid
        figure = matrix_panels(frame, [x for x in shown if not outcomes[x]["required"]] or shown)
    else:
        figure = sweep_panels(frame, shown, {})
    changes = "; ".join(f"{label}: {value}" for label, value in frame.attrs["changes"].items())
    return _titled(share_legend(figure), frame.attrs["question"], changes)


def sweep_panels(
    frame: pd.DataFrame, outcomes: Sequence[str], against: Mapping[str, pd.DataFrame]
) -> Figure:
    """A panel for each outcome, and one for all the chances of a word."""
    words = {row: word for word, rows in words_in(frame).items() if len(rows) > 1 for row in rows}
    names = list(dict.fromkeys(words.get(name, name) for name in outcomes))[:_MOST_PANELS]
    height = 3.4 if len(names) == 1 else 2.4
    if runs_across_a_choice(frame) or words:
        bars = len(frame) / frame["outcome"].nunique() * (1 + len(against) * bool(words))
        each = max(0.25, bar_height(frame, next(iter(frame.attrs["settings"]))))
        height = max(2.4, min(each * bars, 30 if not words else 7))
    figure, axes = panels(len(names), height, 2)
    for name, ax in zip(names, axes, strict=True):
        plot(frame, name, ax=ax, against=against)
    return figure


@styled()
def _titled(figure: Figure, *lines: str) -> Figure:
    title = "\n".join(fitted(line, 105, 2) for line in lines if line)
    figure.suptitle(title, x=0.01, ha="left", fontsize=8.5)
    figure.set_figheight(figure.get_figheight() + 0.2 * (title.count("\n") + 1))
    return figure


@styled()
def encoded(figure: Figure, kind: str, dpi: int = 110) -> bytes:
    """The same figure always gives the same bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    buffer = io.BytesIO()
    if kind != "svg":  # whose reader finds the fonts
        texts = figure.findobj(Text)
        families = families_for("".join(text.get_text() for text in texts))
        for text in texts if len(families) > 1 else ():
            text.set_fontfamily(families)
    with as_text():
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=undated)
    return buffer.getvalue()


@contextmanager
def chart_writer(path: Path, matrix: bool = False) -> Iterator[Callable[[Any], None]]:
    with replacing(path, (".png", ".svg", ".pdf")) as write:

        def draw(found: "Run | Strategy | Matchups | pd.DataFrame") -> None:
            if isinstance(found, Run):
                figure = _titled(result_figure(found), f"{found.scenario.question} ({found.basis})")
            elif isinstance(found, Matchups):
                figure = _titled(found.figure(), found.grid.scenario.question, found.basis)
            elif isinstance(found, pd.DataFrame) and "curve" in found.attrs:
                basis = sentence(found.attrs["basis"]) + "."
                figure = _titled(price_figure(found), found.attrs["question"], basis)
            elif isinstance(found, pd.DataFrame):
                figure = sweep_figure(found, matrix)
            else:
                figure = _titled(found.figure(), found.headline)
            write(encoded(figure, path.suffix[1:].lower(), dpi=160))

        yield draw
