"""A lopsided matchup: in a contest between options, some win far more or far less than the rest."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from oddsmith.analysis.balance import Balance
from oddsmith.analysis.candidates import Candidates, Judge
from oddsmith.analysis.findings.finding import Edit, Finding, Probe, directed
from oddsmith.analysis.findings.small_edits import editable
from oddsmith.analysis.grid import Grid
from oddsmith.analysis.matchups import rival_settings
from oddsmith.analysis.method import Method
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import first_few, percent
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.cells import DiceCell
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.model.targets import Goal, Target
from oddsmith.sim.rulesfile.rulebook import Rulebook

_LOPSIDED = 0.1  # from the average of the field
_MOST_OPTIONS = 30
_MOST_CELLS = 60
_MOST_NAMED = 4


def lopsided(scenario: Scenario, method: Method) -> Iterator[Finding]:
    between = rival_settings(scenario)
    chances = [name for name in directed(scenario) if scenario.outcomes[name].yes_no]
    if not (between and chances) or len(options := scenario.usual(between[0])) > _MOST_OPTIONS:
        return
    axes, name, outcome = dict.fromkeys(between, options), between[0], chances[0]
    grid = survey(scenario, axes, method, [outcome], tolerant=True)
    means = grid.mean(outcome)
    # In a contest, what one side gains the other loses.
    if not np.ptp(means + means.T) <= np.ptp(means) or not (far := _beyond_even(grid)).any():
        return
    say, averages, field = Wording(scenario), means.mean(axis=1), float(means.mean())
    odd = [at for at in np.argsort(-far, kind="stable") if far[at]]
    named = [f"{percent(averages[at])} for {say.option(name, options[at])}" for at in odd]
    told = first_few(named, _MOST_NAMED, "more as far off")
    text = (
        f"averaged over all {len(options)} opponents, {say.outcome(outcome)} is {told}, "
        f"against {percent(field)} for the field"
    )

    def hints(variant: Scenario, method: Method) -> Iterator[Edit]:
        cells = [x for x in editable(variant) if variant.settings[x].role in ("entry", "knob")]
        vary = variant.varied(
            {x: None for x in cells if isinstance(variant.settings[x], Amount | DiceCell)}
        )
        aims = [
            Target(
                scenario.name,
                Goal("", outcome, field - width, field + width),
                across={name: options},
                average={between[1]: options},
            )
            for width in (_LOPSIDED / 2, _LOPSIDED)
        ]
        for aim in aims if 0 < len(vary) <= _MOST_CELLS else ():
            judge = Judge(Rulebook(), variant, vary, [aim], axes)
            tried = judge.ranked(Candidates.joined(list(Balance(judge, method).search(most=2))))
            yield from map(judge.edit, tried.positions[:1])

    yield Finding(
        "lopsided",
        scenario,
        grid.method,
        outcome,
        min(0.85 + far.max(), 1),
        text,
        shown_by=axes,
        command=("matchups", "--outcome", outcome),
        setting=name,
        causes={("lopsided", name)},
        explains={
            cause for at in odd for cause in ((name, options[at]), ("too good", name, options[at]))
        },
        held=say.held(axes),
        probe=Probe(axes, [outcome], partial(_left, field)),
        hints=hints,
    )


def _left(field: float, grid: Grid) -> float:
    """To have everyone win evens nothing out."""
    moved = abs(float(grid.mean(*grid.statistics).mean()) - field)
    return np.inf if moved > _LOPSIDED / 2 else float(_beyond_even(grid).sum())


def _beyond_even(grid: Grid) -> Array:
    """For each option, how far it is past lopsided, beyond any sampling error."""
    (outcome,) = grid.statistics
    averages = grid.mean(outcome).mean(axis=1)
    gaps = np.abs(averages - averages.mean()) - grid.error(outcome).mean(axis=1)
    return np.maximum(gaps - _LOPSIDED, 0).round(9)
