"""What a formula can hold besides numbers, and how such values join and compare."""

import ast
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.hands import Hand
from oddsmith.sim.dice.pools import Pool
from oddsmith.sim.errors import OddsmithError, find
from oddsmith.sim.graph.compound import Compound, Word
from oddsmith.sim.graph.number import Number, number
from oddsmith.sim.language.look_up_tables import LookUpTable
from oddsmith.sim.pieces.decks import Deck, SymbolDie
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member, row_of

_ORDERS: dict[type, Callable[[Number, Number], Number]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Option(Word):
    """The value of a choice. Knowing the others lets a misspelt comparison be caught."""

    @classmethod
    def of_choice(cls, chosen: str, options: Iterable[str]) -> "Option":
        words = tuple(options)
        return cls(words, number(words.index(str(chosen))))

    def rebuilt(self, parts: Sequence[Number]) -> Any:
        return Word(self.words, parts[0])


def as_number(value: object) -> Number:
    match value:
        case Number():
            return value
        case Die() | SymbolDie():
            cause = "a die is not a number until it is rolled, as in roll(1, house)"
        case dict():
            cause = f"pick one outcome of the scenario, by adding .{' or .'.join(value)}"
        case LookUpTable():
            cause = "a table needs a key, as in table[level]"
        case Word():
            cause = f"a word is not a number. Compare it, as in == '{value.words[0]}'"
        case Compound():
            return value.as_number()
        case _:
            cause = "expected a number, not text or a list"
    raise OddsmithError(cause)


def as_test(value: object) -> Number:
    """A group holds if it has members, and a deck if it has cards."""
    if isinstance(value, Group | Deck):
        return value.any() if isinstance(value, Group) else value.count() > 0
    return as_number(value)


def plus(one: Any, other: Any) -> Any:
    if isinstance(one, Group | Member) and isinstance(other, Group | Member):
        return Group.of(one) + other
    return as_number(one) + as_number(other)


def minus(one: Any, other: Any) -> Any:
    if isinstance(one, Group) and isinstance(other, Group | Member):
        return one - other
    return as_number(one) - as_number(other)


def compared(left: Any, op: ast.cmpop, right: Any) -> Number:
    if isinstance(op, ast.In | ast.NotIn):
        return _is_in(left, right) if isinstance(op, ast.In) else ~_is_in(left, right)
    if isinstance(op, ast.Eq | ast.NotEq):
        return _is(left, right) if isinstance(op, ast.Eq) else ~_is(left, right)
    return _ORDERS[type(op)](as_number(left), as_number(right))


def _is(left: Any, right: Any) -> Number:
    if isinstance(left, Member) or isinstance(right, Member):
        return left == right if isinstance(left, Member) else right == left
    if isinstance(left, Word) and isinstance(right, Word):
        for choice, word in ((left, right), (right, left)):
            if isinstance(choice, Option) and len(word.words) == 1:
                find("option", word, choice.words)
        return left == right
    return as_number(left) == as_number(right)


def _is_in(value: Any, among: Any) -> Number:
    match among:
        case list():
            tests = [(_is_in if isinstance(x, list | range) else _is)(value, x) for x in among]
            return reduce(operator.or_, tests, number(0))
        case range():
            return (as_number(value) >= among[0]) & (as_number(value) <= among[-1])
        case Group() if isinstance(value, Member):
            return among.has(value)
        case Group() if isinstance(value, Word):
            return among.where(lambda member: row_of(member) == value).any()
        case Pool() | Hand():
            return among.count(at_least=as_number(value), at_most=as_number(value)) > 0
        case Word() if isinstance(value, Word):
            return among.has(value)
        case Number(top=0) if isinstance(value, Word):  # a column that is empty all the way down
            return number(False)
    raise OddsmithError(
        "'in' takes a list, a range, a group or a cell of words, as in [1, 20], 7..9 or "
        "'keen' in weapon.traits"
    )
