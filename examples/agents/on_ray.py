"""Trains a linear Rally driver by random search, on all the machines of a Ray cluster. It needs `pip install ".[ray]"`.

python examples/agents/on_ray.py                   # on this machine alone
python examples/agents/on_ray.py --address auto    # on the cluster that `ray start` has joined it to
"""

import argparse
import os
from typing import Any

import numpy as np

from engine import math3d

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
import ray

from engine import Array
from engine.gym import Policy, VectorGameEnv

SENSES, CONTROLS = 23, 3
WORLDS = 16  # for each actor
NOISE = 0.5


class Drivers:
    """One of Ray's actors. It has one core, and so plays all its worlds in its own process."""

    def __init__(self, seconds: float) -> None:
        task = "games.rally.environment:TimeTrial"
        self.envs = VectorGameEnv(task, WORLDS, workers=1, continuous=True, seconds=seconds)

    def machine(self) -> str:
        return str(ray.util.get_node_ip_address())

    def drive(self, weights: Array) -> Array:
        """The metres that each of several drivers gains."""
        observations, _ = self.envs.reset(seed=0)
        metres, going = np.zeros(WORLDS), np.ones(WORLDS, bool)
        while going.any():
            actions = (weights[:, :, :-1] * observations[:, None]).sum(axis=2) + weights[:, :, -1]
            observations, rewards, terminated, truncated, _ = self.envs.step(actions)
            metres += 10 * rewards * going
            going &= ~(terminated | truncated)
        return metres


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a Rally driver on a Ray cluster.")
    parser.add_argument("--address", help="the cluster's; by default one is started here")
    parser.add_argument("--generations", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=20, help="of each episode")
    parser.add_argument("--into", default="linear.policy", help="the file for the best driver")
    flags = parser.parse_args()

    ray.init(flags.address, include_dashboard=False)
    remote: Any = ray.remote(num_cpus=1)(Drivers)
    actors = [remote.remote(flags.seconds) for _ in range(int(ray.cluster_resources()["CPU"]))]
    print("Driving on", *sorted(set(ray.get([actor.machine.remote() for actor in actors]))))

    rng, mean = np.random.default_rng(1), np.zeros((CONTROLS, SENSES + 1))
    mean[:, -1] = 0, 1, -1  # at first it only holds the accelerator down
    for generation in range(1, flags.generations + 1):
        trials = mean + math3d.normal(rng, 0, NOISE, (len(actors), WORLDS, *mean.shape))
        metres = np.concatenate(ray.get([actor.drive.remote(own) for actor, own in zip(actors, trials)]))
        ranked = np.concatenate(trials)[np.argsort(-metres, kind="stable")]
        mean = ranked[: len(ranked) // 4].mean(axis=0)
        print(f"generation {generation}: at best {metres.max():.0f} m, on average {metres.mean():.0f} m")
        Policy.of((ranked[0, :, :-1], ranked[0, :, -1])).save(flags.into, "rally")


if __name__ == "__main__":
    main()
