"""What a search found."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from oddsmith.sim.scenario import Scenario


@dataclass(frozen=True, repr=False)
class Tuning:
    """`solutions` has the best first. Its columns are grouped: settings, outcomes, and the
    lowest and highest value that each target saw."""

    scenario: Scenario
    targets: Mapping[str, str]  # the outcome that each target's column shows
    objective: str | None
    solutions: pd.DataFrame
    nearest: pd.DataFrame  # the nearest miss, when there is no solution
    current: "pd.Series[float]"  # each outcome under the rule as it stands
    candidates: int
    exhaustive: bool
    method: str

    def to_dict(self) -> dict[str, Any]:
        def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
            groups = {
                group: pd.DataFrame(frame[group]).to_dict("records")
                for group in frame.columns.unique(0)
            }
            return [
                dict(zip(groups, row, strict=True)) for row in zip(*groups.values(), strict=True)
            ]

        return {
            "method": self.method,
            "candidates": self.candidates,
            "exhaustive": self.exhaustive,
            "current": self.current.to_dict(),
            "solutions": records(self.solutions),
            "nearest": next(iter(records(self.nearest)), None),
        }

    def __repr__(self) -> str:
        if len(self.solutions):
            return str(self.solutions)
        return f"No solution. The nearest miss:\n{self.nearest}"

    def _repr_html_(self) -> str:
        if len(self.solutions):
            return self.solutions.to_html(max_rows=10)
        return f"No solution. The nearest miss:{self.nearest.to_html()}"
