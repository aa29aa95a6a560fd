"""What the tattoo report asks, and the odds card for the table."""

from oddsmith.sim.model.ruleset import Question

QUESTIONS = [
    Question(
        "How does the wearer's Essence change a new tattoo?",
        "tattoo.quickening",
        ["successes"],
        {"essence": "0.5..6:0.5", "caster_karma": "0,1,3"},
        sampled=True,
        published="Bob's tattoo",
    ),
    Question(
        "Once the ink is mixed, what does more Force give, and what does it cost?",
        "tattoo.creation",
        ["karma", "attribute_bonus", "wearer_boxes"],
        {"force": "1..12"},
        settings={"ink_ready": True},
        published="Bob's tattoo",
    ),
    Question(
        "What does Increase Reflexes +2 do to its caster?",
        "tattoo.quickening",
        ["caster_knocked_out", "caster_physical"],
        {"force": "1..12", "caster_drain_dice": "6,9,12"},
        settings={"spell": "increase_reflexes_2"},
    ),
    Question(
        "What does it take until a tattoo is bound?",
        "tattoo.until_bound",
        ["days", "caster_boxes"],
        {"caster_dice": "2..18:2"},
        kind="luck",
    ),
    Question(
        "How often does switching on hurt?",
        "tattoo.drain",
        ["wounded"],
        {"force": "1..12", "bonus_dice": "0,5,10"},
        sampled=True,
        published="Bob's tattoo",
    ),
    Question(
        "How should the successes be split?",
        "tattoo.creation",
        ["attribute_bonus", "wearer_boxes"],
        {"effect_goal": "0..16"},
        kind="best",
        published="Bob's tattoo",
    ),
    Question(
        "How far is the worked example from the best play?",
        "tattoo.best_play",
        ["worth"],
        {},
        settings={"play": "fixed"},
        kind="play",
        published="the worked example's way (all karma on the casting, and no success on time)",
    ),
    Question(
        "Is the spell gone before its wearer notices?",
        "tattoo.dispelling",
        ["gone_unnoticed", "gone"],
        {"force": "1..10"},
    ),
    Question(
        "What does a campaign do to a Force 6 tattoo's wearer?",
        "tattoo.campaign",
        ["karma", "drain_boxes"],
        {"sessions": "0..40:5"},
        settings={"force": 6},
        kind="luck",
    ),
    Question(
        "How does the house rule compare with the book's?",
        "tattoo.creation",
        ["karma", "effective_force", "wearer_boxes"],
        {"force": "1..12"},
        settings={"ink_ready": True},
        against_book=True,
    ),
]

CARD = [
    Question("Price", "tattoo.price", ["karma"], {"force": "1..10", "extra_force": "0,2,4"}),
    Question(
        "Switching on", "tattoo.drain", ["wounded"], {"force": "1..10", "bonus_dice": "0,2,4,6,8"}
    ),
    Question(
        "Casting",
        "tattoo.casting",
        ["successes"],
        {"spell_tn": "2..8", "essence": "6,5,3,1"},
    ),
    Question(
        "Crossing a ward", "tattoo.ward", ["survives"], {"force": "1..10", "ward_force": "2,4,6,8"}
    ),
]
