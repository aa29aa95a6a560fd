"""Creating a form: the quest of knowledge, the design and the ritual."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, ceil, maximum, minimum, number
from oddsmith.sim.model.outcomes import Outcomes, chance, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Rule, Switch, Whole, knob, pick, reading
from oddsmith.sim.rules.astral.forms import Carrier, OneForm, Targets
from oddsmith.sim.rules.astral.overstress import DIES
from oddsmith.sim.rules.astral.quest import Quester, quest_hours
from oddsmith.sim.rules.shadowrun import Time, pool


class Creation(OneForm, Targets, Carrier, Quester, Time):
    design_dice = pool("Creator's enchanting skill plus specialization", 12, usual=(4, 20))
    ritual_dice = pool("Creator's ritual dice", 12, usual=(4, 20))
    design_quests = pick(Whole("Quests to ease the design", 0, 0, 10, usual=(0, 2)))
    stress_successes = pick(Whole("Ritual successes spent on stress", 4, 0, 20, usual=(0, 4)))
    creator_pays = Switch("The creator pays the karma", False)

    knowledge_rating = knob(Rule("Rating of the quest of knowledge", "essence", ("essence",)))
    quest_easing = knob(Whole("Design TN taken off by a quest", 2, 0, 10, usual=(1, 4)))
    design_quest_rating = reading(
        Rule(
            "Rating of a design quest",
            "initial_tn + 2 * earlier",
            ("initial_tn", "eased_tn", "earlier"),
            cases=["eased_tn + 2 * earlier"],
        )
    )
    design_weeks = reading(
        Rule(
            "Base weeks to design",
            "karma",
            ("karma", "buy_down_karma"),
            cases=["karma + buy_down_karma"],
        )
    )
    ritual_days = reading(
        Rule(
            "Base days of ritual",
            "karma + buy_down_karma",
            ("karma", "buy_down_karma", "creator_pays"),
            cases=["karma", "0 if creator_pays else karma + buy_down_karma"],
        )
    )
    tests_use = reading(
        Choice(
            "The design and ritual TNs use",
            "listed",
            {"listed": "the listed stress", "reduced": "the stress after buying down"},
        )
    )

    def eased_design(self, dice: Dice, initial_tn: Number) -> tuple[Number, Number]:
        """The design TN after the extra quests, and the hours that they take."""
        tn, hours = initial_tn, number(0)
        for earlier in range(self.design_quests):
            with dice.during(f"Design quest {earlier + 1}"):
                rating = maximum(ceil(self.design_quest_rating(initial_tn, tn, earlier)), 1)
                won = self.quest(dice, dice.note("Rating", rating), self.quest_dice)
                tn = maximum(tn - won * self.quest_easing, self.lowest_tn)
                hours += quest_hours(dice, rating)
        return tn, hours


@scenario(
    "astral.creation",
    created=chance("Chance to succeed first time", good=True),
    design_weeks=cost("Time to design", "weeks"),
    ritual_days=cost("Time for the ritual", "days"),
    days=cost("Time for every step", "days"),
    karma=cost("Karma, paid on success", "karma"),
    stress=cost("Stress after the ritual", "points"),
    dies=DIES,
)
def creation(dice: Dice, s: Creation) -> Outcomes:
    """How long does creating a form take, and how often does it work?"""
    listed, complexity = s.form_stress[s.form], s.complexity_of(s.form)
    stress = listed if s.tests_use == "listed" else s.stress(ritual_successes=0)
    karmas = s.design_karma, s.karma_for(s.buy_down)

    with dice.during("Quest of knowledge"):
        rating = maximum(s.rounding(s.knowledge_rating(s.essence)), 1)
        knows, hours = s.quest(dice, rating, s.quest_dice), quest_hours(dice, rating)
    tn, more_hours = s.eased_design(dice, s.rounding(s.design_tn(stress, complexity)))
    design = s.successes(dice, "Design test", s.design_dice, tn)
    weeks = s.time_taken(s.design_weeks(*karmas), design)

    ritual_tn = s.rounding(s.ritual_tn(stress, complexity))
    ritual = s.successes(dice, "Ritual test", s.ritual_dice, ritual_tn)
    for_stress = minimum(ritual, s.stress_successes, ceil(s.ritual_limit / s.ritual_percent))
    days = s.time_taken(s.ritual_days(*karmas, s.creator_pays), ritual - for_stress)

    created, final = knows & (design >= 1) & (ritual >= 1), s.stress(for_stress)
    return {
        "created": created,
        "design_weeks": weeks,
        "ritual_days": days,
        "days": (hours + more_hours) / 24 + 7 * weeks + days,
        "karma": s.karma,
        "stress": final,
        "dies": s.dies(dice, s.carried + final, s.essence, tested=created),
    }
