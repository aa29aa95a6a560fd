"""A scenario's best play: what it is worth, how to follow it, and what each option adds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oddsmith.analysis.choice_points import ChoicePoint, Scale, choice_points
from oddsmith.analysis.frames import records
from oddsmith.analysis.play_tables import (
    OPTION,
    Case,
    deciding,
    guide,
    options_in,
    split_along,
    whole_table,
)
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import amount, change, listed, precise
from oddsmith.sim.errors import EndlessError, OddsmithError, TooLargeError, find
from oddsmith.sim.evaluate.runner import Runner
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario

_SHORT = 20  # rows of a table that a player can use
_GUIDE = 8
_MOST_BANS = 12  # for one choice
_SMALL = 300_000  # states, up to which several rules of thumb are played out
_TRIED = 4  # values that a rule of thumb is tried on, and options on each side of its line


class _Plan(NamedTuple):
    """A way to make one choice, with what it comes to when all the others are made best."""

    cases: Sequence[Case]
    options: Sequence[int]
    worth: float
    loss: float


_LOSS = attrgetter("loss")


@dataclass(repr=False)
class Strategy:
    """`worth` is the average of `outcome` under best play. The rest is worked out on first use."""

    scenario: Scenario
    runner: Runner = field(default_factory=Runner)

    def __post_init__(self) -> None:
        self._points = {each.name: each for each in choice_points(self.scenario)}
        if not self._points:
            raise OddsmithError(
                f"{self.scenario.name} never comes to a choice of its own. Write one with "
                "choose(), or if it calls a scenario that has one, ask for that one's strategy"
            )
        first = next(iter(self._points.values()))
        self._game, self.outcome = first.game, first.decision.aim
        self.worth = float(self._game.best.values[0])
        self.choices = list(self._points)

    def point(self, choice: str | None = None) -> ChoicePoint:
        name = self.choices[0] if choice is None else find("choice", choice, self.choices)
        return self._points[name]

    @cached_property
    def _visits(self) -> Array:
        return self._game.board.visits(self._game.best.taken)

    def _weights(self, point: ChoicePoint) -> Array:
        """A state that best play never comes to still counts for a little: other play may."""
        visits = self._visits[point.states]
        return visits + 1e-6 * (visits.sum() or 1) / len(visits)

    def _evened(self, point: ChoicePoint) -> Array:
        """The same, with each option counting alike. A rare one, such as holding, may be vital."""
        weights = self._weights(point)
        return weights / np.bincount(point.best, weights)[point.best]

    @cached_property
    def _deciding(self) -> dict[str, list[Scale]]:
        return {name: deciding(x, self._evened(x)) for name, x in self._points.items()}

    def deciding(self, choice: str | None = None) -> list[Scale]:
        """The values that the best option turns on, the most telling last."""
        return self._deciding[self.point(choice).name]

    def _worth_without(self, barred: Array) -> float:
        """NaN if play could then go on for ever, or nearly so."""
        if not np.isin(self._game.best.taken[self._game.board.state_of[barred]], barred).any():
            return self.worth
        try:
            return self._game.worth_without(barred)
        except (EndlessError, TooLargeError):
            return math.nan

    def _loss(self, point: ChoicePoint, worth: float) -> float:
        loss = point.decision.sign * (self.worth - worth)
        return 0.0 if abs(loss) <= 1e-10 * abs(self.worth) else loss

    def states(self, choice: str | None = None) -> pd.DataFrame:
        """Each state of a choice: its values, its best option, and how often play comes to it."""
        point = self.point(choice)
        values = {scale.name: scale.levels[scale.places] for scale in point.scales}
        best, visits = np.array(point.options)[point.best], self._visits[point.states]
        return pd.DataFrame({**values, OPTION: best, "times met": visits})

    def table(self, choice: str | None = None) -> pd.DataFrame:
        """All of the best play, over the values that decide it."""
        return self._tables[self.point(choice).name].copy()

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        return {name: whole_table(x, self._deciding[name]) for name, x in self._points.items()}

    def guide(self, choice: str | None = None) -> pd.DataFrame:
        """That table if it is short, or else a few rows that come close to it."""
        point = self.point(choice)
        if not (plan := self._guides[point.name]):
            return self.table(choice)
        names = dict.fromkeys(name for case in plan.cases for name in case.ranges)
        rows = [
            {name: scale.between(*ends) or "any" for name, (scale, *ends) in case.ranges.items()}
            for case in plan.cases
        ]
        table = pd.DataFrame(rows, columns=list(names)).fillna("any")
        return table.assign(**{OPTION: [point.options[each] for each in plan.options]})

    def _planned(self, cases: Sequence[Case], options: Sequence[int]) -> _Plan:
        point = cases[0].point
        taken = np.zeros(len(point.states), int)
        for case, option in zip(cases, options, strict=True):
            taken[case.states] = option
        worth = self._worth_without(point.barring_all_but(taken))
        loss = self._loss(point, worth)
        return _Plan(cases, options, worth, math.inf if math.isnan(loss) else loss)

    def _for_each_choice(self, work: Callable[[ChoicePoint], Any]) -> dict[str, Any]:
        jobs = [(self._points[name],) for name in self._deciding]
        return dict(zip(self.choices, self.runner.map(work, jobs), strict=True))

    @cached_property
    def _guides(self) -> dict[str, _Plan | None]:
        tables, thumbs = self._tables, self._thumbs

        def short(point: ChoicePoint) -> _Plan | None:
            if len(tables[point.name]) <= _SHORT:
                return None
            plans, plain, even = [thumbs[point.name]], self._weights(point), self._evened(point)
            for weights in (plain, even, np.sqrt(plain * even)):
                cases = guide(point, self.deciding(point.name), weights, _GUIDE)
                if len(cases) > 1:
                    plans.append(self._planned(cases, options_in(cases, weights)))
            return min(plans, key=_LOSS)

        return self._for_each_choice(short)

    @cached_property
    def _thumbs(self) -> dict[str, _Plan]:
        return self._for_each_choice(self._thumb)

    def _thumb(self, point: ChoicePoint) -> _Plan:
        whole, small = Case.whole(point), self._game.size <= _SMALL
        scales = self.deciding(point.name)[::-1][: _TRIED if small else 1]
        plain = self._weights(point)
        plans = [self._planned([whole], options_in([whole], plain))]
        for weights in (plain, self._evened(point)):
            plans += filter(None, (self._best_line(whole, x, weights, small) for x in scales))
        plans.sort(key=_LOSS)
        if not (small and plans[0].loss):
            return plans[0]
        return min((self._best_options(plan, plain) for plan in plans[:_TRIED]), key=_LOSS)

    def _best_options(self, best: _Plan, weights: Array) -> _Plan:
        for side, case in enumerate(best.cases):
            for option in case.costs(weights).argsort(kind="stable")[:_TRIED].tolist():
                options = [*best.options[:side], option, *best.options[side + 1 :]]
                if option not in best.options:
                    best = min(best, self._planned(best.cases, options), key=_LOSS)
        return best

    def _best_line(self, whole: Case, scale: Scale, weights: Array, finely: bool) -> _Plan | None:
        """The line that looks best is played out, and then moved for as long as that gains."""
        line = split_along(whole, scale, weights).first_above
        options = options_in(whole.halves(scale, line), weights)

        if options[0] == options[1]:
            return None

        @cache
        def at(place: int) -> _Plan:
            return self._planned(whole.halves(scale, place), options)

        for step in (4, 2, 1) if finely else (4,):
            for way in (step, -step):
                while 0 < line + way < len(scale.levels) and at(line + way).loss < at(line).loss:
                    line += way
        return at(line)

    @cached_property
    def rules(self) -> pd.DataFrame:
        """For each choice, a one-line rule of thumb and the guide, with what each gives up."""
        rows = []
        for name, plan in self._thumbs.items():
            point, longer = self._points[name], self._guides[name]
            guided = longer.worth if longer else self.worth
            aim = "most" if point.decision.sign > 0 else "least"
            worths = (plan.worth, self._loss(point, plan.worth), self._loss(point, guided))
            rows.append((name, aim, _in_words(plan), *worths))
        return pd.DataFrame(rows, columns=["choice", "aim", "rule", "worth", "loss", "guide_loss"])

    @cached_property
    def options(self) -> pd.DataFrame:
        """How often each is taken in a trial, where it is best, and what a ban on it loses."""
        rows, jobs = [], []
        for name, point in self._points.items():
            times = np.bincount(point.best, self._visits[point.states], len(point.options))
            common = np.argsort(-times, kind="stable")[:_MOST_BANS]
            for at, option in enumerate(point.options):
                tried = at in common or at not in point.best
                share = times[at] / times.sum() if times.any() else math.nan
                rows.append((name, option, times[at], share, point.standing(at), tried))
                jobs.append((point.barring(at) if tried else np.empty(0, int),))
        frame = pd.DataFrame(
            rows, columns=["choice", "option", "times", "share", "best", "ban_tried"]
        )
        worths = pd.Series(list(self.runner.map(self._worth_without, jobs)))
        worths = worths.where(frame["ban_tried"])
        points = map(self.point, frame["choice"])
        return frame.assign(if_banned=worths, loss=list(map(self._loss, points, worths)))

    @property
    def headline(self) -> str:
        say, outcome = Wording(self.scenario), self.scenario.outcomes[self.outcome]
        signs = {point.decision.sign for point in self._points.values()}
        who = "Best play on both sides" if len(signs) > 1 else "Best play"
        held = f", with {say.held()}" if say.held() else ""
        average = "" if outcome.yes_no else " on average"
        worth = precise(self.worth, outcome)
        return f"{who} brings {say.outcome(self.outcome)} to {worth}{average}{held}"

    def loss_in_words(self, loss: float) -> str:
        if math.isnan(loss):
            return "play may never end"
        outcome = self.scenario.outcomes[self.outcome]
        told = change(loss, outcome).lstrip("+") if outcome.yes_no else amount(loss, outcome)
        return told if loss else "nothing"

    def rule_told(self, choice: str) -> str:
        """The rule of thumb, with its price."""
        row = self.rules.to_dict("records")[self.choices.index(choice)]
        rest = ", if every other choice is made best" * (len(self.choices) > 1)
        if math.isnan(loss := float(row["loss"])):
            return "No rule of one line that was tried brings play to an end."
        worth = precise(float(row["worth"]), self.scenario.outcomes[self.outcome])
        price = f"comes to {worth}, and so gives up {self.loss_in_words(loss)}"
        return f"Rule of thumb: {row['rule']}. That {price if loss else 'gives up nothing'}{rest}."

    def turns_on(self, choice: str) -> str:
        names = listed(scale.name for scale in reversed(self.deciding(choice)))
        return f"The best play turns on {names}" if names else "The best play is always the same"

    def guide_told(self, choice: str) -> str:
        if not self._guides[choice]:
            return f"{self.turns_on(choice)}."
        loss = self.rules["guide_loss"].tolist()[self.choices.index(choice)]
        price = "may never end" if math.isnan(loss) else f"gives up {self.loss_in_words(loss)}"
        rows = len(self._tables[choice])
        told = f"{self.turns_on(choice)}, in {rows:,} rows. This short form {price}"
        return f"{told}{_if_not_on_offer(self.point(choice))}."

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `oddsmith strategy`."""

        choices = records(self.rules)
        for choice in choices:
            name = choice["choice"]
            options = self.options[self.options["choice"] == name]
            choice["options"] = records(options.drop(columns="choice"))
            choice["guide"] = records(self.guide(name))
            choice["table"] = records(self.table(name))
        head = {"scenario": self.scenario.name, "settings": self.scenario.plain_values()}
        return head | {"outcome": self.outcome, "worth": self.worth, "choices": choices}

    def __repr__(self) -> str:
        return "\n".join(
            [f"{self.headline}.", *(f"{x}: {self.rule_told(x)}" for x in self.choices)]
        )


def _if_not_on_offer(point: ChoicePoint) -> str:
    if len(point.rows) == point.regrets.size:
        return ""
    if point.decision.labels:
        return " (for one not on offer, the nearest before it, or else the first)"
    return " (or the nearest on offer)"


def _in_words(plan: _Plan) -> str:
    point = plan.cases[0].point
    first, last = (f"“{point.options[plan.options[at]]}”" for at in (0, -1))
    nearest = _if_not_on_offer(point)
    if first == last:
        return f"always choose {first}{nearest}"
    return f"choose {last} if {plan.cases[-1]}, and otherwise {first}{nearest}"
