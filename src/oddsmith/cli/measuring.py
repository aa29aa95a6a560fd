"""The options that say how to measure, with the progress bar and the cluster behind them."""

import inspect
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import wraps
from typing import Annotated, Any, TypeAlias

from typer import Option

from oddsmith.cli.options import text_option
from oddsmith.sim.errors import OddsmithError, quoted

Command: TypeAlias = Callable[..., None]
Work: TypeAlias = AbstractContextManager[dict[str, Any]]  # gives the options of an API call

_PATIENCE = 0.4  # seconds before a progress bar is worth showing
_OPTIONS = {
    name: Annotated[str | None, text_option(f"--{name}", value, explanation)]
    for name, value, explanation in [
        ("trials", "N", "Sample this many trials."),
        ("precision", "X", "Sample until every 95% interval is within X either way."),
        ("seed", "S", "Other dice. The default is 1."),
        ("workers", "N", "Cores to use. All by default."),
        ("scheduler", "ADDRESS", "Work on a Dask cluster."),
    ]
} | {"exact": Annotated[bool | None, Option("--exact", help="Count every case, or refuse.")]}


def measuring(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command these options. They reach it as its first argument, a `Work`."""
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in _OPTIONS.items()
        if name not in without
    ]

    def extend(command: Command) -> Command:
        @wraps(command)
        def extended(**given: Any) -> None:
            command(_work(**{each.name: given.pop(each.name) for each in added}), **given)

        _, *own = inspect.signature(command).parameters.values()
        vars(extended)["__signature__"] = inspect.Signature([*own, *added])
        extended.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return extended

    return extend


@contextmanager
def _work(scheduler: str | None, **options: Any) -> Iterator[dict[str, Any]]:
    with ExitStack() as stack:
        if scheduler:
            options["executor"] = stack.enter_context(_cluster(scheduler))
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
