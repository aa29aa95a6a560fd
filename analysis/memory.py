"""The costly cells worked out so far. A report comes back to the same ones again and again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from oddsmith.analysis.statistics import Statistics
from oddsmith.sim.model.scenario import Play, Scenario


class Cell(NamedTuple):
    statistics: Mapping[str, Statistics[float]]
    trials: int = 0  # 0 when exact


@dataclass
class Memory:
    _cells: dict[str, dict[str, tuple[Play, Cell]]] = field(default_factory=dict)  # by scenario
    too_large: set[str] = field(default_factory=set)  # scenarios that have had to be sampled

    def knows(self, scenario: Scenario) -> bool:
        return scenario.name in self._cells

    def keep(self, scenario: Scenario, how: object, cell: Cell) -> None:
        self._cells.setdefault(scenario.name, {})[_key(scenario, how)] = scenario.rule, cell

    def recall(self, scenario: Scenario, how: object, outcomes: Collection[str]) -> Cell | None:
        kept = self._cells.get(scenario.name, {})
        rule, cell = kept.get(_key(scenario, how), (None, Cell({})))
        # Two versions of a designer's rule can differ only in a shipped rule that they call.
        return cell if rule == scenario.rule and cell.statistics.keys() >= set(outcomes) else None


def _key(scenario: Scenario, how: object) -> str:
    return repr((scenario.plain_values(), how))
