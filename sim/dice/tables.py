"""A roll: a name, and a table of odds with a row for each pool and target that it is made at."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice.odds import Odds
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.graph.program import Line

BOTCH = -1  # the result of a roll that botches


class RollKind(NamedTuple):
    """`odds` takes the fixed values, and then a whole number for each that may vary."""

    odds: Callable[..., Odds]
    fixed: tuple[Hashable, ...] = ()
    all_at_once: bool = False  # it takes ranges instead, and gives a row for each case
    can_botch: bool = False  # then a result of BOTCH scores 0


class Roll(NamedTuple):
    """The detail of a program's roll."""

    name: str
    kind: RollKind
    words: str  # such as "2d6, added up"
    first: str = ""  # what the arithmetic in `then` calls the dice's own result
    then: tuple[Line, ...] = ()

    def __str__(self) -> str:
        return repr(f"{self.name}: {self.words}")


@dataclass(frozen=True, eq=False)
class Table:
    results: Array
    chances: Array  # a row for each case, a column for each result
    cases: tuple[range, ...]

    @cached_property
    def distinct(self) -> tuple[Array, Array]:
        """The results and their chances, where arithmetic has made some results equal."""
        order = self.results.argsort()
        results = self.results[order]
        starts = np.append(True, results[1:] != results[:-1]).nonzero()[0]
        if len(starts) == len(results):
            return self.results, self.chances
        return results[starts], np.add.reduceat(self.chances[:, order], starts, axis=1)


@lru_cache(maxsize=256)
def table(kind: RollKind, cases: tuple[range, ...]) -> Table:
    rows = partial(kind.odds, *kind.fixed) if kind.all_at_once else partial(_row_by_row, kind)
    if (size := math.prod(map(len, cases))) > 1:
        # Refuse before the long work, judging by the last and usually widest row.
        _check(size, len(rows(*(span[-1:] for span in cases)).results))
    results, chances = rows(*cases)
    possible = chances.any(axis=0)
    chances = chances.compress(possible, axis=1)
    return Table(results[possible], chances / chances.sum(axis=1, keepdims=True), cases)


def _row_by_row(kind: RollKind, *cases: range) -> Odds:
    rows = [kind.odds(*kind.fixed, *case) for case in product(*cases)]
    row = np.repeat(np.arange(len(rows)), [len(each.results) for each in rows])
    result, chance = (np.concatenate(part) for part in zip(*rows, strict=True))
    results, column = np.unique(result, return_inverse=True)
    _check(len(rows), len(results))
    chances = np.zeros((len(rows), len(results)))
    chances[row, column] = chance
    return Odds(results, chances)


def _check(rows: int, width: int) -> None:
    # A row's work grows as its width squared, so together they may take what the widest may.
    if rows * width > limits.TABLE_CELLS or rows * width**2 > limits.ROLL_SPAN**2:
        raise TooLargeError(
            f"this roll's table of odds, {rows:,} cases of {width:,} results, is over the limit"
        )
