"""The workbench's two pages: where to start, and a rules file."""

from collections.abc import Iterable
from functools import partial
from importlib.resources import files
from urllib.parse import urlencode

from fastapi import FastAPI
from nicegui import app, ui

from oddsmith.bench.draft import Draft
from oddsmith.bench.folder import Folder, Start, rule_sets, starters
from oddsmith.bench.page import file_page
from oddsmith.bench.tab import Tab, explaining
from oddsmith.reports.style import COLOURS
from oddsmith.sim.errors import OddsmithError


def site(folder: Folder) -> FastAPI:
    drafts: dict[str, Draft] = {}
    tabs: set[Tab] = set()

    @ui.page("/")
    def page(file: str = "", scenario: str = "") -> None:
        ui.colors(primary=COLOURS[0], negative="#b3261e", positive="#00694d")
        ui.add_css(files(__package__).joinpath("style.css").read_text(encoding="utf-8"))
        try:
            if file and file not in drafts:
                drafts[file] = Draft(folder, file)
        except OddsmithError as error:
            return _start_page(folder, str(error))
        if not file:
            return _start_page(folder, "")
        tabs.add(tab := Tab(drafts[file], scenario))
        ui.context.client.on_delete(lambda: close(tab))
        return file_page(tab)

    def close(*closing: Tab) -> None:
        for tab in closing:
            tab.close()
            tabs.discard(tab)

    app.on_shutdown(lambda: close(*tabs))
    whole = FastAPI(openapi_url=None)
    ui.run_with(
        whole,
        title="Oddsmith",
        favicon="🎲",
        language="en-US",
        reconnect_timeout=30,
        show_welcome_message=False,
    )
    return whole


def _start_page(folder: Folder, trouble: str) -> None:
    def begin(start: Start) -> None:
        with explaining():
            _go(folder.start(start))

    def cards(title: str, starts: Iterable[Start]) -> None:
        ui.label(title).classes("heading").props("role=heading aria-level=2")
        with ui.element().classes("cards"):
            for start in starts:
                with ui.element("button").classes("start").on("click", partial(begin, start)):
                    ui.label(start.title).classes("lead")
                    ui.label(start.about).classes("note")

    with ui.column().classes("start-page"):
        ui.label("Oddsmith").classes("brand").props("role=heading aria-level=1")
        ui.label("Find out what a house rule does before anyone plays it.")
        ui.label(trouble).classes("trouble").props("role=alert").set_visibility(bool(trouble))
        if names := folder.rules_files():
            ui.label("Your rules files").classes("heading").props("role=heading aria-level=2")
            with ui.row():
                for name in names:
                    ui.button(name, on_click=partial(_go, name)).props("outline no-caps")
        cards("Start a rule of your own", starters())
        cards("Change a published house rule", rule_sets())
        ui.label(f"New files go in {folder.path}").classes("note")


def _go(file: str) -> None:
    ui.navigate.to("/?" + urlencode({"file": file}))
