"""Pads that send a traveller to another pad."""

from dataclasses import dataclass

from engine import Entity, Transform, Vec3, World, math3d, system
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


@system(phase="collision", after=SolidPlugin, before=ProjectilePlugin)
def teleport(traveller: Traveller, pose: Transform, entity: Entity, world: World) -> None:
    under = []
    for pad, (teleporter, place) in world.query(Teleporter, Transform):
        if math3d.length(place.position - pose.position) <= teleporter.radius:
            under.append(pad)
    if not under:
        traveller.arrived_at = NOBODY
        return
    others = [pad for pad, _ in world.query(Teleporter, Transform) if pad not in under]
    if others and traveller.arrived_at not in under:
        origin = pose.position.copy()
        traveller.arrived_at = world.rng.choice(others)
        pose.position += world.get(traveller.arrived_at, Transform).position - world.get(under[0], Transform).position
        world.emit(Jumped(entity))
        world.emit(Teleported(entity, origin, pose.position.copy()))
