"""What a scenario rolls."""

from oddsmith.sim.errors import OddsmithError
from oddsmith.sim.evaluate.replay import Event
from oddsmith.sim.model.scenario import Scenario
from oddsmith.sim.rules.dice import Replay


def rolls_made(scenario: Scenario) -> list[Event]:
    dice = Replay(by_turn=False)
    dice.plays_best = False
    scenario.play(dice)
    # A loop's turn may be played more than once before it is recorded.
    return list({event.label: event for event in dice.story if event.rolled}.values())


def rolls_in_words(scenario: Scenario) -> list[str]:
    """What a scenario rolls, a line for each roll."""
    try:
        return [f"{event.label}: {event.rolled}" for event in rolls_made(scenario)]
    except OddsmithError as error:
        return [f"nothing, since it cannot be played. {error}"]
