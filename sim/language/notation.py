"""Rolls as people paste them from Roll20, Foundry and Avrae, put into the language's own spelling.

A form is taken where those tools agree, or only one has it. Otherwise both readings are offered.
"""

import operator
import re
from collections.abc import Collection
from dataclasses import dataclass

from oddsmith.sim import limits
from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.user_input import read_whole, split

_BRACKETS = r"\((?:[^()]|\([^()]*\))*\)"
_FACES = r"(?:[<>]=?|=)?\d+"
_KEEPING = r"(?P<keeps>k[hl]?|d[hl]?|p[hl])(?P<kept>\d*)"
_MODIFIER = (
    rf"(?P<word>r[or]?|xo?|e|c[sf])(?P<faces>{_FACES})?|(?P<bound>min?|max?)(?P<face>\d+)"
    rf"|(?P<bang>!!?p?)(?!=[^=])(?P<on>\d*)|{_KEEPING}"
)
_UNNAMED = re.sub(r"\?P<\w+>", "?:", _MODIFIER)
_ROLL = re.compile(
    rf"(?<![\w.])(?P<count>\d*|{_BRACKETS})d(?P<sides>\d+|%|{_BRACKETS})"
    rf"(?P<modifiers>(?:{_UNNAMED})++)(?!\w)"
)
_OUR_OWN = re.compile(r"!?!?(k[hl]?\d*)?")
_GROUP = re.compile(rf"\{{(?P<rolls>[^{{}}]*)\}}(?:{_KEEPING}(?!\w)|(?P<test>[<>]\d))?")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def translated(text: str, names: Collection[str]) -> str:
    """`text` is in lower case, with no quotes. A declared name, such as `d6x`, stays a name."""
    text = re.sub(r"^\s*(/r|/roll|!r|!roll)\s", "", text)
    text = re.sub(r"^\s*\[\[([^\[\]]*)\]\]\s*$", r"\1", text)
    text = re.sub(r"(?<![\w.])(\d*d\d+[\w!]*|\d+) ?\[[a-z][a-z ]*\]", r"\1", text)  # 2d6[fire]
    while match := _GROUP.search(text):
        text = text[: match.start()] + _group(match) + text[match.end() :]
    return _ROLL.sub(lambda roll: roll[0] if roll[0] in names else _spelled(roll), text)


def _group(match: re.Match[str]) -> str:
    rolls = split(match["rolls"])
    listed = ", ".join(rolls)
    if match["test"]:
        raise OddsmithError(
            "a test straight after braces can mean two things. To count the dice that pass, write "
            "count(3d6 >= 5). To compare the total, write (3d6) >= 5"
        )
    if not match["keeps"]:
        return f"({' + '.join(f'({roll})' for roll in rolls)})"
    end, kept = _keeping(match, str(len(rolls)))
    if len(rolls) == 1:
        raise OddsmithError(
            f"braces around one roll can mean two things. To keep some of its dice, write "
            f"{end}({listed}, keep={kept}). For the whole roll, write {listed}"
        )
    return f"{end}({listed}, keep={kept})"


def _keeping(modifier: re.Match[str], dice: str) -> tuple[str, str]:
    """Which end is kept, and how many dice."""
    word, count = modifier["keeps"], modifier["kept"] or "1"
    if word[0] == "k":
        return "lowest" if word == "kl" else "highest", count
    left = f"max({dice} - {count}, 0)"
    if dice.isdigit():
        left = str(max(read_whole(dice, 0, limits.DICE) - read_whole(count, 0, limits.DICE), 0))
    elif re.search(r"(?<![a-z_])d[\d(%f]", dice):
        raise OddsmithError(f"to drop some of {dice} dice, first give that roll a name in a step")
    return "lowest" if word[-1] == "h" else "highest", left


def _spelled(match: re.Match[str]) -> str:
    if _OUR_OWN.fullmatch(match["modifiers"]):
        return match[0]
    roll = _Roll(match[0], match["count"] or "1", match["sides"].replace("%", "100"))
    for modifier in re.finditer(_MODIFIER, match["modifiers"]):
        roll.add(modifier)
    return str(roll)


@dataclass
class _Roll:
    written: str
    count: str
    sides: str
    die: str = ""  # one die, once something has changed it
    faces: str = ""  # the same, as die() lists it, while it is still no more than that
    extra_dice: bool = False  # whether an explosion is a die of its own
    ending: str = ""  # the whole roll, once some dice are kept or counted

    def __str__(self) -> str:
        return self.ending or self._pool

    @property
    def _pool(self) -> str:
        return f"roll({self.count}, {self.die})" if self.die else f"{self.count}d{self.sides}"

    def _unclear(self, one: str, other: str) -> OddsmithError:
        return OddsmithError(f"{self.written} can mean two things. {one}. {other}")

    def _in_steps(self) -> OddsmithError:
        return OddsmithError(
            f"the tools differ on the order of what {self.written} does. Spell out the die, as in "
            "roll(4, die(1..6, reroll_first=1, again=6), highest=3), or name the pool and read it "
            "with count() and highest()"
        )

    def add(self, modifier: re.Match[str]) -> None:
        word = modifier["word"] or ""
        if self.ending:
            raise self._in_steps()
        if modifier["keeps"]:
            self._keep(*_keeping(modifier, self.count))
        elif word in ("cs", "cf"):
            self._count(word, modifier["faces"] or "")
        elif modifier["bound"] and not self.extra_dice:
            held = "max" if modifier["bound"].startswith("mi") else "min"
            one = f"roll(1, {self.die})" if self.faces else self.die or f"d{self.sides}"
            self.die, self.faces = f"{held}({one}, {modifier['face']})", ""
        elif self.die or modifier["bound"]:
            raise self._in_steps()
        elif word.startswith("r"):
            self._reroll(word, modifier["faces"] or "1")
        else:
            self._explode(word or modifier["bang"], modifier["faces"] or modifier["on"] or "")

    def _keep(self, end: str, kept: str) -> None:
        if self.extra_dice:
            raise OddsmithError(
                f"in {self.written}, an explosion is a die of its own, and such dice cannot be "
                f"kept or dropped. If it adds to its die, write roll({self.count}, {self.die}, "
                f"{end}={kept})"
            )
        self.ending = f"roll({self.count}, {self.die or f'd{self.sides}'}, {end}={kept})"

    def _count(self, word: str, faces: str) -> None:
        sign, goal = _parts(faces or (self.sides if word == "cs" else "1"))
        pool, again = self._pool, ""
        if self.extra_dice:
            if self.faces != f"1..{self.sides}, again={self.sides}":
                raise self._in_steps()
            pool, again = f"{self.count}d{self.sides}", f", again={self.sides}"
        self.ending = f"count({pool} {sign or '=='} {goal}{again})"
        if sign not in ("<=", ">="):
            raise self._unclear(
                f"To count the dice, as Foundry does, write {self.ending}",
                f"For their sum, as in Roll20, where {word} only marks a die, write {self._pool}",
            )

    def _chosen(self, sign: str, face: str) -> list[int]:
        if not self.sides.isdigit():
            raise OddsmithError(f"{self.written} needs a plain number of sides")
        sides = range(1, read_whole(self.sides, 1, limits.SIDES) + 1)
        test, goal = _TESTS.get(sign, operator.eq), read_whole(face, 0, limits.SIDES)
        return [each for each in sides if test(each, goal)]

    def _rerolled(self, chosen: list[int], once: bool) -> str:
        if once or not chosen:
            return f"1..{self.sides}" + f", reroll={_listed(chosen)}" * bool(chosen)
        others = sorted({*range(1, int(self.sides) + 1)} - {*chosen})
        if not others:
            raise OddsmithError(f"{self.written} rerolls every face, and so never stops")
        return _listed(others * 2 if len(others) == 1 else others)

    def _reroll(self, word: str, faces: str) -> None:
        sign, face = _parts(faces)
        strict, loose = self._chosen(sign, face), self._chosen(sign and f"{sign[0]}=", face)

        def reading(chosen: list[int], once: bool) -> str:
            return f"roll({self.count}, die({self._rerolled(chosen, once)}))"

        if word == "r" and sign not in ("<=", ">="):
            raise self._unclear(
                f"To reroll once, as Foundry does, write {reading(strict, True)}",
                f"To go on rerolling, as Roll20 does, write {reading(loose, False)}",
            )
        if word == "ro" and sign in ("<", ">"):
            raise self._unclear(
                f"To reroll a {face} too, as Roll20 does, write {reading(loose, True)}",
                f"To let a {face} stand, as Avrae does, write {reading(strict, True)}",
            )
        self.faces = self._rerolled(strict, once=word != "rr")
        self.die = f"die({self.faces})"

    def _explode(self, word: str, faces: str) -> None:
        chosen, top = self._chosen(*_parts(faces or self.sides)), self.sides
        self.faces = f"1..{top}" + f", again={_listed(chosen)}" * bool(chosen)
        self.die, self.extra_dice = f"die({self.faces})", not word.startswith("!!")
        if word == "x" and faces.isdigit() and faces != top:
            raise self._unclear(
                f"To multiply, write {self.count}d{top} * {faces}",
                f"To roll again on a {faces}, write {self}",
            )
        if word in ("xo", "!p", "!!p"):
            if chosen != [int(top)]:
                raise self._in_steps()
            # Each explosion adds the top face, so the total tells how many there were.
            once, less = f"min(d{top}!, 2 * {top})", f"ceil(d{top}! * ({top} - 1) / {top})"
            self.die, self.faces = once if word == "xo" else less, ""


def _parts(faces: str) -> tuple[str, str]:
    """The sign of a test such as `>=7`, which is empty for one face, and its number."""
    face = faces.lstrip("<>=")
    sign = faces.removesuffix(face)
    return "" if sign == "=" else sign, face


def _listed(faces: list[int]) -> str:
    if len(faces) > 1 and faces == list(range(faces[0], faces[-1] + 1)):
        return f"{faces[0]}..{faces[-1]}"
    return str(faces[0]) if len(faces) == 1 else str(faces)
