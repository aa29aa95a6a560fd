"""Reads TOML, and checks the shape of what is in it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import tomli  # tomllib reads TOML 1.0 or 1.1, by the version of Python

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, find, plain_name, quoted

T = TypeVar("T")

_SHAPES: dict[type, str] = {
    dict: "a table, such as { a = 1 }",
    list: "a list in [ ]",
    str: "text in quotes",
}
_ADVICE = {
    r"\xa0": "It has a no-break space, as pasted text often does. Type an ordinary one",
    r"^```": "Take out this line, which only marks code on a web page",
    r"[\u201c\u201d\u2018\u2019]": 'Use straight quotes (")',
    r"=\s*-?\d+,\d+\s*$": "Write a decimal with a point (3.75)",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case",
    r"=\s*[\d.]+\s*%": "Leave out the %",
    r'^[^"]*("[^"]*"[^"]*)*"[^"]*$': "A closing quote is missing",
    r'=\s*"[^"]*"\s*[^\s#,}\]]': "Something follows the closing quote",
    r"^\+": "Take the + off the start of the line",
    r"=\s*[^\s\"'\[{]": "Words, ranges and formulas go in quotes",
}


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.FILE_CHARACTERS + 1)
    except OSError as error:
        raise OddsmithError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise OddsmithError("it is not UTF-8 text. Save it again with the encoding UTF-8") from None
    if len(text) > limits.FILE_CHARACTERS:
        raise TooLargeError(f"a rules file has at most {limits.FILE_CHARACTERS:,} characters")
    return text


def parse(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except RecursionError:
        raise TooLargeError("its brackets nest too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1].strip()
        if "overwrite" in str(error) or "twice" in str(error):
            advice = "Each name can be set only once"
        else:
            advice = next((say for sign, say in _ADVICE.items() if re.search(sign, line[:500])), "")
        raise OddsmithError(f"{error}: {quoted(line)}. {advice}".rstrip()) from None


def shaped(value: object, shape: type[T]) -> T:
    if not isinstance(value, shape):
        raise OddsmithError(f"expected {_SHAPES[shape]}, not {quoted(value)}")
    return value


def keyed(table: object, kind: str, known: Iterable[str]) -> dict[str, Any]:
    """A table whose keys are all known, however they are capitalised."""
    found: dict[str, Any] = {}
    names = list(known)
    for typed, value in shaped(table, dict).items():
        if (name := find(kind, typed, names)) in found:
            raise OddsmithError(f"{name} is given twice. Spell it the same way throughout")
        found[name] = value
    return found


def flat(table: dict[str, Any]) -> dict[str, Any]:
    """Settings and their values, each given once."""
    changes: dict[str, Any] = {}
    for key, value in _flattened(table):
        if plain_name(key) in changes:
            raise OddsmithError(f"{key} is given twice")
        changes[plain_name(key)] = value
    return changes


def spans(raw: object) -> dict[str, Any]:
    """Settings and their values to vary. A name alone, or no values, stands for the usual ones."""
    if isinstance(raw, str | list):
        names = raw.split(",") if isinstance(raw, str) else raw
        return {plain_name(shaped(name, str)): None for name in names}
    return {name: None if x == [] else x for name, x in flat(shaped(raw, dict)).items()}


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `rune_strain.pause = 1` as a table in a table; to us it is one name."""
    if prefix.count(".") > 3:
        raise OddsmithError(f"{prefix[:-1]} is nested too deeply to be a setting")
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
