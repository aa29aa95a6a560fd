"""The questions that a report asks of a rule that declares none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from oddsmith.analysis.choice_points import makes_choices
from oddsmith.analysis.grid import thinned
from oddsmith.analysis.matchups import rival_settings
from oddsmith.analysis.wording import Wording
from oddsmith.sim.model.contents import Contents, Question
from oddsmith.sim.model.rows import Rows
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount
from oddsmith.sim.rules import SHIPPED

_MOST_CHARTS = 3
_MOST_OUTCOMES = 3
_MOST_TABLES, _MOST_COLUMNS = 4, 6
_MOST_RIVALS = 12
_CARD_ROWS = 36  # in all of its tables


def variable(scenario: Scenario) -> list[str]:
    """The settings that have a range to chart, numbers first."""
    names = scenario.with_role("input", "pick", "knob", "reading", "assumption")
    names = [name for name in names if len(scenario.usual(name)) > 1]
    return sorted(names, key=lambda name: not isinstance(scenario.settings[name], Amount))


def foremost(scenario: Scenario) -> list[str]:
    """Its inputs, with those first that its rule set's report varies most. It plays no rule."""
    shipped = SHIPPED[scenario.shipped_in].contents if scenario.shipped_in else Contents()
    asked = Counter(name for each in (*shipped.charts, *shipped.tables) for name in each.vary)
    names = [x for x in scenario.with_role("input", "pick") if len(scenario.usual(x)) > 1]
    return sorted(names, key=lambda name: -asked[name])


def _shown(scenario: Scenario) -> list[str]:
    names = sorted(scenario.outcomes, key=lambda name: scenario.outcomes[name].required)
    first = list(dict.fromkeys(scenario.outcomes[name].of or name for name in names))
    return scenario.outcomes_named(first[:_MOST_OUTCOMES])


def chart_questions(scenario: Scenario, weighty: Sequence[str]) -> list[Question]:
    """Its prices or its matchups, and then the settings that matter most."""
    name, say, shown = scenario.name, Wording(scenario), _shown(scenario)
    questions = list(comparisons(scenario))
    told = [each for question in questions for each in question.vary if question.kind != "price"]
    names = [each for each in weighty if each not in told]
    numbers = [each for each in names if isinstance(scenario.settings[each], Amount)]
    small = [each for each in names if each not in numbers and len(scenario.usual(each)) <= 3]
    small = [x for x in small if not isinstance(scenario.settings[x], Rows)][: bool(numbers)]
    for each in [each for each in names if each not in small][: _MOST_CHARTS - len(questions)]:
        first = [each] == numbers[:1]
        vary = {each: thinned(scenario.usual(each), 41)} | dict.fromkeys(small if first else ())
        # A word's bars have no points, and a game's would each be solved once more.
        sampled = first and not (scenario.outcomes[shown[0]].of or makes_choices(scenario))
        questions.append(
            Question(f"What changes with {say.setting(each)}?", name, shown, vary, sampled=sampled)
        )
    if len(numbers) > 1 and not makes_choices(scenario):
        down, across = numbers[:2]
        vary = {down: _strided(scenario, down, 7), across: _strided(scenario, across, 13)}
        ask = f"How do {say.setting(down)} and {say.setting(across)} work together?"
        questions.append(Question(ask, name, shown[:1], vary, kind="heatmap"))
    return questions


def comparisons(scenario: Scenario) -> Iterator[Question]:
    """Its matchups and its prices, where it has them."""
    picks, inputs = scenario.with_role("pick"), scenario.with_role("input")
    between, gives, costs = rival_settings(scenario), scenario.benefits, scenario.costs
    if between and gives and 1 < len(scenario.usual(between[0])) <= _MOST_RIVALS:
        yield Question(
            "Who beats whom?", scenario.name, gives[:1], dict.fromkeys(between), kind="matchups"
        )
    if len(picks) == len(gives) == len(costs) == 1 and 4 <= len(scenario.usual(picks[0])) <= 300:
        across = [name for name in inputs if 1 < len(scenario.usual(name)) <= 12]
        vary = dict.fromkeys([*picks, *across[:1]])
        yield Question("Is each worth its price?", scenario.name, gives + costs, vary, kind="price")


def card_questions(scenario: Scenario) -> list[Question]:
    """Each outcome over the first two inputs."""
    names = variable(scenario)
    if any(each.kind == "matchups" for each in comparisons(scenario)):
        return []  # its heatmap has every number
    inputs = [name for name in names if scenario.settings[name].kind == "input"]
    groups = [name for name in inputs if isinstance(scenario.settings[name], Rows)]
    inputs = groups[-1:] or inputs[:2]  # a group's name is too long to head a column
    if not any(isinstance(scenario.settings[name], Amount) for name in inputs):
        inputs.sort(key=lambda name: -len(scenario.usual(name)))
    shown = _shown(scenario)[:_MOST_TABLES]
    sides = zip(inputs or names, (min(max(_CARD_ROWS // len(shown), 3), 21), 10), strict=False)
    vary = {name: _strided(scenario, name, most) for name, most in sides}
    if len(vary) == 1:
        (name,) = vary
        vary, shown = {name: _strided(scenario, name, 16)}, list(scenario.outcomes)[:_MOST_COLUMNS]
    return [Question("", scenario.name, shown, vary)] if vary else []


def _strided(scenario: Scenario, name: str, most: int) -> list[Any]:
    """Evenly spaced values, among them the one in force."""
    values, now = scenario.usual(name), scenario.values[name]
    stride = -(-len(values) // most)
    return values[(values.index(now) if now in values else 0) % stride :: stride]
