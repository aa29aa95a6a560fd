"""What a game works out anew at a stop, so as to keep it out of the states there.

Arithmetic is laid out as early as it can be. So `score + pot`, written below a choice, is worked
out above it, and the state would hold that sum beside the score.
"""

from collections.abc import Collection

from oddsmith.sim.evaluate.facts import Same
from oddsmith.sim.evaluate.routes import Stop
from oddsmith.sim.graph.primitives import Op
from oddsmith.sim.graph.program import Branch, Line, Loop, Statements, every_statement

_CHANCY = (Op.roll, Op.decide)


def from_named_values(stop: Stop, named: Collection[str], program: Statements) -> list[Line | Same]:
    """At a choice: all that follows from rolls, and from values that the player can name."""
    steps: list[Line | Same] = [*stop.facts.steps()]
    at_hand = {*named, *(each.target for each in steps)}
    for line, in_this_loop in _above(program, stop):
        step = stop.facts.folded(line)
        # Many values from before a loop, such as each member's initiative, may come to few in it.
        near = in_this_loop or len(step.reads) <= 1
        if line.op in _CHANCY:
            at_hand.add(line.target)
        elif near and line.target not in at_hand and at_hand.issuperset(step.reads):
            steps.append(step)
            at_hand.add(line.target)
    return steps


def from_needed_values(stop: Stop, program: Statements) -> list[Line | Same]:
    """Elsewhere: all that follows from the other values there, or is one of them plus something."""
    steps: list[Line | Same] = [*stop.facts.steps()]
    at_hand = set(stop.needed)
    for line, _ in _above(program, stop):
        step = stop.facts.folded(line)
        adds = line.op in (Op.add, Op.subtract) and not at_hand.isdisjoint(step.reads)
        if line.op not in _CHANCY and (adds or at_hand.issuperset(step.reads)):
            steps.append(step)
            at_hand.add(line.target)
    return steps


def _above(statements: Statements, stop: Stop) -> list[tuple[Line, bool]]:
    """The lines that are surely played before a stop, and whether each is in the same loop."""
    found: list[tuple[Line, bool]] = []
    here = stop.line or stop.loop
    for each in statements:
        if each is here:
            break
        if isinstance(each, Line):
            found.append((each, True))
        elif any(inner is here for inner in every_statement((each,))):
            if isinstance(each, Branch):
                return found + _above(each.lines, stop)
            assert isinstance(each, Loop)
            return [(line, False) for line, _ in found] + _above(each.head + each.body, stop)
    return found
