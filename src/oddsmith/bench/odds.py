"""The live charts: the draft drawn over the file as it is saved."""

from collections.abc import Callable, Iterator
from typing import Any

from nicegui import background_tasks, ui

from oddsmith.bench.controls import Controls
from oddsmith.bench.tab import Tab
from oddsmith.reports.looks import SAVED, Look, Looker, Series
from oddsmith.reports.style import COLOURS, GREY
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.evaluate.runner import Progress
from oddsmith.sim.rules import SHIPPED

_PERCENT = "share => share == null ? '' : +(100 * share).toPrecision(3) + '%'"
_FIGURE = "value => value == null ? '' : (+value.toPrecision(4)).toLocaleString('en')"


class Odds:
    def __init__(self, tab: Tab, mark: Callable[[str], None]) -> None:
        self._tab, self._mark, self._looker = tab, mark, Looker()
        self._menus_for: tuple[Any, ...] = ()
        self._tiles = ui.element().classes("tiles").props("role=status tabindex=0")
        with ui.element().classes("charts"):
            with ui.element():
                self._outcome = _menu("Show", self._draw)
                self._spread = ui.echart({}).classes("chart spread")
            with ui.element():
                self._across = _menu("Across", self._draw)
                self._curve = ui.echart({}).classes("chart curve")
        self._basis = ui.label().classes("note basis")
        self._controls = Controls(tab)
        tab.listen(self._follow)

    def _follow(self) -> None:
        if self._tab.slip:
            return
        scenario = self._tab.variant.scenario
        asked = [
            x
            for each in SHIPPED.values()
            for x in each.contents.charts
            if x.scenario == scenario.name
        ]
        names = [*(name for each in asked for name in each.outcomes), *scenario.declared]
        outcomes = {name: scenario.declared[name].label for name in names}
        across = {name: scenario.settings[name].label for name in self._controls.names()}
        if (menus := (scenario.name, outcomes, across)) != self._menus_for:
            same = self._menus_for[:1] == menus[:1]
            self._menus_for = ()
            for menu, options in ((self._outcome, outcomes), (self._across, across)):
                kept = menu.value if same and menu.value in options else next(iter(options), None)
                menu.set_options(options, value=kept)
            self._menus_for = menus
        self._draw()

    def _draw(self) -> None:
        if not self._menus_for:
            return
        tab, outcome, across = self._tab, self._outcome.value, self._across.value
        now, before = tab.variant.scenario, tab.before

        def looks(progress: Progress) -> Iterator[Look | list[str] | OddsmithError]:
            try:
                yield from self._looker.looks(now, before, outcome, across, progress)
                yield from self._looker.order(now, self._controls.names(), progress)
            except OddsmithError as error:
                yield error

        self._basis.classes(add="busy")
        background_tasks.create(tab.looks.run(looks, self._show))

    def _show(self, look: Look | list[str] | OddsmithError) -> None:
        if isinstance(look, list):
            self._controls.sort(look)
            return
        if isinstance(look, OddsmithError):
            self._mark(self._tab.slip or str(look))
            self._basis.classes(remove="busy")
            return
        self._mark(self._tab.slip)
        with self._tiles.clear():
            for label, now, was in look.averages:
                with ui.element().classes("tile"):
                    ui.label(label).classes("note")
                    ui.label(now).classes("figure")
                    ui.label(f"was {was}" if was not in ("", now) else "").classes("was")
        _fill(self._spread, look.spread)
        if look.finished:
            _fill(self._curve, look.curve)
            self._basis.classes(remove="busy")
        self._basis.text = look.basis


def _menu(label: str, on_change: Callable[[], None]) -> ui.select:
    return ui.select([], label=label, on_change=on_change).props("dense options-dense borderless")


def _fill(chart: ui.echart, found: Series | None) -> None:
    chart.options.clear()
    chart.options.update(_options(found) if found else {})
    chart.update()


def _options(found: Series) -> dict[str, Any]:
    """Keys that start with a colon are script, so no key is ever a user's text."""
    told, series = _PERCENT if found.chance else _FIGURE, []
    for name, values in found.values.items():
        colour = GREY if name == SAVED else COLOURS[0]
        data = list(map(list, zip(found.x, values, strict=True))) if found.numeric else values
        each: dict[str, Any] = {"name": name, "data": data, "color": colour, "type": "bar"}
        if found.numeric:
            dash = "dashed" if colour == GREY else "solid"
            each |= {"type": "line", "symbolSize": 4, "lineStyle": {"type": dash}}
        series.append(
            each | {"barGap": "5%", "itemStyle": {"opacity": 0.5 if colour == GREY else 1}}
        )
    if found.numeric and found.here is not None:
        series[-1]["markLine"] = {
            "data": [{"xAxis": found.here}],
            "symbol": "none",
            "label": {"show": False},
            "silent": True,
        }
    along: dict[str, Any] = {
        "type": "value",
        "min": "dataMin",
        "max": "dataMax",
        "splitLine": {"show": False},
    }
    if not found.numeric:
        labels = {"interval": 0, "rotate": 30, "width": 80, "overflow": "truncate"}
        wordy = len(found.x) <= 16 and sum(map(len, found.x)) > 40
        along = {"type": "category", "data": found.x, "axisLabel": labels if wordy else {}}
    return {
        "animation": False,
        "aria": {"enabled": True},
        "grid": {"left": 8, "right": 16, "top": 24, "bottom": 4, "containLabel": True},
        "legend": {"show": len(series) > 1, "top": 0, "right": 0, "selectedMode": False},
        "tooltip": {"trigger": "axis", "renderMode": "richText", ":valueFormatter": told},
        "xAxis": along,
        "yAxis": {"type": "value", "splitNumber": 4, "axisLabel": {":formatter": told}},
        "series": series,
    }
