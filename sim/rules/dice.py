"""The dice that a rule is handed: the plain ones, and those of the shipped games."""

from collections.abc import Mapping, Sequence
from typing import Any

from oddsmith.sim.dice import rolling
from oddsmith.sim.dice.stress import stress, stress_roll
from oddsmith.sim.dice.success_test import roll_test
from oddsmith.sim.evaluate import replay
from oddsmith.sim.graph.number import Number, Value
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.rows import all_rows
from oddsmith.sim.pieces import choices
from oddsmith.sim.pieces.decks import Deck, SymbolDie
from oddsmith.sim.pieces.groups import Group


class Dice(rolling.Dice):
    """Makes a rule's rolls, branches and loops. Every roll has a name, and rolls of one name
    share their luck between variants of the rule."""

    test = roll_test
    stress = stress
    stress_roll = stress_roll

    def choose(
        self,
        name: str,
        options: Sequence[Value | str] | Group,
        *,
        most: str | None = None,
        least: str | None = None,
        seeing: Mapping[str, Any] | None = None,
    ) -> Any:
        """The option that makes an outcome's average the most, or the least. `seeing` names values
        for `strategy` to speak of, beside those of the loops that it is in."""
        made = choices.decision(self, name, most, least, seeing or {})
        if isinstance(options, Group):
            return choices.among_kinds(self, made, options.kinds)
        labels = [("no", "yes")[x] if isinstance(x, bool) else str(x) for x in options]
        return choices.among_options(self, made, labels, list(options))

    def choose_between(
        self,
        name: str,
        low: Value,
        high: Value,
        *,
        most: str | None = None,
        least: str | None = None,
        seeing: Mapping[str, Any] | None = None,
    ) -> Number:
        """The same, for a whole number in a range whose ends may come from rolls."""
        made = choices.decision(self, name, most, least, seeing or {})
        return choices.in_range(self, made, low, high)

    def deck(
        self, name: str, cards: Catalogue | Group | Sequence[Value], copies: Value = 1
    ) -> Deck:
        """A shuffled deck of some numbers, or of a catalogue's rows."""
        rows = all_rows(cards, {}, self) if isinstance(cards, Catalogue) else cards
        return Deck.of(self, name, rows, copies)

    def symbols(self, name: str, faces: Catalogue | Group, count: Value | None = None) -> Any:
        """Roll a die whose faces are a catalogue's rows: one face, or a group of `count`."""
        rows = all_rows(faces, {}, self) if isinstance(faces, Catalogue) else faces
        return SymbolDie(rows).roll(name, count)


class Replay(replay.Replay, Dice):
    """The same dice, for one trial that is told as a story."""
