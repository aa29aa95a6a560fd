"""Best play by brute force: every history of a short script, or every policy of a small board."""

from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from tests.sim.plain.fight import as_python


class UnansweredError(Exception):
    pass


def best_means(text, aim, names, most=2500):
    """Each named value's average under best play, or None if the script has too many histories."""
    code, runs = as_python(text.replace(f"={aim})", "=0)")), iter(range(most))

    def ask(answers, sign, options):
        if not answers:
            raise UnansweredError(sign, options)
        return answers.pop(0)

    def choose(answers, *options, most=None, least=None):
        options = options if options[1:] else options[0]
        return ask(answers, 1 if least is None else -1, options)

    def means(history):
        next(runs)
        known, answers = {"n": 2, "half": Fraction(1, 2)}, list(history)
        known["roll"] = lambda sides: ask(answers, 0, range(1, sides + 1))
        try:
            exec(code, known | {"choose": partial(choose, answers)}, known)
        except UnansweredError as question:
            sign, options = question.args
        else:
            return {name: Fraction(known[name]) for name in names}
        ways = [means([*history, option]) for option in options]
        if sign:
            return max(ways, key=lambda way: sign * way[aim])
        return {name: sum(way[name] for way in ways) / len(ways) for name in names}

    try:
        return means([])
    except StopIteration:
        return None


def board_worth(leads_to, gains, signs):
    """`leads_to[place][option]` lists a place for each face, and the last place ends play."""
    places = range(len(signs))

    def worth(policy):
        moves = np.zeros((len(signs) + 1,) * 2)
        for place, option in enumerate(policy):
            np.add.at(moves[place], leads_to[place][option], 1 / len(leads_to[place][option]))
        earned = [gains[place][option] for place, option in enumerate(policy)]
        return np.linalg.solve(np.eye(len(signs)) - moves[:-1, :-1], earned)[0]

    def policies(sign):
        return product(*(range(len(gains[at])) if signs[at] == sign else [0] for at in places))

    return max(min(worth(np.add(one, other)) for other in policies(-1)) for one in policies(1))
