from fractions import Fraction
from itertools import combinations
from math import ceil, floor

from tests.sim.plain import as_written, die, only_if, roll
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
    "infrared_vision": (Fraction("0.2"), 1, 5),
}
CARRIED = "fluidity_2+speedy_thoughts_3+aural_armor_2"
RING = ["battle", "charisma", "destiny", "fear", "knowledge", "magic", "spirits", "citadel"]


def carried_forms(forms):
    """The stress and karma of each. An add-on is written straight after its sensory base."""
    carried = []
    for form in forms.split("+"):
        stress, _, karma = FORMS[form]
        if form in ("sonar", "infrared_vision"):
            base_stress, base_karma = carried.pop()
            stress, karma = base_stress + stress, base_karma + karma
        carried.append((stress, karma))
    return carried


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


def made_form(
    rng,
    tries,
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
    """With so many tries at each step. It holds only what came to pass."""
    stress, complexity, karma = FORMS[form]
    karma += 10 * ceil(2 * range_metres)
    full_karma = karma + 10 * min(buy_down, 5)
    story = {"created": False, "quests": [], "easing": 0, "designs": [], "rituals": []}
    for _ in range(tries):
        knowledge = astral_quest(rng, rating=ceil(essence), **quester)
        story["quests"].append(Fraction(knowledge["hours"], 24))
        if knowledge["succeeds"]:
            break
    else:
        return story

    tn = rating = ceil(stress + complexity)
    for _ in range(design_quests):
        quest = astral_quest(rng, rating=rating, **quester)
        story["easing"] += Fraction(quest["hours"], 24)
        tn, rating = tn - 2 * quest["succeeds"], rating + 2
    for _ in range(tries):
        design = hits(rng, design_dice, tn)
        story["designs"].append(7 * divided(karma, design))
        if design:
            break
    else:
        return story

    for _ in range(tries):
        ritual = hits(rng, ritual_dice, ceil(4 + stress))
        for_stress = min(ritual, stress_successes, 4)
        story["rituals"].append(divided(full_karma, ritual - for_stress))
        if ritual:
            break
    else:
        return story

    stress = bought_down(stress, buy_down) - stress * Fraction(5 * for_stress, 100)
    dies = stress > essence and hits(rng, floor(essence), ceil(stress)) == 0
    return story | {"created": True, "karma": full_karma, "stress": stress, "dies": dies}


def astral_creation(rng, **settings):
    story = made_form(rng, 1, **settings)
    designs, rituals = story["designs"], story["rituals"]
    return {
        **{name: story.get(name) for name in ("created", "karma", "stress", "dies")},
        **only_if(designs, design_weeks=Fraction(sum(designs), 7)),
        **only_if(rituals, ritual_days=sum(rituals)),
        "days": sum(story["quests"] + designs + rituals) + story["easing"],
    }


def astral_until_created(rng, *, most_tries=30, **settings):
    """Each quest, design and ritual starts on a new day."""
    story = made_form(rng, most_tries, **settings)
    steps = ("quests", "designs", "rituals")
    days = sum(ceil(each) for step in steps for each in story[step]) + ceil(story["easing"])
    failed = {f"failed_{step}": len(story[step]) - 1 for step in steps}
    return {
        **{name: story.get(name) for name in ("created", "karma", "stress", "dies")},
        **only_if(story["created"], days=days, **failed),
    }


def astral_loadout(
    rng, *, forms=CARRIED, buy_down=0, buy_down_others=0, essence=6, essence_drop=0, rerolls=0
):
    def overstress_test():
        if stress > essence and hits(rng, floor(essence), ceil(stress), rerolls) == 0:
            return {"dissolving_days": stress, "penalty": ceil(stress - essence)}
        return None

    forms, essence = carried_forms(forms), as_written(essence)
    stress, karma, death, borne = 0, 0, None, []
    for listed, price in forms:
        steps = buy_down if (listed, price) == max(forms) else buy_down_others
        borne.append((bought_down(listed, steps), price))
        stress, karma = stress + borne[-1][0], karma + price + 10 * min(steps, 5)
        if listed:
            death = death or overstress_test()
    if essence_drop:
        essence -= as_written(essence_drop)
        death = death or overstress_test()
    cures = [
        sum(price for _, price in removed)
        for count in range(len(borne) + 1)
        for removed in combinations(borne, count)
        if stress <= essence or stress - sum(shed for shed, _ in removed) < essence
    ]
    return {
        "karma": karma,
        "stress": stress,
        "overstressed": stress > essence,
        "dies": bool(death),
        **(death or {"dissolving_days": None, "penalty": None}),
        "removal_days": min(cures),
    }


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
        **only_if(reached, defended=defended),
        "destroyed": destroyed,
        "rating": rating,
        "force": force,
    }


def astral_masking(rng, *, forms=CARRIED, buy_down=0, magic=6, magic_pool=8, viewer_dice=6):
    mask_dice = seen = 0
    for stress, _ in sorted(carried_forms(forms)):
        dice = ceil(bought_down(stress, buy_down))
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
