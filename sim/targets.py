"""A balance target: where an outcome's average should lie, and for whom."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oddsmith.sim.errors import OddsmithError, at, quoted
from oddsmith.sim.scenario import Scenario
from oddsmith.sim.steps import Array
from oddsmith.sim.typed import read_number

_SLACK = 1e-12  # rounding in exact odds must not decide a tie
_NAME = r"(?P<name>[^\W\d][\w ]*?)"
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
            ends = {
                end: float(read_number(parts[end], percent=True))
                for end in ("low", "high")
                if end in parts
            }
            if scenario.outcomes[outcome].yes_no and not all(
                0 <= end <= 1 for end in ends.values()
            ):
                raise OddsmithError(f"{outcome} is a chance, so write a share such as 0.15 or 15%")
            low, high = ends.get("low", -math.inf), ends.get("high", math.inf)
            if low > high:
                raise OddsmithError("write a band from low to high")
        low += _SLACK * (1 if parts.get("at_low") == "" else -1) * max(1, abs(ends.get("low", 0)))
        high -= (
            _SLACK * (1 if parts.get("at_high") == "" else -1) * max(1, abs(ends.get("high", 0)))
        )
        return cls(typed, outcome, low, high)

    def miss(self, means: Array) -> Array:
        """How far each average is from the goal; 0 meets it."""
        return np.maximum(np.maximum(self.low - means, means - self.high), 0)


@dataclass(frozen=True)
class Target:
    scenario: str
    goal: Goal
    title: str = ""
    character: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    across: Mapping[str, list[Any]] = field(default_factory=dict)  # it must hold at each of these
    vary: Mapping[str, list[Any]] = field(default_factory=dict)  # what `tune` may change

    @property
    def heading(self) -> str:
        given = [self.character, *(f"{name}={value}" for name, value in self.settings.items())]
        return ", ".join(filter(None, [self.goal.text, *given]))
