"""The command line."""

import gc
import io
import os
import sys
import warnings

from oddsmith.cli.terminal import Format, tell_of
from oddsmith.sim.errors import OddsmithError


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets UTF-8 on every system. A terminal gets what it can show.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell_of(message)
            try:
                _run(sys.argv[1:] if arguments is None else arguments)
            finally:
                sys.stdout.flush()
    except OddsmithError as error:
        tell_of(error)
        sys.exit(2)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            tell_of(f"cannot write the output: {error.strerror}")
        sys.exit(2)


def _run(words: list[str]) -> None:
    """A plain dice question is answered without Typer, which would double its time."""
    shape = words[-1] if words[-2:-1] == ["--format"] and words[-1] in ("json", "csv") else ""
    command, *asked = words[: -2 if shape else None] or [""]
    if command == "odds" and asked and not any(each.startswith("-") for each in asked):
        gc.disable()  # loading makes no garbage, and looking for some takes a tenth of the time
        from oddsmith.cli import odds_screen

        gc.freeze()
        gc.enable()
        odds_screen.odds(odds_screen.answered(asked, {}, None), Format(shape or "table"))
        sys.exit(0)
    from oddsmith.cli.commands import app

    app(words, prog_name="oddsmith", windows_expand_args=False)
