"""One part of a report at a time, about the scenario that a designer is looking at."""

from dataclasses import replace
from pathlib import Path

from oddsmith.analysis import story
from oddsmith.analysis.choice_points import choice_points, makes_choices
from oddsmith.analysis.findings.search import Inspection
from oddsmith.analysis.fixes import edit_told
from oddsmith.analysis.matchups import matchup_grid, rival_settings
from oddsmith.analysis.method import Method
from oddsmith.analysis.prices import PriceList, price_grid
from oddsmith.analysis.verdicts import COVERED
from oddsmith.analysis.words import sentence
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block
from oddsmith.reports.document import write_report
from oddsmith.reports.figures import price_figure
from oddsmith.reports.flaws import flaw_verdict
from oddsmith.reports.matrices import Matchups
from oddsmith.reports.play_page import best_play
from oddsmith.reports.study import Study
from oddsmith.reports.targets import target_verdicts
from oddsmith.reports.variant import Variant
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rulesfile.rulebook import Rulebook

Menus = dict[str, dict[str, str]]  # by each menu's label: its options, the likeliest first

_MOST_FINDINGS = 10


def _looked_at(variant: Variant) -> Rulebook:
    return variant.book.overridden(variant.changes("input"), [variant.name])


def findings(method: Method, variant: Variant) -> list[Block]:
    inspection = Inspection.of(_looked_at(variant), method)
    causes, told = inspection.causes([variant.name]), []
    for cause in (shown := causes[:_MOST_FINDINGS]):
        told.append(flaw_verdict(cause.finding, inspection))
        method.runner.tell(len(told), len(shown) + 1)
    if len(causes) > len(shown):
        told.append(blocks.paragraph(f"Mend these to see {len(causes) - len(shown)} smaller ones."))
    return told or [blocks.paragraph(f"Nothing found. {sentence(COVERED)}.")]


def targets(method: Method, variant: Variant) -> list[Block]:
    """Each of the file's, whichever scenario it is for."""
    if not (names := [each.scenario for each in variant.book.targets]):
        raise OddsmithError(
            "these rules set no target. To set one, add the line [[targets]], and under it "
            f'scenario = "{variant.name}" and a goal such as goal = "NAME = 40..60%"'
        )
    return list(target_verdicts(Study(variant.book, names, method, "a4")))


def _settings(scenario: Scenario, *first: str) -> dict[str, str]:
    names = [*first, *scenario.with_role("pick"), *scenario.with_role("input")]
    return {x: scenario.settings[x].label for x in names if len(scenario.usual(x)) > 1}


def _outcomes(scenario: Scenario, first: list[str]) -> dict[str, str]:
    return {name: scenario.outcomes[name].label for name in [*first, *scenario.outcomes]}


def price_menus(scenario: Scenario) -> Menus:
    inputs = {
        name: x for name, x in _settings(scenario).items() if name in scenario.with_role("input")
    }
    nothing = {"": "nothing"}
    alone_first = scenario.shipped_in or not scenario.costs
    return {
        "Price each": _settings(scenario),
        "For its": _outcomes(scenario, scenario.benefits),
        "Against": _outcomes(scenario, scenario.costs or list(scenario.outcomes)[1:]),
        "Averaged over": nothing | inputs if alone_first else inputs | nothing,
    }


def prices(
    method: Method, variant: Variant, over: str | None, value: str, cost: str, across: str
) -> list[Block]:
    scenario = variant.scenario
    if not over or value == cost:
        raise OddsmithError(
            "a price list needs options to price, what they give, and what they cost"
        )
    priced, span = (scenario.varied(dict.fromkeys(filter(None, [x]))) for x in (over, across))
    grid = price_grid(scenario, priced, span, [value, cost], method)
    found = PriceList(grid, value, cost).check()
    frame, told = found.frame(), " ".join(found.sentences())
    chart = blocks.chart("", told, price_figure(frame), f"{sentence(frame.attrs['basis'])}.")
    edit = found.as_cells(scenario, method, found.suggestions) if found.rises else {}
    return [chart | blocks.fix(scenario, edit) | {"advice": f"Change {edit_told(scenario, edit)}."}]


def matchup_menus(scenario: Scenario) -> Menus:
    rows = _settings(scenario, *rival_settings(scenario))
    return {
        "Rows": rows,
        "Columns": _settings(scenario, *list(rows)[1:2]),
        "Outcome": _outcomes(scenario, scenario.benefits),
    }


def matchups(
    method: Method, variant: Variant, rows: str | None, columns: str | None, outcome: str
) -> list[Block]:
    scenario, method = variant.scenario, replace(method, thinning=25)
    between = scenario.varied(dict.fromkeys(filter(None, [rows, columns])))
    if len(between) < 2:
        raise OddsmithError("matchups need two different settings to set against each other")
    found = Matchups(matchup_grid(scenario, between, outcome, method), outcome)
    first, *others = found.sentences()
    return [blocks.chart("", first, found.figure(), found.basis), *map(blocks.paragraph, others)]


def play(method: Method, variant: Variant) -> list[Block]:
    if not (makes_choices(scenario := variant.scenario) and choice_points(scenario)):
        raise OddsmithError(
            "this scenario leaves no choice to a player. A rule does that with choose()"
        )
    return list(best_play(Study(variant.book, [variant.name], method, "a4"), scenario))


def trial(method: Method, variant: Variant, seed: int) -> list[Block]:
    told = story.story(variant.scenario, {}, seed)
    ends = told[told["outcome"] != ""][["step", "told"]].to_numpy()
    steps, last = [], ""
    for row in told[told["outcome"] == ""].to_dict("records"):
        step = row["step"].removeprefix(f"{row['part']}: ")
        steps.append([row["part"] * (row["part"] != last), step, row["rolled"], row["told"]])
        last = row["part"]
    return [
        blocks.table(["Outcome", "Result"], ends, [1, 1], note=f"Seed {seed}."),
        blocks.table(["", "Step", "Rolled", "Result"], steps, [1, 1, 1, 1]),
    ]


def report(method: Method, variant: Variant, path: Path) -> Path:
    """On the file's own scenarios, or else on the shipped rule set in view."""
    book, scenario = variant.for_a_report(variant.book.file), variant.scenario
    return write_report(book, [scenario.rule_set] * bool(scenario.shipped_in), path, "a4", method)
