"""One thing that a detector found."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oddsmith.analysis.grid import Axes, Failure, Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.wording import Wording
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Choice, Switch

Edit: TypeAlias = Mapping[str, Any]


BLUNT = 1e-9  # what is left of a flaw when an edit has flattened the whole rule with it

_NOUNS = {
    "runaway": "runaway number",
    "dominated": "dominated option",
    "nearly free": "nearly free step",
    "lopsided": "lopsided matchup",
    "never best": "needless option",
    "always best": "foregone choice",
}


class Probe(NamedTuple):
    """A quick look at whether a variant still has a flaw."""

    axes: Axes
    outcomes: Sequence[str]
    left: Callable[[Grid], float]  # 0 when it is gone, and otherwise less as it gets milder


@dataclass(frozen=True)
class Finding:
    kind: str
    scenario: Scenario
    method: str
    outcome: str
    size: float
    text: str
    _: KW_ONLY
    shown_by: Axes  # the sweep that reproduces it
    command: Sequence[str] = ("sweep",)  # or another command, with the options that it needs
    setting: str = ""  # the input or pick that it lies along
    options: Set[Any] = frozenset()  # those of a pick that it is about
    causes: Set[Hashable] = frozenset()  # findings of one rule set that share one are repeats
    explains: Set[Hashable] = frozenset()  # the causes of other findings that follow from this
    chance: float | None = None  # the chance that the sentence ends on, if any
    held: str = ""  # what was held fixed, where the sentence does not say
    reading: str = ""  # the reading that it shows only under
    probe: Probe | None = None
    hints: Callable[[Scenario, Method], Iterable[Edit]] | None = None  # likely fixes

    @property
    def noun(self) -> str:
        """Its kind, as a thing that there can be one of."""
        return _NOUNS.get(self.kind, self.kind)

    def is_like(self, other: "Finding") -> bool:
        """Whether both tell of one flaw, maybe in two versions of a rule."""
        place, other_place = ((x.scenario.name, x.kind, x.setting) for x in (self, other))
        same_options = not self.options.isdisjoint(other.options) or not self.options
        return place == other_place and same_options


def faults(scenario: Scenario, failures: Sequence[Failure]) -> Iterator[Finding]:
    """A rule that cannot be played at its usual values is broken. Each cause is told once."""
    by_cause: dict[str, list[Failure]] = defaultdict(list)
    for failure in failures:
        by_cause[re.sub(r"-?\d+", "", failure.cause)].append(failure.against(scenario))
    for cause, alike in by_cause.items():
        first = min(alike, key=lambda failure: len(failure.settings))
        text = f"with {Wording(scenario).situation(first.settings)} the rule cannot be played: "
        shown = {name: [value] for name, value in first.settings.items()}
        text += first.cause
        yield Finding("fault", scenario, "exact", "", 1, text, shown_by=shown, causes={cause})


def directed(scenario: Scenario) -> dict[str, int]:
    """Each outcome that has a direction: 1 where more is good, and -1 where it is bad."""
    return {
        name: 1 if outcome.good else -1
        for name, outcome in scenario.outcomes.items()
        if outcome.good is not None and not outcome.required
    }


def merits(grid: Grid) -> Array:
    """Those outcomes, signed so that more is better. The first index is the outcome."""
    return np.array([sign * grid.mean(name) for name, sign in directed(grid.scenario).items()])


def noise(grid: Grid) -> float:
    """The least difference in those outcomes that is not luck."""
    return max([SAME, *(grid.error(name).max() for name in directed(grid.scenario))])


def families(scenario: Scenario, name: str) -> list[list[Any]]:
    """A pick's options, in the groups that are rivals for one job."""
    if isinstance(scenario.settings[name], Switch):
        return [[False, True]]
    grouped = defaultdict(list)
    if isinstance(setting := scenario.settings[name], Choice):
        for option in scenario.usual(name):
            grouped[setting.families.get(option)].append(option)
    return [family for family in grouped.values() if len(family) > 1]
