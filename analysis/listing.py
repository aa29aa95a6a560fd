"""What there is to run, and what can be set."""

import pandas as pd

from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook


def scenario_table(book: Rulebook) -> pd.DataFrame:
    rows = [(x.name, x.rule_set, x.question) for x in map(book.scenario, book.scenario_names)]
    return pd.DataFrame(rows, columns=["scenario", "rule_set", "question"])


def declaration_table(scenario: Scenario) -> pd.DataFrame:
    """A row for each setting, then one for each outcome."""
    rows: list[dict[str, object]] = [
        {
            "name": name,
            "kind": setting.kind,
            "role": setting.role,
            "description": setting.label,
            "default": setting.plain(scenario.values[name]),
            "range": setting.allowed,
        }
        for name, setting in scenario.settings.items()
    ]
    rows += [
        {
            "name": name,
            "kind": "outcome",
            "description": outcome.label,
            "unit": outcome.unit,
            "good": outcome.good,
        }
        for name, outcome in scenario.outcomes.items()
    ]
    columns = ["name", "kind", "role", "description", "default", "range", "unit", "good"]
    return pd.DataFrame(rows, columns=columns, dtype=object)
