"""Sympathetic magic on Parma Magica and in certamen."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.dice.stress import stress, stress_roll
from oddsmith.sim.graph.number import Number, Value, maximum, minimum, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Choice,
    Rule,
    Settings,
    Switch,
    Whole,
    assumption,
    knob,
    reading,
)
from oddsmith.sim.rules.penetration.totals import (
    Connection,
    HouseRule,
    Ties,
    arcane_connection,
    characteristic,
    score,
)


class Footnote(Settings):
    boosts_allowed = knob(Switch("Parma and Certamen can be boosted (no is the book rule)", True))
    boost_penalty = knob(
        Rule("Penalty on a boosted Ability", "max(ability - talent, 0)", ("ability", "talent"))
    )
    penalty_applies = reading(
        Choice(
            "The penalty applies",
            "boosting",
            {"boosting": "only when boosting", "always": "always"},
        )
    )
    boost_optional = reading(Switch("A boost that would do harm can be declined", True))

    def net_boost(self, gain: Number, ability: Number, talent: Number, weight: Value = 1) -> Number:
        """What a boost adds to a total, after the footnote's penalty."""
        penalty = self.boost_penalty(ability, talent) * weight
        if self.penalty_applies == "always":
            return (gain - penalty) * self.boosts_allowed
        net = where(gain > 0, gain - penalty, 0)
        return (maximum(net, 0) if self.boost_optional else net) * self.boosts_allowed


class Parma(Footnote, Connection, Ties, HouseRule):
    parma = score("Parma Magica", 5, usual=(1, 10))
    form = score("Defender's Form", 5, usual=(0, 20))
    sympathy = Whole("Multiplier from sympathetic magic", 1, 0, 20, usual=(0, 4), better=1)
    enemies = Whole("Place of this enemy among those named", 1, 1, 50, usual=(1, 4))
    attack = Whole("Attacker's casting score plus Talent", 55, 0, 500, usual=(20, 80))
    level = Whole("Level of the attacking spell", 10, 0, 200, usual=(5, 50))
    parma_factor = assumption(Whole("Resistance from a point of Parma", 5, 1, 10, usual=(4, 6)))
    parma_limits = reading(
        Choice(
            "The Parma score limits",
            "enemies",
            {"enemies": "the enemies named", "bonus": "the bonus", "multiplier": "the multiplier"},
        )
    )
    parma_connects = reading(Switch("Parma needs an Arcane Connection, and gains by it", False))
    penalty_on_total = reading(Switch("Parma's penalty comes off the final total", True))


@scenario(
    "penetration.parma",
    boost=Outcome("Resistance gained by boosting", good=True),
    resistance=Outcome("Magic resistance before the die", good=True),
    resisted=chance("Chance to resist", good=True),
)
def parma(dice: Dice, s: Parma) -> Outcomes:
    """How much does sympathetic magic strengthen Parma against a named enemy?"""
    added = s.multiplier - 1 if s.parma_connects else s.sympathy
    bonus = {
        "enemies": where(s.enemies <= s.parma, s.parma * added, 0),
        "bonus": s.parma * minimum(added, 1),
        "multiplier": s.parma * minimum(added, maximum(s.parma - 1, 0)),
    }[s.parma_limits]
    weight = 1 if s.penalty_on_total else s.parma_factor
    boost = s.net_boost(bonus * s.parma_factor, s.parma, s.talent, weight)
    resistance = s.parma * s.parma_factor + s.form + boost
    penetration = s.attack - s.lost_to(s.level) + stress(dice, "Attacker's die")
    through = s.beats(penetration, resistance + stress(dice, "Defender's die"))
    return {"boost": boost, "resistance": resistance, "resisted": ~through}


class Certamen(Footnote, Connection):
    connection = arcane_connection("days")
    certamen = score("Certamen Ability", 4, usual=(0, 8))
    arts = score("Duellist's Technique plus Form", 25, usual=(5, 50))
    intelligence = characteristic("Duellist's Intelligence", 2)
    botch_dice = Whole("Botch dice for each side", 1, 0, 50, usual=(0, 6))
    rival = Whole("Rival's total before the die", 33, 0, 500, usual=(20, 50))
    certamen_total = assumption(
        Rule(
            "Certamen total before the die",
            "intelligence + arts + certamen",
            ("intelligence", "arts", "certamen"),
        )
    )


@scenario(
    "penetration.certamen",
    boost=Outcome("Total gained by boosting", good=True),
    wins=chance("Chance to win the exchange", good=True),
)
def certamen(dice: Dice, s: Certamen) -> Outcomes:
    """How much does an Arcane Connection help in one exchange of certamen?"""
    boost = s.net_boost(s.certamen * (s.multiplier - 1), s.certamen, s.talent)
    total = dice.note(
        "Total before the die", s.certamen_total(s.intelligence, s.arts, s.certamen) + boost
    )
    die, botch = stress_roll(dice, "Duellist's die", s.botch_dice)
    with dice.during("Rival"):
        rival_die, rival_botch = stress_roll(dice, "Stress die", s.botch_dice)
    return {"boost": boost, "wins": ~botch & (rival_botch | (total + die > s.rival + rival_die))}
