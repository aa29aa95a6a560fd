"""Settings: the knobs that a designer owns and the inputs that describe a situation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, overload

from oddsmith.sim import limits
from oddsmith.sim.dice.die import Die
from oddsmith.sim.errors import (
    OddsmithError,
    TooLargeError,
    at,
    find,
    near_miss,
    plain_name,
    quoted,
    unknown,
)
from oddsmith.sim.graph.number import Number, Value, ceil, floor, nearest, number
from oddsmith.sim.language.formula import Formula, parse
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.values import as_number
from oddsmith.sim.language.vocabulary import NONE, Vocabulary
from oddsmith.sim.user_input import (
    fill_braces,
    read_number,
    read_range,
    read_whole,
    show,
    spelled_out,
    split,
    steps_between,
)

if TYPE_CHECKING:
    from oddsmith.sim.model.catalogue import Catalogue

T = TypeVar("T")
S = TypeVar("S", bound="Setting[Any]")

_WIDEST = 1_000_000  # the range of a number that declares none
_USUAL_STEPS = 6  # either side of such a number's default

# An input is given and a pick is the player's. The rest are knobs: a reading settles an unclear
# sentence, an assumption stands in for an unconfirmed base-game rule, an entry is one cell of a
# catalogue, and a step is one formula of a designer's own scenario.
Role = Literal["input", "pick", "knob", "reading", "assumption", "entry", "step"]


@dataclass(frozen=True)
class Setting(Generic[T]):
    """One declared setting. Inside a rule, its attribute is a value of type `T`."""

    label: str
    default: Any
    _: KW_ONLY
    role: Role = "input"
    better: int = 0  # 1 if more describes a stronger character, -1 if less does
    cases: Sequence[Any] = ()  # a few values that stand for the situations met in play
    cell: str = ""  # for an entry with a name of its own: its name as a catalogue's cell

    def __post_init__(self) -> None:
        with at(f"the default of {self.label!r}"):
            object.__setattr__(self, "default", self.read(self.default))

    @overload
    def __get__(self, sheet: None, owner: type) -> Self: ...
    @overload
    def __get__(self, sheet: "Settings", owner: type) -> T: ...
    def __get__(self, sheet: object, owner: type) -> Any:
        return self  # a filled-in sheet has the value itself, which Python finds first

    @property
    def kind(self) -> str:
        return "input" if self.role in ("input", "pick") else "knob"

    @property
    def allowed(self) -> str:
        """Its range, in words."""
        raise NotImplementedError

    def read(self, raw: Any) -> Any:
        """Check a value as a person gave it."""
        raise NotImplementedError

    def read_many(self, raw: Any) -> list[Any]:
        """Check a list of values, or a text such as `1..6, 8`."""
        if isinstance(raw, str):
            raw = [value for part in split(raw) for value in self._spelled_out(part)]
        elif not isinstance(raw, Iterable):
            raw = [raw]
        values: dict[Any, None] = {}
        for count, value in enumerate(raw):
            if count == limits.CELLS:
                raise TooLargeError(f"a sweep has at most {limits.CELLS:,} cells")
            values[self.read(value)] = None
        if not values:
            raise OddsmithError("give at least one value")
        return list(values)

    def _spelled_out(self, text: str) -> Sequence[Any]:
        return fill_braces(text)

    def usual_values(self) -> list[Any]:
        return list(dict.fromkeys([self.default, *map(self.read, self.cases)]))

    def neighbours(self, value: Any) -> list[Any]:
        """The values one real step away."""
        return [other for other in self.usual_values() if other != value]

    def in_rule(self, value: Any) -> T:
        return value

    def plain(self, value: Any) -> Any:
        """The value for JSON, TOML or a DataFrame."""
        return value

    def words(self, value: Any) -> str:
        """The value for a reader."""
        return str(self.plain(value))


@dataclass(frozen=True)
class Amount(Setting[Number]):
    """An exact decimal. `step` is the smallest change that a rulebook would print."""

    low: float = 0
    high: float = 1000
    _: KW_ONLY
    step: float = 1
    usual: Sequence[float] = ()  # the first and last values met in play, and maybe a stride

    @property
    def allowed(self) -> str:
        return f"{show(self.low)} to {show(self.high)}"

    def read(self, raw: Any) -> Fraction:
        value = read_number(raw)
        if not self.low <= float(value) <= self.high:
            raise OddsmithError(f"{show(value)} is out of range. Choose from {self.allowed}")
        return value

    def _spelled_out(self, text: str) -> Sequence[Any]:
        return read_range(text) or [text]

    def usual_values(self) -> list[Any]:
        low, high, step, *_ = map(read_number, [*(self.usual or (self.low, self.high)), self.step])
        return steps_between(low, high, step * ((high - low) / step // 101 + 1))

    def neighbours(self, value: Any) -> list[Any]:
        step = read_number(self.step)
        # A reading has only the alternatives that its sentence can bear.
        low, high, *_ = (
            self.usual if self.role == "reading" and self.usual else (self.low, self.high)
        )
        steps = [x for x in (value - step, value + step) if low <= float(x) <= high]
        # One that states no range may count dice, and none of those is no small step.
        counts = self.role != "entry" and self.low == -_WIDEST and value > 0
        return [x for x in steps if x > 0 or not counts]

    def in_rule(self, value: Any) -> Number:
        return number(value)

    def plain(self, value: Any) -> int | float:
        return int(value) if value.denominator == 1 else float(value)


@dataclass(frozen=True)
class Whole(Amount):
    """A whole number, on a multiple of `step` above `low`."""

    @property
    def allowed(self) -> str:
        return super().allowed + (f" in steps of {self.step}" if self.step != 1 else "")

    def read(self, raw: Any) -> Fraction:
        if ((value := super().read(raw)) - int(self.low)) % int(self.step):
            raise OddsmithError(f"{show(value)} must be a whole number from {self.allowed}")
        return value

    def _spelled_out(self, text: str) -> Sequence[Any]:
        return read_range(text, int(self.step)) or [text]


def number_setting(
    label: str,
    default: Fraction,
    low: Fraction | None = None,
    high: Fraction | None = None,
    step: Fraction | None = None,
) -> Amount:
    """For a designer's number, which need not state its range or its step."""
    given = [value for value in (default, low, high) if value is not None]
    places = max(len(f"{float(value):.6f}".rstrip("0").partition(".")[2]) for value in given)
    step = step or Fraction(1, 10**places)
    nearby = [default + step * taken for taken in range(-_USUAL_STEPS, _USUAL_STEPS + 1)]
    nearby = [value for value in nearby if default < 0 or value > 0 or value == default]
    usual = (nearby[0] if low is None else low, nearby[-1] if high is None else high)
    whole = low is not None and high is not None and step.denominator == 1 and not places
    ends = (
        min(-_WIDEST, float(default)) if low is None else low,
        max(_WIDEST, float(default)) if high is None else high,
    )
    return (Whole if whole else Amount)(
        label,
        default,
        *map(float, ends),
        step=int(step) if step.denominator == 1 else float(step),
        usual=[float(end) for end in usual],
    )


@dataclass(frozen=True)
class Switch(Setting[Number]):
    """Yes or no. In a rule it works with `if` and `not`, and with `&`, `|` and `~`."""

    def in_rule(self, value: Any) -> Number:
        return number(value)

    @property
    def allowed(self) -> str:
        return "true, false"

    def read(self, raw: Any) -> bool:
        if (word := plain_name(raw)) not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise OddsmithError(f"{quoted(raw)} must be true or false")
        return word in ("true", "yes", "on", "1")

    def usual_values(self) -> list[Any]:
        return [False, True]

    def words(self, value: Any) -> str:
        return "yes" if value else "no"


class Chosen(str):
    """A choice's option in a rule. Comparing it gives a yes or no that `~` can turn round."""

    options: Iterable[str] = ()

    def __eq__(self, other: object) -> Number:  # type: ignore[override]
        strange = isinstance(other, str) and str(other) not in self.options
        if strange and (meant := near_miss(plain_name(other), self.options)):
            raise unknown("option", other, [meant])
        return number(str(self) == (str(other) if isinstance(other, str) else other))

    def __ne__(self, other: object) -> Number:  # type: ignore[override]
        return ~(self == other)

    __hash__ = str.__hash__


@dataclass(frozen=True)
class Choice(Setting[Chosen]):
    """One of some named options. A mapping gives each its wording."""

    options: Sequence[str] | Mapping[str, str] = ()
    _: KW_ONLY
    families: Mapping[str, str] = field(default_factory=dict)  # only rivals are compared
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # what an option sets

    @property
    def allowed(self) -> str:
        return ", ".join(self.options)

    def read(self, raw: Any) -> Any:
        if isinstance(self.options, Mapping):
            worded = {plain_name(words): option for option, words in self.options.items()}
            raw = raw if raw in list(self.options) else worded.get(plain_name(raw), raw)
        return find("option", raw, self.options)

    def usual_values(self) -> list[Any]:
        return list(self.options)

    def in_rule(self, value: Any) -> Chosen:
        chosen = Chosen(value)
        chosen.options = self.options
        return chosen

    def words(self, value: Any) -> str:
        worded = self.options if isinstance(self.options, Mapping) else {}
        return worded.get(value, str(value).replace("_", " "))


@dataclass(frozen=True)
class Several(Setting[tuple[str, ...]]):
    """Any number of options, as a list or as `great_ward + repeater*3`."""

    options: Sequence[str] | Mapping[str, str] = ()

    @property
    def allowed(self) -> str:
        return f"any of {', '.join(self.options)}, joined by +"

    def read(self, raw: Any) -> tuple[str, ...]:
        chosen: list[str] = []
        for item in raw if isinstance(raw, list | tuple) else re.split("[+,;]", str(raw)):
            name, _, times = str(item).partition("*")
            if plain_name(name) not in ("", "none"):
                copies = read_whole(times or 1, 0, limits.LIST_ITEMS)
                chosen += [find("option", name, self.options)] * copies
            if len(chosen) > limits.LIST_ITEMS:
                raise TooLargeError(f"a list has at most {limits.LIST_ITEMS} items")
        return tuple(chosen)

    def plain(self, value: Any) -> str:
        return "+".join(value) or "none"

    def words(self, value: Any) -> str:
        worded = self.options if isinstance(self.options, Mapping) else {}
        return " + ".join(worded.get(item, item) for item in value) or "none"


@dataclass(frozen=True)
class Rounding(Setting[Callable[[Value], Number]]):
    @property
    def allowed(self) -> str:
        return "up, nearest, down"

    def read(self, raw: Any) -> str:
        return find("rounding", raw, self.usual_values())

    def usual_values(self) -> list[Any]:
        return ["up", "nearest", "down"]

    def in_rule(self, value: Any) -> Callable[[Value], Number]:
        return {"up": ceil, "nearest": nearest, "down": floor}[value]


@dataclass(frozen=True)
class Faces(Setting[Die]):
    @property
    def allowed(self) -> str:
        return "a size such as d8, a range such as 0..7, or a list of faces"

    def read(self, raw: Any) -> Die:
        if isinstance(raw, Die):
            return raw
        text = (
            "+".join(map(str, raw))
            if not isinstance(raw, str) and isinstance(raw, Iterable)
            else str(raw)
        )
        text = re.sub(
            r"^\s*1?[dD]?(\d+)\s*$" if "d" in text.lower() else r"^(\d+)$", r"1..\1", text
        )
        faces = [face for part in re.split("[+,;]", text) for face in spelled_out(part)]
        die = Die([read_whole(face, 0, limits.SIDES) for face in faces])
        if len(die.shares) < 2:
            raise OddsmithError("a die needs at least two different faces")
        return die

    def plain(self, value: Any) -> str:
        faces = list(value.faces)
        in_a_row = faces == list(range(faces[0], faces[-1] + 1))
        return f"{faces[0]}..{faces[-1]}" if in_a_row else "+".join(map(str, faces))


@dataclass(frozen=True)
class Rule(Setting[Callable[..., Number]]):
    """A formula of the named values. A rule calls it with them, in order."""

    of: Sequence[str] = ()
    calls: Sequence[str] = ()  # the designer's scenarios that it can call
    vocabulary: Vocabulary = NONE

    @property
    def allowed(self) -> str:
        return f"a formula of {', '.join(self.of)}"

    def read(self, raw: Any) -> Formula:
        if not isinstance(raw, Formula | str | int | float):
            raise OddsmithError(f"{quoted(raw)} must be {self.allowed}")
        formula = parse(str(raw), self.vocabulary)
        formula.check_names(self.of, self.calls)
        if formula.rolls_dice and self.role != "step":
            raise OddsmithError("this formula cannot roll dice; a scenario's steps can")
        return formula

    def neighbours(self, value: Any) -> list[Any]:
        if others := super().neighbours(value):
            return others
        if value.is_test or len(value.text) > limits.FORMULA_LENGTH // 2:
            return []
        return [parse(f"({value}) {change}", self.vocabulary) for change in ("- 1", "+ 1")]

    def in_rule(self, value: Any) -> Callable[..., Number]:
        def apply(*values: Value) -> Number:
            scope = Scope(dict(zip(self.of, map(number, values), strict=True)))
            place = f"the formula {quoted(value)} ({self.label})"
            result = scope.result(value, place)
            with at(place):
                return as_number(result)

        return apply

    def plain(self, value: Any) -> str:
        return str(value)


class Column:
    """A column of a shipped catalogue. Each cell is a knob with a stated range, which is named like
    `rune_strain.great_ward` as well as `runes.great_ward.strain`."""

    def __init__(
        self,
        catalogue: "Catalogue",
        column: str | Mapping[str, str],
        like: Amount,
        *,
        only_filled: bool = False,
    ) -> None:
        """For several columns, give the wording of each. A cell is then keyed by both names."""
        self.cells = {}
        for row, label in catalogue.labels.items():
            for key, words in ({column: ""} if isinstance(column, str) else column).items():
                if only_filled and catalogue.rows[row].cells[key] is None:
                    continue
                self.cells[f"{row}.{key}" if words else row] = replace(
                    like,
                    label=", ".join(filter(None, [f"{like.label}: {label}", words])),
                    default=catalogue.cell(row, key),
                    role="entry",
                    cell=catalogue.knob_name(row, key),
                )

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, sheet: "Settings", owner: type) -> Mapping[str, Number]:
        return {row: vars(sheet)[f"{self.name}.{row}"] for row in self.cells}


class Settings:
    """A sheet of settings. Subclass it to declare them, and to share them between scenarios."""

    @classmethod
    def members(cls) -> dict[str, Any]:
        members = {name: None for sheet in cls.__mro__ for name in vars(sheet)}
        for sheet in reversed(cls.__mro__):
            members.update(vars(sheet))
        return members

    @classmethod
    def declared(cls) -> dict[str, Setting[Any]]:
        found: dict[str, Setting[Any]] = {}
        for name, member in cls.members().items():
            if isinstance(member, Setting):
                found[name] = member
            elif isinstance(member, Column):
                found |= {f"{name}.{row}": cell for row, cell in member.cells.items()}
        return dict(sorted(found.items(), key=lambda item: item[1].kind == "knob"))


def pick(setting: S) -> S:
    """An input that the player chooses."""
    return replace(setting, role="pick")


def knob(setting: S) -> S:
    """A constant or formula of the rule."""
    return replace(setting, role="knob")


def reading(setting: S) -> S:
    """A knob that settles an unclear sentence."""
    return replace(setting, role="reading")


def assumption(setting: S) -> S:
    """A knob that stands in for a base-game rule that is not confirmed."""
    return replace(setting, role="assumption")
