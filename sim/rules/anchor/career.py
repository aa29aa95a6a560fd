"""Growing into a build, level by level."""

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, minimum, number, where
from oddsmith.sim.model.outcomes import LEGAL, Outcomes, chance, cost, only_if
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Rule, Whole, assumption, reading
from oddsmith.sim.rules.anchor.builds import SMITH, Runed

TOP_LEVEL = 20


class Career(Runed):
    starting_skill = Whole("Know Magic at character level 1", 0, -1, 1, better=1)
    smith = SMITH
    skill_points = assumption(
        Whole("Skill points a level, all spent on this", 3, 0, 10, usual=(1, 4))
    )
    skill_price = assumption(Rule("Skill points for a skill level", "level + 1", ("level",)))
    skill_gate = assumption(
        Rule("Character level needed for a skill level", "max(3 * (level - 1), 1)", ("level",))
    )
    technique_price = reading(
        Rule("Skill points for a rune", "level", ("level",), cases=["level + 1"])
    )
    smith_points = reading(
        Rule("Skill points from Anchor Smith 2", "level - 1", ("level",), cases=["level"])
    )

    def points_for(self, skill: int) -> Number:
        """Skill points to reach a skill level and learn the build's runes."""
        start = minimum(self.starting_skill + (self.smith > 0), 1)
        points = sum(
            (self.skill_price(level) * (level > start) for level in range(skill + 1)), number(0)
        )
        unknown = sorted((int(self.rune_level[rune]) for rune in self.counted), reverse=True)
        for free in [*range(skill, 0, -1), *[1] * (self.bonus_is_a_rune and skill >= 1)]:
            if affordable := [level for level in unknown if level <= free]:
                unknown.remove(affordable[0])
        return points + sum(map(self.technique_price, unknown))


@scenario(
    "anchor.career",
    affordable=chance(f"Affordable by level {TOP_LEVEL}", good=True),
    **only_if(
        "affordable",
        "when it is first affordable",
        level=cost("Character level", "levels"),
        points=cost("Skill points spent", "points"),
    ),
    legal=LEGAL,
)
def career(dice: Dice, s: Career) -> Outcomes:
    """At what level can a character first afford a build?"""
    first, points = number(TOP_LEVEL + 1), number(0)
    # A higher skill than the build needs can be the cheaper way, for the runes that it brings.
    for skill in range(dice.note("Know Magic needed", s.skill_needed), 5):
        price, gate = s.points_for(skill), s.skill_gate(skill)
        for level in range(1, TOP_LEVEL + 1):
            earned = s.skill_points * (level - 1) + (s.smith == 2) * s.smith_points(level)
            sooner = (level >= gate) & (earned >= price) & (level < first)
            first, points = where(sooner, level, first), where(sooner, price, points)
    return {
        "affordable": first <= TOP_LEVEL,
        "level": first,
        "points": points,
        "legal": s.holds(s.counted),
    }
