"""Carrying more stress than Essence."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, maximum
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Amount, Rule, Whole, reading
from oddsmith.sim.rules.shadowrun import Botches

DIES = chance("Chance of death", good=False)
OVERSTRESS = {
    "overstressed": chance("Chance of overstress", good=False),
    "dies": DIES,
    **only_if(
        "dies",
        "for those who die",
        dissolving_days=Outcome("Time spent dissolving", "days"),
        penalty=Outcome("Penalty while dissolving", "TN"),
    ),
}
WHOLE_ESSENCE = Amount("Essence", 6, 0, 30, step=1, usual=(3, 6), better=1)

_OF = ("stress", "essence")


class Subject(Botches):
    essence = Amount("Essence", 6, 0, 30, step=0.25, usual=(3, 6), better=1)
    rerolls = Whole("Rerolls of the overstress test", 0, 0, 20, usual=(0, 3), better=1)
    overstress_when = reading(
        Rule("Overstress comes when", "stress > essence", _OF, cases=["stress >= essence"])
    )
    overstress_dice = reading(
        Rule("Overstress dice", "floor(essence)", _OF, cases=["ceil(essence)"])
    )
    overstress_tn = reading(Rule("Overstress TN", "ceil(stress)", _OF, cases=["floor(stress)"]))
    survival_successes = reading(Whole("Successes needed to survive", 1, 0, 10, usual=(1, 2)))

    def overstressed(self, stress: Value, essence: Value) -> Number:
        return self.overstress_when(stress, essence) != 0

    def dies(self, dice: Dice, stress: Value, essence: Value, tested: Value = True) -> Number:
        at_risk = self.overstressed(stress, essence) & tested
        count, tn = self.overstress_dice(stress, essence), self.overstress_tn(stress, essence)
        with dice.during("", when=at_risk):
            successes = self.successes(dice, "Overstress test", maximum(count, 0), tn, self.rerolls)
        return at_risk & (successes < self.survival_successes)


class Dissolving(Subject):
    dissolving_days = reading(
        Rule("Days that dissolving takes", "stress", _OF, cases=["ceil(stress)"])
    )
    dissolving_penalty = reading(
        Rule(
            "Penalty while dissolving",
            "ceil(stress - essence)",
            _OF,
            cases=["floor(stress - essence)"],
        )
    )

    def dissolving(self, stress: Number, essence: Number) -> dict[str, Number]:
        return {
            "dissolving_days": self.dissolving_days(stress, essence),
            "penalty": self.dissolving_penalty(stress, essence),
        }


class Overstress(Dissolving):
    stress = Amount("Total stress", 6.45, 0, 100, step=0.5, usual=(4, 14))


@scenario("astral.overstress", **OVERSTRESS)
def overstress(dice: Dice, s: Overstress) -> Outcomes:
    """Does a subject survive carrying more stress than Essence?"""
    return {
        "overstressed": s.overstressed(s.stress, s.essence),
        "dies": s.dies(dice, s.stress, s.essence),
        **s.dissolving(s.stress, s.essence),
    }


class FirstOverload(Subject):
    essence = WHOLE_ESSENCE
    excess = Amount("Stress over Essence", 0.01, 0, 50, step=0.5, usual=(0.5, 4))


@scenario("astral.first_overload", dies=chance("Chance that the first overload kills", good=False))
def first_overload(dice: Dice, s: FirstOverload) -> Outcomes:
    """How deadly is the first step over the line?"""
    return {"dies": s.dies(dice, dice.note("Total stress", s.essence + s.excess), s.essence)}
