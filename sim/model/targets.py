"""What a designer wants: where an outcome's average should lie, and which oddities are meant."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from oddsmith.sim.errors import OddsmithError, at, quoted
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.user_input import read_number

_SLACK = 1e-12  # rounding in exact odds must not decide a tie
_NEVER = 1e-290  # a chance of 0 is exact, so it needs next to no slack
_NAME = r"(?P<name>[^\W\d][\w .]*?)"
_TO = r"(?:\.\.|\sto\s|(?<=[\d% ])[-\u2013])"
_FORMS = [
    rf"{_NAME}\s*(?:==?|\sin\s)\s*(?P<low>.+?)\s*{_TO}\s*(?P<high>.+)",
    rf"(?P<low>[^<>=]+?)\s*<(?P<at_low>=?)\s*{_NAME}\s*<(?P<at_high>=?)\s*(?P<high>.+)",
    rf"{_NAME}\s*<(?P<at_high>=?)\s*(?P<high>.+)",
    rf"{_NAME}\s*>(?P<at_low>=?)\s*(?P<low>.+)",
    rf"{_NAME}\s*==?\s*(?=(?P<low>.+))(?P<high>.+)",
]


@dataclass(frozen=True)
class Goal:
    text: str
    outcome: str
    low: float
    high: float

    @classmethod
    def read(cls, text: str, scenario: Scenario) -> "Goal":
        """`dies<=5%`, `effect>=6` or `dies=10..15%`."""
        typed = " ".join(text.replace("≤", "<=").replace("≥", ">=").split())
        with at(f"the target {quoted(text)}"):
            match = next(filter(None, (re.fullmatch(form, typed[:200]) for form in _FORMS)), None)
            if not match or len(typed) > 200:
                raise OddsmithError("write it like dies<=5%, effect>=6 or dies=10..15%")
            parts = match.groupdict()
            outcome = scenario.outcome_named(parts["name"])
            if "low" in parts and parts.get("high", "").endswith("%"):
                parts["low"] = parts["low"].rstrip("% ") + "%"
            chance = scenario.outcomes[outcome].yes_no
            low, high = _end(parts, "low", -1, chance), _end(parts, "high", 1, chance)
            if low > high:
                raise OddsmithError("write a band from low to high")
            ends = [end for end in (low, high) if math.isfinite(end)]
            if chance and not all(0 <= round(x, 9) <= 1 for x in ends):
                raise OddsmithError(f"{outcome} is a chance, so write a share such as 0.15 or 15%")
        return cls(typed, outcome, low, high)

    def miss(self, means: Array) -> Array:
        """How far each average is from the goal, on a scale that goals share. 0 meets it."""
        scale = max(1, *(abs(end) for end in (self.low, self.high) if math.isfinite(end)))
        return np.maximum(np.maximum(self.low - means, means - self.high), 0) / scale


def _end(parts: Mapping[str, str], end: str, outward: int, chance: bool) -> float:
    """One end of a goal, moved out by a hair, or in by one if the end itself does not count."""
    if end not in parts:
        return outward * math.inf
    value = float(read_number(parts[end], percent=True))
    hair = outward * _SLACK * max(abs(value), _NEVER if chance else 1)
    return value - hair if parts.get(f"at_{end}") == "" else value + hair


@dataclass(frozen=True)
class Target:
    scenario: str
    goal: Goal
    title: str = ""
    character: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    across: Mapping[str, list[Any]] = field(default_factory=dict)  # it must hold at each of these
    vary: Mapping[str, list[Any]] = field(default_factory=dict)  # what `tune` may change
    average: Mapping[str, list[Any]] = field(default_factory=dict)  # each is averaged over these

    def spanning(self, across: Mapping[str, Any], average: Mapping[str, Any]) -> "Target":
        """With these ranges too, in place of any that it has for the same settings."""
        own_across = {name: xs for name, xs in self.across.items() if name not in average}
        own_average = {name: xs for name, xs in self.average.items() if name not in across}
        return replace(self, across={**own_across, **across}, average={**own_average, **average})

    @property
    def heading(self) -> str:
        given = [self.character, *(f"{name}={value}" for name, value in self.settings.items())]
        return ", ".join(filter(None, [self.goal.text, *given]))


@dataclass(frozen=True)
class Intended:
    """A finding that the designer means. An empty setting or option stands for any."""

    scenario: str
    kind: str
    setting: str = ""
    option: Any = None


KINDS = (
    *("fault", "cliff", "reversal", "wall", "runaway", "flat spot", "loophole", "backfire"),
    *("dominated", "free lunch", "trap", "bargain", "rip-off", "nearly free", "flat price"),
    *("lopsided", "never best", "always best"),
)


def offered(targets: Iterable[Target]) -> dict[str, list[Any]]:
    """Every value that any of the targets lets `tune` try."""
    values: dict[str, list[Any]] = {}
    for target in targets:
        for name, more in target.vary.items():
            values.setdefault(name, []).extend(more)
    return values
