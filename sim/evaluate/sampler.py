"""The sampler: every trial draws its own rolls, a cache-sized batch at a time."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import TooManyStatesError
from oddsmith.sim.evaluate.batch import Batch, Stretch, Tools
from oddsmith.sim.evaluate.enumerator import Enumerator
from oddsmith.sim.evaluate.luck import Luck
from oddsmith.sim.evaluate.ranges import Known, Ranges, values_of
from oddsmith.sim.evaluate.tally import Tally, combined, count_values, count_whole
from oddsmith.sim.graph.passes import counted_early, fused, pruned
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.graph.program import Program, names_in

BATCH = 1 << 18

# Once glibc has freed a block this large, it stops handing each batch's memory back to the system.
np.empty(30 << 20, np.uint8)


class Sampler:
    """A program made ready to sample. Threads can share one."""

    def __init__(self, program: Program, trials: int) -> None:
        self.program, self._trials = program, trials
        self._early = counted_early(program.lines, program.outcomes)
        wanted = [happens for _, happens in program.faults]
        for name, outcome in program.outcomes.items():
            wanted += [self._early[name][0]] if name in self._early else names_in(outcome)
        self._stretch = Stretch(fused(pruned(program.lines, wanted), wanted), wanted)
        self._ranges = Ranges(program.lines)
        self._tools = Tools(trials)

    @classmethod
    def checked(cls, program: Program, trials: int) -> "Sampler":
        """A rare fault could slip past the trials, so rule it out exactly where that is cheap."""
        with suppress(TooManyStatesError):
            if program.faults:
                work = limits.CHEAP_WORK // (20 if program.has_loops else 1)
                Enumerator(program, work).check_faults()
                program = replace(program, faults=())
        return cls(program, trials)

    def __reduce__(self) -> tuple[Any, ...]:
        """The tools are quicker to rebuild than to send."""
        return Sampler, (self.program, self._trials)

    def tallies(self, seed: int, trials: range) -> dict[str, Tally]:
        """`trials` starts on a batch's first trial."""
        found: dict[str, list[Tally]] = defaultdict(list)
        counted = {early for early, _ in self._early.values()}
        for known, size, ranges in self._batches(seed, trials):
            counts = {name: count_whole(known[name], *ranges.of(name)) for name in counted}
            for name, outcome in self.program.outcomes.items():
                if name in self._early:
                    values, times = counts[self._early[name][0]]
                    found[name].append(Tally(self._derived(name, values, ranges), times))
                else:
                    found[name].append(count_values(values_of(outcome, known, size)))
        return {name: combined(parts) for name, parts in found.items()}

    def tallies_by(self, seed: int, trials: range, cell: str, cells: int) -> list[dict[str, Tally]]:
        found = self.each_trial(seed, trials)
        order = np.argsort(found[cell], kind="stable")
        groups = np.split(order, np.searchsorted(found[cell][order], range(1, cells)))
        return [
            {name: Tally(*np.unique(x[group], return_counts=True)) for name, x in found.items()}
            for group in groups
        ]

    def each_trial(self, seed: int, trials: range) -> dict[str, Array]:
        found = defaultdict(list)
        for known, size, ranges in self._batches(seed, trials):
            for name, outcome in self.program.outcomes.items():
                if name in self._early:
                    found[name].append(self._derived(name, known[self._early[name][0]], ranges))
                else:
                    found[name].append(values_of(outcome, known, size))
        return {name: np.concatenate(parts) for name, parts in found.items()}

    def _derived(self, name: str, values: Array, ranges: Ranges) -> Array:
        early, lines = self._early[name]
        known = ranges.follow({early: values}, lines)
        return values_of(self.program.outcomes[name], known, len(values))

    def _batches(self, seed: int, trials: range) -> Iterator[tuple[Known, int, Ranges]]:
        for first in trials[::BATCH]:
            size, batch = min(BATCH, trials.stop - first), Batch(self._ranges, self._tools)
            known = batch.play(self._stretch, {}, Luck(f"{seed}/{first}", size))
            self._ranges = batch.ranges  # the next batch will need as much room
            for fault, happens in self.program.faults:
                if known[happens].any():
                    raise fault.error()
            yield known, size, batch.ranges
