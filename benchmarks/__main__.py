"""Prints the tables of docs/performance.md. Name some parts to run only those."""

import random
import sys

from benchmarks import encounters, exact, games, interfaces, loops, sampling

PARTS = [
    interfaces.memory,  # first, since a child's peak memory starts from its parent's
    games.race,
    sampling.quickening,
    sampling.every_scenario,
    sampling.rules_files,
    sampling.fights,
    encounters.encounters,
    loops.duels,
    games.pig,
    exact.sweep,
    exact.pools,
    exact.sizes,
    exact.growth,
    exact.features,
    interfaces.start_up,
    interfaces.second_core,
    interfaces.encounter,
    interfaces.workbench,
    interfaces.commands,
]

if __name__ == "__main__":
    luck = random.Random()  # fresh inputs each run, so that nothing is tuned to them
    by_name = {part.__name__: part for part in PARTS}
    for name in sys.argv[1:] or by_name:
        by_name[name](luck)
