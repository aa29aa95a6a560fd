"""One look for every chart. Lines differ in marker and dash too, so colour is never needed."""

import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.outcomes import Outcome

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = ("#0b4f80", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")  # after Okabe and Ito
MARKERS = "osD^vp"
HATCHES = ("", "///", "...", "xx")
DASHES = ((0, (4, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)))
INK, GREY, MISS = "#1a1a1a", "#707070", "#c1121f"
SPREAD = "Middle 80% of trials"
HOLLOW: dict[str, Any] = {"color": "white", "markeredgecolor": INK, "clip_on": False}

_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8.5,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "oddsmith",
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "figure.constrained_layout.use": True,
}


@cache
def _look() -> dict[Any, Any]:
    from matplotlib import RcParams, rcParamsDefault

    display = ("backend", "interactive", "toolbar", "webagg", "_internal", "figure.max_open")
    plain = {key: rcParamsDefault[key] for key in rcParamsDefault if not key.startswith(display)}
    return {**plain, **RcParams(_STYLE)}


@contextmanager
def styled() -> Iterator[None]:
    """Our look, whatever the user's own matplotlib settings are."""
    from matplotlib import rcParams

    # rc_context would also undo the interactive mode that a notebook's first chart turns on.
    changed = {key: value for key, value in _look().items() if rcParams[key] != value}
    before = {key: rcParams[key] for key in changed}
    rcParams.update(changed)
    try:
        yield
    finally:
        rcParams.update(before)


@contextmanager
def as_text() -> Iterator[None]:
    """Glyphs are found by whatever reads an SVG, and `fonts` warns of those that no font has."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing from|Matplotlib currently does not support"
        )
        yield


def prepared(ax: "Axes | None", grid: str = "y") -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, 3.2))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="x" if grid == "x" else "y", color="#e4e4e4", linewidth=0.6)
    ax.set_axisbelow(True)
    for axis in (ax.xaxis, ax.yaxis):  # a caller's own Axes was made outside our style
        axis.label.set_parse_math(False)
    return ax


def fitted(text: object, width: int, lines: int = 3) -> str:
    """Wrapped, cut short if need be, and without the control characters that XML forbids."""
    shown = "".join(character if character.isprintable() else " " for character in str(text))
    return "\n".join(textwrap.wrap(shown, width, max_lines=lines, placeholder="…")) or " "


def with_unit(outcome: Outcome) -> str:
    silent = outcome.yes_no or outcome.unit.casefold() in outcome.label.casefold()
    return outcome.label if silent else f"{outcome.label} ({outcome.unit})"


def scale(
    axis: Any, *, chance: bool = False, whole: bool = False, ticks: int | None = None
) -> None:
    from matplotlib import ticker

    axis.set_major_locator(ticker.MaxNLocator(ticks or "auto", steps=[1, 2, 5, 10], integer=whole))
    if chance:
        axis.set_major_formatter(
            ticker.FuncFormatter(lambda share, _: f"{100 * share:.6g}%" if share < 1.001 else "")
        )
    else:
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.8g}"))


def legend(ax: "Axes", handles: list[Any]) -> None:
    """Beside the axes, where it can hide nothing."""
    if handles:
        labels = [fitted(handle.get_label(), 24) for handle in handles]
        ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)


def shade(ax: "Axes", band: tuple[float, float], points: Array, across: bool = False) -> list[Any]:
    """A target as a band, and a ring on each (place, value) that misses it. Gives their handles."""
    axis, span = (ax.xaxis, ax.axvspan) if across else (ax.yaxis, ax.axhspan)
    shown = [*axis.get_view_interval(), *(end for end in band if math.isfinite(end))]
    gap = 0.04 * (max(shown) - min(shown)) * (np.ptp(shown) > np.ptp(shown[:2]))
    low, high = min(shown), max(shown) + gap
    look: dict[str, Any] = {"color": COLOURS[2], "alpha": 0.2, "linewidth": 0.5, "zorder": 1.5}
    handles: list[Any] = [span(max(band[0], low), min(band[1], high), label="Target", **look)]
    (ax.set_xlim if across else ax.set_ylim)(low, high)
    misses = points[(points[:, 1] < band[0]) | (points[:, 1] > band[1])]
    if len(misses):
        ring: dict[str, Any] = {"color": MISS, "fillstyle": "none", "markersize": 8, "zorder": 5}
        handles += ax.plot(*misses.T[:: -1 if across else 1], "o", label="Miss", **ring)
    return handles


def room(ax: "Axes") -> int:
    """About how many characters fit under the axes."""
    return max(24, int(ax.bbox.width / ax.figure.dpi * 14))
