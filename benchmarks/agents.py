"""Steps a second with random actions: each game beside the last release, and a cart and pole beside EnvPool's."""

import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from benchmarks.growth import resident_bytes
from benchmarks.play import GAMES
from benchmarks.running import print_row, release_folder
from engine.gym import VectorGameEnv
from examples.cartpole.cartpole import Balance

SECONDS = 3.0  # for each figure
_WARM_UP = 50  # steps, which get a race past its countdown
_TIMING = f"""
import time
step()
steps, started = 0, time.perf_counter()
while time.perf_counter() - started < {SECONDS}:
    steps += step()
print(steps / (time.perf_counter() - started))
"""
_ONE_WORLD = """
import gymnasium
env = gymnasium.make("games.envs:Centari/{game}-v0", observation="{observation}")
env.reset(seed=1)
def step():
    if any(env.step(env.action_space.sample())[2:4]):
        env.reset()
    return 1
for _ in range({warm_up}):
    step()
"""
_ENVPOOL = """
import envpool, numpy
envs = envpool.make_gymnasium("{name}", num_envs={count}, num_threads=1)
envs.reset()
actions = [numpy.array([envs.action_space.sample() for _ in range({count})]) for _ in range(16)]
def step():
    actions.append(actions.pop(0))
    return len(envs.step(actions[0])[1])
"""


def _elsewhere(program: str, python: str = sys.executable, folder: Path | None = None) -> float:
    """NaN if a package is missing."""
    ran = subprocess.run([python, "-c", program + _TIMING], cwd=folder, capture_output=True, text=True)
    if "ModuleNotFoundError" in ran.stderr:
        return np.nan
    ran.check_returncode()
    return float(ran.stdout.split()[-1])


def _rate(envs: Any) -> float:
    envs.reset(seed=1)
    envs.action_space.seed(0)
    for _ in range(_WARM_UP):
        envs.step(envs.action_space.sample())
    steps, started = 0, time.perf_counter()
    while time.perf_counter() - started < SECONDS:
        steps += len(envs.step(envs.action_space.sample())[1])
    rate = steps / (time.perf_counter() - started)
    envs.close()
    return rate


def _game(game: str, worlds: int, workers: int = 1, **settings: Any) -> Any:
    return gymnasium.make_vec(f"games.envs:Centari/{game}-v0", worlds, workers=workers, **settings)


def _compare(label: str, ours: float, other: str, theirs: float) -> None:
    figures = ("skipped", "") if np.isnan(theirs) else (f"{theirs:,.0f}", f"**{ours / theirs:.2g}**")
    print_row(label, f"{ours:,.0f}", other, *figures)


def _memory_and_resets(worlds: int) -> None:
    envs, before = _game("rally", worlds), resident_bytes()
    envs.reset(seed=1)
    for _ in range(_WARM_UP):
        envs.step(envs.action_space.sample())
    megabytes, started = (resident_bytes() - before) / worlds / 2**20, time.perf_counter()
    envs.reset(seed=2)
    resets = worlds / (time.perf_counter() - started)
    steps = _rate(envs) / resets
    print(f"Each of {worlds} Rally worlds takes {megabytes:.1f} MB, and a reset takes {steps:.1f} steps' time.\n")


def report(peer_python: str) -> None:
    _memory_and_resets(64)
    print_row("Work", "Steps a second", "Beside", "Its steps", "Ratio", header=True)
    for game in GAMES:
        released = _elsewhere(
            _ONE_WORLD.format(warm_up=_WARM_UP, game=game, observation="numbers"), folder=release_folder()
        )
        for worlds in (16, 256) if game == "rally" else (16,):
            _compare(f"{game}, {worlds} worlds", _rate(_game(game, worlds)), "0.2", released)
    _compare("rally, 64 worlds, two workers", _rate(_game("rally", 64, 2)), "one", _rate(_game("rally", 64)))
    pixels = _rate(_game("rally", 16, observation="pixels"))
    released = _elsewhere(
        _ONE_WORLD.format(warm_up=_WARM_UP, game="rally", observation="pixels"), folder=release_folder()
    )
    _compare("rally, with pixels", pixels, "0.2", released)
    racing = _elsewhere(_ENVPOOL.format(name="CarRacing-v2", count=16), peer_python)
    _compare("rally, with pixels", pixels, "EnvPool's CarRacing", racing)
    balancing = _elsewhere(_ENVPOOL.format(name="CartPole-v1", count=256), peer_python)
    ours = _rate(VectorGameEnv(Balance, 256, workers=1, frame_skip=1))
    _compare("the cart and pole, 256 worlds", ours, "EnvPool's CartPole", balancing)
