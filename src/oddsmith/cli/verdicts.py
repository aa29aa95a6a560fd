"""The screens for judging a rule: check, compare, rank, tune and findings."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from oddsmith.analysis.commands import as_sets
from oddsmith.analysis.compare import Comparison
from oddsmith.analysis.frames import records
from oddsmith.analysis.tuning import Tuning
from oddsmith.analysis.verdicts import COVERED
from oddsmith.analysis.words import bare, change, counted, figure, listed, percent, sentence, span
from oddsmith.cli.terminal import Format, as_data, say, table, tell_of
from oddsmith.sim.model.outcomes import Outcome

Row = Mapping[str, Any]
_MOST_COLUMNS = 4  # with more settings than this, a row names only those that it changes
_MOST_EFFECTS = 4  # JSON and CSV have every outcome


def _first(frame: pd.DataFrame, top: int) -> list[dict[Any, Any]]:
    return records(frame[: top or None])


def _with_nan(row: Mapping[Any, Any]) -> dict[Any, Any]:
    return {key: math.nan if value is None else value for key, value in row.items()}


def _rest(frame: pd.DataFrame, top: int) -> None:
    if top and len(frame) > top:
        say(f"... and {len(frame) - top:,} more. --top 0 shows them all.")


def _basis(frame: pd.DataFrame) -> str:
    return listed(frame["method"].unique(), "or")


def audit(frame: pd.DataFrame, shape: Format) -> None:
    if as_data(shape, frame):
        return
    for rule_set, part in frame.groupby("rule_set", sort=False):
        say(str(rule_set), "bold")
        rows = [(*_values(row), _verdict(row)) for row in records(part)]
        table(["What", "Published", "Computed", "Verdict"], rows, "lrrn")
        say()
    counts = [f"{verdict} {count}" for verdict, count in frame["verdict"].value_counts().items()]
    say(f"{counted(len(frame), 'value')} checked exactly. {sentence(', '.join(counts))}".strip())


def _values(row: Row) -> tuple[str, str, str]:
    computed = "n/a" if row["computed"] is None else figure(row["computed"])
    return row["what"], figure(row["published"]), computed


def _verdict(row: Row) -> str:
    if row["verdict"] == "roll" and (chance := row.get("chance")) is not None:
        return f"roll: {f'{chance:.1%}' if 0.001 < chance < 0.999 else percent(chance)} or better"
    return "CONTRADICTS" if row["verdict"] == "contradicts" else row["verdict"]


def comparison(found: Comparison, shape: Format, top: int) -> None:
    edits, differences, examples = found.edits, found.differences, found.examples
    for name, faults in found.coverage[["scenario", "faults"]].to_numpy():
        tell_of(faults and f"{name}: {faults}")
    if as_data(shape, differences, lambda: {n: records(part) for n, part in vars(found).items()}):
        return
    say("Edits" if len(edits) else "Nothing is edited.", "bold")
    if len(edits):
        rows = edits.drop(columns="description").to_numpy()
        table(["Rule set", "Setting", "Before", "After"], rows, "nn")
    say()
    if len(differences):
        # Scenarios that share a price or a roll would each tell of the same change.
        differences = differences.drop_duplicates(["outcome", "who", "before", "after"])
        say(f"Who gains and loses, largest first ({_basis(differences)})", "bold")
        moves = map(_difference, _first(differences, top))
        table(["Outcome", "Who", "Before", "After", "Change", ""], moves, "llrrrn")
        _rest(differences, top)
    else:
        say("No outcome changes.")
    say(found.covered)
    say()
    if len(examples):
        say("Published examples", "bold")
        changed = [(*_values(r), r["verdict_before"], _verdict(r)) for r in records(examples)]
        table(["What", "Published", "Now", "Before", "After"], changed, "lrrnn")
    else:
        say("No published example changes its verdict.")


def _difference(row: Row) -> tuple[str, ...]:
    row = _with_nan(row)
    outcome, error = Outcome("", row["unit"]), (row["high"] - row["low"]) / 2
    moved = change(row["change"], outcome, error)
    if error > 0:
        moved = f"{moved.removesuffix(' points')} +/- {change(error, outcome, error)[1:]}"
    numbers = (bare(row["before"], outcome), bare(row["after"], outcome), moved)
    return f"{row['scenario']}: {row['outcome']}", row["who"], *numbers, row["verdict"]


def ranking(frame: pd.DataFrame, shape: Format, top: int) -> None:
    tell_of(frame.attrs["faults"])
    if as_data(shape, frame):
        return
    for name, part in frame.groupby("outcome", sort=False):
        outcome, moves = Outcome(**frame.attrs["outcomes"][name]), part[part["change"] != 0]
        now = bare(part["before"].iloc[0], outcome)
        say(f"{outcome.label}: {now} now ({_basis(part)})", "bold")
        if rows := [_move(row, outcome) for row in _first(moves, top)]:
            table(["Setting", "Kind", "From", "To", "Gives", "Change"], rows, "nnllrr")
        else:
            say("No single step moves it.")
        _rest(moves, top)
        say()
    if frame.empty:
        say("This scenario has no setting to move.")


def _move(row: Row, outcome: Outcome) -> tuple[object, ...]:
    gives = bare(row["after"], outcome), change(row["change"], outcome)
    return row["setting"], row["role"], row["now"], row["to"], *gives


def tuning(found: Tuning, shape: Format, top: int) -> None:
    solutions = found.solutions
    flat = solutions.set_axis([".".join(column) for column in solutions.columns], axis=1)
    if as_data(shape, flat, found.to_dict):
        tell_of(found.faults_told)
        return
    tried = counted(found.candidates, "candidate")
    basis = f"({'all' if found.exhaustive else 'a search of'} {tried}, {found.method})"
    if len(solutions):
        say(f"{counted(len(solutions), 'solution')}, best first {basis}", "bold")
    else:
        then = "The nearest miss:" if len(found.nearest) else "The rules allow none of them."
        among = " among those that can be played" * bool(found.faults_told)
        say(f"No solution{among} {basis}. {then}", "bold")
    if rows := [_solution(found, row) for row in _first(solutions, top) or records(found.nearest)]:
        varied = list(solutions["settings"].columns)
        varied = varied if len(varied) <= _MOST_COLUMNS else ["Changes"]
        aims = [*found.targets, *filter(None, [found.objective])]
        table([*varied, *aims, "Side effects"], rows, "n" * len(varied) + "r" * len(aims))
    _rest(solutions, top)
    if found.faults_told:
        say(found.faults_told, "bold")


def _solution(found: Tuning, row: Mapping[tuple[str, str], Any]) -> list[object]:
    outcomes, row = found.scenario.outcomes, _with_nan(row)
    chosen = {name: value for (group, name), value in row.items() if group == "settings"}
    cells: list[object] = list(chosen.values())
    if len(chosen) > _MOST_COLUMNS:
        now = found.scenario.plain({name: found.scenario.values[name] for name in chosen})
        edits = [f"{name} {now[name]} -> {x}" for name, x in chosen.items() if x != now[name]]
        cells = ["\n".join(edits) or "none"]
    for title, name in found.targets.items():
        cells.append(span(row["lowest", title], row["highest", title], outcomes[name]))
    told = {name: bare(row["outcomes", name], outcome) for name, outcome in outcomes.items()}
    cells += [told[found.objective]] if found.objective else []
    effects = [
        f"{name} {before} -> {told[name]}"
        for name, outcome in outcomes.items()
        if name not in (found.objective, *found.targets.values())
        and (before := bare(found.current[name], outcome)) != told[name]
    ]
    more = [f"and {len(effects) - _MOST_EFFECTS} more"] * (len(effects) > _MOST_EFFECTS)
    return [*cells, ", ".join(effects[:_MOST_EFFECTS] + more) or "none"]


def _fixes_as_data(shape: Format, frame: pd.DataFrame) -> bool:
    """JSON has each fix as an object, and CSV as text, such as `bonus=2; cost=3`."""
    texts = ["; ".join(f"{name}={x}" for name, x in (fix or {}).items()) for fix in frame["fix"]]
    flat = frame.assign(fix=texts)
    return as_data(shape, flat, lambda: records(frame))


def findings(frame: pd.DataFrame, shape: Format, top: int) -> None:
    if _fixes_as_data(shape, frame):
        return
    for number, row in enumerate(_first(frame, top), 1):
        say(f"{number}. {sentence(row['kind'])} in {row['scenario']} ({row['method']})", "bold")
        say(row["finding"])
        if row["held"]:
            say(f"That is with {row['held']}.")
        if row["also"]:
            say(f"It shows in {row['also']} too.")
        say(f"  {row['command']}", "dim", wrap=False)
        _advice(row)
        say()
    _rest(frame, top)
    if frame.empty:
        say(f"Nothing found. {sentence(COVERED)}.")


def changes(frame: pd.DataFrame, shape: Format) -> None:
    if _fixes_as_data(shape, frame):
        return
    for row in records(frame):
        done = "Fixed" if row["fix"] else "Left"
        say(f"{done}: {row['kind']} in {row['scenario']}", "bold")
        say(row["finding"])
        _advice(row)
        say()
    if frame.empty:
        say(f"Nothing to fix. {sentence(COVERED)}.")


def _advice(row: Row) -> None:
    say(row["advice"], "green" if row["fix"] else "")
    if row["side_effects"]:
        say(f"Side effects: {row['side_effects']}")
    if row["fix"] and "\n" not in (sets := as_sets(row["fix"])):
        say(f"  {sets}", "dim", wrap=False)
