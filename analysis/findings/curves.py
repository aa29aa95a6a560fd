"""Cliffs, flat spots and reversals: what goes wrong along one number."""

from collections.abc import Hashable, Iterator, Mapping
from itertools import compress, pairwise
from typing import Any

import numpy as np

from oddsmith.analysis.findings.finding import Finding, faults
from oddsmith.analysis.grid import Grid, finely
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import Scout
from oddsmith.analysis.statistics import SAME, cohens_h
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import one_in
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_CLIFF = 0.15  # the least jump, as a share of the outcome's scale
_STEEPER = 2.5  # how many times more than its neighbours a step must jump
_NOTICEABLE = 0.02  # the least jump beside a flat spot
_REVERSAL = 0.005
_USUAL = 0.2  # an average given something rarer tells of freak rolls, not of the rule


def along_numbers(scenario: Scenario, method: Method, effort: int) -> Iterator[Finding]:
    """Along each number at the defaults, and then in other situations as far as effort allows."""
    outcomes = [name for name, outcome in scenario.outcomes.items() if not outcome.required]
    outcomes = [name for name in outcomes if scenario.outcomes[name].good is not None] or outcomes
    needed = [name for name, each in scenario.outcomes.items() if each.required or name in outcomes]
    inputs = scenario.with_role("input", "pick")
    numbers = [name for name in inputs if isinstance(scenario.settings[name], Amount)]
    for name in numbers:
        usual = sorted(scenario.usual(name))
        values = usual if method.exact is False else finely(scenario.settings[name], usual)
        began, share = method.meter.spent, effort // len(numbers)
        grid = survey(scenario, {name: values}, method, needed, tolerant=True)
        yield from faults(scenario, grid.failures)
        scout = Scout([scenario], needed, method, share, along=name)
        if further := bool(scout.axes) and 4 * (method.meter.spent - began) < share:
            scout.spread()
            yield from faults(scenario, scout.failures)
        for outcome in outcomes:
            found = []
            if _has_value(grid, outcome).sum() >= 3:
                curve = _Curve(grid, name, outcome, fine=len(values) > len(usual))
                found = [curve.cliff(method), curve.reversal(), curve.flat_spot()]
            kinds = {each.kind for each in found if each}
            yield from filter(None, found)
            if further:
                yield from _elsewhere(scout, name, outcome, {"cliff", "reversal"} - kinds)


def _has_value(grid: Grid, outcome: str) -> Array:
    has_value = grid.allowed() & ~np.isnan(grid.mean(outcome))
    if (condition := grid.scenario.outcomes[outcome].given) in grid.statistics:
        has_value &= grid.mean(condition) >= _USUAL
    return has_value


def _elsewhere(scout: Scout, name: str, outcome: str, kinds: set[str]) -> Iterator[Finding]:
    """A flaw that the defaults hide, in the situation nearest to them that shows it."""
    scenario, sight = scout.scenario, scout.sight
    what, row = scenario.outcomes[outcome], scout.outcomes.index(outcome)
    lines = np.where(sight.allowed, sight.means[:, row], np.nan)
    scale = 1.0 if what.yes_no else max(1.0, np.nan_to_num(np.abs(lines)).max())
    noise = 2 * sight.errors[:, row].max(axis=0)
    jumps = np.nan_to_num(np.abs(np.diff(lines, axis=0)))
    inner, beside = jumps[1:-1], np.maximum(jumps[:-2], jumps[2:])
    sizes = {"cliff": (inner * (inner >= _STEEPER * beside)).max(axis=0, initial=0) / _CLIFF}
    if (better := scenario.settings[name].better) and what.good is not None:
        merit = lines[::better] * (1 if what.good else -1)
        drops = np.nan_to_num(np.fmax.accumulate(merit) - merit)
        sizes["reversal"] = np.maximum(drops.max(axis=0) - noise, 0) / _REVERSAL
    for kind in sorted(kinds & sizes.keys()):
        shows = np.flatnonzero(sizes[kind] >= scale)
        if not shows.size or not (changes := scout.simplest(shows, sizes[kind][shows])):
            continue
        there = scenario.changed(changes)
        grid = survey(there, {name: scout.options}, scout.method, scout.outcomes, tolerant=True)
        if _has_value(grid, outcome).sum() >= 3:
            curve = _Curve(grid, name, outcome, fine=False, changes=changes)
            if found := curve.cliff(scout.method) if kind == "cliff" else curve.reversal():
                yield found


class _Curve:
    """One outcome along one setting. Positions index its allowed values."""

    def __init__(
        self, grid: Grid, setting: str, name: str, fine: bool, changes: Mapping[str, Any] = {}
    ) -> None:
        self.grid, self.setting, self.name, self.fine = grid, setting, name, fine
        self.changes = changes  # how this situation differs from the defaults
        self.scenario, self.say = grid.scenario, Wording(grid.scenario)
        self.outcome = self.scenario.outcomes[name]
        allowed, found = _has_value(grid, name), grid.of(name)
        self.x = list(compress(grid.axes[setting], allowed))
        self.y: Array = found.mean[allowed]
        self.rolled = bool(found.sd[allowed].any())
        self.scale = 1.0 if self.outcome.yes_no else max(1.0, float(np.abs(self.y).max()))
        self.noise = max(float((found.high - found.low)[allowed].max()), SAME * self.scale)
        self.jumps = np.abs(np.diff(self.y))
        edges = [0, *(np.flatnonzero(self.jumps > SAME * self.scale) + 1), len(self.y)]
        self.plateaus = [(first, after - 1) for first, after in pairwise(edges)]

    def cliff(self, method: Method) -> Finding | None:
        """One step that changes far more than those beside it."""
        if not (steep := np.flatnonzero(self._steep_steps()).tolist()):
            return None
        low = max(steep, key=lambda at: self._size(at, at + 1))
        upward = bool(self.y[low + 1] > self.y[low]) != bool(self.outcome.good)  # the way it hurts
        start, end = (low, low + 1) if upward else (low + 1, low)
        text = f"{self._moving(start, end)}{self._line_passed(low, method)} "
        text += self.say.move(self.name, self.y[start], self.y[end])
        if self.outcome.yes_no and 0.001 < self.y[end] < 0.95:
            text += f" ({one_in(self.y[end])})"
        far = next(ends[upward] for ends in self.plateaus if ends[0] <= end <= ends[1])
        if abs(self.x[far] - self.x[end]) >= 1.5:
            text += f", and nothing more changes {'up' if upward else 'down'} to {self._x(far)}"
        else:
            far = end
        # A hundredth of a point that changes so much is worse than a whole point that does.
        weight = 1.4 if self.fine else 0.6 if self.rolled else 0.3
        return self._found("cliff", weight * self._size(start, end), text, start, end, far)

    def reversal(self) -> Finding | None:
        """A better character does worse."""
        better = self.scenario.settings[self.setting].better
        # With `given`, a better character also scrapes through the trials that drag it down.
        if not better or self.outcome.good is None or self.outcome.given:
            return None
        order = np.arange(len(self.y))[::better]
        merit = self.y[order] * (1 if self.outcome.good else -1)
        drops = np.maximum.accumulate(merit) - merit
        worst = int(np.argmax(drops > drops.max() - SAME))
        if drops[worst] < max(_REVERSAL * self.scale, 2 * self.noise):
            return None
        weak, strong = order[np.argmax(merit[:worst])], order[worst]
        text = (
            f"A better character does worse on {self.say.outcome(self.name)}: "
            f"{self._point(weak)}, but {self._point(strong)}"
        )
        weight = 1.6 if self.outcome.yes_no else 0.5
        return self._found("reversal", weight * self._size(weak, strong), text, weak, strong)

    def flat_spot(self) -> Finding | None:
        """A stretch that changes nothing, with change on both sides of it."""
        inner = [(a, b) for a, b in self.plateaus[1:-1] if self.x[b] - self.x[a] >= 1]
        if not (inner and self.rolled and self.grid.method == "exact"):
            return None
        first, last = max(inner, key=lambda ends: self.x[ends[1]] - self.x[ends[0]])
        size = min(self._size(first - 1, first), self._size(last, last + 1))
        if size < _NOTICEABLE:
            return None
        text = f"{self._moving(first, last)} {self.say.move(self.name, *self.y[[first, last]])}"
        return self._found("flat spot", size / 2 / len(inner), text, first, last)

    def _steep_steps(self) -> Array:
        jumps, x = self.jumps, np.array(self.x[:-1])
        beside = np.maximum(np.r_[0, jumps[:-1]], np.r_[jumps[1:], 0])
        steep = jumps >= np.maximum(_STEEPER * beside, max(_CLIFF * self.scale, 2 * self.noise))
        steep &= x != 0  # from none to some is another case, not a cliff
        if not self.fine:  # a curve's first or last step stands out only from flat ground
            ends = (x == 1) | (x == x[0]) | (x == x[-1])
            steep &= ~ends | (beside <= self.noise)
        if not self.rolled:  # without dice, a threshold or a flight of like stairs is just the rule
            steep &= (jumps >= _STEEPER * max(np.sort(jumps)[-2], 1)) & (not self.outcome.yes_no)
        return steep

    def _line_passed(self, low: int, method: Method) -> str:
        """Name another input that the cliff stands on, if moving that input takes it away."""
        edge = self.x[low : low + 2]
        for name in self.scenario.with_role("input") if self.fine else ():
            setting, value = self.scenario.settings[name], self.scenario.values[name]
            decimal = isinstance(setting, Amount) and setting.step % 1
            if name != self.setting and decimal and value in edge:
                axes = {name: setting.neighbours(value), self.setting: edge}
                moved = survey(self.scenario, axes, method, [self.name], tolerant=True)
                if (np.abs(np.diff(moved.mean(self.name))) <= self.noise).any():
                    return f", past {self.say.situation({name: value})},"
        return ""

    def _size(self, a: int, b: int) -> float:
        if self.outcome.yes_no:
            return cohens_h(self.y[a], self.y[b]) / 2
        return float(abs(self.y[a] - self.y[b]) / self.scale)

    def _x(self, at: int) -> str:
        return self.say.option(self.setting, self.x[at])

    def _moving(self, start: int, end: int) -> str:
        return f"Moving {self.say.setting(self.setting)} from {self._x(start)} to {self._x(end)}"

    def _point(self, at: int) -> str:
        situation = self.say.situation({self.setting: self.x[at]})
        return f"{self.say.value(self.name, self.y[at])} with {situation}"

    def _found(self, kind: str, size: float, text: str, *at: int) -> Finding:
        x, y = [self.x[each] for each in dict.fromkeys(at)], self.y[list(at[:2])]
        place = self.name if kind == "reversal" else min(x[:2])
        causes: set[Hashable] = {(kind, self.setting, place), (kind, *sorted(y.round(9)))}
        if len(x) > 2:  # a cliff's sentence tells of the flat ground beyond it
            causes.add(("flat spot", self.setting, min(x[1:])))
        chance = float(y[1]) if self.outcome.yes_no else None
        shown = {self.setting: x, **{name: [value] for name, value in self.changes.items()}}
        if self.changes:
            text = f"with {self.say.situation(self.changes)}, {text[0].lower()}{text[1:]}"
            size /= 2 + 2 * len(self.changes)
        held = self.say.held(shown)
        return Finding(
            kind,
            self.scenario,
            self.grid.method,
            self.name,
            size,
            text,
            shown,
            causes,
            chance,
            held,
        )
