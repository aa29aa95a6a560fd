"""A die: its faces, and which of them are rolled again."""

import math
import operator
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError


@dataclass(frozen=True)
class Die:
    """A die with any faces, such as `Die([0, 0, 1, 2])` or `Die(range(1, 11), again=[10])`."""

    faces: Sequence[int]
    again: Sequence[int] = ()  # these roll again and add
    reroll: Sequence[int] = ()  # these are rerolled once, and the second roll stands
    _: KW_ONLY
    reroll_first: Sequence[int] = ()  # the same, but not on the rolls that `again` earns
    weights: Sequence[float] = ()  # one for each face, if they are not equally likely
    name: str = ""  # the roll that it stands for

    def __post_init__(self) -> None:
        if not 1 <= len(self.faces) <= limits.SIDES:
            raise OddsmithError(f"a die has 1 to {limits.SIDES:,} faces")
        faces = map(operator.index, self.faces)
        weighted = sorted(zip(faces, self.weights or [1] * len(self.faces), strict=True))
        object.__setattr__(self, "faces", tuple(face for face, _ in weighted))
        object.__setattr__(self, "weights", tuple(weight for _, weight in weighted))
        for part in ("again", "reroll", "reroll_first"):
            object.__setattr__(self, part, tuple(sorted(set(getattr(self, part)))))
        if not {*self.reroll, *self.reroll_first} <= set(self.faces):
            raise OddsmithError("a die can reroll only a face that it has")
        if max(abs(self.faces[0]), abs(self.faces[-1])) > limits.SIDES:
            raise TooLargeError(f"a face is at most {limits.SIDES:,}")
        if any(face not in self.faces or face <= 0 for face in self.again):
            raise OddsmithError("a die can roll again only on a face that it has, above 0")
        if self.again and set(self.again) == set(self.faces):
            raise OddsmithError("a die that rolls again on every face never stops")

    @classmethod
    def numbered(cls, sides: int) -> "Die":
        return cls(range(1, sides + 1))

    def exploding(self) -> "Die":
        return replace(self, again=(self.faces[-1],))

    @cached_property
    def shares(self) -> dict[int, float]:
        """The chance of each face on the first roll."""
        return self._after_rerolling({*self.reroll, *self.reroll_first})

    @cached_property
    def extra(self) -> "Die":
        """The die that is rolled when this one rolls again."""
        return replace(self, reroll_first=()) if self.reroll_first else self

    def _after_rerolling(self, rerolled: set[int]) -> dict[int, float]:
        first, whole = dict.fromkeys(self.faces, 0.0), math.fsum(self.weights)
        for face, weight in zip(self.faces, self.weights, strict=True):
            first[face] += weight / whole
        second = math.fsum(first[face] for face in rerolled)
        return {face: share * ((face not in rerolled) + second) for face, share in first.items()}

    def __str__(self) -> str:
        faces, again = list(self.faces), " or ".join(map(str, self.again))
        name = f"d{len(faces)}"
        if faces != list(range(faces[0], faces[0] + len(faces))):
            name += f" with faces {', '.join(map(str, faces))}"
        elif faces[0] != 1:
            name += f" numbered {faces[0]} to {faces[-1]}"
        if self.reroll:
            extra = ", on the extra rolls too" if again else ""
            name += f" (each {' or '.join(map(str, self.reroll))} is rerolled once{extra})"
        if self.reroll_first:
            name += f" (a first {' or '.join(map(str, self.reroll_first))} is rerolled once)"
        return f"{name} (each {again} rolls again and adds)" if again else name
