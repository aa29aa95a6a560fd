"""The screen for `odds`: each expression's answer, what it rolled, and the tables side by side."""

import re

import numpy as np
import pandas as pd

from oddsmith.analysis.result import Result
from oddsmith.analysis.story import rolls_made
from oddsmith.analysis.words import estimate, percent, precise
from oddsmith.cli.options import Format
from oddsmith.cli.terminal import as_data, say, table
from oddsmith.sim.typed import show

_RARE = 1e-6  # a long tail is shown this far
_SHORT = 60  # rows
_MOST_ROLLS = 8


def odds(found: Result, shape: Format) -> None:
    tables = {name: found.table(name) for name in found.tallies}
    flat = pd.concat(tables, names=["outcome"]).reset_index().assign(method=found.method)
    if as_data(shape, flat, found.to_dict):
        return
    _answers(found)
    values = np.unique(np.concatenate([_worth_showing(each) for each in tables.values()]))
    yes_no = all(outcome.yes_no for outcome in found.scenario.outcomes.values())
    columns = {"Value": [("no", "yes")[x] if yes_no else show(x) for x in values.tolist()]}
    for name, each in tables.items():
        over = f"{name}\n" if len(tables) > 1 else ""
        for heading, column in {
            "Exactly": each["exactly"].reindex(values),
            "At least": each["at_least"].reindex(values, method="bfill"),
            "At most": each["at_most"].reindex(values, method="ffill"),
        }.items():
            columns[over + heading] = [percent(share) for share in column.fillna(0)]
    table(list(columns), zip(*columns.values(), strict=True), "r" * len(columns))
    if len(values) < flat["value"].nunique():
        say("Values rarer than 1 in a million are left off the ends. --format csv has them.")


def _answers(found: Result) -> None:
    rolls = rolls_made(found.scenario)
    for name, outcome in found.scenario.outcomes.items():
        mean, low, high, *_ = found.statistics(name)
        answer = estimate(mean, low, high, outcome) if found.trials else precise(mean, outcome)
        say(f"{outcome.label}: {'average ' * (not outcome.yes_no)}{answer} ({found.basis})", "bold")
        own = re.compile(re.escape(outcome.label) + r"( \(\d+\)|: .*)?")
        made = [line.rolled for line in rolls if own.fullmatch(line.label)] or ["no dice"]
        more = ["more"] * (len(made) > _MOST_ROLLS)
        say(f"  Rolls {'; then '.join(made[:_MOST_ROLLS] + more)}.")
    say()


def _worth_showing(chances: pd.DataFrame) -> "pd.Index[int]":
    likely = (chances["at_least"] > _RARE) & (chances["at_most"] > _RARE)
    return chances.index if len(chances) <= _SHORT else chances.index[likely]
