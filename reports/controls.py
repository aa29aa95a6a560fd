"""A notebook control for each kind of setting."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from oddsmith.reports.variant import slider_range
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Choice, Rounding, Switch
from oddsmith.sim.user_input import show

_PAGES = {
    "Inputs": ("input", "pick"),
    "Knobs": ("knob", "step"),
    "Readings": ("reading",),
    "Assumptions": ("assumption",),
    "Catalogue": ("entry",),
}
_WIDE = {"style": {"description_width": "25em"}, "layout": {"width": "48em"}}


def control(scenario: Scenario, name: str) -> Any:
    setting, value = scenario.settings[name], scenario.values[name]
    look = {"description": setting.label, "tooltip": setting.label, **_WIDE}
    if isinstance(setting, Amount):
        low, high, step = slider_range(scenario, name)
        if not step % 1:
            return widgets.IntSlider(int(value), low, high, step, **look)
        places = max(2, *(len(show(x).partition(".")[2]) for x in (value, setting.step)))
        ends = {"min": low, "max": high, "step": step}
        return widgets.FloatSlider(float(value), readout_format=f".{places}f", **ends, **look)
    if isinstance(setting, Switch | Choice | Rounding):
        options = [(setting.words(each), each) for each in setting.usual_values()]
        return widgets.Dropdown(options=options, value=value, **look)
    if "\n" in (text := str(setting.plain(value))):
        return widgets.Textarea(text, rows=12, continuous_update=False, **look)
    return widgets.Text(str(setting.plain(value)), continuous_update=False, **look)


def show_in(widget: Any, scenario: Scenario, name: str) -> None:
    """Make a control show the value in use."""
    value = scenario.values[name]
    if isinstance(widget, widgets.Dropdown):
        widget.value = value
    elif isinstance(widget, widgets.Text | widgets.Textarea):
        widget.value = str(scenario.settings[name].plain(value))
    else:
        value = scenario.settings[name].plain(value)
        widget.min, widget.max = min(widget.min, value), max(widget.max, value)
        widget.value = value


def pages(scenario: Scenario, controls: Mapping[str, Any], first: Sequence[str]) -> Any:
    """The controls by role, those named `first` at the top. A Tab would not outlive a reload."""
    boxes = {}
    for title, roles in _PAGES.items():
        if names := scenario.with_role(*roles):
            names.sort(key=lambda name: [*first, name].index(name))
            rows = [widgets.Box([controls[name]], layout={"flex": "none"}) for name in names]
            boxes[title] = widgets.VBox(rows, layout={"max_height": "21em"})
    menu = widgets.ToggleButtons(options=list(boxes))

    def show_page(_: object = None) -> None:
        for title, box in boxes.items():
            box.layout.display = None if title == menu.value else "none"

    menu.observe(show_page, "value")
    show_page()
    return widgets.VBox([menu, *boxes.values()])
