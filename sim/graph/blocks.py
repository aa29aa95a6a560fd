"""Records a rule's branches and loops. Each is played once, on numbers that stand for any case."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

from oddsmith.sim import limits
from oddsmith.sim.errors import TooLargeError
from oddsmith.sim.graph import held, nodes
from oddsmith.sim.graph.carrying import Room, Tracing
from oddsmith.sim.graph.carrying import State as State
from oddsmith.sim.graph.compound import Compound, either, mapped, paired, shape_of
from oddsmith.sim.graph.held import TROUBLE, Held, Holdings
from oddsmith.sim.graph.nodes import TOP, Block, LoopBlock, Node, Term
from oddsmith.sim.graph.number import Fault, Number, Value, number, truth
from oddsmith.sim.graph.primitives import Op

Turn: TypeAlias = Callable[[State, Number], State]  # told how many turns are behind it
Going: TypeAlias = Callable[[State, Number], Value]

_ENDLESS = Fault("this loop does not end")
_GOES_ON = "goes on"


class _BusyTestError(Exception):
    """A loop's test changes something, as when it draws a card, or it makes a choice."""


class Recorder:
    """Knows which block is being played, and in what order things happened."""

    def __init__(self) -> None:
        self.block, self._rank = TOP, 0
        self.choices: list[Node] = []
        self.held: Holdings = {}
        self._active: Term = 1  # whether every branch since the innermost loop is taken
        self._ended: Term = 0  # waits on each loop so far that might not end

    def next_rank(self) -> int:
        self._rank += 1
        return self._rank

    def value_of(self, key: Held) -> Any:
        return held.value_of(self.held, key)

    def hold(self, values: Holdings) -> None:
        self.held = held.with_values(self.held, values)

    @contextmanager
    def undone(self, *, but_for_faults: bool = False) -> Iterator[None]:
        """What is changed inside is put back afterwards."""
        before = self.held
        yield
        self.held = held.troubled(before, self.value_of(TROUBLE) if but_for_faults else 0)

    def place_faults(self, place: str) -> None:
        """Say where the faults of the values held so far came from, if that is not yet known."""
        if TROUBLE in self.held:
            self.held = {**self.held, TROUBLE: self.held[TROUBLE].made_in(place)}

    def finished(self, value: Number) -> Number:
        """An outcome is known only once every loop has ended, with nothing gone wrong."""
        value = value.spoiled_by(self.value_of(TROUBLE))
        if self._ended == 0:
            return value
        return value.spoiled_by(Number(0, 1, {_ENDLESS: self._ended}))

    @contextmanager
    def _inside(self, block: Block, active: Term) -> Iterator[None]:
        if block.depth > limits.NESTING * 10:
            raise TooLargeError("branches and loops nest too deeply here")
        before = self.block, self._active, self._ended
        self.block, self._active, self._ended = block, active, 0
        try:
            yield
        finally:
            block.rank, block.closed = self.next_rank(), True
            self.block, self._active, self._ended = before

    def _only_if(self, test: Number, action: Callable[[], Any]) -> tuple[Any, Holdings]:
        """What the action gives and what it changes, which mean something where the test holds."""
        block, before = Block(self.block, nodes.multiply(self._active, truth(test))), self.held
        with self._inside(block, block.test):
            value, ended = action(), self._ended
            _before_leaving((value, held.changed(before, self.held)), block)
        changes, self.held = held.changed(before, self.held), before
        self._ended = nodes.greater(self._ended, _left(ended, block))
        return _leaving((value, changes), block)

    def branch(self, test: Number, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if test.fixed:
            return then() if test else otherwise()
        yes, no = self._only_if(test, then), self._only_if(~test, otherwise)
        self.held = held.merged(test, self.held, yes[1], no[1])
        return _merged(test, yes[0], no[0])

    def loop(
        self,
        label: str,
        state: State,
        going: Going,
        turn: Turn,
        most: Number | None,
        again: Callable[[], None],
    ) -> tuple[State, Number]:
        """The last state, and how many turns were taken. `again` undoes a play of the turn."""
        before = self.held
        try:
            return self._carrying(label, state, going, turn, most, again)
        except _BusyTestError:
            self.held = before
            again()

        # A loop ends with the values from before its test, so the test moves to the turn before.
        def tested(now: State, behind: Number) -> State:
            return now | {_GOES_ON: number(going(dict(now), behind)) != 0}

        def played(now: State, behind: Number) -> State:
            del now[_GOES_ON]
            return tested(turn(now, behind), behind + 1)

        first = tested(state, number(0))
        last, turns = self._carrying(
            label, first, lambda now, _: now[_GOES_ON], played, most, again
        )
        del last[_GOES_ON]
        return last, turns

    def _carrying(
        self,
        label: str,
        state: State,
        going: Going,
        turn: Turn,
        most: Number | None,
        again: Callable[[], None],
    ) -> tuple[State, Number]:
        """A turn is played anew if it shows that one more held value must be carried, or that a
        value needs more room: another word, or a finer fraction."""
        state, active, before = mapped(lambda value: value, state), self._active, self.held
        room, choices = Room(), len(self.choices)
        while True:
            del self.choices[choices:]
            block = LoopBlock(self.block, label=label, most=None if most is None else most.top)
            with self._inside(block, 1):
                tracing = Tracing(block, room)
                inside, behind = mapped(tracing.carried, state), Number(block.turn.inside)
                self.held = before
                plain = self._taken_up(inside)
                at_the_top = self.held
                test = number(going(dict(plain), behind))
                if held.changed(at_the_top, self.held) or self.choices[choices:]:
                    del self.choices[choices:]
                    raise _BusyTestError
                after = turn(dict(plain), behind)
                changes = held.changed(before, self.held)
                after |= {key: x for key, x in changes.items() if key.home is not block}
                _before_leaving(after, block)
                refitted = _refitted(state, after, before)
                if shape_of(refitted) != shape_of(state):
                    state, room = refitted, Room()
                elif tracing.hand_on(inside, after):
                    tracing.close(test, active, self._ended)
                    might_not_end = most is None or self._ended != 0
                    break
            again()
        last, turns = tracing.results(number(0) if most is None else most)
        if might_not_end:
            self._ended = nodes.greater(self._ended, block.ended.result)
        self.held = before
        return self._taken_up(last, settled=True), turns

    def _taken_up(self, state: State, settled: bool = False) -> State:
        """A loop's state without its held values, which come into force."""
        carried = {key: value for key, value in state.items() if isinstance(key, Held)}
        if settled:
            trouble = carried.pop(TROUBLE, 0)
            self.held = held.troubled(held.with_values(self.held, carried), trouble)
        else:
            self.held = {**self.held, **carried}
        return {key: value for key, value in state.items() if not isinstance(key, Held)}


def _refitted(state: State, after: State, before: Holdings) -> State:
    """The starting state, with a place and a shape for all that a turn made of it."""
    state = dict(state)
    for key in (key for key in after if isinstance(key, Held) and key not in state):
        start = held.value_of(before, key)
        state[key] = mapped(lambda _: number(0), after[key]) if start is None else start
    return paired(lambda start, _: start, state, {key: after[key] for key in state})


def _merged(test: Number, yes: Any, no: Any) -> Any:
    if yes is no:
        return yes
    if isinstance(yes, Mapping) and isinstance(no, Mapping):
        both = {key: _merged(test, yes[key], no[key]) for key in yes if key in no}
        return {**yes, **no, **both}
    return either(test, yes, no)


def _compounds(value: Any) -> Iterator[Compound]:
    if isinstance(value, Compound):
        yield value
    elif isinstance(value, Mapping | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _compounds(each)


def _before_leaving(value: Any, block: Block) -> None:
    for compound in _compounds(value):
        compound.before_leaving(block)


def _left(term: Term, block: Block) -> Term:
    if not (isinstance(term, Node) and term.block is block and block.parent):
        return term
    return Node(Op.leave, (term,), term.low, term.high, None, block.parent, block.rank, term.open)


def _leaving(value: Any, block: Block) -> Any:
    """What was not made in the block stays the very same object, and so needs no merging."""
    if isinstance(value, Mapping):
        return {key: _leaving(each, block) for key, each in value.items()}
    if type(value) is tuple:
        return tuple(_leaving(each, block) for each in value)
    if isinstance(value, Compound):
        return value.leaving(lambda part: _leaving(part, block), block)
    if not isinstance(value, Number):
        return value
    terms = [value.top, value.bottom, *value.faults.values()]
    top, bottom, *faults = left = [_left(term, block) for term in terms]
    if all(new is old for new, old in zip(left, terms, strict=True)):
        return value
    return Number(top, bottom, dict(zip(value.faults, faults, strict=True)))
