import pickle
import random
from collections import Counter
from functools import cache
from itertools import product
from statistics import fmean, pstdev

import pytest

import oddsmith
from oddsmith import OddsmithError
from tests.helpers import DATA, STARTER, assert_same_odds, exact

RANGES = {
    "tattoo.drain": {
        "force": range(1, 13),
        "essence": [2, 3.75, 6],
        "bonus_dice": range(9),
        "background": range(6),
        "drain_level": "LMSD",
    },
    "anchor.dismantle": {
        "dismantler_skill": range(-1, 5),
        "anchor_level": [0, 2, 4],
        "overclocks": range(4),
        "stabilizers": range(4),
        "ties": ["creator", "dismantler"],
    },
}


@pytest.mark.parametrize("name", RANGES)
def test_a_shipped_rule_written_as_a_file_gives_the_shipped_results(name):
    rng, path = random.Random(1), DATA / "shipped_as_files.toml"
    for _ in range(25):
        settings = {setting: rng.choice(values) for setting, values in RANGES[name].items()}
        own = oddsmith.run(name.partition(".")[2], settings, rules=path, exact=True)
        shipped = oddsmith.run(name, settings, exact=True)
        for outcome in shipped.tallies.keys() - {"legal"}:
            assert_same_odds(own.distribution(outcome), dict(shipped.distribution(outcome)))


def test_death_saves_agree_with_plain_recursion():
    @cache
    def dies(passes, failures, bonus):
        if passes >= 3 or failures >= 3:
            return failures >= 3
        good = sum(save + bonus >= 10 for save in range(2, 20))
        after = [(good, passes + 1, failures), (18 - good, passes, failures + 1)]
        after.append((1, passes, failures + 2))
        return sum(ways * dies(*state, bonus) for ways, *state in after) / 20

    frame = oddsmith.sweep("dying", {"bonus": None}, rules=STARTER / "example_death_saves.toml")
    expected = [dies(0, 0, bonus) for bonus in range(6)]
    assert list(frame["mean"][frame["outcome"] == "dies"]) == pytest.approx(expected)


def test_the_other_starter_examples():
    assert exact("attack", "hit", STARTER / "example_attack.toml") == pytest.approx(1 - 0.45**2)
    action = STARTER / "example_action_roll.toml"
    assert exact("action", "works", action, dice=3) == pytest.approx(7 / 8)
    assert exact("action", "clean", action, dice=0) == pytest.approx(1 / 36)


def own(rules_file, body, outcome="x"):
    return rules_file(f'[scenario.mine]\noutcomes = ["{outcome}"]\n{body}')


@pytest.mark.parametrize(
    ("body", "mean"),
    [
        ('steps = { x = "a - a", a = "d6" }', 0),
        ('steps = { x = "r if n else 0", r = "6 / n", n = "d3 - 1" }', 3),
        ('inputs = { def = 2, Pass = true }\nsteps.x = "DEF + pass"', 3),
        ('steps = { house = "die(0..7, again=7)", x = "successes(1, 8, die=house)" }', 7 / 64),
        ('steps = { d = "tattoo.drain()", x = "(d.boxes > 0) == d.wounded" }', 1),
        ('steps.x = "tattoo.price(force=6).karma"\n[tattoo]\nbinding_karma = "force"', 6),
        ('tables.t = { "1..2" = 0.5, 3 = 2 }\nsteps.x = "t[d3]"', 1),
        ('rounds = { count = "d3", start.x = 0, each.x = "x + round" }', 10 / 3),
        (
            'rounds = { count = 1, start = { x = 0, y = 3 }, each = { y = "y-d6", x = "y<1" } }',
            4 / 6,
        ),
        ('rounds = { count = 1, start = { x = 0, y = 3 }, each = { x = "y<1", y = "y-d6" } }', 0),
        ('rounds = { count = 2, start.x = 0, each = { x = "x + count(p > 4)", p = "3d6" } }', 2),
        ('inputs.n = 8\nsteps.x = "d(n)!"', 4.5 * 8 / 7),
        ('rounds = { count = 70, start.x = 1, each.x = "x * 2" }', 2**70),
        ('rounds = { count = 9, until = "x == 0", start.x = 2, each.x = "x - x / x" }', 0),
        ('steps.x = "d6"\n[mine]\nx = "d8"', 4.5),
    ],
)
def test_what_a_scenario_can_say(rules_file, body, mean):
    assert exact("mine", "x", own(rules_file, body)) == pytest.approx(mean)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('steps = { x = "hitz", hits = "d6" }', "steps.x.*Did you mean 'hits'"),
        ('steps = { x = "y", y = "z", z = "y" }', "cycle: y -> z -> y"),
        ('steps = { x = "y + 1", y = "roll(d6 / 2, 6)" }', "steps.y.*fraction"),
        ('steps = { x = "y + 1", y = "6 / (d6 - 1)" }', "steps.y.*division by zero"),
        ('steps.y = "1"', "outcomes.*unknown step 'x'"),
        ('inputs.x = 1\nsteps.X = "2"', "declared twice"),
        ('inputs.d6 = 1\nsteps.x = "2"', "cannot be a name"),
        ('inputs.a = { default = 9, range = "1..6" }\nsteps.x = "a"', "inputs.a.*1 to 6"),
        ('inputs.a = { default = 1, rnage = "1..6" }\nsteps.x = "a"', "Did you mean 'range'"),
        ('inputs.a = "2d6"\nsteps.x = "a"', "goes in steps"),
        ('readings.t = ["us", "them"]\nsteps.x = "t == \'thme\'"', "Did you mean 'them'"),
        ('tables.t = [1, 2]\nsteps.x = "t[d6]"', "steps.x.*no row"),
        ('tables.t = { "1..3" = 1, 3 = 2 }\nsteps.x = "t[1]"', "overlap"),
        ('rounds = { count = 10001, start.x = 0, each.x = "x" }', "rounds.count.*10,000"),
        ('rounds = { start.x = 0, each.x = "x" }', "need an until or a count"),
        ('steps.x = "y"\nrounds = { count = 1, start.z = 0, each.y = "1" }', "unknown name 'y'"),
        ('inputs.n = { default = 7, range = "4..12", step = 2 }\nsteps.x = "n"', "steps of 2"),
        ('tables.t = { "7-9" = 1 }\nsteps.x = "t[8]"', "two dots"),
        ('tables.t = ["2d6"]\nsteps.x = "t[0]"', "holds numbers"),
        ('steps = { p = "2d6 + 1", x = "count(p > 3)" }', "steps.x.*takes a pool"),
        ('step.x = "1"', "Did you mean 'steps'"),
    ],
)
def test_an_error_names_the_file_the_step_and_the_cause(rules_file, body, message):
    with pytest.raises(OddsmithError, match=f"rules.toml: scenario.mine: .*{message}"):
        oddsmith.run("mine", rules=own(rules_file, body))


@pytest.mark.parametrize("faces", [[1, 2, 3, 4, 5, 6], [-1, 0, 0, 3, 7]])
@pytest.mark.parametrize("total", ["0", "pool"])
def test_a_named_pool_is_one_roll_however_it_is_read(rules_file, faces, total):
    body = f"""inputs = {{ dice = 3, goal = 4 }}
        steps.pool = "roll(dice, {faces})"
        steps.hits = "count(pool >= goal)"
        steps.x = "1000 * hits + 100 * count(pool == 1) + count(pool < d2) / 8 + {total}"
        """
    path = own(rules_file, body)
    frame = oddsmith.sweep("mine", {"dice": "0..4", "goal": "-2..8"}, rules=path)
    for dice, goal, mean, sd in frame[["dice", "goal", "mean", "sd"]].to_numpy():
        results = [
            sum(
                1000 * (f >= goal) + 100 * (f == 1) + (f < d2) / 8 + f * (total != "0")
                for f in roll
            )
            for roll in product(faces, repeat=int(dice))
            for d2 in (1, 2)
        ]
        assert (mean, sd) == pytest.approx((fmean(results), pstdev(results)), abs=1e-6)


class Duel(oddsmith.Settings):
    skill = oddsmith.Whole("Skill", 2, 0, 6, better=1)
    target = oddsmith.knob(oddsmith.Whole("Target", 8, 2, 14))


@oddsmith.scenario(
    "duel",
    oddsmith.Example("A six", rolls={"Attack": 6}, printed={"wins": True}),
    wins=oddsmith.chance("Chance to win", good=True),
)
def duel(dice, s: Duel):
    """Who wins?"""
    # A flaw to find, and a plain `if` for sweeps to split on.
    bonus = 0 if s.skill == 5 else s.skill
    return {"wins": dice.roll("Attack", 2, 6) + bonus >= s.target}


DUEL_FILE = """
[scenario.duel]
inputs.skill = { default = 2, range = "0..6", better = "higher" }
knobs.target = { default = 8, range = "2..14" }
steps = { attack = "2d6", wins = "attack + (0 if skill == 5 else skill) >= target" }
outcomes.wins = { good = true }
examples = [{ title = "A six", rolls.attack = 6, printed.wins = true }]
"""


@pytest.mark.parametrize("written", ["in Python", "in a file"])
def test_a_rule_of_ones_own_gets_every_feature(written, rules_file, tmp_path):
    in_python = written == "in Python"
    rule, path = duel if in_python else "duel", rules_file("" if in_python else DUEL_FILE)
    variant = rules_file(path.read_text() + "[duel]\ntarget = 9", "variant.toml")

    result = pickle.loads(pickle.dumps(oddsmith.run(rule, rules=path)))
    assert result.mean() == pytest.approx(26 / 36, abs=0.003)
    assert oddsmith.sweep(rule, {"skill": "4..5"}, rules=path)["mean"].is_monotonic_decreasing
    assert oddsmith.explain(rule, printed=True, rules=path)["told"].iloc[-1] == "yes"
    assert list(oddsmith.check(rule, rules=variant)["verdict"]) == ["contradicts", "roll"]
    comparison = oddsmith.compare(variant, only=rule)
    assert (comparison.differences["verdict"] == "loses").all()
    assert list(comparison.examples["verdict"]) == ["contradicts"]
    assert set(oddsmith.rank(rule, rules=path)["setting"]) == {"skill", "target"}
    tuned = oddsmith.tune(rule, {"target": None}, "wins<=50%", rules=path)
    assert tuned.solutions["settings", "target"][0] == 10
    assert "reversal" in set(oddsmith.findings(rule, rules=path)["kind"])
    explorer = oddsmith.explore(rule, rules=path)
    explorer.controls["target"].value = 10
    saved = explorer.save_rules(tmp_path / "saved.toml")
    assert exact(rule, "wins", saved) == pytest.approx(15 / 36)
    assert oddsmith.report(rule, tmp_path / "duel.pdf", rules=variant).stat().st_size > 10_000


def test_a_tracked_value_that_no_roll_decides_can_size_a_die(rules_file):
    text = """
        [scenario.climb]
        outcomes = ["height"]
        [scenario.climb.rounds]
        count = 2
        until = "height >= 4"
        start = { height = 0, size = 0 }
        each.size = "2 + 2 * round"
        each.height = "height + 1d(size)!"
    """
    # An exploding d4 averages 10/3 and stays under 4 three times in four; a d6 averages 4.2.
    found = oddsmith.run("climb", rules=rules_file(text), exact=True).mean()
    assert found == pytest.approx(10 / 3 + 0.75 * 4.2)


RISK = """
    [scenario.risk]
    inputs.armies = { default = 3, range = "1..5:2" }
    outcomes = ["best", "second", "worst", "sixes", "loot"]
    tables.prize = { "..-1" = 0, "0..4" = 1, "5.." = 10 }
    steps.attack = "(armies)d6"
    steps.best = "highest(attack)"
    steps.second = "highest(attack, 2) - best"
    steps.worst = "lowest(attack)"
    steps.sixes = "count(attack == 6)"
    steps.loot = "prize[best + second - worst - 3]"
"""


@pytest.mark.parametrize("armies", [1, 3, 5])
def test_the_highest_and_lowest_dice_of_a_named_pool(rules_file, armies):
    throws = [[*sorted(dice, reverse=True), 0] for dice in product(range(1, 7), repeat=armies)]
    spreads = [best + second - rest[-2] - 3 for rest in throws for best, second in [rest[:2]]]
    expected = {
        "best": [dice[0] for dice in throws],
        "second": [dice[1] for dice in throws],
        "worst": [dice[-2] for dice in throws],
        "loot": [0 if spread < 0 else 1 if spread < 5 else 10 for spread in spreads],
    }
    found = oddsmith.run("risk", {"armies": armies}, rules=rules_file(RISK), exact=True)
    for name, values in expected.items():
        odds = {value: times / len(throws) for value, times in Counter(values).items()}
        assert_same_odds(found.distribution(name), odds)


def test_a_story_shows_a_named_pools_dice_and_takes_them(cli, rules_file):
    rules = rules_file(RISK)
    for seed in range(20):
        story = oddsmith.explain("risk", rules=rules, seed=seed)
        faces = list(map(int, story["rolled"][0].partition("showing")[2].split()))
        assert list(story["result"][-5:-1]) == [*faces, faces.count(6)]
    told = cli("explain", "risk", "--rules", rules, "--roll", "attack=2,6,6").out
    assert "3d6, showing 6 6 2" in told
    for impossible in ("attack=2,6", "attack=2,6,7"):
        assert cli("explain", "risk", "--rules", rules, "--roll", impossible).code == 2


@pytest.mark.parametrize("rolls", ["attack = [6, 2, 6]", '"attack, from 2 up" = 3'])
def test_an_example_gives_a_pools_faces_or_a_count_of_them(rules_file, rolls):
    example = f"[[scenario.risk.examples]]\nrolls = {{ {rolls} }}\nprinted = {{ worst = 2 }}"
    found = oddsmith.check("risk", rules=rules_file(RISK + example))
    assert found["verdict"].iloc[-1] == "roll"
    # Three dice that all show 2 or more have a lowest of 2.8 on average.
    assert found["computed"][0] == pytest.approx(2 if "[" in rolls else 2.8)


def test_a_variant_changes_an_entry_of_a_table(rules_file, tmp_path):
    rules = rules_file(RISK + '[risk]\nprize."5.." = 20\nprize."..-1" = 1')
    assert sorted(oddsmith.compare(rules).edits["after"]) == ["1", "20"]
    assert list(oddsmith.run("risk", rules=rules, exact=True).distribution("loot").index) == [1, 20]
    best = oddsmith.tune("risk", {"prize.5..": "0..30"}, "loot<=1", rules=rules).solutions
    assert list(best["settings", "prize.5.."]) == [1, 0]
    explorer = oddsmith.explore("risk", rules=rules)
    explorer.controls["prize.0..4"].value = 7
    explorer.save_rules(saved := tmp_path / "saved.toml")
    assert list(oddsmith.run("risk", rules=saved).distribution("loot").index) == [1, 7, 20]
