import operator

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddsmith
from oddsmith import OddsmithError, TooLargeError
from tests.helpers import assert_same_odds, assert_sampled_from, odds_of

d = icepool.d
LEAVES = [
    ("3", icepool.Die([3])),
    ("d4", d(4)),
    ("2D6", 2 @ d(6)),
    ("3d4kh2", d(4).highest(3, 2)),
    ("2d8kl1", d(8).lowest(2, 1)),
    ("4dF", 4 @ icepool.Die([-1, 0, 1])),
    ("count(4d10 >= 7)", 4 @ (d(10) >= 7)),
    ("count(3d6 < d4)", d(4).map(lambda goal: 3 @ (d(6) < goal))),
    ("(d3)d4", d(3) @ d(4)),
    ("2d(d3)", d(3).map(lambda sides: 2 @ d(sides))),
    ("roll(2, [0, 0, 5])", 2 @ icepool.Die([0, 0, 5])),
    ("roll(2, d3 + 1)", 2 @ (d(3) + 1)),
    ("roll(3, 2d3kh1, highest=2)", d(3).highest(2, 1).highest(3, 2)),
    ("lowest(d4, 2d3, d6)", icepool.lowest(d(4), 2 @ d(3), d(6))),
    ("highest(3d4)", d(4).highest(3, 1)),
    ("lowest(4d3, keep=d2)", d(2).map(lambda keep: d(3).lowest(4, keep))),
    ("roll(2, die(1..4, reroll=[1, 2]))", 2 @ d(4).reroll([1, 2], depth=1)),
    ("count(roll(3, die(1..6, reroll=1)) >= 4)", 3 @ (d(6).reroll([1], depth=1) >= 4)),
    ("successes(3, 4, die=die(1..6, reroll=1))", 3 @ (d(6).reroll([1], depth=1) >= 4)),
    ("min(d4!, 9)", d(4).explode(depth=3).clip(None, 9)),
]
JOINS = [
    ("({} + {})", operator.add),
    ("({} - {})", operator.sub),
    ("({} * {})", operator.mul),
    ("max({}, {})", max),
    ("({} >= {})", operator.ge),
    ("floor({} / (abs({}) + 1))", lambda a, b: a // (abs(b) + 1)),
    ("({} % 3 + ceil({} / 2))", lambda a, b: a % 3 - (-b // 2)),
    ("({} if {} > 2 else 0)", lambda a, b: a if b > 2 else 0),
    ("({} in [1, 3] or not {})", lambda a, b: a in (1, 3) or not b),
]


def joined(join, left, right):
    die = icepool.map(lambda a, b: int(join[1](a, b)), left[1], right[1])
    return join[0].format(left[0], right[0]), die


FORMULAS = st.recursive(
    st.sampled_from(LEAVES), lambda s: st.builds(joined, st.sampled_from(JOINS), s, s), max_leaves=4
)


@settings(max_examples=150)
@given(FORMULAS)
def test_generated_formulas_agree_with_icepool(formula):
    text, die = formula
    assert_same_odds(oddsmith.odds(text).distribution(), odds_of(die))
    assert_sampled_from(oddsmith.odds(text, trials=20_000).distribution(), odds_of(die), 20_000)


def stressed(join, left, right):
    return join[0].format(left, right)


@settings(max_examples=120)
@given(
    st.recursive(
        st.sampled_from(["stress_die()", "first", "second", "d6", "7", "(first == 1)"]),
        lambda s: st.builds(stressed, st.sampled_from([*JOINS, ("({} < {})",)]), s, s),
        max_leaves=4,
    ).filter(lambda text: text.count("stress_die") < 2)
)
def test_sampled_stress_dice_agree_with_exact_ones(rules_file, text):
    steps = f'first = "stress_die()", second = "9 - stress_die()", value = "{text}"'
    rules = rules_file(f'[scenario.storm]\noutcomes = ["value"]\nsteps = {{ {steps} }}')
    exact = dict(oddsmith.run("storm", rules=rules, exact=True).distribution())
    sampled = oddsmith.run("storm", rules=rules, trials=20_001).distribution()
    assert_sampled_from(sampled, exact, 20_001)


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("d6 if stress_die() == 1 else d20 + d20", 21),
        ("(1 + (stress_die() != 1))d6", 7),
        ("stress_die() == 1 or stress_die() == 11", 0),
        ("d4 if -stress_die() < (stress_die() == 1) + 1 else d20", 2.5),
    ],
)
def test_a_result_that_a_stress_die_never_shows(formula, mean):
    assert oddsmith.odds(formula, trials=10**6).mean() == pytest.approx(mean, abs=0.04)


WORDS = """0 1 7 2.5 1e9 x d( d6 2d6kh1 d0 3d! d% 0..7 ( ( ) ) [ ] , . = == >= + - * / // % **
    ! if else and or not in min( floor( roll( count( die( successes( stress_die() again= tn=
    'a' true tattoo.drain( .boxes force= lambda __import__ : { ;""".split()  # noqa: SIM905


@settings(max_examples=1500)
@given(st.text(max_size=20) | st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join))
def test_any_text_gives_a_result_or_a_clear_error(text):
    try:
        result = oddsmith.odds(text)
    except OddsmithError:
        return
    assert result.distribution().sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("0.1 + 0.2 == 0.3", 1),
        ("round(2.5) + round(3.5)", 7),
        ("2 * (1 + 1)d6", 14),
        ("2 \N{MULTIPLICATION SIGN} 3^2", 18),
        ("floor(49 ** 0.5)", 7),
        ("2 ** d2", 3),
        ("d6!=6", 5 / 6),
        ("d6!>=7", 1 / 6),
        ("3 <= d6 < 5", 1 / 3),
        ("d20 in 18..20", 0.15),
        ("d20 in [1..5, 20]", 0.3),
        ("2d(max(2, 3) + 1)kh1", 50 / 16),
        ("d(d2)", 1.25),
        ("7%4 + 7 % 4", 6),
        ("1 / 0 if d6 > 6 else 1", 1),
        ("d1 > 0 or 1 / 0", 1),
        ("tattoo.drain(force=3 + d2).wounded", 0.171875),
        ("tattoo.drain(drain_level='L', bonus_dice=0).boxes", 6 / 32),
    ],
)
def test_the_language(text, mean):
    assert oddsmith.odds(text).mean() == pytest.approx(mean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("2d6 +", "missing value"),
        ("(2d6", "brackets"),
        ("2d6 = 7", "=="),
        ("3,75", "comma"),
        ("d100 <= 50% + 10", "leave out the %"),
        ("2d6 in [7-9]", "two dots"),
        ("d20 == 19 or 20", "whole tests"),
        ("level d6", r"\(level\)d6"),
        ("die(1..n)", "plain numbers"),
        ("max(3d6)", "write highest"),
        ("2d6r1", "reroll=1"),
        ("d(d4 + 1)!", "a roll cannot decide"),
        ("2(3)", r"write \*"),
        ("flor(2.5)", "Did you mean 'floor'"),
        ("successes(6, target=4)", "option of successes"),
        ("successes(6)", "tn"),
        ("6 / (d6 - 1)", "division by zero"),
        ("roll(d6 / 2, 6)", "fraction"),
        ("roll(d6 - 2, 6)", "less than 0"),
        ("d1!", "never stops"),
        ("die(0..7) + 1", "not a number until it is rolled"),
        ("tattoo.drain()", "pick one outcome"),
        ("tattoo.drain(force=d6 - 1).boxes", "force can fall outside"),
        ("__import__('os')", "unknown function"),
        ("(d6).__class__", "or a scenario's result"),
    ],
)
def test_a_broken_formula_names_its_cause(text, message):
    with pytest.raises(OddsmithError, match=message):
        oddsmith.odds(text)


def test_a_rare_division_by_zero_is_found_even_when_sampling():
    with pytest.raises(OddsmithError, match="division by zero"):
        oddsmith.odds("1 / (20d6 - 20)", trials=100)


@pytest.mark.parametrize(
    "text",
    [
        *("9**9**9", "1e99", "1001d6", "1000d10000", "900d100kh500", "d6 ** stress_die()"),
        *("1 + " * 300 + "1", "-" * 500 + "1", "(" * 400 + "1" + ")" * 400),
        *("successes(sum(d900), tn=d900)", "(d88)d1000"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_past_a_limit_is_refused(text):
    with pytest.raises((TooLargeError, OddsmithError), match=r"digits|at most|more than|over"):
        oddsmith.odds(text)
