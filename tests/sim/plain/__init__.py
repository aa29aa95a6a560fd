"""The rules as they are played at the table: one die at a time, one trial at a time.

This is the second opinion on the engine, so it imports nothing from it and is slow on purpose.
Keywords are the scenarios' inputs, and ambiguous rules take their default readings.
An outcome is None in a trial where it has no meaning.
"""

from fractions import Fraction


def as_written(number):
    """3.85 as 385/100, which the float is not."""
    return Fraction(str(number))


def die(rng, sides=6):
    return int(rng.random() * sides) + 1  # several times quicker than randint


def only_if(happened, **outcomes):
    return outcomes if happened else dict.fromkeys(outcomes)


def roll(rng, dice):
    return sum(die(rng) for _ in range(dice))
