"""What a formula can hold besides numbers."""

from collections.abc import Iterable, Sequence
from typing import Any

from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.pools import Hand, Pool
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.number import Number, number
from oddsmith.sim.language.look_up_tables import LookUpTable


class Option(Word):
    """The value of a choice. Knowing the others lets a misspelt comparison be caught."""

    @classmethod
    def of_choice(cls, chosen: str, options: Iterable[str]) -> "Option":
        words = tuple(options)
        return cls(words, number(words.index(str(chosen))))

    def rebuilt(self, parts: Sequence[Number]) -> Any:
        return Word(self.words, parts[0])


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
        case Word():
            cause = f"a word is not a number. Compare it, as in == '{value.words[0]}'"
        case _:
            cause = "expected a number, not text or a list"
    raise OddsmithError(cause)
