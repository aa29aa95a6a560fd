"""Each chain of rolls, against the same chain played die by die."""

import random
from collections import Counter
from importlib import import_module
from math import sqrt

import numpy as np
import pytest

import oddsmith

PLAYED, SAMPLED = 10_000, 100_000
STANDARD_ERRORS = 4.5

# Besides the defaults, which are always tried.
SITUATIONS = {
    "tattoo.quickening": {
        "novices who botch": {"artist_dice": 2, "artist_time_successes": 0, "caster_dice": 2},
        "rising rerolls in a tainted place": {
            "reroll_price": "rising",
            "force": 5,
            "essence": 6,
            "drain_level": "D",
            "casting_background": 3,
            "effect_goal": 3,
        },
        "Force above the caster's Magic": {"force": 6, "caster_magic": 5, "drain_level": "S"},
    },
    "tattoo.creation": {
        "hardened in a hurry": {
            "force": 5,
            "extra_force": 3,
            "enchanting": 3,
            "orichalcum": 2,
            "artist_karma": 0,
            "caster_karma": 0,
            "time_successes": 2,
            "effect_goal": 2,
            "days_waited": 30,
        },
        "stale ink": {"force": 1, "orichalcum": 1, "days_waited": 31, "caster_karma": 0},
        "ink and casting often fail": {"force": 10, "enchanting": 2, "caster_dice": 1},
    },
    "tattoo.until_bound": {
        "the ink goes stale": {"caster_dice": 2, "rest_days": 7, "days_waited": 9},
        "a hard spell and few tries": {"force": 9, "drain_level": "S", "most_tries": 2},
    },
    "tattoo.upgrade": {
        "hardening alone": {"added_force": 0, "added_extra_force": 3},
        "a poor caster": {"caster_dice": 1, "added_force": 3},
    },
    "tattoo.dispelling": {
        "the dispeller passes out": {"drain_level": "S", "background": 2, "extra_force": 1},
        "a watchful mage": {"force": 3, "awakened": True, "visibility": 1, "effect": 6},
    },
    "tattoo.damage": {
        "a big tattoo": {"force": 9, "wounds": 6},
        "worn down to nothing": {"force": 2, "wounds": 40},
    },
    "tattoo.campaign": {
        "never repaired": {"force": 2, "wound_percent": 100, "repair_after": 0, "bonus_dice": 0},
        "stun drain and late repairs": {
            "force": 7,
            "magic": 7,
            "drain_level": "S",
            "sessions": 5,
            "activations": 2,
            "wound_percent": 75,
            "repair_after": 2,
        },
        "repairs that often fail": {
            "force": 7,
            "caster_dice": 3,
            "caster_karma": 0,
            "sessions": 8,
            "wound_percent": 50,
        },
        "drain that wounds once a game": {
            "force": 6,
            "drain_level": "D",
            "sessions": 4,
            "wound_percent": 0,
        },
        "drain and a fight in one game": {
            "force": 8,
            "drain_level": "S",
            "sessions": 4,
            "wound_percent": 50,
        },
    },
    "astral.quest": {
        "a novice": {"rating": 4, "quest_skill": 3, "quest_magic": 5, "astral_pool": 0},
        "karma spent in battle": {"rating": 5, "quest_skill": 10, "karma_place": "battle"},
    },
    "astral.creation": {
        "two design quests": {
            "form": "speedy_thoughts_3",
            "essence": 3.5,
            "design_quests": 2,
            "design_dice": 4,
            "ritual_dice": 6,
            "stress_successes": 1,
        },
        "ranged and bought down": {
            "form": "interaction",
            "range_metres": 1,
            "buy_down": 6,
            "stress_successes": 6,
        },
    },
    "astral.until_created": {
        "a deadly form": {"form": "fluidity_4"},
        "soon given up": {"form": "speedy_thoughts_3", "design_quests": 1, "most_tries": 2},
    },
    "astral.loadout": {
        "one sensory form": {
            "forms": "sensory_base+sonar+infrared_vision+fluidity_4",
            "buy_down_others": 1,
        },
        "a test for each new stress": {"forms": "fluidity_4+sensory_base+sonar+aural_armor_2"},
        "safe until Essence drops": {
            "buy_down": 2,
            "buy_down_others": 1,
            "essence_drop": 2.5,
            "rerolls": 1,
        },
    },
    "astral.attack": {
        "a weak form": {"form": "interaction", "attack_dice": 4},
        "bought down and undefended": {
            "form": "vehicle_possession_2",
            "buy_down": 4,
            "defender_dice": 0,
        },
    },
    "astral.masking": {
        "the pool runs short": {"magic_pool": 4, "buy_down": 3, "magic": 8, "viewer_dice": 4},
        "a mundane": {"magic": 0},
        "too few dice for all": {"magic_pool": 4},
        "one sensory form": {"forms": "fluidity_1+sensory_base+sonar+infrared_vision"},
    },
    "penetration.spell": {
        "out of reach": {"level": 42, "botch_dice": 5, "resistance": 0, "resistance_die": False},
        "vis and sympathy": {
            "vis": 2,
            "aura": -3,
            "connection": "months",
            "sympathy": 2,
            "level": 38,
            "resistance": 10,
        },
    },
    "penetration.spontaneous": {
        "as high as it goes": {"level": 0, "talent": 6, "resistance": 0},
        "without fatigue": {"exerts": False, "level": 7, "vis": 1, "resistance": 0},
    },
    "penetration.certamen": {
        "boosted past the Talent": {"connection": "days", "sympathy": 1, "talent": 1},
        "botches decide it": {"botch_dice": 20, "rival": 60},
    },
    "anchor.dismantle": {
        "Specialist and Expert": {"specialist": 2, "expert": True, "creator_specialist": 1},
        "an Expert against an overheated anchor": {
            "expert": True,
            "creator_skill": -1,
            "anchor_level": 4,
            "overclocks": 3,
            "stabilizers": 3,
            "dismantler_modifier": 9,
        },
    },
    "anchor.until_dismantled": {
        "an Expert who gives up": {"expert": True, "creator_skill": 4, "most_tries": 3},
    },
    "anchor.dispel": {
        "two as large": {"other_anchors": ["2", "0", "2"], "creator_skill": 3, "overclocks": 1},
        "one larger": {"other_anchors": ["4"]},
    },
    "anchor.ward": {
        "two months at a Great Ward": {"ward": "great_ward", "days": 60, "repeaters": 2},
        "only a natural 20": {"anchor_level": 4, "overclocks": 2, "days": 10},
    },
    "anchor.exert": {
        "a long drag": {"minutes": 21, "exert_skill": 3, "overclocks": 1},
        "a Great Ward": {"obstacle": "great_ward", "minutes": 3, "exert_skill": 4},
        "a binding is forced once": {"obstacle": "basic_binding", "minutes": 30},
    },
}


def spread(odds):
    values, chances = odds.index.to_numpy(float), odds.to_numpy()
    mean = values @ chances
    return mean, sqrt((values - mean) ** 2 @ chances)


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        pytest.param(scenario, settings, id=f"{scenario}, {situation}")
        for scenario, situations in SITUATIONS.items()
        for situation, settings in {"defaults": {}, **situations}.items()
    ],
)
def test_chain_matches_play_at_the_table(scenario, settings):
    plain = import_module(f"tests.sim.plain.{scenario.partition('.')[0]}")
    rng, play = random.Random(1), getattr(plain, scenario.replace(".", "_"))
    trials = [play(rng, **settings) for _ in range(PLAYED)]
    exact = oddsmith.run(scenario, settings, exact=True)
    sampled = oddsmith.run(scenario, settings, trials=SAMPLED, seed=1, workers=1)

    for outcome in trials[0]:
        seen = Counter(float(trial[outcome]) for trial in trials if trial[outcome] is not None)
        if not seen:
            assert np.isnan(exact.mean(outcome)), outcome
            continue
        counted = seen.total()
        played = sum(value * times for value, times in seen.items()) / counted
        odds = exact.distribution(outcome)
        mean, deviation = spread(odds)
        sampled_mean, _ = spread(sampled.distribution(outcome))

        # The exact deviation, since a rare outcome may show none in a few thousand trials.
        leeway = STANDARD_ERRORS * deviation / sqrt(counted) + 1e-9
        assert played == pytest.approx(mean, abs=leeway), f"exact {outcome}"
        one_freak = np.ptp(odds.index.to_numpy(float)) / SAMPLED
        leeway = leeway * sqrt(1 + PLAYED / SAMPLED) + one_freak
        assert played == pytest.approx(sampled_mean, abs=leeway), f"sampled {outcome}"

        possible = odds.index[odds > 0].to_numpy(float)
        impossible = [value for value in seen if np.abs(possible - value).min() > 1e-9]
        assert not impossible, outcome
