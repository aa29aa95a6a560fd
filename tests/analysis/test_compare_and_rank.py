import pytest

import oddsmith
from tests.helpers import exact


def test_a_variant_shows_its_edit_its_winners_and_the_examples_that_it_breaks(rules_file):
    path = rules_file(
        "[tattoo]\nessence_penalty = 'lost / 3'\n[characters.Ana]\nessence = 5\nforce = 6"
    )
    found = oddsmith.compare(path)
    assert found.edits[["setting", "before", "after"]].values.tolist() == [
        ["essence_penalty", "lost / 2", "lost / 3"]
    ]
    assert found.differences["size"].is_monotonic_decreasing
    casting = found.differences.query("scenario == 'tattoo.casting' and outcome == 'successes'")
    # TN 6 and TN 7 are the same odds, so only a wearer with less Essence gains.
    assert casting["who"].str.startswith("With").all()
    assert set(casting["verdict"]) == {"gains"}
    assert "Marsha's target: Casting TN" in set(found.examples["what"])


def test_against_the_book_and_against_another_variant(rules_file):
    def at_the_defaults(*versions):
        found = oddsmith.compare(*versions, only="penetration.spell").differences
        row = found.query("who == 'At the defaults' and outcome == 'penetrates'").iloc[0]
        return row["before"], row["after"]

    assert at_the_defaults("book", "shipped") == pytest.approx((0.9520216, 0.4514040))
    half, third = (
        rules_file(f"[penetration]\nlevel_penalty = 'level / {n}'", f"{n}.toml") for n in (2, 3)
    )
    expected = [exact("penetration.spell", "penetrates", path) for path in (half, third)]
    assert at_the_defaults(half, third) == pytest.approx(expected)


def test_characters_appear_by_name_and_inputs_change_both_sides(rules_file):
    path = rules_file("[tattoo]\nbinding_karma = 'force'\n[characters.Ana]\nforce = 6")
    found = oddsmith.compare(path, settings={"force": 3}, only="tattoo.price")
    karma = found.differences.query("outcome == 'karma'").set_index("who")["change"]
    assert (karma["Ana"], karma["At the defaults"], len(found.edits)) == (-12, -1, 1)


def test_a_sampled_difference_is_paired():
    change = {"overclock_penalty": 1, "overclocks": 1}
    found = oddsmith.compare(settings=change, only="anchor.dismantle", trials=20_000).differences
    rows = found.query("who == 'At the defaults'").set_index("outcome")
    assert rows["low"]["dismantled"] < 125 / 1296 < rows["high"]["dismantled"]
    # On shared dice the margin moves by exactly 1 in every trial, though it varies by 3.4.
    assert rows["high"]["margin"] - rows["low"]["margin"] < 0.01


def test_a_sampled_difference_is_paired_when_the_dice_themselves_change(rules_file):
    text = '[scenario.blow]\noutcomes = ["harm"]\nsteps.harm = "2d6"\n[blow]\nharm = "3d6"'
    row = oddsmith.compare(rules_file(text), trials=20_000).differences.iloc[0]
    assert row["change"] == pytest.approx(3.5, abs=0.03)
    assert row["high"] - row["low"] < 0.03  # on separate dice it would be 0.1


def test_no_edit_is_no_difference(rules_file):
    found = oddsmith.compare(rules_file("[anchor]\nties = 'creator'"))
    assert found.edits.empty and found.differences.empty and found.examples.empty  # noqa: PT018


def test_rank_takes_real_steps_and_tries_each_reading():
    frame = oddsmith.rank("astral.overstress", outcomes="dies")
    assert frame["change"].abs().is_monotonic_decreasing
    for row in frame.itertuples():
        assert row.after == pytest.approx(
            exact("astral.overstress", "dies", **{row.setting: row.to})
        )
    moves = frame.set_index(["setting", "to"])["change"]
    assert moves["stress", "5.95"] == pytest.approx(-((5 / 6) ** 6))
    assert moves["stress", "6.95"] == 0
    assert "reading" in set(frame.query("change != 0")["role"])
