"""Branches and loops in a Python rule."""

import numpy as np
import pytest

import oddsmith
from oddsmith import Dice, OddsmithError, Outcome, Settings, Whole, chance, scenario, where
from oddsmith.sim.graph.program import Program


class Fighters(Settings):
    hp = Whole("Hit points", 30, 1, 300)


@scenario(
    "duel",
    won=chance("Chance to win"),
    rounds=Outcome("Rounds"),
    left=Outcome("Hit points left", given="won"),
    ending=Outcome("Ending", words=["win", "loss"]),
)
def duel(dice: Dice, s: Fighters):
    def exchange(fight):
        hits = dice.roll("Attack", 1, 20) >= 9
        fight.foe -= dice.branch(hits, lambda: dice.roll("Blow", 1, 8) + 3)
        answers = (fight.foe > 0) & (dice.roll("Answer", 1, 20) >= 11)
        fight.left -= dice.branch(answers, lambda: dice.roll("Wound", 2, 6) + 2)

    end = dice.loop(
        "Round", exchange, until=lambda x: (x.left <= 0) | (x.foe <= 0), left=s.hp, foe=s.hp
    )
    won = end.foe <= 0
    return {"won": won, "rounds": end.turns, "left": end.left, "ending": where(won, "win", "loss")}


def test_a_python_rule_has_the_same_blocks():
    found = oddsmith.run(duel, exact=True)
    means = [0.5592912160093662, 6.044813996920435, 12.578787439113711]
    assert list(found.summary()["mean"]) == pytest.approx([*means, means[0], 1 - means[0]])
    assert oddsmith.run(duel).mean("left") == pytest.approx(means[2], abs=0.05)
    assert oddsmith.explain(duel)["step"][0] == "Round 1: Attack"


def test_a_turn_is_traced_once_however_many_are_allowed():
    def size(most):
        dice, calls = Dice(), []

        def turn(state):
            calls.append(1)
            state.total += dice.roll("Step")

        program = Program.of({"total": dice.loop("Round", turn, most=most, total=0).total})
        return program.size, len(calls)

    assert size(20) == size(1000) == (4, 1)


def played(rule):
    @scenario("odd", value=Outcome("Value"))
    def odd(dice, s: Settings):
        return {"value": rule(dice)}

    return oddsmith.run(odd, exact=True).mean()


def test_a_value_cannot_slip_out_of_a_block():
    def rule(dice):
        seen = []
        dice.branch(dice.roll("Hit") > 3, lambda: seen.append(dice.roll("Harm")) or 1)
        return seen[0]

    with pytest.raises(OddsmithError, match="used outside it"):
        played(rule)


def test_a_misspelt_value_of_a_loop_is_refused():
    with pytest.raises(OddsmithError, match="Did you mean 'health'"):
        played(lambda dice: dice.loop("Round", lambda x: setattr(x, "helth", 1), most=2, health=3))


def test_totals_that_outgrow_64_bits_stay_exact():
    def rule(dice):
        def turn(state):
            state.total += 4 * 10**18 * dice.roll("Step", 1, 2)

        return dice.loop("Round", turn, most=4, total=np.int64(5)).total // 10**18

    assert played(rule) == pytest.approx(24)
