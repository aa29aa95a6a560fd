"""Two settings against each other, as a heatmap that reads by rows."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oddsmith.analysis.matchups import Matchups as Measured
from oddsmith.analysis.words import glance, short
from oddsmith.reports.display import notebook_html
from oddsmith.reports.labels import labelled, outcome_of, worded
from oddsmith.reports.style import INK, fitted, prepared, room, styled, with_unit
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.outcomes import Outcome

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_WRITTEN = (40, 14)  # rows and columns whose numbers fit in their cells
_MOST_CELLS = 20_000


def matrix_of(sweep: pd.DataFrame, outcome: str | None) -> tuple[pd.DataFrame, Outcome]:
    """One outcome of a sweep over two settings, in words. It is NaN where the rules forbid."""
    frame = labelled(sweep)
    if len(settings := frame.attrs["settings"]) != 2:
        raise OddsmithError(f"a matrix takes two varied settings, not {len(settings)}")
    name, described = outcome_of(frame, outcome)
    down, across = (pd.Index(frame[each].unique(), name=each) for each in settings)

    def means(of: str) -> pd.DataFrame:
        rows = frame[frame["outcome"] == of]
        table = rows.pivot(index=str(down.name), columns=str(across.name), values="mean")
        return table.reindex(index=down, columns=across)

    matrix = means(name)
    for other in frame["outcome"].unique():
        if other != name and outcome_of(frame, other)[1].required:
            matrix = matrix.where(means(other) != 0)
    matrix.index, matrix.columns = (
        pd.Index([worded(frame, str(side.name), x) for x in side], name=short(settings[side.name]))
        for side in (down, across)
    )
    return matrix, described


@styled()
def plot_matrix(
    frame: pd.DataFrame, outcome: str | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """A sweep over two settings as a heatmap, with a row for each value of the first."""
    return _heatmap(*matrix_of(frame, outcome), prepared(ax))


def _heatmap(matrix: pd.DataFrame, outcome: Outcome, ax: "Axes") -> "Axes":
    if matrix.size > _MOST_CELLS:
        raise OddsmithError(f"a heatmap holds {_MOST_CELLS:,} cells. Vary fewer values")
    means = matrix.to_numpy(float)
    seen = means[~np.isnan(means)] if not np.isnan(means).all() else np.zeros(1)
    low, high = (0, 1) if outcome.yes_no else (seen.min(), seen.max())
    # Blue is good for the row, and red is bad.
    colours = {True: "RdBu", False: "RdBu_r", None: "Blues"}[outcome.good]
    if not outcome.yes_no and outcome.good is not None:
        colours = "Blues" if outcome.good else "Reds"
    mesh = ax.pcolormesh(means, cmap=colours, vmin=low, vmax=high, edgecolor="white", linewidth=0.4)
    if np.less_equal(means.shape, _MOST_WRITTEN).all():
        for (row, column), mean in np.ndenumerate(means):
            dark = not np.isnan(mean) and np.mean(mesh.to_rgba(np.array(mean))[:3]) < 0.5
            ink = "white" if dark else INK
            text = glance(mean, outcome)
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink)
    else:
        bar = ax.figure.colorbar(mesh, ax=ax, format=lambda value, _: glance(value, outcome))
        bar.solids.set_rasterized(False)  # type: ignore[union-attr]
    width = max(room(ax) // min(means.shape[1], _MOST_WRITTEN[1]) - 2, 7)
    sides = zip((ax.yaxis, ax.xaxis), matrix.axes, _MOST_WRITTEN, (24, width), strict=True)
    for axis, names, most, letters in sides:
        ticks = range(0, len(names), -(-len(names) // most))
        axis.set_ticks(np.add(ticks, 0.5), [fitted(names[at], letters, 2) for at in ticks])
        axis.set_label_text(fitted(names.name, 50, 1))
    ax.set_ylim(len(means), 0)
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    ax.set_title(fitted(with_unit(outcome), room(ax), 1), parse_math=False)
    return ax


def matrix_height(rows: int) -> float:
    """In inches."""
    return 0.9 + 0.3 * min(rows, _MOST_WRITTEN[0] * 2 // 3)


class Matchups(Measured):
    """Who beats whom: the `matrix`, the best `mix`, a table of the `picks`, and a `plot()`."""

    def table(self) -> pd.DataFrame:
        """The matrix in words, with each row's average at its end."""
        matrix, _ = matrix_of(self.grid.frame(), self.outcome)
        matrix.insert(matrix.shape[1], "Average", matrix.mean(axis=1), allow_duplicates=True)
        return matrix

    @styled()
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The heatmap, with each row's average at its end."""
        table = self.table()
        ax = _heatmap(table, self.grid.scenario.outcomes[self.outcome], prepared(ax))
        ax.axvline(table.shape[1] - 1, color="white", linewidth=6)
        return ax

    def figure(self) -> "Figure":
        from oddsmith.reports.figures import panels

        whole, (ax,) = panels(1, matrix_height(len(self.matrix)))
        self.plot(ax)
        return whole

    def _repr_html_(self) -> str:
        return notebook_html([*self.sentences(), self.basis], self.figure(), "The matchups")
