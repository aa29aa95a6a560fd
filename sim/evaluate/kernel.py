"""Plays a loop as machine code, where there is enough work to pay for compiling it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.evaluate.assembly import compiled
from oddsmith.sim.evaluate.lanes import FINISHED, FIRST, KEYS, STOP, Lanes, UnsuitedError
from oddsmith.sim.evaluate.ranges import Known, Ranges, array_of
from oddsmith.sim.graph.primitives import Array, Bounds, Op, narrowest
from oddsmith.sim.graph.program import Carry, Line, Loop, every_statement

# Each leaves half of an integer type free, so that a sum of two still fits.
_ROOMS = [(0, 1), *((1 - 2**bits, 2**bits - 1) for bits in (6, 14, 30, 61))]
_SLICE = 1 << 14  # trials, between two chances for Ctrl-C
_MOST_TRIES = 200


class _Build(NamedTuple):
    given: Mapping[str, Bounds]
    ranges: Ranges
    lanes: Lanes


class Kernel:
    """One loop, with those inside it. Threads can share one."""

    def __init__(self, loop: Loop, wanted: Sequence[Carry]) -> None:
        self._loop, self._wanted = loop, wanted
        loops = [each for each in every_statement((loop,)) if isinstance(each, Loop)]
        self._carried = [carry for each in loops for carry in each.carried]
        self._tight = _behind_tables(loop, self._carried)
        self._built: _Build | None = None
        self._suited = True

    def play(self, known: Known, outside: Ranges, keys: Array) -> Known | None:
        """The values that the loop ends with, or None if NumPy must play it."""
        given = {name: outside.of(name) for name in self._loop.reads}
        try:
            if self._suited and (found := self._with_room(known, given, keys)) is not None:
                return found
        except (UnsuitedError, OddsmithError):  # NumPy's tighter bounds may still do
            pass
        self._suited = False
        return None

    def _with_room(self, known: Known, given: Mapping[str, Bounds], keys: Array) -> Known | None:
        build = self._built
        if build is None or build.given != given:
            build = self._build(given, build.ranges.assumed if build else {})
        for _ in range(_MOST_TRIES):
            self._built = build
            answer, results = _run(build, known, keys)
            if answer < 0:
                return results if answer == FINISHED else None
            name, upwards = build.lanes.escapes[answer]
            wider = self._wider(name, build.ranges.of(name), upwards)
            build = self._build(given, {**build.ranges.assumed, name: wider})
        return None

    def _build(self, given: Mapping[str, Bounds], assumed: Mapping[str, Bounds]) -> _Build:
        ranges = Ranges((self._loop,), given, assumed)
        while roomier := dict(self._first_rooms(ranges)):
            ranges = Ranges((self._loop,), given, {**ranges.assumed, **roomier})
        return _Build(given, ranges, Lanes(self._loop, self._wanted, ranges))

    def _first_rooms(self, ranges: Ranges) -> Iterator[tuple[str, Bounds]]:
        """Each change of an integer type costs a compilation, so start with plenty of room."""
        for each in self._carried:
            ends, reach = ranges.of(each.name), ranges.of(each.next)
            room = _room_for(*ends)
            if room == (0, 1) and _room_for(*reach) != room:
                room = _ROOMS[1]
            if room != ends and each.name not in self._tight:
                yield each.name, room

    def _wider(self, name: str, ends: Bounds, upwards: bool) -> Bounds:
        low, high = ends
        if name not in self._tight:
            return _room_for(low - 1, high + 1)
        more = 1 + (high - low) // 4
        return (low, high + more) if upwards else (low - more, high)


def _room_for(low: int, high: int) -> Bounds:
    for least, most in _ROOMS:
        if least <= low and high <= most:
            return least, most
    raise UnsuitedError


def _behind_tables(loop: Loop, carried: Sequence[Carry]) -> set[str]:
    """The values whose bounds decide how many rows a table has, such as a count of dice."""
    sources = {each.result: [each.name] for each in carried}
    sources |= {each.name: [str(each.start)] for each in carried}
    waiting = []
    for line in every_statement((loop,)):
        if not isinstance(line, Line) or line.op in (Op.below, Op.differs, Op.entry):
            continue
        if line.op in (Op.roll, Op.call):
            waiting += line.reads
        sources[line.target] = line.reads
    found: set[str] = set()
    while waiting:
        found.add(name := waiting.pop())
        waiting += sources.pop(name, [])
    return found


def _run(build: _Build, known: Known, keys: Array) -> tuple[int, Known]:
    lanes, size, results = build.lanes, len(keys), {}
    values = list(lanes.arguments)
    values[KEYS] = keys
    for place, source, name in lanes.inputs:
        dtype = narrowest(*build.ranges.of(name))
        values[place] = np.ascontiguousarray(array_of(source, known, size), dtype)
    for place, each in lanes.outputs:
        values[place] = results[each.name] = np.empty(size, narrowest(*build.ranges.of(each.name)))
    arguments = np.array([x if isinstance(x, int) else x.ctypes.data for x in values], np.int64)
    play = compiled(lanes.text)
    for first in range(0, size, _SLICE):
        arguments[[FIRST, STOP]] = first, min(first + _SLICE, size)
        if (answer := play(arguments.ctypes.data)) != FINISHED:
            return answer, {}
    return FINISHED, results
