"""Generated rules: each kind of flaw is planted and found, and sound rules get no finding."""

import random

import pytest

import oddsmith

SEEDS = range(3)


def check(luck, bonus="skill", more=""):
    return f"""
        inputs.skill = {{ default = 4, range = "0..{luck.randint(9, 11)}", better = "higher" }}
        outcomes.hit.good = true
        steps.hit = "d20 + {bonus} >= {luck.randint(13, 16)}"
        {more}"""


def shop(luck, odd=1, size=7):
    """Damage rises by one a row, and the price with it, but for the fourth."""
    step = luck.choice([5, 10, 25])
    rows = "\n".join(
        f"item{n} = {{ damage = 'd6 + {n}', gold = {round(step * (n + 3) * odd ** (n == 3))} }}"
        for n in range(size)
    )
    return f"""
        picks.item = {{ from = "items" }}
        outcomes = {{ damage = {{ good = true }}, gold = {{ cost = true }} }}
        steps = {{ damage = "item.damage", gold = "item.gold" }}
        [catalogue.items]
        {rows}"""


def contest(luck, edge):
    rows = "\n".join(f"class{n} = {{ might = {5 + edge * (n == 2)} }}" for n in range(4))
    sides = luck.choice([10, 12])
    return f"""
        picks.hero = {{ from = "classes" }}
        inputs.rival = {{ from = "classes" }}
        outcomes.won.good = true
        steps.won = "2 * (d{sides} + hero.might) + d2 > 2 * (d{sides} + rival.might) + 1.5"
        [catalogue.classes]
        {rows}"""


def power_attack(luck, gain):
    return f"""
        picks.power = {{ default = 0, range = "0..4" }}
        inputs.armor = {{ default = 12, range = "8..16" }}
        knobs.gain = {gain}
        outcomes.damage.good = true
        steps.damage = "(d8 + {luck.randint(3, 5)} + gain * power) * (d20 + 4 - power >= armor)" """


def growth(formula):
    return f"""
        inputs.level = {{ default = 3, range = "1..9" }}
        outcomes.damage.good = true
        steps.damage = "d6 + {formula}" """


FLAWS = {
    "cliff": lambda luck: check(luck, f"skill + 5 * (skill >= {luck.randint(3, 6)})"),
    "reversal": lambda luck: check(luck, f"skill - 3 * (skill >= {luck.randint(3, 6)})"),
    "flat spot": lambda luck: check(luck, "min(skill, 3) + max(skill - 6, 0)"),
    "runaway": lambda luck: growth(f"{luck.randint(2, 3)} ** level"),
    "wall": lambda luck: (
        f"""
        inputs.armor = {{ default = 3, range = "0..{luck.randint(13, 15)}" }}
        outcomes.hit.good = true
        steps.hit = "2d4 + 1 > armor" """
    ),
    "bargain": lambda luck: shop(luck, 0.3),
    "rip-off": lambda luck: shop(luck, 3),
    "lopsided": lambda luck: contest(luck, luck.choice([3, -3])),
    "trap": lambda luck: power_attack(luck, 0),
    "loophole": lambda luck: (
        f"""
        inputs.level = {{ default = 3, range = "1..{luck.randint(5, 9)}" }}
        readings.rounds_down = false
        outcomes.mana.cost = true
        steps.mana = "floor(level / 2) if rounds_down else ceil(level / 2)" """
    ),
    "backfire": lambda luck: (
        f"""
        inputs.level = {{ default = 3, range = "1..8" }}
        readings.must_use = false
        outcomes.boost.good = true
        steps.net = "level - {luck.randint(2, 4)}"
        steps.boost = "net if must_use else max(net, 0)" """
    ),
    "nearly free": lambda luck: (
        f"""
        picks.rank = {{ default = 1, range = "1..4" }}
        outcomes = {{ armor = {{ good = true }}, gold = {{ cost = true }} }}
        steps = {{ armor = "2 * rank", gold = "{luck.randint(30, 40)} + rank" }}"""
    ),
    "dominated": lambda luck: (
        f"""
        picks.stance = ["high", "low"]
        outcomes.hit.good = true
        steps.hit = "d20 + 2 * (stance == 'high') >= {luck.randint(9, 14)}" """
    ),
}
SOUND = {
    "a check": check,
    "halved, rounding down": lambda luck: check(luck, "floor(skill / 2)"),
    "thirds, rounding up": lambda luck: check(luck, "ceil(skill / 3)"),
    "with a difficulty": lambda luck: check(
        luck, "skill - hard", "inputs.hard = { default = 0, range = '-4..4' }"
    ),
    "a pool": lambda luck: (
        f"""
        inputs.dice = {{ default = 4, range = "1..10", better = "higher" }}
        outcomes.hits.good = true
        steps.hits = "count(roll(dice, 10) >= {luck.randint(6, 8)})" """
    ),
    "a bell curve": lambda luck: (
        f"""
        inputs.stat = {{ default = 1, range = "-1..3", better = "higher" }}
        outcomes.hit.good = true
        steps.hit = "2d6 + stat >= {luck.randint(7, 9)}" """
    ),
    "steady growth": lambda luck: growth(f"{luck.randint(1, 4)} * level"),
    "squares": lambda luck: growth("level * level"),
    "a fair list": shop,
    "an even contest": lambda luck: contest(luck, 0),
    "a real trade": lambda luck: power_attack(luck, 1),
}


@pytest.fixture
def rule(rules_file):
    return lambda body: rules_file(f"[scenario.rule]\n{body}")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", FLAWS)
def test_a_planted_flaw_is_found_first(rule, kind, seed):
    found = oddsmith.findings(rules=rule(FLAWS[kind](random.Random(seed))), fixes=0)
    assert list(found["kind"][:1]) == [kind]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_rule_has_no_finding(rule, name, seed):
    assert list(oddsmith.findings(rules=rule(SOUND[name](random.Random(seed))))["finding"]) == []


@pytest.mark.parametrize("name", ["a check", "a fair list", "an even contest", "a real trade"])
def test_luck_alone_makes_no_finding(rule, name):
    path = rule(SOUND[name](random.Random(0)))
    for seed in SEEDS:
        assert list(oddsmith.findings(rules=path, trials=600, seed=seed)["finding"]) == []


@pytest.mark.parametrize("kind", sorted(FLAWS.keys() - {"wall", "nearly free"}))
def test_a_planted_flaw_has_a_fix_that_takes_it_away(rule, kind):
    path = rule(FLAWS[kind](random.Random(0)))
    row = oddsmith.findings(rules=path, fixes=1).iloc[0]
    assert 1 <= len(row["fix"] or ()) <= 2, row["advice"]
    after = oddsmith.findings("rule", row["fix"], rules=path, fixes=0)
    assert kind not in set(after["kind"])
    assert (after["size"] < row["size"]).all()


def test_a_flaw_that_needs_a_second_input_is_found(rule):
    more = "inputs.rage = { default = 0, range = '0..6' }"
    body = check(random.Random(0), "skill - 4 * (skill >= 5 and rage == 4)", more)
    found = oddsmith.findings(rules=rule(body), fixes=0).set_index("kind")
    assert found["finding"]["reversal"].startswith("With rage 4, a better character does worse")


def test_a_flaw_that_needs_another_reading_is_found_until_that_is_settled(rule):
    body = check(random.Random(0), "skill - 4 * (skill >= 5 and strict)", "readings.strict = false")
    (row,) = oddsmith.findings(rules=rule(body)).to_dict("records")
    assert row["finding"].startswith("If “Strict” is read as “yes”, a better character")
    assert row["fix"] == {"strict": False}
    assert oddsmith.findings(rules=rule(body + "\n[rule]\nstrict = false")).empty


def test_a_fix_lowers_a_cliff_and_does_not_push_it_to_the_end(rule):
    body = """
        inputs.level = { default = 5, range = "1..12", better = "higher" }
        knobs.veteran = 9
        outcomes.hp.good = true
        steps.hp = "d6 + level + (veteran if level >= {})" """
    for edge in (8, 12):
        text = body.replace(">= {})", f">= {edge} else 0)")
        (row,) = oddsmith.findings(rules=(path := rule(text))).to_dict("records")
        assert oddsmith.sweep("rule", "level", row["fix"], rules=path)["mean"].diff().max() <= 7


def test_no_fix_takes_away_the_dice_or_deepens_a_wall(rule):
    path = rule("""
        inputs.dice = { default = 5, range = "1..10", better = "higher" }
        knobs.tn = 7
        outcomes = { passes = { good = true }, botch = { good = false } }
        steps.pool = "roll(dice, 10)"
        steps.passes = "count(pool >= tn) >= 2"
        steps.botch = "count(pool == 1) >= 2" """)
    for row in oddsmith.findings(rules=path).dropna(subset="fix").itertuples():
        after = oddsmith.sweep("rule", "dice", row.fix, rules=path).groupby("outcome")["mean"]
        assert after.max().min() > 0
        assert row.kind != "wall" or after.min()["passes"] > 0.025


def test_pushing_ones_luck_too_far_is_a_trap_and_its_peak_is_no_flat_spot(rule):
    path = rule("""
        picks.dice = { default = 3, range = "1..10" }
        outcomes = { loot = { good = true }, bust = { good = false } }
        steps.pool = "roll(dice, 6)"
        steps.bust = "count(pool == 1) > 0"
        steps.loot = "0 if bust else sum(pool)" """)
    (text,) = oddsmith.findings(rules=path, fixes=0)["finding"]
    assert text.startswith("Raising dice past 5 gains nothing")
