"""The worlds that run behind the menus."""

from dataclasses import replace

import numpy as np

from engine import Body, Camera, Model, Transform, World, math3d
from engine.runner import default_plugins
from engine.scene import CameraRigPlugin, OrbitCamera, Trail
from games.squad.data import Data, Options
from games.squad.field import deploy
from games.squad.fleet import ALLIES, Command, Squad, give_order
from games.squad.helm import take_helm
from games.squad.mission_data import Wing
from games.squad.rules import relief_systems
from games.squad.vessels import training_guns
from games.squad.wiring import battle_systems

_PARADE_SPEED = 30.0


def battle(data: Data) -> World:
    """A battle that nobody flies in, seen from the side."""
    world = World(3, 1 << 12)
    deploy(world, data, Options(ships=135, minutes=0))
    view = OrbitCamera(distance=520, yaw=-0.75, pitch=-0.12, roll=0.1, turn_rate=0.02, centre=(90, 0, 90))
    world.add(world.resource(Command).camera, view)
    give_order(world, data, world.entities(Squad), "envelop")
    parts = [*battle_systems(data, 135), CameraRigPlugin(), *relief_systems(data), take_helm, training_guns]
    world.add_plugins(*parts, defaults=default_plugins())
    for _ in range(130):  # until the fleets are in view
        world.step()
    return world


def parade(data: Data, wings: list[Wing], sky: str, *, yaw: float = -0.65, pitch: float = 0.08) -> World:
    """The player's squads fly in Delta beside their carrier, under a mission's sky."""
    world, velocity = World(1, 1 << 9), (0, 0, -_PARADE_SPEED)
    world.set_resource(replace(data.skies[sky]))
    carrier = world.spawn(Transform(), Body(velocity), Model(data.vessels[data.battle.carrier].models[ALLIES]))
    for number, wing in enumerate(wings):
        kind = data.kinds[wing.kind]
        head = np.array((150 - 60 * number, 30 * (number % 2) - 20, 230 - 25 * number + 60 * (number % 2)))
        places = np.vstack([(0, 0, 0), data.formations["delta"].places(np.arange(wing.ships - 1))]) * 12 + head
        ship = data.ships[kind.ships[ALLIES]]
        trail = Trail(ship.trail, width=1.2, seconds=3.0, glow=0.3, offset=(0, 0.1, 3.6))
        world.spawn_batch(len(places), Transform(places), Body(velocity), Model(ship.model, detail=80), trail)
    view = OrbitCamera(carrier, distance=400, yaw=yaw, pitch=pitch, centre=(20, 25, 60))
    world.spawn(Transform(rotation=math3d.euler(view.yaw)), Camera(fov=55, near=1.0, far=20_000), view)
    world.add_plugins(CameraRigPlugin(), defaults=default_plugins())
    world.step()
    return world
