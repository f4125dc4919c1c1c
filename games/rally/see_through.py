"""A rival that comes close to a player's camera turns see-through, for that camera alone.

Each player's camera has a layer of its own. Each car has a see-through twin, which stands in for it on the layers of
the cameras that it is close to.
"""

import math
from dataclasses import dataclass

from engine import Camera, Entity, Model, Transform, World, math3d, system
from engine.ecs import With
from engine.kits.racing import CarCamera
from engine.scene import ChaseCamera, Parent, Sprite

COMMON, ONLOOKER = 1, 2  # the layer of all that is solid to everyone; and that of mirrors and replays
_CLOSE = 0.88  # of the way from a camera to its own car
_CLOSEST, _FURTHEST = 5.2, 10.0  # metres; the limits of what counts as close
_OPACITIES = 0.12, 0.5  # at the camera, and where it starts to be close


@dataclass
class Twin:
    """A see-through Model of its parent car."""


def layers_of(seat: int) -> int:
    """What a player's camera sees."""
    return COMMON | 4 << seat


def spawn_twin(world: World, car: int, mesh: str) -> None:
    world.spawn(Transform(), Parent(car), Model(mesh, "#ffffff80", shadow=False, layers=0), Twin())


@system(phase="late")
def swap_in_twins(_: With[Twin], link: Parent, model: Model, pose: Transform, world: World) -> None:
    layers, nearest = 0, 1.0
    for _eye, (rig, chase, camera, view) in world.query(CarCamera, ChaseCamera, Camera, Transform):
        share = math3d.length(pose.position - view.position) / _reach(rig)
        if share < 1 and camera.layers > 0 and chase.target != link.entity:
            layers |= camera.layers & ~COMMON
            nearest = min(nearest, share)
    if layers:
        faint, plain = _OPACITIES
        model.tint[3] = faint + (plain - faint) * max(3 * nearest - 2, 0.0)
    if layers != model.layers:
        model.layers = layers
        _show(world, link.entity, ~(layers | COMMON) if layers else COMMON)


def _show(world: World, car: Entity, layers: int) -> None:
    """Put a car's parts, and the parts of those, on these layers."""

    def is_on_the_car(link: Parent) -> bool:
        return link.entity == car or (world.has(link.entity, Parent) and world.get(link.entity, Parent).entity == car)

    for _, (model, link) in world.query(Model, Parent, without=Twin):
        if is_on_the_car(link):
            model.layers = layers
    for _, (sprite, link) in world.query(Sprite, Parent):
        if is_on_the_car(link):
            sprite.layers = layers


def _reach(rig: CarCamera) -> float:
    return min(max(_CLOSE * math.sqrt(rig.distance * rig.distance + rig.height * rig.height), _CLOSEST), _FURTHEST)
