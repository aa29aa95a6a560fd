import pytest

import oddsmith
from oddsmith import OddsmithError
from tests.helpers import DATA, exact

CHEAPER = 'title = "Café"\n[tattoo]\nbinding_karma = "max(floor(force ** 2 / 3), 1)"\n'


@pytest.mark.parametrize(
    "content",
    [
        CHEAPER,
        "\ufeff" + CHEAPER.replace("\n", "\r\n"),
        CHEAPER.replace("\n", "\r"),
        CHEAPER.replace("[tattoo]", "[ Tattoo ]").replace("binding_karma", "Binding-Karma"),
        CHEAPER.replace("floor(force", "FLOOR(Force").rstrip(),
    ],
    ids=["plain", "notepad", "old mac", "names", "formula"],
)
def test_a_file_as_people_save_it(rules_file, content):
    assert exact("tattoo.quickening", "karma", rules_file(content)) == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CHEAPER.encode("utf-16"), "UTF-8"),
        (CHEAPER.encode("cp1252"), "UTF-8"),
        ("[tatoo]", "Did you mean 'tattoo'"),
        ("[tattoo]\nbinding_karm = 3", r"\[tattoo\].*Did you mean 'binding_karma'"),
        ("[tattoo]\nties = 'creator'", "unknown setting 'ties'"),
        ("[tattoo]\nartist_tn = 'four'", "artist_tn.*not a number"),
        ("[tattoo]\nartist_tn = 99", "artist_tn.*2 to 20"),
        ("[tattoo]\nartist_tn = 3\nArtist_TN = 4", "twice"),
        ("[tattoo]\nbinding_karma = 'force **'", "binding_karma.*cannot read"),
        ("[tattoo]\nbinding_karma = [1]", "binding_karma.*formula of force"),
        ("[tattoo]\nessence = 3,75", "line 2.*point"),
        ("[tattoo]\nreroll_price = rising", "line 2.*quotes"),
        ("[tattoo]\nreroll_price = “rising”", "straight quotes"),
        ("[tattoo.drian]\nforce = 3", "unknown setting"),
        ("tattoo = 3", "expected a table"),
        ("title = 3", "title.*text"),
        ("format = 2\n[decks]", "newer Oddsmith"),
        ("title =\xa0'Ours'", "no-break space"),
        ("[characters.Bob]\nesence = 3", "Bob.*Did you mean 'essence'"),
        ("[characters.Bob]\nartist_tn = 3", "is a knob"),
        ("[characters.Bob]\nforce = 3\narts = 5", "one game"),
        ("[ranges.tattoo]\nforce = '0..9'", "force.*1 to 50"),
        ("[[targets]]\nscenario = 'tattoo.drain'", "needs a scenario and a goal"),
        ("[[targets]]\nscenario = 'tattoo.drain'\ngoal = 'wounded < 5'", "such as 0.15 or 15%"),
        ("[[targets]]\nscenario = 'tattoo.drain'\ngoal = 'boxes < 1'\nfor = 1", "unknown key"),
        ("a = " + "[" * 5000, "nest too deeply"),
        ("#" * 1_000_001, "at most 1,000,000"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_nothing_in_a_file_is_silently_ignored(rules_file, content, message):
    with pytest.raises(OddsmithError, match=f"rules.toml: .*{message}"):
        oddsmith.scenarios(rules=rules_file(content))


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "gone.toml", tmp_path):
        with pytest.raises(OddsmithError, match="cannot read it"):
            oddsmith.scenarios(rules=path)


def test_the_nearest_word_wins(rules_file):
    path = rules_file(
        "[tattoo.drain]\nlowest_tn = 5\n[tattoo]\nlowest_tn = 4\n[shadowrun]\nlowest_tn = 3\n"
        "[characters.Bob]\nforce = 2\nessence = 1"
    )

    def value(scenario, name, settings=None, **options):
        return oddsmith.run(scenario, settings, rules=path, trials=1, **options).settings[name]

    names = ("astral.overstress", "tattoo.ward", "tattoo.drain")
    assert [value(name, "lowest_tn") for name in names] == [3, 4, 5]
    assert value("tattoo.drain", "force", character="bob") == 2
    assert value("tattoo.drain", "force", {"force": 7}, character="Bob") == 7


def test_format_1_opens_whole():
    path = DATA / "format_1.toml"
    drain = oddsmith.run("tattoo.drain", rules=path, character="Kestrel", trials=1).settings
    assert [drain[name] for name in ("die", "bonus_dice", "essence")] == ["0..7", 2, 5.2]
    assert exact("tattoo.price", "karma", path) == 5
    assert exact("anchor.ward", "strain", path, ward="great_ward") == 6
    assert exact("anchor.dismantle", "dismantled", path) == pytest.approx(721 / 1296)
    assert oddsmith.sweep("tattoo.price", {}, rules=path)["force"].max() == 8
    assert len(oddsmith.tune("tattoo.drain", rules=path).solutions) > 0
    assert exact("surge", "knocked_out", path) == pytest.approx(1 / 64)
    assert exact("surge", "hurt", path) == pytest.approx(8 / 64)
    assert exact("surge", "rounds", path) == pytest.approx((6 * 1.5 + 2.75) / 64)
    assert list(oddsmith.check("surge", rules=path)["verdict"]) == ["agrees", "roll"]
