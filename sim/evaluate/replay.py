"""Replay: a rule played once, from printed rolls or a single draw, with the story noted."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.odds import single
from oddsmith.sim.dice.pools import Rolled
from oddsmith.sim.dice.rolling import Dice, count_name
from oddsmith.sim.dice.tables import BOTCH, Roll, table
from oddsmith.sim.errors import EndlessError, at, find, plain_name
from oddsmith.sim.graph import nodes
from oddsmith.sim.graph.blocks import Going, State, Turn
from oddsmith.sim.graph.choices import Decision
from oddsmith.sim.graph.compound import Compound, numbers_in
from oddsmith.sim.graph.nodes import Node
from oddsmith.sim.graph.number import Number, Value, each_case, maximum, number
from oddsmith.sim.graph.primitives import Array, Op
from oddsmith.sim.user_input import read_whole

_UNKNOWN = Number(Node(Op.roll, (), 0, 1))  # the value of an event that waits on some roll


class Event(NamedTuple):
    """A roll, or a value that the rule names."""

    label: str
    value: Number
    rolled: str = ""
    or_more: float | None = None  # the chance of this result or a higher one
    or_less: float | None = None
    reach: tuple[int, int] = (0, 0)  # the lowest and highest that it could have been
    average: float | None = None
    possible: bool = True
    yes_no: bool = False
    word: str = ""
    part: str = ""  # the heading that its label starts with
    worths: Mapping[str, float] | None = None  # for a choice: what each option makes its aim
    decision: Decision | None = None


# Told of a choice, and how many came before it. It gives each option's worth, the best first.
Adviser: TypeAlias = Callable[[Decision, int], Mapping[int, float] | None]


class Replay(Dice):
    """Rolls take their `given` result. The others are drawn, or left open without a seed.

    With `by_turn`, a loop is told turn by turn for as long as it is certain. With `show_pools`, a
    named pool is drawn die by die; otherwise by the counts that are read from it.
    """

    tells_a_story = True

    def __init__(
        self,
        given: Mapping[str, object] | None = None,
        seed: int | None = None,
        *,
        by_turn: bool = True,
        show_pools: bool = True,
        adviser: Adviser | None = None,
    ) -> None:
        super().__init__()
        self.story: list[Event] = []
        self._made: list[str] = []
        self._given = {plain_name(name): result for name, result in (given or {}).items()}
        self._luck = None if seed is None else np.random.default_rng(seed)
        self._by_turn, self._show_pools = by_turn, show_pools
        self.given_counts = False  # whether a given roll turned out to be a count of some pool

        self._adviser, self.decided = adviser, 0
        self.asked: Decision | None = None  # a choice that the adviser could not weigh

    def decide(
        self, decision: Decision, low: Number, high: Number, offered: Sequence[Number] = ()
    ) -> Number:
        label = self.unused(decision.name)
        self._made.append(label)
        given, worths = self._given.get(plain_name(label)), None
        certain = all(isinstance(each.top, int) for each in (low, high, *offered))
        if certain and self._adviser and self._luck is not None:
            worths = self._adviser(decision, self.decided)
            if worths is None:  # so the rest of the trial is left open, to be solved as a game
                self.asked, self._luck, self._given, given = decision, None, {}, None
        if given is None and worths is None:
            return super().decide(decision, low, high, offered)
        self.decided += 1
        with at(label):
            option = next(iter(worths or ())) if given is None else _option(decision, given)
        on_offer = [(low <= option) & (high >= option), *offered[option : option + 1]]
        possible = all(each.top != 0 for each in on_offer)
        told = {decision.label(each): worth for each, worth in sorted((worths or {}).items())}
        event = Event(label, number(option), "a choice", word=decision.label(option))
        return self._tell(event._replace(possible=possible, worths=told, decision=decision))

    def check_given(self) -> None:
        for name in self._given:
            find("roll", name, self._made)

    def note(self, label: str, value: Value, *, yes_no: bool = False) -> Number:
        return self._tell(Event(self._titled(label), number(value), yes_no=yes_no))

    def cut_off(self, unfinished: Number) -> Number:
        if unfinished.fixed and unfinished:
            self.note("Cut short by the count", unfinished, yes_no=True)
        return number(0)

    def say(self, label: str, value: Compound) -> None:
        settled = all(part.fixed for part in value.parts)
        self._tell(Event(self._titled(label), number(0) if settled else _UNKNOWN, word=str(value)))

    def pool(self, name: str, count: Value, die: Die | int) -> Rolled:
        counted = super().pool(name, count, die)
        label, size, kind = self._titled(name), counted.size, counted.die
        self._made.append(label)
        results, chances = single(kind)
        if (given := self._given.get(plain_name(label))) is not None:
            faces = [_read(label, face) for face in _listed(given)]
        elif self._luck is None or not size.fixed or not self._show_pools:
            return counted
        else:
            faces = self._luck.choice(results, int(size), p=chances / chances.sum()).tolist()
        shown = f"{size}{kind}, showing {' '.join(map(str, sorted(faces, reverse=True)))}"
        enough = not size.fixed or int(size) == len(faces)
        possible = enough and set(faces) <= set(results[chances > 0])
        self._tell(Event(label, number(sum(faces)), shown, possible=possible))
        showing = partial(self._showing, faces)
        return Rolled(name, number(len(faces)), kind, showing, self.recorder.block)

    def pick(
        self, name: str, what: str, weights: Sequence[Number], labels: Sequence[str]
    ) -> Number:
        if (counts := self._drawn(name, what, number(1), weights, labels, False)) is None:
            return super().pick(name, what, weights, labels)
        return number(counts.index(1))

    def deal(
        self,
        name: str,
        what: str,
        count: Number,
        copies: Sequence[Number],
        labels: Sequence[str],
        *,
        put_back: bool = False,
    ) -> list[Number]:
        if (counts := self._drawn(name, what, count, copies, labels, put_back)) is not None:
            return list(map(number, counts))
        self._tell(Event(self._titled(name), _UNKNOWN, f"{count} of {what}"))
        with self.during("", when=False):
            return super().deal(name, what, count, copies, labels, put_back=put_back)

    def _drawn(
        self,
        name: str,
        what: str,
        count: Number,
        copies: Sequence[Number],
        labels: Sequence[str],
        put_back: bool,
    ) -> list[int] | None:
        """How many of each label were given, or else come up, if that can be told yet."""
        if not (count.fixed and all(each.fixed for each in copies) and any(copies)):
            return None
        if self._luck is None and not any(
            key.startswith(plain_name(self._titled(name))) for key in self._given
        ):
            return None
        label, cards = self.unused(name), np.arange(len(labels)).repeat(list(map(int, copies)))
        self._made.append(label)
        if (given := self._given.get(plain_name(label))) is not None:
            with at(label):
                places = _places(given, labels)
        elif self._luck is not None:
            places = self._luck.choice(cards, int(count), replace=put_back).tolist()
        else:
            return None
        counts = np.bincount(places, minlength=len(labels)).tolist()
        room = [int(each) * (len(places) if put_back else 1) for each in copies]
        possible = len(places) == int(count) and all(map(operator.le, counts, room))
        shown = ", ".join(labels[place] for place in sorted(places)) or "none"
        words = f"{'one' if count == 1 else count} of {what}"
        self._tell(Event(label, number(0), words, possible=possible, word=shown))
        return counts

    def _showing(self, faces: list[int], name: str, _: Number, __: range, upper: range) -> Number:
        self.given_counts |= plain_name(self._titled(count_name(name, upper))) in self._given
        return number(sum(face in upper for face in faces))

    def _looped(
        self, name: str, state: State, going: Going, turn: Turn, most: Number | None, place: str
    ) -> tuple[State, Number]:
        numbered = re.compile(re.escape(plain_name(self._titled(name))) + r"_(\d{1,4}):")
        named = [int(match[1]) for key in self._given if (match := numbered.match(key))]

        def more(done: int, now: State, still: Number) -> bool:
            if done == limits.TURNS and most is None:
                raise EndlessError(f"{place}: this loop is still going after {done:,} turns")
            certain = still.fixed and all(
                each.fixed for each in numbers_in((now, self.recorder.held))
            )
            return (
                done < max(named, default=0)
                or self._luck is not None
                or (self._by_turn and certain)
            )

        state, taken, still, done = self._written_out(name, state, going, turn, most, more)
        if still.fixed and not still:
            return state, taken
        rest, later = super()._looped(
            name,
            state,
            lambda now, behind: self.branch(still, lambda: going(now, behind + done)),
            lambda now, behind: turn(now, behind + done),
            None if most is None else maximum(most - done, 0),
            place,
        )
        return rest, taken + later

    def _result(self, roll: Roll, varying: Sequence[Number]) -> Number:
        name, kind, words, *_ = roll
        self._made.append(name)
        given = self._given.get(plain_name(name))
        result = None if given is None else _read(name, given)
        # A pool may wait on a roll that was not given.
        settled = all(isinstance(each.top, int) for each in varying)
        odds = table(kind, each_case([nodes.bounds(x.top) for x in varying])) if settled else None
        if result is None and odds and self._luck is not None:
            result = int(self._luck.choice(odds.results, p=odds.chances[0]))
        if result is None:
            return self._tell(Event(name, super()._result(roll, varying), words))
        event = Event(name, Number(result), words)
        if odds:
            scores, chances = odds.results, odds.chances[0]
            if kind.can_botch:
                scores = np.maximum(scores, 0)
                event = Event(name, Number(max(result, 0)), words + ": a botch" * (result == BOTCH))
            event = event._replace(
                or_more=_share(chances, scores >= result),
                or_less=_share(chances, scores <= result),
                reach=(int(scores[0]), int(scores[-1])),
                average=float(chances @ scores),
                possible=result in odds.results or result in scores,
            )
        self._tell(event)
        return Number(result)

    def _tell(self, event: Event) -> Number:
        if all(number(when).top != 0 for _, when in self._parts):
            self.story.append(event._replace(part=self._titled("").removesuffix(": ")))
        return event.value


def _share(chances: Array, counted: Array) -> float:
    return 1.0 if counted.all() else min(float(chances[counted].sum()), 1.0)


def _read(roll: str, result: object) -> int:
    with at(roll):
        return read_whole(result, -(10**9), 10**9)


def _option(decision: Decision, given: object) -> int:
    if not decision.labels:
        return read_whole(given, -(10**9), 10**9)
    word = {"true": "yes", "false": "no"}.get(plain_name(given), given)
    return decision.labels.index(find("option", word, decision.labels))


def _listed(faces: object) -> Sequence[object]:
    return faces if isinstance(faces, list | tuple) else str(faces).replace(",", " ").split()


def _places(given: object, labels: Sequence[str]) -> list[int]:
    """A name may hold spaces, so spaces part only what is not one name."""
    names = _listed(given if isinstance(given, list | tuple) else re.split("[,+]", str(given)))
    if len(names) == 1 and plain_name(names[0]) not in map(plain_name, labels):
        names = _listed(names[0])
    return [labels.index(find("name", name, labels)) for name in names]
