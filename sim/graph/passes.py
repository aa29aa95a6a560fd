"""Passes, each of which takes a program's statements and returns others with the same odds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from oddsmith.sim.graph.primitives import Op
from oddsmith.sim.graph.program import (
    Branch,
    Line,
    Loop,
    Measure,
    Operand,
    Statement,
    Statements,
    every_statement,
    names_in,
)


def pruned(lines: Statements, wanted: Iterable[Operand]) -> Statements:
    """Only what the wanted values depend on."""
    return _pruned(lines, set(names_in(wanted)))


def _pruned(lines: Statements, live: set[str]) -> Statements:
    kept: list[Statement] = []
    for line in reversed(lines):
        if live.isdisjoint(line.sets):
            continue
        if isinstance(line, Branch):
            line = Branch(line.test, _pruned(line.lines, live))
        elif isinstance(line, Loop):
            line = _pruned_loop(line, live)
        live.update(line.reads)
        kept.append(line)
    return tuple(reversed(kept))


def _pruned_loop(loop: Loop, after: Collection[str]) -> Loop:
    live = {each.name for each in loop.carried if each.result in after}
    live.update(names_in([loop.test, loop.ended, None if loop.most is None else loop.turn]))
    while True:
        carried = tuple(each for each in loop.carried if each.name in live)
        live.update(names_in(each.next for each in carried))
        body = _pruned(loop.body, live)
        head = _pruned(loop.head, live)
        if sum(each.name in live for each in loop.carried) == len(carried):
            return replace(loop, carried=carried, head=head, body=body)


def last_uses(lines: Statements, keep: Collection[str]) -> list[list[str]]:
    """For each statement, the values that nothing needs after it."""
    last = {name: at for at, line in enumerate(lines) for name in (*line.sets, *line.reads)}
    spent: list[list[str]] = [[] for _ in lines]
    for name, at in last.items():
        if name not in keep:
            spent[at].append(name)
    return spent


def fused(lines: Statements, wanted: Iterable[Operand]) -> Statements:
    """Arithmetic on one roll alone goes into that roll, to be done once for each of its results."""
    readers = Counter(names_in(wanted))
    roll_of: dict[str, str] = {}
    family: dict[str, list[Line]] = {}
    for line in every_statement(lines):
        if isinstance(line, Branch):
            readers[line.test] += 1
        elif isinstance(line, Loop):
            ends = [end for each in line.carried for end in (each.start, each.next)]
            readers.update(names_in([line.test, line.most, *ends]))
        elif line.op is Op.roll:
            readers.update(line.reads)
            roll_of[line.target], family[line.target] = line.target, [line]
        elif len(rolls := {roll_of.get(x) for x in line.reads}) == 1 and (roll := rolls.pop()):
            roll_of[line.target] = roll
            family[roll].append(line)
        else:
            readers.update(line.reads)
    rolls_now: dict[str, Line | None] = {}
    for members in family.values():
        roll_line, *then = _funnel(members, readers)
        if then:
            rolls_now |= dict.fromkeys(line.target for line in then)
            detail = roll_line.detail._replace(first=roll_line.target, then=tuple(then))
            rolls_now[roll_line.target] = Line(then[-1].target, Op.roll, roll_line.args, detail)
    return _replaced(lines, rolls_now)


def counted_early(
    lines: Statements, outcomes: Mapping[str, Measure]
) -> dict[str, tuple[str, list[Line]]]:
    """For each outcome that follows from one earlier value alone: that value, and the lines
    between them. They can be worked out on its counts, and not for each trial."""
    head_of: dict[str, str] = {}
    family: dict[str, list[Line]] = {}
    for line in unbranched(lines):
        heads = {head_of[name] for name in line.reads}
        if isinstance(line, Line) and line.op is not Op.roll and len(heads) == 1:
            head_of[line.target] = heads.pop()
            family[head_of[line.target]].append(line)
            continue
        for name in line.sets:
            head_of[name], family[name] = name, [Line(name, Op.result, ())]
    alone: dict[str, list[str]] = defaultdict(list)
    for name, measure in outcomes.items():
        if len(heads := {head_of[part] for part in names_in(measure)}) == 1:
            alone[heads.pop()].append(name)
    found = {}
    for head, names in alone.items():
        shared = _funnel(family[head], names_in(part for x in names for part in outcomes[x]))[-1]
        after = tuple(family[head][[x.target for x in family[head]].index(shared.target) + 1 :])
        for name in names:
            rest = [line for line in pruned(after, outcomes[name]) if isinstance(line, Line)]
            found[name] = shared.target, rest
    return found


def _funnel(family: list[Line], needed: Collection[str]) -> list[Line]:
    """The lines of a family, as far as the last through which all that is needed of it flows."""
    last_use = {line.target: len(family) for line in family if line.target in needed}
    for at, line in reversed(list(enumerate(family))):
        for name in line.reads if at and line.target in last_use else ():
            last_use.setdefault(name, at)
    reach = neck = 0
    for at, line in enumerate(family):
        if line.target in last_use:
            neck = at if reach <= at else neck
            reach = max(reach, last_use[line.target])
    return [line for line in family[: neck + 1] if line.target in last_use] or family[:1]


def _replaced(lines: Statements, changes: dict[str, Line | None]) -> Statements:
    found: list[Statement] = []
    for line in lines:
        if isinstance(line, Branch):
            found.append(Branch(line.test, _replaced(line.lines, changes)))
        elif isinstance(line, Loop):
            head, body = (_replaced(part, changes) for part in (line.head, line.body))
            found.append(replace(line, head=head, body=body))
        elif new := changes.get(line.target, line):
            found.append(new)
    return tuple(found)


def unbranched(lines: Statements) -> Statements:
    """Every branch is taken. Loops are left as they are."""
    parts = (unbranched(line.lines) if isinstance(line, Branch) else [line] for line in lines)
    return tuple(line for part in parts for line in part)


def only_added_to(loop: Loop, name: str) -> bool:
    """Whether each turn adds to a carried value, and nothing else looks at it."""
    if (totals := _totals(loop, {name})) is None:
        return False
    return all((each.next in totals) == (each.name == name) for each in loop.carried)


def _totals(loop: Loop, totals: set[str]) -> set[str] | None:
    """These, and all values that are one of them plus something. None if any has another use."""
    for line in unbranched(loop.head + loop.body):
        if isinstance(line, Loop):
            passing = [each for each in line.carried if each.start in totals]
            if totals.intersection(line.captured) or not all(
                only_added_to(line, each.name) for each in passing
            ):
                return None
            totals.update(each.result for each in passing)
        elif isinstance(line, Line) and totals.intersection(line.reads):
            which = tuple(arg in totals for arg in line.args)
            if which not in _KEEPS_A_TOTAL.get(line.op, ()):
                return None
            totals.add(line.target)
    tests = [x.test for x in every_statement((loop,)) if isinstance(x, Branch | Loop)]
    return totals if totals.isdisjoint(tests) else None


_KEEPS_A_TOTAL: dict[Op, list[tuple[bool, ...]]] = {
    Op.add: [(True, False), (False, True)],
    Op.subtract: [(True, False)],
    Op.choose: [(False, True, True)],
}
