"""Tells from a formula's wording whether it stands for a roll, and so for no count or size."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith.sim.language.formula import ARITHMETIC, Formula, Written, built_in, called
from oddsmith.sim.language.vocabulary import Column
from oddsmith.sim.user_input import show


class Throw(NamedTuple):
    """What a name was given, when that is a roll such as `d8 + 3`."""

    formula: ast.expr
    scope: Any  # what the formula could see


_BY_CHANCE = ("roll", "successes", "stress_die", "draw", "random", "")  # the last is a scenario
UNSURE = Throw(ast.Constant(None), None)  # a name that is one roll or another, as the dice decide


def amounts(node: ast.expr) -> Iterator[ast.expr]:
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
        yield from amounts(part)


def _is_dice(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        picks_one = built_in(node) in ("highest", "lowest", "nth")
        return called(node) in ("roll", "stress_die") or picks_one
    return isinstance(node, Written)


def thrown_names(node: ast.expr, throws: Mapping[str, Throw]) -> list[str]:
    names = [part.id for part in amounts(node) if isinstance(part, ast.Name)]
    return [name for name in dict.fromkeys(names) if name in throws]


def is_throw(node: ast.expr, throws: Mapping[str, Throw]) -> bool:
    """`d8`, `2d6 + 1` and `max(weapon, 3)` are. `count(3d6 > 4)` and `sides[d6]` are not."""
    return any(map(_is_dice, amounts(node))) or bool(thrown_names(node, throws))


def mentions_dice(node: ast.AST) -> bool:
    """Whether working it out again would roll again. `sum(roll)` is a number, rolled once."""
    if isinstance(node, ast.Call) and called(node) == "sum":
        return False
    if isinstance(node, ast.Call) and built_in(node) in _BY_CHANCE:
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


def terms(node: ast.expr) -> list[ast.expr]:
    """What is added up."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return terms(node.left) + terms(node.right)
    return [node]


def is_mixed(node: ast.expr, throws: Mapping[str, Throw]) -> bool:
    """Dice of several kinds and nothing else, such as `d4 + d6 + 2d8`."""
    parts = [as_written(each, throws) for each in terms(as_written(node, throws))]
    return len(parts) > 1 and all(is_pool(x) or is_one_die(x) or is_mixed(x, throws) for x in parts)


def read_as_pools(
    formulas: Iterable[Formula], given: Iterable[tuple[str, Formula]], walked: Iterable[Formula]
) -> set[str]:
    """The names whose dice must be kept apart. `given` has each formula that a name is set to, and
    `walked` what each for goes over."""
    trees: dict[str, list[ast.expr]] = defaultdict(list)
    for name, formula in given:
        trees[name].append(formula.tree)

    def behind(node: ast.expr) -> list[ast.expr]:
        return trees[node.id] if isinstance(node, ast.Name) else [node]

    waiting = [formula.tree for formula in walked]
    for node in (node for formula in formulas for node in ast.walk(formula.tree)):
        match node:
            case ast.Call(ast.Name("highest" | "lowest"), [first, *others]):
                # In highest(attack, parry), each is a whole roll.
                rolls = any(mentions_dice(x) for other in others for x in behind(other))
                if not rolls or any(map(is_pool, behind(first))):
                    waiting.append(first)
            case ast.Call(ast.Name("count"), [ast.Compare(pool)]) | ast.Compare(
                _, [ast.In()], [pool]
            ):
                waiting.append(pool)
            case ast.Call(ast.Name("count" | "nth" | "matches" | "straight"), [pool, *_]):
                waiting.append(pool)
            case ast.Call(ast.Name("choose"), [pool], [_]):
                waiting.append(pool)
            case ast.Call(ast.Name("shuffle"), _, [ast.keyword(_, kept)]):
                waiting.append(kept)
    found: set[str] = set()
    while waiting:
        match waiting.pop():
            case ast.Name(name) if name not in found:
                found.add(name)
                waiting += trees[name]
            case ast.BinOp(left, ast.Add(), right) | ast.IfExp(_, left, right):
                waiting += [left, right]
    return found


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
            case Column(name=name):
                return ast.Name(name)
            case ast.Constant(range() as span):
                return ast.Name(f"{span[0]}..{span[-1]}")
            case ast.Constant(Fraction() as value):
                return ast.Name(show(value))
        return self.generic_visit(node)
