"""One choice of a solved game, in the player's own terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from oddsmith.sim.evaluate.game import Game
from oddsmith.sim.evaluate.policy import policy_lines
from oddsmith.sim.evaluate.ranges import Known
from oddsmith.sim.evaluate.routes import Stop
from oddsmith.sim.graph.choices import Decision
from oddsmith.sim.graph.compound import Word, numbers_in
from oddsmith.sim.graph.number import Number
from oddsmith.sim.graph.primitives import Array, Op
from oddsmith.sim.graph.program import Line, Operand
from oddsmith.sim.pieces.choices import in_view


class View(NamedTuple):
    """How a named value follows from one of the program's: `(value + offset) / bottom`."""

    label: str
    offset: int = 0
    bottom: int = 1
    words: tuple[str, ...] = ()

    def shown(self, values: Array) -> Array:
        values = values.astype(object if values.dtype == object else np.int64) + self.offset
        if self.words:
            return np.array(self.words, object).take(values, mode="clip")
        return values if self.bottom == 1 else values / self.bottom

    def behind(self, value: Number | Word | None) -> Fraction | None:
        """The program's value, if this is certain."""
        if isinstance(value, Word) and value.place.fixed and str(value) in self.words:
            return Fraction(self.words.index(str(value)) - self.offset)
        if isinstance(value, Number) and value.fixed and not self.words:
            return value.exactly() * self.bottom - self.offset
        return None


def _unnamed(value: str, source: Line | None) -> str:
    if source is None:
        return "another value"
    name = source.detail.name.rpartition(": ")[2]
    worked_on = source.target != value or (source.op is Op.roll and source.detail.then)
    return f"a value from {name}" if worked_on else name


def _plain(value: Number | Word) -> str | float | None:
    if not all(part.fixed for part in numbers_in(value)):
        return None
    return str(value) if isinstance(value, Word) else float(value)


@dataclass(eq=False)
class Site:
    """Its states are numbered from 0, and so are its rows, which are each state's options."""

    decision: Decision
    game: Game
    stop: Stop
    views: Mapping[str, View]  # of the program's values that have names

    @cached_property
    def columns(self) -> Known:
        """The values that tell its states apart."""
        known = self.stop.index.states() if self.stop.explored else {}
        known = {name: values[: self.stop.explored] for name, values in known.items()}
        return {name: values for name, values in known.items() if (values != values[0]).any()}

    def values(self) -> Known:
        """What the player can see in each state, by name."""
        size = self.stop.explored
        found = {label: np.full(size, value) for label, value in self._fixed.items()}
        for name, values in self.stop.index.states().items():
            if view := self.views.get(name):
                found[view.label] = view.shown(values[:size])
            elif name in self.columns:
                label = _unnamed(name, self.game.made.get(name))
                found[label + f" ({len(found) + 1})" * (label in found)] = values[:size]
        return found

    @cached_property
    def offered(self) -> tuple[Array, Array]:
        """The state and the option of each row."""
        return self.game.options(self.stop)

    @property
    def states(self) -> slice:
        """Among those of the whole game."""
        return slice(first := self.game.first_state[self.stop], first + self.stop.explored)

    @property
    def rows(self) -> slice:
        return slice(first := self.game.first_row[self.stop], first + len(self.offered[0]))

    @cached_property
    def best(self) -> Array:
        """The option that each state takes."""
        return self.offered[1][self.game.best.taken[self.states] - self.rows.start]

    @cached_property
    def _policy(self) -> list[Line]:
        if not self.stop.explored:  # play never gets here
            assert self.stop.line
            return policy_lines([], np.array([self.game.lowest(self.stop.line.target)]))
        return policy_lines(list(self.columns.values()), self.best)

    def lines(self, target: str, args: Sequence[Operand]) -> list[Line]:
        """Best play, as lines that take the values of its columns."""
        *steps, last = (line.target for line in self._policy)
        names: dict[Operand, Any] = {str(place): arg for place, arg in enumerate(args)}
        names |= {step: f"{target}.{at}" for at, step in enumerate(steps, 1)}
        names[last] = target
        return [
            line._replace(target=names[line.target], args=tuple(names.get(x, x) for x in line.args))
            for line in self._policy
        ]

    def could_be(self, seen: Mapping[str, Number | Word]) -> bool:
        """A line that is traced several times, as for each member, differs in its fixed values."""
        fixed = self._fixed.items()
        return self.stop.explored > 0 and all(
            _plain(seen[label]) == value for label, value in fixed if label in seen
        )

    @cached_property
    def _fixed(self) -> dict[str, str | float]:
        seen = {label: _plain(value) for label, value in in_view(self.decision.seen).items()}
        return {label: value for label, value in seen.items() if value is not None}

    def worths(self, seen: Mapping[str, Number | Word]) -> dict[int, float] | None:
        """What each option makes the outcome, if these values tell which state play is in."""
        values = {name: view.behind(seen.get(view.label)) for name, view in self.views.items()}
        here, so_far = np.ones(self.stop.explored, bool), Fraction(0)
        for name in (*self.columns, *self.stop.weights):
            if (value := values.get(name)) is None or value.denominator != 1:
                return None
            if name in self.columns:
                here &= self.columns[name] == int(value)
            else:
                so_far += self.stop.weights[name] * (value - self.stop.at_rest[name])
        return self.worths_in(int(here.argmax()), float(so_far)) if here.any() else None

    def worths_in(self, state: int, so_far: float) -> dict[int, float]:
        """The best option comes first."""
        states, options = self.offered
        rows = slice(*states.searchsorted([state, state + 1]))
        worths = self.game.best.worths[self.rows][rows] + so_far
        found = dict(zip(options[rows].tolist(), worths.tolist(), strict=True))
        return {(best := int(self.best[state])): found[best]} | found

    def opening_worths(self) -> dict[int, float] | None:
        """The same, if the game starts with this choice."""
        if self.stop.explored != 1:
            return None
        values = self.game.best.values
        return self.worths_in(0, float(values[0] - values[self.states][0]))
