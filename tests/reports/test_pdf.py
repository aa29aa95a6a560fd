import re
from pathlib import Path

import matplotlib.style
import pytest
from pypdf import PdfReader

import oddsmith
from oddsmith.reports import pdf

ODD = r"#read('x') $5 & *b* _i_ <a> @b \ // Ærø"
VARIANT = f'''
title = """{ODD.replace(chr(92), chr(92) * 2)}"""
[anchor]
ties = "dismantler"
[characters."Zoë $x$ <b>"]
dismantler_skill = 3
[[targets]]
scenario = "anchor.dismantle"
goal = "dismantled >= 50%"
[[targets]]
scenario = "anchor.dispel"
goal = "dismantled <= 10%"
'''


def text_of(*pages):
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def titles(outline):
    for each in outline:
        yield from titles(each) if isinstance(each, list) else [each.title]


def test_the_full_report(tmp_path):
    report = PdfReader(oddsmith.report(None, tmp_path / "report.pdf"))
    first, whole = text_of(report.pages[0]), text_of(*report.pages)
    assert "from 0% to 33.5% (about 1 in 3)" in first
    assert first.count("With the fix") >= 3
    assert "Change “Overstress TN” from “ceil(stress)” to “4”" in first
    assert text_of(report.pages[1]).startswith("Contents")
    marked = list(titles(report.outline))
    for title in ("Tattoo magic", "Astral forms", "Penetration", "Spell anchors"):
        assert title in marked
        assert sum(text_of(page).startswith(f"Odds card: {title}") for page in report.pages) == 1
    assert {"Errata", "Which unclear sentence matters most?"} <= set(marked)
    assert whole.count("Each point is 1,000,000 sampled trials") == 4
    assert not any(page.images for page in report.pages)
    assert not re.search(r"\b[a-z]+_[a-z]+\b", whole.rpartition("Errata")[0])
    assert round(report.pages[0].mediabox.width) == 595


def test_a_variants_report(tmp_path, rules_file):
    path = oddsmith.report("anchor", tmp_path / "a.pdf", rules=rules_file(VARIANT), paper="Letter")
    report = PdfReader(path)
    first, whole = text_of(report.pages[0]), text_of(*report.pages)
    assert first.startswith(ODD)
    assert "Winner of a tied check creator dismantler" in first
    assert "Met. Keep the chance to avoid the countermeasures at 50% or more. Now: 55.6%" in first
    assert "Missed. Keep the chance that the rune dismantles it at 10% or less" in first
    assert whole.count("Before the changes") == 6
    assert whole.count("Cases that the rules do not allow are left out") == 1
    assert whole.count("% n/a n/a") == 3  # Overclock on the Dispelling card, below skill 3
    assert whole.count("Zoë $x$ <b>") == 4  # on two charts, and twice in a table
    assert report.attachments["rules.toml"] == [VARIANT.encode()]
    assert report.pages[0].mediabox.width == 612


def test_a_report_rebuilds_to_the_same_bytes_from_what_it_holds(cli, rules_file, monkeypatch):
    line = ["report", "anchor.dispel", "--rules", rules_file(VARIANT), "--set", "overclocks=1"]
    assert cli(*line, "--seed", 7, "--paper", "letter").code == 0
    original = Path("report.pdf").resolve()
    report = PdfReader(original)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    Path("rules.toml").write_bytes(report.attachments["rules.toml"][0])
    command = re.search(r"oddsmith (report .*? --trials \d+)", text_of(*report.pages))[1]
    assert cli(*command.split(), "--workers", 1).code == 0
    assert Path("report.pdf").read_bytes() == original.read_bytes()


@pytest.mark.parametrize("fault", [KeyboardInterrupt, MemoryError])
def test_a_failed_run_leaves_an_earlier_pdf_whole(tmp_path, monkeypatch, fault):
    def fail(*_):
        raise fault

    monkeypatch.setattr(pdf, "typeset", fail)
    (path := tmp_path / "report.pdf").write_bytes(b"earlier")
    with pytest.raises(fault):
        oddsmith.report("anchor.dispel", path)
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {path.name: b"earlier"}


def test_a_character_that_no_font_has_is_warned_of(cli, rules_file, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    said = cli("report", "anchor.dispel", "--rules", rules_file('title = "\\U00016B00"'))
    assert said.code == 0
    assert "U+16B00" in said.err


def test_a_report_on_ones_own_rule_shows_every_outcome(tmp_path, rules_file):
    steps = "\n".join(f'steps.face_{n} = "die == {n}"' for n in range(1, 9))
    rules = rules_file(f"""
        [scenario.faces]
        knobs.size = 8
        outcomes = {[f"face_{n}" for n in range(1, 9)]}
        steps.die = "d(size)"
        {steps}
        [faces]
        size = 10""")
    report = PdfReader(oddsmith.report("faces", tmp_path / "faces.pdf", rules=rules))
    assert "At the defaults, the change cuts the chance of “Face 1”" in text_of(report.pages[0])
    assert "Face 8 12.5% 10%" in text_of(*report.pages)


def test_a_report_names_the_choices_in_force_and_leaves_out_what_says_nothing(rules_file, tmp_path):
    text = """
        [scenario.climb]
        inputs.skill = { default = 2, range = "1..3" }
        inputs.luck = { default = 1, range = "1..2" }
        picks.route = ["ridge", "face"]
        outcomes = ["height", "bruises"]
        steps = { height = "d6 + skill + 3 * (route == 'face')", bruises = "0 * luck" }
    """
    path = oddsmith.report("climb", tmp_path / "climb.pdf", rules=rules_file(text), trials=1000)
    pages = [text_of(page) for page in PdfReader(path).pages]
    assert "Any 1 4.5 2 5.5 3 6.5 With route “ridge”. Exact." in " ".join(pages)
    assert " ".join(pages).count("Bruises") == 1  # in the table of averages


def test_the_users_matplotlib_settings_do_not_reach_the_report(tmp_path):
    plain = oddsmith.report("anchor.dispel", tmp_path / "plain.pdf").read_bytes()
    theirs = {"text.usetex": True, "savefig.bbox": "tight", "xtick.labelsize": 30}
    with matplotlib.style.context(["dark_background", theirs]):
        assert oddsmith.report("anchor.dispel", tmp_path / "dark.pdf").read_bytes() == plain
        assert matplotlib.rcParams["text.usetex"]


def test_a_chart_warns_of_a_character_that_no_font_has(cli, rules_file, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    rules = rules_file('[scenario.x]\ndescription = "攻撃"\nsteps.n = "d6"\noutcomes = ["n"]')
    assert "U+653B" in cli("run", "x", "--rules", rules, "--plot", "x.png").err


def test_every_headline_says_what_was_held_fixed(tmp_path, rules_file):
    rules = rules_file("""
        [scenario.climb]
        inputs.level = { default = 1, range = "1..20" }
        inputs.calling = ["knight", "mage"]
        steps.hit = "d20 + level // 6 * (calling == 'knight') >= 8"
        outcomes = ["hit"]""")
    whole = text_of(*PdfReader(oddsmith.report("climb", tmp_path / "a.pdf", rules=rules)).pages)
    assert "is 65%, about 2 in 3. With level 1 and calling “knight”" in whole
    assert re.search(r"What changes with level\? [^?]*\(with calling “knight”\)", whole)
