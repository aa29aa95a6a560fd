import pytest

import oddsmith


def contradictions(*arguments):
    wrong = oddsmith.check(*arguments).query("verdict == 'contradicts'")
    return sorted(zip(wrong["rule_set"], wrong["published"], wrong["computed"], strict=True))


def test_the_audit_finds_the_documents_errors_and_no_others():
    assert len(oddsmith.check()) > 90
    assert contradictions() == [
        *[("astral", 1, 2)] * 3,
        *[("penetration", 6, 2), ("penetration", 6, 12)],
        *[("tattoo", 4, 2), ("tattoo", 5, 10)],
    ]


@pytest.mark.parametrize(("rounding", "fits"), [("up", 17), ("nearest", 14), ("down", 5)])
def test_a_knob_changes_the_verdicts(rounding, fits):
    prices = oddsmith.check("astral.form", {"karma_rounding": rounding})[:17]
    assert (prices["verdict"] == "agrees").sum() == fits


def test_reading_radicals_as_the_example_does_breaks_its_target_number():
    assert ("tattoo", 2, 4) in contradictions("tattoo", {"radicals": "force"})


@pytest.mark.parametrize(("price", "chance"), [("flat", 0.290173), ("rising", 0.0827891)])
def test_marshas_luck(price, chance):
    rolls = oddsmith.check("tattoo", {"reroll_price": price}).query("verdict == 'roll'")
    assert rolls.query("published == 11")["chance"].iloc[0] == pytest.approx(chance, abs=1e-6)


def test_settling_a_reading_settles_what_depends_on_it():
    assert (oddsmith.check("penetration")["verdict"] == "depends").sum() == 3
    settled = {"book_device_base": "effect_level"}
    assert contradictions("penetration", settled).count(("penetration", 10, 15)) == 3


def test_a_files_inputs_do_not_disturb_the_examples(rules_file):
    changed = oddsmith.check("tattoo", rules=rules_file("[tattoo]\nforce = 9"))
    assert changed.equals(oddsmith.check("tattoo"))


def test_the_worked_example_replays_from_its_printed_rolls():
    story = oddsmith.explain("tattoo.creation", printed=True).drop_duplicates("step")
    told = dict(zip(story["step"], story["result"], strict=True))
    steps = ["Days to mix", "Days to ink", "Casting TN", "Successes to share out", "Wearer's drain"]
    assert [told[step] for step in steps] == [2.5, 8, 7, 13, 1]


def test_a_story_leaves_out_rounds_that_never_happen():
    story = oddsmith.explain("tattoo.dispelling", rolls={"round 1: dispelling test": 8})
    assert not story["step"].str.startswith("Round 2").any()


@pytest.mark.parametrize(
    ("rolls", "message"),
    [({"Casting tset": 3}, "Did you mean"), ({"Casting test": 19}, "cannot come to 19")],
)
def test_a_bad_roll_is_refused(rolls, message):
    with pytest.raises(oddsmith.OddsmithError, match=message):
        oddsmith.explain("tattoo.quickening", rolls=rolls)


def test_luck_on_a_roll_under_test_runs_the_other_way(rules_file):
    rules = rules_file("""
        [scenario.sanity]
        inputs.san = 50
        steps.passed = "d100 <= san"
        outcomes.passed.good = true
        examples = [{ settings.san = 80, rolls.passed = 72, printed.passed = true }]""")
    assert oddsmith.check("sanity", rules=rules)["chance"].iloc[-1] == pytest.approx(0.72)
    assert oddsmith.explain("sanity", printed=True, rules=rules)["told"].iloc[-1] == "yes"
