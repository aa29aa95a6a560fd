"""What tattoos cost in karma and in skin."""

from math import prod

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, maximum, minimum, where
from oddsmith.sim.model.outcomes import LEGAL, Outcome, Outcomes, chance, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, Settings, Several, Switch, Whole, knob, pick, reading
from oddsmith.sim.rules.tattoo.spell import Tattoo

KARMA = cost("Karma", "karma")
AREA = cost("Skin covered", "cm²")
FORCES = [str(force) for force in range(1, 21)]


class Binding(Settings):
    binding_karma = reading(
        Rule(
            "Karma to bind",
            "max(floor(force ** 2 / 2), 1)",
            ("force",),
            cases=["floor(force ** 2 / 2)"],
        )
    )


class Area(Settings):
    skin_area = knob(Rule("Skin covered, in cm²", "100 * force ** 2", ("force",)))
    body_area = knob(Whole("Skin on a body, in cm²", 15000, 0, 100_000, step=100))

    def fits(self, force: Number) -> Number:
        return self.skin_area(force) <= self.body_area


class Hardened(Tattoo):
    extra_force = pick(Whole("Extra effective Force", 0, 0, 50, usual=(0, 6)))
    dispel_force = knob(Rule("Force against dispelling", "force + extra", ("force", "extra")))

    @property
    def effective_force(self) -> Number:
        return self.dispel_force(self.force, self.extra_force)


class Hardening(Hardened, Binding):
    extra_force_karma = reading(
        Rule(
            "Karma for extra effective Force",
            "max(floor(force * extra / 2), extra)",
            ("force", "extra"),
            cases=["max(ceil(force * extra / 2), extra)", "extra * max(floor(force / 2), 1)"],
        )
    )
    extra_force_allowed = knob(Rule("Extra Force is allowed when", "true", ("force", "extra")))

    def allows(self, force: Number, extra: Number) -> Number:
        return self.extra_force_allowed(force, extra) != 0


class Orichalcum(Tattoo):
    enchanting = Whole("Artist's Enchanting", 6, 0, 300, usual=(2, 10), better=1)
    artist_dice = Whole("Artist's Tattoo Artist skill", 5, 0, 300, usual=(1, 12), better=1)
    orichalcum = Whole("Units of orichalcum at hand", 0, 0, 50, usual=(0, 4), better=1)
    orichalcum_limit = reading(
        Rule(
            "Most orichalcum in one ink",
            "floor(enchanting / 2)",
            ("enchanting", "artist", "force"),
            cases=["floor(artist / 2)", "floor(force / 2)"],
        )
    )

    @property
    def orichalcum_used(self) -> Number:
        most = self.orichalcum_limit(self.enchanting, self.artist_dice, self.force)
        return maximum(minimum(self.orichalcum, most), 0)


class Bill(Hardening, Orichalcum):
    orichalcum_discount = knob(Whole("Karma saved by a unit of orichalcum", 1, 0, 10))
    lowest_karma = knob(Whole("Lowest price with orichalcum", 1, 0, 20))
    discount_on_extra = reading(Switch("Orichalcum also discounts extra effective Force", False))

    def karma(self, orichalcum: Value) -> Number:
        binding = self.binding_karma(self.force)
        extra = self.extra_force_karma(self.force, self.extra_force)
        price, rest = (binding + extra, 0) if self.discount_on_extra else (binding, extra)
        saving = self.orichalcum_discount * orichalcum
        return where(saving > 0, maximum(price - saving, self.lowest_karma), price) + rest


class Price(Bill, Area):
    pass


@scenario(
    "tattoo.price",
    effective_force=Outcome("Force against dispelling", good=True),
    karma=KARMA,
    area=AREA,
    legal=LEGAL,
)
def price(dice: Dice, s: Price) -> Outcomes:
    """What does a tattoo cost, and how hard is it to dispel?"""
    return {
        "effective_force": s.effective_force,
        "karma": s.karma(dice.note("Orichalcum used", s.orichalcum_used)),
        "area": s.skin_area(s.force),
        "legal": s.allows(s.force, s.extra_force) & s.fits(s.force),
    }


def _share(part: str, percent: int) -> Whole:
    return knob(Whole(f"Percent of skin lost to {part}", percent, 0, 100, usual=(0, 40)))


class Skin(Binding, Area):
    tattoos = Several("Force of each tattoo", "4", FORCES)
    forearms = Whole("Cyber forearms", 0, 0, 2)
    arms = Whole("Full cyberarms", 0, 0, 2)
    lower_legs = Whole("Cyber lower legs", 0, 0, 2)
    legs = Whole("Full cyberlegs", 0, 0, 2)
    skull = Switch("Cyberskull", False)
    torso = Switch("Cybertorso", False)
    forearm_percent = _share("a forearm", 5)
    arm_percent = _share("an arm", 10)
    lower_leg_percent = _share("a lower leg", 10)
    leg_percent = _share("a leg", 20)
    skull_percent = _share("a skull", 5)
    torso_percent = _share("a torso", 35)
    limbs_compound = reading(Switch("Each cyberlimb takes its share of what is left", False))


@scenario(
    "tattoo.skin",
    skin=Outcome("Skin available", "cm²", good=True),
    area=AREA,
    spare=Outcome("Skin to spare", "cm²", good=True),
    fits=chance("Chance that they fit", good=True),
    karma=KARMA,
)
def skin(dice: Dice, s: Skin) -> Outcomes:
    """Does a set of tattoos fit on a body with cyberlimbs?"""
    parts: list[tuple[Value, Number]] = [
        (minimum(s.forearms, 2 - s.arms), s.forearm_percent),  # a full limb replaces a part
        (s.arms, s.arm_percent),
        (minimum(s.lower_legs, 2 - s.legs), s.lower_leg_percent),
        (s.legs, s.leg_percent),
        (s.skull, s.skull_percent),
        (s.torso, s.torso_percent),
    ]
    if s.limbs_compound:
        left = prod((1 - percent / 100) ** count for count, percent in parts)
    else:
        left = maximum(1 - sum(count * percent for count, percent in parts) / 100, 0)
    dice.note("Percent of skin lost", 100 - 100 * left)
    available, area = s.body_area * left, sum(s.skin_area(int(force)) for force in s.tattoos)
    dice.note("Force 1 tattoos that would fit", available / maximum(s.skin_area(1), 1))
    return {
        "skin": available,
        "area": area,
        "spare": available - area,
        "fits": area <= available,
        "karma": sum(s.binding_karma(int(force)) for force in s.tattoos),
    }
