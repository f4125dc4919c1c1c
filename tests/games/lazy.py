"""Plays a round with no window and no effects, as a lazy player or as the game's bot."""

import pytest

from engine.runner import Runner


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def begun(game, seed, **options):
    runner = Runner(game, seed=seed, options=options)
    runner.begin()
    return runner


def play(runner, seconds, player=None, until=lambda: False):
    """Play to the outcome, the condition or the end of the time. `player` gives actions; with none, the bot plays."""
    runner.autoplay, end = player is None, runner.world.time + seconds
    while runner.world.time < end and not (runner.outcome or until()):
        runner.step(player and player(runner.world))
    return runner.outcome


def holding(*actions):
    return lambda world: dict.fromkeys(actions, 1.0)
