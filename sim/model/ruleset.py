"""A rule set: its scenarios, what its document prints, and what its report asks."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from importlib.resources import as_file, files
from typing import Any

from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.contents import Contents
from oddsmith.sim.model.scenario import Example, Scenario


@dataclass(frozen=True)
class RuleSet:
    name: str
    title: str
    scenarios: Sequence[Scenario]
    _: KW_ONLY
    credit: str = ""
    base: str = ""  # the rule set whose knobs it shares
    book: Mapping[str, Any] = field(default_factory=dict)  # the knobs that give the book rule
    contents: Contents = field(default_factory=Contents)
    # Scenarios that repeat another, or play it better. Its flaws are theirs.
    retries: Sequence[str] = ()

    @property
    def distinct(self) -> Sequence[Scenario]:
        """Its scenarios but for the retries, unless it is one of those alone."""
        return [each for each in self.scenarios if each.name not in self.retries] or self.scenarios


def shipped(rules: RuleSet) -> RuleSet:
    """With each scenario told that it belongs here."""
    return replace(rules, scenarios=[replace(x, shipped_in=rules.name) for x in rules.scenarios])


def shipped_contents(package: str) -> Contents:
    text = files(package).joinpath("report.toml").read_text(encoding="utf-8")
    return Contents.read(tomllib.loads(text)["report"])


def shipped_catalogue(package: str, name: str) -> Catalogue:
    with as_file(files(package) / f"{name}.csv") as path:
        return Catalogue(name, path, path.name)


def with_examples(package: str, *scenarios: Scenario) -> list[Scenario]:
    """Hand each scenario its part of the package's examples.toml."""
    printed = tomllib.loads(files(package).joinpath("examples.toml").read_text(encoding="utf-8"))
    return [
        replace(each, examples=[Example(**e) for e in printed.get(each.rule.__name__, ())])
        for each in scenarios
    ]
