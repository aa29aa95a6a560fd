"""Notebook controls for any scenario, with the variant drawn live over the baseline."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from oddsmith.analysis.grid import Grid, failures_told, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.run import Run
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.words import amount, estimate, listed
from oddsmith.reports.controls import control, show_in, tabs
from oddsmith.reports.curves import plot
from oddsmith.reports.distributions import plot_distribution
from oddsmith.reports.document import write_report
from oddsmith.reports.figures import encoded, panels, share_legend
from oddsmith.reports.saving import OwnFiles, replacing
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Choice
from oddsmith.sim.rulesfile.catalogues import still_there
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.rulesfile.rules_file import load, loads
from oddsmith.sim.rulesfile.variants import variant_text
from oddsmith.sim.toml import read_text

_METHOD = Method(trials=100_000)  # where exact odds are out of reach, keep the sliders lively


class Explorer(widgets.VBox):  # type: ignore[misc]
    """`controls` holds a widget for each setting, by name."""

    def __init__(self, book: Rulebook, name: str, outcome: str | None, across: str | None) -> None:
        super().__init__()
        self._name, self._files = name, OwnFiles()
        opened = book.scenario(name)
        # What the user has set, over whatever the rules file says.
        self._moved = {n: opened.values[n] for n in book.overrides if n in opened.settings}
        self._path, self._showing = book.folder / Path(book.file).name, False
        self.chart = widgets.Image(format="png", layout={"max_width": "56em"})
        self.message = widgets.HTML()
        self.message.add_class("mathjax_ignore")
        self.file = widgets.Text("variant", description="Save as")
        as_saved = loads(book.text, book.file, book.declared_in_python, book.folder)
        self._open(as_saved, outcome, across)
        self._attempt(self._draw)

    def _open(self, book: Rulebook, outcome: str | None, across: str | None) -> None:
        self._opened, self.baseline = (x.scenario(self._name) for x in (book, book.unchanged()))
        self._baseline_run = Run.of(self.baseline, _METHOD)
        self._baseline_curve = lru_cache(partial(_curve, self.baseline))
        self._moved = {n: x for n, x in self._moved.items() if n in self._opened.settings}
        variant = self.variant
        self.controls = {each: control(variant, each) for each in variant.settings}
        self.outcome, self.across = self._outcome_menu(outcome), self._across_menu(across)
        for name, widget in self.controls.items():
            widget.observe(partial(self._on_move, name), "value")
        for menu in (self.outcome, self.across):
            menu.observe(lambda _: self._attempt(self._draw), "value")

        as_rules = self._button("Rules file", ".toml", self.save_rules)
        saving = widgets.HBox(
            [self.file, as_rules, self._button("PDF", ".pdf", self._save_own_pdf)]
        )
        menus = widgets.HBox([self.outcome, self.across])
        self.children = [menus, self.chart, self.message, tabs(variant, self.controls), saving]
        self.book = book

    def _follow_the_file(self) -> None:
        """Take in any edit made to the rules file or its spreadsheets since they were read."""
        book = self.book
        with at(book.file):
            edited = book.file and read_text(self._path) != book.text
        if edited or not still_there(book.spreadsheets, book.folder):
            book = replace(load(self._path, book.declared_in_python), file=book.file)
            now = book.scenario(self._name)
            outcome = self.outcome.value if self.outcome.value in now.outcomes else None
            self._open(
                book, outcome, self.across.value if self.across.value in now.settings else None
            )

    def _on_move(self, name: str, change: Any) -> None:
        if self._showing:
            return
        if isinstance(setting := self._opened.settings[name], Choice):
            for decided in setting.presets.get(change.new, {}):
                self._moved.pop(decided, None)
        self._moved[name] = change.new
        self._attempt(self._draw)

    def _show_values(self, variant: Scenario) -> None:
        self._showing = True
        try:
            for name in self.controls.keys() - self._moved.keys():
                show_in(self.controls[name], variant, name)
        finally:
            self._showing = False

    @property
    def variant(self) -> Scenario:
        """The scenario as the controls have it."""
        return self._opened.changed(self._moved)

    def save_rules(self, path: str | Path) -> Path:
        """Write the variant as a rules file. Only this explorer's own, unchanged, is replaced."""
        with self._files.saving(path := Path(path)), replacing(path, [".toml"]) as write:
            book = self._as_book(path.name)
            if not still_there(book.spreadsheets, path.parent):
                needed = listed(list(book.spreadsheets))
                raise OddsmithError(f"cannot write {path}: it must be in a folder with {needed}")
            write(book.text.encode())
        return path

    def save_report(self, path: str | Path) -> Path:
        """Write the variant's PDF."""
        book = self._as_book(Path(path).with_suffix(".toml").name)
        return write_report(book, [self.baseline.name], Path(path), "a4", Method())

    def _save_own_pdf(self, path: str) -> Path:
        with self._files.saving(Path(path)):
            return self.save_report(path)

    def _as_book(self, file: str) -> Rulebook:
        """The opened file with the variant written in, and played so that it is sure to work."""
        self._follow_the_file()
        variant, in_python = self.variant, self.book.declared_in_python
        presets = {
            n: self._moved[n] for n in self._moved if isinstance(variant.settings[n], Choice)
        }
        unwritten = (self._opened.values, self._opened.changed(presets).values)
        changes = {
            name: variant.values[name]
            for name in self._moved
            if any(variant.values[name] != values[name] for values in unwritten)
        }
        with at("cannot save this variant"):
            text = variant_text(self.book, variant, changes)
            book = loads(text, file, in_python, self.book.folder)
            for each in book.reach(variant.rule_set):
                if each.name == self._name or changes.keys() & each.changes.keys():
                    survey(each, {}, _METHOD)
        return book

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
        self._follow_the_file()
        variant, name, across = self.variant, self.outcome.value, self.across.value
        self._show_values(variant)
        outcome = variant.outcomes[name]
        names = variant.outcomes_named([outcome.of or name])
        result = Run.of(variant, _METHOD, names)
        figure, axes = panels(2 if across else 1, 2.5)
        baseline = {"Baseline": self._baseline_run}
        plot_distribution(result, outcome.of or name, ax=axes[0], against=baseline, label="Variant")
        faults = ""
        if across:
            curve = _curve(variant, across, name)
            faults = failures_told(variant, curve.failures, "point")
            plot(
                curve.frame(),
                name,
                ax=axes[1],
                against={"Baseline curve": self._baseline_curve(across, name).frame()},
                marks={"The settings below": result},
                label="Variant curve",
            )
        self.chart.value = encoded(share_legend(figure), "png")
        mean, low, high, *_ = result.statistics(name)
        now = estimate(mean, low, high, outcome)
        was = amount(self._baseline_run.mean(name), outcome)
        told = f"{outcome.label}: {now}, against {was} at the baseline ({result.basis})."
        return " ".join(filter(None, [told, faults, result.cut_off_told]))


def _curve(scenario: Scenario, across: str, outcome: str) -> Grid:
    axes = {across: thinned(scenario.usual(across), 25)}
    outcomes = list(dict.fromkeys([outcome, *scenario.required]))
    return survey(scenario, axes, _METHOD, outcomes, tolerant=True)
