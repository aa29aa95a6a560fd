"""A scenario's statistics at every combination of some settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from oddsmith.analysis.statistics import Statistics
from oddsmith.analysis.words import counted
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Setting
from oddsmith.sim.user_input import steps_between

Axes: TypeAlias = Mapping[str, Sequence[Any]]

COLUMNS = ("outcome", *Statistics._fields, "method", "trials", "cut_off")


class Failure(NamedTuple):
    """Settings at which the rule cannot be played."""

    settings: Mapping[str, Any]
    cause: str

    def against(self, scenario: Scenario) -> "Failure":
        """With only the settings that differ from the scenario's own."""
        unusual = {name: x for name, x in self.settings.items() if x != scenario.values[name]}
        return Failure(unusual, self.cause)

    def place(self, scenario: Scenario) -> str:
        plain = scenario.plain(self.settings)
        return ", ".join(f"{name}={value}" for name, value in plain.items())


def failures_told(scenario: Scenario, failures: Sequence[Failure], noun: str = "case") -> str:
    """One sentence for them all, or none."""
    if not failures:
        return ""
    where = f"At {place}: " if (place := failures[0].place(scenario)) else ""
    return f"{counted(len(failures), noun)} cannot be played. {where}{failures[0].cause}."


@dataclass(frozen=True)
class Grid:
    """Its cells are every combination of the axes, or else the rows of `points`."""

    scenario: Scenario
    axes: Axes
    statistics: Mapping[str, Array]  # by outcome: the fields of Statistics, then the cells
    trials: Array  # 0 where a cell is exact
    played: Array  # whether each cell could be worked out
    cut_off: Array  # the share of its trials that a count of rounds cut short
    points: Array | None = None  # a position along each axis, in each row
    failures: list[Failure] = field(default_factory=list)

    def mean(self, outcome: str) -> Array:
        return self.statistics[outcome][0]

    def of(self, outcome: str) -> Statistics[Array]:
        return Statistics(*self.statistics[outcome])

    def values_at(self, position: Iterable[int]) -> dict[str, Any]:
        return {
            name: values[at] for (name, values), at in zip(self.axes.items(), position, strict=True)
        }

    def part(self, at: int) -> "Grid":
        """The cells at one value of the first axis."""
        (name, values), *others = self.axes.items()
        scenario = replace(self.scenario, changes={**self.scenario.changes, name: values[at]})
        statistics = {outcome: found[:, at] for outcome, found in self.statistics.items()}
        trials, played, cut_off = (x[at, ...] for x in (self.trials, self.played, self.cut_off))
        return Grid(scenario, dict(others), statistics, trials, played, cut_off)

    def some(self, axes: Axes, rows: Array) -> "Grid":
        """These of its points, as a grid along one setting."""
        statistics = {name: found[:, rows] for name, found in self.statistics.items()}
        trials, played, cut_off = (x[rows] for x in (self.trials, self.played, self.cut_off))
        return Grid(self.scenario, axes, statistics, trials, played, cut_off, None, self.failures)

    def averaged_over(self, count: int) -> "Grid":
        """Without its last so many axes, whose cells count evenly."""
        last = tuple(range(-count, 0))
        axes = dict(list(self.axes.items())[: len(self.axes) - count])
        statistics = {name: found.mean(axis=last) for name, found in self.statistics.items()}
        trials, cut_off = (np.asarray(x.max(axis=last)) for x in (self.trials, self.cut_off))
        played = np.asarray(self.played.all(axis=last))
        return Grid(self.scenario, axes, statistics, trials, played, cut_off)

    def error(self, outcome: str) -> Array:
        """The width of each mean's interval."""
        found = self.of(outcome)
        return np.nan_to_num(found.high - found.low)

    @property
    def method(self) -> str:
        return "sampled" if self.trials.any() else "exact"

    def allowed(self) -> Array:
        """The cells that could be worked out, and that the rules allow."""
        allowed = self.played
        for name in self.statistics:
            if self.scenario.outcomes[name].required:
                allowed = allowed & (self.mean(name) > 0)
        return allowed

    def forbidden(self) -> Array:
        """The cells that could be worked out, but that the rules do not allow."""
        return self.played & ~self.allowed()

    def within_the_rules(self, outcomes: Iterable[str]) -> "Grid":
        """These outcomes alone, with no value in the cells that the rules do not allow."""
        forbidden = self.forbidden()
        kept = {name: np.where(forbidden, np.nan, self.statistics[name]) for name in outcomes}

        return replace(self, statistics=kept)

    def frame(self) -> pd.DataFrame:
        """Tidy: a row for each cell and outcome."""
        for name in self.axes.keys() & COLUMNS:
            raise OddsmithError(f"a sweep has its own column {name!r}, so rename that setting")
        outcomes, settings = list(self.statistics), self.scenario.settings
        shape = (*self.trials.shape, len(outcomes))
        *positions, outcome = np.indices(shape).reshape(len(shape), -1)
        columns: dict[str, Any] = {
            name: pd.Index([settings[name].plain(value) for value in values]).take(at)
            for (name, values), at in zip(self.axes.items(), positions, strict=True)
        }
        columns["outcome"] = pd.Index(outcomes).take(outcome)
        found = np.stack(list(self.statistics.values()), axis=-1)
        columns |= dict(zip(Statistics._fields, map(np.ravel, found), strict=True))
        trials = self.trials.repeat(len(outcomes))
        columns["method"] = pd.Index(["exact", "sampled"]).take(np.sign(trials))
        frame = pd.DataFrame({**columns, "trials": trials})
        if self.cut_off.any():
            frame["cut_off"] = self.cut_off.repeat(len(outcomes))
        frame.attrs = labels(self.scenario, self.axes, outcomes)
        return frame


class _Aside(dict[str, str]):
    """Equal to any other, since pandas drops all the labels of joined frames if one differs."""

    def __eq__(self, other: object) -> bool:
        return True


def labels(scenario: Scenario, axes: Axes, outcomes: Sequence[str]) -> dict[Any, Any]:
    """What a chart needs to word a frame, as plain data that survives the frame's copies."""
    settings = scenario.settings
    held = {name: value for name, value in scenario.changes.items() if name not in axes}
    return {
        "question": scenario.question,
        "changes": _Aside({settings[n].label: settings[n].words(x) for n, x in held.items()}),
        "settings": {name: settings[name].label for name in axes},
        "wording": {
            name: {settings[name].plain(value): settings[name].words(value) for value in values}
            for name, values in axes.items()
            if not isinstance(settings[name], Amount)
        },
        "outcomes": {name: vars(scenario.outcomes[name]) for name in outcomes},
    }


def thinned(values: Sequence[Any], most: int) -> list[Any]:
    """At most this many, evenly spread, with both ends."""
    picks = np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)
    return [values[at] for at in picks]


def finely(setting: Setting[Any], values: Sequence[Any]) -> Sequence[Any]:
    """Every hundredth between a decimal's values, since a few points would hide its staircase."""
    if isinstance(setting, Amount) and setting.step % 1 and 1 <= max(values) - min(values) <= 20:
        return steps_between(min(values), max(values), Fraction(1, 100))
    return values
