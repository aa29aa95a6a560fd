"""Rolls as they are pasted from other tools."""

import re

import pytest
from icepool import d6, d8, d10, d20, highest, lowest

import oddsmith
from oddsmith import OddsmithError
from tests.helpers import assert_same_odds, odds_of

ONCE = {"depth": 1}
DEEP = {"depth": 16}


def odds(formula):
    found = oddsmith.odds(formula, exact=True)
    return found.distribution(found.summary().index[0])


@pytest.mark.parametrize(
    ("pasted", "die"),
    [
        ("4d6dl1", d6.highest(4, 3)),
        ("4D6dh1", d6.lowest(4, 3)),
        ("4d6pl2", d6.highest(4, 2)),
        ("2d6ro1", 2 @ d6.reroll([1], **ONCE)),
        ("2d6r<=2", 2 @ d6.reroll([1, 2], **ONCE)),
        ("2d6rr<3", 2 @ d6.reroll([1, 2], depth="inf")),
        ("4d6ro1kh3", d6.reroll([1], **ONCE).highest(4, 3)),
        ("2d6mi3", 2 @ highest(d6, 3)),
        ("2d6max4", 2 @ lowest(d6, 4)),
        ("2d6!!", 2 @ d6.explode(**DEEP)),
        ("2d6x", 2 @ d6.explode(**DEEP)),
        ("2d6xo", 2 @ d6.explode(**ONCE)),
        ("1d8e8", d8.explode(**DEEP)),
        ("1d10x>=9", d10.explode([9, 10], **DEEP)),
        ("5d10cs>=7", 5 @ (d10 >= 7)),
        ("{d8, d6}kh", highest(d8, d6)),
        ("{1d20+5, 1d20+3}kl", lowest(d20 + 5, d20 + 3)),
        ("/r 1d8[fire] + 2", d8 + 2),
        ("[[1d20+5]]", d20 + 5),
    ],
)
def test_a_pasted_roll(pasted, die):
    assert_same_odds(odds(pasted), odds_of(die))


@pytest.mark.parametrize(
    ("pasted", "readings"),
    [
        ("2d6ro<2", [2 @ d6.reroll([1, 2], **ONCE), 2 @ d6.reroll([1], **ONCE)]),
        ("2d6r1", [2 @ d6.reroll([1], **ONCE), 2 @ d6.reroll([1], depth="inf")]),
        ("5d10cs>7", [5 @ (d10 > 7), 5 @ d10]),
        ("output 3d6", [3 @ d6]),
        ("output [highest 3 of 4d6]", [d6.highest(4, 3)]),
        ("[count {5, 6} in 4d6]", [4 @ (d6 >= 5)]),
        ("2@3d6", [d6.middle(3)]),
    ],
)
def test_a_refusal_spells_each_reading(pasted, readings):
    with pytest.raises(OddsmithError) as refusal:
        odds(pasted)
    spellings = re.findall(r"[Ww]rite (.*?)(?:\. |$)", str(refusal.value))
    for spelling, die in zip(spellings, readings, strict=True):
        assert_same_odds(odds(spelling), odds_of(die))
