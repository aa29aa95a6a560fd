"""The chapters about the documents themselves: examples, readings, errata and the appendix."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from oddsmith.analysis.audit import audit
from oddsmith.analysis.commands import assignment, shell_word
from oddsmith.analysis.words import counted, figure, listed, one_in, percent
from oddsmith.reports import blocks
from oddsmith.reports.blocks import Block, Bullet
from oddsmith.reports.figures import panels, share_legend
from oddsmith.reports.rankings import plot_rolls, ranked_bars
from oddsmith.reports.study import Study
from oddsmith.reports.style import scale, styled
from oddsmith.reports.summary import MOST_EDITS, edits_table

_LUCKY = 0.35
_MOST_READINGS = 10
_VERDICTS = {
    "agrees": ("agrees", "agree"),
    "contradicts": ("contradicts the rules", "contradict the rules"),
    "depends": ("depends on something unstated", "depend on something unstated"),
    "roll": ("is a dice roll", "are dice rolls"),
}
_ROLES = {
    "reading": "Readings of unclear sentences",
    "assumption": "Assumptions about the base games",
}


def examples_and_readings(study: Study) -> Iterator[Block]:
    chances = study.audit["chance"].dropna()
    chances = chances if (chances < _LUCKY).any() else chances[:0]
    if len(chances) or len(study.readings):
        yield blocks.heading("Examples and unclear sentences", 1)
    if len(chances):
        yield _luck(study, chances)
    if len(study.readings):
        yield _readings(study, study.readings[:_MOST_READINGS])


def _luck(study: Study, chances: "pd.Series[float]") -> Block:
    drawn, (ax,) = panels(1, 0.7 + 0.36 * min(len(chances), 12))
    before = audit(study.baseline.rule_sets(study.subjects)) if study.is_variant else None
    plot_rolls(study.audit, ax=ax, before=before)
    verdict = f"{counted((chances < _LUCKY).sum(), 'printed roll')} of {len(chances)}"
    return blocks.chart(
        "Are the published examples typical or lucky?",
        f"{verdict} took real luck; the rarest comes up {one_in(chances.min())}",
        share_legend(drawn),
        f"Exact. A roll is lucky when that result or better has under a {percent(_LUCKY)} chance.",
    )


@styled()
def _readings(study: Study, readings: pd.DataFrame) -> Block:
    drawn, (ax,) = panels(1, 0.7 + 0.34 * len(readings))
    labels = [f"{label}: {to}" for label, to in readings[["label", "to"]].to_numpy()]
    ranked_bars(labels, readings["size"], list(map(percent, readings["size"])), ax)
    scale(ax.xaxis, chance=True)
    top = readings.iloc[0]
    ax.set_xlabel(f"Largest change in any {'chance' if top['of_chance'] else 'outcome'}")
    return blocks.chart(
        "Which unclear sentence matters most?",
        f"“{top['label']}” matters most: reading it as “{top['to']}” {top['effect']}",
        drawn,
        "Each bar is another reading, tried alone at the default inputs"
        + ", after the changes" * study.is_variant
        + ".",
    )


def errata(study: Study) -> Iterator[Block]:
    counts = study.audit["verdict"].value_counts()
    if "contradicts" not in counts and "depends" not in counts:
        return
    told = listed(
        f"{counts[key]} {forms[int(counts[key] > 1)]}"
        for key, forms in _VERDICTS.items()
        if key in counts
    )
    yield blocks.heading("Errata", 1)
    yield blocks.paragraph(
        "Each printed value was worked out again by the rules in this report. "
        f"Of {len(study.audit)}, {told}."
    )
    for verdict in ("contradicts", "depends"):
        if not (found := study.audit[study.audit["verdict"] == verdict].to_dict("records")):
            continue
        columns = {"What": [row["what"] for row in found]}
        if verdict == "depends":
            columns["Depends on"] = [row["unstated"] for row in found]
        widths = [1] * len(columns) + [0, 0]
        for heading, key in (("Printed", "published"), ("By the rules", "computed")):
            columns[heading] = [figure(row[key]) for row in found]
        rows, title = zip(*columns.values(), strict=True), f"Values that {_VERDICTS[verdict][1]}"
        yield blocks.table(list(columns), rows, widths, title=title)


def appendix(study: Study) -> Iterator[Block]:
    parts: list[Block] = []
    if len(study.edits) > MOST_EDITS:
        parts += [blocks.heading("Every change"), edits_table(study)]
    for role, title in _ROLES.items():
        if tables := list(_knob_tables(study, role)):
            parts += [blocks.heading(title), *tables]
    yield from [blocks.heading("Appendix", 1), *parts] if parts else ()
    credits = {f"{rules.title}.": rules.credit for rules in study.rule_sets if rules.credit}
    yield blocks.small_print([*credits.items(), *_recipe(study)])


def _knob_tables(study: Study, role: str) -> Iterator[Block]:
    for rules in study.rule_sets:
        rows = {
            each.settings[name].label: each.settings[name].words(each.values[name])
            for each in rules.scenarios
            for name in each.with_role(role)
        }
        if len(rows) > 0:
            yield blocks.table([rules.title, "Taken as"], rows.items(), [1, 1])


def _recipe(study: Study) -> Iterator[Bullet]:
    book, method, file = study.book, study.method, Path(study.book.file).name
    packages = ("oddsmith", "numpy", "pandas", "matplotlib", "typst")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    yield "Dice.", f"Seed {method.seed}, and up to {method.trials:,} trials for each sampled point."
    yield "Versions.", f"{versions}."
    names = [each if isinstance(each, str) else each.name for each in study.subjects]
    words = ["oddsmith report", *map(shell_word, names)]
    if book.text:
        yield "Rules.", f"Attached to this file: {listed([file, *book.spreadsheets])}."
        words += ["--rules", shell_word(file)]
    for name in book.overrides:
        scenario = next(each for each in study.scenarios.values() if name in each.changes)
        words += ["--set", assignment(scenario, name, [scenario.values[name]])]
    words.append(f"--paper {study.paper} --seed {method.seed} --trials {method.trials}")
    if not book.declared_in_python:
        yield "To rebuild it.", " ".join(words + ["-o report.html"] * study.live)
