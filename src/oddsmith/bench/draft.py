"""A rules file being edited. Every tab shares one, and it outlives a restart."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oddsmith.bench.folder import Folder
from oddsmith.bench.merging import merged
from oddsmith.reports.saving import explained, replacing
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.toml import read_text

_MOST_UNDONE = 200


class Clash(NamedTuple):
    """A version that could not be merged with the draft."""

    text: str
    on_disk: bool  # or else in a tab


class Draft:
    """`saved` is the file as it was last read or written, and `text` is that with the edits."""

    def __init__(self, folder: Folder, name: str) -> None:
        self.folder, self.path = folder, folder.rules_file(name)
        self._kept = self.path.with_name(f".{name}.draft")
        with at(name):
            self.saved = self.text = read_text(self.path)
        self.clash: Clash | None = None
        self._history: list[str] = []
        self._reason: object = None
        with suppress(OSError, ValueError, TypeError):
            self.saved, self.text, clash = json.loads(self._kept.read_bytes())
            self.clash = Clash(*clash) if clash else None
        self.follow_the_file()

    @property
    def is_saved(self) -> bool:
        return self.text == self.saved

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def write(self, text: str, reason: object = None) -> None:
        """Edits in a row for one reason, such as one drag of a slider, are undone as one."""
        if text == self.text:
            return
        if reason is None or reason != self._reason:
            self._history = [*self._history[-_MOST_UNDONE:], self.text]
        self.text, self._reason = text, reason
        self._keep()

    def take(self, seen: str, typed: str, tab: object) -> None:
        """A tab's edit of the text that it had seen, which another may have changed since."""
        if (both := merged(seen, typed, self.text)) is None:
            self._set_aside(Clash(typed, on_disk=False))
        else:
            self.write(both, tab)

    def undo(self) -> None:
        if self._history:
            self.text, self._reason = self._history.pop(), None
            self._keep()

    def follow_the_file(self) -> None:
        """Takes in an edit made outside. A file that is gone, or half written, is left alone."""
        with suppress(OddsmithError):
            outside = read_text(self.path)
            if outside == self.saved or not outside or self.clash == Clash(outside, True):
                return
            if (both := merged(self.saved, self.text, outside)) is None:
                self._set_aside(Clash(outside, on_disk=True))
                return
            # To undo an earlier step would now undo that edit too.
            self.saved, self.text, self._history, self._reason = outside, both, [], None
            self._keep()

    def _set_aside(self, clash: Clash) -> None:
        if self.clash and not (self.clash.on_disk and clash.on_disk):
            self._copy(self.clash.text)
        self.clash = clash
        self._keep()

    def settle(self, keep_draft: bool) -> str:
        """Chooses a side of the clash. The other goes to a new file, whose name is given."""
        assert self.clash
        other, on_disk = self.clash
        copy = self._copy(other if keep_draft else self.text)
        self.saved, self.clash = other if on_disk else self.saved, None
        self.write(self.text if keep_draft else other)
        self._keep()
        return copy

    def _copy(self, text: str) -> str:
        return self.folder.add(f"{self.path.stem}-other{self.path.suffix}", text.encode())

    def save(self) -> None:
        self.follow_the_file()
        if self.clash:
            raise OddsmithError("there are two versions of this file. Choose one first")
        newline = "\n"
        if self.path.is_symlink() or self.path.exists():
            with at(self.path.name):  # what cannot be read cannot be merged, so it stays
                read_text(self.folder.rules_file(self.path.name))
            newline = "\r\n" if b"\r\n" in self.path.read_bytes() else newline
        with replacing(self.path, [".toml"]) as write:
            write(self.text.replace("\n", newline).encode())
        self.saved, self._reason = self.text, None
        self._keep()

    def _keep(self) -> None:
        if self.is_saved and not self.clash:
            with explained(self._kept):
                self._kept.unlink(missing_ok=True)
            return
        if self._kept.is_symlink():
            self._kept.unlink()
        with replacing(Path(self._kept), [".draft", ".toml"]) as write:
            write(json.dumps([self.saved, self.text, self.clash]).encode())
