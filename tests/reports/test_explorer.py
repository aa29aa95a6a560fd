import pytest
from pypdf import PdfReader

import oddsmith
from tests.helpers import SCENARIOS, exact


@pytest.mark.parametrize("name", SCENARIOS[::4])
def test_any_scenario_gets_a_control_for_each_setting(name):
    explorer = oddsmith.explore(name)
    assert list(explorer.controls) == list(oddsmith.show(name).query("kind != 'outcome'")["name"])
    assert bytes(explorer.chart.value).startswith(b"\x89PNG")
    assert not explorer.variant.changes


def test_a_slider_redraws_and_a_broken_formula_is_told_without_losing_the_chart():
    explorer = oddsmith.explore("tattoo.drain", outcome="wounded", across="force")
    before = bytes(explorer.chart.value)
    explorer.controls["bonus_dice"].value = 0
    assert "81.3%, against 17.2%" in explorer.message.value
    assert (after := bytes(explorer.chart.value)) != before
    explorer.controls["drain_tn"].value = "forse + 1"
    assert "Did you mean" in explorer.message.value
    assert bytes(explorer.chart.value) == after


def test_saving_keeps_the_opened_file_and_adds_the_changes(tmp_path, rules_file):
    rules = rules_file('# Ours\n[anchor]\nties = "dismantler"  # agreed\n')
    explorer = oddsmith.explore("anchor.ward", rules=rules)
    for name, value in {
        "rune_strain.simple_ward": 3,
        "repeaters": 1,
        "ward": "simple_ward",
    }.items():
        explorer.controls[name].value = value
    saved = explorer.save_rules(tmp_path / "variant.toml")
    assert saved.read_text().startswith(rules.read_text())
    assert exact("anchor.ward", "strain", saved) == 2 + 3 + 1
    assert explorer.save_rules(saved) == saved
    with pytest.raises(oddsmith.OddsmithError, match="already there"):
        explorer.save_rules(rules)
    report = PdfReader(explorer.save_report(tmp_path / "variant.pdf"))
    assert report.attachments["variant.toml"] == [saved.read_bytes()]


def test_a_step_of_ones_own_rule_can_be_edited_and_saved(tmp_path):
    oddsmith.init(tmp_path)
    explorer = oddsmith.explore("dying", rules=tmp_path / "example_death_saves.toml")
    explorer.controls["each.save"].value = "20"
    assert exact("dying", "dies", explorer.save_rules(tmp_path / "variant.toml")) == 0
