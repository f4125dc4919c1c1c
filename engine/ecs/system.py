"""The base class of the engine's systems."""

from typing import TYPE_CHECKING, Self

import esper

from engine.errors import EngineError

if TYPE_CHECKING:
    from engine.ecs.world import World


class System(esper.Processor):
    """An esper processor that knows its world. It keeps settings only: state belongs in the world."""

    world: "World"
    late = False
    """Whether systems that are added afterwards still run before this one."""
    _every, _phase = 1, 0

    def paced(self, every: int, phase: int = 0) -> Self:
        """Run on one tick in `every` only, with a `dt` that much longer. Unlike phases spread the load."""
        if every < 1:
            raise EngineError(f"a system cannot run every {every} ticks: give 1 or more")
        self._every, self._phase = every, phase % every
        return self

    def prepare(self) -> None:
        """Load or compile, ahead of play, whatever `process` may first need in the middle of it."""

    def process(self, dt: float) -> None:
        """Advance the world by `dt` seconds."""
        raise NotImplementedError
