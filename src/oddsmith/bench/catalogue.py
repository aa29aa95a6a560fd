"""A scenario's catalogues as grids that can be edited, and a place to drop a spreadsheet."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import events, ui

from oddsmith.analysis.words import listed
from oddsmith.bench.folder import SPREADSHEETS
from oddsmith.bench.tab import Tab, explaining
from oddsmith.reports.looks import Sheet, sheets
from oddsmith.sim import limits
from oddsmith.sim.rulesfile.variants import text_with_spreadsheet


class Catalogues:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._grids: dict[str, ui.aggrid] = {}
        self._shown: dict[str, Sheet] = {}
        ui.label(
            "Type over a cell to change it. That goes into the rules, and leaves your spreadsheet "
            "as it is."
        ).classes("note")
        self._box = ui.element().classes("w-full")
        drop = ui.upload(
            label="Drop a spreadsheet here (.csv or .xlsx)",
            auto_upload=True,
            max_file_size=limits.SPREADSHEET_BYTES,
            on_upload=self._dropped,
            on_rejected=lambda: ui.notify(
                "That is no .csv or .xlsx file, or it is too large.", type="negative"
            ),
        )
        drop.props(f'flat bordered accept="{",".join(SPREADSHEETS)}"').classes("drop")

    def show(self) -> None:
        found = sheets(self._tab.variant.scenario)
        if _shapes(found) != _shapes(self._shown) or not found:
            with self._box.clear():
                self._grids = {name: self._grid(name, sheet) for name, sheet in found.items()}
                if not found:
                    ui.label("This scenario reads no catalogue.")
        else:
            for name in (name for name in found if found[name] != self._shown[name]):
                self._grids[name].run_grid_method("setGridOption", "rowData", _rows(found[name]))
                with self._grids[name].props.suspend_updates():
                    self._grids[name].options["rowData"] = _rows(found[name])
        self._shown = found

    def _grid(self, name: str, sheet: Sheet) -> ui.aggrid:
        ui.label(name).classes("heading")
        columns = [
            {
                "headerName": heading,
                "field": f"c{at}",
                "editable": at > 0,
                "minWidth": 80 if at else 130,
            }
            for at, heading in enumerate(sheet.headings)
        ]
        options = {
            "columnDefs": columns,
            "rowData": _rows(sheet),
            ":getRowId": "row => String(row.data.row)",
            "stopEditingWhenCellsLoseFocus": True,
        }
        grid = ui.aggrid(options, theme="balham").style(
            f"height: {36 + 28 * min(len(sheet.texts), 12)}px"
        )
        return grid.on(
            "cellValueChanged", partial(self._edited, name), ["data", "colId", "newValue"]
        )

    def _edited(self, name: str, event: events.GenericEventArguments) -> None:
        row, column = int(event.args["data"]["row"]), int(event.args["colId"][1:])
        with explaining():
            if knob := self._shown[name].knobs[row][column]:
                self._tab.move(knob, event.args.get("newValue") or "")
        self._shown[name] = self._shown[name]._replace(texts=[[]] * len(self._shown[name].texts))
        self.show()  # puts back a value that was refused

    async def _dropped(self, event: events.UploadEventArguments) -> None:
        with explaining():
            book, name = self._tab.readable(), event.file.name
            kept = self._tab.draft.folder.add_spreadsheet(name, await event.file.read())
            catalogue, text, dropped = text_with_spreadsheet(book, Path(name).name, kept)
            self._tab.rewrite(text)
            use = (
                ""
                if catalogue in book.catalogues
                else f' To use it, give a scenario an input such as {{ from = "{catalogue}" }}.'
            )
            use += f" Your changes to {listed(dropped)} went with those rows." * bool(dropped)
            ui.notify(f"The catalogue {catalogue} now comes from {kept}.{use}", multi_line=True)
        event.sender.run_method("reset")


def _shapes(found: dict[str, Sheet]) -> list[Any]:
    return [(name, sheet.headings, sheet.knobs) for name, sheet in found.items()]


def _rows(sheet: Sheet) -> list[dict[str, Any]]:
    return [
        {"row": number, **{f"c{at}": text for at, text in enumerate(texts)}}
        for number, texts in enumerate(sheet.texts)
    ]
