"""Whole-number arithmetic on dice not yet rolled.

Each operation makes a node, which knows its lowest and highest result. One with a single possible
result is just that number. A node belongs to the innermost block that any of its values comes from,
and stands straight after the last of them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.primitives import (
    BOUNDS,
    LARGEST,
    Array,
    Bounds,
    Op,
    check_size,
    entry_bounds,
    narrowest,
)

Term: TypeAlias = "Node | int"

_LEAKED = (
    "a value that was made inside a branch or a loop is used outside it. Return it from the "
    "branch, or give the loop a value to carry it in"
)


@dataclass(eq=False)
class Block:
    """A branch, which happens where its test is 1. A loop, or the whole rule, is one too."""

    parent: "Block | None" = None
    test: Term = 1
    rank: int = 0  # its place in its parent, once it is closed
    closed: bool = False
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        self.depth = self.parent.depth + 1 if self.parent else 0


@dataclass(eq=False)
class Carrier:
    """One value that a loop hands from turn to turn."""

    start: Term
    inside: "Node" = field(init=False)
    next: Term = 0
    result: "Node" = field(init=False)


@dataclass(eq=False)
class LoopBlock(Block):
    """It takes another turn while its test is 1, and at most `most` of them."""

    label: str = ""
    most: "Term | None" = None
    turn: Carrier = field(init=False)  # how many turns are behind it
    ended: Carrier = field(init=False)  # always 0, but only a loop that ends can say so


TOP = Block()


@dataclass(eq=False, repr=False, slots=True)
class Node:
    op: Op
    args: tuple[Term, ...]
    low: int
    high: int
    detail: Any = None
    block: Block = TOP
    rank: int = 0
    open: bool = False  # it comes from a loop, so only playing can tell its real bounds


def bounds(term: Term) -> Bounds:
    return (term, term) if isinstance(term, int) else (term.low, term.high)


def is_open(*terms: Term) -> bool:
    return any(isinstance(term, Node) and term.open for term in terms)


def node(op: Op, args: tuple[Term, ...], ends: Bounds, detail: Any = None) -> Term:
    low, high = ends
    block, rank, from_loop = TOP, 0, False
    for arg in args:
        if isinstance(arg, Node):
            from_loop |= arg.open
            if arg.block.closed:
                raise OddsmithError(_LEAKED)
            if arg.block.depth > block.depth:
                block, rank = arg.block, arg.rank
            elif arg.block is block:
                rank = max(rank, arg.rank)
    if from_loop and low < LARGEST and high > -LARGEST:
        low, high = max(low, -LARGEST), min(high, LARGEST)
    check_size(low, high)
    return low if low == high else Node(op, args, low, high, detail, block, rank, from_loop)


def check_in_reach(term: Term) -> None:
    if isinstance(term, Node) and term.block.closed:
        raise OddsmithError(_LEAKED)


def needs(each: Node, around: Block = TOP) -> list[Term]:
    """All that must be worked out for a node to be."""
    found = list(each.args)
    block = each.block
    if each.op in (Op.carried, Op.result):
        block, carrier = each.detail
        found += [carrier.inside, carrier.start, carrier.next, block.ended.inside]
        if block.most is not None:
            found += [block.most, block.turn.inside]
    return found if block is around else [*found, block.test]


def lineage(
    terms: Iterable[Term], stop: Callable[[Node], bool] | None = None, around: Block = TOP
) -> set[Node]:
    """Every node that the terms depend on, looking no further back than those that `stop`, nor at
    whether the block `around` them is played at all."""
    found: set[Node] = set()
    waiting = list(terms)
    while waiting:
        if isinstance(each := waiting.pop(), Node) and each not in found:
            found.add(each)
            if not (stop and stop(each)):
                waiting += needs(each, around)
    return found


def _operation(op: Op, *args: Term) -> Term:
    return node(op, args, BOUNDS[op](*map(bounds, args)))


def add(a: Term, b: Term) -> Term:
    if a == 0 or b == 0:
        return b if a == 0 else a
    return _operation(Op.add, a, b)


def subtract(a: Term, b: Term) -> Term:
    if b == 0:
        return a
    if isinstance(b, Node) and b.op is Op.subtract and b.args[0] == a:
        return b.args[1]  # as in "not not"
    return _operation(Op.subtract, a, b)


def multiply(a: Term, b: Term) -> Term:
    if a == 1 or b == 1:
        return b if a == 1 else a
    return _operation(Op.multiply, a, b)


def quotient(a: Term, positive: Term) -> Term:
    return a if positive == 1 else _operation(Op.quotient, a, positive)


def remainder(a: Term, positive: Term) -> Term:
    if isinstance(a, int) and isinstance(positive, int):
        return a % positive
    return _operation(Op.remainder, a, positive)


def common_factor(a: Term, positive: Term) -> Term:
    return _operation(Op.common_factor, a, positive)


def lesser(a: Term, b: Term) -> Term:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high <= b_low or b_high <= a_low:
        return a if a_high <= b_low else b
    return _operation(Op.lesser, a, b)


def greater(a: Term, b: Term) -> Term:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_low >= b_high or b_low >= a_high:
        return a if a_low >= b_high else b
    return _operation(Op.greater, a, b)


def below(a: Term, b: Term) -> Term:
    return _operation(Op.below, a, b)


def differs(a: Term, b: Term) -> Term:
    if b == 0 and bounds(a) == (0, 1):
        return a
    return 0 if a is b else _operation(Op.differs, a, b)


def choose(test: Term, yes: Term, no: Term) -> Term:
    """`yes` where the test is 1, and `no` where it is 0."""
    if isinstance(test, int) or yes == no:
        return yes if test else no
    if no == 0:
        return multiply(test, yes)
    if yes == 0 and no == 1:
        return subtract(1, test)
    return _operation(Op.choose, test, yes, no)


def entry(table: Array, index: Term) -> Term:
    first, last = bounds(index)
    low, high = entry_bounds(table, (first, last))
    if isinstance(index, int) or low == high:
        return low
    rises = np.diff(table[first : last + 1])
    if (rises == 1).all():
        return add(index, low - first)
    if len(changes := rises.nonzero()[0]) == 1:
        return choose(below(first + int(changes[0]), index), int(table[last]), int(table[first]))
    narrow = table.clip(low, high).astype(narrowest(low, high))
    return node(Op.entry, (index,), (low, high), narrow)
