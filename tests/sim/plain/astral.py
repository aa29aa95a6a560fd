from fractions import Fraction
from math import ceil, floor

from tests.sim.plain import as_written, die, roll
from tests.sim.plain.shadowrun import (
    DEADLY,
    divided,
    hits,
    rerolls_bought,
    resist,
)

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
