"""Shares jobs that are mostly Python with other processes, since threads would not speed them.

The caller starts on the jobs at once. Helpers join in only if work is left when they are ready, so
short work waits for nothing. A job that fails in a helper is done again by the caller.
"""

import signal
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from importlib import import_module
from threading import Event, Thread
from typing import Any, TypeVar

T = TypeVar("T")

_PATIENCE = 0.15  # seconds between looks at how much work is left
_START = 1.5  # seconds of work that make a helper worth starting

is_helper = False


def with_helpers(function: Callable[..., T], jobs: Sequence[Any], helpers: int) -> Iterator[T]:
    """The results, in order."""
    waiting, over, began = deque(range(len(jobs))), Event(), time.monotonic()
    taken: dict[int, Future[T]] = {at: Future() for at in waiting}
    pools: list[Any] = []

    def time_left() -> float:
        return (time.monotonic() - began) * len(waiting) / max(len(jobs) - len(waiting) - 1, 0.1)

    def feed() -> None:
        while not over.wait(_PATIENCE) and time_left() < _START:
            pass
        if over.is_set():
            return
        with suppress(Exception):
            pools.append(pool := _pool(helpers))
            pool.submit(_load).result()
            while True:
                at = waiting.popleft()
                try:
                    taken[at].set_result(pool.submit(function, *jobs[at]).result())
                finally:
                    taken[at].cancel()  # which does nothing once it has its result

    for _ in range(min(helpers, len(jobs) - 1) * (not is_helper)):
        Thread(target=feed, daemon=True).start()
    try:
        for at, result in taken.items():
            with suppress(IndexError):
                while not result.done():
                    mine = waiting.popleft()
                    _settle(taken[mine], function, jobs[mine])
            yield _result(result, function, jobs[at])
    except BaseException:
        waiting.clear()
        for pool in pools[:1]:
            pool.shutdown(wait=False, kill_workers=True)
        raise
    finally:
        over.set()


def _settle(result: Future[T], function: Callable[..., T], job: Any) -> None:
    """An error waits its turn, so that which one is raised does not depend on who was faster."""
    try:
        result.set_result(function(*job))
    except Exception as error:
        result.set_exception(error)


def _result(result: Future[T], function: Callable[..., T], job: Any) -> T:
    with suppress(CancelledError):
        return result.result()
    return function(*job)


def _pool(helpers: int) -> Any:
    from loky import get_reusable_executor  # which needs no guard in the user's script

    # It takes a large game's states for a leak.
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped)")
    return get_reusable_executor(helpers, initializer=_begin)


def _begin() -> None:
    global is_helper
    is_helper = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller stops it


def _load() -> None:
    import_module("oddsmith.analysis.sweeps")  # which is slow, and which most jobs need
