"""Plays a script with groups and decks as plain Python, once for each way that it can go."""

import re
from collections import defaultdict
from functools import partial

COLUMN = re.compile(r"(?<![\w.])(hp|speed|mark|worth)\b")


class Paths:
    """Answers each roll from a list of answers, which then counts up like an odometer."""

    def __init__(self):
        self.path, self.at, self.chance = [], 0, 1.0

    def pick(self, options):
        if self.at == len(self.path):
            self.path.append([0, len(options)])
        self.at, self.chance = self.at + 1, self.chance / len(options)
        return options[self.path[self.at - 1][0]]

    def advance(self):
        while self.path and self.path[-1][0] + 1 == self.path[-1][1]:
            self.path.pop()
        if self.path:
            self.path[-1][0] += 1
        self.at, self.chance = 0, 1.0
        return bool(self.path)


class Member:
    def __init__(self, cells, paths):
        vars(self).update(cells, paths=paths)

    @property
    def damage(self):
        return self.paths.pick(range(1, self.sides + 1))


class Group(list):
    def __add__(self, other):
        return Group([*self, *other])

    def where(self, test):
        return Group(filter(test, self))

    def __getattr__(self, column):
        return [getattr(each, column) for each in self]


class Deck(list):
    def __init__(self, cards):
        super().__init__(cards)
        self.whole = list(cards)


def _draw(paths, deck, count=None):
    if count is None:
        return deck.pop(paths.pick(range(len(deck))))
    return Group(_draw(paths, deck) for _ in range(count))


def _shuffle(deck):
    deck[:] = deck.whole


def as_python(text):
    def of_member(formula):
        return "lambda it: " + COLUMN.sub(r"it.\1", formula)

    text = re.sub(r"\[([^\]]*)\]", lambda x: f".where({of_member(x[1])})", text)
    text = re.sub(r"by=([^)]*)", lambda x: f"key={of_member(x[1])}", text)
    text = re.sub(r"(\w+)\.\.(\w+)", r"range(\1, \2 + 1)", text)
    return compile(re.sub(r"\bd(\d+)\b", r"roll(\1)", text), "", "exec")


def play(text, names, groups, most=30_000):
    """The odds of each named value, or None if there are more than `most` ways to go."""
    code, paths = as_python(text), Paths()
    odds = {name: defaultdict(float) for name in names}
    for _ in range(most):
        known = {name: Group(Member(x, paths) for x in rows) for name, rows in groups.items()}
        known |= {
            "roll": lambda sides: paths.pick(range(1, sides + 1)),
            "first": lambda group, key=lambda _: 0: min(group, key=key),
            "sorted": lambda group, key: Group(sorted(group, key=key)),
            "deck": lambda cards: Deck([x for x in cards for _ in range(x.copies)]),
            "draw": partial(_draw, paths),
            "shuffle": _shuffle,
            "random": paths.pick,
            "count": len,
        }
        exec(code, known)
        for name in names:
            odds[name][float(known[name])] += paths.chance
        if not paths.advance():
            return odds
    return None
