"""The questions that a report asks of a rule that declares none."""

from typing import Any

from oddsmith.analysis.choice_points import makes_choices
from oddsmith.analysis.grid import thinned
from oddsmith.analysis.wording import Wording
from oddsmith.sim.model.rows import Rows
from oddsmith.sim.model.ruleset import Question
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount

_MOST_CHARTS = 12
_MOST_OUTCOMES = 6
_CARD_ROWS = 48  # in all of its tables


def _variable(scenario: Scenario) -> list[str]:
    """The settings that have a range to chart, numbers first."""
    names = scenario.with_role("input", "pick", "knob", "reading", "assumption")
    names = [name for name in names if len(scenario.usual(name)) > 1]
    return sorted(names, key=lambda name: not isinstance(scenario.settings[name], Amount))


def _shown(scenario: Scenario) -> list[str]:
    names = sorted(scenario.outcomes, key=lambda name: scenario.outcomes[name].required)
    first = list(dict.fromkeys(scenario.outcomes[name].of or name for name in names))
    return scenario.outcomes_named(first[:_MOST_OUTCOMES])


def chart_questions(scenario: Scenario) -> list[Question]:
    """One for each setting. The first has a line for each option of a small choice."""
    names = _variable(scenario)
    numbers = [name for name in names if isinstance(scenario.settings[name], Amount)]
    small = [name for name in names if name not in numbers and len(scenario.usual(name)) <= 3]
    questions = []
    for name in names[:_MOST_CHARTS]:
        first = [name] == numbers[:1]
        vary: dict[str, Any] = {name: thinned(scenario.usual(name), 41)}
        vary |= dict.fromkeys(small[:1] if first else ())
        ask = f"What changes with {Wording(scenario).setting(name)}?"
        sampled = first and not makes_choices(scenario)  # each point would be solved once more
        questions.append(Question(ask, scenario.name, _shown(scenario), vary, sampled=sampled))
    return questions


def card_questions(scenario: Scenario) -> list[Question]:
    """Each outcome over the first two inputs."""
    names = _variable(scenario)
    inputs = [name for name in names if scenario.settings[name].kind == "input"]
    groups = [name for name in inputs if isinstance(scenario.settings[name], Rows)]
    inputs = groups[-1:] or inputs[:2]  # a group's name is too long to head a column
    if not any(isinstance(scenario.settings[name], Amount) for name in inputs):
        inputs.sort(key=lambda name: -len(scenario.usual(name)))
    shown = _shown(scenario)
    sides = zip(inputs or names, (min(max(_CARD_ROWS // len(shown), 3), 21), 10), strict=False)
    vary = {name: _strided(scenario, name, most) for name, most in sides}
    return [Question("", scenario.name, [name], vary) for name in shown if vary]


def _strided(scenario: Scenario, name: str, most: int) -> list[Any]:
    """Evenly spaced values, among them the one in force."""
    values, now = scenario.usual(name), scenario.values[name]
    stride = -(-len(values) // most)
    return values[(values.index(now) if now in values else 0) % stride :: stride]
