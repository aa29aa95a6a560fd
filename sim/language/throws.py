"""Tells from a formula's wording whether it stands for a roll, and so for no count or size."""

import ast
from collections.abc import Iterator, Mapping
from copy import deepcopy
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith.sim.language.formula import ARITHMETIC, BUILT_IN, Written, called
from oddsmith.sim.user_input import show


class Throw(NamedTuple):
    """What a name was given, when that is a roll such as `d8 + 3`."""

    formula: ast.expr
    scope: Any  # what the formula could see


UNSURE = Throw(ast.Constant(None), None)  # a name that is one roll or another, as the dice decide


def _amounts(node: ast.expr) -> Iterator[ast.expr]:
    """The parts that a value is made of, leaving out tests and what is only looked up."""
    match node:
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            parts = [left, right]
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            parts = [operand]
        case ast.Call(ast.Name(name), arguments) if name in ARITHMETIC:
            parts = arguments
        case _:
            yield node
            return
    for part in parts:
        yield from _amounts(part)


def _is_dice(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return called(node) in ("roll", "highest", "lowest", "stress_die")
    return isinstance(node, Written)


def thrown_names(node: ast.expr, throws: Mapping[str, Throw]) -> list[str]:
    names = [part.id for part in _amounts(node) if isinstance(part, ast.Name)]
    return [name for name in dict.fromkeys(names) if name in throws]


def is_throw(node: ast.expr, throws: Mapping[str, Throw]) -> bool:
    """`d8`, `2d6 + 1` and `max(weapon, 3)` are. `count(3d6 > 4)` and `sides[d6]` are not."""
    return any(map(_is_dice, _amounts(node))) or bool(thrown_names(node, throws))


def mentions_dice(node: ast.AST) -> bool:
    """Whether working it out again would roll again. `sum(roll)` is a number, rolled once."""
    if isinstance(node, ast.Call) and called(node) == "sum":
        return False
    if isinstance(node, ast.Call) and called(node) in ("roll", "successes", "stress_die"):
        return True
    if isinstance(node, ast.Call) and called(node) not in BUILT_IN:
        return True
    return isinstance(node, Written) or any(map(mentions_dice, ast.iter_child_nodes(node)))


def as_written(node: ast.expr, throws: Mapping[str, Throw]) -> ast.expr:
    """The formula behind a name."""
    while isinstance(node, ast.Name) and throws.get(node.id, UNSURE) is not UNSURE:
        throw = throws[node.id]
        node, throws = throw.formula, throw.scope.throws
    return node


def plain_number(node: ast.expr) -> int | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | Fraction):
        return int(node.value)
    return None


def is_one_die(node: ast.expr) -> bool:
    return isinstance(node, Written) and plain_number(node.count) == 1


def is_pool(node: ast.expr) -> bool:
    """Several dice, none of them dropped: `6d6`, `(n)d10` or `roll(3, house)`."""
    if isinstance(node, ast.Call):
        return called(node) == "roll" and len(node.args) == 2 and not node.keywords
    return isinstance(node, Written) and node.token.keep is None and not is_one_die(node)


def holds_pool(node: ast.expr, throws: Mapping[str, Throw]) -> bool:
    """A pool, or a pool with something added, which a player may mean as more dice."""
    node = as_written(node, throws)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        sides = (node.left, node.right)
        return plain_number(node.left) != 0 and any(holds_pool(side, throws) for side in sides)
    return is_pool(node)


def in_words(node: ast.AST) -> str:
    """The formula, written out again for a message."""
    return ast.unparse(_Spelling().visit(deepcopy(node)))


class _Spelling(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        match node:
            case Written(count=count, sides=sides, token=token):
                size, faces = (
                    in_words(part) if isinstance(part, ast.Constant) else f"({in_words(part)})"
                    for part in (count, sides)
                )
                keep = "" if token.keep is None else f"k{token.end}{token.keep}"
                return ast.Name(f"{'' if size == '1' else size}d{faces}{token.again}{keep}")
            case ast.Constant(range() as span):
                return ast.Name(f"{span[0]}..{span[-1]}")
            case ast.Constant(Fraction() as value):
                return ast.Name(show(value))
        return self.generic_visit(node)
