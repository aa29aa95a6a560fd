"""A tattoo's life over a campaign."""

from oddsmith.sim.dice import Dice
from oddsmith.sim.number import number, where
from oddsmith.sim.rules.tattoo.prices import Repairs
from oddsmith.sim.rules.tattoo.spell import Activation
from oddsmith.sim.rules.tattoo.threats import FORCE_LEFT, Scarring
from oddsmith.sim.scenario import Outcome, Outcomes, cost, scenario
from oddsmith.sim.settings import Whole, pick

SERIOUS = 3


class Campaign(Activation, Scarring, Repairs):
    sessions = Whole("Game sessions", 20, 0, 500, usual=(5, 25, 10))
    activations = Whole("Activations in a session", 1, 0, 10, usual=(0, 3))
    wound_percent = Whole(
        "Percent of sessions with a Serious wound", 25, 0, 100, usual=(0, 100, 25)
    )
    repair_after = pick(Whole("Force lost before a repair (0 for never)", 1, 0, 50, usual=(0, 3)))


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
            works, burned = force > 0, number(False)
            for _ in range(s.activations):
                with dice.during("", when=works):
                    level = where(works, s.activation(dice, s.bonus_dice, s.background, force), 0)
                activations, boxes = activations + works, boxes + s.boxes(level)
                burned |= (level >= SERIOUS) & s.is_physical(force)

            # A session's wounds, in combat or from physical drain, call for one check between them.
            wounded = dice.count("Serious wound", 1, 100, at_most=s.wound_percent) | burned
            wounds += wounded
            left = s.after_wound(dice, force, wounded)
            lost += left < force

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
