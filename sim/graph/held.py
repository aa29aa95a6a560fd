"""Values that play changes in place, such as a goblin's hit points or the cards in a deck."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from oddsmith.sim.graph.compound import either, mapped, numbers_in
from oddsmith.sim.graph.nodes import TOP, Block
from oddsmith.sim.graph.number import Number, number


@dataclass(frozen=True)
class Held:
    """Names one such value. Branches and loops pass it along without being told to."""

    owner: Hashable
    part: Hashable
    start: Any = field(default=None, compare=False)  # None if it has no value until it is set
    home: Block = field(default=TOP, compare=False)  # it is forgotten when this block ends
    label: str = field(default="", compare=False)


Holdings: TypeAlias = Mapping[Held, Any]  # those that have been set. It is never changed in place

# One value has the faults of them all, so that a loop need not carry a copy for each.
TROUBLE = Held("all", "faults", number(0))


def value_of(held: Holdings, key: Held) -> Any:
    return held.get(key, key.start)


def troubled(held: Holdings, value: Any) -> Holdings:
    """With the faults of this value, which then spoil every outcome."""
    trouble = before = value_of(held, TROUBLE)
    for part in numbers_in(value):
        trouble = trouble.spoiled_by(part)
    return held if trouble is before else {**held, TROUBLE: trouble}


def with_values(held: Holdings, values: Holdings) -> Holdings:
    changes = {key: x for key, x in values.items() if x is not value_of(held, key)}
    sound = mapped(lambda part: part.sound() if part.faults else part, changes)
    return {**troubled(held, changes), **sound}


def changed(before: Holdings, after: Holdings) -> dict[Held, Any]:
    """What was set between the two, but for what belonged to a block that is over."""
    lasting = {key: value for key, value in after.items() if not key.home.closed}
    return {key: value for key, value in lasting.items() if value is not value_of(before, key)}


def merged(test: Number, before: Holdings, yes: Holdings, no: Holdings) -> Holdings:
    """After a branch. `yes` and `no` are what each side changed."""
    if not (yes or no):
        return before
    held, sound = dict(before), test.sound()
    for key in {**yes, **no}:
        one, other = (side.get(key, value_of(before, key)) for side in (yes, no))
        if one is None or other is None:  # where it is unset it is 0, and not whatever was there
            value, taken = (other, ~sound) if one is None else (one, sound)
            held[key] = mapped(taken.__mul__, value)
        else:
            held[key] = either(sound, one, other)
    return troubled(held, test)
