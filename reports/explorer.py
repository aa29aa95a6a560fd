"""Notebook controls for any scenario, with the variant drawn live over the baseline."""

import html
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd

from oddsmith.analysis.method import Method
from oddsmith.analysis.result import Result
from oddsmith.analysis.sweeps import survey, thinned
from oddsmith.analysis.words import amount, estimate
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
from oddsmith.sim.settings import Amount, Choice, Rounding, Setting, Switch, Whole

_METHOD = Method(trials=100_000)  # where exact odds are out of reach, keep the sliders lively
_GROUPS = {
    "Inputs": ("input", "pick"),
    "Knobs": ("knob", "step"),
    "Readings and assumptions": ("reading", "assumption"),
    "Catalogue": ("entry",),
}
_WIDE = {"style": {"description_width": "21em"}, "layout": {"width": "44em"}}


class Explorer(widgets.VBox):  # type: ignore[misc]
    """`controls` holds a widget for each setting, by name."""

    def __init__(self, book: Rulebook, name: str, outcome: str | None, across: str | None) -> None:
        self.book, start = book, book.scenario(name)
        self.baseline = book.unchanged().scenario(name)
        self._filed = loads(book.text, book.file, book.declared_in_python).scenario(name)
        self._saved: set[Path] = set()
        self._baseline_run = Result.of(self.baseline, _METHOD)
        self._baseline_curve = lru_cache(partial(self._curve, self.baseline))

        self.controls = {
            name: _control(setting, start.values[name], start.usual(name))
            for name, setting in start.settings.items()
        }
        numbers = [
            n for n, s in start.settings.items() if isinstance(s, Amount) and s.role != "entry"
        ]
        varied = [n for n, tally in self._baseline_run.tallies.items() if len(tally.values) > 2]
        self.outcome = widgets.Dropdown(
            description="Show",
            options=[(each.label, name) for name, each in start.outcomes.items()],
            value=start.outcome_named(outcome or [*varied, *start.outcomes][0]),
        )
        across = across and start.setting_named(across)
        self.across = widgets.Dropdown(
            description="Across",
            options=[
                (start.settings[name].label, name)
                for name in dict.fromkeys([*filter(None, [across]), *numbers])
            ],
        )
        self.chart, self.message = (
            widgets.Image(format="png", layout={"max_width": "56em"}),
            widgets.HTML(),
        )
        self.file = widgets.Text("variant", description="Save as")
        groups = {
            title: [self.controls[n] for n in start.with_role(*roles)]
            for title, roles in _GROUPS.items()
        }
        tabs = {
            title: widgets.VBox(
                [widgets.Box([c], layout={"flex": "none"}) for c in controls],
                layout={"max_height": "19em"},
            )
            for title, controls in groups.items()
            if controls
        }
        super().__init__(
            [
                widgets.HBox([self.outcome, self.across]),
                self.chart,
                self.message,
                widgets.Tab(list(tabs.values()), titles=list(tabs)),
                widgets.HBox(
                    [
                        self.file,
                        self._button("Rules file", ".toml", self.save_rules),
                        self._button("PDF", ".pdf", self.save_report),
                    ]
                ),
            ]
        )
        self._start = {name: control.value for name, control in self.controls.items()}
        self._opened = start
        for control in (self.outcome, self.across, *self.controls.values()):
            control.observe(lambda _: self._attempt(self._draw), "value")
        self._attempt(self._draw)

    @property
    def variant(self) -> Scenario:
        moved = {
            name: control.value
            for name, control in self.controls.items()
            if control.value != self._start[name]
        }
        return self._opened.changed(moved)

    def rules_text(self) -> str:
        variant = self.variant
        changes = {
            name: value
            for name, value in variant.changes.items()
            if value != self._filed.values[name]
        }
        return variant_text(self.book, variant, changes)

    def save_rules(self, path: str | Path) -> Path:
        """Write the variant as a rules file. Only a file that this explorer wrote is replaced."""
        if (path := Path(path)).exists() and path.resolve() not in self._saved:
            raise OddsmithError(f"{path} is already there. Choose another name")
        with replacing(path, [".toml"]) as write:
            write(self._checked_book(path.name).text.encode())
        self._saved.add(path.resolve())
        return path

    def save_report(self, path: str | Path) -> Path:
        book = self._checked_book(Path(path).with_suffix(".toml").name)
        return write_report(book, [self.baseline.name], Path(path), "a4", Method())

    def _checked_book(self, file: str) -> Rulebook:
        with at("cannot save this variant"):
            return loads(self.rules_text(), file, self.book.declared_in_python)

    def _button(self, label: str, suffix: str, save: Callable[[str], Path]) -> Any:
        button = widgets.Button(description=label)
        button.on_click(
            lambda _: self._attempt(
                lambda: f"Saved {save(self.file.value.removesuffix(suffix) + suffix)}"
            )
        )
        return button

    def _attempt(self, action: Callable[[], str]) -> None:
        try:
            self.message.value = html.escape(action())
        except OddsmithError as error:
            self.message.value = f'<b style="color:#b3400b">{html.escape(str(error))}</b>'

    def _curve(self, scenario: Scenario, across: str, outcome: str) -> pd.DataFrame:
        values = scenario.usual(across)
        return survey(
            scenario, {across: thinned(values, 25)}, _METHOD, [outcome], tolerant=True
        ).frame()

    def _draw(self) -> str:
        variant, name, across = self.variant, self.outcome.value, self.across.value
        result, outcome = Result.of(variant, _METHOD, [name]), variant.outcomes[name]
        figure, axes = panels(2 if across else 1, 2.5)
        plot_distribution(
            result, name, ax=axes[0], against={"Baseline": self._baseline_run}, label="Variant"
        )
        if across:
            against = {"Baseline curve": self._baseline_curve(across, name)}
            plot(
                self._curve(variant, across, name),
                name,
                ax=axes[1],
                against=against,
                marks={"The settings below": result},
                label="Variant curve",
            )
        self.chart.value = encoded(share_legend(figure), "png")
        mean, low, high, *_ = result.statistics(name)
        now, was = (
            estimate(mean, low, high, outcome),
            amount(self._baseline_run.mean(name), outcome),
        )
        return f"{outcome.label}: {now}, against {was} at the baseline ({result.basis})."


def _control(setting: Setting[Any], value: Any, usual: list[Any]) -> Any:
    look: dict[str, Any] = {"description": setting.label, "tooltip": setting.label, **_WIDE}
    if isinstance(setting, Amount):
        low, high = min(*usual, value), max(*usual, value)
        # Some room past the usual range, where a designer will want to look.
        low, high = (
            max(low - (high - low) // 2, setting.low),
            min(high + (high - low), setting.high),
        )
        if isinstance(setting, Whole) or not (setting.step % 1 or value % 1):
            low = value - (value - low) // setting.step * setting.step
            return widgets.IntSlider(
                int(value), int(low), int(high), int(setting.step), continuous_update=False, **look
            )
        return widgets.FloatSlider(
            value=float(value),
            min=float(low),
            max=float(high),
            step=min(0.01, setting.step),
            continuous_update=False,
            **look,
        )
    if isinstance(setting, Switch | Choice | Rounding):
        return widgets.Dropdown(
            options=[(setting.words(each), each) for each in setting.usual_values()],
            value=value,
            **look,
        )
    return widgets.Text(str(setting.plain(value)), continuous_update=False, **look)
