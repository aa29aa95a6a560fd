"""One row of a catalogue, in play: a weapon, a card, or whichever goblin the dice have picked."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, Self

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.dice import odds
from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.odds import Odds
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.dice.tables import RollKind
from oddsmith.sim.errors import OddsmithError, TooLargeError, plain_name, quoted, unknown
from oddsmith.sim.graph.compound import Compound, Word, either, mapped, one_of
from oddsmith.sim.graph.held import Held
from oddsmith.sim.graph.nodes import Block
from oddsmith.sim.graph.number import Number, look_up, number

NAME = "name"  # a column that every row has

_MOST_TOLD = 8  # kinds of dice, in the words for one roll
_NO, _YES = number(False), number(True)


class Cells(Protocol):
    """A catalogue, with the knobs that are in force."""

    @property
    def source(self) -> str: ...

    @property
    def columns(self) -> Mapping[str, object]: ...

    def row_named(self, name: object) -> str | None: ...

    def cell(self, row: str, column: str) -> Number | Die | Word | None: ...


@dataclass(frozen=True, eq=False)
class Piece:
    """One copy of a row. What play sets on it lasts as long as the block that is its home."""

    label: str
    row: str
    cells: Cells
    home: Block
    is_the_row: bool = False  # it comes from the catalogue's own name, and not from an input

    def keys(self, column: str) -> tuple[Held, Held]:
        """Those of the value, and of whether there is one. Dice are none until play sets one."""
        start = self.cells.cell(self.row, column)
        start = None if isinstance(start, Die) else start
        known = _NO if start is None else _YES
        return Held(self, column, start, self.home), Held(self, (column, "set"), known, self.home)


class Member(Compound):
    """A row in play. Its columns are its attributes, and a rule may assign to them."""

    noun = "a member"
    _pieces: tuple[Piece, ...]
    _place: Number
    _dice: Dice
    _is_card: bool

    def __init__(
        self, pieces: Sequence[Piece], place: Number, dice: Dice, is_card: bool = False
    ) -> None:
        if isinstance(place.top, int):
            pieces, place = [pieces[place.top]], Number(0, 1, place.faults)
        vars(self).update(_pieces=tuple(pieces), _place=place, _dice=dice, _is_card=is_card)

    def __getattr__(self, column: str) -> Any:
        if column.startswith("_"):
            raise AttributeError(column)
        return read(self, column, self._dice, f"{self}: {column}" if self._place.fixed else column)

    def __setattr__(self, column: str, value: Any) -> None:
        write(self, column, lambda _: value)

    def __eq__(self, other: object) -> Number:  # type: ignore[override]
        if isinstance(other, Word | str):
            word = Word.of(other)
            return row_of(self) == _word_at([_row(self, each) for each in word.words], word.place)
        if not isinstance(other, Member):
            raise OddsmithError("a member can be compared only with a member, or with a row's name")
        ours, theirs = self.alike(other)
        return ours._place == theirs._place

    def __ne__(self, other: object) -> Number:  # type: ignore[override]
        return ~(self == other)

    def __str__(self) -> str:
        labels = [piece.label for piece in self._pieces]
        return labels[int(self._place)] if self._place.fixed else " or ".join(labels)

    @property
    def parts(self) -> Sequence[Number]:
        return [self._place]

    @property
    def shape(self) -> Hashable:
        return self._pieces

    def rebuilt(self, parts: Sequence[Number]) -> Self:
        return self._among(self._pieces, parts[0])

    def _among(self, pieces: tuple[Piece, ...], place: Number) -> Self:
        """Unlike a new member, it keeps every piece: a loop counts on its shape."""
        member = object.__new__(type(self))
        vars(member).update(vars(self), _pieces=pieces, _place=place)
        return member

    def alike(self, other: Self) -> tuple[Self, Self]:
        place_of = {x: at for at, x in enumerate(dict.fromkeys(self._pieces + other._pieces))}
        theirs = look_up(np.array([place_of[piece] for piece in other._pieces]), other._place)
        return self._among(tuple(place_of), self._place), self._among(tuple(place_of), theirs)

    def as_number(self) -> Number:
        piece = self._pieces[0]
        raise OddsmithError(
            f"this is a whole row, such as {piece.label}. Name one of its columns, as in "
            f".{list(piece.cells.columns)[-1]}"
        )


# These are not methods, so that a column can have any name.


def candidates(member: Member) -> list[tuple[Piece, Number]]:
    """Each piece that it could be, and whether it is."""
    return [(piece, member._place == at) for at, piece in enumerate(member._pieces)]


def row_of(member: Member) -> Word:
    return _word_at([piece.row for piece in member._pieces], member._place)


def label_of(member: Member) -> Word:
    return Word(tuple(piece.label for piece in member._pieces), member._place)


def _row(member: Member, name: str) -> str:
    catalogues = dict.fromkeys(piece.cells for piece in member._pieces)
    for cells in catalogues:
        if row := cells.row_named(name):
            return row
    sources = " or ".join(cells.source for cells in catalogues)
    raise OddsmithError(f"there is no row {quoted(name)} in {sources}")


def _word_at(words: Sequence[str], place: Number) -> Word:
    spellings = {plain_name(word): word for word in words}
    place_of = {spelling: at for at, spelling in enumerate(spellings)}
    places = np.array([place_of[plain_name(word)] for word in words])
    return Word(tuple(spellings.values()), look_up(places, place))


def has_column(member: Member, column: str) -> bool:
    """Whether any piece that it could be has this column, or has been given it."""
    held = member._dice.recorder.held
    pieces = member._pieces
    return any(column in x.cells.columns or Held(x, column) in held for x in pieces)


def dice_in(member: Member, column: str) -> list[tuple[Die | None, Number]]:
    """Each roll that reading a column could make, and whether it does. None stands for no roll."""
    rolls: dict[Die | None, Number] = {}
    plain = False
    for piece, chosen in candidates(member):
        known = member._dice.recorder.value_of(piece.keys(column)[1])
        if isinstance(die := piece.cells.cell(piece.row, column), Die):
            rolls[die] = rolls.get(die, _NO) | (chosen & ~known)
        plain |= not isinstance(die, Die) or not known.fixed or bool(known)
    return [*rolls.items(), *[(None, _YES)] * (plain and bool(rolls))]


def read(member: Member, column: str, dice: Dice, name: str) -> Any:
    """A member's value. Dice are rolled anew, under this name."""
    pieces, place, recorder = member._pieces, member._place, member._dice.recorder
    if not has_column(member, column):
        raise _no_column(pieces[0], column)
    keys = [piece.keys(column) for piece in pieces]
    values = [recorder.value_of(key) for key, _ in keys]
    known = [recorder.value_of(key) for _, key in keys]
    cells = [piece.cells.cell(piece.row, column) for piece in pieces]
    found = _chosen(place, values)
    if any(isinstance(cell, Die) for cell in cells):
        rolls = [_YES if isinstance(cell, Die) else _NO for cell in cells]
        rolling = one_of(place, rolls) & ~one_of(place, known)
        stays = _NO if found is None else found
        found = dice.branch(rolling, lambda: _rolled(cells, place, dice, name), stays)
        known = [_YES if rolled is _YES else x for rolled, x in zip(rolls, known, strict=True)]
    lacking = [x for x, there in zip(pieces, known, strict=True) if not (there.fixed and there)]
    if not lacking:
        return found
    cause = (
        f"{column} is read before it is set, and {lacking[0].cells.source} has no such column for "
        f"{lacking[0].label}. Add the column, or give each member a first value"
    )
    return mapped(lambda part: part.failing(~one_of(place, known), cause), found)


def _no_column(piece: Piece, column: str) -> OddsmithError:
    problem = unknown("column", column, piece.cells.columns)
    return OddsmithError(f"{piece.cells.source}, row {piece.label}: {problem}")


def _chosen(place: Number, values: Sequence[Any]) -> Any:
    """A piece with no value borrows its neighbour's, which costs nothing to pick."""
    last = next((value for value in values if value is not None), None)
    filled = [last := last if value is None else value for value in values]
    if all(isinstance(value, Word) and value.place.fixed for value in filled):
        return _word_at(list(map(str, filled)), place)
    return None if last is None else one_of(place, filled)


def _rolled(cells: Sequence[Any], place: Number, dice: Dice, name: str) -> Number:
    """One roll, whose odds have a row for each member."""
    first = next(cell for cell in cells if isinstance(cell, Die))
    rolls = tuple(cell if isinstance(cell, Die) else first for cell in cells)
    kinds = tuple(dict.fromkeys(rolls))
    if isinstance(place.top, int) or len(kinds) == 1:
        return dice.roll(name, 1, rolls[place.top] if isinstance(place.top, int) else first)
    if len(rolls) > limits.MEMBERS:
        row_for = {die: at for at, die in enumerate(kinds)}
        place, rolls = look_up(np.array([row_for[die] for die in rolls]), place), kinds
    words = " or ".join(die.name for die in kinds[:_MOST_TOLD])
    words += " and others" * (len(kinds) > _MOST_TOLD)
    row = look_up(np.arange(len(rolls)), place)
    return dice.of_kind(name, words, RollKind(_one_of_the_dice, (rolls,)), row)


def _one_of_the_dice(dice: tuple[Die, ...], which: int) -> Odds:
    return odds.single(dice[which])


def write(member: Member, column: str, change: Callable[[Callable[[], Any]], Any]) -> None:
    """Set a member's value to what `change` makes of it. It is handed a way to read the old one."""
    if member._is_card:
        raise OddsmithError("a card cannot be changed, since its copies are all alike")
    if len(member._pieces) > limits.MEMBERS:
        raise TooLargeError(f"play can change one of at most {limits.MEMBERS} members")
    recorder, changes = member._dice.recorder, {}
    for piece, chosen in candidates(member):
        key, known = piece.keys(column)
        new = change(partial(_before_the_change, piece, column, member._dice))
        old = recorder.value_of(key)
        blank = mapped(lambda part: part.sound(), new) if old is None else old
        changes[key] = either(chosen, new, blank)
        if not ((was := recorder.value_of(known)).fixed and was):
            changes[known] = was | chosen
    recorder.hold(changes)


def as_it_stands(member: Member, column: str) -> tuple[str, Any]:
    """A value that has just been set, and what to call it."""
    keys = [piece.keys(column)[0] for piece in member._pieces]
    value = _chosen(member._place, list(map(member._dice.recorder.value_of, keys)))
    return f"{member}'s {column}" if member._place.fixed else column, value


def _before_the_change(piece: Piece, column: str, dice: Dice) -> Any:
    key, known = piece.keys(column)
    cause = (
        f"{column} is changed before it is set, and {piece.cells.source} has no such column for "
        f"{piece.label}. Add the column, or give each member a first value"
    )
    if isinstance(piece.cells.cell(piece.row, column), Die):
        cause = (
            f"{piece.label}'s {column} is dice, which are rolled anew at each reading. To roll "
            f"them once, first write x.{column} = x.{column}. For a bonus, use another column"
        )
    value, unset = dice.recorder.value_of(key), ~dice.recorder.value_of(known)
    return mapped(lambda part: part.failing(unset, cause), 0 if value is None else value)
