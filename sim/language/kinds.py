"""Tells from a scenario's wording what each value is: a number, yes or no, or one of some words."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypeAlias

from oddsmith.sim.errors import at, find, near_miss, plain_name, quoted, unknown
from oddsmith.sim.graph.compound import words_in
from oddsmith.sim.language.formula import Formula, built_in, called
from oddsmith.sim.language.script import Assign, Change, For, walk
from oddsmith.sim.language.steps import Steps
from oddsmith.sim.language.throws import plain_number
from oddsmith.sim.language.vocabulary import Column

# A mapping is a scenario's outcomes. "either" is a plain 0 or 1, or a value that is still unknown.
Kind: TypeAlias = "Literal['number', 'yes_no', 'either'] | tuple[str, ...] | Mapping[str, Kind]"


class Kinds:
    """`given` has the kinds of the settings, of what each table holds, and of each `.column`."""

    def __init__(
        self, steps: Steps, given: Mapping[str, Kind], outcomes_of: Callable[[str], Kind]
    ) -> None:
        self._known, self._outcomes_of = dict(given), outcomes_of
        self._trees: dict[str, list[ast.expr | None]] = defaultdict(list)
        rounds, self._asking = steps.rounds, set[str]()
        for part in (steps.steps, *((rounds.start, rounds.each) if rounds else ())):
            for name, formula in part.items():
                self._trees[name].append(formula.tree)
        for each in walk(steps.script.body if steps.script else ()):
            if isinstance(each, Change):
                self._trees[f".{each.column}"].append(None if each.sign else each.formula.tree)
            elif isinstance(each, Assign | For):
                plain = isinstance(each, Assign) and not each.sign
                self._trees[each.name].append(each.formula.tree if plain else None)  # type: ignore[union-attr]

        self._columns = {
            name: self._known.pop(name) for name in self._trees if name[0] == "." and name in given
        }

    def named(self, name: str) -> Kind:
        if name in self._known:
            return self._known[name]
        if name in self._asking:
            return "either"
        self._asking.add(name)
        trees = self._trees.get(name, [None])
        kinds = [self.of(tree) if tree else "number" for tree in trees]
        kind = joined([self._columns.get(name, "either"), *kinds])
        self._asking.remove(name)
        if kind != "either" and not (self._asking and isinstance(kind, tuple) and len(trees) > 1):
            self._known[name] = kind
        return kind

    def of(self, node: ast.expr) -> Kind:
        match node:
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Constant(bool()):
                return "yes_no"
            case ast.Constant(str() as word):
                return (word,)
            case ast.Constant(value) if value in (0, 1):
                return "either"
            case ast.Name(name) | ast.Subscript(ast.Name(name)):
                return self.named(name)
            case ast.IfExp(_, yes, no):
                return joined([self.of(yes), self.of(no)])
            case ast.Call(ast.Name("choose"), [ast.List(options)] | ([_, _, *_] as options)):
                return joined(map(self.of, options))
            case ast.Call() if not built_in(node):
                return self._outcomes_of(called(node))
            case ast.Attribute(owner, name) if isinstance(whole := self.of(owner), tuple | Mapping):
                return "yes_no" if isinstance(whole, tuple) else whole.get(name, "number")
            case ast.Attribute(owner, name) if self._may_be_cards(owner):
                return "number"
            case ast.Attribute(_, name) | Column(name=name):
                return self.named(f".{name}")
        return "number"

    def _may_be_cards(self, node: ast.expr | None, seen: frozenset[str] = frozenset()) -> bool:
        """Then a column of yes and no adds up to a count."""
        match node:
            case ast.Name(name) if name not in seen:
                return any(self._may_be_cards(x, seen | {name}) for x in self._trees.get(name, ()))
            case ast.Call(ast.Name("roll"), [count, _]):
                return plain_number(count) != 1
            case ast.IfExp(_, yes, no):
                return self._may_be_cards(yes, seen) or self._may_be_cards(no, seen)
            case ast.Call(ast.Name("draw" | "sorted") as function, arguments):
                return function.id == "sorted" or len(arguments) == 2
        return isinstance(node, ast.BinOp | ast.Subscript)

    def check_words(self, formula: Formula) -> None:
        """Refuse a test for a word that the value can never be."""
        for node in ast.walk(formula.tree):
            match node:
                case ast.Compare(ast.Constant(str() as word), [ast.In() | ast.NotIn()], [cell]):
                    self._check_listed(word, cell, formula)
                    continue
                case ast.Compare(left, [_], [right]):
                    sides = [(left, right), (right, left)]
                case ast.Attribute(owner, name):
                    sides = [(owner, ast.Constant(name))]
                case _:
                    continue
            for value, other in sides:
                words = None if isinstance(value, ast.Constant) else self.of(value)
                if not isinstance(words, tuple):
                    continue
                for each in other.elts if isinstance(other, ast.List) else [other]:
                    if isinstance(each, ast.Constant) and isinstance(each.value, str):
                        with at(quoted(formula)):
                            find("option", each.value, words)

    def _check_listed(self, word: str, cell: ast.expr, formula: Formula) -> None:
        """No row need have the word yet, but one that nearly matches is a slip."""
        cells = self.of(cell)
        words = {x for each in cells for x in words_in(each)} if isinstance(cells, tuple) else set()
        if plain_name(word) not in words and (meant := near_miss(plain_name(word), sorted(words))):
            with at(quoted(formula)):
                raise unknown("word", word, [meant])


def joined(kinds: Iterable[Kind]) -> Kind:
    known = [kind for kind in kinds if kind != "either"]
    if words := [word for kind in known if isinstance(kind, tuple) for word in kind]:
        spellings = {plain_name(word): word for word in reversed(words)}
        return tuple(dict.fromkeys(spellings[plain_name(word)] for word in words))
    return "number" if "number" in known else next(iter(known), "either")
