"""The functions of the formula language that involve dice."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from oddsmith.sim import limits
from oddsmith.sim.dice import SHADOWRUN_DIE, Dice
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.language.formula import Formula, Written
from oddsmith.sim.language.values import as_number
from oddsmith.sim.number import Number, ceil, floor
from oddsmith.sim.odds import Die
from oddsmith.sim.pools import Pool
from oddsmith.sim.typed import read_whole

_POOL_READERS = "count(), highest() or lowest()"
_NONE, _ONE = ast.Constant(0), ast.Constant(1)
_COUNTED: dict[type, Callable[[Number], dict[str, Any]]] = {
    ast.GtE: lambda goal: {"at_least": goal},
    ast.Gt: lambda goal: {"at_least": floor(goal) + 1},
    ast.LtE: lambda goal: {"at_most": goal},
    ast.Lt: lambda goal: {"at_most": ceil(goal) - 1},
    ast.Eq: lambda goal: {"at_least": goal, "at_most": goal},
}


class _Handful(NamedTuple):
    size: Number
    die: Die | Number
    highest: Number | int | None = None
    lowest: Number | int | None = None


class Rolling(ABC):
    """Each function is the method of its name, and gets its arguments as they were written."""

    dice: Dice
    step: str

    @abstractmethod
    def value(self, node: ast.expr) -> Any: ...

    def number(self, node: ast.expr) -> Number:
        return as_number(self.value(node))

    def pool(self, formula: Formula) -> Pool:
        """A step that others count."""
        size, die = self._plain_pool(formula.tree)
        return self.dice.pool(self.step, size, die)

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
        kept = self.number(keep)
        if named := self._named_pool(pool):
            return named.highest(kept)
        return self._rolled(self._whole_pool(pool)._replace(highest=kept))

    def _lowest(self, pool: ast.expr, keep: ast.expr = _ONE) -> Number:
        kept = self.number(keep)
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


def _as_die(die: Die | Number) -> Die:
    with at("a die's size"):
        return die if isinstance(die, Die) else Die.numbered(_whole(die, 1))


def _whole(value: Number, low: int = -limits.SIDES) -> int:
    return read_whole(value.exactly("a roll cannot decide this number"), low, limits.SIDES)


def _listed(value: Any) -> list[int]:
    if isinstance(value, list):
        return [face for item in value for face in _listed(item)]
    return list(value) if isinstance(value, range) else [_whole(as_number(value))]
