"""A subject's whole set of forms."""

from collections import defaultdict
from itertools import accumulate, takewhile

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, floor, maximum, number, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Amount, Column, Rule, Several, Switch, Whole, pick, reading
from oddsmith.sim.rules.astral.forms import (
    FAMILIES,
    FORMS,
    KARMA,
    NAMES,
    STRESS,
    BuyingDown,
    Catalogue,
    Finished,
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
GAINED = {
    f"{form}.{stat}": {"name": f"{row['name']}, {GAINS[stat]}", "gain": gain}
    for form, row in FORMS.items()
    for stat, gain in row.get("gains", {}).items()
}
CARRIED = Several("Forms, in the order gained", "fluidity_2+speedy_thoughts_3+aural_armor_2", NAMES)


class Loadout(Catalogue, BuyingDown, Finished, Dissolving):
    forms = pick(CARRIED)
    buy_down = pick(Whole("Steps of stress bought off the largest form", 0, 0, 20, usual=(0, 5)))
    buy_down_others = pick(Whole("Steps bought off each other form", 0, 0, 20, usual=(0, 5)))
    essence_drop = Amount("Essence lost later", 0, 0, 30, step=0.5, usual=(0, 3))
    form_gain = Column(GAINED, "gain", Whole("Gain", 0, 0, 30))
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
    forms_to_remove=Outcome("Forms to remove for safety", "forms", good=False),
    removal_days=Outcome("Base time to remove them", "days", good=False),
    **{stat: Outcome(label, "bonus", good=True) for stat, label in GAINS.items()},
)
def loadout(dice: Dice, s: Loadout) -> Outcomes:
    """What does a set of forms give, and can its subject bear it?"""
    listed = [s.form_stress[form] for form in s.forms]
    largest_first = sorted(range(len(listed)), key=lambda each: -listed[each])
    steps = [
        s.buy_down_others if each != largest_first[0] else s.buy_down for each in range(len(listed))
    ]
    stresses = [
        stress * s.share_left(n, s.ritual_successes)
        for stress, n in zip(listed, steps, strict=True)
    ]
    totals = list(accumulate(stresses, initial=number(0)))
    stress, essence = totals[-1], maximum(s.essence - s.essence_drop, 0)

    dies = number(False)
    if s.retests:
        for form, added, total in zip(s.forms, stresses, totals[1:], strict=True):
            with dice.during(NAMES[form]):
                dice.note("Total stress", total)
                dies |= s.dies(dice, total, s.essence, tested=(added > 0) & ~dies)
    dies |= s.dies(dice, stress, essence, tested=((essence < s.essence) | (not s.retests)) & ~dies)

    # The quickest way back is to shed the largest forms first.
    unsafe: Number = s.overstressed(stress, essence)
    essence_to_gain = floor(stress - essence)
    essence_to_gain += ~s.cured_when(stress, essence + essence_to_gain)
    left, still, removed, days = stress, unsafe, number(0), number(0)
    for each in largest_first:
        removed, days = removed + still, days + still * s.removal_days(s.price_of(s.forms[each]))
        left -= stresses[each]
        still &= ~s.cured_when(left, essence)
    return {
        "karma": sum(map(s.price_of, s.forms)) + sum(map(s.karma_for, steps)),
        "stress": stress,
        "legal": s.legal,
        **s.fate(stress, essence, dies),
        "essence_to_gain": where(unsafe, maximum(essence_to_gain, 0), 0),
        "forms_to_remove": removed,
        "removal_days": days,
        **{stat: s.gained(stat) for stat in GAINS},
    }
