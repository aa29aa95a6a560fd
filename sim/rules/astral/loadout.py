"""A subject's whole set of forms."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, takewhile
from typing import NamedTuple

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, floor, maximum, number, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Amount, Column, Rule, Several, Switch, Whole, pick, reading
from oddsmith.sim.rules.astral.forms import (
    CATALOGUE,
    FAMILIES,
    FORMS,
    KARMA,
    NAMES,
    STRESS,
    BuyingDown,
    Catalogue,
    Finished,
    name_of,
    whole_forms,
)
from oddsmith.sim.rules.astral.overstress import OVERSTRESS, Dissolving

GAINS = {
    "intelligence": "Intelligence",
    "task_pool": "Task pool",
    "armor": "Body against attacks",
    "reaction": "Reaction",
    "initiative_dice": "Initiative dice",
    "quickness": "Quickness",
    "athletics": "Athletics and Stealth",
    "control_rig": "Control rig rating",
    "tactical_computer": "Tactical computer rating",
    "senses": "Senses",
}
CARRIED = Several("Forms, in the order gained", "fluidity_2+speedy_thoughts_3+aural_armor_2", NAMES)


class Cure(NamedTuple):
    days: float
    forms: int
    shed: float


def _worthwhile_cures(removals: Iterable[tuple[Number, Number]]) -> list[Cure]:
    """From each form's days and stress: the sets to remove that shed more than any quicker one."""
    cures = [Cure(0, 0, 0)]
    for days, stress in removals:
        longer = [
            Cure(cure.days + float(days), cure.forms + 1, round(cure.shed + float(stress), 9))
            for cure in cures
        ]
        ranked, cures = sorted(cures + longer, key=lambda c: (c.days, c.forms, -c.shed)), []
        for cure in ranked:
            if not cures or cure.shed > cures[-1].shed:
                cures.append(cure)
    return cures


class Loadout(Catalogue, BuyingDown, Finished, Dissolving):
    forms = pick(CARRIED)
    buy_down = pick(Whole("Steps of stress bought off the largest form", 0, 0, 20, usual=(0, 5)))
    buy_down_others = pick(Whole("Steps bought off each other form", 0, 0, 20, usual=(0, 5)))
    essence_drop = Amount("Essence lost later", 0, 0, 30, step=0.5, usual=(0, 3))
    form_gain = Column(CATALOGUE, GAINS, Whole("Gain", 0, 0, 30), only_filled=True)
    retests = reading(Switch("Every worsening calls for a new overstress test", True))
    forms_stack = reading(Switch("Two forms of one kind stack", False))
    cured_when = reading(
        Rule(
            "Overstress is cured when",
            "stress < essence",
            ("stress", "essence"),
            cases=["stress <= essence"],
        )
    )
    removal_days = reading(Rule("Base days to remove a form", "karma", ("karma",), cases=["0"]))

    def gained(self, stat: str) -> Value:
        gains, by_family = self.form_gain, defaultdict(list)
        for form in self.forms:
            by_family[FAMILIES[form]].append(gains.get(f"{form}.{stat}", 0))
        return sum(sum(each) if self.forms_stack else maximum(*each) for each in by_family.values())

    def quickest_cure(
        self, cures: list[Cure], stress: Number, essence: Number
    ) -> tuple[Number, Number]:
        """The days and the forms that it takes. Where nothing cures, all stress is shed."""
        days, forms = number(cures[-1].days), number(cures[-1].forms)
        for cure in reversed(cures):
            enough = self.cured_when(stress - cure.shed, essence) != 0
            days, forms = where(enough, cure.days, days), where(enough, cure.forms, forms)
        return days, forms

    @property
    def legal(self) -> Value:
        before_base = takewhile(lambda form: form != "sensory_base", self.forms)
        repeats = len({FAMILIES[form] for form in self.forms}) < len(self.forms)
        baseless = any(FORMS[form].get("sense") for form in before_base)
        return not baseless and (self.forms_stack or not repeats)


@scenario(
    "astral.loadout",
    karma=KARMA,
    stress=STRESS,
    legal=LEGAL,
    **OVERSTRESS,
    essence_to_gain=Outcome("Whole Essence to gain for safety", "points", good=False),
    forms_to_remove=Outcome("Forms to remove in the quickest cure", "forms"),
    removal_days=Outcome("Base time to remove them", "days", good=False),
    **{stat: Outcome(label, "bonus", good=True) for stat, label in GAINS.items()},
)
def loadout(dice: Dice, s: Loadout) -> Outcomes:
    """What does a set of forms give, and can its subject bear it?"""
    forms = whole_forms(s.forms)
    listed = [s.listed_stress(parts) for parts in forms]
    prices = [sum(map(s.price_of, parts)) for parts in forms]
    largest = max(range(len(forms)), key=listed.__getitem__, default=0)
    steps = [s.buy_down if each == largest else s.buy_down_others for each in range(len(forms))]
    stresses = [
        stress * s.share_left(n, s.ritual_successes)
        for stress, n in zip(listed, steps, strict=True)
    ]
    totals = list(accumulate(stresses, initial=number(0)))
    stress, essence = totals[-1], maximum(s.essence - s.essence_drop, 0)

    # Who dies of an early form dissolves under the stress of that day.
    dies, last_stress = number(False), stress
    if s.retests:
        for parts, added, total in zip(forms, stresses, totals[1:], strict=True):
            with dice.during(name_of(parts)):
                dice.note("Total stress", total)
                fatal = s.dies(dice, total, s.essence, tested=(added > 0) & ~dies)
            dies, last_stress = dies | fatal, where(fatal, total, last_stress)
    last_essence = where(dies, s.essence, essence)
    dies |= s.dies(dice, stress, essence, tested=((essence < s.essence) | (not s.retests)) & ~dies)

    unsafe = s.overstressed(stress, essence)
    essence_to_gain = floor(stress - essence)
    essence_to_gain += ~s.cured_when(stress, essence + essence_to_gain)
    cures = _worthwhile_cures(zip(map(s.removal_days, prices), stresses, strict=True))
    days, removed = s.quickest_cure(cures, stress, essence)
    return {
        "karma": sum(prices) + sum(map(s.karma_for, steps)),
        "stress": stress,
        "legal": s.legal,
        "overstressed": unsafe,
        "dies": dies,
        **s.dissolving(last_stress, last_essence),
        "essence_to_gain": where(unsafe, maximum(essence_to_gain, 0), 0),
        "forms_to_remove": where(unsafe, removed, 0),
        "removal_days": where(unsafe, days, 0),
        **{stat: s.gained(stat) for stat in GAINS},
    }
