"""Whole commands, the notebooks and the PDF, each in a process of its own."""

import compileall
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import oddsmith
from benchmarks.encounters import AMBUSH
from benchmarks.timing import best, once, ratio, table
from tests import browsing

ODDSMITH = [sys.executable, "-m", "oddsmith"]
PARTY = Path(__file__).with_name("party.toml")


def call(command, folder=None):
    subprocess.run(command, check=True, capture_output=True, cwd=folder)


def start_up(luck):
    for package in ("", "sim", "analysis", "reports"):  # as pip does when it installs a wheel
        compileall.compile_dir(Path(oddsmith.__file__).parent / package, quiet=1)
    commands = {
        "--help": ["--help"],
        "odds": ["odds", f"{luck.randint(2, 9)}d6 + 1 >= {luck.randint(8, 20)}"],
        "run": ["run", "tattoo.quickening", "--set", f"force={luck.randint(2, 8)}"],
    }
    numpy, *times = best(
        partial(call, [sys.executable, "-c", "import numpy"]),
        *(partial(call, ODDSMITH + words) for words in commands.values()),
        repeats=9,
    )
    rows = [
        [f"`oddsmith {name}`", f"{taken:.2f}", ratio(taken, numpy)]
        for name, taken in zip(commands, times, strict=True)
    ]
    table(f"Start-up, against {numpy:.2f} s to import NumPy", ["Command", "Seconds", "Ratio"], rows)


def second_core(luck):
    force, hp = luck.randint(2, 8), luck.randint(40, 60)
    ambush = f"ambush --rules {shlex.quote(str(AMBUSH))}"
    work = {
        "A run of a billion trials": f"run tattoo.quickening --set force={force} --trials 1e9",
        "A sampled sweep of 24 fights": f"sweep {ambush} --vary monsters.ogre.hp={hp}..{hp + 23}",
        "A sampled search of 400 formulas": "tune tattoo.drain --trials 1e6 --target wounded<=20% "
        f"--set force={force} --vary 'drain_tn={{1..20}} + force / {{1..20}}'",
        "A search of 121 fights": f"tune {ambush}",
    }
    rows = []
    for title, line in work.items():
        words = ODDSMITH + shlex.split(line)
        one, two = (once(partial(call, words + more)) for more in (["--workers", "1"], []))
        rows.append([title, f"{one:.1f}", f"{two:.1f}", ratio(one, two)])
    table("A second core, in seconds", ["Command", "1 core", "2 cores", "Ratio"], rows)


def encounter(luck):
    ambush = ["ambush", "--rules", str(AMBUSH), "--seed", str(luck.getrandbits(20))]
    with tempfile.TemporaryDirectory() as folder:
        commands = ("run", "tune", "findings", "rank", "report")
        times = [once(partial(call, [*ODDSMITH, name, *ambush], folder)) for name in commands]
    rows = [
        [f"`{x}`", f"{t:.1f}", ratio(t, times[0])] for x, t in zip(commands, times, strict=True)
    ]
    table("Commands on `ambush.toml`", ["Command", "Seconds", "Against `run`"], rows)


def workbench(luck):
    """From a key press to new numbers on the page. Needs Chromium."""
    sliders = {
        "Attacks with advantage": "",
        "Tattoo magic": "Caster's dice",
        "A duel": "",
        "An encounter": "",
    }
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        browsing.workbench(folder) as address,
        browsing.browser_page(1280, 720) as page,
    ):
        for start, label in sliders.items():
            page.goto(address)
            page.wait_for_function("window.socket?.connected")
            page.get_by_role("button", name=start).click()
            slider = page.locator(".control", has_text=label).locator(".q-slider__track-container")
            times = []
            for _ in range(5):
                page.wait_for_timeout(2500)
                shown, began = page.locator(".tiles").inner_text(), time.perf_counter()
                slider.first.press("ArrowRight")
                page.wait_for_function(
                    "x => document.querySelector('.tiles').innerText != x", arg=shown
                )
                times.append(time.perf_counter() - began)
            rows.append([start, f"{statistics.median(times):.2f}"])
    table("A workbench slider, to its first answer", ["Rules", "Median seconds"], rows)


def commands(luck):
    price = f"binding_karma=max(floor(force ** 2 / {luck.randint(3, 5)}), 1)"
    work = {
        "sweep, 720 cells and a chart": "sweep tattoo.quickening --vary caster_dice=5..64 "
        "--vary force=1..12 --plot sweep.png",
        "check": "check",
        "compare": f"compare --set '{price}'",
        "rank, a campaign": "rank tattoo.campaign",
        "tune, from a rules file": "tune astral.first_overload --rules rules.toml",
        "price": "price strike --rules example_weapons.toml --across armor --plot prices.png",
        "matchups": "matchups bout --rules example_classes.toml",
        "fix, a weapon list": "fix --rules example_weapons.toml",
        "fix, four classes": "fix --rules example_classes.toml",
        "findings, with 15 fixes": "findings",
        "report, one rule of a designer's own": "report attack --rules example_attack.toml",
        "the same as a web page": "report attack --rules example_attack.toml -o attack.html",
        "report, a fight too large to be exact": f"report party --rules {shlex.quote(str(PARTY))}",
        "report, in full": "report",
        "report, in full, before and after": f"report --rules rules.toml --set '{price}'",
    }
    with tempfile.TemporaryDirectory() as folder:
        oddsmith.init(folder)
        rows = [
            [
                title,
                f"{once(partial(call, ODDSMITH + shlex.split(line), folder)):.1f}",
            ]
            for title, line in work.items()
        ]
        for path in sorted(Path(folder).glob("*.ipynb")):
            client = NotebookClient(
                nbformat.read(path, 4), resources={"metadata": {"path": folder}}
            )
            rows.append([f"the notebook {path.stem}", f"{once(client.execute):.1f}"])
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
    table(
        "`oddsmith run tattoo.quickening`",
        ["Trials", "Seconds", "Peak memory of the largest process, MB"],
        rows,
    )
