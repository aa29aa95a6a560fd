"""The commands. Each reads its options, makes one API call, and hands the result to a screen."""

from functools import partial
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import oddsmith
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
    Strict,
    Top,
    Vary,
    pairs,
)
from oddsmith.cli.terminal import Format
from oddsmith.sim.errors import OddsmithError

app = Typer(
    help="Find out what a house rule does before anyone plays it.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
command = partial(app.command, cls=Strict)


@command("open")
def open_workbench(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="A rules file. Without one, pick a starter.")
    ] = None,
    port: Annotated[str, Option(metavar="N", help="Any free port by default.")] = "0",
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
) -> None:
    """Open the workbench in your browser."""
    oddsmith.open_workbench(file, port=port, browser=browser)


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


@command()
@measuring(without=("exact", "precision"))
def report(
    work: Work,
    rule_sets: RuleSets = None,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .pdf, or an .html with sliders. A new PDF by default.",
        ),
    ] = None,
    sets: Sets = None,
    rules: Rules = None,
    paper: Annotated[str, Option(metavar="a4|letter", help="The page size.")] = "a4",
) -> None:
    """Write the report for the playtest group."""
    from oddsmith.cli.terminal import tell

    with work as options:
        path = oddsmith.report(
            rule_sets, output, pairs("--set", sets), rules=rules, paper=paper, **options
        )
    tell(f"Wrote {path}")


@command()
def init(
    folder: Annotated[str, Argument(metavar="FOLDER", help="Made if it is not there.")],
) -> None:
    """Write a starter rules file, examples and notebooks. Never overwrites."""
    from oddsmith.cli.terminal import tell

    for file, status in oddsmith.init(folder).to_numpy():
        tell(f"Wrote {file}" if status == "written" else f"Kept {file}, which was already there")


@command()
def lab(
    folder: Annotated[
        str | None,
        Argument(
            metavar="[FOLDER]", help="This folder if it has notebooks, or else oddsmith-study."
        ),
    ] = None,
    jupyter: Annotated[
        list[str] | None,
        Argument(metavar="[-- OPTION...]", help="Options for JupyterLab, after FOLDER."),
    ] = None,
) -> None:
    """Open the notebooks in JupyterLab."""
    raise Exit(oddsmith.lab(folder, jupyter or ()))
