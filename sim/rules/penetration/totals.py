"""Ars Magica's dice, and what a Penetration total is measured against."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.dice.stress import stress
from oddsmith.sim.graph.number import Number, Value, where
from oddsmith.sim.model.outcomes import Outcome, chance
from oddsmith.sim.model.settings import Choice, Rule, Settings, Switch, Whole, assumption, knob

PENETRATION = Outcome("Penetration", good=True)
PENETRATES = chance("Chance to get through", good=True)
LEVEL = Whole("Spell level", 10, 0, 200, usual=(5, 50))
_CONNECTIONS = {
    "none": "none",
    "days": "lasts days",
    "months": "lasts months",
    "years": "lasts years",
    "forever": "lasts for ever",
}


def score(label: str, default: int, usual: tuple[int, int]) -> Whole:
    return Whole(label, default, 0, 200, usual=usual, better=1)


def characteristic(label: str, default: int) -> Whole:
    return Whole(label, default, -10, 10, usual=(-3, 5), better=1)


def target_resistance(default: int) -> Whole:
    return Whole("Target's resistance", default, 0, 500, usual=(0, 50))


def arcane_connection(default: str) -> Choice:
    return Choice("Arcane Connection", default, _CONNECTIONS)


class HouseRule(Settings):
    subtract_level = knob(Switch("The level comes off Penetration (no is the book rule)", True))
    level_penalty = knob(Rule("Penetration lost to the level", "level", ("level",)))

    def lost_to(self, level: Value) -> Number:
        return self.level_penalty(level) * self.subtract_level


class Ties(Settings):
    resistance_ties = assumption(
        Choice("Winner of a tie with magic resistance", "defender", ("defender", "caster"))
    )

    def beats(self, penetration: Number, resistance: Number) -> Number:
        return (
            penetration > resistance
            if self.resistance_ties == "defender"
            else penetration >= resistance
        )


class Target(Ties):
    resistance = target_resistance(20)
    resistance_die = Switch("The defender adds a stress die", True)

    def gets_through(self, dice: Dice, penetration: Number) -> Number:
        die = stress(dice, "Defender's die") if self.resistance_die else 0
        return self.beats(penetration, dice.note("Resistance total", self.resistance + die))


class Connection(Settings):
    talent = score("Penetration Talent", 3, usual=(0, 8))
    sympathy = Whole("Multiplier from sympathetic magic", 0, 0, 20, usual=(0, 4), better=1)
    connection = arcane_connection("none")

    connection_multiplier = assumption(
        Rule("Multiplier from a connection of grade 1 to 4", "1 + grade", ("grade",))
    )

    @property
    def multiplier(self) -> Number:
        """Sympathy counts only through an Arcane Connection."""
        grade = list(_CONNECTIONS).index(self.connection)
        return where(grade, self.connection_multiplier(grade) + self.sympathy, 1)


class Vis(Settings):
    vis = Whole("Pawns of vis", 0, 0, 50, usual=(0, 4))
    vis_bonus = assumption(Whole("Points from a pawn of vis", 5, 0, 20, usual=(2, 5)))
