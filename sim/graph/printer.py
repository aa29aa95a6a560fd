"""A program as text."""

from collections.abc import Iterator

from oddsmith.sim.graph.primitives import Op
from oddsmith.sim.graph.program import Branch, Line, Loop, Program, Statements

_SHOWN = 6  # entries of a table


def printed(program: Program) -> str:
    lines = list(_statements(program.lines))
    lines += [f"fault if {name}: {fault.cause}" for fault, name in program.faults]
    for name, (top, bottom, given) in program.outcomes.items():
        value = f"{top}" if bottom == 1 else f"{top} / {bottom}"
        lines.append(f"outcome {name} = {value}" + ("" if given == 1 else f" given {given}"))
    return "\n".join(lines)


def _statements(lines: Statements) -> Iterator[str]:
    for line in lines:
        if isinstance(line, Branch):
            yield f"branch {line.test}:"
            yield from _indented(_statements(line.lines))
        elif isinstance(line, Loop):
            starts = ", ".join(f"{each.name} = {each.start}" for each in line.carried)
            yield f"loop {starts}" + (":" if line.most is None else f", at most {line.most} turns:")
            yield from _indented(_turn(line))
            yield f"{', '.join(line.sets)} = the last {', '.join(x.name for x in line.carried)}"
        else:
            yield _line(line)


def _turn(loop: Loop) -> Iterator[str]:
    yield from _statements(loop.head)
    yield f"stop unless {loop.test}"
    yield from _statements(loop.body)
    yield "again with " + ", ".join(f"{each.name} = {each.next}" for each in loop.carried)


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"    {line}" for line in lines)


def _line(line: Line) -> str:
    words = list(map(str, line.args))
    if line.op is Op.entry:
        more = ", ..." * (len(line.detail) > _SHOWN)
        words.insert(0, f"[{', '.join(map(str, line.detail[:_SHOWN]))}{more}]")
    elif line.detail is not None:
        words.insert(0, str(line.detail))
    return f"{line.target} = {line.op}({', '.join(words)})"
