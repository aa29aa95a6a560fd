"""Runs each line in the narrowest integer type that cannot wrap.

What a loop carries starts out with the bounds of its first value, and gets wider ones whenever a
value turns up that needs them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from oddsmith.sim.dice.tables import Table, table
from oddsmith.sim.graph.number import each_case, tabulated
from oddsmith.sim.graph.primitives import BOUNDS, Array, Bounds, Op, entry_bounds, narrowest
from oddsmith.sim.graph.program import Branch, Carry, Line, Loop, Measure, Operand, Statements

Known: TypeAlias = dict[str, Array]
Compute: TypeAlias = Callable[[Known], Array]

_SHORT = 100  # turns that a counted loop has room for from the start


def _remainder(a: Array, b: Array) -> Array:
    return a - a // b * b


def _filled(function: Callable[..., Array], a: Array, b: Array) -> Array:
    if a.ndim == 0:
        a, b = b, a
    return function(a, np.full_like(a, b) if b.ndim == 0 else b)


def _compared(function: Callable[..., Array], a: Array, b: Array) -> Array:
    return function(a, b).view(np.int8)


def _chosen(test: Array, yes: Array, no: Array) -> Array:
    """The gap may wrap, but then the sum wraps back."""
    chosen = np.subtract(yes, no) * test
    chosen += no
    return chosen


# NumPy's where, remainder and minimum against a scalar are 10 to 50 times slower than these.
_FUNCTIONS: dict[Op, Callable[..., Array]] = {
    Op.add: np.add,
    Op.subtract: np.subtract,
    Op.multiply: np.multiply,
    Op.quotient: np.floor_divide,
    Op.remainder: _remainder,
    Op.common_factor: np.gcd,
    Op.lesser: partial(_filled, np.minimum),
    Op.greater: partial(_filled, np.maximum),
    Op.below: partial(_compared, np.less),
    Op.differs: partial(_compared, np.not_equal),
    Op.choose: _chosen,
}


class Ranges:
    """The bounds of each value of a program, how to work it out, and each roll's table."""

    def __init__(
        self,
        lines: Statements,
        given: Mapping[str, Bounds] | None = None,  # of what the lines read from outside
        assumed: Mapping[str, Bounds] | None = None,  # of what their loops carry
    ) -> None:
        self._lines, self._given, self.assumed = lines, given or {}, assumed or {}
        self._fused: dict[tuple[str, tuple[range, ...]], Table] = {}
        self._settle()

    def _settle(self) -> None:
        self._bounds = dict(self._given)
        self._tables: dict[str, Table] = {}
        self.compute: dict[str, Compute] = {}
        self._read(self._lines)

    def of(self, operand: Operand) -> Bounds:
        return self._bounds[operand] if isinstance(operand, str) else (operand, operand)

    def _read(self, lines: Statements) -> None:
        for line in lines:
            if isinstance(line, Branch):
                self._read(line.lines)
            elif isinstance(line, Loop):
                for each in line.carried:
                    low, high = self.of(each.start)
                    if each.name == line.turn and line.most is not None:
                        high = min(self.of(line.most)[1], _SHORT)
                    least, most = self.assumed.get(each.name, (low, high))
                    ends = min(low, least), max(high, most)
                    self._bounds[each.name] = self._bounds[each.result] = ends
                self._read(line.head + line.body)
            else:
                self._bounds[line.target] = self._read_line(line)

    def _read_line(self, line: Line) -> Bounds:
        target, op, args, detail = line
        ends = list(map(self.of, args))
        if op is Op.axis:
            return 0, detail.size - 1
        if op is Op.decide:
            return ends[0][0], ends[1][1]
        if op is Op.roll:
            first = detail.first or target
            self._tables[first] = odds = table(detail.kind, each_case(ends))
            self._bounds[first] = int(odds.results[0]), int(odds.results[-1])
            self._read(detail.then)
            return self._bounds[target]
        if op is Op.entry:
            self.compute[target] = partial(_looked_up, detail, args[0])
            return entry_bounds(detail, ends[0])
        if op is Op.call:
            results = tabulated(detail, cases := each_case(ends))
            self.compute[target] = partial(_called, results, args, cases)
            return int(results.min()), int(results.max())
        low, high = BOUNDS[op](*ends)
        room = ends[0][0] - ends[1][1] if op is Op.remainder else 0
        working = narrowest(low, high, room, *(end for each in ends for end in each))
        if (same := _unchanged(line, ends)) is not None:
            self.compute[target] = partial(_same, same)
        else:
            values = [arg if isinstance(arg, str) else np.array(arg, working) for arg in args]
            dtype = narrowest(low, high)
            self.compute[target] = partial(_worked_out, _FUNCTIONS[op], values, working, dtype)
        return low, high

    def table(self, line: Line) -> Table:
        """A roll's odds, after any arithmetic that was fused into it."""
        roll = line.detail
        odds = self._tables[roll.first or line.target]
        if (key := (line.target, odds.cases)) not in self._fused:
            results = odds.results.astype(narrowest(*self.of(roll.first or line.target)))
            known = self.follow({roll.first or line.target: results}, roll.then)
            self._fused[key] = replace(odds, results=known[line.target])
        return self._fused[key]

    def follow(self, known: Known, lines: Sequence[Line]) -> Known:
        for line in lines:
            known[line.target] = self.compute[line.target](known)
        return known

    def carry(self, moves: Sequence[tuple[Carry, Operand]], known: Known, size: int) -> Known:
        """The values that a turn of a loop starts with, and room for them."""
        values = {each.name: array_of(source, known, size) for each, source in moves}
        unsure = [each.name for each, source in moves if not self._within(source, each.name)]
        self.make_room({name: values[name] for name in unsure})
        return {name: self.narrowed(name, each) for name, each in values.items()}

    def _within(self, source: Operand, name: str) -> bool:
        (least, most), (low, high) = self.of(source), self.of(name)
        return low <= least and most <= high

    def make_room(self, carried: Known) -> None:
        wider = {}
        for name, values in carried.items():
            (low, high), least, most = self.of(name), int(values.min()), int(values.max())
            if least < low or most > high:
                slack = (max(most, high) - min(least, low)) // 4
                wider[name] = (
                    least - slack if least < low else low,
                    most + slack if most > high else high,
                )
        if wider:
            self.assumed = {**self.assumed, **wider}
            self._settle()

    def narrowed(self, name: str, values: Array) -> Array:
        return values.astype(narrowest(*self.of(name)), copy=False)


def array_of(operand: Operand, known: Known, size: int) -> Array:
    return (
        known[operand] if isinstance(operand, str) else np.full(size, operand, narrowest(operand))
    )


def row_of(args: Sequence[Operand], cases: Sequence[range], known: Known) -> Array | None:
    """Which case each trial is in, if there is more than one."""
    row = None
    for arg, span in zip(args, cases, strict=True):
        if len(span) > 1 and isinstance(arg, str):
            far = known[arg].dtype == object or abs(span.start) > 2**30
            place = (
                known[arg] - span.start
                if far
                else np.subtract(known[arg], span.start, dtype=np.int64)
            )
            place = place.astype(np.int64, copy=False)
            row = place if row is None else row * len(span) + place
    return row


def values_of(outcome: Measure, known: Known, size: int) -> Array:
    """An outcome in each of `size` trials or states. It is NaN where it has no meaning."""
    top, bottom, given = (known[part] if isinstance(part, str) else part for part in outcome)
    values = np.asarray(top if outcome.bottom == 1 else top / bottom)
    values = values.astype(float) if values.dtype == object else values
    if outcome.given != 1:
        values = np.where(given, values.astype(float), np.nan)
    return np.broadcast_to(values, size)


def _unchanged(line: Line, ends: Sequence[Bounds]) -> str | None:
    """The value that a line only passes on, now that the bounds are known."""
    if line.op is Op.differs and line.args[1] == 0 and 0 <= ends[0][0] <= ends[0][1] <= 1:
        return str(line.args[0])
    if line.op in (Op.lesser, Op.greater):
        for small, large in ((0, 1), (1, 0)):
            kept = line.args[small if line.op is Op.lesser else large]
            if ends[small][1] <= ends[large][0] and isinstance(kept, str):
                return kept
    return None


def _same(name: str, known: Known) -> Array:
    return known[name]


def _worked_out(
    function: Callable[..., Array], args: Sequence[Any], working: Any, dtype: Any, known: Known
) -> Array:
    values = [known[x].astype(working, copy=False) if type(x) is str else x for x in args]
    return function(*values).astype(dtype, copy=False)


def _looked_up(entries: Array, index: Operand, known: Known) -> Array:
    return entries.take(known[str(index)], mode="wrap")


def _called(results: Array, args: Sequence[Operand], cases: Sequence[range], known: Known) -> Array:
    if (row := row_of(args, cases, known)) is None:
        return results.repeat(max(len(known[arg]) for arg in args if isinstance(arg, str)))
    return results.take(row)
