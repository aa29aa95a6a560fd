from fractions import Fraction
from math import ceil

from tests.sim.plain import as_written, die, only_if, roll
from tests.sim.plain.shadowrun import (
    DEADLY,
    SERIOUS,
    divided,
    hits,
    rerolls_bought,
    resist,
    wound_modifier,
)


def binding_karma(force):
    return max(force * force // 2, 1)


def drain(rng, dice, force, modifier, level, background):
    return resist(rng, dice, force // 2 + modifier + background // 2, level)


def caster_harm(rng, dice, force, modifier, level, background, magic=6):
    stun = physical = 0
    for _ in range(2):
        for _ in range(drain(rng, dice, force, modifier, level, background)):
            if force > magic or stun == DEADLY:
                physical += 1
            else:
                stun += 1
    return {
        "caster_boxes": stun + physical,
        "caster_physical": physical,
        "caster_knocked_out": max(stun, physical) >= DEADLY,
    }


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
    caster_magic=6,
    casting_background=0,
    activation_background=2,
    reroll_price="flat",
):
    spell = force, drain_modifier, drain_level
    artist = hits(rng, artist_dice, 4, rerolls_bought(artist_karma, reroll_price))
    quality = max(artist - artist_time_successes, 0)
    tn = casting_tn(spell_tn, essence, casting_background)
    caster = hits(rng, caster_dice, tn, rerolls_bought(caster_karma, reroll_price))
    harm = caster_harm(rng, caster_drain_dice, *spell, casting_background, caster_magic)

    successes = effect = wearer_boxes = 0
    if caster:
        successes = caster + quality
        effect = min(successes, effect_goal)
        wearer_boxes = drain(rng, wearer_dice + successes - effect, *spell, activation_background)
    return {
        "bound": caster > 0,
        "successes": successes,
        "effect": effect,
        **harm,
        "wearer_boxes": wearer_boxes,
        "karma": binding_karma(force),
    }


def made_tattoo(
    rng,
    tries,
    *,
    force=4,
    extra_force=0,
    essence=3.75,
    drain_level="M",
    enchanting=6,
    orichalcum=0,
    artist_dice=5,
    artist_karma=2,
    artist_time_successes=2,
    days_waited=0,
    rest_days=1,
    caster_dice=18,
    caster_karma=3,
    time_successes=0,
    effect_goal=8,
):
    """Increase Body on Bob, with so many tries at each step. It holds only what came to pass."""
    spell, story = (force, 1, drain_level), {"bound": False, "days": 0, "radicals": 0}
    for _ in range(tries):
        ink = hits(rng, enchanting, ceil(Fraction(force, 2)))
        story["days"] += divided(10, ink)
        story["radicals"] += ceil(force / 2)
        if ink:
            break
    else:
        return story

    artist = hits(rng, artist_dice, 4, artist_karma)
    for_speed = min(artist, artist_time_successes)
    story["days"] += divided(force * force, for_speed) + days_waited
    for castings, day in enumerate(range(days_waited, 31, rest_days)[:tries], 1):
        caster = hits(rng, caster_dice, casting_tn(5, essence, 0), caster_karma)
        for name, harm in caster_harm(rng, 6, *spell, 0).items():
            so_far = story.get(name, 0)
            story[name] = so_far or harm if name == "caster_knocked_out" else so_far + harm
        if caster:
            story["days"] += day - days_waited
            story["castings"] = castings
            break
    else:
        return story

    karma = max(binding_karma(force) - min(orichalcum, enchanting // 2), 1)
    karma += max(force * extra_force // 2, extra_force)
    successes = caster + artist - for_speed
    for_time = min(successes, time_successes)
    effect = min(successes - for_time, effect_goal)
    hours = divided(karma, for_time)
    return story | {
        "bound": True,
        "effect": effect,
        "attribute_bonus": min(effect // 2, force),
        "effective_force": force + extra_force,
        "wearer_boxes": drain(rng, 5 + successes - for_time - effect, *spell, 2),
        "karma": karma,
        "binding_hours": hours,
        "days": story["days"] + Fraction(hours, 24),
    }


MADE = [
    *("effect", "attribute_bonus", "effective_force", "wearer_boxes", "karma", "binding_hours"),
    *("caster_boxes", "caster_physical", "caster_knocked_out", "days"),
]


def tattoo_creation(rng, **settings):
    story = made_tattoo(rng, 1, **settings)
    return {name: story.get(name) for name in ["bound", *MADE]}


def tattoo_until_bound(rng, *, most_tries=30, **settings):
    novices = {"enchanting": 2, "caster_dice": 8, "caster_karma": 0}
    story = made_tattoo(rng, most_tries, **novices | settings)
    outcomes = {name: story.get(name) for name in [*MADE, "radicals", "castings"]}
    return {"bound": story["bound"], **only_if(story["bound"], **outcomes)}


def tattoo_upgrade(rng, *, force=4, added_force=2, added_extra_force=0, caster_dice=18):
    karma = binding_karma(force + added_force) - binding_karma(force)
    karma += max((force + added_force) * added_extra_force // 2, added_extra_force)
    if not added_force:
        return {"karma": karma, "recast": True, "successes": None, "caster_boxes": 0}
    quality = max(hits(rng, 5, 4, 2) - 2, 0)
    caster = hits(rng, caster_dice, 7, 3)
    return {
        "karma": karma,
        "recast": caster > 0,
        **only_if(caster, successes=caster + quality),
        **caster_harm(rng, 6, force + added_force, 1, "M", 0),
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
    left, clues, boxes = effect, 0, 0
    for _ in range(rounds):
        tn = force + extra_force + visibility + background + wound_modifier(boxes)
        stripped = min(hits(rng, dispeller_dice, tn), left)
        left -= stripped
        if stripped and left:  # noticing the last strip is too late
            clues += hits(rng, perception_dice, 10 - force - 2 * awakened - (stripped - 1))
        boxes += drain(rng, dispeller_drain_dice, force, 1, drain_level, background)
        if left == 0 or boxes >= DEADLY:
            break
    return {
        "gone": left == 0,
        "noticed": clues >= 3,
        "gone_unnoticed": left == 0 and clues < 3,
        "effect_left": left,
        "next_effect": effect,
        "dispeller_boxes": min(boxes, DEADLY),
        "dispeller_knocked_out": boxes >= DEADLY,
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
    caster_dice=18,
    caster_karma=3,
):
    """Each game: switch the tattoo on, perhaps get hurt in a fight, then see the artist."""
    now, karma = force, binding_karma(force)
    uses = drain_boxes = wounds = force_lost = repairs = failed_repairs = 0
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
            if not hits(rng, caster_dice, casting_tn(5, essence, 0), caster_karma):
                failed_repairs += 1
                continue
            karma += binding_karma(force) - (binding_karma(now) if now else 0)
            repairs, now = repairs + 1, force
    return {
        "activations": uses,
        "drain_boxes": drain_boxes,
        "wounds": wounds,
        "force_lost": force_lost,
        "repairs": repairs,
        "failed_repairs": failed_repairs,
        "karma": karma,
        "force_left": now,
    }
