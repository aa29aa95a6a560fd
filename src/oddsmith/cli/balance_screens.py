"""The screens for weighing options against each other: price, matchups and a sweep's matrix."""

import pandas as pd

from oddsmith.analysis.frames import records
from oddsmith.analysis.prices import FAIR
from oddsmith.analysis.words import bare, listed, sentence
from oddsmith.cli.terminal import Format, as_data, say, table
from oddsmith.reports.labels import worded
from oddsmith.reports.matrices import Matchups, matrix_of
from oddsmith.reports.style import with_unit
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.model.outcomes import Outcome


def prices(frame: pd.DataFrame, shape: Format) -> None:
    if as_data(shape, frame):
        return
    ((over, label),) = frame.attrs["settings"].items()
    value, cost = (Outcome(**fields) for fields in frame.attrs["outcomes"].values())
    rows = [
        (
            worded(frame, over, row["name"]),
            bare(row["value"], value),
            *(bare(row[column], cost) for column in ("cost", "fair_cost", "suggested")),
            "" if row["verdict"] == FAIR else row["verdict"],
        )
        for row in records(frame.sort_values("value", kind="stable"))
    ]
    say(sentence(frame.attrs["basis"]))
    table([label, with_unit(value), with_unit(cost), "Fair", "Suggested", ""], rows, "nrrrrn")
    for text in frame.attrs["sentences"]:
        say(text)


def matchups(found: Matchups, shape: Format) -> None:
    if as_data(shape, _flat(found.matrix), found.to_dict):
        return
    _matrix(found.table(), found.grid.scenario.outcomes[found.outcome], found.basis)
    for text in found.sentences():
        say(text)


def matrices(sweep: pd.DataFrame, shape: Format) -> None:
    """One for each outcome."""
    if shape == Format.json:
        raise OddsmithError("--matrix makes a table or CSV. JSON has a row for each cell")
    found = {name: matrix_of(sweep, name) for name in sweep.attrs["outcomes"]}
    parts = {name: _flat(matrix) for name, (matrix, _) in found.items()}
    whole = pd.concat(parts, names=["outcome"]).reset_index(level=0, allow_duplicates=True)
    if not as_data(shape, whole):
        for matrix, outcome in found.values():
            _matrix(matrix, outcome, sentence(listed(sweep["method"].unique(), "or")) + ".")


def _flat(matrix: pd.DataFrame) -> pd.DataFrame:
    return matrix.reset_index(allow_duplicates=True)


def _matrix(matrix: pd.DataFrame, outcome: Outcome, basis: str) -> None:
    say(f"{with_unit(outcome)}. Across: {matrix.columns.name}. {basis}", "bold")
    rows = [
        (name, *(bare(mean, outcome) for mean in means))
        for name, means in zip(matrix.index, matrix.to_numpy(), strict=True)
    ]
    table([str(matrix.index.name), *matrix.columns], rows, "n" + "r" * matrix.shape[1])
    say()
