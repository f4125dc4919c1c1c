"""From an agent's numbers to the named actions of a game."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from engine.errors import EngineError
from engine.gym.task import Task
from engine.input import action_of_player
from engine.kernel import Array, kernel


class Control(NamedTuple):
    """An action is held if the number in this column of all players' has this sign."""

    name: str
    column: int
    sign: int
    is_button: bool


@kernel
def _strengths_of(actions: Array, highest: Array, continuous: bool) -> tuple[Array, int]:
    """With the number of the first action that is not in the space, or -1."""
    strengths = np.empty(actions.shape)
    for n in range(len(actions)):
        for part in range(len(highest)):
            value = actions[n, part]
            if not (np.isfinite(value) if continuous else value == np.floor(value) and 0 <= value <= highest[part]):
                return strengths, n
            strengths[n, part] = min(max(value, -1.0), 1.0) if continuous else value - (highest[part] - 1)
    return strengths, -1


class Controls:
    def __init__(self, task: Task, *, continuous: bool) -> None:
        self._continuous = bool(continuous)
        self._axes, self._buttons = len(task.axes), len(task.buttons)
        self._highest = np.array([2] * self._axes + [1] * self._buttons, np.int64)
        self.width = self._axes + self._buttons  # of one player's action
        self._task = task

    def space(self) -> spaces.Space[Any]:
        """A new one for one player: the task's axes, then its buttons."""
        if self._continuous:
            return spaces.Box(-1.0, 1.0, (self.width,), np.float32)
        return spaces.MultiDiscrete(self._highest + 1)

    def strengths(self, actions: Any, leading: tuple[int, ...] = ()) -> Array:
        """Checks one action, or an array of them, and gives each axis from -1 to 1."""
        values = np.asarray(actions, np.float64)
        if values.shape != (*leading, len(self._highest)):
            shape = f"; give an array of the shape {(*leading, len(self._highest))}" if leading else ""
            raise EngineError(f"the action {values.tolist()!s:.80} is not in {self.space()}{shape}")
        rows = np.ascontiguousarray(values).reshape(-1, self.width or 1)
        strengths, wrong = _strengths_of(rows, self._highest, self._continuous)
        if wrong >= 0:
            raise EngineError(f"the action {rows[wrong].tolist()} is not in {self.space()}")
        return strengths.reshape(values.shape)

    def named(self, players: int) -> list[Control]:
        """Those of so many players, in the order of their names."""
        own = [Control(low, column, -1, False) for column, (low, _) in enumerate(self._task.axes)]
        own += [Control(high, column, 1, False) for column, (_, high) in enumerate(self._task.axes)]
        own += [Control(name, column, 1, True) for column, name in enumerate(self._task.buttons, self._axes)]
        return sorted(
            control._replace(name=action_of_player(seat + 1, control.name), column=seat * self.width + control.column)
            for seat in range(players)
            for control in own
        )
