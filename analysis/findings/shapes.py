"""What can go wrong along a line: a cliff, a reversal, a wall, runaway growth, a flat spot."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from oddsmith.analysis.findings.lines import Line
from oddsmith.analysis.statistics import SAME, cohens_h

_CLIFF = 0.15  # the least jump, as a share of the outcome's scale
_STEEPER = 2.5  # how many times more than the stairs beside it a step must jump
_NOTICEABLE = 0.02  # the least jump beside a flat spot
_REVERSAL = 0.005
_HOPELESS, _NEVER = 0.025, 0.001
_CONTESTED = 0.35  # a wall is a fall from at least this
_MOST_ALIKE = 8  # a longer list is of unlike things, and some are out of reach
_CUBIC = 1.8  # steps that grow faster than this power of the input have run away


class Mark(NamedTuple):
    """How bad a flaw is, from 0 to about 1, and the positions that its sentence tells of."""

    size: float
    start: int
    end: int


def _gap(line: Line, one: int, other: int) -> float:
    if line.outcome.yes_no:
        return cohens_h(line.y[one], line.y[other]) / 2
    return abs(line.y[one] - line.y[other]) / line.scale


def _is_rounding(line: Line) -> bool:
    """Whether it is a flight of stairs, as `floor(level / 2)` gives."""
    return len(line.stairs) >= 2 and 3 * len(line.stairs) <= 2 * len(line.jumps)


def cliff(line: Line) -> Mark | None:
    """One step that changes far more than the stairs before and after it."""
    least = max(_CLIFF * line.scale, 2 * line.noise)
    steep = [at for at in line.stairs if line.jumps[at] >= least and _stands_out(line, at)]
    if not steep or len(line.y) < 4:
        return None
    low = max(steep, key=lambda at: _gap(line, at, at + 1))
    upward = (line.y[low + 1] > line.y[low]) != bool(line.outcome.good)  # the way that it hurts
    # A hundredth of a point that changes so much is worse than a whole point that does.
    weight = 1.4 if line.fine else 0.6 if line.rolled else 0.3
    return Mark(weight * _gap(line, low, low + 1), low + (not upward), low + upward)


def _stands_out(line: Line, at: int) -> bool:
    jumps, stairs, place = line.jumps, line.stairs, line.stairs.index(at)
    beside = [jumps[each] for each in stairs[max(place - 1, 0) : place + 2] if each != at]
    if line.x[at] == 0 or jumps[at] < _STEEPER * max([line.noise, *beside]):
        return False  # from none to some is another case, not a cliff
    others = [jump for each, jump in enumerate(jumps) if each != at]
    if not line.rolled:  # without dice, a threshold is just the rule
        steepest = jumps[at] >= _STEEPER * max([1, *others])
        return steepest and not (line.outcome.yes_no or line.traded)
    if line.fine:
        return True
    at_an_end = at in (0, len(jumps) - 1) or line.x[at] == 1
    even = len(others) > 2 and max(others) <= 1.5 * min(others)
    if at_an_end and (at - 1 in stairs or at + 1 in stairs) and not even:
        return False  # such a step stands out only from flat or even ground
    return len(beside) == 2 or not _is_rounding(line)


def reversal(line: Line) -> Mark | None:
    """A better character does worse."""
    better, outcome = line.scenario.settings[line.setting].better, line.outcome
    # With `given`, a better character also scrapes through the trials that drag it down.
    if not better or outcome.good is None or outcome.given or line.traded:
        return None
    order = range(len(line.y))[::better]
    merit = [line.y[at] if outcome.good else -line.y[at] for at in order]
    drops = [peak - each for peak, each in zip(accumulate(merit, max), merit, strict=True)]
    if (deepest := max(drops)) < max(_REVERSAL * line.scale, 2 * line.noise):
        return None
    worst = next(at for at, drop in enumerate(drops) if drop > deepest - SAME)
    weak, strong = order[merit.index(max(merit[:worst]))], order[worst]
    return Mark((1.6 if outcome.yes_no else 0.3) * _gap(line, weak, strong), weak, strong)


def wall(line: Line) -> Mark | None:
    """A task turns hopeless or certain. The mark runs from a fair chance to where that begins."""
    if not (line.outcome.yes_no and line.rolled) or len(line.changes) > 1:
        return None  # with several inputs at their ends, any task is
    failing, passing = [1 - chance for chance in line.y], list(line.y)
    if line.outcome.good is False:
        failing, passing = passing, failing
    if not line.ordered:
        return None if line.outcome.good is False else _shut_out(line)
    orders = range(len(passing)), range(len(passing))[::-1]
    marks = [_wall_at_the_start(line, passing, order, _HOPELESS) for order in orders]
    if line.outcome.good is not False:  # being safe from harm is no wall
        marks += [_wall_at_the_start(line, failing, order, _NEVER) for order in orders]
    return max(filter(None, marks), default=None)


def _wall_at_the_start(line: Line, chances: list[float], order: range, rare: float) -> Mark | None:
    behind = list(takewhile(lambda at: chances[at] + line.error <= rare, order))
    before = order[len(behind) :]
    if not (behind and before) or [line.x[at] for at in behind] == [0]:
        return None
    fair = next((at for at in before if chances[at] - line.error >= _CONTESTED), None)
    if fair is None or chances[fair] == 1:
        return None
    share = len(behind) / len(order)
    sheer = [at for at in behind if chances[at] + line.error <= _NEVER]
    weight = 0.5 if line.y[behind[-1]] > 0.5 else 1  # a sure thing stops no game
    if sheer and abs(fair - sheer[-1]) <= 2 and not line.fine:
        picked = line.scenario.settings[line.setting].role == "pick"  # a player can keep away
        return Mark(weight * (0.3 + 0.25 * share) / (1 + picked), fair, sheer[-1])
    # A slope that only runs out near its end is how dice are.
    if len(sheer) >= max(2, len(order) * (0.5 if line.changes else 0.15)):
        return Mark(weight * (0.12 + 0.25 * share), fair, sheer[-1])
    if share < 0.4 or line.changes:
        return None
    return Mark(weight * 0.25 * share, fair, behind[-1])


def _shut_out(line: Line) -> Mark | None:
    """One of some like cases is hopeless. A yes or no makes a different task."""
    chances = list(line.y)
    worst = chances.index(min(chances))
    fair = [at for at, chance in enumerate(chances) if 0.15 + line.error <= chance < 1]
    alike = not isinstance(line.x[0], bool) and len(line.x) <= _MOST_ALIKE
    if not (fair and alike) or chances[worst] + line.error > _NEVER:
        return None
    now = line.scenario.values[line.setting]
    return Mark(
        0.4 / (1 + len(line.changes)),
        next((at for at in fair if line.x[at] == now), fair[0]),
        worst,
    )


def runaway(line: Line) -> Mark | None:
    """Each step adds far more than the one before. A price may well do that."""
    if line.outcome.yes_no or line.outcome.cost or line.fine or len(line.stairs) < 3:
        return None
    stairs = line.stairs[-max(len(line.stairs) // 2, 3) :]
    if stairs[-1] < len(line.jumps) - 2 or abs(line.y[-1] - line.y[0]) < 8:
        return None
    rises = [line.y[at + 1] - line.y[at] for at in stairs]
    origin = min(line.x[0], 0)
    places = [float(line.x[at] + line.x[at + 1]) / 2 - origin for at in stairs]
    for (before, after), (here, there) in zip(pairwise(rises), pairwise(places), strict=True):
        growth = (abs(after) - line.error) / (abs(before) + line.error)
        if after * before < 0 or growth < max(1.1, (there / here) ** _CUBIC):
            return None
    total = abs(rises[-1]) / line.jumps[line.stairs[0]]
    if total < 6:
        return None
    return Mark(min(0.15 * math.log2(total), 0.7), stairs[-1], stairs[-1] + 1)


def flat_spot(line: Line) -> Mark | None:
    """A stretch that changes nothing, where the other steps do."""
    if line.changes or line.fine or not line.rolled or line.method != "exact":
        return None
    inner = [(first, last) for first, last in line.plateaus[1:-1] if last > first]
    lengths = sorted(last - first for first, last in inner)
    if not inner or (len(inner) > 1 and lengths[-1] < 3 * lengths[-2]):
        return None
    first, last = max(inner, key=lambda ends: ends[1] - ends[0])
    if (line.y[first] - line.y[first - 1]) * (line.y[last + 1] - line.y[last]) < 0:
        return None  # it is the top of a hill
    others = len(line.jumps) - (last - first)
    size = min(_gap(line, first - 1, first), _gap(line, last, last + 1))
    if size < _NOTICEABLE or (last - first < 3 and len(line.stairs) < 0.75 * others):
        return None
    return Mark(size / 2, first, last)


def loophole(line: Line) -> Mark | None:
    """Under another reading, a case costs nothing."""
    if not (line.outcome.cost and line.as_read and min(line.as_read.y) > 0 and 0 in line.y):
        return None
    free, now = line.y.index(0), line.scenario.values[line.setting]
    if line.x[free] not in line.as_read.x:
        return None
    if not any(line.y) and now in line.x:
        free = line.x.index(now)
    return Mark(0.9 if any(line.y) else 0.45, free, free)


def backfire(line: Line) -> Mark | None:
    """Under another reading, a gain that is never below 0 turns into a loss."""
    if not (line.outcome.good and line.as_read and min(line.as_read.y) >= 0):
        return None
    worst = line.y.index(min(line.y))
    if line.y[worst] > -line.noise or line.x[worst] not in line.as_read.x:
        return None
    return Mark(0.6, worst, worst) if max(line.as_read.y) > 0 else None


Shape = Callable[[Line], Mark | None]
ALONG_A_NUMBER: dict[str, Shape] = {
    "cliff": cliff,
    "reversal": reversal,
    "wall": wall,
    "runaway": runaway,
    "flat spot": flat_spot,
    "loophole": loophole,
    "backfire": backfire,
}
ALONG_A_CHOICE: dict[str, Shape] = {"wall": wall}
