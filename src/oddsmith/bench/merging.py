"""Joins two edits of one text, line by line."""

from difflib import SequenceMatcher
from itertools import pairwise


def merged(base: str, ours: str, theirs: str) -> str | None:
    """None if both changed the same lines, in different ways."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    lines = base.split("\n")
    edits = sorted({*_edits(lines, ours), *_edits(lines, theirs)})
    for (start, end, _), (later, later_end, _) in pairwise(edits):
        if later < end or (start, end) == (later, later_end):
            return None
    for start, end, new in reversed(edits):
        lines[start:end] = new
    return "\n".join(lines)


def _edits(base: list[str], text: str) -> list[tuple[int, int, tuple[str, ...]]]:
    lines = text.split("\n")
    steps = SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return [(a, b, tuple(lines[c:d])) for kind, a, b, c, d in steps if kind != "equal"]
