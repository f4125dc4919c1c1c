"""The views from which a player can drive, and the mirror."""

import math
from dataclasses import dataclass, replace

from engine import Camera, Entity, Transform, World, math3d, system
from engine.content import render_texture
from engine.ecs import uncompiled
from engine.kits.racing import CarCamera
from engine.scene import ChaseCamera, Emitter, Parent
from games.rally.rules import Player, actions_of
from games.rally.see_through import COMMON, ONLOOKER

# For a whole window, and for half of one.
_RIGS = {
    "chase": (CarCamera(), CarCamera(fov=36.0, height=3.4, distance=10.5, aim=0.2)),
    "far": (CarCamera(height=8.0, distance=16.0, aim=0.0), CarCamera(fov=36.0, height=6.0, distance=18.0, aim=0.6)),
    "bonnet": (CarCamera(58.0, 1.42, -0.55, 0.75), CarCamera(40.0, 1.42, -0.55, 0.6)),
}
VIEWS = tuple(_RIGS)
BONNET, _BOOT = (0.0, 0.95, -1.2), (0.0, 0.6, 0.4)  # places on a car
MIRROR_SIZE = 336, 88  # pixels
_MIRROR_FOV, _MIRROR_FAR = 23.0, 110.0


@dataclass
class View:
    """Which view a camera has."""

    name: str = "chase"
    mirror: str = "bonnet"  # as in the options


def mirror_picture(seat: int) -> str:
    return f"rally mirror {seat}"


def make_mirror_pictures(seats: int) -> None:
    for seat in range(seats):
        render_texture(mirror_picture(seat), MIRROR_SIZE)


def mirror_of(world: World, car: int) -> int | None:
    """The camera that looks back from a car, while it has one."""
    return next((eye for eye, (_, link) in world.query(Camera, Parent) if link.entity == car), None)


def _fit_mirror(world: World, eye: int, car: int, wanted: bool) -> None:
    mirror, own = mirror_of(world, car), world.get(eye, Camera)
    if wanted and mirror is None:
        picture, far = mirror_picture(world.get(car, Player).seat), min(own.far, _MIRROR_FAR)
        lens = Camera(_MIRROR_FOV, 0.6, far, order=9, layers=COMMON | ONLOOKER, target=picture, player=own.player)
        world.spawn(Transform(), Parent(car, (0.0, 1.75, 1.6), math3d.euler(math.pi, -0.03)), lens)
    elif mirror is not None and not wanted:
        world.despawn(mirror)


@uncompiled
def set_view(world: World, eye: int, car: int, view: View, split: bool) -> None:
    name = view.name
    rig = replace(_RIGS[name][split])
    chase = ChaseCamera(car, lag=0.03) if name == "bonnet" else ChaseCamera(car, lag=0.2, upright=True)
    world.add(eye, view, rig, chase)
    world.get(eye, Camera).fov = rig.fov
    if world.has(car, Emitter):  # a damaged engine's smoke must not rise through the lens
        world.get(car, Emitter).offset = _BOOT if name == "bonnet" else BONNET
    _fit_mirror(world, eye, car, view.mirror in ("always", name))


@system(phase="input")
def change_views(chase: ChaseCamera, camera: Camera, view: View | None, eye: Entity, world: World) -> None:
    """Steps through the views at a player's key."""
    if actions_of(world, world.get(chase.target, Player)).pressed("camera"):
        now = view or View()  # release 0.1.0 saved no View
        name = VIEWS[(VIEWS.index(now.name) + 1) % len(VIEWS)]
        set_view(world, eye, chase.target, View(name, now.mirror), split=bool(camera.viewport[3] < 1))
