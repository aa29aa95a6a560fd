"""The dice that a rule is handed. They record each roll; an evaluator rolls them later."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

from oddsmith.sim import limits
from oddsmith.sim.dice import odds
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.odds import Odds
from oddsmith.sim.dice.pools import Rolled, dice_kept
from oddsmith.sim.dice.tables import Roll, RollKind, table
from oddsmith.sim.errors import OddsmithError, TooLargeError, plain_name, unknown
from oddsmith.sim.graph import nodes
from oddsmith.sim.graph.blocks import Going, Recorder, State, Turn
from oddsmith.sim.graph.choices import Decision
from oddsmith.sim.graph.compound import Compound
from oddsmith.sim.graph.nodes import Block, Node
from oddsmith.sim.graph.number import (
    CUT_OFF,
    Number,
    UndecidedError,
    Value,
    ceil,
    clip,
    each_case,
    floor,
    maximum,
    number,
    whole,
)
from oddsmith.sim.graph.primitives import UNBOUNDED, Op

_FAR = 10**9  # beyond any die's reach
_FEW_CASES = 64  # up to which a roll in a loop has its table made before the loop is played


class Dice:
    """Every roll has a name. Rolls of one name share their luck between variants of a rule."""

    tells_a_story = False
    plays_best = True  # if not, a rule's choices are left unsolved

    def __init__(self) -> None:
        self.recorder = Recorder()
        self._times_rolled: Counter[str] = Counter()
        self._rolls = 0
        self._parts: list[tuple[str, Value]] = []
        self._rank: int | None = None  # of the pool whose dice are being counted
        self.choices = self.recorder.choices
        self.loop_states: list[SimpleNamespace] = []  # of the loops that are being played
        self.effort = 0  # about how many nanoseconds it took to solve the choices

    def roll(
        self,
        name: str,
        count: Value = 1,
        die: Die | Value = 6,
        *,
        highest: Value | None = None,
        lowest: Value | None = None,
    ) -> Number:
        """The sum of `count` dice, or of the highest or lowest few. `die` may be a size."""
        if highest is not None and lowest is not None:
            raise OddsmithError("keep the highest dice or the lowest, not both")
        dice, keep = pool_size(count), lowest if highest is None else highest
        kept = dice if keep is None else dice_kept(keep)
        end = "highest" if lowest is None else "lowest"
        sides = die if isinstance(die, Die) else whole(die, "a die's size", 1, limits.SIDES)

        words = dice_in_words(dice, sides)
        if keep is not None:
            words += f", keeping the {end} {kept}"
        elif str(dice) != "1":
            words += ", added up"
        counts = (dice,) if keep is None else (dice, kept)
        function = odds.total if keep is None else getattr(odds, end)
        if keep is not None:
            _check_keeping(
                dice, kept, number(len(sides.faces)) if isinstance(sides, Die) else sides
            )
        if isinstance(sides, Die):
            return self.of_kind(name, words, RollKind(function, (sides,)), *counts)
        return self.of_kind(name, words, RollKind(_numbered, (function,)), sides, *counts)

    def count(
        self,
        name: str,
        count: Value,
        die: Die | int,
        *,
        at_least: Value | None = None,
        at_most: Value | None = None,
        extra_from: int | None = None,
    ) -> Number:
        """How many of the dice fall in a range. `extra_from` or more earns one more die."""
        dice, faces = pool_size(count), die if isinstance(die, Die) else Die.numbered(die)
        reach = odds.single(faces).results
        first, last = int(reach[0]) - 1, int(reach[-1]) + 1
        low = clip(ceil(-_FAR if at_least is None else at_least), first, last)
        high = clip(floor(_FAR if at_most is None else at_most), first, last)

        ends = [f"at least {low}"] * (at_least is not None)
        ends += [f"at most {high}"] * (at_most is not None)
        words = f"{dice_in_words(dice, faces)}, counting those that show {' and '.join(ends)}"
        if extra_from is not None:
            words += f", with another die for each {extra_from} or more"
        return self.of_kind(name, words, RollKind(odds.hits, (faces, extra_from)), dice, low, high)

    def pool(self, name: str, count: Value, die: Die | int) -> Rolled:
        """Dice that are rolled once, and can then be counted in several ways."""
        dice, faces = pool_size(count), die if isinstance(die, Die) else Die.numbered(die)
        block, parts, earlier = self.recorder.block, list(self._parts), len(self.choices)

        def split(reading: str, some: Number, band: range, upper: range) -> Number:
            shown = f"{upper[0]} to {upper[-1]}" if len(upper) > 1 else upper[0]
            known = "" if some is dice else f" that show {band[0]} to {band[-1]}"
            words = f"{dice_in_words(some, faces)}{known}, counting those that show {shown}"
            kind = RollKind(odds.among, (faces, band, upper))
            since = self.choices[earlier:]  # a player who chooses has seen the whole pool
            with self._back_in(block, parts, since[0].rank - 1 if since else None):
                return self.of_kind(count_name(reading, upper), words, kind, some)

        return Rolled(name, dice, faces, split, block)

    def pick(
        self, name: str, what: str, weights: Sequence[Number], labels: Sequence[str]
    ) -> Number:
        """The place of one of the labels, each as likely as its weight. Not all may be 0."""
        if all(weight.fixed for weight in weights):
            kind = RollKind(odds.weighted, (tuple(max(int(x), 0) for x in weights),))
            return self.of_kind(name, f"one of {what}", kind)
        reached = list(accumulate(weights))
        most = min(int(reached[-1].bounds()[1]), limits.CARDS)
        kind = RollKind(odds.one_among)
        drawn = self.of_kind(name, f"one of {what}", kind, clip(reached[-1], 1, most))
        return sum((drawn >= each for each in reached[:-1]), number(0))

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
        """How many of each label come up in `count` draws. The copies must suffice."""
        kind = RollKind(odds.thrown if put_back else odds.dealt, all_at_once=not put_back)
        dealt, wanted = [], count
        rest = list(accumulate(reversed(copies), initial=number(0)))[::-1]
        most = [min(int(each.bounds()[1]), limits.CARDS) for each in rest]
        for place, label in enumerate(labels[:-1]):
            others = clip(rest[place + 1], 0, most[place + 1])
            words = f"{count} of {what}, counting each {label}"
            dealt.append(
                self.of_kind(f"{name}, {label}", words, kind, copies[place], others, wanted)
            )
            wanted = maximum(wanted - dealt[-1], 0)
        return [*dealt, wanted]

    @contextmanager
    def _back_in(
        self, block: Block, parts: list[tuple[str, Value]], rank: int | None
    ) -> Iterator[None]:
        """A pool is rolled where it is made, however much later it is read."""
        before = self.recorder.block, self._parts
        self.recorder.block, self._parts, self._rank = block, parts, rank
        try:
            yield
        finally:
            (self.recorder.block, self._parts), self._rank = before, None

    def decide(
        self, decision: Decision, low: Number, high: Number, offered: Sequence[Number] = ()
    ) -> Number:
        """The option that best play takes, from `low` to `high`, among those `offered` if any."""
        args = tuple(each.top for each in (low, high, *offered))
        for arg in args:
            nodes.check_in_reach(arg)
        least, most = nodes.bounds(low.top)[0], nodes.bounds(high.top)[1]
        self.recorder.next_rank()  # is left free, for pools that are read only later
        block, rank = self.recorder.block, self.recorder.next_rank()
        choice = Node(Op.decide, args, least, most, decision, block, rank, nodes.is_open(*args[:2]))
        self.choices.append(choice)
        return Number(choice)

    def branch(self, test: Value, then: Callable[[], Any], otherwise: Any = 0) -> Any:
        """What `then()` gives where the test holds, and elsewhere `otherwise`, or what that gives.

        Each may be a number, a word, or a tuple or dict of them. Only the side taken is rolled.
        """
        holds = number(test)

        def side(action: Any, taken: Number) -> Any:
            with self.during("", when=taken):
                value = action() if callable(action) else action
            return number(value or 0) if isinstance(value, int | None) else value

        return self.recorder.branch(
            holds, lambda: side(then, holds), lambda: side(otherwise, ~holds)
        )

    def loop(
        self,
        name: str,
        turn: Callable[[Any], object],
        /,
        *,
        until: Callable[[Any], Value] | None = None,
        most: Value | None = None,
        **start: Any,
    ) -> Any:
        """Call `turn(state)` until `until(state)` holds, and at most `most` times.

        The state has an attribute for each value in `start`, which a turn assigns to, and `turn`,
        which counts from 1. What comes back has their last values, and `turns`.
        """
        if until is None and most is None:
            raise OddsmithError(f"{name}: a loop needs until= or most=")

        def going(values: State, behind: Number) -> Value:
            return ~number(until(SimpleNamespace(**values, turn=behind + 1))) if until else True

        def play(values: State, behind: Number) -> State:
            state = SimpleNamespace(**values, turn=behind + 1)
            self.loop_states.append(state)
            returned = turn(state)
            self.loop_states.pop()
            if returned is not None:
                raise OddsmithError(f"{name}: a turn assigns to its state, and returns nothing")
            for stray in vars(state).keys() - {*start, "turn"}:
                raise unknown("value of the loop", stray, start)
            return {key: vars(state)[key] for key in values}

        last, turns = self.repeat(name, start, going, play, most)
        return SimpleNamespace(**last, turns=turns)

    def repeat(
        self, name: str, state: State, going: Going, turn: Turn, most: Value | None, place: str = ""
    ) -> tuple[State, Number]:
        """The loop behind `loop`, `rounds` and `play`: the last state, and the turns taken."""
        if most is not None:
            most = whole(maximum(floor(most), 0), "the number of turns", 0, limits.TURNS)
            most = most.made_in(place)
            if isinstance(most.top, int) and 1 in most.faults.values():
                raise TooLargeError(f"a loop has at most {limits.TURNS:,} turns")
        return self._looped(name, state, going, turn, most, place or name)

    def _looped(
        self, name: str, state: State, going: Going, turn: Turn, most: Number | None, place: str
    ) -> tuple[State, Number]:
        before, held = (self._times_rolled.copy(), self._rolls), self.recorder.held

        choices = len(self.choices)

        def again() -> None:
            self._times_rolled, self._rolls = before[0].copy(), before[1]

        try:
            with self.during(f"Each {name[:1].lower()}{name[1:]}"):
                return self.recorder.loop(place, state, going, turn, most, again)
        except UndecidedError as error:
            # A turn wants a plain number, which it may get if the turns are written out.
            if most is None or most.open or not any(each.open for each in error.waits_on):
                raise
            again()
            del self.choices[choices:]
            self.recorder.held, last = held, most.bounds()[1]
            state, taken, *_ = self._written_out(
                name, state, going, turn, most, lambda done, *_: done < last
            )
            return state, taken

    def _written_out(
        self,
        name: str,
        state: State,
        going: Going,
        turn: Turn,
        most: Number | None,
        more: Callable[[int, State, Number], bool],
    ) -> tuple[State, Number, Number, int]:
        """Turn after turn, while `more` says so: the state, the turns taken, whether play is still
        going, and the turns written out."""
        still, taken, done = number(True), number(0), 0
        while more(done, state, still):
            behind, now = number(done), state
            still &= True if most is None else most > done
            with self.during(f"{name} {(done := done + 1)}"):
                still = self.branch(still, partial(_goes_on, going, dict(now), behind))
                if still.fixed and not still:
                    break
                state = self.branch(still, partial(turn, dict(now), behind), now)
            taken += still
        return state, taken, still, done

    def note(self, label: str, value: Value, *, yes_no: bool = False) -> Number:
        """Name a value for `explain`, and hand it back."""
        return number(value)

    def cut_off(self, unfinished: Number) -> Number:
        """A mark for values that a count has cut short. Results say how often they carry it."""
        return number(0).failing(unfinished, CUT_OFF)

    def say(self, label: str, value: Compound) -> None:
        """Name a word, a member or a group for `explain`."""

    @contextmanager
    def during(self, part: str, when: Value = True) -> Iterator[None]:
        """Head the rolls inside with a name. `explain` tells of them only `when` they happen."""
        self._parts.append((part, when))
        try:
            yield
        finally:
            self._parts.pop()

    @property
    def rolls_made(self) -> int:
        return self._rolls

    def _titled(self, name: str) -> str:
        return ": ".join([*(part for part, _ in self._parts if part), name])

    def of_kind(self, name: str, words: str, kind: RollKind, *varying: Number) -> Number:
        """A roll of any kind. `words` describe it, and `varying` are whole numbers for its odds."""
        self._rolls += 1
        if self._rolls > limits.ROLLS:
            raise TooLargeError(f"one trial would make more than {limits.ROLLS:,} rolls")
        result = self._result(Roll(self.unused(name), kind, words), varying)
        return reduce(Number.spoiled_by, varying, result)

    def unused(self, name: str) -> str:
        """Two rolls of one name would share their luck, so a repeat is numbered."""
        name = self._titled(name)
        self._times_rolled[spelling := plain_name(name)] += 1
        if self._times_rolled[spelling] == 1:
            return name
        while self._times_rolled[plain_name(f"{name} ({self._times_rolled[spelling]})")]:
            self._times_rolled[spelling] += 1
        numbered = f"{name} ({self._times_rolled[spelling]})"
        self._times_rolled[plain_name(numbered)] = 1
        return numbered

    def _result(self, roll: Roll, varying: Sequence[Number]) -> Number:
        args = tuple(each.top for each in varying)
        for arg in args:
            nodes.check_in_reach(arg)
        ends, from_loop = list(map(nodes.bounds, args)), nodes.is_open(*args)
        if from_loop and math.prod(high - low + 1 for low, high in ends) > _FEW_CASES:
            low, high = UNBOUNDED
        else:
            low, high = table(roll.kind, each_case(ends)).results[[0, -1]].tolist()
        if low == high:
            return Number(low)
        block, rank = self.recorder.block, self._rank or self.recorder.next_rank()
        return Number(Node(Op.roll, args, low, high, roll, block, rank, from_loop))


def count_name(reading: str, faces: range) -> str:
    return f"{reading}, from {faces[0]} up"


def _goes_on(going: Going, state: State, behind: Number) -> Number:
    return number(going(state, behind)) != 0


def _check_keeping(dice: Number, kept: Number, sides: Number) -> None:
    """Each case alone may be quick, and all of them together still take too long."""
    if not any(each.open for each in (dice, kept, sides)):
        ends = [nodes.bounds(each.top) for each in (dice, kept, sides)]
        (_, most_dice), (_, most_kept), (_, most_sides) = ends
        cases = math.prod(high - low + 1 for low, high in ends)
        if (
            cases > 1
            and cases * most_sides * min(most_dice, most_kept) ** 2 > limits.ROLL_WORK // 100
        ):
            raise TooLargeError(
                f"this roll has {cases:,} cases of how many dice are rolled and kept, which would "
                "take too long to work out. Fix one of those numbers"
            )


def _numbered(function: Callable[..., Odds], sides: int, *counts: int) -> Odds:
    return function(Die.numbered(sides), *counts)


def dice_in_words(count: Number, die: Die | Number) -> str:
    pool = count if count.fixed else f"({count})"
    if isinstance(die, Die) and die.name and str(count) == "1":
        return die.name
    if isinstance(die, Die):
        return f"{pool} \N{MULTIPLICATION SIGN} ({die.name})" if die.name else f"{pool}{die}"
    return f"{pool}d{die}" if die.fixed else f"{pool}d({die})"


def die_or_dice(count: Number) -> str:
    return "die" if str(count) == "1" else "dice"


def pool_size(count: Value) -> Number:
    return whole(count, "the number of dice", 0, limits.DICE)
