"""Plays one batch of trials, leaving each out of the steps that it has no need of."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from oddsmith.sim.drawing import Cells, Luck
from oddsmith.sim.guards import Guard, guards
from oddsmith.sim.rolls import Roll
from oddsmith.sim.shortcuts import Shortcuts
from oddsmith.sim.steps import Array, Operation, Step, last_uses

# Costs for one trial, counted in simple operations.
_ROLL = 10
_PICKING_OUT = 300


class _Stretch(NamedTuple):
    """Steps in a row that have one guard."""

    steps: Sequence[Step]
    guard: Guard | None
    work: int
    reads: set[Step]  # from earlier stretches
    spends: set[Step]


class Roller:
    def __init__(self, short: Shortcuts) -> None:
        self._rolls = short.rolls
        self._spent = last_uses(short.steps, short.wanted, short.rolls)
        self._cells = dict(_cells(short.rolls))
        guarded = groupby(short.steps, guards(short.steps, short.wanted, short.rolls).get)
        self._stretches = [self._stretch(list(steps), guard) for guard, steps in guarded]

    def _stretch(self, steps: list[Step], guard: Guard | None) -> _Stretch:
        work = sum(_ROLL if step in self._rolls else 1 for step in steps)
        reads = {source for step in steps for source in self._rolls.get(step, step).sources}
        spends = {source for step in steps for source in self._spent[step]}
        return _Stretch(steps, guard if work >= _ROLL else None, work, reads - set(steps), spends)

    def play(self, batch: str, size: int) -> Mapping[Step, Array]:
        known: dict[Step, Array] = {}
        for stretch in self._stretches:
            guard = stretch.guard
            met = guard.met(known) if guard and guard.test in known else None
            share = 1 if met is None else np.count_nonzero(met) / size
            if met is not None and share < min(stretch.work / _PICKING_OUT, 1 / 2):
                self._take_for_some(stretch, known, Luck(batch, size), met.nonzero()[0])
            else:
                self._take(stretch.steps, known, Luck(batch, size))
        return known

    def _take(self, steps: Sequence[Step], known: dict[Step, Array], luck: Luck) -> None:
        for step in steps:
            if roll := self._rolls.get(step):
                row = known[roll.sources[0]] if roll.sources else None
                own = luck._replace(stream=f"{luck.stream}/{roll.name}")
                known[step] = self._cells[step].draw(own, row)
            elif isinstance(step, Operation):
                known[step] = step.compute(known)
            for source in self._spent[step]:
                del known[source]

    def _take_for_some(
        self, stretch: _Stretch, known: dict[Step, Array], luck: Luck, only: Array
    ) -> None:
        some = {step: known[step][only] for step in stretch.reads}
        if only.size:
            self._take(stretch.steps, some, luck._replace(only=only))
        for step in stretch.reads & stretch.spends:
            del known[step]
        for step in set(stretch.steps) - stretch.spends:
            known[step] = np.full(luck.size, step.low, step.dtype)
            known[step][only] = some.get(step, 0)


def _cells(rolls: Mapping[Step, Roll]) -> Iterator[tuple[Step, Cells]]:
    # Repeated rounds make the same roll many times, and can share its cells.
    made: dict[Hashable, Cells] = {}
    for step, roll in rolls.items():
        results, chances = roll.table.results, roll.table.chances
        if (key := (id(chances), results.dtype, results.tobytes())) not in made:
            made[key] = Cells(results, chances)
        yield step, made[key]
