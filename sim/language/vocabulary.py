"""Tells a bare column, as in `foes[hp > 0]`, from any other name."""

import ast
from typing import Any, NamedTuple


class Vocabulary(NamedTuple):
    """What a scenario declares, as far as that decides how its formulas are read."""

    columns: frozenset[str] = frozenset()
    tables: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()

    def with_more(self, columns: list[str], names: list[str]) -> "Vocabulary":
        return Vocabulary(self.columns.union(columns), self.tables, self.names.union(names))


NONE = Vocabulary()


class Column(ast.expr):
    """A column of the member that is being looked at."""

    _fields = ("name",)
    name: str


class Binder(ast.NodeTransformer):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._looking = vocabulary, False

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Name(name) if self._looking and name in self._vocabulary.columns:
                column = Column()
                column.name = name
                return column
            case ast.Subscript(ast.Name(name)) if name in self._vocabulary.tables:
                node.slice = self.visit(node.slice)
            case ast.Subscript():
                node.value, node.slice = self._owner(node.value), self._of_a_member(node.slice)
            case ast.Attribute():
                node.value = self._owner(node.value)
            case ast.Call(func, arguments, keywords):
                node.args = list(map(self.visit, arguments))
                orders = isinstance(func, ast.Name) and func.id in ("first", "sorted") and arguments
                for each in keywords:
                    read = self._of_a_member if orders and each.arg == "by" else self.visit
                    each.value = read(each.value)
            case _:
                self.generic_visit(node)
        return node

    def _owner(self, node: ast.expr) -> Any:
        """In `foes[armor < armor.class]`, the second is the input."""
        declared = isinstance(node, ast.Name) and node.id in self._vocabulary.names
        return node if declared else self.visit(node)

    def _of_a_member(self, node: ast.expr) -> Any:
        before, self._looking = self._looking, True
        bound = self.visit(node)
        self._looking = before
        return bound
