"""Steps a second with random actions: each game beside the last release, and a cart and pole beside EnvPool's."""

import itertools
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from benchmarks.growth import resident_bytes
from benchmarks.play import GAMES
from benchmarks.running import print_row, release_folder
from engine.gym import VectorGameEnv
from examples.cartpole.cartpole import Balance

SECONDS, ROUNDS = 1.0, 5  # the two sides of a row take turns, and each one's figure is its median
_WARM_UP = 50  # steps, which get a race past its countdown
_ACTIONS = 251  # that are drawn beforehand, and used in turn
_PICTURES: dict[str, dict[str, Any]] = {
    "rally, with pixels": {},
    "the same, with `hud=False`": {"hud": False},
    "the same, with `sketch=False`": {"sketch": False},
}
_TIMING = f"""
import sys, time
step()
print("ready", flush=True)
for _ in sys.stdin:
    steps, started = 0, time.perf_counter()
    while time.perf_counter() - started < {SECONDS}:
        steps += step()
    print(steps / (time.perf_counter() - started), flush=True)
"""
_ONE_WORLD = """
import gymnasium, itertools
env = gymnasium.make("games.envs:Centari/{game}-v0", observation="{observation}")
env.reset(seed=1)
actions = itertools.cycle([env.action_space.sample() for _ in range({actions})])
def step():
    if any(env.step(next(actions))[2:4]):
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


Timer = Callable[[], float]  # gives the steps a second of one round


@contextmanager
def _elsewhere(program: str, python: str = sys.executable, folder: Path | None = None) -> Iterator[Timer]:
    """Its rounds give NaN if a package is missing."""
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([python, "-c", program + _TIMING], cwd=folder, text=True, **pipes) as process:
        assert process.stdin and process.stdout and process.stderr
        asking, answers = process.stdin, process.stdout

        def timed() -> float:
            print(file=asking, flush=True)
            return float(answers.readline())

        if "ready\n" in answers:
            yield timed
        elif "ModuleNotFoundError" in (error := process.stderr.read()):
            yield lambda: np.nan
        else:
            raise RuntimeError(error)


@contextmanager
def _here(envs: Any) -> Iterator[Timer]:
    envs.reset(seed=1)
    envs.action_space.seed(0)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(_ACTIONS)])

    def timed() -> float:
        steps, started = 0, time.perf_counter()
        while time.perf_counter() - started < SECONDS:
            steps += len(envs.step(next(actions))[1])
        return steps / (time.perf_counter() - started)

    for _ in range(_WARM_UP):
        envs.step(next(actions))
    yield timed
    envs.close()


def _released(game: str, observation: str = "numbers") -> AbstractContextManager[Timer]:
    return _elsewhere(
        _ONE_WORLD.format(warm_up=_WARM_UP, actions=_ACTIONS, game=game, observation=observation),
        folder=release_folder(),
    )


def _game(game: str, worlds: int, workers: int = 1, **settings: Any) -> Any:
    return gymnasium.make_vec(f"games.envs:Centari/{game}-v0", worlds, workers=workers, **settings)


def _compare(label: str, envs: Any, other: str, timing: AbstractContextManager[Timer]) -> None:
    with _here(envs) as own_round, timing as other_round:
        ours, theirs = np.median([(own_round(), other_round()) for _ in range(ROUNDS)], axis=0)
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
    with _here(envs) as timed:
        steps = timed() / resets
    print(f"Each of {worlds} Rally worlds takes {megabytes:.1f} MB, and a reset takes {steps:.1f} steps' time.\n")


def report(peer_python: str) -> None:
    _memory_and_resets(64)
    print_row("Work", "Steps a second", "Beside", "Its steps", "Ratio", header=True)
    for game in GAMES:
        for worlds in (16, 256) if game == "rally" else (16,):
            _compare(f"{game}, {worlds} worlds", _game(game, worlds), "0.2", _released(game))
    _compare("rally, 256 worlds, two workers", _game("rally", 256, 2), "one", _here(_game("rally", 256)))
    for label, settings in _PICTURES.items():
        envs = _game("rally", 16, observation="pixels", **settings)
        _compare(label, envs, "0.2", _released("rally", "pixels"))
    racing = _elsewhere(_ENVPOOL.format(name="CarRacing-v2", count=16), peer_python)
    _compare("rally, with pixels", _game("rally", 16, observation="pixels"), "EnvPool's CarRacing", racing)
    balancing = _elsewhere(_ENVPOOL.format(name="CartPole-v1", count=256), peer_python)
    carts = VectorGameEnv(Balance, 256, workers=1, frame_skip=1)
    _compare("the cart and pole, 256 worlds", carts, "EnvPool's CartPole", balancing)
