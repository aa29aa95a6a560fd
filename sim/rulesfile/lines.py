"""Which line of a rules file a message is about."""

import re


def line_of(text: str, message: str) -> int | None:
    """From 1. A message names its place by keys, outermost first, and may then quote the slip."""
    lines = [re.sub(r"^\s*#.*", "", line).casefold() for line in text.split("\n")]
    if stated := re.search(r"\bline (\d+)", message):
        return min(int(stated[1]), len(lines))
    if "at end of document" in message:
        return len(text.rstrip().split("\n"))
    *places, _ = message.casefold().split(": ")
    found: int | None = None
    last = ""
    for place in places:
        if number := re.fullmatch(r"number (\d+)", place):
            headers = [at for at, line in enumerate(lines) if re.match(rf"\s*\[\[.*{last}", line)]
            found = next(iter(headers[int(number[1]) - 1 :]), found)
        elif " " not in place:
            for last in re.findall(r"\w+", place):
                found = _next(lines, rf"\b{last}\b[\w.\"' ]*[=\]]", found)
    quotes = re.findall(
        r"""(?<!\w)(['"])(.+?)\1(?!\w)""", message.casefold().partition("did you")[0]
    )
    for _, quote in quotes[:2]:
        found = _next(lines, rf"(?<!\w){re.escape(quote)}(?!\w)", found)
    return None if found is None else found + 1


def _next(lines: list[str], pattern: str, start: int | None) -> int | None:
    """The first line from there on that has it, or else the same line."""
    for at in range(start or 0, len(lines)):
        if re.search(pattern, lines[at]) or re.search(pattern, lines[at].replace("-", "_")):
            return at
    return start
