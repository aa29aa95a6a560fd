"""The named operations that a program is made of, and the bounds of what each can give."""

from collections.abc import Callable
from enum import StrEnum, auto
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError

Array: TypeAlias = NDArray[Any]
Bounds: TypeAlias = tuple[int, int]

LARGEST = 10**limits.DIGITS
UNBOUNDED = (-LARGEST, LARGEST)
_WIDTHS = [(2 ** (8 * size - 1), np.dtype(f"int{8 * size}")) for size in (1, 2, 4, 8)]


class Op(StrEnum):
    """Every value is a whole number. Yes and no are 1 and 0."""

    add = auto()
    subtract = auto()
    multiply = auto()
    quotient = auto()  # rounded down. Its divisor is positive, as is a remainder's
    remainder = auto()
    common_factor = auto()
    lesser = auto()
    greater = auto()
    below = auto()
    differs = auto()
    choose = auto()  # its second value where the first is 1, and its third where that is 0
    entry = auto()  # of the array in its detail
    call = auto()  # the Python function in its detail, for each case that is met
    roll = auto()  # its detail says of what, and its values are such as the number of dice
    axis = auto()  # a position along a sweep, so that one pass covers every cell
    decide = auto()  # the place of the option that a player takes. See `choices.py`
    # These three are gone once the nodes are laid out as a program.
    leave = auto()  # a value on its way out of a branch
    carried = auto()  # a value at the top of a turn of a loop
    result = auto()  # the same, when the loop is over


def _corners(values: list[int]) -> Bounds:
    return min(values), max(values)


def _differs(a: Bounds, b: Bounds) -> Bounds:
    apart = a[1] < b[0] or b[1] < a[0]
    alike = a[0] == a[1] == b[0] == b[1]
    return int(apart), int(not alike)


BOUNDS: dict[Op, Callable[..., Bounds]] = {
    Op.add: lambda a, b: (a[0] + b[0], a[1] + b[1]),
    Op.subtract: lambda a, b: (a[0] - b[1], a[1] - b[0]),
    Op.multiply: lambda a, b: _corners([x * y for x in a for y in b]),
    Op.quotient: lambda a, b: _corners([x // max(y, 1) for x in a for y in b]),
    Op.remainder: lambda a, b: (0, max(b[1] - 1, 0)),
    Op.common_factor: lambda a, b: (1, max(b[1], 1)),
    Op.lesser: lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    Op.greater: lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
    Op.below: lambda a, b: (int(a[1] < b[0]), int(a[0] < b[1])),
    Op.differs: _differs,
    Op.choose: lambda test, a, b: (min(a[0], b[0]), max(a[1], b[1])),
}


def entry_bounds(table: Array, index: Bounds) -> Bounds:
    reached = table[max(index[0], 0) : index[1] + 1]
    return int(reached.min()), int(reached.max())


def check_size(*values: int) -> int:
    largest = max(map(abs, values))
    if largest > LARGEST:
        raise TooLargeError(f"a number here could need more than {limits.DIGITS} digits")
    return largest


def narrowest(*values: int) -> np.dtype[Any]:
    """The smallest integer type that holds them all."""
    largest = check_size(*values)
    for ceiling, dtype in _WIDTHS:
        if largest < ceiling:
            return dtype
    return np.dtype(object)
