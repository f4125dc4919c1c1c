"""Steps in a second of processor time, for each game's environment and for Gymnasium's CarRacing."""

import time
from typing import Any

import gymnasium


def rate(name: str, steps: int, **settings: Any) -> int:
    env = gymnasium.make(name, **settings)
    env.reset(seed=1)
    env.action_space.seed(0)
    env.step(env.action_space.sample())
    started = time.process_time()
    for _ in range(steps):
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
    seconds = time.process_time() - started
    env.close()
    return round(steps / seconds)


def main() -> None:
    usual = [(game, 4, 500, 100) for game in ("rally", "krk", "spacecombat", "squad", "crawl")]
    for game, skip, steps, frames in [*usual, ("rally", 1, 1500, 250)]:
        name = f"games.envs:Centari/{game}-v0"
        numbers, pixels = rate(name, steps, frame_skip=skip), rate(name, frames, frame_skip=skip, observation="pixels")
        print(f"{game}, frame skip {skip}: {numbers} with numbers, {pixels} with pixels")
    try:
        print(f"CarRacing: {rate('CarRacing-v3', 300)} with pixels")
    except gymnasium.error.DependencyNotInstalled:
        print("CarRacing is left out: it needs the packages box2d and pygame-ce")


if __name__ == "__main__":
    main()
