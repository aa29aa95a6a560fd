"""What one browser tab has open: the draft as rules, a scenario, and the inputs moved to look."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from nicegui import ui

from oddsmith.analysis.words import sentence
from oddsmith.bench.draft import Draft
from oddsmith.bench.jobs import Latest, Worker
from oddsmith.reports.variant import Variant
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.rulesfile.catalogues import still_there
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.rulesfile.rules_file import loads
from oddsmith.sim.rulesfile.variants import variant_text


@contextmanager
def explaining() -> Iterator[None]:
    """Shows a refusal, in place of failing."""
    try:
        yield
    except OddsmithError as error:
        ui.notify(sentence(str(error)), type="negative", multi_line=True)


class Tab:
    """`variant` is on the last text that could be read. `slip` says why the draft cannot be."""

    def __init__(self, draft: Draft, scenario: str) -> None:
        self.draft, self.slip, self._text = draft, "", draft.text
        self.looks, self.answers, self.worker = Latest(), Latest(), Worker()
        self._listeners: list[Callable[[], Any]] = []
        self._saved = self._opened(draft.saved) or Rulebook()
        book = self._opened(draft.text) or self._saved
        self._wanted = scenario
        self.variant = Variant(book, self._first(book))

    def _first(self, book: Rulebook) -> str:
        if self._wanted in book.scenario_names:
            return self._wanted
        aimed = [each.scenario for each in book.targets]
        named = [rules for name, rules in SHIPPED.items() if f"[{name}]" in book.text]
        charted = [each.scenario for rules in named for each in rules.contents.charts]
        return [*book.own, *aimed, *charted, *book.changes, *book.scenario_names][0]

    def _opened(self, text: str) -> Rulebook | None:
        try:
            book = loads(text, self.draft.path.name, folder=self.draft.folder.path)
        except OddsmithError as error:
            self.slip = str(error)
            return None
        self.slip = ""
        return book

    @property
    def book(self) -> Rulebook:
        return self.variant.book

    @property
    def before(self) -> Scenario | None:
        """The file as it is saved, in the same situation, if the draft differs."""
        if self._saved.text != self.book.text and self.variant.name in self._saved.scenario_names:
            return self.variant.on(self._saved, self.variant.name).scenario
        return None

    def listen(self, listener: Callable[[], Any]) -> None:
        self._listeners.append(listener)
        listener()

    def tell(self) -> None:
        for listener in self._listeners:
            listener()

    def refresh(self, spreadsheets: bool = False) -> None:
        """Reads the draft again if it has changed, or if one of its spreadsheets has."""
        saved_since = self.draft.is_saved and self._saved is not self.book and not self.slip
        edited = spreadsheets and not still_there(self.book.spreadsheets, self.book.folder)
        if self._text == self.draft.text and not (saved_since or edited):
            return
        self._text, slip = self.draft.text, self.slip
        if book := self._opened(self._text):
            had_own, name = self.book.own, self.variant.name
            gone = name not in book.scenario_names or (
                book.own and not had_own and not self._wanted
            )
            self.variant = self.variant.on(book, self._first(book) if gone else name)
            self._saved = book if self.draft.is_saved else self._saved
        if book or slip != self.slip or not edited:
            self.tell()

    def choose(self, name: str) -> None:
        if name != self.variant.name:
            self._wanted, self.variant = name, Variant(self.book, name)
            self.tell()

    def move(self, name: str, raw: Any) -> None:
        """A knob goes into the text. An input does not."""
        scenario = self.variant.scenario
        with at(scenario.settings[name].label):
            if (value := scenario.settings[name].read(raw)) == scenario.values[name]:
                return
        if scenario.settings[name].kind == "knob":
            self.rewrite(self.text_with(self.variant.name, {name: value}), name)
        else:
            self.variant.move(name, value)
            self.tell()

    def text_with(self, scenario: str, edit: Mapping[str, Any]) -> str:
        return variant_text(self.readable(), self.book.scenario(scenario), edit)

    def readable(self) -> Rulebook:
        """The draft as rules. Nothing is written from an older text."""
        self.refresh()
        if self.slip:
            raise OddsmithError("mend the marked line of the rules first")
        return self.book

    def rewrite(self, text: str, reason: object = None) -> None:
        self.draft.write(text, reason)
        self.refresh()

    def close(self) -> None:
        self.looks.cancel()
        self.answers.cancel()
        self.worker.stop()
