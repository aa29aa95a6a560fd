"""Best play as a map, and as it shows itself in a notebook."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from oddsmith.analysis.choice_points import Scale
from oddsmith.analysis.play_tables import OPTION
from oddsmith.analysis.strategy import Strategy as Solved
from oddsmith.analysis.words import figure, listed, percent
from oddsmith.reports.display import notebook_html
from oddsmith.reports.style import COLOURS, fitted, legend, prepared, styled
from oddsmith.sim.graph.primitives import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OPTION_HEADINGS = ["Option", "Best", "Taken", "Times a trial", "A ban loses"]
_MOST_TICKS = 11
_MOST_MAPS = 4
_MOST_LISTED = 8


class Strategy(Solved):
    """A scenario's best play: its `worth`, `rules` of thumb and `options`, and for each of its
    `choices` a `guide()`, a whole `table()`, its `states()` and a `plot()`."""

    @styled()
    def plot(self, choice: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The best option over the two values that tell most. Any others that decide it are held
        where play is most often."""
        from matplotlib import colormaps
        from matplotlib.collections import PolyCollection
        from matplotlib.patches import Patch

        point, ax = self.point(choice), prepared(ax)
        nothing = Scale("", np.array([""], object), np.zeros(len(point.states), int))
        *others, across, up = [nothing, nothing, *self.deciding(choice)]
        across, up = (up, across) if across is nothing else (across, up)
        here, held = np.ones(len(point.states), bool), []
        for scale in (each for each in others if each is not nothing):
            usual = int(np.bincount(scale.places, self._weights(point) * here).argmax())
            here &= scale.places == usual
            held.append(f"{scale.name} is {scale.level(usual)}")
        # Ties are drawn first, so that a state where the choice matters covers them.
        states = np.append(
            np.flatnonzero(here & ~point.binding), np.flatnonzero(here & point.binding)
        )
        shown, colour = np.unique(point.best[states], return_inverse=True)
        grid = np.full((len(up.levels), len(across.levels)), np.nan)
        grid[up.places[states], across.places[states]] = colour

        colours: list[Any] = [COLOURS[at] for at in (0, 5, 2, 3, 4, 1)][: len(shown)]
        if len(shown) > len(COLOURS):
            colours = list(colormaps["viridis"](np.linspace(0, 1, len(shown))))
        for at, each in enumerate(colours):
            ax.add_collection(PolyCollection(_runs(grid == at), color=each, linewidth=0.3))
        ax.set(xlim=(-0.5, grid.shape[1] - 0.5), ylim=(-0.5, grid.shape[0] - 0.5))
        ax.grid(False)
        for axis, scale in ((ax.xaxis, across), (ax.yaxis, up)):
            ticks = _ticks(scale)
            axis.set_ticks(ticks, [fitted(scale.level(at), 14, 2) for at in ticks])
            axis.set_label_text(fitted(scale.name, 40))
        named = range(0, len(shown), -(-len(shown) // _MOST_TICKS))
        legend(ax, [Patch(color=colours[at], label=point.options[shown[at]]) for at in named])
        ax.set_title(fitted(f"Where {listed(held)}" if held else "", 70, 1))
        return ax

    @styled()
    def figure(self) -> "Figure":
        """A map for each choice."""
        from oddsmith.reports.figures import panels

        names = self.choices[:_MOST_MAPS]
        whole, axes = panels(len(names), 2.6, 1)
        for name, ax in zip(names, axes, strict=True):
            held = self.plot(name, ax).get_title("left").strip()
            ax.set_title(fitted(f"{self.title(name)}. {held}".rstrip(". "), 90, 1))
        return whole

    def option_rows(self, choice: str) -> Iterator[list[str]]:
        """Under `OPTION_HEADINGS`. Of a long range, only the numbers that are really taken."""
        options = self.options[self.options["choice"] == choice]
        if not self.point(choice).decision.labels and len(options) > _MOST_LISTED:
            options = options[options["ban_tried"] & (options["share"] >= 0.001)]
        for row in options.to_dict("records"):
            loss = self.loss_in_words(row["loss"]) if row["ban_tried"] else "not tried"
            share = "n/a" if np.isnan(row["share"]) else percent(row["share"])
            best = "only in ties" if row["best"] == "never" and row["times"] else row["best"]
            yield [row["option"], best, share, figure(row["times"]), loss]

    def title(self, choice: str) -> str:
        decision = self.point(choice).decision
        return f"“{choice}”, for the {'most' if decision.sign > 0 else 'least'} {self.outcome}"

    def _repr_html_(self) -> str:
        parts: list[str | pd.DataFrame] = [f"{self.headline}."]
        for name in self.choices:
            words = f"{self.title(name)}. {self.rule_told(name)} {self.guide_told(name)}"
            options = pd.DataFrame(list(self.option_rows(name)), columns=OPTION_HEADINGS)
            parts += [words, self.guide(name).reset_index(drop=True), options]
        return notebook_html(parts, self.figure(), f"The {OPTION} in each case")


def _runs(cells: Array) -> list[Array]:
    """A rectangle for each run of cells up a column, which keeps the map a small drawing."""
    columns, rows = np.diff(cells.T, prepend=False, append=False).nonzero()
    corners = zip(columns[::2], rows[::2], rows[1::2], strict=True)
    return [np.array([(x, a), (x + 1, a), (x + 1, b), (x, b)]) - 0.5 for x, a, b in corners]


def _ticks(scale: Scale) -> list[int]:
    """Round numbers, where there are too many levels to name them all."""
    places = list(range(len(scale.levels)))
    if len(places) > _MOST_TICKS and not scale.is_words:
        for step in (2, 5, 10, 20, 50, 100, 200, 500):
            whole = [at for at in places if scale.levels[at] % step == 0]
            if 2 < len(whole) <= _MOST_TICKS:
                return whole
    return places[:: -(-len(places) // _MOST_TICKS)]
