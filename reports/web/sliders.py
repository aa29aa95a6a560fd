"""A chapter's sliders, and what each chart shows at every position of them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oddsmith.analysis.answers import answer, is_a_matrix
from oddsmith.analysis.choice_points import makes_choices
from oddsmith.analysis.grid import Axes, Grid, thinned
from oddsmith.analysis.run import Run
from oddsmith.analysis.scout import EFFORT
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import glance, sentence, short
from oddsmith.reports.blocks import Block
from oddsmith.reports.study import Study
from oddsmith.reports.style import SPREAD, with_unit
from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.contents import Question
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_MOST_SLIDERS = 3
_MOST_VALUES = 7
_MOST_POINTS = 60  # along a curve
_NUMBERS = 20_000  # for one chart, unless the designer has named the sliders


@dataclass
class Sliders:
    study: Study
    scenarios: Mapping[str, Scenario]  # for each slider, a scenario that has it
    values: Axes
    named: bool
    _used: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, study: Study, rules: RuleSet, questions: Sequence[Question]) -> "Sliders":
        scenarios = [study.book.scenario(each.scenario) for each in questions]
        scenarios = [study.charted(rules)] if len(rules.scenarios) == 1 else scenarios
        holders: dict[str, Scenario] = {}
        values: dict[str, Sequence[Any]] = {}
        for typed, raw in (rules.contents.sliders or _weightiest(study, scenarios)).items():
            for scenario in scenarios:
                if (name := scenario.has_setting(typed)) and name not in values:
                    given = scenario.varied({name: raw})[name]
                    whole = raw is not None
                    holders[name], values[name] = scenario, _stops(scenario, name, given, whole)
        if (count := math.prod(map(len, values.values()))) > limits.SLIDER_POSITIONS:
            raise TooLargeError(
                f"report: sliders: together they have {count:,} positions, past the limit of "
                f"{limits.SLIDER_POSITIONS:,}. Give fewer values"
            )
        return cls(study, holders, values, bool(rules.contents.sliders))

    def blocks(self) -> Iterator[Block]:
        """Those that move something."""
        shown = [self._slider(name) for name in self.values if name in self._used]
        if shown:
            yield {"kind": "sliders", "sliders": shown}

    def _slider(self, name: str) -> dict[str, Any]:
        scenario, values = self.scenarios[name], list(self.values[name])
        setting, start = scenario.settings[name], values.index(scenario.values[name])
        stops = list(map(setting.words, values))
        return {"name": name, "label": setting.label, "stops": stops, "start": start}

    def table(self, scenario: Scenario, rows: Callable[[Grid], list[list[str]]]) -> dict[str, Any]:
        names, grids = self._positions(scenario, {}, list(scenario.outcomes), ())
        return {"live": {"type": "table", "sliders": names, "states": list(map(rows, grids))}}

    def chart(
        self,
        question: Question,
        now: Grid,
        against: Mapping[str, Grid],
        layers: Mapping[str, Any],
        bands: Mapping[str, tuple[float, float]],
    ) -> dict[str, Any]:
        """What the page's script needs to draw it, in place of the picture."""
        scenario, say, outcomes = now.scenario, Wording(now.scenario), question.outcomes
        (across, xs), *lines = now.axes.items()
        kept = _telling(now, question)
        axes = {**now.axes, across: [xs[at] for at in kept]}
        names, grids = self._positions(scenario, axes, outcomes, list(question.settings))
        matrix, words = is_a_matrix(question, now), scenario.outcomes[outcomes[0]].of
        numeric = isinstance(scenario.settings[across], Amount) and not (matrix or words)
        middle = "median" if question.kind == "luck" else "mean"

        def state(grid: Grid) -> dict[str, Any]:
            panels = [_panel(grid, name, middle, matrix) for name in outcomes]
            return {"answer": sentence(answer(question, grid)), "panels": panels}

        marks = {**layers["published"], **layers["marks"]}
        live = {
            "type": "matrix" if matrix else "stack" if words else "line" if numeric else "bar",
            "sliders": names,
            "across": short(scenario.settings[across].label),
            "x": [float(x) if numeric else say.case(across, x) for x in axes[across]],
            "lines": [
                sentence(say.situation({n: x}))
                if say.is_bare(n) and not matrix
                else say.option(n, x)
                for n, values in lines
                for x in values
            ]
            or [middle.replace("mean", "average").capitalize()],
            "by": "".join(short(scenario.settings[name].label) for name, _ in lines),
            "spread": SPREAD,
            "panels": [
                {
                    "label": scenario.outcomes[name].word or with_unit(scenario.outcomes[name]),
                    "chance": scenario.outcomes[name].yes_no,
                    "good": scenario.outcomes[name].good,
                    "band": _plain(np.array(bands[name])) if name in bands else None,
                    "against": {
                        title: _plain(_by_line(x, name, middle)[:, kept])
                        for title, x in against.items()
                    },
                    "marks": {
                        title: _mark(run, across, name, middle) for title, run in marks.items()
                    },
                }
                for name in outcomes
            ],
            "states": list(map(state, grids)),
        }
        return {"live": live}

    def _positions(
        self, scenario: Scenario, axes: Axes, outcomes: Sequence[str], fixed: Sequence[str]
    ) -> tuple[list[str], list[Grid]]:
        """The sliders that move it, and its grid at each position. The last turns fastest."""
        method, meter = self.study.pooled, self.study.method.meter
        needed = scenario.with_required(outcomes)
        names: list[str] = []
        began, grid = meter.spent, survey(scenario, axes, method, needed, tolerant=True)
        free = [x for x in self.values if x not in (*axes, *fixed) and self._fits(scenario, x)]
        for name in free:
            count = len(self.values[name])
            # A number's values share one play of the rule, and only an option's need one each.
            numeric = isinstance(scenario.settings[name], Amount) and not makes_choices(scenario)
            cost = (meter.spent - began) * (count if names or not numeric else count / 4)
            slow = cost > (EFFORT if scenario.shipped_in else 4 * EFFORT)
            if not self.named and (slow or grid.trials.size * len(outcomes) * count > _NUMBERS):
                break
            began, wider = meter.spent, {**{x: self.values[x] for x in (*names, name)}, **axes}
            names, grid = [*names, name], survey(scenario, wider, method, needed, tolerant=True)
        self._used |= {*names}
        if axes and set(scenario.required).isdisjoint(outcomes):
            grid = grid.within_the_rules(outcomes)
        grids = [grid]
        for _ in names:
            grids = [each.part(at) for each in grids for at in range(len(each.trials))]
        return names, grids

    def _fits(self, scenario: Scenario, name: str) -> bool:
        """Another scenario may mean something else by the name, or start from another value."""
        with suppress(OddsmithError):
            scenario.varied({name: self.values[name]})
            return bool(scenario.values[name] == self.scenarios[name].values[name])
        return False


def _weightiest(study: Study, scenarios: Sequence[Scenario]) -> dict[str, Any]:
    """What moves the most charts most."""
    votes: Counter[str] = Counter()
    for scenario in scenarios:
        for place, name in enumerate(study.weighty(scenario)[:6]):
            votes[name] += 6 - place
    return {name: None for name, _ in votes.most_common(_MOST_SLIDERS)}


def _stops(scenario: Scenario, name: str, values: list[Any], whole: bool) -> list[Any]:
    """With the value in force among them."""
    now = scenario.values[name]
    stops = values if whole else thinned(values, _MOST_VALUES)
    stops = stops if now in stops else [*stops, now]
    return sorted(stops) if isinstance(scenario.settings[name], Amount) else stops


def _telling(grid: Grid, question: Question) -> list[int]:
    """Of a curve with a point at every hundredth, those on either side of each change."""
    count, across = len(grid.trials), grid.scenario.settings[next(iter(grid.axes))]
    if count <= _MOST_POINTS or not isinstance(across, Amount):
        return list(range(count))
    steps = np.array(
        [np.diff(grid.mean(name).reshape(count, -1), axis=0) for name in question.outcomes]
    )
    edges = np.flatnonzero((np.abs(steps) > SAME).any(axis=(0, 2))).tolist()
    if 2 * len(edges) > _MOST_POINTS:
        return thinned(range(count), _MOST_POINTS)
    return sorted({*thinned(range(count), 13), *edges, *(at + 1 for at in edges)})


def _mark(run: Run, across: str, name: str, statistic: str) -> Any:
    x, y = run.scenario.values[across], getattr(run.statistics(name), statistic)
    return _plain(np.array([x, y], float))


def _by_line(grid: Grid, name: str, statistic: str) -> Array:
    values: Array = getattr(grid.of(name), statistic)
    return values.reshape(len(values), -1).T


def _panel(grid: Grid, name: str, middle: str, matrix: bool) -> dict[str, Any]:
    outcome, means = grid.scenario.outcomes[name], _by_line(grid, name, middle)
    panel = {"y": _plain(means)}
    low, high = (_by_line(grid, name, each) for each in ("p10", "p90"))
    if matrix:
        panel["text"] = [[glance(mean, outcome) for mean in line] for line in means]
    elif not outcome.yes_no and len(means) <= 2 and (low < high).any():
        panel |= {"low": _plain(low), "high": _plain(high)}
    return panel


def _plain(values: Array) -> Any:
    """Five digits, and nothing where there is no value."""
    if values.ndim:
        return [_plain(np.asarray(each)) for each in values]
    if not np.isfinite(values):
        return None
    value = float(f"{values:.5g}")
    return int(value) if value.is_integer() else value
