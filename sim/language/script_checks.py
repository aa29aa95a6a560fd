"""What can be told to be wrong with a script before it is played."""

import ast
from collections.abc import Collection
from dataclasses import dataclass, field

from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.language.formula import Formula
from oddsmith.sim.language.script import (
    Assign,
    Block,
    Change,
    Do,
    For,
    If,
    Jump,
    Script,
    While,
    formulas_of,
)
from oddsmith.sim.language.throws import plain_number

Sure = frozenset[str] | None  # the names that are surely set. None where play cannot get to


def surely_set(script: Script, outside: Collection[str], scenarios: Collection[str]) -> set[str]:
    """The names that have a value when the script ends. It refuses one that is read too soon."""
    sure = _Checker(script, outside, scenarios).block(script.body, frozenset())
    return set(script.sets if sure is None else sure)


def _both(one: Sure, other: Sure) -> Sure:
    if one is None or other is None:
        return other if one is None else one
    return one & other


@dataclass
class _Checker:
    script: Script
    outside: Collection[str]
    scenarios: Collection[str]
    breaks: Sure = None  # what is set at every break of the innermost loop
    continues: Sure = None
    counters: list[str] = field(default_factory=list)

    def block(self, block: Block, sure: Sure) -> Sure:
        for each in block:
            if sure is None:
                raise OddsmithError(f"line {each.line}: play can never get to this line")
            match each:
                case Assign(line, name, sign, formula):
                    self._read(line, formula, sure)
                    self._set(line, name)
                    if sign and name not in sure:
                        raise _too_soon(line, name)
                    sure |= {name}
                case Change() | Do():
                    for formula in formulas_of(each):
                        self._read(each.line, formula, sure)
                case If():
                    sure = self._if(each, sure)
                case Jump(leaves=True):
                    self.breaks, sure = _both(self.breaks, sure), None
                case Jump():
                    self.continues, sure = _both(self.continues, sure), None
                case _:
                    sure = self._loop(each, sure)
        return sure

    def _read(self, line: int, formula: Formula, sure: frozenset[str]) -> None:
        with at(f"line {line}"):
            formula.check_names([*self.outside, *self.script.sets], self.scenarios)
        for name in formula.names:
            if name in self.script.sets and name not in sure and name not in self.outside:
                raise _too_soon(line, name)

    def _set(self, line: int, name: str) -> None:
        if name in self.outside:
            raise OddsmithError(
                f"line {line}: {name} is a setting, a table or a step, so play cannot assign to "
                f"it. Copy it first, as in left = {name}"
            )
        if name in self.counters:
            raise OddsmithError(f"line {line}: {name} counts the turns of a for, and cannot be set")

    def _if(self, choice: If, sure: frozenset[str]) -> Sure:
        after = sure if choice.arms[-1].test else None
        for line, test, body in choice.arms:
            if test:
                self._read(line, test, sure)
            after = _both(after, self.block(body, sure))
        return after

    def _loop(self, loop: While | For, sure: frozenset[str]) -> Sure:
        for formula in loop.over if isinstance(loop, For) else [loop.test]:
            self._read(loop.line, formula, sure)
        inner = _Checker(self.script, self.outside, self.scenarios, counters=list(self.counters))
        if isinstance(loop, While):
            inner.block(loop.body, sure)
            for_ever = isinstance(loop.test.tree, ast.Constant) and loop.test.tree.value
            if for_ever and inner.breaks is None:
                raise OddsmithError(
                    f"line {loop.line}: this loop has no break, so it fails to end with a chance "
                    "of 100%"
                )
            return inner.breaks if for_ever else sure
        self._set(loop.line, loop.name)
        inner.counters.append(loop.name)
        end = inner.block(loop.body, sure | {loop.name})
        if len(loop.over) == 1:
            return sure
        first, last = (plain_number(each.tree) for each in loop.over)
        if first is None or last is None or last < first:
            return sure
        return _both(_both(end, inner.continues), inner.breaks)


def _too_soon(line: int, name: str) -> OddsmithError:
    return OddsmithError(
        f"line {line}: {name} is read before it is surely set. Give it a first value further up, "
        f"as in {name} = 0"
    )
