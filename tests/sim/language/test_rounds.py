import re

import pytest
from pypdf import PdfReader

import oddsmith
from tests.helpers import exact

FIGHT = """
    [scenario.fight]
    inputs.health = 12
    knobs.needed = 15
    outcomes = ["won", "rounds"]
    steps.won = "left <= 0"
    [scenario.fight.rounds]
    until = "left <= 0"
    start.left = "health"
    each.left = "left - (d6 if d20 >= needed else 0)"
"""


def test_without_a_count_rounds_are_played_out(rules_file):
    found = oddsmith.run("fight", rules=rules_file(FIGHT), exact=True)
    assert list(found.summary()["mean"]) == pytest.approx([1, 13.02], abs=0.005)
    assert found.cut_off == 0


@pytest.mark.parametrize(
    "line",
    [
        "run fight",
        "run fight --exact --format csv",
        "sweep fight --vary health=12 --outcome rounds",
        "tune fight --vary health=12 --target won>10%",
        "odds fight().won",
    ],
)
def test_every_result_tells_of_play_that_a_count_cut_short(cli, rules_file, line):
    said = cli(*line.split(), "--rules", rules_file(FIGHT + "count = 10"))
    assert re.search(r"cuts play short in 59\.[678]% of trials|,0\.597", said.out + said.err)


def test_the_report_and_a_comparison_tell_of_it_too(cli, rules_file):
    rules = rules_file(FIGHT + "count = 10\n[fight]\nneeded = 14")
    assert "cuts play short in up to" in cli("compare", rules).err
    assert cli("report", "fight", "--rules", rules, "--trials", 1000).code == 0
    assert "Play is cut short" in PdfReader("report.pdf").pages[0].extract_text()


@pytest.mark.parametrize("count", [100, 1000])
def test_a_values_bounds_are_those_that_play_reaches(rules_file, count):
    rules = rules_file(f"""
        [scenario.poison]
        outcomes = ["left", "rounds"]
        [scenario.poison.rounds]
        count = {count}
        until = "left <= 0"
        start.left = "3d6"
        each.left = "left - ceil(left / 2)"
    """)
    left = oddsmith.run("poison", rules=rules).statistics("left")
    assert -1e-5 < left.low <= left.high < 1e-5
    assert exact("poison", "rounds", rules) == pytest.approx(4 - 1 / 216 - 35 / 216 + 10 / 216)


def test_a_certain_move_is_no_longer_unclear(rules_file):
    rules = rules_file("""
        [scenario.regen]
        knobs.top = 20
        outcomes.hp.good = true
        rounds = { count = 100, start.hp = "d6", each.hp = "hp + ceil((top - hp) / 2)" }
        [regen]
        top = 25""")
    (row,) = oddsmith.compare(rules, trials=1e5).differences.to_dict("records")
    assert (row["before"], row["after"], row["verdict"]) == (20, 25, "gains")
