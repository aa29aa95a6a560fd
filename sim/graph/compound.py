"""Values that are made of numbers, such as a word, so that blocks can pass them along."""

import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from oddsmith.sim.errors import OddsmithError, plain_name
from oddsmith.sim.graph.nodes import Block
from oddsmith.sim.graph.number import Number, Value, look_up, number, where


class Compound(ABC):
    noun = "a value"

    @property
    @abstractmethod
    def parts(self) -> Sequence[Number]: ...

    @property
    @abstractmethod
    def shape(self) -> Hashable:
        """Two of one shape have parts that mean the same."""

    @abstractmethod
    def rebuilt(self, parts: Sequence[Number]) -> Self: ...

    def alike(self, other: Self) -> tuple[Self, Self]:
        """Both, in one shape."""
        if self.shape != other.shape:
            raise OddsmithError(f"this holds {self.noun} of one kind here, and of another there")
        return self, other

    def adopted(self, other: "Compound") -> "Compound":
        """The other as a value of this kind, if it can be one."""
        return other

    def as_number(self) -> Number:
        raise OddsmithError(f"this is {self.noun} in one case, and something else in another")

    def before_leaving(self, block: Block) -> None:  # noqa: B027
        """Make any rolls that were put off, if they belong in this block."""

    def leaving(self, left: Callable[[Number], Number], block: Block) -> Self:
        """The same value once a branch is over."""
        parts = self.parts
        after = [left(part) for part in parts]
        return self if all(map(operator.is_, parts, after)) else self.rebuilt(after)


@dataclass(frozen=True, eq=False)
class Word(Compound):
    """One of some words, which a roll may decide."""

    words: tuple[str, ...]
    place: Number
    noun = "a word"

    @classmethod
    def of(cls, value: "Word | str") -> "Word":
        return value if isinstance(value, Word) else cls((str(value),), number(0))

    @property
    def parts(self) -> Sequence[Number]:
        return [self.place]

    @property
    def shape(self) -> Hashable:
        return self.words

    def rebuilt(self, parts: Sequence[Number]) -> Self:
        return replace(self, place=parts[0])

    def alike(self, other: Self) -> tuple[Self, Self]:
        spellings = {plain_name(word): word for word in self.words}
        for word in other.words:
            spellings.setdefault(plain_name(word), word)
        place_of = {spelling: place for place, spelling in enumerate(spellings)}
        places = [place_of[plain_name(word)] for word in other.words]
        words, place = tuple(spellings.values()), look_up(np.array(places), other.place)
        return replace(self, words=words), replace(self, words=words, place=place)

    def __eq__(self, other: object) -> Number:  # type: ignore[override]
        if not isinstance(other, Word | str):
            raise OddsmithError("a word can be compared only with a word")
        ours, theirs = self.alike(Word.of(other))
        return ours.place == theirs.place

    def __ne__(self, other: object) -> Number:  # type: ignore[override]
        return ~(self == other)

    def has(self, word: "Word | str") -> Number:
        """Whether it lists a word, as a cell that says `heavy, keen` does."""
        lists, word = list(map(words_in, self.words)), Word.of(word)
        listed = [np.array([plain_name(x) in each for each in lists], int) for x in word.words]
        return look_up([look_up(each, self.place) for each in listed], word.place)

    def __contains__(self, word: str) -> bool:
        return bool(self.has(word))

    def __str__(self) -> str:
        return self.words[self.place] if self.place.fixed else " or ".join(self.words)

    def as_number(self) -> Number:
        raise OddsmithError(f"this is a word, such as '{self.words[0]}', where a number is needed")


def words_in(cell: str) -> list[str]:
    return [plain_name(each) for each in re.split("[,;]", cell) if each.strip()]


def _is_number(value: Any) -> bool:
    return isinstance(value, Number | int | float | Fraction | np.generic)


def mapped(change: Callable[[Number], Number], value: Any) -> Any:
    """The same value, with a change to each number in it."""
    if isinstance(value, Compound | str):
        value = Word.of(value) if isinstance(value, str) else value
        return value.rebuilt([change(part) for part in value.parts])
    if isinstance(value, Mapping):
        return {key: mapped(change, each) for key, each in value.items()}
    if type(value) is tuple:
        return tuple(mapped(change, each) for each in value)
    return change(number(value)) if _is_number(value) else value


def numbers_in(value: Any) -> list[Number]:
    found: list[Number] = []

    def note(part: Number) -> Number:
        found.append(part)
        return part

    mapped(note, value)
    return found


def paired(join: Callable[[Number, Number], Number], one: Any, other: Any) -> Any:
    """One value from two. A key that only one of two mappings has keeps its value."""
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        both = {key: paired(join, one[key], other[key]) for key in one if key in other}
        return {**one, **other, **both}
    if type(one) is tuple and type(other) is tuple and len(one) == len(other):
        return tuple(paired(join, *pair) for pair in zip(one, other, strict=True))
    one, other = (Word.of(x) if isinstance(x, str) else x for x in (one, other))
    if isinstance(one, Compound) and isinstance(other, Compound):
        one, other = other.adopted(one), one.adopted(other)
    if isinstance(one, Compound) and isinstance(other, Compound) and one.noun == other.noun:
        one, other = one.alike(other)
        return one.rebuilt([join(*pair) for pair in zip(one.parts, other.parts, strict=True)])
    one, other = (x.as_number() if isinstance(x, Compound) else x for x in (one, other))
    if _is_number(one) and _is_number(other):
        return join(number(one), number(other))
    if _is_number(one) or _is_number(other) or (one is not other and one != other):
        raise OddsmithError("a roll can choose only between numbers, words, or two of one kind")
    return one


def one_of(place: Number, values: Sequence[Any]) -> Any:
    """`values[place]`, trial by trial, for values of any one kind."""
    if isinstance(place.top, int):
        return mapped(lambda part: part.spoiled_by(place), values[place.top])
    if all(map(_is_number, values)):
        return look_up(values, place)
    found = values[0]
    for position, value in enumerate(values[1:], 1):
        found = either(place == position, value, found)
    return found


def shape_of(value: Any) -> Hashable:
    if isinstance(value, Mapping):
        return tuple(map(shape_of, value.values()))
    if type(value) is tuple:
        return tuple(map(shape_of, value))
    return value.shape if isinstance(value, Compound) else None


def either(test: Value, yes: Any, no: Any) -> Any:
    """`yes if test else no`, trial by trial, for numbers or for words.

    A fault on the side not taken is no fault.
    """
    return paired(lambda a, b: a if a is b else where(test, a, b), yes, no)
