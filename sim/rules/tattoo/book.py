"""The book's Quickening and Tattoo Magic, which the house rule replaces."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import maximum, minimum, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, cost, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, Switch, Whole, assumption, pick
from oddsmith.sim.rules.shadowrun import Botches, level_of, pool
from oddsmith.sim.rules.tattoo.casting import (
    BOUND,
    CASTER_DICE,
    CASTER_HARM,
    EFFECT,
    SPELL_TN,
    TwoDrains,
)
from oddsmith.sim.rules.tattoo.prices import KARMA

# The book's Tattoo Magic, as changes to the house rule's knobs.
BOOK = {
    "binding_karma": "force",
    "extra_force_karma": "extra",
    "extra_force_allowed": "extra <= force",
    "dispel_force": "2 * (force + extra)",
    "force_against_wards": "force + extra",
    "orichalcum_discount": 0,
    "essence_penalty": "0",
    "quality_counts": False,
    "failed_inking": 2,
    "activation_drains": False,
    "damage_when": "false",
}


class BookQuickening(TwoDrains, Botches):
    spell_tn = SPELL_TN
    caster_dice = CASTER_DICE
    quickening_dice = pool("Caster's Sorcery plus grade", 8)
    extra_karma = pick(Whole("Karma paid beyond Force, up to Force", 0, 0, 50, usual=(0, 6)))
    tattooed = Switch("Tattoo Magic, not plain Quickening", True)
    quickening_turns = assumption(
        Rule("Base turns to quicken, by drain level from 1 to 4", "5 * level", ("level",))
    )
    tattoo_multiplier = assumption(Whole("Force against dispelling per karma, tattooed", 2, 1, 5))


@scenario(
    "tattoo.book",
    bound=BOUND,
    **only_if(
        "bound",
        "once bound",
        effect=EFFECT,
        effective_force=Outcome("Force against dispelling", good=True),
        karma=KARMA,
        turns=cost("Time to quicken", "turns"),
    ),
    **CASTER_HARM,
)
def book(dice: Dice, s: BookQuickening) -> Outcomes:
    """What do the book's own Quickening and Tattoo Magic give?"""
    effect = s.successes(dice, "Casting test", s.caster_dice, s.spell_tn)
    with dice.during("", when=effect >= 1):
        speed, botch = s.test(dice, "Quickening test", s.quickening_dice, s.caster_dice)
    bound = (effect >= 1) & ~botch
    base = s.quickening_turns(level_of(s.drain_level))
    karma = s.force + minimum(s.extra_karma, s.force)
    return {
        "bound": bound,
        "effect": effect,
        "effective_force": karma * (s.tattoo_multiplier if s.tattooed else 1),
        **s.caster_harm(dice, 0, s.force),
        "karma": karma,
        "turns": where(speed == 0, 2 * base, maximum(base // maximum(speed, 1), 1)),
    }
