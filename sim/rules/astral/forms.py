"""The catalogue of forms: their stress, complexity and price."""

import re
from collections.abc import Sequence

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, ceil, minimum, number
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, cost
from oddsmith.sim.model.ruleset import shipped_catalogue
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Amount,
    Choice,
    Column,
    Rounding,
    Rule,
    Settings,
    Whole,
    knob,
    pick,
    reading,
)
from oddsmith.sim.rules.astral.overstress import DIES, Subject

CATALOGUE = shipped_catalogue(__package__, "forms")
FORMS, NAMES = CATALOGUE.records(), CATALOGUE.labels
FAMILIES = {form: re.sub(r"_\d$", "", form) for form in FORMS}

KARMA = cost("Karma", "karma")
STRESS = cost("Stress", "points")


def whole_forms(parts: Sequence[str]) -> list[list[str]]:
    """The parts of each form. A sensory base and all its add-ons are one."""
    forms: list[list[str]] = []
    sensory: list[str] = []
    for part in parts:
        if part != "sensory_base" and not FORMS[part].get("sense"):
            forms.append([part])
            continue
        if not sensory:
            forms.append(sensory)
        sensory.append(part)
    return forms


def name_of(parts: Sequence[str]) -> str:
    return NAMES[parts[0]] if len(parts) == 1 else "Sensory form"


class Stresses(Settings):
    form_stress = Column(CATALOGUE, "stress", Amount("Stress", 0, 0, 30, step=0.05))

    def listed_stress(self, parts: Sequence[str]) -> Number:
        return sum((self.form_stress[part] for part in parts), number(0))


class Fractions(Settings):
    rounding = reading(Rounding("Rounding of target numbers, ratings and dice", "up"))


class Pricing(Settings):
    form_karma = knob(
        Rule("Karma for a form", "10 + 3 * (stress + complexity)", ("stress", "complexity"))
    )
    karma_rounding = reading(Rounding("Rounding of a form's karma", "up"))

    def price(self, stress: Value, complexity: Value) -> Number:
        return self.karma_rounding(self.form_karma(stress, complexity))


class Catalogue(Stresses, Pricing):
    form_complexity = Column(CATALOGUE, "complexity", Whole("Complexity", 1, 0, 30))
    complexities = reading(
        Choice(
            "Aural armor's and Fluidity's complexity is",
            "listed",
            {"listed": "as listed", "counted": "counted by the rule"},
        )
    )
    sense_karma = knob(
        Rule("Karma for a sensory add-on", "5 * complexity", ("stress", "complexity"))
    )

    def complexity_of(self, form: str) -> Number:
        row = FORMS[form]
        miscount = row.get("counted", row["complexity"]) - row["complexity"]
        return self.form_complexity[form] + miscount * (self.complexities == "counted")

    def price_of(self, form: str) -> Number:
        stress, complexity = self.form_stress[form], self.complexity_of(form)
        if FORMS[form].get("sense"):
            return self.karma_rounding(self.sense_karma(stress, complexity))
        return self.price(stress, complexity)


class Reduced(Settings):
    buy_down = pick(Whole("Steps of stress bought off", 0, 0, 20, usual=(0, 5)))
    buy_down_percent = knob(Whole("Percent of stress in a step", 10, 1, 100, usual=(5, 20)))
    buy_down_limit = knob(Whole("Most percent of stress bought off", 50, 0, 100, step=5))
    ritual_percent = knob(
        Whole("Percent of stress off for a ritual success", 5, 1, 100, usual=(1, 10))
    )
    ritual_limit = knob(Whole("Most percent of stress off by ritual", 20, 0, 100, step=5))
    reductions = reading(
        Choice(
            "Karma's and the ritual's cuts in stress",
            "add",
            {"add": "add up", "multiply": "multiply", "capped": "share one limit"},
        )
    )

    def share_left(self, steps: Value, ritual_successes: Value) -> Number:
        bought = minimum(steps * self.buy_down_percent, self.buy_down_limit) / 100
        ritual = minimum(ritual_successes * self.ritual_percent, self.ritual_limit) / 100
        if self.reductions == "multiply":
            return (1 - bought) * (1 - ritual)
        limit = self.buy_down_limit / 100 if self.reductions == "capped" else 1
        return 1 - minimum(bought + ritual, limit)


class Finished(Settings):
    ritual_successes = Whole("Ritual successes spent on stress", 0, 0, 20, usual=(0, 4), better=1)


class BuyingDown(Reduced):
    buy_down_karma = knob(Whole("Karma for a step of stress", 10, 0, 100, usual=(1, 20)))

    def karma_for(self, steps: Value) -> Number:
        useful = ceil(self.buy_down_limit / self.buy_down_percent)
        return self.buy_down_karma * minimum(steps, useful)


class RitualTarget(Fractions):
    ritual_tn = knob(Rule("Ritual TN", "4 + stress", ("stress", "complexity")))


class Targets(RitualTarget):
    design_tn = knob(Rule("Design TN", "stress + complexity", ("stress", "complexity")))


class OneForm(Catalogue, BuyingDown):
    form = Choice("Form", "fluidity_1", NAMES, families=FAMILIES)
    range_metres = pick(Amount("Interaction's range, in metres", 0, 0, 50, step=0.5, usual=(0, 2)))
    range_karma = knob(Rule("Karma for range", "10 * ceil(metres / 0.5)", ("metres",)))

    @property
    def design_karma(self) -> Number:
        ranged = self.form == "interaction"
        return self.price_of(self.form) + ranged * self.range_karma(self.range_metres)

    @property
    def karma(self) -> Number:
        return self.design_karma + self.karma_for(self.buy_down)

    def stress(self, ritual_successes: Value) -> Number:
        return self.form_stress[self.form] * self.share_left(self.buy_down, ritual_successes)


class Carrier(Subject):
    carried = Amount("Stress already carried", 0, 0, 100, step=0.5, usual=(0, 6))


class Form(OneForm, Finished, Targets, Carrier):
    form = pick(OneForm.form)


@scenario(
    "astral.form",
    rating=Outcome("Rating", good=True),
    range=Outcome("Range", "metres", good=True),
    karma=KARMA,
    stress=STRESS,
    complexity=Outcome("Complexity"),
    design_tn=Outcome("Design TN", good=False),
    ritual_tn=Outcome("Ritual TN", good=False),
    dies=DIES,
    legal=LEGAL,
)
def form(dice: Dice, s: Form) -> Outcomes:
    """What does a form from the catalogue cost, and what does it risk?"""
    listed, complexity = s.form_stress[s.form], s.complexity_of(s.form)
    stress = s.stress(s.ritual_successes)
    return {
        "rating": FORMS[s.form]["rating"],
        "range": s.range_metres * (s.form == "interaction"),
        "karma": s.karma,
        "stress": stress,
        "complexity": complexity,
        "design_tn": s.rounding(s.design_tn(listed, complexity)),
        "ritual_tn": s.rounding(s.ritual_tn(listed, complexity)),
        "dies": s.dies(dice, dice.note("Total stress", s.carried + stress), s.essence),
        "legal": (s.form == "interaction") | (s.range_metres == 0),
    }


class NewForm(Pricing, BuyingDown, Finished, Targets):
    stress = Amount("Essence cost of the implant copied", 2, 0, 30, step=0.25, usual=(0, 6))
    stats = Whole("Game statistics affected", 2, 0, 30, usual=(0, 6))
    side_effects_removed = Whole("Side effects removed", 0, 0, 20, usual=(0, 3))
    base_complexity = knob(Whole("Complexity before any statistic", 1, 0, 10, usual=(0, 3)))
    added_complexity = knob(
        Rule("Complexity added", "stats + side_effects", ("stats", "side_effects"))
    )


@scenario(
    "astral.new_form",
    complexity=Outcome("Complexity"),
    karma=KARMA,
    final_stress=STRESS,
    design_tn=Outcome("Design TN", good=False),
    ritual_tn=Outcome("Ritual TN", good=False),
)
def new_form(dice: Dice, s: NewForm) -> Outcomes:
    """What would a form that is not in the catalogue cost?"""
    complexity = s.base_complexity + s.added_complexity(s.stats, s.side_effects_removed)
    return {
        "complexity": complexity,
        "karma": dice.note("Base karma", s.price(s.stress, complexity)) + s.karma_for(s.buy_down),
        "final_stress": s.stress * s.share_left(s.buy_down, s.ritual_successes),
        "design_tn": s.rounding(s.design_tn(s.stress, complexity)),
        "ritual_tn": s.rounding(s.ritual_tn(s.stress, complexity)),
    }
