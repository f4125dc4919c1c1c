"""Words about what has happened, kept in the world so that saves and replays have them: a log, and callouts."""

from dataclasses import dataclass, field

from engine.ecs import Color, Lifetime, Name, Vec3, World
from engine.physics import Body
from engine.scene import Transform

_KEPT = 40  # lines


@dataclass
class Journal:
    """A resource: the latest lines, each with its time and colour, oldest first."""

    lines: list[tuple[float, str, str]] = field(default_factory=list)

    @staticmethod
    def write(world: World, text: str, color: str = "white") -> None:
        """Add a line to the world's journal."""
        journal = world.find_resource(Journal) or world.set_resource(Journal())
        journal.lines = [*journal.lines[1 - _KEPT :], (world.time, text, color)]


@dataclass
class Callout:
    """A word or number for the HUD to show at the entity."""

    text: Name = ""
    color: Color = (1.0, 1.0, 1.0, 1.0)

    @staticmethod
    def spawn(world: World, text: str, color: Color, position: Vec3, velocity: Vec3, seconds: float = 0.9) -> int:
        """One that is thrown from a place, slows and expires. It needs `MovementPlugin` and `LifetimePlugin`."""
        return world.spawn(Transform(position), Body(velocity, drag=4.0), Callout(text, color), Lifetime(seconds))
