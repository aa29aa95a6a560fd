"""Some members of a fixed cast, or some cards: how many there are of each, and in what order."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from itertools import accumulate, combinations
from types import SimpleNamespace
from typing import Any, Self, TypeAlias

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.hands import Hand, joined
from oddsmith.sim.dice.pools import Counted, Pool
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, TooLargeError, plain_name
from oddsmith.sim.graph.blocks import State
from oddsmith.sim.graph.compound import Compound, Word, one_of
from oddsmith.sim.graph.number import Number, Value, clip, maximum, number, where
from oddsmith.sim.pieces.any_order import Kinds, in_any_order
from oddsmith.sim.pieces.members import Member, Piece, candidates, has_column, read

Measure: TypeAlias = Callable[[Member], Value]

_WRITTEN_OUT = 24  # members, up to which each gets its own copy of a turn
_ONLY_ONE = (
    "a catalogue's row is one member, and it can be in this group already. For reinforcements, "
    "make a second group input, and add its members as they arrive"
)


@dataclass(frozen=True, eq=False)
class Group(Compound):
    """Members, such as a party, or cards, such as a hand. They join with + and part with -."""

    pieces: tuple[Piece, ...]
    counts: tuple[Number, ...]  # a member is there or not, and a card any number of times
    dice: Dice
    cards: bool = False
    keys: tuple[Number, ...] = ()  # they come lowest first, and else in the order of the pieces
    noun = "a group"

    @classmethod
    def of(cls, value: "Group | Member") -> "Group":
        if isinstance(value, Group):
            return value
        pieces, counts = zip(*candidates(value), strict=True)
        return cls(pieces, counts, value._dice, value._is_card)

    def _member(self, place: Value) -> Member:
        return Member(self.pieces, number(place), self.dice, self.cards)

    def __iter__(self) -> Iterator[Member]:
        """The members one by one, where no roll decides who they are or their order."""
        for place in sorted(range(len(self.pieces)), key=lambda at: self._key(at).exactly()):
            yield from [self._member(place)] * int(self.counts[place])

    def _key(self, place: int) -> Number:
        return self.keys[place] if self.keys else number(0)

    def count(self) -> Number:
        """How many members there are."""
        return sum(self.counts, number(0))

    def any(self) -> Number:
        """Whether there are any."""
        return maximum(0, *self.counts) > 0

    def __bool__(self) -> bool:
        return bool(self.any())

    def has(self, member: Member) -> Number:
        """Whether the member is among them."""
        counts = dict(zip(self.pieces, self.counts, strict=True))
        return one_of(member._place, [counts.get(piece, 0) for piece in member._pieces]) > 0

    def _measured(self, measure: Measure) -> list[Number]:
        """For each piece. It is 0 for one that is surely absent, and sound for any absent one."""
        found, rolls = [], self.dice.rolls_made
        for place, count in enumerate(self.counts):
            if count.fixed and not count:
                found.append(number(0))
                continue
            with self.dice.during("", when=count.sound()):
                value = number(measure(self._member(place)))
            found.append(where(count, value, value.sound()) if value.faults else value)
        if self.cards and self.dice.rolls_made != rolls:
            raise OddsmithError(
                "cards cannot be picked or sorted by a roll. Use for to roll for each"
            )
        return found

    def where(self, test: Measure) -> "Group":
        """Those that pass a test, as in `foes.where(lambda foe: foe.hp > 0)`."""
        pairs = zip(self.counts, self._measured(test), strict=True)
        counts = tuple(count * (passes != 0) for count, passes in pairs)
        return replace(self, counts=counts)._thinned()

    def _thinned(self) -> "Group":
        """Without the pieces that are surely absent, but for one to take its columns from."""
        kept = [at for at, count in enumerate(self.counts) if not count.fixed or count]
        return self._only(kept or list(range(len(self.pieces)))[:1])

    def _only(self, places: Sequence[int]) -> "Group":
        pieces, counts = (tuple(part[at] for at in places) for part in (self.pieces, self.counts))
        keys = self.keys and tuple(self.keys[at] for at in places)
        return replace(self, pieces=pieces, counts=counts, keys=keys)  # type: ignore[arg-type]

    def sorted(self, by: Measure) -> "Group":
        """Lowest first, with ties kept in order."""
        keys = self._measured(by)
        if self.keys:
            return replace(self, keys=tuple(self._starts(keys, self._starts(), [1] * len(keys))))
        if self.cards or not all(key.fixed for key in keys):
            return replace(self, keys=tuple(keys))
        return self._only(sorted(range(len(keys)), key=lambda place: keys[place].exactly()))

    def _starts(
        self, keys: Sequence[Number] = (), ties: Sequence[Number] = (), counts: Sequence[Value] = ()
    ) -> list[Number]:
        """How many members come before each piece."""
        keys, counts = keys or self.keys, counts or self.counts
        if not keys:
            return list(accumulate(map(number, counts), initial=number(0)))[:-1]
        if len(keys) > limits.MEMBERS:
            raise TooLargeError(f"a roll can put at most {limits.MEMBERS} members in order")
        starts = [number(0)] * len(keys)
        for early, late in combinations(range(len(keys)), 2):
            overtakes = keys[late] < keys[early]
            if ties:
                overtakes |= (keys[late] == keys[early]) & (ties[late] < ties[early])
            starts[early] += overtakes * counts[late]
            starts[late] += ~overtakes * counts[early]
        return starts

    def first(self, by: Measure | None = None) -> Member:
        """The first member, or the lowest by some measure, with ties to the earlier."""
        if by is None and self._unordered:
            raise OddsmithError(
                "a hand has no order, so none of it is first. Draw that card by itself, or write "
                "random(hand) or first(hand, by=rank)"
            )
        group = self._someone("first()") if by is None else self._someone("first()").sorted(by)
        place, best, found = number(0), group._key(0), group.counts[0] > 0
        for at in range(1, len(group.pieces)):
            there = group.counts[at] > 0
            better = there & (~found | (group._key(at) < best))
            place, best = where(better, at, place), where(better, group._key(at), best)
            found |= there
        return group._member(place.failing(~self.any(), _empty("first()")))

    def random(self, name: str = "Pick") -> Member:
        """Any member, evenly."""
        group = self._someone("random()")
        labels = [piece.label for piece in group.pieces]
        weights = [count.sound() for count in group.counts]
        what = str(group) if len(labels) <= _WRITTEN_OUT else f"{len(labels):,} rows"
        place = self.dice.pick(name, what, weights, labels).spoiled_by(self.count())
        return group._member(place.failing(~self.any(), _empty("random()")))

    @property
    def kinds(self) -> Kinds:
        return Kinds(self.counts, [piece.label for piece in self.pieces], self._member)

    @property
    def _unordered(self) -> bool:
        return self.cards and not self.keys and len(self.pieces) > 1

    def _someone(self, asker: str) -> "Group":
        if not self.pieces:
            raise OddsmithError(_empty(asker))
        return self._thinned()

    def values(self, column: str, name: str = "") -> Pool | Hand:
        """A column as a pool, with a die for each member: `hand.values("rank").matches()`."""
        name = name or column
        if self.pieces and not self.has_column(column):
            read(self._member(0), column, self.dice, name)
        if self.cards:
            return self._cards(column, name)
        found = self._measured(lambda member: _number(read(member, column, self.dice, name)))
        return Hand(found, self.counts)

    def has_column(self, column: str) -> bool:
        return any(has_column(self._member(at), column) for at in range(len(self.pieces)))

    def named(self, name: str) -> Member | None:
        """The member with this name, as `explain` tells it, or the only copy of this row."""
        for names in ([plain_name(x.label) for x in self.pieces], [x.row for x in self.pieces]):
            if names.count(name) == 1:
                return self._member(names.index(name))
        return None

    def matches(self, column: str) -> Number:
        """The most members that have the same words in a column, as the cards of a flush do."""
        alike: dict[str, Number] = {}
        for piece, count in zip(self.pieces, self.counts, strict=True):
            word = plain_name(piece.cells.cell(piece.row, column))
            alike[word] = alike.get(word, number(0)) + count
        return maximum(0, *alike.values())

    def _cards(self, column: str, name: str) -> Pool | Hand:
        """A face that lacks the column, as on one of several kinds of dice, shows 0."""
        pools: list[Pool | Hand] = []
        faces: list[tuple[Fraction, Number]] = []
        for piece, count in zip(self.pieces, self.counts, strict=True):
            cell = piece.cells.cell(piece.row, column)
            if isinstance(cell, Die):
                pools.append(self.dice.pool(name, count, cell))
            else:
                faces.append((_number(number(0) if cell is None else cell).exactly(), count))
        if all(face.denominator == 1 for face, _ in faces):
            plain = Counted.of((int(face), count) for face, count in faces)
            return reduce(joined, [plain, *pools])
        for face, count in faces:
            dice = Hand.of(Counted.of([(1, count)])).parts[1::2]
            pools.append(Hand([number(face)] * len(dice), dice))
        return reduce(joined, pools)

    def each(self, name: str, turn: Callable[[Member, Any], object], /, **start: Any) -> Any:
        """Call `turn(member, state)` for each in order. The state is as in `Dice.loop`."""

        def play(values: State, member: Member) -> State:
            turn(member, state := SimpleNamespace(**values))
            return {key: vars(state)[key] for key in values}

        return SimpleNamespace(**self.in_turn(name, start, lambda _: number(True), play))

    def in_turn(
        self,
        name: str,
        state: State,
        going: Callable[[State], Number],
        turn: Callable[[State, Member], State],
        place: str = "",
    ) -> State:
        """The loop behind `each` and `for`. Who takes part, and in what order, is settled first."""
        group, dice = self._thinned(), self.dice
        if group._unordered:
            return in_any_order(dice, name, group.kinds, state, going, turn, place)
        if (turns := group._fixed_turns()) is not None:
            for member, there in turns:
                with dice.during(str(member)):
                    playing = there & going(state)
                    state = dice.branch(playing, partial(turn, dict(state), member), state)
            return state
        starts = group._starts()

        def play(now: State, behind: Number) -> State:
            at = number(0)
            for each, (start, count) in enumerate(zip(starts, group.counts, strict=True)):
                at = where((start <= behind) & (behind < start + count), each, at)
            return turn(now, group._member(at))

        return dice.repeat(name, state, lambda now, _: going(now), play, group.count(), place)[0]

    def _fixed_turns(self) -> list[tuple[Member, Number]] | None:
        """Each turn and whether it is taken, if no roll decides their order and they are few."""
        if not all(key.fixed for key in self.keys):
            return None
        if all(count.fixed for count in self.counts):
            few = self.count() <= _WRITTEN_OUT or self.dice.tells_a_story
            return [(member, number(True)) for member in self] if few else None
        if self.cards or len(self.pieces) > _WRITTEN_OUT:
            return None
        order = sorted(range(len(self.pieces)), key=lambda at: self._key(at).exactly())
        return [(self._member(at), self.counts[at]) for at in order]

    def __add__(self, other: "Group | Member") -> "Group":
        ours, theirs = self.alike(Group.of(other))
        pairs = list(zip(ours.counts, theirs.counts, strict=True))
        counts = tuple(a + b if ours.cards else a | b for a, b in pairs)
        if isinstance(other, Member) and not ours.cards and other._pieces[0].is_the_row:
            counts = (counts[0].failing(self.has(other), _ONLY_ONE), *counts[1:])
        shared = set(self.pieces) & set(Group.of(other).pieces)
        if not (ours.keys or (shared and not ours.cards)):
            return replace(ours, counts=counts)
        places = zip(ours.counts, ours._starts(), theirs._starts(), strict=True)
        keys = tuple(where(there, early, ours.count() + late) for there, early, late in places)
        return replace(ours, counts=counts, keys=keys)

    def __sub__(self, other: "Group | Member") -> "Group":
        gone = Group.of(other)
        taken = dict(zip(gone.pieces, gone.counts, strict=True))
        pairs = zip(self.pieces, self.counts, strict=True)
        return replace(self, counts=tuple(maximum(n - taken.get(x, 0), 0) for x, n in pairs))

    def __str__(self) -> str:
        if all(part.fixed for part in self.parts):
            return ", ".join(map(str, self)) or "none"
        return ", ".join(piece.label for piece in self.pieces)

    @property
    def parts(self) -> Sequence[Number]:
        return [*self.counts, *self.keys]

    @property
    def shape(self) -> Hashable:
        return self.pieces, bool(self.keys)

    def rebuilt(self, parts: Sequence[Number]) -> Self:
        counts, keys = parts[: len(self.pieces)], parts[len(self.pieces) :]
        # A loop hides their bounds.
        most = limits.CARDS if self.cards else 1
        counts = [clip(count, 0, most) if count.open else count for count in counts]
        return replace(self, counts=tuple(counts), keys=tuple(keys))

    def alike(self, other: Self) -> tuple[Self, Self]:
        pieces = tuple(dict.fromkeys(self.pieces + other.pieces))
        theirs = set(other.pieces)
        in_order = [piece for piece in pieces if piece in theirs] == list(other.pieces)
        cards = self.cards or other.cards
        keyed = bool(self.keys or other.keys) or not (in_order or cards)

        def spread(group: Self) -> Self:
            keys = group.keys or tuple(map(number, range(len(group.pieces))))
            known = dict(zip(group.pieces, zip(group.counts, keys, strict=True), strict=True))
            pairs = [known.get(piece, (number(0), number(0))) for piece in pieces]
            counts, keys = tuple(x for x, _ in pairs), tuple(x for _, x in pairs)
            return replace(group, pieces=pieces, counts=counts, cards=cards, keys=keys * keyed)

        ours, others = spread(self), spread(other)
        if other.keys and not in_order:  # its ties would fall in the new order of the pieces
            ranks = other._starts(counts=[1] * len(other.pieces))
            others = spread(replace(other, keys=tuple(ranks)))
        return ours, others

    def adopted(self, other: Compound) -> Compound:
        return Group.of(other) if isinstance(other, Member) else other

    def as_number(self) -> Number:
        raise OddsmithError(
            "this is a group. For its size write count(group), or else sum a column"
        )


def _empty(asker: str) -> str:
    return f"{asker} can be asked of a group with no members. Test it first, as in if foes[hp > 0]"


def _number(value: Number | Word) -> Number:
    if isinstance(value, Word):
        raise OddsmithError(
            f"this column holds words, such as '{value.words[0]}'. To count those that have one, "
            f"write count(group['{value.words[0]}' in column])"
        )
    return value
