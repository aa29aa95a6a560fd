"""The small edits that a designer might make to one knob, each with its size."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.cells import DiceCell, WordsCell
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Rule, Setting
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.user_input import read_number, show

_STEPS = (1, 2, 3, 4, 5, 6, 8, 10, 12)
_FACTORS = tuple(map(Fraction, ("1/4", "1/2", "3/4", "3/2", "2", "3", "5", "10")))
_ANOTHER_WAY = 0.5  # the size of a change of wording, where doubling a number is 1
_FLAT = 3  # and of a plain number in place of a formula
_SWAPS = {"floor": "ceil", "ceil": "floor", "**": "*", "^": "*"}
# Comments, words and dice are matched too, so that the numbers inside them are left alone.
_PIECES = re.compile(
    r"""\#.*|'[^']*'|"[^"]*"|(?P<swap>\b(?:floor|ceil)\b|\*\*|\^)|\d*[^\W\d]\w*"""
    r"|(?P<number>\d+(?:\.\d+)?)"
)


def editable(scenario: Scenario) -> list[str]:
    """The designer's own: not the inputs, and not the base game's rules."""
    base = scenario.shipped_in and SHIPPED[scenario.shipped_in].base
    kin = [x for x in SHIPPED.values() if base and x.base == base and x.name != scenario.shipped_in]
    # What another house rule for the same game has too is the game's own.
    given = {id(x) for rules in kin for each in rules.scenarios for x in each.settings.values()}
    settings = {
        x: scenario.settings[x] for x in scenario.with_role("knob", "reading", "entry", "step")
    }
    return [
        name for name, x in settings.items() if id(x) not in given and not isinstance(x, WordsCell)
    ]


def small_edits(setting: Setting[Any], now: Any) -> dict[Any, float]:
    """Smallest first."""
    sizes: dict[Any, float] = {}
    for size, raw in sorted(_edits(setting, now), key=lambda edit: edit[0]):
        with suppress(OddsmithError):
            if (value := setting.read(raw)) != now:
                sizes.setdefault(value, size)
    return sizes


def _edits(setting: Setting[Any], now: Any) -> Iterator[tuple[float, Any]]:
    if isinstance(setting, Amount):
        step = read_number(setting.step)
        values = [now + sign * step * steps for steps in _STEPS for sign in (1, -1)]
        values += [round(now * factor / step) * step for factor in _FACTORS]
        values = setting.neighbours(now) if setting.role == "reading" else values
        yield from ((_size(now, x, step), x) for x in values if x >= 0 or now <= 0)
    elif isinstance(setting, DiceCell):
        yield from ((abs(more) / 6, setting.plus(now, more)) for more in (1, -1, 2, -2, 3, -3))
    else:
        yield from ((_ANOTHER_WAY / 2, value) for value in setting.usual_values()[:8])
    if isinstance(setting, Rule) or setting.role == "step":
        # A designer's named knob is meant to be turned before a number inside a step is.
        yield from ((size + (setting.role == "step"), x) for size, x in _within(str(now)))
    if isinstance(setting, Rule) and not now.is_test:
        yield from ((size + (setting.role == "step"), x) for size, x in _around(str(now)))
    if isinstance(setting, Rule) and setting.role != "step" and not now.is_test:
        for name in (each for each in setting.of if each not in now.names):
            yield from ((1.2, f"{now} {sign} {name}") for sign in "+-" if " if " not in str(now))
        yield from ((_FLAT + at, fixed) for at, fixed in enumerate([4, 2, 1, 0]))


def _size(old: Fraction, new: Fraction, step: Fraction) -> float:
    """Halving counts as much as doubling."""
    return float(abs(new - old) / (min(abs(old), abs(new)) + 2 * step))


def _within(text: str) -> Iterator[tuple[float, str]]:
    """One number, rounding or power in a formula or a script."""
    for piece in _PIECES.finditer(text):
        before, after = text[: piece.start()], text[piece.end() :]
        if piece["swap"]:
            yield _ANOTHER_WAY / 2, before + _SWAPS[piece[0]] + after
        elif piece["number"]:
            old, step = Fraction(piece[0]), Fraction(1, 10 ** len(piece[0].partition(".")[2]))
            near = [old + step * steps for steps in (1, -1, 2, -2, 3, -3)]
            far = [round(old * factor / step) * step for factor in _FACTORS[:-2]]
            for new in (each for each in (*near, *far) if each >= 0):
                yield _size(old, new, step) + 0.05, before + show(new) + after


def _around(text: str) -> Iterator[tuple[float, str]]:
    """A number added to a formula."""
    whole = f"({text})" if re.search(r"\b(if|and|or)\b", text) else text
    factor = f"({text})" if " " in re.sub(r"\(.*\)", "", text) else text
    if not re.search(r" [-+] [\d.]+$", whole):
        for more in (1, 2, 3):
            yield from ((_ANOTHER_WAY + more / 4, f"{whole} {sign} {more}") for sign in "+-")
    yield from ((1.5, each) for each in (f"2 * {factor}", f"{factor} / 2"))
    yield 2.5, f"3 * {factor}"
