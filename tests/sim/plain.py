"""The rules as they are played at the table: one die at a time, one trial at a time.

This is the second opinion on the engine, so it imports nothing from it and is slow on purpose.
Keywords are the scenarios' inputs, and ambiguous rules take their default readings.
"""

from fractions import Fraction
from math import ceil, floor

UNHURT, LIGHT, MODERATE, SERIOUS, DEADLY = 0, 1, 3, 6, 10  # boxes


def as_written(number):
    """3.85 as 385/100, which the float is not."""
    return Fraction(str(number))


def die(rng, sides=6):
    return int(rng.random() * sides) + 1  # several times quicker than randint


def roll(rng, dice):
    return sum(die(rng) for _ in range(dice))


# Shadowrun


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


# Tattoos


def binding_karma(force):
    return max(force * force // 2, 1)


def drain(rng, dice, force, modifier, level, background):
    return resist(rng, dice, force // 2 + modifier + background // 2, level)


def casting_tn(spell_tn, essence, background):
    return spell_tn + ceil((6 - as_written(essence)) / 2) + background


def after_damage_check(rng, force):
    check = roll(rng, 2)
    return force - 1 if force > 0 and (check < force or check == 2) else force


def tattoo_quickening(
    rng,
    *,
    force=4,
    essence=3.75,
    wearer_dice=5,
    drain_modifier=1,
    drain_level="M",
    spell_tn=5,
    artist_dice=5,
    artist_karma=2,
    artist_time_successes=2,
    caster_dice=18,
    caster_karma=3,
    effect_goal=8,
    caster_drain_dice=6,
    casting_background=0,
    activation_background=2,
    reroll_price="flat",
):
    spell = force, drain_modifier, drain_level
    artist = hits(rng, artist_dice, 4, rerolls_bought(artist_karma, reroll_price))
    quality = max(artist - artist_time_successes, 0)
    tn = casting_tn(spell_tn, essence, casting_background)
    caster = hits(rng, caster_dice, tn, rerolls_bought(caster_karma, reroll_price))
    caster_boxes = sum(drain(rng, caster_drain_dice, *spell, casting_background) for _ in range(2))

    successes = effect = wearer_boxes = 0
    if caster:
        successes = caster + quality
        effect = min(successes, effect_goal)
        wearer_boxes = drain(rng, wearer_dice + successes - effect, *spell, activation_background)
    return {
        "bound": caster > 0,
        "successes": successes,
        "effect": effect,
        "caster_boxes": caster_boxes,
        "wearer_boxes": wearer_boxes,
        "karma": binding_karma(force),
    }


def tattoo_creation(
    rng,
    *,
    force=4,
    extra_force=0,
    essence=3.75,
    enchanting=6,
    orichalcum=0,
    artist_dice=5,
    artist_karma=2,
    artist_time_successes=2,
    days_waited=0,
    caster_dice=18,
    caster_karma=3,
    time_successes=0,
    effect_goal=8,
):
    """Increase Body on Bob. Without usable ink, nobody casts or pays."""
    spell = force, 1, "M"
    ink = hits(rng, enchanting, ceil(Fraction(force, 2)))
    artist = hits(rng, artist_dice, 4, artist_karma)
    for_speed = min(artist, artist_time_successes)
    days = divided(10, ink) + divided(force * force, for_speed) + days_waited

    caster = hits(rng, caster_dice, casting_tn(5, essence, 0), caster_karma)
    caster_boxes = sum(drain(rng, 6, *spell, 0) for _ in range(2))
    usable = ink > 0 and days_waited <= 30
    bound = usable and caster > 0
    karma = max(binding_karma(force) - min(orichalcum, enchanting // 2), 1)
    karma += max(force * extra_force // 2, extra_force)
    if not usable:
        karma = caster_boxes = 0

    for_time = effect = wearer_boxes = 0
    if bound:
        successes = caster + artist - for_speed
        for_time = min(successes, time_successes)
        effect = min(successes - for_time, effect_goal)
        wearer_boxes = drain(rng, 5 + successes - for_time - effect, *spell, 2)
    hours = divided(karma, for_time)
    return {
        "bound": bound,
        "effect": effect,
        "attribute_bonus": min(effect // 2, force),
        "effective_force": force + extra_force,
        "wearer_boxes": wearer_boxes,
        "caster_boxes": caster_boxes,
        "karma": karma,
        "area": 100 * force * force,
        "binding_hours": hours,
        "days": days + Fraction(hours, 24),
    }


def tattoo_dispelling(
    rng,
    *,
    force=4,
    extra_force=0,
    effect=8,
    drain_level="M",
    perception_dice=4,
    awakened=False,
    dispeller_dice=8,
    dispeller_drain_dice=6,
    visibility=0,
    background=0,
    rounds=6,
):
    left, clues, boxes, gone_unnoticed = effect, 0, 0, False
    for _ in range(rounds):
        tn = force + extra_force + visibility + background + wound_modifier(boxes)
        stripped = min(hits(rng, dispeller_dice, tn), left)
        left -= stripped
        gone_unnoticed = left == 0 and clues < 3  # noticing the last strip is too late
        if stripped:
            clues += hits(rng, perception_dice, 10 - force - 2 * awakened - (stripped - 1))
        boxes += drain(rng, dispeller_drain_dice, force, 1, drain_level, background)
        if left == 0 or boxes >= DEADLY:
            break
    return {
        "gone": left == 0,
        "noticed": clues >= 3,
        "gone_unnoticed": gone_unnoticed,
        "effect_left": left,
        "next_effect": effect,
        "dispeller_boxes": min(boxes, DEADLY),
    }


def tattoo_damage(rng, *, force=4, wounds=1):
    for _ in range(wounds):
        force = after_damage_check(rng, force)
    return {"force_left": force}


def tattoo_campaign(
    rng,
    *,
    force=4,
    essence=3.75,
    magic=0,
    wearer_dice=5,
    bonus_dice=5,
    drain_level="M",
    background=2,
    sessions=20,
    activations=1,
    wound_percent=25,
    repair_after=1,
):
    """Each game: switch the tattoo on, perhaps get hurt in a fight, then see the artist."""
    now, karma = force, binding_karma(force)
    uses = drain_boxes = wounds = force_lost = repairs = 0
    for _ in range(sessions):
        before = now
        for _ in range(activations):
            if now == 0:
                break
            boxes = drain(rng, wearer_dice + bonus_dice, now, 1, drain_level, background)
            uses, drain_boxes = uses + 1, drain_boxes + boxes
            if boxes >= SERIOUS and now > (magic or essence):  # physical drain is a wound too
                wounds, now = wounds + 1, after_damage_check(rng, now)
        if die(rng, 100) <= wound_percent:
            wounds, now = wounds + 1, after_damage_check(rng, now)
        force_lost += before - now
        if repair_after and (force - now >= repair_after or now == 0):
            karma += binding_karma(force) - (binding_karma(now) if now else 0)
            repairs, now = repairs + 1, force
    return {
        "activations": uses,
        "drain_boxes": drain_boxes,
        "wounds": wounds,
        "force_lost": force_lost,
        "repairs": repairs,
        "karma": karma,
        "force_left": now,
    }


# Astral forms

FORMS = {  # stress, complexity and karma, as printed
    "interaction": (Fraction("0.2"), 2, 17),
    "speedy_thoughts_3": (Fraction("1.5"), 3, 24),
    "aural_armor_2": (Fraction("1"), 1, 16),
    "vehicle_possession_2": (Fraction("3"), 3, 28),
    "fluidity_1": (Fraction("2.5"), 7, 39),
    "fluidity_2": (Fraction("3.85"), 7, 43),
    "fluidity_4": (Fraction("6.45"), 7, 51),
    "sensory_base": (Fraction("0"), 3, 19),
    "sonar": (Fraction("0.3"), 1, 5),
}
CARRIED = "fluidity_2+speedy_thoughts_3+aural_armor_2"
RING = ["battle", "charisma", "destiny", "fear", "knowledge", "magic", "spirits", "citadel"]


def bought_down(stress, steps):
    return stress - stress * Fraction(min(steps, 5), 10)


def next_place(rng, place, visited):
    if len(visited) == 7:
        return "citadel"
    place = RING[(RING.index(place) + roll(rng, 2)) % len(RING)]
    if place in visited:
        while place in visited or place == "citadel":
            place = RING[RING.index(place) - 1]
    return place


def reaches_citadel(
    rng, rating, quest_skill=8, quest_magic=8, quest_willpower=6, astral_pool=2, karma_place="fear"
):
    ordeals = {
        "battle": (quest_skill, "S", "physical"),
        "charisma": (quest_skill, "M", "stun"),
        "destiny": (quest_magic, "S", "stun"),
        "fear": (quest_willpower, "D", "stun"),
        "knowledge": (quest_skill, "M", "physical"),
        "magic": (quest_skill, "S", "stun"),
        "spirits": (quest_skill, "M", "physical"),
    }
    dweller = hits(rng, quest_skill, rating)
    if not dweller:
        return False
    place, visited, boxes = RING[die(rng) - 1], [], {"stun": 0, "physical": 0}
    while place != "citadel":
        dice, level, track = ordeals[place]
        rerolls = rerolls_bought(dweller // 2, "rising") if place == karma_place else 0
        boxes[track] += resist(rng, dice + astral_pool, rating, level, rerolls)
        if boxes[track] >= DEADLY:
            return False
        visited.append(place)
        place = next_place(rng, place, visited)
    return True


def astral_quest(rng, *, rating=6, **quester):
    return {"succeeds": reaches_citadel(rng, rating, **quester), "hours": roll(rng, rating)}


def astral_creation(
    rng,
    *,
    form="fluidity_1",
    range_metres=0,
    buy_down=0,
    essence=6,
    design_dice=12,
    ritual_dice=12,
    design_quests=0,
    stress_successes=4,
    **quester,
):
    """Every step is played and timed, even after one has failed."""
    stress, complexity, karma = FORMS[form]
    karma += 10 * ceil(2 * range_metres)
    full_karma = karma + 10 * min(buy_down, 5)
    knowledge = astral_quest(rng, rating=ceil(essence), **quester)
    hours = knowledge["hours"]

    tn = rating = ceil(stress + complexity)
    for _ in range(design_quests):
        quest = astral_quest(rng, rating=rating, **quester)
        hours, rating = hours + quest["hours"], rating + 2
        if quest["succeeds"]:
            tn -= 2
    design = hits(rng, design_dice, tn)
    weeks = divided(karma, design)

    ritual = hits(rng, ritual_dice, ceil(4 + stress))
    for_stress = min(ritual, stress_successes, 4)
    days = divided(full_karma, ritual - for_stress)
    return {
        "created": knowledge["succeeds"] and design > 0 and ritual > 0,
        "design_weeks": weeks,
        "ritual_days": days,
        "days": Fraction(hours, 24) + 7 * weeks + days,
        "karma": full_karma,
        "stress": bought_down(stress, buy_down) - stress * Fraction(5 * for_stress, 100),
    }


def astral_loadout(
    rng, *, forms=CARRIED, buy_down=0, buy_down_others=0, essence=6, essence_drop=0, rerolls=0
):
    def fails_overstress():
        return stress > essence and hits(rng, floor(essence), ceil(stress), rerolls) == 0

    forms, essence = forms.split("+"), as_written(essence)
    largest = max(forms, key=lambda form: FORMS[form][0])
    stress, karma, dies = 0, 0, False
    for form in forms:
        listed, _, price = FORMS[form]
        steps = buy_down if form == largest else buy_down_others
        stress, karma = stress + bought_down(listed, steps), karma + price + 10 * min(steps, 5)
        if listed and not dies:
            dies = fails_overstress()
    if essence_drop:
        essence -= as_written(essence_drop)
        dies = dies or fails_overstress()
    return {"karma": karma, "stress": stress, "overstressed": stress > essence, "dies": dies}


def astral_attack(rng, *, form="fluidity_1", buy_down=0, attack_dice=6, defender_dice=6, **quester):
    stress, complexity, karma = FORMS[form]
    rating, force = max(ceil(bought_down(stress, buy_down) + complexity), 5), max(karma // 10, 1)
    reached = reaches_citadel(rng, rating, **quester)
    defended = destroyed = False
    if reached:
        defended = reaches_citadel(rng, 4, defender_dice, defender_dice, defender_dice, 0)
        resistance = hits(rng, force, attack_dice)
        if defended:
            resistance += hits(rng, defender_dice, attack_dice)
        destroyed = hits(rng, attack_dice, force) > resistance
    return {
        "reached": reached,
        "defended": defended,
        "destroyed": destroyed,
        "rating": rating,
        "force": force,
    }


def astral_masking(rng, *, forms=CARRIED, buy_down=0, magic=6, magic_pool=8, viewer_dice=6):
    mask_dice = seen = 0
    for form in forms.split("+"):
        dice = ceil(bought_down(FORMS[form][0], buy_down))
        mask_dice += dice
        if magic and dice <= magic_pool:
            magic_pool -= dice
            seen += hits(rng, viewer_dice, magic) > 0
        else:
            seen += 1
    return {
        "mask_dice": mask_dice,
        "pool_left": magic_pool,
        "forms_seen": seen,
        "any_seen": seen > 0,
    }


# Ars Magica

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
    penetration = total + talent * multiplier(connection, sympathy) - level if cast else 0
    return {
        "botch": botch,
        "cast": cast,
        "penetrates": cast and gets_through(rng, penetration, resistance, resistance_die),
        "fatigued": botch or total < level,
        "penetration": penetration,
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
    resistance=20,
    resistance_die=True,
    botch_dice=1,
):
    rolled, botch = stress_roll(rng, botch_dice)
    total = (arts + intelligence + 5 * vis + rolled) // (2 if exerts else 5)
    level = level or total  # with no level named, the spell takes the whole total
    cast = not botch and total >= level >= 1
    penetration = total + talent - level if cast else 0
    return {
        "botch": botch,
        "cast": cast,
        "level_cast": level if cast else 0,
        "penetration": penetration,
        "penetrates": cast and gets_through(rng, penetration, resistance, resistance_die),
    }


def penetration_certamen(
    rng,
    *,
    certamen=4,
    arts=25,
    intelligence=2,
    talent=3,
    connection="none",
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


# Spell anchors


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
