"""The base class of systems."""

from engine.ecs.schedule import Scheduled
from engine.ecs.world import World


class System(Scheduled):
    """An esper processor that knows its world. It keeps settings only: state belongs in the world.

    Its place in a tick is declared with its class, as in `class Gravity(System, phase="drive", after=Wind)`, where
    `before` and `after` take a system or a plugin, or a tuple of them. `serves=Health` says that it does the work
    of the system which that component would otherwise need. With `needs=Homing`, it is skipped, at no cost, while no
    entity has that component.
    """

    world: World

    def prepare(self) -> None:
        """Load or compile, ahead of play, whatever `process` may first need in the middle of it."""

    def process(self, dt: float) -> None:
        """Advance the world by `dt` seconds."""
        raise NotImplementedError
