"""Pads that send a traveller to another pad."""

from dataclasses import dataclass

from engine import math3d
from engine.ecs import NOBODY, System, Vec3
from engine.scene import Jumped, Transform


@dataclass
class Teleporter:
    """Sends a `Traveller` within `radius` to another teleporter, drawn by chance."""

    radius: float = 5.0


@dataclass
class Traveller:
    """Can use teleporters. It must leave the one at which it arrived before that one works for it."""

    arrived_at: int = NOBODY


@dataclass
class Teleported:
    """Event: the entity went from one place to the other."""

    entity: int
    origin: Vec3
    destination: Vec3


class Teleporting(System):
    """Moves travellers between teleporters."""

    def process(self, dt: float) -> None:
        world, pads = self.world, self.world.rows(Teleporter, Transform)
        places, radii = world.columns(Transform).position[pads], world.columns(Teleporter).radius[pads]
        for entity, (traveller, pose) in world.query(Traveller, Transform):
            inside = math3d.length(places - pose.position) <= radii
            if not inside.any():
                traveller.arrived_at = NOBODY
            elif traveller.arrived_at not in world.ids[pads[inside]] and not inside.all():
                pad = world.rng.choice((~inside).nonzero()[0])
                origin = pose.position.copy()
                pose.position += places[pad] - places[inside.argmax()]
                traveller.arrived_at = world.ids[pads[pad]]
                world.emit(Jumped(entity))
                world.emit(Teleported(entity, origin, pose.position.copy()))
