"""Finds the values that only add to the outcome, such as the turns taken so far.

No choice can turn on such a total, so it stays out of a game's states.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from oddsmith.sim.evaluate.facts import Same
from oddsmith.sim.evaluate.routes import Arrive, Fork, HandOn, Route, Stop
from oddsmith.sim.graph.primitives import Op
from oddsmith.sim.graph.program import Line, Operand, names_in

Slopes: TypeAlias = dict[str, int]  # how much a value gains for each 1 more in those of a stop
Total: TypeAlias = tuple[Stop, str]


class _Arrival(NamedTuple):
    stop: Stop
    slopes: dict[str, Slopes]  # of each value that it needs


def weigh(stops: Sequence[Stop]) -> None:
    """Give each stop its `weights`. The end has its own already."""
    arrivals, ruled_out = {}, set[Total]()
    for stop in stops[:-1]:
        tracer = _Tracer({name: {name: 1} for name in stop.needed}, {}, set())
        arrivals[stop] = list(
            tracer.along([*stop.opening, *filter(None, [stop.line]), *stop.route])
        )
        ruled_out |= {(stop, name) for name in tracer.read}
    while True:
        weights = _spread(arrivals, ruled_out, stops[-1])
        every = {(stop, name) for stop in arrivals for name in stop.needed}
        wrong = every - weights.keys() - ruled_out
        for (stop, name), weight in weights.items():
            if any(_weight(name, each, weights) != weight for each in arrivals.get(stop, ())):
                wrong.add((stop, name))
        if not wrong:
            break
        ruled_out |= wrong
    for (stop, name), weight in weights.items():
        stop.weights[name] = weight


def _spread(
    arrivals: dict[Stop, list[_Arrival]], ruled_out: set[Total], end: Stop
) -> dict[Total, Fraction]:
    """Back from the end, each value takes the weight that any one of its ways on gives it."""
    weights, size = {(end, name): weight for name, weight in end.weights.items()}, -1
    while size < (size := len(weights)):
        for stop in reversed(arrivals):
            for name in stop.needed:
                if (stop, name) not in weights and (stop, name) not in ruled_out:
                    found = (_weight(name, each, weights) for each in arrivals[stop])
                    if weight := next(filter(None, found), None):
                        weights[stop, name] = weight
    return weights


def _weight(name: str, arrival: _Arrival, weights: dict[Total, Fraction]) -> Fraction | None:
    """None if it reaches a value that is no total."""
    weight = Fraction(0)
    for target, slopes in arrival.slopes.items():
        if name in slopes:
            if (arrival.stop, target) not in weights:
                return None
            weight += slopes[name] * weights[arrival.stop, target]
    return weight


class _Tracer(NamedTuple):
    slopes: dict[str, Slopes]
    numbers: dict[str, int]  # values that are known
    read: set[str]  # those of the stop that are put to any use but adding

    def along(self, route: Route) -> Iterator[_Arrival]:
        for step in route:
            if isinstance(step, Arrive):
                yield _Arrival(step.stop, {x: self._of(at) for x, at in step.sources().items()})
            elif isinstance(step, Fork):
                self._look_at([step.test, *(step.limit or ())])
                yield from _Tracer(dict(self.slopes), dict(self.numbers), self.read).along(
                    step.route
                )
            elif isinstance(step, HandOn):
                self.slopes.update({each.name: self._of(source) for each, source in step.moves})
                self.numbers.clear()
            elif isinstance(step, Same):
                self.slopes[step.target] = self._of(step.source)
                if isinstance(step.source, int):
                    self.numbers[step.target] = step.source
            else:
                self.slopes[step.target] = self._after(step)

    def _of(self, operand: Operand) -> Slopes:
        return self.slopes.get(operand, {}) if isinstance(operand, str) else {}

    def _look_at(self, operands: Sequence[Operand]) -> None:
        for name in names_in(operands):
            self.read.update(self._of(name))

    def _after(self, line: Line) -> Slopes:
        args = tuple(self.numbers.get(x, x) if isinstance(x, str) else x for x in line.args)
        match line.op, args:
            case Op.add | Op.subtract, (a, b):
                return _sum(self._of(a), self._of(b), 1 if line.op is Op.add else -1)
            case Op.multiply, (int() as times, value) | (value, int() as times):
                return _sum({}, self._of(value), times)
            case Op.choose, (test, yes, no):
                self._look_at([test])
                self.read.update(_sum(self._of(yes), self._of(no), -1))
                return self._of(yes)
        self._look_at(args)
        return {}


def _sum(one: Slopes, other: Slopes, times: int) -> Slopes:
    both = {name: one.get(name, 0) + times * other.get(name, 0) for name in (*one, *other)}
    return {name: slope for name, slope in both.items() if slope}
