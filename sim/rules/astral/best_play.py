"""A ritual whose successes are split after the dice are seen."""

from oddsmith.sim.graph.number import minimum
from oddsmith.sim.model.outcomes import Outcome, Outcomes, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, knob
from oddsmith.sim.rules.astral.creation import CREATED, Ritual
from oddsmith.sim.rules.dice import Dice
from oddsmith.sim.rules.shadowrun.karma import way_to_play


class BestRitual(Ritual):
    play = way_to_play("as planned beforehand")
    aim = knob(
        Rule(
            "What a ritual costs, in days",
            "days + 30 * stress + 1000 * dies",
            ("days", "stress", "dies"),
        )
    )


@scenario(
    "astral.best_play",
    price=Outcome("Price of the ritual", "days", good=False),
    days=cost("Time for the ritual", "days"),
    **CREATED,
)
def best_play(dice: Dice, s: BestRitual) -> Outcomes:
    """How many of a ritual's successes should go on stress, and how many on time?"""
    ritual = s.ritual_test(dice)
    for_stress = s.for_stress(ritual)
    if s.play == "best":
        most, seen = minimum(ritual, s.useful_successes), {"successes": ritual}
        for_stress = dice.choose_between(
            "Successes for stress", 0, most, least="price", seeing=seen
        )
    made = s.finished(dice, created := ritual >= 1, for_stress)
    days = s.time_taken(s.base_days, ritual - for_stress)
    return {
        **made,
        "days": days,
        "price": s.aim(days, made["stress"] * created, made["dies"] * created),
    }
