"""Catches a misspelt or misplaced name, which would otherwise just never be read."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from oddsmith.sim.errors import OddsmithError, near_miss, plain_name
from oddsmith.sim.language.script import Assign, Change, For, walk
from oddsmith.sim.language.steps import ROUNDS, Steps


def refuse_unread_slips(steps: Steps, declared: Sequence[str], shown: Iterable[str]) -> None:
    """`shown` names the values that outcomes and examples read."""
    rounds, played = steps.rounds, list(walk(steps.script.body if steps.script else ()))
    read = {name for formula in steps.formulas for name in formula.names + formula.columns}
    read |= {*map(plain_name, shown), *(each.name for each in played if isinstance(each, For))}
    each, start = (rounds.each, rounds.start) if rounds else ({}, {})
    never_changed = [name for name in start if name not in each]
    missing = [key for key in ("until", "count") if rounds and getattr(rounds, key) is None]
    lines = {x.name: f"play: line {x.line}: " for x in reversed(played) if isinstance(x, Assign)}
    for change in (x for x in played if isinstance(x, Change) and x.column not in read):
        if meant := near_miss(change.column, [x for f in steps.formulas for x in f.columns]):
            unread = f"play: line {change.line}: nothing reads {change.column!r}"
            raise OddsmithError(f"{unread}. Did you mean {meant!r}?")
    names = list(dict.fromkeys([*declared, *each]))
    for name in (name for name in names if name not in read and not (rounds and name == ROUNDS)):
        unread = f"{lines.get(name, '')}nothing reads {name!r}. Did you mean"
        if key := name if name in missing else near_miss(name, missing):
            raise OddsmithError(
                f"{unread} {key!r} of the rounds? It goes straight under [scenario.NAME.rounds]"
            )
        meant = near_miss(name, names)
        if not meant and name in each and name not in start:
            meant = next(iter(get_close_matches(name, never_changed, 1, 0.5)), None)
        if meant:
            raise OddsmithError(f"{unread} {meant!r}? If not, use it or take it out")
