"""A rule set: its scenarios, what its document prints, and what its report asks."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from importlib.resources import as_file, files
from typing import Any, Literal

from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.scenario import Example, Scenario


@dataclass(frozen=True)
class Question:
    """One chart or table. The first varied setting runs across it; a second one makes the lines.

    A `trend` follows the mean, `best` looks for its peak, `rivals` asks which line leads, `luck`
    shows the median and the unlucky tenth, and `trade` sets two outcomes against each other.
    `play` is a section on the best play, which it sets against the fixed play of its `settings`.
    """

    ask: str
    scenario: str
    outcomes: Sequence[str]
    vary: Mapping[str, Any]
    _: KW_ONLY
    settings: Mapping[str, Any] = field(default_factory=dict)
    kind: Literal["trend", "best", "rivals", "luck", "trade", "play"] = "trend"
    against_book: bool = False
    sampled: bool = False  # check the exact curve against sampled trials
    published: str = ""  # the document's own example, if the defaults are that


@dataclass(frozen=True)
class RuleSet:
    name: str
    title: str
    scenarios: Sequence[Scenario]
    _: KW_ONLY
    credit: str = ""
    base: str = ""  # the rule set whose knobs it shares
    book: Mapping[str, Any] = field(default_factory=dict)  # the knobs that give the book rule
    questions: Sequence[Question] = ()
    card: Sequence[Question] = ()
    # Scenarios that repeat another, or play it better. Its flaws are theirs.
    retries: Sequence[str] = ()


def shipped(rules: RuleSet) -> RuleSet:
    """With each scenario told that it belongs here."""
    return replace(rules, scenarios=[replace(x, shipped_in=rules.name) for x in rules.scenarios])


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
