"""A loop as assembly. Each lane plays a trial, and takes up the next as soon as that one ends.

Every lane goes through every line, so a mask says where a roll is made and a value is kept. The
luck is the same as `luck.py` gives, bit for bit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.evaluate import luck
from oddsmith.sim.evaluate.assembly import Assembly, Cell, Vector
from oddsmith.sim.evaluate.luck import Cells
from oddsmith.sim.evaluate.ranges import Ranges
from oddsmith.sim.graph.number import each_case, tabulated
from oddsmith.sim.graph.primitives import Array, Bounds, Op, narrowest
from oddsmith.sim.graph.program import Branch, Carry, Line, Loop, Operand, Statements

FINISHED, TOO_LONG = -1, -2  # any other answer is a place in `Lanes.escapes`
FIRST, STOP, KEYS = range(3)  # the first arguments

_CELL_BITS = 12  # so that the tables of a turn stay in the nearest cache
_FEW_ENTRIES = 24  # up to which a look-up is quicker as a row of comparisons
_PLAIN = {Op.add: "add", Op.subtract: "sub", Op.multiply: "mul"}
_COMPARISONS = {Op.below: "icmp slt", Op.differs: "icmp ne"}


class UnsuitedError(Exception):
    """The loop has numbers too large for 64 bits."""


class _Scope(NamedTuple):
    playing: Vector
    keys: Cell
    depth: int


class Lanes:
    """The assembly, and the arguments that it takes."""

    def __init__(self, loop: Loop, wanted: Sequence[Carry], ranges: Ranges) -> None:
        self._code, self._ranges = Assembly(), ranges
        self._values: dict[str, Vector] = {}
        self._state: dict[str, Cell] = {}
        self._turns = self._code.cell(16)  # that each trial has taken, in all of its loops
        self.arguments: list[int | Array] = [0, 0, 0]
        self.inputs: list[tuple[int, Operand, str]] = []  # its place, source, and name in the loop
        self.outputs: list[tuple[int, Carry]] = []
        self.escapes: list[tuple[str, bool]] = []  # what outgrew its bounds, and whether upwards
        self._outermost(loop, wanted)
        self.text = str(self._code)

    def _argument(self, value: int | Array) -> str:
        """Whatever comes as an argument can change without a new compilation."""
        self.arguments.append(value)
        kind = "i64" if isinstance(value, int) else "ptr"
        return self._code.argument(len(self.arguments) - 1, kind)

    def _outermost(self, loop: Loop, wanted: Sequence[Carry]) -> None:
        code, state = self._code, self._state
        sources = {x.name: x.start for x in loop.carried} | {x: x for x in loop.captured}
        keys, trials, busy = code.cell(64), code.cell(64), code.cell(8)
        state |= {name: code.cell(_stored(self._ranges.of(name))) for name in sources}
        waiting = code.variable(code.argument(FIRST))

        def take_up_a_trial(lane: str) -> None:
            code.put(busy.address, 0, lane, 8)
            trial = code.get(waiting)
            with code.only_if(code.scalar("icmp slt", trial, code.argument(STOP))):
                code.put(waiting, code.scalar("add", trial, 1))
                code.put(busy.address, 1, lane, 8)
                code.put(trials.address, trial, lane)
                code.put(keys.address, code.get(code.argument(KEYS, "ptr"), trial), lane)
                code.put(self._turns.address, 0, lane, 16)
                for name, source in sources.items():
                    self.inputs.append((len(self.arguments), source, name))
                    start = code.get(self._argument(np.empty(0)), trial, state[name].bits)
                    code.put(state[name].address, start, lane, state[name].bits)

        def hand_in(lane: str) -> None:
            for each in wanted:
                self.outputs.append((len(self.arguments), each))
                (address, bits), results = state[each.name], self._argument(np.empty(0))
                code.put(
                    results, code.get(address, lane, bits), code.get(trials.address, lane), bits
                )

        free = code.variable(2**code.lanes - 1)
        top = code.mark()
        with code.each_lane(code.get(free)) as lane:
            with code.only_if(code.scalar("icmp ne", code.get(busy.address, lane, 8), 0)):
                hand_in(lane)
            take_up_a_trial(lane)
        playing = code.cast(code.load(busy), 1)
        code.return_if(code.scalar("icmp eq", code.mask(playing), 0), FINISHED)
        self._recall(loop.captured)
        going = self._head(loop, _Scope(playing, keys, 1))
        code.put(free, over := code.mask(code.vector("xor", playing, going)))
        code.jump_if(code.scalar("icmp ne", over, 0), top)
        self._body(loop, _Scope(going, keys, 1))
        code.jump(top)

    def _inner(self, loop: Loop, around: _Scope) -> None:
        code = self._code
        for each in loop.carried:
            cell = code.cell(_stored(self._ranges.of(each.name)))
            self._state[each.name] = code.store(cell, self._value(each.start, cell.bits))
        keys = code.store(code.cell(64), code.load(around.keys))
        playing = code.store(code.cell(8), around.playing)
        with code.repeating() as after:
            scope = _Scope(code.cast(code.load(playing), 1), keys, around.depth + 1)
            going = self._head(loop, scope)
            code.jump_if(code.scalar("icmp eq", code.mask(going), 0), after)
            code.store(playing, going)
            self._body(loop, scope._replace(playing=going))
        for each in loop.carried:
            self._values[each.result] = self._values[each.name]

    def _recall(self, names: Sequence[str]) -> None:
        for name in names:
            stored = self._code.load(self._state[name])
            self._values[name] = self._code.cast(stored, _bits(self._ranges.of(name)))

    def _head(self, loop: Loop, scope: _Scope) -> Vector:
        """Which lanes take another turn."""
        self._recall([each.name for each in loop.carried])
        self._statements(loop.head, scope)
        going = self._code.vector("and", scope.playing, self._value(loop.test, 1))
        if loop.most is None:
            return going
        bits = _stored(self._ranges.of(loop.turn), self._ranges.of(loop.most))
        turn, most = self._value(loop.turn, bits), self._value(loop.most, bits)
        return self._code.vector("and", going, self._code.vector("icmp slt", turn, most))

    def _body(self, loop: Loop, scope: _Scope) -> None:
        code = self._code
        self._statements(loop.body, scope)
        for each in loop.carried:
            self._check_bounds(each, scope.playing)
            cell = self._state[each.name]
            new, old = (self._value(x, cell.bits) for x in (each.next, each.name))
            code.store(cell, code.select(scope.playing, new, old))
        step = code.filled(luck.turn_step(scope.depth), 64)
        code.store(scope.keys, code.vector("add", code.load(scope.keys), step))
        turns = code.vector("add", code.load(self._turns), code.cast(scope.playing, 16))
        code.store(self._turns, turns)
        self._stop_if(code.vector("icmp sgt", turns, code.filled(limits.TURNS, 16)), TOO_LONG)

    def _check_bounds(self, carry: Carry, playing: Vector) -> None:
        code, room, reach = self._code, self._ranges.of(carry.name), self._ranges.of(carry.next)
        bits = _stored(room, reach)
        for upwards, beyond in ((False, reach[0] < room[0]), (True, reach[1] > room[1])):
            if beyond:
                end = code.filled(self._argument(room[upwards]), bits)
                test = "icmp sgt" if upwards else "icmp slt"
                out = code.vector(test, self._value(carry.next, bits), end)
                self._stop_if(code.vector("and", playing, out), len(self.escapes))
                self.escapes.append((carry.name, upwards))

    def _stop_if(self, anywhere: Vector, answer: int) -> None:
        self._code.return_if(self._code.scalar("icmp ne", self._code.mask(anywhere), 0), answer)

    def _statements(self, lines: Statements, scope: _Scope) -> None:
        for line in lines:
            if isinstance(line, Branch):
                taking = self._code.vector("and", scope.playing, self._value(line.test, 1))
                self._statements(line.lines, scope._replace(playing=taking))
            elif isinstance(line, Loop):
                self._inner(line, scope)
            else:
                bits = _bits(self._ranges.of(line.target))
                self._values[line.target] = self._code.cast(self._line(line, scope), bits)

    def _value(self, operand: Operand, bits: int) -> Vector:
        if isinstance(operand, int):
            return self._code.filled(operand if bits > 1 else int(operand != 0), bits)
        return self._code.cast(self._values[operand], bits)

    def _line(self, line: Line, scope: _Scope) -> Vector:
        code, op, ends = self._code, line.op, list(map(self._ranges.of, line.args))
        if op is Op.roll:
            return self._rolled(line, scope)
        if op is Op.entry:
            return self._entry(line, scope)
        if op is Op.call:
            results = tabulated(line.detail, cases := each_case(ends))
            rows = code.store(code.cell(32), self._rows(line.args, cases))
            return code.load(self._looked_up(line, results, rows, scope))
        bits = _stored(self._ranges.of(line.target), *ends)
        a, b = (self._value(arg, bits) for arg in line.args[-2:])
        if op is Op.choose:
            return code.select(self._value(line.args[0], 1), a, b)
        if op in _PLAIN or op in _COMPARISONS:
            return code.vector((_PLAIN | _COMPARISONS)[op], a, b)
        if op in (Op.lesser, Op.greater):
            return code.lesser(a, b) if op is Op.lesser else code.greater(a, b)
        b = code.greater(b, code.filled(1, bits))  # an idle lane must not divide by 0
        if op is Op.common_factor:
            return self._common_factor(a, b, scope)
        quotient = code.vector("sdiv", a, b)
        overshot = code.vector("icmp sgt", code.vector("mul", quotient, b), a)
        quotient = code.vector("sub", quotient, code.cast(overshot, bits))
        if op is Op.quotient:
            return quotient
        assert op is Op.remainder
        return code.vector("sub", a, code.vector("mul", quotient, b))

    def _common_factor(self, a: Vector, b: Vector, scope: _Scope) -> Vector:
        code = self._code
        tops, found = (code.store(code.cell(each.bits), each) for each in (a, b))
        with code.each_lane(code.mask(scope.playing)) as lane:
            rest = code.variable(code.get(tops.address, lane, a.bits))
            factor = code.variable(code.get(found.address, lane, b.bits))
            with code.repeating() as done:
                code.jump_if(code.scalar("icmp eq", divisor := code.get(rest), 0), done)
                code.put(rest, code.scalar("srem", code.get(factor), divisor))
                code.put(factor, divisor)
            size = code.let(f"call i64 @llvm.abs.i64(i64 {code.get(factor)}, i1 false)")
            code.put(found.address, size, lane, b.bits)
        return code.load(found)

    def _entry(self, line: Line, scope: _Scope) -> Vector:
        code, (low, high) = self._code, self._ranges.of(line.args[0])
        first, last = max(low, 0), min(high, len(line.detail) - 1)
        index = self._value(line.args[0], wide := _stored((low, high)))
        if last - first >= _FEW_ENTRIES:
            index = code.lesser(index, code.filled(last, wide))
            index = code.greater(index, code.filled(first, wide))
            places = code.store(code.cell(wide), index)
            return code.load(self._looked_up(line, line.detail, places, scope))
        bits = _stored(self._ranges.of(line.target))
        found = code.filled(int(line.detail[first]), bits)
        for place in range(first + 1, last + 1):
            here = code.vector("icmp eq", index, code.filled(place, wide))
            found = code.select(here, code.filled(int(line.detail[place]), bits), found)
        return found

    def _rows(self, args: Sequence[Operand], cases: Sequence[range]) -> Vector:
        """Which case each lane is in. The sums may wrap, but then they wrap back."""
        code, row = self._code, self._code.filled(0, 32)
        for arg, span in zip(args, cases, strict=True):
            if len(span) > 1:
                start, size = (code.filled(self._argument(x), 32) for x in (span.start, len(span)))
                place = code.vector("sub", self._value(arg, 32), start)
                row = code.vector("add", code.vector("mul", row, size), place)
        return row

    def _looked_up(
        self, line: Line, entries: Array, places: Cell, scope: _Scope, shift: int = 0
    ) -> Cell:
        """A lane that is left out still gets a value within the bounds."""
        code, ends = self._code, self._ranges.of(line.target)
        found = code.cell(max(_stored(ends), _width(entries)))
        code.store(found, code.filled(self._argument(ends[0]), found.bits))
        with code.each_lane(code.mask(scope.playing)) as lane:
            place = code.scalar("lshr", code.get(places.address, lane, places.bits), shift)
            entry = code.get(self._argument(entries), place, _width(entries))
            code.put(found.address, entry, lane, found.bits)
        return found

    def _rolled(self, line: Line, scope: _Scope) -> Vector:
        code, table = self._code, self._ranges.table(line)
        cells, rows = Cells(table, _CELL_BITS), self._rows(line.args, table.cases)
        step = code.filled(self._argument(luck.roll_step(line.detail.name)), 64)
        bits = code.vector("add", code.load(scope.keys), step)
        for odd in luck.SCRAMBLERS:
            bits = code.vector("xor", bits, code.vector("lshr", bits, code.filled(32, 64)))
            bits = code.vector("mul", bits, code.filled(odd, 64))
        point = code.vector("lshr", bits, code.filled(64 - luck.BITS, 64))
        row = code.vector("shl", code.cast(rows, 64), code.filled(luck.BITS, 64))
        point = code.vector("or", point, row)
        points = code.store(code.cell(64), point)
        drawn = self._looked_up(line, cells.cells, points, scope, luck.BITS - cells.bits)
        unsettled = code.filled(self._argument(cells.unsettled), drawn.bits)
        with code.each_lane(code.mask(code.vector("icmp eq", code.load(drawn), unsettled))) as lane:
            result = self._settled(cells, code.get(points.address, lane))
            code.put(drawn.address, result, lane, drawn.bits)
        return code.load(drawn)

    def _settled(self, cells: Cells, point: str) -> str:
        """The result at a point in a cell that straddles two, by halving."""
        code = self._code
        low, high = code.variable(0), code.variable(self._argument(len(cells.edges)))
        with code.repeating() as found:
            code.jump_if(code.scalar("icmp eq", code.get(low), code.get(high)), found)
            middle = code.scalar("lshr", code.scalar("add", code.get(low), code.get(high)), 1)
            edge = code.get(self._argument(cells.edges), middle)
            with code.only_if(code.scalar("icmp sgt", edge, point)):
                code.put(high, middle)
            with code.only_if(code.scalar("icmp sle", edge, point)):
                code.put(low, code.scalar("add", middle, 1))
        return code.get(self._argument(cells.results), code.get(low), _width(cells.results))


def _width(values: Array) -> int:
    if values.dtype == object:
        raise UnsuitedError
    return 8 * values.itemsize


def _stored(*bounds: Bounds) -> int:
    """The bits that a number within any of these bounds takes in memory."""
    return _width(np.empty(0, narrowest(*(end for ends in bounds for end in ends))))


def _bits(ends: Bounds) -> int:
    return 1 if ends[0] >= 0 and ends[1] <= 1 else _stored(ends)
