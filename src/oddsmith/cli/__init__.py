"""The command line."""

import io
import os
import sys
import warnings

from oddsmith.cli.commands import app
from oddsmith.sim.errors import OddsmithError


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets UTF-8 on every system. A terminal gets what it can show.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell(message)
            try:
                app(arguments, prog_name="oddsmith", windows_expand_args=False)
            finally:
                sys.stdout.flush()
    except OddsmithError as error:
        _tell(error)
        sys.exit(2)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            _tell(f"cannot write the output: {error.strerror}")
        sys.exit(2)


def _tell(trouble: object) -> None:
    from oddsmith.cli.terminal import tell_of

    tell_of(trouble)
