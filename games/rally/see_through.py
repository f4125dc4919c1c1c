"""A rival that comes close to a player's camera turns see-through, for that camera alone.

Each player's camera has a layer of its own. Each car has a see-through twin, which stands in for it on the layers of
the cameras that it is close to.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine import Camera, Model, System, Transform, World
from engine.kits.racing import CarCamera
from engine.scene import ChaseCamera, Parent, Sprite

COMMON, ONLOOKER = 1, 2  # the layer of all that is solid to everyone; and that of mirrors and replays
_EVERY = 3  # ticks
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


class SeeThroughSystem(System, phase="late"):
    """Swaps cars for their twins, and back."""

    def process(self, dt: float) -> None:
        world = self.world
        if world.tick % _EVERY:
            return
        eyes = [
            (pose.position.tolist(), _reach(rig), chase.target, camera.layers & ~COMMON)
            for _, (rig, chase, camera, pose) in world.query(CarCamera, ChaseCamera, Camera, Transform)
            if camera.layers > 0
        ]
        for _, (_, link, model, pose) in world.query(Twin, Parent, Model, Transform):
            x, y, z = pose.position.tolist()
            layers = 0
            nearest = 1.0
            for (a, b, c), reach, own, layer in eyes:
                share = math.sqrt((x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c)) / reach
                if share < 1 and link.entity != own:
                    layers, nearest = layers | layer, min(nearest, share)
            if layers:
                faint, plain = _OPACITIES
                model.tint[3] = faint + (plain - faint) * max(3 * nearest - 2, 0.0)
            if layers != model.layers:
                model.layers = layers
                self._hide(link.entity, layers)

    def _hide(self, car: int, layers: int) -> None:
        """Take a car's parts off those layers. With none, they go back on the common one."""
        world, parent = self.world, self.world.columns(Parent).entity
        children = world.rows(Parent)
        owners = [car, *world.ids[children[parent[children] == car]]]
        for visual in (Model, Sprite):
            rows = world.rows(visual, Parent, without=Twin)
            world.columns(visual).layers[rows[np.isin(parent[rows], owners)]] = ~(layers | COMMON) if layers else COMMON


def _reach(rig: CarCamera) -> float:
    return min(max(_CLOSE * math.sqrt(rig.distance * rig.distance + rig.height * rig.height), _CLOSEST), _FURTHEST)
