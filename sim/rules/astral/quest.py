"""The astral quest: past the Dweller, round the ring of places, to the Citadel."""

from collections.abc import Mapping
from functools import cache, partial

import numpy as np

from oddsmith.sim.dice.rolling import Dice
from oddsmith.sim.graph.number import Number, Value, look_up, minimum, number
from oddsmith.sim.graph.primitives import Array
from oddsmith.sim.model.outcomes import Outcomes, chance, cost
from oddsmith.sim.model.ruleset import shipped_catalogue
from oddsmith.sim.model.scenario import scenario
from oddsmith.sim.model.settings import Choice, Column, Whole, assumption
from oddsmith.sim.rules.shadowrun import (
    LEVELS,
    TRACK,
    Botches,
    Wounds,
    level_of,
    pool,
    rising_rerolls,
)

CATALOGUE = shipped_catalogue(__package__, "places")
PLACES = CATALOGUE.records()
CITADEL = len(PLACES)
RING = CITADEL + 1
MOVES = range(2, 13)


def _moved(visited: int, place: int, steps: int) -> tuple[int, int]:
    """`visited` has a bit for each place. One seen before gives way to the nearest back up."""
    if (
        place == CITADEL
        or visited == 2**CITADEL - 1
        or (place := (place + steps) % RING) == CITADEL
    ):
        return visited, CITADEL
    while place == CITADEL or visited >> place & 1:
        place = (place - 1) % RING
    return visited | 1 << place, place


@cache
def _next_stop() -> Array:
    stops = (divmod(stop, RING) for stop in range(2**CITADEL * RING))
    return np.array([_moved(*stop, steps) for stop in stops for steps in MOVES]) @ [RING, 1]


def _move(dice: Dice, move: int, stop: Number) -> Number:
    steps = dice.roll(f"Move {move}", 2, 6)
    return look_up(_next_stop(), stop * len(MOVES) + (steps - MOVES.start))


def _route(dice: Dice) -> Number:
    """The places visited on the way to the Citadel, a bit for each."""
    first = dice.roll("First place", 1, 6) - 1
    stop = 2**first * RING + first
    for move in range(1, CITADEL):
        stop = dice.branch(stop % RING != CITADEL, partial(_move, dice, move, stop), stop)
    return stop // RING


class Quester(Wounds, Botches):
    quest_skill = pool("Quester's skill at each place", 8)
    quest_magic = pool("Quester's Magic", 8)
    quest_willpower = pool("Quester's Willpower", 6)
    astral_pool = pool("Quester's Astral Pool", 2, usual=(0, 6))
    place_damage = Column(CATALOGUE, "damage", Whole("Damage level", 0, 0, 4), only_filled=True)
    spirit_damage = assumption(Choice("Damage from the spirit on a quest", "M", LEVELS))
    karma_place = assumption(
        Choice(
            "Where karma won from the Dweller is spent",
            "fear",
            {place: row["name"] for place, row in PLACES.items()},
        )
    )
    dweller_successes = assumption(
        Whole("Dweller successes for a point of karma", 2, 1, 20, usual=(1, 4))
    )

    @property
    def quest_dice(self) -> Mapping[str, Value]:
        own = {
            "skill": self.quest_skill,
            "magic": self.quest_magic,
            "willpower": self.quest_willpower,
        }
        return own | {"pool": self.astral_pool}

    def quest(self, dice: Dice, rating: Number, quester: Mapping[str, Value]) -> Number:
        """Whether the quester reaches the Citadel."""
        passed = self.successes(dice, "The Dweller", quester["skill"], rating)
        rerolls = rising_rerolls(passed // self.dweller_successes)
        reached = dice.branch(
            passed >= 1, lambda: self._round_the_ring(dice, rating, quester, rerolls)
        )
        return dice.note("Reaches the Citadel", reached, yes_no=True)

    def _round_the_ring(
        self, dice: Dice, rating: Number, quester: Mapping[str, Value], rerolls: Number
    ) -> Number:
        # Wounds do not hamper resistance, so the order of the places makes no difference.
        visited, standing = _route(dice), number(True)
        wounds = {"stun": number(0), "physical": number(0)}
        for place, row in PLACES.items():
            here, visited, track = standing & visited % 2, visited // 2, row["track"]
            count = quester[row["dice"]] + quester["pool"]
            damage = self.place_damage.get(place, level_of(self.spirit_damage))
            again = rerolls if place == self.karma_place else 0
            resist = partial(self.resist, dice, row["name"], count, rating, damage, again)
            wounds[track] = minimum(wounds[track] + dice.branch(here, resist), TRACK)
            with dice.during("", when=here):
                standing &= dice.note(f"Boxes of {track} damage", wounds[track]) < TRACK
        return standing


def quest_hours(dice: Dice, rating: Number) -> Number:
    return dice.roll("Hours", rating, 6)


class Quest(Quester):
    rating = Whole("Quest rating", 6, 1, 50, usual=(2, 12))


@scenario(
    "astral.quest",
    succeeds=chance("Chance to reach the Citadel", good=True),
    hours=cost("Length of the quest", "hours"),
)
def quest(dice: Dice, s: Quest) -> Outcomes:
    """Does a quester reach the Citadel?"""
    return {"succeeds": s.quest(dice, s.rating, s.quest_dice), "hours": quest_hours(dice, s.rating)}
