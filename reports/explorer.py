"""Notebook controls for any scenario, with the variant drawn live over the baseline."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from oddsmith.analysis.grid import Grid, failures_told
from oddsmith.analysis.method import Method
from oddsmith.analysis.questions import foremost
from oddsmith.analysis.run import Run
from oddsmith.analysis.words import amount, estimate, listed
from oddsmith.reports.controls import control, pages, show_in
from oddsmith.reports.curves import plot
from oddsmith.reports.distributions import plot_distribution
from oddsmith.reports.document import write_report
from oddsmith.reports.figures import encoded, panels, share_legend
from oddsmith.reports.saving import OwnFiles, replacing
from oddsmith.reports.variant import LIVELY, Variant, along, curve
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.rulesfile.catalogues import still_there
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.rulesfile.rules_file import load, loads
from oddsmith.sim.toml import read_text


class Explorer(widgets.VBox):  # type: ignore[misc]
    """`controls` holds a widget for each setting, by name."""

    def __init__(self, book: Rulebook, name: str, outcome: str | None, across: str | None) -> None:
        super().__init__()
        self._files, self._showing = OwnFiles(), False
        self._path = book.folder / Path(book.file).name
        self.chart = widgets.Image(format="png", layout={"max_width": "56em"})
        self.message = widgets.HTML()
        self.message.add_class("mathjax_ignore")
        self.file = widgets.Text("variant", description="Save as")
        names = [*book.own, *(each for each in book.scenario_names if each not in book.own)]
        self.scenario = widgets.Dropdown(description="Scenario", options=names, value=name)
        self.scenario.observe(
            lambda change: self._attempt(partial(self._switch, change.new)), "value"
        )
        opened = book.scenario(name)
        moved = {n: opened.values[n] for n in book.overrides if n in opened.settings}
        as_saved = loads(book.text, book.file, book.declared_in_python, book.folder)
        self._open(Variant(as_saved, name, moved), outcome, across)
        self._attempt(self._draw)

    def _open(self, variant: Variant, outcome: str | None, across: str | None) -> None:
        scenario, self.baseline = variant.scenario, variant.baseline
        self._baseline_run = Run.of(self.baseline, LIVELY)
        self._variant, self._baseline_curve = variant, lru_cache(self._curve_before)
        self.controls = {each: control(scenario, each) for each in scenario.settings}
        first = foremost(scenario)
        self.outcome, self.across = self._outcome_menu(outcome), self._across_menu(across, first)
        for name, widget in self.controls.items():
            widget.observe(partial(self._on_move, name), "value")
        for menu in (self.outcome, self.across):
            menu.observe(lambda _: self._attempt(self._draw), "value")
        buttons = [
            self._button("Rules file", partial(self._saved, ".toml", self.save_rules)),
            self._button("PDF", partial(self._saved, ".pdf", self._save_own_pdf)),
        ]
        menus = [self.scenario, self.outcome, self.across, self._button("Reset", self._reset)]
        self.children = [
            widgets.HBox(menus, layout={"flex_flow": "row wrap"}),
            self.chart,
            self.message,
            pages(scenario, self.controls, [self.across.value, *first]),
            widgets.HBox([self.file, *buttons]),
        ]

    @property
    def book(self) -> Rulebook:
        return self._variant.book

    @property
    def variant(self) -> Scenario:
        """The scenario as the controls have it."""
        return self._variant.scenario

    def reset(self) -> None:
        """Put every control back to what the rules file says."""
        self._attempt(self._reset)

    def _reset(self) -> str:
        self._variant.moved.clear()
        return self._draw()

    def _switch(self, name: str) -> str:
        self._open(self._variant.on(self.book, name), None, None)
        return self._draw()

    def _follow_the_file(self) -> None:
        """Take in any edit made to the rules file or its spreadsheets since they were read."""
        book = self.book
        with at(book.file):
            edited = book.file and read_text(self._path) != book.text
        if edited or not still_there(book.spreadsheets, book.folder):
            book = replace(load(self._path, book.declared_in_python), file=book.file)
            variant = self._variant.on(book, self._variant.name)
            outcome, across, now = self.outcome.value, self.across.value, variant.opened
            self._open(
                variant,
                outcome if outcome in now.outcomes else None,
                across if across in now.settings else None,
            )

    def _on_move(self, name: str, change: Any) -> None:
        if not self._showing:
            self._variant.move(name, change.new)
            self._attempt(self._draw)

    def _show_values(self, variant: Scenario) -> None:
        self._showing = True
        try:
            for name in self.controls.keys() - self._variant.moved.keys():
                show_in(self.controls[name], variant, name)
        finally:
            self._showing = False

    def save_rules(self, path: str | Path) -> Path:
        """Write the variant as a rules file. Only this explorer's own, unchanged, is replaced."""
        with self._files.saving(path := Path(path)), replacing(path, [".toml"]) as write:
            self._follow_the_file()
            book = self._variant.written(path.name, self._variant.changes("knob", "input"))
            if not still_there(book.spreadsheets, path.parent):
                needed = listed(list(book.spreadsheets))
                raise OddsmithError(f"cannot write {path}: it must be in a folder with {needed}")
            write(book.text.encode())
        return path

    def save_report(self, path: str | Path) -> Path:
        """Write the variant's report, with the file's targets for its rule set."""
        self._follow_the_file()
        book = self._variant.for_a_report(Path(path).with_suffix(".toml").name)
        kin = [each.name for each in book.reach(self.baseline.rule_set)]
        aimed = [each.scenario for each in book.targets if each.scenario in kin]
        return write_report(book, [self.baseline.name, *aimed], Path(path), "a4", Method())

    def _save_own_pdf(self, path: str) -> Path:
        with self._files.saving(Path(path)):
            return self.save_report(path)

    def _outcome_menu(self, chosen: str | None) -> Any:
        opened = self._variant.opened
        spread = [name for name, each in self._baseline_run.tallies.items() if len(each.values) > 2]
        return widgets.Dropdown(
            description="Show",
            options=[(each.label, name) for name, each in opened.outcomes.items()],
            value=opened.outcome_named(chosen or [*spread, *opened.outcomes][0]),
        )

    def _across_menu(self, chosen: str | None, first: list[str]) -> Any:
        opened = self._variant.opened
        names = [opened.setting_named(chosen)] if chosen else []
        numbers = [
            n for n, x in opened.settings.items() if isinstance(x, Amount) and x.role != "entry"
        ]
        names += [*(name for name in first if name in numbers), *numbers, *first]
        options = [(opened.settings[name].label, name) for name in dict.fromkeys(names)]
        return widgets.Dropdown(description="Across", options=options)

    def _button(self, label: str, action: Callable[[], str]) -> Any:
        button = widgets.Button(description=label)
        button.on_click(lambda _: self._attempt(action))
        return button

    def _saved(self, suffix: str, save: Callable[[str], Path]) -> str:
        return f"Saved {save(self.file.value.removesuffix(suffix) + suffix)}"

    def _attempt(self, action: Callable[[], str]) -> None:
        try:
            self.message.value = html.escape(action())
        except OddsmithError as error:
            self.message.value = f'<b style="color:#b3400b">{html.escape(str(error))}</b>'

    def _curve_before(self, across: str, values: tuple[Any, ...], outcome: str) -> Grid:
        return curve(self.baseline, across, list(values), outcome, LIVELY)

    def _draw(self) -> str:
        self._follow_the_file()
        variant, name, across = self.variant, self.outcome.value, self.across.value
        self._show_values(variant)
        outcome = variant.outcomes[name]
        result = Run.of(variant, LIVELY, variant.outcomes_named([outcome.of or name]))
        values = along(variant, across) if across else []
        bars = 0 if across and isinstance(variant.settings[across], Amount) else len(values)
        figure, axes = panels(2 if across else 1, max(2.5, 0.6 + 0.2 * bars))
        baseline = {"Baseline": self._baseline_run}
        plot_distribution(result, outcome.of or name, ax=axes[0], against=baseline, label="Variant")
        faults = ""
        if across:
            now = curve(variant, across, values, name, LIVELY)
            faults = failures_told(variant, now.failures, "point")
            before = self._baseline_curve(across, tuple(values), name)
            plot(
                now.frame(),
                name,
                ax=axes[1],
                against={"Baseline curve": before.frame()},
                marks={"The settings below": result},
                label="Variant curve",
            )
        self.chart.value = encoded(share_legend(figure), "png")
        mean, low, high, *_ = result.statistics(name)
        was = amount(self._baseline_run.mean(name), outcome)
        told = (
            f"{outcome.label}: {estimate(mean, low, high, outcome)}, against {was} at the baseline "
            f"({result.basis})."
        )
        return " ".join(filter(None, [told, faults, result.cut_off_told]))
