"""Solves the choices that a rule has recorded, and puts the best play in their place."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from oddsmith.sim import limits
from oddsmith.sim.errors import EndlessError, OddsmithError, TooLargeError, quoted
from oddsmith.sim.evaluate.backwards import TrapError
from oddsmith.sim.evaluate.game import Game
from oddsmith.sim.evaluate.sites import Site, View
from oddsmith.sim.graph.choices import Decision
from oddsmith.sim.graph.compound import Word
from oddsmith.sim.graph.nodes import Block, LoopBlock, Node, Term, lineage
from oddsmith.sim.graph.number import CUT_OFF, Number, UndecidedError
from oddsmith.sim.graph.primitives import Op
from oddsmith.sim.graph.program import Branch, Layout, Line, Loop, Measure, Program, every_statement
from oddsmith.sim.pieces.choices import in_view

_MOST_NAMED = 6  # values, in a refusal


def play_best(choices: Sequence[Node], outcome: Number, home: Block) -> Game:
    """`home` is the block that the rule was played in."""
    faults = {fault: when for fault, when in outcome.faults.items() if fault.cause != CUT_OFF}
    for fault in (fault for fault, when in faults.items() if when == 1):
        raise fault.error()
    wanted = [outcome.top, outcome.bottom, *faults.values(), *choices, *_loops(choices, home)]
    _check_alone(wanted, choices, home)
    layout = Layout(wanted, home)
    program = Program(
        layout.statements(home),
        {"aim": Measure(layout.operand(outcome.top), layout.operand(outcome.bottom), 1)},
        [(fault, str(layout.operand(when))) for fault, when in faults.items()],
        {},
    )
    views = {layout.names[each]: _views(each.detail, layout.names) for each in choices}
    game = _solved(_Rules(_shape(program, views), program, views))
    nodes = {name: node for node, name in layout.names.items()}
    for each in choices:
        name = layout.names[each]
        each.detail.solved = site = Site(each.detail, game, game.choices[name], views[name])
        each.args = tuple(nodes[column] for column in site.columns)
    return game


def _loops(choices: Sequence[Node], home: Block) -> Iterator[Node]:
    """A loop around a choice is played even if the outcome takes nothing from it."""
    for block in (each.block for each in choices):
        while block is not home and block.parent:
            if isinstance(block, LoopBlock):
                yield block.ended.inside
            block = block.parent


def _check_alone(wanted: Sequence[Term], choices: Collection[Node], home: Block) -> None:
    own = set(choices)
    for each in lineage(wanted, around=home):
        if each.op is Op.axis:
            raise UndecidedError("each value of a setting has its own best play", *wanted)
        outside = each.block.depth < home.depth or (each.op is Op.carried and each.block is home)
        if outside or (each.op is Op.decide and each not in own and not each.detail.solved):
            raise OddsmithError(
                "this scenario's choices are solved apart from its caller's play, so its settings "
                "cannot come from a loop, a branch or a choice there. Give it plain numbers, or "
                "write its lines into the caller"
            )


def _views(decision: Decision, names: Mapping[Node, str]) -> dict[str, View]:
    views: dict[str, View] = {}
    for label, value in in_view(decision.seen).items():
        number, words = (value.place, value.words) if isinstance(value, Word) else (value, ())
        term, offset = _without_offset(number.top)
        if isinstance(term, Node) and term in names and isinstance(number.bottom, int):
            views.setdefault(names[term], View(label, offset, number.bottom, words))
    return views


def _without_offset(term: Term) -> tuple[Term, int]:
    match term:
        case Node(Op.add, (rest, int() as more) | (int() as more, rest)):
            base, offset = _without_offset(rest)
            return base, offset + more
        case Node(Op.subtract, (rest, int() as less)):
            base, offset = _without_offset(rest)
            return base, offset - less
    return term, 0


@dataclass(frozen=True)
class _Rules:
    """Two of one shape are the same game."""

    shape: Hashable
    program: Program = field(compare=False)
    views: Mapping[str, Mapping[str, View]] = field(compare=False)


def _shape(program: Program, views: Mapping[str, Mapping[str, View]]) -> Hashable:
    parts: list[Hashable] = [*program.outcomes.values(), *program.faults]
    parts += [(name, *each) for name, each in views.items()]
    for each in every_statement(program.lines):
        if isinstance(each, Branch):
            parts.append((each.test, len(each.lines)))
        elif isinstance(each, Loop):
            parts.append((each.carried, each.test, each.most, len(each.head), len(each.body)))
        else:
            parts.append((*each[:3], _detail(each)))
    return tuple(parts)


def _detail(line: Line) -> Hashable:
    match line.op:
        case Op.entry:
            return tuple(line.detail.tolist())
        case Op.roll:
            return line.detail.kind
        case Op.decide:
            return line.detail.sign
    return line.detail


@lru_cache(maxsize=2)
def _solved(rules: _Rules) -> Game:
    lines = [each for each in every_statement(rules.program.lines) if isinstance(each, Line)]
    first = next(line.detail for line in lines if line.op is Op.decide)
    game = None
    try:
        (game := Game(rules.program, rules.views)).solve()
    except TrapError as trap:
        assert game
        raise _endless(game, trap) from None
    except TooLargeError:
        raise _too_large(game, rules, first) from None
    return game


def _endless(game: Game, trap: TrapError) -> EndlessError:
    for stop in game.choices.values():
        assert stop.line
        decision, (_, options) = stop.line.detail, game.options(stop)
        rows = trap.rows - game.first_row[stop]
        if taken := sorted({*options[rows[(rows >= 0) & (rows < len(options))]].tolist()}):
            words = " or ".join(quoted(decision.label(each)) for each in taken[:_MOST_NAMED])
            gains = trap.drift * decision.sign > 0
            return EndlessError(
                f"{decision.place}: choosing {words} again and again lets play go on for ever"
                + (f", and makes {decision.aim} unbounded" if gains else "")
                + ". Give that option a cost or a limit"
                + (", or list it last, since ties go to the first" if not trap.drift else "")
            )
    first, *_, last = [stop.at for stop in game.stops if game.holds(stop, trap.states)] * 2
    loops = [x.loop for x in game.stops if x.loop and x.at <= first and last < x.after]
    return EndlessError(
        f"{loops[-1].label}: this loop can fail to end, after some choices at least. Give it a way "
        "to stop"
    )


def _counts_of_values(game: Game, views: Mapping[str, Mapping[str, View]]) -> dict[str, int]:
    """How many each has taken so far, at the choices and at the fullest stop."""
    labels = {game.choices[x]: {n: view.label for n, view in views[x].items()} for x in views}
    fullest = max(game.stops, key=lambda stop: stop.index.size)
    anywhere = {name: label for each in labels.values() for name, label in each.items()}
    rolls = {name: line.detail.name for name, line in game.made.items()}
    counts: dict[str, int] = {}
    for stop, named in [*labels.items(), (fullest, rolls | anywhere)]:
        states = stop.index.states() if stop.index.size else {}
        for name in (name for name in stop.index.names if name in named):
            count = len(np.unique(states.get(name, ())))
            counts[named[name]] = max(counts.get(named[name], 0), count)
    return counts


def _too_large(game: Game | None, rules: _Rules, first: Decision) -> OddsmithError:
    counts = _counts_of_values(game, rules.views) if game else {}
    widest = sorted((x for x in counts if counts[x] != 1), key=lambda label: -counts[label])
    told = [x + f" ({counts[x]:,} values)" * bool(counts[x]) for x in widest[:_MOST_NAMED]]
    values_told = ", ".join(told) or "the rolls that are made before it"
    if game and game.is_runaway:
        return EndlessError(
            f"{first.place}: a choice lets play go on for ever, or makes {first.aim} unbounded: "
            f"after {game.waves:,} turns there was still no end to {values_told}. Give it a limit"
        )
    return TooLargeError(
        f"{first.place}: this game is too large to solve, with a limit of {limits.GAME_STATES:,} "
        f"states. Its best play turns on {values_told}. Make those fewer or smaller, or write the "
        "policy yourself with if, as in 'hold' if pot >= 20 else 'roll'"
    )
