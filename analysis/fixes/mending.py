"""Mends a whole rules file: prices first, then each fix on top of those before it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from oddsmith.analysis.findings.bargains import price_list
from oddsmith.analysis.findings.finding import Edit, Finding
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.fixes import edit_told, fix_for
from oddsmith.analysis.fixes.proof import Proof
from oddsmith.analysis.words import counted, sentence
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.rulesfile.rulebook import Rulebook, Subject
from oddsmith.sim.rulesfile.variants import rewritten

COLUMNS = ["scenario", "kind", "finding", "fix", "advice", "side_effects"]

_ABOUT_PRICES = ("bargain", "rip-off", "dominated")
_ROUNDS = 3  # a fix can bring a smaller flaw to light


@dataclass
class Mending:
    now: Inspection
    subjects: Sequence[Subject]
    _rows: list[list[Any]] = field(default_factory=list)

    @property
    def book(self) -> Rulebook:
        return self.now.book

    def mend(self, only: Sequence[int], prices: bool) -> pd.DataFrame:
        """`only` has the numbers of some findings. A row for each change, and each that is left."""
        found = list(self._findings())
        for number in (each for each in only if not 1 <= each <= len(found)):
            raise OddsmithError(f"there is no finding {number}: these rules have {len(found)}")
        found = [found[number - 1] for number in dict.fromkeys(only)] or found
        lists = [(x.scenario.name, x.setting) for x in found if x.kind in _ABOUT_PRICES]
        for scenario, pick in dict.fromkeys(lists if prices and not only else ()):
            self._reprice(scenario, pick)
        tried: list[Finding] = []
        for _ in range(_ROUNDS):
            for done, finding in enumerate(found, 1):
                self._fix(finding)
                self.now.method.runner.tell(done, len(found))
            tried += found
            found = [] if only else [x for x in self._findings() if not any(map(x.is_like, tried))]
        return pd.DataFrame(self._rows, columns=COLUMNS)

    def _findings(self) -> Iterator[Finding]:
        return (cause.finding for cause in self.now.causes(self.subjects))

    def _reprice(self, name: str, pick: str) -> None:
        scenario, method = self.book.scenario(name), self.now.method
        if not (prices := price_list(scenario, pick, method)) or not prices.rises:
            return
        edit = prices.as_cells(scenario, method, prices.suggestions)
        if edit and not Proof(self.now, name, edit).missed_target():
            text = f"{counted(len(edit), 'price')} of {len(prices.options)} can follow the curve."
            advice = f"Change {edit_told(scenario, edit)}."
            self._rows.append([name, "prices", text, self._apply(name, edit), advice, ""])

    def _fix(self, original: Finding) -> None:
        name = original.scenario.name
        if not (finding := next(filter(original.is_like, self.now.flaws(name)), None)):
            return
        fix = fix_for(finding, self.now)
        plain = self._apply(name, fix.edit) if fix.edit else None
        told = [sentence(finding.text) + ".", plain, fix.advice, " ".join(fix.side_effects)]
        self._rows.append([name, finding.kind, *told])

    def _apply(self, name: str, edit: Edit) -> Mapping[str, Any]:
        scenario = self.book.scenario(name)
        self.now = replace(self.now, book=rewritten(self.book, scenario, edit))
        return scenario.plain(edit)
