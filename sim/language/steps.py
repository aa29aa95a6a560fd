"""Plays a scenario that is written as named formulas, with rounds or a script among them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from oddsmith.sim.dice.hands import Hand
from oddsmith.sim.dice.pools import Pool
from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.graph.blocks import State
from oddsmith.sim.graph.compound import mapped
from oddsmith.sim.graph.number import Number, number
from oddsmith.sim.language.formula import Formula
from oddsmith.sim.language.interpreter import Interpreter
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.script import Assign, For, Script, walk
from oddsmith.sim.language.throws import Throw, read_as_pools
from oddsmith.sim.language.values import as_number, as_test

ROUNDS = "rounds"  # how many were played
_PLAY = "the play"


def in_order(needs: Mapping[str, Iterable[str]]) -> list[str]:
    """The steps as written, but each after those that it needs."""
    done: dict[str, None] = {}

    def visit(step: str, path: list[str]) -> None:
        if step in path:
            circle = " -> ".join([*path[path.index(step) :], step])
            raise OddsmithError(f"these steps need each other in a cycle: {circle}")
        if step in needs and step not in done:
            for needed in needs[step]:
                visit(needed, [*path, step])
            done[step] = None

    for step in needs:
        visit(step, [])
    return list(done)


@dataclass(frozen=True)
class Rounds:
    """The short form of one loop."""

    start: Mapping[str, Formula]
    each: Mapping[str, Formula]
    until: Formula | None
    count: Formula | None

    @property
    def formulas(self) -> list[Formula]:
        return [*self.start.values(), *self.each.values(), *filter(None, [self.until, self.count])]

    @property
    def names(self) -> list[str]:
        """What it reads from the rest of the scenario."""
        own = {*self.start, *self.each}
        inside = [
            x for f in (*self.each.values(), self.until) if f for x in f.names if x not in own
        ]
        return inside + [x for f in (*self.start.values(), self.count) if f for x in f.names]

    def unchanged_at(self, step: str) -> set[str]:
        """A tracked value changes at its own line of the round, so these are as it began."""
        lines = list(self.each)
        return self.start.keys() - lines[: lines.index(step)]

    def order(self) -> list[str]:
        return in_order(
            {n: [x for x in f.names if x not in self.unchanged_at(n)] for n, f in self.each.items()}
        )


@dataclass(frozen=True)
class Steps:
    steps: Mapping[str, Formula]
    rounds: Rounds | None
    script: Script | None
    place: str  # of the scenario, for messages

    @cached_property
    def formulas(self) -> list[Formula]:
        parts = (part.formulas for part in (self.rounds, self.script) if part)
        return [*self.steps.values(), *(formula for part in parts for formula in part)]

    @cached_property
    def _pools(self) -> set[str]:
        parts = (self.steps, *((self.rounds.start, self.rounds.each) if self.rounds else ()))
        given = [pair for part in parts for pair in part.items()]
        lines = list(walk(self.script.body if self.script else ()))
        given += [(each.name, each.formula) for each in lines if isinstance(each, Assign)]
        walked = [x.over[0] for x in lines if isinstance(x, For) and len(x.over) == 1]
        return read_as_pools(self.formulas, given, walked)

    def order(self) -> list[str]:
        needs: dict[str, list[str]] = {name: f.names for name, f in self.steps.items()}
        if self.rounds:
            self.rounds.order()
            needs |= {ROUNDS: self.rounds.names, **{name: [ROUNDS] for name in self.rounds.start}}
        if self.script:
            needs |= {_PLAY: self.script.names, **{name: [_PLAY] for name in self.script.sets}}
        if any(formula.chooses for formula in self.formulas):  # so a player sees no other step
            needs = {name: needs[name] for name in (_PLAY, ROUNDS) if name in needs} | needs
        return in_order(needs)

    def play(self, given: Scope) -> Scope:
        """A scope that sees every value."""
        known, throws = dict(given.names), dict[str, Throw]()
        outer = replace(given, names=known, throws=throws)
        with at(self.place):
            order = self.order()
        for name in order:
            if name in self.steps:
                known[name] = self._step(
                    self.steps[name], "steps", replace(outer, step=name), throws
                )
            elif name == ROUNDS and self.rounds:
                known |= self._rounds(self.rounds, outer)
            elif name == _PLAY and self.script:
                script = Interpreter(self.script, outer, self._pools, self._line)
                for found, more in zip((known, throws), script.play(), strict=True):
                    found.update(more)
        return outer

    def _line(self, line: int) -> str:
        return f"{self.place}: play: line {line}"

    def _step(self, formula: Formula, part: str, scope: Scope, throws: dict[str, Throw]) -> Any:
        place = f"{self.place}: {part}.{scope.step}"
        value = scope.kept(scope.step, formula, place, as_pool=scope.step in self._pools)
        if isinstance(value, Number | Pool | Hand) and scope.is_throw(formula.tree):
            throws[scope.step] = Throw(formula.tree, scope)
        return value

    def _number(self, formula: Formula, scope: Scope) -> Number:
        value = scope.result(formula, place := f"{self.place}: rounds.{scope.step}")
        with at(place):
            return as_test(value) if scope.step == "until" else as_number(value)

    def _rounds(self, rounds: Rounds, outer: Scope) -> State:
        dice, order = outer.dice, rounds.order()
        most = self._number(rounds.count, replace(outer, step="count")) if rounds.count else None
        start = {
            name: replace(outer, step=name).result(formula, f"{self.place}: rounds.start.{name}")
            for name, formula in rounds.start.items()
        }

        def going(tracked: State, behind: Number) -> Number:
            if rounds.until is None:
                return number(True)
            names = {**outer.names, **tracked, "round": behind + 1}
            return ~self._number(rounds.until, replace(outer, names=names, step="until"))

        def turn(began: State, behind: Number) -> State:
            names, throws = {**outer.names, **began, "round": behind + 1}, dict(outer.throws)
            for name in order:
                seen = names | {each: began[each] for each in rounds.unchanged_at(name)}
                scope = replace(outer, names=seen, step=name, throws=throws)
                noted = {} if name in began else throws
                names[name] = self._step(rounds.each[name], "rounds.each", scope, noted)
            return {name: names[name] for name in began}

        place = f"{self.place}: rounds.{'count' if rounds.count else 'until'}"
        with at(place, unless_placed=True):
            last, played = dice.repeat("Round", start, going, turn, most, place)
        state = {**last, ROUNDS: played}
        if most is None or rounds.until is None:
            return state
        with dice.during("", when=False), dice.recorder.undone():
            unfinished = dice.branch(played + 1 > most, lambda: going(last, played).sound())
        cut_off = dice.cut_off(unfinished.sound())
        return mapped(lambda value: value.spoiled_by(cut_off), state)
