"""Works out a formula, with the same numbers and dice as a rule written in Python."""

import ast
import inspect
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, at, find, unknown
from oddsmith.sim.graph.compound import Word, mapped
from oddsmith.sim.graph.number import Number, ceil, floor, maximum, minimum, nearest, number
from oddsmith.sim.language.dice_functions import Library, Rolling
from oddsmith.sim.language.formula import BUILT_IN, Formula, Written, called
from oddsmith.sim.language.look_up_tables import LookUpTable
from oddsmith.sim.language.throws import Throw, is_pool, mentions_dice, thrown_names
from oddsmith.sim.language.two_readings import check_call
from oddsmith.sim.language.values import Option, as_number

_OPERATORS: dict[type, Callable[..., Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_ARITHMETIC: dict[str, Callable[..., Number]] = {
    "floor": floor,
    "ceil": ceil,
    "round": nearest,
    "abs": lambda value: abs(value),
    "min": minimum,
    "max": maximum,
}
_signature = cache(inspect.signature)


@dataclass
class Scope(Rolling):
    """What a formula can see. Its rolls take the name of the step that makes them."""

    names: Mapping[str, Any]
    dice: Dice = field(default_factory=Dice)
    step: str = ""
    library: Library | None = None
    throws: Mapping[str, Throw] = field(default_factory=dict)

    def result(self, formula: Formula, place: str) -> Any:
        """A number, a die, a choice or a scenario's outcomes."""
        with at(place):
            value = self.value(formula.tree)
        if isinstance(value, dict | Word | Number) and not isinstance(value, Option):
            return mapped(lambda part: part.made_in(place), value)
        return value

    def kept(self, name: str, formula: Formula, place: str, *, as_pool: bool) -> Any:
        """The value that a step or a line gives a name. `explain` tells of it."""
        if as_pool and is_pool(formula.tree):
            with at(place):
                return self.pool(formula)
        value = self.result(formula, place)
        if isinstance(value, Number):
            self.dice.note(name, value, yes_no=formula.is_test)
        elif isinstance(value, Word):
            self.dice.say(name, value)
        return value

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                if isinstance(value, str):
                    return Word.of(value)
                return number(value) if isinstance(value, int | Fraction) else value
            case ast.Name(name):
                return self.names[name]
            case ast.List(items):
                return [self.value(item) for item in items]
            case Written():
                return self._written(node)
            case ast.UnaryOp(op, operand):
                return _OPERATORS[type(op)](self.number(operand))
            case ast.BinOp(left, op, right):
                return _OPERATORS[type(op)](self.number(left), self.number(right))
            case ast.BoolOp(op, operands):
                return self._logic(isinstance(op, ast.And), operands)
            case ast.Compare(left, ops, rest):
                sides = [self.value(side) for side in (left, *rest)]
                return reduce(operator.and_, map(_compared, sides, ops, sides[1:]))
            case ast.IfExp(test, yes, no):
                return self._either(self.number(test), yes, no)
            case ast.Subscript(owner, key) if isinstance(table := self.value(owner), LookUpTable):
                chosen = self.value(key)
                return table[chosen if isinstance(chosen, Word) else as_number(chosen)]
            case ast.Attribute(owner, name) if isinstance(whole := self.value(owner), dict | Word):
                if isinstance(whole, Word):
                    return _compared(whole, ast.Eq(), Word.of(name))
                return whole[find("outcome", name, whole)]
            case ast.Call():
                return self._call(node)
        raise OddsmithError("only a table takes [ ], and only a scenario's result takes a '.'")

    def anew(self, node: ast.expr, dice: Dice) -> Number:
        """One more roll of a formula. A name that stands for a roll is rolled again."""
        names = dict(self.names)
        for name in () if mentions_dice(node) else thrown_names(node, self.throws):
            formula, scope = self.throws[name]
            if scope is None:
                raise OddsmithError(
                    f"{name} is one roll or another here. To roll it anew, write out its dice. "
                    f"To use what it came to, write sum({name})"
                )
            names[name] = replace(scope, step=self.step).anew(formula, dice)
        return replace(self, names=names, dice=dice).number(node)

    def _either(self, test: Number, yes: ast.expr, no: ast.expr) -> Any:
        return self.dice.branch(test, lambda: self.value(yes), lambda: self.value(no))

    def _logic(self, both: bool, operands: list[ast.expr]) -> Number:
        undecided = number(True)
        for operand in operands:
            undecided = number(self.dice.branch(undecided, partial(self._is, operand, both)))
        return undecided if both else ~undecided

    def _is(self, node: ast.expr, wanted: bool) -> Number:
        return self.number(node) != 0 if wanted else ~self.number(node)

    def _call(self, call: ast.Call) -> Any:
        name = called(call)
        if name not in BUILT_IN:
            if call.args or self.library is None:
                raise OddsmithError(f"name each setting, as in {name}(force=4)")
            changes = {str(keyword.arg): self.value(keyword.value) for keyword in call.keywords}
            with self.dice.during(self.step):
                return dict(self.library.play(name, self.dice, changes))
        if name in ("max", "min") and len(call.args) == 1:
            raise OddsmithError(
                f"{name}() takes two values or more. For one die of a pool, write highest(3d6) or "
                "lowest(3d6). For the most that 3d6 can show, write 18"
            )
        if name in _ARITHMETIC:
            return _invoke(name, _ARITHMETIC[name], call, self.number)
        check_call(name, call, self.throws)
        return _invoke(name, getattr(self, f"_{name}"), call, lambda node: node)


def _invoke(
    name: str, function: Callable[..., Any], call: ast.Call, read: Callable[[ast.expr], Any]
) -> Any:
    args = [read(arg) for arg in call.args]
    options = {str(keyword.arg): read(keyword.value) for keyword in call.keywords}
    signature = _signature(getattr(function, "__func__", function))
    for option in options:
        if option not in (known := [each for each in signature.parameters if each != "self"]):
            raise unknown(f"option of {name}()", option, known)
    try:
        signature.bind(*[None] * inspect.ismethod(function), *args, **options)
    except TypeError as error:
        raise OddsmithError(f"{name}(): {error}") from None
    return function(*args, **options)


def _compared(left: Any, op: ast.cmpop, right: Any) -> Number:
    if isinstance(op, ast.In | ast.NotIn):
        if not isinstance(right, list | range):
            raise OddsmithError("'in' takes a list or a range, as in [1, 20] or 7..9")
        return _is_in(left, right) if isinstance(op, ast.In) else ~_is_in(left, right)
    if isinstance(left, Word) and isinstance(right, Word) and isinstance(op, ast.Eq | ast.NotEq):
        for choice, word in ((left, right), (right, left)):
            if isinstance(choice, Option) and len(word.words) == 1:
                find("option", word, choice.words)
        return _OPERATORS[type(op)](left, right)
    return _OPERATORS[type(op)](as_number(left), as_number(right))


def _is_in(value: Any, among: Any) -> Number:
    if isinstance(among, list):
        return reduce(operator.or_, (_is_in(value, each) for each in among), number(0))
    if isinstance(among, range):
        return (as_number(value) >= among[0]) & (as_number(value) <= among[-1])
    return _compared(value, ast.Eq(), among)
