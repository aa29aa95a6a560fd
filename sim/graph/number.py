"""The one kind of number that rules work with: exact, and either fixed or waiting on dice."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, quoted
from oddsmith.sim.graph import nodes
from oddsmith.sim.graph.nodes import Term
from oddsmith.sim.graph.primitives import UNBOUNDED, Array, Bounds, Op, check_size, narrowest
from oddsmith.sim.user_input import fraction_meant

_IN_PYTHON = (
    "this number depends on a roll, so if, and, or, min, max and range cannot use it. "
    "Use where(), &, |, minimum() and maximum()"
)
_POWER_TROUBLES = (
    "division by zero",
    f"a power here would need more than {limits.DIGITS} digits",
    "a negative number has no root",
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


CUT_OFF = "cut off"  # the cause of no error: a count of rounds ended play that would have gone on


class UndecidedError(OddsmithError):
    """Python asked for the single value of a number that has many."""

    def __init__(self, message: str, *terms: Term) -> None:
        super().__init__(message)
        self.waits_on = nodes.lineage(terms)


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

    @property
    def open(self) -> bool:
        """Whether it comes from a loop, so that its bounds say next to nothing."""
        return nodes.is_open(self.top, self.bottom)

    @property
    def in_reach(self) -> bool:
        """Whether it can still be used, which a value of a finished branch or loop cannot."""
        terms = (self.top, self.bottom, *self.faults.values())
        return not any(isinstance(each, nodes.Node) and each.block.closed for each in terms)

    def bounds(self) -> tuple[float, float]:
        corners = [a / b for a in nodes.bounds(self.top) for b in nodes.bounds(self.bottom)]
        return min(corners), max(corners)

    def failing(self, when: Value, cause: str) -> Number:
        """This number, with a fault on the rolls where `when` holds."""
        if (happens := truth(number(when))) == 0:
            return self
        return Number(self.top, self.bottom, _faults(self, Number(0, 1, {Fault(cause): happens})))

    def spoiled_by(self, other: Number) -> Number:
        """This number, with the other's faults too."""
        return Number(self.top, self.bottom, _faults(self, other)) if other.faults else self

    def sound(self) -> Number:
        """Without its faults."""
        return Number(self.top, self.bottom)

    def given(self, condition: Value) -> Given:
        """As an outcome that is measured only where the condition holds."""
        held = where(condition, self, 0)
        measured = Given(held.top, held.bottom, held.faults)
        measured.condition, measured.value = truth(number(condition)), self
        return measured

    def made_in(self, place: str) -> Number:
        """Name the place of the faults that have none yet."""
        if all(fault.place for fault in self.faults):
            return self
        placed = Number(self.top, self.bottom)
        for fault, when in self.faults.items():
            placed = placed.spoiled_by(
                Number(0, 1, {Fault(fault.cause, fault.place or place): when})
            )
        return placed

    def __add__(self, other: Value) -> Number:
        return _combine(nodes.add, self, other)

    def __sub__(self, other: Value) -> Number:
        return _combine(nodes.subtract, self, other)

    def __mul__(self, other: Value) -> Number:
        b = number(other)
        top, bottom = nodes.multiply(self.top, b.top), nodes.multiply(self.bottom, b.bottom)
        return Number(top, bottom, _faults(self, b))

    def __truediv__(self, other: Value) -> Number:
        b = number(other)
        sign = nodes.choose(nodes.below(b.top, 0), -1, 1)
        size = nodes.greater(nodes.multiply(b.top, sign), 1)
        inverse = Number(nodes.multiply(b.bottom, sign), size, b.faults)
        return self * inverse.failing(~b, "division by zero")

    def __floordiv__(self, other: Value) -> Number:
        return floor(self / other)

    def __mod__(self, other: Value) -> Number:
        if number(other).bounds()[0] > 0:
            return _combine(nodes.remainder, self, other)
        return self - self // other * other

    def __pow__(self, other: Value) -> Number:
        power = number(other)
        if not self.fixed and power.fixed and power.bottom == 1 and 1 <= power <= 8:
            return reduce(operator.mul, [self] * int(power))
        return _raised(self, power)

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
        return _compare(nodes.below, self, other)

    def __gt__(self, other: Value) -> Number:
        return _compare(nodes.below, other, self)

    def __le__(self, other: Value) -> Number:
        return ~(self > other)

    def __ge__(self, other: Value) -> Number:
        return ~(self < other)

    def __ne__(self, other: Value) -> Number:  # type: ignore[override]
        return _compare(nodes.differs, self, other)

    def __eq__(self, other: Value) -> Number:  # type: ignore[override]
        return ~(self != other)

    def __invert__(self) -> Number:
        return Number(nodes.subtract(1, truth(self)), 1, self.faults)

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
        low, high = self.bounds()
        return "varying" if high - low > 1e30 else f"{low:g} to {high:g}"

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        return format(int(self) if self.bottom == 1 else float(self), spec)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Value) -> Any:
        from oddsmith.sim.graph.numpy_calls import namesake

        return namesake(ufunc if method == "__call__" else getattr(ufunc, method), args, {})

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Any:
        from oddsmith.sim.graph.numpy_calls import namesake

        return namesake(function, args, options)


class Given(Number):
    """An outcome, and the trials in which it has a meaning."""

    __slots__ = ("condition", "value")
    condition: Term
    value: Number  # without the 0 that stands in where it has no meaning


Value: TypeAlias = Number | int | float | Fraction


def number(value: Value) -> Number:
    """A float means the fraction that it was written as: 0.2 is a fifth, and 1 / 3 a third."""
    if isinstance(value, Number):
        return value
    if type(value) is Fraction:  # as every setting is, so it goes first
        check_size(value.numerator, value.denominator)
        return Number(value.numerator, value.denominator)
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
    check_size(exact.numerator, exact.denominator)
    return Number(exact.numerator, exact.denominator)


def _test(value: Value) -> Number:
    if isinstance(value, int) and value in (~0, ~1):
        raise OddsmithError(
            f"a test here is {value}, which is what ~ makes of Python's own True or False. "
            "Write `not x` for those, as in `roll & (not x)`"
        )
    return number(value)


def floor(value: Value) -> Number:
    """Rounded down."""
    value = number(value)
    return Number(nodes.quotient(value.top, value.bottom), 1, value.faults)


def ceil(value: Value) -> Number:
    """Rounded up."""
    value = number(value)
    top = nodes.add(value.top, nodes.subtract(value.bottom, 1))
    return floor(Number(top, value.bottom, value.faults))


def nearest(value: Value) -> Number:
    """Halves round up, as at the table."""
    return floor(number(value) + Fraction(1, 2))


def minimum(first: Value, *others: Value) -> Number:
    """The least of the values, trial by trial."""
    return reduce(lambda a, b: _combine(nodes.lesser, a, b), others, number(first))


def maximum(first: Value, *others: Value) -> Number:
    """The greatest of the values, trial by trial."""
    return reduce(lambda a, b: _combine(nodes.greater, a, b), others, number(first))


def clip(value: Value, low: Value, high: Value) -> Number:
    """The value, held between two others."""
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
    holds = truth(test)
    if isinstance(yes.bottom, int) and isinstance(no.bottom, int):
        yes_top, no_top, bottom = _common(yes, no)
    else:
        yes_top, no_top, bottom = yes.top, no.top, nodes.choose(holds, yes.bottom, no.bottom)
    faults = {
        fault: happens
        for fault in {**yes.faults, **no.faults}
        if (happens := nodes.choose(holds, yes.faults.get(fault, 0), no.faults.get(fault, 0))) != 0
    }
    return Number(nodes.choose(holds, yes_top, no_top), bottom, _faults(test, Number(0, 1, faults)))


def look_up(table: Sequence[Value] | Array, index: Value) -> Number:
    """`table[index]`, trial by trial. An index past either end takes that end."""
    index = clip(floor(index), 0, len(table) - 1)
    if isinstance(table, np.ndarray) and table.dtype.kind == "i":
        return Number(nodes.entry(table, index.top), 1, index.faults)
    entries = [number(entry) for entry in table]
    if isinstance(index.top, int):
        return entries[index.top].spoiled_by(index)
    if all(entry is entries[0] for entry in entries):
        return entries[0].spoiled_by(index)
    if not all(entry.fixed for entry in entries):
        found = entries[0]
        for position, entry in enumerate(entries[1:], 1):
            found = where(index == position, entry, found)
        return found
    tops, bottoms = np.array([(entry.top, entry.bottom) for entry in entries], object).T
    # One bottom keeps the bounds tight, and is worth wide numbers: decimals share a power of ten.
    if (bottom := math.lcm(*bottoms)) < max(2**31, 1000 * max(bottoms)):
        tops, bottoms = tops * (bottom // bottoms), np.full(len(tops), bottom)
    return Number(nodes.entry(tops, index.top), nodes.entry(bottoms, index.top), index.faults)


def each_case(ends: Sequence[Bounds]) -> tuple[range, ...]:
    """The values that some whole numbers could take, if their combinations are few enough."""
    if math.prod(high - low + 1 for low, high in ends) > limits.CASES:
        raise TooLargeError(
            f"the rolled pools, targets or powers here make over {limits.CASES:,} combinations. "
            "Narrow them with min() and max()"
        )
    return tuple(range(low, high + 1) for low, high in ends)


@lru_cache(maxsize=256)
def tabulated(function: Callable[..., int], cases: tuple[range, ...]) -> Array:
    """What a function of whole numbers gives in each case."""
    found = [function(*case) for case in product(*cases)]
    return np.array(found, narrowest(min(found), max(found)))


def _raised(base: Number, power: Number) -> Number:
    args = (base.top, base.bottom, power.top, power.bottom)

    def part(function: Callable[..., int], ends: Bounds) -> Term:
        if not nodes.is_open(*args):
            table = tabulated(function, each_case(list(map(nodes.bounds, args))))
            ends = int(table.min()), int(table.max())
        return nodes.node(Op.call, args, ends, function)

    trouble = Number(part(_power_trouble, (0, len(_POWER_TROUBLES))))
    found = Number(part(_power_top, UNBOUNDED), part(_power_bottom, (1, UNBOUNDED[1])))
    for code, cause in enumerate(_POWER_TROUBLES, 1):
        found = found.failing(trouble == code, cause)
    return found.spoiled_by(base).spoiled_by(power)


@lru_cache(maxsize=limits.CASES)
def _power(top: int, bottom: int, power_top: int, power_bottom: int) -> tuple[Fraction, int]:
    """The result, and which of the troubles it meets, counting from 1."""
    base, power = Fraction(top, bottom), Fraction(power_top, power_bottom)
    digits = abs(power) * math.log10(max(abs(base.numerator), base.denominator))
    troubles = [base == 0 and power < 0, digits > limits.DIGITS, base < 0 and power.denominator > 1]
    if any(troubles):
        return Fraction(0), troubles.index(True) + 1
    if power.denominator == 1:
        return base**power.numerator, 0
    return Fraction(f"{float(base) ** float(power):.12g}"), 0


def _power_top(*case: int) -> int:
    return _power(*case)[0].numerator


def _power_bottom(*case: int) -> int:
    return _power(*case)[0].denominator


def _power_trouble(*case: int) -> int:
    return _power(*case)[1]


def truth(value: Number) -> Term:
    return nodes.differs(value.top, 0)


def _faults(a: Number, b: Number) -> Mapping[Fault, Term]:
    if not (a.faults and b.faults):
        return a.faults or b.faults
    merged = dict(a.faults)
    for fault, happens in b.faults.items():
        if merged.get(fault) is not happens:
            merged[fault] = nodes.greater(merged.get(fault, 0), happens)
    return merged


def _common(a: Number, b: Number) -> tuple[Term, Term, Term]:
    """Both tops over one bottom."""
    if a.bottom == b.bottom:
        return a.top, b.top, a.bottom
    a_scale, b_scale = b.bottom, a.bottom
    if isinstance(a_scale, int) and isinstance(b_scale, int):
        common = math.gcd(a_scale, b_scale)
        a_scale, b_scale = a_scale // common, b_scale // common
    scale = nodes.multiply
    return scale(a.top, a_scale), scale(b.top, b_scale), scale(a.bottom, a_scale)


def _combine(operation: Callable[[Term, Term], Term], a: Value, b: Value) -> Number:
    a, b = number(a), number(b)
    a_top, b_top, bottom = _common(a, b)
    return Number(operation(a_top, b_top), bottom, _faults(a, b))


def _compare(operation: Callable[[Term, Term], Term], a: Value, b: Value) -> Number:
    both = _combine(operation, a, b)
    return Number(both.top, 1, both.faults)
