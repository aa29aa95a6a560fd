"""Penetration, a house rule for Ars Magica's 4th edition."""

from oddsmith.sim.model.ruleset import RuleSet, shipped_contents, with_examples
from oddsmith.sim.rules.penetration import boosts, items, spells

RULES = RuleSet(
    "penetration",
    "Penetration",
    with_examples(
        __name__,
        *(spells.spell, spells.spontaneous, items.device, items.budget, items.potion),
        *(boosts.parma, boosts.certamen),
    ),
    credit="Rules and figures from “House Rules - Penetration”, a fan page for Ars Magica's "
    "4th edition.",
    book={"subtract_level": False, "boosts_allowed": False},
    contents=shipped_contents(__name__),
)
