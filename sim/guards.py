"""Finds the steps that matter only in some trials, such as a round of a fight that may be over."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.sim.steps import Array, Operation, Step, Term, bounds, either


class Guard(NamedTuple):
    test: Step
    answer: int

    def met(self, known: Mapping[Step, Array]) -> Array:
        return np.equal(known[self.test], self.answer)


def guards(
    steps: Sequence[Step], wanted: Iterable[Term], stand_ins: Mapping[Step, Step] = {}
) -> dict[Step, Guard | None]:
    """For each step, the outermost earlier test without which nothing reads it."""
    place = {step: at for at, step in enumerate(steps)}
    found: dict[Step, Guard | None] = {term: None for term in wanted if isinstance(term, Step)}
    for step in reversed(steps):
        for source, own in _readings(stand_ins.get(step, step)):
            guard = found[step] or own
            in_time = guard and place[guard.test] < place[source]
            found[source] = guard if in_time and found.get(source, guard) == guard else None
    return found


def _readings(step: Step) -> Iterator[tuple[Step, Guard | None]]:
    """What a step reads, and when."""
    when: list[Guard | None] = [None] * len(step.args)
    match step:
        case Operation(args=(Step() as test, _, _)) if step.function is either:
            when = [None, Guard(test, 1), Guard(test, 0)]
        case Operation(args=(Step() as a, Step() as b)) if step.function is np.multiply:
            when = [Guard(other, 1) if bounds(other) == (0, 1) else None for other in (b, a)]
    return ((x, guard) for x, guard in zip(step.args, when, strict=True) if isinstance(x, Step))
