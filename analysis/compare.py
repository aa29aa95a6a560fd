"""A variant against another version of the rules: what was edited, and who gains and loses."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.audit import audit
from oddsmith.analysis.edits import edits, edits_to, paired
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import EFFORT, Scout, Sight
from oddsmith.analysis.statistics import SAME, cohens_h
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import counted
from oddsmith.sim.graph.number import CUT_OFF
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.graph.program import Program
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules.dice import Dice
from oddsmith.sim.rulesfile.own_rule import OwnRule
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject

DEFAULTS = "At the defaults"
_MOST_TOLD = 3  # scenarios
_COLUMNS = [
    "scenario",
    "who",
    "outcome",
    "before",
    "after",
    "change",
    "low",
    "high",
    "verdict",
    "size",
    "unit",
    "method",
]


@dataclass(frozen=True)
class Comparison:
    """What `compare` found: the edits, and who gains and loses by them."""

    edits: pd.DataFrame
    differences: pd.DataFrame  # largest first
    examples: pd.DataFrame  # the published values whose verdict changed
    coverage: pd.DataFrame  # for each scenario, what was tried and what could not be played

    @property
    def covered(self) -> str:
        """What was tried, in a sentence."""
        tried = [f"in {name}, {cases}" for name, cases in self.coverage.iloc[:, :2].to_numpy()]
        if len(tried) > _MOST_TOLD:
            whole = self.coverage["whole"].sum()
            return (
                f"Tried every combination of the usual inputs in {counted(whole, 'scenario')}, and "
                f"a spread of them in {len(tried) - whole}."
            )
        return f"Tried, {'; '.join(tried)}." if tried else "The versions share no edited scenario."

    def __repr__(self) -> str:
        return "\n\n".join(f"{name}\n{frame}" for name, frame in vars(self).items())

    def _repr_html_(self) -> str:
        parts = vars(self).items()
        return "".join(
            f"<b>{name.capitalize()}</b>{frame.to_html(max_rows=12)}"
            for name, frame in parts
            if len(frame)
        )


def size_of(before: float, after: float, outcome: Outcome) -> float:
    """A change, from 0 to 1 for any outcome. It counts half where more is neither good nor bad."""
    if outcome.yes_no:
        size = cohens_h(before, after)
    else:
        size = abs(after - before) / max(abs(before), abs(after), 1)
    return min(float(np.nan_to_num(size, nan=1)), 1) / (2 if outcome.good is None else 1)


def compare(
    before: Rulebook, after: Rulebook, subjects: Sequence[Subject], method: Method
) -> Comparison:
    # A rule of the designer's own may change through a shipped one that it calls.
    differ = any(
        getattr(before, part) != getattr(after, part)
        for part in ("changes", "text", "spreadsheets")
    )
    pairs = [
        (old, new)
        for old, new in paired(before, after, subjects)
        if any(edits_to(old, new)) or (differ and isinstance(new.rule, OwnRule))
    ]
    rows, coverage, quiet = [], [], method.quietly()
    for done, (old, new) in enumerate(pairs, 1):
        if outcomes := [name for name in new.outcomes if name in old.outcomes]:
            held = [name for name in new.settings if name not in _shared_inputs(old, new, after)]
            scout = Scout([old, new], outcomes, quiet, EFFORT // len(pairs), held)
            for who, changes, shown in _situations(old, new, after, scout):
                found = _differences(old.changed(changes), new.changed(changes), shown, quiet)
                rows += [(new.name, who, *row) for row in found]
            coverage.append((new.name, scout.covered(), scout.whole, scout.failures_told()))
        method.runner.tell(done, len(pairs))
    frame = pd.DataFrame(rows, columns=_COLUMNS).sort_values(
        "size", ascending=False, kind="stable", ignore_index=True
    )
    return Comparison(
        edits(before, after, subjects),
        frame,
        _examples(before, after, subjects),
        pd.DataFrame(coverage, columns=["scenario", "tried", "whole", "faults"]),
    )


def _shared_inputs(old: Scenario, new: Scenario, book: Rulebook) -> list[str]:
    """The inputs that both versions take alike, and that the command has not fixed."""
    inputs = [name for name in new.with_role("input", "pick") if name not in book.overrides]
    return [
        name for name in inputs if name in old.settings and old.values[name] == new.values[name]
    ]


def _situations(
    old: Scenario, new: Scenario, book: Rulebook, scout: Scout
) -> Iterator[tuple[str, Mapping[str, Any], list[str]]]:
    """The defaults, each character, and for each outcome whoever it moves most, up and down."""
    yield DEFAULTS, {}, scout.outcomes
    for name in book.cast(new):
        sheet = book.sheet(name, new)
        yield name, {key: x for key, x in sheet.items() if key in old.settings}, scout.outcomes

    def moves(sight: Sight) -> Array:
        change = np.where(sight.allowed.all(axis=0), sight.means[1] - sight.means[0], 0)
        return np.concatenate([change, -change])

    shown: dict[tuple[Any, ...], list[str]] = defaultdict(list)
    for name, changes in zip([*scout.outcomes] * 2, scout.climb(moves), strict=True):
        if changes:
            shown[tuple(changes.items())].append(name)
    for situation, names in shown.items():
        yield "With " + Wording(new).situation(dict(situation)), dict(situation), names


def _differences(
    old: Scenario, new: Scenario, outcomes: list[str], method: Method
) -> Iterator[tuple[Any, ...]]:
    for name, (before, after, low, high, how) in _measured(old, new, outcomes, method).items():
        outcome = new.outcomes[name]
        if abs(after - before) <= SAME or (math.isnan(before) and math.isnan(after)):
            continue
        if math.isnan(after - before):
            verdict = "appears" if math.isnan(before) else "vanishes"
        elif low <= 0 <= high:
            verdict = "unclear"
        elif outcome.good is None:
            verdict = "rises" if after > before else "falls"
        else:
            verdict = "gains" if (after > before) == outcome.good else "loses"
        size = size_of(before, after, outcome)
        yield name, before, after, after - before, low, high, verdict, size, outcome.unit, how


def _measured(
    old: Scenario, new: Scenario, outcomes: list[str], method: Method
) -> dict[str, tuple[float, float, float, float, str]]:
    if method.exact is not False:
        was, now = (survey(side, {}, method, outcomes) for side in (old, new))
        if was.method == now.method == "exact":
            means = {name: (float(was.mean(name)), float(now.mean(name))) for name in outcomes}
            return {name: (a, b, b - a, b - a, "exact") for name, (a, b) in means.items()}
    # Rolls of one name share their luck, so the difference trial by trial has little noise.
    before, after = (side.play(Dice(), outcomes=outcomes) for side in (old, new))
    sides = {"before": before, "after": after}
    sides["change"] = {n: after[n] - before[n] for n in outcomes if not new.outcomes[n].given}
    keys = {(side, name): f"{side} {name}" for side in sides for name in sides[side]}
    found = method.sample(Program.of({key: sides[side][n] for (side, n), key in keys.items()}))
    if CUT_OFF in found.tallies:
        method.meter.note_cut_off(new.name, found.statistics(CUT_OFF).mean)
    measured = {}
    for name in outcomes:
        a, b = (found.statistics(keys[side, name]) for side in ("before", "after"))
        if name in sides["change"]:
            _, low, high, *_ = found.statistics(keys["change", name])
        else:  # the two averages are over different trials, so they cannot be paired
            half = math.hypot(a.high - a.low, b.high - b.low) / 2
            low, high = b.mean - a.mean - half, b.mean - a.mean + half
        measured[name] = a.mean, b.mean, low, high, "sampled"
    return measured


def _examples(before: Rulebook, after: Rulebook, subjects: Sequence[Subject]) -> pd.DataFrame:
    shared = [
        new.name
        for old, new in paired(before, after, subjects)
        if new.examples and old.examples == new.examples
    ]
    was, now = (audit(book.rule_sets(shared) if shared else []) for book in (before, after))
    now.insert(4, "verdict_before", was["verdict"])
    changed = now[now["verdict"] != now["verdict_before"]]
    return changed.drop(columns=["chance", "scenario", "unstated"]).reset_index(drop=True)
