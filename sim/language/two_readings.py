"""Refuses a roll in a place where it could be meant in two ways, and names both."""

import ast
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.language.formula import Formula, Written
from oddsmith.sim.language.throws import (
    Throw,
    as_written,
    holds_pool,
    in_words,
    is_mixed,
    is_one_die,
    is_pool,
    is_throw,
    mentions_dice,
    plain_number,
    thrown_names,
)

Throws = Mapping[str, Throw]


def _either(one: str, other: str) -> OddsmithError:
    return OddsmithError(f"this can mean two things. {one}. {other}")


def check_call(name: str, call: ast.Call, throws: Throws) -> None:
    match name, call.args:
        case "roll", [count, die, *_]:
            _roll(count, die, bool(call.keywords), throws)
        case "successes", arguments:
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            for pool in arguments[:1] or filter(None, [given.get("dice")]):
                _successes(pool, arguments[1:], throws)
        case "highest" | "lowest", [pool, second]:
            _kept(name, pool, second, throws)
        case "count", [ast.Compare(pool, _, [goal]) as test]:
            _count(as_written(pool, throws), goal, test)


def check_size(roll: Written, throws: Throws) -> None:
    if isinstance(roll.sides, ast.Name) and isinstance(as_written(roll.sides, throws), Written):
        count, name = in_words(roll.count), roll.sides.id
        raise _either(
            f"To roll {name} itself, write roll({count}, {name})",
            f"For dice with as many sides as it came to, write ({count})d(sum({name}))",
        )


def check_rolled_again(die: ast.expr, throws: Throws) -> None:
    if mentions_dice(die) and (names := thrown_names(die, throws)):
        raise _either(
            f"To roll {names[0]} anew for each die of the pool, write out its dice",
            f"To use the one result for them all, write sum({names[0]})",
        )


def _roll(count: ast.expr, die: ast.expr, keeps: bool, throws: Throws) -> None:
    first, second, written = in_words(count), in_words(die), as_written(count, throws)
    if isinstance(written, Written) and plain_number(die) is not None:
        raise _either(
            f"To roll {first} {second} times, write roll({second}, {first})",
            f"For as many d{second} as it comes to, write ({first})d{second}",
        )
    alike = is_one_die(written) and first == second
    if (alike and keeps) or (is_pool(written) and is_throw(die, throws)):
        raise _either(
            f"To roll both, write {first} + {second} or highest({first}, {second})",
            f"For as many dice as {first} comes to, write roll(sum({first}), {second})",
        )


def _successes(pool: ast.expr, others: list[ast.expr], throws: Throws) -> None:
    if holds_pool(pool, throws) or isinstance(as_written(pool, throws), Written):
        first, goal = in_words(pool), in_words(others[0]) if others else "4"
        raise _either(
            f"To test the dice of {first}, give their number, as in successes(6, {goal}), or write "
            f"count({first} >= {goal})",
            f"For as many dice as it comes to, write successes(sum({first}), {goal})",
        )
    for other, role in zip(others, ("tn", "rerolls"), strict=False):
        if is_one_die(other):
            raise _either(
                f"For the kind of die, write die={in_words(other)}",
                f"To roll for {role}, write {role}={in_words(other)}",
            )


def _kept(name: str, pool: ast.expr, second: ast.expr, throws: Throws) -> None:
    first, other = in_words(pool), in_words(second)
    written, rolled = as_written(pool, throws), as_written(second, throws)
    dice = plain_number(written.count) if isinstance(written, Written) else None
    if is_throw(second, throws):
        sides = plain_number(rolled.sides) if isinstance(rolled, Written) else None
        too_many = dice is not None and sides is not None and sides > dice
        unclear = is_pool(written) and not (too_many or holds_pool(second, throws))
    elif is_pool(written):
        unclear = dice is not None and (plain_number(second) or 0) > dice
    else:
        unclear = is_throw(pool, throws) and not is_mixed(pool, throws)
    if unclear:
        raise _either(
            f"For the {name} of the two values, write "
            f"{'max' if name == 'highest' else 'min'}({first}, {other})",
            f"To keep that many dice, write {name}({first}, keep={other})",
        )


def _count(pool: ast.expr, goal: ast.expr, test: ast.Compare) -> None:
    if not (isinstance(pool, Written) and pool.token.again == "!"):
        return
    sides, needed = plain_number(pool.sides), plain_number(goal)
    if sides is None or needed is None or needed <= sides:
        plain = in_words(pool).replace("!", "")
        rest = in_words(test).removeprefix(in_words(test.left))
        raise _either(
            f"If a top face earns another die, write count({plain}{rest}, "
            f"again={in_words(pool.sides)})",
            f"If it rolls again and adds to the same die, write {plain}!!",
        )


class Reading(NamedTuple):
    meaning: str
    formula: str


def other_readings(formula: Formula) -> Iterator[Reading]:
    """For a formula that has one plain meaning, what its writer may have wanted instead."""
    match formula.tree:
        case ast.Compare(Written() as pool, [_], [goal]) if is_pool(pool) and not pool.token.again:
            sides, needed = plain_number(pool.sides), plain_number(goal)
            if sides and needed and needed <= sides:
                yield Reading("This compares the sum. To count the dice", f"count({formula})")
    for node in ast.walk(formula.tree):
        options = {each.arg for each in node.keywords} if isinstance(node, ast.Call) else set()
        if {"again", "reroll"} <= options:
            other = re.sub(r"\breroll(?= ?=)", "reroll_first", formula.text, flags=re.IGNORECASE)
            yield Reading("To reroll on the first roll only", other)
            return
