"""Spell anchors, a house rule for Stars Without Number."""

from oddsmith.sim.model.ruleset import RuleSet, shipped_contents, with_examples
from oddsmith.sim.rules.anchor import builds, career, contests

RULES = RuleSet(
    "anchor",
    "Spell anchors",
    with_examples(
        __name__,
        *(contests.dismantle, contests.until_dismantled, contests.dispel),
        *(contests.ward, contests.exert),
        *(builds.build, builds.rune, builds.pausing, career.career),
    ),
    credit="Rules and figures from “Stars Without Number: Making Know Magic Less of a Ribbon "
    "Skill”, a blog post of 20 November 2020.",
    contents=shipped_contents(__name__),
    retries=[contests.until_dismantled.name],
)
