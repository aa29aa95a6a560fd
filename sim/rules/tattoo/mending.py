"""Upgrading a tattoo and repairing one. Both go back to the artist and the caster."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, maximum, number, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, chance, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Switch, Whole, pick, reading
from oddsmith.sim.rules.tattoo.casting import CASTER_DICE, CASTER_HARM, Caster, TwoDrains
from oddsmith.sim.rules.tattoo.ink import Inking
from oddsmith.sim.rules.tattoo.prices import KARMA, Area, Binding, Hardening
from oddsmith.sim.rules.tattoo.spell import Tattoo

RECAST = {
    "recast": chance("Chance that the spell is bound afterwards", good=True),
    "successes": Outcome(
        "Successes to share out", "successes", given="bound_anew", when="once bound anew"
    ),
    **CASTER_HARM,
    "inking_days": cost("Time to ink the skin", "days"),
}
NOT_RECAST = dict.fromkeys([*RECAST, "bound_anew"], 0) | {"recast": 1}


class Recasting(TwoDrains, Caster, Inking):
    caster_dice = CASTER_DICE

    def recast(self, dice: Dice, force: Number, kept: Number) -> dict[str, Number]:
        """Ink a tattoo of Force `kept` out to `force`, and cast the spell into it again."""
        base = maximum(self.inking_base_days(force) - self.inking_base_days(kept), 0)
        days, quality = dice.branch(force > kept, lambda: self.inking(dice, base), (0, 0))
        _, successes = self.casting(dice, self.caster_dice)
        return {
            "recast": successes >= 1,
            "bound_anew": successes >= 1,
            "successes": successes + quality,
            **self.caster_harm(dice, self.casting_background, force),
            "inking_days": days,
        }


class Upgrade(Recasting, Hardening, Area):
    force = Whole("Force now", 4, 1, 50, usual=(1, 6))
    extra_force = Whole("Extra effective Force now", 0, 0, 50, usual=(0, 6))
    added_force = pick(Whole("Added Force", 2, 0, 50, usual=(0, 4)))
    added_extra_force = pick(Whole("Added extra Force", 0, 0, 50, usual=(0, 6)))
    reprice_extra = reading(Switch("An upgrade reprices the extra Force already bought", True))
    hardening_recasts = reading(Switch("Adding only extra Force needs a new casting", False))
    upgrade_inks = reading(
        Choice("An upgrade inks", "added", {"added": "the added skin", "all": "the whole tattoo"})
    )


@scenario(
    "tattoo.upgrade",
    effective_force=Outcome("Force against dispelling", good=True),
    karma=KARMA,
    area=cost("Skin to ink", "cm²"),
    **RECAST,
    legal=LEGAL,
)
def upgrade(dice: Dice, s: Upgrade) -> Outcomes:
    """What does raising a tattoo's Force or effective Force take?"""
    force, extra = s.force + s.added_force, s.extra_force + s.added_extra_force
    credited_at = s.force if s.reprice_extra else force
    paid = s.binding_karma(s.force) + s.extra_force_karma(credited_at, s.extra_force)
    new_price = s.binding_karma(force) + s.extra_force_karma(force, extra)
    kept = where((s.upgrade_inks == "added") | (s.added_force == 0), s.force, 0)
    recasts = (s.added_force > 0) | s.hardening_recasts & (s.added_extra_force > 0)
    return {
        "effective_force": s.dispel_force(force, extra),
        "karma": maximum(dice.note("New price", new_price) - dice.note("Credit", paid), 0),
        "area": s.skin_area(force) - s.skin_area(kept),
        **dice.branch(recasts, lambda: s.recast(dice, force, kept), NOT_RECAST),
        "legal": s.allows(force, extra) & s.fits(force),
    }


class Repairs(Tattoo, Binding):
    repair_price = reading(
        Choice(
            "Karma for a repair",
            "difference",
            {"difference": "the difference in price", "full": "the full price", "free": "nothing"},
        )
    )

    def repair_karma(self, force_left: Number) -> Number:
        full = self.binding_karma(self.force)
        still_bound = where(force_left > 0, self.binding_karma(maximum(force_left, 1)), 0)
        prices = {"difference": maximum(full - still_bound, 0), "full": full, "free": number(0)}
        return where(force_left < self.force, prices[self.repair_price], 0)


class Repair(Recasting, Repairs):
    force_lost = Whole("Force lost", 1, 1, 50, usual=(1, 4))


@scenario("tattoo.repair", karma=KARMA, **RECAST)
def repair(dice: Dice, s: Repair) -> Outcomes:
    """What does restoring a damaged tattoo take?"""
    left = dice.note("Force left", maximum(s.force - s.force_lost, 0))
    return {"karma": s.repair_karma(left), **s.recast(dice, s.force, left)}
