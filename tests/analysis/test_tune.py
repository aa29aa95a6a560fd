import random
from itertools import product

import pytest

import oddsmith
from oddsmith.sim.model.targets import Goal
from oddsmith.sim.rulesfile.rulebook import Rulebook
from tests.helpers import exact

PROBLEMS = {
    "tattoo.drain": ("wounded", ["force", "bonus_dice", "wearer_dice", "drain_level", "staging"]),
    "anchor.dismantle": ("dismantled", ["creator_skill", "overclocks", "ties", "specialist"]),
    "penetration.spell": ("penetrates", ["arts", "level", "vis", "subtract_level"]),
}


@pytest.mark.parametrize("seed", range(18))
def test_tune_agrees_with_brute_force(seed):
    rng = random.Random(seed)
    name = rng.choice(sorted(PROBLEMS))
    scenario, (outcome, names) = Rulebook().scenario(name), PROBLEMS[name]
    *varied, spanned = rng.sample(names, 3)
    values = {n: [scenario.settings[n].plain(x) for x in scenario.usual(n)] for n in names}
    vary = {n: rng.sample(values[n], min(5, len(values[n]))) for n in varied}
    across = {spanned: values[spanned][:2]} if seed % 2 else {}
    low = rng.uniform(0, 0.6)
    high = low + rng.uniform(0.05, 0.4)

    def miss(candidate):
        cases = [{spanned: x} for x in across[spanned]] if across else [{}]
        means = [exact(name, outcome, **candidate, **case) for case in cases]
        return max(0, low - min(means), max(means) - high)

    candidates = [dict(zip(vary, each, strict=True)) for each in product(*vary.values())]
    expected = [each for each in candidates if miss(each) == 0]
    found = oddsmith.tune(name, vary, f"{outcome}={low}..{high}", across=across).to_dict()
    solutions = [each["settings"] for each in found["solutions"]]
    assert sorted(solutions, key=str) == sorted(expected, key=str)
    now = scenario.plain_values()
    edits = [sum(each[n] != now[n] for n in each) for each in solutions]
    assert edits == sorted(edits)
    if not expected:
        assert miss(found["nearest"]["settings"]) == pytest.approx(min(map(miss, candidates)))


def test_the_smallest_edit_comes_first_with_its_side_effects():
    first = oddsmith.tune("tattoo.drain", {"bonus_dice": "0..20"}, "wounded<=0.05").solutions.iloc[
        0
    ]
    assert first["settings", "bonus_dice"] == 8
    assert first["outcomes", "boxes"] == pytest.approx(exact("tattoo.drain", "boxes", bonus_dice=8))


def test_a_target_met_exactly_is_met():
    def solutions(target):
        return len(oddsmith.tune("astral.first_overload", {"essence": [3]}, target).solutions)

    assert [solutions(t) for t in ("dies<=12.5%", "dies>=0.125", "dies=1/8", "dies<12.5%")] == [
        1,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    "text",
    ["dies=10..15%", "dies = 10-15%", "10% <= dies <= 15%", "Dies in 0.1..0.15", "dies=10% to 15%"],
)
def test_a_band_as_people_write_it(text):
    goal = Goal.read(text, Rulebook().scenario("astral.overstress"))
    assert (goal.outcome, goal.low, goal.high) == ("dies", pytest.approx(0.1), pytest.approx(0.15))


def test_the_cheapest_safe_set_of_forms():
    vary = {"forms": "fluidity_{1..4}+aural_armor_{1..3}", "buy_down": "0..5"}
    targets = ["dies<=0", "reaction>=8", "armor>=2"]
    best = oddsmith.tune("astral.loadout", vary, targets, minimize="karma").solutions.iloc[0]
    assert list(best["settings"]) == ["fluidity_4+aural_armor_2", 3]
    assert best["outcomes", "karma"] == 51 + 16 + 30


def test_a_players_best_choice_is_a_legal_one():
    vary = {"anchor_level": None, "repeaters": "0..20"}
    best = oddsmith.tune("anchor.ward", vary, maximize="radius").solutions.iloc[0]
    assert list(best["settings"]) == [4, 7]


def test_a_space_too_large_to_try_is_searched():
    vary = {"arts": "0..200", "resistance": "0..500", "talent": "0..200", "aura": "-50..50"}
    found = oddsmith.tune("penetration.spell", vary, "penetrates=80..90%")
    assert not found.exhaustive
    best = dict(found.solutions["settings"].iloc[0])
    assert 0.8 <= exact("penetration.spell", "penetrates", **best) <= 0.9
    now = Rulebook().scenario("penetration.spell").plain_values()
    assert sum(best[name] != now[name] for name in best) == 1


def test_a_sampled_winner_is_confirmed_on_fresh_dice():
    def sampled(bonus_dice, seed):
        return oddsmith.run("tattoo.drain", {"bonus_dice": bonus_dice}, trials=300, seed=seed).mean(
            "wounded"
        )

    def solutions(seed):
        found = oddsmith.tune(
            "tattoo.drain", {"bonus_dice": "6..10"}, "wounded<=5%", trials=300, seed=seed
        )
        assert found.method == "sampled"
        return sorted(found.solutions["settings", "bonus_dice"])

    for seed in range(12):
        twice = [n for n in range(6, 11) if max(sampled(n, seed), sampled(n, seed + 1)) <= 0.05]
        assert solutions(seed) == twice


def test_every_sampled_winner_gets_its_second_look():
    vary = {"stress": "5.5..7:0.01"}  # a flat stretch just misses, and may pass by luck
    found = oddsmith.tune("astral.overstress", vary, "dies<=33.3%", trials=10_000).solutions
    assert (found["settings", "stress"] <= 6).sum() == 51


def test_a_chance_of_zero_means_never():
    assert oddsmith.tune("tattoo.drain", {"bonus_dice": "0..80"}, "wounded<=0").solutions.empty


@pytest.mark.parametrize(
    ("given", "same_as"),
    [
        ({}, {"character": "K", "across": {"force": "3..5"}}),
        ({"character": "Big"}, {"character": "Big", "across": {"force": "3..5"}}),
        ({"across": {"force": 6}}, {"character": "K", "across": {"force": 6}}),
        (
            {"settings": {"force": 2, "wearer_dice": 1}},
            {"settings": {"force": 2, "wearer_dice": 1}},
        ),
    ],
)
def test_a_call_overrides_a_files_target(rules_file, given, same_as):
    rules = rules_file("""
        characters = { K.wearer_dice = 3, Big.wearer_dice = 9 }
        [[targets]]
        scenario = "tattoo.drain"
        character = "K"
        goal = "wounded<=1%"
        across.force = "3..5"
        vary.bonus_dice = "0..40"
    """)
    filed = oddsmith.tune("tattoo.drain", rules=rules, **given).solutions
    typed = oddsmith.tune("tattoo.drain", None, "wounded<=1%", rules=rules, **same_as).solutions
    assert list(filed["settings", "bonus_dice"]) == list(typed["settings", "bonus_dice"]) != []


def test_each_targets_values_are_all_tried(rules_file):
    rules = rules_file("""targets = [
        { scenario = "tattoo.drain", goal = "wounded <= 5%", vary.bonus_dice = "0..12" },
        { scenario = "tattoo.drain", goal = "boxes <= 1", vary.bonus_dice = "0..4" },
    ]""")
    assert oddsmith.tune("tattoo.drain", rules=rules).solutions["settings", "bonus_dice"][0] == 8
