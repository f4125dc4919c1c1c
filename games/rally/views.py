"""The views from which a player can drive."""

from dataclasses import dataclass, replace

from engine import Camera, System, World
from engine.kits.racing import CarCamera
from engine.scene import ChaseCamera
from games.rally.rules import Player, seats_of

# For a whole window, and for half of one.
_RIGS = {
    "chase": (CarCamera(), CarCamera(fov=36.0, height=3.4, distance=10.5, aim=0.2)),
    "far": (CarCamera(height=8.0, distance=16.0, aim=0.0), CarCamera(fov=36.0, height=6.0, distance=18.0, aim=0.6)),
    "bonnet": (CarCamera(58.0, 1.42, -0.55, 0.75), CarCamera(40.0, 1.42, -0.55, 0.6)),
}
VIEWS = tuple(_RIGS)


@dataclass
class View:
    """Which view a camera has."""

    name: str = "chase"


def set_view(world: World, eye: int, car: int, name: str, split: bool) -> None:
    rig = replace(_RIGS[name][split])
    chase = ChaseCamera(car, lag=0.03) if name == "bonnet" else ChaseCamera(car, lag=0.2, upright=True)
    world.add(eye, View(name), rig, chase)
    world.get(eye, Camera).fov = rig.fov


class ViewSystem(System, phase="input"):
    """Steps through the views at a player's key."""

    def process(self, dt: float) -> None:
        world = self.world
        for eye, (chase, camera) in world.query(ChaseCamera, Camera):
            if any(seat.pressed("camera") for seat in seats_of(world, world.get(chase.target, Player))):
                now = VIEWS.index(world.get(eye, View).name) if world.has(eye, View) else 0  # 0.1.0 saved no View
                set_view(world, eye, chase.target, VIEWS[(now + 1) % len(VIEWS)], split=camera.viewport[3] < 1)
