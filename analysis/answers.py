"""The sentence that a chart is titled with, read off its numbers."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.grid import Grid
from oddsmith.analysis.landmarks import Landmarks
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import listed
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.contents import Question
from oddsmith.sim.model.rows import Rows
from oddsmith.sim.model.settings import Amount

_NEARLY = 0.01  # a share of an outcome's range that a player would not miss
_MOST_LINES = 6
_SHUT_OUT, _OPEN = 0.05, 0.35


def is_a_matrix(question: Question, grid: Grid) -> bool:
    """It was asked for as one, or it has too many lines to tell apart."""
    _, *lines = grid.axes.values()
    crowded = question.kind == "trend" and any(len(each) > _MOST_LINES for each in lines)
    return crowded or question.kind in ("heatmap", "matchups")


def answer(question: Question, grid: Grid, book: Grid | None = None) -> str:
    curves = _Curves(grid, question.outcomes)
    if np.isnan(curves.line(curves.first)).all():
        return f"{curves.say.outcome(curves.first)} has no value at any of these"
    if book is not None:
        return curves.against(_Curves(book, question.outcomes)) + curves.given(True)
    kind = question.kind
    if kind == "trend" and is_a_matrix(question, grid):
        kind = "heatmap"
    if kind == "trend" and (shut_out := curves.shut_out()):
        return shut_out + curves.given(False)
    return str(getattr(curves, kind)() + curves.given(kind in ("trend", "best", "luck")))


class _Curves:
    """A grid read along its first axis. Where there are several lines, the default one speaks."""

    def __init__(self, grid: Grid, outcomes: Sequence[str]) -> None:
        self.grid, self.scenario, self.say = grid, grid.scenario, Wording(grid.scenario)
        self.outcomes, self.first = outcomes, outcomes[0]
        (self.across, self.x), *others = grid.axes.items()
        self.held = {name: self._speaker(name, values) for name, values in others}
        self.noise = float(grid.error(self.first).max()) + SAME

    def given(self, one_line: bool) -> str:
        """What the sentence holds fixed."""
        line = {name: self.grid.axes[name][at] for name, at in self.held.items() if one_line}
        held = Wording(self.scenario.changed(line)).held(self.grid.axes.keys() - line.keys())
        knobs = {n: x for n, x in line.items() if self.scenario.settings[n].kind == "knob"}
        held = re.sub(r"(, | and )?the (other )?inputs at their defaults", "", held)  # the note's
        told = listed(filter(None, [self.say.situation(knobs), held]))
        return f" (with {told})" if told else ""

    def _speaker(self, name: str, values: Sequence[Any]) -> int:
        now = self.scenario.values[name]
        return values.index(now) if now in values else len(values) // 2

    def line(self, outcome: str, statistic: str = "mean") -> Array:
        return getattr(self.grid.of(outcome), statistic)[:, *self.held.values()]

    def at(self, position: Any) -> str:
        return self.say.situation({self.across: self.x[position]})

    def told(self, outcome: str, position: Any, statistic: str = "mean") -> str:
        line = self.line(outcome, statistic)
        return self.say.rounded(outcome, line[position], np.nanmax(line) - np.nanmin(line))

    def trend(self) -> str:
        name, line = self.first, self.line(self.first)
        if self.scenario.outcomes[name].of:
            return self._likeliest()
        if np.nanmax(line) - np.nanmin(line) <= self.noise:
            how = "no" if self.grid.method == "exact" else "no clear"
            return (
                f"{self.say.setting(self.across)} makes {how} difference to "
                f"{self.say.outcome(name)}: {self.told(name, np.nanargmax(line))} throughout"
            )
        if isinstance(self.scenario.settings[self.across], Amount):
            return Landmarks(self.say, self.across, name, self.x, line, self.noise).headline()
        return self._winner(line)

    def _winner(self, line: Array) -> str:
        name, least = self.first, self.scenario.outcomes[self.first].good is False
        best_first = np.argsort(line if least else -line, kind="stable")
        order = [at for at in best_first if not np.isnan(line[at])]
        tied = [at for at in order if abs(line[at] - line[order[0]]) <= self.noise]

        gap = abs(line[order[0]] - line[order[len(tied)]])
        grouped = isinstance(self.scenario.settings[self.across], Rows)
        leaders = [
            (self.say.case if grouped else self.say.pick)(self.across, self.x[at]) for at in tied
        ]
        leaders[1:] = [f"any of {len(tied) - 1} others"] if len(tied) > 2 else leaders[1:]
        rest = listed(
            f"{self.say.rounded(name, line[at], gap)} with {self.say.case(self.across, self.x[at])}"
            for at in dict.fromkeys([order[len(tied)], order[-1]])
        )
        return (
            f"the {'low' if least else 'high'} point for {self.say.outcome(name)} comes with "
            f"{listed(leaders, 'or')}: {self.say.rounded(name, line[order[0]], gap)}, "
            f"against {rest}"
        )

    def _likeliest(self) -> str:
        outcomes = self.scenario.outcomes
        words = [x for x in self.outcomes if outcomes[x].of == outcomes[self.first].of]
        chances = np.nan_to_num([self.line(name) for name in words]).round(9)
        leads = chances.argmax(axis=0)

        def word(at: int) -> str:
            return f"“{outcomes[words[leads[at]]].word}”"

        if not (turns := np.flatnonzero(leads != leads[0]).tolist()):
            peak = int(chances[leads[0]].argmax())
            best = self.told(words[leads[0]], peak)
            return (
                f"nothing is ever likelier than {word(0)}, which peaks at {best} with "
                f"{self.at(peak)}"
            )
        at = turns[0]
        return (
            f"with {self.at(at)}, {word(at)} takes over from {word(0)} as the likeliest, at "
            f"{self.told(words[leads[at]], at)}"
        )

    def shut_out(self) -> str:
        """A whole line that is all but hopeless, beside one that is not."""
        outcome = self.scenario.outcomes[self.first]
        if not (self.held and outcome.yes_no and outcome.good):
            return ""
        (name, values), means = list(self.grid.axes.items())[1], self.grid.mean(self.first)
        peaks = np.where(np.isnan(means).all(axis=0), np.nan, np.nan_to_num(means).max(axis=0))
        if not (np.nanmax(peaks) >= _OPEN and (peaks <= _SHUT_OUT).any()):
            return ""
        at = int(np.flatnonzero(peaks <= _SHUT_OUT)[0])
        return (
            f"with {self.say.situation({name: values[at]})}, no "
            f"{self.say.setting(self.across)} here "
            f"lifts {self.say.outcome(self.first)} above {self.say.number(self.first, peaks[at])}"
        )

    def heatmap(self) -> str:
        """Which of two settings matters more, at the values in force."""
        name, means, swings = self.first, self.grid.mean(self.first), []
        place = [self._speaker(*each) for each in self.grid.axes.items()]
        for line in (means[:, place[1]], means[place[0]]):
            line = line[~np.isnan(line)]
            swings.append(float(np.ptp(line)) if len(line) else 0)
        (big, more), (small, less) = sorted(zip(swings, self.grid.axes, strict=True), reverse=True)
        more, less = self.say.setting(more), self.say.setting(less)
        if big - small <= self.noise + _NEARLY * big:
            return (
                f"over these ranges, {more} and {less} each move {self.say.outcome(name)} by "
                f"{self.say.gap(name, big)}"
            )
        return (
            f"over these ranges, changing {more} does more than changing {less}: it moves "
            f"{self.say.outcome(name)} by "
            f"{self.say.gap(name, big)}, against {self.say.gap(name, small)}"
        )

    def matchups(self) -> str:
        name, averages = self.first, self.grid.mean(self.first).mean(axis=1)
        merits = np.nan_to_num(self.scenario.outcomes[name].sign * averages)
        best, worst = int(merits.argmax()), int(merits.argmin())
        gap = float(np.ptp(merits))
        top, foot = (self.say.rounded(name, averages[at], gap) for at in (best, worst))
        if gap <= self.noise:
            return f"every pick averages {top} on {self.say.outcome(name)}, over all opponents"
        first, last = (self.say.option(self.across, self.x[at]) for at in (best, worst))
        return (
            f"{first} does best on {self.say.outcome(name)}, averaging {top} over all opponents, "
            f"and {last} worst at {foot}"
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
        sign = self.scenario.outcomes[self.first].sign
        leads = np.nan_to_num(sign * self.grid.mean(self.first), nan=-np.inf).argmax(axis=1)
        leaders = [self.say.option(choice, options[at]) for at in leads]
        for at, leader in enumerate(leaders):
            if leader != leaders[0]:
                return f"from {self.at(at)} up, the lead passes from {leaders[0]} to {leader}"
        return f"nothing beats {leaders[0]}, from {self.at(0)} to {self.at(-1)}"

    def trade(self) -> str:
        price, prize = self.outcomes
        prices, prizes = self.grid.mean(price), self.grid.mean(prize)

        paid = ~np.isnan(prices + prizes)
        if not paid.any():
            return f"{self.say.outcome(prize)} has no value at any of these"
        least = self.scenario.outcomes[prize].good is False
        extreme = prizes[paid].max()
        costs = np.where(paid & (np.abs(prizes - extreme) < SAME), prices, np.inf)
        where = tuple(map(int, np.unravel_index(costs.argmin(), costs.shape)))
        who, end = self.say.situation(self.grid.values_at(where)), "worst" if least else "best"
        return (
            f"the {end} case for {self.say.outcome(prize)} is "
            f"{self.say.rounded(prize, extreme)}, which "
            f"comes with {who} for {self.say.price(price, costs[where])}"
        )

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
