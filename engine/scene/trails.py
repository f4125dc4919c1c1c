"""A ribbon of light along the way that an entity came."""

from dataclasses import dataclass

from engine.ecs import Color, Vec3


@dataclass
class Trail:
    """Drawn from `offset` in the entity's frame. It thins and fades with age, and stays visible from afar."""

    color: Color = (1.0, 1.0, 1.0, 1.0)
    width: float = 1.0  # metres
    seconds: float = 2.0  # at most 4
    glow: float = 0.0  # brightens its young end
    offset: Vec3 = (0.0, 0.0, 0.0)
