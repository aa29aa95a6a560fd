"""The artist's work: mixing the ink and inking the skin."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, maximum, minimum, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, chance, cost, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, Switch, Whole, knob, pick, reading
from oddsmith.sim.rules.shadowrun import KarmaPool, Time, karma_pool
from oddsmith.sim.rules.tattoo.prices import AREA, Area, Orichalcum


class Artist(KarmaPool):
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


class Inking(Artist, Time):
    inking_base_days = knob(Rule("Base days to ink the skin", "force ** 2", ("force",)))
    failed_inking = reading(
        Whole("Times longer that inking takes with no success", 1, 1, 5, usual=(1, 2))
    )

    def inking(self, dice: Dice, base: Value) -> tuple[Number, Number]:
        """The days that inking takes, and its quality."""
        dice.note("Base days to ink", base)
        dice.note("Tattoo Artist TN", self.artist_tn)
        made, quality = self.tattooing(dice)
        days = self.time_taken(base, minimum(made, self.artist_time_successes))
        return dice.note("Days to ink", days * where(made == 0, self.failed_inking, 1)), quality


class Ink(Orichalcum, Inking, Area):
    radicals = reading(
        Rule(
            "Units of radicals", "ceil(force / 2)", ("force",), cases=["floor(force / 2)", "force"]
        )
    )
    ink_tn = reading(
        Rule("Ink TN", "radicals", ("radicals", "orichalcum"), cases=["radicals + orichalcum"])
    )
    ink_base_days = knob(Whole("Base days to mix the ink", 10, 0, 365, usual=(5, 20)))

    def ink_test(self, dice: Dice) -> Number:
        tn = self.ink_tn(self.radicals(self.force), self.orichalcum_used)
        tn = dice.note("Ink TN", maximum(tn, self.lowest_tn))
        return self.successes(dice, "Ink test", self.enchanting, tn)

    def mixing(self, dice: Dice) -> tuple[Number, Number]:
        """Whether the ink is made, and the days that it takes."""
        successes = self.ink_test(dice)
        days = self.time_taken(self.ink_base_days, successes)
        return successes >= 1, dice.note("Days to mix", days)

    def inking_if(self, dice: Dice, ink_made: Value) -> tuple[Number, Number]:
        """The days that inking takes, and its quality. Failed ink is not used."""
        base = self.inking_base_days(self.force)
        return dice.branch(ink_made, lambda: self.inking(dice, base), (0, 0))


@scenario(
    "tattoo.ink",
    radicals=cost("Radicals", "units"),
    ink_made=chance("Chance that the ink works", good=True),
    ink_days=cost("Time to mix the ink", "days"),
    area=AREA,
    **only_if(
        "ink_made",
        "when the ink works",
        inking_days=cost("Time to ink the skin", "days"),
        quality=Outcome("Quality", "successes", good=True),
    ),
    legal=LEGAL,
)
def ink(dice: Dice, s: Ink) -> Outcomes:
    """How long does the artist work, and how well?"""
    ink_made, ink_days = s.mixing(dice)
    inking_days, quality = s.inking_if(dice, ink_made)
    return {
        "radicals": s.radicals(s.force),
        "ink_made": ink_made,
        "ink_days": ink_days,
        "area": s.skin_area(s.force),
        "inking_days": inking_days,
        "quality": quality,
        "legal": s.fits(s.force),
    }
