"""Groups and decks in play, against a plain interpreter and values worked out elsewhere."""

import json
import random
from textwrap import indent

import pytest

import oddsmith
from oddsmith import Catalogue, OddsmithError, Outcome, Row, Rows, Settings, scenario
from tests.helpers import PLAY, assert_same_odds, assert_sampled_from
from tests.sim.plain import fight

AMBUSH = PLAY / "ambush.toml"
ANSWERS = [x for x in json.loads((PLAY / "answers.json").read_text()) if x["file"] != "pig.toml"]


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: case["scenario"])
def test_each_example_gives_its_known_answer(case):
    how = {"trials": 3_000_000} if case["within"] else {"exact": True}
    found = oddsmith.run(case["scenario"], case["settings"], rules=PLAY / case["file"], **how)
    for name, mean in case["means"].items():
        slack = 4 * case["within"][name] if case["within"] else 1e-9
        assert found.mean(name) == pytest.approx(mean, abs=slack)


def an_action(rng):
    standing = "enemies[hp > 0]"
    target = rng.choice(
        [
            f"first({standing})",
            f"first({standing}, by=hp)",
            f"first({standing}, by=-speed - mark)",
            f"random({standing})",
            f"first(sorted({standing}, by=-hp), by=mark)",
        ]
    )
    blow = rng.choice(
        [
            "target.hp -= actor.damage",
            "if d2 > target.mark:\n    target.hp -= 1 + actor.mark\n    target.mark = 1",
            "target.hp -= 1\nactor.speed += 1\nscore += target.speed",
            f"for other in {standing}:\n    other.hp -= other != target",
            "if not count(pile):\n    shuffle(pile)\ntarget.hp -= draw(pile).worth",
            "if count(pile) > 1:\n    hand = draw(pile, 2)\n    score += sum(hand.worth)\n"
            "    target.hp -= count(hand[worth > 0])",
            "if actor.hp < target.hp:\n    actor.hp += 1\n    continue\ntarget.hp -= d2",
        ]
    )
    return f"target = {target}\n{blow}"


def a_fight(rng):
    order = rng.choice(["party + foes", "foes + party", "party[hp > 1] + foes"])
    order = rng.choice([order, f"sorted({order}, by=-speed)", f"sorted({order}, by=hp - speed)"])
    lines = [
        "pile = deck(cards)\nscore = 0",
        rng.choice(["", "for each in foes:\n    each.speed += d2"]),
        "for turn in 1..2:",
        f"    for actor in {order}:",
        "        enemies = foes if actor in party else party",
        "        if actor.hp <= 0 or not enemies[hp > 0]:",
        f"            {rng.choice(['continue', 'break'])}",
        indent(an_action(rng), " " * 8),
        "left = sum(party.hp)\nfallen = count(foes[hp <= 0])",
    ]
    return "\n".join(lines)


@pytest.mark.parametrize("first", range(0, 60, 15))
def test_generated_fights_agree_with_a_plain_interpreter(rules_file, first):
    names, compared = ["left", "fallen", "score"], 0
    for rng in map(random.Random, range(first, first + 15)):
        rows = {
            name: {"hp": rng.randint(1, 4), "speed": rng.randint(0, 2), "sides": rng.randint(2, 3)}
            | {"mark": 0}
            for name in ("ant", "bee", "cat")
        }
        cards = [{"worth": worth, "copies": rng.randint(1, 2)} for worth in (0, 2)]
        sides = {side: rng.choices(list(rows), k=rng.randint(1, 2)) for side in ("party", "foes")}
        groups = {side: [rows[name] for name in named] for side, named in sides.items()}
        if not (expected := fight.play(lines := a_fight(rng), names, groups | {"cards": cards})):
            continue
        compared += 1
        rules_file(
            "Name,HP,Speed,Mark,Damage\n"
            + "".join(f"{n},{x['hp']},{x['speed']},,d{x['sides']}\n" for n, x in rows.items()),
            "cast.csv",
        )
        rules = rules_file(f"""
catalogue.cast = "cast.csv"
catalogue.cards.dud = {{ worth = 0, copies = {cards[0]["copies"]} }}
catalogue.cards.ace = {{ worth = 2, copies = {cards[1]["copies"]} }}
[scenario.mine]
inputs.party = {{ from = "cast", several = true }}
inputs.foes = {{ from = "cast", several = true }}
outcomes = {names}
play = '''\n{lines}\n'''""")
        counted = oddsmith.run("mine", sides, rules=rules, exact=True)
        sampled = oddsmith.run("mine", sides, rules=rules, trials=4000)
        story = oddsmith.explain("mine", sides, rules=rules).set_index("outcome")["result"]
        for name in names:
            assert_same_odds(counted.distribution(name), expected[name])
            assert_sampled_from(sampled.distribution(name), expected[name], 4000)
            assert story[name] in expected[name]
    assert compared >= 11


def test_explain_reads_like_a_combat_log(cli):
    told = cli("explain", "ambush", "--rules", AMBUSH).out
    assert all(words in told for words in ("Round 1", "Goblin 2", "Ogre's hp", "Cleric"))


def test_a_group_can_be_swept_and_a_cell_set(cli):
    words = ["sweep", "ambush", "--rules", AMBUSH, "--trials", 3000, "--outcome", "won"]
    rows = cli(*words, "--vary", "foes=goblin*{6..8}", "--format", "json").json
    assert [row["foes"] for row in rows] == ["goblin*6", "goblin*7", "goblin*8"]
    assert rows[0]["mean"] > rows[1]["mean"] > rows[2]["mean"]
    (tough,) = cli(*words, "--vary", "monsters.ogre.hp=300", "--format", "json").json
    assert tough["mean"] < 0.4


def test_tune_finds_the_ogres_hit_points():
    vary = {"monsters.ogre.hp": "60..120:30"}
    found = oddsmith.tune("ambush", vary, "won = 85..90%", rules=AMBUSH, trials=20_000)
    assert list(found.solutions["settings", "monsters.ogre.hp"]) == [90]


@pytest.mark.parametrize(
    ("foes", "cause"),
    [("goblin*101", "at most 100 members"), ("gobin*2", "goblin"), ("goblin*-1", "-1")],
)
def test_a_bad_group_is_refused(foes, cause):
    with pytest.raises(OddsmithError, match=cause):
        oddsmith.run("ambush", {"foes": foes}, rules=AMBUSH)


def test_a_python_rule_has_rows_groups_and_decks():
    monsters = Catalogue("monsters", PLAY / "monsters.csv")

    class Volley(Settings):
        caster = Row("Caster", "goblin", monsters)
        foes = Rows("Foes", "goblin*2 + wolf", monsters)

    @scenario("volley", fallen=Outcome("Foes down"))
    def volley(dice, s: Volley):
        pile = dice.deck("Luck", [0, 5])
        for foe in s.foes:
            foe.hp -= s.caster.damage
        s.foes.first(by=lambda foe: -foe.armor).hp -= pile.draw("Card")
        return {"fallen": s.foes.where(lambda foe: foe.hp <= 0).count()}

    # d6 + 2 fells a goblin on a 5 or 6, and never a wolf. The first goblin may take 5 more.
    assert oddsmith.run(volley, exact=True).mean("fallen") == pytest.approx(1 / 3 + (1 / 3 + 1) / 2)
