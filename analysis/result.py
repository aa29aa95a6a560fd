"""One scenario at one choice of settings."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from oddsmith.analysis.method import Method
from oddsmith.analysis.statistics import Statistics, describe_one, wilson
from oddsmith.sim import limits
from oddsmith.sim.dice import Dice
from oddsmith.sim.enumerator import TooManyStatesError, enumerate_outcomes
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.plan import Plan
from oddsmith.sim.sampler import Sampler
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.steps import Array
from oddsmith.sim.tally import Tally, trials_in


@dataclass(frozen=True, repr=False)
class Result:
    scenario: Scenario
    trials: int | None  # None when exact
    seed: int | None
    tallies: Mapping[str, Tally]  # counts when sampled, chances when exact
    reach: Mapping[str, tuple[float, float]]  # the values that a sampled trial could have had

    @classmethod
    def of(cls, scenario: Scenario, method: Method, outcomes: Sequence[str] = ()) -> Self:
        plan = Plan(scenario.play(Dice(), outcomes=outcomes))
        if method.exact is not False:
            with suppress(*() if method.exact else [TooManyStatesError]):
                return cls._exact(scenario, plan, method)
        tallies = method.sample(plan)
        reach = {name: outcome.bounds() for name, outcome in plan.outcomes.items()}
        return cls(scenario, trials_in(tallies), method.seed, tallies, reach)

    @classmethod
    def _exact(cls, scenario: Scenario, plan: Plan, method: Method) -> Self:
        (spreads,) = method.runner.map_exact(enumerate_outcomes, [(plan, method.work)])
        tallies = {name: _merged(each.values, each.chances) for name, each in spreads.items()}
        return cls(scenario, None, None, tallies, {})

    @property
    def method(self) -> str:
        return "exact" if self.trials is None else "sampled"

    @property
    def basis(self) -> str:
        return (
            "exact" if self.trials is None else f"{self.trials:,} sampled trials, seed {self.seed}"
        )

    @property
    def settings(self) -> dict[str, Any]:
        return self.scenario.plain_values()

    def exact_if_cheap(self) -> Self | None:
        with suppress(TooManyStatesError):
            return self._exact(self.scenario, Plan(self.scenario.play(Dice())), Method())
        return None

    def statistics(self, outcome: str | None = None) -> Statistics[float]:
        name = self._named(outcome)
        return describe_one(*self.tallies[name], self.reach.get(name))

    def summary(self) -> pd.DataFrame:
        """A row for each outcome: its mean, the 95% interval of the mean, and its spread."""
        index = pd.Index(list(self.tallies), name="outcome")
        return pd.DataFrame([self.statistics(name) for name in self.tallies], index)

    def mean(self, outcome: str | None = None) -> float:
        return self.statistics(outcome).mean

    def distribution(self, outcome: str | None = None) -> "pd.Series[float]":
        """The chance of each value."""
        name = self._named(outcome)
        values, weights = self.tallies[name]
        return pd.Series(weights / weights.sum(), pd.Index(_tidy(values), name="value"), name=name)

    def table(self, outcome: str | None = None) -> pd.DataFrame:
        """The chance of exactly, at least and at most each value."""
        exactly = self.distribution(outcome)
        at_least = exactly[::-1].cumsum()[::-1].clip(upper=1)
        at_most = exactly.cumsum().clip(upper=1)
        at_least.iloc[0] = at_most.iloc[-1] = 1
        table = pd.DataFrame({"exactly": exactly, "at_least": at_least, "at_most": at_most})
        if self.trials:
            hits = self.tallies[self._named(outcome)].counts
            table["low"], table["high"] = wilson(hits, self.trials)
        return table

    def to_dict(self) -> dict[str, Any]:
        outcomes = {
            name: {**row, "distribution": list(map(list, self.distribution(str(name)).items()))}
            for name, row in self.summary().to_dict("index").items()
        }
        return {
            "scenario": self.scenario.name,
            "method": self.method,
            "trials": self.trials,
            "seed": self.seed,
            "settings": self.settings,
            "outcomes": outcomes,
        }

    def __repr__(self) -> str:
        return f"{self.scenario.name}: {self.basis}\n{self.summary()}"

    def _named(self, outcome: str | None) -> str:
        return next(iter(self.tallies)) if outcome is None else self.scenario.outcome_named(outcome)


def each_trial(scenario: Scenario, trials: int, seed: int) -> pd.DataFrame:
    """The very trials that a run with this count and seed adds up."""
    if trials > limits.TRIAL_ROWS:
        raise TooLargeError(f"a table of trials has at most {limits.TRIAL_ROWS:,} rows")
    columns = Sampler.checked(Plan(scenario.play(Dice()))).each_trial(seed, range(trials))
    frame = pd.DataFrame({name: _tidy(values) for name, values in columns.items()})
    return frame.rename_axis("trial")


def _merged(values: Array, chances: Array) -> Tally:
    distinct, position = np.unique(values, return_inverse=True)
    return Tally(distinct, np.bincount(position, chances))


def _tidy(values: Array) -> Array:
    """Whole numbers as int64, so that they neither print as floats nor wrap in later sums."""
    whole = values.dtype.kind == "i" or (np.abs(values).max() < 2**53 and (values % 1 == 0).all())
    return values.astype(np.int64 if whole else float)
