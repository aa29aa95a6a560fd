"""What the workbench keeps, merges and marks, without a browser."""

import random

import pytest

import oddsmith
from oddsmith.bench.draft import Draft
from oddsmith.bench.folder import Folder, rule_sets, starters
from oddsmith.bench.merging import merged
from oddsmith.sim.rulesfile.lines import line_of
from oddsmith.sim.rulesfile.rules_file import load, loads

RULES = """# skill and hit, as we play them
[scenario.swing]
inputs.skill = { default = 3, range = "0..8" }
outcomes = ["hit"]
steps.roll = "d20 + skill"
steps.hit = "roll >= 12"

[[targets]]
scenario = "swing"
goal = "hit >= 50%"

[[targets]]
scenario = "swing"
goal = "hit <= 90%"

[tattoo]
staging = 2
"""


@pytest.mark.parametrize("seed", range(40))
def test_a_merge_has_both_sides_edits_or_is_refused(seed):
    luck, base = random.Random(seed), [f"line {n}" for n in range(8)]
    sides, places = [list(base), list(base)], [luck.randrange(8), luck.randrange(8)]
    for name, lines, at in zip(("ours", "theirs"), sides, places, strict=True):
        lines[at : at + 1] = luck.choice([[name], [lines[at], name], []])
    both = merged(*("\n".join(each) for each in (base, *sides)))
    if both is None:
        assert places[0] == places[1]
    else:
        ours, theirs = map(set, sides)
        assert set(both.split("\n")) == (ours & theirs) | ((ours | theirs) - set(base))


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("d20 + skill", "d20 + skil", 5),
        ("roll >= 12", "roll >= ", 6),
        ('"0..8"', '"0..8', 3),
        ("default = 3", "defalt = 3", 3),
        ('["hit"]', '["hitt"]', 4),
        ("hit <= 90%", "hit <= lots", 14),
        ("staging = 2", "staging = 99", 17),
        ("staging = 2", "stageing = 2", 17),
        ("[tattoo]", "[tatoo]", 16),
    ],
)
def test_a_slip_is_placed_on_its_line(old, new, line):
    with pytest.raises(oddsmith.OddsmithError) as raised:
        loads(text := RULES.replace(old, new), "rules.toml")
    assert line_of(text, str(raised.value)) == line


def test_every_start_opens_and_takes_no_name_in_use(tmp_path):
    (tmp_path / "weapons.csv").write_text("mine")
    folder = Folder(tmp_path)
    for start in [*starters(), *rule_sets()] * 2:
        assert load(tmp_path / folder.start(start)).text
    assert len(folder.rules_files()) == 24
    assert (tmp_path / "weapons.csv").read_text() == "mine"


def test_a_save_keeps_the_line_ends_and_an_outside_edit_made_just_before(tmp_path):
    (path := tmp_path / "rules.toml").write_bytes(RULES.replace("\n", "\r\n").encode())
    draft = Draft(Folder(tmp_path), "rules.toml")
    draft.write(RULES.replace("12", "13"))
    path.write_bytes(path.read_bytes() + b"# theirs\r\n")
    draft.save()
    assert (
        path.read_bytes()
        == (RULES.replace("12", "13") + "# theirs\n").replace("\n", "\r\n").encode()
    )
    assert [each.name for each in tmp_path.iterdir()] == ["rules.toml"]


@pytest.mark.parametrize("keep_draft", [True, False])
def test_two_tabs_on_one_line_are_asked_and_the_loser_is_kept(tmp_path, keep_draft):
    (tmp_path / "rules.toml").write_text(RULES)
    first, second = (RULES.replace("12", each) for each in ("13", "14"))
    draft = Draft(Folder(tmp_path), "rules.toml")
    draft.take(RULES, first, "one tab")
    draft.take(RULES, second, "another")
    draft = Draft(Folder(tmp_path), "rules.toml")
    with pytest.raises(oddsmith.OddsmithError, match="two versions"):
        draft.save()
    kept = (tmp_path / draft.settle(keep_draft)).read_text()
    assert (draft.text, kept) == ((first, second) if keep_draft else (second, first))


def test_a_file_that_became_unreadable_is_not_saved_over(tmp_path):
    (path := tmp_path / "rules.toml").write_text(RULES)
    draft = Draft(Folder(tmp_path), "rules.toml")
    path.write_bytes(theirs := "# Æ".encode("utf-16"))
    with pytest.raises(oddsmith.OddsmithError, match="UTF-8"):
        draft.save()
    assert path.read_bytes() == theirs


def test_a_bad_spreadsheet_leaves_nothing_behind(tmp_path):
    for name, content in (("a.csv", b"Name,HP\nrat,1\nrat,2\n"), ("a.exe", b"")):
        with pytest.raises(oddsmith.OddsmithError, match=name):
            Folder(tmp_path).add_spreadsheet(name, content)
    assert not list(tmp_path.iterdir())
