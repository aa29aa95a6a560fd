"""Charts of things in order: settings by their effect, printed rolls by their luck."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from oddsmith.analysis.words import change, percent, short
from oddsmith.reports.labels import outcome_of, worded
from oddsmith.reports.style import (
    COLOURS,
    HOLLOW,
    INK,
    fitted,
    legend,
    prepared,
    scale,
    styled,
    with_unit,
)
from oddsmith.sim.user_input import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def ranked_bars(labels: list[str], values: Any, texts: list[str], ax: "Axes | None") -> "Axes":
    ax = prepared(ax, grid="x")
    colours = [COLOURS[int(value < 0)] for value in values]
    ax.bar_label(
        ax.barh(range(len(labels)), values, 0.66, color=colours), texts, padding=4, fontsize=7.5
    )
    labels = [fitted(label, 58, 2) for label in labels]
    ax.set_yticks(range(len(labels)), labels, fontsize=7.5, parse_math=False)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.margins(x=0.25)
    return ax


@styled()
def plot_rank(
    frame: pd.DataFrame, outcome: str | None = None, *, ax: "Axes | None" = None, top: int = 8
) -> "Axes":
    """The largest moves in the frame that `rank` returns."""
    name, what = outcome_of(frame, outcome)
    moves = frame[(frame["outcome"] == name) & (frame["change"] != 0)].head(top)
    names = frame.attrs.get("settings", {})
    labels = [
        f"{short(names.get(setting, setting))}: {worded(frame, setting, to)}"
        for setting, to in moves[["setting", "to"]].to_numpy()
    ]
    ax = ranked_bars(
        labels, moves["change"], [change(value, what) for value in moves["change"]], ax
    )
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.set_xlabel(fitted(f"Change in: {with_unit(what)}", 50))
    scale(ax.xaxis, chance=what.yes_no)
    return ax


@styled()
def plot_rolls(
    frame: pd.DataFrame, *, ax: "Axes | None" = None, before: pd.DataFrame | None = None
) -> "Axes":
    """How lucky each printed roll was, from the frame that `check` returns."""
    rolls = frame[frame["chance"].notna()].head(12)
    labels = [
        f"{what}: rolled {show(rolled)}" for what, rolled in rolls[["what", "published"]].to_numpy()
    ]
    ax = ranked_bars(labels, rolls["chance"], [""] * len(rolls), ax)
    was = (rolls if before is None else before)["chance"][rolls.index]
    for row, (now, then) in enumerate(zip(rolls["chance"], was, strict=True)):
        text = percent(now) + ("" if then == now else f" (before: {percent(then)})")
        ax.text(max(now, then) + 0.025, row, text, va="center", fontsize=7.5)
    if before is not None:
        legend(ax, ax.plot(was, range(len(rolls)), "o", label="Before", **HOLLOW))
    ax.set_xlim(0, 1.2)
    ax.set_xlabel("Chance of that roll or better")
    scale(ax.xaxis, chance=True)
    ax.set_xticks([0, 0.5, 1])
    return ax
