"""A result that shows itself in a notebook."""

import base64
import html
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from oddsmith.analysis.run import Run
from oddsmith.analysis.words import bare, estimate, interval
from oddsmith.reports.distributions import plot_distribution

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def notebook_html(parts: Iterable[str | pd.DataFrame], figure: "Figure", shows: str) -> str:
    """Sentences and tables, the first in bold, and then a chart."""
    from oddsmith.reports.figures import encoded

    body = []
    for part in parts:
        if isinstance(part, pd.DataFrame):
            body.append(part.to_html(index=not isinstance(part.index, pd.RangeIndex)))
        elif part:
            tag = "p" if body else "b"
            body.append(f"<{tag}>{html.escape(part)}</{tag}>")
    picture = base64.b64encode(encoded(figure, "png")).decode()
    body.append(f'<img alt="{shows}" src="data:image/png;base64,{picture}">')
    # JupyterLab would typeset a label's $...$ as mathematics.
    return f'<div class="mathjax_ignore">{"".join(body)}</div>'


class Result(Run):
    """One run of a scenario: `summary()`, `distribution(outcome)` and `plot(outcome)` show it."""

    plot = plot_distribution

    def _repr_html_(self) -> str:
        from oddsmith.reports.figures import result_figure

        table = pd.DataFrame([self._row(name) for name in self.tallies], list(self.tallies))
        title = f"{self.scenario.name}: {self.basis}"
        shows = "The chance of each value"
        return notebook_html([title, table, self.cut_off_told], result_figure(self), shows)

    def _row(self, name: str) -> dict[str, str]:
        outcome, found = self.scenario.outcomes[name], self.statistics(name)
        row = {"": outcome.label, "Average": estimate(found.mean, found.low, found.high, outcome)}
        if self.trials:
            row["95% interval"] = interval(found.low, found.high, outcome)
        spread = " / ".join(bare(value, outcome) for value in (found.p10, found.median, found.p90))
        return row | {"Low tenth / median / high tenth": "" if outcome.yes_no else spread}
