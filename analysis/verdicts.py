"""Each finding with its fix, and the command that shows it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from oddsmith.analysis.commands import assignment, shell_word
from oddsmith.analysis.findings.finding import Finding
from oddsmith.analysis.findings.search import Cause, Inspection
from oddsmith.analysis.fixes import Fix, fix_for
from oddsmith.analysis.method import Method
from oddsmith.analysis.words import sentence
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject

COLUMNS = [
    *("rule_set", "scenario", "kind", "outcome", "size", "finding", "command", "chance"),
    *("method", "held", "setting", "also", "fix", "advice", "side_effects"),
]
COVERED = (
    "each input that is a number was tried over its usual values (in a large game, the nearest), "
    "and each pick against its rivals, at the defaults and in as many other cases and readings "
    "as a few seconds allow"
)
_AXES_FLAGS = {"sweep": ["--vary"], "price": ["--over", "--across"], "matchups": ["--between"]}


def verdicts(
    inspection: Inspection, subjects: Sequence[Subject], fixes: int | None
) -> pd.DataFrame:
    """Largest first, with each cause told once. Fixes are sought for the first so many, or all."""
    causes = inspection.causes(subjects)
    found = [Fix("")] * len(causes)
    method, sought = inspection.method, [cause.finding for cause in causes[:fixes]]
    jobs = [(inspection.under(method.afresh(), [x.scenario.name]), x) for x in sought]
    for at, fix in enumerate(method.share_out(_fix, jobs)):
        found[at] = fix
        inspection.progress(at + 1, len(sought))
    rows = [_row(inspection.book, *pair) for pair in zip(causes, found, strict=True)]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"chance": float, "size": float})


def _fix(method: Method, inspection: Inspection, finding: Finding) -> Fix:
    return fix_for(finding, inspection.under(method, [finding.scenario.name]))


def _row(book: Rulebook, cause: Cause, fix: Fix) -> dict[str, Any]:
    found = cause.finding
    elsewhere = dict.fromkeys(each.scenario.name for each in cause.repeats)
    return {
        "rule_set": found.scenario.rule_set,
        "scenario": found.scenario.name,
        "kind": found.kind,
        "outcome": found.outcome,
        "size": cause.size,
        "finding": sentence(found.text) + ".",
        "command": _command(book, found),
        "chance": found.chance,
        "method": found.method,
        "held": found.held,
        "setting": found.setting,
        "also": ", ".join(name for name in elsewhere if name != found.scenario.name),
        "fix": fix.plain(found.scenario),
        "advice": fix.advice,
        "side_effects": " ".join(fix.side_effects),
    }


def _command(book: Rulebook, found: Finding) -> str:
    scenario, (command, *options) = book.scenario(found.scenario.name), found.command
    varied = {n: xs for n, xs in found.shown_by.items() if list(xs) != [scenario.values[n]]}
    words = ["oddsmith", command, shell_word(scenario.name)]
    for at, (name, values) in enumerate(varied.items()):
        whole = command != "sweep" and list(values) == scenario.usual(name)
        flags = _AXES_FLAGS[command]
        words += [
            flags[min(at, len(flags) - 1)],
            name if whole else assignment(scenario, name, values),
        ]
    words += map(shell_word, options)
    for name in book.overrides:
        if name in scenario.settings and name not in varied:
            words += ["--set", assignment(scenario, name, [scenario.values[name]])]
    return " ".join([*words, "--rules", shell_word(book.file)] if book.file else words)
