"""Plays a script line by line, following every face of every die."""

import re
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product

DIE = re.compile(r"\bd(\d+)\b")
FUNCTIONS = {"true": True, "half": Fraction(1, 2)}


@cache
def throws_of(formula):
    """The formula as Python, for each way that its dice can fall."""
    faces = (range(1, int(size) + 1) for size in DIE.findall(formula))
    blank = DIE.sub("{}", formula)
    return [compile(blank.format(*throw), "", "eval") for throw in product(*faces)]


def outcomes_of(formula, values):
    throws, values = throws_of(formula), dict(values)
    return [(eval(throw, FUNCTIONS, values), 1 / len(throws)) for throw in throws]


def compiled(lines, code, loop=None):
    """Into rows: (set, name, formula), (unless, formula, label), (go, label), (label, label)."""
    while lines:
        head = lines.pop(0)
        depth, body = len(head) - len(head.lstrip()), []
        while lines and len(lines[0]) - len(lines[0].lstrip()) > depth:
            body.append(lines.pop(0))
        word, _, rest = head.strip().rstrip(":").partition(" ")
        top, step, end = (object() for _ in range(3))
        if word in ("if", "elif", "else"):
            code.append(("unless", rest or "true", step))
            compiled(body, code, loop)
            code += [("go", end), ("label", step)]
            others = []
            while lines and (lines[0].split()[0] in ("elif", "else:") or lines[0][depth] == " "):
                others.append(lines.pop(0))
            compiled(others, code, loop)
        elif word == "while":
            code += [("label", top), ("unless", rest, end)]
            compiled(body, code, (top, end))
            code.append(("go", top))
        elif word == "for":
            name, first, last = re.fullmatch(r"(\w+) in (.*)\.\.(.*)", rest).groups()
            code += [("set", f"{name}_", first), ("set", f"{name}__", last), ("label", top)]
            code += [("unless", f"{name}_ <= {name}__", end), ("set", name, f"{name}_")]
            compiled(body, code, (step, end))
            code += [("label", step), ("set", f"{name}_", f"{name}_ + 1"), ("go", top)]
        elif word in ("continue", "break"):
            code.append(("go", loop[word == "break"]))
        else:
            sign, formula = rest.split("= ", 1)
            code.append(("set", word, f"{word} {sign} ({formula})" if sign else formula))
        code.append(("label", end))
        if word == "for":  # so that states which differ only in a spent counter become one
            code += [("set", name + tail, "0") for tail in ("", "_", "__")]
    return code


def play(text, names, settings=(), most=60_000):
    """The odds of each named value, or None if that takes more than `most` steps."""
    code = compiled(text.strip("\n").split("\n"), [])
    labels = {row[1]: at for at, row in enumerate(code) if row[0] == "label"}
    waiting = [defaultdict(float) for _ in range(len(code) + 1)]
    waiting[0][tuple(dict(settings).items())] = 1.0
    while sum(sum(each.values()) for each in waiting[:-1]) > 1e-11:
        for at, (kind, *row) in enumerate(code):
            states, waiting[at] = waiting[at], defaultdict(float)
            if (most := most - len(states) * (kind in ("set", "unless"))) < 0:
                return None
            for state, chance in (each for each in states.items() if each[1] > 1e-14):
                if kind in ("go", "label"):
                    waiting[labels[row[0]] + 1][state] += chance
                    continue
                for value, share in outcomes_of(row[kind == "set"], state):
                    if kind == "set":
                        after = tuple(sorted({**dict(state), row[0]: value}.items()))
                        waiting[at + 1][after] += chance * share
                    else:
                        waiting[at + 1 if value else labels[row[1]]][state] += chance * share
    odds = {name: defaultdict(float) for name in names}
    for state, chance in waiting[-1].items():
        for name in names:
            odds[name][float(dict(state)[name])] += chance
    return odds
