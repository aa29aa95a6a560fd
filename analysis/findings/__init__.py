"""What is broken in a rule. The detectors know only what a scenario declares."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from oddsmith.analysis.commands import assignment, shell_word
from oddsmith.analysis.findings.curves import along_numbers
from oddsmith.analysis.findings.dominated import dominated
from oddsmith.analysis.findings.finding import Finding
from oddsmith.analysis.findings.lunches import free_lunches
from oddsmith.analysis.findings.options import empty_choices
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import EFFORT
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.windows import within_reach
from oddsmith.analysis.words import sentence
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook

COLUMNS = [
    "rule_set",
    "scenario",
    "kind",
    "outcome",
    "size",
    "finding",
    "command",
    "chance",
    "method",
    "held",
]
COVERED = (
    "each input that is a number was tried over its usual values (in a large game, the nearest), "
    "and each pick against its rivals, at the defaults and in as many other cases as a few "
    "seconds allow"
)


def findings(book: Rulebook, rule_sets: Sequence[RuleSet], method: Method) -> pd.DataFrame:
    """Largest first, with each cause told once."""
    rows, quiet = [], method.quietly()
    done, total = 0, sum(len(_searched(rules)) for rules in rule_sets)
    for rules in rule_sets:
        found: list[Finding] = []
        for scenario in _searched(rules):
            survey(scenario, {}, quiet)  # a rule that cannot be played gets no clean bill
            scenario = within_reach(scenario, quiet, "input", "pick")
            found += along_numbers(scenario, quiet, EFFORT // total)
            found += dominated(scenario, quiet, EFFORT // min(total, 8), book.overrides)
            found += free_lunches(scenario, quiet)
            found += empty_choices(scenario)
            method.runner.tell(done := done + 1, total)
        rows += [{"rule_set": rules.name, **row} for row in _distinct(book, found)]
    frame = pd.DataFrame(rows, columns=COLUMNS).astype({"chance": float, "size": float})
    return frame.sort_values("size", ascending=False, kind="stable", ignore_index=True)


def _searched(rules: RuleSet) -> Sequence[Scenario]:
    return [each for each in rules.scenarios if each.name not in rules.retries] or rules.scenarios


def with_conditions(row: Mapping[Any, Any]) -> str:
    """A finding's sentence, and what was held fixed."""
    return f"{row['finding']} That is with {row['held']}." if row["held"] else row["finding"]


def _distinct(book: Rulebook, found: list[Finding]) -> Iterator[dict[str, Any]]:
    told: set[Hashable] = set()
    alike: Counter[tuple[str, str]] = Counter()
    for each in sorted(found, key=lambda each: -round(each.size, 9)):
        if told.isdisjoint(each.causes):
            told |= set(each.causes)
            # A scenario's second cliff is less news than another's first.
            alike[kin := (each.scenario.name, each.kind)] += 1
            yield {
                "scenario": each.scenario.name,
                "kind": each.kind,
                "outcome": each.outcome,
                "size": min(each.size, 1) / 2 ** (alike[kin] - 1),
                "finding": sentence(each.text) + ".",
                "command": _command(book, each),
                "chance": each.chance,
                "method": each.method,
                "held": each.held,
            }


def _command(book: Rulebook, found: Finding) -> str:
    scenario = book.scenario(found.scenario.name)
    varied = {n: xs for n, xs in found.shown_by.items() if list(xs) != [scenario.values[n]]}
    words = [
        "oddsmith strategy" if found.kind.endswith("best") else "oddsmith sweep",
        shell_word(scenario.name),
    ]
    for name, values in varied.items():
        words += ["--vary", assignment(scenario, name, values)]
    for name in book.overrides:
        if name in scenario.settings and name not in varied:
            words += ["--set", assignment(scenario, name, [scenario.values[name]])]
    return " ".join([*words, "--rules", shell_word(book.file)] if book.file else words)
