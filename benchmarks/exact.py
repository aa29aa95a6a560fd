"""Exact sweeps and searches, and what ten times the size costs."""

import time
from functools import partial

import oddsmith
from benchmarks.other_peers import icepool_sweep
from benchmarks.timing import against, best, table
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
    icepool, oddsmith_time = best(theirs, partial(cold, ours), repeats=5)
    row = [
        f"{1e3 * icepool:.0f}",
        f"{1e3 * oddsmith_time:.1f}",
        against(icepool / oddsmith_time, 5),
    ]
    table(
        "A 720-cell exact sweep of `tattoo.quickening`, in ms",
        ["icepool", "Oddsmith", "Goal 5x, aim 10x"],
        [row],
    )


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
        "`findings`": oddsmith.findings,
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
