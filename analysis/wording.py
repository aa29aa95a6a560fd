"""A scenario's settings and outcomes, worded for the middle of a sentence."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from oddsmith.analysis.words import amount, bare, glance, listed, short
from oddsmith.sim.model.rows import Rows
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Choice, Switch
from oddsmith.sim.rules import SHIPPED

_MOST_HELD = 3  # inputs, past which a sentence names only those that were changed


def _game_terms(scenarios: Iterable[Scenario]) -> set[str]:
    """The words that labels capitalise even in the middle, such as Force."""
    texts = []
    for each in scenarios:
        texts += [each.question, *(setting.label for setting in each.settings.values())]
        texts += [outcome.label for outcome in each.outcomes.values()]
    return set(re.findall(r"(?:\b[a-z]+|'s) ([A-Z]\w*)\b(?! [A-Z])", "\n".join(texts)))


@cache
def _shipped_terms() -> set[str]:
    return _game_terms(each for rules in SHIPPED.values() for each in rules.scenarios)


def _is_count(label: str) -> bool:
    """Whether a number reads best before it, as with `game sessions` or `uses a day`."""
    head = re.split(r" (?:a|at|by|for|from|in|of|on|that|to|with)\b", label)[0]
    return "'" not in head and bool(re.search(r"\b(dice|[a-z]+[^isu ]s)\b", head))


@dataclass(frozen=True)
class Wording:
    scenario: Scenario

    @cached_property
    def _terms(self) -> set[str]:
        return _shipped_terms() if self.scenario.shipped_in else _game_terms([self.scenario])

    def term(self, label: str) -> str:
        first, _, rest = (label := short(label)).partition(" ")
        named = rest.partition(" ")[0].istitle() and not first.endswith("'s")
        if named or first in self._terms or not first[1:].islower():
            return label
        return label[:1].lower() + label[1:]

    def setting(self, name: str) -> str:
        return self.term(self.scenario.settings[name].label)

    def option(self, name: str, value: Any) -> str:
        return self.scenario.settings[name].words(value)

    def case(self, name: str, value: Any) -> str:
        """An option among its rivals. A group is told by how it differs from the one in force."""
        if isinstance(setting := self.scenario.settings[name], Rows):
            return setting.unlike(value, self.scenario.values[name])
        return self.option(name, value)

    def is_bare(self, name: str) -> bool:
        """Whether its options, such as yes or great, mean nothing without the setting's name."""
        setting = self.scenario.settings[name]
        return not (isinstance(setting, Choice) and isinstance(setting.options, Mapping))

    def pick(self, name: str, value: Any) -> str:
        words = self.option(name, value)
        return f"{self.setting(name)} “{words}”" if self.is_bare(name) else words

    def situation(self, values: Mapping[str, Any]) -> str:
        """Force 2 and extra effective Force 4."""
        return listed(sorted(map(self._at, values, values.values()), key=len))

    def held(self, varied: Collection[str] = ()) -> str:
        """The inputs that stand still while these are varied."""
        scenario = self.scenario
        names = [name for name in scenario.with_role("input", "pick") if name not in varied]
        if len(names) <= _MOST_HELD:
            return self.situation({name: scenario.values[name] for name in names})
        changed = {name: scenario.values[name] for name in names if name in scenario.changes}
        rest = f"the {'other ' * bool(varied or changed)}inputs at their defaults"
        return listed([*map(self._at, changed, changed.values()), rest])

    def _at(self, name: str, value: Any) -> str:
        setting, label = self.scenario.settings[name], self.setting(name)
        words = setting.words(value)
        if isinstance(setting, Amount):
            if _is_count(label):
                return f"{label} at {words}" if value == 1 else f"{words} {label}"
            return f"{label} at {words}" if label.count(" ") > 2 else f"{label} {words}"
        if isinstance(setting, Rows):
            return f"{words} as {label}"
        if isinstance(setting, Switch) and " " not in label:
            return label if value else f"no {label}"
        if isinstance(setting, Choice):
            stands_alone = label.count(" ") < 2 if self.is_bare(name) else len(words) > 8
            if stands_alone:
                return self.pick(name, value)
        return f"{label}: {words}"

    def outcome(self, name: str) -> str:
        outcome = self.scenario.outcomes[name]
        if outcome.yes_no and "chance" not in outcome.label.casefold():
            return f"the chance of “{outcome.label}”"
        return "the " + self.term(outcome.label).removeprefix("the ")

    def number(self, name: str, value: float) -> str:
        outcome = self.scenario.outcomes[name]
        if outcome.yes_no and (0 < value < 0.001 or 0.999 < value < 1):
            return "under 0.1%" if value < 0.5 else "over 99.9%"
        return bare(value, outcome)

    def value(self, name: str, value: float) -> str:
        """With its unit, unless the outcome's name has just said it."""
        outcome = self.scenario.outcomes[name]
        if math.isnan(value):
            return "no value"
        if outcome.yes_no or outcome.unit.casefold() in outcome.label.casefold():
            return self.number(name, value)
        return amount(value, outcome)

    def rounded(self, name: str, value: float, among: float = math.inf) -> str:
        """With only the digits that matter, to tell it from others that lie `among` so far off."""
        outcome = self.scenario.outcomes[name]
        if math.isnan(value) or not value:
            return self.value(name, value)
        if outcome.yes_no:
            blurs = 0 < among < 0.02 or not 0.005 <= value < 0.995
            return self.number(name, round(value, 4) or value) if blurs else glance(value, outcome)
        places = max(1 - math.floor(math.log10(abs(value))), 0)
        blurs = 0 < among < 2 * 10**-places
        return self.value(
            name, round(value + 1e-12, places + blurs) if among >= 0.2 * 10**-places else value
        )

    def gap(self, name: str, size: float) -> str:
        """A difference: between chances, in points."""
        if self.scenario.outcomes[name].yes_no:
            points = f"{100 * size:.2g}" if size < 0.1 else f"{100 * size:.0f}"
            return f"{points} point{'s' * (points != '1')}"
        return self.rounded(name, size)

    def price(self, name: str, value: float) -> str:
        """For a sentence that has not named the outcome."""
        outcome = self.scenario.outcomes[name]
        if outcome.unit in ("", "points"):
            return f"{bare(value, outcome)} {self.term(outcome.label)}"
        return amount(value, outcome)

    def move(self, name: str, before: float, after: float) -> str:
        """Raises the chance of death from 0% to 33.5%."""
        was, named = self.number(name, before), self.outcome(name)
        if was == self.number(name, after):
            return f"leaves {named} at {self.value(name, after)}"
        if math.isnan(after - before):
            return f"takes {named} from {self.value(name, before)} to {self.value(name, after)}"
        halves = abs(2 * after - before) < 1e-9 < before
        verb = "halves" if halves else "raises" if after > before else "cuts"
        return f"{verb} {named} from {was} to {self.value(name, after)}"
