import csv
import io
from pathlib import Path

import pytest

from oddsmith.cli import main
from oddsmith.sim.rulesfile.rulebook import Rulebook

ONE_OF_EACH = [
    "list",
    "show anchor.build",
    "run tattoo.drain --trials 1000",
    "sweep tattoo.drain --vary force=1..3 --vary drain_level=L,M",
    "odds 2d6 d12",
    "explain astral.creation",
    "check",
    "compare --set ties=dismantler",
    "rank anchor.dispel",
    "tune tattoo.drain --vary bonus_dice=0..20 --target wounded<=0.05",
    "findings astral.first_overload",
]


@pytest.mark.parametrize("line", ONE_OF_EACH)
def test_a_command_prints_data_alone_in_every_format(cli, line):
    table, as_json, as_csv = (cli(*line.split(), "--format", f) for f in ("table", "JSON", "csv"))
    assert table.code == 0
    assert table.out.count("\n") > 2
    assert as_json.json
    heading, *rows = csv.reader(io.StringIO(as_csv.out))
    assert {len(row) for row in rows} == {len(heading)}
    assert table.err == as_json.err == as_csv.err == ""


def test_the_json_of_a_run(cli):
    found = cli("run", "shadowrun.test", "--set", "dice=1", "--format", "json").json
    assert (found["method"], found["trials"], found["seed"]) == ("sampled", 1_000_000, 1)
    assert found["settings"]["dice"] == 1
    successes = found["outcomes"]["successes"]
    assert successes["low"] < successes["mean"] < successes["high"] < successes["low"] + 0.002
    assert successes["distribution"] == [[value, pytest.approx(0.5, abs=0.003)] for value in (0, 1)]


def test_the_json_of_odds(cli):
    found = cli("odds", "2d6 + 1 >= 8", "--format", "json").json
    assert found["method"] == "exact"
    assert found["outcomes"]["value"]["mean"] == pytest.approx(21 / 36)


def test_the_json_of_check(cli):
    rows = cli("check", "tattoo", "--format", "json").json
    assert {row["verdict"] for row in rows} == {"agrees", "contradicts", "depends", "roll"}
    assert all((row["chance"] is not None) == (row["verdict"] == "roll") for row in rows)
    assert rows[0].keys() >= {"rule_set", "what", "published", "computed"}


def test_the_json_of_tune_with_and_without_a_solution(cli):
    line = ["tune", "tattoo.drain", "--target", "wounded<=5%", "--format", "json", "--vary"]
    best = cli(*line, "bonus_dice=0..20").json["solutions"][0]
    assert best["settings"] == {"bonus_dice": 8}
    assert best["outcomes"]["wounded"] == pytest.approx((1 + 13 + 78 + 286) / 2**13)
    missed = cli(*line, "bonus_dice=0..3").json
    assert missed["solutions"] == []
    assert missed["nearest"]["settings"] == {"bonus_dice": 3}


def test_a_run_shows_the_exact_value_and_bounds_what_no_trial_hit(cli):
    row = cli("run", "shadowrun.test", "--set", "dice=12").out.splitlines()[-1]
    assert "under 0.000384%" in row
    assert "1 in 2,200,000,000" in row


def test_odds_says_what_it_rolled(cli):
    assert "4d6, keeping the highest 3" in cli("odds", "4d6kh3").out
    assert "average -0.5" in cli("odds", "-d6 + 3").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run tatoo.drain", "Did you mean 'tattoo.drain'?"),
        ("run tattoo.drain --set forse=3", "Did you mean 'force'?"),
        ("run tattoo.drain --set force=0", "1 to 50"),
        ("run tattoo.drain --set force", "NAME=VALUE"),
        ("run tattoo.drain --set force=3 --set Force=4", "twice"),
        ("run tattoo.drain --set essence=3,75", "comma"),
        ("run tattoo.drain --trials 0", "trials"),
        ("run tattoo.drain --trials 1e15", "100,000,000,000"),
        ("run tattoo.drain --rules nowhere.toml", "nowhere.toml"),
        ("sweep tattoo.drain", "vary"),
        ("sweep tattoo.drain --vary force --plot chart.toml", ".png"),
        ("odds 9**9**9", "60 digits"),
        ("odds d6 --exat", "--exat"),
        ("compare", "one rules file or two"),
        ("tune tattoo.drain --vary force --target wounded<=5", "15%"),
        ("report --paper a5", "a4"),
        ("list --rules a --rules b", "--rules is given twice"),
        ("run tattoo.drain --seed 1 --seed=2", "--seed is given twice"),
        ("report -o a.pdf --output b.pdf", "twice"),
        ("run tattoo.drain --exact --trials 5", "not both"),
        ("odds d6 --exact --precision 0.1", "not both"),
        ("tune tattoo.drain --vary force --set force=2 --target boxes<1", "both set and varied"),
    ],
)
def test_bad_input_exits_2_and_names_its_cause(cli, line, message):
    said = cli(*line.split())
    assert (said.code, said.out) == (2, "")
    assert message in said.err
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("line", ["report -o", "run tattoo.drain --plot"])
def test_an_unwritable_path_is_reported_before_any_rule_is_played(cli, monkeypatch, line):
    monkeypatch.delattr(type(Rulebook().scenario("tattoo.drain")), "play")
    said = cli(*line.split(), "missing/out.pdf")
    assert said.code == 2
    assert "cannot write missing" in said.err


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%")]
)
@pytest.mark.parametrize("line", ["odds 2d6 d12", "sweep anchor.ward --vary ward --vary days=1,7"])
def test_plot(cli, line, suffix, start):
    assert cli(*line.split(), "--plot", f"chart.{suffix}").code == 0
    assert Path(f"chart.{suffix}").read_bytes().startswith(start)


def test_text_stays_text_in_a_terminal_and_a_spreadsheet(cli, rules_file):
    rules = rules_file("""
        [scenario.odd]
        description = "=HYPERLINK(1) [red]x[/red] \\u001b[2J"
        inputs.n = -1
        outcomes = ["n"]""")
    shown = cli("list", "--rules", rules).out
    assert "[red]x[/red]" in shown
    assert "\x1b" not in shown
    assert "'=HYPERLINK(1)" in cli("list", "--rules", rules, "--format", "csv").out
    assert "\nn,-1.0," in cli("run", "odd", "--rules", rules, "--format", "csv").out


def test_init_never_overwrites(cli):
    Path("rules.toml").write_text("mine")
    said = cli("init", ".")
    assert "Kept rules.toml" in said.err
    assert Path("rules.toml").read_text() == "mine"
    assert len(list(Path().glob("*.ipynb"))) == 7
    assert cli("init", "rules.toml").code == 2


@pytest.mark.parametrize("line", ["odds d6 --exact --seed 3", "findings anchor.dispel --top 2"])
def test_an_option_that_changes_nothing_is_pointed_out(cli, line):
    said = cli(*line.split(), "--format", "json")
    assert said.code == 0
    assert line.split()[-2].strip("-") in said.err


def test_a_designers_own_rule_says_what_it_rolls(cli, rules_file):
    rules = rules_file('[scenario.x]\noutcomes = ["hit"]\nsteps.hit = "5d10 > 7"')
    for command in ("run", "show"):
        assert "hit: 5d10, added up" in cli(command, "x", "--rules", rules).out


def test_odds_offers_the_other_reading(cli):
    said = cli("odds", "5d10>7").out
    assert "5d10, added up" in said
    assert "count(5d10>7): average 1.5" in said
    assert "count(" not in cli("odds", "5d10>27").out
    said = cli("odds", "roll(1, die(1..10, again=10, reroll=1))").out
    assert "average 6.685" in said
    assert "on the extra rolls too" in said
    assert "reroll_first=1)): average 6.622" in said


def test_a_very_long_table_is_shown_in_bands(cli):
    assert 60 < cli("odds", "d1000*d1000").out.count("\n") < 70


def test_stars_are_not_expanded_on_windows(monkeypatch):
    given = {}
    monkeypatch.setattr("oddsmith.cli.commands.app", lambda _, **options: given.update(options))
    main([])
    assert given["windows_expand_args"] is False


@pytest.mark.parametrize("name", ["rules.toml", "rules.png", "rules"])
def test_a_chart_never_replaces_a_rules_file(cli, rules_file, name):
    rules = rules_file('title = "Ours"', name)
    Path("link.png").symlink_to(rules)
    assert cli("odds", "d6", "--plot", "link.png").code == 2
    assert rules.read_text() == 'title = "Ours"'


def test_a_report_replaces_only_a_file_that_was_named(cli):
    Path("report.pdf").write_bytes(b"theirs")
    assert "Wrote report-2.pdf" in cli("report", "anchor.dispel").err
    assert Path("report.pdf").read_bytes() == b"theirs"
