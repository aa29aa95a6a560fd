"""The options that commands share."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from oddsmith.sim.errors import OddsmithError, plain_name, quoted

_PATIENCE = 0.4  # seconds before a progress bar is worth showing


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def _text(flag: str, value: str, explanation: str) -> Any:
    return Option(flag, metavar=value, help=explanation, show_default=False)


Name = Annotated[str, Argument(metavar="SCENARIO", help="See `oddsmith list`.")]
RuleSets = Annotated[
    list[str] | None,
    Argument(metavar="[RULE_SET]...", help="Rule sets or scenarios. All by default."),
]
Sets = Annotated[list[str] | None, _text("--set", "NAME=VALUE", "Change a setting. Repeatable.")]
Rules = Annotated[str | None, _text("--rules", "FILE", "A rules file.")]
Character = Annotated[str | None, _text("--character", "NAME", "A character from the rules file.")]
Shape = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the result.")]
Vary = Annotated[
    list[str] | None,
    _text("--vary", "NAME=VALUES", "Such as force=1..12 or essence=2,3.75. Repeatable."),
]
Outcomes = Annotated[list[str] | None, _text("--outcome", "NAME", "Only this outcome. Repeatable.")]
Plot = Annotated[str | None, _text("--plot", "FILE", "Also draw a chart: .png, .svg or .pdf.")]
Top = Annotated[int, Option(min=0, help="Rows in the table; 0 for all.")]
Exact = Annotated[bool, Option("--exact", help="Count every case, or refuse.")]
Trials = Annotated[str | None, _text("--trials", "N", "Sample this many trials.")]
Precision = Annotated[
    str | None, _text("--precision", "X", "Sample until every 95% interval is within X either way.")
]
Seed = Annotated[str | None, _text("--seed", "S", "Other dice. The default is 1.")]
Workers = Annotated[str | None, _text("--workers", "N", "Cores to use. All by default.")]
Scheduler = Annotated[str | None, _text("--scheduler", "ADDRESS", "Work on a Dask cluster.")]


def pairs(flag: str, items: list[str] | None, *, bare: bool = False) -> dict[str, Any]:
    """NAME=VALUE items. With `bare`, a name alone stands for its usual values."""
    found: dict[str, Any] = {}
    for item in items or ():
        name, equals, value = item.partition("=")
        if not name.strip() or not (equals or bare):
            raise OddsmithError(f"{flag} takes NAME=VALUE, not {quoted(item)}")
        if plain_name(name) in map(plain_name, found):
            raise OddsmithError(f"{flag} gives {name.strip()} twice")
        found[name.strip()] = value.strip() if equals else None
    return found


@contextmanager
def working(given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The API's options from a command's own, with a progress bar and the cluster if any."""
    options = {name: given.get(name) for name in ("trials", "precision", "seed", "workers")}
    options["exact"] = given.get("exact") or None
    with ExitStack() as stack:
        if given.get("scheduler"):
            options["executor"] = stack.enter_context(_cluster(given["scheduler"]))
        if sys.stderr.isatty():
            options["progress"] = _Bar(stack)
        yield options


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise OddsmithError('--scheduler needs the dask extra: pip install ".[dask]"') from None
    try:
        client: Any = Client(address, timeout=5)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise OddsmithError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None
    with client:
        if not client.nthreads():
            print("Waiting for a worker to join the cluster.", file=sys.stderr)
        yield client.get_executor(pure=False)


class _Bar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._began = stack, time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and time.monotonic() - self._began > _PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = self._stack.enter_context(
                Progress(console=Console(stderr=True), transient=True)
            )
            self._task = self._bar.add_task("Rolling")
        if self._bar is not None:
            self._bar.update(self._task, completed=done, total=total)
