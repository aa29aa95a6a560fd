"""Plays a script, on the dice's branches and loops."""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from oddsmith.sim.dice.hands import Hand
from oddsmith.sim.dice.pools import Pool
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.graph.blocks import State
from oddsmith.sim.graph.compound import one_of
from oddsmith.sim.graph.number import Number, clip, floor, number
from oddsmith.sim.language.formula import Formula, Written
from oddsmith.sim.language.piece_functions import OfEach
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.script import (
    Arm,
    Assign,
    Block,
    Change,
    Do,
    For,
    If,
    Jump,
    Script,
    Statement,
    While,
    assigned,
    walk,
)
from oddsmith.sim.language.throws import UNSURE, Throw, in_words
from oddsmith.sim.language.values import as_number, as_test, minus, plus
from oddsmith.sim.pieces.any_order import in_any_order, kinds_in
from oddsmith.sim.pieces.decks import Deck
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member, as_it_stands, write

_SIGNS = {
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
        self._acting = False  # whether this is some member's turn

    def play(self) -> tuple[State, Mapping[str, Throw]]:
        """The values that the script sets, and those of all names that stand for a roll."""
        return self._block(self._script.body, {}), self._throws

    def _scope(self, state: State, label: str) -> Scope:
        names = {**self._outer.names, **state}
        return replace(self._outer, names=names, step=label, throws=dict(self._throws))

    def _value(self, formula: Formula, line: int, state: State, *, as_pool: bool = False) -> Any:
        scope = self._scope(state, self._labels[line])
        return scope.result(formula, self._place(line), as_pool=as_pool)

    def _test(self, formula: Formula, line: int, state: State) -> Number:
        value = self._value(formula, line, state)
        with at(self._place(line)):
            return as_test(value) != 0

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
            case Change():
                self._change(statement, state)
                return state
            case Do(line, formula):
                self._value(formula, line, state)
                return state
            case If():
                return self._if(statement.arms, state)
            case Jump(leaves=leaves):
                return state | {_SKIPS: number(True), _LEAVES: number(leaves)}
        return self._loop(statement, state)

    def _assigned(self, assignment: Assign, state: State) -> Any:
        line, name, sign, formula = assignment
        scope, place = self._scope(state, self._labels[line]), self._place(line)
        if sign == "+" and name in self._pools and isinstance(state[name], Pool | Hand):
            with at(place):
                value = scope.added([state[name], scope.among_dice(formula.tree)])
            self._dice.recorder.place_faults(place)
        elif sign:
            change = self._value(formula, line, state)
            with at(place):
                value = _changed(state[name], sign, change, place)
            scope.tell(name, value)
        else:
            value = scope.result(formula, place, as_pool=name in self._pools)
            if not (self._acting and _no_news(formula, value, state.get(name))):
                scope.tell(name, value, yes_no=formula.is_test)
        if isinstance(value, Deck) and "deck" in re.findall(r"(\w+) ?\(", formula.text.lower()):
            _refuse_twins(name, value, state, place)
        self._throws.pop(name, None)
        if not sign and isinstance(value, Number | Pool | Hand) and scope.is_throw(formula.tree):
            self._throws[name] = Throw(formula.tree, scope)
        return value

    def _change(self, change: Change, state: State) -> None:
        line, owner, column, sign, formula = change
        member, place = self._value(owner, line, state), self._place(line)
        if not isinstance(member, Member):
            hint = f". To change each, write for x in {owner}:" * isinstance(member, Group)
            raise OddsmithError(f"{place}: {owner} is not one member, so it has no {column}{hint}")
        value = self._value(formula, line, state)
        with at(place):
            write(
                member, column, lambda old: _changed(old(), sign, value, place) if sign else value
            )
        self._dice.recorder.place_faults(place)
        if self._dice.tells_a_story:
            label, now = as_it_stands(member, column)
            self._outer.tell(label, now, yes_no=formula.is_test and not sign)

    def _if(self, arms: tuple[Arm, ...], state: State) -> State:
        if not arms:
            return state
        line, test, body = arms[0]
        if test is None:
            return self._block(body, state)
        holds = self._test(test, line, state)
        if not self._acting or _worth_telling(arms, holds):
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
        place, acting = self._place(loop.line), self._acting

        def going(now: State, _: Number | None = None) -> Number:
            stays = ~now.get(_LEAVES, number(False))
            if isinstance(loop, For):
                return stays
            return self._dice.branch(stays, lambda: self._test(loop.test, loop.line, state | now))

        def turn(now: State, whose: Any) -> State:
            self._unsettle(changed)
            counter = {loop.name: whose} if isinstance(loop, For) else {}
            flags = {_SKIPS: number(False), _LEAVES: number(False)}
            after = self._block(loop.body, state | now | counter | flags)
            return {name: after[name] for name in (*carried, *changed) if name in after}

        with at(place, unless_placed=True):
            if isinstance(loop, While):
                last, _ = self._dice.repeat("Round", carried, going, turn, None, place)
            else:
                name = loop.name.replace("_", " ").capitalize()
                over = [
                    self._value(x, loop.line, state, as_pool=not loop.over[1:]) for x in loop.over
                ]
                if isinstance(over[0], OfEach):
                    raise OddsmithError("go over the members, as in for foe in foes:")
                if len(over) == 1 and isinstance(over[0], Group):
                    self._acting = True
                    last = over[0].in_turn(name, carried, going, turn, place)
                elif len(over) == 1 and isinstance(over[0], Pool | Hand):
                    kinds = kinds_in(over[0])
                    last = in_any_order(self._dice, name, kinds, carried, going, turn, place)
                else:
                    most, at_turn = _turns(over)
                    last, _ = self._dice.repeat(
                        name, carried, going, lambda now, n: turn(now, at_turn(n)), most, place
                    )
        self._acting = acting
        self._unsettle(changed)
        return state | {name: value for name, value in last.items() if name != _LEAVES}

    def _unsettle(self, names: Collection[str]) -> None:
        self._throws |= {name: UNSURE for name in names if name in self._throws}


def _changed(before: Any, sign: str, change: Any, place: str) -> Any:
    if sign in "+-":
        return (plus if sign == "+" else minus)(before, change)
    return _SIGNS[sign](as_number(before), as_number(change)).made_in(place)


def _turns(over: list[Any]) -> tuple[Number, Callable[[Number], Any]]:
    """How many turns a for takes, and its value once some are behind it."""
    match over:
        case [first, last]:
            start = as_number(first)
            return floor(as_number(last) - start) + 1, lambda behind: start + behind
        case [list() as items]:
            return number(len(items)), lambda n: one_of(clip(n, 0, len(items) - 1), items)
    raise OddsmithError("a for goes over a range such as 1..n, a group, a pool or a list")


def _refuse_twins(name: str, deck: Deck, state: State, place: str) -> None:
    """A line that is reached again shuffles the deck that it made before."""
    for other, value in state.items():
        if other != name and isinstance(value, Deck) and set(value.piles) & set(deck.piles):
            raise OddsmithError(
                f"{place}: {other} still holds the deck that this line made before. Make each deck "
                "once, above the loop, and use shuffle()"
            )


def _no_news(formula: Formula, value: Any, before: Any) -> bool:
    """A flag that is set to what it was."""
    plain = isinstance(formula.tree, ast.Constant) and isinstance(value, Number)
    return plain and isinstance(before, Number) and before.fixed and bool(before == value)


def _worth_telling(arms: tuple[Arm, ...], holds: Number) -> bool:
    """A member's turn tells of what happened, and of a miss. It leaves out who is still up."""
    _, test, body = arms[0]
    assert test
    if all(isinstance(each, Jump) for each in body):
        return False
    about_groups = any(isinstance(x, ast.Subscript | ast.In) for x in ast.walk(test.tree))
    return not about_groups and (len(arms) == 1 or not holds.fixed or bool(holds))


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
        elif isinstance(each, Change):
            wanted = [(each.line, each.column, each.formula)]
        elif isinstance(each, Do):
            wanted = [(each.line, "", each.formula)]
        elif isinstance(each, If):
            wanted = [(arm.line, "", arm.test) for arm in each.arms if arm.test]
        elif isinstance(each, While | For):
            wanted = [(each.line, "", each.test if isinstance(each, While) else each.over[-1])]
        else:
            continue
        for line, name, formula in wanted:
            rolls = [node for node in ast.walk(formula.tree) if isinstance(node, Written)]
            label = name or (in_words(rolls[0]) if rolls else formula.text)
            if formula.chooses and not (name and isinstance(each, Assign) and not each.sign):
                label = "choice"
            used[label] += formula.rolls_dice
            labels[line] = label if used[label] <= 1 else f"{label} ({used[label]})"
    return labels
