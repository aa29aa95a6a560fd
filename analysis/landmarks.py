"""What a designer would point at on a curve: its cliff, peak, plateau, slope or crossing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import figure
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.settings import Amount

_CLIFF = 0.35  # of the whole rise or fall
_LEVEL = 0.03
_LONG = 0.3  # of the way across, for a plateau
_STEADY = 0.25


class Landmarks:
    """The setting is each sentence's subject, since an outcome's name may be plural."""

    def __init__(
        self, say: Wording, setting: str, name: str, x: Sequence[Any], y: Array, noise: float
    ) -> None:
        has_value: list[int] = np.flatnonzero(~np.isnan(y)).tolist()
        has_value.sort(key=x.__getitem__)
        self.say, self.setting, self.name, self.noise = say, setting, name, noise
        self.values, self.y = [x[at] for at in has_value], y[has_value]
        self.x = np.array(self.values, float)
        self.steps, self.span = np.diff(self.y), float(np.ptp(self.y))
        self.what = say.outcome(name)

    def headline(self) -> str:
        found = self._cliff() or self._turn() or self._plateau() or self._slope()
        return found or self._crossing() or self._bend()

    def _at(self, at: Any) -> str:
        return self.say.situation({self.setting: self.values[at]})

    def _x(self, at: Any) -> str:
        return self.say.option(self.setting, self.values[at])

    def _y(self, at: Any) -> str:
        return self.say.rounded(self.name, self.y[at], self.span / 2)

    def _moves(self, start: int, end: int) -> str:
        verb = "lifts" if self.y[end] > self.y[start] else "drops"
        return f"{verb} {self.what} from {self._y(start)} to {self._y(end)}"

    def _cliff(self) -> str:
        jumps = np.abs(self.steps)
        at = int(jumps.argmax())
        slopes = jumps / np.diff(self.x)
        beside = np.delete(slopes[max(at - 1, 0) : at + 2], min(at, 1))
        steep = jumps[at] >= 1.25 * np.delete(jumps, at).max(initial=0)
        if len(jumps) > 1 and not (steep and slopes[at] >= 2.5 * beside.max()):
            return ""
        if jumps[at] < max(_CLIFF * self.span, 2 * self.noise) and len(jumps) > 1:
            return ""
        step = f"{self.say.setting(self.setting)} from {self._x(at)} to {self._x(at + 1)}"
        setting = self.say.scenario.settings[self.setting]
        single = isinstance(setting, Amount) and self.x[at + 1] - self.x[at] <= setting.step + 1e-9
        return f"the {'one step in' if single else 'stretch of'} {step} {self._moves(at, at + 1)}"

    def _turn(self) -> str:
        least = max(0.15 * self.span, 2 * self.noise)
        for sign, word in ((1, "peak"), (-1, "low point")):
            at = int((sign * self.y).round(9).argmax())
            drops = sign * (self.y[at] - self.y[[0, -1]])
            if drops.min() >= least:
                end = -int(drops[1] >= drops[0])
                return (
                    f"the {word} for {self.what} comes with {self._at(at)}: {self._y(at)}, against "
                    f"{self._y(end)} at {self._x(end)}"
                )
        return ""

    def _plateau(self) -> str:
        slack, width = max(_LEVEL * self.span, self.noise), self.x[-1] - self.x[0]
        off_the_end = np.flatnonzero(np.abs(self.y - self.y[-1]) > slack)
        off_the_start = np.flatnonzero(np.abs(self.y - self.y[0]) > slack)
        if not (len(off_the_end) and len(off_the_start)):
            return ""
        first, last = off_the_end[-1] + 1, off_the_start[0] - 1
        tail, head = self.x[-1] - self.x[first], self.x[last] - self.x[0]
        if tail >= max(head, _LONG * width) and len(self.y) - first >= 3:
            change = "nothing" if np.ptp(self.y[first:]) < 1e-9 else "little"
            return (
                f"going from {self._at(first)} on to {self._x(-1)} changes {change}, and leaves "
                f"{self.what} at {self._level(self.y[first:])}"
            )
        if head >= _LONG * width and last >= 2:
            return (
                f"anything up to {self._at(last)} leaves {self.what} at "
                f"{self._level(self.y[: last + 1])}, and {self._x(-1)} takes that to {self._y(-1)}"
            )
        return ""

    def _level(self, stretch: Array) -> str:
        if np.ptp(stretch) < 1e-9:
            return self.say.rounded(self.name, stretch[0], self.span / 2)
        if stretch.mean() < self.y.min() + self.span / 2:
            return f"{self.say.value(self.name, stretch.max())} or less"
        return f"{self.say.value(self.name, stretch.min())} or more"

    def _slope(self) -> str:
        slopes = self.steps / np.diff(self.x)
        mean = (self.y[-1] - self.y[0]) / (self.x[-1] - self.x[0])
        if np.abs(slopes - mean).max() > _STEADY * abs(mean):
            return ""
        return self._each_step("about " * bool(np.ptp(slopes) > 1e-9))

    def _each_step(self, about: str) -> str:
        stride = float(np.diff(self.x).min())
        stride = stride if stride >= 1 or self.x[-1] - self.x[0] < 2 else 1
        gain = stride * (self.y[-1] - self.y[0]) / (self.x[-1] - self.x[0])
        size = about + self.say.gap(self.name, abs(gain))
        does = f"adds {size} to" if gain > 0 else f"takes {size} off"
        return (
            f"from {self._x(0)} to {self._x(-1)}, each +{figure(stride)} in "
            f"{self.say.setting(self.setting)} {does} {self.what}"
        )

    def _crossing(self) -> str:
        above = self.y > 0.5 - 1e-9
        crossings = np.flatnonzero(np.diff(above))
        if not self.say.scenario.outcomes[self.name].yes_no or len(crossings) != 1:
            return ""
        at = crossings[0] + 1
        does = "reaches" if above[at] else "falls below"
        return f"{self.what} {does} even odds at {self._at(at)}, where it is {self._y(at)}"

    def _bend(self) -> str:
        """Where most of the change comes."""
        whole = self.y[-1] - self.y[0]
        if abs(whole) < self.span / 2:
            low, high = self.y.argmin(), self.y.argmax()
            return (
                f"{self._at(high)} brings {self.what} to {self._y(high)}, and {self._x(low)} to "
                f"{self._y(low)}"
            )
        half = int(np.argmax((self.y - self.y[0]) / whole >= 0.5))
        change = f"{'rise' if whole > 0 else 'fall'} in {self.what}"
        early, late = ((self.x[at] - self.x[0]) / np.ptp(self.x) for at in (half, half - 1))
        if early <= 0.35:
            return (
                f"half of the {change} has come by {self._at(half)}: from {self._y(0)} to "
                f"{self._y(half)}"
            )
        if late >= 0.6:
            return (
                f"most of the {change} comes after {self._at(half - 1)}: from {self._y(half - 1)} "
                f"to {self._y(-1)}"
            )
        return self._each_step("an average of ")
