"""The screen for `odds`: each expression's answer, what it rolled, and the tables side by side."""

import json
import re
from contextlib import suppress
from typing import Any

import numpy as np

from oddsmith.analysis.method import Method
from oddsmith.analysis.rolls import rolls_made
from oddsmith.analysis.run import Run, tails
from oddsmith.analysis.words import estimate, percent, precise
from oddsmith.cli.terminal import Format, as_data, say, table
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.language.formula import parse
from oddsmith.sim.language.two_readings import other_readings
from oddsmith.sim.rulesfile.expressions import expression_scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.user_input import show

_RARE = 1e-6  # a long tail is shown this far
_SHORT, _LONG = 60, 300  # rows
_MOST_ROLLS = 8


def answered(
    expressions: list[str], settings: dict[str, Any], rules: str | None, **options: Any
) -> Run:
    """As `oddsmith.odds` does, without waiting for the rest of the calls to load."""
    book = Rulebook()
    if rules:
        from oddsmith.sim.rulesfile.rules_file import load

        book = load(rules)
    return Run.of(expression_scenario(expressions, settings, book), Method.read(**options))


def odds(found: Run, shape: Format) -> None:
    declared = found.scenario.declared
    if shape == Format.json:
        return print(json.dumps(found.to_dict(), allow_nan=False))
    if shape == Format.csv:
        import pandas as pd

        flat = pd.concat({name: found.table(name) for name in declared}, names=["outcome"])
        as_data(shape, flat.reset_index().assign(method=found.method))
        return None
    _answers(found)
    if tables := {name: found.chances(name) for name in declared if not declared[name].words}:
        _side_by_side(tables, all(declared[name].yes_no for name in tables))
    return None


def _side_by_side(tables: dict[str, tuple[Array, Array]], yes_no: bool) -> None:
    values = sorted({x for each in tables.values() for x in _worth_showing(*each).tolist()})
    bands = np.array_split(values, len(values) if len(values) <= _LONG else _SHORT)
    lows, highs = ([band[end].item() for band in bands] for end in (0, -1))
    columns = {"Value": [_band(*ends, yes_no) for ends in zip(lows, highs, strict=True)]}
    for name, (own, chances) in tables.items():
        over, (at_least, at_most) = f"{name}\n" * (len(tables) > 1), tails(chances)
        starts, stops = own.searchsorted(lows), own.searchsorted(highs, "right")
        for heading, shares in {
            "Exactly": [chances[a:b].sum() for a, b in zip(starts, stops, strict=True)],
            "At least": np.append(at_least, 0)[starts].tolist(),
            "At most": np.append(0, at_most)[stops].tolist(),
        }.items():
            columns[over + heading] = list(map(percent, shares))
    table(list(columns), zip(*columns.values(), strict=True), "r" * len(columns))
    if len(bands) < len(values):
        say(f"The {len(values):,} values are shown in bands. --format csv has each.")
    elif len(values) < len({x for own, _ in tables.values() for x in own.tolist()}):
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
                mean = answered([other.formula], {}, None).mean()
                say(f"  {other.meaning}, write {other.formula}: average {mean:.5g}.")
    if found.cut_off:
        say(found.cut_off_told, "bold")
    say()


def _worth_showing(values: Array, chances: Array) -> Array:
    return values if len(values) <= _SHORT else values[np.minimum(*tails(chances)) > _RARE]
