"""Keeps a roll with few but far-flung results narrow, for the sampler.

A stress die has under 100 results, and its rarest need 32 bits. So the sampler rolls for a place in
the list of results, and what follows from that roll alone is worked out once for each place.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from oddsmith.sim.plan import Plan
from oddsmith.sim.rolls import Roll
from oddsmith.sim.steps import Array, Operation, Step, Term, below, entry, subtract


class _Listed(NamedTuple):
    place: Roll
    values: Array


def narrowed(plan: Plan) -> Plan:
    """A plan with the same odds."""
    if not any(map(_far_flung, plan.steps)):
        return plan
    listed: dict[Step, _Listed] = {}
    made: dict[Step, Term] = {}

    def new(term: Term) -> Term:
        if isinstance(term, Step) and term not in made:
            made[term] = entry(listed[term].values, listed[term].place)
        return made[term] if isinstance(term, Step) else term

    for step in plan.steps:
        lists = [listed[source] for source in step.sources if source in listed]
        of_lists = isinstance(step, Operation) and len(lists) == len(step.sources)
        if isinstance(step, Roll) and _far_flung(step):
            listed[step] = _by_place(replace(step, args=tuple(map(new, step.args))))
        elif isinstance(step, Operation) and of_lists and len({x.place for x in lists}) == 1:
            values = step.compute({source: listed[source].values for source in step.sources})
            listed[step] = _Listed(lists[0].place, values)
        elif isinstance(step, Operation) and of_lists and step.function is np.less:
            made[step] = _below(*lists)
        else:
            made[step] = replace(step, args=tuple(map(new, step.args)))
    # A test that no result meets, such as a stress die's 1, has no step left for others to read.
    return plan.with_terms(new) if all(isinstance(x, Step) for x in made.values()) else plan


def _far_flung(step: Step) -> bool:
    return isinstance(step, Roll) and step.dtype.itemsize > 2 and len(step.table.results) < 128


def _by_place(roll: Roll) -> _Listed:
    results = roll.table.results
    places = replace(roll.table, results=np.arange(len(results)))
    return _Listed(replace(roll, low=0, high=len(results) - 1, table=places), results)


def _below(a: _Listed, b: _Listed) -> Term:
    """The earlier roll is the likelier to be read again, so it is the one that keeps its places."""
    if a.place.order < b.place.order:
        return _ranks_below(a, b, "left")
    return subtract(1, _ranks_below(b, a, "right"))


def _ranks_below(a: _Listed, b: _Listed, side: Literal["left", "right"]) -> Term:
    order = a.values.argsort(kind="stable")
    b_ranks = a.values[order].searchsorted(b.values, side)
    return below(entry(order.argsort(), a.place), entry(b_ranks, b.place))
