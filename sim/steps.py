"""Whole-number arithmetic on dice not yet rolled.

Each operation records a step. A step knows its lowest and highest result, so it runs in the
narrowest integer type that cannot wrap, and a step with one possible result is just that number.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError

Array: TypeAlias = NDArray[Any]
Term: TypeAlias = "Step | int"

LARGEST = 10**limits.DIGITS
_WIDTHS = [(8 * size, np.dtype(f"int{8 * size}")) for size in (1, 2, 4, 8)]


def check_size(*values: int) -> int:
    largest = max(map(abs, values))
    if largest > LARGEST:
        raise TooLargeError(f"a number here could need more than {limits.DIGITS} digits")
    return largest


def narrowest(*values: int) -> np.dtype[Any]:
    needed = check_size(*values).bit_length()
    for bits, dtype in _WIDTHS:
        if needed < bits:
            return dtype
    return np.dtype(object)


@dataclass(eq=False, repr=False)
class Step:
    args: tuple[Term, ...]
    low: int
    high: int
    order: int = field(init=False, default_factory=count().__next__)

    def __post_init__(self) -> None:
        self.dtype = narrowest(self.low, self.high)
        self.sources = [arg for arg in self.args if isinstance(arg, Step)]


@dataclass(eq=False, repr=False)
class Axis(Step):
    """The position along one varied setting, so that one pass covers a whole sweep."""

    dimension: int


@dataclass(eq=False, repr=False)
class Operation(Step):
    function: Callable[..., Array]
    working_type: np.dtype[Any]

    def compute(self, known: Mapping[Step, Array]) -> Array:
        args = [
            known[arg].astype(self.working_type, copy=False) if isinstance(arg, Step) else arg
            for arg in self.args
        ]
        return self.function(*args).astype(self.dtype, copy=False)


def bounds(term: Term) -> tuple[int, int]:
    return (term.low, term.high) if isinstance(term, Step) else (term, term)


def lineage(terms: Iterable[Term]) -> list[Step]:
    """Every step that the terms depend on, in the order that the rule took them."""
    found: set[Step] = set()
    waiting = [term for term in terms if isinstance(term, Step)]
    while waiting:
        if (step := waiting.pop()) not in found:
            found.add(step)
            waiting += step.sources
    if len(found) > limits.STEPS:
        raise TooLargeError(f"one trial would take more than {limits.STEPS:,} operations")
    return sorted(found, key=lambda step: step.order)


def last_uses(
    steps: Sequence[Step], keep: Iterable[Term], stand_ins: Mapping[Step, Step] = {}
) -> dict[Step, list[Step]]:
    """For each step, the earlier results that nothing needs after it."""
    last = {source: step for step in steps for source in stand_ins.get(step, step).sources}
    for term in keep:
        last.pop(term, None)  # type: ignore[arg-type]
    spent: dict[Step, list[Step]] = {step: [] for step in steps}
    for source, step in last.items():
        spent[step].append(source)
    return spent


def _record(
    function: Callable[..., Array], args: tuple[Term, ...], *extremes: int, room: int = 0
) -> Term:
    low, high = min(extremes), max(extremes)
    if low == high:
        check_size(low)
        return low
    working_type = narrowest(low, high, room, *(end for arg in args for end in bounds(arg)))
    return Operation(args, low, high, function, working_type)


def add(a: Term, b: Term) -> Term:
    if a == 0 or b == 0:
        return b if a == 0 else a
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    return _record(np.add, (a, b), a_low + b_low, a_high + b_high)


def subtract(a: Term, b: Term) -> Term:
    if b == 0:
        return a
    if isinstance(b, Operation) and b.function is np.subtract and b.args[0] == a:
        return b.args[1]  # as in "not not"
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    return _record(np.subtract, (a, b), a_low - b_high, a_high - b_low)


def multiply(a: Term, b: Term) -> Term:
    if a == 1 or b == 1:
        return b if a == 1 else a
    return _record(np.multiply, (a, b), *(x * y for x in bounds(a) for y in bounds(b)))


def quotient(a: Term, positive: Term) -> Term:
    if positive == 1:
        return a
    corners = (x // y for x in bounds(a) for y in bounds(positive))
    return _record(np.floor_divide, (a, positive), *corners)


def remainder(a: Term, positive: Term) -> Term:
    if isinstance(a, int) and isinstance(positive, int):
        return a % positive
    divisor = bounds(positive)[1]
    return _record(_remainder, (a, positive), 0, divisor - 1, room=bounds(a)[0] - divisor)


def lesser(a: Term, b: Term) -> Term:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high <= b_low or b_high <= a_low:
        return a if a_high <= b_low else b
    return _record(partial(_filled, np.minimum), (a, b), min(a_low, b_low), min(a_high, b_high))


def greater(a: Term, b: Term) -> Term:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_low >= b_high or b_low >= a_high:
        return a if a_low >= b_high else b
    return _record(partial(_filled, np.maximum), (a, b), max(a_low, b_low), max(a_high, b_high))


def below(a: Term, b: Term) -> Term:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    return _record(np.less, (a, b), int(a_high < b_low), int(a_low < b_high))


def differs(a: Term, b: Term) -> Term:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if b == 0 and a_low >= 0 and a_high <= 1:
        return a
    always = a_high < b_low or b_high < a_low
    return _record(np.not_equal, (a, b), int(always), int(a != b))


def choose(test: Term, yes: Term, no: Term) -> Term:
    """`yes` where the test is 1, and `no` where it is 0."""
    if isinstance(test, int) or yes == no:
        return yes if test else no
    if no == 0:
        return multiply(test, yes)
    ends = (*bounds(yes), *bounds(no))
    return _record(either, (test, yes, no), *ends, room=max(ends) - min(ends))


def entry(table: Array, index: Term) -> Term:
    first, last = bounds(index)
    low, high = int(table[first : last + 1].min()), int(table[first : last + 1].max())
    if isinstance(index, int) or low == high:
        return low
    rises = np.diff(table[first : last + 1])
    if (rises == 1).all():
        return add(index, low - first)
    if len(changes := rises.nonzero()[0]) == 1:
        return choose(below(first + int(changes[0]), index), int(table[last]), int(table[first]))
    take = partial(np.take, table.clip(low, high).astype(narrowest(low, high)), mode="wrap")
    return Operation((index,), low, high, take, index.dtype)


# NumPy's where, remainder and minimum against a scalar are 10 to 50 times slower than these.


def either(test: Array, yes: Array, no: Array) -> Array:
    return no + test * (yes - no)


def _remainder(a: Array, b: Array) -> Array:
    return a - a // b * b


def _filled(function: Callable[..., Array], a: Array | int, b: Array | int) -> Array:
    if isinstance(a, int):
        a = np.full_like(b, a)
    return function(a, np.full_like(a, b) if isinstance(b, int) else b)
