"""Forms against the world: implants, prying eyes, attackers and riggers."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, maximum, number, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Amount,
    Choice,
    Rule,
    Switch,
    Whole,
    assumption,
    knob,
    reading,
)
from oddsmith.sim.rules.astral.forms import (
    Finished,
    Fractions,
    OneForm,
    Reduced,
    Stresses,
    name_of,
    whole_forms,
)
from oddsmith.sim.rules.astral.loadout import CARRIED
from oddsmith.sim.rules.astral.quest import Quester
from oddsmith.sim.rules.shadowrun import Tests, pool


class Implants(Fractions, Tests):
    stress = Amount("Total stress", 2.5, 0, 100, step=0.5, usual=(0.5, 6))
    essence_lost = Amount("Essence lost to cyberware", 2, 0, 30, step=0.5, usual=(0.5, 5.5))
    body_index = Amount("Body Index of bioware", 0, 0, 30, step=0.5, usual=(0, 6))
    implant_rating = reading(
        Rule(
            "The implants' side of the test",
            "essence_lost + body_index",
            ("essence_lost", "body_index"),
            cases=["max(essence_lost, body_index)"],
        )
    )


@scenario(
    "astral.implants",
    forms_work=chance("Chance that the forms work", good=True),
    implants_work=chance("Chance that the implants work", good=True),
    both_fail=chance("Chance that both short out", good=False),
)
def implants(dice: Dice, s: Implants) -> Outcomes:
    """When forms and implants share a body, which keep working?"""
    metal = s.implant_rating(s.essence_lost, s.body_index)
    clash = dice.note("They clash", (s.stress > 0) & (metal > 0), yes_no=True)
    with dice.during("", when=clash):
        net = s.contest(
            dice, "Forms' test", s.rounding(s.stress), "Implants' test", s.rounding(metal)
        )
    return {
        "forms_work": ~clash | (net > 0),
        "implants_work": ~clash | (net < 0),
        "both_fail": clash & (net == 0),
    }


class Masking(Stresses, Reduced, Finished, Fractions, Tests):
    forms = CARRIED
    buy_down = Whole("Steps of stress bought off each form", 0, 0, 20, usual=(0, 5), better=1)
    mask_dice = knob(Rule("Dice to mask a form", "stress", ("stress",)))
    magic = Whole("Subject's Magic (0 if mundane)", 6, 0, 50, usual=(1, 12), better=1)
    magic_pool = pool("Subject's Magic Pool", 8)
    viewer_dice = Whole("Viewer's assensing dice", 6, 0, 300, usual=(1, 12))
    mask_each = reading(Switch("Each form rounds its own masking dice", True))
    piercing_tn = knob(Rule("TN to pierce a mask", "magic", ("magic",)))
    piercing_successes = assumption(
        Whole("Successes needed to pierce a mask", 1, 1, 20, usual=(1, 3))
    )


@scenario(
    "astral.masking",
    mask_dice=cost("Dice to mask every form", "dice"),
    pool_left=Outcome("Magic Pool left for spells", "dice", good=True),
    forms_seen=Outcome("Forms seen", "forms", good=False),
    any_seen=chance("Chance that any form is seen", good=False),
)
def masking(dice: Dice, s: Masking) -> Outcomes:
    """What does hiding a set of forms cost, and does a viewer see through it?"""
    needed = spent = seen = number(0)
    # The lightest forms first, which hides the most.
    for parts in sorted(whole_forms(s.forms), key=s.listed_stress):
        price = s.mask_dice(s.listed_stress(parts) * s.share_left(s.buy_down, s.ritual_successes))
        price = s.rounding(price) if s.mask_each else price
        with dice.during(name_of(parts)):
            masked = (s.magic > 0) & (s.rounding(spent + price) <= s.magic_pool)
            dice.note("Masked", masked, yes_no=True)
            needed, spent = needed + price, spent + where(masked, price, 0)
            with dice.during("", when=masked):
                look = s.successes(dice, "Assensing test", s.viewer_dice, s.piercing_tn(s.magic))
        seen += ~masked | (look >= s.piercing_successes)
    return {
        "mask_dice": s.rounding(needed),
        "pool_left": s.magic_pool - s.rounding(spent),
        "forms_seen": seen,
        "any_seen": seen > 0,
    }


class Attack(OneForm, Finished, Fractions, Quester):
    # The quester here is the enemy, so more dice make no stronger a character.
    quest_skill = Whole("Attacker's skill at each place", 8, 0, 300, usual=(1, 12))
    quest_magic = Whole("Attacker's Magic", 8, 0, 300, usual=(1, 12))
    quest_willpower = Whole("Attacker's Willpower", 6, 0, 300, usual=(1, 12))
    astral_pool = Whole("Attacker's Astral Pool", 2, 0, 300, usual=(0, 6))
    attack_dice = Whole("Attacker's dice at the Citadel", 6, 0, 300, usual=(1, 12))
    defender_dice = pool("Subject's dice for a defence (0 for none)", 6, usual=(0, 12))
    attack_rating = knob(
        Rule(
            "Rating of the attacker's quest",
            "max(stress + complexity, 5)",
            ("stress", "complexity"),
        )
    )
    defence_rating = knob(Whole("Rating of the defender's quest", 4, 1, 30, usual=(2, 8)))
    form_force = reading(
        Rule(
            "A form's Force",
            "max(floor(karma / 10), 1)",
            ("karma", "buy_down_karma"),
            cases=["ceil(karma / 10)", "max(floor((karma + buy_down_karma) / 10), 1)"],
        )
    )
    net_to_destroy = assumption(Whole("Net successes that destroy a form", 1, 0, 20, usual=(1, 3)))


@scenario(
    "astral.attack",
    reached=chance("Chance that the attacker arrives", good=False),
    defended=chance(
        "Chance that the subject arrives", good=True, given="reached", when="once attacked"
    ),
    destroyed=chance("Chance that the form is destroyed", good=False),
    rating=Outcome("Rating of the attacker's quest", good=True),
    force=Outcome("The form's Force", good=True),
)
def attack(dice: Dice, s: Attack) -> Outcomes:
    """Can an enemy quest to a form and destroy it?"""
    rating = s.rounding(s.attack_rating(s.stress(s.ritual_successes), s.complexity_of(s.form)))
    force = s.form_force(s.design_karma, s.karma_for(s.buy_down))
    with dice.during("Attacker's quest"):
        reached = s.quest(dice, rating, s.quest_dice)

    def at_the_citadel() -> tuple[Number, Number]:
        with dice.during("Defender's quest"):
            defender = dict.fromkeys(s.quest_dice, s.defender_dice) | {"pool": number(0)}
            defended = s.quest(dice, s.defence_rating, defender)
        with dice.during("At the Citadel"):
            net = s.contest(dice, "Attack", s.attack_dice, "Form's resistance", maximum(force, 0))
            net -= dice.branch(
                defended,
                lambda: s.successes(dice, "Subject's defence", s.defender_dice, s.attack_dice),
            )
        return defended, net >= s.net_to_destroy

    defended, destroyed = dice.branch(reached, at_the_citadel, (False, False))
    return {
        "reached": reached,
        "defended": defended,
        "destroyed": destroyed,
        "rating": rating,
        "force": force,
    }


class Vehicle(Tests):
    willpower = pool("Subject's Willpower", 6)
    rigger_willpower = Whole("Rigger's Willpower", 5, 0, 300, usual=(1, 12))
    vehicle_ties = assumption(
        Choice("Winner of a tied contest of will", "rigger", ("rigger", "subject"))
    )


@scenario("astral.vehicle", takes_over=chance("Chance to dump the rigger", good=True))
def vehicle(dice: Dice, s: Vehicle) -> Outcomes:
    """Who wins the contest of will over a vehicle?"""
    net = s.contest(dice, "Subject's test", s.willpower, "Rigger's test", s.rigger_willpower)
    return {"takes_over": net >= (1 if s.vehicle_ties == "rigger" else 0)}
