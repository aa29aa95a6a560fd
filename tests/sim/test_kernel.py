"""A loop as machine code gives the very trials that NumPy gives."""

import pandas as pd
import pytest

import oddsmith
from oddsmith import OddsmithError
from oddsmith.sim.evaluate import batch, kernel
from tests.helpers import PLAY
from tests.sim.language.test_play import Writer


@pytest.fixture
def both_ways(monkeypatch):
    """Compares the two, and says whether every loop was played as machine code."""

    def compare(scenario, settings=None, trials=3001, **options):
        monkeypatch.setattr(batch, "_COMPILING", 10**30)
        plain = oddsmith.trials(scenario, settings, trials=trials, **options)
        played, play = [], kernel.Kernel.play
        with monkeypatch.context() as patch:
            patch.setattr(batch, "_COMPILING", -(10**30))
            patch.setattr(kernel.Kernel, "play", lambda *x: played.append(play(*x)) or played[-1])
            compiled = oddsmith.trials(scenario, settings, trials=trials, **options)
        pd.testing.assert_frame_equal(compiled, plain, check_dtype=False)
        return bool(played) and None not in played

    return compare


@pytest.fixture
def script(rules_file):
    def write(lines, outcomes=("x",)):
        head = f"[scenario.mine]\noutcomes = {list(outcomes)}\ninputs = {{ n = 2, half = 0.5 }}"
        head += f"\ntables.squares = {[n * n % 37 for n in range(60)]}"
        return rules_file(f"{head}\nplay = '''\n{lines}\n'''")

    return write


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_generated_scripts(both_ways, script, first):
    compiled = 0
    for writer in map(Writer, range(first, first + 20)):
        lines = f"a = 0\nb = d2\ntotal = 0\nwhile d3 > 1:\n{writer.block(1, True)}"
        compiled += both_ways("mine", rules=script(lines, ["a", "b", "total"]))
    assert compiled >= 15  # some loops change nothing, and are not played at all


@pytest.mark.parametrize(
    "line",
    [
        "x += roll(min(turns, 40), d6)",  # a table that grows a row at a time
        "x = (x * 3 - d100) // d4 % 100003",
        "x += d10000 * 70000",  # outgrows one integer type after another
        "x -= 2 ** d4 + 3d6!",
        "x += 2 ** min(turns, 9)",
        "x += squares[d50]",
        "x = (x - d6) / d3 if turns < 4 else 0 - d4 / d6",
    ],
)
@pytest.mark.parametrize("trials", [1, 40_000])
def test_each_kind_of_line(both_ways, script, line, trials):
    rules = script(f"x = 0\nturns = 0\nwhile turns < 2 or d6 > 1:\n    turns += 1\n    {line}")
    assert both_ways("mine", rules=rules, trials=trials)


@pytest.mark.parametrize("foes", ["goblin*3 + ogre", "wolf", "ogre*2 + wolf*8"])
def test_encounters(both_ways, foes):
    assert both_ways("ambush", {"foes": foes}, rules=PLAY / "ambush.toml")


@pytest.mark.parametrize("name", ["tattoo.campaign", "tattoo.dispelling"])
def test_shipped_loops(both_ways, name):
    assert both_ways(name)


def test_numbers_that_machine_code_cannot_hold_are_left_to_numpy(both_ways, script):
    assert not both_ways("mine", rules=script("x = 1\nfor i in 1..d6:\n    x = x * 1000003 + d6"))


def test_a_loop_that_may_not_end_is_still_named(script, monkeypatch):
    monkeypatch.setattr(batch, "_COMPILING", -(10**30))
    rules = script("x = 0\nstuck = d20 == 1\nwhile stuck or d2 == 1:\n    x += d1000")
    with pytest.raises(OddsmithError, match=r"line 8.*(may never end|fail to end)"):
        oddsmith.run("mine", rules=rules, trials=20_000)
