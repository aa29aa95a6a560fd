"""Best play in a player's terms, against the same play written out with if."""

import pypdf
import pytest

import oddsmith
from tests.helpers import PLAY, exact

PIG = PLAY / "pig.toml"
GAMBLE = """
[scenario.gamble]
outcomes = ["x"]
play = '''
f = d6
noise = d4
way = choose('keep', 'reroll', 'fold', most=x)
x = noise + (f if way == 'keep' else d6 if way == 'reroll' else 0)
'''
"""


@pytest.fixture
def pig_played(rules_file):
    def mean(holds):
        text = PIG.read_text().replace("choose('hold', 'roll', least=turns) == 'hold'", holds)
        return exact("pig", "turns", rules_file(text))

    return mean


def test_pigs_rule_of_thumb_is_to_hold_at_20(pig_played):
    found = oddsmith.strategy("pig", rules=PIG)
    (rule,) = found.rules.to_dict("records")
    assert rule["rule"] == "choose “hold” if pot is 20 or more, and otherwise “roll”"
    assert rule["worth"] == pytest.approx(pig_played("pot >= 20"))
    assert rule["loss"] == pytest.approx(rule["worth"] - found.worth)
    assert 0 < rule["guide_loss"] < rule["loss"] < pig_played("pot >= 21") - found.worth
    in_one_turn = [1.0] * 6
    for _ in range(100):
        in_one_turn.append(sum(in_one_turn[-6:-1]) / 6)
    banned = [1 / in_one_turn[-1], pig_played("1 == 1")]
    assert list(found.options["if_banned"]) == pytest.approx(banned)


def test_the_whole_table_is_the_best_play():
    def covers(words, value):
        ends = [int(word) for word in words.split() if word.isdigit()] or [value]
        return (value >= ends[0] or "less" in words) and (value <= ends[-1] or "more" in words)

    found = oddsmith.strategy("pig", {"goal": 60}, rules=PIG)
    rows = found.table()[["score", "pot", "best option"]].to_numpy()
    for score, pot, best in found.states()[["score", "pot", "best option"]].to_numpy():
        assert [x[2] for x in rows if covers(x[0], score) and covers(x[1], pot)] == [best]


def test_a_small_game_gets_its_table_its_options_and_its_finding(cli, rules_file):
    rules = rules_file(GAMBLE)
    found = cli("strategy", "gamble", "--rules", rules, "--format", "json").json
    (choice,) = found["choices"]
    assert found["worth"] == pytest.approx(2.5 + 4.25)
    assert [list(row.values()) for row in choice["table"]] == [
        ["3 or less", "reroll"],
        ["4 or more", "keep"],
    ]
    options = [(x["option"], x["best"], x["times"], x["loss"]) for x in choice["options"]]
    assert options == [
        ("keep", "sometimes", pytest.approx(0.5), pytest.approx(0.75)),
        ("reroll", "sometimes", pytest.approx(0.5), pytest.approx(0.75)),
        ("fold", "never", 0, 0),
    ]
    (finding,) = cli("findings", "gamble", "--rules", rules, "--format", "json").json
    assert "“fold” is never best" in finding["finding"]
    assert "4 or more" in cli("strategy", "gamble", "--rules", rules, "--plot", "map.png").out
    page = pypdf.PdfReader(oddsmith.report("gamble", "gamble.pdf", rules=rules)).pages[0]
    assert "What is the best play?" in page.extract_text()


def test_an_option_that_is_always_best_is_a_finding(rules_file):
    rules = rules_file(GAMBLE.replace("else 0", "else 7"))
    assert list(oddsmith.findings("gamble", rules=rules)["kind"]) == ["always best"]


def test_a_table_names_only_options_on_offer_and_brings_play_to_an_end(rules_file):
    def solved(lines):
        text = f"[scenario.mine]\noutcomes = ['x']\nplay = '''\n{lines}\n'''"
        return oddsmith.strategy("mine", rules=rules_file(text))

    capped = solved("f = d4\nx = choose(1..min(f, 2), most=x)").table()
    assert capped.to_numpy().tolist() == [["1", "1"], ["2 or more", "2"]]
    free = solved("x = d20\nwhile choose('stop', 'again', most=x) == 'again':\n    x = d20")
    assert free.table().to_numpy().tolist() == [["19 or less", "again"], ["20", "stop"]]
    assert list(free.rules["loss"]) == [0]


def test_a_rule_with_no_choice_has_no_strategy():
    with pytest.raises(oddsmith.OddsmithError, match="never comes to a choice"):
        oddsmith.strategy("tattoo.drain")


def test_the_worked_examples_way_is_the_shipped_chain_and_is_no_better_than_the_best():
    fixed = oddsmith.run("tattoo.best_play", {"play": "fixed"}, exact=True)
    chain = oddsmith.run("tattoo.quickening", exact=True)
    for name in ("effect", "wearer_boxes", "caster_boxes"):
        assert fixed.mean(name) == pytest.approx(chain.mean(name))
    assert exact("tattoo.best_play", "worth") > fixed.mean("worth")
    planned = (
        exact("astral.best_play", "price", play="fixed", stress_successes=n) for n in range(5)
    )
    assert exact("astral.best_play", "price") < min(planned)
