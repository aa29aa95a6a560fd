"""Exact fights, against the Storm model checker."""

import tempfile
from functools import partial
from importlib.resources import files
from pathlib import Path

import oddsmith
from benchmarks.timing import best, ratio, table

DUEL = files("oddsmith.starter") / "example_duel.toml"


def prism_duel(hp):
    """The duel in two moves a round, which is the smallest model of it and Storm's fastest."""
    blow = " + ".join(f"0.075 : (foe'=max(foe-{n}, 0)) & (mine'=false)" for n in range(4, 12))
    answer = " + ".join(
        f"{6 - abs(n - 9)}/72 : (left'=max(left-{n}, 0)) & (mine'=true)" for n in range(4, 15)
    )
    return f"""dtmc
        module duel
          left : [0..{hp}] init {hp};
          foe : [0..{hp}] init {hp};
          mine : bool init true;
          [] mine & left>0 & foe>0 -> 0.4 : (mine'=false) + {blow};
          [] !mine & left>0 & foe>0 -> 0.5 : (mine'=true) + {answer};
          [] left=0 | foe=0 -> true;
        endmodule"""


def storm(model, question):
    """Builds the model and checks it, as Oddsmith must."""
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "model.prism").write_text(model)
        program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(question, program)
    built = stormpy.build_model[float](program, properties)
    return float(stormpy.model_checking(built, properties[0])[built.initial_states[0]])


def duels(luck):
    def ours(hp):
        return oddsmith.sweep("duel", {"hp": [hp]}, outcomes="won", rules=DUEL, exact=True)["mean"][
            0
        ]

    rows = []
    for hp in (100, 300):
        theirs = partial(storm, prism_duel(hp), "P=? [F foe=0]")
        assert abs(theirs() - ours(hp)) < 1e-5
        times = best(theirs, partial(ours, hp), repeats=5)
        rows.append([hp, *(f"{each:.3f}" for each in times), ratio(times[0], times[1])])
    headings = ["Hit points", "Storm", "Oddsmith", "Ratio"]
    table("A duel's exact chance to win, in seconds", headings, rows)
