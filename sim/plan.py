"""A plan: everything that one play of a rule recorded, ready to go to any worker."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain

import numpy as np

from oddsmith.sim.number import Fault, Number
from oddsmith.sim.steps import Array, Step, Term, lineage


class Plan:
    def __init__(
        self, outcomes: Mapping[str, Number], faults: Iterable[tuple[Fault, Term]] = ()
    ) -> None:
        faults = list(dict.fromkeys(chain(faults, *(x.faults.items() for x in outcomes.values()))))
        wanted = [term for value in outcomes.values() for term in (value.top, value.bottom)]
        wanted += [happens for _, happens in faults]
        # Pickle takes attributes in order. With the steps first, it never recurses down a chain.
        self.steps = lineage(wanted)
        self.faults = faults
        # Without their faults, so that a plan of these is one that looks for none.
        self.outcomes = {name: Number(value.top, value.bottom) for name, value in outcomes.items()}
        for fault, happens in faults:
            if happens == 1:
                raise fault.error()

    def with_terms(self, new: Callable[[Term], Term]) -> "Plan":
        outcomes = {name: Number(new(x.top), new(x.bottom)) for name, x in self.outcomes.items()}
        return Plan(outcomes, [(fault, new(happens)) for fault, happens in self.faults])


def values_of(outcome: Number, known: Mapping[Step, Array], size: int) -> Array:
    """An outcome's value in each of `size` trials or states."""
    top, bottom = (known[t] if isinstance(t, Step) else t for t in (outcome.top, outcome.bottom))
    values = np.asarray(top if outcome.bottom == 1 else top / bottom)
    return np.broadcast_to(values.astype(float) if values.dtype == object else values, size)
