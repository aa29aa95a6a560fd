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
from oddsmith.sim.number import number
from tests.helpers import assert_same_odds, assert_sampled_from

# Each operation as a rule writes it, and in plain Python.
OPERATIONS = [
    *((op, op) for op in (operator.add, operator.sub, operator.mul, operator.truediv)),
    *((op, op) for op in (operator.floordiv, operator.mod, operator.lt, operator.eq, operator.ge)),
    (minimum, min),
    (maximum, max),
    (lambda a, b: floor(a) - ceil(b), lambda a, b: math.floor(a) - math.ceil(b)),
    (lambda a, b: where(a > 1, abs(b), -a), lambda a, b: abs(b) if a > 1 else -a),
    (lambda a, b: a**2 | b, lambda a, b: bool(a**2 or b)),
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
