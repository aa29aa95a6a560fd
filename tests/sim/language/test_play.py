"""Lines that happen in order, against a plain interpreter and values worked out elsewhere."""

import random
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from textwrap import indent

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddsmith
from oddsmith import OddsmithError
from tests.helpers import STARTER, assert_same_odds, assert_sampled_from, exact
from tests.sim.plain import script as plain

DUEL = STARTER / "example_duel.toml"


@pytest.fixture
def scenario(rules_file):
    def write(lines, outcomes=("x",), more=""):
        head = f"[scenario.mine]\noutcomes = {list(outcomes)}\nplay = '''\n{lines}\n'''"
        return rules_file(f"{head}\n{more}")

    return write


class Writer:
    """Writes scripts that surely end, with nested loops and early exits."""

    def __init__(self, seed):
        self.rng, self.counters = random.Random(seed), []

    def value(self):
        name = self.rng.choice(["a", "b", "n", *self.counters])
        forms = ["d2", "d3 - 1", name, f"{name} + d2", f"max({name}, d2)", "1", f"{name} % 2"]
        return self.rng.choice([*forms, f"(d2 if {name} > 1 else 0)", f"(d3 > {name})"])

    def test(self):
        tests = [f"{self.value()} {self.rng.choice(['<', '>=', '=='])} {self.value()}", "d2 == 1"]
        return self.rng.choice([*tests, f"{tests[0]} and d2 > 1", f"not ({tests[0]}) or a == b"])

    def block(self, depth, in_loop):
        lines = [self.statement(depth, in_loop) for _ in range(self.rng.randint(1, 3 - depth // 2))]
        return indent("\n".join(lines), "    " * bool(depth))

    def statement(self, depth, in_loop):
        rng, name = self.rng, self.rng.choice("ab")
        match rng.randrange(10 if depth < 3 else 5):
            case 0 | 1:
                return f"{name} = ({name} + {self.value()}) % {rng.randint(2, 4)}"
            case 2:
                return (
                    f"total {rng.choice('+++-')}= {self.value()}{rng.choice(['', '', ' * half'])}"
                )
            case 3 | 4 if in_loop:
                return f"if {self.test()}:\n    {rng.choice(['break', 'continue'])}"
            case 5 | 6:
                heads = [f"if {self.test()}:", f"elif {self.test()}:", "else:"]
                heads = heads[:1] + [head for head in heads[1:] if rng.random() < 0.4]
                return "\n".join(f"{head}\n{self.block(depth + 1, in_loop)}" for head in heads)
            case 7 | 8:
                first, last = rng.choice(["0", "1", "a"]), rng.choice(["2", "b", "d3", "n"])
                self.counters.append(f"i{depth}")
                body = self.block(depth + 1, True)
                return f"for {self.counters.pop()} in {first}..{last}:\n{body}"
            case 9:
                return f"while d4 == 1 and ({self.test()}):\n{self.block(depth + 1, True)}"
        return f"{name} = min({self.value()}, 3)"


@pytest.mark.parametrize("seeds", [range(start, start + 12) for start in range(0, 120, 12)])
def test_generated_scripts_agree_with_a_plain_interpreter(scenario, seeds):
    names, compared = ["a", "b", "total"], 0
    for seed in seeds:
        writer = Writer(seed)
        lines = f"a = 0\nb = d2\ntotal = 0\n{writer.block(0, False)}\n{writer.block(0, False)}"
        rules = scenario(lines, names, "inputs = { n = 2, half = 0.5 }")
        if (expected := plain.play(lines, names, {"n": 2}, most=40_000)) is None:
            continue
        compared += 1
        counted = oddsmith.run("mine", rules=rules, exact=True)
        sampled = oddsmith.run("mine", rules=rules, trials=4000)
        story = oddsmith.explain("mine", rules=rules, seed=seed).set_index("outcome")["result"]
        swept = oddsmith.sweep("mine", {"n": [1, 2, 3]}, rules=rules).query("n == 2")["mean"]
        assert list(swept) == pytest.approx(list(counted.summary()["mean"])), lines
        for name in names:
            assert_same_odds(counted.distribution(name), expected[name])
            assert_sampled_from(sampled.distribution(name), expected[name], 4000)
            assert story[name] in expected[name]
    assert compared >= 6


@pytest.mark.parametrize(
    ("hp", "means"),
    [
        (30, [0.5592912160093662, 6.044813996920435, 12.578787439113711]),
        (55, [0.5435995842016401, 11.106431618253596, 17.146085540318744]),
    ],
)
def test_a_duel_is_played_to_its_end(hp, means):
    counted = oddsmith.run("duel", {"hp": hp}, rules=DUEL, exact=True).summary()
    assert list(counted["mean"]) == pytest.approx(means, abs=1e-9)
    sampled = oddsmith.run("duel", {"hp": hp}, rules=DUEL).summary()
    assert ((sampled["mean"] - means).abs() < sampled["high"] - sampled["low"]).all()


@pytest.mark.parametrize(
    ("lines", "mean"),
    [
        ("x = 0\nwhile d1000 > 1:\n\tx += 1", 999),
        ("x = 20\nwhile 0 < x < 80:\n  x += 2 * d2 - 3", 20),
        ("x = 1\nwhile d4 == 1: x *= 2  # on one line", 1.5),
        ("x = 1\nfor i in 1..3:\n  x = x / d2", 27 / 64),
        ("x = 0\nfor i in 3..2:\n  x = 9", 0),
        ("x = 0\nFor I in 1..3:\n  X += 2 ** i", 14),
        ("x = 0\nfor i in 1..2:\n  x += d(2 + 2 * i)!", 10 / 3 + 4.2),
        ("x = 1\nfor i in 1..2:\n  x = (x)d2", 2.25),
        ("while true:\n  x = d6\n  if x > 4:\n    break", 5.5),
        ("x = max(d2,\n        d2)", 1.75),
        ("pool = 3d6\nx = 0\nfor i in 1..6:\n  x += count(pool == i)", 3),
        ("if d2 == 1:\n  p = 2d6\nelse:\n  p = 3d6\nx = count(p >= 4)", 1.25),
        ("x = 0\nfor i in 1..2:\n  n = d2 - 1\n  r = 6 / n\n  x += r if n else 0", 6),
        ("mood = 'calm'\nx = 0\nwhile mood != 'Angry':\n  x += 1\n  if d4 == 1: mood = 'angry'", 4),
        ("weapon = d8\nx = roll(2, weapon)", 9),
        ("x = 1\nif d2 == 1:\n  while d2 > 2:\n    x += 1", 1),
        ("x = 0\nfor i in 1..2:\n  x += blow(bonus=i).harm", 8),
    ],
)
def test_what_play_can_say(scenario, lines, mean):
    blow = '[scenario.blow]\ninputs.bonus = 0\nsteps.harm = "d4 + bonus"\noutcomes = ["harm"]'
    rules = scenario(lines, more=blow)
    assert exact("mine", "x", rules) == pytest.approx(mean, rel=1e-8)  # a doubling has a long tail
    if mean < 20:
        assert oddsmith.run("mine", rules=rules, trials=50_000).mean() == pytest.approx(
            mean, rel=0.03
        )
        assert len(oddsmith.explain("mine", rules=rules))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("x = 1\nif x > 0\n  x = 2", "line 5: .*ends with a colon"),
        ("x = 1\n  x = 2", "line 5: this is indented"),
        ("if d2 > 1:\n    x = 1\n  x = 2", "line 6: .*does not line up"),
        ("x = 1\nelse:\n  x = 2", "line 5: .*no if above"),
        ("x = 1\nbreak", "line 5: break belongs inside"),
        ("x = 1\nx == 2", "line 5: cannot read"),
        ("x = (1 +\n2", "line 4: a bracket"),
        ("x = y\ny = 1", "line 4: y is read before it is surely set"),
        ("x += 1", "line 4: x is read before"),
        ("if d2 > 1:\n  y = 1\nx = y", "line 6: y is read before"),
        ("if d2 > 1:\n  x = 1", "x is not surely set when play ends"),
        ("x = 1\nn = 2", "line 5: n is a setting"),
        ("health = 9\nhelth = health - 1\nx = health", "line 5: nothing reads 'helth'.*'health'"),
        ("x = 1\n\n# then\nx = 6 / (d2 - 1)", "line 7: division by zero"),
        ("x = 3\nwhile 6 / x > 1:\n  x -= 1", "line 5: division by zero"),
        ("x = 'calm'\nx += 1", "line 5: a word is not a number"),
        ("x = 1\nif d2 > 1:\n  x = 'calm'", "line 5: .*a word"),
        ("x = 1\nfor i in 1..20000:\n  x += 1", "line 5: .*10,000"),
        ("x = mine().x", "mine calls itself"),
        ("x = 0\nwhile true:\n  x += 1", "line 5: .*chance of 100%"),
        ("x = d4\nwhile x != 1 and x != 2:\n  x = 3 + (x == 3)", "line 5: .*chance of 50%"),
        (
            "x = 0\nfor i in 1..2:\n  y = d10\n  while y == 1:\n    x += 1",
            "line 7: .*chance of 19%",
        ),
        ("x = 9d6\nwhile x == 9:\n  x = x", r"line 5: .*chance of 9.92e-06%"),
        ("x = d2\nwhile x > 1:\n  x += d6", "line 5: .*about 50% of trials"),
    ],
)
@pytest.mark.parametrize("options", [{"exact": True}, {"trials": 20_000}])
def test_an_error_names_the_files_line_and_the_cause(scenario, lines, message, options):
    with pytest.raises(OddsmithError, match=f"rules.toml: scenario.mine: .*{message}"):
        oddsmith.run("mine", rules=scenario(lines, more="inputs.n = 1"), **options)


def test_a_script_past_the_limits_is_refused(scenario):
    nested = "".join(f"{' ' * depth}if d2 > 1:\n" for depth in range(14)) + " " * 14 + "x = 1"
    for lines in ("x = 1\n" * 501, nested):
        with pytest.raises(oddsmith.TooLargeError, match="at most"):
            oddsmith.run("mine", rules=scenario(lines))


WORDS = """x y = += -= *= if elif else while for in 1..3 : : break continue d4 2 ( ) < and not 'a' #
    true pass .. [ ] count( . max(x, roll(2,"""
PIECES = WORDS.split() + ["\n", "\n", "\n  ", "\n    ", "\nx = "] * 3


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_any_lines_give_a_result_or_an_error_with_a_place(scenario, text):
    try:
        found = oddsmith.run("mine", rules=scenario(f"x = 1\ny = 2\n{text}"), trials=50)
    except OddsmithError as error:
        found = str(error)
    assert "rules.toml: " in found if isinstance(found, str) else found.trials == 50


def test_loops_give_the_same_numbers_on_any_workers():
    def sampled(**options):
        return oddsmith.run("duel", rules=DUEL, trials=600_000, **options).to_dict()

    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert sampled(workers=1) == sampled(workers=3) == sampled(executor=pool)
    few, more = (oddsmith.trials("duel", rules=DUEL, trials=count) for count in (999, 300_000))
    pd.testing.assert_frame_equal(few, more[:999])


def test_variants_share_their_luck_inside_a_loop():
    short, long = (oddsmith.trials("duel", {"hp": hp}, rules=DUEL)["rounds"] for hp in (30, 31))
    assert (long >= short).all()


def test_rolls_of_different_turns_and_lines_are_unrelated(scenario):
    rules = scenario("x = 0\nfor i in 1..2:\n  x = 16 * x + 4 * (d4 - 1) + d4 - 1")
    sampled = oddsmith.run("mine", rules=rules, trials=4_000_000).distribution()
    assert_sampled_from(sampled, dict.fromkeys(range(256), 1 / 256), 4_000_000)


def test_memory_stays_flat_in_a_loop():
    def peak(trials):
        tracemalloc.start()
        oddsmith.run("duel", rules=DUEL, trials=trials, workers=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1000)
    assert peak(5_000_000) < 1.3 * peak(600_000)


def test_a_model_too_large_to_count_is_sampled(scenario):
    names = "abcefg"
    turn = "".join(f"  {name} -= d6 * (d2 == 1)\n" for name in names)
    start = "".join(f"{name} = 40\n" for name in names)
    rules = scenario(f"{start}while min({', '.join(names)}) > n:\n{turn}x = a", more="inputs.n = 0")
    assert list(oddsmith.sweep("mine", {"n": [0]}, rules=rules)["method"]) == ["sampled"]


def test_a_loop_is_told_as_a_story_and_replayed_by_check(cli, rules_file):
    told = cli("explain", "duel", "--rules", DUEL, "--set", "hp=9", "--roll", "Round 1: d20=20").out
    assert [line.split() for line in told.splitlines()[5:8]] == [
        ["Round", "1"],
        ["rounds", "1"],
        ["d20", "1d20", "20", "5%"],
    ]
    example = """[[scenario.duel.examples]]
        settings.hp = 12
        rolls = { "Round 1: d20" = 9, "Round 1: foe" = 2, "Round 2: d20" = 15, "Round 2: foe" = 4 }
        printed = { rounds = 2, "Round 1: foe" = 7, won = true }"""
    found = oddsmith.check("duel", rules=rules_file(DUEL.read_text() + example))
    # The foe's one blow was not printed, and fells the hero on 10 or more.
    assert found["computed"][2] == pytest.approx(1 - 6 / 36 / 2)
    assert list(found["verdict"][1:]) == ["agrees", "contradicts", *["roll"] * 4]
