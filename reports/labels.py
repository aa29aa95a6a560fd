"""The wording that travels with a sweep's or a ranking's frame."""

from typing import Any

import pandas as pd

from oddsmith.analysis.grid import COLUMNS
from oddsmith.sim.errors import OddsmithError, find
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.user_input import show


def labelled(sweep: pd.DataFrame) -> pd.DataFrame:
    """A sweep as an analyst hands it back: maybe trimmed, joined to another, or read from CSV."""
    frame = sweep.reset_index(drop=not any(sweep.index.names))
    names = [name for name in frame if name not in COLUMNS and not str(name).startswith("Unnamed")]
    if frame.empty or not (names and {"outcome", "mean"} <= set(frame)):
        raise OddsmithError("plot takes a sweep: rows of some settings, an outcome and its mean")
    if frame.duplicated([*names, "outcome"]).any():
        raise OddsmithError("some rows have the same settings. Add a column that tells them apart")
    for name in [each for each in names[::-1] if each not in sweep.attrs.get("settings", names)]:
        others = [each for each in names if each != name]
        if others and not frame.duplicated([*others, "outcome"]).any():
            names = others  # an analyst's own column, which tells no rows apart
    missing: dict[str, Any] = {"method": "exact", "low": frame["mean"], "high": frame["mean"]}
    frame = frame.assign(**{name: value for name, value in missing.items() if name not in frame})
    labels, wording = (sweep.attrs.get(key, {}) for key in ("settings", "wording"))
    frame.attrs["settings"] = {name: labels.get(name, name) for name in names}
    frame.attrs["wording"] = {
        name: wording.get(name, {})
        for name in names
        if name in wording or frame[name].dtype.kind not in "iuf"
    }
    return frame


def outcome_of(frame: pd.DataFrame, name: str | None) -> tuple[str, Outcome]:
    outcomes = frame["outcome"].unique()
    name = outcomes[0] if name is None else find("outcome", name, outcomes)
    return name, Outcome(**frame.attrs.get("outcomes", {}).get(name, {"label": name}))


def words_in(frame: pd.DataFrame) -> dict[str, list[str]]:
    """Each outcome that is a word, with its rows, such as `result.partial`."""
    found: dict[str, list[str]] = {}
    for name in frame["outcome"].unique():
        if word := frame.attrs.get("outcomes", {}).get(name, {}).get("of"):
            found.setdefault(word, []).append(name)
    return found


def word_named(frame: pd.DataFrame, name: str | None) -> str:
    """The outcome that this name means, if that is a word."""
    words, first = words_in(frame), frame["outcome"].iloc[0]
    if name is None:
        return next((word for word, rows in words.items() if first in rows and len(rows) > 1), "")
    name = find("outcome", name, [*frame["outcome"].unique(), *words])
    return name if name in words else ""


def runs_across_a_choice(frame: pd.DataFrame) -> bool:
    return next(iter(frame.attrs["settings"])) in frame.attrs["wording"]


def worded(frame: pd.DataFrame, name: str, value: Any) -> str:
    words = frame.attrs.get("wording", {}).get(name, {}).get(value)
    return words or (show(value) if isinstance(value, float) else str(value))
