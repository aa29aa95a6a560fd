"""Numbers, lists and ranges as people type them."""

import re
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, quoted

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|[-+]?\d+/0*[1-9]\d*")
_THOUSANDS = re.compile(r"[-+]?\d{1,3}(( \d{3})+|(,\d{3}){2,})")
_RANGE = re.compile(r"([^.:]*\.?[^.:]+)\.\.([^:]+?)(?:(?::| by | step )(.+))?")
_HINTS = {
    r"[\d.]+ ?(-|\u2013|to) ?[\d.]+": ". A range has two dots, as in 7..9",
    r"\d+\+": ". A table's last band is written like 10..",
    r"[\d.]+ ?%": ". Leave out the %",
}


def fraction_meant(value: Any) -> Fraction:
    """Undo a float's drift, as in 0.1 + 0.2 or 1 / 3, which would cross a rule's line."""
    printed = Fraction(str(value))
    simple = printed.limit_denominator(10_000)
    # A NumPy float32 keeps only seven digits.
    drift = 1e-7 if getattr(value, "itemsize", 8) < 8 else 1e-13
    if abs(simple - printed) <= drift * max(abs(float(printed)), 1e-2):
        return simple
    return Fraction(f"{float(printed):.15g}")


def read_number(raw: object, *, percent: bool = False) -> Fraction:
    if isinstance(raw, Fraction):
        return raw
    if isinstance(raw, float) and abs(raw) < 1e12:
        return fraction_meant(raw)
    text = " ".join(str(raw).lower().replace("\N{MINUS SIGN}", "-").replace("_", "").split())
    if percent and text.endswith("%"):
        return read_number(text[:-1]) / 100
    if _THOUSANDS.fullmatch(text):
        text = re.sub("[ ,]", "", text)
    if re.fullmatch(r"[-+]?[\d.]*\d,\d[\d.]*", text):
        raise OddsmithError(
            f"{quoted(raw)} has a comma, which could mean two things. Write a decimal with a "
            "point (3.75), and thousands with no comma (1000)"
        )
    if len(text) > limits.DIGITS or not _NUMBER.fullmatch(text):
        hint = next((say for sign, say in _HINTS.items() if re.fullmatch(sign, text[:99])), "")
        raise OddsmithError(f"{quoted(raw)} is not a number{hint}")
    if max(abs((value := Fraction(text)).numerator), value.denominator) > 10**limits.DIGITS:
        raise TooLargeError(f"{quoted(raw)} has more than {limits.DIGITS} digits")
    return value


def read_whole(raw: object, low: int, high: int) -> int:
    value = read_number(raw)
    if value.denominator != 1 or not low <= value <= high:
        raise OddsmithError(f"{quoted(raw)} must be a whole number from {low:,} to {high:,}")
    return value.numerator


def show(value: Fraction | float) -> str:
    return f"{float(value):.12g}"


def split(text: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in ",;" and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def steps_between(first: Fraction, last: Fraction, step: Fraction) -> list[Fraction]:
    if step <= 0:
        raise OddsmithError("a range's step must be more than 0")
    count = int(abs(last - first) / step) + 1
    if count > limits.CELLS:
        raise TooLargeError(f"a range of {count:,} values is past the limit of {limits.CELLS:,}")
    return [first + (step if last >= first else -step) * taken for taken in range(count)]


def read_range(text: str, whole_step: int = 1) -> list[Fraction] | None:
    """`1..12`, `0..10:2` or `5.9..6.1`, which steps by its last decimal place."""
    if not (match := _RANGE.fullmatch(text.strip())):
        return None
    first, last = read_number(match[1]), read_number(match[2])
    places = max(len(end.strip().partition(".")[2]) for end in (match[1], match[2]))
    usual = Fraction(1, 10**places) if places else Fraction(whole_step)
    return steps_between(first, last, read_number(match[3]) if match[3] else usual)


def fill_braces(text: str) -> list[str]:
    """Every way to fill in a text such as `force + {1..3}` or `{armor_1,armor_2}+fluidity_1`."""
    pieces = re.split(r"\{([^{}]*)\}", text)
    choices = [
        [option for part in split(piece) for option in spelled_out(part)] if inside % 2 else [piece]
        for inside, piece in enumerate(pieces)
    ]
    if prod(map(len, choices)) > limits.CELLS:
        raise TooLargeError(f"{quoted(text)} makes more than {limits.CELLS:,} values")
    return ["".join(filled) for filled in product(*choices)]


def spelled_out(text: str) -> list[str]:
    values = read_range(text)
    return [text] if values is None else [show(value) for value in values]
