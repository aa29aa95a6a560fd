"""Goes over a hand or a pool, which has no order, in a random one."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

from oddsmith.sim import limits
from oddsmith.sim.dice.hands import Hand
from oddsmith.sim.dice.pools import Pool
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.blocks import State
from oddsmith.sim.graph.number import Number, clip, look_up, maximum, number


class Kinds(NamedTuple):
    """How many there are of each kind of card or face, and the one at a place among them."""

    counts: Sequence[Number]
    labels: Sequence[str]
    at: Callable[[Number], Any]


def kinds_in(pool: Pool | Hand) -> Kinds:
    if isinstance(pool, Hand):
        values, counts = pool.parts[::2], pool.parts[1::2]
        labels = [str(x) if x.fixed else f"roll {place}" for place, x in enumerate(values, 1)]
        return Kinds(counts, labels, lambda place: look_up(values, place))
    counts = [maximum(a - b, 0) for a, b in pairwise([*pool.parts, number(0)])]
    return Kinds(counts, list(map(str, pool.faces)), lambda place: look_up(pool.faces, place))


def in_any_order(
    dice: Dice,
    name: str,
    kinds: Kinds,
    state: State,
    going: Callable[[State], Number],
    turn: Callable[[State, Any], State],
    place: str,
) -> State:
    """Each turn takes one of those that are left, evenly."""
    left = f"left for {name}"  # no script can name it, since it holds a space
    most = [min(int(count.bounds()[1]), limits.CARDS) for count in kinds.counts]

    def play(now: State, _: Number) -> State:
        counts = [clip(x, 0, top) for x, top in zip(now.pop(left), most, strict=True)]
        at = dice.pick("Next", "those left", counts, kinds.labels)
        after = tuple(count - (at == each) for each, count in enumerate(counts))
        names = (f"the number of {label} still to come" for label in kinds.labels)
        dice.loop_states.append(SimpleNamespace(**dict(zip(names, after, strict=True))))
        played = turn(now, kinds.at(at))
        dice.loop_states.pop()
        return played | {left: after}

    start = state | {left: tuple(kinds.counts)}
    turns = sum(kinds.counts, number(0))
    last, _ = dice.repeat(name, start, lambda now, _: going(now), play, turns, place)
    return {key: value for key, value in last.items() if key != left}
