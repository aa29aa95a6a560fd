from tests.sim.plain import die, only_if

CONNECTIONS = {"days": 2, "months": 3, "years": 4, "forever": 5}


def stress_die(rng):
    face = die(rng, 10)
    if face == 10:  # the face marked 0, which is ten only on a reroll
        return 0
    doubling = 1
    while face == 1:
        doubling *= 2
        face = die(rng, 10)
    return face * doubling


def stress_roll(rng, botch_dice):
    rolled = stress_die(rng)
    return rolled, rolled == 0 and any(die(rng, 10) == 10 for _ in range(botch_dice))


def multiplier(connection, sympathy):
    return 1 if connection == "none" else CONNECTIONS[connection] + sympathy


def gets_through(rng, penetration, resistance, resistance_die):
    return penetration > resistance + (stress_die(rng) if resistance_die else 0)


def penetration_spell(
    rng,
    *,
    arts=25,
    stamina=2,
    aura=0,
    vis=0,
    talent=3,
    connection="none",
    sympathy=0,
    level=10,
    resistance=20,
    resistance_die=True,
    botch_dice=1,
):
    rolled, botch = stress_roll(rng, botch_dice)
    total = arts + stamina + aura + 5 * vis + rolled
    cast = not botch and level - total <= 10
    penetration = total + talent * multiplier(connection, sympathy) - level
    return {
        "botch": botch,
        "cast": cast,
        "penetrates": cast and gets_through(rng, penetration, resistance, resistance_die),
        "fatigued": botch or total < level,
        **only_if(cast, penetration=penetration),
    }


def penetration_spontaneous(
    rng,
    *,
    arts=25,
    intelligence=2,
    vis=0,
    exerts=True,
    talent=3,
    level=10,
    resistance=5,
    resistance_die=True,
    botch_dice=1,
):
    rolled, botch = stress_roll(rng, botch_dice)
    total = (arts + intelligence + 5 * vis + rolled) // (2 if exerts else 5)
    level = level or total  # with no level named, the spell takes the whole total
    cast = not botch and total >= level >= 1
    penetration = total + talent - level
    return {
        "botch": botch,
        "cast": cast,
        **only_if(cast, level_cast=level, penetration=penetration),
        "penetrates": cast and gets_through(rng, penetration, resistance, resistance_die),
    }


def penetration_certamen(
    rng,
    *,
    certamen=4,
    arts=25,
    intelligence=2,
    talent=3,
    connection="days",
    sympathy=0,
    rival=33,
    botch_dice=1,
):
    boosted = certamen * multiplier(connection, sympathy) - max(certamen - talent, 0)
    ability = max(certamen, boosted)  # nobody takes a boost that hurts
    ours, botch = stress_roll(rng, botch_dice)
    theirs, rival_botches = stress_roll(rng, botch_dice)
    ahead = intelligence + arts + ability + ours > rival + theirs
    return {"boost": ability - certamen, "wins": not botch and (rival_botches or ahead)}
