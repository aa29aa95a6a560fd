"""The numbers that a loop hands from one turn to the next."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

from oddsmith.sim import limits
from oddsmith.sim.graph import nodes
from oddsmith.sim.graph.compound import mapped, paired
from oddsmith.sim.graph.nodes import Carrier, LoopBlock, Node, Term
from oddsmith.sim.graph.number import Fault, Number, number, truth
from oddsmith.sim.graph.primitives import LARGEST, UNBOUNDED, Bounds, Op

State: TypeAlias = dict[Any, Any]


@dataclass
class Room:
    """The bottom that each carried number is kept over, in order. None if that must vary."""

    bottoms: list[int | None] = field(default_factory=list)
    widened: set[int] = field(default_factory=set)

    def fits(self, place: int, bottom: Term) -> bool:
        have = self.bottoms[place]
        if have is None or (isinstance(bottom, int) and have % bottom == 0):
            return True
        self.bottoms[place] = None
        if isinstance(bottom, int) and place not in self.widened:
            self.bottoms[place] = math.lcm(have, bottom)
        self.widened.add(place)
        return False


@dataclass(eq=False)
class _Slot:
    """One number of a loop's state."""

    start: Number
    top: Carrier
    bottom: Carrier | int
    next: Number = field(init=False)
    faults: dict[Fault, Carrier] = field(default_factory=dict)


class Tracing:
    """One play of a loop's turn."""

    def __init__(self, block: LoopBlock, room: Room) -> None:
        self.block, self._room = block, room
        self._slots: list[_Slot] = []
        self._carriers: list[Carrier] = []
        block.turn = self._carrier(0, (0, limits.TURNS))
        block.ended = self._carrier(0, (0, 1))
        block.turn.next = nodes.add(block.turn.inside, 1)

    def _carrier(self, start: Term, ends: Bounds = UNBOUNDED) -> Carrier:
        nodes.check_in_reach(start)
        self._carriers.append(carrier := Carrier(start))
        carrier.inside = Node(Op.carried, (), *ends, (self.block, carrier), self.block, 0, True)
        return carrier

    def carried(self, start: Number) -> Number:
        """The number that stands for this one at the top of any turn."""
        if len(self._room.bottoms) == len(self._slots):
            self._room.bottoms.append(start.bottom if isinstance(start.bottom, int) else None)
        if (bottom := self._room.bottoms[len(self._slots)]) is None:
            slot = _Slot(start, self._carrier(start.top), self._carrier(start.bottom, (1, LARGEST)))
        else:
            slot = _Slot(start, self._carrier(_over(start, bottom)), bottom)
        self._slots.append(slot)
        below = slot.bottom.inside if isinstance(slot.bottom, Carrier) else slot.bottom
        return Number(slot.top.inside, below)

    def hand_on(self, inside: State, after: State) -> bool:
        """Tie each number to what the turn made of it, and say whether they all fit."""
        slots = iter(self._slots)

        def tie(_: Number, value: Number) -> Number:
            (slot := next(slots)).next = value
            return Number(slot.top.inside)

        def first_set(value: Number) -> Number:
            self._room.bottoms.append(value.bottom if isinstance(value.bottom, int) else None)
            self.carried(number(0))
            self._slots[-1].next = value
            return value

        self._state = paired(tie, inside, {name: after[name] for name in inside})
        fitting = [self._room.fits(at, slot.next.bottom) for at, slot in enumerate(self._slots)]
        if not all(fitting):
            return False
        self._state |= mapped(first_set, {n: x for n, x in after.items() if n not in inside})
        return True

    def close(self, test: Number, active: Term, ended: Term) -> None:
        for slot in self._slots:
            value = slot.next
            for term in (value.top, value.bottom):
                nodes.check_in_reach(term)
            if isinstance(slot.bottom, int):
                slot.top.next = _over(value, slot.bottom)
            else:
                common = nodes.common_factor(value.top, value.bottom)
                slot.top.next = nodes.quotient(value.top, common)
                slot.bottom.next = nodes.greater(nodes.quotient(value.bottom, common), 1)
            slot.faults = self._remembered(value.faults)
        self._test_faults = self._remembered(test.faults)
        going = truth(test)
        for fault, seen in self._test_faults.items():  # one more turn, in which it is noted
            going = nodes.choose(seen.inside, 0, nodes.greater(going, test.faults[fault]))
        self.block.test = nodes.multiply(active, going)
        self.block.ended.next = ended

    def _remembered(self, faults: Mapping[Fault, Term]) -> dict[Fault, Carrier]:
        seen = {fault: self._carrier(0, (0, 1)) for fault in faults}
        for fault, carrier in seen.items():
            carrier.next = nodes.greater(carrier.inside, faults[fault])
        return seen

    def results(self, most: Number) -> tuple[State, Number]:
        """Each has the faults of every carried value that it depends on."""
        assert self.block.parent
        for carrier in self._carriers:
            carrier.result = replace(
                carrier.inside, op=Op.result, block=self.block.parent, rank=self.block.rank
            )
        length = self._faults([], most)
        slots = iter(self._slots)

        def result(_: Number) -> Number:
            slot = next(slots)
            bottom = slot.bottom.result if isinstance(slot.bottom, Carrier) else slot.bottom
            return Number(slot.top.result, bottom).spoiled_by(self._faults([slot], most))

        return mapped(result, self._state), Number(self.block.turn.result).spoiled_by(length)

    def _faults(self, slots: Sequence[_Slot], most: Number) -> Number:
        found = most.spoiled_by(self._seen(self._test_faults))
        if faulty := [slot for slot in self._slots if slot.faults or slot.start.faults]:
            known = self._behind_the_test
            more = nodes.lineage(
                [slot.top.inside for slot in slots], lambda x: x in known or self._is_outside(x)
            )
            for slot in (x for x in faulty if x.top.inside in known or x.top.inside in more):
                found = found.spoiled_by(slot.start).spoiled_by(self._seen(slot.faults))
        return found

    @cached_property
    def _behind_the_test(self) -> set[Node]:
        return nodes.lineage([self.block.test], self._is_outside)

    def _is_outside(self, each: Node) -> bool:
        return each.block.depth < self.block.depth

    def _seen(self, faults: Mapping[Fault, Carrier]) -> Number:
        return Number(0, 1, {fault: carrier.result for fault, carrier in faults.items()})


def _over(value: Number, bottom: int) -> Term:
    assert isinstance(value.bottom, int)
    return nodes.multiply(value.top, bottom // value.bottom)
