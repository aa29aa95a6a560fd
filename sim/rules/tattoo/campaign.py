"""A tattoo's life over a campaign."""

from typing import Any

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import where
from oddsmith.sim.model.outcomes import Outcome, Outcomes, cost
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Whole, knob, pick
from oddsmith.sim.rules.shadowrun import LEVELS, level_of
from oddsmith.sim.rules.tattoo.casting import CASTER_DICE, Caster
from oddsmith.sim.rules.tattoo.mending import Repairs
from oddsmith.sim.rules.tattoo.spell import Activation
from oddsmith.sim.rules.tattoo.threats import FORCE_LEFT, Scarring


class Campaign(Activation, Scarring, Repairs, Caster):
    caster_dice = CASTER_DICE
    sessions = Whole("Game sessions", 20, 0, 500, usual=(5, 25, 10))
    activations = Whole("Activations in a session", 1, 0, 10, usual=(0, 3))
    wound_percent = Whole(
        "Percent of sessions with a Serious wound", 25, 0, 100, usual=(0, 100, 25)
    )
    repair_after = pick(Whole("Force lost before a repair (0 for never)", 1, 0, 50, usual=(0, 3)))
    checked_from = knob(Choice("Least physical drain that calls for a damage check", "S", LEVELS))


@scenario(
    "tattoo.campaign",
    activations=Outcome("Activations", "activations", good=True),
    drain_boxes=Outcome("Drain taken in all", "boxes", good=False),
    wounds=Outcome("Serious wounds", "wounds", good=False),
    force_lost=Outcome("Force lost in all", "points", good=False),
    repairs=Outcome("Repairs", "repairs", good=False),
    failed_repairs=Outcome("Repairs that fail", "repairs", good=False),
    karma=cost("Karma for binding and repairs", "karma"),
    force_left=FORCE_LEFT,
)
def campaign(dice: Dice, s: Campaign) -> Outcomes:
    """What does a tattoo cost its wearer over many game sessions?"""

    def switch_on(day: Any) -> None:
        level = s.activation(dice, s.bonus_dice, s.background, day.force)
        burned = (level >= level_of(s.checked_from)) & s.is_physical(day.force)
        day.boxes += s.boxes(level)
        day.wounds += burned
        day.force = s.after_wound(dice, day.force, burned)

    def session(life: Any) -> None:
        day = dice.loop(
            "Activation",
            switch_on,
            until=lambda day: day.force <= 0,
            most=s.activations,
            force=life.force_left,
            boxes=life.drain_boxes,
            wounds=life.wounds,
        )
        wounded = dice.count("Wound in a fight", 1, 100, at_most=s.wound_percent)
        left = s.after_wound(dice, day.force, wounded)
        life.activations += day.turns
        life.drain_boxes, life.wounds = day.boxes, day.wounds + wounded
        life.force_lost += life.force_left - left

        tried = (s.repair_after > 0) & (left < s.force)
        tried &= (s.force - left >= s.repair_after) | (left == 0)
        repaired = dice.branch(tried, lambda: s.casting(dice, s.caster_dice)[1] >= 1, False)
        life.failed_repairs += tried & ~repaired
        life.karma += dice.branch(
            repaired, lambda: dice.note("Karma for the repair", s.repair_karma(left))
        )
        life.repairs += repaired
        life.force_left = where(repaired, s.force, left)

    start: dict[str, Any] = dict.fromkeys(campaign.outcomes, 0)
    start |= {"karma": s.binding_karma(s.force), "force_left": s.force}
    life = dice.loop("Session", session, most=s.sessions, **start)
    return {name: getattr(life, name) for name in start}
