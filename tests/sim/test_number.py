import math
import operator
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddsmith
from oddsmith import Outcome, Settings, ceil, floor, maximum, minimum, where
from oddsmith.sim.graph.number import number
from tests.helpers import assert_same_odds, assert_sampled_from

# Each operation as a rule writes it, and in plain Python.
OPERATIONS = [
    *((op, op) for op in (operator.add, operator.sub, operator.mul, operator.truediv)),
    *((op, op) for op in (operator.floordiv, operator.mod, operator.lt, operator.eq, operator.ge)),
    (minimum, min),
    (maximum, max),
    (lambda a, b: floor(a) - ceil(b), lambda a, b: math.floor(a) - math.ceil(b)),
    # Each side is read whatever the other is, so that a division by zero always counts.
    (lambda a, b: where(a > 1, abs(b), -b), lambda a, b: abs(b) if a > 1 else -b),
    (lambda a, b: (a**2 | b) + 0 * b, lambda a, b: bool(a**2 or b)),
]
# The edges of each integer type, and decimals that floats get wrong.
CONSTANTS = [0, 1, -1, 3, 127, -128, 255, 32767, 2**31 - 1, 2**62, Fraction(1, 5), Fraction(-7, 3)]
TREES = st.recursive(
    st.sampled_from(["first", "second", "first", "second", *CONSTANTS]),
    lambda trees: st.tuples(st.sampled_from(OPERATIONS), trees, trees),
    max_leaves=6,
)


def worked_out(tree, rolls, side):
    if isinstance(tree, tuple):
        operation, *operands = tree
        tree = operation[side](*(worked_out(each, rolls, side) for each in operands))
    return (number, Fraction)[side](rolls[tree] if isinstance(tree, str) else tree)


def scenario_of(rule):
    @oddsmith.scenario("sum", value=Outcome("Value"))
    def play(dice, s: Settings):
        return {"value": rule(dice)}

    return play


@settings(max_examples=400)
@given(TREES)
def test_arithmetic_on_dice_is_exact_and_never_wraps(tree):
    def rule(dice):
        return worked_out(tree, {"first": dice.roll("a") - 3, "second": dice.roll("b", die=4)}, 0)

    cases = [{"first": a, "second": b} for a, b in product(range(-2, 4), range(1, 5))]
    try:
        counts = Counter(float(worked_out(tree, case, 1)) for case in cases)
    except ZeroDivisionError:
        for options in ({"exact": True}, {"trials": 2000}):
            with pytest.raises(oddsmith.OddsmithError, match=r"division by zero|60 digits"):
                oddsmith.run(scenario_of(rule), **options)
        return
    expected = {float(f"{value:.13g}"): 0 for value in counts}
    for value, count in counts.items():
        expected[float(f"{value:.13g}")] += count / 24

    def found(**options):
        chances = oddsmith.run(scenario_of(rule), **options).distribution()
        return chances.groupby(lambda value: float(f"{value:.13g}")).sum()

    try:
        assert_same_odds(found(exact=True), expected)
    except oddsmith.TooLargeError:
        assert str(tree).count(str(2**62)) + str(tree).count(str(2**31 - 1)) > 1
        return
    assert_sampled_from(found(trials=2000), expected, 2000)


def test_decimals_add_up_exactly():
    assert not number(5.2) + 0.2 + 0.2 + 0.2 + 0.2 > 6


def test_numpy_functions_work_on_rolls():
    def rule(dice):
        roll = dice.roll("d6")
        return np.where(roll > 2, np.minimum(np.int64(1) + roll, 6), np.floor(roll / 2))

    assert oddsmith.run(scenario_of(rule), exact=True).mean() == pytest.approx(22 / 6)


def test_python_if_on_a_roll_says_what_to_use():
    with pytest.raises(oddsmith.OddsmithError, match=r"where\(\)"):
        oddsmith.run(scenario_of(lambda dice: 1 if dice.roll("d6") > 3 else 0))


class Covered(Settings):
    cover = oddsmith.Switch("Cover", True)
    stance = oddsmith.Choice("Stance", "prone", ["prone", "standing"])


def on_a_d6(formula):
    @oddsmith.scenario("shot", value=Outcome("Value"))
    def play(dice, s: Covered):
        return {"value": formula(dice.roll("Shot"), s)}

    return oddsmith.run(play, exact=True).mean()


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        (lambda roll, s: (roll >= 4) & ~s.cover, 0),
        (lambda roll, s: (roll >= 4) & ~(s.stance == "prone"), 0),
        (lambda roll, s: ~(s.stance != "prone") & (roll >= 4), 0.5),
        (lambda roll, s: roll + 2 * ~s.cover if s.cover and s.stance in ["prone"] else 0, 3.5),
        (lambda roll, s: {"prone": roll}[s.stance] * [0, 2][s.cover], 7),
        (lambda roll, s: (roll > 2) ^ s.cover, 1 / 3),
        (lambda roll, s: floor(roll * (1 / 3)), 5 / 6),
        (lambda roll, s: ceil(roll * (0.1 + 0.2) * 10), 10.5),
        (lambda roll, s: floor(roll * np.float32(1 / 3)), 5 / 6),
        (lambda roll, s: np.True_ & (roll > 3), 0.5),
        (lambda roll, s: np.False_ | (np.int8(3) < roll), 0.5),
        (lambda roll, s: np.int64(7) % roll, 8 / 6),
        (lambda roll, s: np.int64(2) ** roll, 21),
        (lambda roll, s: np.clip(roll, min=2, max=4), 19 / 6),
        (lambda roll, s: np.clip(roll, None, 4), 3),
        (lambda roll, s: round(roll / 3), 7 / 6),
        (lambda roll, s: oddsmith.nearest(roll / 2), 2),
    ],
)
def test_a_python_rule_computes_what_it_appears_to(formula, mean):
    assert on_a_d6(formula) == pytest.approx(mean)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        (lambda roll, s: round(roll / 2), r"nearest\(x\)"),
        (lambda roll, s: (roll > 3) & ~int(s.stance in ["prone"]), "not x"),
        (lambda roll, s: roll + (s.stance == "pron"), "Did you mean 'prone'"),
        (lambda roll, s: np.log(roll), "Use arithmetic"),
        (lambda roll, s: roll * np.array([1, 2]), "look_up"),
        (lambda roll, s: minimum(roll, math.inf), "not a number"),
    ],
)
def test_or_else_it_says_what_to_write(formula, advice):
    with pytest.raises(oddsmith.OddsmithError, match=advice):
        on_a_d6(formula)


@pytest.mark.parametrize("names", [["Hit", "Hit", "Hit (2)"], ["Hit (2)", "Hit", "hit"]])
def test_rolls_never_share_luck_through_their_names(names):
    def rule(dice):
        a, b, c = (dice.roll(name, 1, 20) for name in names)
        return (a == b) + (b == c) + (a == c)

    assert oddsmith.run(scenario_of(rule)).mean() == pytest.approx(0.15, abs=0.003)
