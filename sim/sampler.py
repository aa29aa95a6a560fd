"""The sampler: every trial draws its own rolls, a cache-sized batch at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.drawing import Cells
from oddsmith.sim.enumerator import TooManyStatesError, check_faults
from oddsmith.sim.plan import Plan, values_of
from oddsmith.sim.shortcuts import Shortcuts
from oddsmith.sim.steps import Array, Operation, Step, last_uses
from oddsmith.sim.tally import Tally, combined, count_step, count_values

BATCH = 1 << 17

# Once glibc has freed a block this large, it stops handing each batch's memory back to the system.
np.empty(30 << 20, np.uint8)


class Sampler:
    """A plan made ready to sample. Threads can share one."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._short = plan, Shortcuts(plan)
        steps, rolls = self._short.steps, self._short.rolls
        self._spent = last_uses(steps, self._short.wanted, rolls)
        # Repeated rounds make the same roll many times, and can share its cells.
        alike: dict[tuple[int, str], Cells] = {}
        self._cells = {}
        for step, roll in rolls.items():
            if (key := (id(roll.table.chances), str(roll.table.results.tolist()))) not in alike:
                alike[key] = Cells(roll.table)
            self._cells[step] = alike[key]

    @classmethod
    def checked(cls, plan: Plan) -> "Sampler":
        """A rare fault could slip past the trials, so rule it out exactly where that is cheap."""
        with suppress(TooManyStatesError):
            check_faults(plan, limits.CHEAP_WORK)
            plan = Plan(plan.outcomes) if plan.faults else plan
        return cls(plan)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sampler, (self.plan,)  # the cells are quicker to rebuild than to send

    def tallies(self, seed: int, trials: range) -> dict[str, Tally]:
        """`trials` starts on a batch's first trial."""
        counted, outcomes = self._short.counted, self.plan.outcomes
        found: dict[Step | str, list[Tally]] = defaultdict(list)
        for known, size in self._batches(seed, trials):
            for step in set(counted.values()):
                found[step].append(count_step(known[step], step))
            for name in outcomes.keys() - counted.keys():
                found[name].append(count_values(values_of(outcomes[name], known, size)))
        for name, step in counted.items():
            values, counts = combined(found[step])
            found[name] = [Tally(self._derived(name, values), counts)]
        return {name: combined(found[name]) for name in outcomes}

    def each_trial(self, seed: int, trials: range) -> dict[str, Array]:
        found = defaultdict(list)
        for known, size in self._batches(seed, trials):
            for name, outcome in self.plan.outcomes.items():
                step = self._short.counted.get(name)
                values = (
                    self._derived(name, known[step]) if step else values_of(outcome, known, size)
                )
                found[name].append(values)
        return {name: np.concatenate(parts) for name, parts in found.items()}

    def _derived(self, name: str, values: Array) -> Array:
        known = self._short.families.follow(self._short.counted[name], values)
        return values_of(self.plan.outcomes[name], known, len(values))

    def _batches(self, seed: int, trials: range) -> Iterator[tuple[Mapping[Step, Array], int]]:
        for first in trials[::BATCH]:
            size = min(BATCH, trials.stop - first)
            known: dict[Step, Array] = {}
            for step in self._short.steps:
                if roll := self._short.rolls.get(step):
                    row = known[roll.sources[0]] if roll.sources else None
                    known[step] = self._cells[step].draw(f"{seed}/{first}/{roll.name}", row, size)
                elif isinstance(step, Operation):
                    known[step] = step.compute(known)
                for source in self._spent[step]:
                    del known[source]
            for fault, happens in self.plan.faults:
                if isinstance(happens, Step) and known[happens].any():
                    raise fault.error()
            yield known, size
