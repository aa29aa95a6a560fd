"""Casting the spell into a tattoo."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, maximum, minimum, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Choice,
    Rounding,
    Rule,
    Switch,
    Whole,
    assumption,
    knob,
    pick,
    reading,
)
from oddsmith.sim.rules.shadowrun import TRACK, KarmaPool, karma_pool, pool
from oddsmith.sim.rules.tattoo.ink import Artist
from oddsmith.sim.rules.tattoo.prices import KARMA, Binding
from oddsmith.sim.rules.tattoo.spell import (
    PHYSICAL_WHEN,
    WEARER_BOXES,
    Essence,
    Spell,
    Wearer,
    background_count,
)

BOUND = chance("Chance that the spell binds", good=True)
EFFECT = Outcome("Successes in the spell", "successes", good=True)
SPELL_TN = Whole("Spell's TN", 5, 2, 30, usual=(2, 8))
CASTER_DICE = pool("Caster's dice", 18, usual=(6, 24))
CASTER_HARM = {
    "caster_boxes": Outcome("Caster's drain", "boxes", good=False),
    "caster_physical": Outcome("Caster's physical damage", "boxes", good=False),
    "caster_knocked_out": chance("Chance that drain knocks the caster out", good=False),
}


class Caster(KarmaPool, Essence):
    spell_tn = SPELL_TN
    caster_karma = karma_pool("Caster's karma for rerolls", 3)
    casting_background = background_count("Background count at the casting", 0)
    full_essence = assumption(Whole("Essence of a whole body", 6, 0, 12))
    essence_penalty = reading(
        Rule("Casting penalty for lost Essence", "lost / 2", ("lost",), cases=["max(lost, 0) / 2"])
    )
    essence_rounding = knob(Rounding("Rounding of the Essence penalty", "up"))

    def casting_tn(self, dice: Dice) -> Number:
        lost = dice.note("Essence lost", self.full_essence - self.essence)
        unrounded = dice.note("Essence penalty, unrounded", self.essence_penalty(lost))
        penalty = dice.note("Essence penalty", self.essence_rounding(unrounded))
        return dice.note("Casting TN", self.spell_tn + penalty + self.casting_background)

    def casting(self, dice: Dice, count: Value) -> tuple[Number, Number]:
        """The caster's TN and her successes."""
        tn = self.casting_tn(dice)
        return tn, self.successes(dice, "Casting test", count, tn, self.rerolls(self.caster_karma))


class Casting(Caster):
    sorcery = pool("Caster's Sorcery", 6)
    spell_pool = pool("Caster's Spell Pool", 6)
    foci = pool("Dice from foci and spirits", 6, usual=(0, 10))
    caster_karma = karma_pool("Caster's karma for rerolls", 0)


@scenario(
    "tattoo.casting",
    successes=Outcome("Caster's successes", "successes", good=True),
    bound=BOUND,
    tn=Outcome("Casting TN"),
)
def casting(dice: Dice, s: Casting) -> Outcomes:
    """How does the wearer's Essence hamper the caster, before any rerolls?"""
    count = dice.note("Casting dice", s.sorcery + minimum(s.spell_pool, s.sorcery) + s.foci)
    tn, successes = s.casting(dice, count)
    return {"successes": successes, "bound": successes >= 1, "tn": tn}


class TwoDrains(Spell):
    caster_drain_dice = pool("Caster's drain dice", 6)
    caster_magic = Whole("Caster's Magic", 6, 1, 50, usual=(3, 9, 3), better=1)
    physical_when = PHYSICAL_WHEN
    second_drain = reading(
        Choice(
            "The caster's second drain test",
            "adds",
            {"adds": "is a second hit", "replaces": "replaces the first"},
        )
    )

    def caster_harm(self, dice: Dice, background: Value, force: Value) -> dict[str, Number]:
        """The outcomes of CASTER_HARM, for one casting."""
        first, second = (
            self.boxes(self.drain(dice, name, self.caster_drain_dice, background, force))
            for name in ("Caster's first drain test", "Caster's second drain test")
        )
        return self.harm_from(first, second, force)

    def harm_from(self, first: Number, second: Number, force: Value) -> dict[str, Number]:
        """The same, from the boxes of her two drain tests."""
        boxes = first + second if self.second_drain == "adds" else second
        physical = self.physical_when(force, self.caster_magic) != 0
        return {
            "caster_boxes": boxes,
            "caster_physical": where(physical, boxes, maximum(boxes - TRACK, 0)),  # stun spills
            "caster_knocked_out": boxes >= TRACK,
        }


class Quickening(Wearer, TwoDrains, Caster, Artist, Binding):
    caster_dice = CASTER_DICE
    effect_goal = pick(Whole("Successes wanted in the spell", 8, 0, 300, usual=(0, 16)))
    activation_background = background_count("Background count at activation", 2)
    own_successes = reading(
        Whole("Successes that the caster must roll herself", 1, 0, 10, usual=(0, 2))
    )
    successes_split = reading(Switch("Successes can be split; if not, the spell takes all", True))

    def effect(self, successes: Number) -> Number:
        return minimum(successes, self.effect_goal) if self.successes_split else successes

    def binding(self, dice: Dice, quality: Number) -> tuple[Number, Number]:
        return self.bound_by(dice, self.casting(dice, self.caster_dice)[1], quality)

    def bound_by(self, dice: Dice, rolled: Number, quality: Number) -> tuple[Number, Number]:
        """Whether the spell binds, and the successes that there are to share out."""
        bound = (rolled >= self.own_successes) & (rolled + quality >= 1)
        return bound, dice.note("Successes to share out", where(bound, rolled + quality, 0))

    def first_activation(self, dice: Dice, bound: Number, bonus_dice: Number) -> Number:
        with dice.during("", when=bound):
            dice.note("Bonus drain dice", bonus_dice)
            level = self.activation(dice, bonus_dice, self.activation_background)
        return where(bound, self.boxes(level), 0)


@scenario(
    "tattoo.quickening",
    bound=BOUND,
    successes=Outcome("Successes to share out", "successes", good=True),
    effect=EFFECT,
    **CASTER_HARM,
    wearer_boxes=WEARER_BOXES,
    karma=KARMA,
)
def quickening(dice: Dice, s: Quickening) -> Outcomes:
    """How strong is a new tattoo, and who gets hurt making it?"""
    _, quality = s.tattooing(dice)
    bound, successes = s.binding(dice, quality)
    effect = s.effect(successes)
    return {
        "bound": bound,
        "successes": successes,
        "effect": effect,
        **s.caster_harm(dice, s.casting_background, s.force),
        "wearer_boxes": s.first_activation(
            dice, bound, maximum(successes - s.effect_goal, 0) * s.successes_split
        ),
        "karma": s.binding_karma(s.force),
    }
