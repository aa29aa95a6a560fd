"""The sentence that a chart is titled with, read off its numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.grid import Grid
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import listed
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.ruleset import Question
from oddsmith.sim.model.settings import Amount

_NEARLY = 0.01  # a share of an outcome's range that a player would not miss
_LONG = 85  # characters, past which a title takes no second outcome


def answer(question: Question, grid: Grid, book: Grid | None = None) -> str:
    curves = _Curves(grid, question.outcomes)
    if np.isnan(curves.line(curves.first)).all():
        return f"{curves.say.outcome(curves.first)} has no value at any of these"
    if book is not None:
        return curves.against(_Curves(book, question.outcomes)) + curves.given(True)
    return getattr(curves, question.kind)() + curves.given(question.kind not in ("rivals", "trade"))


def _turns(line: Array) -> bool:
    """Whether it both rises and falls by enough to matter."""
    steps = np.diff(line[~np.isnan(line)])
    least = max(5 * _NEARLY * (np.nanmax(line) - np.nanmin(line)), SAME)
    return bool(steps.clip(min=0).sum() > least and -steps.clip(max=0).sum() > least)


class _Curves:
    """A grid read along its first axis. Where there are several lines, the default one speaks."""

    def __init__(self, grid: Grid, outcomes: Sequence[str]) -> None:
        self.grid, self.scenario, self.say = grid, grid.scenario, Wording(grid.scenario)
        self.outcomes, self.first = outcomes, outcomes[0]
        (self.across, self.x), *others = grid.axes.items()
        self.held = {name: self._speaker(name, values) for name, values in others}

    def given(self, one_line: bool) -> str:
        """What the sentence holds fixed."""
        line = {name: self.grid.axes[name][at] for name, at in self.held.items() if one_line}
        if held := Wording(self.scenario.changed(line)).held(self.grid.axes.keys() - line.keys()):
            knobs = {n: x for n, x in line.items() if self.scenario.settings[n].kind == "knob"}
            return f", with {listed(filter(None, [self.say.situation(knobs), held]))}"
        return f", with {self.say.situation(line)}" if line else ""

    def _speaker(self, name: str, values: Sequence[Any]) -> int:
        now = self.scenario.values[name]
        return values.index(now) if now in values else len(values) // 2

    def line(self, outcome: str, statistic: str = "mean") -> Array:
        return getattr(self.grid.of(outcome), statistic)[:, *self.held.values()]

    def at(self, position: Any) -> str:
        return self.say.situation({self.across: self.x[position]})

    def told(self, outcome: str, position: Any, statistic: str = "mean") -> str:
        return self.say.value(outcome, self.line(outcome, statistic)[position])

    def trend(self) -> str:
        first = self.line(self.first)
        if not isinstance(self.scenario.settings[self.across], Amount) or _turns(first):
            return self._extremes()
        start, end = np.flatnonzero(~np.isnan(first))[[0, -1]]
        low, high = (self.say.option(self.across, self.x[at]) for at in (start, end))
        text = f"taking {self.say.setting(self.across)} from {low} to {high} "
        text += self.say.move(self.first, first[start], first[end])
        for name in self.outcomes[1:2] if len(text) < _LONG else ():
            if np.isnan(line := self.line(name)).all():
                continue
            if _turns(line):
                peak = np.nanargmax(line)
                text += f", while {self.say.outcome(name)} peaks at {self.at(peak)}"
            else:
                text += f" and {self.say.move(name, line[start], line[end])}"
        return text

    def _extremes(self) -> str:
        name, line = self.first, self.line(self.first)
        low, high = np.nanargmin(line), np.nanargmax(line)
        if line[high] - line[low] < SAME:
            return (
                f"changing {self.say.setting(self.across)} leaves {self.say.outcome(name)} at "
                f"{self.told(name, low)}"
            )
        return (
            f"expect {self.say.outcome(name)} to run from {self.told(name, low)} with "
            f"{self.at(low)} to {self.told(name, high)} with {self.at(high)}"
        )

    def best(self) -> str:
        """Nearly the best on the first outcome, then the best on each of the rest."""
        left = np.flatnonzero(~np.isnan(self.line(self.first)))
        for name in self.outcomes:
            merit = self.line(name)[left] * (1 if self.scenario.outcomes[name].good else -1)
            left = left[merit >= merit.max() - _NEARLY * np.ptp(merit)]
        gives = [f"{self.say.outcome(n)} to {self.told(n, left[0])}" for n in self.outcomes]
        return f"the best choice is {self.at(left[0])}, which brings {listed(gives)}"

    def luck(self) -> str:
        name = self.first
        tail, beyond = ("p10", "less") if self.scenario.outcomes[name].good else ("p90", "more")
        return (
            f"with {self.at(-1)}, the median for {self.say.outcome(name)} is "
            f"{self.told(name, -1, 'median')}, and the unlucky tenth see "
            f"{self.told(name, -1, tail)} or {beyond}"
        )

    def rivals(self) -> str:
        choice, options = list(self.grid.axes.items())[1]
        leads = np.nan_to_num(self.grid.mean(self.first), nan=-np.inf).argmax(axis=1)
        leaders = [self.say.option(choice, options[at]) for at in leads]
        for at, leader in enumerate(leaders):
            if leader != leaders[0]:
                return f"from {self.at(at)} up, the lead passes from {leaders[0]} to {leader}"
        return f"nothing beats {leaders[0]}, from {self.at(0)} to {self.at(-1)}"

    def trade(self) -> str:
        price, prize = self.outcomes
        prices, prizes = self.grid.mean(price), self.grid.mean(prize)

        def cheapest(giving: float) -> str:
            costs = np.where(np.abs(prizes - giving) < SAME, prices, np.inf)
            where = tuple(map(int, np.unravel_index(costs.argmin(), costs.shape)))
            return f"{self.say.value(prize, giving)} for {self.say.price(price, costs[where])}"

        ends = (cheapest(end(prizes)) for end in (np.nanmin, np.nanmax))
        return f"expect {self.say.outcome(prize)} to run from {' to '.join(ends)}"

    def against(self, book: "_Curves") -> str:
        name = self.first
        gaps = np.nan_to_num(np.abs(self.line(name) - book.line(name)))
        if gaps.max() < SAME:
            return f"the house rule and the book agree on {self.say.outcome(name)}"
        at = np.argmax(gaps > gaps.max() * (1 - _NEARLY))
        return (
            f"at {self.at(at)} the house rule puts {self.say.outcome(name)} at "
            f"{self.told(name, at)}, against {book.told(name, at)} by the book"
        )
