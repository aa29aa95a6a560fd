"""The one folder that the workbench may touch, and what a new file in it can start from."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import tomlkit

from oddsmith.reports.saving import explained, unused
from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, quoted
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.rulesfile.rules_file import FORMAT
from oddsmith.sim.toml import parse

SPREADSHEETS = (".csv", ".xlsx")
_STARTERS = files("oddsmith.starter")


class Start(NamedTuple):
    name: str  # of the file that it makes
    title: str
    about: str
    text: str


def starters() -> Iterator[Start]:
    for source in sorted(_STARTERS.iterdir(), key=lambda each: each.name):
        if source.name.startswith("example_") and source.name.endswith(".toml"):
            text = source.read_text(encoding="utf-8")
            about = text.partition("\n")[0].removeprefix("# ").removesuffix(" Try:")
            # The rest of its opening comment is commands for a terminal.
            body = f"# {about}\n\n" + text.partition("\n\n")[2]
            yield Start(source.name.removeprefix("example_"), parse(text)["title"], about, body)


def rule_sets() -> Iterator[Start]:
    for name, rules in SHIPPED.items():
        if rules.contents.charts:
            text = f"# Your changes to {rules.title}. Move a knob, and it is written below.\n"
            text += f"format = {FORMAT}\n\n[{name}]\n"
            yield Start(f"{name}.toml", rules.title, rules.credit, text)


@dataclass(frozen=True)
class Folder:
    path: Path

    def rules_files(self) -> list[str]:
        found = (each for each in self.path.iterdir() if each.suffix.lower() == ".toml")
        return sorted(x.name for x in found if self._holds(x) and x.name != "pyproject.toml")

    def rules_file(self, name: str) -> Path:
        if name not in self.rules_files():
            raise OddsmithError(f"there is no rules file {quoted(name)} in this folder")
        return self.path / name

    def _holds(self, path: Path) -> bool:
        """A link to somewhere else does not count."""
        return path.is_file() and path.resolve().parent == self.path.resolve()

    def start(self, start: Start) -> str:
        """Makes a new rules file, with the spreadsheets that it reads."""
        document = tomlkit.parse(start.text)
        for name, file in dict(document.get("catalogue", {})).items():
            if isinstance(file, str):
                content = _STARTERS.joinpath(file).read_bytes()
                document["catalogue"][name] = self.keep(file.removeprefix("example_"), content)
        return self.add(start.name, tomlkit.dumps(document).encode())

    def add(self, name: str, content: bytes) -> str:
        """Under this name, or else the next that is free."""
        path = unused(self.path / Path(name).name)
        with explained(path), path.open("xb") as file:
            file.write(content)
        return path.name

    def keep(self, name: str, content: bytes) -> str:
        """The same, unless it is there already."""
        path = self.path / Path(name).name
        there = self._holds(path) and os.path.getsize(path) == len(content)
        return path.name if there and path.read_bytes() == content else self.add(name, content)

    def add_spreadsheet(self, name: str, content: bytes) -> str:
        """One that cannot be read is refused, and leaves nothing behind."""
        if Path(name).suffix.lower() not in SPREADSHEETS:
            raise OddsmithError(f"{quoted(name)} is no spreadsheet. Save it as .csv or .xlsx")
        if len(content) > limits.SPREADSHEET_BYTES:
            raise TooLargeError(f"a spreadsheet has at most {limits.SPREADSHEET_BYTES:,} bytes")
        before = {each.name for each in self.path.iterdir()}
        kept = self.keep(name, content)
        try:
            Catalogue(Path(name).stem, self.path / kept, name)
        except OddsmithError:
            if kept not in before:
                (self.path / kept).unlink()
            raise
        return kept
