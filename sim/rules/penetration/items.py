"""Enchanted devices and potions."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, maximum, number
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, cost, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Rule, Switch, Whole, assumption, knob, pick, reading
from oddsmith.sim.rules.penetration.totals import (
    LEVEL,
    PENETRATES,
    PENETRATION,
    Connection,
    HouseRule,
    Target,
    Vis,
    score,
    target_resistance,
)

_BASES = {"spell_level": "the spell's level", "effect_level": "the whole effect level"}
_ARTS = {"enchanter": "the enchanter's Arts", "wielder": "the wielder's Arts"}


class Enchantment(HouseRule, Target):
    level = LEVEL
    uses = Whole("Uses a day", 1, 1, 1000, usual=(1, 24), cases=(1, 24))
    enchanter_arts = score("Enchanter's Arts", 25, usual=(10, 50))
    wielder_arts = Whole("Wielder's Arts", 25, 0, 200, usual=(10, 50), cases=(15, 25, 35), better=1)
    enchanter_levels = knob(Whole("Levels to use the enchanter's Arts", 4, 0, 50, usual=(0, 10)))
    wielder_levels = knob(Whole("Levels to use the wielder's Arts", 8, 0, 50, usual=(0, 10)))
    bought_rate = knob(Whole("Penetration for each level spent on it", 2, 0, 10, usual=(1, 3)))
    uses_levels = assumption(
        Rule(
            "Levels for uses a day",
            "10 if uses > 50 else "
            "(uses > 1) + (uses > 2) + (uses > 3) + (uses > 6) + (uses > 12) + (uses > 24)",
            ("uses",),
        )
    )
    device_base = reading(Choice("A default device starts from", "effect_level", _BASES))
    book_device_base = reading(
        Choice("A default device's Penetration in the book", "spell_level", _BASES)
    )
    bought_levels = reading(
        Choice(
            "Levels spent on Penetration come off it",
            "as_effect_level",
            {
                "as_effect_level": "as part of the effect level",
                "never": "never",
                "always": "on every device",
            },
        )
    )
    negative_penetration = reading(Switch("Penetration can be negative", True))

    def arts_levels(self, basis: str) -> Value:
        return {"enchanter": self.enchanter_levels, "wielder": self.wielder_levels}.get(basis, 0)

    def effect_level(self, basis: str, bought: Value) -> Number:
        return self.level + self.uses_levels(self.uses) + self.arts_levels(basis) + bought

    def penetration(self, basis: str, bought: Number) -> Number:
        counted = self.effect_level(basis, bought if self.bought_levels == "as_effect_level" else 0)
        base = self.device_base if self.subtract_level else self.book_device_base
        starts_from = {
            "enchanter": self.enchanter_arts,
            "wielder": self.wielder_arts,
            "spell_level": self.level,
            "effect_level": counted,
        }[basis if basis in _ARTS else base]
        subtracted = counted + bought * (self.bought_levels == "always")
        total = starts_from + bought * self.bought_rate - self.lost_to(subtracted)
        return total if self.negative_penetration else maximum(total, 0)


class Device(Enchantment):
    resistance = target_resistance(5)
    basis = pick(Choice("Penetration comes from", "enchanter", {"default": "the default", **_ARTS}))
    bought = pick(Whole("Levels spent on Penetration", 0, 0, 200, usual=(0, 12)))
    options_combine = reading(Switch("Bought Penetration can join an Arts option", True))


@scenario(
    "penetration.device",
    penetration=PENETRATION,
    penetrates=PENETRATES,
    effect_level=cost("Effect level", "levels"),
    legal=LEGAL,
)
def device(dice: Dice, s: Device) -> Outcomes:
    """Does an enchanted device get through magic resistance?"""
    dice.note("Levels for uses a day", s.uses_levels(s.uses))
    penetration = s.penetration(s.basis, s.bought)
    return {
        "penetration": penetration,
        "penetrates": s.gets_through(dice, penetration),
        "effect_level": s.effect_level(s.basis, s.bought),
        "legal": (s.options_combine or s.basis == "default") | (s.bought == 0),
    }


class Budget(Enchantment):
    resistance = target_resistance(10)
    option = pick(Choice("Spare levels go on", "bought", {"bought": "bought Penetration", **_ARTS}))
    spare_levels = Whole("Spare levels", 8, 0, 200, usual=(8, 20))
    options_combine = Device.options_combine


@scenario("penetration.budget", penetration=PENETRATION, penetrates=PENETRATES, legal=LEGAL)
def budget(dice: Dice, s: Budget) -> Outcomes:
    """Which way of spending a device's spare levels gives the most Penetration?"""
    left = s.spare_levels - s.arts_levels(s.option)
    bought = maximum(left, 0) if s.options_combine or s.option == "bought" else number(0)
    penetration = s.penetration(s.option, dice.note("Levels spent on Penetration", bought))
    return {
        "penetration": penetration,
        "penetrates": s.gets_through(dice, penetration),
        "legal": left >= 0,
    }


class Potion(HouseRule, Target, Vis, Connection):
    lab_total = score("Lab Total", 40, usual=(10, 60))
    level = Whole("Effect level", 10, 0, 200, usual=(5, 40))
    doses = pick(Whole("Doses", 1, 1, 200, usual=(1, 8)))
    dose_points = assumption(Whole("Points of Lab Total for an extra dose", 5, 1, 50, usual=(4, 6)))
    talent_helps = reading(Switch("Talent and sympathy help a potion", False))
    potion_rate = reading(Whole("Penetration for a point of Lab Total", 1, 0, 10, usual=(1, 2)))


@scenario(
    "penetration.potion",
    brewed=Outcome("Doses brewed", "doses", good=True),
    **only_if("rated", "of a house-rule potion", penetration=PENETRATION),
    **only_if("rated", "with a house-rule potion", penetrates=PENETRATES),
    legal=LEGAL,
)
def potion(dice: Dice, s: Potion) -> Outcomes:
    """How many doses does a potion give up for its Penetration?"""
    excess = dice.note("Lab Total over the level", s.lab_total + s.vis * s.vis_bonus - s.level)
    spare = dice.note("Points left after doses", excess - (s.doses - 1) * s.dose_points)
    legal = spare >= 0
    bought = spare * s.potion_rate + s.talent * s.multiplier * s.talent_helps
    penetration = s.level - s.lost_to(s.level) + bought
    return {
        "brewed": legal * s.doses,
        "rated": legal & s.subtract_level,  # the book gives potions no Penetration
        "penetration": penetration,
        "penetrates": s.gets_through(dice, penetration),
        "legal": legal,
    }
