"""Prices, matchups, fixes written to a file, and a catalogue tuned whole."""

import csv
import itertools
import shlex
import shutil

import icepool
import numpy as np
import pytest

import oddsmith
from oddsmith.analysis.matchups import best_mix
from oddsmith.sim.evaluate.runner import Runner
from tests.helpers import PLAY

WEAPONS, CLASSES = PLAY / "weapons.toml", PLAY / "classes.toml"
ARM_WRESTLING = """
    [catalogue.folk]  # who turns up
    ann = { might = 9, grip = 1 }
    bo = { might = 5, grip = 2 }
    cy = { might = 5, grip = 1 }
    di = { might = 1, grip = 2 }

    [scenario.wrestle]
    picks.hero = { from = "folk" }
    inputs.rival = { from = "folk" }
    outcomes.won.good = true
    steps.lead = "d20 + hero.might + hero.grip - d20 - rival.might - rival.grip"
    steps.won = "lead > 0 or (lead == 0 and d2 == 1)"
"""


def shop(rules_file, prices):
    rows = "\n".join(f"i{n} = {{ worth = {n}, gold = {x} }}" for n, x in enumerate(prices, 1))
    return rules_file(f"""
        [scenario.buy]
        picks.item = {{ from = "items" }}
        outcomes = {{ worth = {{ good = true }}, gold = {{ cost = true }} }}
        steps = {{ worth = "item.worth", gold = "item.gold" }}
        [catalogue.items]
        {rows}""")


def test_a_weapons_value_is_its_average_over_the_armors(cli):
    rows = cli("price", "strike", "--rules", WEAPONS, "--across", "armor", "--format", "json").json
    rows = {row["name"]: row for row in rows}

    def longsword(armor, soak):
        blow = lambda dice: (dice @ icepool.d8 + 2 - soak).clip(0, None).mean()  # noqa: E731
        return (blow(2) + sum(natural + 4 >= armor for natural in range(1, 20)) * blow(1)) / 20

    means = [float(longsword(*armor)) for armor in [(11, 0), (13, 1), (15, 2), (17, 4)]]
    assert rows["longsword"]["value"] == pytest.approx(np.mean(means))
    odd = {name: row["verdict"] for name, row in rows.items() if row["verdict"] != "fair"}
    assert odd == {"mace": "bargain", "rapier": "rip-off", "greatsword": "rip-off"}


@pytest.mark.parametrize("curve", [lambda n: 10 * n, lambda n: 5 * n * n, lambda n: 25 * 2**n])
def test_outliers_do_not_drag_the_curve(rules_file, curve):
    fair = [curve(n) for n in range(1, 10)]
    prices = [*fair[:3], fair[3] * 20, *fair[4:7], fair[0], fair[8]]
    found = oddsmith.price("buy", rules=shop(rules_file, prices))
    assert list(found["fair_cost"]) == pytest.approx(fair)
    assert list(found["suggested"]) == fair
    assert list(found["verdict"][[3, 7]]) == ["rip-off", "bargain"]


def test_a_list_whose_prices_are_mostly_tied_still_rises(rules_file):
    found = oddsmith.price("buy", rules=shop(rules_file, [10, 10, 10, 10, 10, 10, 20, 20]))
    assert found["fair_cost"].is_monotonic_increasing
    assert list(found["verdict"][-2:]) == ["fair", "fair"]


def test_a_list_too_short_for_a_curve_is_refused(rules_file):
    with pytest.raises(oddsmith.OddsmithError, match="needs 3 options"):
        oddsmith.price("buy", rules=shop(rules_file, [1, 2]))


@pytest.mark.parametrize("seed", range(8))
def test_no_mix_on_a_fine_grid_beats_the_best_mix(seed):
    payoffs = np.random.default_rng(seed).random((3, 4))
    mix, worth = best_mix(payoffs)
    shares = [(a, b, 60 - a - b) for a in range(61) for b in range(61 - a)]
    on_the_grid = (np.array(shares) / 60 @ payoffs).min(axis=1).max()
    assert (mix @ payoffs).min() == pytest.approx(worth)
    assert worth - 0.02 <= on_the_grid <= worth + 1e-9


def test_the_classes_counter_each_other_and_the_bard_is_never_worth_picking(cli):
    said = cli("matchups", "bout", "--rules", CLASSES, "--format", "json").json
    matrix = np.array(said["matrix"])
    assert matrix + matrix.T == pytest.approx(np.ones((4, 4)))
    assert (np.array(list(said["mix"].values())) @ matrix).min() == pytest.approx(0.5)
    assert said["never"] == ["bard"]


def test_a_sweep_prints_and_draws_as_a_matrix(cli, tmp_path):
    words = ["sweep", "strike", "--rules", WEAPONS, "--vary", "weapon,armor", "--outcome", "damage"]
    lines = cli(*words, "--matrix", "--format", "csv", "--plot", "m.svg").out.splitlines()
    assert (len(lines), len(lines[0].split(","))) == (9, 6)
    assert (tmp_path / "m.svg").stat().st_size > 1000


def test_each_findings_command_runs(cli, rules_file):
    for path in (WEAPONS, rules_file(ARM_WRESTLING)):
        commands = oddsmith.findings(rules=path, fixes=0)["command"]
        assert {cli(*shlex.split(each)[1:]).code for each in commands} == {0}


def test_one_command_balances_the_weapons_and_leaves_the_spreadsheet(cli, tmp_path):
    assert cli("fix", "--rules", WEAPONS, "-o", "new.toml").code == 0
    assert oddsmith.findings(rules="new.toml").empty
    assert (tmp_path / "new.toml").read_text().startswith(WEAPONS.read_text())
    assert (tmp_path / "weapons.csv").read_bytes() == (PLAY / "weapons.csv").read_bytes()
    assert set(oddsmith.price("strike", rules="new.toml", across="armor")["verdict"]) == {"fair"}


def test_fix_takes_only_the_findings_named(tmp_path):
    second = oddsmith.findings(rules=WEAPONS, fixes=2)["fix"][1]
    assert list(oddsmith.fix(rules=WEAPONS, only=2)["fix"]) == [second]
    with pytest.raises(oddsmith.OddsmithError, match="no finding 9: these rules have 4"):
        oddsmith.fix(output=tmp_path / "new.toml", rules=WEAPONS, only="1,9")
    assert not list(tmp_path.iterdir())


def test_fix_overwrites_nothing(cli, tmp_path):
    shutil.copy(WEAPONS, "taken.toml")
    (tmp_path / "weapons.csv").write_text("another list")
    assert "already there" in cli("fix", "--rules", WEAPONS, "-o", "taken.toml").err
    assert "another weapons.csv" in cli("fix", "--rules", WEAPONS, "-o", "new.toml").err
    assert (tmp_path / "weapons.csv").read_text() == "another list"
    assert not (tmp_path / "new.toml").exists()


def test_csv_has_each_fix_as_a_setting_and_its_value(cli):
    said = cli("fix", "--rules", WEAPONS, "--only", "1", "--format", "csv")
    assert next(csv.DictReader(said.out.splitlines()))["fix"] == "weapons.mace.gold=15"


CLIMB = """
    [scenario.climb]  # up the wall
    inputs.skill = { default = 6, range = "0..10", better = "higher" }
    outcomes.up.good = true
    play = '''
    # 5 marks a master
    bonus = skill + 5 * (skill >= 5)
    up = d20 + bonus >= 16
    '''
"""


def test_a_number_inside_a_script_is_fixed_and_the_comments_stay(rules_file, tmp_path):
    oddsmith.fix(output=tmp_path / "new.toml", rules=rules_file(CLIMB))
    text = (tmp_path / "new.toml").read_text()
    assert text.count("# 5 marks a master\n") == 2
    assert "# up the wall" in text
    assert oddsmith.findings(rules=tmp_path / "new.toml").empty


def test_a_fix_keeps_the_files_targets(rules_file):
    target = "[[targets]]\nscenario = 'climb'\ngoal = 'up = {}'\nacross.skill = '{}'"
    (row,) = oddsmith.findings(rules=rules_file(CLIMB + target.format("80%", 6))).to_dict("records")
    kept = oddsmith.run("climb", row["fix"], exact=True, rules=rules_file(CLIMB)).mean("up")
    assert kept == pytest.approx(0.8)
    pinned = CLIMB + target.format("75%", 5) + "\n" + target.format("45%", 4)
    (row,) = oddsmith.findings(rules=rules_file(pinned)).to_dict("records")
    assert row["fix"] is None
    assert "No fix was found in" in row["advice"]


@pytest.mark.parametrize(
    ("mark", "left"),
    [("kind = 'Cliff'", 0), ("kind = 'cliff'\nsetting = 'skill'", 0), ("kind = 'wall'", 1)],
)
def test_an_intended_finding_is_left_out(rules_file, mark, left):
    path = rules_file(f"{CLIMB}\n[[intended]]\nscenario = 'climb'\nwhy = 'mastery'\n{mark}")
    assert len(oddsmith.findings(rules=path, fixes=0)) == left


def test_a_misspelt_kind_is_refused(rules_file):
    path = rules_file(f"{CLIMB}\n[[intended]]\nscenario = 'climb'\nkind = 'clif'")
    with pytest.raises(oddsmith.OddsmithError, match=r"intended: number 1: .*cliff"):
        oddsmith.findings(rules=path)


def test_a_scenario_named_intended_still_opens(rules_file):
    text = "[scenario.intended]\nknobs.k = 1\noutcomes = ['x']\nsteps.x = 'k'\n[intended]\nk = 2"
    assert oddsmith.run("intended", rules=rules_file(text), exact=True).mean("x") == 2


def test_a_catalogue_is_balanced_with_as_few_cells_as_brute_force_needs(rules_file, tmp_path):
    lead = icepool.d20 - icepool.d20
    wins = {gap: float((2 * (lead + gap) + icepool.d2 > 1).mean()) for gap in range(-30, 31)}

    def is_even(totals):
        return all(0.45 <= np.mean([wins[a - b] for b in totals]) <= 0.55 for a in totals)

    now = (10, 7, 6, 3)
    even = filter(is_even, itertools.product(range(2, 12), repeat=4))
    fewest = min(np.not_equal(each, now).sum() for each in even)
    found = oddsmith.tune(
        "wrestle",
        "folk",
        "won=45..55%",
        across="hero",
        average="rival",
        rules=rules_file(ARM_WRESTLING),
        output=tmp_path / "even.toml",
    )
    assert len(found.edit) == fewest == 2
    averages = oddsmith.matchups("wrestle", rules=tmp_path / "even.toml").picks["average"]
    assert averages.between(0.45, 0.55).all()


def test_a_file_can_set_that_target_and_vary_one_column(rules_file):
    path = rules_file(f"""{ARM_WRESTLING}
        [[targets]]
        scenario = "wrestle"
        goal = "won = 45..55%"
        across = ["hero"]
        average = ["rival"]
        vary = ["folk.*.might"]""")
    assert set(oddsmith.tune("wrestle", rules=path).edit) == {"folk.ann.might", "folk.di.might"}


def test_a_sampled_search_spends_its_trials_on_the_candidates_in_doubt(rules_file, monkeypatch):
    spent, sample, sample_by = [], Runner.sample, Runner.sample_by
    monkeypatch.setattr(Runner, "sample", lambda *x: spent.append(len(x[3])) or sample(*x))
    monkeypatch.setattr(Runner, "sample_by", lambda *x: spent.append(x[3]) or sample_by(*x))
    path = rules_file("[scenario.r]\nknobs.k = 1\noutcomes = ['hit']\nsteps.hit = 'd100 <= k'")
    found = oddsmith.tune("r", {"k": "1..100"}, "hit=40.5..44.5%", rules=path, trials=10**6)
    assert list(found.solutions["settings", "k"]) == [41, 42, 43, 44]
    assert list(found.solutions["outcomes", "hit"]) == pytest.approx(
        [0.41, 0.42, 0.43, 0.44], abs=0.01
    )
    assert sum(spent) < 8 * 10**6
