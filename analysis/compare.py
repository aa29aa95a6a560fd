"""A variant against another version of the rules: what was edited, and who gains and loses."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.audit import audit
from oddsmith.analysis.method import Method, sampled_statistics
from oddsmith.analysis.sweeps import survey, thinned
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
    """A change on a scale from 0 to 1 that outcomes share.

    Between chances it is Cohen's h, by which 0% to 30% is more than 35% to 65%. Otherwise it is
    a share of the larger value. It counts half where more is neither good nor bad.
    """
    if outcome.yes_no:
        size = 2 * np.ptp(np.arcsin(np.sqrt(np.clip([before, after], 0, 1))))
    else:
        size = abs(after - before) / max(abs(before), abs(after), 1)
    return min(float(size), 1) / (2 if outcome.good is None else 1)


def paired(
    before: Rulebook, after: Rulebook, subjects: Sequence[Subject]
) -> list[tuple[Scenario, Scenario]]:
    """The scenarios that both versions have."""
    return [
        (before.scenario(new.name), new)
        for rules in after.rule_sets(subjects)
        for new in rules.scenarios
        if new.name in before.scenario_names
    ]


def edits(before: Rulebook, after: Rulebook, subjects: Sequence[Subject] = ()) -> pd.DataFrame:
    rows = [row for old, new in paired(before, after, subjects) for row in _edits(old, new)]
    frame = pd.DataFrame(rows, columns=["rule_set", "setting", "description", "before", "after"])
    return frame.drop_duplicates(["rule_set", "setting", "after"], ignore_index=True)


def _edits(old: Scenario, new: Scenario) -> Iterator[tuple[str, ...]]:
    was, now = _written(old), _written(new)
    for name in {**was, **now}:
        (label, before), (new_label, after) = (
            side.get(name, ("", "(absent)")) for side in (was, now)
        )
        if before != after:
            yield new.name.partition(".")[0], name, new_label or label, before, after


def _written(scenario: Scenario) -> dict[str, tuple[str, str]]:
    written = {
        name: (s.label, s.words(scenario.values[name])) for name, s in scenario.settings.items()
    }
    if isinstance(scenario.rule, OwnRule):
        written |= {
            name: (f"The table {name}", str(table)) for name, table in scenario.rule.tables.items()
        }
    return written


def compare(
    before: Rulebook, after: Rulebook, subjects: Sequence[Subject], method: Method
) -> Comparison:
    # A rule of the designer's own may change through a shipped one that it calls.
    pairs = [
        (old, new)
        for old, new in paired(before, after, subjects)
        if any(_edits(old, new)) or isinstance(new.rule, OwnRule)
    ]
    rows = []
    for done, (old, new) in enumerate(pairs, 1):
        outcomes = [name for name in new.outcomes if name in old.outcomes]
        for who, changes, shown in _situations(old, new, after, outcomes, method.quietly()):
            for row in _differences(
                old.changed(changes), new.changed(changes), shown, method.quietly()
            ):
                rows.append({"scenario": new.name, "who": who, **row})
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

    scout = Method(exact=None, trials=min(method.trials, 100_000), seed=method.seed)
    most: dict[tuple[str, float], tuple[float, dict[str, Any]]] = {}
    for setting in ("", *_who_differs(old, new)):
        axis = {setting: thinned(new.usual(setting), 7)} if setting else {}
        with suppress(OddsmithError):
            was, now = (
                survey(side, side.varied(axis), scout, outcomes, tolerant=True)
                for side in (old, new)
            )
            for name in outcomes:
                change = np.where(
                    was.allowed() & now.allowed(), now.mean(name) - was.mean(name), 0
                ).ravel()
                for sign in (1, -1):
                    at = int(np.argmax(sign * change))
                    if sign * change[at] > most.get((name, sign), (0, {}))[0] * 1.1 + _SAME:
                        most[name, sign] = (sign * change[at], now.values_at([at] * len(axis)))
    for (name, _), (_, changes) in most.items():
        if changes:
            yield "With " + Wording(new).situation(changes), changes, [name]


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
) -> Iterator[dict[str, Any]]:
    for name, (before, after, low, high, how) in _measured(old, new, outcomes, method).items():
        outcome = new.outcomes[name]
        if max(abs(low), abs(high), abs(after - before)) <= _SAME or (
            before == after and how == "sampled"
        ):
            continue
        if low <= 0 <= high:
            verdict = "unclear"
        elif outcome.good is None:
            verdict = "rises" if after > before else "falls"
        else:
            verdict = "gains" if (after > before) == outcome.good else "loses"
        size = size_of(before, after, outcome)
        values = (name, before, after, after - before, low, high, verdict, size, outcome.unit, how)
        yield dict(zip(_COLUMNS[2:], values, strict=True))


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
    return {
        name: (a.mean, b.mean, gap.low, gap.high, "sampled")
        for name in outcomes
        for a, b, gap in [[found[f"{name}/{n}"] for n in range(3)]]
    }


def _examples(before: Rulebook, after: Rulebook, subjects: Sequence[Subject]) -> pd.DataFrame:
    shared = [
        new.name
        for old, new in paired(before, after, subjects)
        if new.examples and old.examples == new.examples
    ]
    was, now = (audit(book.rule_sets(shared) if shared else []) for book in (before, after))
    now.insert(4, "verdict_before", was["verdict"])
    changed = now[now["verdict"] != now["verdict_before"]]
    return changed.drop(columns=["chance", "scenario"]).reset_index(drop=True)
