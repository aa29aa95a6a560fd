import logging
import os
import signal

import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import oddsmith
from oddsmith import Dice, Outcome, Settings, Whole

OWN = """
[scenario.surge]
inputs = { dice = 6, force = 4 }
outcomes = ["backlash"]
steps.backlash = "max(force - 2 * successes(dice, tn=force), 0)"

[scenario.brawl]
inputs.hp = 10
outcomes = ["won"]
play = '''
left = hp
foe = 10
while left > 0 and foe > 0:
    foe -= d6
    left -= d6 * (foe > 0)
won = left > 0
'''
"""


@pytest.fixture(scope="module")
def client():
    quiet = {"dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.mark.parametrize(
    "line",
    [
        "run tattoo.campaign",
        "run surge --trials 3e6",
        "sweep surge --vary dice=1..4 --vary force=2,6",
        "sweep surge --vary dice=1..3 --trials 3e5",
        "tune surge --vary dice=1..20 --target backlash<=0.1",
        "sweep brawl --vary hp=8..10 --trials 5000",
        "tune brawl --vary hp=4..20 --target won=55..70% --trials 20000",
    ],
)
def test_a_cluster_gives_the_numbers_of_one_worker(cli, client, rules_file, line):
    words = [*line.split(), "--rules", rules_file(OWN), "--format", "json"]

    def tasks_run():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_run()
    assert cli(*words, "--scheduler", client.scheduler.address).json == (
        cli(*words, "--workers", 1).json
    )
    assert tasks_run() > before


def test_a_rule_declared_in_a_script_needs_no_copy_on_the_workers(client):
    class Pool(Settings):
        size = Whole("Dice", 3, 1, 20)

    @oddsmith.scenario("pool", total=Outcome("Total"))
    def pool(dice: Dice, s: Pool):
        return {"total": dice.roll("Pool", s.size, 6) / 2}

    remote = oddsmith.run(pool, executor=client.get_executor())
    assert_frame_equal(remote.summary(), oddsmith.run(pool, workers=1).summary(), check_exact=True)


def test_losing_a_worker_midway_changes_nothing(client):
    victim, lost_at = min(client.nthreads()), []
    process = client.run(os.getpid, workers=[victim])[victim]

    def pull_the_plug(done, total):
        if not lost_at:
            lost_at.append(done / total)
            os.kill(process, getattr(signal, "SIGKILL", signal.SIGTERM))

    run = {"scenario": "tattoo.quickening", "trials": 100_000_000}
    survived = oddsmith.run(**run, executor=client.get_executor(), progress=pull_the_plug)
    assert lost_at[0] < 0.5
    assert victim not in client.nthreads()
    assert survived.to_dict() == oddsmith.run(**run, workers=1).to_dict()


def test_an_address_that_is_no_address(cli):
    said = cli("run", "tattoo.drain", "--scheduler", "nonsense://here")
    assert said.code == 2
    assert "no Dask scheduler" in said.err
