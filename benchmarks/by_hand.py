"""The peers: each scenario with dice, written well by hand in NumPy.

A success test is one binomial draw, sums are narrow integers, work is done in cache-sized
batches, finished trials drop out of chains, and outcomes are reduced with bincount. The Rule of
One is left out, which only makes the peers faster. Each function gives one batch's outcomes, at
the scenario's defaults but for its keyword arguments.
"""

import math

import numpy as np

BATCH = 1 << 16
BOXES = np.array([0, 1, 3, 6, 10])
HIT = np.array([(6 - (max(tn, 2) - 1) % 6) / 6 ** ((max(tn, 2) + 5) // 6) for tn in range(100)])


def simulate(peer, trials, **settings):
    """The mean of each outcome, by way of its distribution."""
    rng, sums, counts = np.random.default_rng(1), {}, {}
    for start in range(0, trials, BATCH):
        for name, values in peer(rng, min(BATCH, trials - start), **settings).items():
            sums[name] = sums.get(name, 0) + _total(values)
            counts[name] = counts.get(name, 0) + len(values)
    return {name: total / counts[name] for name, total in sums.items()}


def _total(values):
    if values.dtype == bool:
        return np.count_nonzero(values)
    if values.dtype.kind == "f":
        distinct, counts = np.unique(values, return_counts=True)
        return distinct @ counts
    low = min(int(values.min()), 0)
    counts = np.bincount(values - low if low else values)
    return (np.arange(len(counts)) + low) @ counts


def chance(tn, rerolls=0):
    return 1 - (1 - HIT[tn]) ** (rerolls + 1)


def hits(rng, n, dice, tn, rerolls=0):
    return rng.binomial(dice, chance(tn, rerolls), n)


def drain(rng, n, dice, tn, level=2):
    return BOXES[np.maximum(level - hits(rng, n, dice, tn) // 2, 0)]


def d6(rng, n, count=2):
    return rng.integers(1, 7, (count, n), np.int8).sum(axis=0, dtype=np.int16)


def stress_die(rng, n):
    die = rng.integers(0, 10, n, np.int32)
    ones = np.flatnonzero(die == 1)
    die[ones] = rng.integers(2, 11, len(ones)) << rng.geometric(0.9, len(ones))
    return die


def stress_roll(rng, n):
    die, botch = stress_die(rng, n), np.zeros(n, bool)
    zeros = np.flatnonzero(die == 0)
    botch[zeros] = rng.random(len(zeros)) < 0.1
    return die, botch


def shadowrun_test(rng, n, dice=6):
    return {"successes": hits(rng, n, dice, 4)}


def tattoo_drain(rng, n, force=4):
    boxes = drain(rng, n, 10, force // 2 + 2)
    return {"boxes": boxes, "wounded": boxes > 0}


def _harm(boxes, force):
    return {
        "caster_boxes": boxes,
        "caster_physical": boxes if force > 6 else np.maximum(boxes - 10, 0),
        "caster_knocked_out": boxes >= 10,
    }


def _quicken(rng, n, force, caster_dice):
    made = hits(rng, n, 5, 4, 2)
    own = hits(rng, n, caster_dice, 7, 3)
    bound = own > 0
    successes = (own + np.maximum(made - 2, 0)) * bound
    effect, tn = np.minimum(successes, 8), force // 2 + 1
    return made, {
        "bound": bound,
        "successes": successes,
        "effect": effect,
        **_harm(drain(rng, n, 6, tn) + drain(rng, n, 6, tn), force),
        "wearer_boxes": drain(rng, n, 5 + successes - effect, tn + 1) * bound,
    }


def tattoo_quickening(rng, n, force=4, caster_dice=18):
    return _quicken(rng, n, force, caster_dice)[1]


def tattoo_casting(rng, n, foci=6):
    successes = hits(rng, n, 12 + foci, 7)
    return {"successes": successes, "bound": successes > 0}


def tattoo_ink(rng, n, force=4):
    mixed, made = hits(rng, n, 6, math.ceil(force / 2)), hits(rng, n, 5, 4, 2)
    return {
        "ink_made": mixed > 0,
        "ink_days": 10 / np.maximum(mixed, 1),
        "inking_days": force**2 / np.clip(made[mixed > 0], 1, 2),
        "quality": np.maximum(made[mixed > 0] - 2, 0),
    }


def tattoo_creation(rng, n, force=4):
    mixed = hits(rng, n, 6, math.ceil(force / 2))
    made, cast = _quicken(rng, n, force, 18)
    inked = mixed > 0
    bound = cast["bound"] & inked
    days = 10 / np.maximum(mixed, 1) + inked * force**2 / np.clip(made, 1, 2)
    days += bound * (force**2 // 2 / 24)
    return {
        "bound": bound,
        "effect": (effect := cast["effect"][bound]),
        "attribute_bonus": np.minimum(effect // 2, force),
        **_harm(cast["caster_boxes"][inked], force),
        "wearer_boxes": cast["wearer_boxes"][bound],
        "days": days,
    }


def tattoo_upgrade(rng, n, force=4, added_force=2):
    made, own, tn = hits(rng, n, 5, 4, 2), hits(rng, n, 18, 7, 3), (force + added_force) // 2 + 1
    return {
        "recast": own > 0,
        "successes": (own + np.maximum(made - 2, 0))[own > 0],
        **_harm(drain(rng, n, 6, tn) + drain(rng, n, 6, tn), force + added_force),
        "inking_days": ((force + added_force) ** 2 - force**2) / np.clip(made, 1, 2),
    }


def tattoo_repair(rng, n, force=4):
    return tattoo_upgrade(rng, n, force - 1, 1)


def tattoo_book(rng, n, force=4):
    effect, speed, tn = hits(rng, n, 18, 5), hits(rng, n, 8, 18), force // 2 + 1
    return {
        "bound": effect > 0,
        "effect": effect[effect > 0],
        **_harm(drain(rng, n, 6, tn) + drain(rng, n, 6, tn), force),
        "turns": np.array([20, *(10 // np.arange(1, 9))])[speed[effect > 0]],
    }


def tattoo_dispelling(rng, n, rounds=6):
    left, clues, boxes = np.full(n, 8), np.zeros(n, int), np.zeros(n, int)
    trying = np.arange(n)
    penalty = np.array([0, 1, 1, 2, 2, 2, 3, 3, 3, 3])
    for _ in range(rounds):
        stripped = np.minimum(hits(rng, None, 8, 4 + penalty[boxes[trying]]), left[trying])
        left[trying] -= stripped
        in_time = (stripped > 0) & (left[trying] > 0)
        clues[trying] += hits(rng, None, 4, np.maximum(7 - stripped, 2)) * in_time
        boxes[trying] += drain(rng, len(trying), 6, 3)
        trying = trying[(left[trying] > 0) & (boxes[trying] < 10)]
    return {
        "gone": left == 0,
        "noticed": clues >= 3,
        "gone_unnoticed": (left == 0) & (clues < 3),
        "effect_left": left,
        "dispeller_boxes": np.minimum(boxes, 10),
    }


def tattoo_ward(rng, n, force=4):
    return {"survives": hits(rng, n, force, 4) > hits(rng, n, 4, force)}


def tattoo_damage(rng, n, force=4, wounds=1):
    left = np.full(n, force, np.int8)
    for _ in range(wounds):
        left -= (d6(rng, n) < np.maximum(left, 3)) & (left > 0)
    return {"force_left": left}


def tattoo_wound(rng, n):
    damaged = sum((d6(rng, n) < force).view(np.int8) for force in (4, 4, 6))
    return {"damaged": damaged, "any_damaged": damaged > 0}


def tattoo_campaign(rng, n, sessions=20, repair_after=1):
    prices = np.array([0, 1, 2, 4, 8])
    force = np.full(n, 4)
    boxes, wounds, lost, repairs, karma = np.zeros((5, n), int)
    for _ in range(sessions):
        boxes += drain(rng, n, 10, 4 if repair_after == 1 else force // 2 + 2)
        hurt = np.flatnonzero(rng.random(n, np.float32) < 0.25)
        wounds[hurt] += 1
        hurt = hurt[d6(rng, len(hurt)) < np.maximum(force[hurt], 3)]
        force[hurt] -= 1
        lost[hurt] += 1
        mended = hurt[4 - force[hurt] >= repair_after]
        mended = mended[hits(rng, len(mended), 18, 7, 3) > 0]
        karma[mended] += 8 - prices[force[mended]]
        repairs[mended] += 1
        force[mended] = 4
    return {
        "drain_boxes": boxes,
        "wounds": wounds,
        "force_lost": lost,
        "repairs": repairs,
        "karma": karma + 8,
        "force_left": force,
    }


def astral_overstress(rng, n, essence=6):
    return {"dies": hits(rng, n, essence, 7) == 0}


def astral_first_overload(rng, n, essence=6):
    return {"dies": hits(rng, n, essence, essence + 1) == 0}


def astral_form(rng, n, carried=4):
    return {"dies": hits(rng, n, 6, math.ceil(carried + 2.5)) == 0}


def astral_loadout(rng, n):
    return {"dies": hits(rng, n, 6, 7) == 0}


def _next_place():
    table = np.full((128, 8), 7)
    for visited in range(127):
        for landed in range(7):
            back = (place % 8 for place in range(landed, landed - 8, -1))
            table[visited, landed] = next(p for p in back if p != 7 and not visited >> p & 1)
    return table


NEXT_PLACE = _next_place()
LEVELS, PHYSICAL = np.array([3, 2, 3, 4, 2, 3, 2]), np.array([1, 0, 0, 0, 1, 0, 1])
REROLLS = np.array([0, 0, 1, 1, 1, 1, 2, 2, 2])


def _quest(rng, n, rating, skill=8, pools=(10, 10, 10, 8, 10, 10, 10)):
    arrives, passed = np.zeros(n, bool), hits(rng, n, skill, rating)
    going, pools, odds = np.flatnonzero(passed), np.array(pools), chance(rating, np.arange(3))
    place = rng.integers(0, 6, len(going))
    visited, stun, physical = np.zeros((3, len(going)), int)
    while len(going):
        resisted = rng.binomial(pools[place], odds[REROLLS[passed[going]] * (place == 3)])
        boxes = BOXES[np.maximum(LEVELS[place] - resisted // 2, 0)]
        physical += boxes * PHYSICAL[place]
        stun += boxes * (1 - PHYSICAL[place])
        visited |= 1 << place
        place = NEXT_PLACE[visited, (place + d6(rng, len(going))) & 7]
        standing = (stun < 10) & (physical < 10)
        arrives[going[standing & (place == 7)]] = True
        keep = np.flatnonzero(standing & (place != 7))
        going, place, visited = going[keep], place[keep], visited[keep]
        stun, physical = stun[keep], physical[keep]
    return arrives


def astral_quest(rng, n, rating=6):
    return {"succeeds": _quest(rng, n, rating), "hours": d6(rng, n, rating)}


def astral_creation(rng, n, essence=6):
    design, ritual = hits(rng, n, 12, 10), hits(rng, n, 12, 7)
    weeks, days = 39 / np.maximum(design, 1), 39 / np.maximum(ritual - 4, 1)
    knows = _quest(rng, n, essence)
    designed = knows & (design > 0)
    created = designed & (ritual > 0)
    return {
        "created": created,
        "design_weeks": weeks[knows],
        "ritual_days": days[designed],
        "days": d6(rng, n, essence) / 24 + 7 * weeks * knows + days * designed,
        "stress": 2.5 - 0.125 * np.minimum(ritual[created], 4),
    }


def astral_attack(rng, n):
    reached, destroyed = _quest(rng, n, 10), np.zeros(n, bool)
    there = np.flatnonzero(reached)
    helped = _quest(rng, m := len(there), 4, 6, [6] * 7)
    destroyed[there] = hits(rng, m, 6, 3) > hits(rng, m, 3, 6) + helped * hits(rng, m, 6, 6)
    return {"reached": reached, "defended": helped, "destroyed": destroyed}


def astral_implants(rng, n):
    net = hits(rng, n, 3, 2) - hits(rng, n, 2, 3)
    return {"forms_work": net > 0, "implants_work": net < 0, "both_fail": net == 0}


def astral_masking(rng, n, viewer_dice=6):
    seen = sum((hits(rng, n, viewer_dice, 6) > 0).view(np.int8) for _ in range(3))
    return {"forms_seen": seen, "any_seen": seen > 0}


def astral_vehicle(rng, n, willpower=6):
    return {"takes_over": hits(rng, n, willpower, 5) > hits(rng, n, 5, willpower)}


def penetration_spell(rng, n, level=10):
    die, botch = stress_roll(rng, n)
    cast, penetration = ~botch & (27 + die >= level - 10), die + (30 - level)
    return {
        "botch": botch,
        "cast": cast,
        "penetrates": cast & (penetration > 20 + stress_die(rng, n)),
        "fatigued": botch | (27 + die < level),
        "penetration": penetration[cast],
    }


def penetration_spontaneous(rng, n, level=10):
    die, botch = stress_roll(rng, n)
    total = (27 + die) // 2
    cast, penetration = ~botch & (total >= level), total + (3 - level)
    return {
        "botch": botch,
        "cast": cast,
        "penetration": penetration[cast],
        "penetrates": cast & (penetration > 5 + stress_die(rng, n)),
    }


def penetration_device(rng, n, bought=2):
    return {"penetrates": stress_die(rng, n) < 6 + bought}


def penetration_budget(rng, n, spare_levels=14):
    return {"penetrates": stress_die(rng, n) < 2 * spare_levels - 10}


def penetration_potion(rng, n, lab_total=40):
    return {"penetrates": stress_die(rng, n) < lab_total - 30}


def penetration_parma(rng, n, attack=55):
    return {"resisted": stress_die(rng, n) + (attack - 63) <= stress_die(rng, n)}


def penetration_certamen(rng, n, rival=33):
    (die, botch), (rival_die, rival_botch) = stress_roll(rng, n), stress_roll(rng, n)
    return {"wins": ~botch & (rival_botch | (die + (34 - rival) > rival_die))}


def anchor_dismantle(rng, n, creator_skill=2):
    margin = d6(rng, n) - d6(rng, n) + (2 - creator_skill)
    return {"margin": margin, "dismantled": margin > 0}


def anchor_dispel(rng, n, creator_skill=2):
    margin = 11 - creator_skill - d6(rng, n)
    return {"margin": margin, "dismantled": margin > 0}


def anchor_ward(rng, n, days=7):
    first_save = rng.geometric(0.5, n)
    return {"stops_first_try": first_save > 1, "holds": first_save > days}


def anchor_exert(rng, n, minutes=30):
    passes = d6(rng, n) >= 7
    later = rng.binomial(math.ceil(minutes / 10) - 1, 15 / 36, n)
    return {"passes": passes, "lasts": passes & (later == 0)}


def fight(rng, n, health=30, most=100):
    foe, hero = np.full(n, 25, np.int16), np.full(n, health, np.int16)
    won, rounds = [], []
    for turn in range(1, most + 1):
        attack, answer = rng.integers(1, 21, (2, n), np.int8)
        foe -= rng.integers(3, 11, n, np.int8) * (attack >= 12)
        hero -= d6(rng, n) * ((foe > 0) & (answer >= 13))
        going = (foe > 0) & (hero > 0) & (turn < most)
        won.append(foe[~going] <= 0)
        rounds.append(np.full(len(won[-1]), turn))
        foe, hero = foe[going], hero[going]
        if not (n := len(foe)):
            break
    return {"won": np.concatenate(won), "rounds": np.concatenate(rounds)}
