"""The spell in a tattoo, and its drain."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance
from oddsmith.sim.model.ruleset import shipped_catalogue
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Amount,
    Choice,
    Rule,
    Settings,
    Switch,
    Whole,
    knob,
    pick,
    reading,
)
from oddsmith.sim.rules.shadowrun import LEVELS, Wounds, level_of, pool

SPELLS = shipped_catalogue(__package__, "spells").records()
WEARER_BOXES = Outcome("Wearer's drain", "boxes", good=False)
PHYSICAL_WHEN = knob(Rule("Drain is physical when", "force > magic", ("force", "magic")))


def background_count(label: str, default: int) -> Whole:
    return Whole(label, default, 0, 10, usual=(0, 5))


class Tattoo(Settings):
    force = pick(Whole("Force", 4, 1, 50, usual=(1, 6)))


class Essence(Settings):
    essence = Amount("Wearer's Essence", 3.75, 0, 12, step=0.25, usual=(1, 6), better=1)


class Spell(Tattoo, Wounds):
    spell = Choice(
        "Spell",
        "increase_attribute",
        {spell: row["name"] for spell, row in SPELLS.items()},
        presets=SPELLS,
    )
    drain_modifier = Whole("Spell's drain modifier", 1, -6, 12, usual=(0, 3))
    drain_level = Choice("Spell's drain level", "M", LEVELS)
    drain_tn = reading(
        Rule(
            "Drain TN",
            "floor(force / 2) + modifier + floor(background / 2)",
            ("force", "modifier", "background"),
            cases=["ceil(force / 2) + modifier + ceil(background / 2)"],
        )
    )

    def drain(
        self, dice: Dice, name: str, count: Value, background: Value, force: Value | None = None
    ) -> Number:
        """The damage level left after resisting this spell's drain."""
        tn = self.drain_tn(self.force if force is None else force, self.drain_modifier, background)
        return self.level_left(level_of(self.drain_level), self.successes(dice, name, count, tn))


class Wearer(Spell):
    wearer_dice = pool("Wearer's Body or Willpower, the higher", 5)
    activation_drains = knob(Switch("Switching a tattoo on causes drain", True))
    bonus_dice_count = reading(Switch("The wearer rolls the drain dice set aside", True))

    def drain_dice(self, bonus_dice: Number) -> Number:
        return self.wearer_dice + bonus_dice * self.bonus_dice_count

    def activation(
        self, dice: Dice, bonus_dice: Number, background: Number, force: Number | None = None
    ) -> Number:
        """The damage level of switching the tattoo on."""
        level = self.drain(
            dice, "Wearer's drain test", self.drain_dice(bonus_dice), background, force
        )
        return level * self.activation_drains


class Activation(Wearer, Essence):
    bonus_dice = Whole("Bonus drain dice", 5, 0, 300, usual=(0, 12), better=1)
    background = background_count("Background count", 2)
    magic = Whole("Wearer's Magic (0 if mundane)", 0, 0, 30, usual=(0, 8))
    physical_when = PHYSICAL_WHEN
    attribute_boost = Whole("Magical boost to that attribute", 0, 0, 30, usual=(0, 4), better=1)
    boost_counts = reading(Switch("A magical boost adds drain dice", False))

    def drain_dice(self, bonus_dice: Number) -> Number:
        return super().drain_dice(bonus_dice) + self.attribute_boost * self.boost_counts

    def is_physical(self, force: Number) -> Number:
        return self.physical_when(force, where(self.magic > 0, self.magic, self.essence)) != 0


@scenario(
    "tattoo.drain",
    boxes=WEARER_BOXES,
    wounded=chance("Chance of a drain wound", good=False),
    physical=chance("Chance that drain is physical", good=False),
)
def drain(dice: Dice, s: Activation) -> Outcomes:
    """What does switching a tattoo on cost its wearer?"""
    dice.note("Drain Power of the spell", s.drain_tn(s.force, s.drain_modifier, 0))
    dice.note("Drain TN with background count", s.drain_tn(s.force, s.drain_modifier, s.background))
    dice.note("Drain dice", s.drain_dice(s.bonus_dice))
    boxes = s.boxes(s.activation(dice, s.bonus_dice, s.background))
    return {"boxes": boxes, "wounded": boxes > 0, "physical": s.is_physical(s.force)}
