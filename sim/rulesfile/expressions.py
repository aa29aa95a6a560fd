"""One-line questions, such as `2d6 + 1 >= 8`, as a scenario."""

from collections.abc import Mapping, Sequence
from functools import partial

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.errors import OddsmithError, at, plain_name, quoted
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.language.formula import Formula, parse
from oddsmith.sim.language.kinds import Kinds
from oddsmith.sim.language.scope import Scope
from oddsmith.sim.language.steps import Steps
from oddsmith.sim.language.values import as_number
from oddsmith.sim.language.vocabulary import NONE
from oddsmith.sim.model.outcomes import Outcomes
from oddsmith.sim.model.rows import Shelf
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.model.settings import Amount, Settings
from oddsmith.sim.rulesfile.library import Scenarios, kinds_of
from oddsmith.sim.rulesfile.own_settings import own_outcome
from oddsmith.sim.rulesfile.rulebook import Rulebook


def expression_scenario(
    expressions: Sequence[str], names: Mapping[str, object], book: Rulebook
) -> Scenario:
    """One expression gives the outcome `value`. Several give an outcome each, named as written."""
    if not expressions:
        raise OddsmithError("give an expression, such as 2d6 + 1 >= 8")
    settings = {name.lower(): Amount(name, 0, -1e15, 1e15) for name in names}
    catalogues = {name: each for name, each in book.catalogues.items() if name not in settings}
    columns = [column for each in catalogues.values() for column in each.columns]
    vocabulary, formulas = NONE.with_more(columns, [*settings, *catalogues]), {}
    for text in expressions:
        with at(quoted(text)):
            formula = parse(text, vocabulary)
            formula.check_names([*settings, *catalogues], list(map(plain_name, book.own)))
        formulas["value" if len(expressions) == 1 else formula.text] = formula
    used = {name for each in formulas.values() for name in each.names + each.columns}
    for name in settings.keys() - used:
        raise OddsmithError(f"no expression uses {name}")

    kinds = Kinds(Steps({}, None, None, ""), {}, partial(kinds_of, book.scenario))
    outcomes = {
        name: own_outcome(name, {"description": formula.text}, kinds.of(formula.tree))
        for name, formula in formulas.items()
    }
    shelf = Shelf({}, {name: each for name, each in catalogues.items() if name in used})
    rule = partial(_rule, formulas, book)
    scenario = Scenario("odds", "What are the odds?", settings, outcomes, rule, shelf=shelf)
    return scenario.changed(names)


def _rule(formulas: Mapping[str, Formula], book: Rulebook, dice: Dice, sheet: Settings) -> Outcomes:
    results = {}
    for name, formula in formulas.items():
        scope = Scope(vars(sheet), dice, formula.text, Scenarios(book.scenario))
        value = scope.result(formula, quoted(formula))
        with at(quoted(formula)):
            results[name] = value if isinstance(value, Word) else as_number(value)
    return results
