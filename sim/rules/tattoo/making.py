"""Making a tattoo: the ink, the artist's work and the casting."""

from oddsmith.sim.dice import Dice
from oddsmith.sim.number import Number, Value, maximum, minimum, where
from oddsmith.sim.rules.shadowrun import KarmaPool, Tests, pool, time_taken
from oddsmith.sim.rules.tattoo.prices import AREA, KARMA, Area, Bill, Binding, Orichalcum
from oddsmith.sim.rules.tattoo.spell import (
    CASTER_BOXES,
    WEARER_BOXES,
    Essence,
    Spell,
    Wearer,
    background_count,
)
from oddsmith.sim.scenario import Outcome, Outcomes, chance, cost, scenario
from oddsmith.sim.settings import (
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

BOUND = chance("Chance that the spell binds", good=True)
EFFECT = Outcome("Successes in the spell", "successes", good=True)
SPELL_TN = Whole("Spell's TN", 5, 2, 30, usual=(2, 8))
CASTER_DICE = pool("Caster's dice", 18, usual=(6, 24))
CASTER_DRAIN_DICE = pool("Caster's drain dice", 6)


def karma_pool(label: str, default: int) -> Whole:
    return Whole(label, default, 0, 50, usual=(0, 6), better=1)


class Artist(Tests, KarmaPool):
    artist_dice = Orichalcum.artist_dice
    artist_karma = karma_pool("Artist's karma for rerolls", 2)
    artist_time_successes = pick(Whole("Artist's successes kept for time", 2, 0, 50, usual=(0, 5)))
    artist_tn = knob(Whole("Tattoo Artist TN", 4, 2, 20, usual=(2, 8)))
    quality_counts = knob(Switch("The artist's spare successes add to the spell", True))

    def tattooing(self, dice: Dice) -> tuple[Number, Number]:
        """The artist's successes, and those of them that become quality."""
        rerolls = self.rerolls(self.artist_karma)
        made = self.successes(dice, "Tattoo Artist test", self.artist_dice, self.artist_tn, rerolls)
        quality = maximum(made - self.artist_time_successes, 0) * self.quality_counts
        return made, dice.note("Quality successes", quality)


class Caster(Tests, KarmaPool, Essence):
    spell_tn = SPELL_TN
    caster_karma = karma_pool("Caster's karma for rerolls", 3)
    casting_background = background_count("Background count at the casting", 0)
    full_essence = knob(Whole("Essence of a whole body", 6, 0, 12))
    essence_penalty = knob(Rule("Casting penalty for lost Essence", "lost / 2", ("lost",)))
    essence_rounding = knob(Rounding("Rounding of the Essence penalty", "up"))

    def casting(self, dice: Dice, count: Value) -> tuple[Number, Number]:
        """The caster's TN and her successes."""
        lost = dice.note("Essence lost", maximum(self.full_essence - self.essence, 0))
        unrounded = dice.note("Essence penalty, unrounded", self.essence_penalty(lost))
        penalty = dice.note("Essence penalty", self.essence_rounding(unrounded))
        tn = dice.note("Casting TN", self.spell_tn + penalty + self.casting_background)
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
    caster_drain_dice = CASTER_DRAIN_DICE
    second_drain = reading(
        Choice(
            "The caster's second drain test",
            "adds",
            {"adds": "is a second hit", "replaces": "replaces the first"},
        )
    )

    def caster_boxes(self, dice: Dice, background: Value) -> Number:
        first, second = (
            self.boxes(self.drain(dice, name, self.caster_drain_dice, background))
            for name in ("Caster's first drain test", "Caster's second drain test")
        )
        return first + second if self.second_drain == "adds" else second


class Quickening(Wearer, TwoDrains, Caster, Artist, Binding):
    caster_dice = CASTER_DICE
    effect_goal = pick(Whole("Successes wanted in the spell", 8, 0, 300, usual=(0, 16)))
    activation_background = background_count("Background count at activation", 2)
    own_successes = reading(
        Whole("Successes that the caster must roll herself", 1, 0, 10, usual=(0, 2))
    )

    def binding(self, dice: Dice, quality: Number) -> tuple[Number, Number]:
        """Whether the spell binds, and the successes that there are to share out."""
        _, rolled = self.casting(dice, self.caster_dice)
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
    caster_boxes=CASTER_BOXES,
    wearer_boxes=WEARER_BOXES,
    karma=KARMA,
)
def quickening(dice: Dice, s: Quickening) -> Outcomes:
    """How strong is a new tattoo, and who gets hurt making it?"""
    _, quality = s.tattooing(dice)
    bound, successes = s.binding(dice, quality)
    effect = minimum(successes, s.effect_goal)
    return {
        "bound": bound,
        "successes": successes,
        "effect": effect,
        "caster_boxes": s.caster_boxes(dice, s.casting_background),
        "wearer_boxes": s.first_activation(dice, bound, maximum(successes - s.effect_goal, 0)),
        "karma": s.binding_karma(s.force),
    }


class Ink(Orichalcum, Artist, Area):
    radicals = reading(
        Rule(
            "Units of radicals", "ceil(force / 2)", ("force",), cases=["floor(force / 2)", "force"]
        )
    )
    ink_tn = reading(
        Rule("Ink TN", "radicals", ("radicals", "orichalcum"), cases=["radicals + orichalcum"])
    )
    ink_base_days = knob(Whole("Base days to mix the ink", 10, 0, 365, usual=(5, 20)))
    inking_base_days = knob(Rule("Base days to ink the skin", "force ** 2", ("force",)))
    failed_inking = reading(
        Whole("Times longer that inking takes with no success", 1, 1, 5, usual=(1, 2))
    )

    def mixing(self, dice: Dice) -> tuple[Number, Number]:
        """Whether the ink is made, and the days that it takes."""
        tn = self.ink_tn(self.radicals(self.force), self.orichalcum_used)
        tn = dice.note("Ink TN", maximum(tn, self.lowest_tn))
        successes = self.successes(dice, "Ink test", self.enchanting, tn)
        return successes >= 1, dice.note("Days to mix", time_taken(self.ink_base_days, successes))

    def inking(self, dice: Dice) -> tuple[Number, Number]:
        """The days that inking takes, and its quality."""
        base = dice.note("Base days to ink", self.inking_base_days(self.force))
        dice.note("Tattoo Artist TN", self.artist_tn)
        made, quality = self.tattooing(dice)
        days = time_taken(base, minimum(made, self.artist_time_successes))
        return dice.note("Days to ink", days * where(made == 0, self.failed_inking, 1)), quality


@scenario(
    "tattoo.ink",
    radicals=cost("Radicals", "units"),
    ink_made=chance("Chance that the ink works", good=True),
    ink_days=cost("Time to mix the ink", "days"),
    area=AREA,
    inking_days=cost("Time to ink the skin", "days"),
    quality=Outcome("Quality", "successes", good=True),
)
def ink(dice: Dice, s: Ink) -> Outcomes:
    """How long does the artist work, and how well?"""
    ink_made, ink_days = s.mixing(dice)
    inking_days, quality = s.inking(dice)
    return {
        "radicals": s.radicals(s.force),
        "ink_made": ink_made,
        "ink_days": ink_days,
        "area": s.skin_area(s.force),
        "inking_days": inking_days,
        "quality": quality,
    }


class Creation(Quickening, Ink, Bill):
    time_successes = pick(Whole("Successes spent on binding time", 0, 0, 50, usual=(0, 4)))
    days_waited = Whole("Days between inking and casting", 0, 0, 365, usual=(0, 20))
    fresh_days = reading(Whole("Days that the ink stays fresh", 30, 0, 365, usual=(28, 31)))
    binding_hours = reading(
        Rule("Base hours to bind", "spent", ("spent", "listed"), cases=["listed"])
    )
    successes_split = reading(Switch("Successes can be split among their three uses", True))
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
    binding_hours=cost("Time to bind", "hours"),
    days=cost("Time in all", "days"),
)
def creation(dice: Dice, s: Creation) -> Outcomes:
    """From raw ink to first use, what does a tattoo take and give?"""
    ink_made, ink_days = s.mixing(dice)
    inking_days, quality = s.inking(dice)
    cast, successes = s.binding(dice, quality)
    bound = cast & ink_made & (s.days_waited <= s.fresh_days)
    successes = where(bound, successes, 0)

    for_time = minimum(successes, s.time_successes * s.successes_split)
    effect = minimum(successes - for_time, s.effect_goal)
    bonus_dice = (successes - for_time - effect) * s.successes_split
    karma = s.karma(s.orichalcum_used)
    hours = time_taken(s.binding_hours(karma, s.karma(0)), for_time)
    return {
        "bound": bound,
        "effect": effect,
        "attribute_bonus": s.attribute_bonus(effect, s.force),
        "effective_force": s.effective_force,
        "caster_boxes": s.caster_boxes(dice, s.casting_background),
        "wearer_boxes": s.first_activation(dice, bound, bonus_dice),
        "karma": karma,
        "binding_hours": hours,
        "days": ink_days + inking_days + s.days_waited + hours / 24,
    }
