"""A game is solved anew for each value of a setting, so a large one gets only those nearest."""

from dataclasses import replace

from oddsmith.analysis.choice_points import makes_choices
from oddsmith.analysis.method import Method
from oddsmith.analysis.scout import EFFORT
from oddsmith.analysis.sweeps import survey
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_FEWEST = 3


def within_reach(scenario: Scenario, method: Method, *roles: str) -> Scenario:
    """With the usual values of its numbers cut to those that a few seconds allow."""
    if scenario.shipped_in or not makes_choices(scenario):
        return scenario
    names = [x for x in scenario.with_role(*roles) if isinstance(scenario.settings[x], Amount)]
    ranges = dict(scenario.ranges)
    for name in names:
        now, stop = scenario.values[name], method.meter.spent + EFFORT // len(names)
        tried: list[object] = []
        for _, value in sorted((abs(value - now), value) for value in scenario.usual(name)):
            if method.meter.spent > stop and len(tried) >= _FEWEST:
                break
            survey(scenario, {name: [value]}, method, tolerant=True)  # which remembers it
            tried.append(value)
        ranges[name] = [value for value in scenario.usual(name) if value in tried]
    return replace(scenario, ranges=ranges)
