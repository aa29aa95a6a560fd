from fractions import Fraction

from tests.sim.plain import die

UNHURT, LIGHT, MODERATE, SERIOUS, DEADLY = 0, 1, 3, 6, 10  # boxes


def open_die(rng):
    total = face = die(rng)
    while face == 6:
        face = die(rng)
        total += face
    return total


def success_test(rng, dice, tn, rerolls=0):
    tn = max(tn, 2)
    table = [open_die(rng) for _ in range(dice)]
    if set(table) == {1}:
        return 0, True
    for _ in range(rerolls):
        table = [shown if shown >= tn else open_die(rng) for shown in table]
    return sum(shown >= tn for shown in table), False


def hits(rng, dice, tn, rerolls=0):
    return success_test(rng, dice, tn, rerolls)[0]


def rerolls_bought(karma, price="flat"):
    bought = 0
    while karma >= (cost := 1 if price == "flat" else bought + 1):
        karma -= cost
        bought += 1
    return bought


def resist(rng, dice, tn, level, rerolls=0):
    """The boxes taken."""
    ladder = [UNHURT, LIGHT, MODERATE, SERIOUS, DEADLY]
    rung = "-LMSD".index(level) - hits(rng, dice, tn, rerolls) // 2
    return ladder[max(rung, 0)]


def wound_modifier(boxes):
    return sum(boxes >= wound for wound in (LIGHT, MODERATE, SERIOUS))


def divided(time, successes):
    return Fraction(time, successes) if successes else time
