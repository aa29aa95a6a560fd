"""The commands that play a scenario. Each makes one call, and hands the result to a screen."""

from typing import Annotated

from typer import Argument, Option

import oddsmith
from oddsmith.cli.app import command
from oddsmith.cli.chart_file import chart_file
from oddsmith.cli.measuring import Work, measuring
from oddsmith.cli.options import (
    Character,
    Name,
    Outcomes,
    Plot,
    Rules,
    Sets,
    Shape,
    Vary,
    pairs,
)
from oddsmith.cli.terminal import Format
from oddsmith.sim.errors import OddsmithError


@command("list")
def list_scenarios(rules: Rules = None, shape: Shape = Format.table) -> None:
    """List the scenarios."""
    from oddsmith.cli import screens

    screens.scenarios(oddsmith.scenarios(rules=rules), shape)


@command()
def show(
    scenario: Name,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    everything: Annotated[bool, Option("--all", help="List every catalogue entry.")] = False,
    shape: Shape = Format.table,
) -> None:
    """Show a scenario's settings and outcomes."""
    from oddsmith.cli import screens

    frame = oddsmith.show(scenario, pairs("--set", sets), rules=rules, character=character)
    screens.declaration(frame, shape, everything)


@command()
@measuring()
def run(
    work: Work,
    scenario: Name,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    plot: Plot = None,
    shape: Shape = Format.table,
) -> None:
    """Simulate a scenario: a million trials, beside the exact odds."""
    from oddsmith.cli import screens

    with chart_file(plot) as chart, work as options:
        result = oddsmith.run(
            scenario, pairs("--set", sets), rules=rules, character=character, **options
        )
        chart(result)
    screens.result(result, shape)


@command()
@measuring()
def sweep(
    work: Work,
    scenario: Name,
    vary: Vary = None,
    outcomes: Outcomes = None,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    matrix: Annotated[
        bool, Option("--matrix", help="Print and draw two varied settings as a matrix.")
    ] = False,
    plot: Plot = None,
    shape: Shape = Format.table,
) -> None:
    """Run a scenario over ranges of settings."""
    from oddsmith.cli import balance_screens, screens

    varied, settings = pairs("--vary", vary, bare=True), pairs("--set", sets)
    with chart_file(plot, matrix) as chart, work as options:
        frame = oddsmith.sweep(
            scenario,
            varied,
            settings,
            outcomes=outcomes,
            rules=rules,
            character=character,
            **options,
        )
        chart(frame)
    if matrix:
        balance_screens.matrices(frame, shape)
    else:
        screens.sweep(frame, shape)


@command(context_settings={"ignore_unknown_options": True})  # an expression may start with -
@measuring()
def odds(
    work: Work,
    expressions: Annotated[
        list[str], Argument(metavar="EXPRESSION...", help='Such as "2d6 + 1 >= 8".')
    ],
    sets: Sets = None,
    rules: Rules = None,
    plot: Plot = None,
    shape: Shape = Format.table,
) -> None:
    """Answer a one-line dice question."""
    from oddsmith.cli import odds_screen

    for flag in (each for each in expressions if each.startswith("--")):
        raise OddsmithError(f"odds has no option {flag}")
    with chart_file(plot) as chart, work as options:
        result = odds_screen.answered(expressions, pairs("--set", sets), rules, **options)
        chart(result)
    odds_screen.odds(result, shape)


@command()
def explain(
    scenario: Name,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    rolls: Annotated[
        list[str] | None, Option("--roll", metavar="NAME=RESULT", help="Fix a roll. Repeatable.")
    ] = None,
    printed: Annotated[bool, Option("--printed", help="Replay the worked example.")] = False,
    seed: Annotated[str | None, Option(metavar="S", help="Another trial.")] = None,
    shape: Shape = Format.table,
) -> None:
    """Tell one trial, step by step."""
    from oddsmith.cli import screens

    settings, given = pairs("--set", sets), pairs("--roll", rolls)
    frame = oddsmith.explain(
        scenario,
        settings,
        rolls=given,
        printed=printed,
        seed=seed,
        rules=rules,
        character=character,
    )
    screens.story(frame, shape)


@command()
def strategy(
    scenario: Name,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    plot: Plot = None,
    shape: Shape = Format.table,
) -> None:
    """Show the best play, a rule of thumb, and what each option is worth."""
    from oddsmith.cli import strategy_screen

    with chart_file(plot) as chart:
        found = oddsmith.strategy(scenario, pairs("--set", sets), rules=rules, character=character)
        chart(found)
    strategy_screen.strategy(found, shape)
