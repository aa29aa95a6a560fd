"""Every public name."""

from oddsmith.analysis.compare import Comparison
from oddsmith.analysis.tuning import Tuning
from oddsmith.bench.server import open_workbench
from oddsmith.calls import (
    explain,
    explore,
    odds,
    report,
    run,
    scenarios,
    show,
    strategy,
    sweep,
    trials,
)
from oddsmith.judging import check, compare, findings, fix, matchups, price, rank, tune
from oddsmith.reports.curves import plot
from oddsmith.reports.display import Result
from oddsmith.reports.matrices import Matchups, plot_matrix
from oddsmith.reports.play import Strategy
from oddsmith.reports.price_chart import plot_prices
from oddsmith.reports.rankings import plot_rank, plot_rolls
from oddsmith.sim.dice.die import Die
from oddsmith.sim.errors import OddsmithError, TooLargeError
from oddsmith.sim.graph.compound import either as where
from oddsmith.sim.graph.number import Number, ceil, clip, floor, look_up, maximum, minimum, nearest
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.cells import die_for
from oddsmith.sim.model.outcomes import Outcome, chance, cost
from oddsmith.sim.model.rows import Row, Rows
from oddsmith.sim.model.scenario import Example, Scenario, scenario
from oddsmith.sim.model.settings import (
    Amount,
    Choice,
    Rule,
    Settings,
    Switch,
    Whole,
    assumption,
    knob,
    pick,
    reading,
)
from oddsmith.sim.rules.dice import Dice
from oddsmith.workspace import init, lab

__all__ = [
    "Amount",
    "Catalogue",
    "Choice",
    "Comparison",
    "Dice",
    "Die",
    "Example",
    "Matchups",
    "Number",
    "OddsmithError",
    "Outcome",
    "Result",
    "Row",
    "Rows",
    "Rule",
    "Scenario",
    "Settings",
    "Strategy",
    "Switch",
    "TooLargeError",
    "Tuning",
    "Whole",
    "assumption",
    "ceil",
    "chance",
    "check",
    "clip",
    "compare",
    "cost",
    "die_for",
    "explain",
    "explore",
    "findings",
    "fix",
    "floor",
    "init",
    "knob",
    "lab",
    "look_up",
    "matchups",
    "maximum",
    "minimum",
    "nearest",
    "odds",
    "open_workbench",
    "pick",
    "plot",
    "plot_matrix",
    "plot_prices",
    "plot_rank",
    "plot_rolls",
    "price",
    "rank",
    "reading",
    "report",
    "run",
    "scenario",
    "scenarios",
    "show",
    "strategy",
    "sweep",
    "trials",
    "tune",
    "where",
]
