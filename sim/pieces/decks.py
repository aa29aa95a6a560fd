"""Decks, which are a count for each kind of card, and dice whose faces are rows."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice.hands import Hand
from oddsmith.sim.dice.pools import Counted, Pool
from oddsmith.sim.dice.rolling import Dice, pool_size
from oddsmith.sim.errors import OddsmithError, TooLargeError, at
from oddsmith.sim.graph.compound import Compound
from oddsmith.sim.graph.held import Held
from oddsmith.sim.graph.number import Number, Value, clip, look_up, maximum, minimum, number, whole
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member, Piece
from oddsmith.sim.user_input import read_whole

COPIES = "copies"  # the column that repeats a row


def _copies(raw: Value, what: str) -> int:
    with at(what):
        return read_whole(number(raw).exactly("a roll cannot decide this number"), 0, limits.CARDS)


def _rows(group: Group, times: int = 1) -> dict[Any, int]:
    """How many there are of each row. Cards that were drawn are counted as they are."""
    found = {}
    for piece, count in zip(group.pieces, group.counts, strict=True):
        cell = None if group.cards else piece.cells.cell(piece.row, COPIES)
        if not isinstance(cell, Number | None):
            raise OddsmithError(f"{piece.cells.source}, row {piece.label}: copies is not a number")
        place = f"{piece.cells.source}, row {piece.label}, column copies"
        found[piece] = times * _copies(count, place) * _copies(1 if cell is None else cell, place)
    return _checked(found)


def _checked(copies: Mapping[Any, int]) -> dict[Any, int]:
    if (cards := sum(copies.values())) > limits.CARDS:
        raise TooLargeError(f"{cards:,} cards or faces are past the limit of {limits.CARDS:,}")
    if not cards:
        raise OddsmithError("a deck needs at least one card, and a die at least one face")
    return {card: count for card, count in copies.items() if count}


def _labels(cards: Sequence[Any]) -> list[str]:
    return [card.label if isinstance(card, Piece) else f"{float(card):g}" for card in cards]


@dataclass(frozen=True)
class SymbolDie:
    """A die whose faces are a catalogue's rows. A `copies` column repeats a face."""

    faces: Group

    def roll(self, name: str, count: Value | None = None) -> Any:
        """One face, or a group of `count` faces."""
        dice, copies = self.faces.dice, _rows(self.faces)
        pieces, weights = tuple(copies), list(map(number, copies.values()))
        what = f"the faces of {pieces[0].cells.source}"
        if count is None:
            return Member(pieces, dice.pick(name, what, weights, _labels(pieces)), dice, True)
        thrown = dice.deal(name, what, pool_size(count), weights, _labels(pieces), put_back=True)
        return Group(pieces, tuple(thrown), dice, cards=True)


@dataclass(frozen=True)
class _Pile:
    """It is known by its name, so a loop that is played anew finds the same one."""

    name: str
    copies: Mapping[Any, int] = field(compare=False)

    @cached_property
    def keys(self) -> list[Held]:
        cards = enumerate(zip(_labels(list(self.copies)), self.copies.values(), strict=True))
        deck = self.name.rpartition("the deck ")[2]
        return [
            Held(self, at, number(n), label=f"copies of {card} in {deck}")
            for at, (card, n) in cards
        ]


@dataclass(frozen=True, eq=False)
class Deck(Compound):
    """Shuffled cards, which are drawn without being put back."""

    piles: tuple[_Pile, ...]  # several, if a roll decides which deck this is
    place: Number
    dice: Dice
    noun = "a deck"

    @classmethod
    def of(cls, dice: Dice, name: str, cards: Group | Sequence[Value], copies: Value = 1) -> "Deck":
        """Of some numbers, or of a catalogue's rows, each repeated by its `copies` column."""
        times = _copies(copies, COPIES)
        if isinstance(cards, Group):
            kinds = _rows(cards, times)
        else:
            faces = sorted(number(x).exactly("a roll cannot decide a deck's cards") for x in cards)
            kinds = _checked({face: faces.count(face) * times for face in dict.fromkeys(faces)})
        deck = cls((_Pile(dice.unused(f"the deck {name}"), kinds),), number(0), dice)
        deck.shuffle()
        return deck

    def _on_the_pile(self, action: Callable[[_Pile], Any], first: int = 0) -> Any:
        act = partial(action, self.piles[first])
        if first == len(self.piles) - 1:
            return act()
        others = partial(self._on_the_pile, action, first + 1)
        return self.dice.branch(self.place == first, act, others)

    def _left(self, pile: _Pile) -> list[Number]:
        return [clip(self.dice.recorder.value_of(key), 0, key.start) for key in pile.keys]

    def count(self) -> Number:
        """How many cards are left."""
        return self._on_the_pile(lambda pile: sum(self._left(pile), number(0)))

    def shuffle(self, keep: Any = None) -> None:
        """Put every card back, but for a hand that is kept."""

        def refill(pile: _Pile) -> None:
            pairs = zip(pile.keys, pile.copies, strict=True)
            self.dice.recorder.hold(
                {x: maximum(x.start - _held(keep, card), 0) for x, card in pairs}
            )

        self._on_the_pile(refill)

    def draw(self, name: str = "Card", count: Value | None = None) -> Any:
        """One card: a number or a row. With a count, a pool of numbers or a group of rows."""
        if count is None:
            return self._on_the_pile(partial(self._one, name))
        wanted = whole(count, "the number of cards", 0, limits.CARDS)
        return self._on_the_pile(partial(self._several, name, wanted))

    def _one(self, name: str, pile: _Pile) -> Number | Member:
        cards, left = list(pile.copies), self._left(pile)
        place = self.dice.pick(name, _in_words(left), left, _labels(cards))
        self._take(pile, left, [place == at for at in range(len(cards))], number(1))
        if isinstance(cards[0], Piece):
            return Member(cards, place, self.dice, is_card=True)
        return look_up(cards, place)

    def _several(self, name: str, wanted: Number, pile: _Pile) -> Any:
        cards, left = list(pile.copies), self._left(pile)
        count = minimum(wanted, sum(left, number(0))).sound()
        drawn = self.dice.deal(name, _in_words(left), count, left, _labels(cards))
        drawn = [
            minimum(each, most) for each, most in zip(drawn, pile.copies.values(), strict=True)
        ]
        self._take(pile, left, drawn, wanted)
        if isinstance(cards[0], Piece):
            return Group(tuple(cards), tuple(drawn), self.dice, cards=True)
        if any(card.denominator != 1 for card in cards):
            raise OddsmithError("cards that are fractions can be drawn only one at a time")
        return Counted.of(zip(map(int, cards), drawn, strict=True), count)

    def _take(self, pile: _Pile, left: list[Number], drawn: list[Number], wanted: Number) -> None:
        after = [have - gone for have, gone in zip(left, drawn, strict=True)]
        cause = "the deck can run out of cards. Test count(deck) first, or shuffle it"
        after[0] = after[0].failing(wanted > sum(left, number(0)), cause).spoiled_by(wanted)
        self.dice.recorder.hold(dict(zip(pile.keys, after, strict=True)))

    def __str__(self) -> str:
        return " or ".join(f"{sum(pile.copies.values())} cards" for pile in self.piles)

    @property
    def parts(self) -> Sequence[Number]:
        return [self.place]

    @property
    def shape(self) -> Hashable:
        return self.piles

    def rebuilt(self, parts: Sequence[Number]) -> Self:
        return replace(self, place=parts[0])

    def alike(self, other: Self) -> tuple[Self, Self]:
        piles = tuple(dict.fromkeys(self.piles + other.piles))
        theirs = look_up(np.array([piles.index(pile) for pile in other.piles]), other.place)
        return replace(self, piles=piles), replace(self, piles=piles, place=theirs)

    def as_number(self) -> Number:
        raise OddsmithError("this is a deck. Write draw(deck) for a card, or count(deck)")


def _held(hand: Any, card: Any) -> Value:
    """How many of a card are in a hand."""
    if hand is None:
        return 0
    if isinstance(hand, Group | Member) != isinstance(card, Piece):
        raise OddsmithError("keep= takes a hand that was drawn from this deck")
    if isinstance(hand, Group | Member):
        group = Group.of(hand)
        return dict(zip(group.pieces, group.counts, strict=True)).get(card, 0)
    if isinstance(hand, Pool | Hand):
        return hand.count("", at_least=card, at_most=card)
    return number(hand) == card


def _in_words(left: Sequence[Number]) -> str:
    cards = sum(left, number(0))
    return f"{cards} cards" if cards.fixed else "the cards left"
