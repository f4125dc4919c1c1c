"""Pads that send a traveller to another pad."""

from dataclasses import dataclass

from engine import Entity, System, Transform, Vec3, math3d
from engine.collision import SolidPlugin
from engine.ecs import NOBODY, stored
from engine.kits.combat import ProjectilePlugin
from engine.scene import Jumped


@stored(formerly=["engine.gameplay.teleporters.Teleporter"])
@dataclass
class Teleporter:
    """Sends a `Traveller` within `radius` to another teleporter, drawn by chance."""

    radius: float = 5.0


@stored(formerly=["engine.gameplay.teleporters.Traveller"])
@dataclass
class Traveller:
    """Can use teleporters. It must leave the one at which it arrived before that one works for it."""

    arrived_at: Entity = NOBODY


@stored(formerly=["engine.gameplay.teleporters.Teleported"])
@dataclass
class Teleported:
    """Event: the entity went from one place to the other."""

    entity: Entity
    origin: Vec3
    destination: Vec3


class TeleporterSystem(System, phase="collision", after=SolidPlugin, before=ProjectilePlugin):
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
