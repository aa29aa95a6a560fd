"""A claim covers what was tried, and what cannot be played is told of."""

import random

import pytest
from pypdf import PdfReader

import oddsmith

NERF = """
    [scenario.blow]
    picks.weapon = ["sword", "mace"]
    inputs.armor = ["none", "plate"]
    knobs.pierce = 2
    outcomes = ["damage"]
    steps.damage = "max(d8 - (4 - pierce * (weapon == 'mace')) * (armor == 'plate'), 0)"
"""


def test_a_change_that_needs_two_inputs_is_found(rules_file):
    found = oddsmith.compare(rules_file(NERF + "[blow]\npierce = 0"))
    (row,) = found.differences.to_dict("records")
    assert (row["before"], row["after"]) == pytest.approx((2.625, 1.25))
    assert row["who"] == "With armor “plate” and weapon “mace”"


def test_no_change_says_what_was_covered(cli, rules_file):
    said = cli("compare", rules_file(NERF + "[blow]\npierce = 0"), "--set", "armor=none").out
    assert "No outcome changes" in said
    assert "both values of weapon, with armor “none”" in said


@pytest.mark.parametrize("seed", range(6))
def test_a_change_in_one_corner_of_too_many_cases_is_found(rules_file, seed):
    rng, names = random.Random(seed), [f"stat_{letter}" for letter in "abcdefgh"]
    corner = " and ".join(f"{n} {rng.choice(['>= 18', '<= 2'])}" for n in rng.sample(names, 3))
    inputs = "\n".join(f'inputs.{name} = {{ default = 10, range = "1..20" }}' for name in names)
    found = oddsmith.compare(
        rules_file(f"""
        [scenario.wide]
        {inputs}
        knobs.boon = 0
        outcomes = ["total"]
        steps.total = "d6 + boon * ({corner}) * ({" + ".join(names)})"
        [wide]
        boon = 1""")
    )
    assert not found.coverage["whole"][0]
    assert found.differences["change"].max() >= 0.8 * (160 - 18 * corner.count("<="))


def claims(rules_file, body, kind="dominated"):
    found = oddsmith.findings("mine", rules=rules_file(f"[scenario.mine]\n{body}"), fixes=0)
    return list(found["finding"][found["kind"] == kind])


@pytest.mark.parametrize(
    "body",
    [
        """picks.unit = ["rock", "paper", "scissors"]
        inputs.foe = ["rock", "paper", "scissors"]
        tables.n = { rock = 0, paper = 1, scissors = 2 }
        steps.win = "d10 <= 2 + 3 * ((n[unit] - n[foe] + 1) % 3)"
        outcomes.win.good = true""",
        """picks.weapon = ["sword", "pick"]
        inputs.armor = { default = 0, range = "0..4" }
        steps.damage = "max(d8 - armor, 0) if weapon == 'sword' else d6"
        outcomes.damage.good = true""",
        """picks = { weapon = ["sword", "knife"], sneak = false }
        inputs = { a = 5, b = 5, c = 5, e = 5, f = 5, g = 5, h = 5 }
        steps.damage = "d8 if weapon == 'sword' else d4 + sneak * max(a+b+c+e+f+g+h - 70, 0)"
        steps.noise = "not sneak"
        outcomes = { damage.good = true, noise.good = true }""",
    ],
)
def test_an_option_that_wins_somewhere_is_not_dominated(rules_file, body):
    assert claims(rules_file, body) == []


def test_the_closest_case_is_the_closest(rules_file):
    body = """picks.weapon = ["axe", "shortsword", "longsword"]
        inputs.armor = { default = 0, range = "0..3" }
        tables = { gold = { axe = 10, shortsword = 10, longsword = 15 } }
        steps.damage = "max((d6 if weapon == 'shortsword' else d8) - armor, 0)"
        steps.price = "gold[weapon]"
        outcomes = { damage.good = true, price = { cost = true, unit = "gold" } }"""
    longsword, shortsword = sorted(claims(rules_file, body))
    assert "10 gold against 15 at the closest" in longsword
    assert (
        "1.875 against 1 at the closest. That covers all 4 values of armor from 0 to 3"
        in shortsword
    )


def test_a_reversal_that_the_defaults_hide_is_found(rules_file):
    body = """inputs.size = { default = 8, range = "4..12:2", better = "higher" }
        inputs.target = { default = 3, range = "3..6" }
        steps.success = "d(size)! >= target"
        outcomes.success.good = true"""
    (text,) = claims(rules_file, body, "reversal")
    assert text.startswith("With target 6, a better character does worse")


def test_what_cannot_be_played_is_told_of_everywhere(cli, rules_file):
    rules = rules_file("""
        [scenario.f]
        inputs.dice = { default = 5, range = "1..12" }
        knobs.needed = 2
        outcomes = ["win", "cost"]
        tables.price = { "0..3" = 1, "4..5" = 2 }
        steps = { hits = "count((dice)d6 >= 5)", win = "hits >= needed", cost = "price[hits]" }
        [f]
        needed = 3""")
    tuned = cli("tune", "f", "--rules", rules, "--vary", "dice", "--target", "win>=70%").out
    assert "7 cases cannot be played. At dice=6" in tuned
    for line in (["findings", "f"], ["rank", "f"], ["compare"]):
        said = cli(*line, "--rules", rules)
        assert "price has no row" in said.out + said.err
    assert cli("report", "f", "--rules", rules, "--trials", 1000).code == 0
    pages = [page.extract_text() for page in PdfReader("report.pdf").pages]
    assert "cannot be played" in pages[0]
    assert "7 points cannot be played" in " ".join(" ".join(pages).split())
