"""Lets a formula play a shipped scenario, as in `tattoo.drain(force=2d4).boxes`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oddsmith.sim.dice import Dice
from oddsmith.sim.language.values import Option
from oddsmith.sim.number import Number, clip, floor, number
from oddsmith.sim.odds import Die
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.settings import Amount, Whole


@dataclass(frozen=True)
class ShippedRules:
    """The shipped scenarios, with a rules file's changes in force."""

    shipped: Callable[[str], Scenario]

    def play(self, name: str, dice: Dice, changes: Mapping[str, Any]) -> dict[str, Number]:
        scenario, rolled = self.shipped(name), {}
        for typed, value in changes.items():
            setting = scenario.settings[key := scenario.setting_named(typed)]
            if isinstance(value, Number) and not value.fixed and isinstance(setting, Amount):
                rolled[key] = _in_range(key, value, setting)
            else:
                scenario = scenario.changed({key: _plain(value)})
        results = scenario.play(dice, rolled)
        # A bad setting spoils every outcome, even one that does not read it.
        spoiled = sum((value * 0 for value in rolled.values()), number(0))
        return {outcome: value + spoiled for outcome, value in results.items()}

    def successes(
        self, dice: Dice, name: str, test: Sequence[Number], die: Die | None, house: bool
    ) -> Number:
        sheet = self.shipped("shadowrun.test").filled_in()
        sheet.die = die or sheet.die
        if house:  # it is rolled just as it was written
            sheet.rule_of_six, sheet.lowest_tn = False, sheet.die.faces[0] + 1
        return sheet.successes(dice, name, *test)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Number):
        return value.exactly("a roll can decide only a setting that is a number")
    return value.chosen if isinstance(value, Option) else value


def _in_range(name: str, value: Number, setting: Amount) -> Number:
    held = clip(value, setting.low, setting.high)
    outside = held != value
    if isinstance(setting, Whole):
        held, outside = floor(held), outside | (value - setting.low) % setting.step
    return held.failing(outside, f"{name} can fall outside its range, {setting.allowed}")
