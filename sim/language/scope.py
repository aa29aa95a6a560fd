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
from oddsmith.sim.language.dice_functions import Library
from oddsmith.sim.language.formula import PIECES, Formula, Written, built_in, called
from oddsmith.sim.language.look_up_tables import LookUpTable
from oddsmith.sim.language.piece_functions import Pieces
from oddsmith.sim.language.throws import Throw, mentions_dice, thrown_names
from oddsmith.sim.language.two_readings import check_call
from oddsmith.sim.language.values import Option, as_number, as_test, compared, minus, plus
from oddsmith.sim.language.vocabulary import Column
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member, row_of

_OPERATORS: dict[type, Callable[..., Number]] = {
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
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
class Scope(Pieces):
    """What a formula can see. Its rolls take the name of the step that makes them."""

    names: Mapping[str, Any]
    dice: Dice = field(default_factory=Dice)
    step: str = ""
    library: Library | None = None
    throws: Mapping[str, Throw] = field(default_factory=dict)
    member: Member | None = None

    def result(self, formula: Formula, place: str, *, as_pool: bool = False) -> Any:
        """A number, a die, a choice, a piece or a scenario's outcomes."""
        earlier = len(self.dice.choices)
        with at(place):
            if as_pool:
                value = self.with_cells_spelled_out(formula.tree, self.pool_or_value)
            else:
                value = self.value(formula.tree)
        self.dice.recorder.place_faults(place)
        for choice in self.dice.choices[earlier:]:
            choice.detail.place = choice.detail.place or place
        if isinstance(value, dict | Word | Number | Member) and not isinstance(value, Option):
            return mapped(lambda part: part.made_in(place), value)
        return value

    def kept(self, name: str, formula: Formula, place: str, *, as_pool: bool) -> Any:
        """The value that a step or a line gives a name. `explain` tells of it."""
        value = self.result(formula, place, as_pool=as_pool)
        self.tell(name, value, yes_no=formula.is_test)
        return value

    def tell(self, name: str, value: Any, *, yes_no: bool = False) -> None:
        if isinstance(value, Number):
            self.dice.note(name, value, yes_no=yes_no)
        elif isinstance(value, Word | Member | Group):
            self.dice.say(name, value)

    def looking_at(self, member: Member) -> "Scope":
        return replace(self, member=member)

    def named(self, name: str) -> Any:
        if name not in self.names:
            raise unknown("name", name, self.names)
        return self.names[name]

    def test(self, node: ast.expr) -> Number:
        return as_test(self.value(node))

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                if isinstance(value, str):
                    return Word.of(value)
                return number(value) if isinstance(value, int | Fraction) else value
            case ast.Name(name):
                return self.named(name)
            case Column(name=name):
                return self.bare_column(name)
            case ast.List(items):
                return [self.value(item) for item in items]
            case Written():
                return self._written(node)
            case ast.UnaryOp(ast.Not(), operand):
                return ~self.test(operand)
            case ast.UnaryOp(op, operand):
                return _OPERATORS[type(op)](self.number(operand))
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
                join = plus if isinstance(op, ast.Add) else minus
                return join(self.value(left), self.value(right))
            case ast.BinOp(left, op, right):
                return _OPERATORS[type(op)](self.number(left), self.number(right))
            case ast.BoolOp(op, operands):
                return self._logic(isinstance(op, ast.And), operands)
            case ast.Compare(left, ops, rest):
                sides = [self.value(side) for side in (left, *rest)]
                return reduce(operator.and_, map(compared, sides, ops, sides[1:]))
            case ast.IfExp(test, yes, no):
                return self._either(self.test(test), yes, no)
            case ast.Subscript(owner, key):
                return self._item(self.value(owner), key)
            case ast.Attribute(owner, name):
                return self._part(self.value(owner), name)
        assert isinstance(node, ast.Call)
        return self._call(node)

    def _item(self, owner: Any, key: ast.expr) -> Any:
        if isinstance(owner, Group):
            return self.passing(owner, key)
        if not isinstance(owner, LookUpTable):
            raise OddsmithError(
                "only a table or a group takes [ ]. For dice, write count(pool == 6)"
            )
        chosen = self.value(key)
        chosen = row_of(chosen) if isinstance(chosen, Member) else chosen
        return owner[chosen if isinstance(chosen, Word) else as_number(chosen)]

    def _part(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Member | Group):
            return self.column(owner, name)
        if isinstance(owner, Word):
            return compared(owner, ast.Eq(), Word.of(name))
        if not isinstance(owner, dict):
            raise OddsmithError("only a row, a group, a word or a scenario's result takes a '.'")
        return owner[find("outcome", name, owner)]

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
        return self.test(node) != 0 if wanted else ~self.test(node)

    def _call(self, call: ast.Call) -> Any:
        name = called(call)
        if not built_in(call):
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
        if name in (*PIECES, "sum", "die"):
            return self._function(call)
        return self.with_cells_spelled_out(call, self._function)

    def _function(self, call: Any) -> Any:
        check_call(name := called(call), call, self.throws)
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
