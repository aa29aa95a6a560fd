"""What a formula's writer probably meant."""

import ast
import re

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError

_ADVICE = {
    r"d20.* adv(antage)?$": "for advantage, write 2d20kh1 in place of the d20",
    r"d20.* dis(advantage)?$": "for disadvantage, write 2d20kl1 in place of the d20",
    r"d\d+ (r[or]?|k[hl]|d[lh]|cs)[<>=]*\d": "leave no space inside a roll, as in 4d6dl1",
    r"\dd\d+[<>=]+\d+f": "to take failures off, name the pool and write count(pool >= 7) - "
    "count(pool == 1)",
    r"[a-z_]\w* d\d": "put a number of dice in brackets, as in (level)d6, or look for a missing +",
    r"[a-z_)] ?\.\.": "a range such as 1..6 takes only plain numbers",
}


_TERM = r"(\d*d\d+|\w+|\([^()]*\))"
_ANYDICE = {
    r"^output (?!(?:if|and|or|in|not)\b)((?:\w|\[\w+ ).*?)( named)? ?$": r"\1",
    rf"\[(highest|lowest) (\w+) of {_TERM}\]": r"\1(\3, keep=\2)",
    rf"\[(?:highest) of {_TERM} and {_TERM}\]": r"max(\1, \2)",
    rf"\[(?:lowest) of {_TERM} and {_TERM}\]": r"min(\1, \2)",
    r"\[middle 1 of (3d\d+)\]": r"nth(\1, 2)",
    r"\[absolute ([^\[\]]*)\]": r"abs(\1)",
    r"(\d*)d\[explode 1?d(\d+)\]": r"\1d\2!",
    r"\[explode 1?d(\d+)\]": r"d\1!",
    rf"\[count \{{?(\d+)\}}? in {_TERM}\]": r"count(\2 == \1)",
    r"\[count \{(\d+)\.\.(\d+)\} in (\d*d\2)\]": r"count(\3 >= \1)",
    r"(\d+) ?@ ?(\d+d\d+)": r"nth(\2, \1)",
    r"(?<!\w)(\d*)d\{([-\d, .]+)\}": lambda die: f"roll({die[1] or 1}, die({die[2]}))",
}


def refuse_other_tools(text: str) -> None:
    """AnyDice's words get the same question in ours."""
    ours = _with_runs(text)
    for theirs, spelling in _ANYDICE.items():
        ours = re.sub(theirs, spelling, ours)  # type: ignore[call-overload]
    if ours == text and not re.search(r"\} ?@", text):
        return
    if re.search(r"\[[a-z]+ |@", ours):
        raise OddsmithError(
            "this is AnyDice's spelling. Leave out output, and read a pool with highest(), "
            "lowest(), nth() or count(), as in highest(4d6, keep=3)"
        )
    deep = ". An explosion here has no limit, where AnyDice stops at 2" * ("explode" in text)
    ours = re.sub(r"(?<![<>!=])(?<!keep)=(?!=)", "==", ours)
    raise OddsmithError(f"this is AnyDice's spelling. Write {ours}{deep}")


def _with_runs(text: str) -> str:
    """`[count {5, 6} in 4d6]` lists a run of faces."""

    def run(match: re.Match[str]) -> str:
        faces = sorted(map(int, match[1].split(",")))
        whole = faces == list(range(faces[0], faces[0] + len(faces)))
        return f"[count {{{faces[0]}..{faces[-1]}}}" if whole else match[0]

    return re.sub(r"\[count \{(\d{1,5}(?:, ?\d{1,5})+)\}", run, text)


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
