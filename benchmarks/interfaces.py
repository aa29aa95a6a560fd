"""Whole commands, the notebooks and the PDF, each in a process of its own."""

import compileall
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import oddsmith
from benchmarks.timing import against, best, table

ODDSMITH = [sys.executable, "-m", "oddsmith"]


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
        "tune, from a rules file": "tune astral.first_overload --rules rules.toml",
        "findings": "findings",
        "report, one rule of a designer's own": "report attack --rules example_attack.toml",
        "report, in full": "report",
    }
    with tempfile.TemporaryDirectory() as folder:
        oddsmith.init(folder)
        lines = {title: words.split() for title, words in work.items()}
        lines["report, in full, before and after"] = [
            "report",
            "--rules",
            "rules.toml",
            "--set",
            price,
        ]
        rows = [
            [title, f"{best(partial(call, ODDSMITH + words, folder), repeats=1)[0]:.1f}"]
            for title, words in lines.items()
        ]
        for path in sorted(Path(folder).glob("*.ipynb")):
            client = NotebookClient(
                nbformat.read(path, 4), resources={"metadata": {"path": folder}}
            )
            rows.append([f"the notebook {path.stem}", f"{best(client.execute, repeats=1)[0]:.1f}"])
    table("Commands and notebooks, in seconds", ["Work", "Time"], rows)


def memory(luck):
    rows = []
    for trials in ("1e7", "1e9"):
        words = [
            "run",
            "tattoo.quickening",
            "--trials",
            trials,
            "--seed",
            str(luck.randrange(10**6)),
        ]
        process = subprocess.Popen(ODDSMITH + words, stdout=subprocess.DEVNULL)
        usage = []
        (taken,) = best(lambda p=process, u=usage: u.append(os.wait4(p.pid, 0)[2]), repeats=1)
        rows.append([f"{float(trials):,.0f}", f"{taken:.1f}", f"{usage[0].ru_maxrss / 1024:.0f}"])
    table("`oddsmith run tattoo.quickening`", ["Trials", "Seconds", "Peak memory, MB"], rows)
