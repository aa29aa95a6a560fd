"""A player's choice among words, numbers, a range or a group's members."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from oddsmith.sim import limits
from oddsmith.sim.dice.pools import Pool
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.graph.choices import Decision
from oddsmith.sim.graph.compound import Word, one_of
from oddsmith.sim.graph.held import Held
from oddsmith.sim.graph.number import Number, Value, ceil, floor, maximum, minimum, number
from oddsmith.sim.pieces.any_order import Kinds
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member, Piece, label_of


def decision(
    dice: Dice, name: str, most: str | None, least: str | None, seen: Mapping[str, Any]
) -> Decision:
    if (most is None) == (least is None):
        raise OddsmithError(
            "say which outcome the choice is made for, as in most=damage or least=turns"
        )
    held = {label: value for key, value in dice.recorder.held.items() if (label := _label(key))}
    aim, sign = (most, 1) if least is None else (least, -1)
    looping = {key: value for state in dice.loop_states for key, value in vars(state).items()}
    return Decision(name, str(aim), sign, (), {**seen, **looping, **held})


def _label(key: Held) -> str:
    if isinstance(key.owner, Piece):
        return f"{key.owner.label}'s {key.part}" if isinstance(key.part, str) else ""
    return key.label


def among_options(dice: Dice, made: Decision, labels: Sequence[str], values: Sequence[Any]) -> Any:
    """An option that is a function is called only where it is taken, so its dice come after."""
    _check_count(len(values))
    made.labels = tuple(labels)
    place = dice.decide(made, number(0), number(len(values) - 1))
    if not any(map(callable, values)):
        return one_of(place, values)

    def from_here(at: int) -> Any:
        if at == len(values) - 1:
            return values[at]() if callable(values[at]) else values[at]
        return dice.branch(place == at, values[at], partial(from_here, at + 1))

    return from_here(0)


def in_range(dice: Dice, made: Decision, low: Value, high: Value) -> Number:
    first, last = ceil(low), floor(high)
    if first.fixed and last.fixed:
        _check_count(int(last - first) + 1)
    held = minimum(maximum(last, first), first + limits.OPTIONS - 1)
    chosen = dice.decide(made, first.sound(), held.sound()).spoiled_by(held)
    chosen = chosen.failing(last < first, "the range to choose from can be empty")
    return chosen.failing(held < last, f"a choice has at most {limits.OPTIONS:,} options")


def among_kinds(dice: Dice, made: Decision, kinds: Kinds) -> Any:
    """One of a group's members, a hand's cards or a pool's dice."""
    _check_count(len(kinds.labels))
    nobody = maximum(0, *kinds.counts) == 0
    offered = [(count > 0).sound() for count in kinds.counts]
    offered[0] |= nobody.sound()
    made.labels = tuple(kinds.labels)
    place = dice.decide(made, number(0), number(len(offered) - 1), offered)
    cause = "choose() can be given a group with no members. Test it first, as in if foes[hp > 0]"
    return kinds.at(place.failing(nobody, cause).spoiled_by(nobody))


def _check_count(options: int) -> None:
    if options < 1:
        raise OddsmithError("a choice needs at least one option")
    if options > limits.OPTIONS:
        raise TooLargeError(f"a choice has at most {limits.OPTIONS:,} options")


def in_view(seen: Mapping[str, Any]) -> dict[str, Number | Word]:
    """Each named value, with a group or a pool as its counts."""
    found: dict[str, Number | Word] = {}
    for name, value in seen.items():
        if isinstance(value, Number | Word):
            found[name] = value
        elif isinstance(value, Member):
            found[name] = label_of(value)
        elif isinstance(value, Group):
            pairs = zip(value.pieces, value.counts, strict=True)
            found |= {f"{piece.label} in {name}": count for piece, count in pairs}
        elif isinstance(value, Pool):
            counts = value.counts_so_far().items()
            found |= {f"the number of {face}+ in {name}": count for face, count in counts}
        elif isinstance(value, Mapping):
            found |= in_view({f"{name}.{key}": each for key, each in value.items()})
    return found
