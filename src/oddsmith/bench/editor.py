"""The left side: the rules file, what is wrong with it, and a box for dice questions."""

import asyncio
from collections.abc import Iterator
from functools import partial

from nicegui import ui

from oddsmith.analysis.method import Method
from oddsmith.analysis.words import sentence
from oddsmith.bench.tab import Tab, explaining
from oddsmith.reports.looks import dice_answer
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.evaluate.runner import Progress, Runner
from oddsmith.sim.rulesfile.lines import line_of

_PAUSE = 0.3  # seconds without typing, before the text is read


class Editor:
    def __init__(self, tab: Tab) -> None:
        self._tab, self._seen, self._keystrokes = tab, tab.draft.text, 0
        self._marked = ""
        self._box = ui.codemirror(
            self._seen,
            language="TOML",
            theme="githubLight",
            line_wrapping=True,
            on_change=self._typed,
            keymap={"Mod-s": self.save},
        ).classes("editor")
        self._trouble = ui.label().classes("trouble").props("role=alert")
        self._dice_box()
        tab.listen(self._follow)

    @property
    def is_typing(self) -> bool:
        return self._keystrokes > 0

    async def _typed(self) -> None:
        if self._box.value == self._seen:
            return
        with explaining():
            self._tab.draft.take(self._seen, self._box.value, self)
        self._seen = self._box.value
        self._keystrokes += 1
        await asyncio.sleep(_PAUSE)
        self._keystrokes -= 1
        if not self.is_typing:
            self._tab.refresh()
            self.catch_up()

    def save(self) -> None:
        with explaining():
            self._tab.draft.save()
            self._tab.refresh()

    def catch_up(self) -> None:
        """Shows what was changed from elsewhere, and where."""
        if (old := self._seen) != (new := self._tab.draft.text):
            self._box.value = self._seen = new
            pairs = enumerate(zip(old.split("\n"), lines := new.split("\n"), strict=False), 1)
            self._box.reveal_line(next((n for n, (a, b) in pairs if a != b), len(lines)))

    def _follow(self) -> None:
        self.catch_up()
        self._marked = "?"
        self.mark(self._tab.slip)

    def mark(self, slip: str) -> None:
        """On its line, where that can be told."""
        if slip == self._marked:
            return
        self._marked, line = slip, line_of(self._seen, slip) if slip else None
        self._box.decorations = [{"kind": "line", "line": line, "class": "slip"}] if line else []
        self._box.line_tooltips = {line: slip} if line else {}
        self._trouble.text = f"Line {line}: {slip}" if line and f"line {line}" not in slip else slip
        self._trouble.set_visibility(bool(slip))

    def _dice_box(self) -> None:
        def answers(text: str, progress: Progress) -> Iterator[str]:
            try:
                yield dice_answer(text, self._tab.book, Method(runner=Runner(progress=progress)))
            except OddsmithError as error:
                yield sentence(str(error))

        async def ask() -> None:
            if question.value.strip():
                await self._tab.answers.run(partial(answers, question.value), told.set_text)

        with ui.element().classes("dice-box"):
            question = ui.input("Ask a dice question", placeholder="2d6 + 1 >= 8, and then Enter")
            question.props("dense outlined stack-label").on("keydown.enter", ask)
            told = ui.label().classes("dice-answer").props("role=status")
