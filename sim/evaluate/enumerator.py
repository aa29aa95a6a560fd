"""The enumerator: every way that the dice can fall, with its chance.

Results that do not depend on each other are held apart until a line needs both. A result is
forgotten after its last use, and the states that then look alike are merged. That is what keeps
long chains small.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from oddsmith.sim.evaluate.chain import ORIGIN, LoopChain
from oddsmith.sim.evaluate.ranges import Known, Ranges, array_of, row_of, values_of
from oddsmith.sim.evaluate.states import Budget, States, groups, rolled
from oddsmith.sim.graph.passes import fused, last_uses, only_added_to, pruned, unbranched
from oddsmith.sim.graph.primitives import Array, Op
from oddsmith.sim.graph.program import Line, Loop, Measure, Program, every_statement, names_in


class Spread(NamedTuple):
    """An outcome's values and chances, at each position of the axes that it depends on."""

    positions: Mapping[int, Array]
    values: Array
    chances: Array
    effort: int  # about how many nanoseconds it took


def enumerate_outcomes(program: Program, work: int) -> dict[str, Spread]:
    """Each outcome is weighed only by the rolls that it depends on, with `work` to spend on it."""
    enumerator = Enumerator(program, work)
    checking = enumerator.check_faults()
    spreads = {name: enumerator.spread(outcome) for name, outcome in program.outcomes.items()}
    return {
        name: x._replace(effort=x.effort + checking // len(spreads)) for name, x in spreads.items()
    }


class Enumerator:
    def __init__(self, program: Program, work: int) -> None:
        self._program, self._work = program, work
        self._ranges, self._budget = Ranges(program.lines), Budget(work)
        self._solved: dict[Hashable, States] = {}  # outcomes often ask the same of a loop

    def check_faults(self) -> int:
        """Raise the first fault that can really happen. Otherwise, say what effort it took."""
        if self._program.has_loops and len(self._program.faults) > 1:
            # Each question solves the loops anew, so first ask whether there is any fault at all.
            program, any_fault = _with_any_fault(self._program)
            found = Enumerator(program, self._work).spread(Measure(any_fault, 1, 1))
            if not found.values.any():
                return found.effort
        effort = 0
        for fault, happens in self._program.faults:
            found = self.spread(Measure(happens, 1, 1))
            if found.values.any():
                raise fault.error()
            effort += found.effort
        return effort

    def spread(self, outcome: Measure) -> Spread:
        self._budget = Budget(self._work)
        lines = unbranched(fused(pruned(self._program.lines, outcome), outcome))
        axes = {x.target: x.detail for x in lines if isinstance(x, Line) and x.op is Op.axis}
        home: dict[str, States] = {}
        for line, spent in zip(lines, last_uses(lines, [*names_in(outcome), *axes]), strict=True):
            states = self._joined(home[name] for name in line.reads)
            if isinstance(line, Loop):
                states = self._looped(line, states.merged(), spent)
            elif isinstance(line, Line):
                states = self._after(line, states)
            for name in spent:
                states.known.pop(name, None)
                home.pop(name, None)
                states.may_repeat = True
            home.update(dict.fromkeys(states.known, states))
        states = self._joined(home.values()).merged()
        positions = {axis.dimension: states.known[name] for name, axis in axes.items()}
        values = values_of(outcome, states.known, len(states)).astype(float)
        effort = 5 * self._budget.spent + 20_000 * len(lines) + 100 * len(values)
        return Spread(positions, values, states.chances, effort)

    def _after(self, line: Line, states: States) -> States:
        if line.op is Op.axis:
            return States({line.target: np.arange(line.detail.size)}, np.ones(line.detail.size))
        if line.op is not Op.roll:
            self._budget.spend(len(states))
            states.known[line.target] = self._ranges.compute[line.target](states.known)
            return states
        states, table = states.merged(), self._ranges.table(line)
        self._budget.spend(ways := len(states) * len(table.distinct[0]), ways)
        row = row_of(line.args, table.cases, states.known)
        source, results, chances = rolled(table, row, len(states))
        known = {name: values[source] for name, values in states.known.items()}
        return States({**known, line.target: results}, chances * states.chances[source])

    def _joined(self, parts: Iterable[States]) -> States:
        return reduce(self._with, list(dict.fromkeys(parts)) or [States({}, np.ones(1))])

    def _with(self, a: States, b: States) -> States:
        a, b = a.merged(), b.merged()
        self._budget.spend(len(a) * len(b), len(a) * len(b))
        return a.paired_with(b)

    def _looped(self, loop: Loop, states: States, spent: list[str]) -> States:
        wanted = [each for each in loop.carried if each.result not in spent]
        totals = [
            x
            for x in wanted
            if x.name not in (loop.turn, loop.ended) and only_added_to(loop, x.name)
        ]
        total = totals[0] if totals else None
        has_turns = any(each.name == loop.turn for each in loop.carried)
        counts_turns = has_turns and only_added_to(loop, loop.turn)
        read = [*loop.captured, *names_in(x.start for x in loop.carried if x is not total)]
        staying = {
            n: x for n, x in states.known.items() if n not in spent or (total and n == total.start)
        }
        starts, origins, states = _origins(states, {n: states.known[n] for n in read}, staying)

        inside = [line.sets for line in every_statement((loop,))]
        asked = (loop.turn, total, tuple(inside), starts.chances.tobytes())
        key = (asked, *((name, *values.tolist()) for name, values in starts.known.items()))
        if key not in self._solved:
            from oddsmith.sim.evaluate.flow import solved  # SciPy is slow to load

            chain = LoopChain(loop, total, counts_turns, self._ranges, self._budget)
            self._solved[key] = solved(chain, starts)
        ends = self._solved[key]
        kept = {name: ends.known[name] for name in (ORIGIN, *(each.result for each in wanted))}
        states = self._followed(states, origins, States(kept, ends.chances, True).merged())
        if total:
            start = array_of(total.start, states.known, len(states))
            states.known[total.result] = states.known[total.result] + start
        self._ranges.make_room({each.name: states.known[each.result] for each in wanted})
        for each in wanted:
            states.known[each.result] = self._ranges.narrowed(each.name, states.known[each.result])
        return states

    def _followed(self, states: States, origins: Array, ends: States) -> States:
        """Each state, with each way for the loop to end from its origin."""
        order = ends.known[ORIGIN].argsort(kind="stable")
        counts = np.bincount(ends.known.pop(ORIGIN), minlength=origins.max() + 1)
        each = counts[origins]
        self._budget.spend(size := int(each.sum()), size)
        source = np.arange(len(states)).repeat(each)
        first = (counts.cumsum() - counts)[origins] - (each.cumsum() - each)
        end = order[first[source] + np.arange(size)]
        known = {name: values[source] for name, values in states.known.items()}
        known |= {name: values[end] for name, values in ends.known.items()}
        return States(known, states.chances[source] * ends.chances[end], may_repeat=True)


def _with_any_fault(program: Program) -> tuple[Program, str]:
    (_, so_far), *others = program.faults
    lines = []
    for number, (_, happens) in enumerate(others):
        lines.append(Line(f"fault {number}", Op.greater, (so_far, happens)))
        so_far = lines[-1].target
    return replace(program, lines=(*program.lines, *lines)), so_far


def _origins(states: States, read: Known, staying: Known) -> tuple[States, Array, States]:
    """The starts of a loop, and the states that wait for it, each with the origin that it has.

    Starts must be told apart either by what the loop reads or by what waits, whichever has fewer.
    """
    by_read, by_staying = (
        np.unique(groups(known, len(states))[0], return_index=True, return_inverse=True)[1:]
        for known in (read, staying)
    )
    if len(by_read[0]) < len(by_staying[0]):
        first, origins = by_read
        starts = {name: values[first] for name, values in read.items()}
        starts[ORIGIN] = np.arange(len(first))
        return States(starts, np.ones(len(first))), origins, States(staying, states.chances)
    first, origins = by_staying
    waiting = States({name: values[first] for name, values in staying.items()}, np.ones(len(first)))
    starts_with_chances = States({**read, ORIGIN: origins}, states.chances, True).merged()
    return starts_with_chances, np.arange(len(first)), waiting
