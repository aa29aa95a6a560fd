"""Replay: a rule played once, from printed rolls or a single draw, with the story noted."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import at, find, plain_name
from oddsmith.sim.number import Number, Value, number
from oddsmith.sim.odds import BOTCH
from oddsmith.sim.rolls import Table
from oddsmith.sim.typed import read_whole


class Line(NamedTuple):
    label: str
    value: Number
    rolled: str = ""
    or_more: float | None = None  # the chance of this result or a higher one
    or_less: float | None = None
    reach: tuple[int, int] = (0, 0)  # the lowest and highest that it could have been
    average: float | None = None
    possible: bool = True
    yes_no: bool = False


class Replay(Dice):
    """Rolls take their `given` result. The others are drawn, or left open without a seed."""

    def __init__(self, given: Mapping[str, object] | None = None, seed: int | None = None) -> None:
        super().__init__()
        self.story: list[Line] = []
        self._made: list[str] = []
        self._given: dict[str, int] = {}
        for name, result in (given or {}).items():
            with at(name):
                self._given[plain_name(name)] = read_whole(result, -(10**9), 10**9)
        self._luck = None if seed is None else np.random.default_rng(seed)

    def check_given(self) -> None:
        for name in self._given:
            find("roll", name, self._made)

    def note(self, label: str, value: Value, *, yes_no: bool = False) -> Number:
        return self._tell(Line(self._titled(label), number(value), yes_no=yes_no))

    def _result(self, name: str, how: Callable[[], str], odds: Table, row: Number) -> Number:
        self._made.append(name)
        result = self._given.get(plain_name(name))
        if result is None and self._luck is not None:
            result = int(self._luck.choice(odds.results, p=odds.chances[0]))
        if result is None:
            return self._tell(Line(name, super()._result(name, how, odds, row), how()))
        value = Number(result, 1, row.faults)
        line = Line(name, value, how())
        if len(odds.chances) == 1:  # otherwise the pool waits on a roll that was not given
            scores, chances = odds.results, odds.chances[0]
            if odds.can_botch:
                scores, botched = np.maximum(scores, 0), result == BOTCH
                line = Line(
                    name, Number(max(result, 0), 1, row.faults), how() + ": a botch" * botched
                )
            line = line._replace(
                or_more=min(float(chances[scores >= result].sum()), 1.0),
                or_less=min(float(chances[scores <= result].sum()), 1.0),
                reach=(int(scores[0]), int(scores[-1])),
                average=float(chances @ scores),
                possible=result in odds.results or result in scores,
            )
        self._tell(line)
        return value

    def _tell(self, line: Line) -> Number:
        if all(number(when).top != 0 for _, when in self._parts):
            self.story.append(line)
        return line.value
