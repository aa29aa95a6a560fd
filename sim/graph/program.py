"""A program: what one play of a rule recorded, as plain data that can go to any worker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.graph.nodes import (
    TOP,
    Block,
    Carrier,
    LoopBlock,
    Node,
    Term,
    check_in_reach,
    greater,
    needs,
)
from oddsmith.sim.graph.number import CUT_OFF, Fault, Given, Number
from oddsmith.sim.graph.primitives import Op

Operand: TypeAlias = str | int  # a value's name, or a plain number
Statement: TypeAlias = "Line | Branch | Loop"
Statements: TypeAlias = tuple[Statement, ...]


def names_in(operands: Iterable[Operand | None]) -> list[str]:
    return [each for each in operands if isinstance(each, str)]


class Line(NamedTuple):
    target: str
    op: Op
    args: tuple[Operand, ...]
    detail: Any = None

    @property
    def reads(self) -> list[str]:
        return names_in(self.args)

    @property
    def sets(self) -> tuple[str, ...]:
        return (self.target,)


@dataclass(frozen=True, eq=False)
class Branch:
    """Where its test is 0, nothing uses what it sets, so an evaluator may skip it or not."""

    test: str
    lines: Statements

    @cached_property
    def sets(self) -> tuple[str, ...]:
        return tuple(name for line in self.lines for name in line.sets)

    @cached_property
    def reads(self) -> list[str]:
        return _from_outside([self.test], self.lines, ())


class Carry(NamedTuple):
    name: str  # inside the loop
    start: Operand
    next: Operand
    result: str  # after it


@dataclass(frozen=True, eq=False)
class Loop:
    """Each turn runs `head`, stops if `test` is 0 or `most` turns are over, and runs `body`."""

    label: str
    carried: tuple[Carry, ...]
    head: Statements
    test: Operand
    body: Statements
    most: Operand | None
    turn: str  # the carried value that counts the turns
    ended: str  # the carried value that waits on every inner loop that might not end

    @property
    def sets(self) -> tuple[str, ...]:
        return tuple(each.result for each in self.carried)

    @cached_property
    def captured(self) -> list[str]:
        """What its turns read from outside."""
        ends = [self.test, self.most, *(each.next for each in self.carried)]
        return _from_outside(ends, self.head + self.body, [each.name for each in self.carried])

    @cached_property
    def reads(self) -> list[str]:
        starts = names_in(each.start for each in self.carried)
        return list(dict.fromkeys([*starts, *self.captured]))


def _from_outside(
    ends: Iterable[Operand | None], lines: Statements, own: Iterable[str]
) -> list[str]:
    inside = {*own, *(name for line in lines for name in line.sets)}
    read = dict.fromkeys(chain(names_in(ends), *(line.reads for line in lines)))
    return [name for name in read if name not in inside]


def every_statement(lines: Statements) -> Iterator[Statement]:
    """In order, with each block before what is in it."""
    for line in lines:
        yield line
        if isinstance(line, Branch):
            yield from every_statement(line.lines)
        elif isinstance(line, Loop):
            yield from every_statement(line.head + line.body)


class Axis(NamedTuple):
    """The detail of a position along a sweep."""

    dimension: int
    size: int


class Measure(NamedTuple):
    """An outcome: `top / bottom`, in the trials where `given` is 1."""

    top: Operand
    bottom: Operand
    given: Operand


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    lines: Statements
    outcomes: Mapping[str, Measure]
    faults: Sequence[tuple[Fault, str]]
    reach: Mapping[str, tuple[float, float] | None]  # each outcome's bounds, if they are known

    @classmethod
    def of(cls, outcomes: Mapping[str, Number]) -> "Program":
        faults = list(dict.fromkeys(chain(*(each.faults.items() for each in outcomes.values()))))
        if cuts := [happens for fault, happens in faults if fault.cause == CUT_OFF]:
            outcomes = {**outcomes, CUT_OFF: Number(reduce(greater, cuts))}
            faults = [(fault, happens) for fault, happens in faults if fault.cause != CUT_OFF]
        for fault, happens in faults:
            if happens == 1:
                raise fault.error()
        terms = {
            name: (each.top, each.bottom, each.condition if isinstance(each, Given) else 1)
            for name, each in outcomes.items()
        }
        wanted = [*chain(*terms.values()), *(happens for _, happens in faults)]
        for term in wanted:
            check_in_reach(term)
        layout = Layout(wanted)
        if layout.unsolved:
            raise OddsmithError("a choice can be made only in a scenario's own steps or play")
        return cls(
            layout.statements(TOP),
            {name: Measure(*map(layout.operand, parts)) for name, parts in terms.items()},
            [(fault, str(layout.operand(happens))) for fault, happens in faults],
            {name: _reach(each) for name, each in outcomes.items()},
        )

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in every_statement(self.lines))

    @cached_property
    def has_loops(self) -> bool:
        return any(isinstance(line, Loop) for line in every_statement(self.lines))

    def __repr__(self) -> str:
        from oddsmith.sim.graph.printer import printed

        return printed(self)


def _reach(outcome: Number) -> tuple[float, float] | None:
    """What a loop gives has no known bounds, unless it is a yes or no."""
    value = outcome.value if isinstance(outcome, Given) else outcome
    low, high = value.bounds()
    return None if value.open and high - low > 1 else (low, high)


class Layout:
    """Sorts nodes into their blocks, in order, and names them. Two alike share one line."""

    def __init__(self, wanted: Sequence[Term], home: Block = TOP) -> None:
        self._members: dict[Block, list[Node | Block]] = defaultdict(list)
        self._carriers: dict[Block, list[Carrier]] = defaultdict(list)
        self.names: dict[Node, str] = {}
        self._placed: set[Block] = {home}
        self.unsolved = False
        for each in _in_order(wanted, home):
            self.unsolved |= each.op is Op.decide and not each.detail.solved
            self._place(each.block)
            if each.op is Op.carried:
                self._carriers[each.block].append(each.detail[1])
            elif each.op not in (Op.leave, Op.result):
                self._members[each.block].append(each)

    def _place(self, block: Block) -> None:
        while block.parent and block not in self._placed:
            self._placed.add(block)
            self._members[block.parent].append(block)
            block = block.parent

    def operand(self, term: Term) -> Operand:
        while isinstance(term, Node) and term.op is Op.leave:
            term = term.args[0]
        return self._name(term) if isinstance(term, Node) else term

    def _name(self, each: Node) -> str:
        return self.names.setdefault(each, f"v{len(self.names) + 1}")

    def statements(self, block: Block) -> Statements:
        found: list[Statement] = []
        worked_out: dict[tuple[Op, tuple[Operand, ...]], str] = {}
        # What waits on a block has that block's rank, and comes after it.
        for each in sorted(self._members[block], key=lambda x: (x.rank, isinstance(x, Node))):
            if isinstance(each, Node):
                args = tuple(map(self.operand, each.args))
                if each.detail is None and (each.op, args) in worked_out:
                    self.names[each] = worked_out[each.op, args]
                    continue
                worked_out[each.op, args] = name = self._name(each)
                if each.op is Op.decide and each.detail.solved:
                    found += each.detail.solved.lines(name, args)
                else:
                    found.append(Line(name, each.op, args, each.detail))
            elif isinstance(each, LoopBlock):
                found.append(self._loop(each))
            elif isinstance(test := self.operand(each.test), str):
                found.append(Branch(test, self.statements(each)))
            else:
                found += self.statements(each)
        return tuple(found)

    def _loop(self, block: LoopBlock) -> Loop:
        carriers = self._carriers[block]
        names = [self._name(each.inside) for each in carriers]
        lines, test = self.statements(block), self.operand(block.test)
        live, in_head = set(names_in([test])), []
        for line in reversed(lines):
            in_head.append(not live.isdisjoint(line.sets))
            live.update(line.reads if in_head[-1] else ())
        parts = list(zip(lines, reversed(in_head), strict=True))
        return Loop(
            block.label,
            tuple(
                Carry(name, self.operand(x.start), self.operand(x.next), self._name(x.result))
                for name, x in zip(names, carriers, strict=True)
            ),
            tuple(line for line, early in parts if early),
            test,
            tuple(line for line, early in parts if not early),
            None if block.most is None else self.operand(block.most),
            self.names.get(block.turn.inside, ""),
            self._name(block.ended.inside),
        )


def _in_order(wanted: Sequence[Term], home: Block) -> list[Node]:
    """Every node that is needed, each after its own values."""
    done: dict[Node, None] = {}
    roots, entered = list(wanted), {home}
    for root in roots:
        path = [root] if isinstance(root, Node) else []
        while path:
            waiting = [x for x in path[-1].args if isinstance(x, Node) and x not in done]
            if waiting:
                path += reversed(waiting)
            elif (each := path.pop()) not in done:
                done[each] = None
                roots += needs(each, home)[len(each.args) :]
                block = each.block
                while block.parent and block not in entered:
                    entered.add(block)
                    if (block := block.parent) is not home:
                        roots.append(block.test)
    if len(done) > limits.OPERATIONS:
        raise TooLargeError(f"this rule has more than {limits.OPERATIONS:,} operations")
    return list(done)
