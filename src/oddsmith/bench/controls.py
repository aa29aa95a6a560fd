"""A control for each input and knob of the scenario."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from nicegui import ui

from oddsmith.analysis.questions import foremost
from oddsmith.bench.tab import Tab, explaining
from oddsmith.reports.variant import slider_range
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Choice, Rounding, Switch
from oddsmith.sim.model.targets import offered

_COLUMNS = {"input": "Situation: only to look", "knob": "Rule: written into the file"}


class Controls:
    def __init__(self, tab: Tab) -> None:
        self._tab, self._showing = tab, False
        self._built_for: list[Any] = []
        self._shown: dict[str, Any] = {}
        self._rows: dict[str, ui.element] = {}
        self._show: dict[str, Callable[[Any], Any]] = {}
        self._box = ui.element().classes("controls")
        tab.listen(self._follow)

    def names(self) -> list[str]:
        """First what a target offers to change. Other cells are in the catalogue's grid."""
        scenario = self._tab.variant.scenario
        aimed = offered(self._tab.book.targets_for(scenario.name, None, {}))
        others = scenario.with_role("input", "pick", "knob", "reading", "assumption")
        return list(dict.fromkeys([*aimed, *foremost(scenario), *others]))

    def sort(self, first: Sequence[str]) -> None:
        """Those that matter most go to the top, once that is known."""
        for name in reversed([name for name in first if name in self._rows]):
            self._rows[name].move(target_index=1)

    def _follow(self) -> None:
        scenario, names = self._tab.variant.scenario, self.names()
        shape = [scenario.name, *((name, _shape(scenario, name)) for name in names)]
        if shape != self._built_for:
            self._built_for, self._rows, self._show, self._shown = shape, {}, {}, {}
            with self._box.clear():
                for kind, title in _COLUMNS.items():
                    self._column(title, [x for x in names if scenario.settings[x].kind == kind])
        self._showing = True
        for name, show in self._show.items():
            if self._shown.get(name) != scenario.values[name]:  # another may be half typed
                show(scenario.values[name])
                self._shown[name] = scenario.values[name]
        self._showing = False

    def _column(self, title: str, names: list[str]) -> None:
        with ui.element():
            ui.label(title).classes("column-title")
            for name in names:
                with ui.element().classes("control") as self._rows[name]:
                    self._show[name] = self._control(self._tab.variant.scenario, name)
            if not names:
                ui.label("None, but for any cells under Catalogue.").classes("note")

    def _control(self, scenario: Scenario, name: str) -> Callable[[Any], Any]:
        """Makes it, and gives the function that shows a value in it."""
        setting, move = scenario.settings[name], partial(self._move, name)
        if isinstance(setting, Switch):
            return (
                ui.switch(setting.label, on_change=lambda event: move(event.value))
                .props("dense")
                .set_value
            )
        if isinstance(setting, Choice | Rounding):
            options = {each: setting.words(each) for each in setting.usual_values()}
            menu = ui.select(
                options,
                label=setting.label,
                with_input=len(options) > 20,
                on_change=lambda event: move(event.value),
            )
            return menu.props("dense options-dense").set_value
        numeric = isinstance(setting, Amount)
        with ui.element().classes("named" if numeric else ""):
            if numeric:
                ui.label(setting.label)
            box = ui.input(None if numeric else setting.label).props("dense stack-label")
        box.props["aria-label"] = setting.label
        for event in ("keydown.enter", "blur"):
            box.on(event, lambda: move(box.value))
        if not isinstance(setting, Amount):
            return lambda value: box.set_value(str(setting.plain(value)))
        low, high, step = slider_range(scenario, name)
        slider = ui.slider(min=low, max=high, step=step, on_change=lambda event: move(event.value))
        slider.props("dense").props["aria-label"] = setting.label

        def show(value: Any) -> None:
            box.value = str(plain := setting.plain(value))
            slider.value = min(max(plain, low), high)

        return show

    def _move(self, name: str, raw: Any) -> None:
        if self._showing or raw is None:
            return
        with explaining():
            self._tab.move(name, raw)
            return
        self._shown.pop(name, None)
        self._follow()  # puts back the value that it refused to change


def _shape(scenario: Scenario, name: str) -> tuple[Any, ...]:
    setting = scenario.settings[name]
    return type(setting), setting.label, setting.kind, scenario.usual(name)
