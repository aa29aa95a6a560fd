"""The dice that a rule is handed: the plain ones, and those of the shipped games."""

from oddsmith.sim.dice import rolling
from oddsmith.sim.evaluate import replay
from oddsmith.sim.rules.penetration.dice import stress, stress_roll
from oddsmith.sim.rules.shadowrun.dice import roll_test


class Dice(rolling.Dice):
    """Makes a rule's rolls, branches and loops. Every roll has a name, and rolls of one name
    share their luck between variants of the rule."""

    test = roll_test
    stress = stress
    stress_roll = stress_roll


class Replay(replay.Replay, Dice):
    """The same dice, for one trial that is told as a story."""
