"""What a player would type gives what they mean, or a refusal that names both readings."""

import pytest

import oddsmith
from oddsmith import OddsmithError
from tests.helpers import exact

NAMED = """
    inputs.bonus = 1
    steps.weapon = "d8"
    steps.blow = "weapon + bonus"
    steps.pool = "6d6"
    steps.other = "d20 + 0"
    steps.hits = "count(2d2 == 2)"
    steps.crit = "d2 == 2"
"""


@pytest.fixture
def mean_of(rules_file):
    def mean(formula, more=""):
        text = f'[scenario.mine]\noutcomes = ["x"]\n{NAMED}steps.x = "{formula}"\n{more}'
        rules = rules_file(text)
        assert len(oddsmith.explain("mine", rules=rules))
        return exact("mine", "x", rules)

    return mean


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("highest(d20, d20)", 13.825),
        ("lowest(d20, d20)", 7.175),
        ("highest(other, d20)", 13.825),
        ("highest(d20 + 5, d20 + 5)", 18.825),
        ("highest(d8!, d6!) >= 4", 0.8125),
        ("highest(d2, d2, d2, keep=2)", 27 / 8),
        ("highest(3d1, hits)", 1),
        ("roll(2, weapon)", 9),
        ("roll(2, d6 + 1)", 9),
        ("roll(2, blow)", 11),
        ("roll(2, weapon) == 2", 1 / 64),
        ("roll(2, d8 if crit else d6)", 8),
        ("roll(2, 8 if crit else 6)", 8),
        ("roll(2, d6 + sum(weapon)) % 2 + (roll(2, d1 + sum(weapon)) % 2)", 0.5),
        ("roll(hits, d2 + crit, highest=1)", 0.5 * 2 + 0.25 * 2.25),
        ("count(roll(3, blow) >= 6)", 1.5),
        ("count(weapon >= 5)", 0.5),
        ("2d(sum(weapon))", 5.5),
        ("successes(sum(pool), 4)", 10.5),
        ("successes(hits, 4)", 0.5),
        ("count(5d10 >= 8, again=10)", 5 / 3),
        ("count(5d10!! >= 8)", 1.5),
        ("count(6d6! >= 8)", 5 / 6),
        ("3d6! > 4", 1 - 4 / 216),
        ("roll(1, die(1..10, again=10, reroll_first=1))", 5.95 + 0.11 * 55 / 9),
        ("successes(1, 12, die=die(1..10, again=10, reroll_first=1))", 0.11 * 0.9),
        ("successes(3, 1, die=die(0, 1, 2))", 2),
        ("successes(6, 10, die=d8)", 6 * 7 / 64),
        ("shadowrun.test(dice=6, tn=10, die='d8').successes", 6 * 7 / 64),
    ],
)
def test_what_a_player_means(mean_of, formula, mean):
    assert mean_of(formula) == pytest.approx(mean)


@pytest.mark.parametrize(
    ("formula", "one", "other"),
    [
        ("successes(pool, 4)", "count(pool >= 4)", "successes(sum(pool), 4)"),
        ("successes(pool + 2, 4)", "successes(6, 4)", "sum(pool + 2)"),
        ("successes(6, d10)", "die=d10", "tn=d10"),
        ("successes(6, 4, d8)", "die=d8", "rerolls=d8"),
        ("3d6!>4", "(3d6!) > 4", "again=4..6"),
        ("4d6k>2", "4d6kh1 > 2", "keep only the dice that pass"),
        ("count(5d10!>=8)", "(5d10!) >= 8", "count(5d10 >= 8, again=10)"),
        ("count(5d10! >= 8)", "5d10!!", "count(5d10 >= 8, again=10)"),
        ("highest(4d6, d4)", "max(4d6, d4)", "keep=d4"),
        ("highest(d20, 10)", "max(d20, 10)", "keep=10"),
        ("lowest(3d6, 10)", "min(3d6, 10)", "keep=10"),
        ("roll(2d6, 3)", "roll(3, 2d6)", "(2d6)d3"),
        ("roll(weapon, 2)", "roll(2, weapon)", "(weapon)d2"),
        ("roll(d20, d20, highest=1)", "highest(d20, d20)", "roll(sum(d20), d20)"),
        ("2d(weapon)", "roll(2, weapon)", "d(sum(weapon))"),
        ("roll(2, d6 + weapon)", "anew", "sum(weapon)"),
        ("roll(1, die([0, 0], [1, 0], [1, 1]))", "a face is one number", "lists"),
    ],
)
def test_two_readings_are_both_named(mean_of, formula, one, other):
    with pytest.raises(OddsmithError) as refusal:
        mean_of(formula)
    assert one in str(refusal.value)
    assert other in str(refusal.value)


def test_a_whole_roll_as_a_die_can_be_swept(rules_file):
    rules = rules_file(f'[scenario.mine]\noutcomes = ["x"]\n{NAMED}steps.x = "roll(2, blow)"')
    assert list(oddsmith.sweep("mine", {"bonus": "0..2"}, rules=rules)["mean"]) == pytest.approx(
        [9, 11, 13]
    )


@pytest.mark.parametrize(
    ("change", "mean"), [("rule_of_six = false", 0), ("die = 'd8'", 0.75), ("lowest_tn = 9", 2 / 3)]
)
def test_successes_follows_the_files_shadowrun_rules(mean_of, change, mean):
    assert mean_of("successes(6, tn=8)", f"[shadowrun]\n{change}") == pytest.approx(mean)


DUEL = """
    [scenario.duel]
    outcomes = ["won"]
    steps.won = "health <= 0"
    [scenario.duel.rounds]
    count = 4
    start.health = 12
"""


@pytest.mark.parametrize(
    ("lines", "meant"),
    [
        ('each.helth = "health - d6"', "health"),
        ('each.haelht = "health - d6"', "health"),
        ('each = { health = "health - d6", until = "health <= 0" }', "until"),
        ('each = { health = "health - d6", untill = "health <= 0" }', "until"),
        ('each.health = "health - d6"\nstart.heath = 3', "health"),
    ],
)
def test_a_name_that_nothing_reads_is_refused_with_its_near_match(rules_file, lines, meant):
    with pytest.raises(OddsmithError, match=f"nothing reads .* Did you mean '{meant}'"):
        oddsmith.run("duel", rules=rules_file(DUEL + lines))


def test_a_spare_name_that_is_no_slip_is_kept(rules_file):
    lines = 'each = { health = "health - blow_1", blow_1 = "d6", blow_2 = "d8", story = "d4" }'
    assert exact("duel", "won", rules_file(DUEL + lines)) == pytest.approx(986 / 1296)
