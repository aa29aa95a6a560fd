"""What a scenario measures."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, TypeAlias

from oddsmith.sim.errors import plain_name
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.number import Value

Outcomes: TypeAlias = Mapping[str, Value | Word | str]


@dataclass(frozen=True)
class Outcome:
    """A number with a unit, a yes or no (the unit "chance"), or one of some `words`.

    With `given`, the name of another value that the rule returns, it is measured only in the
    trials where that holds. `when` then words the condition, as in "for those who die".
    """

    label: str
    unit: str = ""
    _: KW_ONLY
    good: bool | None = None  # whether more is good for the character
    cost: bool = False  # something that the player spends
    required: bool = False  # where this is 0, the player's picks are not allowed
    given: str = ""
    when: str = ""
    words: Sequence[str] = ()
    kind: Literal["number", "yes_no", "word"] = "number"
    of: str = ""  # for the chance of one word: the outcome that it is a word of
    word: str = ""

    def __post_init__(self) -> None:
        if self.words or self.unit == "chance":
            object.__setattr__(self, "kind", "word" if self.words else "yes_no")

    @property
    def yes_no(self) -> bool:
        return self.kind == "yes_no"

    @property
    def sign(self) -> int:
        """-1 if less is better, and otherwise 1."""
        return -1 if self.good is False else 1

    def conditional(self, name: str) -> str:
        """A name for it that tells of its condition."""
        return f"{name} (given {self.given})" if self.given else name

    def measured(self, name: str) -> dict[str, "Outcome"]:
        """What has an average: the outcome itself, or the chance of each of its words."""
        when = self.when or f"given “{self.given.replace('_', ' ')}”"
        if not self.words:
            return {name: replace(self, label=f"{self.label} {when}") if self.given else self}
        return {
            f"{name}.{plain_name(word)}": Outcome(
                f"{self.label}: {word}" + f" {when}" * bool(self.given),
                "chance",
                given=self.given,
                of=name,
                word=word,
            )
            for word in self.words
        }


def chance(label: str, *, good: bool | None = None, given: str = "", when: str = "") -> Outcome:
    """A yes-or-no outcome."""
    return Outcome(label, "chance", good=good, given=given, when=when)


def cost(label: str, unit: str, *, given: str = "", when: str = "") -> Outcome:
    """An outcome that the player spends."""
    return Outcome(label, unit, good=False, cost=True, given=given, when=when)


def only_if(given: str, when: str, /, **outcomes: Outcome) -> dict[str, Outcome]:
    """Several outcomes that share one condition."""
    return {name: replace(each, given=given, when=when) for name, each in outcomes.items()}


LEGAL = Outcome("Allowed by the rules", "chance", good=True, required=True)
