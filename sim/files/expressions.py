"""One-line questions, such as `2d6 + 1 >= 8`, as a scenario."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from oddsmith.sim.dice import Dice
from oddsmith.sim.errors import OddsmithError, at, quoted
from oddsmith.sim.files.shipped_calls import ShippedRules
from oddsmith.sim.language.evaluate import Scope
from oddsmith.sim.language.formula import Formula, parse
from oddsmith.sim.language.values import as_number
from oddsmith.sim.rulebook import Rulebook
from oddsmith.sim.scenario import Outcome, Outcomes, Scenario
from oddsmith.sim.settings import Amount, Settings


def expression_scenario(
    expressions: Sequence[str], names: Iterable[str], book: Rulebook
) -> Scenario:
    """One expression gives the outcome `value`. Several give an outcome each, named as written."""
    if not expressions:
        raise OddsmithError("give an expression, such as 2d6 + 1 >= 8")
    settings = {name.lower(): Amount(name, 0, -1e15, 1e15) for name in names}
    formulas = {}
    for text in expressions:
        with at(quoted(text)):
            formula = parse(text)
            formula.check_names(settings)
        formulas["value" if len(expressions) == 1 else formula.text] = formula
    for name in settings.keys() - {name for each in formulas.values() for name in each.names}:
        raise OddsmithError(f"no expression uses {name}")

    outcomes = {name: Outcome(f.text, "chance" * f.is_test) for name, f in formulas.items()}
    return Scenario(
        "odds", "What are the odds?", settings, outcomes, partial(_rule, formulas, book)
    )


def _rule(formulas: Mapping[str, Formula], book: Rulebook, dice: Dice, sheet: Settings) -> Outcomes:
    results = {}
    for name, formula in formulas.items():
        scope = Scope(vars(sheet), dice, formula.text, ShippedRules(book.shipped))
        value = scope.result(formula, quoted(formula))
        with at(quoted(formula)):
            results[name] = as_number(value)
    return results
