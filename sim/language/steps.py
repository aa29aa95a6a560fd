"""Plays a scenario that is written as named formulas."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from oddsmith.sim import limits
from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import OddsmithError, TooLargeError, at
from oddsmith.sim.language.evaluate import Scope
from oddsmith.sim.language.formula import Formula
from oddsmith.sim.language.rolling import Library
from oddsmith.sim.language.throws import Throw, is_pool, is_throw
from oddsmith.sim.language.values import as_number
from oddsmith.sim.number import Number, number, where

ROUNDS = "rounds"  # the step that plays the rounds, and how many were played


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
class Steps:
    """`formulas` holds the steps by name, and the rounds' as `start.X`, `each.X`, `rounds.X`."""

    formulas: Mapping[str, Formula]
    place: Callable[[str], str]  # where a step is written, for messages

    @cached_property
    def _pools(self) -> set[str]:
        counted = {name for formula in self.formulas.values() for name in formula.counted}
        steps = {**self.part(""), **self.part("each")}
        return {name for name in counted & steps.keys() if is_pool(steps[name].tree)}

    def part(self, prefix: str) -> dict[str, Formula]:
        split = {key: key.rpartition(".") for key in self.formulas}
        return {
            name: self.formulas[key] for key, (head, _, name) in split.items() if head == prefix
        }

    def order(self) -> list[str]:
        needs: dict[str, list[str]] = {name: f.names for name, f in self.part("").items()}
        if tracked := self.part("start"):
            inside = [
                f for key, f in self.formulas.items() if key.startswith(("each.", "rounds.until"))
            ]
            own = {*tracked, *self.part("each")}
            needs[ROUNDS] = [name for f in inside for name in f.names if name not in own]
            needs[ROUNDS] += [
                n for f in (*tracked.values(), self.formulas["rounds.count"]) for n in f.names
            ]
            needs |= {name: [ROUNDS] for name in tracked}
        return in_order(needs)

    def round_order(self) -> list[str]:
        each = self.part("each")
        return in_order(
            {n: [x for x in f.names if x not in self._unchanged_at(n)] for n, f in each.items()}
        )

    def _unchanged_at(self, step: str) -> set[str]:
        """A tracked value changes at its own line of the round, so these are as it began."""
        lines = list(self.part("each"))
        return self.part("start").keys() - lines[: lines.index(step)]

    def play(self, dice: Dice, given: Mapping[str, Any], library: Library) -> dict[str, Any]:
        known, throws = dict(given), dict[str, Throw]()
        with at(self.place("")):
            order = self.order()
        for name in order:
            scope = Scope(known, dice, name, library, throws)
            if name in self.formulas:
                known[name] = self._step(name, scope, throws)
            elif name == ROUNDS:
                known |= self._rounds(scope)
        return known

    def _step(self, key: str, scope: Scope, throws: dict[str, Throw]) -> Any:
        formula = self.formulas[key]
        if is_throw(formula.tree, scope.throws):
            throws[scope.step] = Throw(formula.tree, scope)
        if scope.step in self._pools:
            with at(self.place(key)):
                return scope.pool(formula)
        value = scope.result(formula, self.place(key))
        if isinstance(value, Number):
            scope.dice.note(scope.step, value, yes_no=formula.is_test)
        return value

    def _number(self, key: str, scope: Scope) -> Number:
        value = scope.result(self.formulas[key], self.place(key))
        with at(self.place(key)):
            return as_number(value)

    def _rounds(self, outer: Scope) -> dict[str, Number]:
        dice, known, throws = outer.dice, outer.names, dict(outer.throws)
        count = self._number("rounds.count", replace(outer, step="count"))
        tracked = {
            name: self._number(f"start.{name}", replace(outer, step=name))
            for name in self.part("start")
        }
        with at(self.place("rounds.count")):
            order, most = self.round_order(), int(count.bounds()[1])
            size = sum(formula.size for formula in self.part("each").values())
            if most > limits.ROUNDS or most * size > limits.STEPS:
                raise TooLargeError(
                    f"that is up to {most:,} rounds. The limit is {limits.ROUNDS:,}, and fewer "
                    "for very long rounds"
                )
        unchanged = {name: self._unchanged_at(name) for name in order}
        going, played = count >= 1, number(0)
        for turn in range(1, most + 1):
            names, began = {**known, **tracked, "round": number(turn)}, dict(tracked)
            going &= count >= turn
            if "rounds.until" in self.formulas:
                with dice.during(f"Round {turn}", when=going):
                    going &= ~self._number(
                        "rounds.until", replace(outer, names=names, step="until")
                    )
            with dice.during(f"Round {turn}", when=going):
                for name in order:
                    seen = names | {each: began[each] for each in unchanged[name]}
                    names[name] = self._step(
                        f"each.{name}",
                        replace(outer, names=seen, step=name, throws=throws),
                        {} if name in tracked else throws,
                    )
                    if name in tracked:  # at once, so that exact odds can forget the old value
                        with at(self.place(f"each.{name}")):
                            tracked[name] = where(going, as_number(names[name]), began[name])
            played += going
        return {**tracked, ROUNDS: played}
