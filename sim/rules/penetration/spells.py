"""Formulaic and spontaneous spells."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.dice.stress import stress_roll
from oddsmith.sim.graph.number import Number, floor, maximum, number, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Switch, Whole, assumption, pick, reading
from oddsmith.sim.rules.penetration.totals import (
    LEVEL,
    PENETRATES,
    PENETRATION,
    Connection,
    HouseRule,
    Target,
    Vis,
    characteristic,
    score,
    target_resistance,
)

BOTCH = chance("Chance of a botch", good=False)
CAST = chance("Chance that the spell is cast", good=True)


class Caster(HouseRule, Target, Connection, Vis):
    arts = score("Caster's Technique plus Form", 25, usual=(5, 50))
    aura = Whole("Aura, less encumbrance", 0, -50, 50, usual=(-5, 5), better=1)
    botch_dice = Whole("Botch dice", 1, 0, 50, usual=(0, 6), better=-1)
    casting_die = reading(Choice("The casting die", "stress", ("stress", "simple")))
    vis_botch_dice = assumption(Whole("Botch dice added by a pawn of vis", 0, 0, 5, usual=(0, 1)))

    @property
    def casting_score(self) -> Number:
        return self.arts + self.aura + self.vis * self.vis_bonus

    def casting_roll(self, dice: Dice) -> tuple[Number, Number]:
        """The die, and whether it botches."""
        if self.casting_die == "simple":
            return dice.roll("Casting die", 1, 10), number(False)
        return stress_roll(dice, "Casting die", self.botch_dice + self.vis * self.vis_botch_dice)

    def penetration(self, total: Number, level: Number) -> Number:
        return total + (self.talent * self.multiplier - self.lost_to(level))


class Formulaic(Caster):
    stamina = characteristic("Caster's Stamina", 2)
    level = LEVEL
    shortfall = assumption(
        Whole("How far short a casting can fall and work", 10, 0, 50, usual=(5, 15))
    )


@scenario(
    "penetration.spell",
    botch=BOTCH,
    cast=CAST,
    penetrates=PENETRATES,
    fatigued=chance("Chance of fatigue", good=False),
    **only_if("cast", "when cast", penetration=PENETRATION),
)
def spell(dice: Dice, s: Formulaic) -> Outcomes:
    """Does a formulaic spell get through magic resistance?"""
    before_die = s.casting_score + s.stamina
    dice.note("Penetration before the die", s.penetration(before_die, s.level))
    die, botch = s.casting_roll(dice)
    total = dice.note("Casting total", before_die + die)
    cast, penetration = ~botch & (total >= s.level - s.shortfall), s.penetration(total, s.level)
    return {
        "botch": botch,
        "cast": cast,
        "penetrates": cast & s.gets_through(dice, penetration),
        "fatigued": botch | (total < s.level),
        "penetration": penetration,
    }


class Spontaneous(Caster):
    resistance = target_resistance(5)
    intelligence = characteristic("Caster's Intelligence", 2)
    level = pick(Whole("Level aimed at (0 for as high as it goes)", 10, 0, 200, usual=(1, 25)))
    exerts = Switch("The caster spends fatigue", True)
    exerted_divisor = assumption(Whole("Divisor with fatigue", 2, 1, 10, usual=(2, 3)))
    idle_divisor = assumption(Whole("Divisor without fatigue", 5, 1, 10, usual=(4, 6)))
    divided_total = reading(Switch("Penetration uses the total after dividing", True))


@scenario(
    "penetration.spontaneous",
    botch=BOTCH,
    cast=CAST,
    **only_if(
        "cast",
        "when cast",
        level_cast=Outcome("Level", "levels", good=True),
        penetration=PENETRATION,
    ),
    penetrates=PENETRATES,
)
def spontaneous(dice: Dice, s: Spontaneous) -> Outcomes:
    """How much level should a spontaneous spell give up for Penetration?"""
    die, botch = s.casting_roll(dice)
    whole = s.casting_score + s.intelligence + die
    total = dice.note(
        "Casting total", floor(whole / (s.exerted_divisor if s.exerts else s.idle_divisor))
    )
    level = where(s.level > 0, s.level, maximum(total, 1))
    cast = ~botch & (total >= level)
    penetration = s.penetration(total if s.divided_total else whole, level)
    return {
        "botch": botch,
        "cast": cast,
        "level_cast": level,
        "penetration": penetration,
        "penetrates": cast & s.gets_through(dice, penetration),
    }
