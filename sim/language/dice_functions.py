"""The functions of the formula language that involve dice."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple, Protocol

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.hands import Hand, joined, most_dice
from oddsmith.sim.dice.pools import Counted, Pool
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.evaluate.enumerator import enumerate_outcomes
from oddsmith.sim.graph.nodes import Block, lineage
from oddsmith.sim.graph.number import Number, UndecidedError, ceil, floor, number
from oddsmith.sim.graph.primitives import Op
from oddsmith.sim.graph.program import Program
from oddsmith.sim.language.formula import Written, built_in
from oddsmith.sim.language.throws import (
    Throw,
    as_written,
    in_words,
    is_mixed,
    is_one_die,
    is_pool,
    mentions_dice,
    plain_number,
    terms,
)
from oddsmith.sim.language.two_readings import check_call, check_rolled_again, check_size
from oddsmith.sim.language.values import as_number, plus
from oddsmith.sim.pieces.decks import Deck, SymbolDie
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member
from oddsmith.sim.user_input import read_whole

_POOL_READERS = "count(), highest() or lowest()"
_COUNT_TAKES = "count() takes a pool and a test, as in count(8d10 >= 7), or a group or a deck"
_NO_LONGER = (
    "A pool plus or minus a plain number is only its sum. To make a number one of its dice, put "
    "it in a list, as in [highest(pool)] + 2d6"
)
_NONE, _ONE = ast.Constant(0), ast.Constant(1)
_COUNTED: dict[type, Callable[[Number], dict[str, Any]]] = {
    ast.GtE: lambda goal: {"at_least": goal},
    ast.Gt: lambda goal: {"at_least": floor(goal) + 1},
    ast.LtE: lambda goal: {"at_most": goal},
    ast.Lt: lambda goal: {"at_most": ceil(goal) - 1},
    ast.Eq: lambda goal: {"at_least": goal, "at_most": goal},
}


class Library(Protocol):
    """The other scenarios that a formula can call on, and the rolls of the shipped games."""

    def play(self, name: str, dice: Dice, changes: Mapping[str, Any]) -> Mapping[str, Any]: ...

    def stress_die(self, dice: Dice, name: str) -> Number: ...

    def successes(
        self, dice: Dice, name: str, test: Sequence[Number], die: Die | None, house: bool
    ) -> Number: ...


class _Handful(NamedTuple):
    size: Number
    die: Die | Number | ast.expr  # a die, its size, or a roll that must be made die by die
    highest: Number | int | None = None
    lowest: Number | int | None = None


class Rolling(ABC):
    """Each function is the method of its name, and gets its arguments as they were written."""

    dice: Dice
    step: str
    library: Library | None
    throws: Mapping[str, Throw]

    @abstractmethod
    def value(self, node: ast.expr) -> Any: ...

    @abstractmethod
    def anew(self, node: ast.expr, dice: Dice) -> Number: ...

    @abstractmethod
    def test(self, node: ast.expr) -> Number: ...

    @abstractmethod
    def is_throw(self, node: ast.expr) -> bool: ...

    def number(self, node: ast.expr) -> Number:
        return as_number(self.value(node))

    def pool_or_value(self, node: ast.expr) -> Any:
        """Dice stay dice, so that they can be read in several ways."""
        match node:
            case ast.IfExp(test, yes, no):
                sides = [partial(self.pool_or_value, side) for side in (yes, no)]
                return self.dice.branch(self.test(test), *sides)
            case ast.BinOp(_, ast.Add(), _):
                return self.added([self.among_dice(each) for each in terms(node)])
            case ast.List([]):
                return Counted.of([])
        if not is_pool(node) or self._symbols(node):
            return self.value(node)
        return self._as_pool(node)

    def added(self, parts: Sequence[Any]) -> Any:
        """Pools join as one, and so do groups. Anything else is a sum."""
        if all(isinstance(part, Pool | Hand) for part in parts):
            return reduce(joined, parts)
        return reduce(plus, parts)

    def among_dice(self, node: ast.expr) -> Any:
        if is_one_die(node) and isinstance(node, Written) and node.token.keep is None:
            return self._as_pool(node)
        if isinstance(found := self.pool_or_value(node), list):
            return Hand(list(map(as_number, found)))
        one_card = isinstance(node, ast.Call) and built_in(node) == "draw"
        alone = one_card or is_one_die(as_written(node, self.throws))
        return Hand([found]) if alone and isinstance(found, Number) else found

    def _as_pool(self, node: ast.expr) -> Pool | Hand:
        if isinstance(node, ast.Call):
            check_call("roll", node, self.throws)
        size, die, *_ = self._whole_pool(node)
        if isinstance(die, ast.expr):
            return self._hand(size, die)
        return self.dice.pool(self.step, size, _as_die(die))

    def _pool_read(self, node: ast.expr, reader: str = _POOL_READERS) -> Pool | Hand:
        if isinstance(node, Written):
            return self._as_pool(node)
        found = self.among_dice(node)
        if isinstance(found, Pool | Hand):
            return found
        if isinstance(found, Group):
            raise OddsmithError(f"{reader} reads a column of a group, as in highest(hand.rank)")
        raise OddsmithError(
            f"{reader} takes a pool such as 8d10, (dice)d10, d6 + 2d8 or roll(dice, house). "
            + _NO_LONGER
        )

    def _symbols(self, node: ast.expr) -> SymbolDie | None:
        """The die of a `roll()`, if its faces are rows."""
        match node:
            case ast.Call(ast.Name("roll"), [_, ast.Name() | ast.Call(ast.Name("die")) as die]):
                return found if isinstance(found := self.value(die), SymbolDie) else None
        return None

    def _written(self, roll: Written) -> Number:
        return self._rolled(self._pool(roll))

    def _roll(
        self,
        count: ast.expr,
        die: ast.expr,
        *,
        highest: ast.expr | None = None,
        lowest: ast.expr | None = None,
    ) -> Any:
        if symbols := self._symbols(ast.Call(ast.Name("roll"), [count, die], [])):
            if highest or lowest:
                raise OddsmithError("faces that are rows have no order. Write highest(thrown.hits)")
            return symbols.roll(self.step, None if plain_number(count) == 1 else self.number(count))
        kept = [None if keep is None else self.number(keep) for keep in (highest, lowest)]
        return self._rolled(_Handful(self.number(count), self._faces(die), *kept))

    def _sum(self, pool: ast.expr) -> Number:
        found = self.value(pool)
        return found.total() if isinstance(found, Hand) else as_number(found)

    def _nth(self, pool: ast.expr, place: ast.expr) -> Number:
        return self._pool_read(pool, "nth()").nth(self.number(place))

    def _matches(self, pool: ast.expr) -> Number:
        return self._pool_read(pool, "matches()").matches()

    def _straight(self, pool: ast.expr) -> Number:
        return self._pool_read(pool, "straight()").straight()

    def _highest(self, pool: ast.expr, *others: ast.expr, keep: ast.expr | None = None) -> Number:
        return self._best("highest", pool, others, keep)

    def _lowest(self, pool: ast.expr, *others: ast.expr, keep: ast.expr | None = None) -> Number:
        return self._best("lowest", pool, others, keep)

    def _best(
        self, end: str, pool: ast.expr, others: Sequence[ast.expr], keep: ast.expr | None
    ) -> Number:
        dice: Any = None
        if len(others) == 1 and not keep and not self.is_throw(others[0]):
            if not (is_pool(as_written(pool, self.throws)) or is_mixed(pool, self.throws)):
                dice = self.value(pool)
            if dice is None or isinstance(dice, Pool | Hand):
                keep, *others = others
        kept = self.number(keep or _ONE)
        if others:
            first = self.number(pool) if dice is None else as_number(dice)
            return getattr(Hand([first, *map(self.number, others)]), end)(kept)
        if self._is_one_roll(pool):
            return self._rolled(self._whole_pool(pool)._replace(**{end: kept}))
        return getattr(dice or self._pool_read(pool), end)(kept)

    def _is_one_roll(self, node: ast.expr) -> bool:
        """Then one reading of it is a single roll, with odds in closed form."""
        return isinstance(node, Written) or (is_pool(node) and not self._symbols(node))

    def _count(self, test: ast.expr, *, again: ast.expr | None = None) -> Number:
        match test:
            case ast.Compare(pool, [op], [goal]) if isinstance(op, tuple(_COUNTED)):
                ends = _COUNTED[type(op)](self.number(goal))
            case _ if again is None and not isinstance(test, ast.Compare | Written):
                return _size(self.pool_or_value(test))
            case _:
                raise OddsmithError(_COUNT_TAKES)
        if not self._is_one_roll(pool):
            rolled = self._pool_read(pool)
        else:
            size, die, *_ = self._whole_pool(pool)
            if not isinstance(die, ast.expr):
                extra_from = None if again is None else _whole(self.number(again))
                return self.dice.count(self.step, size, _as_die(die), extra_from=extra_from, **ends)
            rolled = self._hand(size, die)
        if again is not None:
            raise OddsmithError(
                "a named or mixed pool is already rolled, so it cannot earn more dice"
            )
        return rolled.count(self.step, **ends)

    def _successes(
        self,
        dice: ast.expr,
        tn: ast.expr,
        rerolls: ast.expr = _NONE,
        *,
        die: ast.expr | None = None,
    ) -> Number:
        assert self.library
        faces = None if die is None else _as_die(self._faces(die))
        # `d8` and `0..7` are Shadowrun's die in another size, but die() spells out its own rules.
        house = die is not None and not mentions_dice(die) and isinstance(self.value(die), Die)
        test = [self.number(part) for part in (dice, tn, rerolls)]
        return self.library.successes(self.dice, self.step, test, faces, house)

    def _stress_die(self) -> Number:
        assert self.library
        return self.library.stress_die(self.dice, self.step)

    def _die(
        self,
        *faces: ast.expr,
        again: ast.expr | None = None,
        reroll: ast.expr | None = None,
        reroll_first: ast.expr | None = None,
    ) -> Die | SymbolDie:
        values = [self.value(face) for face in faces]
        if len(values) == 1 and isinstance(values[0], Group):
            if again or reroll or reroll_first:
                raise OddsmithError(
                    "a die whose faces are rows is rolled again with a loop in play"
                )
            return SymbolDie(values[0])
        listed = _listed(values[0] if len(values) == 1 else values)
        if len(listed) == 1:
            raise OddsmithError("die() takes the faces, as in die(0..7) or die(0, 0, 1, 2)")
        more, anew, first = (
            () if each is None else _listed(self.value(each))
            for each in (again, reroll, reroll_first)
        )
        return Die(listed, more, anew, reroll_first=first)

    def _faces(self, node: ast.expr) -> Die | Number | ast.expr:
        """What one die of a pool is."""
        if is_one_die(node) and isinstance(node, Written) and not mentions_dice(node.sides):
            return self._pool(node).die
        if self.is_throw(node) or mentions_dice(node):
            check_rolled_again(node, self.throws)
            return self._roll_as_die(node) or node
        return self._sides(node)

    def _sides(self, node: ast.expr) -> Die | Number:
        faces = self.value(node)
        if isinstance(faces, list | range):
            return Die(_listed(faces))
        return faces if isinstance(faces, Die) else as_number(faces)

    def _roll_as_die(self, node: ast.expr) -> Die | None:
        """A whole roll as one weighted die, if it has whole results that wait on nothing else."""
        if any(
            isinstance(x, ast.Call) and built_in(x) in ("draw", "random") for x in ast.walk(node)
        ):
            return None
        scratch = Dice()
        scratch.recorder.block = apart = Block(self.dice.recorder.block)
        once = self.anew(node, scratch)
        if once.faults or once.bottom != 1 or max(map(abs, once.bounds())) > limits.SIDES / 2:
            return None
        behind = lineage([once.top], lambda each: each.block.depth < apart.depth)
        if outside := [each for each in behind if each.block.depth < apart.depth]:
            if not any(each.op is Op.roll or each.open for each in lineage(outside)):
                raise UndecidedError("a die cannot wait on a varied setting", *outside)
            return None
        return weighted_die(self.anew(node, Dice()), in_words(node))

    def _hand(self, size: Number, roll: ast.expr) -> Hand:
        count = most_dice(size)
        values, present = [], []
        for place in range(int(count.bounds()[1])):
            present.append(count > place)
            values.append(self.dice.branch(present[-1], lambda: self.anew(roll, self.dice)))
        return Hand([*map(number, values)] or [count], present or [count > 0])

    def _pool(self, node: ast.expr) -> _Handful:
        match node:
            case ast.Call(ast.Name("roll"), [count, faces], []):
                return _Handful(self.number(count), self._faces(faces))
            case Written(count=count, sides=sides, token=(_, again, end, keep)):
                check_size(node, self.throws)
                die = _as_die(self._sides(sides)).exploding() if again else self._sides(sides)
                kept = (keep, None) if end == "h" else (None, keep)
                return _Handful(self.number(count), die, *kept)
        raise OddsmithError(
            f"{_POOL_READERS} takes a pool such as 8d10, (dice)d10 or roll(dice, house)"
        )

    def _whole_pool(self, node: ast.expr) -> _Handful:
        pool = self._pool(node)
        if pool.highest is not None or pool.lowest is not None:
            raise OddsmithError(f"{_POOL_READERS} reads every die, so its pool cannot keep some")
        return pool

    def _rolled(self, pool: _Handful) -> Number:
        size, die, highest, lowest = pool
        if not isinstance(die, ast.expr):
            return self.dice.roll(self.step, size, die, highest=highest, lowest=lowest)
        hand = self._hand(size, die)
        if highest is not None and lowest is not None:
            raise OddsmithError("keep the highest dice or the lowest, not both")
        if highest is not None:
            return hand.highest(highest)
        return hand.total() if lowest is None else hand.lowest(lowest)


def weighted_die(roll: Number, name: str) -> Die:
    """A die with the odds of a whole roll."""
    spreads = enumerate_outcomes(Program.of({"once": roll}), limits.CHEAP_WORK)
    _, faces, chances, _ = spreads["once"]
    if (faces % 1).any():
        raise OddsmithError(f"{name} can be a fraction. Round it with floor() or ceil()")
    return Die(faces.astype(int).tolist(), weights=chances.tolist(), name=name)


def _size(value: Any) -> Number:
    if isinstance(value, Group | Deck):
        return value.count()
    if isinstance(value, Pool | Hand):
        return value.size
    if isinstance(value, Member):
        return number(1)
    raise OddsmithError(f"{_COUNT_TAKES}. {_NO_LONGER}")


def _as_die(die: Die | Number | ast.expr) -> Die:
    if isinstance(die, ast.expr):
        raise OddsmithError("this die cannot wait on another roll")
    with at("a die's size"):
        return die if isinstance(die, Die) else Die.numbered(_whole(die, 1))


def _whole(value: Number, low: int = -limits.SIDES) -> int:
    return read_whole(value.exactly("a roll cannot decide this number"), low, limits.SIDES)


def _listed(value: Any) -> list[int]:
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            raise OddsmithError("a face is one number, so a list of faces cannot hold lists")
        return [face for item in value for face in _listed(item)]
    return list(value) if isinstance(value, range) else [_whole(as_number(value))]
