"""Creating a form: the quest of knowledge, the design and the ritual."""

from functools import partial
from typing import Any

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, ceil, maximum, minimum, number, where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, chance, cost, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Rule, Switch, Whole, knob, pick, reading
from oddsmith.sim.rules.astral.forms import Carrier, OneForm, RitualTarget, Targets
from oddsmith.sim.rules.astral.overstress import DIES, WHOLE_ESSENCE
from oddsmith.sim.rules.astral.quest import Quester, quest_hours
from oddsmith.sim.rules.shadowrun import Retries, Time, pool

CREATED = only_if(
    "created",
    "once created",
    karma=cost("Karma", "karma"),
    stress=cost("Stress", "points"),
    dies=DIES,
)


class Ritual(OneForm, RitualTarget, Carrier, Time):
    essence = WHOLE_ESSENCE
    ritual_dice = pool("Creator's ritual dice", 12, usual=(4, 20))
    stress_successes = pick(Whole("Ritual successes spent on stress", 4, 0, 20, usual=(0, 4)))
    creator_pays = Switch("The creator pays the karma", False)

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

    @property
    def tested(self) -> tuple[Number, Number]:
        """The stress and complexity that set the TNs."""
        listed = self.tests_use == "listed"
        stress = self.form_stress[self.form] if listed else self.stress(ritual_successes=0)
        return stress, self.complexity_of(self.form)

    @property
    def base_days(self) -> Number:
        return self.ritual_days(self.design_karma, self.karma_for(self.buy_down), self.creator_pays)

    def ritual_test(self, dice: Dice) -> Number:
        tn = self.rounding(self.ritual_tn(*self.tested))
        return self.successes(dice, "Ritual test", self.ritual_dice, tn)

    @property
    def useful_successes(self) -> Number:
        """The most that can go on stress."""
        return ceil(self.ritual_limit / self.ritual_percent)

    def for_stress(self, ritual: Number) -> Number:
        """The ritual's successes that go on stress. The rest go on time."""
        return minimum(ritual, self.stress_successes, self.useful_successes)

    def finished(self, dice: Dice, created: Number, for_stress: Number) -> dict[str, Number]:
        """`created`, and the outcomes of CREATED."""
        stress = self.stress(for_stress)
        dies = self.dies(dice, self.carried + stress, self.essence, tested=created)
        return {"created": created, "karma": self.karma, "stress": stress, "dies": dies}


class Creation(Ritual, Targets, Quester):
    design_dice = pool("Creator's enchanting skill plus specialization", 12, usual=(4, 20))
    design_quests = pick(Whole("Quests to ease the design", 0, 0, 10, usual=(0, 2)))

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

    @property
    def base_weeks(self) -> Number:
        return self.design_weeks(self.design_karma, self.karma_for(self.buy_down))

    def knowledge_quest(self, dice: Dice) -> tuple[Number, Number]:
        """Whether it succeeds, and its hours."""
        rating = maximum(self.rounding(self.knowledge_rating(self.essence)), 1)
        return self.quest(dice, rating, self.quest_dice), quest_hours(dice, rating)

    def eased_design(self, dice: Dice) -> tuple[Number, Number]:
        """The design TN after the extra quests, and the hours that they take."""
        initial_tn = self.rounding(self.design_tn(*self.tested))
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
    design_weeks=cost("Time to design", "weeks", given="knows", when="after a good quest"),
    ritual_days=cost("Time for the ritual", "days", given="designed", when="after a good design"),
    days=Outcome("Time for the attempt", "days"),  # no gain when short: it may have failed early
    **CREATED,
)
def creation(dice: Dice, s: Creation) -> Outcomes:
    """How often does one attempt at a form work, and how long does it last?"""
    with dice.during("Quest of knowledge"):
        knows, hours = s.knowledge_quest(dice)
    with dice.during("", when=knows):
        tn, more_hours = s.eased_design(dice)
        design = s.successes(dice, "Design test", s.design_dice, tn)
    designed, weeks = knows & (design >= 1), s.time_taken(s.base_weeks, design)
    with dice.during("", when=designed):
        ritual = s.ritual_test(dice)
    days = s.time_taken(s.base_days, ritual - s.for_stress(ritual))
    questing = (hours + where(knows, more_hours, 0)) / 24
    working = 7 * weeks + where(design >= 1, days, 0)
    return {
        **s.finished(dice, designed & (ritual >= 1), s.for_stress(ritual)),
        "knows": knows,
        "designed": designed,
        "design_weeks": weeks,
        "ritual_days": days,
        "days": questing + where(knows, working, 0),
    }


class UntilCreated(Creation, Retries):
    pass


@scenario(
    "astral.until_created",
    created=chance("Chance that the form is made before giving up", good=True),
    **only_if(
        "created",
        "until the form exists",
        days=cost("Time", "days"),
        failed_quests=Outcome("Failed quests of knowledge", "quests", good=False),
        failed_designs=Outcome("Failed designs", "designs", good=False),
        failed_rituals=Outcome("Failed rituals", "rituals", good=False),
    ),
    **CREATED,
)
def until_created(dice: Dice, s: UntilCreated) -> Outcomes:
    """What does it take until a form exists, when a failed step is tried again?"""

    def quest(now: Any) -> None:
        now.knows, hours = s.knowledge_quest(dice)
        now.days += ceil(hours / 24)

    quests = dice.loop(
        "Quest of knowledge",
        quest,
        until=lambda now: now.knows,
        most=s.most_tries,
        knows=False,
        days=0,
    )
    with dice.during("", when=quests.knows):
        tn, hours = s.eased_design(dice)
        design_test = partial(s.successes, dice, "Design test", s.design_dice, tn)
        design, failed_designs = s.until_it_works(dice, "Design", design_test)
    designed = quests.knows & (design >= 1)
    with dice.during("", when=designed):
        ritual, failed_rituals = s.until_it_works(dice, "Ritual", partial(s.ritual_test, dice))
    weeks = s.time_with_retries(s.base_weeks, design, failed_designs)
    days = s.time_with_retries(s.base_days, ritual - s.for_stress(ritual), failed_rituals)
    # Folding the two short steps into one number keeps the exact count small.
    short_steps = where(quests.knows & (ritual >= 1), quests.days + ceil(days), 0)
    return {
        **s.finished(dice, (short_steps > 0) & (design >= 1), s.for_stress(ritual)),
        "days": short_steps + (ceil(hours / 24) + ceil(7 * weeks)),
        "failed_quests": quests.turns - 1,
        "failed_designs": failed_designs,
        "failed_rituals": failed_rituals,
    }
