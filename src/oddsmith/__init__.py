"""Oddsmith tells a tabletop designer what a house rule does before anyone plays it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsmith.api import *  # noqa: F403
else:
    # The API loads on first use, so that `oddsmith --help` does not wait for pandas.
    def __getattr__(name: str) -> object:
        if name.startswith("_") and name != "__all__":
            raise AttributeError(name)
        if name != "__all__" and name not in import_module(".api", __name__).__all__:
            raise AttributeError(f"module 'oddsmith' has no attribute {name!r}")
        return getattr(import_module(".api", __name__), name)

    def __dir__() -> list[str]:
        return import_module(".api", __name__).__all__
