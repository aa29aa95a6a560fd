"""Reads a scenario's `play`: lines that happen in order. It is never run as Python."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError, TooLargeError, at, quoted
from oddsmith.sim.language.formula import Formula, built_in, check_name, parse
from oddsmith.sim.language.vocabulary import NONE, Vocabulary

_KEYWORD = re.compile(r"(if|elif|else\s+if|else|while|for)\b(?!\s*[-+*/]?=(?!=))(.*)", re.I | re.S)
_TARGET = re.compile(r"(?:(.+)\.)?([^=<>!.]*?)\s*(\+|-|\*|//?)?", re.S)
_SET = re.compile(r"(\.\s*)?(\w+)\s*(?:[-+*/]*=(?!=)|\sin\s)")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


class Assign(NamedTuple):
    line: int
    name: str
    sign: str  # such as + for +=
    formula: Formula


class Change(NamedTuple):
    """A line such as `target.hp -= d6`."""

    line: int
    owner: Formula
    column: str
    sign: str
    formula: Formula


class Do(NamedTuple):
    """A line such as `shuffle(pile)`."""

    line: int
    formula: Formula


class Arm(NamedTuple):
    line: int
    test: Formula | None  # None for else
    body: "Block"


class If(NamedTuple):
    line: int
    arms: tuple[Arm, ...]


class While(NamedTuple):
    line: int
    test: Formula
    body: "Block"


class For(NamedTuple):
    line: int
    name: str
    over: tuple[Formula, ...]  # the two ends of a range, or else a group
    body: "Block"


class Jump(NamedTuple):
    line: int
    leaves: bool  # break, and not continue


Statement: TypeAlias = Assign | Change | Do | If | While | For | Jump
Block: TypeAlias = tuple[Statement, ...]


@dataclass(frozen=True)
class Script:
    text: str
    body: Block = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.text

    @cached_property
    def formulas(self) -> list[Formula]:
        return [formula for each in walk(self.body) for formula in formulas_of(each)]

    @cached_property
    def sets(self) -> list[str]:
        return assigned(self.body)

    @property
    def names(self) -> list[str]:
        """What it reads from the rest of the scenario."""
        read = dict.fromkeys(name for formula in self.formulas for name in formula.names)
        return [name for name in read if name not in self.sets]


def walk(block: Block) -> Iterator[Statement]:
    for each in block:
        yield each
        if isinstance(each, If):
            for arm in each.arms:
                yield from walk(arm.body)
        elif isinstance(each, While | For):
            yield from walk(each.body)


def formulas_of(statement: Statement) -> list[Formula]:
    match statement:
        case Assign(formula=formula) | Do(formula=formula) | While(test=formula):
            return [formula]
        case Change(owner=owner, formula=formula):
            return [owner, formula]
        case If(arms=arms):
            return [arm.test for arm in arms if arm.test]
        case For(over=over):
            return list(over)
    return []


def assigned(block: Block) -> list[str]:
    return list(dict.fromkeys(x.name for x in walk(block) if isinstance(x, Assign | For)))


class _Text(NamedTuple):
    line: int
    indent: int
    words: str
    vocabulary: Vocabulary

    def parsed(self, formula: str) -> Formula:
        return parse(formula, self.vocabulary)


def with_script(vocabulary: Vocabulary, text: str) -> Vocabulary:
    """With the names and columns that a script sets."""
    found = _SET.findall(text.lower())
    return vocabulary.with_more([x for dot, x in found if dot], [x for dot, x in found if not dot])


def parse_script(text: str, first_line: int = 1, vocabulary: Vocabulary = NONE) -> Script:
    """`first_line` is where the text starts in its file."""
    lines = list(_lines(text, first_line, with_script(vocabulary, text)))
    if len(lines) > limits.PLAY_LINES:
        raise TooLargeError(f"play has at most {limits.PLAY_LINES} lines")
    if not lines:
        raise OddsmithError("there are no lines to play")
    return Script(text, _block(lines, 0, in_loop=False))


def _outside_brackets(text: str, mark: str) -> int:
    """Where the mark first stands, outside brackets and quotes, or -1."""
    blanked, depth = _QUOTED.sub(lambda match: "_" * len(match[0]), text), 0
    for place, character in enumerate(blanked):
        depth += (character in "([{") - (character in ")]}")
        if depth == 0 and blanked.startswith(mark, place):
            return place
    return -1


def _lines(text: str, first_line: int, vocabulary: Vocabulary) -> Iterator[_Text]:
    """Without comments or blank lines. An open bracket carries on to the next line."""
    waiting: _Text | None = None
    for number, raw in enumerate(text.split("\n"), first_line):
        raw = raw.replace("\N{NO-BREAK SPACE}", " ").expandtabs(4)
        comment = _QUOTED.sub(lambda match: "_" * len(match[0]), raw).find("#")
        if not (words := (raw if comment < 0 else raw[:comment]).strip()):
            continue
        line = _Text(number, len(raw) - len(raw.lstrip()), words, vocabulary)
        waiting = waiting._replace(words=f"{waiting.words} {words}") if waiting else line
        bare = _QUOTED.sub("", waiting.words)
        opened, closed = (sum(map(bare.count, brackets)) for brackets in ("([{", ")]}"))
        if opened <= closed or len(bare) > limits.FORMULA_LENGTH:
            yield waiting
            waiting = None
    if waiting:
        raise OddsmithError(f"line {waiting.line}: a bracket is opened and never closed")


def _block(lines: Sequence[_Text], depth: int, in_loop: bool) -> Block:
    statements: list[Statement] = []
    starts = [place for place, line in enumerate(lines) if line.indent <= lines[0].indent]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        line, inner = lines[start], lines[start + 1 : end]
        with at(f"line {line.line}"):
            if line.indent != lines[0].indent:
                raise OddsmithError("this line does not line up with the ones above it")
            if depth > limits.NESTING:
                raise TooLargeError(f"blocks nest at most {limits.NESTING} deep")
            keyword = _KEYWORD.fullmatch(line.words)
            simple = [] if keyword else _simple(line, in_loop)
        if keyword:
            _add_block(statements, line, keyword, inner, depth, in_loop)
        elif inner:
            raise OddsmithError(
                f"line {inner[0].line}: this is indented, but no block starts above it"
            )
        statements += simple
    return tuple(statements)


def _simple(line: _Text, in_loop: bool) -> list[Statement]:
    if (word := line.words.lower()) in ("break", "continue"):
        if not in_loop:
            raise OddsmithError(f"{word} belongs inside a while or a for")
        return [Jump(line.line, word == "break")]
    if word == "pass":
        return []
    if (equals := _outside_brackets(line.words, "=")) < 0 and re.match(r"\w+ ?\(", line.words):
        call = line.parsed(line.words)
        if isinstance(call.tree, ast.Call) and built_in(call.tree) in ("shuffle", "draw"):
            return [Do(line.line, call)]
    target, formula = _TARGET.fullmatch(line.words[:equals]), line.words[equals + 1 :]
    if equals < 0 or not target or formula.startswith("="):
        raise OddsmithError(
            f"cannot read {quoted(line.words)}. A line sets a value, as in hp -= d6, or starts "
            "with if, elif, else, while, for, break, continue, shuffle or draw"
        )
    owner, name, sign = target[1], check_name(target[2].strip()), target[3] or ""
    if owner:
        return [Change(line.line, line.parsed(owner), name, sign, line.parsed(formula))]
    return [Assign(line.line, name, sign, line.parsed(formula))]


def _add_block(
    statements: list[Statement],
    line: _Text,
    keyword: re.Match[str],
    inner: Sequence[_Text],
    depth: int,
    in_loop: bool,
) -> None:
    word, rest = keyword[1].lower(), keyword[2]
    word = "elif" if len(word) > len("while") else word
    with at(f"line {line.line}"):
        if (colon := _outside_brackets(rest, ":")) < 0:
            raise OddsmithError(f"a line that starts with {word} ends with a colon")
        header, same_line = rest[:colon], rest[colon + 1 :].strip()
        if bool(same_line) == bool(inner):
            raise OddsmithError("put what happens on the lines below this one, indented")
        before = statements[-1] if statements else None
        if word in ("elif", "else") and not (isinstance(before, If) and before.arms[-1].test):
            raise OddsmithError(f"this {word} has no if above it that it lines up with")
        if word == "else" and header.strip():
            raise OddsmithError("else takes no test. Write elif")
        name, over = _range(line, header) if word == "for" else ("", ())
        test = None if word in ("else", "for") else line.parsed(header)
    inner = inner or [line._replace(words=same_line)]
    body = _block(inner, depth + 1, in_loop or word in ("while", "for"))
    if word == "for":
        statements.append(For(line.line, name, over, body))
    elif word == "while" and test:
        statements.append(While(line.line, test, body))
    elif word != "if" and isinstance(before, If):
        statements[-1] = If(before.line, (*before.arms, Arm(line.line, test, body)))
    else:
        statements.append(If(line.line, (Arm(line.line, test, body),)))


def _range(line: _Text, header: str) -> tuple[str, tuple[Formula, ...]]:
    match = re.fullmatch(r"\s*(\S+)\s+in\b(.*)", header, re.I | re.S)
    if not match or re.match(r"\s*range ?\(", match[2]):
        raise OddsmithError("write a for like this: for shot in 1..n: or for foe in foes:")
    name, over = check_name(match[1]), match[2]
    if (dots := _outside_brackets(over, "..")) < 0:
        return name, (line.parsed(over),)
    return name, (line.parsed(over[:dots]), line.parsed(over[dots + 2 :]))
