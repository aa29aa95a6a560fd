"""Catches a misspelt or misplaced name, which would otherwise just never be read."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from oddsmith.sim.errors import OddsmithError, near_miss, plain_name
from oddsmith.sim.language.formula import Formula

_ROUND_KEYS = ("until", "count")


def refuse_unread_slips(
    formulas: Mapping[str, Formula], declared: Sequence[str], shown: Iterable[str]
) -> None:
    """`formulas` holds the steps by name, and the rounds' as `start.X`, `each.X`, `rounds.X`."""
    read = {name for formula in formulas.values() for name in formula.names}
    read |= {*map(plain_name, shown), "rounds"}
    each = [key.removeprefix("each.") for key in formulas if key.startswith("each.")]
    tracked = [key.removeprefix("start.") for key in formulas if key.startswith("start.")]
    never_changed = [name for name in tracked if name not in each]
    names = list(dict.fromkeys([*declared, *each]))
    for name in (name for name in names if name not in read):
        missing = [key for key in _ROUND_KEYS if tracked and f"rounds.{key}" not in formulas]
        if key := (name in missing and name) or near_miss(name, missing):
            raise OddsmithError(
                f"nothing reads {name!r}. Did you mean {key!r} of the rounds? It goes straight "
                "under [scenario.NAME.rounds]"
            )
        meant = near_miss(name, names)
        if not meant and name in each and name not in tracked:
            meant = next(iter(get_close_matches(name, never_changed, 1, 0.5)), None)
        if meant:
            raise OddsmithError(
                f"nothing reads {name!r}. Did you mean {meant!r}? If not, use it or take it out"
            )
