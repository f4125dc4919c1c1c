"""A game as a Gymnasium environment."""

from typing import Any

import gymnasium

from engine.ecs import TICK
from engine.gym.episodes import episodes_of
from engine.gym.task import Task
from engine.kernel import Array


class GameEnv(gymnasium.Env[Array, Array]):
    """An agent as the first player. It takes the keywords of `Episodes`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 15}

    def __init__(self, task: type[Task] | str, **settings: Any) -> None:
        self.episodes = episodes_of(task, settings)
        self.action_space, self.observation_space = self.episodes.action_space(), self.episodes.observation_space()
        self.render_mode = self.episodes.render_mode
        self.metadata = self.metadata | {"render_fps": round(1 / TICK) / self.episodes.frame_skip}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.episodes.begin(int(self.np_random.integers(1 << 62)) if seed is None else seed, options)
        return self.episodes.last_observation(1), self.episodes.info()

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        episodes = self.episodes
        reward = episodes.step({1: action})[1]
        return episodes.last_observation(1), reward, episodes.terminated, episodes.truncated, episodes.info()

    def render(self) -> Any:
        return self.episodes.picture()

    def close(self) -> None:
        self.episodes.close()


def register(name: str, task: type[Task] | str, **settings: Any) -> None:
    """Make a task known to `gymnasium.make` and `make_vec`. As "module:Class", it is imported only when made."""
    kwargs = {"task": task, **settings}
    gymnasium.register(name, "engine.gym:GameEnv", vector_entry_point="engine.gym:VectorGameEnv", kwargs=kwargs)
