"""Numbers and lists in a designer's words."""

import math
import re
from collections.abc import Iterable, Sequence

from oddsmith.sim.model.outcomes import Outcome


def figure(value: float, error: float = 0, *, rounded: bool = False) -> str:
    """Three digits or so, or as many as a sampling error supports."""
    if math.isnan(value):
        return "n/a"
    if error > 0:
        places = min(max(-math.floor(math.log10(error)), 0), 12)
        return f"{value:z,.{places}f}"
    if abs(value - round(value)) <= 1e-11 * max(abs(value), 1e-3):
        return f"{round(value):,}"
    if abs(value) < 1e-4:
        return f"{value:.2g}"
    places = max(2 - math.floor(math.log10(abs(value))), 1)
    if not rounded and abs(value - round(value, 3)) < 1e-12:
        places = 3  # such as 1.125, which rounding would only blur
    nudged = value * (1 + 1e-12)  # so that a half rounds up, whatever noise the floats left
    return f"{nudged:,.{places}f}".rstrip("0").rstrip(".")


def percent(share: float, error: float = 0) -> str:
    """Never 0% or 100% for what is only nearly so."""
    if not error:
        if 0 < share < 1e-6:
            return f"1 in {_two_digits(1 / share)}" if share > 1e-12 else "<1e-10%"
        if 1 - 1e-6 < share < 1:
            return ">99.9999%"
        if 0.9995 <= share < 1:
            error = (1 - share) / 10
    return f"{figure(100 * share, 100 * error, rounded=True)}%"


def one_in(share: float) -> str:
    """About 1 in 3."""
    if share in (0, 1):
        return "always" if share else "never"
    if share > 0.95:
        return "nearly always"
    if share < 0.095:
        return f"about 1 in {_two_digits(1 / share)}"
    ratios = [(top, bottom) for bottom in (2, 3, 4, 5, 10) for top in range(1, bottom)]
    ratios += [(1, 6), (1, 7), (1, 8), (1, 9)]
    top, bottom = min(ratios, key=lambda ratio: round(abs(ratio[0] / ratio[1] - share), 9))
    return f"about {top} in {bottom}"


def _two_digits(value: float) -> str:
    return figure(float(f"{value:.2g}"))


def bare(value: float, outcome: Outcome, error: float = 0) -> str:
    if math.isnan(value):
        return "n/a"
    return percent(value, error) if outcome.yes_no else figure(value, error)


def glance(mean: float, outcome: Outcome) -> str:
    """Round enough to read in a table of many."""
    if math.isnan(mean):
        return "n/a"
    if not outcome.yes_no:
        return bare(round(mean, 1) if abs(mean) >= 1 else round(mean, 2), outcome)
    return "<1%" if 0 < mean < 0.005 else ">99%" if 0.995 <= mean < 1 else f"{mean + 1e-12:.0%}"


def precise(value: float, outcome: Outcome) -> str:
    """Five digits, for an exact answer."""
    if math.isnan(value):
        return "n/a"
    if outcome.yes_no:
        return f"{100 * value:.5g}%" if 1e-4 < value < 1 - 1e-4 else percent(value)
    return f"{value:,.5g}" if 1e-4 < abs(value) < 1e4 else figure(value)


def amount(value: float, outcome: Outcome) -> str:
    """With its unit."""
    text, unit = bare(value, outcome), outcome.unit
    if outcome.yes_no or not unit or math.isnan(value):
        return text
    one = unit.removesuffix("es" if unit.endswith(("xes", "sses")) else "s")
    return f"{text} {one if text == '1' else unit}"


def estimate(mean: float, low: float, high: float, outcome: Outcome) -> str:
    """An event that no trial hit is given by its bound, not as a flat 0%."""
    if outcome.yes_no and low < high and mean in (0, 1):
        return f"under {percent(high)}" if mean == 0 else f"over {percent(low).lstrip('>')}"
    if outcome.yes_no and low < high:  # enough digits that one hit, or one miss, shows
        return percent(mean, min((high - low) / 2, mean, 1 - mean))
    return bare(mean, outcome, (high - low) / 2)


def interval(low: float, high: float, outcome: Outcome) -> str:
    error = (high - low) / 2
    return f"{bare(low, outcome, error)} to {bare(high, outcome, error)}" if error > 0 else ""


def change(value: float, outcome: Outcome, error: float = 0) -> str:
    if math.isnan(value):
        return "n/a"
    sign = "+" * bool(value > 0)
    if outcome.yes_no:
        return f"{sign}{figure(100 * value, 100 * error, rounded=True)} points"
    return sign + figure(value, error)


def span(low: float, high: float, outcome: Outcome) -> str:
    return " to ".join(dict.fromkeys([bare(low, outcome), bare(high, outcome)]))


def listed(items: Iterable[str], word: str = "and") -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} {word} {last}" if others else last


def first_few(items: Sequence[str], most: int, others: str = "more") -> str:
    """So many of them, and a count of the rest."""
    if len(items) <= most:
        return listed(items)
    return listed([*items[:most], f"{len(items) - most:,} {others}"])


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def short(label: str) -> str:
    """A label without its aside."""
    return label.partition(" (")[0].partition(", ")[0]


def happening(label: str) -> str:
    """What a chance is the chance of, for a single trial."""
    return sentence(re.sub(r"^Chance (of|that|to) ", "", label))
