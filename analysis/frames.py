"""A frame as plain data."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def records(frame: "pd.DataFrame") -> list[dict[Any, Any]]:
    """A dict for each row, with None where a cell has no value."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
