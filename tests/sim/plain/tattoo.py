from fractions import Fraction
from math import ceil

from tests.sim.plain import as_written, die, roll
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
