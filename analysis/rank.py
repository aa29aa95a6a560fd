"""Which settings move an outcome most. Rules are staircases, so each takes one real step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.compare import size_of
from oddsmith.analysis.grid import Axes, Grid, failures_told, labels, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

COLUMNS = ["outcome", "setting", "role", "now", "to", "before", "after", "change", "size", "method"]


_AT_ONCE = 50  # entries
_SLIGHT = 1e-9  # a setting that moves nothing still matters if it can break the rule


def rank(
    scenario: Scenario, outcomes: Sequence[str], method: Method, only: Sequence[str] | None = None
) -> pd.DataFrame:
    """A row for each move. A setting with many options gives its two most extreme."""
    steps = scenario.with_role("step")  # these are the rule itself, not numbers in it
    names = (
        [name for name in scenario.settings_in_play if name not in steps] if only is None else only
    )
    axes = {name: scenario.settings[name].neighbours(scenario.values[name]) for name in names}
    base, rows, failures = survey(scenario, {}, method.quietly(), outcomes), [], []
    # What proved too large to count at the defaults gets no second try.
    method = replace(method, exact=False) if base.method == "sampled" else method
    moving = {name: moves for name, moves in axes.items() if moves}
    entries = [name for name in moving if _is_entry(scenario, name) and base.method == "exact"]
    entries = entries if len(entries) > _AT_ONCE else []
    groups = [[name] for name in moving if name not in entries]
    groups += [entries[at : at + _AT_ONCE] for at in range(0, len(entries), _AT_ONCE)]
    jobs = [(scenario, {name: moving[name] for name in group}, outcomes) for group in groups]
    for done, grids in enumerate(method.share_out(_moved, jobs), 1):
        rows += [row for grid in grids for row in _moves(base, grid, *grid.axes)]
        failures += [each.against(scenario) for each in grids[0].failures]
        method.runner.tell(done, len(jobs))
    order = list(base.statistics)
    rows.sort(key=lambda row: (order.index(row["outcome"]), -abs(row["change"])))
    frame = pd.DataFrame(rows, columns=COLUMNS)
    for name in ("now", "to"):  # as they are, where pandas would make whole numbers floats
        frame[name] = pd.Series([row[name] for row in rows], dtype=object)
    frame.attrs = labels(scenario, axes, order)
    frame.attrs["faults"] = failures_told(scenario, failures, "move")
    return frame


def _is_entry(scenario: Scenario, name: str) -> bool:
    return scenario.settings[name].role == "entry" and isinstance(scenario.settings[name], Amount)


def _moved(method: Method, scenario: Scenario, moves: Axes, outcomes: Sequence[str]) -> list[Grid]:
    """A grid for each setting's moves. Those of a long table share one play of the rule."""
    axes = {name: [scenario.values[name], *values] for name, values in moves.items()}
    places = [(axis, at + 1) for axis, xs in enumerate(moves.values()) for at in range(len(xs))]
    points = np.zeros((len(places), len(axes)), int)
    points[range(len(places)), [axis for axis, _ in places]] = [at for _, at in places]
    whole = survey(scenario, axes, method, outcomes, tolerant=True, points=points)
    return [whole.some({name: moves[name]}, points[:, at] > 0) for at, name in enumerate(axes)]


def _moves(base: Grid, grid: Grid, name: str) -> Iterator[dict[str, Any]]:
    scenario, setting = grid.scenario, grid.scenario.settings[name]
    for outcome in grid.statistics:
        before, means = float(base.mean(outcome)), grid.mean(outcome)
        played = [at for at in np.argsort(means) if not np.isnan(means[at] - before)]
        for at in sorted({*played[:1], *played[-1:]}):
            after = before if np.isclose(means[at], before, 1e-12, 1e-14) else means[at]
            yield {
                "outcome": outcome,
                "setting": name,
                "role": setting.role,
                "now": setting.plain(scenario.values[name]),
                "to": setting.plain(grid.axes[name][at]),
                "before": before,
                "after": after,
                "change": after - before,
                "size": size_of(before, after, scenario.outcomes[outcome]),
                "method": "sampled" if "sampled" in (base.method, grid.method) else "exact",
            }


def weightiest_settings(scenario: Scenario, method: Method, names: Sequence[str]) -> list[str]:
    """Those that move any outcome between the ends of their usual values, the strongest first."""
    weights = {}
    for name in names:
        usual = scenario.usual(name)
        values = thinned(usual, 3 if isinstance(scenario.settings[name], Amount) else 6)
        grid = survey(scenario, {name: values}, method, tolerant=True)
        sizes = [0.0]
        for at, (key, outcome) in enumerate(scenario.outcomes.items()):
            means = grid.mean(key)[~np.isnan(grid.mean(key))]
            if len(means) and not outcome.required and np.ptp(means) > grid.error(key).max() + SAME:
                sizes.append(size_of(means.min(), means.max(), outcome) / (1 + at / 4))
        weights[name] = round(max(sizes), 9) or _SLIGHT * bool(grid.failures)
    return sorted(filter(weights.get, names), key=lambda name: -weights[name])


def weightiest_readings(rule_sets: Sequence[RuleSet], method: Method) -> pd.DataFrame:
    """Each reading's largest effect at the defaults: on a chance, if any reading moves one."""
    scenarios = [each for rules in rule_sets for each in rules.distinct]
    rows = list(_reading_effects(scenarios, method, of_chance=True))
    rows = rows or list(_reading_effects(scenarios, method, of_chance=False))

    frame = pd.DataFrame(rows, columns=["label", "to", "size", "effect", "of_chance"])
    frame = frame.sort_values("size", ascending=False, kind="stable")
    return frame.drop_duplicates("label", ignore_index=True)


def _reading_effects(
    scenarios: Sequence[Scenario], method: Method, of_chance: bool
) -> Iterator[dict[str, Any]]:
    for scenario in scenarios:
        outcomes = [name for name, each in scenario.outcomes.items() if each.yes_no == of_chance]
        if not outcomes or not (readings := scenario.with_role("reading")):
            continue
        say, moves = Wording(scenario), rank(scenario, outcomes, method, readings)
        for move in moves[moves["size"] > 1e-3].to_dict("records"):
            setting = scenario.settings[move["setting"]]
            yield {
                "label": setting.label,
                "to": setting.words(setting.read(move["to"])),
                "size": abs(move["change"]) if of_chance else move["size"],
                "effect": say.move(move["outcome"], move["before"], move["after"]),
                "of_chance": of_chance,
            }
