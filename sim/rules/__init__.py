"""The shipped rule sets. Each is loaded when it is first wanted."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from oddsmith.sim.model.ruleset import RuleSet, shipped

_NAMES = ("shadowrun", "tattoo", "astral", "penetration", "anchor")


@cache
def _loaded(name: str) -> RuleSet:
    return shipped(import_module(f"{__name__}.{name}").RULES)


class _Shipped(Mapping[str, RuleSet]):
    def __getitem__(self, name: str) -> RuleSet:
        if name not in _NAMES:
            raise KeyError(name)
        return _loaded(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


SHIPPED: Mapping[str, RuleSet] = _Shipped()
