"""Ways of moving. A drive turns a pilot's commands into a Body's velocity; `Movement` does the moving."""

from engine.physics.body import Body, Movement
from engine.physics.cruise import Cruise, Cruising
from engine.physics.flight import Flight, Flying
from engine.physics.hover import Hover, Hovering

__all__ = [
    "Body", "Cruise", "Cruising", "Flight", "Flying", "Hover", "Hovering", "Movement",
]  # fmt: skip
