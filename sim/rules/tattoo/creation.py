"""A tattoo from raw ink to first use: one attempt, or as many as it takes."""

from typing import Any

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, maximum, minimum, number, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, cost, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, Switch, Whole, assumption, pick, reading
from oddsmith.sim.rules.shadowrun import Retries, karma_pool, pool
from oddsmith.sim.rules.tattoo.casting import BOUND, CASTER_HARM, EFFECT, Quickening
from oddsmith.sim.rules.tattoo.ink import Ink
from oddsmith.sim.rules.tattoo.prices import AREA, KARMA, Bill
from oddsmith.sim.rules.tattoo.spell import SPELLS, WEARER_BOXES

FINISHED = only_if(
    "bound",
    "once bound",
    effect=EFFECT,
    attribute_bonus=Outcome("Attribute gained", "points", good=True),
    effective_force=Outcome("Force against dispelling", good=True),
    wearer_boxes=WEARER_BOXES,
    karma=KARMA,
    binding_hours=cost("Time to bind", "hours"),
)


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

    @property
    def fresh(self) -> Number:
        return self.days_waited <= self.fresh_days

    @property
    def legal(self) -> Number:
        return self.allows(self.force, self.extra_force) & self.fits(self.force) & self.fresh

    def finished(self, dice: Dice, bound: Number, successes: Number) -> dict[str, Number]:
        """The outcomes of FINISHED, once the successes are shared out."""
        for_time = minimum(successes, self.time_successes * self.successes_split)
        effect = self.effect(successes - for_time)
        bonus_dice = maximum(successes - for_time - effect, 0)
        raises_attribute = SPELLS[self.spell].get("attribute", False)
        karma = self.karma(self.orichalcum_used)
        return {
            "effect": effect,
            "attribute_bonus": self.attribute_bonus(effect, self.force) * raises_attribute,
            "effective_force": self.effective_force,
            "wearer_boxes": self.first_activation(dice, bound, bonus_dice),
            "karma": karma,
            "binding_hours": self.time_taken(self.binding_hours(karma, self.karma(0)), for_time),
        }


@scenario(
    "tattoo.creation",
    bound=BOUND,
    **FINISHED,
    **only_if("cast", "once the spell is cast", **CASTER_HARM),
    area=AREA,
    days=cost("Time for the attempt", "days"),
    legal=LEGAL,
)
def creation(dice: Dice, s: Creation) -> Outcomes:
    """From raw ink to first use, what does one attempt at a tattoo take and give?"""
    ink_made, ink_days = (True, 0) if s.ink_ready else s.mixing(dice)
    inking_days, quality = s.inking_if(dice, ink_made)
    cast = s.fresh & ink_made
    with dice.during("", when=cast):
        binds, successes = s.binding(dice, quality)
        harm = s.caster_harm(dice, s.casting_background, s.force)
    bound = cast & binds
    tattoo = s.finished(dice, bound, successes)
    waited, hours = where(ink_made, s.days_waited, 0), where(bound, tattoo["binding_hours"], 0)
    return {
        "bound": bound,
        **tattoo,
        "cast": cast,
        **harm,
        "area": s.skin_area(s.force),
        "days": ink_days + inking_days + waited + hours / 24,
        "legal": s.legal,
    }


class UntilBound(Creation, Retries):
    # Lesser hands than the document's, which almost never need a second try.
    enchanting = pool("Artist's Enchanting", 2, usual=(2, 10))
    caster_dice = pool("Caster's dice", 8, usual=(6, 24))
    caster_karma = karma_pool("Caster's karma for rerolls", 0)
    rest_days = assumption(Whole("Days of rest between castings", 1, 1, 365, usual=(1, 7)))

    def cast_until_bound(self, dice: Dice, quality: Number) -> Any:
        """Cast again after each rest, for as long as the ink is fresh."""

        def casting(now: Any) -> None:
            now.bound, now.successes = self.binding(dice, quality)
            harm = self.caster_harm(dice, self.casting_background, self.force)
            now.caster_boxes += harm["caster_boxes"]
            now.caster_physical += harm["caster_physical"]
            now.caster_knocked_out |= harm["caster_knocked_out"]

        in_time = (self.fresh_days - self.days_waited) // self.rest_days + 1
        return dice.loop(
            "Casting",
            casting,
            until=lambda now: now.bound,
            most=minimum(in_time, self.most_tries),
            bound=False,
            successes=0,
            caster_boxes=0,
            caster_physical=0,
            caster_knocked_out=False,
        )


@scenario(
    "tattoo.until_bound",
    bound=BOUND,
    **only_if(
        "bound",
        "until it is bound",
        days=cost("Time", "days"),
        radicals=cost("Radicals", "units"),
        castings=Outcome("Castings", "castings", good=False),
        **CASTER_HARM,
    ),
    **FINISHED,
    legal=LEGAL,
)
def until_bound(dice: Dice, s: UntilBound) -> Outcomes:
    """What does it take until a tattoo is bound, when a failed step is tried again?"""
    if s.ink_ready:
        ink_made, batches, ink_days = number(True), number(0), number(0)
    else:
        mixed, spoiled = s.until_it_works(dice, "Batch of ink", lambda: s.ink_test(dice))
        ink_made, batches = mixed >= 1, spoiled + 1
        ink_days = s.time_with_retries(s.ink_base_days, mixed, spoiled)
    inking_days, quality = s.inking_if(dice, ink_made)
    with dice.during("", when=ink_made):
        end = s.cast_until_bound(dice, quality)
    bound = ink_made & end.bound
    tattoo = s.finished(dice, bound, end.successes)
    waited = s.days_waited + (end.turns - 1) * s.rest_days
    return {
        "bound": bound,
        "days": ink_days + inking_days + waited + tattoo["binding_hours"] / 24,
        "radicals": batches * s.radicals(s.force),
        "castings": end.turns,
        **{name: getattr(end, name) for name in CASTER_HARM},
        **tattoo,
        "legal": s.legal,
    }
