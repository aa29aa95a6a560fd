"""Exact sweeps and searches, and what ten times the size costs."""

import tempfile
import time
from functools import partial
from pathlib import Path

import icepool

import oddsmith
from benchmarks.other_peers import icepool_sweep
from benchmarks.timing import best, once, ratio, table
from oddsmith.sim.dice import odds, tables
from oddsmith.sim.dice import success_test as dice


def forget():
    """So that every timed grid is one not run before."""
    for module in (odds, tables, dice):
        for member in vars(module).values():
            getattr(member, "cache_clear", lambda: None)()


def cold(action):
    forget()
    return action()


def sweep(luck):
    force, pool = luck.randint(1, 3), luck.randint(6, 12)
    grid = {
        "force": range(force, force + 12),
        "caster_dice": range(pool, pool + 15),
        "caster_karma": range(4),
    }
    ours = partial(oddsmith.sweep, "tattoo.quickening", grid, exact=True)
    theirs = partial(icepool_sweep, *grid.values())
    means = ours().query("outcome == 'wearer_boxes'")["mean"]
    assert all(abs(a - b["wearer_boxes"]) < 2e-3 for a, b in zip(means, theirs(), strict=True))
    peer, oddsmith_time = best(theirs, partial(cold, ours), repeats=5)
    row = [
        f"{1e3 * peer:.0f}",
        f"{1e3 * oddsmith_time:.1f}",
        ratio(peer, oddsmith_time),
    ]
    table(
        "A 720-cell exact sweep of `tattoo.quickening`, in ms",
        ["icepool", "Oddsmith", "Ratio"],
        [row],
    )


def pools(luck):
    """Each is a formula, and the same mean by icepool."""
    d, extra = icepool.d, luck.randint(0, 3)
    many, twelve = 18 + extra, 10 + extra
    ranks = icepool.Deck(range(1, 14), times=4)
    oddsmith.odds("matches(draw(deck(1..3), 2)) + highest(d4 + d6)")  # loads what it needs
    asked = {
        f"highest(roll({many}, 4d6kh3))": lambda: d(6).highest(4, 3).highest(many),
        f"{5 * many}d10kh{many}": lambda: d(10).highest(5 * many, many),
        f"matches({many}d10)": lambda: d(10).pool(many).largest_count(),
        f"straight({many}d10)": lambda: d(10).pool(many).largest_straight(),
        f"highest({twelve}d6 + 6d8 + 4d12, 5)": lambda: (
            icepool.Pool({d(6): twelve, d(8): 6, d(12): 4}).highest(5).sum()
        ),
        f"sum(draw(deck(1..13, copies=4), {twelve}))": lambda: ranks.deal(twelve).sum(),
        f"matches(draw(deck(1..13, copies=4), {twelve}))": lambda: ranks.deal(
            twelve
        ).largest_count(),
    }
    rows = []
    for formula, theirs in asked.items():
        ours, means = partial(oddsmith.odds, formula, exact=True), []
        # icepool keeps what it has worked out, so each side is timed on its first try.
        peer, own = (
            once(lambda side=side, seen=means: seen.append(float(side().mean())))
            for side in (theirs, ours)
        )
        assert abs(means[0] - means[1]) < 1e-9, formula
        rows.append([f"`{formula}`", f"{1e3 * peer:.1f}", f"{1e3 * own:.1f}", ratio(peer, own)])
    table("Exact pools and hands, in ms", ["Question", "icepool", "Oddsmith", "Ratio"], rows)


def growth(luck):
    """Rules files with ten times the rows, entries, cards and characters."""

    def bestiary(count):
        rows = "\n".join(f"m{n} = {{ bonus = {luck.randint(0, 8)} }}" for n in range(count))
        rule = (
            "inputs.foe = { from = 'foes' }\noutcomes = ['hit']\nsteps.hit = 'd20 + foe.bonus > 12'"
        )
        return f"[scenario.r]\n{rule}\n[catalogue.foes]\n{rows}"

    def loot(count):
        rows = "\n".join(f"{n + 1} = {luck.randint(1, 500)}" for n in range(count))
        return (
            "[scenario.r]\noutcomes = ['x']\nsteps.x = "
            f"'t[d{count}]'\n[scenario.r.tables.t]\n{rows}"
        )

    def deck(count):
        return (
            "[scenario.r]\noutcomes = ['x']\nsteps.x = 'sum(draw(deck(1..13, "
            f"copies={count // 13}), 7))'"
        )

    def cast(count):
        sheets = (f"c{n} = {{ force = {luck.randint(1, 6)} }}" for n in range(count))
        return "[tattoo]\nstaging = 3\n[characters]\n" + "\n".join(sheets)

    with tempfile.TemporaryDirectory() as folder:
        path, pdf = Path(folder, "rules.toml"), Path(folder, "report.pdf")
        work = {
            "A sweep over 200 rows": (bestiary, 200, partial(oddsmith.sweep, "r", "foe")),
            "`rank` on a table of 100": (loot, 100, partial(oddsmith.rank, "r")),
            "A hand from 52 cards": (deck, 52, partial(oddsmith.run, "r", exact=True)),
            "A report on one scenario with 6 characters": (
                cast,
                6,
                partial(oddsmith.report, "tattoo.drain", pdf),
            ),
        }
        rows = []
        for title, (text, count, action) in work.items():
            times = []
            for scale in (1, 1, 10):  # the first only loads what it needs
                path.write_text(text(scale * count))
                times.append(once(partial(action, rules=path)))
            rows.append([title, f"{times[1]:.3f}", f"{times[2]:.3f}", ratio(times[2], times[1])])
    table("Ten times the rules, in seconds", ["Usual size", "Usual", "Ten times", "Cost"], rows)


def sizes(luck):
    extra = luck.randint(0, 4)

    def pool(scale):
        return oddsmith.run("tattoo.quickening", {"caster_dice": 20 * scale + extra}, exact=True)

    def sampled_pool(scale):
        return oddsmith.run("tattoo.quickening", {"caster_dice": 20 * scale + extra})

    def rounds(scale):
        return oddsmith.run("tattoo.campaign", {"sessions": 20 * scale + extra})

    def exact_rounds(scale):
        return oddsmith.run("tattoo.damage", {"force": 8, "wounds": 50 * scale + extra}, exact=True)

    def cells(scale):
        grid = {
            "force": "1..12",
            "caster_dice": f"{6 + extra}..{20 + extra}",
            "caster_karma": "0..3",
        }
        return oddsmith.sweep("tattoo.quickening", {**grid, "wearer_dice": range(1, scale + 1)})

    def search(scale):
        vary = {"force": "1..10", "wearer_dice": "1..10", "background": range(scale)}
        vary["bonus_dice"] = range(extra, extra + 10)
        return oddsmith.tune("tattoo.drain", vary, "wounded<=5%")

    def formulas(scale):
        vary = {"overstress_dice": f"{{1..{10 * scale}}}", "overstress_tn": f"{{1..10}} + {extra}"}
        vary |= {"rerolls": "0..4", "survival_successes": "1..2"}
        return oddsmith.tune(
            "astral.first_overload", vary, "dies=10..15%", across={"essence": "3..6"}
        )

    work = {
        "Exact, a pool of about 20 dice": pool,
        "A million trials, a pool of about 20 dice": sampled_pool,
        "A million campaigns of about 20 sessions": rounds,
        "Exact, about 50 wounds": exact_rounds,
        "A sweep of 720 cells": cells,
        "A search of 1,000 candidates": search,
        "A search of 1,000 candidates, 100 of them formulas": formulas,
    }
    rows = []
    for title, action in work.items():
        usual, large = best(
            *(partial(cold, partial(action, scale)) for scale in (1, 10)), repeats=2
        )
        rows.append([title, f"{usual:.3f}", f"{large:.3f}", f"{large / usual:.1f}x"])
    table("Ten times the size, in seconds", ["Usual size", "Usual", "Ten times", "Cost"], rows)


def features(luck):
    force = luck.randint(2, 8)
    explorer = oddsmith.explore("tattoo.quickening", outcome="wearer_boxes", across="force")
    slider = explorer.controls["caster_dice"]
    names = oddsmith.scenarios()["scenario"]
    work = {
        f"`run`, exact, all {len(names)} scenarios": lambda: [
            oddsmith.run(n, exact=True) for n in names
        ],
        "`run`, a million trials of each": lambda: [oddsmith.run(name) for name in names],
        "`check`": oddsmith.check,
        "`explain`": partial(oddsmith.explain, "tattoo.creation", {"force": force}),
        "`rank`": partial(oddsmith.rank, "tattoo.creation", {"force": force}),
        "`compare`, house against book": partial(oddsmith.compare, "book", "shipped"),
        "`findings`, without fixes": partial(oddsmith.findings, fixes=0),
        "`trials`, a million rows": partial(oddsmith.trials, "tattoo.quickening", trials=10**6),
        "`explore`, one move of a slider": lambda: setattr(slider, "value", slider.value + 1),
    }
    rows = []
    for title, action in work.items():
        forget()
        began = time.perf_counter()
        action()
        rows.append([title, f"{time.perf_counter() - began:.3f}"])
    table("Python calls, in seconds", ["Call", "Time"], rows)
