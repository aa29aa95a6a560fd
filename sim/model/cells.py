"""What one cell of a catalogue says: a number, yes or no, dice, or words."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from oddsmith.sim.dice.die import Die
from oddsmith.sim.errors import OddsmithError, quoted
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.number import Number, number
from oddsmith.sim.language.dice_functions import weighted_die
from oddsmith.sim.language.formula import Formula, parse
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.values import as_number
from oddsmith.sim.model.settings import Setting
from oddsmith.sim.model.spreadsheets import Unreadable
from oddsmith.sim.user_input import read_number

Cell: TypeAlias = Fraction | bool | Formula | str | Unreadable | None  # None is an empty one
Holds: TypeAlias = Literal["number", "yes_no", "words"]

_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_EMPTY = ("", "-", "\N{EN DASH}", "\N{EM DASH}")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@lru_cache(maxsize=4096)
def cell_from(text: str, decimal_comma: bool = False) -> Cell:
    if text in _EMPTY:
        return None
    if text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    if _THOUSANDS.fullmatch(text) and ("." if decimal_comma else ",") in text:
        whole, decimal = re.sub("[.,]", "", text), re.sub("[.,]", ".,"[decimal_comma], text)
        return Unreadable(f"{text} can mean two things. Write {whole}, or else {decimal}")
    plain = re.sub(r"^([-+\N{MINUS SIGN}]) ", r"\1", text.replace("\N{EN DASH}", "-"))
    with suppress(OddsmithError):
        return read_number(re.sub(r"^([^.,]*),(\d+ ?%?)$", r"\1.\2", plain), percent=True)
    if re.search(r"(?<![a-z])d[\d%f]", text, re.I):
        with suppress(OddsmithError):
            (roll := parse(text)).check_names(())
            if roll.rolls_dice and not roll.calls:
                return roll
    return text


def holds(cell: Cell) -> Holds:
    return "words" if isinstance(cell, str) else "yes_no" if isinstance(cell, bool) else "number"


@lru_cache(maxsize=4096)
def die_for(roll: str) -> Die:
    """A whole roll, such as "4d6kh3" or "d8 + 3", as one die that a pool can be made of."""
    (formula := parse(roll)).check_names(())
    return weighted_die(as_number(Scope({}).result(formula, quoted(roll))), formula.text)


def in_play(cell: Any) -> Number | Die | Word:
    if isinstance(cell, Formula):
        return die_for(cell.text)
    return Word.of(cell) if isinstance(cell, str) else number(cell)


@dataclass(frozen=True)
class DiceCell(Setting[Any]):
    """A cell such as `d8 + 3`. A variant can give it other dice, or a plain number."""

    @property
    def allowed(self) -> str:
        return "dice such as d8 + 3, or a number"

    def read(self, raw: Any) -> Formula | Fraction:
        if not isinstance(cell := cell_from(str(raw).strip()), Formula | Fraction):
            raise OddsmithError(f"{quoted(raw)} must be {self.allowed}")
        return cell

    def usual_values(self) -> list[Any]:
        return [self.plus(self.default, more) for more in range(-3, 4)]

    def neighbours(self, value: Any) -> list[Any]:
        return [self.plus(value, more) for more in (-1, 1)]

    def plus(self, value: Any, more: int) -> Any:
        """With its modifier changed, as from d8 + 3 to d8 + 4."""
        if not more or isinstance(value, Fraction):
            return value + more if more else value
        written = re.fullmatch(r"([\w+\- ]+?) *(?:([-+]) *(\d+))?", str(value))
        dice, sign, size = written.groups("") if written else (f"({value})", "", "")
        total = int(sign + size or 0) + more
        return self.read(f"{dice} {'-+'[total > 0]} {abs(total)}" if total else dice)

    def in_rule(self, value: Any) -> Any:
        return in_play(value)

    def plain(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True)
class WordsCell(Setting[Word]):
    @property
    def allowed(self) -> str:
        return "words, parted by commas"

    def read(self, raw: Any) -> str:
        return ", ".join(map(str, raw)) if isinstance(raw, list) else " ".join(str(raw).split())

    def in_rule(self, value: Any) -> Word:
        return Word.of(value)
