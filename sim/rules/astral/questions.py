"""What the astral forms report asks, and the odds card for the table."""

from oddsmith.sim.model.ruleset import Question
from oddsmith.sim.rules.astral.forms import FORMS

_MAIN_FORMS = [
    form
    for form, row in FORMS.items()
    if not row.get("sense") and form not in ("custom", "sensory_base")
]
_TOP_FORMS = [
    "interaction",
    "aural_armor_3",
    "speedy_thoughts_4",
    "vehicle_possession_3",
    "situation_awareness",
    "fluidity_4",
]

QUESTIONS = [
    Question(
        "How deadly is overstress?",
        "astral.overstress",
        ["dies"],
        {"stress": "2..14:0.5", "essence": "3,5,6"},
        sampled=True,
        published="Fluidity 4 at Essence 6",
    ),
    Question(
        "Is the first step over the line safer with more Essence?",
        "astral.first_overload",
        ["dies"],
        {"essence": "1..9"},
    ),
    Question(
        "What does each form cost and risk, on top of 3 stress?",
        "astral.form",
        ["karma", "dies"],
        {"form": _MAIN_FORMS},
        settings={"carried": 3},
        kind="trade",
    ),
    Question(
        "How long does it take until a form exists, with retries?",
        "astral.until_created",
        ["days", "dies"],
        {"form": _TOP_FORMS},
    ),
    Question(
        "How should a ritual's successes be split?",
        "astral.best_play",
        ["price"],
        {},
        settings={"play": "fixed"},
        kind="play",
        published="a split that is planned before the roll",
    ),
    Question(
        "How hard is an astral quest?",
        "astral.quest",
        ["succeeds"],
        {"rating": "2..12", "astral_pool": "0,2,6"},
    ),
]

CARD = [
    Question(
        "Overstress", "astral.overstress", ["dies"], {"stress": "4..13", "essence": "3,4,5,6"}
    ),
    Question("Quests", "astral.quest", ["succeeds"], {"rating": "3..10", "astral_pool": "0,2,4,6"}),
    Question(
        "Forms against implants",
        "astral.implants",
        ["forms_work"],
        {"stress": "1..6", "essence_lost": "1..5"},
    ),
    Question("Prices", "astral.form", ["karma"], {"buy_down": "0..5", "form": _TOP_FORMS}),
]
