"""Best play, against the Storm model checker."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import oddsmith
from benchmarks.loops import storm
from benchmarks.timing import best, ratio, table
from oddsmith.sim.evaluate import best_play

PIG = Path(__file__).parents[1] / "tests" / "data" / "play" / "pig.toml"


def prism_pig(goal):
    """A state for each score and pot, and no others."""
    rolls = " + ".join(f"1/6 : (pot'=min(pot+{face}, {goal}-score))" for face in range(2, 7))
    return f"""mdp
        module pig
          score : [0..{goal}] init 0;
          pot : [0..{goal}] init 0;
          [roll] score+pot<{goal} -> 1/6 : (pot'=0) + {rolls};
          [hold] pot>0 -> (score'=score+pot) & (pot'=0);
          [done] score={goal} -> true;
        endmodule
        rewards [roll] pot=0 : 1; endrewards"""


def pig(luck):
    def ours(goal):
        best_play._solved.cache_clear()
        return oddsmith.strategy("pig", {"goal": goal}, rules=PIG).worth

    rows = []
    for goal in (100, 300, 1000):
        theirs = partial(storm, prism_pig(goal), f"Rmin=? [F score={goal}]")
        assert abs(theirs() / ours(goal) - 1) < 1e-4
        times = best(theirs, partial(ours, goal), repeats=5)
        rows.append([goal, *(f"{each:.3f}" for each in times), ratio(times[0], times[1])])
    table("Solitaire Pig's best play, in seconds", ["Goal", "Storm", "Oddsmith", "Ratio"], rows)


def race(luck):
    def measured(call):
        script = (
            "import oddsmith, resource, time; began = time.perf_counter(); "
            f"oddsmith.{call}; "
            "print(time.perf_counter() - began, resource.getrusage(0).ru_maxrss / 1024)"
        )
        seconds, memory = subprocess.check_output([sys.executable, "-c", script]).split()
        return f"{float(seconds):.1f}", f"{float(memory):.0f}"

    game = f"'race', rules={str(PIG)!r}"
    calls = {
        "The best play": f"strategy({game}).worth",
        "A million trials under it": f"run({game})",
        "Exact odds under it": f"run({game}, exact=True)",
        "Its tables, rules of thumb and bans": f"strategy({game}).to_dict()",
    }
    rows = ([name, *measured(call)] for name, call in calls.items())
    table("Two-player Pig to 100", ["Work", "Seconds", "Peak memory, MB"], rows)
