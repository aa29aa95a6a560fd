"""Writes LLVM assembly that works on many trials side by side, one in each lane of a vector."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_int64, c_void_p
from functools import cache, lru_cache
from threading import Lock
from typing import Any, NamedTuple

import llvmlite.binding as llvm

_COMPILING = Lock()


class Vector(NamedTuple):
    text: str
    bits: int  # 1 for yes or no


class Cell(NamedTuple):
    """A place in memory with a number for each lane."""

    address: str
    bits: int


@cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


class Assembly:
    """One function, from an array of 64-bit arguments to a 64-bit number."""

    def __init__(self) -> None:
        self.lanes = 64 if "+avx512bw" in _processor()[1] else 32
        self._opening: list[str] = []
        self._lines: list[str] = []
        self._names = 0

    def __str__(self) -> str:
        lines = "\n".join([*self._opening, *self._lines])
        wide = f'"min-legal-vector-width"="{8 * self.lanes}"'
        return f"define i64 @play(ptr %arguments) nounwind {wide} {{\n{lines}\n}}"

    def label(self) -> str:
        self._names += 1
        return f"n{self._names}"

    def do(self, instruction: str) -> None:
        self._lines.append(instruction)

    def let(self, instruction: str) -> str:
        self.do(f"%{(name := self.label())} = {instruction}")
        return f"%{name}"

    def argument(self, place: int, kind: str = "i64") -> str:
        name = f"%{self.label()}"
        self._opening.append(f"{name}.at = getelementptr i64, ptr %arguments, i64 {place}")
        self._opening.append(f"{name} = load {kind}, ptr {name}.at")
        return name

    # Single numbers, which are all 64 bits wide outside memory.

    def room_for(self, kind: str) -> str:
        name = f"%{self.label()}"
        self._opening.append(f"{name} = alloca {kind}")
        return name

    def variable(self, start: str | int) -> str:
        self.put(name := self.room_for("i64"), start)
        return name

    def address(self, array: str, index: str | int, bits: int = 64) -> str:
        return self.let(f"getelementptr i{bits}, ptr {array}, i64 {index}")

    def get(self, array: str, index: str | int = 0, bits: int = 64) -> str:
        value = self.let(f"load i{bits}, ptr {self.address(array, index, bits)}")
        return value if bits == 64 else self.let(f"sext i{bits} {value} to i64")

    def put(self, array: str, value: str | int, index: str | int = 0, bits: int = 64) -> None:
        narrow = value if bits == 64 else self.let(f"trunc i64 {value} to i{bits}")
        self.do(f"store i{bits} {narrow}, ptr {self.address(array, index, bits)}")

    def scalar(self, operation: str, a: str | int, b: str | int) -> str:
        return self.let(f"{operation} i64 {a}, {b}")

    # Vectors.

    def kind(self, bits: int) -> str:
        return f"<{self.lanes} x i{bits}>"

    def typed(self, value: Vector) -> str:
        return f"{self.kind(value.bits)} {value.text}"

    def filled(self, value: str | int, bits: int) -> Vector:
        if isinstance(value, int):
            return Vector(f"splat (i{bits} {value})", bits)
        narrow = value if bits == 64 else self.let(f"trunc i64 {value} to i{bits}")
        first = self.let(f"insertelement {self.kind(bits)} poison, i{bits} {narrow}, i64 0")
        both = f"{self.kind(bits)} {first}, {self.kind(bits)} poison"
        return Vector(self.let(f"shufflevector {both}, {self.kind(32)} zeroinitializer"), bits)

    def cast(self, value: Vector, bits: int) -> Vector:
        if value.bits == bits:
            return value
        if bits == 1:
            return self.vector("icmp ne", value, self.filled(0, value.bits))
        how = "zext" if value.bits == 1 else "sext" if value.bits < bits else "trunc"
        return Vector(self.let(f"{how} {self.typed(value)} to {self.kind(bits)}"), bits)

    def vector(self, operation: str, a: Vector, b: Vector) -> Vector:
        bits = 1 if operation.startswith("icmp") else a.bits
        return Vector(self.let(f"{operation} {self.typed(a)}, {b.text}"), bits)

    def select(self, test: Vector, yes: Vector, no: Vector) -> Vector:
        parts = ", ".join(map(self.typed, (test, yes, no)))
        return Vector(self.let(f"select {parts}"), yes.bits)

    def lesser(self, a: Vector, b: Vector) -> Vector:
        return self.select(self.vector("icmp slt", a, b), a, b)

    def greater(self, a: Vector, b: Vector) -> Vector:
        return self.select(self.vector("icmp slt", a, b), b, a)

    def cell(self, bits: int) -> Cell:
        name = self.room_for(f"{(kind := self.kind(bits))}, align 64")
        self._opening.append(f"store {kind} zeroinitializer, ptr {name}, align 64")
        return Cell(name, bits)

    def load(self, cell: Cell) -> Vector:
        text = self.let(f"load {self.kind(cell.bits)}, ptr {cell.address}, align 64")
        return Vector(text, cell.bits)

    def store(self, cell: Cell, value: Vector) -> Cell:
        self.do(f"store {self.typed(self.cast(value, cell.bits))}, ptr {cell.address}, align 64")
        return cell

    def mask(self, test: Vector) -> str:
        """A number with a bit for each lane where the test holds."""
        packed = self.let(f"bitcast {self.typed(test)} to i{self.lanes}")
        return packed if self.lanes == 64 else self.let(f"zext i{self.lanes} {packed} to i64")

    # Control.

    def jump(self, label: str) -> None:
        self.do(f"br label %{label}")

    def jump_if(self, test: str, label: str) -> None:
        self.do(f"br i1 {test}, label %{label}, label %{(rest := self.label())}\n{rest}:")

    def mark(self, label: str = "") -> str:
        """Start a new block here, for a jump to come to."""
        self.jump(label := label or self.label())
        self.do(f"{label}:")
        return label

    @contextmanager
    def only_if(self, test: str) -> Iterator[None]:
        self.jump_if(self.let(f"xor i1 {test}, true"), after := self.label())
        yield
        self.mark(after)

    def return_if(self, test: str, value: int) -> None:
        leave, rest = self.label(), self.label()
        self.do(f"br i1 {test}, label %{leave}, label %{rest}\n{leave}:\nret i64 {value}\n{rest}:")

    @contextmanager
    def repeating(self) -> Iterator[str]:
        """An endless loop. It hands over the label that leaves it."""
        top, after = self.mark(), self.label()
        yield after
        self.jump(top)
        self.do(f"{after}:")

    @contextmanager
    def counting(self, first: str | int, stop: str) -> Iterator[str]:
        count = self.variable(first)
        with self.repeating() as after:
            self.jump_if(self.scalar("icmp sge", now := self.get(count), stop), after)
            self.put(count, self.scalar("add", now, 1))
            yield now

    @contextmanager
    def each_lane(self, mask: str) -> Iterator[str]:
        left = self.variable(mask)
        with self.repeating() as after:
            self.jump_if(self.scalar("icmp eq", now := self.get(left), 0), after)
            self.put(left, self.scalar("and", now, self.scalar("sub", now, 1)))
            yield self.let(f"call i64 @llvm.cttz.i64(i64 {now}, i1 true)")


@lru_cache(maxsize=64)
def compiled(text: str) -> Any:
    """The function as machine code. It lets go of the GIL while it runs."""
    with _COMPILING:
        name, features = _processor()
        machine = llvm.Target.from_default_triple().create_target_machine(name, features, opt=1)
        module = llvm.parse_assembly(text)
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.PipelineTuningOptions()))
        engine = llvm.create_mcjit_compiler(module, machine)
        function = CFUNCTYPE(c_int64, c_void_p)(engine.get_function_address("play"))
    vars(function)["engine"] = engine  # which owns the code
    return function
