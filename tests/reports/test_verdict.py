"""Page one, and the headlines over the charts."""

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import oddsmith
from oddsmith.analysis.answers import answer
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.sim.model.contents import Question
from oddsmith.sim.rulesfile.rules_file import loads
from tests.helpers import STARTER

CLIMB = """
    [scenario.climb]
    inputs.skill = { default = 2, range = "0..8", better = "higher" }
    knobs.difficulty = 15
    outcomes.up = { description = "Chance to climb", good = true }
    steps.up = "d20 + skill >= difficulty"
"""


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


@pytest.mark.parametrize(
    ("formula", "told"),
    [
        ("d20 + x >= 15", "each +1 in X adds 5 points"),
        (
            "d20 + 9 * (x > 4) >= 15",
            "one step in X from 4 to 5 lifts the chance of “Y” from 30% to 75%",
        ),
        ("d6 + min(x, 4)", "going from X 4 on to 10 changes nothing, and leaves the Y at 7.5"),
        ("d6 + max(x, 6)", "anything up to X 6 leaves the Y at 9.5"),
        ("d6 + 20 - abs(x - 3)", "the peak for the Y comes with X 3"),
        ("3d6 + x >= 16", "reaches even odds at X 5, where it is 50%"),
        ("d6 + x * x", "most of the rise in the Y comes after X 7"),
        ("d6 + 0 * x", "X makes no difference to the Y: 3.5 throughout"),
        ("'hit' if d20 + x > 14 else 'miss'", "“hit”"),
    ],
)
def test_a_headline_points_at_the_curves_landmark(formula, told):
    text = f"""[scenario.r]
        inputs.x = {{ default = 0, range = '0..10' }}
        outcomes = ['y']
        steps.y = "{formula}" """
    scenario = loads(text, "").scenario("r")
    grid = survey(scenario, scenario.varied({"x": None}), Method())
    assert told in answer(Question("", "r", list(scenario.outcomes), {}), grid)


def test_page_one_names_every_miss_and_the_number_that_meets_the_target(rules_file, tmp_path):
    target = "[[targets]]\nscenario = 'climb'\ngoal = 'up >= 50%'\nacross.skill = '2..5'"
    first, *_ = whole = pages(
        oddsmith.report(None, tmp_path / "a.pdf", rules=rules_file(CLIMB + target))
    )
    assert "It misses with skill 2 (40%) and skill 3 (45%)." in first
    assert "Change “Difficulty” from 15 to 13. That gives 50% to 65%." in first
    assert len(whole) <= 3
    for empty in ("Errata", "Contents", "No targets", "Nothing", "Appendix"):
        assert empty not in " ".join(whole)


@pytest.mark.parametrize("name", ["attack", "action_roll", "death_saves"])
def test_a_short_rule_gets_a_few_pages_and_none_is_half_empty(tmp_path, name):
    report = PdfReader(
        oddsmith.report(None, tmp_path / "a.pdf", rules=STARTER / f"example_{name}.toml")
    )
    assert len(report.pages) <= 3
    for page in report.pages:
        heights = []
        page.extract_text(
            visitor_text=lambda text, cm, *_, seen=heights: (
                seen.append(cm[5]) if text.strip() else None
            )
        )
        assert min(y for y in heights if y > 60) < page.mediabox.height / 2


def test_a_designers_chart_keeps_the_published_example(rules_file, tmp_path):
    text = (
        "[[report.charts]]\ntitle = 'Ours?'\nscenario = 'tattoo.drain'\noutcomes = "
        "['boxes']\nvary = ['force']"
    )
    whole = " ".join(
        pages(oddsmith.report("tattoo.drain", tmp_path / "a.pdf", rules=rules_file(text)))
    )
    assert "Ours?" in whole
    assert "As published: Bob's tattoo" in whole
    assert "How often does switching on hurt?" not in whole


def test_a_band_rings_each_miss_and_a_spread_is_drawn():
    frame = oddsmith.sweep("tattoo.casting", {"spell_tn": "2..8"}, outcomes="successes")
    ax = oddsmith.plot(frame, band=(2, 6))
    (rings,) = (line for line in ax.lines if line.get_label() == "Miss")
    assert list(rings.get_xdata()) == list(frame["spell_tn"][~frame["mean"].between(2, 6)])
    assert "Middle 80% of trials" in [text.get_text() for text in ax.get_legend().get_texts()]


def test_joined_sweeps_keep_their_labels_and_an_added_column_makes_no_line():
    parts = [
        oddsmith.sweep("tattoo.drain", "force", {"bonus_dice": dice}, outcomes="wounded").assign(
            dice=dice
        )
        for dice in (0, 5)
    ]
    joined = pd.concat(parts)
    ax = oddsmith.plot(joined.assign(doubled=2 * joined["mean"]))
    assert (ax.get_xlabel(), len(ax.lines)) == ("Force", 2)


def test_frames_have_one_type_in_a_column(cli):
    for frame in (oddsmith.show("anchor.dispel"), oddsmith.rank("anchor.dispel")):
        assert all(frame[name].dropna().map(type).nunique() <= 1 for name in frame)
    shown = {x["name"]: x["default"] for x in cli("show", "anchor.dispel", "--format", "json").json}
    assert (shown["creator_skill"], shown["ties"]) == (2, "creator")
    assert oddsmith.trials("anchor.dispel", trials=5)["dismantled"].dtype == np.bool_


def test_rank_does_not_take_away_the_only_die(rules_file):
    path = rules_file(
        "[scenario.stab]\nknobs.dice = 1\noutcomes = ['harm']\nsteps.harm = 'roll(dice, 4)'"
    )
    assert list(oddsmith.rank("stab", rules=path)["to"]) == ["2"]
