"""The parts of the formula language that deal with members, groups and decks."""

import ast
from abc import abstractmethod
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from oddsmith.sim.dice.hands import Hand
from oddsmith.sim.dice.pools import Pool
from oddsmith.sim.errors import OddsmithError, plain_name
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.number import Number, number
from oddsmith.sim.language.dice_functions import Rolling
from oddsmith.sim.language.formula import parse
from oddsmith.sim.language.throws import amounts, in_words, is_throw
from oddsmith.sim.language.values import as_number
from oddsmith.sim.language.vocabulary import Column
from oddsmith.sim.pieces import choices
from oddsmith.sim.pieces.any_order import kinds_in
from oddsmith.sim.pieces.decks import Deck
from oddsmith.sim.pieces.groups import Group
from oddsmith.sim.pieces.members import Member, dice_in, has_column, read


class OfEach(Hand):
    """A column of a group. `party.hp > 0` could ask about any, all or their sum."""

    def as_number(self) -> Number:
        raise OddsmithError(
            "this is a column of a whole group. Write sum(group.hp) or highest(group.hp), or pick "
            "members, as in group[hp > 0]"
        )


class Pieces(Rolling):
    """`member` is the one that a bare column belongs to."""

    member: Member | None
    names: Mapping[str, Any]

    @abstractmethod
    def looking_at(self, member: Member) -> "Pieces": ...

    @abstractmethod
    def named(self, name: str) -> Any: ...

    def group(self, node: ast.expr, asker: str) -> Group:
        if not isinstance(found := self.value(node), Group | Member):
            raise OddsmithError(f"{asker} takes a group, and {in_words(node)} is not one")
        return Group.of(found)

    def _first(self, group: ast.expr, *, by: ast.expr | None = None) -> Member:
        members = self.group(group, "first()")
        return members.first(None if by is None else lambda x: self.looking_at(x).number(by))

    def _random(self, group: ast.expr) -> Member:
        return self.group(group, "random()").random(self.step)

    def _sorted(self, group: ast.expr, *, by: ast.expr) -> Group:
        return self.group(group, "sorted()").sorted(lambda x: self.looking_at(x).number(by))

    def _deck(self, card: ast.expr, *others: ast.expr, copies: ast.expr | None = None) -> Deck:
        cards = [self.value(each) for each in (card, *others)]
        times = number(1) if copies is None else self.number(copies)
        if len(cards) == 1 and isinstance(cards[0], Group):
            return Deck.of(self.dice, self.step, cards[0], times)
        if len(cards) == 1 and not isinstance(cards[0], list | range):
            raise OddsmithError("deck() takes the cards, as in deck(1..13, copies=4)")
        return Deck.of(self.dice, self.step, _numbers(cards), times)

    def _draw(self, deck: ast.expr, count: ast.expr | None = None) -> Any:
        pile = self._pile(deck, "draw()")
        return pile.draw(self.step, None if count is None else self.number(count))

    def _shuffle(self, deck: ast.expr, *, keep: ast.expr | None = None) -> Deck:
        pile = self._pile(deck, "shuffle()")
        pile.shuffle(None if keep is None else self.pool_or_value(keep))
        return pile

    def _matches(self, pool: ast.expr) -> Number:
        match pool:
            case ast.Attribute(owner, column) if isinstance(cards := self.value(owner), Group):
                first = cards.pieces[0]
                if cards.cards and isinstance(first.cells.cell(first.row, column), Word):
                    return cards.matches(column)
                return cards.values(column).matches()
        return super()._matches(pool)

    def _sum(self, pool: ast.expr) -> Number:
        match pool:
            case ast.Call(ast.Name("min" | "max" | "abs" as function), parts):
                for part in (each for each in parts if isinstance(each, ast.Attribute)):
                    if isinstance(self._looked_up(part.value), Group):
                        raise OddsmithError(
                            f"{function}() here is of the total, not of each card. For that, leave "
                            "out sum(). For each card, give the catalogue another column"
                        )
        return super()._sum(pool)

    def _choose(
        self,
        *options: ast.expr,
        up_to: ast.expr | None = None,
        most: ast.Constant | None = None,
        least: ast.Constant | None = None,
    ) -> Any:
        more, less = (str(aim.value) if aim else None for aim in (most, least))
        made = choices.decision(self.dice, self.step, more, less, self.names)
        made.written = ", ".join(map(in_words, options))
        if up_to:
            low, high = self.number(options[0]), self.number(up_to)
            return choices.in_range(self.dice, made, low, high)
        if len(options) == 1 and not isinstance(options[0], ast.List):
            among = self.pool_or_value(options[0])
            if not isinstance(among, Group | Pool | Hand):
                raise OddsmithError(
                    "choose() takes two options or more, a range, a group or a pool"
                )
            kinds = among.kinds if isinstance(among, Group) else kinds_in(among)
            return choices.among_kinds(self.dice, made, kinds)
        listed = options[0].elts if isinstance(options[0], ast.List) else options
        labels = list(map(_option_label, listed))
        return choices.among_options(self.dice, made, labels, list(map(self._option, listed)))

    def _option(self, node: ast.expr) -> Any:
        """Its dice are rolled only once it has been chosen."""
        plain = isinstance(node, ast.Constant | ast.Name)
        if plain and isinstance(value := self.value(node), range):
            raise OddsmithError("a range to choose from stands alone, as in choose(1..6, most=x)")
        return value if plain else partial(self.value, node)

    def _pile(self, node: ast.expr, asker: str) -> Deck:
        if not isinstance(found := self.value(node), Deck):
            raise OddsmithError(f"{asker} takes a deck, such as deck(1..13, copies=4)")
        return found

    def bare_column(self, name: str) -> Any:
        if self.member is not None and has_column(self.member, name):
            return read(self.member, name, self.dice, name)
        try:
            return self.named(name)
        except OddsmithError:
            if self.member is None:
                raise
            return read(self.member, name, self.dice, name)

    def column(self, owner: Member | Group, name: str) -> Any:
        """Of a group, the name can also be a member's, as in `monsters.ogre`."""
        if isinstance(owner, Member):
            return read(owner, name, self.dice, name)
        if not owner.has_column(name) and (member := owner.named(plain_name(name))):
            return member
        values = owner.values(name)
        return values if owner.cards else OfEach(values.parts[::2], values.parts[1::2])

    def passing(self, group: Group, test: ast.expr) -> Group:
        if isinstance(test, ast.Constant) and not isinstance(test.value, bool):
            raise OddsmithError(
                "[ ] after a group holds a test, as in foes[hp > 0]. For one member, write "
                "first(foes) or foes.ogre"
            )
        return group.where(lambda member: self.looking_at(member).test(test))

    def is_throw(self, node: ast.expr) -> bool:
        """Whether it stands for a roll, as a cell that holds dice does."""
        return is_throw(node, self.throws) or any(map(self._dice_in, amounts(node)))

    def _dice_in(self, node: ast.expr) -> list[tuple[Any, Number]]:
        match node:
            case Column(name=name):
                owner: Any = self.member
            case ast.Attribute(whose, name):
                owner = self._looked_up(whose)
            case _:
                return []
        return dice_in(owner, name) if isinstance(owner, Member) else []

    def _looked_up(self, node: ast.expr) -> Any:
        """The value of an owner, if asking for it rolls and draws nothing."""
        calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
        orders = all(in_words(each.func) in ("first", "sorted") for each in calls)
        return self.value(node) if orders else None

    def with_cells_spelled_out(self, node: ast.expr, action: Callable[[ast.expr], Any]) -> Any:
        """A pool needs the dice in a cell, and not what they come to."""
        parts = node.args if isinstance(node, ast.Call) else [node]
        parts = [each.left if isinstance(each, ast.Compare) else each for each in parts]
        for cell in (cell for part in parts for cell in amounts(part)):
            if rolls := self._dice_in(cell):
                return self._for_each_roll(node, cell, rolls, action)
        return action(node)

    def _for_each_roll(
        self,
        node: ast.expr,
        cell: ast.expr,
        rolls: list[tuple[Any, Number]],
        action: Callable[[ast.expr], Any],
    ) -> Any:
        def spelled(formula: ast.expr) -> Any:
            return self.with_cells_spelled_out(deepcopy(node, {id(cell): formula}), action)

        (die, chosen), *others = rolls
        formula = parse(die.name).tree if die else ast.Call(ast.Name("sum"), [cell], [])
        if not others:
            return spelled(formula)
        otherwise = partial(self._for_each_roll, node, cell, others, action)
        return self.dice.branch(chosen, partial(spelled, formula), otherwise)


def _option_label(node: ast.expr) -> str:
    match node:
        case ast.Constant(bool() as answer):
            return "yes" if answer else "no"
        case ast.Constant(str() as word):
            return word
    return in_words(node)


def _numbers(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [card for each in value for card in _numbers(each)]
    return list(value) if isinstance(value, range) else [as_number(value)]
