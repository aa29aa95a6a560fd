"""Tattoo magic, a house rule for Shadowrun's 3rd edition."""

from oddsmith.sim.model.ruleset import RuleSet, shipped_contents, with_examples
from oddsmith.sim.rules.tattoo import (
    best_play,
    book,
    campaign,
    casting,
    creation,
    ink,
    mending,
    prices,
    spell,
    threats,
)

RULES = RuleSet(
    "tattoo",
    "Tattoo magic",
    with_examples(
        __name__,
        *(casting.quickening, spell.drain, casting.casting, ink.ink),
        *(creation.creation, creation.until_bound, best_play.best_play),
        *(prices.price, mending.upgrade, mending.repair, prices.skin),
        *(threats.dispelling, threats.ward, threats.damage, threats.wound),
        *(campaign.campaign, book.book),
    ),
    credit="Rules and figures from “House Rules - Tattooing Magic”, a fan wiki page for "
    "Shadowrun's 3rd edition (CC BY-SA 3.0).",
    base="shadowrun",
    book=book.BOOK,
    contents=shipped_contents(__name__),
    retries=[
        campaign.campaign.name,
        book.book.name,
        creation.until_bound.name,
        best_play.best_play.name,
    ],
)
