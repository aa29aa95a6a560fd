"""Words, and outcomes that are measured only in some trials."""

import pytest
from matplotlib.figure import Figure
from pypdf import PdfReader

import oddsmith
from tests.helpers import STARTER

ACTION = '''
    [scenario.action]
    inputs.dice = { default = 3, range = "1..6", better = "higher" }
    knobs.top = { default = 6, range = "5..7" }
    steps.pool = "(dice)d6"
    steps.result = """
        'critical' if count(pool == top) >= 2 else 'success' if highest(pool) == top
        else 'partial' if highest(pool) >= 4 else 'failure'"""
    steps.best = "highest(pool)"
    outcomes.result = {}
    outcomes.best = { given = "result.critical", good = true }
'''
WORDS = {"critical": 2 / 27, "success": 25 / 72, "partial": 49 / 108, "failure": 1 / 8}


def test_a_word_has_a_chance_for_each_in_the_order_written(cli, rules_file):
    rules = rules_file(ACTION)
    found = oddsmith.run("action", rules=rules, exact=True)
    assert list(found.distribution().index) == list(WORDS)
    assert dict(found.distribution("result")) == pytest.approx(WORDS)
    assert found.mean("result.partial") == pytest.approx(WORDS["partial"])
    with pytest.raises(oddsmith.OddsmithError, match=r"is a word.*result\.critical"):
        found.mean("result")
    shown = cli("run", "action", "--rules", rules, "--format", "json").json["outcomes"]
    assert dict(shown["result"]["distribution"]) == pytest.approx(WORDS, abs=0.003)
    rows = oddsmith.trials("action", rules=rules)
    assert list(rows["result"].cat.categories) == list(WORDS)
    assert (rows["best"].notna() == (rows["result"] == "critical")).all()


def test_a_word_in_a_target_a_table_and_another_scenario(rules_file):
    rules = rules_file(f"""{ACTION}
        [scenario.move]
        tables.band = {{ "..6" = "miss", "7..9" = "weak hit", "10.." = "hit" }}
        tables.worth = {{ miss = 0, "weak hit" = 1, hit = 3 }}
        steps = {{ how = "band[2d6]", gain = "worth[how] + action(dice=1).result.failure" }}
        outcomes = ["how", "gain"]""")
    found = oddsmith.run("move", rules=rules, exact=True)
    assert found.mean("how.weak_hit") == pytest.approx(15 / 36)
    assert found.mean("gain") == pytest.approx(33 / 36 + 0.5)
    tuned = oddsmith.tune("action", {"dice": None}, "result.failure<=5%", rules=rules)
    assert list(tuned.solutions["settings", "dice"]) == [5, 6]


def test_a_misspelt_word_is_refused_and_a_variant_can_add_one(rules_file):
    with pytest.raises(oddsmith.OddsmithError, match="Did you mean 'partial'"):
        oddsmith.run("action", rules=rules_file(ACTION + "steps.meh = \"result == 'parital'\""))
    change = {"result": "'critical' if d2 == 1 else 'botch'"}
    found = oddsmith.run("action", change, rules=rules_file(ACTION), exact=True)
    assert dict(found.distribution("result")) == {"critical": 0.5, "botch": 0.5}


@pytest.mark.parametrize("options", [["--exact"], ["--trials", 100]])
def test_an_outcome_with_no_trials_has_no_value(cli, rules_file, options):
    line = ["action", "--rules", rules_file(ACTION), *options, "--format", "json"]
    best = cli("run", *line, "--set", "dice=1").json["outcomes"]["best"]
    assert (best["mean"], best["low"], best["distribution"]) == (None, None, [])
    rows = cli("sweep", *line, "--vary", "dice=1,6", "--outcome", "best").json
    assert [row["mean"] for row in rows] == [None, 6]


def test_an_interval_rests_on_the_trials_that_count():
    rules = STARTER / "example_duel.toml"
    left = oddsmith.run("duel", rules=rules, trials=10_000).statistics("left")
    won = oddsmith.trials("duel", rules=rules)["left"].dropna()
    assert left.mean == pytest.approx(won.mean())
    assert left.high - left.low == pytest.approx(2 * 1.96 * won.sem(), rel=0.01)


@pytest.mark.parametrize("shape", ["table", "json", "csv"])
@pytest.mark.parametrize("dice", [1, 3])
def test_every_command_handles_both(cli, rules_file, shape, dice):
    rules = rules_file(ACTION + f"[action]\ndice = {dice}\ntop = 5")
    for line in [
        "show action",
        "run action --plot a.png",
        "run action --set top=7 --plot a.png",
        "sweep action --vary dice --vary top=6,7 --plot b.png",
        "explain action",
        "compare",
        "compare --set top=7 --trials 1000",
        "rank action",
        "tune action --vary top --target result.partial>=10%",
        "findings action",
        "odds action().result",
    ]:
        said = cli(*line.split(), "--rules", rules, "--format", shape)
        assert said.code == 0, (line, said.err)
        assert "nan" not in said.out.lower(), line


def test_words_draw_as_one_stacked_bar_for_each_case(rules_file, tmp_path):
    rules = rules_file(ACTION)
    ax = oddsmith.plot(oddsmith.sweep("action", {"dice": [2, 3]}, rules=rules), ax=Figure().gca())
    assert [bars[1].get_width() for bars in ax.containers] == pytest.approx(list(WORDS.values()))
    assert ax.containers[-1][1].get_x() == pytest.approx(7 / 8)
    path = oddsmith.report("action", tmp_path / "a.pdf", {"top": 5}, rules=rules, trials=1000)
    text = " ".join(page.extract_text() for page in PdfReader(path).pages)
    assert "Best given" in text
    assert " nan" not in text
