"""What can undo a tattoo: dispelling, wards and wounds."""

from typing import Any

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, maximum, minimum
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Choice,
    Rule,
    Settings,
    Several,
    Switch,
    Whole,
    assumption,
    knob,
    reading,
)
from oddsmith.sim.rules.shadowrun import TRACK, Tests, pool
from oddsmith.sim.rules.tattoo.prices import FORCES, Hardened
from oddsmith.sim.rules.tattoo.spell import Spell, Tattoo, background_count

FORCE_LEFT = Outcome("Force left", good=True)


class Dispelling(Hardened, Spell):
    effect = Whole("Successes in the spell", 8, 1, 100, usual=(1, 16), better=1)
    perception_dice = pool("Wearer's Perception dice", 4, usual=(1, 8))
    awakened = Switch("The wearer is Awakened", False)
    dispeller_dice = Whole("Dispeller's dice", 8, 0, 300, usual=(2, 16))
    dispeller_drain_dice = Whole("Dispeller's drain dice", 6, 0, 300, usual=(2, 10))
    visibility = Whole("Visibility penalty", 0, 0, 12, usual=(0, 6))
    background = background_count("Background count", 0)
    rounds = Whole("Rounds of dispelling", 6, 0, 200, usual=(1, 10))
    notice_tn = reading(
        Rule(
            "Perception TN",
            "10 - force - 2 * awakened - (stripped - 1)",
            ("force", "effective_force", "awakened", "stripped"),
            cases=["10 - effective_force - 2 * awakened - (stripped - 1)"],
        )
    )
    notice_successes = knob(Whole("Perception successes needed to notice", 3, 1, 20, usual=(1, 6)))
    dispelling_lasts = reading(Switch("Dispelled successes are gone for good", False))
    last_strip_warns = reading(Switch("Noticing the last strip counts as in time", False))
    wounds_hamper = assumption(Switch("The dispeller's drain raises the dispelling TN", True))
    successes_per_strip = assumption(
        Whole("Dispelling successes that strip one", 1, 1, 4, usual=(1, 2))
    )


@scenario(
    "tattoo.dispelling",
    gone=chance("Chance that the spell is dispelled", good=False),
    noticed=chance("Chance that the wearer notices in time", good=True),
    gone_unnoticed=chance("Chance that it is gone before the wearer notices", good=False),
    effect_left=Outcome("Successes left", "successes", good=True),
    next_effect=Outcome("Successes at the next activation", "successes", good=True),
    dispeller_boxes=Outcome("Dispeller's drain", "boxes", good=True),
    dispeller_knocked_out=chance("Chance that drain knocks the dispeller out", good=True),
)
def dispelling(dice: Dice, s: Dispelling) -> Outcomes:
    """Is the spell gone before its wearer notices?"""
    tn = s.effective_force + s.visibility + s.background

    def perception(stripped: Number) -> Number:
        notice_tn = s.notice_tn(s.force, s.effective_force, s.awakened, maximum(stripped, 1))
        return s.successes(dice, "Perception test", s.perception_dice, notice_tn)

    def attempt(now: Any) -> None:
        hampered = tn + s.wound_modifier(now.boxes) * s.wounds_hamper
        hits = s.successes(dice, "Dispelling test", s.dispeller_dice, hampered)
        stripped = minimum(hits // s.successes_per_strip, now.left)
        now.left = dice.note("Successes left in the spell", now.left - stripped)
        in_time = (stripped > 0) & ((now.left > 0) | s.last_strip_warns)
        seen = dice.branch(in_time, lambda: perception(stripped))

        now.clues = minimum(now.clues + seen, s.notice_successes)
        level = s.drain(dice, "Dispeller's drain test", s.dispeller_drain_dice, s.background)
        now.boxes = minimum(now.boxes + s.boxes(level), TRACK)

    end = dice.loop(
        "Round",
        attempt,
        until=lambda now: (now.left <= 0) | (now.boxes >= TRACK),
        most=s.rounds,
        left=s.effect,
        clues=0,
        boxes=0,
    )
    left, noticed = end.left, end.clues >= s.notice_successes
    return {
        "gone": left == 0,
        "noticed": noticed,
        "gone_unnoticed": (left == 0) & ~noticed,
        "effect_left": left,
        "next_effect": left if s.dispelling_lasts else s.effect,
        "dispeller_boxes": end.boxes,
        "dispeller_knocked_out": end.boxes >= TRACK,
    }


class Ward(Tattoo, Tests):
    extra_force = Hardened.extra_force
    force_against_wards = reading(
        Rule("Force against wards", "force", ("force", "extra"), cases=["force + extra"])
    )
    ward_force = Whole("Ward's Force", 4, 1, 50, usual=(1, 10))
    ward_ties = assumption(Choice("Winner of a tie with a ward", "ward", ("ward", "tattoo")))


@scenario("tattoo.ward", survives=chance("Chance that the spell survives", good=True))
def ward(dice: Dice, s: Ward) -> Outcomes:
    """Does an active tattoo survive crossing a ward?"""
    force = s.force_against_wards(s.force, s.extra_force)
    net = s.contest(dice, "Tattoo's test", force, "Ward's test", s.ward_force)
    return {"survives": net >= (1 if s.ward_ties == "ward" else 0)}


class Checks(Settings):
    damage_dice = knob(Whole("Six-sided dice in a damage check", 2, 1, 10, usual=(1, 4)))
    damage_when = knob(
        Rule("A tattoo loses Force when", "roll < force or roll == 2", ("roll", "force"))
    )

    def damage_roll(self, dice: Dice) -> Number:
        return dice.roll("Damage check", self.damage_dice, 6)

    def damaged(self, roll: Number, force: Value) -> Number:
        return self.damage_when(roll, force) != 0


class Scarring(Tattoo, Checks):
    force_per_check = knob(Whole("Force lost to a failed damage check", 1, 0, 10, usual=(1, 3)))
    damage_against = reading(
        Choice(
            "A damage check is against",
            "current",
            {"current": "the current Force", "original": "the original Force"},
        )
    )

    def after_wound(self, dice: Dice, force: Number, wounded: Value = True) -> Number:
        def checked() -> Number:
            against = force if self.damage_against == "current" else self.force
            lost = self.damaged(self.damage_roll(dice), against)
            return dice.note("Force left", maximum(force - lost * self.force_per_check, 0))

        return dice.branch(wounded & (force > 0), checked, force)


class Damage(Scarring):
    wounds = Whole("Serious or Deadly wounds", 1, 0, 1000, usual=(0, 10))


@scenario("tattoo.damage", force_left=FORCE_LEFT)
def damage(dice: Dice, s: Damage) -> Outcomes:
    """How much Force does a tattoo keep through bad wounds?"""

    def wound(tattoo: Any) -> None:
        tattoo.force = s.after_wound(dice, tattoo.force)

    return {"force_left": dice.loop("Wound", wound, most=s.wounds, force=s.force).force}


class Wound(Checks):
    tattoos = Several("Force of each tattoo", "4+4+6", FORCES)
    on_lost_limb = Whole(
        "How many of them, from the first, go with a lost limb", 0, 0, 200, usual=(0, 2)
    )
    one_check = reading(Switch("One damage check serves every tattoo", False))


@scenario(
    "tattoo.wound",
    damaged=Outcome("Tattoos damaged", "tattoos", good=False),
    lost=Outcome("Tattoos lost with a limb", "tattoos", good=False),
    any_damaged=chance("Chance that any is damaged", good=False),
)
def wound(dice: Dice, s: Wound) -> Outcomes:
    """How many of a set of tattoos does one bad wound damage?"""
    shared = s.damage_roll(dice) if s.one_check else None
    kept = s.tattoos[s.on_lost_limb :]
    damaged = sum(
        s.damaged(s.damage_roll(dice) if shared is None else shared, int(force)) for force in kept
    )
    return {"damaged": damaged, "lost": len(s.tattoos) - len(kept), "any_damaged": damaged > 0}
