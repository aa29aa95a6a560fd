"""Values worked out by hand from the four documents."""

import math

import pytest

import oddsmith
from tests.helpers import exact

WARD = {"anchor_level": 0, "ward": "great_ward"}
MISS = (5 / 6) ** 4  # one of Marsha's dice, with three rerolls
ONE_STRIP = {"rounds": 1, "effect": 1, "dispeller_dice": 300}
HARDENED = {"added_force": 0, "added_extra_force": 2}
SENSES = {"forms": "sensory_base+infrared_vision+low_light_vision+high_frequency+low_frequency"}
CASES = [
    # Essence adds 0, 1, 1 and 2 to the casting TN.
    *(
        ("tattoo.casting", "tn", {"essence": e}, 5 + n)
        for e, n in [(6, 0), (5.95, 1), (4, 1), (3.75, 2)]
    ),
    ("tattoo.casting", "tn", {"essence": 7, "casting_background": 2}, 7),
    ("tattoo.casting", "successes", {"caster_karma": 3, "reroll_price": "rising"}, 18 * 91 / 216),
    ("tattoo.drain", "physical", {"magic": 4}, 0),
    ("tattoo.drain", "physical", {"essence": 4}, 0),
    ("tattoo.ink", "radicals", {"force": 5}, 3),
    ("tattoo.price", "karma", {"force": 1}, 1),
    ("tattoo.price", "karma", {"force": 1, "binding_karma": "floor(force**2 / 2)"}, 0),
    ("tattoo.price", "karma", {"force": 2, "extra_force": 10}, 12),
    ("tattoo.price", "karma", {"force": 3, "orichalcum": 9}, 1),
    ("tattoo.price", "karma", {"force": 12, "orichalcum": 9}, 69),
    ("tattoo.upgrade", "karma", {"force": 1, "extra_force": 6, "added_force": 5}, 17 + 12),
    (
        "tattoo.upgrade",
        "karma",
        {"force": 1, "extra_force": 6, "added_force": 5, "reprice_extra": False},
        17,
    ),
    ("tattoo.upgrade", "area", {}, 2000),
    ("tattoo.repair", "karma", {"force": 6, "force_lost": 2}, 10),
    ("tattoo.repair", "karma", {"force_lost": 9}, 8),
    ("tattoo.skin", "skin", {"forearms": 1}, 14_250),
    ("tattoo.skin", "skin", {"forearms": 2, "arms": 2, "legs": 2, "skull": True, "torso": True}, 0),
    ("tattoo.skin", "fits", {"tattoos": "4*9"}, 1),
    ("tattoo.skin", "fits", {"tattoos": "13"}, 0),
    *(
        ("tattoo.damage", "force_left", {"force": f}, f - n / 36)
        for f, n in [(1, 1), (4, 3), (7, 15), (12, 35)]
    ),
    ("tattoo.wound", "damaged", {"on_lost_limb": 2}, 10 / 36),
    ("tattoo.ward", "survives", {"force": 1, "ward_force": 1, "extra_force": 4}, 5 / 36),
    *(
        ("tattoo.dispelling", "noticed", {**ONE_STRIP, "last_strip_warns": warns}, chance)
        for warns, chance in [(True, 21 / 1296), (False, 0)]
    ),
    ("tattoo.creation", "karma", {"force": 10}, 50),
    ("tattoo.creation", "karma", {"force": 11}, 60),
    ("tattoo.creation", "days", {"enchanting": 0}, 10),
    ("tattoo.creation", "attribute_bonus", {"spell": "invisibility"}, 0),
    *(
        (f"tattoo.{name}", "legal", {"force": force}, force == 12)
        for name in ("price", "ink", "creation", "until_bound")
        for force in (12, 13)
    ),
    *(("tattoo.upgrade", "legal", {"added_force": more}, more == 8) for more in (8, 9)),
    *(("tattoo.creation", "legal", {"days_waited": days}, days == 30) for days in (30, 31)),
    (
        "tattoo.upgrade",
        "successes",
        {**HARDENED, "hardening_recasts": True},
        18 * (1 - MISS) / (1 - MISS**18),
    ),
    ("tattoo.upgrade", "inking_days", {**HARDENED, "hardening_recasts": True}, 0),
    ("tattoo.book", "effective_force", {"extra_karma": 9}, 16),
    *(
        ("astral.overstress", "dies", {"stress": s}, p)
        for s, p in [(6.01, (5 / 6) ** 6), (8, (31 / 36) ** 6), (13, (35 / 36) ** 6)]
    ),
    ("astral.overstress", "dissolving_days", {}, 6.45),
    ("astral.overstress", "penalty", {}, 1),
    ("astral.masking", "mask_dice", SENSES, 1),
    ("astral.masking", "any_seen", SENSES, 1 - (5 / 6) ** 6),
    ("astral.masking", "forms_seen", {"magic_pool": 4}, 3 - 2 * (5 / 6) ** 6),
    ("astral.loadout", "karma", {**SENSES, "buy_down": 1, "buy_down_others": 1}, 49),
    ("astral.loadout", "removal_days", {}, 16),
    ("astral.first_overload", "dies", {"essence": 3}, 1 / 8),
    ("astral.first_overload", "dies", {"essence": 5}, (5 / 6) ** 5),
    ("astral.form", "stress", {"form": "fluidity_4", "ritual_successes": 1}, 6.1275),
    ("astral.form", "stress", {"form": "fluidity_4", "buy_down": 9, "ritual_successes": 9}, 1.935),
    (
        "astral.form",
        "stress",
        {"form": "fluidity_4", "buy_down": 5, "ritual_successes": 4, "reductions": "multiply"},
        2.58,
    ),
    ("astral.form", "karma", {"form": "fluidity_4", "buy_down": 9}, 101),
    ("astral.form", "karma", {"form": "aural_armor_3", "complexities": "counted"}, 21),
    ("astral.form", "karma", {"form": "interaction", "range_metres": 1}, 37),
    ("astral.form", "design_tn", {"form": "fluidity_4"}, 14),
    ("astral.new_form", "karma", {"side_effects_removed": 1}, 28),
    # In floats, 5.2 and four times 0.2 would pass 6.
    (
        "astral.loadout",
        "dies",
        {
            "forms": "fluidity_3+sensory_base+infrared_vision+low_light_vision"
            "+high_frequency+low_frequency"
        },
        0,
    ),
    ("astral.loadout", "dies", {"forms": "fluidity_3", "essence_drop": 1}, (5 / 6) ** 5),
    ("astral.loadout", "legal", {"forms": "sonar+sensory_base"}, 0),
    ("astral.loadout", "legal", {"forms": "sensory_base+sonar"}, 1),
    ("astral.loadout", "reaction", {"forms": "fluidity_1+fluidity_2"}, 4),
    (
        "astral.loadout",
        "essence_to_gain",
        {"forms": "vehicle_possession_3+fluidity_1", "essence": 5.5},
        3,
    ),
    ("astral.implants", "both_fail", {"stress": 0.2, "essence_lost": 0.2}, 13 / 18),
    ("astral.masking", "mask_dice", {"forms": "interaction+sensory_base"}, 1),
    ("astral.masking", "any_seen", {"magic": 0}, 1),
    ("astral.attack", "force", {"form": "fluidity_4"}, 5),
    ("astral.attack", "rating", {"form": "interaction"}, 5),
    ("penetration.spell", "botch", {"botch_dice": 2}, 0.019),
    ("penetration.spell", "penetration", {"casting_die": "simple", "vis": 2}, 35.5),
    (
        "penetration.spell",
        "penetration",
        {"casting_die": "simple", "level_penalty": "level / 2"},
        30.5,
    ),
    (
        "penetration.spell",
        "penetration",
        {"casting_die": "simple", "connection": "years", "sympathy": 2},
        40.5,
    ),
    ("penetration.spell", "penetration", {"casting_die": "simple", "sympathy": 2}, 25.5),
    ("penetration.spontaneous", "penetration", {"casting_die": "simple", "level": 0}, 3),
    ("penetration.device", "penetration", {"basis": "default", "level": 30, "bought": 10}, 20),
    ("penetration.device", "penetration", {"basis": "enchanter", "bought": 4}, 15),
    (
        "penetration.device",
        "penetration",
        {"basis": "default", "uses": 24, "device_base": "spell_level"},
        -5,
    ),
    ("penetration.potion", "penetration", {}, 30),
    ("penetration.potion", "legal", {"doses": 8}, 0),
    ("penetration.parma", "resistance", {"talent": 1}, 51),
    ("penetration.parma", "resistance", {"talent": 1, "sympathy": 0}, 30),
    ("penetration.parma", "boost", {"enemies": 6}, 0),
    ("penetration.certamen", "boost", {"connection": "days"}, 3),
    *(
        ("anchor.dispel", "dismantled", {"creator_skill": s, "creator_modifier": m}, p)
        for s, m, p in [(0, 0, 35 / 36), (4, 2, 10 / 36)]
    ),
    ("anchor.ward", "stops_first_try", {}, 0.5),
    ("anchor.ward", "stops_first_try", {**WARD, "overclocks": 1}, 0.9),
    ("anchor.ward", "holds", {**WARD, "days": 31}, 0.49),
    ("anchor.ward", "radius", {"ward": "great_ward", "repeaters": 7}, 800),
    ("anchor.ward", "legal", {"anchor_level": 4, "overclocks": 7}, 0),
    *(
        (f"anchor.{name}", "legal", {"creator_skill": skill, rune: 1}, skill == needed)
        for name in ("dismantle", "until_dismantled", "dispel")
        for rune, needed in [("overclocks", 3), ("stabilizers", 4)]
        for skill in (needed - 1, needed)
    ),
    ("anchor.dismantle", "legal", {"creator_skill": 1}, 0),
    ("anchor.exert", "legal", {"overclocks": 4}, 0),
    ("anchor.until_dismantled", "tries", {"most_tries": 1000}, 1296 / 575),
    ("anchor.build", "spell_slots_locked", {}, 0),
    ("anchor.build", "spell_slots_left", {"spell_levels": 3, "spells": 3}, 1),
    ("anchor.build", "legal", {"spell_levels": 3, "spells": 3, "spell_slots": 2}, 0),
    ("anchor.build", "no_trigger", {"spell_levels": 2}, 1),
    ("anchor.build", "no_trigger", {"spell_levels": 2, "runes": "simple_trigger"}, 0),
    ("anchor.exert", "passes", {}, 7 / 12),
    ("anchor.exert", "lasts", {"obstacle": "great_ward", "minutes": 2}, 1 / 144),
    *(
        ("anchor.build", name, {}, value)
        for name, value in [("strain", 5), ("components", 6), ("hours", 9), ("credits", 300)]
    ),
    *(
        ("anchor.build", name, {"anchor_level": 4, "runes": "stabilizer*2"}, value)
        for name, value in [
            ("strain", 8),
            ("pretech", 7),
            ("hours", 12),
            ("heat", 0),
            ("skill_too_low", 1),
        ]
    ),
    ("anchor.build", "hours", {"anchor_level": 0, "runes": "great_ward", "smith": 1}, 41 / 60),
    ("anchor.build", "die_bonus", {"anchor_level": 4, "runes": "overclock*2"}, 16),
    (
        "anchor.build",
        "legal",
        {"anchor_level": 0, "runes": "simple_ward+pause+dispelling", "skill": 4},
        1,
    ),
    (
        "anchor.build",
        "legal",
        {"runes": "overclock", "skill": 3, "high_runes_on_low_anchors": False},
        0,
    ),
    ("anchor.build", "radius", {"runes": "repeater", "spell_radius": 30}, 60),
    ("anchor.rune", "die_bonus", {"anchor_level": 4}, 4),
    ("anchor.rune", "die_bonus", {"anchor_level": 4, "copies": 2}, 16),
    ("anchor.rune", "strain", {"rune": "repeater", "copies": 3}, 3),
    ("anchor.rune", "hours", {"rune": "great_ward"}, 4),
    ("anchor.pausing", "can_resume", {"nights": 9}, 3),
    ("anchor.career", "level", {"runes": "great_ward"}, 9),
    ("anchor.career", "points", {"runes": "great_ward"}, 14),
    ("anchor.career", "level", {"runes": "simple_ward", "anchor_level": 0}, 2),
]


@pytest.mark.parametrize(("scenario", "outcome", "settings", "value"), CASES)
def test_value(scenario, outcome, settings, value):
    assert exact(scenario, outcome, **settings) == pytest.approx(float(value), abs=1e-9)


def test_an_interval_stays_within_what_an_outcome_can_be():
    made = oddsmith.run("astral.until_created", trials=1000).summary()
    assert list(made.loc["karma", ["low", "high"]]) == [39, 39]
    assert made.loc["dies", "low"] == 0
    sure = oddsmith.run("anchor.until_dismantled", trials=1000).statistics("dismantled")
    assert sure.low < sure.mean == sure.high == 1


@pytest.mark.parametrize(
    ("scenario", "outcome", "settings"),
    [
        ("astral.overstress", "dissolving_days", {"stress": 5}),
        ("penetration.potion", "penetration", {"subtract_level": False}),
        ("penetration.potion", "penetrates", {"doses": 8}),
        ("tattoo.ink", "quality", {"enchanting": 0}),
        ("anchor.career", "level", {"skill_points": 0}),
    ],
)
def test_what_never_happens_has_no_average(scenario, outcome, settings):
    assert math.isnan(exact(scenario, outcome, **settings))
