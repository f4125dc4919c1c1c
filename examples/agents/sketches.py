"""Drive eight Rally worlds at random, and save what their agents see: colours, depths and entities, in three rows."""

import sys

import gymnasium
import numpy as np
from PIL import Image

WORLDS, STEPS = 8, 150
THROTTLE, FULL = 1, 2  # a part of an action, and its value


def main(path: str) -> None:
    envs = gymnasium.make_vec("games.envs:Centari/rally-v0", WORLDS, observation="pixels", depth=True, entities=True)
    seen, _ = envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(STEPS):
        actions = envs.action_space.sample()
        actions[:, THROTTLE], actions[:, THROTTLE + 1 :] = FULL, 0
        seen, *_ = envs.step(actions)
    envs.close()

    nearness = (255 / (1 + seen["depth"] / 20))[..., None].repeat(3, axis=-1)
    patches = seen["entities"][..., None] * (67, 151, 211) % 256  # a colour for each id
    rows = [np.hstack(list(pictures)) for pictures in (seen["pixels"], nearness, patches)]
    Image.fromarray(np.vstack(rows).astype(np.uint8)).save(path)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "sketches.png")
