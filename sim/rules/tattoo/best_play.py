"""A casting whose karma and successes are spent after the dice are seen."""

from oddsmith.sim.graph.number import Number, maximum, nearest, number, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, knob
from oddsmith.sim.rules.dice import Dice
from oddsmith.sim.rules.shadowrun import Time, level_of
from oddsmith.sim.rules.shadowrun.karma import Spender, way_to_play
from oddsmith.sim.rules.tattoo.casting import CASTER_HARM, EFFECT, Quickening
from oddsmith.sim.rules.tattoo.spell import WEARER_BOXES


class BestCasting(Quickening, Time):
    play = way_to_play("as in the worked example")
    aim = knob(
        Rule(
            "What a tattoo is worth",
            "10 * min(effect // 2, force) - 5 * wearer_boxes - 2 * caster_boxes - hours / 4",
            ("effect", "force", "wearer_boxes", "caster_boxes", "hours", "karma_left"),
        )
    )

    def shared_out(self, dice: Dice, successes: Number) -> tuple[Number, Number]:
        """The successes that go to the spell, and to time. The rest are drain dice."""
        if self.play != "best" or not self.successes_split:
            return self.effect(successes), number(0)
        seen = {"successes": successes}
        effect = dice.choose_between(
            "Successes for the spell", 0, successes, most="worth", seeing=seen
        )
        seen = {"successes left": (left := maximum(successes - effect, 0))}
        return effect, dice.choose_between("Successes for time", 0, left, most="worth", seeing=seen)


@scenario(
    "tattoo.best_play",
    worth=Outcome("Worth of the tattoo", good=True),
    effect=EFFECT,
    wearer_boxes=WEARER_BOXES,
    **CASTER_HARM,
    hours=cost("Time to bind", "hours"),
)
def best_play(dice: Dice, s: BestCasting) -> Outcomes:
    """When should the caster spend karma, and how should she split her successes?"""
    _, quality = s.tattooing(dice)
    caster = Spender(dice, s, s.caster_karma, most="worth")
    # The worked example spends all of its karma on the casting.
    casting, draining = (None, None) if s.play == "best" else (True, False)
    seen = {"quality": quality}
    rolled = caster.test("Casting test", s.caster_dice, s.casting_tn(dice), casting, seen)
    bound, successes = s.bound_by(dice, rolled, quality)
    effect, for_time = s.shared_out(dice, successes)

    tn = s.drain_tn(s.force, s.drain_modifier, s.casting_background)
    first, second = [
        s.boxes(
            s.level_left(
                level_of(s.drain_level), caster.test(name, s.caster_drain_dice, tn, draining)
            )
        )
        for name in ("First drain test", "Second drain test")
    ]
    harm = s.harm_from(first, second, s.force)
    wearer_boxes = s.first_activation(dice, bound, maximum(successes - effect - for_time, 0))
    # In whole minutes, the worth is a plain sum, which keeps the game small.
    minutes = nearest(60 * s.time_taken(s.binding_karma(s.force), for_time))
    hours = where(bound, minutes, 0) / 60
    worth = s.aim(effect, s.force, wearer_boxes, harm["caster_boxes"], hours, caster.karma)
    return {"worth": worth, "effect": effect, "wearer_boxes": wearer_boxes, **harm, "hours": hours}
