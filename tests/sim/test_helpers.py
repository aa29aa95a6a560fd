import os
import time

import pytest

import oddsmith
from oddsmith.sim.evaluate.helpers import with_helpers
from tests.helpers import PLAY


def test_helpers_join_in_and_the_results_keep_their_order(tmp_path):
    caller, sign = os.getpid(), tmp_path / "helped"

    def job(number):
        if os.getpid() != caller:
            sign.touch()
        while not sign.exists():
            time.sleep(0.01)
        return number, os.getpid()

    numbers, workers = zip(*with_helpers(job, [(n,) for n in range(20)], 1), strict=True)
    assert (numbers, len(set(workers))) == (tuple(range(20)), 2)


def test_the_first_error_in_order_is_the_one_raised():
    with pytest.raises(ValueError, match="'b'"):
        list(with_helpers(int, [("1",), ("b",), ("c",)], 1))


def test_a_sampled_sweep_of_a_fight_is_the_same_on_any_number_of_cores():
    vary, options = {"monsters.ogre.hp": "50..57"}, {"rules": PLAY / "ambush.toml", "trials": 2000}
    alone, shared = (oddsmith.sweep("ambush", vary, workers=n, **options) for n in (1, 2))
    assert alone.equals(shared)
