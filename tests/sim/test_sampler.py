"""The sampler's shortcuts change no odds."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddsmith
from oddsmith.sim.evaluate.luck import Luck
from oddsmith.sim.evaluate.tally import count_whole
from oddsmith.sim.graph.primitives import narrowest
from tests.helpers import assert_sampled_from


def trials_of(rules_file, formula, count):
    rules = rules_file(f'[scenario.one]\noutcomes = ["value"]\nsteps.value = "{formula}"')
    return oddsmith.trials("one", rules=rules, trials=count)["value"].tolist()


@pytest.mark.parametrize("formula", ["2d6", "d20", "d4 * 1000", "d6 * 10**12", "stress_die()"])
def test_neighbouring_trials_are_independent(rules_file, formula):
    rolled, alone = trials_of(rules_file, formula, 400_001), oddsmith.odds(formula).distribution()
    pairs = Counter(zip(rolled[:-1:2], rolled[1::2], strict=True))
    expected = {(a, b): p * q for a, p in alone.items() for b, q in alone.items()}
    assert_sampled_from({pair: n / 200_000 for pair, n in pairs.items()}, expected, 200_000)


def test_the_same_dice_fall_alike_whatever_is_made_of_them(rules_file):
    plain = np.array(trials_of(rules_file, "stress_die()", 50_000))
    assert trials_of(rules_file, "stress_die() >= 7", 50_000) == list(plain >= 7)
    assert trials_of(rules_file, "stress_die() * 10**9", 50_000) == list(plain * 10**9)


def test_a_shorter_run_is_the_start_of_a_longer_one():
    few, more = (oddsmith.trials("astral.attack", trials=count) for count in (30_001, 300_000))
    pd.testing.assert_frame_equal(few, more[:30_001])


def test_the_bits_that_settle_a_cell_are_even_and_unrelated():
    one, other = (Luck(name, 0).fine(np.arange(100_000)) / 2**30 for name in ("1/0/a", "1/0/b"))
    for across, down in ((one, other), (one[::2], one[1::2])):
        cells = Counter(zip((across * 8).astype(int), (down * 8).astype(int), strict=True))
        shares = {cell: n / len(across) for cell, n in cells.items()}
        assert_sampled_from(shares, dict.fromkeys(np.ndindex(8, 8), 1 / 64), len(across))


@given(
    st.sampled_from([-127, -3, 0, 1000, 10**10]),
    st.sampled_from([1, 3, 12, 25, 125, 126, 127, 254, 5000]),
    st.integers(1, 3000),
)
def test_every_way_of_counting_agrees_with_numpy(low, span, trials):
    dtype = narrowest(low, low + span)
    results = np.random.default_rng(trials).integers(low, low + span + 1, trials, dtype)
    values, counts = count_whole(results, low, low + span)
    assert dict(zip(values, counts, strict=True)) == Counter(results.tolist())
