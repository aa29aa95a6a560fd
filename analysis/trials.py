"""A run's trials, a row each."""

from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.run import tidy
from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.evaluate.sampler import Sampler
from oddsmith.sim.graph.number import CUT_OFF
from oddsmith.sim.graph.program import Program
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules.dice import Dice


def each_trial(scenario: Scenario, trials: int, seed: int) -> pd.DataFrame:
    """The very trials that a run with this count and seed adds up."""
    if trials > limits.TRIAL_ROWS:
        raise TooLargeError(f"a table of trials has at most {limits.TRIAL_ROWS:,} rows")
    sampler = Sampler.checked(Program.of(scenario.play(Dice())), trials)
    found = sampler.each_trial(seed, range(trials))
    columns: dict[str, Any] = {}
    for name, outcome in scenario.declared.items():
        if outcome.words:
            marks = np.array([found[word] == 1 for word in scenario.outcomes_named([name])])
            codes = np.where(marks.any(axis=0), marks.argmax(axis=0), -1)
            columns[name] = pd.Categorical.from_codes(codes, pd.Index(outcome.words))
        elif outcome.yes_no:
            flags = pd.Series(found[name], dtype=float)
            columns[name] = flags.astype("boolean" if outcome.given else bool)
        else:
            columns[name] = tidy(found[name])
    if CUT_OFF in found:
        columns["cut_off"] = found[CUT_OFF].astype(bool)
    return pd.DataFrame(columns).rename_axis("trial")
