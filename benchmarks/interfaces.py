"""Whole commands, the notebooks and the PDF, each in a process of its own."""

import compileall
import os
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import oddsmith
from benchmarks.timing import against, best, table

ODDSMITH = [sys.executable, "-m", "oddsmith"]
PARTY = Path(__file__).with_name("party.toml")


def call(command, folder=None):
    subprocess.run(command, check=True, capture_output=True, cwd=folder)


def start_up(luck):
    for package in ("", "sim", "analysis", "reports"):  # as pip does when it installs a wheel
        compileall.compile_dir(Path(oddsmith.__file__).parent / package, quiet=1)
    commands = {
        "--help": (["--help"], 1),
        "odds": (["odds", f"{luck.randint(2, 9)}d6 + 1 >= {luck.randint(8, 20)}"], 2),
        "run": (["run", "tattoo.quickening", "--set", f"force={luck.randint(2, 8)}"], 2),
    }
    pandas, *times = best(
        partial(call, [sys.executable, "-c", "import pandas"]),
        *(partial(call, ODDSMITH + words) for words, _ in commands.values()),
        repeats=7,
    )
    rows = [
        [
            f"`oddsmith {name}`",
            f"{taken:.2f}",
            against(taken / pandas, goal, at_most=True),
            f"{goal}x",
        ]
        for (name, (_, goal)), taken in zip(commands.items(), times, strict=True)
    ]
    title = f"Start-up, against {pandas:.2f} s to import pandas"
    table(title, ["Command", "Seconds", "Ratio", "At most"], rows)


def commands(luck):
    price = f"binding_karma=max(floor(force ** 2 / {luck.randint(3, 5)}), 1)"
    work = {
        "sweep, 720 cells and a chart": "sweep tattoo.quickening --vary caster_dice=5..64 "
        "--vary force=1..12 --plot sweep.png",
        "check": "check",
        "compare": f"compare --set '{price}'",
        "rank, a campaign": "rank tattoo.campaign",
        "tune, from a rules file": "tune astral.first_overload --rules rules.toml",
        "findings": "findings",
        "report, one rule of a designer's own": "report attack --rules example_attack.toml",
        "report, a fight too large to be exact": f"report party --rules {shlex.quote(str(PARTY))}",
        "report, in full": "report",
        "report, in full, before and after": f"report --rules rules.toml --set '{price}'",
    }
    with tempfile.TemporaryDirectory() as folder:
        oddsmith.init(folder)
        rows = [
            [
                title,
                f"{best(partial(call, ODDSMITH + shlex.split(line), folder), repeats=1)[0]:.1f}",
            ]
            for title, line in work.items()
        ]
        for path in sorted(Path(folder).glob("*.ipynb")):
            client = NotebookClient(
                nbformat.read(path, 4), resources={"metadata": {"path": folder}}
            )
            rows.append([f"the notebook {path.stem}", f"{best(client.execute, repeats=1)[0]:.1f}"])
    table("Commands and notebooks, in seconds", ["Work", "Time"], rows)


def peak_memory(words):
    """In MB, on Linux."""
    process = subprocess.Popen(ODDSMITH + words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def memory(luck):
    rows = []
    for trials in (10**7, 10**9):
        began = time.perf_counter()
        peak = peak_memory(
            f"run tattoo.quickening --trials {trials} --seed {luck.getrandbits(20)}".split()
        )
        rows.append([f"{trials:,}", f"{time.perf_counter() - began:.1f}", f"{peak:.0f}"])
    table("`oddsmith run tattoo.quickening`", ["Trials", "Seconds", "Peak memory, MB"], rows)
