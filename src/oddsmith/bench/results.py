"""The panels whose work takes a while. Each shows a report's blocks, with buttons for its fixes."""

import base64
from collections.abc import Callable, Sequence
from difflib import unified_diff
from functools import partial
from typing import Any, TypeVar

from nicegui import ui

from oddsmith.analysis.words import sentence
from oddsmith.bench.jobs import StaleError
from oddsmith.bench.tab import Tab, explaining
from oddsmith.reports.blocks import Block
from oddsmith.sim.errors import OddsmithError

T = TypeVar("T")


class Busy:
    """A bar for the work in hand, and a button to stop it."""

    def __init__(self, tab: Tab) -> None:
        self._tab, self._jobs = tab, 0
        with ui.row(align_items="center", wrap=False).classes("busy-bar") as self._row:
            self._label = ui.label().props("role=status")
            self._bar = ui.linear_progress(show_value=False, size="6px").props("instant-feedback")
            ui.button("Stop", on_click=tab.worker.stop).props("flat dense no-caps")
        self._row.set_visibility(False)
        ui.timer(0.25, self._follow)

    def _follow(self) -> None:
        if self._jobs:
            self._bar.value = share = self._tab.worker.share_done
            self._bar.props["indeterminate"] = not 0 < share < 1

    async def run(self, doing: str, work: Callable[..., T], *details: Any) -> T:
        self._label.text, self._jobs = doing, self._jobs + 1
        self._row.set_visibility(True)
        try:
            return await self._tab.worker.run(work, *details)
        finally:
            self._jobs -= 1
            self._row.set_visibility(self._jobs > 0)


class Results:
    """`view(method, variant, *choices)` gives the blocks."""

    def __init__(
        self,
        tab: Tab,
        busy: Busy,
        doing: str,
        view: Callable[..., list[Block]],
        menus: Callable[..., dict[str, dict[str, str]]] | None = None,
    ) -> None:
        self._tab, self._busy, self._doing, self._view, self._menus = tab, busy, doing, view, menus
        self._shown_for: object = None
        self._offered: object = None
        self._choices: list[ui.select] = []
        self._top = ui.row().classes("w-full")
        with ui.row(align_items="center").classes("stale") as self._stale:
            ui.label("This is not for the rules as they stand.")
            ui.button("Work it out", on_click=self.show).props("flat dense no-caps")
        self._box = ui.element().classes("results")
        tab.listen(self._follow)

    @property
    def _question(self) -> object:
        variant, book = self._tab.variant, self._tab.book
        return (
            book.text,
            book.spreadsheets,
            variant.name,
            {**variant.moved},
            [x.value for x in self._choices],
        )

    def _follow(self) -> None:
        offered = self._menus(self._tab.variant.scenario) if self._menus else {}
        if offered != self._offered:
            with self._top.clear():
                self._offered = offered
                self._choices = [
                    ui.select(
                        options, label=label, value=next(iter(options), None), on_change=self.show
                    )
                    .props("dense options-dense")
                    .classes("grow")
                    for label, options in offered.items()
                ]
        self._stale.set_visibility(self._shown_for not in (None, self._question))

    async def show(self) -> None:
        if (question := self._question) == self._shown_for:
            return
        self._shown_for = question
        self._box.clear()
        self._follow()
        try:
            choices = [each.value for each in self._choices]
            found = await self._busy.run(self._doing, self._view, self._tab.variant, *choices)
        except StaleError:
            if self._shown_for == question:
                self._shown_for = "nothing"
                self._follow()
            return
        except OddsmithError as error:
            found = [{"kind": "paragraph", "text": sentence(str(error))}]
        with self._box.clear():
            for block in found:
                lay_out(block, partial(self._buttons, question))

    def _buttons(self, question: object, block: Block) -> None:
        if block.get("edit"):
            ui.button("Preview the fix", on_click=partial(self._preview, question, block)).props(
                "outline dense no-caps"
            ).classes("px-3")

    async def _preview(self, question: object, block: Block) -> None:
        with explaining():
            if question != self._question:
                raise OddsmithError("the rules have changed since. Work it out again first")
            before, after = (
                self._tab.book.text,
                self._tab.text_with(block["scenario"], block["edit"]),
            )
            with ui.context.client.content, ui.dialog() as dialog, ui.card().classes("preview"):
                ui.label(block.get("advice", "")).classes("advice")
                show_difference(before, after)
                if block.get("side_effects"):
                    ui.label(f"Side effects: {block['side_effects']}").classes("note")
                with ui.row().classes("self-end"):
                    ui.button("Cancel", on_click=dialog.close).props("flat no-caps")
                    ui.button("Apply", on_click=lambda: dialog.submit(True)).props(
                        "no-caps autofocus"
                    )
            if await dialog:
                self._tab.draft.take(before, after, None)
                self._tab.refresh()
                await self.show()


def show_difference(before: str, after: str) -> None:
    lines = list(unified_diff(before.splitlines(), after.splitlines(), n=2, lineterm=""))[2:]
    with ui.element().classes("difference"):
        for line in (each for each in lines if not each.startswith("@@")):
            ui.label(line).classes({"+": "added", "-": "removed"}.get(line[0], ""))


def lay_out(block: Block, buttons: Callable[[Block], None] = lambda _: None) -> None:
    match block["kind"]:
        case "verdict":
            with ui.element("article").classes("verdict"):
                with ui.element():
                    ui.label(block["lead"]).classes("lead")
                    ui.label(block["text"])
                    ui.label(block["advice"]).classes("advice").set_visibility(
                        bool(block["advice"])
                    )
                    ui.label(block["note"]).classes("note")
                    buttons(block)
                _picture(block["svg"], block["text"])
        case "chart":
            ui.label(block["answer"]).classes("heading")
            _picture(block["svg"], block["answer"])
            ui.label(block["note"]).classes("note")
            buttons(block)
        case "table":
            _table(block["title"], block["headings"], block["rows"])
            ui.label(block["note"]).classes("note")
        case "bullets":
            for lead, rest in block["items"]:
                ui.label(lead).classes("lead")
                ui.label(rest)
        case kind:
            ui.label(block["text"]).classes("heading" if kind == "heading" else "")


def _picture(svg: str, words: str) -> None:
    """As an image, in which nothing can run."""
    if svg:
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        ui.element("img").props.update(src=source, alt=words)


def _table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    columns = [
        {"name": f"c{at}", "field": f"c{at}", "label": x, "align": "left"}
        for at, x in enumerate(headings)
    ]
    cells = [
        {"id": number, **{f"c{at}": x for at, x in enumerate(row)}}
        for number, row in enumerate(rows)
    ]
    ui.table(columns=columns, rows=cells, title=title or None).props(
        "dense flat wrap-cells"
    ).classes("w-full")
