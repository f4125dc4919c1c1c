"""A game for several players as a PettingZoo environment."""

from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from engine.ecs import TICK
from engine.errors import EngineError
from engine.gym.episodes import episodes_of
from engine.gym.task import Task
from engine.kernel import Array


class ParallelGameEnv(ParallelEnv):  # type: ignore[misc]
    """An agent for each player: "player_1", "player_2" and so on. It takes the keywords of `Episodes`."""

    def __init__(self, task: type[Task] | str, **settings: Any) -> None:
        self.episodes = episodes = episodes_of(task, settings)
        self.render_mode, rate = episodes.render_mode, round(1 / TICK) / episodes.frame_skip
        self.metadata = {"name": episodes.name, "render_modes": ["rgb_array"], "render_fps": rate}
        self._numbers = {f"player_{number}": number for number in range(1, episodes.players + 1)}
        self.possible_agents = list(self._numbers)
        self.action_spaces = {agent: episodes.action_space() for agent in self._numbers}
        self.observation_spaces = {agent: episodes.observation_space() for agent in self._numbers}
        self._seeds = np.random.default_rng()

    @property
    def agents(self) -> list[str]:
        """All play until the episode ends."""
        return list(self._numbers) if self.episodes.is_going else []

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict[str, Any], ...]:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self.episodes.begin(int(self._seeds.integers(1 << 62)) if seed is None else seed, options)
        return self._observations(), self._infos()

    def step(self, actions: dict[str, Array]) -> tuple[dict[str, Any], ...]:
        episodes, numbers = self.episodes, self._numbers
        if actions.keys() != numbers.keys():
            raise EngineError(f"give an action for each of {list(numbers)}, not for {list(actions)}")
        earned = episodes.step({numbers[agent]: action for agent, action in actions.items()})
        rewards = {agent: earned[number] for agent, number in numbers.items()}
        ends = dict.fromkeys(numbers, episodes.terminated), dict.fromkeys(numbers, episodes.truncated)
        return self._observations(), rewards, *ends, self._infos()

    def render(self) -> Array:
        return self.episodes.picture()

    def close(self) -> None:
        self.episodes.close()

    def _observations(self) -> dict[str, Array]:
        return {agent: self.episodes.last_observation(number) for agent, number in self._numbers.items()}

    def _infos(self) -> dict[str, Any]:
        return {agent: self.episodes.info() for agent in self._numbers}
