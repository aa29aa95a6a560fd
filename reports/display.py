"""A result that shows itself in a notebook."""

import base64
import html

import pandas as pd

from oddsmith.analysis.run import Run
from oddsmith.analysis.words import bare, estimate, interval
from oddsmith.reports.distributions import plot_distribution


class Result(Run):
    """One run of a scenario: `summary()`, `distribution(outcome)` and `plot(outcome)` show it."""

    plot = plot_distribution

    def _repr_html_(self) -> str:
        from oddsmith.reports.figures import encoded, result_figure

        title = html.escape(f"{self.scenario.name}: {self.basis}")
        table = pd.DataFrame([self._row(name) for name in self.tallies], list(self.tallies))
        picture = base64.b64encode(encoded(result_figure(self), "png")).decode()
        chart = f'<img alt="The chance of each value" src="data:image/png;base64,{picture}">'
        # JupyterLab would typeset a label's $...$ as mathematics.
        body = f"<b>{title}</b>{table.to_html()}{self.cut_off_told}{chart}"
        return f'<div class="mathjax_ignore">{body}</div>'

    def _row(self, name: str) -> dict[str, str]:
        outcome, found = self.scenario.outcomes[name], self.statistics(name)
        row = {"": outcome.label, "Average": estimate(found.mean, found.low, found.high, outcome)}
        if self.trials:
            row["95% interval"] = interval(found.low, found.high, outcome)
        spread = " / ".join(bare(value, outcome) for value in (found.p10, found.median, found.p90))
        return row | {"Low tenth / median / high tenth": "" if outcome.yes_no else spread}
