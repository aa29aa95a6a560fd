"""Spreadsheets as people save them."""

import shutil

import openpyxl
import pypdf
import pytest

import oddsmith
from oddsmith import OddsmithError
from tests.helpers import PLAY, exact

RULES = """
catalogue.weapons = "{file}"
[scenario.swing]
inputs.weapon = {{ from = "weapons" }}
outcomes = ["harm"]
steps.harm = "weapon.damage + weapon.to_hit * weapon.weight + ('keen' in weapon.traits)"
"""
HEAD = "Weapon,Damage,To hit,Weight,Traits\n"
CLEAN = HEAD + 'Club,d4,0,1,\nLong sword,d8 + 1,2,1.5,"heavy, keen"\n'
HARM = 4.5 + 1 + 2 * 1.5 + 1


@pytest.fixture
def swing(rules_file):
    def harm(content, file="weapons.csv", **settings):
        if content is not None:
            rules_file(content, file)
        rules = rules_file(RULES.format(file=file))
        return exact("swing", "harm", rules, **{"weapon": "long sword", **settings})

    return harm


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\N{ZERO WIDTH NO-BREAK SPACE}" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        "Our weapons,,,,\n,,,,\n" + CLEAN.replace("Long", "\n,,,,\nLong") + "\n\n",
        "Weapon;Damage;To hit;Weight;Traits\nClub;d4;;1;\nLong sword;d8 + 1;+2;1,5;heavy, keen",
        " Weapon \tDamage\tTo  hit \tWeight\tTraits\n Long sword \t 1D8+1\t 2 \t1.5\tKeen ",
    ],
)
def test_a_csv_gives_the_clean_result(swing, saved):
    assert swing(saved) == pytest.approx(HARM)


def test_so_does_a_workbook(swing, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Weapons"], [], HEAD.strip().split(","), ["Long sword", "d8+1", 2, 1.5, "keen"]):
        book.active.append(row)
    book.save(tmp_path / "weapons.xlsx")
    assert swing(None, "weapons.xlsx") == pytest.approx(HARM)


def test_a_cell_is_a_knob(swing):
    changes = {"weapons.long_sword.to_hit": 4, "Weapons.Long sword.Damage": "2d6"}
    assert swing(CLEAN, **changes) == pytest.approx(7 + 4 * 1.5 + 1)


def test_an_accent_is_the_same_however_it_is_stored(swing):
    assert swing(CLEAN.replace("Long sword", "E\u0301pe\u0301e"), weapon="\xe9p\xe9e") == HARM


def test_a_large_bestiary(swing):
    rows = "".join(f"Stick {n},d6,{n},1,\n" for n in range(2500))
    assert swing(HEAD + rows, weapon="stick 2400") == pytest.approx(2403.5)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN + "Axe,d6,tow,1,", r"weapons.csv: row 4 \(Axe\), column To hit: 'tow'"),
        (CLEAN + "CLUB,d6,1,1,", r"weapons.csv: row 4 \(CLUB\), column Weapon: row 2"),
        (CLEAN + ",d6,1,1,", "weapons.csv: row 4, column Weapon: it has no name"),
        (CLEAN.replace("Weight", "Mass"), "weapons.csv, row Long sword: unknown column 'weight'"),
        (CLEAN.replace("Weight", "damage"), "weapons.csv: column 4"),
        (CLEAN + "".join(f"S{n},1,1,1,\n" for n in range(10_001)), "10,000"),
        (CLEAN + "Total,,2,2.5,", r"row 4 \(Total\) looks like a footer"),
        (b"\xff\xfe\x00\x01", "weapons.csv"),
    ],
    ids=range(8),
)
def test_a_bad_sheet_is_named_by_file_row_and_column(swing, saved, message):
    with pytest.raises(OddsmithError, match=message):
        swing(saved)


@pytest.mark.parametrize("file", ["../weapons.csv", "/weapons.csv", "C:/weapons.csv"])
def test_a_spreadsheet_comes_only_from_the_rules_files_folder(swing, file):
    with pytest.raises(OddsmithError, match="outside the rules file's folder"):
        swing(None, file)


@pytest.fixture
def armoury(tmp_path):
    return shutil.copytree(PLAY, tmp_path / "armoury")


def cheapen(armoury):
    sheet = armoury / "weapons.csv"
    sheet.write_text(sheet.read_text().replace("Dagger,2,", "Dagger,1,"))


def test_compare_sees_an_edited_spreadsheet(armoury):
    cheapen(armoury)
    found = oddsmith.compare(PLAY / "weapons.toml", armoury / "weapons.toml")
    assert list(found.edits["setting"]) == ["weapons.dagger.gold"]
    assert list(found.differences[["outcome", "before", "after"]].iloc[0]) == ["gold", 2, 1]


def test_the_report_attaches_the_spreadsheet(armoury):
    path = oddsmith.report("strike", armoury / "strike.pdf", rules=armoury / "weapons.toml")
    attached = pypdf.PdfReader(path).attachments
    for name in ("weapons.toml", "weapons.csv"):
        assert attached[name] == [(PLAY / name).read_bytes()]


def test_the_explorer_follows_the_spreadsheet_and_saves_beside_it(armoury, tmp_path):
    explorer = oddsmith.explore("strike", rules=armoury / "weapons.toml", outcome="gold")
    cheapen(armoury)
    explorer.controls["armor"].value = "plate"
    assert explorer.message.value.startswith("Price: 1,")
    explorer.controls["weapons.dagger.gold"].value = 3
    assert exact("strike", "gold", explorer.save_rules(armoury / "dearer.toml")) == 3
    with pytest.raises(OddsmithError, match=r"in a folder with weapons\.csv"):
        explorer.save_rules(tmp_path / "astray.toml")


def test_a_catalogues_section_may_be_empty(rules_file):
    text = "catalogue.pets.cat = { legs = 4 }\n[scenario.a]\ninputs.pet = { from = 'pets' }\n"
    path = rules_file(text + "outcomes = ['legs']\nsteps.legs = 'pet.legs'\n[pets]")
    assert oddsmith.run("a", rules=path, exact=True).mean() == 4
