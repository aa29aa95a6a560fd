"""Reads a formula into a checked tree. Python's parser gives it shape; nothing is ever run."""

import ast
import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, quoted, unknown
from oddsmith.sim.language.notation import translated
from oddsmith.sim.language.slips import (
    advice,
    refuse_other_tools,
    refuse_slips,
    refuse_two_readings,
)
from oddsmith.sim.language.vocabulary import NONE, Binder, Column, Vocabulary
from oddsmith.sim.user_input import read_number, read_whole, split

ARITHMETIC = ("floor", "ceil", "round", "min", "max", "abs")
DICE = ("roll", "count", "highest", "lowest", "sum", "successes", "stress_die", "die")
POOL_READERS = ("nth", "matches", "straight")
PIECES = ("first", "random", "sorted", "deck", "draw", "shuffle", "choose")
BUILT_IN = ARITHMETIC + DICE + POOL_READERS + PIECES
WORDS = {"and", "or", "not", "if", "else", "in"}
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}

_SYMBOLS = str.maketrans(
    {"\N{MULTIPLICATION SIGN}": "*", "\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "÷": "/"}
    | {"≥": ">=", "≤": "<=", "≠": "!=", "²": "**2", "^": "**", "“": '"', "”": '"'}
    | {"\N{LEFT SINGLE QUOTATION MARK}": "'", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
)
_TOKEN = re.compile(
    r"""\s*(?:
      (?P<dice>(?P<count>\d*)d(?P<sides>\d+|f|%|\((?:[^()]|\([^()]*\))*\))
               (?P<again>!!?(?!=[^=]))?(?:k(?P<end>[hl]?)(?P<keep>\d*))?(?!\w))
    | (?P<percent>[\d.]+%(?![\w(]))
    | (?P<span>-?\d+\.\.-?\d+)
    | (?P<number>(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)
    | (?P<name>[^\W\d]\w*)
    | (?P<text>"[^"]*"|'[^']*')
    | (?P<symbol>\*\*|//|[<>=!]=|[-+*/%<>=(),.\[\]])
    | (?P<stray>\S))""",
    re.VERBOSE,
)
_ALLOWED = (
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Constant, ast.Name),
    *(ast.Call, ast.keyword, ast.Attribute, ast.Subscript, ast.List),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.Load),
)


class DiceToken(NamedTuple):
    """A roll such as `4d6kh3`, as it was written."""

    sides: ast.expr
    again: str
    end: str
    keep: int | None


class Written(ast.expr):
    """A roll in dice notation, with the formulas for its number of dice and their size."""

    _fields = ("count", "sides")
    count: ast.expr
    sides: ast.expr
    token: DiceToken


@dataclass(frozen=True)
class Formula:
    text: str
    tree: ast.expr = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.text

    @property
    def names(self) -> list[str]:
        """The settings, steps and tables that it mentions."""
        return list(dict.fromkeys(_names(self.tree)))

    @property
    def columns(self) -> list[str]:
        """What it may read from a member."""
        nodes = list(ast.walk(self.tree))
        bare = [node.name for node in nodes if isinstance(node, Column)]
        return bare + [node.attr for node in nodes if isinstance(node, ast.Attribute)]

    @property
    def calls(self) -> list[str]:
        """The scenarios that it plays."""
        calls = [node for node in ast.walk(self.tree) if isinstance(node, ast.Call)]
        return [called(call) for call in calls if not built_in(call)]

    @property
    def is_test(self) -> bool:
        """Whether its answer is yes or no."""
        match self.tree:
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Constant(bool()):
                return True
        return False

    @property
    def chooses(self) -> bool:
        calls = [node for node in ast.walk(self.tree) if isinstance(node, ast.Call)]
        return "choose" in map(built_in, calls)

    @property
    def rolls_dice(self) -> bool:
        return any(
            isinstance(node, Written)
            or (isinstance(node, ast.Call) and called(node) not in ARITHMETIC)
            for node in ast.walk(self.tree)
        )

    def check_names(self, known: Collection[str], scenarios: Collection[str] = ()) -> None:
        """`scenarios` are the designer's own, which are called by their plain names."""
        for node in ast.walk(self.tree):
            match node:
                case ast.Call(ast.Name(name)) if name not in BUILT_IN and name not in scenarios:
                    raise unknown("function", name, [*BUILT_IN, *scenarios])
        for name in self.names:
            if name not in known:
                raise unknown("name", name, known)


def called(call: ast.Call) -> str:
    """The name of a function, or the dotted name of a scenario."""
    match call.func:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(rule_set), name):
            return f"{rule_set}.{name}"
    raise OddsmithError("a bracket follows a value. To multiply, write *")


def built_in(call: ast.Call) -> str:
    """The function that is called, if it is no scenario. A scenario may be named `draw` too, since
    it is called with names alone."""
    name = called(call)
    return name if name in ARITHMETIC + DICE or (name in BUILT_IN and call.args) else ""


def is_name(text: str) -> bool:
    match = _TOKEN.fullmatch(text := text.lower())
    return bool(match and match["name"] == text) and text not in WORDS | set(TRUTHS)


def check_name(text: str) -> str:
    """The name as a formula spells it."""
    if not is_name(text):
        raise OddsmithError(
            f"{quoted(text)} cannot be a name. Use letters, digits and _, starting with a letter, "
            "and not a word or roll of the language such as d6"
        )
    return text.lower()


@lru_cache(maxsize=4096)
def parse(text: str, vocabulary: Vocabulary = NONE) -> Formula:
    if len(text) > limits.FORMULA_LENGTH:
        raise TooLargeError(f"a formula is at most {limits.FORMULA_LENGTH:,} characters long")
    text = " ".join(text.split())
    pieces = re.split(r"""("[^"]*"|'[^']*')""", text.translate(_SYMBOLS))
    refuse_other_tools(pieces[0].lower())
    pieces[::2] = [translated(each.lower(), vocabulary.names) for each in pieces[::2]]
    source, held = _masked(_with_two_ends("".join(pieces)), vocabulary)
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise OddsmithError(f"cannot read {quoted(text)}: {advice(text, source.split())}") from None
    if _depth(tree) > limits.FORMULA_DEPTH:
        raise TooLargeError(f"a formula nests at most {limits.FORMULA_DEPTH} operations deep")
    return Formula(text, Binder(vocabulary).visit(_Unmasker(held).visit(tree)))


def _with_two_ends(text: str) -> str:
    """Either end of the range in `choose(1..hits, most=x)` can be a formula."""
    for match in reversed(list(re.finditer(r"\bchoose ?\(", text))):
        first = split(text[match.end() :])[0]
        low, dots, high = first.partition("..")
        whole = all(low.count(left) == low.count(right) for left, right in ("()", "[]", "''"))
        if dots and whole and "'" not in low and high.count("(") == high.count(")"):
            ends = text[match.end() :].replace(first, f"{low}, up_to={high}", 1)
            text = text[: match.end()] + ends
    return text


def _masked(text: str, vocabulary: Vocabulary) -> tuple[str, dict[str, Any]]:
    """Hide each value and name behind a placeholder, so that `def` and `2d6` both parse."""
    pieces: list[str] = []
    held: dict[str, Any] = {}
    for match in _TOKEN.finditer(text):
        if match["stray"]:
            raise OddsmithError(f"{quoted(match['stray'])} has no meaning in a formula")
        if match["percent"]:
            raise OddsmithError("leave out the %. Write 45 against a d100, or 0.45 for a share")
        if match["dice"]:
            refuse_two_readings(match, text[match.end() :])
        if match["symbol"] or match["name"] in WORDS:
            pieces.append(match[0].strip())
            continue
        if match["dice"] and (match["count"] or pieces[-1:] != [")"]):
            held[count := f"_{len(held)}"] = ast.Constant(_count(match["count"] or "1"))
            pieces.append(count)
        held[key := f"_{len(held)}"] = _meaning(match, vocabulary)
        pieces.append(f". {key}" if match["dice"] else key)
    return " ".join(pieces), held


def _count(digits: str) -> int:
    if len(digits) > 9 or int(digits) > limits.DICE:
        raise TooLargeError(f"a roll has at most {limits.DICE:,} dice")
    return int(digits)


def _meaning(match: re.Match[str], vocabulary: Vocabulary) -> Any:
    if match["dice"]:
        keep = None if match["end"] is None else _count(match["keep"] or "1")
        size = {"f": "[-1, 0, 1]", "%": "100"}.get(match["sides"], match["sides"])
        sides = deepcopy(parse(size, vocabulary).tree)  # a column in it may yet be bound
        return DiceToken(sides, match["again"] or "", match["end"] or "h", keep)
    if match["name"]:
        return match["name"]
    value: Any
    if match["span"]:
        ends = [read_whole(end, -limits.SIDES, limits.SIDES) for end in match["span"].split("..")]
        value = range(min(ends), max(ends) + 1)
    else:
        value = match["text"][1:-1] if match["text"] else read_number(match["number"])
    return ast.Constant(value)


class _Unmasker(ast.NodeTransformer):
    def __init__(self, held: dict[str, Any]) -> None:
        self.held = held

    def name(self, key: str | None) -> str:
        if not isinstance(name := self.held.get(key or ""), str):
            raise OddsmithError("expected a name after '.' and before '='")
        return name

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Name(key) if isinstance(self.held[key], ast.Constant):
                return self.held[key]
            case ast.Name(key):
                name = self.name(key)
                return ast.Constant(TRUTHS[name]) if name in TRUTHS else ast.Name(name)
            case ast.Attribute(count, key) if isinstance(self.held[key], DiceToken):
                written = Written()
                written.count, written.token = self.visit(count), self.held[key]
                written.sides = written.token.sides
                return written
            case ast.Attribute(ast.Name(key)) if isinstance(self.held[key], ast.Constant):
                raise OddsmithError("a range such as 1..6 takes only plain numbers")
            case ast.Attribute():
                node.attr = self.name(node.attr)
            case ast.keyword():
                node.arg = self.name(node.arg)
            case ast.Tuple():
                raise OddsmithError(
                    "a comma is out of place. Write a decimal with a point (3.75), and a list in "
                    "square brackets"
                )
        if not isinstance(node, _ALLOWED) or isinstance(node, ast.Constant):
            raise OddsmithError("this is not something that a formula can say")
        self.generic_visit(node)
        refuse_slips(node)
        if isinstance(node, ast.Call):
            _check_call(node)
        return node


def _check_call(call: ast.Call) -> None:
    name = called(call)
    if len({keyword.arg for keyword in call.keywords}) < len(call.keywords):
        raise OddsmithError(f"{name}() is given the same name twice")
    for keyword in call.keywords if built_in(call) == "choose" else ():
        if keyword.arg in ("most", "least"):  # it names an outcome, and does not read it
            keyword.value = ast.Constant(_outcome_in(keyword.value))


def _outcome_in(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Constant(str() as name):
            return name
        case ast.Attribute(ast.Name(name), word):
            return f"{name}.{word}"
    raise OddsmithError("most= and least= take an outcome's name. Make a formula an outcome first")


def _depth(tree: ast.AST) -> int:
    depth, level = 0, [tree]
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth


def _names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.Call) and child is node.func):
            yield from _names(child)
