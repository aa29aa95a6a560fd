"""Where play stops, and the way from each stop to the next.

Play stops at the top of each loop, and before each roll or choice that is really made. A stop
inside a branch knows that the branch was taken, so its route leaves out what only the other side
needs. That keeps a value out of the states as soon as no way on from there can read it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from oddsmith.sim.evaluate.facts import Facts, Same
from oddsmith.sim.evaluate.ranges import Ranges
from oddsmith.sim.evaluate.states import Budget, StateIndex
from oddsmith.sim.graph.primitives import Op
from oddsmith.sim.graph.program import Branch, Carry, Line, Loop, Operand, Statements, names_in

_STEP = 150  # the work of laying out one step of a route
_TOPS_PASSED = 2  # by one route


@dataclass(eq=False)
class Stop:
    """The top of a loop, a roll or a choice, or else the start or the end."""

    loop: Loop | None = None
    line: Line | None = None
    tests: tuple[Operand, ...] = ()  # that hold whenever play is here
    at: int = 0  # its place in the code
    after: int = 0  # for a loop, the place that follows it
    facts: Facts = field(init=False)
    opening: list[Line | Same] = field(default_factory=list)  # worked out before its own line
    route: "Route" = field(default_factory=list)
    needed: set[str] = field(default_factory=set)
    # A total stays out of the states. On arrival it is cashed in at its weight, and put at rest.
    weights: dict[str, Fraction] = field(default_factory=dict)
    at_rest: dict[str, int] = field(default_factory=dict)
    index: StateIndex = field(init=False)
    explored: int = 0  # how many of its states have their moves


class Arrive(NamedTuple):
    stop: Stop
    moves: Sequence[tuple[Carry, Operand]] = ()

    def sources(self) -> dict[str, Operand]:
        """Where each value that the stop needs comes from."""
        moved = {each.name: source for each, source in self.moves}
        return {name: moved.get(name, name) for name in self.stop.needed}


class HandOn(NamedTuple):
    """Play passes the top of a loop without stopping."""

    moves: Sequence[tuple[Carry, Operand]]


@dataclass
class Fork:
    """Play takes this other route where the test holds, and a loop has turns left."""

    test: Operand
    route: "Route"
    limit: tuple[str, Operand] | None = None  # the turns taken, and the most allowed
    taken_with: Collection[str] = ()  # the values that each side needs
    passed_with: Collection[str] = ()


Route: TypeAlias = list[Line | Same | HandOn | Fork | Arrive]


class _Enter(NamedTuple):
    top: Stop
    guard: Operand


class _Test(NamedTuple):
    top: Stop


class _Again(NamedTuple):
    top: Stop


class Routes:
    """`stops` are in order, from the start to the end."""

    def __init__(self, lines: Statements, ranges: Ranges, budget: Budget) -> None:
        self._ranges, self._budget = ranges, budget
        self._code: list[Line | Stop | _Enter | _Test | _Again] = [Stop()]
        self._guards: dict[Stop, Operand] = {}
        self._lower(lines, (), 1)
        self._code.append(Stop(at=len(self._code)))
        self.stops = [each for each in self._code if isinstance(each, Stop)]
        nothing = Facts.of(lines)
        for stop in self.stops[:-1]:
            stop.facts = nothing.given(stop.tests, self._lines_before(stop))
            stop.route = [*stop.facts.steps(), *self._route(stop.at + 1, stop.facts.given(()))]

    def _lower(self, lines: Statements, tests: tuple[Operand, ...], guard: Operand) -> None:
        code = self._code
        for line in lines:
            if isinstance(line, Branch):
                self._lower(line.lines, (*tests, line.test), line.test)
            elif isinstance(line, Loop):
                top = Stop(line, None, tests, len(code) + 1)
                code += [_Enter(top, guard), top]
                self._lower(line.head, tests, 1)
                code.append(_Test(top))
                self._lower(line.body, (*tests, line.test), 1)
                code.append(_Again(top))
                top.after = len(code)
            elif line.op in (Op.roll, Op.decide):
                code.append(stop := Stop(None, line, tests, len(code)))
                self._guards[stop] = guard
            else:
                code.append(line)

    def _lines_before(self, stop: Stop) -> Iterator[Line]:
        return (each for each in self._code[: stop.at] if isinstance(each, Line))

    def _route(self, at: int, facts: Facts) -> Route:
        route: Route = []
        while True:
            self._budget.spend(_STEP)
            code, at = self._code[at], at + 1
            if isinstance(code, Line):
                route.append(facts.folded(code))
            elif isinstance(code, _Again):
                return [*route, Arrive(code.top, [(x, x.next) for x in _loop(code.top).carried])]
            elif isinstance(code, _Test):
                loop = _loop(code.top)
                if (test := facts.value(loop.test)) != 0:
                    turn = self._route(at, facts.given([loop.test]))
                    if test == 1 and loop.most is None:
                        return route + turn
                    route.append(
                        Fork(test, turn, None if loop.most is None else (loop.turn, loop.most))
                    )
                route += [facts.same(each.result, each.name) for each in loop.carried]
                at = code.top.after
            else:
                arrive, guard, instead = self._entrance(code)
                if (test := facts.value(guard)) == 1:
                    return [*route, arrive]
                if test != 0:
                    route += [Fork(test, [arrive]), *facts.learn(str(test), 0)]
                route += [facts.same(name, source) for name, source in instead]
                at = arrive.stop.after or at

    def _entrance(self, code: Stop | _Enter) -> tuple[Arrive, Operand, list[tuple[str, Operand]]]:
        """How play gets to a stop, when it does, and what stands in for its results otherwise."""
        if isinstance(code, Stop):
            unset = code.line.sets if code.line else ()
            lowest: Any = [(name, self._ranges.of(name)[0]) for name in unset]
            return Arrive(code), self._guards.get(code, 1), lowest
        carried = _loop(code.top).carried
        arrive = Arrive(code.top, [(each, each.start) for each in carried])
        return arrive, code.guard, [(each.result, each.start) for each in carried]

    def pass_the_tops(self) -> None:
        """Where turns need not be counted, most stops at the top of a loop only add states."""
        routes = {stop: _passing(stop.route, _TOPS_PASSED) for stop in self.stops}
        for stop, route in routes.items():
            stop.route = route

    def find_needs(self, wanted: Mapping[Stop, Collection[str]]) -> None:
        """What each stop needs, beside what is wanted there."""
        for stop in self.stops:
            stop.needed = set(wanted.get(stop, ()))
        size = -1
        while size < (size := sum(len(stop.needed) for stop in self.stops)):
            for stop in reversed(self.stops[:-1]):
                stop.needed |= _trimmed(stop.opening, _after_opening(stop))[1]

    def settle(self, wanted: Mapping[Stop, Collection[str]]) -> None:
        """Trim the routes to what is needed."""
        self.find_needs(wanted)
        for stop in self.stops[:-1]:
            stop.opening = _trimmed(stop.opening, _after_opening(stop))[0]
            stop.route = _trimmed(stop.route)[0]


def _loop(top: Stop) -> Loop:
    assert top.loop
    return top.loop


def _passing(route: Route, tops: int) -> Route:
    found: Route = []
    for step in route:
        if isinstance(step, Arrive) and step.stop.loop and tops:
            found += [HandOn(step.moves), *_passing(step.stop.route, tops - 1)]
        elif isinstance(step, Fork):
            found.append(Fork(step.test, _passing(step.route, tops), step.limit))
        else:
            found.append(step)
    return found


def _after_opening(stop: Stop) -> set[str]:
    needed = _trimmed(stop.route)[1]
    return needed - {stop.line.target} | set(stop.line.reads) if stop.line else needed


def _trimmed(route: Sequence[Any], after: Collection[str] = ()) -> tuple[list[Any], set[str]]:
    """The steps that matter, and the values that they need from before."""
    kept, live = [], set(after)
    for step in reversed(route):
        if isinstance(step, Arrive):
            live = set(names_in(step.sources().values()))
        elif isinstance(step, Fork):
            other, taken_with = _trimmed(step.route)
            step = Fork(step.test, other, step.limit, taken_with, set(live))
            live |= taken_with | set(names_in([step.test, *(step.limit or ())]))
        elif isinstance(step, HandOn):
            step = HandOn([(each, source) for each, source in step.moves if each.name in live])
            live -= {each.name for each, _ in step.moves}
            live.update(names_in(source for _, source in step.moves))
        elif step.target in live:
            live.remove(step.target)
            live.update(step.reads)
        else:
            continue
        kept.append(step)
    return kept[::-1], live
