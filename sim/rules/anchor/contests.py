"""Rolls against an anchor: dismantling, dispelling, saves and Exert checks."""

from functools import partial
from typing import Any

from oddsmith.sim.dice.die import Die
from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, ceil, clip
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, chance, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Choice,
    Column,
    Several,
    Switch,
    Whole,
    assumption,
    knob,
    pick,
    reading,
)
from oddsmith.sim.rules.anchor.builds import RADIUS, STRAIN
from oddsmith.sim.rules.anchor.parts import (
    OBSTACLES,
    WARDS,
    Burden,
    Overclocked,
    Reach,
    Runes,
)

TWO_D6 = Die([first + second for first in range(1, 7) for second in range(1, 7)])


def skill(label: str, default: int, better: bool = False) -> Whole:
    return Whole(f"{label} (-1 if untrained)", default, -1, 4, better=1 if better else 0)


def modifier(label: str, better: bool = False) -> Whole:
    return Whole(label, 1, -10, 10, usual=(-2, 2), better=1 if better else 0)


def skill_check(dice: Dice, name: str, bonus: Number, specialist: Value = 0) -> Number:
    return dice.roll(name, 2 + specialist, 6, highest=2) + bonus


class Defended(Overclocked, Burden):
    # The anchor is the obstacle here, so its make is given, not picked.
    anchor_level = Whole("Anchor level", 2, 0, 4, step=2)
    overclocks = Whole("Overclock runes", 0, 0, 8, usual=(0, 3))
    stabilizers = Whole("Stabilization runes", 0, 0, 8, usual=(0, 2))


class Contest(Defended):
    creator_skill = skill("Creator's Know Magic", 2)
    creator_modifier = modifier("Creator's Intelligence modifier")
    creator_specialist = Whole("Creator's Specialist level", 0, 0, 2)
    ties = reading(Choice("Winner of a tied check", "creator", ("creator", "dismantler")))
    overclock_penalty = knob(Whole("Overclock's penalty to opposed checks", 2, 0, 10, usual=(0, 4)))

    @property
    def legal(self) -> Number:
        """Whether this creator could have made this anchor."""
        runes = self.cooling_and_heat
        return self.holds(runes) & (self.creator_skill >= self.skill_for(runes))

    def defence(self, dice: Dice) -> Number:
        """What the dismantler must beat, with the Overclock penalty counted in."""
        bonus = self.creator_skill + self.creator_modifier
        check = skill_check(dice, "Creator's check", bonus, self.creator_specialist)
        return check + dice.note("Overclock penalty", self.overclock_penalty * self.power)

    def wins(self, margin: Number) -> Number:
        return margin > 0 if self.ties == "creator" else margin >= 0


class Dismantle(Contest):
    dismantler_skill = skill("Dismantler's Know Magic", 2, better=True)
    dismantler_modifier = modifier("Dismantler's Wisdom modifier", better=True)
    specialist = Whole("Dismantler's Specialist level", 0, 0, 2, better=1)
    expert = Switch("The dismantler has an Expert's reroll", False)

    def margin(self, dice: Dice, defence: Number, reroll: Value) -> Number:
        bonus = self.dismantler_skill + self.dismantler_modifier - defence
        margin = skill_check(dice, "Dismantler's check", bonus, self.specialist)
        again = partial(skill_check, dice, "Expert's reroll", bonus, self.specialist)
        return dice.branch(~self.wins(margin) & reroll, again, margin)


@scenario(
    "anchor.dismantle",
    margin=Outcome("Dismantler's margin", good=True),
    dismantled=chance("Chance to avoid the countermeasures", good=True),
    legal=LEGAL,
)
def dismantle(dice: Dice, s: Dismantle) -> Outcomes:
    """Can a dismantler get past an anchor's countermeasures?"""
    margin = s.margin(dice, s.defence(dice), s.expert)
    return {"margin": margin, "dismantled": s.wins(margin), "legal": s.legal}


class UntilDismantled(Dismantle):
    most_tries = Whole("Tries before giving up", 30, 1, 1000, usual=(10, 30, 10))
    creator_rolls_again = reading(Switch("The creator's check is rolled anew at each try", True))


@scenario(
    "anchor.until_dismantled",
    dismantled=chance("Chance to get past before giving up", good=True),
    **only_if("dismantled", "until it is dismantled", tries=Outcome("Tries", "tries", good=False)),
    set_off=Outcome("Countermeasures set off", "times", good=False),
    legal=LEGAL,
)
def until_dismantled(dice: Dice, s: UntilDismantled) -> Outcomes:
    """How many tries does it take to get past the countermeasures, if each failure stops one?"""
    standing = None if s.creator_rolls_again else s.defence(dice)

    def attempt(now: Any) -> None:
        defence = s.defence(dice) if standing is None else standing
        now.past, now.reroll = s.wins(s.margin(dice, defence, now.reroll)), False

    end = dice.loop(
        "Try", attempt, until=lambda now: now.past, most=s.most_tries, past=False, reroll=s.expert
    )
    return {
        "dismantled": end.past,
        "tries": end.turns,
        "set_off": end.turns - end.past,
        "legal": s.legal,
    }


class Dispel(Contest):
    other_anchors = Several("Levels of other anchors that cover the rune", "", ("0", "2", "4"))
    dispelling_total = knob(Whole("What a Dispelling rune counts as", 12, 0, 40, usual=(8, 16)))

    def is_attacked(self, dice: Dice) -> Number:
        """The rune goes for the highest level, and for any one of several such."""
        larger = sum(int(level) > self.anchor_level for level in self.other_anchors)
        equal = sum(int(level) == self.anchor_level for level in self.other_anchors)
        lot = dice.branch(equal > 0, lambda: dice.roll("The rune's choice", 1, equal + 1), 1)
        return (lot == 1) & (larger == 0)


@scenario(
    "anchor.dispel",
    attacked=chance("Chance that the rune goes for this anchor", good=True),
    margin=Outcome("The rune's margin", good=True, given="attacked", when="against this anchor"),
    dismantled=chance("Chance that the rune dismantles it", good=True),
    legal=LEGAL,
)
def dispel(dice: Dice, s: Dispel) -> Outcomes:
    """Does a Dispelling rune take an anchor down?"""
    attacked = s.is_attacked(dice)
    with dice.during("", when=attacked):
        margin = s.dispelling_total - s.defence(dice)
    return {
        "attacked": attacked,
        "margin": margin,
        "dismantled": attacked & s.wins(margin),
        "legal": s.legal,
    }


class Ward(Overclocked, Burden, Reach):
    ward = pick(Choice("Ward", "simple_ward", WARDS.labels))
    repeaters = pick(Whole("Repeater runes", 0, 0, 30, usual=(0, 7)))
    save = Whole("Intruder's Mental save", 15, 1, 30, usual=(5, 16))
    days = Whole("Days that the intruder keeps trying", 7, 1, 1000, usual=(1, 60))
    ward_save_bonus = Column(WARDS, "save_bonus", Whole("Bonus to the save", 0, -20, 20))
    ward_retry_days = Column(WARDS, "retry_days", Whole("Days between tries", 1, 1, 365))
    overclock_save_penalty = knob(Whole("Overclock's penalty to saves", 4, 0, 10, usual=(0, 6)))
    bonus_helps_intruder = reading(Switch("A save “at +4” is easier, not harder", True))
    natural_rolls = assumption(Switch("A natural 20 always saves and a 1 always fails", True))


@scenario(
    "anchor.ward",
    radius=RADIUS,
    stops_first_try=chance("Chance to stop the first try", good=True),
    holds=chance("Chance to keep the intruder out throughout", good=True),
    strain=STRAIN,
    legal=LEGAL,
)
def ward(dice: Dice, s: Ward) -> Outcomes:
    """Whom does a ward keep out, how widely, and for how much strain?"""
    runes: Runes = {s.ward: 1, "repeater": s.repeaters, **s.cooling_and_heat}

    bonus = s.ward_save_bonus[s.ward] * (1 if s.bonus_helps_intruder else -1)
    needed = s.save - bonus + s.overclock_save_penalty * s.power
    needed = dice.note("Roll needed", clip(needed, 2, 20) if s.natural_rolls else needed)
    stopped = dice.roll("First save", 1, 20) < needed
    retries = ceil(s.days / s.ward_retry_days[s.ward]) - 1
    with dice.during("", when=stopped & (retries > 0)):
        later = dice.count("Later saves", retries, 20, at_least=needed)
    return {
        "radius": s.repeated_radius(s.ward_radius[s.ward], s.repeaters),
        "stops_first_try": stopped,
        "holds": stopped & (later == 0),
        "strain": s.strain(runes),
        "legal": s.holds(runes),
    }


class Exert(Defended):
    obstacle = Choice("Obstacle", "simple_ward", OBSTACLES.labels)
    exert_skill = skill("Exert", 0, better=True)
    exert_modifier = modifier("Character's Strength modifier", better=True)
    minutes = Whole("Minutes that an object is held inside a ward", 30, 1, 1000, usual=(1, 30))
    difficulty = Column(OBSTACLES, "difficulty", Whole("Exert difficulty", 0, 0, 30))
    check_minutes = Column(WARDS, "minutes", Whole("Minutes between Exert checks", 1, 1, 1000))
    overclock_bonus = knob(Whole("Overclock's bonus to each die", 2, 0, 10, usual=(1, 4)))
    overclock_raises_difficulty = reading(
        Switch("Overclock's bonus raises Exert difficulties", True)
    )


@scenario(
    "anchor.exert",
    passes=chance("Chance to pass one check", good=True),
    lasts=chance("Chance to pass every check", good=True),
    legal=LEGAL,
)
def exert(dice: Dice, s: Exert) -> Outcomes:
    """Can someone force a binding open, or drag an object through a ward?"""
    raised = s.overclock_bonus * s.power * s.overclock_raises_difficulty
    difficulty = dice.note("Difficulty", s.difficulty[s.obstacle] + raised)
    needed = difficulty - s.exert_skill - s.exert_modifier
    passes = dice.roll("First Exert check", 2, 6) >= needed
    more = ceil(s.minutes / s.check_minutes.get(s.obstacle, s.minutes)) - 1
    with dice.during("", when=passes & (more > 0)):
        failed = dice.count("Later checks failed", more, TWO_D6, at_most=ceil(needed) - 1)
    return {
        "passes": passes,
        "lasts": passes & (failed == 0),
        "legal": s.holds({s.obstacle: 1, **s.cooling_and_heat}),
    }
