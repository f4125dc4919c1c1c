"""Lets a game's music follow the action without flitting between loops."""

import math
from collections.abc import Callable

from engine.ecs import World

_ASK_EVERY = 20  # ticks
_HOLD = 5.0  # the fewest seconds for which a loop plays


class MusicDirector:
    def __init__(self, music_for: Callable[[World], str]) -> None:
        self._music_for = music_for
        self._world: World | None = None
        self._changed_at = -math.inf

    def choose(self, playing: str, world: World) -> str:
        """Call it after each tick."""
        if world is not self._world:
            self._world, self._changed_at = world, -math.inf
        due = world.tick % _ASK_EVERY == 1 and abs(world.time - self._changed_at) >= _HOLD
        if due and (wanted := self._music_for(world)) not in ("", playing):
            self._changed_at = world.time
            return wanted
        return playing
