"""The base class of the engine's systems."""

from typing import TYPE_CHECKING

import esper

if TYPE_CHECKING:
    from engine.ecs.world import World


class System(esper.Processor):
    """An esper processor that knows its world. It keeps settings only: state belongs in the world."""

    world: "World"
    late = False
    """Whether systems that are added afterwards still run before this one."""

    def prepare(self) -> None:
        """Load or compile, ahead of play, whatever `process` may first need in the middle of it."""

    def process(self, dt: float) -> None:
        """Advance the world by `dt` seconds."""
        raise NotImplementedError
