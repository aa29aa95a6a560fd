"""A point where a player decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(eq=False)
class Decision:
    """The detail of a `decide` node, whose values are its first option, its last, and then whether
    each is on offer. Once the game is solved, they are the values that best play looks at."""

    name: str
    aim: str  # the outcome that it is made for
    sign: int  # 1 for the most of that, and -1 for the least
    labels: tuple[str, ...]  # of the options, unless they are a range of numbers
    seen: Mapping[str, Any]  # the values that the player has names for
    written: str = ""  # its options, which tell two choices on one line apart
    place: str = ""
    scenario: str = ""
    solved: Any = None  # its `Site` in the game, which has the `lines` that stand in for it

    def __str__(self) -> str:
        return repr(self.name)

    def label(self, option: int) -> str:
        return self.labels[option] if self.labels else str(option)
