"""The screens for running a scenario: list, show, run, sweep and explain."""

from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.frames import records
from oddsmith.analysis.rolls import rolls_in_words
from oddsmith.analysis.run import Run
from oddsmith.analysis.words import estimate, figure, interval, percent, precise, sentence, span
from oddsmith.cli.terminal import Format, as_data, bars, say, table
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.rulesfile.own_rule import OwnRule
from oddsmith.sim.user_input import show

_BARS = 18
_MOST_ROLLS = 30
_ROLES = {
    "input": "Inputs",
    "pick": "Inputs that the player picks",
    "knob": "Knobs",
    "reading": "Knobs that settle an unclear sentence",
    "assumption": "Knobs that stand in for an unconfirmed rule",
    "step": "Steps",
    "entry": "Catalogue entries",
}


def scenarios(frame: pd.DataFrame, shape: Format) -> None:
    if not as_data(shape, frame):
        table(["Scenario", "Question"], frame[["scenario", "question"]].to_numpy(), "n")


def declaration(frame: pd.DataFrame, shape: Format, everything: bool) -> None:
    if as_data(shape, frame):
        return
    for role, heading in _ROLES.items():
        if (part := frame[frame["role"] == role]).empty:
            continue
        if role == "entry" and not everything:
            part = part[~part["name"].str.partition(".")[0].duplicated()]
            heading += ", one of each kind (--all lists them all)"
        say(heading, "bold")
        table(["Name", "What it is", "Default", "Range"], map(_setting_row, records(part)), "n")
        say()
    more = {True: "good", False: "bad", None: ""}
    outcomes = records(frame[frame["kind"] == "outcome"])
    rows = [(row["name"], row["description"], row["unit"], more[row["good"]]) for row in outcomes]
    say("Outcomes", "bold")
    table(["Name", "What it is", "Unit", "More is"], rows, "n")
    _rolls(frame.attrs["rolls"])


def _rolls(lines: list[str]) -> None:
    if lines:
        say()
        say("Rolls", "bold")
    for line in lines[:_MOST_ROLLS]:
        say(f"  {line}")
    if len(lines) > _MOST_ROLLS:
        say(f"  ... and {len(lines) - _MOST_ROLLS:,} more.")


def _setting_row(row: dict[str, Any]) -> tuple[object, ...]:
    if row["role"] == "step":
        return row["name"], row["description"], row["default"].strip("\n"), ""
    return row["name"], row["description"], row["default"], row["range"]


def result(found: Run, shape: Format) -> None:
    basis: dict[str, Any] = {"method": found.method, "trials": found.trials, "seed": found.seed}
    basis |= {"cut_off": found.cut_off} if found.cut_off else {}
    if as_data(shape, found.summary().reset_index().assign(**basis), found.to_dict):
        return
    scenario, exact = found.scenario, found.exact_if_cheap() if found.trials else None
    changed = ", ".join(f"{name}={found.settings[name]}" for name in scenario.changes)
    say(f"{scenario.name}: {scenario.question}", "bold")
    say("; ".join(filter(None, [sentence(found.basis), changed])))
    say()
    rows = []
    for name, outcome in scenario.outcomes.items():
        mean, low, high, *_ = found.statistics(name)
        row = {"Outcome": outcome.conditional(name), "Average": precise(mean, outcome)}
        if found.trials:
            row["Average"] = estimate(mean, low, high, outcome)
            row["95% interval"] = interval(low, high, outcome)
        if exact:
            row["Exact"] = precise(exact.mean(name), outcome)
        row["Spread"] = "" if outcome.yes_no else _histogram(found.distribution(name))
        rows.append(row)
    table(list(rows[0]), [row.values() for row in rows], "n" + "r" * (len(rows[0]) - 2) + "n")
    if found.cut_off:
        say(found.cut_off_told, "bold")
    if isinstance(scenario.rule, OwnRule):
        _rolls(rolls_in_words(scenario))


def _histogram(chances: "pd.Series[float]") -> str:
    if len(chances) <= 1:
        return ""
    running = chances.cumsum()
    body = chances[(running > 1e-3) & (running - chances < 1 - 1e-3)]
    body = body if len(body) > 1 else chances
    values = body.index.to_numpy()
    low, high = values[0], values[-1]
    width = -(-(high - low + 1) // _BARS) if values.dtype.kind == "i" else (high - low) / _BARS
    heights = np.bincount(((values - low) // width).astype(int), body.to_numpy())
    return f"{figure(low)} {bars(heights.tolist())} {figure(high)}"


def sweep(frame: pd.DataFrame, shape: Format) -> None:
    if as_data(shape, frame):
        return
    outcomes = {name: Outcome(**fields) for name, fields in frame.attrs["outcomes"].items()}
    cells = frame.iloc[:: len(outcomes)]
    headings = list(frame.attrs["settings"])
    columns = [
        [show(value) if isinstance(value, float) else value for value in cells[name].tolist()]
        for name in frame.attrs["settings"]
    ]
    numbers = frame[["mean", "low", "high", "p10", "p90"]].to_numpy()
    for at, (name, outcome) in enumerate(outcomes.items()):
        rows = numbers[at :: len(outcomes)].tolist()
        headings.append(outcome.conditional(name))
        columns.append([estimate(mean, low, high, outcome) for mean, low, high, *_ in rows])
        if not outcome.yes_no and any(low < high for *_, low, high in rows):
            headings.append("middle 80%")
            columns.append([span(low, high, outcome) for *_, low, high in rows])
    if "cut_off" in cells:
        headings.append("cut short")
        columns.append(list(map(percent, cells["cut_off"])))
    methods = cells["method"].unique()
    if len(methods) > 1:
        headings.append("method")
        columns.append(cells["method"].tolist())
    sampled = f"from {cells['trials'].max():,} sampled trials a row"
    say("Averages, " + " or ".join("exact" if how == "exact" else sampled for how in methods))
    table(headings, zip(*columns, strict=True), "r" * len(headings))


def story(frame: pd.DataFrame, shape: Format) -> None:
    if as_data(shape, frame):
        return
    rows, part = [], ""
    for row in records(frame[frame["outcome"] == ""]):
        if row["part"] not in ("", part):
            rows.append((row["part"], "", "", ""))
        part, step = row["part"], row["step"].removeprefix(f"{row['part']}: ")
        chance = "" if row["or_more"] is None else percent(row["or_more"])
        rows.append((f"  {step}" if part else step, row["rolled"], row["told"], chance))
    if rows:
        table(["Step", "Rolled", "Result", "That or more"], rows, "llrr")
        say()
    table(["Outcome", "Result"], frame[frame["outcome"] != ""][["step", "told"]].to_numpy(), "lr")
