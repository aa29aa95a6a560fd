"""One thing that a detector found."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.analysis.grid import Failure, Grid
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.wording import Wording
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario


@dataclass(frozen=True)
class Finding:
    kind: str
    scenario: Scenario
    method: str
    outcome: str
    size: float
    text: str
    shown_by: Mapping[str, Sequence[Any]]  # the sweep that reproduces it
    causes: Set[Hashable]  # findings of one rule set that share a cause are repeats
    chance: float | None = None  # the chance that the sentence ends on, if any
    held: str = ""  # what was held fixed, where the sentence does not say


def faults(scenario: Scenario, failures: Sequence[Failure]) -> Iterator[Finding]:
    """A rule that cannot be played at its usual values is broken. Each cause is told once."""
    by_cause: dict[str, list[Failure]] = defaultdict(list)
    for failure in failures:
        by_cause[re.sub(r"-?\d+", "", failure.cause)].append(failure.against(scenario))
    for cause, alike in by_cause.items():
        first = min(alike, key=lambda failure: len(failure.settings))
        text = f"with {Wording(scenario).situation(first.settings)} the rule cannot be played: "
        shown = {name: [value] for name, value in first.settings.items()}
        yield Finding("fault", scenario, "exact", "", 1, text + first.cause, shown, {cause})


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
