"""What NumPy's functions mean for a number that waits on dice."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.graph.number import (
    Number,
    Value,
    ceil,
    floor,
    maximum,
    minimum,
    number,
    where,
)


def _clip(
    value: Number, a_min: Value | None = None, a_max: Value | None = None, **ends: Value
) -> Number:
    low, high = ends.get("min", a_min), ends.get("max", a_max)
    value = number(value) if low is None else maximum(value, low)
    return value if high is None else minimum(value, high)


def _round(value: Number, decimals: int = 0) -> Number:
    return round(value, decimals)


_FUNCTIONS: dict[Any, Callable[..., Number]] = {
    np.where: where,
    np.clip: _clip,
    np.round: _round,
    np.around: _round,
}
# A NumPy scalar on the left of an operator arrives as one of these too.
_UFUNCS: dict[Any, Callable[..., Any]] = {
    np.minimum: minimum,
    np.maximum: maximum,
    np.floor: floor,
    np.ceil: ceil,
    np.rint: round,
    np.trunc: math.trunc,
    np.absolute: abs,
    np.sign: lambda value: (value > 0) - (value < 0),
    np.sqrt: lambda value: value**0.5,
    np.square: lambda value: value**2,
    np.negative: operator.neg,
    np.logical_and: operator.and_,
    np.logical_or: operator.or_,
    np.logical_xor: operator.xor,
    np.logical_not: operator.invert,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.invert: operator.invert,
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.power: operator.pow,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
}


def namesake(function: Any, args: Sequence[Any], options: Mapping[str, Any]) -> Number:
    """Do what the NumPy function would do to each trial."""
    if function in _UFUNCS:
        return _UFUNCS[function](*map(number, args))
    if function in _FUNCTIONS:
        return _FUNCTIONS[function](*args, **options)
    raise OddsmithError(
        f"NumPy's {function.__name__}() cannot take a roll or a setting. Use arithmetic, where(), "
        "minimum(), maximum(), clip() or look_up(), or pass it float(setting)"
    )
