"""One written choice of a solved game, with every state in which it can come up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oddsmith.analysis.words import figure
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules.dice import Dice

if TYPE_CHECKING:
    from oddsmith.sim.evaluate.sites import Site

_TIE = 1e-10


class Scale(NamedTuple):
    """One value that the player can see: its distinct levels in order, and each state's place."""

    name: str
    levels: Array
    places: Array

    @property
    def is_words(self) -> bool:
        return isinstance(self.levels[0], str)

    def level(self, place: int) -> str:
        return str(self.levels[place]) if self.is_words else figure(float(self.levels[place]))

    def between(self, low: int, high: int) -> str:
        """Some levels in a row. It is empty if that is all of them."""
        if high - low + 1 == len(self.levels):
            return ""
        if self.is_words or low == high:
            return " or ".join(map(self.level, range(low, high + 1)))
        if high == len(self.levels) - 1:
            return f"{self.level(low)} or more"
        return f"{self.level(low)} to {self.level(high)}" if low else f"{self.level(high)} or less"


def _scale(name: str, values: Array, words: Sequence[str]) -> Scale:
    """Words keep the order that they were written in."""
    levels, places = np.unique(values, return_inverse=True)
    if not {*levels.tolist()} <= {*words}:
        return Scale(name, levels, places)
    order = np.argsort([words.index(level) for level in levels])
    return Scale(name, levels[order], order.argsort()[places])


@dataclass(eq=False)
class ChoicePoint:
    """A line that is traced more than once, as for each member, has a site for each time."""

    name: str
    sites: Sequence["Site"]

    def __post_init__(self) -> None:
        self.game, self.decision = self.sites[0].game, self.sites[0].decision
        self.states = np.concatenate([np.r_[site.states] for site in self.sites])
        self.rows = np.concatenate([np.r_[site.rows] for site in self.sites])
        self.state_of = self.states.searchsorted(self.game.board.state_of[self.rows])
        offered = [site.offered[1] for site in self.sites]
        labels = list(dict.fromkeys(x for site in self.sites for x in site.decision.labels))
        for at, site in enumerate(self.sites if labels else ()):
            offered[at] = np.array(list(map(labels.index, site.decision.labels)))[offered[at]]
        distinct, self.option_of = np.unique(np.concatenate(offered), return_inverse=True)
        self.options = [labels[each] if labels else str(each) for each in distinct]

    @cached_property
    def best(self) -> Array:
        """The option that each state takes."""
        return self.option_of[self.rows.searchsorted(self.game.best.taken[self.states])]

    @cached_property
    def has_rivals(self) -> Array:
        return np.bincount(self.state_of) > 1

    @cached_property
    def _nearest(self) -> Array:
        """For each state and option, the row of that option, or else of the nearest on offer."""
        rows = np.full((len(self.states), len(self.options)), -1, np.int32)
        rows[self.state_of, self.option_of] = np.arange(len(self.rows))
        lowest = self.state_of.searchsorted(np.arange(len(self.states)))
        return np.maximum(np.maximum.accumulate(rows, axis=1), lowest[:, None])

    @cached_property
    def row_regrets(self) -> Array:
        """What each row gives up, if play is best from then on."""
        values = self.game.best.values[self.states][self.state_of]
        regrets = self.decision.sign * (values - self.game.best.worths[self.rows])
        return np.where(regrets > _TIE * np.abs(values), regrets, 0)

    @cached_property
    def regrets(self) -> Array:
        """The same by state and option."""
        return self.row_regrets[self._nearest]

    @cached_property
    def costs(self) -> Array:
        """How much each mistake counts against a short rule. A rule repeats its small mistakes, as
        when it rolls on and on, so they count nearly as much as large ones."""
        costs = self.regrets**0.125
        astray = np.arange(len(self.options)) != self.best[:, None]
        return np.where(astray & self._tied_in_a_circle[:, None], costs.max() / 2 or 1, costs)

    @cached_property
    def _tied_in_a_circle(self) -> Array:
        """There the other options are as good only if play does not take them for ever."""
        return ~self.matters & self.has_rivals & self.game.board.comes_back[self.states]

    @cached_property
    def binding(self) -> Array:
        """The states that a table must get right. In the rest, any option will do."""
        lacking = np.bincount(self.state_of) < len(self.options)
        return self.matters | lacking | self._tied_in_a_circle

    @cached_property
    def matters(self) -> Array:
        return np.bincount(self.state_of, self.row_regrets) > 0

    def barring_all_but(self, options: Array) -> Array:
        """The rows of the game that a player who takes these options never uses."""
        return np.delete(self.rows, self._nearest[np.arange(len(options)), options])

    def barring(self, option: int) -> Array:
        return self.rows[(self.option_of == option) & self.has_rivals[self.state_of]]

    @cached_property
    def scales(self) -> list[Scale]:
        seen = [site.values() for site in self.sites]
        shared = [name for name in seen[0] if all(name in each for each in seen)]
        columns = {name: np.concatenate([each[name] for each in seen]) for name in shared}
        if len(self.sites) > 1:
            sizes = [site.stop.explored for site in self.sites]
            columns["the time that it comes up"] = np.arange(1, len(sizes) + 1).repeat(sizes)
        words = {view.label: view.words for site in self.sites for view in site.views.values()}
        scales = [_scale(name, values, words.get(name, ())) for name, values in columns.items()]
        return [scale for scale in scales if len(scale.levels) > 1]

    def standing(self, option: int) -> str:
        """Whether it is always, sometimes or never among the best, where that matters."""
        asked = (self.option_of == option) & self.matters[self.state_of]
        good = self.row_regrets[asked] == 0
        if not good.size:
            return "tied"
        if good.all():
            return "always"
        return "sometimes" if good.any() else "never"


def makes_choices(scenario: Scenario) -> bool:
    dice = Dice()
    dice.plays_best = False
    scenario.results(dice)
    return bool(dice.choices)


def choice_points(scenario: Scenario) -> list[ChoicePoint]:
    """Those of the scenario itself that play can come to, and not of one that it calls."""
    scenario.results(dice := Dice())
    alike = defaultdict(list)
    for each in (choice.detail for choice in dice.choices):
        if each.scenario == scenario.name and each.solved.stop.explored:
            as_written = (each.name, each.place, each.sign, each.written, not each.labels)
            alike[as_written].append(each.solved)
    points, used = [], Counter[str]()
    for (name, *_), sites in alike.items():
        used[name] += 1
        sites.sort(key=lambda site: site.stop.at)
        points.append(ChoicePoint(name + f" ({used[name]})" * (used[name] > 1), sites))
    return points
