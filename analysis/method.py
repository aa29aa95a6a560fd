"""How a question gets its numbers: exactly or by sampling, how precisely, and on which workers."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict, TypeVar, Unpack

import numpy as np

from oddsmith.analysis.memory import Memory
from oddsmith.analysis.statistics import Statistics, describe_one
from oddsmith.analysis.words import percent
from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, TooManyStatesError, at, unknown
from oddsmith.sim.evaluate.enumerator import Spread, enumerate_outcomes
from oddsmith.sim.evaluate.runner import Progress, Runner
from oddsmith.sim.evaluate.sampler import BATCH
from oddsmith.sim.evaluate.tally import Tally, combined
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.graph.program import Program
from oddsmith.sim.user_input import read_number, read_whole

T = TypeVar("T")

TRIALS = 1_000_000
SEED = 1

_FEWEST = 10_000
_PLENTY = 8  # jobs


class Options(TypedDict, total=False):
    exact: bool | None
    trials: int | float | str | None
    precision: float | str | None
    seed: int | str | None
    workers: int | str | None
    executor: Executor | None
    progress: Progress | None


@dataclass
class Meter:
    """Work done, in about nanoseconds. It is counted, not timed, so that results can repeat."""

    spent: int = 0
    cut_off: dict[str, list[float]] = field(default_factory=dict)  # by scenario: least and most

    def note_cut_off(self, scenario: str, shares: Array | list[float] | float) -> None:
        seen = [*self.cut_off.get(scenario, []), float(np.min(shares)), float(np.max(shares))]
        self.cut_off[scenario] = [min(seen), max(seen)]

    def cut_off_told(self) -> list[str]:
        """A sentence for each scenario whose count of rounds ended play early."""
        return [f"{name}: {cut_off_told(*ends)}" for name, ends in self.cut_off.items() if ends[1]]


def cut_off_told(least: float, most: float) -> str:
    share = percent(most) if percent(least) == percent(most) else f"up to {percent(most)}"
    return (
        f"the count of rounds cuts play short in {share} of trials. Take it out to play to the end"
    )


class Measured(NamedTuple):
    """Each outcome's values, with their chances or counts. NaN is where one has no meaning."""

    tallies: Mapping[str, Tally]
    trials: int  # 0 when exact
    reach: Mapping[str, tuple[float, float] | None]

    def meaningful(self, name: str) -> Tally:
        values, weights = self.tallies[name]
        held = ~np.isnan(values.astype(float))
        return Tally(values[held], weights[held])

    def statistics(self, name: str) -> Statistics[float]:
        values, weights = self.meaningful(name)
        if not self.trials or not len(values):
            return describe_one(values, weights)
        # Only playing tells what a loop can give, so allow that it could be as much again.
        seen = max(abs(float(values[0])), 1)
        return describe_one(
            values, weights, self.reach[name] or (values[0] - seen, values[0] + seen)
        )


@dataclass(frozen=True)
class Method:
    exact: bool | None = None  # None is exact where that is cheap, and sampled elsewhere
    trials: int = TRIALS
    precision: float | None = None  # the widest that half an interval may be
    seed: int = SEED
    thinning: int = 1  # a rule with loops that is too large to count gets this many times fewer
    pooled: bool = False  # sampled cells may share one play of the rule, and get about `trials`
    runner: Runner = field(default_factory=Runner)
    memory: Memory = field(default_factory=Memory)
    meter: Meter = field(default_factory=Meter)

    @classmethod
    def read(cls, **options: Unpack[Options]) -> "Method":
        for name in options.keys() - Options.__annotations__.keys():
            raise unknown("option", name, Options.__annotations__)

        def whole(name: str, low: int, high: int) -> int | None:
            with at(name):
                raw = options.get(name)
                return None if raw is None else read_whole(raw, low, high)

        trials, seed = whole("trials", 1, limits.TRIALS), whole("seed", 0, 2**128)
        precision, exact = options.get("precision"), options.get("exact")
        with at("precision"):
            precision = None if precision is None else float(read_number(precision, percent=True))
            if precision is not None and (precision <= 0 or trials):
                raise OddsmithError("give a number above 0, in place of a number of trials")
        if exact and (trials or precision):
            raise OddsmithError("ask for exact odds or for sampled trials, not both")
        if options.get("workers") and options.get("executor"):
            raise OddsmithError("a cluster or executor has its own workers, so leave out workers")
        if exact and seed is not None:
            warnings.warn("exact odds roll no dice, so the seed changes nothing", stacklevel=3)
        return cls(
            False if exact is None and (trials or precision) else exact,
            trials or TRIALS,
            precision,
            SEED if seed is None else seed,
            runner=Runner(
                whole("workers", 1, 1024), options.get("executor"), options.get("progress")
            ),
        )

    @property
    def work(self) -> int:
        return limits.EXACT_WORK if self.exact else limits.CHEAP_WORK

    def quietly(self) -> "Method":
        """For a part of some larger work, which reports its own progress."""
        return replace(self, runner=replace(self.runner, progress=None))

    def afresh(self) -> "Method":
        """For one job among many, with nothing remembered or spent."""
        return replace(self.quietly(), memory=Memory(), meter=Meter())

    def share_out(self, work: Callable[..., T], jobs: Sequence[Any]) -> Iterator[T]:
        """`work(method, *job)` for each. Each starts afresh, so it can go to any core."""
        tasks = [(work, self.afresh(), job) for job in jobs]
        if len(tasks) >= _PLENTY and not self.runner.executor:  # then threads would only jostle
            tasks = [(work, replace(each, runner=Runner(1)), job) for work, each, job in tasks]
        for result, meter in self.runner.in_processes(_metered, tasks):
            self.meter.spent += meter.spent
            for scenario, shares in meter.cut_off.items():
                self.meter.note_cut_off(scenario, shares)
            yield result

    def measure(self, program: Program) -> Measured:
        """Exactly, where that was asked for or is cheap, and otherwise by sampling."""
        if self.exact is False:
            return self.sample(program)
        try:
            (spreads,) = self.runner.map_exact(enumerate_outcomes, [(program, self.work)])
        except TooManyStatesError as error:
            return self.instead_of_exact(program, error)
        return exactly(spreads)

    def instead_of_exact(self, program: Program, error: TooManyStatesError) -> Measured:
        if not self.exact:
            return self.sample(program)
        if program.has_loops:  # one that never ends has endless states, and that is the real cause
            Runner(1).sample(program, self.seed, range(1000))
        raise error

    def _thinned(self, program: Program) -> int:
        if self.exact is None and program.has_loops:
            return max(self.trials // self.thinning, min(self.trials, _FEWEST))
        return self.trials

    def _charge(self, program: Program, trials: int) -> None:
        turns = 10 if program.has_loops else 1
        self.meter.spent += program.size * turns * (30_000 + trials // 3)

    def sample_by(self, program: Program, cell: str, cells: int) -> list[Measured]:
        """For each value of the outcome `cell`, which is an even draw from so many."""
        self._charge(program, trials := cells * self._thinned(program))
        found = self.runner.sample_by(program, self.seed, trials, cell, cells)
        return [Measured(x, int(x.pop(cell).counts.sum()), program.reach) for x in found]

    def sample(self, program: Program) -> Measured:
        self._charge(program, trials := self._thinned(program))
        done = trials if self.precision is None else BATCH
        found = Measured(self.runner.sample(program, self.seed, range(done)), done, program.reach)
        while self.precision and (widest := _widest(found)) > self.precision:
            needed = done * (widest / self.precision) ** 2
            if done >= 64 * BATCH and needed > limits.TRIALS:
                raise TooLargeError(
                    f"that precision would take about {needed:.0e} trials, past the limit of "
                    f"{limits.TRIALS:,}"
                )
            # An early estimate is rough, so go part of the way and look again.
            goal = BATCH * math.ceil(min(needed, 64 * done, limits.TRIALS + BATCH) / BATCH)
            more = self.runner.sample(program, self.seed, range(done, goal))
            tallies = {name: combined([found.tallies[name], more[name]]) for name in more}
            done, found = goal, Measured(tallies, goal, program.reach)
        return found


def _metered(work: Callable[..., T], method: Method, job: Sequence[Any]) -> tuple[T, Meter]:
    return work(method, *job), method.meter


def exactly(spreads: Mapping[str, Spread]) -> Measured:
    tallies = {}
    for name, each in spreads.items():
        distinct, position = np.unique(each.values, return_inverse=True)
        tallies[name] = Tally(distinct, np.bincount(position, each.chances))
    return Measured(tallies, 0, {})


def _widest(found: Measured) -> float:
    """The largest half of any outcome's interval."""
    widths = [each.high - each.low for each in map(found.statistics, found.tallies)]
    return float(np.nan_to_num(widths).max()) / 2
