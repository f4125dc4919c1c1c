"""Trains a Rally driver with CMA-ES, on one core. It needs `pip install ".[training]"`.

python examples/agents/train_rally.py --seconds 150
python -m games.rally --replay driver.replay
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import cma
import gymnasium
import numpy as np

from engine import Array

SENSES = [0, 2, 4, 8, 9, 10, 11]  # of the observation: speed, yaw rate, place across the road, and its way ahead


def driver(weights: Array) -> Callable[[Array], Array]:
    """Steering is a weighted sum of what it sees. The pedal is another, of their sizes, since bends are alike."""

    def act(observation: Array) -> Array:
        seen, (steering, pedal) = observation[SENSES], weights.reshape(2, -1)
        return np.tanh(np.array([steering @ seen, 1 + pedal @ np.abs(seen), -1], np.float32))  # portable: ignore

    return act


def drive(env: Any, act: Callable[[Array], Array], seed: int) -> float:
    """The metres gained in one episode."""
    observation, _ = env.reset(seed=seed)
    metres = 0.0
    ended = False
    while not ended:
        observation, reward, terminated, truncated, _ = env.step(act(observation))
        metres, ended = metres + 10 * reward, terminated or truncated
    return metres


def make(seconds: float, track: str = "canada") -> Any:
    name = "games.envs:Centari/rally-v0"
    return gymnasium.make(name, continuous=True, frame_skip=6, seconds=seconds, options={"track": track})


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a Rally driver.")
    parser.add_argument("--seconds", type=float, default=150, help="how long to train")
    parser.add_argument("--replay", default="driver.replay", help="where to save the trained driver's run")
    flags = parser.parse_args()

    env, deadline = make(20), time.monotonic() + flags.seconds  # portable: ignore
    search = cma.CMAEvolutionStrategy(np.zeros(2 * len(SENSES)), 1.0, {"seed": 1, "verbose": -9})
    while not search.countiter or time.monotonic() < deadline:  # portable: ignore
        trials = search.ask()
        metres = [drive(env, driver(weights), search.countiter) for weights in trials]
        search.tell(trials, [-gained for gained in metres])
        print(f"generation {search.countiter}: at best {max(metres):.0f} m, on average {np.mean(metres):.0f} m")

    for track in ("england", "canada"):  # it has never seen the first
        env = make(40, track)
        env.action_space.seed(0)
        at_random = drive(env, lambda _, space=env.action_space: space.sample(), 1000)  # type: ignore[misc]
        trained = drive(env, driver(search.result.xbest), 1000)
        print(f"40 seconds in {track}: {trained:.0f} m trained, {at_random:.0f} m at random")
    env.unwrapped.episodes.save_replay(flags.replay)


if __name__ == "__main__":
    main()
