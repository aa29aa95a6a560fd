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


def test_each_entry_of_a_long_table_is_ranked_by_its_own_chance(rules_file):
    rows = "\n".join(f'"{2 * n}..{2 * n + 1}" = {n * n}' for n in range(1, 80))
    path = rules_file(f"""
        [scenario.loot]
        outcomes = ["gold"]
        steps.gold = "hoard[d200 - 5]"
        [scenario.loot.tables.hoard]
        "..1" = 7
        {rows}
        "160.." = 1.5""")
    moves = oddsmith.rank("loot", rules=path)
    mean = (6 * 7 + 2 * sum(n * n for n in range(1, 80)) + 36 * 1.5) / 200
    assert moves["before"][0] == pytest.approx(mean)
    assert sorted(moves["change"].abs().round(9)) == [0.01] * 158 + [0.018] * 2 + [0.03] * 2


def test_a_gap_in_a_long_table_is_a_fault(rules_file):
    rows = "\n".join(f"{n} = {n}" for n in range(1, 41) if n != 17)
    path = rules_file(
        f"[scenario.a]\noutcomes = ['x']\nsteps.x = 't[d40]'\n[scenario.a.tables.t]\n{rows}"
    )
    with pytest.raises(oddsmith.OddsmithError, match="has no row"):
        oddsmith.run("a", rules=path, exact=True)


def test_a_roll_with_too_many_cases_of_keeping_is_refused():
    with pytest.raises(oddsmith.TooLargeError, match="rolled and kept"):
        oddsmith.odds("roll(d100, d20, highest=d100)")
