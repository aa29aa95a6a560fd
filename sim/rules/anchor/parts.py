"""Anchors, runes and Heat: the parts that every anchor scenario shares."""

from collections.abc import Mapping

from oddsmith.sim.graph.number import Number, Value, maximum, minimum, number, where
from oddsmith.sim.model.ruleset import shipped_catalogue
from oddsmith.sim.model.settings import Column, Rule, Settings, Switch, Whole, knob, pick, reading

ANCHORS, RUNES, WARDS, OBSTACLES = (
    shipped_catalogue(__package__, name) for name in ("anchors", "runes", "wards", "obstacles")
)

Runes = Mapping[str, Value]  # how many of each


def added_up(column: Mapping[str, Number], runes: Runes) -> Number:
    return sum((column[rune] * count for rune, count in runes.items()), number(0))


class Anchor(Settings):
    anchor_level = pick(Whole("Anchor level", 2, 0, 4, step=2))

    def of_anchor(self, column: Mapping[str, Number]) -> Number:
        return column[f"level_{int(self.anchor_level)}"]


class Heat(Anchor):
    anchor_heat = Column(ANCHORS, "heat", Whole("Heat", 0, 0, 5))
    stabilizer_limit = knob(Whole("Stabilizers that count", 2, 0, 8, usual=(0, 4)))

    def heat(self, overclocks: Value, stabilizers: Value) -> Number:
        cooling = minimum(stabilizers, self.stabilizer_limit)
        return maximum(self.of_anchor(self.anchor_heat) + overclocks - cooling, 0)


class Overclocking(Heat):
    overclock_power = reading(
        Rule(
            "Times that Overclock's modifiers apply",
            "overclocks * 2 ** max(heat - 2, 0)",
            ("overclocks", "heat"),
            cases=["min(overclocks, 1) * 2 ** max(heat - 2, 0)", "overclocks"],
        )
    )


class Overclocked(Overclocking):
    overclocks = pick(Whole("Overclock runes", 0, 0, 8, usual=(0, 3)))
    stabilizers = pick(Whole("Stabilization runes", 0, 0, 8, usual=(0, 2)))

    @property
    def cooling_and_heat(self) -> Runes:
        return {"overclock": self.overclocks, "stabilizer": self.stabilizers}

    @property
    def power(self) -> Number:
        return self.overclock_power(self.overclocks, self.heat(self.overclocks, self.stabilizers))


class Reach(Settings):
    ward_radius = Column(WARDS, "radius", Whole("Radius in feet", 0, 0, 10_000, step=5))
    repeated_radius = reading(
        Rule(
            "Radius with Repeaters",
            "radius * (1 + repeaters)",
            ("radius", "repeaters"),
            cases=["radius * (1 + min(repeaters, 1))", "radius * 2 ** repeaters"],
        )
    )


class Burden(Anchor):
    """What a build takes from its maker, and whether it holds together."""

    constitution = Whole("Maker's Constitution", 12, 3, 30, usual=(3, 18), better=1)
    rune_level = Column(RUNES, "level", Whole("Level", 0, 0, 4))
    rune_slots = Column(RUNES, "slots", Whole("Slots taken", 1, 0, 8))
    anchor_slots = Column(ANCHORS, "slots", Whole("Rune slots", 0, 0, 30))
    anchor_strain = Column(ANCHORS, "strain", Whole("System Strain", 0, 0, 20))
    rune_strain = Column(RUNES, "strain", Whole("System Strain", 0, 0, 20))
    high_runes_on_low_anchors = reading(Switch("An anchor can carry a rune above its level", True))
    bonus_is_a_rune = reading(Switch("Level 1's extra rune is one known, not a slot", True))

    def strain(self, runes: Runes) -> Number:
        return self.of_anchor(self.anchor_strain) + added_up(self.rune_strain, runes)

    def highest_rune(self, runes: Runes) -> Number:
        return maximum(
            0, *(where(count, self.rune_level[rune], 0) for rune, count in runes.items())
        )

    def skill_for(self, runes: Runes) -> Number:
        return maximum(self.anchor_level, self.highest_rune(runes))

    def slots_left(self, runes: Runes) -> Number:
        slots = self.of_anchor(self.anchor_slots) + (not self.bonus_is_a_rune)
        return slots - added_up(self.rune_slots, runes)

    def outranked(self, runes: Runes) -> Number:
        # A level 0 anchor has slots, so it can always carry the level 1 runes.
        return self.highest_rune(runes) > maximum(self.anchor_level, 1)

    def rune_too_high(self, runes: Runes) -> Number:
        return self.outranked(runes) & (not self.high_runes_on_low_anchors)

    def holds(self, runes: Runes) -> Number:
        bearable = self.strain(runes) <= self.constitution
        return bearable & (self.slots_left(runes) >= 0) & ~self.rune_too_high(runes)
