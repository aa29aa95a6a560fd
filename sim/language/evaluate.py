"""Works out a formula, with the same numbers and dice as a rule written in Python."""

import ast
import inspect
import operator
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple

from oddsmith.sim import limits
from oddsmith.sim.dice import SHADOWRUN_DIE, Dice, dice_kept
from oddsmith.sim.errors import OddsmithError, at, find, unknown
from oddsmith.sim.language.formula import Formula, Written, called
from oddsmith.sim.language.tables import LookUpTable
from oddsmith.sim.number import Number, ceil, floor, maximum, minimum, nearest, number, where
from oddsmith.sim.odds import Die
from oddsmith.sim.pools import Pool
from oddsmith.sim.typed import read_whole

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
_OF_A_POOL = {"max": "_highest", "min": "_lowest"}  # with one value, which can only mean this
_POOL_READERS = "count(), highest(), lowest(), or max() or min() of one value"
_NONE, _ONE = ast.Constant(0), ast.Constant(1)
_signature = cache(inspect.signature)

# Plays a shipped scenario: its name, the dice, and the settings to change.
PlayScenario = Callable[[str, Dice, Mapping[str, Any]], Mapping[str, Number]]


class Option(NamedTuple):
    """The value of a choice. Knowing the others lets a misspelt comparison be caught."""

    chosen: str
    options: tuple[str, ...]


class _Handful(NamedTuple):
    size: Number
    die: Die | Number
    highest: Number | int | None = None
    lowest: Number | int | None = None


@dataclass
class Scope:
    """What a formula can see. Its rolls take the name of the step that makes them."""

    names: Mapping[str, Any]
    dice: Dice = field(default_factory=Dice)
    step: str = ""
    play: PlayScenario | None = None

    def result(self, formula: Formula, place: str) -> Any:
        """A number, a die, a choice or a scenario's outcomes."""
        with at(place):
            value = self.value(formula.tree)
        if isinstance(value, dict):
            return {name: outcome.made_in(place) for name, outcome in value.items()}
        return value.made_in(place) if isinstance(value, Number) else value

    def pool(self, formula: Formula) -> Pool:
        """A step that others count."""
        size, die = self._plain_pool(formula.tree)
        return self.dice.pool(self.step, size, die)

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return number(value) if isinstance(value, int | Fraction) else value
            case ast.Name(name):
                return self.names[name]
            case ast.List(items):
                return [self.value(item) for item in items]
            case Written():
                return self._rolled(self._pool(node))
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
                return table[chosen.chosen if isinstance(chosen, Option) else _key(chosen)]
            case ast.Attribute(owner, name) if isinstance(outcomes := self.value(owner), dict):
                return outcomes[find("outcome", name, outcomes)]
            case ast.Call():
                return self._call(node)
        raise OddsmithError("only a table takes [ ], and only a scenario's result takes a '.'")

    def number(self, node: ast.expr) -> Number:
        return as_number(self.value(node))

    def _only_if(self, test: Number) -> AbstractContextManager[None]:
        return self.dice.during("", when=test)

    def _either(self, test: Number, yes: ast.expr, no: ast.expr) -> Any:
        if test.fixed:
            return self.value(yes if test else no)
        with self._only_if(test):
            if_yes = self.number(yes)
        with self._only_if(~test):
            return where(test, if_yes, self.number(no))

    def _logic(self, both: bool, operands: list[ast.expr]) -> Number:
        undecided = number(True)
        for operand in operands:
            if undecided.fixed and not undecided:
                break
            with self._only_if(undecided):
                value = self.number(operand)
            undecided = undecided & (value if both else ~value)
        return undecided if both else ~undecided

    def _call(self, call: ast.Call) -> Any:
        name = called(call)
        if "." in name:
            if call.args or self.play is None:
                raise OddsmithError(f"name each setting, as in {name}(force=4)")
            changes = {str(keyword.arg): self.value(keyword.value) for keyword in call.keywords}
            with self.dice.during(self.step):
                return dict(self.play(name, self.dice, changes))
        if name in _OF_A_POOL and len(call.args) == 1:
            return _invoke(name, getattr(self, _OF_A_POOL[name]), call, lambda node: node)
        if name in _ARITHMETIC:
            return _invoke(name, _ARITHMETIC[name], call, self.number)
        return _invoke(name, getattr(self, f"_{name}"), call, lambda node: node)

    # Each function of the language that involves dice is a method below.

    def _roll(
        self,
        count: ast.expr,
        die: ast.expr,
        *,
        highest: ast.expr | None = None,
        lowest: ast.expr | None = None,
    ) -> Number:
        kept = [None if keep is None else self.number(keep) for keep in (highest, lowest)]
        return self._rolled(_Handful(self.number(count), self._faces(die), *kept))

    def _highest(self, pool: ast.expr, keep: ast.expr = _ONE) -> Number:
        kept = dice_kept(self.number(keep))
        if named := self._named_pool(pool):
            return named.highest(kept)
        return self._rolled(self._whole_pool(pool)._replace(highest=kept))

    def _lowest(self, pool: ast.expr, keep: ast.expr = _ONE) -> Number:
        kept = dice_kept(self.number(keep))
        if named := self._named_pool(pool):
            return named.lowest(kept)
        return self._rolled(self._whole_pool(pool)._replace(lowest=kept))

    def _count(self, test: ast.expr, *, again: ast.expr | None = None) -> Number:
        match test:
            case ast.Compare(pool, [op], [goal]) if isinstance(op, tuple(_COUNTED)):
                ends = _COUNTED[type(op)](self.number(goal))
            case _:
                raise OddsmithError("count() takes a pool and a test, as in count(8d10 >= 7)")
        if named := self._named_pool(pool):
            if again is not None:
                raise OddsmithError("a named pool is already rolled, so it cannot earn more dice")
            return named.count(self.step, **ends)
        extra_from = None if again is None else _whole(self.number(again))
        return self.dice.count(self.step, *self._plain_pool(pool), extra_from=extra_from, **ends)

    def _successes(
        self,
        dice: ast.expr,
        tn: ast.expr,
        rerolls: ast.expr = _NONE,
        *,
        die: ast.expr | None = None,
    ) -> Number:
        if isinstance(dice, Written):
            raise OddsmithError(
                "successes() takes a number of dice, as in successes(6, 4). For a rolled number "
                "of dice, write successes(0 + 2d6, 4)"
            )
        faces = SHADOWRUN_DIE if die is None else _as_die(self._faces(die))
        numbers = (self.number(part) for part in (dice, tn, rerolls))
        return self.dice.test(self.step, *numbers, die=faces).successes

    def _stress_die(self) -> Number:
        return self.dice.stress(self.step)

    def _die(
        self, *faces: ast.expr, again: ast.expr | None = None, reroll: ast.expr | None = None
    ) -> Die:
        listed = _listed([self.value(face) for face in faces])
        if len(listed) == 1:
            raise OddsmithError("die() takes the faces, as in die(0..7) or die(0, 0, 1, 2)")
        return Die(listed, *(() if x is None else _listed(self.value(x)) for x in (again, reroll)))

    def _faces(self, node: ast.expr) -> Die | Number:
        if isinstance(node, Written):
            size, die, highest, lowest = self._pool(node)
            if not (size.fixed and size == 1 and highest is None and lowest is None):
                raise OddsmithError("name one die here, such as d8")
            return die
        faces = self.value(node)
        if isinstance(faces, list | range):
            return Die(_listed(faces))
        return faces if isinstance(faces, Die) else as_number(faces)

    def _pool(self, node: ast.expr) -> _Handful:
        match node:
            case ast.Call(ast.Name("roll"), [count, faces], []):
                return _Handful(self.number(count), self._faces(faces))
            case Written(count=count, sides=sides, token=(_, again, end, keep)):
                die = self.number(sides) if isinstance(sides, Written) else self._faces(sides)
                die = _as_die(die).exploding() if again else die
                kept = (keep, None) if end == "h" else (None, keep)
                return _Handful(self.number(count), die, *kept)
        raise OddsmithError(
            f"{_POOL_READERS} takes a pool such as 8d10, (dice)d10 or roll(dice, house)"
        )

    def _named_pool(self, node: ast.expr) -> Pool | None:
        named = self.value(node) if isinstance(node, ast.Name) else None
        return named if isinstance(named, Pool) else None

    def _whole_pool(self, node: ast.expr) -> _Handful:
        pool = self._pool(node)
        if pool.highest is not None or pool.lowest is not None:
            raise OddsmithError(f"{_POOL_READERS} reads every die, so its pool cannot keep some")
        return pool

    def _plain_pool(self, node: ast.expr) -> tuple[Number, Die]:
        pool = self._whole_pool(node)
        return pool.size, _as_die(pool.die)

    def _rolled(self, pool: _Handful) -> Number:
        size, die, highest, lowest = pool
        return self.dice.roll(self.step, size, die, highest=highest, lowest=lowest)


_COUNTED: dict[type, Callable[[Number], dict[str, Any]]] = {
    ast.GtE: lambda goal: {"at_least": goal},
    ast.Gt: lambda goal: {"at_least": floor(goal) + 1},
    ast.LtE: lambda goal: {"at_most": goal},
    ast.Lt: lambda goal: {"at_most": ceil(goal) - 1},
    ast.Eq: lambda goal: {"at_least": goal, "at_most": goal},
}


def as_number(value: object) -> Number:
    match value:
        case Number():
            return value
        case Pool():
            return value.total()
        case Die():
            cause = "a die is not a number until it is rolled, as in roll(1, house)"
        case dict():
            cause = f"pick one outcome of the scenario, by adding .{' or .'.join(value)}"
        case LookUpTable():
            cause = "a table needs a key, as in table[level]"
        case Option():
            cause = f"a choice is not a number. Compare it, as in == '{value.chosen}'"
        case _:
            cause = "expected a number, not text or a list"
    raise OddsmithError(cause)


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
    if isinstance(right, Option):
        left, right = right, left
    if isinstance(left, Option) and isinstance(right, str) and isinstance(op, ast.Eq | ast.NotEq):
        same = find("option", right, left.options) == left.chosen
        return number(same == isinstance(op, ast.Eq))
    return _OPERATORS[type(op)](as_number(left), as_number(right))


def _is_in(value: Any, among: Any) -> Number:
    if isinstance(among, list):
        return reduce(operator.or_, (_is_in(value, each) for each in among), number(0))
    if isinstance(among, range):
        return (as_number(value) >= among[0]) & (as_number(value) <= among[-1])
    return _compared(value, ast.Eq(), among)


def _key(value: object) -> Number | str:
    return value if isinstance(value, str) else as_number(value)


def _as_die(die: Die | Number) -> Die:
    with at("a die's size"):
        return die if isinstance(die, Die) else Die.numbered(_whole(die, 1))


def _whole(value: Number, low: int = -limits.SIDES) -> int:
    return read_whole(value.exactly("a roll cannot decide this number"), low, limits.SIDES)


def _listed(value: Any) -> list[int]:
    if isinstance(value, list):
        return [face for item in value for face in _listed(item)]
    return list(value) if isinstance(value, range) else [_whole(as_number(value))]
