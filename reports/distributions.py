"""The chart of one run: the chance of each value."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from oddsmith.analysis.run import Run
from oddsmith.analysis.words import happening
from oddsmith.reports.stacks import stacked_bars
from oddsmith.reports.style import (
    COLOURS,
    DASHES,
    HOLLOW,
    MARKERS,
    fitted,
    legend,
    prepared,
    room,
    scale,
    styled,
    with_unit,
)
from oddsmith.sim.model.outcomes import Outcome

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@styled()
def plot_distribution(
    result: Run,
    outcome: str | None = None,
    *,
    ax: "Axes | None" = None,
    against: Mapping[str, Run] | None = None,
    marks: Mapping[str, float] | None = None,
    label: str = "",
) -> "Axes":
    """The chance of each value. `against` adds other runs, and `marks` adds values by name."""
    ax, chances = prepared(ax), result.distribution(outcome)
    what = {**result.scenario.declared, **result.scenario.outcomes}[name := str(chances.name)]
    if what.words:
        runs = {label or result.method.capitalize(): result, **(against or {})}
        shares = pd.DataFrame({title: run.distribution(name) for title, run in runs.items()})
        return stacked_bars(shares.reindex(chances.index).fillna(0).T, what.label, ax)
    others = {
        title: other.distribution(name if name in other.tallies else None)
        for title, other in (against or {}).items()
    }
    edges = edges_for([each for each in (chances, *others.values()) if len(each)], what)
    centres, width = (edges[:-1] + edges[1:]) / 2, edges[1] - edges[0]
    drawn = ax.bar(
        centres,
        np.histogram(chances.index, edges, weights=chances)[0],
        0.8 * width,
        color=COLOURS[4],
        label=label or result.method.capitalize(),
    )
    handles: list[Any] = [drawn] * bool(others or marks)
    for marker, (title, other) in zip(cycle(MARKERS), others.items()):
        heights = np.histogram(other.index, edges, weights=other)[0]
        handles += ax.plot(
            centres[heights > 0], heights[heights > 0], marker, label=title, **HOLLOW
        )
    for dash, (title, value) in zip(cycle(DASHES), (marks or {}).items()):
        handles.append(ax.axvline(value, color=COLOURS[1], linestyle=dash, label=title))
    scale(ax.xaxis, whole=chances.index.dtype.kind == "i")
    scale(ax.yaxis, chance=True)
    if what.yes_no:
        ax.set_xticks([0, 1], ["no", "yes"])
    ax.set_xlabel(fitted(happening(what.label) if what.yes_no else with_unit(what), room(ax)))
    ax.set_ylabel("Chance")
    legend(ax, handles)
    return ax


def edges_for(distributions: "list[pd.Series[float]]", outcome: Outcome) -> Any:
    """Bins that cover all but the thinnest tails, one to a whole number where they fit."""
    if outcome.yes_no or not distributions:
        return np.array([-0.5, 0.5, 1.5])
    bodies = [
        each[(each.cumsum() > 1e-3) & (each.cumsum() - each < 1 - 2e-3)].index
        for each in distributions
    ]
    low, high = min(body[0] for body in bodies), max(body[-1] for body in bodies)
    if all(body.dtype.kind == "i" for body in bodies):
        width = -(-(high - low + 1) // 60)
        return np.arange(low - 0.5 - (low == high), high + width + (low == high), width)
    width = (high - low) / 30 or 1
    return low + width * np.arange(-0.5, 31)
