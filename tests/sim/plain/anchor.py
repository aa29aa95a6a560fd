from tests.sim.plain import die, only_if


def skill_check(rng, bonus, specialist=0):
    table = sorted(die(rng) for _ in range(2 + specialist))
    return table[-1] + table[-2] + bonus


def overclocking(anchor_level=2, overclocks=0, stabilizers=0):
    """How many times over an Overclock's modifiers count."""
    heat = {0: 0, 2: 1, 4: 2}[anchor_level] + overclocks - min(stabilizers, 2)
    times = overclocks
    while heat > 2:
        times, heat = times * 2, heat - 1
    return times


def anchor_dismantle(
    rng,
    *,
    dismantler_skill=2,
    dismantler_modifier=1,
    specialist=0,
    expert=False,
    creator_skill=2,
    creator_modifier=1,
    creator_specialist=0,
    **anchor,
):
    bonus = dismantler_skill + dismantler_modifier - 2 * overclocking(**anchor)
    creator = skill_check(rng, creator_skill + creator_modifier, creator_specialist)
    dismantler = skill_check(rng, bonus, specialist)
    if expert and dismantler <= creator:
        dismantler = skill_check(rng, bonus, specialist)
    return {"margin": dismantler - creator, "dismantled": dismantler > creator}


def anchor_until_dismantled(rng, *, most_tries=30, expert=False, **contest):
    for tries in range(1, most_tries + 1):
        if anchor_dismantle(rng, expert=expert and tries == 1, **contest)["dismantled"]:
            return {"dismantled": True, "tries": tries, "set_off": tries - 1}
    return {"dismantled": False, "tries": None, "set_off": most_tries}


def anchor_dispel(rng, *, other_anchors=(), anchor_level=2, creator_skill=2, **runes):
    others = [int(level) for level in other_anchors]
    largest = max([anchor_level, *others])
    rivals = ["another"] * others.count(largest) + ["ours"] * (anchor_level == largest)
    attacked = rng.choice(rivals) == "ours"
    margin = 12 - 2 * overclocking(anchor_level, **runes) - skill_check(rng, creator_skill + 1)
    return {
        "attacked": attacked,
        **only_if(attacked, margin=margin),
        "dismantled": attacked and margin > 0,
    }


def anchor_ward(rng, *, ward="simple_ward", repeaters=0, save=15, days=7, **anchor):
    radius, bonus, wait = {"simple_ward": (10, 4, 1), "great_ward": (100, 0, 30)}[ward]
    bonus -= 4 * overclocking(**anchor)
    crossed_on = None
    for day in range(0, days, wait):
        natural = die(rng, 20)
        if natural == 20 or (natural != 1 and natural + bonus >= save):
            crossed_on = day
            break
    return {
        "radius": radius + radius * repeaters,
        "stops_first_try": crossed_on != 0,
        "holds": crossed_on is None,
    }


def anchor_exert(
    rng, *, obstacle="simple_ward", exert_skill=0, exert_modifier=1, minutes=30, **anchor
):
    difficulty, every = {
        "basic_binding": (8, minutes),  # a binding is forced once, however long it takes
        "advanced_binding": (12, minutes),
        "simple_ward": (8, 10),
        "great_ward": (12, 1),
    }[obstacle]
    difficulty += 2 * overclocking(**anchor)
    for minute in range(0, minutes, every):
        if skill_check(rng, exert_skill + exert_modifier) < difficulty:
            return {"passes": minute > 0, "lasts": False}
    return {"passes": True, "lasts": True}
