"""Trains a Rally driver with Stable-Baselines3's PPO, until it laps. It needs `pip install ".[training]"`.

python examples/agents/train_rally.py
python -m games.rally --replay driver/lap.replay
python -m games.rally --play --rival driver/driver.policy
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecMonitor, VecNormalize

from engine import World
from engine.gym import GameEnv, Policy, VectorGameEnv
from engine.kits.racing import Footing, Racer
from games.rally.environment import TimeTrial

WORLDS = 32
STEPS_IN_A_ROUND = 16_384  # after which it reports, and tries a lap
NEAREST_CAR = slice(15, 23)  # of an observation


class Practice(TimeTrial):
    """A driver learns little in a field, so an episode ends there."""

    def over(self, world: World) -> bool:
        car = world.first(Racer)
        is_lost = abs(world.get(car, Footing).aside) > self.road.width or world.get(car, Racer).missed
        return super().over(world) or is_lost


class ForBaselines(VecEnv):  # type: ignore[misc]
    """Stable-Baselines3 has an interface of its own for vector environments."""

    def __init__(self, envs: VectorGameEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        return self.envs.reset(seed=self._seeds[0])[0]

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, infos = self.envs.step(self.actions)
        notes: list[dict[str, Any]] = [{} for _ in rewards]
        for n in np.flatnonzero(terminated | truncated):
            notes[n] = {"terminal_observation": infos["final_obs"][n], "TimeLimit.truncated": not terminated[n]}
        return observations, rewards, terminated | truncated, notes

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        return [getattr(self.envs, method_name)(*arguments, **keywords)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs


def policy_of(model: Any) -> Policy:
    """The trained network as plain numbers, which the game can run without PyTorch."""
    dense = [layer for layer in model.policy.mlp_extractor.policy_net if isinstance(layer, torch.nn.Linear)]
    layers = [
        (one.weight.detach().numpy().copy(), one.bias.detach().numpy()) for one in (*dense, model.policy.action_net)
    ]
    layers[0][0][:, NEAREST_CAR] = 0  # it has never seen another car, so these weights are still random
    return Policy.of(*layers)


def drive(env: GameEnv, policy: Policy) -> tuple[float, float | None]:
    """The metres gained in one episode, and the lap's time if it got round."""
    observation, _ = env.reset(seed=1)
    metres, ended = 0.0, False
    while not ended:
        observation, reward, terminated, truncated, _ = env.step(policy.act(observation))
        metres, ended = metres + 10 * reward, terminated or truncated
    (_, racer), *_ = env.episodes.world.each(Racer)
    return metres, racer.lap_times[0] if racer.finished else None


def plot(history: list[tuple[float, float, float]], path: Path) -> None:
    seconds, in_training, on_trial = np.transpose(history)
    figure = Figure(figsize=(7, 4), layout="tight")
    axes = figure.subplots()
    axes.plot(seconds, in_training, label="in training, on average")
    axes.plot(seconds, on_trial, label="with no noise")
    axes.set(xlabel="seconds of training", ylabel="metres in an episode")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a Rally driver.")
    parser.add_argument("--seconds", type=float, default=540, help="the longest to train")
    parser.add_argument("--laps", type=int, default=3, help="stop after so many trials that got round")
    parser.add_argument("--track", default="canada")
    parser.add_argument("--into", type=Path, default=Path("driver"), help="the folder for the results")
    flags = parser.parse_args()
    flags.into.mkdir(exist_ok=True)

    settings: dict[str, Any] = {"continuous": True, "options": {"track": flags.track}}
    envs = ForBaselines(VectorGameEnv(Practice, WORLDS, autoreset_mode="SameStep", **settings))
    trial = GameEnv(Practice, **settings)
    torch.set_num_threads(1)  # the network is too small to gain from more
    scaled = VecNormalize(VecMonitor(envs), norm_obs=False)
    model = PPO("MlpPolicy", scaled, n_steps=128, batch_size=512, learning_rate=1e-3, seed=1, device="cpu")

    started = time.monotonic()  # portable: ignore
    history: list[tuple[float, float, float]] = []
    best, laps = (-np.inf, 0.0), 0
    while laps < flags.laps and (not history or history[-1][0] < flags.seconds):
        model.learn(STEPS_IN_A_ROUND, reset_num_timesteps=False)
        policy = policy_of(model)
        metres, lap = drive(trial, policy)
        usual = 10 * float(np.mean([episode["r"] for episode in model.ep_info_buffer] or [0]))
        history.append((time.monotonic() - started, usual, metres))  # portable: ignore
        result = f"a lap in {lap:.1f} s" if lap else f"{metres:.0f} m"
        print(f"{history[-1][0]:4.0f} s, {model.num_timesteps:,} steps: {usual:.0f} m in training; on trial, {result}")
        laps += lap is not None
        if (merit := (np.inf, -lap) if lap else (metres, 0.0)) > best:
            best = merit
            policy.save(flags.into / "driver.policy", "rally")
            trial.episodes.save_replay(flags.into / "lap.replay")
    envs.close()
    plot(history, flags.into / "progress.png")
    print(f"The best driver, its run and a plot are in {flags.into}")


if __name__ == "__main__":
    main()
