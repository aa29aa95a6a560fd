"""The enumerator: every way that the dice can fall, with its chance.

Results that do not depend on each other are held apart until a step needs both. A result is
forgotten after its last use, and the states that then look alike are merged. That is what keeps
long chains and repeated rounds small.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.number import Number
from oddsmith.sim.plan import Plan, values_of
from oddsmith.sim.rolls import Roll
from oddsmith.sim.steps import Array, Axis, Operation, Step, Term, last_uses, lineage


class TooManyStatesError(TooLargeError):
    """The exact answer is out of reach, but sampling is not."""


class Spread(NamedTuple):
    """An outcome's values and chances, at each position of the axes that it depends on."""

    positions: Mapping[str, Array]
    values: Array
    chances: Array


@dataclass(eq=False)
class _States:
    known: dict[Step, Array]
    chances: Array
    may_repeat: bool = False

    def merged(self) -> "_States":
        if not self.may_repeat:
            return self
        group, size = _groups(self.known, len(self.chances))
        chances = np.bincount(group, self.chances, size)
        member = np.empty(size, np.intp)
        member[group] = np.arange(len(group))
        member = member[possible := chances > 0]
        return _States({step: at[member] for step, at in self.known.items()}, chances[possible])


def _groups(known: Mapping[Step, Array], states: int) -> tuple[Array, int]:
    """Number the states so that equal ones share a number, and say how high numbers go."""

    def renumbered(values: Array) -> tuple[Array, int]:
        distinct, position = np.unique(values, return_inverse=True)
        return position, len(distinct)

    group, size = np.zeros(states, np.intp), 1
    for step, values in known.items():
        span = step.high - step.low + 1
        if span > 2**31 or values.dtype == object:
            values, span = renumbered(values)
        else:
            values = np.subtract(values, step.low, dtype=np.intp)
        if size * span > 2**62:
            group, size = renumbered(group)
        group *= span
        group += values
        size *= span
    return (group, size) if size <= 8 * states + 4096 else renumbered(group)


class _Enumeration:
    def __init__(self, work: int) -> None:
        self.work_left = work

    def of(self, wanted: Iterable[Term]) -> _States:
        steps = lineage(wanted)
        keep = [*wanted, *(step for step in steps if isinstance(step, Axis))]
        spent = last_uses(steps, keep)
        home: dict[Step, _States] = {}
        for step in steps:
            states = self._joined(home[source] for source in step.sources)
            if isinstance(step, Operation):
                self._spend(len(states.chances))
                states.known[step] = step.compute(states.known)
            elif isinstance(step, Roll):
                states = self._rolled(states.merged(), step)
            else:
                states = _States({step: np.arange(step.high + 1)}, np.ones(step.high + 1))
            for source in spent[step]:
                del states.known[source], home[source]
                states.may_repeat = True
            home.update(dict.fromkeys(states.known, states))
        return self._joined(home.values()).merged()

    def _spend(self, states: int) -> None:
        self.work_left -= states
        if states > limits.EXACT_STATES or self.work_left < 0:
            raise TooManyStatesError(
                "there are too many ways for these dice to fall to count them all. Sample instead"
            )

    def _joined(self, parts: Iterable[_States]) -> _States:
        distinct = list(dict.fromkeys(parts)) or [_States({}, np.ones(1))]
        return reduce(self._pairs, distinct)

    def _pairs(self, a: _States, b: _States) -> _States:
        a, b = a.merged(), b.merged()
        self._spend(len(a.chances) * len(b.chances))
        known = {step: values.repeat(len(b.chances)) for step, values in a.known.items()}
        known |= {step: np.tile(values, len(a.chances)) for step, values in b.known.items()}
        return _States(known, np.outer(a.chances, b.chances).ravel())

    def _rolled(self, states: _States, roll: Roll) -> _States:
        self._spend(len(states.chances) * len(roll.table.results))
        odds = roll.table.chances
        chances = (odds[states.known[roll.sources[0]]] if roll.sources else odds).T * states.chances
        possible = chances.T > 0
        branches = possible.sum(axis=1)
        known = {step: values.repeat(branches) for step, values in states.known.items()}
        results = np.broadcast_to(roll.table.results.astype(roll.dtype), possible.shape)
        return _States({**known, roll: results[possible]}, chances.T[possible])


def check_faults(plan: Plan, work: int) -> None:
    """Raise the first fault that can really happen."""
    for fault, happens in plan.faults:
        if isinstance(happens, Step) and _Enumeration(work).of([happens]).known[happens].any():
            raise fault.error()


def enumerate_outcomes(plan: Plan, work: int) -> dict[str, Spread]:
    """Each outcome is weighed only by the rolls that it depends on."""
    check_faults(plan, work)
    return {name: _spread(outcome, work) for name, outcome in plan.outcomes.items()}


def _spread(outcome: Number, work: int) -> Spread:
    states = _Enumeration(work).of([outcome.top, outcome.bottom])
    positions = {step.name: at for step, at in states.known.items() if isinstance(step, Axis)}
    values = values_of(outcome, states.known, len(states.chances))
    return Spread(positions, values.astype(float), states.chances)
