"""The options that commands share."""

import warnings
from collections import Counter
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from oddsmith.cli.terminal import Format
from oddsmith.sim.errors import OddsmithError, plain_name, quoted


class Strict(TyperCommand):
    """A command that ignores no option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise OddsmithError(f"{option.opts[0]} is given twice, and takes only one value")
        if values.get("top", "0") != "0" and str(values.get("shape")).lower() in ("json", "csv"):
            warnings.warn("--top shortens only a table. JSON and CSV have every row", stacklevel=1)
        return super().parse_args(ctx, args)


def text_option(flag: str, value: str, explanation: str) -> Any:
    return Option(flag, metavar=value, help=explanation, show_default=False)


Name = Annotated[str, Argument(metavar="SCENARIO", help="See `oddsmith list`.")]
RuleSets = Annotated[
    list[str] | None,
    Argument(metavar="[RULE_SET]...", help="Only these rule sets or scenarios."),
]
Sets = Annotated[
    list[str] | None, text_option("--set", "NAME=VALUE", "Change a setting. Repeatable.")
]
Rules = Annotated[str | None, text_option("--rules", "FILE", "A rules file.")]
Character = Annotated[
    str | None, text_option("--character", "NAME", "A character from the rules file.")
]
Shape = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the result.")]
Vary = Annotated[
    list[str] | None,
    text_option("--vary", "NAME=VALUES", "Such as force=1..12 or essence=2,3.75. Repeatable."),
]
Outcomes = Annotated[
    list[str] | None, text_option("--outcome", "NAME", "Only this outcome. Repeatable.")
]
Plot = Annotated[
    str | None, text_option("--plot", "FILE", "Also draw a chart: .png, .svg or .pdf.")
]
Top = Annotated[int, Option(min=0, help="Rows in the table; 0 for all.")]


def pairs(flag: str, items: list[str] | None, *, bare: bool = False) -> dict[str, Any]:
    """NAME=VALUE items. With `bare`, a name alone stands for its usual values."""
    found: dict[str, Any] = {}
    if bare:  # names alone can share one option, as in hero,rival
        items = [x for item in items or () for x in ([item] if "=" in item else item.split(","))]
    for item in items or ():
        name, equals, value = item.partition("=")
        if not name.strip() or not (equals or bare):
            raise OddsmithError(f"{flag} takes NAME=VALUE, not {quoted(item)}")
        if plain_name(name) in map(plain_name, found):
            raise OddsmithError(f"{flag} gives {name.strip()} twice")
        found[name.strip()] = value.strip() if equals else None
    return found
