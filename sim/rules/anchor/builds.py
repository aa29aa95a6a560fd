"""Building an anchor, and pausing it."""

from collections import Counter

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, ceil, maximum, minimum, number, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, chance, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import (
    Choice,
    Column,
    Rule,
    Several,
    Switch,
    Whole,
    assumption,
    knob,
    pick,
    reading,
)
from oddsmith.sim.rules.anchor.parts import (
    ANCHORS,
    RUNES,
    WARDS,
    Burden,
    Overclocking,
    Reach,
    added_up,
)

STRAIN = cost("System Strain", "points")
RADIUS = Outcome("Radius", "feet", good=True)
SMITH = Whole("Anchor Smith focus level", 0, 0, 2, better=1)
FOCUS = ("none", "light", "deep")


class Runed(Burden):
    runes = pick(Several("Runes", "simple_ward+repeater*3", RUNES.labels))

    @property
    def counted(self) -> Counter[str]:
        return Counter(self.runes)

    @property
    def skill_needed(self) -> Number:
        return self.skill_for(self.counted)


class Build(Runed, Overclocking, Reach):
    skill = Whole("Maker's Know Magic", 2, -1, 4, better=1)
    other_strain = Whole("System Strain already carried", 0, 0, 30, usual=(0, 10), better=-1)
    spell_levels = Whole("Levels of spells stored, in all", 0, 0, 30, usual=(0, 5))
    spells = Whole("Spells stored", 1, 1, 10, usual=(1, 3))
    spell_slots = Whole("Maker's spell slots", 4, 0, 30, usual=(1, 7, 3), better=1)
    spell_radius = Whole("Radius of a stored spell, in feet", 0, 0, 10_000, usual=(0, 100, 10))
    focus = Choice("Focus that a held spell needs", "none", FOCUS)
    kit = Switch("The maker has an engraving kit", True)
    smith = SMITH

    anchor_spell_levels = Column(ANCHORS, "spell_levels", Whole("Spell levels held", 0, 0, 30))
    anchor_focus = Column(ANCHORS, "focus", Whole("Deepest focus held", 0, 0, 2))
    anchor_components = Column(ANCHORS, "components", Whole("Components", 0, 0, 20))
    anchor_pretech = Column(ANCHORS, "pretech", Whole("Pretech components", 0, 0, 20))
    rune_components = Column(RUNES, "components", Whole("Components", 0, 0, 20))
    rune_pretech = Column(RUNES, "pretech", Whole("Pretech components", 0, 0, 20))
    rune_commands = Column(RUNES, "commands", Whole("Commands", 0, 0, 20))
    writing_minutes = knob(
        Rule(
            "Minutes to write one part",
            "max(10 * level, 1) if smith else max(60 * level, 10)",
            ("level", "smith"),
        )
    )
    component_credits = knob(Whole("Credits for a component", 50, 0, 10_000, usual=(10, 100)))
    kit_credits = knob(
        Whole("Credits for an engraving kit", 300, 0, 10_000, step=10, usual=(100, 500))
    )
    kit_encumbrance = knob(Whole("Encumbrance of an engraving kit", 3, 0, 10, usual=(1, 5)))
    bundle = knob(Whole("Components in a point of encumbrance", 3, 1, 20, usual=(1, 5)))
    overclock_bonus = knob(Whole("Overclock's bonus to each die", 2, 0, 10, usual=(1, 4)))
    overclock_widens = reading(Switch("Overclock's bonus adds to a radius", False))
    failing_heat = reading(Whole("Heat at which an anchor may fail", 4, 1, 12, usual=(3, 5)))
    capacity_is_total = reading(Switch("An anchor's spell levels are a total, not a highest", True))
    advanced_level = reading(
        Whole("Lowest anchor level that counts as advanced", 4, 0, 4, step=2, usual=(2, 4))
    )
    substitute_is_extra = reading(Switch("The component that stands in for a kit is extra", True))

    def materials(self, listed: Number, replaces_kit: Value) -> Number:
        extra = number(replaces_kit) & (not self.kit)
        return listed + extra if self.substitute_is_extra else maximum(listed, extra)


@scenario(
    "anchor.build",
    legal=LEGAL,
    too_many_runes=chance("Too many runes for its slots", good=False),
    rune_too_high=chance("A rune is too high for the anchor", good=False),
    skill_too_low=chance("The maker's skill is too low", good=False),
    too_much_strain=chance("More strain than Constitution", good=False),
    too_many_spells=chance("Too many spell levels", good=False),
    too_few_spell_slots=chance("More spells than the maker has slots", good=False),
    focus_too_deep=chance("The spell's focus is too deep", good=False),
    outranked=chance("A rune is above the anchor's level, allowed or not"),
    no_trigger=chance("A stored spell has no trigger to cast it", good=False),
    strain=STRAIN,
    spell_slots_locked=cost("Spell slots locked until it is spent", "slots"),
    spell_slots_left=Outcome("Spell slots left to the maker", "slots", good=True),
    slots_left=Outcome("Rune slots left", "slots", good=True),
    spell_capacity=Outcome("Spell levels that it holds", "levels", good=True),
    components=cost("Components", "components"),
    pretech=cost("Pretech components", "components"),
    credits=cost("Credits for components", "credits"),
    outlay=cost("Credits with the kit", "credits"),
    encumbrance=cost("Encumbrance to carry", "points"),
    hours=cost("Writing time", "hours"),
    heat=Outcome("Heat, from 0 for Cold", good=False),
    may_fail=chance("Hot enough to fail", good=False),
    radius=RADIUS,
    commands=Outcome("Trigger commands", "commands", good=True),
    die_bonus=Outcome("Bonus to each die of its effects", good=True),
)
def build(dice: Dice, s: Build) -> Outcomes:
    """Is a build legal, and what does it take?"""
    runes, strain = s.counted, s.strain(s.counted)
    capacity = s.of_anchor(s.anchor_spell_levels)
    held = s.spell_levels if s.capacity_is_total else ceil(s.spell_levels / s.spells)
    locked = where(s.spell_levels > 0, s.spells, 0)
    commands = added_up(s.rune_commands, runes)
    faults = {
        "too_many_runes": s.slots_left(runes) < 0,
        "rune_too_high": s.rune_too_high(runes),
        "skill_too_low": s.skill < dice.note("Know Magic needed", s.skill_needed),
        "too_much_strain": strain + s.other_strain > s.constitution,
        "too_many_spells": held > capacity,
        "too_few_spell_slots": locked > s.spell_slots,
        "focus_too_deep": FOCUS.index(s.focus) > s.of_anchor(s.anchor_focus),
    }
    advanced = s.anchor_level >= s.advanced_level
    components = s.materials(
        s.of_anchor(s.anchor_components) + added_up(s.rune_components, runes), ~advanced
    )
    pretech = s.materials(s.of_anchor(s.anchor_pretech) + added_up(s.rune_pretech, runes), advanced)
    bundles = ceil(components / s.bundle) + ceil(pretech / s.bundle)
    levels = [s.anchor_level, *(s.rune_level[rune] for rune in s.runes)]
    minutes = dice.note(
        "Minutes to write", sum(s.writing_minutes(level, s.smith) for level in levels)
    )
    heat = s.heat(runes["overclock"], runes["stabilizer"])
    radius = maximum(s.spell_radius, *(s.ward_radius[ward] for ward in WARDS.rows if ward in runes))
    bonus = s.overclock_bonus * s.overclock_power(runes["overclock"], heat)
    radius += bonus * (s.overclock_widens & (radius > 0))
    dice.note("Runes", len(s.runes))
    dice.note("Price of a component", s.component_credits)
    dice.note("Price of a kit", s.kit_credits)
    return {
        "legal": sum(faults.values()) == 0,
        **faults,
        "outranked": s.outranked(runes),
        "no_trigger": (locked > 0) & (s.focus == "none") & (commands == 0),
        "strain": strain,
        "spell_slots_locked": locked,
        "spell_slots_left": maximum(s.spell_slots - locked, 0),
        "slots_left": s.slots_left(runes),
        "spell_capacity": capacity,
        "components": components,
        "pretech": pretech,
        "credits": components * s.component_credits,
        "outlay": components * s.component_credits + s.kit * s.kit_credits,
        "encumbrance": bundles + s.kit * s.kit_encumbrance,
        "hours": minutes / 60,
        "heat": heat,
        "may_fail": heat >= s.failing_heat,
        "radius": s.repeated_radius(radius, runes["repeater"]),
        "commands": commands,
        "die_bonus": bonus,
    }


class OneRune(Burden, Overclocking):
    rune = pick(
        Choice("Rune", "overclock", RUNES.labels, families={key: key for key in RUNES.labels})
    )
    copies = pick(Whole("Copies of the rune", 1, 0, 8, usual=(0, 4)))
    anchor_level = Whole("Anchor level", 2, 0, 4, step=2)
    overclock_bonus = Build.overclock_bonus
    writing_minutes = Build.writing_minutes


@scenario(
    "anchor.rune",
    level=Outcome("Levels of the runes, in all", "levels", good=True),
    die_bonus=Outcome("Bonus to each die of its effects", good=True),
    heat=Outcome("Heat, from 0 for Cold"),
    strain=STRAIN,
    hours=cost("Writing time", "hours"),
    legal=LEGAL,
)
def rune(dice: Dice, s: OneRune) -> Outcomes:
    """What does a rune add to an anchor, and what does it take?"""
    runes = {str(s.rune): s.copies}
    overclocks = s.copies * (s.rune == "overclock")
    heat = s.heat(overclocks, s.copies * (s.rune == "stabilizer"))
    return {
        "level": added_up(s.rune_level, runes),
        "die_bonus": s.overclock_bonus * s.overclock_power(overclocks, heat),
        "heat": heat,
        "strain": added_up(s.rune_strain, runes),
        "hours": s.copies * s.writing_minutes(s.rune_level[s.rune], 0) / 60,
        "legal": s.holds(runes),
    }


class Pausing(Runed):
    runes = pick(Several("Runes", "simple_ward+pause+repeater", RUNES.labels))
    anchors = Whole("Anchors made and paused", 3, 1, 100, usual=(1, 8))
    nights = Whole("Nights of rest since the first", 4, 0, 365, usual=(0, 12), better=1)
    strain_healed = assumption(
        Whole("System Strain healed by a night's rest", 1, 1, 10, usual=(1, 2))
    )
    pause_frees_at_once = reading(Switch("Pausing frees the strain at once", False))
    resuming_costs = reading(Switch("Resuming charges the strain again", True))


@scenario(
    "anchor.pausing",
    strain=cost("System Strain still carried", "points"),
    nights_to_heal=Outcome("Nights until it is all healed", "nights", good=False),
    can_resume=Outcome("Anchors that can resume now", "anchors", good=True),
    legal=LEGAL,
)
def pausing(dice: Dice, s: Pausing) -> Outcomes:
    """How many paused anchors can a maker switch back on?"""
    each = dice.note("System Strain of each", s.strain(s.counted))
    carried = 0 if s.pause_frees_at_once else each * s.anchors
    strain = maximum(carried - s.nights * s.strain_healed, 0)
    room = maximum(s.constitution - strain, 0) // maximum(each, 1)
    return {
        "strain": strain,
        "nights_to_heal": ceil(strain / s.strain_healed),
        "can_resume": where(s.resuming_costs & (each > 0), minimum(room, s.anchors), s.anchors),
        "legal": s.holds(s.counted) & ("pause" in s.runes) & (strain <= s.constitution),
    }
