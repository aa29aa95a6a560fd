"""A roll: a named table of odds, with a row for each pool and target that it may be made at."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import product

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.odds import Odds, stress_roll, success_tests
from oddsmith.sim.steps import Array, Step


@dataclass(frozen=True, eq=False)
class Table:
    results: Array
    chances: Array  # a row for each case, a column for each result
    kind: Callable[..., Odds]

    @property
    def can_botch(self) -> bool:
        """Then the lowest result stands for a botch, which scores 0."""
        return self.kind in (success_tests, stress_roll)

    @cached_property
    def distinct(self) -> tuple[Array, Array]:
        """The results and their chances, where arithmetic has made some results equal."""
        order = self.results.argsort()
        results = self.results[order]
        starts = np.append(True, results[1:] != results[:-1]).nonzero()[0]
        if len(starts) == len(results):
            return self.results, self.chances
        return results[starts], np.add.reduceat(self.chances[:, order], starts, axis=1)


@dataclass(eq=False, repr=False)
class Roll(Step):
    """Its one argument is the row of the table to roll on."""

    name: str
    table: Table


@lru_cache(maxsize=256)
def table(
    odds: Callable[..., Odds], fixed: tuple[Hashable, ...], cases: tuple[range, ...]
) -> Table:
    # Sweeps ask for success tests by the hundred, so those come all at once.
    rows = partial(odds, *fixed) if odds is success_tests else partial(_row_by_row, odds, fixed)
    if (size := math.prod(map(len, cases))) > 1:
        # Refuse before the long work, judging by the last and usually widest row.
        _check(size, len(rows(*(span[-1:] for span in cases)).results))
    results, chances = rows(*cases)
    possible = chances.any(axis=0)
    chances = chances.compress(possible, axis=1)
    return Table(results[possible], chances / chances.sum(axis=1, keepdims=True), odds)


def _row_by_row(odds: Callable[..., Odds], fixed: tuple[Hashable, ...], *cases: range) -> Odds:
    rows = [odds(*fixed, *case) for case in product(*cases)]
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
