"""Karma that is spent a reroll at a time, after the dice are seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oddsmith.sim.graph.number import Number, Value, clip, number
from oddsmith.sim.model.settings import Choice
from oddsmith.sim.rules.dice import Dice
from oddsmith.sim.rules.shadowrun import KarmaPool


def way_to_play(fixed: str) -> Choice:
    return Choice("Choices are made", "best", {"best": "for the best", "fixed": fixed})


@dataclass
class Spender:
    """A character whose tests all draw on one Karma Pool, for the `most` of an outcome."""

    dice: Dice
    rules: KarmaPool
    karma: Number
    most: str

    def test(
        self,
        name: str,
        count: Number,
        tn: Number,
        always: bool | None = None,
        seeing: Mapping[str, Value] | None = None,
    ) -> Number:
        """The successes. The failures are rerolled when that is best, or `always`, or never."""
        dice, rules, pool = self.dice, self.rules, self.karma
        successes, botch = rules.test(dice, name, count, tn)
        if always is False:
            return successes

        def price(now: Any) -> Number:
            return number(1 if rules.reroll_price == "flat" else now.turn)

        def reroll(now: Any) -> Number:
            failed = clip(count - now.successes, 0, count)
            return rules.test(dice, name, failed, tn, first=False).successes

        def decide(now: Any) -> None:
            spends = always or dice.choose(
                f"{name}: reroll", [False, True], most=self.most, seeing=seeing
            )
            now.successes += dice.branch(spends, lambda: reroll(now))
            now.karma -= price(now) * spends
            now.stands = ~number(spends)

        end = dice.loop(
            f"{name} reroll",
            decide,
            until=lambda now: now.stands | (now.karma < price(now)) | (now.successes >= count),
            successes=successes,
            karma=pool,
            stands=botch,
        )
        self.karma = clip(end.karma, 0, pool.bounds()[1])
        return clip(end.successes, 0, count)
