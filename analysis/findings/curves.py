"""The worst flaw of each shape along each input, put into words."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oddsmith.analysis.findings.finding import BLUNT, Finding, Probe, faults
from oddsmith.analysis.findings.lines import MOST_CHANGES, Line, Lines, lines_in, watched
from oddsmith.analysis.findings.shapes import ALONG_A_CHOICE, ALONG_A_NUMBER, Mark
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import one_in
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_PER_CHANGE = 0.6  # a flaw counts for less with each thing that must differ for it to show
_STILL_A_CLIFF = 0.7  # of its height
_STILL_A_WALL = 0.475  # from even odds
_STILL_A_RULE = 0.1  # a fix should leave this much of what the input does


def along_inputs(scenario: Scenario, method: Method, effort: int) -> Iterator[Finding]:
    lines = Lines(scenario, method, effort)
    worst: dict[Hashable, _Flaw] = {}
    for line in lines:
        for kind, shape in (ALONG_A_NUMBER if line.ordered else ALONG_A_CHOICE).items():
            if len(line.changes) <= MOST_CHANGES and (mark := shape(line)):
                flaw, key = _Flaw(scenario, kind, line, mark), (kind, line.setting, line.name)
                if key not in worst or flaw.rank > worst[key].rank:
                    worst[key] = flaw
    yield from faults(scenario, lines.failures)
    yield from (flaw.finding(method) for flaw in worst.values())


@dataclass(frozen=True)
class _Flaw:
    scenario: Scenario
    kind: str
    line: Line
    mark: Mark

    @property
    def size(self) -> float:
        return min(self.mark.size, 1) * _PER_CHANGE ** len(self.line.changes)

    @property
    def rank(self) -> tuple[bool, int, float]:
        """It is told where it takes the fewest changes to show."""
        return not self._reading, -len(self.line.changes), round(self.size, 9)

    @property
    def _reading(self) -> str:
        return next((x for x in self.line.changes if x in self.scenario.with_role("reading")), "")

    @cached_property
    def say(self) -> Wording:
        return Wording(self.scenario)

    def finding(self, method: Method) -> Finding:
        line, end = self.line, self.mark.end
        text, places = {
            "cliff": lambda: self._cliff(method),
            "reversal": self._reversal,
            "wall": self._wall,
            "runaway": self._runaway,
            "flat spot": self._flat_spot,
            "loophole": self._as_read,
            "backfire": self._as_read,
        }[self.kind]()
        situation = {name: [value] for name, value in line.changes.items()}
        shown = {line.setting: [line.x[at] for at in dict.fromkeys(places)], **situation}
        outcomes = self.scenario.with_required(watched(self.scenario))
        return Finding(
            self.kind,
            self.scenario,
            line.method,
            line.name,
            self.size,
            self._conditions() + text,
            shown_by=shown,
            setting=line.setting,
            causes=self._causes(),
            explains=self._explains(),
            chance=line.y[end] if line.outcome.yes_no else None,
            held=self.say.held(shown),
            reading=self._reading,
            probe=Probe({line.setting: line.x, **situation}, outcomes, self._left),
        )

    def _conditions(self) -> str:
        inputs = {name: x for name, x in self.line.changes.items() if name != self._reading}
        told = f"with {self.say.situation(inputs)}, " if inputs else ""
        if name := self._reading:
            label, words = self.scenario.settings[name].label, self.line.changes[name]
            told = "then " * bool(told) + told
            return f"if “{label}” is read as “{self.say.option(name, words)}”, {told}"
        return told

    def _causes(self) -> set[Hashable]:
        line, (_, start, end) = self.line, self.mark
        places: list[Hashable] = [self._reading] if self._reading else []
        if self.kind == "reversal":
            places += [(line.setting, line.name), (line.setting, self.scenario.name)]
        elif self.kind == "wall" and line.ordered:  # one wall, met from several sides
            places += [line.setting, (line.name,)]
        elif self.kind == "cliff":
            edge = frozenset([line.x[start], line.x[end]])
            places += [(line.setting, each) for each in (edge, line.name, self.scenario.name)]
        elif any(line.y):
            places += [line.setting]
        causes: set[Hashable] = {(self.kind, place) for place in places}
        # The same odd number in two places comes from the same roll.
        odd = [round(line.y[at], 9) for at in (start, end) if 100 * round(line.y[at], 9) % 1]
        return causes | {(self.kind, each) for each in odd}

    def _explains(self) -> set[Hashable]:
        follows = {"cliff": ["wall", "flat spot"], "runaway": ["cliff"], "reversal": ["cliff"]}
        places = self.line.setting, (self.line.setting, self.scenario.name)
        return {(kind, place) for kind in follows.get(self.kind, ()) for place in places}

    def _left(self, grid: Grid) -> float:
        was = self.line
        for line in lines_in(grid, was.setting, changes=was.changes, fine=was.fine):
            if line.name != was.name:
                continue
            if only_moved := self._only_moved(line):
                return only_moved
            alike = replace(line, as_read=was.as_read, rolled=was.rolled)
            if mark := ALONG_A_NUMBER[self.kind](alike):
                return mark.size
            share = 1e-9 if self.kind == "runaway" else _STILL_A_RULE
            if np.ptp(line.y) >= share * np.ptp(was.y):
                return 0
            # To make it hopeless for everyone is no fix.
            worst = min if was.outcome.good is not False else max
            levelled_down = worst(np.mean(line.y), worst(was.y)) != worst(was.y)
            does_only_harm = self.kind == "reversal" and {*self.mark[1:]} == {0, len(was.y) - 1}
            return np.inf if levelled_down else 0 if does_only_harm else BLUNT
        return np.inf

    def _only_moved(self, line: Line) -> float:
        """More than 0 if the flaw is still there, though it has slipped from under its detector."""
        was, edge = self.line, self.line.x[self.mark.end]
        if self.kind == "cliff":
            if was.outcome.good and max(line.y) <= was.y[self.mark.end] + line.noise:
                return np.inf  # it has pushed everyone off
            share = max(line.jumps) / was.jumps[min(self.mark[1:])]
            return self.mark.size * share * (share > _STILL_A_CLIFF)
        if self.kind == "wall" and edge in line.x:
            return self.mark.size * (abs(line.y[line.x.index(edge)] - 0.5) > _STILL_A_WALL)
        return 0

    def _cliff(self, method: Method) -> tuple[str, list[int]]:
        line, (_, start, end) = self.line, self.mark
        text = f"{self._moving(start, end)}{self._line_passed(method)} "
        text += self.say.move(line.name, line.y[start], line.y[end])
        if line.outcome.yes_no and 0.001 < line.y[end] < 0.95:
            text += f" ({one_in(line.y[end])})"
        far = next(ends[end > start] for ends in line.plateaus if ends[0] <= end <= ends[1])
        if abs(line.x[far] - line.x[end]) < 1.5 or line.method != "exact":
            return text, [start, end]
        text += f", and nothing more changes {'up' if end > start else 'down'} to {self._x(far)}"
        return text, [start, end, far]

    def _line_passed(self, method: Method) -> str:
        """Name another input that the cliff stands on, if moving that input takes it away."""
        line, scenario = self.line, self.scenario
        edge = [line.x[at] for at in self.mark[1:]]
        for name in scenario.with_role("input") if line.fine else ():
            setting, value = scenario.settings[name], scenario.values[name]
            decimal = isinstance(setting, Amount) and setting.step % 1
            if name != line.setting and decimal and value in edge:
                axes = {name: setting.neighbours(value), line.setting: edge}
                moved = survey(scenario, axes, method, [line.name], tolerant=True)
                if (np.abs(np.diff(moved.mean(line.name))) <= line.noise).any():
                    return f", past {self.say.situation({name: value})},"
        return ""

    def _reversal(self) -> tuple[str, list[int]]:
        _, weak, strong = self.mark
        outcome = self.say.outcome(self.line.name)
        points = f"{self._point(weak)}, but {self._point(strong)}"
        return f"a better character does worse on {outcome}: {points}", [weak, strong]

    def _wall(self) -> tuple[str, list[int]]:
        line, (_, fair, edge) = self.line, self.mark
        onward = ""
        if line.ordered and edge not in (0, len(line.x) - 1):
            far = len(line.x) - 1 if edge > fair else 0
            onward = f" and on {'up' if far else 'down'} to {self._x(far)}"
        turns = "certain" if line.y[edge] > 0.5 else "hopeless"
        turns = turns if line.y[edge] in (0, 1) else f"all but {turns}"
        text = (
            f"{self.say.outcome(line.name)} goes from {self._point(fair)} to {self._point(edge)}: "
            f"{turns} there{onward}"
        )
        return text, [fair, edge]

    def _runaway(self) -> tuple[str, list[int]]:
        line, (_, _, last) = self.line, self.mark
        first = line.stairs[0]
        places = [first, first + 1, last - 1, last]
        rises = (self.say.number(line.name, line.jumps[at]) for at in (first, last - 1))
        text = (
            f"{self.say.outcome(line.name)} runs away with {self.say.setting(line.setting)}: it "
            f"moves by {next(rises)} from {self._x(first)} to {self._x(first + 1)}, but by "
            f"{next(rises)} from {self._x(last - 1)} to {self._x(last)}"
        )
        return text, places

    def _flat_spot(self) -> tuple[str, list[int]]:
        line, (_, first, last) = self.line, self.mark
        move = self.say.move(line.name, line.y[first], line.y[last])
        return f"{self._moving(first, last)} {move}", [first, last]

    def _as_read(self) -> tuple[str, list[int]]:
        line, at = self.line, self.mark.end
        assert line.as_read
        paid = line.as_read.y[line.as_read.x.index(line.x[at])]
        where = f" with {self.say.situation({line.setting: line.x[at]})}" * any(line.y)
        text = f"{self.say.outcome(line.name)} is {self.say.number(line.name, line.y[at])}{where}"
        return f"{text}, in place of {self.say.value(line.name, paid)}", [at]

    def _x(self, at: int) -> str:
        return self.say.option(self.line.setting, self.line.x[at])

    def _moving(self, start: int, end: int) -> str:
        setting = self.say.setting(self.line.setting)
        return f"moving {setting} from {self._x(start)} to {self._x(end)}"

    def _point(self, at: int) -> str:
        situation = self.say.situation({self.line.setting: self.line.x[at]})
        return f"{self.say.value(self.line.name, self.line.y[at])} with {situation}"
