"""Each outcome along each input: at the defaults, in other situations, and under other readings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice, pairwise, product
from typing import Any, TypeAlias

import numpy as np

from oddsmith.analysis.findings.finding import directed
from oddsmith.analysis.grid import Failure, Grid, finely, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Rule, Switch

Changes: TypeAlias = Mapping[str, Any]

MOST_CHANGES = 3  # a flaw that needs more things to differ is no part of usual play

_USUAL = 0.2  # an average given something rarer tells of freak rolls, not of the rule
_QUICK = 25_000_000  # in the meter's units: a line that is worth drawing at every hundredth
_MOST_OPTIONS = 12
_FIRST_READINGS = 4
_MOST_MIXES = 300
_NEAR_ALL = 12  # a number with no more usual values than this is tried at each


@dataclass(frozen=True)
class Line:
    """One outcome along one setting, where it has a value that the rules allow."""

    scenario: Scenario
    setting: str
    name: str
    changes: Changes  # how its situation differs from the defaults
    x: Sequence[Any]
    y: Sequence[float]
    error: float
    rolled: bool
    method: str
    fine: bool = False  # it has every hundredth
    traded: bool = False  # another outcome gets better where this one gets worse
    as_read: "Line | None" = None  # the same under the readings in force

    @property
    def outcome(self) -> Outcome:
        return self.scenario.outcomes[self.name]

    @property
    def ordered(self) -> bool:
        return isinstance(self.scenario.settings[self.setting], Amount)

    @cached_property
    def scale(self) -> float:
        return 1.0 if self.outcome.yes_no else max(1.0, *map(abs, self.y))

    @cached_property
    def noise(self) -> float:
        return max(self.error, SAME * self.scale)

    @cached_property
    def jumps(self) -> list[float]:
        return [abs(after - before) for before, after in pairwise(self.y)]

    @cached_property
    def stairs(self) -> list[int]:
        """The steps that change something."""
        return [at for at, jump in enumerate(self.jumps) if jump > self.noise]

    @cached_property
    def plateaus(self) -> list[tuple[int, int]]:
        """The first and last position of each level stretch, however short."""
        edges = [-1, *self.stairs, len(self.y) - 1]
        return [(before + 1, last) for before, last in pairwise(edges)]


def watched(scenario: Scenario) -> list[str]:
    """The outcomes that have a direction, or else all."""
    return list(directed(scenario)) or [x for x in scenario.outcomes if x not in scenario.required]


def lines_in(grid: Grid, setting: str, changes: Changes, fine: bool = False) -> Iterator[Line]:
    """Of a grid in which only this setting moves."""
    cells = np.arange(grid.trials.size)[None]
    yield from _lines_through(grid, setting, grid.axes[setting], cells, [changes], fine)


def _lines_through(
    grid: Grid,
    setting: str,
    along: Sequence[Any],
    cells: Array,
    situations: Sequence[Changes],
    fine: bool = False,
) -> Iterator[Line]:
    """`cells` has a row for each situation. Of lines that are alike, only the first is given."""
    scenario, method = grid.scenario, grid.method
    found = {name: x.reshape(len(x), -1)[:, cells] for name, x in grid.statistics.items()}
    allowed = grid.allowed().ravel()[cells]
    gains = {name: sign * np.diff(found[name][0]) for name, sign in directed(scenario).items()}
    for name in watched(scenario):
        mean, low, high, sd, *_ = found[name]
        has_value = allowed & ~np.isnan(mean)
        if (condition := scenario.outcomes[name].given) in found:
            has_value &= found[condition][0] >= _USUAL
        rolled = (has_value & (sd > 0)).any(axis=1)
        trades = [gains[name] * each < -SAME for each in gains.values() if name in gains]
        traded = ~rolled & (np.any(trades, axis=(0, 2)) if trades else False)
        errors = np.where(has_value, high - low, 0).max(axis=1)
        shapes = map(np.ndarray.tobytes, np.where(has_value, mean, np.inf).round(9))
        first_alike: dict[bytes, int] = {}
        for at, shape in enumerate(shapes):
            if first_alike.setdefault(shape, at) == at and has_value[at].sum() > 1:
                x, y = list(compress(along, has_value[at])), mean[at, has_value[at]].tolist()
                how = float(errors[at]), bool(rolled[at]), method, fine, bool(traded[at])
                yield Line(scenario, setting, name, situations[at], x, y, *how)


@dataclass
class Lines:
    """The defaults always. Then, while the effort lasts, ever less usual situations."""

    scenario: Scenario
    method: Method
    effort: int
    failures: list[Failure] = field(default_factory=list)

    def __post_init__(self) -> None:
        scenario = self.scenario
        self.outcomes = scenario.with_required(watched(scenario))
        inputs = {name: scenario.usual(name) for name in scenario.with_role("input", "pick")}
        self.numbers = {
            name: sorted(values)
            for name, values in inputs.items()
            if isinstance(scenario.settings[name], Amount) and len(values) > 1
        }
        self.choices = {
            name: thinned(values, _MOST_OPTIONS)
            for name, values in inputs.items()
            if not isinstance(scenario.settings[name], Amount) and len(values) > 1
        }
        self._known: dict[tuple[Any, ...], Line] = {}
        self._shapes: set[tuple[Any, ...]] = set()

    def __iter__(self) -> Iterator[Line]:
        meter = self.method.meter
        stop = meter.spent + self.effort
        yield from filter(self._is_new, self._at_the_defaults())
        cell = (meter.spent - stop + self.effort) / max(self._cells([{}]), 1)
        looked = False
        for plain, situations in self._others() if self.numbers else ():
            if meter.spent > stop and (looked or not self.effort):
                return
            looked = True
            affordable = (stop - meter.spent) / (cell * self._cells([{}]) + 1)
            began, situations = meter.spent, situations[: max(int(affordable), 1)]
            yield from filter(self._is_new, self._crossing(plain, situations))
            cell = (meter.spent - began) / max(self._cells(situations), 1)

    def _cells(self, situations: Sequence[Changes]) -> int:
        return len(situations) * sum(map(len, self.numbers.values()))

    def _is_new(self, line: Line) -> bool:
        shape = (line.setting, line.name, line.x[0], *(round(each, 9) for each in line.y))
        new = shape not in self._shapes
        self._shapes.add(shape)
        return new

    def _at_the_defaults(self) -> Iterator[Line]:
        scenario, method = self.scenario, self.method
        given = {n: xs for n, xs in self.choices.items() if scenario.settings[n].role == "input"}
        for name, usual in {**self.numbers, **given}.items():
            began = method.meter.spent
            grid = survey(scenario, {name: usual}, method, self.outcomes, tolerant=True)
            quick = grid.method == "exact" and method.meter.spent - began < _QUICK
            if fine := quick and len(values := finely(scenario.settings[name], usual)) > len(usual):
                grid = survey(scenario, {name: values}, method, self.outcomes, tolerant=True)
            self.failures += grid.failures
            for line in lines_in(grid, name, {}, fine):
                self._known[name, line.name, ()] = line
                yield line

    def _others(self) -> Iterator[tuple[Changes, list[Changes]]]:
        """A change that needs the rule played anew, and the changes of numbers to try it with."""
        scenario = self.scenario
        ends = self._moves({name: [xs[0], xs[-1]] for name, xs in self.numbers.items()})
        between = self._moves({n: thinned(xs, _NEAR_ALL)[1:-1] for n, xs in self.numbers.items()})
        options, readings = self._moves(self.choices), list(self._readings())
        readings.sort(key=self._doubt)
        for plain in readings:
            yield plain, [{}]
        for plain in [{}, *readings[:_FIRST_READINGS], *options, *readings[_FIRST_READINGS:]]:
            yield plain, [{}, *ends]
        yield {}, between
        for values in islice(product(*self.choices.values()), _MOST_MIXES):
            chosen = zip(self.choices, values, strict=True)
            plain = {name: x for name, x in chosen if x != scenario.values[name]}
            if len(plain) <= MOST_CHANGES:
                yield plain, self._mixes or [{}]

    def _doubt(self, reading: Changes) -> tuple[bool, int]:
        """Another formula can change the most, above all one that reads a switch."""
        return not isinstance(self.scenario.settings[next(iter(reading))], Rule), -len(reading)

    def _moves(self, values: Mapping[str, Sequence[Any]]) -> list[Changes]:
        now = self.scenario.values
        return [{name: x} for name, xs in values.items() for x in xs if x != now[name]]

    def _readings(self) -> Iterator[Changes]:
        """One that the designer has written down is settled. A formula's switches are flipped."""
        scenario = self.scenario
        for name in scenario.with_role("reading"):
            setting = scenario.settings[name]
            others = [x for x in scenario.usual(name) if x != scenario.values[name]]
            for value in thinned(others, 2) if name not in scenario.changes else ():
                yield {name: value}
                for read in value.names if isinstance(setting, Rule) else ():
                    if read in self.choices and isinstance(scenario.settings[read], Switch):
                        yield {name: value, read: not scenario.values[read]}

    @cached_property
    def _mixes(self) -> list[Changes]:
        """Every combination of the numbers, or else some of them."""
        sizes = [len(values) for values in self.numbers.values()]
        luck = np.random.default_rng(0)
        if math.prod(sizes) <= _MOST_MIXES:
            rows = luck.permutation(np.indices(sizes).reshape(len(sizes), -1).T)
        else:
            rows = luck.integers(0, sizes, (_MOST_MIXES, len(sizes)))
        now = self.scenario.values
        mixes = (zip(self.numbers.items(), row, strict=True) for row in rows)
        changes = [{n: xs[at] for (n, xs), at in mix if xs[at] != now[n]} for mix in mixes]
        return [each for each in changes if len(each) <= MOST_CHANGES + 1]

    def _crossing(self, plain: Changes, situations: Sequence[Changes]) -> Iterator[Line]:
        """Every line through each of these situations, in one survey."""
        there = self.scenario.changed(plain)
        numbers = {name: values for name, values in self.numbers.items() if name not in plain}
        axes = {
            name: list(dict.fromkeys([*xs, there.values[name]])) for name, xs in numbers.items()
        }
        now = {name: values.index(there.values[name]) for name, values in axes.items()}
        rows: dict[tuple[int, ...], int] = {}
        wanted: dict[str, dict[tuple[Any, ...], list[int]]] = {name: {} for name in numbers}
        for situation in situations:
            point = [axes[n].index(situation[n]) if n in situation else at for n, at in now.items()]
            for axis, (name, values) in enumerate(numbers.items()):
                along = ((*point[:axis], at, *point[axis + 1 :]) for at in range(len(values)))
                others = tuple(each for each in situation.items() if each[0] != name)
                wanted[name][others] = [rows.setdefault(each, len(rows)) for each in along]
        if not rows:
            return
        points: Array = np.array(list(rows))
        grid = survey(there, axes, self.method, self.outcomes, tolerant=True, points=points)
        self.method.meter.spent += 4_000 * len(points) * len(self.outcomes)
        read = {n for n in plain if self.scenario.settings[n].role == "reading"}
        if not read:
            self.failures += [
                each._replace(settings={**plain, **each.settings}) for each in grid.failures
            ]
        for name, lines in wanted.items():
            changes = [{**plain, **dict(others)} for others in lines]
            cells = np.array(list(lines.values()))
            for line in _lines_through(grid, name, numbers[name], cells, changes):
                others = tuple(each for each in line.changes.items() if each[0] not in plain)
                if not plain:
                    self._known[name, line.name, others] = line
                as_read = self._known.get((name, line.name, others))
                yield replace(line, as_read=as_read) if read else line
