"""Choices, against brute force and values worked out elsewhere."""

import json
import random
from textwrap import indent

import pytest

import oddsmith
from oddsmith import OddsmithError, Outcome, Settings, Whole, scenario
from oddsmith.sim import limits
from tests.helpers import PLAY, assert_sampled_from, exact
from tests.sim.language.test_play import Writer
from tests.sim.plain import game as plain

PIG = PLAY / "pig.toml"
ANSWERS = [x for x in json.loads((PLAY / "answers.json").read_text()) if x["file"] == "pig.toml"]


@pytest.fixture
def script(rules_file):
    def write(lines, outcomes=("x",), more="", above=""):
        head = f"{above}\n[scenario.mine]\noutcomes = {list(outcomes)}\n{more}"
        return rules_file(f"{head}\nplay = '''\n{lines.replace('; ', chr(10))}\n'''")

    return write


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: case["scenario"])
def test_pig_gives_its_known_answers(case):
    ((name, mean),) = case["means"].items()
    found = oddsmith.strategy(case["scenario"], case["settings"], rules=PIG)
    assert (found.outcome, found.worth) == (name, pytest.approx(mean, abs=1e-9))
    low, high = oddsmith.run(case["scenario"], case["settings"], rules=PIG).statistics()[1:3]
    assert abs((low + high) / 2 - mean) < high - low


class Chooser(Writer):
    """Writes short scripts with choices in them, for one player or two."""

    def __init__(self, seed):
        super().__init__(seed)
        self.aim = self.rng.choice(["total", "total", "a", "mixed"])
        self.sides = self.rng.choice([["most"], ["least"], ["most", "least"]])

    def script(self):
        lines = self.block(0, False)
        while "choose" not in lines:
            lines += f"\n{self.statement(0, False)}"
        return f"a = 0\nb = d2\ntotal = 0\n{lines}\ntotal += a * d2 - b\nmixed = 2 * total - a * b"

    def value(self):
        if self.rng.random() < 0.7:
            return super().value()
        options = self.rng.choice(["0, 1", "2, 0, 1", "0..b", "a, b + 1"])
        return f"choose({options}, {self.rng.choice(self.sides)}={self.aim})"

    def statement(self, depth, in_loop):
        found = super().statement(depth, in_loop)
        return self.statement(depth, in_loop) if found.startswith("while") else found


@pytest.mark.parametrize("first", range(0, 80, 20))
def test_generated_games_agree_with_every_history(script, first):
    names, compared = ["a", "b", "total", "mixed"], 0
    for writer in map(Chooser, range(first, first + 20)):
        if not (expected := plain.best_means(lines := writer.script(), writer.aim, names)):
            continue
        compared += 1
        rules = script(lines, names, "inputs = { n = 2, half = 0.5 }")
        counted = oddsmith.run("mine", rules=rules, exact=True)
        sampled = oddsmith.run("mine", rules=rules, trials=3000)
        story = oddsmith.explain("mine", rules=rules).set_index("outcome")["result"]
        for name in names:
            assert counted.mean(name) == pytest.approx(float(expected[name])), lines
            odds = dict(counted.distribution(name))
            assert_sampled_from(sampled.distribution(name), odds, 3000)
            assert story[name] in odds, lines
    assert compared >= 6


@pytest.mark.parametrize("seed", range(30))
def test_games_that_come_back_agree_with_every_policy(script, seed):
    rng, size = random.Random(seed), 2 + seed % 4
    leads_to = [[[*rng.choices(range(size), k=3), size] for _ in "ab"] for _ in range(size)]
    gains = [[rng.randint(-3, 5) for _ in "ab"] for _ in range(size)]
    signs = rng.choices([1, -1] if seed % 2 else [-1], k=size)
    tables = f"tables.gain = {sum(gains, [])}\ntables.sign = {signs}\n"  # noqa: RUF017
    tables += f"tables.leads = {[to for place in leads_to for faces in place for to in faces]}"
    turn = """pick = choose(0, 1, most=x) if sign[at] > 0 else choose(0, 1, least=x)
x += gain[2 * at + pick]
at = leads[8 * at + 4 * pick + d4 - 1]"""
    rules = script(f"at = 0\nx = 0\nwhile at < {size}:\n{indent(turn, '  ')}", more=tables)
    expected = pytest.approx(plain.board_worth(leads_to, gains, signs), abs=1e-9)
    assert exact("mine", "x", rules) == expected
    assert oddsmith.strategy("mine", rules=rules).worth == expected


CARDS = """[catalogue.cards]
low = { worth = 1, hp = 2 }
mid = { worth = 2, hp = 3 }
top = { worth = 6, hp = 4 }"""
REROLLED = "x = matches(k + (2 - count(k))d2)"
ONE_TURN = "x = 0; while choose('roll', 'hold', most=x) == 'roll':;  f = d6;  x += f"


@pytest.mark.parametrize(
    ("lines", "mean"),
    [
        ("x = choose(1..6, most=x) == d6", 1 / 6),  # a later roll is not seen
        ("f = d6; x = choose(1..6, most=x) == f", 1),
        ("p = 2d6; g = choose(0..2, most=x); x = g == count(p >= 4)", 1),  # a pool above is
        ("p = 2d6; x = count(p > 5); if d2:;  x = choose(0..2, most=x) == count(p > 3)", 1),
        ("p = deck(1..3); g = choose(1..3, most=x); x = g == draw(p)", 1 / 3),
        ("p = deck(1..3); draw(p); g = choose(1..3, most=x); x = g == draw(p)", 1 / 2),
        ("x = choose(d6, d4 + 2, most=x)", 4.5),
        ("x = d6; if choose(true, false, most=x):;  x = d6", 4.25),
        ("x = choose([3, 1, 2], least=x)", 1),
        ("x = choose(cards[worth < 6], most=x).worth", 2),
        ("h = draw(deck(cards), 2); x = choose(h, least=x).worth", 4 / 3),
        ("t = choose(cards, most=x); t.hp -= d4; x = sum(cards[hp <= 0].worth)", 1.5),
        ("h = draw(deck(1..3), 2); x = choose(h, least=x)", 4 / 3),
        ("p = 2d2; k = []; for f in p:;  if choose(1, 0, most=x):;   k += [f]; " + REROLLED, 1.75),
        (ONE_TURN + ";  if f == 1:;   x = 0;   break", 8.141794893727),  # a pot with no bound
        ("x = 0; while choose('wait', 'go', least=x) == 'wait':;  x += 1", 0),
        ("x = 0; while choose(1, 2, least=x) < d1000:;  x += 1", 499),
    ],
)
def test_a_choice(script, lines, mean):
    rules = script(lines, above=CARDS)
    assert exact("mine", "x", rules) == pytest.approx(mean)
    assert oddsmith.strategy("mine", rules=rules).worth == pytest.approx(mean)
    assert oddsmith.explain("mine", rules=rules)["worths"].any()


def test_a_step_that_play_does_not_read_is_not_seen(script):
    steps = 'steps.hidden = "d6"\nsteps.x = "guess == hidden"'
    assert exact("mine", "x", script("guess = choose(1..6, most=x)", more=steps)) == pytest.approx(
        1 / 6
    )


def test_ties_go_to_the_first_and_a_word_can_be_the_aim(script):
    lines = "y = choose(5, 7, most=x.hit); x = 'hit' if d6 > choose(4, 2, most=x.hit) else 'miss'"
    found = oddsmith.run("mine", rules=script(lines, ["x", "y"]), exact=True)
    assert (found.mean("x.hit"), found.mean("y")) == (pytest.approx(2 / 3), 5)


def test_a_called_scenario_plays_its_own_best(script):
    above = """[scenario.once]
inputs.sides = 6
outcomes = ["kept"]
steps = { f = "d(sides)", kept = "choose(f, d(sides), most=kept)" }"""
    rules = script(
        "x = 0; for i in 1..d2:;  x -= once().kept; x += once(sides=2).kept", above=above
    )
    assert exact("mine", "x", rules) == pytest.approx(1.75 - 1.5 * 4.25)
    assert oddsmith.explain("mine", rules=rules)["worths"].any()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("x = 0; while choose('go', 'stop', most=x) == 'go':;  x += d6", "'go'.*makes x unbounded"),
        ("x = d6; while choose('wait', 'go', most=x) == 'wait':;  y = 1", "'wait'.*for ever"),
        ("x = 1; while choose(1, 0, most=x):;  x *= 2", "go on for ever, or makes x unbounded"),
        ("x = choose(1, 2, most=x); while x == 2:;  y = d2", "loop can fail to end"),
        ("x = 6 / choose(0, 1, least=x)", "division by zero"),
        ("x = choose(1, 2)", "most=damage"),
        ("x = choose(1, 2, most=z)", "unknown outcome 'z'"),
        ("x = choose(1, 2, most=x + 1)", "an outcome's name"),
        ("x = choose(2..d2, most=x)", "can be empty"),
        ("x = choose(1..2000, most=x)", "at most 1,000 options"),
        ("x = choose(cards[worth > d6], most=x).worth", "no members"),
    ],
)
def test_a_choice_that_cannot_be_made_is_named(script, lines, cause):
    with pytest.raises(OddsmithError, match=rf"line \d+: .*{cause}"):
        oddsmith.run("mine", rules=script(lines, above=CARDS), trials=100)


def test_all_choices_have_one_aim(script):
    rules = script("x = choose(1, 2, most=x); y = choose(1, 2, most=y)", ["x", "y"])
    with pytest.raises(OddsmithError, match="one outcome"):
        oddsmith.run("mine", rules=rules)


def test_a_game_that_is_too_large_is_never_sampled(monkeypatch):
    monkeypatch.setattr(limits, "GAME_STATES", 50_000)
    with pytest.raises(oddsmith.TooLargeError, match=r"turns on .*yours \(\d+ values\).* with if"):
        oddsmith.run("race", {"goal": 99}, rules=PIG, trials=100)


def test_each_variant_is_solved_anew():
    swept = oddsmith.sweep("pig", {"goal": [10, 20, 30]}, rules=PIG)["mean"]
    alone = [oddsmith.strategy("pig", {"goal": goal}, rules=PIG).worth for goal in (10, 20, 30)]
    assert list(swept) == pytest.approx(alone)
    tuned = oddsmith.tune("pig", {"goal": "10..30:10"}, "turns = 2..3", rules=PIG)
    assert list(tuned.solutions["outcomes", "turns"]) == pytest.approx(alone[1:2])
    moved = oddsmith.compare(PIG, settings={"goal": 30}, only="pig").differences.iloc[0]
    assert [moved["before"], moved["after"]] == pytest.approx([12.545232351955434, alone[2]])


def test_explain_says_what_each_option_is_worth():
    """Holding 7 of a goal of 20 leaves a game to 13, with one turn gone."""
    rolls = {"Round 1: Round 1: face": 3, "Round 1: Round 2: face": 4}
    rolls |= {"Round 1: Round 2: choice": "hold"}
    story = oddsmith.explain("pig", {"goal": 20}, rules=PIG, rolls=rolls).set_index("step")
    worths, told = story.loc["Round 1: Round 2: choice", ["worths", "told"]]
    rest = oddsmith.strategy("pig", {"goal": 13}, rules=PIG).worth
    assert (told, worths["hold"]) == ("hold", pytest.approx(1 + rest))
    assert worths["roll"] < worths["hold"]


def test_a_python_rule_chooses_too():
    class Goal(Settings):
        goal = Whole("Goal", 20, 1, 100)

    @scenario("pig", turns=Outcome("Turns"))
    def pig(dice, s: Goal):
        def roll(now):
            face = dice.roll("Face", 1, 6)
            pot = oddsmith.where(face == 1, 0, now.pot + face)
            now.pot, free = pot, (face > 1) & (now.score + pot < s.goal)
            holds = dice.branch(free, lambda: dice.choose("Hold", [True, False], least="turns"), 1)
            now.score, now.pot = now.score + holds * pot, pot - holds * pot
            now.used += holds

        end = dice.loop("Roll", roll, until=lambda x: x.score >= s.goal, score=0, pot=0, used=0)
        return {"turns": end.used}

    found = oddsmith.strategy(pig)
    assert found.worth == pytest.approx(exact("pig", "turns", PIG, goal=20))
    assert set(found.states()) >= {"score", "pot"}
