"""What follows from knowing that a branch was taken."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from oddsmith.sim.graph.primitives import BOUNDS, Op
from oddsmith.sim.graph.program import (
    Branch,
    Line,
    Loop,
    Operand,
    Statements,
    every_statement,
    names_in,
)

_JOINERS = (Op.multiply, Op.greater, Op.lesser)  # "and" and "or", if they are given flags
_EXACT = {Op.add, Op.subtract, Op.quotient, Op.below, Op.differs, *_JOINERS}


class Same(NamedTuple):
    """A line that has come down to one of its values, or to a plain number."""

    target: str
    source: Operand

    @property
    def reads(self) -> list[str]:
        return names_in([self.source])


class Facts:
    """Values that are known to be plain numbers. A flag is a value that can be only 0 or 1."""

    def __init__(self, lines: Mapping[str, Line], flags: set[Operand]) -> None:
        self._lines, self._flags = lines, flags
        self._known: dict[str, int] = {}

    @classmethod
    def of(cls, statements: Statements) -> "Facts":
        """Nothing is known yet."""
        every = list(every_statement(statements))
        flags = {0, 1, *(x.test for x in every if isinstance(x, Branch | Loop))}
        lines = {}
        for whole in (each for each in every if isinstance(each, Line)):
            lines[whole.target] = whole
            for target, op, args, _ in whole.detail.then if whole.op is Op.roll else [whole]:
                of_flags = flags.issuperset(args)
                negates = op is Op.subtract and args[0] == 1
                if op in (Op.below, Op.differs) or (
                    of_flags and (negates or op in (*_JOINERS, Op.choose))
                ):
                    flags.add(target)
        return cls(lines, flags)

    def given(self, tests: Iterable[Operand], earlier: Iterable[Line] = ()) -> "Facts":
        """With these tests holding too, and what that makes of some earlier lines."""
        facts = Facts(self._lines, self._flags)
        facts._known = dict(self._known)
        for test in names_in(tests):
            facts.learn(test, 1)
        for line in earlier if facts._known else ():
            if not facts._known.keys().isdisjoint(line.args):
                facts.folded(line)
        return facts

    def steps(self) -> list[Same]:
        return [Same(name, value) for name, value in self._known.items()]

    def value(self, operand: Operand) -> Operand:
        return self._known.get(operand, operand) if isinstance(operand, str) else operand

    def same(self, target: str, source: Operand) -> Same:
        if isinstance(source := self.value(source), int):
            self._known[target] = source
        return Same(target, source)

    def learn(self, name: str, value: int) -> list[Same]:
        """Take in one fact, and give back all that is new."""
        news, waiting = [], list[tuple[Operand, int]]([(name, value)])
        while waiting:
            each, value = waiting.pop()
            if isinstance(each, str) and each not in self._known:
                news.append(self.same(each, value))
                waiting += self._causes(self._lines[each], value) if each in self._lines else []
        return news

    def _causes(self, line: Line, value: int) -> list[tuple[Operand, int]]:
        flags = [arg in self._flags for arg in line.args]
        match line.op, line.args, value:
            case Op.subtract, (int() as whole, part), _:
                return [(part, whole - value)]
            case Op.multiply, both, 1 if any(flags):
                return [(each, 1) for each in both]
            case Op.multiply, (a, b), 0 if 1 in (self.value(a), self.value(b)):
                return [(a, 0), (b, 0)]  # the one that is known stays as it is
            case Op.greater, both, 0 if all(flags):
                return [(each, 0) for each in both]
            case Op.differs, (tested, int() as other), 0:
                return [(tested, other)]
            case (Op.differs, (tested, 0), _) | (Op.below, (0, tested), _) if all(flags):
                return [(tested, value)]
            case Op.choose, (test, int() as yes, no), _ if yes != value:
                return [(test, 0), (no, value)]
            case Op.choose, (test, yes, int() as no), _ if no != value:
                return [(test, 1), (yes, value)]
        return []

    def folded(self, line: Line) -> Line | Same:
        """The line, or something simpler that the facts make of it."""
        args = tuple(map(self.value, line.args))
        match line.op, args:
            case _ if line.target in self._known:
                return Same(line.target, self._known[line.target])
            case Op.choose, (int() as test, yes, no):
                return self.same(line.target, yes if test else no)
            case Op.multiply, (0, _) | (_, 0):
                return self.same(line.target, 0)
            case Op.multiply, (1, other) | (other, 1):
                return self.same(line.target, other)
            case op, (int() as a, int() as b) if op in _EXACT:
                return self.same(line.target, BOUNDS[op]((a, a), (b, b))[0])
        return line
