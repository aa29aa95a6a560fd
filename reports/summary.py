"""Page one, the verdict: what the changes do, what the rule comes to, and what to watch for."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from oddsmith.analysis.compare import DEFAULTS
from oddsmith.analysis.method import cut_off_told
from oddsmith.analysis.questions import comparisons
from oddsmith.analysis.run import Run
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import one_in, sentence, span
from oddsmith.reports import blocks, sketches
from oddsmith.reports.blocks import Block, Bullet
from oddsmith.reports.distributions import plot_distribution
from oddsmith.reports.study import Study
from oddsmith.reports.style import styled, with_unit
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.scenario import Scenario

MOST_EDITS = 5
MOST_ANSWERED = 3  # scenarios
MOST_EFFECTS = 2
_MOST_CASES = 3


def changes(study: Study) -> Iterator[Block]:
    """The edits, and the outcomes that they move most."""
    if not study.is_variant:
        return
    yield edits_table(study, MOST_EDITS)
    moved = study.comparison.differences.dropna(subset="change")
    distinct = moved["scenario"].isin([x.name for rules in study.rule_sets for x in rules.distinct])
    moved = moved[distinct] if distinct.any() else moved
    moved = moved.assign(rule_set=[study.scenarios[name].rule_set for name in moved["scenario"]])
    # What moves at the defaults comes first, and each rule set has a turn.
    moved = moved.sort_values("who", key=lambda who: who != DEFAULTS, kind="stable")
    largest = moved.drop_duplicates(["rule_set", "outcome"])
    largest = largest.iloc[np.argsort(largest.groupby("rule_set").cumcount(), kind="stable")]
    for name, outcome in largest[["scenario", "outcome"]][:MOST_EFFECTS].to_numpy():
        yield _effect(
            study, name, outcome, moved.query("scenario == @name and outcome == @outcome")
        )
    if moved.empty:
        yield blocks.paragraph(f"No average moves. {study.comparison.covered}")
    faults = study.comparison.coverage[["scenario", "faults"]].to_numpy()
    yield from blocks.bullets((study.scenarios[name].question, x) for name, x in faults if x)


def edits_table(study: Study, most: int | None = None) -> Block:
    edits = study.edits[["description", "before", "after"]].to_numpy()
    note = f"The appendix has all {len(edits)} changes." if len(edits[:most]) < len(edits) else ""
    return blocks.table(["What changed", "Before", "After"], edits[:most], [1, 1, 1], note=note)


def _effect(study: Study, name: str, outcome: str, rows: pd.DataFrame) -> Block:
    """The first case, and then the largest move each way."""
    scenario = study.scenarios[name]
    rows = pd.concat([rows[:1], rows[1:].drop_duplicates("verdict")])
    rows = rows.drop_duplicates(["before", "after"])[:_MOST_CASES]
    say, sentences = Wording(scenario), []
    for row in rows.to_dict("records"):
        who = f"For {row['who']}" if row["who"] in study.book.characters else row["who"]
        sentences.append(f"{who}, the change {say.move(outcome, row['before'], row['after'])}.")
    series = {"Before": rows["before"].to_numpy(), "After": rows["after"].to_numpy()}
    figure = sketches.bars(list(rows["who"]), series, scenario.outcomes[outcome])
    return blocks.verdict(scenario.question, sentences[0], figure, note=" ".join(sentences[1:]))


def main_results(study: Study) -> Iterator[Block]:
    """For a report on a few scenarios: the answer to each one's question."""
    for rules in study.rule_sets if len(study.scenarios) <= MOST_ANSWERED else ():
        # A list's first chart answers for every option, and the default one is no news.
        if rules.contents.charts or not any(comparisons(rules.scenarios[0])):
            yield _main_result(study, rules.scenarios[0])


def _main_result(study: Study, scenario: Scenario) -> Block:
    result, say = Run.of(scenario, study.in_full), Wording(scenario)
    name = next((x for x in scenario.outcomes if x not in scenario.required), "")
    outcome = scenario.outcomes[name := name or scenario.required[0]]
    found = result.statistics(name)
    if outcome.of:
        chances = result.distribution(outcome.of)
        name = f"{scenario.outcomes_named([outcome.of])[int(chances.argmax())]}"
        text = (
            f"nothing is likelier than “{chances.idxmax()}”, at {say.rounded(name, chances.max())}"
        )
    elif outcome.yes_no:
        text = f"{say.outcome(name)} is {say.value(name, found.mean)}"
        text += f", {one_in(found.mean)}" * (0 < found.mean < 0.95)
    else:
        text = f"expect {say.outcome(name)} to average {say.rounded(name, found.mean)}"
        if found.p10 < found.p90:
            text += f", with the middle 80% of trials from {span(found.p10, found.p90, outcome)}"
    note = f"{study.given(scenario, ())} {sentence(result.basis)}."
    return blocks.verdict(scenario.question, f"{text}.", _main_sketch(result, name), note=note)


@styled()
def _main_sketch(result: Run, name: str) -> Figure:
    outcomes = result.scenario.outcomes
    if not (outcome := outcomes[name]).yes_no:
        figure, ax = sketches.blank(f"{with_unit(outcome)}: the chance of each value")
        plot_distribution(result, name, ax=ax).set(xlabel="", ylabel="")
        return figure
    alike = [x for x, each in outcomes.items() if each.yes_no and each.of == outcome.of]
    labels = [sentence(outcomes[each].word or outcomes[each].label) for each in alike]
    chances = np.array(list(map(result.mean, alike)))
    if len(alike) == 1:
        return sketches.bars(["Yes", "No"], {"": np.append(chances, 1 - chances)}, outcome)
    return sketches.bars(labels, {"": chances}, Outcome("Chance", "chance"))


def cautions(study: Study) -> Iterator[Bullet]:
    for row in study.readings[:1].to_dict("records"):
        yield "Agree on a reading.", f"Reading “{row['label']}” as “{row['to']}” {row['effect']}."
    if wrong := (study.audit["verdict"] == "contradicts").sum():
        text = f"The rules contradict {wrong} of the {len(study.audit)} printed values."
        yield "Do not copy the examples.", f"{text} The errata list them."


def cut_short(study: Study) -> Iterator[Bullet]:
    shares = study.method.meter.cut_off
    for name, scenario in study.scenarios.items():
        if shares.get(name, [0])[-1]:
            told = Run.of(scenario, study.method).cut_off_told
            others = sentence(cut_off_told(*shares[name])) + "."
            yield "Play is cut short.", f"At the defaults: {told}" if told else others
