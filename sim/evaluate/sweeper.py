"""The assembly that sweeps a game's blocks of states until their worths stand still.

Each sweep soon changes the worths by a steady share of what the last one did. It then leaps to the
sum of all the changes that are still to come.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from oddsmith.sim.evaluate.assembly import Assembly

_LOWEST = "0xFFF0000000000000"  # minus infinity
_STEADY = "32.0"  # a share is steady if it moves by this many times less than it is short of 1


@cache
def sweeper() -> str:
    """It gives the first block that would not settle, or -1."""
    return str(_Sweeper())


class _Sweeper(Assembly):
    def __init__(self) -> None:
        super().__init__()
        first, stop, sweeps, parts, leaps = map(self.argument, range(5))
        arrays = (self.argument(place, "ptr") for place in range(5, 15))
        self.blocks, self.order, self.rows, self.moves, self.targets, *numbers = arrays
        self.chances, self.signs, self.gains, self.values, self.changes = numbers

        with self.counting(first, stop) as block:
            settled, last, share = self.label(), self.real("0.0"), self.real("0.0")
            with self.counting(0, sweeps):
                change, scale = self.sweep(block)
                enough = self.of("fdiv", scale, self.let(f"sitofp i64 {parts} to double"))
                self.jump_if(self.of("fcmp ole", change, enough), settled)
                with self.only_if(self.scalar("icmp ne", leaps, 0)):
                    self.leap_if_steady(block, change, last, share)
            self.do(f"ret i64 {block}\n{settled}:")
        self.do("ret i64 -1")

    def sweep(self, block: str) -> tuple[str, str]:
        """The largest change, and the largest worth."""
        most, scale = self.real("0.0"), self.real("0.0")
        with self.each_state(block) as state:
            value = self.best_worth(state)
            change = self.of("fsub", value, self.read(self.values, state))
            self.write(self.values, value, state)
            self.write(self.changes, change, state)
            self.raise_to(most, self.size(change))
            self.raise_to(scale, self.size(value))
        return self.read(most), self.read(scale)

    def best_worth(self, state: str) -> str:
        best, sign = self.real(_LOWEST), self.read(self.signs, state)
        with self.counting(*self.span(self.rows, state)) as row:
            worth = self.real(self.read(self.gains, row))
            with self.counting(*self.span(self.moves, row)) as move:
                there = self.read(self.values, self.get(self.targets, move, 32))
                onward = self.of("fmul", self.read(self.chances, move), there)
                self.write(worth, self.of("fadd", self.read(worth), onward))
            self.raise_to(best, self.of("fmul", self.read(worth), sign))
        return self.of("fmul", self.read(best), sign)

    def leap_if_steady(self, block: str, change: str, last: str, last_share: str) -> None:
        share = self.of("fdiv", change, self.read(last))
        moved = self.size(self.of("fsub", share, self.read(last_share)))
        self.write(last, change)
        self.write(last_share, share)
        short = self.of("fsub", "1.0", share)
        with self.only_if(self.of("fcmp olt", self.of("fmul", moved, _STEADY), short)):
            times = self.of("fdiv", share, short)
            with self.each_state(block) as state:
                leap = self.of("fmul", times, self.read(self.changes, state))
                self.write(self.values, self.of("fadd", self.read(self.values, state), leap), state)
            self.write(last, "0.0")

    @contextmanager
    def each_state(self, block: str) -> Iterator[str]:
        with self.counting(*self.span(self.blocks, block)) as place:
            yield self.get(self.order, place, 32)

    def span(self, starts: str, index: str) -> tuple[str, str]:
        return self.get(starts, index, 32), self.get(starts, self.scalar("add", index, 1), 32)

    # Floating-point numbers.

    def real(self, start: str) -> str:
        self.write(address := self.room_for("double"), start)
        return address

    def read(self, array: str, index: str | int = 0) -> str:
        return self.let(f"load double, ptr {self.address(array, index)}")

    def write(self, array: str, value: str, index: str | int = 0) -> None:
        self.do(f"store double {value}, ptr {self.address(array, index)}")

    def of(self, operation: str, a: str, b: str) -> str:
        return self.let(f"{operation} double {a}, {b}")

    def size(self, value: str) -> str:
        return self.let(f"call double @llvm.fabs.f64(double {value})")

    def raise_to(self, address: str, value: str) -> None:
        higher = self.of("fcmp ogt", value, before := self.read(address))
        self.write(address, self.let(f"select i1 {higher}, double {value}, double {before}"))
