"""Sampling, against the same rules written by hand."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import oddsmith
from benchmarks import by_hand
from benchmarks.other_peers import numba_quickening
from benchmarks.timing import best, ratio, table

DATA = Path(__file__).parents[1] / "tests" / "data"
AS_FILES, FIGHT = DATA / "shipped_as_files.toml", DATA / "fight.toml"

# Each scenario that rolls dice, with the ranges that its settings are drawn from.
SCENARIOS = {
    "shadowrun.test": {"dice": (5, 20)},
    "tattoo.drain": {"force": (2, 8)},
    "tattoo.casting": {"foci": (2, 10)},
    "tattoo.ink": {"force": (2, 8)},
    "tattoo.creation": {"force": (2, 8)},
    "tattoo.upgrade": {"force": (2, 6)},
    "tattoo.repair": {"force": (2, 8)},
    "tattoo.book": {"force": (2, 8)},
    "tattoo.dispelling": {"rounds": (4, 8)},
    "tattoo.ward": {"force": (3, 6)},
    "tattoo.damage": {"force": (4, 9), "wounds": (3, 8)},
    "tattoo.wound": {},
    "tattoo.campaign": {"sessions": (15, 30), "repair_after": (1, 2)},
    "astral.overstress": {"essence": (4, 6)},
    "astral.first_overload": {"essence": (3, 6)},
    "astral.form": {"carried": (4, 6)},
    "astral.loadout": {},
    "astral.quest": {"rating": (4, 7)},
    "astral.creation": {"essence": (4, 6)},
    "astral.attack": {},
    "astral.implants": {},
    "astral.masking": {"viewer_dice": (4, 10)},
    "astral.vehicle": {"willpower": (4, 7)},
    "penetration.spell": {"level": (5, 20)},
    "penetration.spontaneous": {"level": (2, 12)},
    "penetration.device": {"bought": (0, 4)},
    "penetration.budget": {"spare_levels": (7, 11)},
    "penetration.potion": {"lab_total": (33, 45)},
    "penetration.parma": {"attack": (50, 70)},
    "penetration.certamen": {"rival": (28, 36)},
    "anchor.dismantle": {"creator_skill": (0, 4)},
    "anchor.dispel": {"creator_skill": (0, 4)},
    "anchor.ward": {"days": (3, 14)},
    "anchor.exert": {"minutes": (20, 60)},
}


def drawn(luck, ranges):
    return {name: luck.randint(*ends) for name, ends in ranges.items()}


def agree(means, scenario, settings, rules=None):
    """A peer that simulated something else would prove nothing."""
    exact = oddsmith.run(scenario, settings, exact=True, rules=rules)
    for name, mean in means.items():
        expected = exact.statistics(name)
        assert abs(mean - expected.mean) < 0.02 * expected.sd + 3e-3, (scenario, name, mean)


def quickening(luck):
    settings, name = drawn(luck, {"force": (2, 8), "caster_dice": (12, 22)}), "tattoo.quickening"
    agree(by_hand.simulate(by_hand.tattoo_quickening, 200_000, **settings), name, settings)
    agree(numba_quickening(200_000, **settings), name, settings)
    rows = []
    for trials in (1_000_000, 10_000_000):
        ours = partial(oddsmith.run, name, settings, trials=trials)
        with ProcessPoolExecutor(2) as processes:
            times = numpy, numba, one, two, _ = best(
                partial(by_hand.simulate, by_hand.tattoo_quickening, trials, **settings),
                partial(numba_quickening, trials, **settings),
                partial(ours, workers=1),
                partial(ours, workers=2),
                partial(ours, executor=processes),
            )
        peer, each = min(numpy, numba), (f"{1e9 * t / trials:.1f}" for t in times)
        rows.append([f"{trials:,}", *each, ratio(peer, one), ratio(peer, two)])
    headings = ["Trials", "NumPy", "Numba", "1 core", "2 cores", "2 processes"]
    headings += ["Ratio, 1 core", "Ratio, 2 cores"]
    inputs = "Force {force} with {caster_dice} dice".format(**settings)
    table(f"`{name}` at {inputs}, in ns a trial", headings, rows)


def every_scenario(luck, trials=4_000_000):
    def rows():
        for name, ranges in SCENARIOS.items():
            settings, peer = drawn(luck, ranges), getattr(by_hand, name.replace(".", "_"))
            agree(by_hand.simulate(peer, 200_000, **settings), name, settings)
            theirs, ours = best(
                partial(by_hand.simulate, peer, trials, **settings),
                partial(oddsmith.run, name, settings, trials=trials, workers=1),
                repeats=2,
            )
            times = (f"{1e9 * t / trials:.1f}" for t in (theirs, ours))
            yield f"`{name}`", *times, f"{theirs / ours:.1f}x"

    headings = ["Scenario", "NumPy", "Oddsmith", "Ratio"]
    table(
        f"Every other scenario with dice: {trials:,} trials on one core, in ns a trial",
        headings,
        rows(),
    )


def rules_files(luck, trials=10_000_000):
    rows = []
    for name in ("tattoo.drain", "anchor.dismantle"):
        run = partial(oddsmith.run, settings=drawn(luck, SCENARIOS[name]), trials=trials, workers=1)
        shipped, own = best(
            partial(run, name), partial(run, name.partition(".")[2], rules=AS_FILES)
        )
        times = (f"{1e9 * t / trials:.1f}" for t in (shipped, own))
        rows.append([f"`{name}`", *times, ratio(shipped, own)])
    table(
        "A shipped rule written as a rules file, in ns a trial",
        ["Scenario", "Shipped", "File", "Ratio"],
        rows,
    )


def fights(luck, trials=4_000_000):
    rows, health = [], luck.randint(20, 40)
    for most in (20, 100, 1000):
        settings = {"health": health, "most": most}
        agree(by_hand.simulate(by_hand.fight, 200_000, **settings), "fight", settings, FIGHT)
        ours = partial(oddsmith.run, "fight", settings, rules=FIGHT, workers=1)
        theirs, sampled, exact = best(
            partial(by_hand.simulate, by_hand.fight, trials, **settings),
            partial(ours, trials=trials),
            partial(ours, exact=True),
            repeats=2,
        )
        times = (f"{1e9 * t / trials:.0f}" for t in (theirs, sampled))
        rows.append([most, *times, f"{theirs / sampled:.1f}x", f"{exact:.3f}"])
    table(
        "A designer's own fight of about eight rounds, in ns a trial",
        ["Rounds allowed", "NumPy", "Oddsmith", "Ratio", "Exact, in seconds"],
        rows,
    )
