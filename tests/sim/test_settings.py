import numpy as np
import pytest

import oddsmith
from oddsmith import OddsmithError


def used(scenario, **settings):
    found = oddsmith.run(scenario, settings, trials=1).settings
    return found[next(iter(settings))]


@pytest.mark.parametrize("typed", ["1_000", "1e3", " 1000 ", "1 000", 1000.0, np.int64(1000)])
def test_numbers_as_people_type_them(typed):
    assert oddsmith.run("tattoo.drain", trials=typed).trials == 1000


@pytest.mark.parametrize(
    ("scenario", "name", "typed", "value"),
    [
        ("tattoo.drain", "drain_level", " m ", "M"),
        ("tattoo.drain", "drain_level", "serious", "S"),
        ("tattoo.drain", "essence", "15/4", 3.75),
        ("tattoo.drain", "essence", 5.2 + 0.2 + 0.2 + 0.2 + 0.2, 6),
        ("tattoo.drain", "drain_modifier", "\N{MINUS SIGN}1", -1),
        ("tattoo.drain", "spell", "Increase Reflexes +2", "increase_reflexes_2"),
        ("tattoo.drain", "die", "d8", "1..8"),
        ("tattoo.drain", "die", [1, 1, 2], "1+1+2"),
        ("penetration.spell", "subtract_level", "No", False),
        ("anchor.build", "runes", "Great Ward, repeater*2", "great_ward+repeater+repeater"),
    ],
)
def test_values_as_people_type_them(scenario, name, typed, value):
    assert used(scenario, **{name: typed}) == value


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"essence": "3,75"}, "essence.*comma"),
        ({"force": 0}, "force.*1 to 50"),
        ({"force": 2.5}, "whole number"),
        ({"force": float("nan")}, "not a number"),
        ({"force": True}, "not a number"),
        ({"force": "1e999"}, "digits"),
        ({"froce": 3}, "Did you mean 'force'"),
        ({"drain_level": "X"}, "L, M, S, D"),
        ({"drain_tn": "forse / 2"}, "Did you mean 'force'"),
        ({"drain_tn": "d6"}, "cannot roll dice"),
        ({"drain_tn": "1 / (force - 4)"}, "Drain TN.*division by zero"),
        ({"die": "3..3"}, "two different faces"),
    ],
)
def test_a_bad_value_is_named_with_its_cure(settings, message):
    with pytest.raises(OddsmithError, match=message):
        oddsmith.run("tattoo.drain", settings)


@pytest.mark.parametrize(
    ("name", "typed", "values"),
    [
        ("force", "1..3, 6", [1, 2, 3, 6]),
        ("force", "5..1:2", [5, 3, 1]),
        ("essence", "5.8..6", [5.8, 5.9, 6]),
        ("essence", "1..2 by 0.5", [1, 1.5, 2]),
        ("essence", np.arange(5.8, 6.05, 0.1), [5.8, 5.9, 6]),
        ("drain_level", None, ["L", "M", "S", "D"]),
        ("drain_tn", "max(force, {2..3})", ["max(force, 2)", "max(force, 3)"]),
    ],
)
def test_ranges(name, typed, values):
    assert list(oddsmith.sweep("tattoo.drain", {name: typed}, outcomes="boxes")[name]) == values


def test_a_named_spell_sets_its_drain_unless_that_is_given():
    armor = oddsmith.run("tattoo.quickening", {"spell": "armor"}, trials=1).settings
    assert (armor["spell_tn"], armor["drain_modifier"]) == (6, 2)
    assert used("tattoo.quickening", drain_modifier=0, spell="armor") == 0
