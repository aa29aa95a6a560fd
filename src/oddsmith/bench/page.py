"""The page for one rules file: its bar, its editor and its panels."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import isawaitable
from itertools import count
from typing import Any
from urllib.parse import urlencode

from nicegui import ui

from oddsmith.bench.catalogue import Catalogues
from oddsmith.bench.draft import Clash
from oddsmith.bench.editor import Editor
from oddsmith.bench.jobs import StaleError
from oddsmith.bench.odds import Odds
from oddsmith.bench.results import Busy, Results, lay_out, show_difference
from oddsmith.bench.tab import Tab, explaining
from oddsmith.reports import views
from oddsmith.reports.saving import unused

_PANELS = (
    "Odds",
    "Findings",
    "Targets",
    "Prices",
    "Matchups",
    "Best play",
    "Catalogue",
    "One trial",
)
_RESULTS: dict[str, tuple[str, Any, Any]] = {
    "Findings": ("Looking for flaws and their fixes", views.findings, None),
    "Targets": ("Checking the targets", views.targets, None),
    "Prices": ("Pricing", views.prices, views.price_menus),
    "Matchups": ("Playing each against each", views.matchups, views.matchup_menus),
    "Best play": ("Solving the choices", views.play, None),
}
_FLAT = "flat dense no-caps color=white"


def file_page(tab: Tab) -> None:
    ui.page_title(f"{tab.draft.path.name} · Oddsmith")
    with ui.element().classes("bench"):
        bar = ui.row(align_items="center", wrap=False).classes("bar")
        with ui.element().classes("left"):
            editor = Editor(tab)
        with ui.element().classes("right"):
            _scenario_menu(tab)
            busy, show_panel = _panels(tab, editor)
    with bar:
        follow_bar = _bar(tab, editor, busy, show_panel)
    follow_clash, ticks = _clash_dialog(tab), count()

    def follow() -> None:
        """Another tab, or another program, may have changed the draft or its files."""
        if looks_outside := next(ticks) % 4 == 0:
            tab.draft.follow_the_file()
        if not editor.is_typing:
            tab.refresh(spreadsheets=looks_outside)
            editor.catch_up()
        follow_bar()
        follow_clash()

    ui.timer(0.2, follow)


def _bar(tab: Tab, editor: Editor, busy: Busy, show_panel: Callable[[], Any]) -> Callable[[], None]:
    async def undo() -> None:
        with explaining():
            tab.draft.undo()
            tab.refresh()
        await show_panel()

    async def report(suffix: str) -> None:
        with explaining(), suppress(StaleError):
            tab.readable()
            path = unused(tab.draft.path.with_suffix(suffix))
            await busy.run("Writing the report", views.report, tab.variant, path)
            ui.download.file(path)
            ui.notify(f"Wrote {path.name} beside your rules.", type="positive")

    ui.link("Oddsmith", "/").classes("home")
    ui.label(tab.draft.path.name).classes("ellipsis")
    state = ui.label().classes("state").props("role=status")
    ui.space()
    undoing = ui.button("Undo", icon="undo", on_click=undo).props(_FLAT)
    ui.button("Save", icon="save", on_click=editor.save).props(_FLAT)
    ui.button("PDF", icon="picture_as_pdf", on_click=partial(report, ".pdf")).props(_FLAT)
    ui.button("Web page", icon="tune", on_click=partial(report, ".html")).props(_FLAT)

    def follow() -> None:
        state.text = "Saved" if tab.draft.is_saved else "Not saved yet"
        undoing.enabled = tab.draft.can_undo

    return follow


def _scenario_menu(tab: Tab) -> None:
    def choose() -> None:
        if menu.value:
            tab.choose(menu.value)
            ui.navigate.history.replace(
                "/?" + urlencode({"file": tab.draft.path.name, "scenario": menu.value})
            )

    def follow() -> None:
        book = tab.book
        names = dict.fromkeys([*book.own, *book.scenario_names])
        options = {name: f"{name}: {book.scenario(name).question}" for name in names}
        if (options, tab.variant.name) != (menu.options, menu.value):
            menu.set_options(options, value=tab.variant.name)

    menu = ui.select({}, label="Scenario").props("dense outlined options-dense").classes("scenario")
    tab.listen(follow)
    menu.on_value_change(choose)


def _panels(tab: Tab, editor: Editor) -> tuple[Busy, Callable[[], Any]]:
    with ui.tabs().props("dense no-caps align=left active-color=primary") as tabs:
        for name in _PANELS:
            ui.tab(name)
    tabs.value = _PANELS[0]
    busy, shows = Busy(tab), dict[str, Callable[[], Any]]()
    boxes = {name: ui.element().classes("panel").props("role=tabpanel") for name in _PANELS}
    with boxes["Odds"].classes("odds"):
        Odds(tab, editor.mark)
    for name, (doing, view, menus) in _RESULTS.items():
        with boxes[name]:
            shows[name] = Results(tab, busy, doing, view, menus).show
    with boxes["Catalogue"]:
        shows["Catalogue"] = Catalogues(tab).show
    with boxes["One trial"]:
        shows["One trial"] = _one_trial(tab, busy)

    def reveal() -> None:
        for name, box in boxes.items():
            box.set_visibility(name == tabs.value)

    async def switch() -> None:
        reveal()
        if isawaitable(work := shows.get(str(tabs.value), lambda: None)()):
            await work

    reveal()
    tabs.on_value_change(switch)
    tab.listen(lambda: tabs.value == "Catalogue" and shows["Catalogue"]())
    return busy, switch


def _one_trial(tab: Tab, busy: Busy) -> Callable[[], Any]:
    seeds = count(1)

    async def tell() -> None:
        with explaining(), suppress(StaleError):
            found = await busy.run("Rolling", views.trial, tab.variant, next(seeds))
            with story.clear():
                for block in found:
                    lay_out(block)

    ui.button("Tell me one trial", icon="casino", on_click=tell).props("outline no-caps")
    story = ui.element().classes("results")
    return tell


def _clash_dialog(tab: Tab) -> Callable[[], None]:
    dialog = ui.dialog().props("persistent")
    asked: Clash | None = None

    def settle(keep_draft: bool) -> None:
        with explaining():
            if tab.draft.clash:
                ui.notify(f"The other version is kept as {tab.draft.settle(keep_draft)}.")

    def follow() -> None:
        nonlocal asked
        if (clash := tab.draft.clash) and clash != asked:
            where = "outside the workbench" if clash.on_disk else "in another tab at once"
            with dialog.clear(), ui.card().classes("preview"):
                ui.label(f"The same lines were changed {where}").classes("heading")
                ui.label("Which version do you want? The other is kept as a new file.")
                ui.label("The editor's lines are marked -, and the other version's +.").classes(
                    "note"
                )
                show_difference(tab.draft.text, clash.text)
                with ui.row().classes("self-end"):
                    ui.button("Take the other", on_click=partial(settle, False)).props(
                        "outline no-caps"
                    )
                    ui.button("Keep the editor's", on_click=partial(settle, True)).props("no-caps")
        asked, dialog.value = clash, bool(clash)

    return follow
