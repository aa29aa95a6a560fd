"""The enumerator: every way that the dice can fall, with its chance.

Results that do not depend on each other are held apart until a step needs both. A result is
forgotten after its last use, and the states that then look alike are merged. That is what keeps
long chains and repeated rounds small.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.guards import Guard, guards
from oddsmith.sim.number import Number
from oddsmith.sim.plan import Plan, values_of
from oddsmith.sim.rolls import Roll
from oddsmith.sim.shortcuts import Families
from oddsmith.sim.steps import Array, Axis, Operation, Step, Term, last_uses, lineage

_WORTH_SPARING = 4_000  # states


class TooManyStatesError(TooLargeError):
    """The exact answer is out of reach, but sampling is not."""


class Spread(NamedTuple):
    """An outcome's values and chances, at each position of the axes that it depends on."""

    positions: Mapping[int, Array]
    values: Array
    chances: Array
    effort: int  # about how many nanoseconds it took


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

    def only(self, chosen: Array) -> "_States":
        return _States({step: at[chosen] for step, at in self.known.items()}, self.chances[chosen])

    def followed_by(self, idle: "_States") -> "_States":
        """The idle states never read what they lack, so any value will do for it."""
        known = {
            step: np.append(at, idle.known.get(step, np.full(len(idle.chances), at[0])))
            for step, at in self.known.items()
        }
        return _States(known, np.append(self.chances, idle.chances))


def _groups(known: Mapping[Step, Array], states: int) -> tuple[Array, int]:
    """Number the states so that equal ones share a number, and say how high numbers go."""

    def renumbered(values: Array) -> tuple[Array, int]:
        distinct, position = np.unique(values, return_inverse=True)
        return position, len(distinct)

    group, size = np.zeros(states, np.intp), 1
    for step, values in known.items():
        low, high = step.low, step.high
        if high - low > 32:  # after many rounds, bounds are far wider than what happens
            low, high = int(values.min()), int(values.max())
        span = high - low + 1
        if span > 2**31 or values.dtype == object:
            values, span = renumbered(values)
        else:
            values = np.subtract(values, low, dtype=np.intp)
        if size * span > 2**62:
            group, size = renumbered(group)
        group *= span
        group += values
        size *= span
    return (group, size) if size <= 8 * states + 4096 else renumbered(group)


class _Enumeration:
    def __init__(self, wanted: list[Term], work: int) -> None:
        steps, self.work_left = lineage(wanted), work
        self.keep = [*wanted, *(step for step in steps if isinstance(step, Axis))]
        self.steps, self.rolls = Families(steps).fused(steps, wanted)

    @cached_property
    def guards(self) -> Mapping[Step, Guard | None]:
        return guards(self.steps, self.keep, self.rolls)

    def states(self) -> _States:
        spent = last_uses(self.steps, self.keep, self.rolls)
        home: dict[Step, _States] = {}
        for step in self.steps:
            states = self._joined(home[source] for source in self.rolls.get(step, step).sources)
            if roll := self.rolls.get(step):
                branch = partial(self._rolled, step, roll)
                states = self._branched(states.merged(), branch, [step], len(roll.table.results))
            elif isinstance(step, Operation):
                self._spend(len(states.chances))
                states.known[step] = step.compute(states.known)
            else:
                states = _States({step: np.arange(step.high + 1)}, np.ones(step.high + 1))
            for source in spent[step]:
                self._forget(states, source)
                del home[source]
            home.update(dict.fromkeys(states.known, states))
        return self._joined(home.values()).merged()

    def _forget(self, states: _States, spent: Step) -> None:
        """With a test go the results that it guards, in the states that fail it."""
        if len(states.chances) > _WORTH_SPARING:
            for step, values in states.known.items():
                if (guard := self.guards[step]) and guard.test is spent:
                    states.known[step] = np.where(guard.met(states.known), values, values.min())
        del states.known[spent]
        states.may_repeat = True

    def _spend(self, states: int) -> None:
        self.work_left -= states
        if states > limits.EXACT_STATES or self.work_left < 0:
            raise TooManyStatesError(
                "there are too many ways for these dice to fall to count them all. Sample instead"
            )

    def _joined(self, parts: Iterable[_States]) -> _States:
        distinct = list(dict.fromkeys(parts)) or [_States({}, np.ones(1))]
        return reduce(self._with, distinct)

    def _with(self, a: _States, b: _States) -> _States:
        few, many = sorted((a.merged(), b.merged()), key=lambda states: len(states.chances))
        return self._branched(many, partial(self._pairs, few), few.known, len(few.chances))

    def _branched(
        self, states: _States, branch: Callable[[_States], _States], new: Iterable[Step], ways: int
    ) -> _States:
        """A state that has no need of the new results, such as a finished fight, stays one."""
        if len(states.chances) * ways > _WORTH_SPARING:
            guard, *others = {self.guards[step] for step in new}
            if guard and not others and guard.test in states.known:
                met = guard.met(states.known)
                met[0] = True  # one state must branch, to lend the others its values
                return branch(states.only(met)).followed_by(states.only(~met))
        return branch(states)

    def _pairs(self, b: _States, a: _States) -> _States:
        self._spend(len(a.chances) * len(b.chances))
        known = {step: values.repeat(len(b.chances)) for step, values in a.known.items()}
        known |= {step: np.tile(values, len(a.chances)) for step, values in b.known.items()}
        return _States(known, np.outer(a.chances, b.chances).ravel())

    def _rolled(self, step: Step, roll: Roll, states: _States) -> _States:
        results, odds = roll.table.distinct
        self._spend(len(states.chances) * len(results))
        chances = (odds[states.known[roll.sources[0]]] if roll.sources else odds).T * states.chances
        state, result = np.nonzero(chances.T)
        known = {each: values[state] for each, values in states.known.items()}
        return _States({**known, step: results[result]}, chances[result, state])


def check_faults(plan: Plan, work: int) -> None:
    """Raise the first fault that can really happen."""
    for fault, happens in plan.faults:
        if isinstance(happens, Step) and _spread(Number(happens), work).values.any():
            raise fault.error()


def enumerate_outcomes(plan: Plan, work: int) -> dict[str, Spread]:
    """Each outcome is weighed only by the rolls that it depends on."""
    check_faults(plan, work)
    return {name: _spread(outcome, work) for name, outcome in plan.outcomes.items()}


def _spread(outcome: Number, work: int) -> Spread:
    enumeration = _Enumeration([outcome.top, outcome.bottom], work)
    states = enumeration.states()
    effort = 5 * (work - enumeration.work_left) + 20_000 * len(enumeration.steps)
    positions = {step.dimension: at for step, at in states.known.items() if isinstance(step, Axis)}
    values = values_of(outcome, states.known, len(states.chances))
    return Spread(positions, values.astype(float), states.chances, effort + 100 * len(values))
