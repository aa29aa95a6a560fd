"""Astral forms, a house rule for Shadowrun of the 2nd-edition era."""

from oddsmith.sim.model.ruleset import RuleSet, shipped_contents, with_examples
from oddsmith.sim.rules.astral import (
    best_play,
    conflicts,
    creation,
    forms,
    loadout,
    overstress,
    quest,
)

RULES = RuleSet(
    "astral",
    "Astral forms",
    with_examples(
        __name__,
        *(overstress.overstress, overstress.first_overload),
        *(forms.form, forms.new_form, loadout.loadout, quest.quest),
        *(creation.creation, creation.until_created, best_play.best_play),
        *(conflicts.implants, conflicts.masking, conflicts.attack, conflicts.vehicle),
    ),
    credit="Rules and figures from “Astral Forms”, a Shadowrun mailing-list post by Barbie, "
    "20 November 1998.",
    base="shadowrun",
    contents=shipped_contents(__name__),
    retries=[creation.until_created.name, best_play.best_play.name],
)
