"""A tattoo from raw ink to first use."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import maximum, minimum, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, Switch, Whole, assumption, pick, reading
from oddsmith.sim.rules.tattoo.casting import BOUND, EFFECT, Quickening
from oddsmith.sim.rules.tattoo.ink import Ink
from oddsmith.sim.rules.tattoo.prices import AREA, KARMA, Bill
from oddsmith.sim.rules.tattoo.spell import CASTER_BOXES, WEARER_BOXES


class Creation(Quickening, Ink, Bill):
    ink_ready = Switch("The ink is already mixed", False)
    time_successes = pick(Whole("Successes spent on binding time", 0, 0, 50, usual=(0, 4)))
    days_waited = Whole("Days between inking and casting", 0, 0, 365, usual=(0, 20))
    fresh_days = reading(Whole("Days that the ink stays fresh", 30, 0, 365, usual=(28, 31)))
    binding_hours = reading(
        Rule("Base hours to bind", "spent", ("spent", "listed"), cases=["listed"])
    )
    attribute_bonus = assumption(
        Rule("Attribute gained", "min(floor(successes / 2), force)", ("successes", "force"))
    )


@scenario(
    "tattoo.creation",
    bound=BOUND,
    effect=EFFECT,
    attribute_bonus=Outcome("Attribute gained", "points", good=True),
    effective_force=Outcome("Force against dispelling", good=True),
    wearer_boxes=WEARER_BOXES,
    caster_boxes=CASTER_BOXES,
    karma=KARMA,
    area=AREA,
    binding_hours=cost("Time to bind", "hours"),
    days=cost("Time in all", "days"),
    legal=LEGAL,
)
def creation(dice: Dice, s: Creation) -> Outcomes:
    """From raw ink to first use, what does a tattoo take and give?"""
    ink_made, ink_days = (True, 0) if s.ink_ready else s.mixing(dice)
    inking_days, quality = s.inking(dice, s.inking_base_days(s.force))
    usable = ink_made & (s.days_waited <= s.fresh_days)  # otherwise nobody casts or pays
    with dice.during("", when=usable):
        cast, successes = s.binding(dice, quality)
        caster_boxes = s.caster_boxes(dice, s.casting_background)
    bound, successes = cast & usable, where(usable, successes, 0)

    for_time = minimum(successes, s.time_successes * s.successes_split)
    effect = s.effect(successes - for_time)
    karma = s.karma(s.orichalcum_used)
    hours = where(usable, s.time_taken(s.binding_hours(karma, s.karma(0)), for_time), 0)
    return {
        "bound": bound,
        "effect": effect,
        "attribute_bonus": s.attribute_bonus(effect, s.force),
        "effective_force": s.effective_force,
        "wearer_boxes": s.first_activation(dice, bound, maximum(successes - for_time - effect, 0)),
        "caster_boxes": where(usable, caster_boxes, 0),
        "karma": where(usable, karma, 0),
        "area": s.skin_area(s.force),
        "binding_hours": hours,
        "days": ink_days + inking_days + s.days_waited + hours / 24,
        "legal": s.allows(s.force, s.extra_force),
    }
