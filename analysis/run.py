"""One scenario at one choice of settings."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from oddsmith.analysis.method import Measured, Method, cut_off_told, exactly
from oddsmith.analysis.statistics import Statistics, wilson
from oddsmith.analysis.words import sentence
from oddsmith.sim import limits
from oddsmith.sim.errors import TooManyStatesError, find
from oddsmith.sim.evaluate.enumerator import enumerate_outcomes
from oddsmith.sim.evaluate.tally import Tally
from oddsmith.sim.graph.number import CUT_OFF
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.graph.program import Program
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules.dice import Dice

if TYPE_CHECKING:  # pandas takes longer to load than a one-line question takes to answer
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Run:
    """A scenario measured once, at one choice of settings."""

    scenario: Scenario
    measured: Measured
    seed: int | None  # None when exact

    @classmethod
    def of(cls, scenario: Scenario, method: Method, outcomes: Sequence[str] = ()) -> Self:
        found = method.measure(Program.of(scenario.play(Dice(), outcomes=outcomes)))
        result = cls(scenario, found, method.seed if found.trials else None)
        method.meter.note_cut_off(scenario.name, result.cut_off)
        return result

    @property
    def trials(self) -> int | None:
        return self.measured.trials or None

    @property
    def tallies(self) -> dict[str, Tally]:
        """Counts when sampled and chances when exact, of the trials in which each has a meaning."""
        names = [name for name in self.measured.tallies if name != CUT_OFF]
        return {name: self.measured.meaningful(name) for name in names}

    @property
    def cut_off(self) -> float:
        """The share of trials in which a count of rounds ended play that would have gone on."""
        return self.measured.statistics(CUT_OFF).mean if CUT_OFF in self.measured.tallies else 0

    @property
    def cut_off_told(self) -> str:
        return sentence(cut_off_told(self.cut_off, self.cut_off)) + "." if self.cut_off else ""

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
            program = Program.of(self.scenario.play(Dice()))
            return type(self)(
                self.scenario, exactly(enumerate_outcomes(program, limits.CHEAP_WORK)), None
            )
        return None

    def statistics(self, outcome: str | None = None) -> Statistics[float]:
        """One row of the summary."""
        name = next(iter(self.tallies)) if outcome is None else self.scenario.outcome_named(outcome)
        return self.measured.statistics(name)

    def summary(self) -> "pd.DataFrame":
        """A row for each outcome: its mean, the 95% interval of the mean, and its spread."""
        import pandas as pd

        index = pd.Index(list(self.tallies), name="outcome")
        return pd.DataFrame([self.statistics(name) for name in self.tallies], index)

    def mean(self, outcome: str | None = None) -> float:
        """An outcome's average, or a word's chance, as in `result.partial`."""
        return self.statistics(outcome).mean

    def distribution(self, outcome: str | None = None) -> "pd.Series[float]":
        """The chance of each value, or of each word in the order written."""
        import pandas as pd

        values, chances = self.chances(name := self._named(outcome))
        return pd.Series(chances, pd.Index(values, name="value"), name=name)

    def chances(self, name: str) -> tuple[Array, Array]:
        """The same as two arrays."""
        if name in self.scenario.outcomes:
            values, weights = self.measured.meaningful(name)
            return tidy(values), weights / (weights.sum() or 1)
        words = self.scenario.outcomes_named([name])
        chances = np.array(list(map(self.mean, words)))
        values = np.array([self.scenario.outcomes[each].word for each in words], object)
        return values[~np.isnan(chances)], chances[~np.isnan(chances)]

    def table(self, outcome: str | None = None) -> "pd.DataFrame":
        """The chance of exactly, at least and at most each value."""
        exactly = self.distribution(outcome)
        at_least, at_most = tails(exactly.to_numpy())
        table = exactly.to_frame("exactly").assign(at_least=at_least, at_most=at_most)
        if self.trials:
            first = self.scenario.outcomes_named([exactly.name])[0]
            trials = int(self.measured.meaningful(first).counts.sum())
            table["low"], table["high"] = wilson((exactly.to_numpy() * trials).round(), trials or 1)
        return table

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `oddsmith run`."""
        outcomes = {}
        for name in self.tallies:
            if word := self.scenario.outcomes[name].of:
                outcomes[word] = self._as_dict(word, dict.fromkeys(Statistics._fields, math.nan))
            outcomes[name] = self._as_dict(name, self.statistics(name)._asdict())
        return {
            "scenario": self.scenario.name,
            "method": self.method,
            "trials": self.trials,
            "seed": self.seed,
            "settings": self.settings,
            "outcomes": outcomes,
            "cut_off": self.cut_off,
        }

    def _as_dict(self, name: str, row: dict[str, float]) -> dict[str, Any]:
        found: dict[str, Any] = {key: None if math.isnan(x) else x for key, x in row.items()}
        found["distribution"] = list(
            map(list, zip(*(x.tolist() for x in self.chances(name)), strict=True))
        )
        given = {**self.scenario.outcomes, **self.scenario.declared}[name].given
        return found | {"given": given} if given else found

    def __repr__(self) -> str:
        return f"{self.scenario.name}: {self.basis}\n{self.summary()}\n{self.cut_off_told}".rstrip()

    def _named(self, outcome: str | None) -> str:
        scenario, first = self.scenario, next(iter(self.tallies))
        if outcome is None:
            return scenario.outcomes[first].of or first
        return find("outcome", outcome, [*scenario.outcomes, *scenario.declared])


def tails(chances: Array) -> tuple[Array, Array]:
    """The chance of at least each value, and of at most."""
    at_least, at_most = chances[::-1].cumsum()[::-1].clip(max=1), chances.cumsum().clip(max=1)
    at_least[:1] = at_most[-1:] = 1
    return at_least, at_most


def tidy(values: Array) -> Array:
    """Whole numbers as int64, so that they neither print as floats nor wrap in later sums."""
    small = np.abs(values).max(initial=0) < 2**53
    whole = values.dtype.kind == "i" or (small and (values % 1 == 0).all())
    return values.astype(np.int64 if whole else float)
