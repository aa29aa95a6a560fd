"""Keeps the page free while numbers are worked out, and drops the work that is no longer wanted."""

import asyncio
import os
import signal
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from loky import ProcessPoolExecutor
from loky.backend import get_context

from oddsmith.analysis.method import Method
from oddsmith.sim.evaluate.runner import Progress, Runner

T = TypeVar("T")

_BREATH = 0.1  # seconds in which a slider that is still moving makes the next step needless


class StaleError(Exception):
    """The work was stopped, or something newer was asked for."""


class Latest:
    """Quick work, on a thread. Each request cancels all but the first step of the one before."""

    def __init__(self) -> None:
        self._turn, self._lock = 0, asyncio.Lock()

    def cancel(self) -> None:
        self._turn += 1

    async def run(self, steps: Callable[[Progress], Iterator[T]], show: Callable[[T], Any]) -> None:
        self.cancel()
        turn, shown = self._turn, False

        def check(done: int = 0, total: int = 0) -> None:
            if shown and turn != self._turn:
                raise StaleError

        async with self._lock:
            results = steps(check)
            try:
                while turn == self._turn and (
                    found := await asyncio.to_thread(next, results, None)
                ):
                    show(found)
                    shown = True
                    await asyncio.sleep(_BREATH * (turn == self._turn))
            except StaleError:
                return


class Worker:
    """Long work, in a process of its own, so that it slows no slider and can be stopped at once."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._news: Any = None
        self._share = 0.0
        self._running: asyncio.Future[Any] | None = None

    @property
    def share_done(self) -> float:
        while self._pool and not self._news.empty():
            self._share = self._news.get()
        return self._share

    async def run(self, work: Callable[..., T], *details: Any) -> T:
        """`work(method, *details)`. It stops any that is still going."""
        if self._running:
            self.stop()
        if not self._pool:
            # A stopped job leaves locks, which loky clears away with a needless warning.
            os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
            self._news = get_context().SimpleQueue()
            self._pool = ProcessPoolExecutor(1, initializer=_begin, initargs=(self._news,))
        self._share = 0
        self._running = running = asyncio.get_running_loop().create_future()
        job = asyncio.wrap_future(self._pool.submit(_work, work, details))
        job.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([job, running], return_when=asyncio.FIRST_COMPLETED)
        if running.done():
            raise StaleError
        self._running = None
        result: T = job.result()
        return result

    def stop(self) -> None:
        if self._running:
            self._running.set_result(None)
        if self._pool:
            self._pool.shutdown(wait=False, kill_workers=True)
        self._pool = self._running = None


_news: Any = None  # in the worker: where it tells how far it is


def _begin(news: Any) -> None:
    global _news
    _news = news
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")


def _work(work: Callable[..., T], details: tuple[Any, ...]) -> T:
    def tell(done: int, total: int) -> None:
        _news.put(done / total)

    tell(0, 1)
    return work(Method(runner=Runner(progress=tell)), *details)
