"""Arithmetic that need not be done once for each trial or state.

A run of steps that depends on one earlier result is a function of it. Straight after a roll, it
can be applied to the roll's table; just before the outcomes, to the counts.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from oddsmith.sim.plan import Plan
from oddsmith.sim.rolls import Roll
from oddsmith.sim.steps import Array, Operation, Step, Term, lineage

_COUNTABLE = 256  # counting a step with more values costs more than it saves


class Families:
    """Groups each roll, and each step that joins two results, with the steps that follow alone."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.head: dict[Step, Step] = {}
        self.members: dict[Step, list[Step]] = defaultdict(list)
        for step in steps:
            heads = {self.head[source] for source in step.sources}
            alone = isinstance(step, Operation) and len(heads) == 1
            self.head[step] = heads.pop() if alone else step
            self.members[self.head[step]].append(step)

    def neck(self, head: Step, needed: Iterable[Step]) -> list[Step]:
        """The family's steps behind `needed`, as far as the last through which they all flow."""
        members = self.members[head]
        last_use = dict.fromkeys(needed, len(members))
        for at, step in reversed(list(enumerate(members))):
            for source in step.sources if step in last_use else ():
                last_use.setdefault(source, at)
        reach = neck = 0
        for at, step in enumerate(members):
            if step in last_use:
                neck = at if reach <= at else neck
                reach = max(reach, last_use[step])
        return [step for step in members[: neck + 1] if step in last_use]

    def follow(self, start: Step, values: Array, steps: Iterable[Step] = ()) -> dict[Step, Array]:
        """The later members of a family, given the values of one."""
        known = {start: values.astype(start.dtype)}
        for step in steps or self.members[self.head[start]]:
            if (
                isinstance(step, Operation)
                and step not in known
                and known.keys() >= set(step.sources)
            ):
                known[step] = step.compute(known)
        return known

    def fused(
        self, steps: Sequence[Step], wanted: Iterable[Term]
    ) -> tuple[list[Step], dict[Step, Roll]]:
        """The steps left when each roll's table takes in its arithmetic, and the rolls for them."""
        leaving = defaultdict(list)
        used = [s for step in steps for s in step.sources if self.head[s] is not self.head[step]]
        for term in (*used, *wanted):
            if isinstance(term, Step):
                leaving[self.head[term]].append(term)
        rolls: dict[Step, Roll] = {}
        last: dict[Step, Step] = {}
        absorbed: set[Step] = set()
        for roll in (step for step in steps if isinstance(step, Roll)):
            chain = self.neck(roll, leaving[roll])
            chain = chain if chain[-1].dtype.itemsize <= 4 else [roll]  # two must fit in 64 bits
            results = self.follow(roll, roll.table.results, chain)[chain[-1]]
            rolls[chain[-1]] = replace(roll, table=replace(roll.table, results=results))
            last[roll] = chain[-1]
            absorbed.update(chain[1:])
        return [last.get(step, step) for step in steps if step not in absorbed], rolls


class Shortcuts:
    """`steps` are those to take per trial, `rolls` says which of them to draw and how, and
    `counted` says which step's counts give an outcome."""

    def __init__(self, plan: Plan) -> None:
        self.families = Families(plan.steps)
        self.counted = self._counted(plan)
        self.wanted: list[Term] = [happens for _, happens in plan.faults]
        for name, outcome in plan.outcomes.items():
            self.wanted += (
                [self.counted[name]] if name in self.counted else [outcome.top, outcome.bottom]
            )
        self.steps, self.rolls = self.families.fused(lineage(self.wanted), self.wanted)

    def _counted(self, plan: Plan) -> dict[str, Step]:
        groups: dict[Step, dict[str, list[Step]]] = defaultdict(dict)
        for name, outcome in plan.outcomes.items():
            terms = [term for term in (outcome.top, outcome.bottom) if isinstance(term, Step)]
            if len(heads := {self.families.head[term] for term in terms}) == 1:
                groups[heads.pop()][name] = terms
        counted = {}
        for head, group in groups.items():
            shared = self.families.neck(head, (t for terms in group.values() for t in terms))[-1]
            for name, terms in group.items():
                narrow = shared.high - shared.low < _COUNTABLE
                counted[name] = shared if narrow else self.families.neck(head, terms)[-1]
        return counted
