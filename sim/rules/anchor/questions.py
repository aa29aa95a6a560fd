"""What the spell anchor report asks, and the odds card for the table."""

from oddsmith.sim.model.ruleset import Question

QUESTIONS = [
    Question(
        "How does skill fare against overclocking, with a creator of skill 3?",
        "anchor.dismantle",
        ["dismantled"],
        {"dismantler_skill": "-1..4", "overclocks": "0,1,2"},
        settings={"creator_skill": 3},
        sampled=True,
    ),
    Question(
        "How many tries does it take to dismantle that creator's plain anchor?",
        "anchor.until_dismantled",
        ["tries"],
        {"dismantler_skill": "-1..4"},
        settings={"creator_skill": 3},
        kind="luck",
    ),
    Question(
        "What do stored spells take from their maker?",
        "anchor.build",
        ["spell_slots_locked", "spell_slots_left"],
        {"spells": "1..4"},
        settings={"anchor_level": 4, "skill": 4, "spell_levels": 5, "runes": "simple_trigger"},
    ),
    Question(
        "What does a ward stop for its strain?",
        "anchor.ward",
        ["strain", "stops_first_try"],
        {"overclocks": "0..2", "ward": None},
        kind="trade",
    ),
    Question(
        "How long does a ward keep a stubborn intruder out?",
        "anchor.ward",
        ["holds"],
        {"days": "1,2,3,5,7,10,14,21,30,31,45,60", "ward": None},
    ),
    Question(
        "Does a Dispelling rune beat the creator?",
        "anchor.dispel",
        ["dismantled"],
        {"creator_skill": "0..4", "overclocks": "0,1,2"},
        settings={"anchor_level": 0},
    ),
]

CARD = [
    Question(
        "Dismantling",
        "anchor.dismantle",
        ["dismantled"],
        {"dismantler_skill": "-1..4", "creator_skill": "0..4"},
        settings={"anchor_level": 0},
    ),
    Question(
        "Dispelling",
        "anchor.dispel",
        ["dismantled"],
        {"creator_skill": "0..4", "overclocks": "0..2"},
        settings={"anchor_level": 0},
    ),
    Question("Wards", "anchor.ward", ["stops_first_try"], {"save": "6..16:2", "ward": None}),
    Question(
        "Exert checks", "anchor.exert", ["passes"], {"exert_skill": "-1..4", "obstacle": None}
    ),
]
