"""Tables of states: the ways that some values can stand, each with its chance."""

from dataclasses import dataclass

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice.tables import Table
from oddsmith.sim.errors import TooManyStatesError
from oddsmith.sim.evaluate.ranges import Known
from oddsmith.sim.graph.primitives import Array

_DENSE = 1 << 25  # keys, up to which an array is the index


class Budget:
    """The states that may yet be visited."""

    def __init__(self, work: int, room: int = limits.EXACT_STATES) -> None:
        self.work, self.spent, self._room = work, 0, room

    def spend(self, work: int, states: int = 0) -> None:
        """`states` is how many are about to be held at once."""
        self.spent += work
        if states > self._room or self.spent > self.work:
            raise TooManyStatesError(
                "there are too many ways for these dice to fall to count them all. Sample instead"
            )


@dataclass(eq=False)
class States:
    known: Known
    chances: Array
    may_repeat: bool = False

    def __len__(self) -> int:
        return len(self.chances)

    def merged(self) -> "States":
        if not self.may_repeat:
            return self
        group, size = groups(self.known, len(self))
        chances = np.bincount(group, self.chances, size)
        member = np.empty(size, np.intp)
        member[group] = np.arange(len(group))
        member = member[possible := chances > 0]
        return States({name: at[member] for name, at in self.known.items()}, chances[possible])

    def paired_with(self, other: "States") -> "States":
        known = {name: values.repeat(len(other)) for name, values in self.known.items()}
        known |= {name: np.tile(values, len(self)) for name, values in other.known.items()}
        return States(known, np.outer(self.chances, other.chances).ravel())


def rolled(table: Table, row: Array | None, states: int) -> tuple[Array, Array, Array]:
    """Each way for a roll to go: which state it comes from, its result, and its chance."""
    results, odds = table.distinct
    if row is None:
        possible = odds[0] > 0
        results, chances = results[possible], odds[0, possible]
        source = np.arange(states).repeat(len(results))
        return source, np.tile(results, states), np.tile(chances, states)
    chances = odds[row]
    source, result = np.nonzero(chances)
    return source, results[result], chances[source, result]


def groups(known: Known, states: int) -> tuple[Array, int]:
    """Number the states so that equal ones share a number, and say how high numbers go."""

    def renumbered(values: Array) -> tuple[Array, int]:
        distinct, position = np.unique(values, return_inverse=True)
        return position, len(distinct)

    group, size = np.zeros(states, np.intp), 1
    for values in known.values():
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


class StateIndex:
    """Numbers states in the order that they are first met."""

    def __init__(self, names: list[str], budget: Budget) -> None:
        self.names, self.size, self._budget = names, 0, budget
        self._parts: list[Known] = []
        self._ends: dict[str, tuple[int, int]] = {}
        self._lay_out()

    def states(self, first: int = 0) -> Known:
        """Those from this number on."""
        parts, have = [], 0
        for part in reversed(self._parts):
            if have < self.size - first:
                parts.append(part)
                have += len(part[self.names[0]]) if self.names else 1
        return {name: np.concatenate([part[name] for part in parts[::-1]]) for name in self.names}

    def numbers(self, known: Known, count: int) -> Array:
        if self._widened(known):
            self._lay_out()
        keys = self._keys(known, count)
        if (new := np.flatnonzero((numbers := self._find(keys)) < 0)).size:
            fresh = new[self._add(keys[new])]
            self._parts.append({name: known[name].take(fresh) for name in self.names})
            numbers[new] = self._find(keys[new])
        return numbers

    def _widened(self, known: Known) -> bool:
        before = dict(self._ends)
        for name in self.names:
            least, most = int(known[name].min()), int(known[name].max())
            low, high = self._ends.get(name, (least, most))
            slack = (high - low) // 2
            self._ends[name] = (
                least - slack if least < low else low,
                most + slack if most > high else high,
            )
        return self._ends != before

    def _lay_out(self) -> None:
        self._span = 1
        for low, high in self._ends.values():
            self._span *= high - low + 1
        far = any(max(-low, high) > 2**62 for low, high in self._ends.values())
        self._dtype = object if far or self._span > 2**62 else np.int64
        dense = self._span <= _DENSE and not far
        self._slots = np.zeros(self._span, np.int32) if dense else None  # each number, plus 1
        self._sorted, self._numbers = np.empty(0, self._dtype), np.empty(0, np.int32)
        if self.size:
            keys = self._keys(self.states(), self.size)
            self._record(keys, np.arange(self.size, dtype=np.int32))

    def _keys(self, known: Known, count: int) -> Array:
        cost = 1 if self._slots is not None else 50 if self._dtype is object else 12
        self._budget.spend(cost * count)
        keys = np.zeros(count, self._dtype)
        for name, (low, high) in self._ends.items():
            if high > low:
                keys *= high - low + 1
                keys += known[name].astype(self._dtype, copy=False)
                keys -= low
        return keys

    def _find(self, keys: Array) -> Array:
        if self._slots is not None:
            return self._slots.take(keys) - 1
        if not self._sorted.size:
            return np.full(len(keys), -1, np.int32)
        place = self._sorted.searchsorted(keys).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[place] == keys, self._numbers[place], -1)

    def _add(self, keys: Array) -> Array:
        """Give numbers to new keys, and say where one of each is."""
        if self._slots is None:
            _, first = np.unique(keys, return_index=True)
        else:
            self._slots[keys] = places = np.arange(len(keys), dtype=np.int32)
            first = np.flatnonzero(self._slots.take(keys) == places)
        self._record(keys[first], np.arange(self.size, self.size + len(first), dtype=np.int32))
        self.size += len(first)
        return first

    def _record(self, keys: Array, numbers: Array) -> None:
        if self._slots is not None:
            self._slots[keys] = numbers + 1
            return
        order = keys.argsort(kind="stable")
        place = self._sorted.searchsorted(keys[order])
        self._sorted = np.insert(self._sorted, place, keys[order])
        self._numbers = np.insert(self._numbers, place, numbers[order])
