"""What a formula can hold besides numbers."""

from typing import NamedTuple

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.language.tables import LookUpTable
from oddsmith.sim.number import Number
from oddsmith.sim.odds import Die
from oddsmith.sim.pools import Hand, Pool


class Option(NamedTuple):
    """The value of a choice. Knowing the others lets a misspelt comparison be caught."""

    chosen: str
    options: tuple[str, ...]


def as_number(value: object) -> Number:
    match value:
        case Number():
            return value
        case Pool() | Hand():
            return value.total()
        case Die():
            cause = "a die is not a number until it is rolled, as in roll(1, house)"
        case dict():
            cause = f"pick one outcome of the scenario, by adding .{' or .'.join(value)}"
        case LookUpTable():
            cause = "a table needs a key, as in table[level]"
        case Option():
            cause = f"a choice is not a number. Compare it, as in == '{value.chosen}'"
        case _:
            cause = "expected a number, not text or a list"
    raise OddsmithError(cause)
