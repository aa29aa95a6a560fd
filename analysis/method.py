"""How a question gets its numbers: exactly or by sampling, how precisely, and on which workers."""

import math
import warnings
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import TypedDict, Unpack

from oddsmith.analysis.memory import Memory
from oddsmith.analysis.statistics import Statistics, describe_one
from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, at, unknown
from oddsmith.sim.plan import Plan
from oddsmith.sim.runner import Progress, Runner
from oddsmith.sim.sampler import BATCH
from oddsmith.sim.tally import Tally, combined
from oddsmith.sim.typed import read_number, read_whole

TRIALS = 1_000_000
SEED = 1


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


@dataclass(frozen=True)
class Method:
    exact: bool | None = None  # None is exact where that is cheap, and sampled elsewhere
    trials: int = TRIALS
    precision: float | None = None  # the widest that half an interval may be
    seed: int = SEED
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
            Runner(whole("workers", 1, 1024), options.get("executor"), options.get("progress")),
        )

    @property
    def work(self) -> int:
        return limits.EXACT_WORK if self.exact else limits.CHEAP_WORK

    def quietly(self) -> "Method":
        """For a part of some larger work, which reports its own progress."""
        return replace(self, runner=replace(self.runner, progress=None))

    def sample(self, plan: Plan) -> dict[str, Tally]:
        self.meter.spent += len(plan.steps) * (30_000 + self.trials // 3)
        if self.precision is None:
            return self.runner.sample(plan, self.seed, range(self.trials))
        done, tallies = BATCH, self.runner.sample(plan, self.seed, range(BATCH))
        while (widest := _widest(plan, tallies)) > self.precision:
            needed = done * (widest / self.precision) ** 2
            if done >= 64 * BATCH and needed > limits.TRIALS:
                raise TooLargeError(
                    f"that precision would take about {needed:.0e} trials, past the limit of "
                    f"{limits.TRIALS:,}"
                )
            # An early estimate is rough, so go part of the way and look again.
            goal = BATCH * math.ceil(min(needed, 64 * done, limits.TRIALS + BATCH) / BATCH)
            more = self.runner.sample(plan, self.seed, range(done, goal))
            done, tallies = goal, {name: combined([tallies[name], more[name]]) for name in more}
        return tallies


def sampled_statistics(plan: Plan, name: str, tally: Tally) -> Statistics[float]:
    return describe_one(*tally, plan.outcomes[name].bounds())


def _widest(plan: Plan, tallies: dict[str, Tally]) -> float:
    """The largest half of any outcome's interval."""
    found = (sampled_statistics(plan, name, tally) for name, tally in tallies.items())
    return max(each.high - each.low for each in found) / 2
