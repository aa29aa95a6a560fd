"""What the Penetration report asks, and the odds card for the table."""

from oddsmith.sim.model.ruleset import Question

QUESTIONS = [
    Question(
        "How does spell level change the chance to get through?",
        "penetration.spell",
        ["penetrates"],
        {"level": "0..40:2", "resistance": "10,20,30"},
        against_book=True,
        published="Arts 25, level 10",
    ),
    Question(
        "Where do the device options break even, at one use a day?",
        "penetration.budget",
        ["penetration"],
        {"enchanter_arts": "10..50", "option": "bought,enchanter"},
        kind="rivals",
    ),
    Question(
        "When are the wielder's Arts worth their price, at 24 uses a day?",
        "penetration.budget",
        ["penetration"],
        {"wielder_arts": "10..50", "option": None},
        settings={"uses": 24},
        kind="rivals",
    ),
    Question(
        "What does each extra dose of a potion cost?",
        "penetration.potion",
        ["penetrates"],
        {"doses": "1..7", "resistance": "5,15,25"},
    ),
]

CARD = [
    Question(
        "Formulaic spells",
        "penetration.spell",
        ["penetrates"],
        {"level": "5..40:5", "resistance": "0,10,20,30"},
    ),
    Question(
        "Spontaneous spells",
        "penetration.spontaneous",
        ["penetrates"],
        {"level": "2..16:2", "resistance": "0,5,10,15"},
    ),
    Question(
        "Devices", "penetration.budget", ["penetration"], {"uses": "1,2,3,6,12,24", "option": None}
    ),
    Question(
        "Potions", "penetration.potion", ["penetration"], {"doses": "1..6", "lab_total": "35,40,50"}
    ),
]
