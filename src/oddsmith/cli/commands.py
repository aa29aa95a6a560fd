"""Every command. Those that write files or open a page are here."""

from typing import Annotated

from typer import Argument, Exit, Option

import oddsmith
from oddsmith.cli import judging, playing
from oddsmith.cli.app import app, command
from oddsmith.cli.measuring import Work, measuring
from oddsmith.cli.options import (
    Rules,
    RuleSets,
    Sets,
    pairs,
)

__all__ = ["app", "judging", "playing"]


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
