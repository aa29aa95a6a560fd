"""The screen for `odds`: each expression's answer, what it rolled, and the tables side by side."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

import oddsmith
from oddsmith.analysis.run import Run
from oddsmith.analysis.story import rolls_made
from oddsmith.analysis.words import estimate, percent, precise
from oddsmith.cli.options import Format
from oddsmith.cli.terminal import as_data, say, table
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.language.formula import parse
from oddsmith.sim.language.two_readings import other_readings
from oddsmith.sim.user_input import show

_RARE = 1e-6  # a long tail is shown this far
_SHORT, _LONG = 60, 300  # rows
_MOST_ROLLS = 8


def odds(found: Run, shape: Format) -> None:
    tables = {name: found.table(name) for name in found.scenario.declared}
    flat = pd.concat(tables, names=["outcome"]).reset_index().assign(method=found.method)
    if as_data(shape, flat, found.to_dict):
        return
    _answers(found)
    tables = {name: x for name, x in tables.items() if not found.scenario.declared[name].words}
    if not tables:
        return
    values = np.unique(np.concatenate([_worth_showing(each) for each in tables.values()]))
    yes_no = all(found.scenario.outcomes[name].yes_no for name in tables)
    bands = np.array_split(values, len(values) if len(values) <= _LONG else _SHORT)
    lows, highs = ([band[end].item() for band in bands] for end in (0, -1))
    columns = {"Value": [_band(*ends, yes_no) for ends in zip(lows, highs, strict=True)]}
    for name, each in tables.items():
        over = f"{name}\n" if len(tables) > 1 else ""
        for heading, shares in {
            "Exactly": [
                each["exactly"].loc[low:high].sum() for low, high in zip(lows, highs, strict=True)
            ],
            "At least": each["at_least"].reindex(lows, method="bfill").fillna(0).tolist(),
            "At most": each["at_most"].reindex(highs, method="ffill").fillna(0).tolist(),
        }.items():
            columns[over + heading] = list(map(percent, shares))
    table(list(columns), zip(*columns.values(), strict=True), "r" * len(columns))
    if len(bands) < len(values):
        say(f"The {len(values):,} values are shown in bands. --format csv has each.")
    elif len(values) < flat["value"].nunique():
        say("Values rarer than 1 in a million are left off the ends. --format csv has them.")


def _band(low: float, high: float, yes_no: bool) -> str:
    if yes_no:
        return "yes" if low else "no"
    return show(low) if low == high else f"{show(low)} to {show(high)}"


def _answers(found: Run) -> None:
    rolls = rolls_made(found.scenario)
    for name, outcome in found.scenario.declared.items():
        answers = []
        for key in found.scenario.outcomes_named([name]):
            each, (mean, low, high, *_) = found.scenario.outcomes[key], found.statistics(key)
            answer = estimate(mean, low, high, each) if found.trials else precise(mean, each)
            answers.append(f"{each.word or 'average' * (not each.yes_no)} {answer}".strip())
        say(f"{outcome.label}: {', '.join(answers)} ({found.basis})", "bold")
        own = re.compile(re.escape(outcome.label) + r"( \(\d+\)|: .*)?")
        made = [line.rolled for line in rolls if own.fullmatch(line.label)] or ["no dice"]
        more = ["more"] * (len(made) > _MOST_ROLLS)
        say(f"  Rolls {'; then '.join(made[:_MOST_ROLLS] + more)}.")
        for other in other_readings(parse(outcome.label)):
            with suppress(OddsmithError):  # such as when it has names, whose values are not here
                mean = oddsmith.odds(other.formula).mean()
                say(f"  {other.meaning}, write {other.formula}: average {mean:.5g}.")
    if found.cut_off:
        say(found.cut_off_told, "bold")
    say()


def _worth_showing(chances: pd.DataFrame) -> "pd.Index[int]":
    likely = (chances["at_least"] > _RARE) & (chances["at_most"] > _RARE)
    return chances.index if len(chances) <= _SHORT else chances.index[likely]
