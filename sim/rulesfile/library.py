"""Lets a formula play another scenario, as in `tattoo.drain(force=2d4).boxes`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.dice.stress import stress
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.graph.compound import Word, mapped
from oddsmith.sim.graph.number import Number, clip, floor, number, where
from oddsmith.sim.language.kinds import Kind
from oddsmith.sim.model.rows import Row, Rows
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Switch, Whole
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member

_CALLERS: ContextVar[tuple[str, ...]] = ContextVar("callers", default=())


@dataclass(frozen=True)
class Scenarios:
    """Every scenario, with a rules file's changes in force."""

    named: Callable[[str], Scenario]
    cells: Mapping[str, Any] = field(default_factory=dict)  # as the caller has changed them

    def play(self, name: str, dice: Dice, changes: Mapping[str, Any]) -> dict[str, Any]:
        scenario, rolled = self.named(name), {}
        pieces = {
            key: x for key, x in self.cells.items() if "." in key and key in scenario.settings
        }
        for typed, value in changes.items():
            setting = scenario.settings[key := scenario.setting_named(typed)]
            if isinstance(setting, Row | Rows) and isinstance(value, Member | Group):
                pieces[key] = _as_taken(key, value, setting)
            elif isinstance(value, Number) and not value.fixed and isinstance(setting, Amount):
                rolled[key] = _in_range(key, value, setting)
            elif isinstance(value, Number) and not value.fixed and isinstance(setting, Switch):
                rolled[key] = value != 0
            else:
                scenario = scenario.changed({key: _plain(value)})
        with _one_deeper(name), dice.recorder.undone(but_for_faults=True):
            results = scenario.results(dice, rolled | pieces)
        # A bad setting spoils every outcome, even one that does not read it.
        spoiled = sum((value * 0 for value in rolled.values()), number(0))
        for key, outcome in scenario.declared.items():
            if outcome.given and not outcome.words:
                results[key] = where(results[outcome.given], results[key], 0)
        return {key: mapped(lambda x: x + spoiled, results[key]) for key in scenario.declared}

    def stress_die(self, dice: Dice, name: str) -> Number:
        return stress(dice, name)

    def successes(
        self, dice: Dice, name: str, test: Sequence[Number], die: Die | None, house: bool
    ) -> Number:
        sheet = self.named("shadowrun.test").filled_in()
        sheet.die = die or sheet.die
        if house:  # it is rolled just as it was written
            sheet.rule_of_six, sheet.lowest_tn = False, sheet.die.faces[0] + 1
        return sheet.successes(dice, name, *test)


@contextmanager
def _one_deeper(name: str) -> Iterator[None]:
    if name in (callers := _CALLERS.get()):
        raise OddsmithError(f"{name} calls itself. To repeat something, write a loop in play")
    if len(callers) > limits.NESTING:
        raise TooLargeError(f"scenarios call each other more than {limits.NESTING} deep")
    token = _CALLERS.set((*callers, name))
    try:
        yield
    finally:
        _CALLERS.reset(token)


def kinds_of(named: Callable[[str], Scenario], called: str) -> Kind:
    """What a call gives."""
    kinds: dict[str, Kind] = {}
    with _one_deeper(called):
        for name, outcome in named(called).declared.items():
            kinds[name.lower()] = tuple(outcome.words) or ("yes_no" if outcome.yes_no else "number")
    return kinds


def _as_taken(name: str, value: Member | Group, setting: Row | Rows) -> Member | Group:
    if isinstance(setting, Row) and isinstance(value, Group):
        raise OddsmithError(f"{name} takes one member, such as first(group)")
    return value if isinstance(setting, Row) else Group.of(value)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Number):
        return value.exactly("a roll can decide only a setting that is a number")
    if isinstance(value, Word):
        return value.words[int(_plain(value.place))]
    return value


def _in_range(name: str, value: Number, setting: Amount) -> Number:
    held = clip(value, setting.low, setting.high)
    outside = held != value
    if isinstance(setting, Whole):
        held, outside = floor(held), outside | (value - setting.low) % setting.step
    return held.failing(outside, f"{name} can fall outside its range, {setting.allowed}")
