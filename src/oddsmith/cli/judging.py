"""The commands that judge a rule. Each makes one call, and hands the result to a screen."""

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
    RuleSets,
    Sets,
    Shape,
    Top,
    Vary,
    pairs,
)
from oddsmith.cli.terminal import Format
from oddsmith.sim.errors import OddsmithError


@command()
def check(
    rule_sets: RuleSets = None, sets: Sets = None, rules: Rules = None, shape: Shape = Format.table
) -> None:
    """Recompute every value that the rules print."""
    from oddsmith.cli import verdicts

    verdicts.audit(oddsmith.check(rule_sets, pairs("--set", sets), rules=rules), shape)


@command()
@measuring()
def compare(
    work: Work,
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="[BEFORE] AFTER",
            help="Rules files, or the words book or shipped. BEFORE is shipped by default.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this rule set or scenario. Repeatable.")
    ] = None,
    sets: Sets = None,
    rules: Rules = None,
    top: Top = 20,
    shape: Shape = Format.table,
) -> None:
    """Show what a variant changes, and for whom."""
    from oddsmith.cli import verdicts

    if len(files := files or []) > 2:
        raise OddsmithError("compare takes one rules file or two")
    with work as options:
        comparison = oddsmith.compare(
            *files, settings=pairs("--set", sets), only=only, rules=rules, **options
        )
    verdicts.comparison(comparison, shape, top)


@command()
@measuring()
def rank(
    work: Work,
    scenario: Name,
    outcomes: Outcomes = None,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    top: Top = 8,
    shape: Shape = Format.table,
) -> None:
    """Rank settings and readings by how far they move each outcome."""
    from oddsmith.cli import verdicts

    with work as options:
        frame = oddsmith.rank(
            scenario,
            pairs("--set", sets),
            outcomes=outcomes,
            rules=rules,
            character=character,
            **options,
        )
    verdicts.ranking(frame, shape, top)


@command()
@measuring()
def tune(
    work: Work,
    scenario: Name,
    vary: Vary = None,
    targets: Annotated[
        list[str] | None,
        Option(
            "--target", metavar="GOAL", help='Such as "dies<=5%" or "dies=10..15%". Repeatable.'
        ),
    ] = None,
    across: Annotated[
        list[str] | None, Option(metavar="NAME=VALUES", help="Meet the targets at each of these.")
    ] = None,
    average: Annotated[
        list[str] | None, Option(metavar="NAME=VALUES", help="Meet them on average over these.")
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="NEW.toml", help="Write the best to a new rules file."),
    ] = None,
    maximize: Annotated[
        str | None, Option(metavar="OUTCOME", help="Find the choice with the most of this.")
    ] = None,
    minimize: Annotated[
        str | None, Option(metavar="OUTCOME", help="Find the choice with the least of this.")
    ] = None,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    top: Top = 10,
    shape: Shape = Format.table,
) -> None:
    """Find the numbers that hit a target."""
    from oddsmith.cli import verdicts
    from oddsmith.cli.terminal import tell

    with work as options:
        tuning = oddsmith.tune(
            scenario,
            pairs("--vary", vary, bare=True),
            targets,
            pairs("--set", sets),
            across=pairs("--across", across, bare=True),
            average=pairs("--average", average, bare=True),
            output=output,
            maximize=maximize,
            minimize=minimize,
            rules=rules,
            character=character,
            **options,
        )
    verdicts.tuning(tuning, shape, top)
    if output:
        tell(f"Wrote {output}" if len(tuning.solutions) else f"{output} was not written.")


@command()
@measuring()
def price(
    work: Work,
    scenario: Name,
    over: Annotated[
        str | None, Option(metavar="NAME[=VALUES]", help="The setting whose options are priced.")
    ] = None,
    value: Annotated[str | None, Option(metavar="OUTCOME", help="What an option gives.")] = None,
    cost: Annotated[str | None, Option(metavar="OUTCOME", help="What an option costs.")] = None,
    across: Annotated[
        list[str] | None, Option(metavar="NAME[=VALUES]", help="Average over these. Repeatable.")
    ] = None,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    plot: Plot = None,
    shape: Shape = Format.table,
) -> None:
    """Name the bargains and the rip-offs in a list, and suggest prices."""
    from oddsmith.cli import balance_screens

    with chart_file(plot) as chart, work as options:
        frame = oddsmith.price(
            scenario,
            pairs("--set", sets),
            over=pairs("--over", [over] if over else [], bare=True),
            value=value,
            cost=cost,
            across=pairs("--across", across, bare=True),
            rules=rules,
            character=character,
            **options,
        )
        chart(frame)
    balance_screens.prices(frame, shape)


@command()
@measuring()
def matchups(
    work: Work,
    scenario: Name,
    between: Annotated[
        list[str] | None,
        Option(metavar="NAME,NAME", help="Rows, then columns. Or twice, as NAME=VALUES."),
    ] = None,
    outcome: Annotated[str | None, Option(metavar="NAME", help="What counts.")] = None,
    sets: Sets = None,
    rules: Rules = None,
    character: Character = None,
    plot: Plot = None,
    shape: Shape = Format.table,
) -> None:
    """Show who beats whom, and the best mix of picks."""
    from oddsmith.cli import balance_screens

    with chart_file(plot) as chart, work as options:
        found = oddsmith.matchups(
            scenario,
            pairs("--set", sets),
            between=pairs("--between", between, bare=True),
            outcome=outcome,
            rules=rules,
            character=character,
            **options,
        )
        chart(found)
    balance_screens.matchups(found, shape)


@command()
@measuring()
def findings(
    work: Work,
    rule_sets: RuleSets = None,
    sets: Sets = None,
    rules: Rules = None,
    top: Top = 15,
    shape: Shape = Format.table,
) -> None:
    """Say what may be broken, and which number to write instead."""
    from oddsmith.cli import verdicts

    settings, shown = pairs("--set", sets), top if top and shape == Format.table else None
    with work as options:
        frame = oddsmith.findings(rule_sets, settings, fixes=shown, rules=rules, **options)
    verdicts.findings(frame, shape, top)


@command()
@measuring()
def fix(
    work: Work,
    rule_sets: RuleSets = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="NEW.toml", help="Without it, nothing is written."),
    ] = None,
    only: Annotated[
        str | None, Option(metavar="NUMBERS", help="Only these findings, such as 1,3..5.")
    ] = None,
    prices: Annotated[bool, Option(help="Put a mispriced list on its curve first.")] = True,
    rules: Rules = None,
    shape: Shape = Format.table,
) -> None:
    """Write the fixes and the suggested prices into a new rules file."""
    from oddsmith.cli import verdicts
    from oddsmith.cli.terminal import tell

    with work as options:
        frame = oddsmith.fix(rule_sets, output, only=only, prices=prices, rules=rules, **options)
    verdicts.changes(frame, shape)
    tell(f"Wrote {output}" if output else "Nothing was written. Name a new file with -o.")
