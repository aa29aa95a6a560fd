"""Notebook controls for any scenario, with the variant drawn live over the baseline."""

import html
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd

from oddsmith.analysis.grid import thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.result import Result
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.words import amount, estimate
from oddsmith.reports.controls import control, tabs
from oddsmith.reports.curves import plot
from oddsmith.reports.distributions import plot_distribution
from oddsmith.reports.figures import encoded, panels, share_legend
from oddsmith.reports.pdf import write_report
from oddsmith.reports.saving import replacing
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.files.rules_file import loads
from oddsmith.sim.files.variants import variant_text
from oddsmith.sim.rulebook import Rulebook
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.settings import Amount

_METHOD = Method(trials=100_000)  # where exact odds are out of reach, keep the sliders lively


class Explorer(widgets.VBox):  # type: ignore[misc]
    """`controls` holds a widget for each setting, by name."""

    def __init__(self, book: Rulebook, name: str, outcome: str | None, across: str | None) -> None:
        self.book, self._opened = book, book.scenario(name)
        self.baseline = book.unchanged().scenario(name)
        self._baseline_run = Result.of(self.baseline, _METHOD)
        self._baseline_curve = lru_cache(partial(_curve, self.baseline))
        self._saved: set[Path] = set()

        self.controls = {each: control(self._opened, each) for each in self._opened.settings}
        self._start = {each: widget.value for each, widget in self.controls.items()}
        self.outcome, self.across = self._outcome_menu(outcome), self._across_menu(across)
        self.chart = widgets.Image(format="png", layout={"max_width": "56em"})
        self.message = widgets.HTML()
        self.message.add_class("mathjax_ignore")
        self.file = widgets.Text("variant", description="Save as")

        menus = widgets.HBox([self.outcome, self.across])
        as_rules = self._button("Rules file", ".toml", self.save_rules)
        saving = widgets.HBox([self.file, as_rules, self._button("PDF", ".pdf", self.save_report)])
        settings = tabs(self._opened, self.controls)
        super().__init__([menus, self.chart, self.message, settings, saving])
        for widget in (self.outcome, self.across, *self.controls.values()):
            widget.observe(lambda _: self._attempt(self._draw), "value")
        self._attempt(self._draw)

    @property
    def variant(self) -> Scenario:
        values = {name: widget.value for name, widget in self.controls.items()}
        return self._opened.changed({n: v for n, v in values.items() if v != self._start[n]})

    def save_rules(self, path: str | Path) -> Path:
        """Write the variant as a rules file. Only a file that this explorer wrote is replaced."""
        if (path := Path(path)).exists() and path.resolve() not in self._saved:
            raise OddsmithError(f"{path} is already there. Choose another name")
        with replacing(path, [".toml"]) as write:
            write(self._as_book(path.name).text.encode())
        self._saved.add(path.resolve())
        return path

    def save_report(self, path: str | Path) -> Path:
        book = self._as_book(Path(path).with_suffix(".toml").name)
        return write_report(book, [self.baseline.name], Path(path), "a4", Method())

    def _as_book(self, file: str) -> Rulebook:
        """The opened file with the variant written in, and read back so that it is sure to open."""
        variant, in_python = self.variant, self.book.declared_in_python
        filed = loads(self.book.text, file, in_python).scenario(variant.name)
        changes = {name: x for name, x in variant.changes.items() if x != filed.values[name]}
        with at("cannot save this variant"):
            return loads(variant_text(self.book, variant, changes), file, in_python)

    def _outcome_menu(self, chosen: str | None) -> Any:
        outcomes = self._opened.outcomes
        spread = [name for name, each in self._baseline_run.tallies.items() if len(each.values) > 2]
        return widgets.Dropdown(
            description="Show",
            options=[(each.label, name) for name, each in outcomes.items()],
            value=self._opened.outcome_named(chosen or [*spread, *outcomes][0]),
        )

    def _across_menu(self, chosen: str | None) -> Any:
        settings = self._opened.settings
        names = [self._opened.setting_named(chosen)] if chosen else []
        names += [n for n, s in settings.items() if isinstance(s, Amount) and s.role != "entry"]
        options = [(settings[name].label, name) for name in dict.fromkeys(names)]
        return widgets.Dropdown(description="Across", options=options)

    def _button(self, label: str, suffix: str, save: Callable[[str], Path]) -> Any:
        def saved() -> str:
            return f"Saved {save(self.file.value.removesuffix(suffix) + suffix)}"

        button = widgets.Button(description=label)
        button.on_click(lambda _: self._attempt(saved))
        return button

    def _attempt(self, action: Callable[[], str]) -> None:
        try:
            self.message.value = html.escape(action())
        except OddsmithError as error:
            self.message.value = f'<b style="color:#b3400b">{html.escape(str(error))}</b>'

    def _draw(self) -> str:
        variant, name, across = self.variant, self.outcome.value, self.across.value
        result, outcome = Result.of(variant, _METHOD, [name]), variant.outcomes[name]
        figure, axes = panels(2 if across else 1, 2.5)
        baseline = {"Baseline": self._baseline_run}
        plot_distribution(result, name, ax=axes[0], against=baseline, label="Variant")
        if across:
            plot(
                _curve(variant, across, name),
                ax=axes[1],
                against={"Baseline curve": self._baseline_curve(across, name)},
                marks={"The settings below": result},
                label="Variant curve",
            )
        self.chart.value = encoded(share_legend(figure), "png")
        mean, low, high, *_ = result.statistics(name)
        now = estimate(mean, low, high, outcome)
        was = amount(self._baseline_run.mean(name), outcome)
        return f"{outcome.label}: {now}, against {was} at the baseline ({result.basis})."


def _curve(scenario: Scenario, across: str, outcome: str) -> pd.DataFrame:
    axes = {across: thinned(scenario.usual(across), 25)}
    return survey(scenario, axes, _METHOD, [outcome], tolerant=True).frame()
