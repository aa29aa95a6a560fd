import pytest
from pypdf import PdfReader

import oddsmith
from oddsmith.reports.variant import along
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
    assert report.attachments["variant.toml"][0].endswith(b"rune_strain.simple_ward = 3\n")


def test_a_step_of_ones_own_rule_can_be_edited_and_saved(tmp_path):
    oddsmith.init(tmp_path)
    explorer = oddsmith.explore("dying", rules=tmp_path / "example_death_saves.toml")
    explorer.controls["each.save"].value = "20"
    assert exact("dying", "dies", explorer.save_rules(tmp_path / "variant.toml")) == 0


def test_a_second_save_keeps_what_was_typed_since(tmp_path):
    explorer = oddsmith.explore("tattoo.drain")
    saved = explorer.save_rules(tmp_path / "variant.toml")
    saved.write_text(typed := saved.read_text() + "# mine\n")
    with pytest.raises(oddsmith.OddsmithError, match="has changed since"):
        explorer.save_rules(saved)
    assert saved.read_text() == typed


def test_the_pdf_button_keeps_another_notebooks_pdf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (theirs := tmp_path / "variant.pdf").write_bytes(b"theirs")
    explorer = oddsmith.explore("anchor.dispel")
    explorer.children[-1].children[-1].click()
    assert "already there" in explorer.message.value
    assert theirs.read_bytes() == b"theirs"


def test_a_variant_that_cannot_be_played_is_not_saved(tmp_path):
    explorer = oddsmith.explore("tattoo.drain")
    explorer.controls["drain_tn"].value = "1 / (force - 4)"
    with pytest.raises(oddsmith.OddsmithError, match="division by zero"):
        explorer.save_rules(tmp_path / "variant.toml")
    assert list(tmp_path.iterdir()) == []


def test_an_edit_made_after_the_cell_ran_is_taken_in(tmp_path, rules_file):
    explorer = oddsmith.explore("tattoo.drain", rules=rules_file("[tattoo]\nstaging = 2\n"))
    rules_file("[tattoo]\nstaging = 3  # later\n")
    explorer.controls["force"].value = 6
    assert [explorer.controls[name].value for name in ("staging", "force")] == [3, 6]
    saved = explorer.save_rules(tmp_path / "variant.toml")
    assert "staging = 3  # later" in saved.read_text()
    assert oddsmith.run("tattoo.drain", rules=saved, trials=1).settings["force"] == 6


def test_the_controls_show_what_a_spell_sets(tmp_path):
    explorer = oddsmith.explore("tattoo.drain")
    controls = explorer.controls
    controls["drain_level"].value = "L"
    controls["spell"].value = "increase_reflexes_3"
    assert (controls["drain_modifier"].value, controls["drain_level"].value) == (3, "D")
    controls["drain_modifier"].value = 1
    saved = oddsmith.run("tattoo.drain", rules=explorer.save_rules(tmp_path / "v.toml"), trials=1)
    assert (saved.settings["drain_modifier"], saved.settings["drain_level"]) == (1, "D")


@pytest.mark.parametrize(
    "text",
    [
        'anchor = { ties = "dismantler" }\ntitle = "Ours"\n',
        'anchor.ties = "dismantler"\ntitle = "Ours"\n',
        'anchor = {\n  ties = "dismantler",  # TOML 1.1\n}\ntitle = "Ours"\n',
        'title = "Ours"\n[anchor]\nties = "dismantler"\n"rune_strain.repeater" = 2\nward.days = 3',
        '[anchor.ward]\nrune_strain.repeater = 2\n[anchor.dispel]\nties = "dismantler"',
    ],
)
def test_a_file_is_saved_however_its_tables_are_written(tmp_path, rules_file, text):
    explorer = oddsmith.explore("anchor.ward", rules=rules_file(text))
    for name, value in {"rune_strain.repeater": 3, "repeaters": 2, "stabilizer_limit": 1}.items():
        explorer.controls[name].value = value
    saved = explorer.save_rules(tmp_path / "variant.toml")
    assert exact("anchor.ward", "strain", saved) == 2 + 2 * 3
    assert oddsmith.run("anchor.dispel", rules=saved, trials=1).settings["ties"] == "dismantler"


def test_the_menu_reaches_another_scenario_with_the_same_knobs_and_reset_undoes_all():
    explorer = oddsmith.explore("tattoo.drain")
    explorer.controls["staging"].value = 3
    explorer.controls["force"].value = 6
    explorer.scenario.value = "tattoo.quickening"
    assert explorer.variant.changes == {"staging": 3}
    explorer.reset()
    assert (explorer.variant.changes, explorer.controls["staging"].value) == ({}, 2)


def test_the_pdf_has_the_files_target_and_no_input_as_a_change(tmp_path, rules_file):
    rules = rules_file("[[targets]]\nscenario = 'anchor.dismantle'\ngoal = 'dismantled >= 10%'")
    explorer = oddsmith.explore("anchor.dispel", rules=rules)
    explorer.controls["creator_skill"].value = 3
    first = PdfReader(explorer.save_report(tmp_path / "a.pdf")).pages[0].extract_text()
    assert "Met." in first
    assert "What changed" not in first


def test_a_chart_has_every_option_and_the_value_in_force():
    scenario = oddsmith.explore("astral.form", {"carried": 9}).variant
    assert along(scenario, "form") == scenario.usual("form")
    assert along(scenario, "carried")[-1] == 9
    assert ("pause",) in along(
        oddsmith.explore("anchor.build", {"runes": "pause"}).variant, "runes"
    )
