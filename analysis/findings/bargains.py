"""Price against benefit: an option far off the curve, and a price that ignores what it buys."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oddsmith.analysis.fair_prices import own_steps
from oddsmith.analysis.findings.finding import Edit, Finding, Probe, directed, families
from oddsmith.analysis.grid import Axes, Grid, thinned
from oddsmith.analysis.method import Method
from oddsmith.analysis.prices import BARGAIN, FAIR, PriceList
from oddsmith.analysis.statistics import SAME
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import figure
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Choice

_FEWEST = 4  # options, for one to be the odd one out
_MOST_OPTIONS = 2000
_MOST_PLAYS, _MOST_CELLS = 200, 2000
_FAR_MORE, _NEARLY_FREE = 2.5, 1.4
_UNEVEN = 10


def mispriced(scenario: Scenario, method: Method) -> Iterator[Finding]:
    for name in scenario.with_role("pick") if scenario.costs else ():
        numeric = isinstance(scenario.settings[name], Amount)
        for options in [sorted(scenario.usual(name))] if numeric else families(scenario, name):
            if 2 < len(options) <= _MOST_OPTIONS:
                grid = _surveyed(scenario, name, options, method)
                yield from _off_the_curve(grid)
                yield from filter(None, [_nearly_free(grid)])
        for other in scenario.with_role("pick") if numeric else ():
            if isinstance(scenario.settings[other], Choice):
                yield from _flat_price(scenario, name, other, method)


def _watched(scenario: Scenario) -> list[str]:
    return scenario.with_required([*directed(scenario), *scenario.costs])


def _surveyed(scenario: Scenario, name: str, options: Sequence[Any], method: Method) -> Grid:
    """Across as many of the inputs as is quick. A shipped scenario's defaults are its example."""
    axes: dict[str, Sequence[Any]] = {name: options}
    survey(scenario, {}, method)
    slow = scenario.shipped_in or scenario.name in method.memory.too_large
    for other in () if slow else scenario.with_role("input"):
        wider = {**axes, other: scenario.usual(other)}
        plain = [xs for n, xs in wider.items() if not isinstance(scenario.settings[n], Amount)]
        quick = math.prod(map(len, plain)) <= _MOST_PLAYS
        if quick and math.prod(map(len, wider.values())) <= _MOST_CELLS:
            axes = wider if other not in scenario.changes else axes
    return survey(scenario, axes, method, _watched(scenario), tolerant=True)


def _price_lists(grid: Grid) -> list[PriceList]:
    """Each thing that the options differ in, against each of their prices that differs."""
    scenario = grid.scenario
    gives = [name for name in directed(scenario) if name not in scenario.costs]
    gives.sort(key=lambda name: not scenario.outcomes[name].good)
    lists = [PriceList(grid, value, cost) for value in gives for cost in scenario.costs]
    return [x for x in lists if x.options and min(np.ptp(x.values), np.ptp(x.costs)) > SAME]


def price_list(scenario: Scenario, name: str, method: Method) -> PriceList | None:
    """The list that a pick's prices should follow, where it has one benefit and one price."""
    if not scenario.costs or len(scenario.usual(name)) > _MOST_OPTIONS:
        return None
    lists = _price_lists(_surveyed(scenario, name, scenario.usual(name), method))
    return lists[0] if len(lists) == 1 and len(lists[0].options) >= _FEWEST else None


def fairer_prices(
    name: str, options: Sequence[Any], scenario: Scenario, method: Method
) -> Iterator[Edit]:
    """Suggested prices for these options. Or else, one of the list's steps between the first
    option and the others."""
    if not (prices := price_list(scenario, name, method)):
        return
    suggested = prices.suggestions
    costs, step = dict(zip(prices.options, prices.costs, strict=True)), own_steps(prices.costs)[-1]
    first, *others = options = [each for each in options if each in costs] or [None]
    tries = [{each: suggested.get(each)} for each in options]
    if others:
        tries += [{each: suggested[each] for each in options[:2]}, {first: costs[first] + step}]
        tries += [{each: costs[each] - step for each in others[:2] if costs[each] > step}]
        cheap = sorted(costs, key=lambda each: costs[each] - suggested[each])[:2]
        tries += [{each: suggested[each] for each in cheap}]
    yield from filter(None, (prices.as_cells(scenario, method, each) for each in tries))


def _off_the_curve(grid: Grid) -> Iterator[Finding]:
    """An option that is off it on one count may make up for that on another."""
    lists = _price_lists(grid)
    if not lists or any(x.options != lists[0].options or len(x.options) < _FEWEST for x in lists):
        return
    prices, say = lists[0], Wording(grid.scenario)
    name, value, cost = prices.over, prices.value, prices.cost
    numeric = isinstance(grid.scenario.settings[name], Amount)
    if not prices.rises or (numeric and prices.costs[-1] < prices.costs[0]):
        return  # then it is not what the prices are for
    for at, option in enumerate(prices.options):
        verdict, *others = {each.verdicts[at] for each in lists}
        if others or verdict == FAIR:
            continue
        subject = say.pick(name, option)
        if numeric:
            subject = say.situation({name: option})
        text = (
            f"{subject} is a {verdict} at {say.price(cost, prices.costs[at])}: it brings "
            f"{say.outcome(value)} to {say.value(value, prices.values[at])}, for which the "
            f"{len(prices.options)} prices point to {say.number(cost, prices.suggested[at])}"
        )
        text += f". That is {prices.situations}" if prices.situations else ""
        yield Finding(
            verdict,
            grid.scenario,
            grid.method,
            cost,
            0.25 + 0.6 * prices.gaps[at],
            text,
            shown_by=grid.axes,
            command=("price", "--value", value, "--cost", cost),
            setting=name,
            options={option},
            causes={("too good", name, option) if verdict == BARGAIN else (name, option)},
            explains={frozenset([name])},
            probe=Probe(grid.axes, list(grid.statistics), partial(_still_off, prices, option)),
            hints=partial(fairer_prices, name, [option]),
        )


def _still_off(was: PriceList, option: Any, grid: Grid) -> float:
    prices = replace(was, grid=grid)
    if option not in prices.options:
        return np.inf
    at = prices.options.index(option)
    return 0 if prices.verdicts[at] == FAIR else float(prices.gaps[at])


def _nearly_free(grid: Grid) -> Finding | None:
    """The top of a ladder gives many times what its foot does, for little more."""
    scenario, say = grid.scenario, Wording(grid.scenario)
    name, options = next(iter(grid.axes.items()))
    if not (scenario.benefits and scenario.costs):
        return None
    value, cost = scenario.benefits[0], scenario.costs[0]
    prices = PriceList(grid, value, cost)
    if scenario.outcomes[value].yes_no or len(prices.options) < 3:
        return None
    low, high = prices.values.argmin(), prices.values.argmax()
    (little, much), (cheap, dear) = prices.values[[low, high]], prices.costs[[low, high]]
    little_at_most = little + grid.error(value).max()
    if not (little > 0 and _FAR_MORE * little_at_most <= much and cheap < dear):
        return None
    if dear > _NEARLY_FREE * cheap:
        return None
    ends = [prices.options[low], prices.options[high]]
    foot, top = (say.situation({name: option}) for option in ends)
    text = (
        f"{top} gives {figure(much / little, rounded=True)} times {say.outcome(value)} of {foot}, "
        f"for {say.price(cost, dear)} against {say.number(cost, cheap)}"
    )
    others = [PriceList(grid, value, each) for each in scenario.costs[1:]]
    for other in (x for x in others if x.costs[high] > _NEARLY_FREE * x.costs[low]):
        low_, high_ = (say.number(other.cost, other.costs[at]) for at in (low, high))
        text += f". What holds it back is {say.outcome(other.cost)}: {high_} against {low_}"
    text += f". That is {prices.situations}" if prices.situations else ""

    def left(variant: Grid) -> float:
        return found.size if (found := _nearly_free(variant)) else 0

    return Finding(
        "nearly free",
        scenario,
        grid.method,
        cost,
        0.7 * (1 - dear / cheap * little / much),
        text,
        shown_by={**grid.axes, name: ends},
        setting=name,
        causes={("nearly free", name)},
        probe=Probe({**grid.axes, name: options}, list(grid.statistics), left),
    )


def _flat_price(scenario: Scenario, number: str, choice: str, method: Method) -> Iterator[Finding]:
    """A step of one pick costs the same with any option of another, but is worth more with one."""
    if len(options := thinned(scenario.usual(choice), 60)) >= _FEWEST:
        axes: Axes = {choice: options, number: sorted(scenario.usual(number))[:2]}
        grid = survey(scenario, axes, method, _watched(scenario), tolerant=True)
        yield from filter(None, [_uneven_step(grid)])


def _uneven_step(grid: Grid) -> Finding | None:
    scenario, say = grid.scenario, Wording(grid.scenario)
    (choice, options), (number, steps) = grid.axes.items()
    if not grid.allowed().all() or len(steps) < 2:
        return None
    cost = scenario.costs[0]
    paid = np.diff(grid.mean(cost)).ravel()
    if not paid.min() > SAME or np.ptp(paid) > SAME:
        return None
    for name, sign in directed(scenario).items():
        gains = sign * np.diff(grid.mean(name)).ravel()
        some = np.flatnonzero(gains > 2 * grid.error(name).max() + SAME)
        if scenario.outcomes[name].yes_no or 2 * len(some) < len(gains):
            continue
        least, most = int(some[gains[some].argmin()]), int(gains.argmax())
        if gains[most] < _UNEVEN * gains[least]:
            continue
        text = (
            f"raising {say.setting(number)} to {say.option(number, steps[1])} costs "
            f"{say.price(cost, paid[0])} whatever the {say.setting(choice)}, but moves "
            f"{say.outcome(name)} by {say.value(name, gains[most])} with "
            f"{say.pick(choice, options[most])} and by only {say.number(name, gains[least])} with "
            f"{say.pick(choice, options[least])}"
        )
        return Finding(
            "flat price",
            scenario,
            grid.method,
            name,
            0.36,
            text,
            shown_by={choice: [options[most], options[least]], number: steps},
            setting=number,
            causes={("flat price", number)},
            held=say.held(grid.axes),
        )
    return None
