"""The program that the commands are added to."""

from functools import partial

from typer import Typer

from oddsmith.cli.options import Strict

app = Typer(
    help="Find out what a house rule does before anyone plays it.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
command = partial(app.command, cls=Strict)
