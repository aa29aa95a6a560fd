"""The command line."""

import io
import sys

from oddsmith.cli.commands import app
from oddsmith.sim.errors import OddsmithError


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # for a terminal without Unicode
    try:
        app(arguments, prog_name="oddsmith")
    except OddsmithError as error:
        from oddsmith.cli.terminal import printable

        print(f"oddsmith: {printable(error)}", file=sys.stderr)
        sys.exit(2)
