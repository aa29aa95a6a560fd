"""Plays a script, on the dice's branches and loops."""

import ast
import operator
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from oddsmith.sim.errors import at
from oddsmith.sim.graph.blocks import State
from oddsmith.sim.graph.number import Number, floor, number
from oddsmith.sim.language.formula import Formula, Written
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.script import (
    Arm,
    Assign,
    Block,
    For,
    If,
    Jump,
    Script,
    Statement,
    While,
    assigned,
    walk,
)
from oddsmith.sim.language.throws import UNSURE, Throw, in_words, is_throw
from oddsmith.sim.language.values import as_number

_SIGNS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
}
# These hold a space, so that no script can name them.
_SKIPS, _LEAVES = "skips the rest", "leaves the loop"


class Interpreter:
    """`pools` names the values that are read die by die, and `place` says where a line is."""

    def __init__(
        self, script: Script, outer: Scope, pools: Collection[str], place: Callable[[int], str]
    ) -> None:
        self._script, self._outer, self._dice = script, outer, outer.dice
        self._pools, self._place = pools, place
        self._throws = dict(outer.throws)
        self._labels = _labels(script)

    def play(self) -> tuple[State, Mapping[str, Throw]]:
        """The values that the script sets, and those of all names that stand for a roll."""
        return self._block(self._script.body, {}), self._throws

    def _scope(self, state: State, label: str) -> Scope:
        names = {**self._outer.names, **state}
        return replace(self._outer, names=names, step=label, throws=dict(self._throws))

    def _number(self, formula: Formula, line: int, state: State) -> Number:
        value = self._scope(state, self._labels[line]).result(formula, self._place(line))
        with at(self._place(line)):
            return as_number(value)

    def _block(self, block: Block, state: State) -> State:
        state = dict(state)
        for done, each in enumerate(block, 1):
            rest = block[done:]
            if isinstance(each, If) and rest and _only_the_last_way_goes_on(each):
                *arms, last = (
                    each.arms if each.arms[-1].test is None else (*each.arms, Arm(0, None, ()))
                )
                return self._if((*arms, last._replace(body=last.body + rest)), state)
            state = self._statement(each, state)
            if isinstance(each, If) and rest and _jumps((each,)):
                return self._either(~state[_SKIPS], rest, partial(dict, state), state, each.line)
        return state

    def _statement(self, statement: Statement, state: State) -> State:
        match statement:
            case Assign():
                return state | {statement.name: self._assigned(statement, state)}
            case If():
                return self._if(statement.arms, state)
            case Jump(leaves=leaves):
                return state | {_SKIPS: number(True), _LEAVES: number(leaves)}
        return self._loop(statement, state)

    def _assigned(self, assignment: Assign, state: State) -> Any:
        line, name, sign, formula = assignment
        scope, place = self._scope(state, self._labels[line]), self._place(line)
        if sign:
            with at(place):
                before = as_number(state[name])
            change = self._number(formula, line, state)
            with at(place):
                value = self._dice.note(name, _SIGNS[sign](before, change).made_in(place))
        else:
            value = scope.kept(name, formula, place, as_pool=name in self._pools)
        self._throws.pop(name, None)
        if not sign and is_throw(formula.tree, scope.throws):
            self._throws[name] = Throw(formula.tree, scope)
        return value

    def _if(self, arms: tuple[Arm, ...], state: State) -> State:
        if not arms:
            return state
        line, test, body = arms[0]
        if test is None:
            return self._block(body, state)
        holds = self._number(test, line, state) != 0
        self._dice.note(test.text, holds, yes_no=True)
        return self._either(holds, body, partial(self._if, arms[1:], state), state, line)

    def _either(
        self, test: Number, body: Block, otherwise: Callable[[], State], state: State, line: int
    ) -> State:
        if test.fixed:
            return self._block(body, state) if test else otherwise()
        before, sides = self._throws, []

        def side(action: Callable[[], State]) -> State:
            self._throws = dict(before)
            after = action()
            sides.append(self._throws)
            return after

        with at(self._place(line), unless_placed=True):
            then = partial(side, partial(self._block, body, state))
            merged = self._dice.branch(test, then, partial(side, otherwise))
        self._throws = {
            name: throw if all(each.get(name) is throw for each in sides) else UNSURE
            for each in sides
            for name, throw in each.items()
        }
        return merged

    def _loop(self, loop: While | For, state: State) -> State:
        changed = assigned((loop,))
        carried = {name: state[name] for name in changed if name in state}
        if any(jump.leaves for jump in _jumps(loop.body)):
            carried[_LEAVES] = number(False)
        first, most = number(0), None
        if isinstance(loop, For):
            first, last = (self._number(end, loop.line, state) for end in loop.over)
            most = floor(last - first) + 1

        def going(now: State, _: Number) -> Number:
            stays = ~now.get(_LEAVES, number(False))
            if isinstance(loop, For):
                return stays
            return self._dice.branch(
                stays, lambda: self._number(loop.test, loop.line, state | now) != 0
            )

        def turn(now: State, behind: Number) -> State:
            self._unsettle(changed)
            counter = {loop.name: first + behind} if isinstance(loop, For) else {}
            flags = {_SKIPS: number(False), _LEAVES: number(False)}
            after = self._block(loop.body, state | now | counter | flags)
            return {name: after[name] for name in (*carried, *changed) if name in after}

        name = loop.name.replace("_", " ").capitalize() if isinstance(loop, For) else "Round"
        with at(self._place(loop.line), unless_placed=True):
            last_state, _ = self._dice.repeat(
                name, carried, going, turn, most, self._place(loop.line)
            )
        self._unsettle(changed)
        return state | {name: value for name, value in last_state.items() if name != _LEAVES}

    def _unsettle(self, names: Collection[str]) -> None:
        self._throws |= {name: UNSURE for name in names if name in self._throws}


def _jumps(block: Block) -> list[Jump]:
    """Those that belong to the loop around this block."""
    found = [each for each in block if isinstance(each, Jump)]
    arms = [arm for each in block if isinstance(each, If) for arm in each.arms]
    return found + [jump for arm in arms for jump in _jumps(arm.body)]


def _only_the_last_way_goes_on(choice: If) -> bool:
    return all(arm.body and isinstance(arm.body[-1], Jump) for arm in choice.arms if arm.test)


def _labels(script: Script) -> dict[int, str]:
    """What each line calls its rolls. No line number is in it, so a variant shares their luck."""
    labels, used = {}, Counter[str]()
    for each in walk(script.body):
        if isinstance(each, Assign):
            wanted = [(each.line, each.name, each.formula)]
        elif isinstance(each, If):
            wanted = [(arm.line, "", arm.test) for arm in each.arms if arm.test]
        elif isinstance(each, While | For):
            wanted = [(each.line, "", each.test if isinstance(each, While) else each.over[-1])]
        else:
            continue
        for line, name, formula in wanted:
            rolls = [node for node in ast.walk(formula.tree) if isinstance(node, Written)]
            label = name or (in_words(rolls[0]) if rolls else formula.text)
            used[label] += formula.rolls_dice
            labels[line] = label if used[label] <= 1 else f"{label} ({used[label]})"
    return labels
