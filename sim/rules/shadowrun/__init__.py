"""Shadowrun's base rules, which the tattoo and astral rule sets stand on."""

from collections.abc import Callable
from typing import Any

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.dice.success_test import Test, roll_test
from oddsmith.sim.graph.number import Number, Value, look_up, maximum, minimum
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Faces, Rule, Settings, Switch, Whole, knob, reading

LEVELS = {"L": "Light", "M": "Moderate", "S": "Serious", "D": "Deadly"}
TRACK = 10  # boxes on a condition monitor


def level_of(letter: str) -> int:
    """0 is unhurt, 1 is Light and 4 is Deadly."""
    return list(LEVELS).index(letter) + 1


def pool(label: str, default: int, usual: tuple[int, int] = (1, 12)) -> Whole:
    return Whole(label, default, 0, 300, usual=usual, better=1)


def karma_pool(label: str, default: int) -> Whole:
    return Whole(label, default, 0, 50, usual=(0, 6), better=1)


class Tests(Settings):
    die = knob(Faces("The die", "1..6"))
    rule_of_six = knob(Switch("The highest face rolls again and adds", True))
    rule_of_one: Any = True  # a knob only where it can matter: see Botches
    lowest_tn = knob(Whole("Lowest target number", 2, 2, 12, usual=(2, 5)))

    def test(
        self, dice: Dice, name: str, count: Value, tn: Value, rerolls: Value = 0, first: bool = True
    ) -> Test:
        """Only the `first` roll of some dice can botch."""
        die = self.die.exploding() if self.rule_of_six else self.die
        lowest_tn, rule_of_one = self.lowest_tn, first and self.rule_of_one
        return roll_test(
            dice, name, count, tn, rerolls, die=die, lowest_tn=lowest_tn, rule_of_one=rule_of_one
        )

    def successes(
        self, dice: Dice, name: str, count: Value, tn: Value, rerolls: Value = 0
    ) -> Number:
        return self.test(dice, name, count, tn, rerolls).successes

    def contest(self, dice: Dice, name: str, ours: Value, rival: str, theirs: Value) -> Number:
        """Our net successes, when each side rolls its own rating against the other's."""
        return self.successes(dice, name, ours, theirs) - self.successes(dice, rival, theirs, ours)


class Botches(Tests):
    """For a scenario with rerolls, which a botch forbids, or one that tells of botches."""

    rule_of_one = knob(Switch("A first roll of all lowest faces is a botch", True))


class Wounds(Tests):
    staging = knob(Whole("Successes that take off one damage level", 2, 1, 6))
    light_boxes = knob(Whole("Boxes in a Light wound", 1, 0, 10))
    moderate_boxes = knob(Whole("Boxes in a Moderate wound", 3, 0, 10))
    serious_boxes = knob(Whole("Boxes in a Serious wound", 6, 0, 10))
    deadly_boxes = knob(Whole("Boxes in a Deadly wound", 10, 0, 20))

    def level_left(self, level: Value, successes: Number) -> Number:
        return maximum(level - successes // self.staging, 0)

    def boxes(self, level: Number) -> Number:
        wounds = [self.light_boxes, self.moderate_boxes, self.serious_boxes, self.deadly_boxes]
        return look_up([0, *wounds], level)

    def resist(
        self, dice: Dice, name: str, count: Value, tn: Value, level: Value, rerolls: Value = 0
    ) -> Number:
        """The boxes taken."""
        return self.boxes(self.level_left(level, self.successes(dice, name, count, tn, rerolls)))

    def wound_modifier(self, boxes: Number) -> Number:
        return minimum(boxes, 1) + (boxes >= self.moderate_boxes) + (boxes >= self.serious_boxes)


class KarmaPool(Botches):
    reroll_price = reading(
        Choice("Karma for rerolls", "flat", {"flat": "1 each", "rising": "1, then 2, then 3"})
    )

    def rerolls(self, karma: Number) -> Number:
        return karma if self.reroll_price == "flat" else rising_rerolls(karma)


def rising_rerolls(karma: Number) -> Number:
    return look_up([bought for bought in range(20) for _ in range(bought + 1)], karma)


class Time(Settings):
    time_taken = reading(
        Rule(
            "Time taken",
            "base / max(successes, 1)",
            ("base", "successes"),
            cases=["base / (successes + 1)"],
        )
    )


class Retries(Time):
    most_tries = Whole("Tries at each step before giving up", 30, 1, 100, usual=(10, 30, 10))

    def until_it_works(
        self, dice: Dice, name: str, test: Callable[[], Number]
    ) -> tuple[Number, Number]:
        """The successes of the last try, and the tries that failed."""

        def attempt(now: Any) -> None:
            now.successes = test()

        end = dice.loop(
            name, attempt, until=lambda now: now.successes >= 1, most=self.most_tries, successes=0
        )
        return end.successes, end.turns - (end.successes >= 1)

    def time_with_retries(self, base: Value, successes: Number, failures: Number) -> Number:
        return failures * self.time_taken(base, 0) + self.time_taken(base, successes)


class SuccessTest(Botches):
    dice = Whole("Dice", 6, 0, 1000, usual=(1, 20), better=1)
    tn = Whole("Target number", 4, -20, 200, usual=(2, 14))
    rerolls = Whole("Rerolls of the failed dice", 0, 0, 50, usual=(0, 3), better=1)


@scenario(
    "shadowrun.test",
    successes=Outcome("Successes", "successes", good=True),
    botch=chance("Chance of a botch", good=False),
)
def success_test(dice: Dice, s: SuccessTest) -> Outcomes:
    """How many successes does a pool roll?"""
    successes, botch = s.test(dice, "Success test", s.dice, s.tn, s.rerolls)
    return {"successes": successes, "botch": botch}


RULES = RuleSet(
    "shadowrun",
    "Shadowrun tests",
    [success_test],
    credit="Shadowrun, 3rd edition, as public implementations and summaries give it.",
)
