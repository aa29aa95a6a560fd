"""The one kind of number that rules work with: exact, and either fixed or waiting on dice."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oddsmith.sim import limits, steps
from oddsmith.sim.errors import OddsmithError, TooLargeError, quoted
from oddsmith.sim.steps import Array, Term
from oddsmith.sim.typed import fraction_meant

_IN_PYTHON = (
    "this number depends on a roll, so if, and, or, min, max and range cannot use it. "
    "Use where(), &, |, minimum() and maximum()"
)
_HALVES = (
    "round() meets a half, which Python rounds to even and players round up. "
    "Write nearest(x) to round it up, or floor(x) or ceil(x)"
)


class Fault(NamedTuple):
    """Something that goes wrong for some rolls. It is an error only if it reaches an outcome."""

    cause: str
    place: str = ""

    def error(self) -> OddsmithError:
        return OddsmithError(f"{self.place}: {self.cause}" if self.place else self.cause)


class UndecidedError(OddsmithError):
    """Python asked for the single value of a number that has many."""

    def __init__(self, message: str, *terms: Term) -> None:
        super().__init__(message)
        self.waits_on = set(steps.lineage(terms))


class Number:
    """`top / bottom`, with `bottom` positive. Yes and no are 1 and 0, joined by `&`, `|`, `~`."""

    __slots__ = ("bottom", "faults", "top")

    def __init__(
        self, top: Term, bottom: Term = 1, faults: Mapping[Fault, Term] | None = None
    ) -> None:
        if bottom != 1 and isinstance(top, int) and isinstance(bottom, int):
            common = math.gcd(top, bottom)
            top, bottom = top // common, bottom // common
        self.top: Term = top
        self.bottom: Term = bottom
        self.faults = faults or {}

    @property
    def fixed(self) -> bool:
        return isinstance(self.top, int) and isinstance(self.bottom, int) and not self.faults

    def exactly(self, otherwise: str = _IN_PYTHON) -> Fraction:
        """The value of a number that no roll changes."""
        for fault, happens in self.faults.items():
            if happens == 1:
                raise fault.error()
        if isinstance(self.top, int) and isinstance(self.bottom, int) and not self.faults:
            return Fraction(self.top, self.bottom)
        raise UndecidedError(otherwise, self.top, self.bottom, *self.faults.values())

    def bounds(self) -> tuple[float, float]:
        corners = [a / b for a in steps.bounds(self.top) for b in steps.bounds(self.bottom)]
        return min(corners), max(corners)

    def failing(self, when: Value, cause: str) -> Number:
        """This number, with a fault on the rolls where `when` holds."""
        if (happens := _truth(number(when))) == 0:
            return self
        return Number(self.top, self.bottom, _faults(self, Number(0, 1, {Fault(cause): happens})))

    def made_in(self, place: str) -> Number:
        """Name the place of the faults that have none yet."""
        faults = {Fault(f.cause, f.place or place): when for f, when in self.faults.items()}
        return Number(self.top, self.bottom, faults)

    def __add__(self, other: Value) -> Number:
        return _combine(steps.add, self, other)

    def __sub__(self, other: Value) -> Number:
        return _combine(steps.subtract, self, other)

    def __mul__(self, other: Value) -> Number:
        b = number(other)
        top, bottom = steps.multiply(self.top, b.top), steps.multiply(self.bottom, b.bottom)
        return Number(top, bottom, _faults(self, b))

    def __truediv__(self, other: Value) -> Number:
        b = number(other)
        sign = steps.choose(steps.below(b.top, 0), -1, 1)
        size = steps.greater(steps.multiply(b.top, sign), 1)
        inverse = Number(steps.multiply(b.bottom, sign), size, b.faults)
        return self * inverse.failing(~b, "division by zero")

    def __floordiv__(self, other: Value) -> Number:
        return floor(self / other)

    def __mod__(self, other: Value) -> Number:
        if number(other).bounds()[0] > 0:
            return _combine(steps.remainder, self, other)
        return self - self // other * other

    def __pow__(self, other: Value) -> Number:
        power = number(other)
        if not self.fixed and power.fixed and power.bottom == 1 and 1 <= power <= 8:
            return reduce(operator.mul, [self] * int(power))
        return tabulate(_power, self, power)

    __radd__ = __add__

    def __rmul__(self, other: Value) -> Number:
        return NotImplemented if isinstance(other, Sequence) else self * other

    def __rsub__(self, other: Value) -> Number:
        return number(other) - self

    def __rtruediv__(self, other: Value) -> Number:
        return number(other) / self

    def __rfloordiv__(self, other: Value) -> Number:
        return number(other) // self

    def __rmod__(self, other: Value) -> Number:
        return number(other) % self

    def __rpow__(self, other: Value) -> Number:
        return number(other) ** self

    def __neg__(self) -> Number:
        return 0 - self

    def __pos__(self) -> Number:
        return self

    def __abs__(self) -> Number:
        return maximum(maximum(self, -self), 0)

    def __round__(self, digits: int | None = None) -> Number:
        scale = Fraction(10) ** (digits or 0)
        return (nearest(self * scale) / scale).failing(self * scale % 1 == 0.5, _HALVES)

    def __divmod__(self, other: Value) -> tuple[Number, Number]:
        return self // other, self % other

    def __trunc__(self) -> Number:
        return where(self < 0, ceil(self), floor(self))

    def __floor__(self) -> Number:
        return floor(self)

    def __ceil__(self) -> Number:
        return ceil(self)

    def __lt__(self, other: Value) -> Number:
        return _compare(steps.below, self, other)

    def __gt__(self, other: Value) -> Number:
        return _compare(steps.below, other, self)

    def __le__(self, other: Value) -> Number:
        return ~(self > other)

    def __ge__(self, other: Value) -> Number:
        return ~(self < other)

    def __ne__(self, other: Value) -> Number:  # type: ignore[override]
        return _compare(steps.differs, self, other)

    def __eq__(self, other: Value) -> Number:  # type: ignore[override]
        return ~(self != other)

    def __invert__(self) -> Number:
        return Number(steps.subtract(1, _truth(self)), 1, self.faults)

    def __and__(self, other: Value) -> Number:
        return where(self, _test(other) != 0, 0)

    def __or__(self, other: Value) -> Number:
        return ~(~self & ~_test(other))

    def __xor__(self, other: Value) -> Number:
        return ~self != ~_test(other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def __bool__(self) -> bool:
        return bool(self.exactly())

    def __index__(self) -> int:
        if (value := self.exactly()).denominator != 1:
            raise OddsmithError(f"{float(value):g} is not a whole number")
        return value.numerator

    def __float__(self) -> float:
        return float(self.exactly())

    def __hash__(self) -> int:
        return hash(self.exactly())

    def __repr__(self) -> str:
        if self.fixed:
            return str(self.top) if self.bottom == 1 else f"{float(self):.6g}"
        return "{:g} to {:g}".format(*self.bounds())

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        return format(int(self) if self.bottom == 1 else float(self), spec)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Value) -> Any:
        from oddsmith.sim.numpy_calls import namesake

        return namesake(ufunc if method == "__call__" else getattr(ufunc, method), args, {})

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Any:
        from oddsmith.sim.numpy_calls import namesake

        return namesake(function, args, options)


Value: TypeAlias = Number | int | float | Fraction


def number(value: Value) -> Number:
    """A float means the fraction that it was written as: 0.2 is a fifth, and 1 / 3 a third."""
    if isinstance(value, Number):
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, int | np.integer | np.bool_):
        return Number(int(value))
    if not isinstance(value, Fraction | float | np.floating | Decimal) or not math.isfinite(value):
        raise OddsmithError(
            f"{quoted(value)} is not a number that a rule can use. To choose from a list or an "
            "array, write look_up(list, index)"
        )
    exact = Fraction(value) if isinstance(value, Fraction | Decimal) else fraction_meant(value)
    steps.check_size(exact.numerator, exact.denominator)
    return Number(exact.numerator, exact.denominator)


def _test(value: Value) -> Number:
    if isinstance(value, int) and value in (~0, ~1):
        raise OddsmithError(
            f"a test here is {value}, which is what ~ makes of Python's own True or False. "
            "Write `not x` for those, as in `roll & (not x)`"
        )
    return number(value)


def floor(value: Value) -> Number:
    value = number(value)
    return Number(steps.quotient(value.top, value.bottom), 1, value.faults)


def ceil(value: Value) -> Number:
    value = number(value)
    top = steps.add(value.top, steps.subtract(value.bottom, 1))
    return floor(Number(top, value.bottom, value.faults))


def nearest(value: Value) -> Number:
    """Halves round up, as at the table."""
    return floor(number(value) + Fraction(1, 2))


def minimum(first: Value, *others: Value) -> Number:
    return reduce(lambda a, b: _combine(steps.lesser, a, b), others, number(first))


def maximum(first: Value, *others: Value) -> Number:
    return reduce(lambda a, b: _combine(steps.greater, a, b), others, number(first))


def clip(value: Value, low: Value, high: Value) -> Number:
    return minimum(maximum(value, low), high)


def whole(value: Value, what: str, low: int, high: int) -> Number:
    """The value, with a fault on the rolls where it is not a whole number in this range."""
    value = number(value)
    if value.fixed and value.bottom == 1 and low <= int(value) <= high:
        return value
    return (
        clip(floor(value), low, high)
        .failing(value % 1, f"{what} can be a fraction. Round it with floor() or ceil()")
        .failing(value < low, f"{what} can be less than {low}. Hold it up with max()")
        .failing(value > high, f"{what} can be more than {high:,}, the limit")
    )


def where(test: Value, yes: Value, no: Value) -> Number:
    """`yes if test else no`, trial by trial. A fault in the branch not taken is no fault."""
    test, yes, no = _test(test), number(yes), number(no)
    holds = _truth(test)
    if isinstance(yes.bottom, int) and isinstance(no.bottom, int):
        yes_top, no_top, bottom = _common(yes, no)
    else:
        yes_top, no_top, bottom = yes.top, no.top, steps.choose(holds, yes.bottom, no.bottom)
    faults = {
        fault: happens
        for fault in {**yes.faults, **no.faults}
        if (happens := steps.choose(holds, yes.faults.get(fault, 0), no.faults.get(fault, 0))) != 0
    }
    return Number(steps.choose(holds, yes_top, no_top), bottom, _faults(test, Number(0, 1, faults)))


def look_up(table: Sequence[Value] | Array, index: Value) -> Number:
    """`table[index]`, trial by trial. An index past either end takes that end."""
    index = clip(floor(index), 0, len(table) - 1)
    if isinstance(table, np.ndarray) and table.dtype.kind == "i":
        return Number(steps.entry(table, index.top), 1, index.faults)
    entries = [number(entry) for entry in table]
    if not all(entry.fixed for entry in entries):
        found = entries[0]
        for position, entry in enumerate(entries[1:], 1):
            found = where(index == position, entry, found)
        return found
    tops, bottoms = np.array([(entry.top, entry.bottom) for entry in entries], object).T
    # One bottom keeps the bounds tight, and is worth wide numbers: decimals share a power of ten.
    if (bottom := math.lcm(*bottoms)) < max(2**31, 1000 * max(bottoms)):
        tops, bottoms = tops * (bottom // bottoms), np.full(len(tops), bottom)
    return Number(steps.entry(tops, index.top), steps.entry(bottoms, index.top), index.faults)


def cases(*values: Number) -> tuple[Number, tuple[range, ...]]:
    """Every combination that some whole numbers could take, and which one they do take."""
    ranges = tuple(range(low, high + 1) for low, high in (steps.bounds(v.top) for v in values))
    if math.prod(span.stop - span.start for span in ranges) > limits.CASES:
        raise TooLargeError(
            f"the rolled pools, targets or powers here make over {limits.CASES:,} combinations. "
            "Narrow them with min() and max()"
        )
    index = Number(0)
    for value, span in zip(values, ranges, strict=True):
        index = index * len(span) + (value - span.start)
    return index, ranges


def tabulate(function: Callable[..., Value], *values: Number) -> Number:
    """Apply a plain function of fractions to numbers that may depend on rolls."""
    parts = (Number(part, 1, v.faults) for v in values for part in (v.top, v.bottom))
    index, ranges = cases(*parts)
    results: list[Value] = []
    errors: dict[str, list[int]] = {}
    for position, case in enumerate(product(*ranges)):
        try:
            results.append(number(function(*map(Fraction, case[::2], case[1::2]))))
        except OddsmithError as error:
            results.append(0)
            errors.setdefault(str(error), []).append(position)
    found = look_up(results, index)
    for cause, positions in errors.items():
        marks = np.bincount(positions, minlength=len(results))
        found = found.failing(look_up(marks, index), cause)
    return found


def _power(base: Fraction, power: Fraction) -> Fraction:
    if base == 0 and power < 0:
        raise OddsmithError("division by zero")
    if abs(power) * math.log10(max(abs(base.numerator), base.denominator)) > limits.DIGITS:
        raise TooLargeError(f"a power here would need more than {limits.DIGITS} digits")
    if power.denominator == 1:
        return base**power.numerator
    if base < 0:
        raise OddsmithError("a negative number has no root")
    return Fraction(f"{float(base) ** float(power):.12g}")


def _truth(value: Number) -> Term:
    return steps.differs(value.top, 0)


def _faults(a: Number, b: Number) -> Mapping[Fault, Term]:
    if not (a.faults and b.faults):
        return a.faults or b.faults
    merged = dict(a.faults)
    for fault, happens in b.faults.items():
        if merged.get(fault) is not happens:
            merged[fault] = steps.greater(merged.get(fault, 0), happens)
    return merged


def _common(a: Number, b: Number) -> tuple[Term, Term, Term]:
    """Both tops over one bottom."""
    if a.bottom == b.bottom:
        return a.top, b.top, a.bottom
    a_scale, b_scale = b.bottom, a.bottom
    if isinstance(a_scale, int) and isinstance(b_scale, int):
        common = math.gcd(a_scale, b_scale)
        a_scale, b_scale = a_scale // common, b_scale // common
    scale = steps.multiply
    return scale(a.top, a_scale), scale(b.top, b_scale), scale(a.bottom, a_scale)


def _combine(operation: Callable[[Term, Term], Term], a: Value, b: Value) -> Number:
    a, b = number(a), number(b)
    a_top, b_top, bottom = _common(a, b)
    return Number(operation(a_top, b_top), bottom, _faults(a, b))


def _compare(operation: Callable[[Term, Term], Term], a: Value, b: Value) -> Number:
    both = _combine(operation, a, b)
    return Number(both.top, 1, both.faults)
