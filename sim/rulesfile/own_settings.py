"""The inputs, knobs and outcomes of a designer's own scenario, as a rules file declares them."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsmith.sim.errors import OddsmithError, at, find
from oddsmith.sim.language.kinds import Kind
from oddsmith.sim.model.catalogue import Catalogue
from oddsmith.sim.model.outcomes import Outcome
from oddsmith.sim.model.rows import Row, Rows
from oddsmith.sim.model.settings import Amount, Choice, Role, Setting, Switch, number_setting
from oddsmith.sim.toml import keyed, shaped
from oddsmith.sim.user_input import read_number

OUTCOME_KEYS = ("description", "unit", "good", "cost", "required", "given")

_BETTER = {"higher": 1, "lower": -1}


def label_for(name: str) -> str:
    """Words for a name that has no description. Two letters, such as tn, are initials."""
    initials = len(name) <= 2 and name.lower() not in ("me", "us", "we", "it", "up", "on", "go")
    return name.upper() if initials else name[:1].upper() + name[1:].replace("_", " ")


def own_setting(
    name: str, raw: object, role: Role, catalogues: Mapping[str, Catalogue] | None = None
) -> Setting[Any]:
    """From `6`, `true`, `["low", "high"]`, `{ default = 6, range = "1..12" }` or a catalogue."""
    if not isinstance(raw, dict):
        raw = {"options" if isinstance(raw, list) else "default": raw}
    keys = ("default", "description", "range", "min", "max", "step", "options", "better")
    spec = keyed(raw, "key", (*keys, "from", "several"))
    label = shaped(spec.pop("description", label_for(name)), str)
    setting: Setting[Any]
    if "from" in spec:
        setting = _rows(label, spec, catalogues or {})
    elif "several" in spec:
        raise OddsmithError('several needs a catalogue, as in from = "monsters"')
    elif "options" in spec:
        options = [shaped(option, str) for option in shaped(spec.pop("options"), list)]
        if not options:
            raise OddsmithError("give at least one option")
        setting = Choice(label, spec.pop("default", options[0]), options)
    elif "default" not in spec:
        raise OddsmithError("give a default")
    elif isinstance(spec["default"], bool):
        setting = Switch(label, spec.pop("default"))
    else:
        setting = _number(label, spec)
    if spec:
        raise OddsmithError(f"{', '.join(spec)} applies only to a number")
    return replace(setting, role=role)


def _number(label: str, spec: dict[str, Any]) -> Amount:
    try:
        default = read_number(spec.pop("default"))
    except OddsmithError as error:
        raise OddsmithError(
            f"{error}. A formula goes in steps, and a choice lists its options"
        ) from None
    with at("range"):
        low, high = _ends(spec)
    step = read_number(spec.pop("step")) if "step" in spec else None
    if step is not None and step <= 0:
        raise OddsmithError("step must be more than 0")
    better = _BETTER[find("word", spec.pop("better"), _BETTER)] if "better" in spec else 0
    return replace(number_setting(label, default, low, high, step), better=better)


def _rows(label: str, spec: dict[str, Any], catalogues: Mapping[str, Catalogue]) -> Setting[Any]:
    catalogue = catalogues[find("catalogue", shaped(spec.pop("from"), str), catalogues)]
    with at("several"):
        kind = Rows if Switch("", False).read(spec.pop("several", False)) else Row
    return kind(label, spec.pop("default", next(iter(catalogue.rows))), catalogue)


def _ends(spec: dict[str, Any]) -> list[Fraction | None]:
    if "range" in spec and ("min" in spec or "max" in spec):
        raise OddsmithError("give a range, or min and max, but not both")
    ends = spec.pop("range", None) or [spec.pop("min", None), spec.pop("max", None)]
    if isinstance(ends, str):
        span, stepped, step = ends.partition(":")
        if stepped and read_number(spec.setdefault("step", step)) != read_number(step):
            raise OddsmithError("its step is given twice")
        ends = span.split("..")
    if not isinstance(ends, list) or len(ends) != 2:
        raise OddsmithError('write a range as "1..12" or [1, 12]')
    return [None if end is None else read_number(end) for end in ends]


def own_outcome(name: str, spec: Mapping[str, Any], kind: Kind) -> Outcome:
    flags: dict[str, Any] = {
        key: Switch(key, spec[key]).default for key in ("good", "cost", "required") if key in spec
    }
    if flags.get("cost"):
        flags.setdefault("good", False)
    words = kind if isinstance(kind, tuple) else ()
    if words and (unwanted := spec.keys() - {"description", "given"}):
        raise OddsmithError(f"it is a word, so {min(unwanted)} does not apply")
    unit = shaped(spec.get("unit", "chance" if kind == "yes_no" else ""), str)
    label = shaped(spec.get("description", label_for(name)), str)
    return Outcome(label, unit, given=spec.get("given", ""), words=words, **flags)
