import re
import shlex

import pytest

import oddsmith
from oddsmith.sim.model.targets import KINDS

# Each known flaw: where it is, its kind, what its sentence says, and a change that removes it.
FLAWS = {
    "death past Essence": (
        "astral.overstress",
        "cliff",
        r"6 to 6\.01, past Essence 6.* 0% to 33\.5%",
        {"overstress_dice": "8", "overstress_tn": "2 + floor(stress - essence) / 3"},
    ),
    "more Essence is deadlier": (
        "astral.first_overload",
        "reversal",
        r"12\.5% with Essence 3, but 40\.2% with Essence 5",
        {"overstress_tn": "4"},
    ),
    "the Essence cliff": (
        "tattoo.casting",
        "cliff",
        r"6 to 5\.99 halves .* 6 to 3, and nothing more changes down to 2\.",
        {"essence_penalty": "0"},
    ),
    "cheap hardening": (
        "tattoo.price",
        "free lunch",
        r"to 6 is 3 times cheaper with Force 2 .*: 6 karma, against 18 with Force 6",
        {"extra_force_karma": "floor((force + extra) ** 2 / 2) - floor(force ** 2 / 2)"},
    ),
    "magnification": (
        "astral.form",
        "dominated",
        "magnification 1 and Vision magnification 2 are dominated by Vision magnification 3",
        {"form_stress.vision_magnification_2": 0.2, "form_stress.vision_magnification_3": 0.3},
    ),
    "bought Penetration": (
        "penetration.budget",
        "dominated",
        "wielder's Arts is dominated by bought .* 15 to 35, with 24 uses a day",
        {"bought_rate": 0},
    ),
    "the Great Ward": (
        "anchor.ward",
        "free lunch",
        "Great Ward with anchor level 0 .* 100 feet for 1 System Strain; no Simple Ward .* 80 feet",
        {"rune_strain.great_ward": 11, "constitution": 20},
    ),
}
# A fix may leave another flaw, but none about the same thing, whatever its numbers.
ABOUT = {
    "cliff": r"6 to (6\.01|5\.99)",
    "reversal": "Essence",
    "free lunch": "karma|^Great Ward",
    "dominated": "magnification|by bought",
}


@pytest.fixture(scope="module")
def everything():
    return oddsmith.findings(fixes=12)


def matching(frame, scenario, kind, words):
    rows = frame[(frame["scenario"] == scenario) & (frame["kind"] == kind)]
    return [text for text in rows["finding"] if re.search(words, text)]


@pytest.mark.parametrize(("scenario", "kind", "words", "fix"), FLAWS.values(), ids=FLAWS)
def test_a_known_flaw_is_found_and_goes_when_the_rule_is_fixed(
    everything, scenario, kind, words, fix
):
    assert len(matching(everything[:15], scenario, kind, words)) == 1
    assert matching(oddsmith.findings(scenario, fix, fixes=0), scenario, kind, ABOUT[kind]) == []


def test_findings_are_ranked_and_told_once(everything):
    assert everything["size"].is_monotonic_decreasing
    assert everything["finding"].is_unique
    assert set(everything["kind"]) <= set(KINDS)


@pytest.mark.parametrize(
    ("scenario", "kind", "words"),
    [
        ("tattoo.quickening", "loophole", "karma is 0 with Force 1"),
        ("tattoo.quickening", "trap", "for time from 0 to 1"),
        ("astral.form", "nearly free", "4 times the rating .* 51 karma against 39"),
        ("astral.form", "flat price", "10 karma whatever the Form.* 0.645"),
        ("astral.creation", "loophole", "creator pays.* ritual .* is 0"),
        ("penetration.budget", "dominated", "^The enchanter's Arts"),
        ("penetration.device", "dominated", "by the default.* 0 against -3"),
        ("penetration.spell", "wall", "get through .* spell level"),
        ("penetration.parma", "backfire", "boosting is -"),
        ("anchor.pausing", "loophole", "Strain still carried is 0"),
        ("anchor.exert", "wall", "0% with 2 Overclock"),
        ("anchor.exert", "wall", "with Great Ward"),
        ("anchor.rune", "runaway", "bonus to each die"),
        ("anchor.ward", "trap", "stabilization"),
        ("anchor.ward", "runaway", "Repeaters"),
    ],
)
def test_a_known_imbalance_is_found(everything, scenario, kind, words):
    assert len(matching(everything, scenario, kind, words)) == 1


def test_most_of_the_first_findings_have_a_fix_that_holds(everything):
    fixed = everything[:12].dropna(subset="fix")
    assert len(fixed) >= 8
    for row in fixed.itertuples():
        after = oddsmith.findings(row.scenario, row.fix, fixes=0)
        assert after.query("kind == @row.kind and setting == @row.setting").empty


def test_every_command_runs_and_shows_the_chance_that_its_sentence_tells(everything, cli):
    for row in everything.itertuples():
        said = cli(*shlex.split(row.command)[1:], "--format", "json").json
        means = [cell["mean"] for cell in said if cell["outcome"] == row.outcome]
        assert means
        assert row.chance != row.chance or pytest.approx(row.chance) in means


def test_a_command_carries_the_file_and_the_changes(cli, rules_file):
    path = rules_file("[astral]\nsurvival_successes = 2", "our rules.toml")
    row = oddsmith.findings(
        "astral.overstress", {"overstress_dice": "floor(essence) + 2"}, rules=path, fixes=0
    ).iloc[0]
    said = cli(*shlex.split(row["command"])[1:], "--format", "json").json
    assert pytest.approx(row["chance"]) in [cell["mean"] for cell in said]


def test_a_smooth_rule_has_no_findings(rules_file):
    path = rules_file(
        "[scenario.hit]\ninputs.bonus = { default = 3, range = '0..10', better = 'higher' }\n"
        "steps.hit = 'd20 + bonus >= 15'\noutcomes.hit.good = true"
    )
    assert oddsmith.findings("hit", rules=path).empty


def test_a_small_reversal_is_still_found(rules_file):
    rules = rules_file("""
        [scenario.trait]
        inputs.size = { default = 8, range = "4..12", step = 2, better = "higher" }
        steps.success = "max(d(size)!, d6!) >= 6"
        outcomes.success.good = true""")
    (finding,) = oddsmith.findings("trait", rules=rules).query("kind == 'reversal'")["finding"]
    assert "32.3% with size 4, but 30.6% with size 6" in finding


@pytest.mark.parametrize(("price", "dominated"), [(0, True), (1, False)])
def test_a_yes_or_no_pick_with_no_drawback_is_dominated(rules_file, price, dominated):
    text = f"""
        [scenario.swing]
        picks.wild_attack = false
        outcomes = {{ hits = {{ good = true }}, exposed = {{ good = false }} }}
        steps = {{ hits = "d8 + 2 * wild_attack >= 6", exposed = "{price} * wild_attack" }}
    """
    found = oddsmith.findings("swing", rules=rules_file(text))["finding"]
    assert found.str.startswith("Wild attack “no” is dominated").any() == dominated


def test_a_cliff_is_not_mended_with_a_sheer_drop():
    fix = oddsmith.findings("astral.overstress", fixes=1)["fix"][0]
    assert (
        oddsmith.run("astral.overstress", {**fix, "stress": 6.01}, exact=True).mean("dies") < 0.15
    )
