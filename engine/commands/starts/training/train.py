"""Trains an agent to play the game, by the cross-entropy method. It needs `pip install "centari[gym]"`.

`Gather` is all that another library needs: `GameEnv(Gather)` is a Gymnasium environment.
"""

from typing import Any

import numpy as np
from game import Gem, Gems, Player

from engine import Array, World, math3d
from engine.gym import GameEnv, Task, nearest

TRIES, BEST = 16, 4  # in each generation, and how many of those the next is drawn round


class Gather(Task):
    game_type = Gems
    axes = [("left", "right"), ("up", "down")]  # actions in its controls.toml
    seconds = 6

    def observe(self, world: World, player: int) -> list[Any]:
        return [nearest(world, world.first(Player), world.entities(Gem), count=1, reach=20)]

    def score(self, world: World, player: int) -> float:
        return world.stats["gems"]


def play(env: GameEnv, weights: Array, seed: int) -> float:
    """The gems that a linear policy gathers."""
    observation, _ = env.reset(seed=seed)
    total, has_ended = 0.0, False
    while not has_ended:
        way = observation[[1, 3]]  # the x and z of the direction to the nearest gem
        observation, reward, terminated, truncated, _ = env.step(np.clip(math3d.dot(weights, way), -1, 1))
        total, has_ended = total + reward, terminated or truncated
    return total


def train(env: GameEnv, generations: int) -> Array:
    rng, mean, spread = np.random.default_rng(0), np.zeros((2, 2)), np.ones((2, 2))
    for generation in range(generations):
        tries = mean + spread * rng.uniform(-2, 2, (TRIES, 2, 2))
        scores = np.array([play(env, weights, seed=generation) for weights in tries])
        best = tries[np.argsort(scores, kind="stable")[-BEST:]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.1
        print(f"Generation {generation + 1}: {scores.mean():.1f} gems on average")
    return mean


if __name__ == "__main__":
    env = GameEnv(Gather, continuous=True)
    print(f"The agent gathers {play(env, train(env, generations=8), seed=100):.0f} gems in a new round.")
    env.episodes.save_replay("best.replay")
    print("Watch it with: python game.py --replay best.replay")
