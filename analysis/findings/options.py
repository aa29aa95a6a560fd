"""A choice that is none: an option that is never the best one, or always is."""

from collections.abc import Iterator
from functools import partial

from oddsmith.analysis.choice_points import choice_points, makes_choices
from oddsmith.analysis.findings.finding import Finding, Probe
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import counted, listed
from oddsmith.sim.model.scenario import Scenario

_MOST_NAMED = 6


def empty_choices(scenario: Scenario) -> Iterator[Finding]:
    """Each is judged in every case that any play can come to, at the scenario's own settings."""
    say = Wording(scenario)
    for point in choice_points(scenario) if makes_choices(scenario) else ():
        standings = {option: point.standing(at) for at, option in enumerate(point.options)}
        never = [option for option, how in standings.items() if how == "never"]
        alone = len(never) == len(standings) - 1
        winners = [option for option, how in standings.items() if how == "always" and alone]
        losers = never if point.decision.labels else []  # most numbers of a range are never best
        if not (named := winners[:1] or losers[:_MOST_NAMED]):
            continue
        kind, aim = "always best" if winners else "never best", point.decision.aim
        text = (
            f"in the choice “{point.name}”, {listed(f'“{x}”' for x in named)} "
            f"{'are' if named[1:] else 'is'} {kind} for {say.outcome(aim)}, over the "
            f"{counted(int(point.matters.sum()), 'case')} in which the choice matters"
        )
        yield Finding(
            kind,
            scenario,
            "exact",
            aim,
            0.5,
            text,
            shown_by={},
            command=("strategy",),
            options={point.name},
            causes={(scenario.name, point.name)},
            held=say.held(),
            probe=Probe({}, list(scenario.outcomes), partial(_still_empty, point.name)),
        )


def _still_empty(choice: str, grid: Grid) -> float:
    return sum(choice in each.options for each in empty_choices(grid.scenario))
