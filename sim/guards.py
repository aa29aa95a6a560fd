"""Finds the steps that matter only in some trials, such as a round of a fight that may be over."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.sim.steps import Array, Operation, Step, Term, bounds, either


class Guard(NamedTuple):
    test: Step
    answer: int

    def met(self, known: Mapping[Step, Array]) -> Array:
        return np.equal(known[self.test], self.answer)

    def loosened(self) -> "Guard | None":
        """Whoever meets "this and that" has met the earlier of the two."""
        if not (self.answer and _product(self.test)):
            return None
        earlier = min(self.test.sources, key=lambda step: step.order)
        return Guard(earlier, 1) if bounds(earlier) == (0, 1) else None


def guards(
    steps: Sequence[Step], wanted: Iterable[Term], stand_ins: Mapping[Step, Step] = {}
) -> dict[Step, Guard | None]:
    """For each step, the outermost earlier test without which nothing reads it."""
    found: dict[Step, Guard | None] = {term: None for term in wanted if isinstance(term, Step)}
    for step in reversed(steps):
        for source, own in _readings(stand_ins.get(step, step)):
            if isinstance(source, Step):
                guard = found[step] or own
                found[source] = _shared(guard, found.get(source, guard), source)
    return found


def _shared(one: Guard | None, other: Guard | None, step: Step) -> Guard | None:
    while one and other and (one != other or one.test.order >= step.order):
        earlier, later = sorted((one, other), key=lambda guard: guard.test.order)
        one, other = earlier, later.loosened()
    return one and other


def _product(step: Step) -> bool:
    return isinstance(step, Operation) and step.function is np.multiply and len(step.sources) == 2


def _readings(step: Step) -> Sequence[tuple[Term, Guard | None]]:
    """What a step reads, and when."""
    if _product(step):
        a, b = step.sources
        return [(x, Guard(y, 1) if bounds(y) == (0, 1) else None) for x, y in ((a, b), (b, a))]
    if isinstance(step, Operation) and step.function is either:
        test, yes, no = step.args
        assert isinstance(test, Step)
        return [(test, None), (yes, Guard(test, 1)), (no, Guard(test, 0))]
    return [(source, None) for source in step.sources]
