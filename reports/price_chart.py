"""A price list as a labelled scatter, around its fair curve."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from oddsmith.analysis.prices import BARGAIN, FAIR, RIP_OFF
from oddsmith.analysis.words import listed, sentence
from oddsmith.reports.labels import worded
from oddsmith.reports.style import COLOURS, GREY, fitted, legend, prepared, scale, styled, with_unit
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.outcomes import Outcome

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LOOKS = {BARGAIN: (COLOURS[2], "v"), RIP_OFF: (COLOURS[1], "^"), FAIR: (COLOURS[0], "o")}
_MOST_LABELS = 60
_SIDES = [
    ((6, 0), "left", "center"),
    ((-6, 0), "right", "center"),
    ((0, 5), "center", "bottom"),
    ((0, -6), "center", "top"),
    ((4, 4), "left", "bottom"),
    ((-4, 4), "right", "bottom"),
    ((4, -5), "left", "top"),
]


@styled()
def plot_prices(frame: pd.DataFrame, *, ax: "Axes | None" = None) -> "Axes":
    """What `price` found: each option at its value and cost, around the fair curve."""
    if "curve" not in frame.attrs:
        raise OddsmithError("plot_prices takes the frame that price returns")
    ax = prepared(ax)
    value, cost = (Outcome(**fields) for fields in frame.attrs["outcomes"].values())
    handles: list[Any] = ax.plot(*frame.attrs["curve"], color=GREY, label="Fair cost", zorder=1)
    for verdict, (colour, marker) in _LOOKS.items():
        if len(rows := frame[frame["verdict"] == verdict]):
            look: dict[str, Any] = {"color": colour, "markersize": 6, "label": sentence(verdict)}
            handles += ax.plot(rows["value"], rows["cost"], marker, **look)
            if verdict != FAIR:
                ax.vlines(rows["value"], rows["cost"], rows["fair_cost"], colour, ":", linewidth=1)
    ax.set_xlabel(fitted(with_unit(value), 70))
    ax.set_ylabel(fitted(with_unit(cost), 30))
    scale(ax.xaxis, chance=value.yes_no, whole=bool((frame["value"] % 1 == 0).all()))
    scale(ax.yaxis, chance=cost.yes_no, whole=bool((frame["cost"] % 1 == 0).all()))
    ax.margins(0.12)
    legend(ax, handles)
    _label(ax, frame)
    return ax


def _label(ax: "Axes", frame: pd.DataFrame) -> None:
    """Each name goes on the first side of its point that is free. Outliers choose first."""
    from matplotlib.transforms import Bbox

    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    (over,) = frame.attrs["settings"]
    dots = ax.transData.transform(frame[["value", "cost"]].to_numpy())
    taken = [Bbox([dot - 3, dot + 3]) for dot in dots]
    rows = pd.DataFrame(frame).sort_values("verdict", key=lambda each: each == FAIR, kind="stable")
    spots = rows.groupby([rows["value"].round(9), rows["cost"].round(9)], sort=False)["name"]
    spot: Any
    for spot, names in list(spots)[:_MOST_LABELS]:
        first, *others = (worded(frame, over, name) for name in names)
        text = listed([first, *others] if len(others) < 2 else [first, f"{len(others)} more"])
        for offset, across, up in _SIDES:
            look: dict[str, Any] = {"ha": across, "va": up, "fontsize": 7.5, "parse_math": False}
            label = ax.annotate(
                fitted(text, 28, 2), spot, offset, textcoords="offset points", **look
            )
            box = label.get_window_extent()
            inside = ax.bbox.x0 <= box.x0 and box.x1 <= ax.bbox.x1
            if inside and not box.count_overlaps(taken):
                taken.append(box)
                break
            label.remove()
