"""Quick looks at a scenario, as plain data for live charts: rough at first, and then finer."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.findings.small_edits import editable
from oddsmith.analysis.grid import Grid, failures_told
from oddsmith.analysis.method import Method
from oddsmith.analysis.rank import weightiest_settings
from oddsmith.analysis.run import Run
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import estimate, figure, listed, precise, sentence, span
from oddsmith.reports.distributions import edges_for
from oddsmith.reports.style import with_unit
from oddsmith.reports.variant import LIVELY, along, curve
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.evaluate.runner import Progress, Runner
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.rulesfile.expressions import expression_scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook

SAVED, NOW = "As saved", "Now"

_ROUGH = Method(exact=False, trials=2_000)
_QUICK = 0.15  # seconds: exact odds that need no rough sample first
_MOST_REMEMBERED = 200


class Series(NamedTuple):
    x: list[Any]
    values: dict[str, list[float | None]]
    chance: bool
    numeric: bool = False
    here: float | None = None  # the value in force


class Look(NamedTuple):
    averages: list[tuple[str, str, str]]  # a label, its value, and its value as saved
    spread: Series
    basis: str
    curve: Series | None = None
    finished: bool = False


@dataclass
class Looker:
    """Remembers which rules are slow, and what it has found of the saved version."""

    _quick: set[str] = field(default_factory=set)
    _sampled: set[str] = field(default_factory=set)
    _slow_curves: set[tuple[str, str]] = field(default_factory=set)
    _ordered: str = ""
    _known: dict[str, Any] = field(default_factory=dict)

    def looks(
        self,
        now: Scenario,
        saved: Scenario | None,
        outcome: str,
        across: str | None,
        progress: Progress,
    ) -> Iterator[Look]:
        versions = {NOW: now}
        if saved and saved.outcomes.keys() == now.outcomes.keys():
            versions = {SAVED: saved, NOW: now}
        fine = _lively(progress, False if now.name in self._sampled else None)
        if now.name not in self._quick:
            yield self._look(versions, outcome, _ROUGH)
        yield (look := self._look(versions, outcome, fine))
        if across and all(across in each.settings for each in versions.values()):
            rough = _lively(progress, False) if (now.name, across) in self._slow_curves else fine
            began, rough = time.perf_counter(), replace(rough, trials=rough.trials // 10)
            drawn, faults = self._curve(versions, outcome, across, rough)
            if time.perf_counter() - began > 5 * _QUICK:
                self._slow_curves.add((now.name, across))
            look = look._replace(curve=drawn, basis=f"{look.basis} {faults}")
        yield look._replace(finished=True)

    def order(
        self, scenario: Scenario, names: Sequence[str], progress: Progress
    ) -> Iterator[list[str]]:
        """The settings that matter, most first: once for a scenario, if it is quick to play."""
        if scenario.name != self._ordered and scenario.name in self._quick:
            movable = editable(scenario) if scenario.shipped_in else names
            knobs = [name for name in names if name in movable]
            found = weightiest_settings(scenario, _lively(progress), knobs)
            self._ordered = scenario.name
            yield [name for name in knobs if scenario.settings[name].role == "entry"] + found

    def _remembered(self, title: str, scenario: Scenario, key: object, work: Any) -> Any:
        if title == NOW:
            return work()
        name = repr((id(scenario.declares), scenario.plain_values(), key))
        if name not in self._known:
            self._known = dict(list(self._known.items())[-_MOST_REMEMBERED:])
            self._known[name] = scenario, work()  # which keeps its id from being used again
        return self._known[name][1]

    def _look(self, versions: dict[str, Scenario], outcome: str, method: Method) -> Look:
        began = time.perf_counter()
        runs = {
            title: self._remembered(title, x, method.trials, partial(Run.of, x, method))
            for title, x in versions.items()
        }
        now: Run = runs[NOW]
        if method is not _ROUGH:
            self._note_its_speed(now, time.perf_counter() - began)
        averages = [
            (with_unit(each), _told(now, name), _told(runs[SAVED], name) if SAVED in runs else "")
            for name, each in now.scenario.outcomes.items()
        ]
        rough = "A rough look: " * (method is _ROUGH)
        return Look(
            averages, _spread(runs, outcome), f"{sentence(rough + now.basis)}. {now.cut_off_told}"
        )

    def _note_its_speed(self, run: Run, seconds: float) -> None:
        name = run.scenario.name
        self._sampled |= {name} if run.trials else set()
        quick = not run.trials and seconds < _QUICK
        self._quick = self._quick | {name} if quick else self._quick - {name}

    def _curve(
        self, versions: dict[str, Scenario], outcome: str, across: str, method: Method
    ) -> tuple[Series, str]:
        now, name = versions[NOW], versions[NOW].outcomes_named([outcome])[0]
        values, means, faults = along(now, across), {}, ""
        for title, each in versions.items():
            work = partial(_curve_over, each, across, values, name, method)
            try:
                grid = self._remembered(title, each, (across, values, name), work)
            except OddsmithError:
                if title == SAVED:  # which may not take these values
                    continue
                raise
            shown = grid if now.outcomes[name].required else grid.within_the_rules([name])
            means[title] = _plain(shown.mean(name))
            faults = failures_told(each, grid.failures, "point")
        chance = now.outcomes[name].yes_no
        if grid.method == "sampled":
            faults += f" The curve has about {method.trials:,} trials a point."
        if word := now.outcomes[name].word:
            faults = f"The curve is the chance of “{word}”. {faults}"
        if isinstance(now.settings[across], Amount):
            here = float(now.values[across])
            return Series(list(map(float, values)), means, chance, True, here), faults
        return Series([Wording(now).case(across, each) for each in values], means, chance), faults


def _curve_over(
    scenario: Scenario, across: str, values: list[Any], name: str, method: Method
) -> Grid:
    return curve(scenario, across, scenario.varied({across: values})[across], name, method)


def _lively(progress: Progress, exact: bool | None = None) -> Method:
    return Method(exact, LIVELY.trials, pooled=True, runner=Runner(progress=progress))


def _told(run: Run, name: str) -> str:
    mean, low, high, *_ = run.statistics(name)
    return estimate(mean, low, high, run.scenario.outcomes[name])


def _plain(values: Any) -> list[float | None]:
    return [None if math.isnan(each) else float(each) for each in values]


def _spread(runs: dict[str, Run], outcome: str) -> Series:
    what = runs[NOW].scenario.declared[outcome]
    chances = {title: run.distribution(outcome) for title, run in runs.items()}
    if words := list(what.words):
        return Series(words, {t: _plain(x.reindex(words)) for t, x in chances.items()}, True)
    edges = edges_for([each for each in chances.values() if len(each)], what)
    heights = {t: _plain(np.histogram(x.index, edges, weights=x)[0]) for t, x in chances.items()}
    centres = [figure(each, rounded=True) for each in (edges[:-1] + edges[1:]) / 2]
    return Series(["No", "Yes"] if what.yes_no else centres, heights, True)


def dice_answer(text: str, book: Rulebook, method: Method) -> str:
    """A one-line question, answered in one line."""
    run = Run.of(expression_scenario([text], {}, book), method)
    told = []
    for name, outcome in run.scenario.outcomes.items():
        found = run.statistics(name)
        mean = _told(run, name) if run.trials else precise(found.mean, outcome)
        if outcome.yes_no:
            told.append(f"{outcome.word or 'a chance of'} {mean}")
        elif found.p10 < found.p90:
            middle = span(found.p10, found.p90, outcome)
            told.append(f"an average of {mean}, with the middle 80% from {middle}")
        else:
            told.append(f"an average of {mean}")
    return f"{sentence(listed(told))} ({run.basis})."


class Sheet(NamedTuple):
    """A catalogue as a grid. The first column names the rows."""

    headings: list[str]
    knobs: list[list[str]]  # empty where a cell is no knob
    texts: list[list[str]]


def sheets(scenario: Scenario) -> dict[str, Sheet]:
    """The catalogues that a scenario reads, with the values in force."""
    cells = {
        scenario.settings[x].cell: x
        for x in scenario.with_role("entry")
        if scenario.settings[x].cell
    }
    labels: dict[tuple[str, str], str] = {}
    for title, catalogue in scenario.shelf.catalogues.items():
        cells |= {name: name for row in catalogue.rows for name in catalogue.knob_names(row)}
        labels |= {
            (title, key): x for key, x in (*catalogue.headings.items(), *catalogue.labels.items())
        }
    tables: dict[str, dict[str, dict[str, str]]] = {}
    for cell, name in cells.items():
        title, row, column = cell.split(".", 2)
        tables.setdefault(title, {}).setdefault(row, {})[column] = name
    found = {}
    for title, rows in tables.items():
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        headings, names = (
            [labels.get((title, x), sentence(x.replace("_", " "))) for x in keys]
            for keys in (columns, rows)
        )
        knobs = [["", *(row.get(column, "") for column in columns)] for row in rows.values()]
        texts = [
            [label, *(x and scenario.settings[x].words(scenario.values[x]) for x in row[1:])]
            for label, row in zip(names, knobs, strict=True)
        ]
        found[title] = Sheet(["", *headings], knobs, texts)
    return found
