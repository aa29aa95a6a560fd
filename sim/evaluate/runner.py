"""The runner: hands work to threads, or to any executor, and adds up what comes back."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from oddsmith.sim.evaluate import helpers
from oddsmith.sim.evaluate.sampler import BATCH, Sampler
from oddsmith.sim.evaluate.tally import Tally, combined
from oddsmith.sim.graph.program import Program

T = TypeVar("T")
Progress = Callable[[int, int], None]  # told how much is done, and of how much

_STEPS_PER_JOB = 500  # a job is about 20 ms, so that Ctrl-C is prompt
_LONG = 100  # jobs
_REMOTE_JOBS = 256  # in flight at once


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(maxsize=1)
def _threads(workers: int, process: int) -> Executor:
    """Warm threads are worth keeping between runs, but they do not survive a fork."""
    return ThreadPoolExecutor(workers)


@dataclass
class _Kept(Generic[T]):
    """A job for the calling thread, which is awake already and would otherwise only wait."""

    function: Callable[..., T]
    job: tuple[Any, ...]

    def result(self) -> T:
        return self.function(*self.job)

    def cancel(self) -> None:
        pass


@dataclass(frozen=True)
class Runner:
    """Who does the work. The numbers never depend on it."""

    workers: int | None = None
    executor: Executor | None = None
    progress: Progress | None = None

    def tell(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)

    def map(self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Results in order, with few enough jobs waiting that memory stays flat."""
        workers = self.workers or _cores()
        if self.executor is None and (workers == 1 or helpers.is_helper):
            yield from (function(*job) for job in jobs)
            return
        executor = self.executor or _threads(workers - 1, os.getpid())
        waiting: deque[Future[T] | _Kept[T]] = deque()
        try:
            for number, job in enumerate(jobs):
                shared = self.executor or number % workers
                waiting.append(executor.submit(function, *job) if shared else _Kept(function, job))
                if len(waiting) > (_REMOTE_JOBS if self.executor else 2 * workers):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()

    def in_processes(self, function: Callable[..., T], jobs: Sequence[Any]) -> Iterator[T]:
        """For jobs of a tenth of a second or more. An executor gets only their trials."""
        others = 0 if self.executor else (self.workers or _cores()) - 1
        return helpers.with_helpers(function, jobs, others)

    def map_exact(self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Exact odds are many small array operations, which threads would only slow."""
        return (self if self.executor else Runner(1)).map(function, jobs)

    def sample(self, program: Program, seed: int, trials: range) -> dict[str, Tally]:
        sampler = Sampler.checked(program, len(trials))
        if not program.lines:
            once = sampler.tallies(seed, range(1))
            return {name: Tally(t.values, t.counts * len(trials)) for name, t in once.items()}
        size = BATCH * self._batches_per_job(
            program.size * (1 + 10 * program.has_loops), len(trials)
        )
        # Threads share Python's lock between array operations, but not inside a compiled loop.
        long = len(trials) > _LONG * size and not (program.has_loops or self.executor)
        size *= 4 if long else 1
        starts = range(0, len(trials), size)
        jobs = [(sampler, seed, trials[start : start + size]) for start in starts]
        runner = self if len(starts) > 1 or self.executor else Runner(1)
        parts = (runner.in_processes if long else runner.map)(Sampler.tallies, jobs)
        total: dict[str, Tally] = {}
        for start, part in zip(starts, parts, strict=True):
            total = {name: combined([total[name], part[name]]) for name in total} or part
            self.tell(min(trials.start + start + size, trials.stop), trials.stop)
        return total

    def sample_by(
        self, program: Program, seed: int, trials: int, cell: str, cells: int
    ) -> list[dict[str, Tally]]:
        """Tallied apart for each value of the outcome `cell`, from 0 up."""
        sampler, whole = Sampler.checked(program, trials), range(trials)
        jobs = [(sampler, seed, whole[at : at + BATCH], cell, cells) for at in whole[::BATCH]]
        long = len(jobs) > _LONG and not (program.has_loops or self.executor)
        parts = zip(
            *(self.in_processes if long else self.map)(Sampler.tallies_by, jobs), strict=True
        )
        return [{name: combined([x[name] for x in each]) for name in each[0]} for each in parts]

    def _batches_per_job(self, steps: int, trials: int) -> int:
        worthwhile = _STEPS_PER_JOB * (10 if self.executor else 1) // steps
        even_share = math.ceil(trials / BATCH / (self.workers or _cores()))
        return max(1, min(worthwhile, even_share, 64))
