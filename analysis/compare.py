"""A variant against another version of the rules: what was edited, and who gains and loses."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.audit import audit
from oddsmith.analysis.edits import edits, edits_to, paired
from oddsmith.analysis.grid import thinned
from oddsmith.analysis.method import Method, sampled_statistics
from oddsmith.analysis.statistics import cohens_h
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.files.own import OwnRule
from oddsmith.sim.plan import Plan
from oddsmith.sim.rulebook import Rulebook, Subject
from oddsmith.sim.scenario import Outcome, Scenario
from oddsmith.sim.settings import Several

DEFAULTS = "At the defaults"
_SAME = 1e-9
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
    edits: pd.DataFrame
    differences: pd.DataFrame  # largest first
    examples: pd.DataFrame  # the published values whose verdict changed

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
    return min(float(size), 1) / (2 if outcome.good is None else 1)


def compare(
    before: Rulebook, after: Rulebook, subjects: Sequence[Subject], method: Method
) -> Comparison:
    # A rule of the designer's own may change through a shipped one that it calls.
    differ = before.changes != after.changes or before.text != after.text
    pairs = [
        (old, new)
        for old, new in paired(before, after, subjects)
        if any(edits_to(old, new)) or (differ and isinstance(new.rule, OwnRule))
    ]
    rows, quiet = [], method.quietly()
    for done, (old, new) in enumerate(pairs, 1):
        outcomes = [name for name in new.outcomes if name in old.outcomes]
        for who, changes, shown in _situations(old, new, after, outcomes, quiet):
            found = _differences(old.changed(changes), new.changed(changes), shown, quiet)
            rows += [(new.name, who, *row) for row in found]
        method.runner.tell(done, len(pairs))
    frame = pd.DataFrame(rows, columns=_COLUMNS).sort_values(
        "size", ascending=False, kind="stable", ignore_index=True
    )
    return Comparison(edits(before, after, subjects), frame, _examples(before, after, subjects))


def _situations(
    old: Scenario, new: Scenario, book: Rulebook, outcomes: list[str], method: Method
) -> Iterator[tuple[str, Mapping[str, Any], list[str]]]:
    """The defaults, each character, and for each outcome whoever it moves most, up and down."""
    if not outcomes:
        return
    yield DEFAULTS, {}, outcomes
    for name in book.cast(new):
        sheet = book.sheet(name, new)
        yield name, {key: value for key, value in sheet.items() if key in old.settings}, outcomes
    for name, changes in _most_moved(old, new, outcomes, method):
        yield "With " + Wording(new).situation(changes), changes, [name]


def _most_moved(
    old: Scenario, new: Scenario, outcomes: list[str], method: Method
) -> list[tuple[str, dict[str, Any]]]:
    """For each outcome and direction, the one input that makes the change clearly largest."""
    scout = Method(exact=None, trials=min(method.trials, 100_000), seed=method.seed)
    most: dict[tuple[str, float], tuple[float, dict[str, Any]]] = {}
    for setting in ("", *_who_differs(old, new)):
        axis = {setting: thinned(new.usual(setting), 7)} if setting else {}
        with suppress(OddsmithError):
            was, now = (
                survey(side, side.varied(axis), scout, outcomes, tolerant=True)
                for side in (old, new)
            )
            allowed = was.allowed() & now.allowed()
            for name in outcomes:
                change = np.where(allowed, now.mean(name) - was.mean(name), 0).ravel()
                for sign in (1, -1):
                    at = int(np.argmax(sign * change))
                    if sign * change[at] > most.get((name, sign), (0, {}))[0] * 1.1 + _SAME:
                        most[name, sign] = (sign * change[at], now.values_at([at] * len(axis)))
    return [(name, changes) for (name, _), (_, changes) in most.items() if changes]


def _who_differs(old: Scenario, new: Scenario) -> list[str]:
    """The inputs that tell one character from another."""
    inputs = [
        n
        for n in new.with_role("input", "pick")
        if n in old.settings and not isinstance(new.settings[n], Several)
    ]
    inputs = [name for name in inputs if old.values[name] == new.values[name]]
    personal = [
        name for name in inputs if new.settings[name].better or new.settings[name].role == "pick"
    ]
    return personal if len(inputs) > 8 else inputs


def _differences(
    old: Scenario, new: Scenario, outcomes: list[str], method: Method
) -> Iterator[tuple[Any, ...]]:
    for name, (before, after, low, high, how) in _measured(old, new, outcomes, method).items():
        outcome = new.outcomes[name]
        if abs(after - before) <= _SAME:
            continue
        if low <= 0 <= high:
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
    sides = {name: (before[name], after[name], after[name] - before[name]) for name in outcomes}
    plan = Plan({f"{name}/{n}": value for name in outcomes for n, value in enumerate(sides[name])})
    found = {
        key: sampled_statistics(plan, key, tally) for key, tally in method.sample(plan).items()
    }
    trios = {name: [found[f"{name}/{n}"] for n in range(3)] for name in outcomes}
    return {n: (a.mean, b.mean, gap.low, gap.high, "sampled") for n, (a, b, gap) in trios.items()}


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
