"""What a search found."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from oddsmith.analysis.frames import records
from oddsmith.analysis.words import counted
from oddsmith.sim.model.scenario import Scenario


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
    faults: pd.DataFrame  # the candidates that cannot be played, and why

    @property
    def edit(self) -> dict[str, Any]:
        """What the best solution changes. It is empty if there is none."""
        best = pd.DataFrame(self.solutions["settings"])[:1].to_dict("records")
        now = self.scenario
        chosen = {str(name): value for row in best for name, value in row.items()}
        return {n: x for n, x in chosen.items() if now.settings[n].read(x) != now.values[n]}

    @property
    def faults_told(self) -> str:
        """One sentence for the candidates that could not be judged, or none."""
        if self.faults.empty:
            return ""
        settings, fault = self.faults.iloc[0]
        return f"{counted(len(self.faults), 'case')} cannot be played. At {settings}: {fault}."

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "candidates": self.candidates,
            "exhaustive": self.exhaustive,
            "current": records(self.current.to_frame().T)[0],
            "solutions": _grouped(self.solutions),
            "nearest": next(iter(_grouped(self.nearest)), None),
            "faults": self.faults.to_dict("records"),
        }

    def __repr__(self) -> str:
        found = f"No solution. The nearest miss:\n{self.nearest}"
        return f"{self.solutions if len(self.solutions) else found}\n{self.faults_told}".rstrip()

    def _repr_html_(self) -> str:
        found = f"No solution. The nearest miss:{self.nearest.to_html()}"
        found = self.solutions.to_html(max_rows=10) if len(self.solutions) else found
        return found + html.escape(self.faults_told)


def _grouped(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A dict for each row, with one inside it for each group of columns."""
    names = frame.columns.unique(0)
    groups = [records(pd.DataFrame(frame[name])) for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*groups, strict=True)]
