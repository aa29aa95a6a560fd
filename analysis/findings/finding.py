"""One thing that a detector found."""

from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.analysis.grid import Grid
from oddsmith.sim.steps import Array

SAME = 1e-9  # exact odds that differ by less are equal


@dataclass(frozen=True)
class Finding:
    kind: str
    grid: Grid  # where it was seen
    outcome: str
    size: float
    text: str
    shown_by: Mapping[str, Sequence[Any]]  # the sweep that reproduces it
    causes: Set[Hashable]  # findings of one rule set that share a cause are repeats
    chance: float | None = None  # the chance that the sentence ends on, if any


class Merits:
    """Each outcome that has a direction, signed so that more is better."""

    def __init__(self, grid: Grid) -> None:
        outcomes = grid.scenario.outcomes
        self.names = [
            n for n, each in outcomes.items() if each.good is not None and not each.required
        ]
        self.signs = np.array([1 if outcomes[name].good else -1 for name in self.names])
        self.values: Array = np.array(
            [s * grid.mean(n) for s, n in zip(self.signs, self.names, strict=True)]
        )
        widths = (np.nan_to_num(grid.of(name).high - grid.of(name).low) for name in self.names)
        self.noise = max([SAME, *(width.max() for width in widths)])
