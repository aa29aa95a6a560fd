"""The sampler: every trial draws its own rolls, a cache-sized batch at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.enumerator import TooManyStatesError, check_faults
from oddsmith.sim.narrowing import narrowed
from oddsmith.sim.plan import Plan, values_of
from oddsmith.sim.roller import Roller
from oddsmith.sim.shortcuts import Shortcuts
from oddsmith.sim.steps import Array, Step
from oddsmith.sim.tally import Tally, combined, count_step, count_values

BATCH = 1 << 18

# Once glibc has freed a block this large, it stops handing each batch's memory back to the system.
np.empty(30 << 20, np.uint8)


class Sampler:
    """A plan made ready to sample. Threads can share one."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._short = plan, Shortcuts(plan)
        self._roller = Roller(self._short)

    @classmethod
    def checked(cls, plan: Plan) -> "Sampler":
        """A rare fault could slip past the trials, so rule it out exactly where that is cheap."""
        with suppress(TooManyStatesError):
            check_faults(plan, limits.CHEAP_WORK)
            plan = Plan(plan.outcomes) if plan.faults else plan
        return cls(narrowed(plan))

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
            known = self._roller.play(f"{seed}/{first}", size)
            for fault, happens in self.plan.faults:
                if isinstance(happens, Step) and known[happens].any():
                    raise fault.error()
            yield known, size
