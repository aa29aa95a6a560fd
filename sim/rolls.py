"""A roll: a named table of odds, with a row for each pool and target that it may be made at."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.odds import Odds, among, hits, stress_roll, success_test
from oddsmith.sim.steps import Array, Step


@dataclass(frozen=True, eq=False)
class Table:
    results: Array
    chances: Array  # a row for each case, a column for each result
    kind: Callable[..., Odds]

    @property
    def can_botch(self) -> bool:
        """Then the lowest result stands for a botch, which scores 0."""
        return self.kind in (success_test, stress_roll)

    @property
    def counts_successes(self) -> bool:
        return self.kind in (success_test, hits, among)

    def rolls_like(self, other: "Table") -> bool:
        return self.chances is other.chances or np.array_equal(self.chances, other.chances)


@dataclass(eq=False, repr=False)
class Roll(Step):
    """Its one argument is the row of the table to roll on."""

    name: str
    table: Table


@lru_cache(maxsize=256)
def table(
    odds: Callable[..., Odds], fixed: tuple[Hashable, ...], cases: tuple[range, ...]
) -> Table:
    size = math.prod(map(len, cases))
    if size > 1:  # refuse before the long work, judging by the last and usually widest row
        _check(size, len(odds(*fixed, *(span[-1] for span in cases)).results))
    rows = [odds(*fixed, *case) for case in product(*cases)]
    row = np.repeat(np.arange(size), [len(each.results) for each in rows])
    result, chance = (np.concatenate(part) for part in zip(*rows, strict=True))
    possible = chance > 0
    results, column = np.unique(result[possible], return_inverse=True)
    _check(size, len(results))
    chances = np.zeros((size, len(results)))
    chances[row[possible], column] = chance[possible]
    return Table(results, chances / chances.sum(axis=1, keepdims=True), odds)


def _check(rows: int, width: int) -> None:
    # A row's work grows as its width squared, so together they may take what the widest may.
    if rows * width > limits.TABLE_CELLS or rows * width**2 > limits.ROLL_SPAN**2:
        raise TooLargeError(
            f"this roll's table of odds, {rows:,} cases of {width:,} results, is over the limit"
        )
