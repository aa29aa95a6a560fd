"""Play as a Markov chain: the states that it can reach, and the moves between them.

A state is a stop, with the values that are still needed there.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from oddsmith.sim.evaluate.facts import Same
from oddsmith.sim.evaluate.ranges import Known, Ranges, array_of, row_of
from oddsmith.sim.evaluate.routes import Arrive, Fork, HandOn, Route, Routes, Stop
from oddsmith.sim.evaluate.states import Budget, StateIndex, States, rolled
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.graph.program import Carry, Line, Loop

ORIGIN = "origin"  # which start a state came from, where that must be known at the end
MOST = "most"

_WAVE = 20_000  # the work of setting out from a stop at all
_MOVE = 5


class Moves(NamedTuple):
    """From some states of one stop to those of another."""

    source: Array
    target: Array
    chance: Array
    added: Array | None  # by the totals that are cashed in on arrival


class Chain:
    """Its stops have their routes, and know what they need."""

    def __init__(self, stops: Sequence[Stop], ranges: Ranges, budget: Budget) -> None:
        self.stops, self._ranges, self.budget = stops, ranges, budget
        for stop in stops:
            stop.index = StateIndex(sorted(stop.needed - stop.weights.keys()), budget)
        self.moves: dict[Stop, dict[Stop, list[Moves]]] = defaultdict(partial(defaultdict, list))

    @property
    def size(self) -> int:
        return sum(stop.index.size for stop in self.stops)

    @property
    def closed(self) -> bool:
        return all(stop.explored == stop.index.size for stop in self.stops[:-1])

    def explore(self) -> None:
        """Find the moves of each state that has none yet, at one stop after another."""
        for stop in self.stops[:-1]:
            first, size = stop.explored, stop.index.size - stop.explored
            if not size:
                continue
            stop.explored, known = stop.index.size, stop.index.states(first)
            known |= {name: array_of(rest, known, size) for name, rest in stop.at_rest.items()}
            for step in stop.opening:
                self._work_out(step, known, size)
            source = np.arange(first, first + size, dtype=np.int32)
            known, source, chance = self._each_way(stop, stop.line, known, source)
            self.budget.spend(_WAVE + _MOVE * len(source), self.size)
            self._follow(stop, stop.route, known, source, chance)

    def _each_way(
        self, stop: Stop, roll: Line | None, known: Known, source: Array
    ) -> tuple[Known, Array, Array]:
        if roll is None:
            return known, source, np.ones(len(source))
        table = self._ranges.table(roll)
        self.budget.spend(0, len(source) * len(table.distinct[0]))
        rows, results, chance = rolled(table, row_of(roll.args, table.cases, known), len(source))
        known = {name: values.take(rows) for name, values in known.items()}
        return known | {roll.target: results}, source.take(rows), chance

    def _follow(self, stop: Stop, route: Route, known: Known, source: Array, chance: Array) -> None:
        for step in route:
            size = len(source)
            if isinstance(step, Line | Same):
                self._work_out(step, known, size)
            elif isinstance(step, HandOn):
                known |= self._ranges.carry(step.moves, known, size)
            elif isinstance(step, Arrive):
                target, added = self._arrive(step, known, size)
                self.moves[stop][step.stop].append(Moves(source, target, chance, added))
            elif (taken := _taken(step, known, size)).all():
                return self._follow(stop, step.route, known, source, chance)
            elif taken.any():
                on, rest = np.flatnonzero(taken), np.flatnonzero(~taken)
                some = {name: known[name].take(on) for name in step.taken_with}
                self._follow(stop, step.route, some, source.take(on), chance.take(on))
                known = {name: known[name].take(rest) for name in step.passed_with}
                source, chance = source.take(rest), chance.take(rest)

    def _work_out(self, step: Line | Same, known: Known, size: int) -> None:
        if isinstance(step, Same):
            known[step.target] = array_of(step.source, known, size)
        else:
            known[step.target] = self._ranges.compute[step.target](known)
            self.budget.spend(300 + size // 16)

    def _arrive(self, arrive: Arrive, known: Known, size: int) -> tuple[Array, Array | None]:
        stop, added = arrive.stop, None
        if stop.weights:
            sources = arrive.sources()
            added = self._cashed(stop, {x: array_of(sources[x], known, size) for x in stop.weights})
        if moves := [move for move in arrive.moves if move[0].name in stop.index.names]:
            known = known | self._ranges.carry(moves, known, size)
        return stop.index.numbers(known, size), added

    def _cashed(self, stop: Stop, totals: Known) -> Array:
        raise NotImplementedError


def _taken(fork: Fork, known: Known, size: int) -> Array:
    taken = array_of(fork.test, known, size).astype(bool)
    if fork.limit:
        turn, most = (array_of(each, known, size) for each in fork.limit)
        taken &= turn < most
    return taken


class LoopChain(Chain):
    """One loop. `total` is the carried value that is only added to, if one is wanted: each turn
    starts it at 0. With `counts_turns`, the turns stay out of the states too."""

    def __init__(
        self, loop: Loop, total: Carry | None, counts_turns: bool, ranges: Ranges, budget: Budget
    ) -> None:
        self.loop, self.total, self.counts_turns = loop, total, counts_turns
        self.carried = [
            each
            for each in loop.carried
            if each is not total and not (counts_turns and each.name == loop.turn)
        ]
        routes = Routes((replace(loop, most=None) if counts_turns else loop,), ranges, budget)
        _, top, *_, end = routes.stops
        at_the_top = {ORIGIN}
        if counts_turns and loop.most is not None:
            at_the_top |= {MOST, *(each.name for each in self.carried)}
        if total:
            ranges.carry([(total, 0)], {}, 1)
            at_the_top.add(total.name)
            top.weights, top.at_rest = {total.name: Fraction(1)}, {total.name: 0}
        routes.settle({top: at_the_top, end: {ORIGIN, *(each.result for each in self.carried)}})
        super().__init__(routes.stops[1:], ranges, budget)

    def start(self, states: States) -> Array:
        """The number of each starting state. They hold what the loop reads, and their origin."""
        size, known = len(states), dict(states.known)
        known |= self._ranges.carry([(each, each.start) for each in self.carried], known, size)
        if self.loop.most is not None:
            known[MOST] = array_of(self.loop.most, known, size)
        return self.stops[0].index.numbers(known, size)

    def _cashed(self, stop: Stop, totals: Known) -> Array:
        (added,) = totals.values()
        return added
