"""The errors that a user can cause, each worded for that user."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class OddsmithError(ValueError):
    """Bad input. The message names the cause and the place."""

    placed = False  # whether the message says where yet

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this in place of our own code, which is not where the slip is."""
        return [f"Oddsmith: {self}"]


class TooLargeError(OddsmithError):
    """The work asked for is past one of the stated limits."""


class TooManyStatesError(TooLargeError):
    """The exact answer is out of reach, but sampling is not."""


class EndlessError(OddsmithError):
    """A loop can fail to end."""


@contextmanager
def at(place: object, *, unless_placed: bool = False) -> Iterator[None]:
    """Say where an error inside the block happened."""
    try:
        yield
    except OddsmithError as error:
        if not (unless_placed and error.placed):
            error.args, error.placed = (f"{place}: {error}",), True
        raise


def plain_name(name: object) -> str:
    """A name without the differences that people do not mean: case, spaces and hyphens."""
    return "_".join(str(name).casefold().replace("-", " ").split())


def find(kind: str, name: object, known: Iterable[str]) -> str:
    """The known name that `name` spells, or an error that offers the nearest."""
    spellings = {plain_name(option): option for option in known}
    if (typed := plain_name(name)) in spellings:
        return spellings[typed]
    raise unknown(kind, name, spellings.values())


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that is one slip of the fingers away. `hit_1` and `hit_2` are no slip."""

    def stem(text: str) -> str:
        return re.sub(r"\d+|(?<=_)[a-z]$|^[a-z](?=_)", "", text)

    unlike = [option for option in known if stem(option) != stem(name)]
    for option in get_close_matches(name, unlike, cutoff=0.74):
        swapped = Counter(option) == Counter(name)
        shared = (Counter(option) & Counter(name)).total()
        if swapped or max(len(option), len(name)) - shared <= 1:
            return option
    return None


def nearest_names(name: object, known: Iterable[str]) -> list[str]:
    options, typed = list(known), plain_name(name)
    nearest = get_close_matches(typed, options, n=1, cutoff=0.7)
    nearest = nearest or [option for option in options if typed and typed in option][:3]
    return nearest or get_close_matches(typed, options, n=1, cutoff=0.55)


def unknown(kind: str, name: object, known: Iterable[str]) -> OddsmithError:
    if nearest := nearest_names(name, options := list(known)):
        hint = f"Did you mean {' or '.join(map(repr, nearest))}?"
    elif options:
        hint = f"Choose from: {', '.join(options[:20])}{', ...' * (len(options) > 20)}."
    else:
        hint = "There are none here."
    return OddsmithError(f"unknown {kind} {quoted(name)}. {hint}")


def quoted(value: object) -> str:
    """A user's value, short enough for a message and safe for a terminal."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
