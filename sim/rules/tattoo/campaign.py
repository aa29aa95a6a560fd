"""A tattoo's life over a campaign."""

from oddsmith.sim.dice import Dice
from oddsmith.sim.number import maximum, number, where
from oddsmith.sim.rules.shadowrun import LEVELS, level_of
from oddsmith.sim.rules.tattoo.mending import Repairs
from oddsmith.sim.rules.tattoo.spell import Activation
from oddsmith.sim.rules.tattoo.threats import FORCE_LEFT, Scarring
from oddsmith.sim.scenario import Outcome, Outcomes, cost, scenario
from oddsmith.sim.settings import Choice, Whole, knob, pick


class Campaign(Activation, Scarring, Repairs):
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
    karma=cost("Karma for binding and repairs", "karma"),
    force_left=FORCE_LEFT,
)
def campaign(dice: Dice, s: Campaign) -> Outcomes:
    """What does a tattoo cost its wearer over many game sessions?"""
    force, karma = s.force, s.binding_karma(s.force)
    activations = boxes = wounds = lost = repairs = number(0)
    for session in range(1, s.sessions + 1):
        with dice.during(f"Session {session}"):
            left = force
            for _ in range(s.activations):
                with dice.during("", when=(works := left > 0)):
                    level = where(works, s.activation(dice, s.bonus_dice, s.background, left), 0)
                activations, boxes = activations + works, boxes + s.boxes(level)
                burned = (level >= level_of(s.checked_from)) & s.is_physical(left)
                wounds, left = wounds + burned, s.after_wound(dice, left, burned)

            wounded = dice.count("Wound in a fight", 1, 100, at_most=s.wound_percent)
            wounds, left = wounds + wounded, s.after_wound(dice, left, wounded)
            lost += maximum(force - left, 0)

            repaired = (s.repair_after > 0) & (left < s.force)
            repaired &= (s.force - left >= s.repair_after) | (left == 0)
            with dice.during("", when=repaired):
                karma += dice.note("Karma for the repair", where(repaired, s.repair_karma(left), 0))
            repairs, force = repairs + repaired, where(repaired, s.force, left)
    return {
        "activations": activations,
        "drain_boxes": boxes,
        "wounds": wounds,
        "force_lost": lost,
        "repairs": repairs,
        "karma": karma,
        "force_left": force,
    }
