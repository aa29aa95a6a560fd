"""What a formula's writer probably meant."""

import ast
import re

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError

_ADVICE = {
    r"d\d+ ?ro?[<=]*\d": "to reroll ones once, write roll(2, die(1..6, reroll=1))",
    r"\dd[lh]\d": "to drop dice, keep the others, as in 4d6kh3",
    r"[a-z_]\w* d\d": "put a number of dice in brackets, as in (level)d6, or look for a missing +",
    r"[a-z_)] ?\.\.": "a range such as 1..6 takes only plain numbers",
}


def advice(text: str, tokens: list[str]) -> str:
    """For a formula that cannot be read."""
    if not tokens:
        return "it is empty"
    if tokens.count("(") != tokens.count(")") or tokens.count("[") != tokens.count("]"):
        return "its brackets do not pair up"
    if tokens.count("(") > limits.FORMULA_DEPTH:
        return f"it nests more than {limits.FORMULA_DEPTH} deep"
    if tokens.count("if") != tokens.count("else") or tokens[0] == "if":
        return "a choice is written 'A if TEST else B'"
    if "=" in tokens:
        return "to compare, write == or >= or <="
    usual = "look for a missing value or operator, such as * between two values"
    return next((say for sign, say in _ADVICE.items() if re.search(sign, text.lower())), usual)


def refuse_two_readings(roll: re.Match[str], rest: str) -> None:
    """Other dice tools take a comparison straight after `!` or `k` as part of the roll."""
    if not (test := re.match(r"(\s*)([<>]=?)\s*(\d+)", rest)):
        return
    written, (gap, sign, goal) = roll["dice"], test.groups()
    count, sides = roll["count"] or "1", roll["sides"]
    one_die = sides.isdigit() and len(goal) < 9 and int(goal) <= int(sides[:9])
    if written.endswith("k"):
        other = (
            f"To keep only the dice that pass, add them up face by face with count(pool == {goal})"
        )
        ours = f"{written}h1 {sign} {goal}"
    elif written.endswith("!") and one_die and not gap:
        faces = f"{goal}..{sides}" if ">" in sign else f"1..{goal}"
        other = (
            f"To roll again on more faces, list them, as in roll({count}, die(1..{sides}, "
            f"again={faces})). To count the dice that pass, with extra dice, write "
            f"count({count}d{sides} {sign} {goal}, again={sides})"
        )
        ours = f"({written}) {sign} {goal}"
    else:
        return
    raise OddsmithError(
        f"{written}{sign}{goal} can mean two things. To compare the total, write {ours}. {other}"
    )


def refuse_slips(node: ast.AST) -> None:
    """These can be read, but never as their writer means."""
    match node:
        case ast.BoolOp(_, operands) if any(map(_is_numeral, operands)):
            raise OddsmithError(
                "'and' and 'or' join whole tests. For one of several values, write x in [19, 20]"
            )
        case ast.List(items):
            for item in items:
                match item:
                    case ast.BinOp(left, ast.Sub(), right) if all(map(_is_numeral, (left, right))):
                        raise OddsmithError("write a range with two dots, as in 7..9")


def _is_numeral(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and not isinstance(node.value, bool)
