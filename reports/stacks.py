"""The chart of a word: one stacked bar for each case."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from oddsmith.analysis.words import short
from oddsmith.reports.labels import worded, words_in
from oddsmith.reports.style import COLOURS, HATCHES, INK, fitted, legend, prepared, room, scale
from oddsmith.sim.errors import OddsmithError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 150
_LABELLED = 0.07  # the least share that has room for its figure


def plot_words(
    frame: pd.DataFrame, outcome: str, against: Mapping[str, pd.DataFrame], ax: "Axes | None"
) -> "Axes":
    """A bar for each cell of a sweep, with those of any other sweeps beneath it."""
    names, settings = words_in(frame)[outcome], frame.attrs["settings"]
    bars: dict[tuple[object, ...], dict[str, list[float]]] = {}
    for title, sweep in {"": frame, **against}.items():
        rows = pd.DataFrame(sweep)[sweep["outcome"].isin(names)]
        for case, part in rows.groupby(list(settings), sort=False):
            means = part.set_index("outcome")["mean"].reindex(names).fillna(0)
            bars.setdefault(case, {})[title] = means.tolist()
    shares: dict[str, list[float]] = {}
    for case, versions in bars.items():
        label = ", ".join(worded(frame, *each) for each in zip(settings, case, strict=True))
        shares |= {f"{label} ({x.lower()})" if x else label: row for x, row in versions.items()}
    if len(shares) > _MOST_BARS:
        raise OddsmithError(f"a chart holds {_MOST_BARS} bars. Vary fewer values")
    first, *_ = outcomes = [frame.attrs["outcomes"][name] for name in names]
    table = pd.DataFrame(shares, [each["word"] for each in outcomes]).T
    ax = stacked_bars(table, first["label"].replace(f": {first['word']}", "", 1), prepared(ax, "x"))
    ax.set_ylabel(fitted(", ".join(map(short, settings.values())), 30))
    return ax


def stacked_bars(shares: pd.DataFrame, label: str, ax: "Axes") -> "Axes":
    """`shares` has a row for each bar and a column for each word."""
    handles, start = [], np.zeros(len(shares))
    for number, word in enumerate(shares):
        turn, colour = divmod(number, len(COLOURS))
        look: dict[str, Any] = {"color": COLOURS[colour], "hatch": HATCHES[turn % len(HATCHES)]}
        widths = shares[word].to_numpy()
        bars = ax.barh(
            range(len(shares)), widths, 0.72, start, edgecolor="white", label=word, **look
        )
        if len(shares) <= 30:
            texts = [f"{share:.0%}" if share >= _LABELLED else "" for share in widths]
            ink = "white" if colour < 3 else INK
            ax.bar_label(bars, texts, label_type="center", fontsize=7.5, color=ink)
        handles.append(bars)
        start = start + widths
    shown = range(0, len(shares), len(shares) // 45 + 1)
    ax.set_yticks(shown, [fitted(shares.index[at], 30, 2) for at in shown], parse_math=False)
    ax.set_ylim(len(shares) - 0.4, -0.6)
    ax.set_xlim(0, 1)
    ax.grid(False)
    ax.set_xlabel(fitted(label, room(ax)))
    scale(ax.xaxis, chance=True, ticks=5)
    legend(ax, handles)
    return ax
