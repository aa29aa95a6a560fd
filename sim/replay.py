"""Replay: a rule played once, from printed rolls or a single draw, with the story noted."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import at, find, plain_name
from oddsmith.sim.number import Number, Value, number
from oddsmith.sim.odds import BOTCH, Die, single
from oddsmith.sim.pools import Pool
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
        self._given = {plain_name(name): result for name, result in (given or {}).items()}
        self._luck = None if seed is None else np.random.default_rng(seed)

    def check_given(self) -> None:
        for name in self._given:
            find("roll", name, self._made)

    def note(self, label: str, value: Value, *, yes_no: bool = False) -> Number:
        return self._tell(Line(self._titled(label), number(value), yes_no=yes_no))

    def pool(self, name: str, count: Value, die: Die | int) -> Pool:
        """Its dice are shown one by one, unless the rolls given are counts of them."""
        counted = super().pool(name, count, die)
        label, size, kind = self._titled(name), counted.size, counted.die
        self._made.append(label)
        results, chances = single(kind)
        if (given := self._given.get(plain_name(label))) is not None:
            faces = [_read(label, face) for face in _listed(given)]
        elif self._luck is None or not size.fixed or any(",_from_" in x for x in self._given):
            return counted
        else:
            faces = self._luck.choice(results, int(size), p=chances / chances.sum()).tolist()
        shown = f"{size}{kind}, showing {' '.join(map(str, sorted(faces, reverse=True)))}"
        enough = not size.fixed or int(size) == len(faces)
        possible = enough and set(faces) <= set(results[chances > 0])
        self._tell(Line(label, number(sum(faces)), shown, possible=possible))
        return Pool(name, number(len(faces)), kind, partial(_showing, faces))

    def _result(self, name: str, how: Callable[[], str], odds: Table, row: Number) -> Number:
        self._made.append(name)
        given = self._given.get(plain_name(name))
        result = None if given is None else _read(name, given)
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


def _read(roll: str, result: object) -> int:
    with at(roll):
        return read_whole(result, -(10**9), 10**9)


def _listed(faces: object) -> Sequence[object]:
    return faces if isinstance(faces, list | tuple) else str(faces).replace(",", " ").split()


def _showing(faces: list[int], name: str, some: Number, band: range, upper: range) -> Number:
    return number(sum(face in upper for face in faces))
