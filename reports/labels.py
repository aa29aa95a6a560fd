"""Reads the wording that travels with a sweep's or a ranking's frame."""

from typing import Any

import pandas as pd

from oddsmith.sim.errors import OddsmithError, find
from oddsmith.sim.scenario import Outcome
from oddsmith.sim.typed import show


def outcome_of(frame: pd.DataFrame, name: str | None) -> tuple[str, Outcome]:
    if "outcomes" not in frame.attrs:
        raise OddsmithError("this chart takes the frame that sweep() or rank() returns")
    outcomes = frame["outcome"].unique()
    name = outcomes[0] if name is None else find("outcome", name, outcomes)
    return name, Outcome(**frame.attrs["outcomes"][name])


def runs_across_a_choice(frame: pd.DataFrame) -> bool:
    return next(iter(frame.attrs["settings"])) in frame.attrs["wording"]


def worded(frame: pd.DataFrame, name: str, value: Any) -> str:
    wording = frame.attrs["wording"]
    return wording[name].get(value, value) if name in wording else show(value)
