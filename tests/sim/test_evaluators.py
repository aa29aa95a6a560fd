import pickle
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pandas as pd
import pytest

import oddsmith
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.program import Program

TRIALS = 700_001


def sampled(**options):
    return oddsmith.run("tattoo.quickening", trials=TRIALS, **options).to_dict()


def test_one_seed_gives_the_same_numbers_on_any_workers():
    alone = sampled(workers=1)
    assert alone == sampled(workers=2) == sampled(workers=7) == sampled()
    assert alone["outcomes"] != sampled(seed=2)["outcomes"]
    with ThreadPoolExecutor(3) as threads:
        assert alone == sampled(executor=threads)


def test_runs_sweeps_and_searches_work_in_other_processes():
    vary = {"force": "1..4", "reroll_price": None}
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert sampled(executor=pool) == sampled()
        sweeps = [oddsmith.sweep("tattoo.quickening", vary, executor=e) for e in (pool, None)]
        searches = [
            oddsmith.tune("tattoo.quickening", vary, "karma<=4", executor=e).to_dict()
            for e in (pool, None)
        ]
        with pytest.raises(oddsmith.OddsmithError, match="division by zero"):
            oddsmith.odds("1 / (d6 - 1)", executor=pool)
    pd.testing.assert_frame_equal(*sweeps)
    assert searches[0] == searches[1]


def test_a_long_chain_can_be_sent_to_a_worker():
    dice, total = Dice(), 0
    for _ in range(3000):
        total = (total + dice.roll("Step")) % 7
    program = Program.of({"total": total})
    assert pickle.loads(pickle.dumps(program)).size == program.size > 5000


def test_results_rarer_than_one_cell_keep_their_odds():
    # Both are under 1 in 65,536: one at the end of its table, and one in a table of many rows.
    for expression, chance in {"7d6 == 42": 6**-7, "(6 + d40 // 40)d6 == 6": 0.975 * 6**-6}.items():
        hits = oddsmith.odds(expression, trials=60_000_000).mean() * 60_000_000
        expected = chance * 60_000_000
        assert abs(hits - expected) < 4 * expected**0.5


def test_memory_stays_flat():
    def peak(trials):
        tracemalloc.start()
        oddsmith.run("tattoo.quickening", trials=trials, workers=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(30_000_000) < 1.2 * peak(1_000_000)


@pytest.mark.parametrize("scenario", ["tattoo.creation", "penetration.spell", "astral.overstress"])
def test_the_trials_are_those_that_a_run_adds_up(scenario):
    rows = oddsmith.trials(scenario, trials=150_000, seed=3)
    run = oddsmith.run(scenario, trials=150_000, seed=3)
    for name in rows:
        assert dict(rows[name].value_counts(normalize=True)) == dict(run.distribution(name))


def test_variants_share_their_luck():
    few, more = (oddsmith.trials("shadowrun.test", {"dice": dice})["successes"] for dice in (6, 7))
    assert (more >= few).all()


def test_plain_dice_share_their_luck_on_every_trial(rules_file):
    rules = rules_file('[scenario.blow]\ninputs.size = 6\noutcomes = ["x"]\nsteps.x = "d(size)"')
    small, large = (oddsmith.trials("blow", {"size": size}, rules=rules)["x"] for size in (6, 8))
    assert (large - small).between(0, 2).all()


def test_rolls_of_one_name_are_still_independent():
    assert oddsmith.odds("d6 == d6", trials=100_000).mean() == pytest.approx(1 / 6, abs=0.01)


def test_past_the_exact_size_it_samples_and_says_so_unless_told_to_be_exact():
    huge = "d5000 * d5000"
    assert oddsmith.odds(huge).method == "sampled"
    with pytest.raises(oddsmith.TooLargeError, match="Sample instead"):
        oddsmith.odds(huge, exact=True)


def test_progress_reaches_the_total_and_an_interruption_stops_the_run():
    told = []
    oddsmith.run("tattoo.drain", trials=3e7, progress=lambda *news: told.append(news))
    assert len(told) > 1
    assert told == sorted(told)
    assert told[-1] == (3e7, 3e7)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        oddsmith.run("tattoo.quickening", trials=1e11, progress=interrupt)
