"""Best play as plain lines of a program, so that every evaluator can follow it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from oddsmith.sim.dice.odds import Odds
from oddsmith.sim.dice.tables import Roll, RollKind
from oddsmith.sim.graph.primitives import Array, Op, narrowest
from oddsmith.sim.graph.program import Line, Operand

_ROOM = 8  # entries of a table, for each state
_FEW = 4096


def policy_lines(columns: Sequence[Array], options: Array) -> list[Line]:
    """They take the values named "0", "1" and so on, and the last gives the option."""
    if not columns:
        return [Line("option", Op.roll, (), Roll("", RollKind(_certain, (int(options[0]),)), ""))]
    index = _Index(np.zeros(len(options), np.int64), max(_ROOM * len(options), _FEW))
    for place, values in enumerate(columns):
        index.take_in(str(place), values)
    index.look_up(options)
    return index.lines


def _certain(option: int) -> Odds:
    return Odds(np.array([option]), np.ones(1))


@dataclass
class _Index:
    """Numbers the states, a value at a time, and closes up the gaps whenever room runs short."""

    numbers: Array  # of each state so far
    room: int
    size: int = 1
    operand: Operand = 0
    lines: list[Line] = field(default_factory=list)

    def _line(self, op: Op, *args: Operand, detail: Array | None = None) -> str:
        self.lines.append(Line(f"step {len(self.lines)}", op, args, detail))
        return self.lines[-1].target

    def take_in(self, name: str, values: Array) -> None:
        low, high = int(values.min()), int(values.max())
        held = self._line(Op.lesser, self._line(Op.greater, name, low), high)
        rest, span = self._line(Op.subtract, held, low), high - low + 1
        values = values.astype(np.int64 if max(high, -low) < 2**61 else object) - low
        while span > 1:
            if self.size > 1 and self.size * span > self.room:
                self._close_up()
            base = min(span, self.room // self.size)
            digit = rest if base == span else self._line(Op.remainder, rest, base)
            if self.size > 1:
                digit = self._line(Op.add, self._line(Op.multiply, self.operand, base), digit)
            self.numbers = self.numbers * base + (values % base).astype(np.int64)
            self.operand, self.size = digit, self.size * base
            if (span := (span - 1) // base + 1) > 1:
                rest, values = self._line(Op.quotient, rest, base), values // base

    def _close_up(self) -> None:
        distinct, numbers = np.unique(self.numbers, return_inverse=True)
        self.operand = self._entry(self.numbers, numbers)
        self.numbers, self.size = numbers, len(distinct)

    def _entry(self, places: Array, entries: Array) -> str:
        """A state that play cannot be in gets what the first one does."""
        table = np.full(self.size, entries[0], narrowest(int(entries.min()), int(entries.max())))
        table[places] = entries
        return self._line(Op.entry, self.operand, detail=table)

    def look_up(self, options: Array) -> None:
        self._entry(self.numbers, options)
