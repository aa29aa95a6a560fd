"""What a designer has moved on top of a rules file, and the file that it comes to."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from oddsmith.analysis.grid import Grid, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Choice
from oddsmith.sim.model.targets import offered
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.rulesfile.variants import rewritten

LIVELY = Method(trials=100_000)  # where exact odds are out of reach

_MOST_POINTS = 25
_MOST_BARS = 60


@dataclass
class Variant:
    book: Rulebook
    name: str
    moved: dict[str, Any] = field(default_factory=dict)

    @property
    def opened(self) -> Scenario:
        """As the file has it. What a target offers to try is a number's usual range."""
        scenario = self.book.scenario(self.name)
        offers = offered(self.book.targets_for(self.name, None, {})).items()
        ranges = {n: sorted({*xs}) for n, xs in offers if isinstance(scenario.settings[n], Amount)}
        return replace(scenario, ranges={**ranges, **scenario.ranges})

    @property
    def scenario(self) -> Scenario:
        return self.opened.changed(self.moved)

    @property
    def baseline(self) -> Scenario:
        """Before the file's own changes too."""
        return self.book.unchanged().scenario(self.name)

    def move(self, name: str, value: Any) -> None:
        """An option such as a spell also sets what it decides."""
        if isinstance(setting := self.opened.settings[name], Choice):
            for decided in setting.presets.get(value, {}):
                self.moved.pop(decided, None)
        self.moved[name] = value

    def on(self, book: Rulebook, name: str) -> "Variant":
        """On another version of the file, or for another scenario that has the same knobs."""
        scenario, was = book.scenario(name), self.opened
        kept = {}
        for setting, value in self.moved.items():
            with suppress(OddsmithError):  # the setting or that value of it may have gone
                kept[setting] = scenario.changed({setting: value}).values[setting]
        if name != self.name:
            kin = scenario.rule_set == was.rule_set
            kept = {n: x for n, x in kept.items() if kin and was.settings[n].kind == "knob"}
        return Variant(book, name, kept)

    def changes(self, *kinds: str) -> dict[str, Any]:
        """The knobs or the inputs that differ from the file's."""
        opened, now = self.opened, self.scenario
        presets = {n: x for n, x in self.moved.items() if isinstance(now.settings[n], Choice)}
        unwritten = opened.values, opened.changed(presets).values
        return {
            name: now.values[name]
            for name in self.moved
            if now.settings[name].kind in kinds
            and any(now.values[name] != values[name] for values in unwritten)
        }

    def written(self, file: str, changes: Mapping[str, Any]) -> Rulebook:
        """The file with these written in, and played so that it is sure to work."""
        with at("cannot save this variant"):
            book = rewritten(replace(self.book, file=file), self.scenario, changes)
            for each in book.reach(self.opened.rule_set):
                if each.name == self.name or changes.keys() & each.changes.keys():
                    survey(each, {}, LIVELY)
        return book

    def for_a_report(self, file: str) -> Rulebook:
        """Its knobs are changed rules. An input was moved only to look, so it is set on top."""
        book = self.written(file, self.changes("knob"))
        return book.overridden(self.changes("input"), [self.name])


def slider_range(scenario: Scenario, name: str) -> tuple[float, float, float]:
    """Its ends and its step, with some room past the usual range, where a designer will look."""
    setting, value = scenario.settings[name], scenario.values[name]
    assert isinstance(setting, Amount)
    usual = [value, *scenario.usual(name)]
    width = max(usual) - min(usual)
    least = setting.low if min(usual) < 0 else max(setting.low, 0)
    low, high = max(min(usual) - width // 2, least), min(max(usual) + width, setting.high)
    if setting.step % 1 or value % 1:
        return float(low), float(high), min(0.01, setting.step)
    return int(value - (value - low) // setting.step * setting.step), int(high), int(setting.step)


def along(scenario: Scenario, name: str) -> list[Any]:
    """The values to chart, with the one in force."""
    usual, now = scenario.usual(name), scenario.values[name]
    if isinstance(scenario.settings[name], Amount):
        return sorted({*thinned(usual, _MOST_POINTS), now})
    return list(dict.fromkeys([*thinned(usual, _MOST_BARS), now]))


def curve(scenario: Scenario, across: str, values: list[Any], outcome: str, method: Method) -> Grid:
    shown = scenario.outcomes_named([scenario.outcomes[outcome].of or outcome])
    outcomes = scenario.with_required(shown)
    return survey(scenario, {across: values}, method, outcomes, tolerant=True)
