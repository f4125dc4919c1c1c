"""From an agent's numbers to the named actions of a game."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from engine.errors import EngineError
from engine.gym.task import Task
from engine.input import action_of_player
from engine.kernel import Array


class Controls:
    def __init__(self, task: Task, *, continuous: bool) -> None:
        self._continuous = continuous
        self._axes, self._buttons = len(task.axes), len(task.buttons)
        self._highest = np.array([2] * self._axes + [1] * self._buttons)
        self._names = [
            (
                [(action_of_player(player, low), action_of_player(player, high)) for low, high in task.axes],
                [action_of_player(player, button) for button in task.buttons],
            )
            for player in range(1, task.players + 1)
        ]

    def space(self) -> spaces.Space[Any]:
        """A new one for one player: the task's axes, then its buttons."""
        if self._continuous:
            return spaces.Box(-1.0, 1.0, (self._axes + self._buttons,), np.float32)
        return spaces.MultiDiscrete(self._highest + 1)

    def strengths(self, actions: Any, leading: tuple[int, ...] = ()) -> Array:
        """Checks one action, or an array of them, and gives each axis from -1 to 1."""
        values = np.asarray(actions, np.float64)
        if values.shape != (*leading, len(self._highest)):
            shape = f"; give an array of the shape {(*leading, len(self._highest))}" if leading else ""
            raise EngineError(f"the action {values.tolist()!s:.80} is not in {self.space()}{shape}")
        fits = np.isfinite(values) if self._continuous else (values == values.round().clip(0, self._highest))
        if not fits.all():
            wrong = values.reshape(-1, values.shape[-1])[fits.argmin() // values.shape[-1]]
            raise EngineError(f"the action {wrong.tolist()} is not in {self.space()}")
        return values.clip(-1, 1) if self._continuous else values - (self._highest - 1)

    def named(self, player: int, strengths: Sequence[float], held: dict[str, float]) -> None:
        """Add one player's to those that are `held`."""
        axes, buttons = self._names[player - 1]
        for (low, high), value in zip(axes, strengths):
            if value:
                held[high if value > 0 else low] = abs(value)
        for button, value in zip(buttons, strengths[self._axes :]):
            if value > 0:
                held[button] = 1.0
