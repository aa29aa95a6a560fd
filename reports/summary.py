"""Page one, which must stand alone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from oddsmith.analysis.candidates import check_target
from oddsmith.analysis.compare import DEFAULTS
from oddsmith.analysis.method import cut_off_told
from oddsmith.analysis.run import Run
from oddsmith.analysis.sweeps import survey
from oddsmith.analysis.verdicts import COVERED, with_conditions
from oddsmith.analysis.wording import Wording
from oddsmith.analysis.words import bare, one_in, sentence, span
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block, Bullet
from oddsmith.reports.study import Study
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.ruleset import RuleSet
from oddsmith.sim.model.targets import Goal

_MOST_EDITS = 5
_MOST_EFFECTS = 4
_MOST_FINDINGS = 6


def summary(study: Study) -> Iterator[Block]:
    yield blocks.heading("What changed", 3)
    if study.is_variant:
        yield edits_table(study, _MOST_EDITS)
        unmoved = f"No outcome moves. {study.comparison.covered}"
        yield blocks.bullets([*_effects(study), *_faults(study)], unmoved)
    else:
        yield blocks.paragraph("Nothing: these are the rules as written.")
    yield blocks.heading("Are the targets met?", 3)
    yield blocks.bullets(_targets(study), "No targets are set for these rules.")
    yield blocks.heading("Top findings", 3)
    clean = f"No large cliff, reversal or free lunch turned up. {sentence(COVERED)}."
    yield blocks.bullets(_findings(study), clean)
    yield blocks.heading("What to watch for at the table", 3)
    yield blocks.bullets(_watch(study), "Nothing stands out at the defaults.")


def edits_table(study: Study, most: int | None = None) -> Block:
    edits = study.comparison.edits[["description", "before", "after"]].to_numpy()
    note = f"The appendix has all {len(edits)} changes." if len(edits[:most]) < len(edits) else ""
    return blocks.table(["Rule", "Before", "After"], edits[:most], [1, 1, 1], note=note)


def _effects(study: Study) -> Iterator[Bullet]:
    """Each rule set's largest change at the defaults, then its largest gain and loss for anyone."""
    moved = study.comparison.differences
    moved = moved.assign(
        rule_set=moved["scenario"].map(lambda name: study.scenarios[name].rule_set)
    )
    usual = moved[moved["who"] == DEFAULTS].drop_duplicates("rule_set")
    rest = moved.drop(usual.index).drop_duplicates(["rule_set", "outcome", "verdict"])
    rest = rest[~rest["change"].isin(usual["change"])]
    turn = rest.groupby("rule_set").cumcount() + rest.groupby(["rule_set", "verdict"]).cumcount()
    shown = pd.concat([usual, rest.iloc[np.argsort(turn, kind="stable")]])[:_MOST_EFFECTS]
    for name, rows in shown.groupby("scenario", sort=False):
        scenario, sentences = study.scenarios[str(name)], []
        for row in rows.to_dict("records"):
            who = f"For {row['who']}" if row["who"] in study.book.characters else row["who"]
            move = Wording(scenario).move(row["outcome"], row["before"], row["after"])
            sentences.append(f"{who}, the change {move}.")
        yield scenario.question, " ".join(sentences)


def _faults(study: Study) -> Iterator[Bullet]:
    for name, faults in study.comparison.coverage[["scenario", "faults"]].to_numpy():
        if faults:
            yield study.scenarios[name].question, faults


def _targets(study: Study) -> Iterator[Bullet]:
    for target in study.book.targets:
        if target.scenario not in study.scenarios:
            continue
        grid, name = check_target(study.book, target, study.method), target.goal.outcome
        say, outcome, means = Wording(grid.scenario), grid.scenario.outcomes[name], grid.mean(name)
        whom = f", for {target.character}" if target.character else ""
        text = target.title or f"Keep {say.outcome(name)} {_band(target.goal, outcome)}{whom}"
        text += f". Now: {span(means.min(), means.max(), outcome)}"
        misses = target.goal.miss(means)
        if misses.any() and target.across:
            worst = map(int, np.unravel_index(misses.argmax(), misses.shape))
            text += f", furthest off with {say.situation(grid.values_at(worst))}"
        yield "Missed." if misses.any() else "Met.", text + "."


def _band(goal: Goal, outcome: Outcome) -> str:
    if np.isinf(goal.low):
        return f"at {bare(round(goal.high, 9), outcome)} or less"
    low = bare(round(goal.low, 9), outcome)
    if np.isinf(goal.high):
        return f"at {low} or more"
    return f"between {low} and {bare(round(goal.high, 9), outcome)}"


def _findings(study: Study) -> Iterator[Bullet]:
    # A rule set, or a kind of flaw in it, counts for less each time that it is heard.
    found = study.findings
    turn = found.groupby(["rule_set", "kind"]).cumcount() + found.groupby("rule_set").cumcount() / 2
    most = _MOST_FINDINGS - 2 if study.is_variant else _MOST_FINDINGS
    for row in found.loc[(found["size"] / (1 + turn)).nlargest(most).index].to_dict("records"):
        yield study.scenarios[row["scenario"]].question, with_conditions(row)


def _watch(study: Study) -> Iterator[Bullet]:
    for rules in study.rule_sets:
        yield from _headline_chance(study, rules)
    for name, scenario in study.scenarios.items():
        if study.method.meter.cut_off.get(name, [0])[-1]:
            told = Run.of(scenario, study.method).cut_off_told
            others = sentence(cut_off_told(*study.method.meter.cut_off[name])) + "."
            yield "Play is cut short.", f"At the defaults: {told}" if told else others
    for row in study.readings[:1].to_dict("records"):
        text = f"Reading “{row['label']}” as “{row['to']}” {row['effect']}."
        yield "Agree on a reading first.", text
    if wrong := (study.audit["verdict"] == "contradicts").sum():
        text = f"The rules contradict {wrong} of the {len(study.audit)} printed values."
        yield "Do not copy the examples.", f"{text} The errata list them."


def _headline_chance(study: Study, rules: RuleSet) -> Iterator[Bullet]:
    """The first chance that the rule set's charts ask about, at the defaults."""
    asked = [(q.scenario, name, q.vary) for q in study.questions(rules) for name in q.outcomes]
    for scenario_name, name, varied in asked:
        scenario = study.book.scenario(scenario_name)
        if scenario.outcomes[name].yes_no:
            say, chance = Wording(scenario), survey(scenario, {}, study.method, [name]).mean(name)
            named = scenario.changed({setting: scenario.values[setting] for setting in varied})
            given = Wording(named).held() or "the rules as they stand"
            if 0 < chance < 1:
                text = f"with {given}, {say.outcome(name)} is {one_in(float(chance))}."
                yield f"{rules.title}.", sentence(text)
                return
