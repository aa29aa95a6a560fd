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
