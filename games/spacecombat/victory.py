"""When the day is won, the raiders that are left run and jump away, and the camera turns to the flagship's end."""

import numpy as np

from engine import Camera, Entity, Model, Transform, World, math3d, script
from engine.ai import Brain, Flee, Patrol, Pursue, Seek, Steering
from engine.collision import Collider, radius_of, sweep
from engine.ecs import uncompiled
from engine.kits.combat import Health, Weapon
from engine.kits.flight import Cruise, Lead
from engine.scene import ChaseCamera, Cue, Environment, OrbitCamera
from engine.scripts import wait
from games.spacecombat.data import GATE, HULLS, ROCKS, SCENERY, SHOTS, Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.spawning import Bounty, Player
from games.spacecombat.wrecks import Grave, wreck

_FIRST_JUMP, _LAST_JUMP = 1.4, 3.0  # seconds into a rout
_DISTANCE = 2.2  # of the camera from a wreck, in its radii


@uncompiled
def rout(world: World, data: Data) -> None:
    """No raider fires again. Those that can fly run and jump away, and the others are scuttled."""
    player = world.first(Player)
    world.remove(player, Collider)  # so that no stray shot spoils it
    world.get(player, Player).lull = 0.0
    raiders = [ship for ship in world.entities(Dogfighter, Bounty).tolist() if world.get(ship, Health).hull > 0]
    for entity, weapon in world.each(Weapon):
        if entity in raiders or weapon.owner in raiders:
            weapon.ammo = 0
    for ship in raiders:
        if world.has(ship, Cruise):
            _turn_tail(world, ship, player)
            world.start(jump_away, ship, world.rng.uniform(_FIRST_JUMP, _LAST_JUMP), owner=ship)
        else:
            wreck(world, data, ship)
            world.despawn(ship)
    if graves := world.entities(Grave, Model).tolist():  # those that have yet to break
        world.get(world.first(ChaseCamera), Camera).active = False
        watch_grave(world, graves[-1])


def _turn_tail(world: World, ship: int, player: int) -> None:
    world.remove(ship, Brain, Lead)
    world.get(ship, Patrol).weight = world.get(ship, Seek).weight = world.get(ship, Pursue).weight = 0.0
    flee = world.get(ship, Flee)
    flee.weight, flee.target = 1.0, player
    world.get(ship, Steering).top_speed = world.get(ship, Cruise).top_speed


@script
async def jump_away(world: World, ship: Entity, after: float) -> None:
    await wait(after)
    world.emit(Cue("warp", world.get(ship, Transform).position.copy(), scale=radius_of(world, ship) / 14))
    world.despawn(ship)


def is_watching_grave(world: World) -> bool:
    return not world.get(world.first(ChaseCamera), Camera).active


def watch_grave(world: World, grave: int) -> None:
    """Spawn a camera that circles a wreck, from the side that is best lit and has the fewest rocks in the way."""
    pose, distance = world.get(grave, Transform), world.get(grave, Grave).radius * _DISTANCE
    yaws = math3d.heading(pose.rotation) + np.radians([55, 75, 105, 125, -55, -75, -105, -125])
    views = [(float(yaw), pitch) for pitch in (-0.3, -0.6, 0.25) for yaw in yaws]
    keel = pose.position + np.outer(np.linspace(-0.4, 0.4, 7) * distance, math3d.forward(pose.rotation))

    def merit(view: tuple[float, float]) -> float:
        yaw, pitch = view
        ways = -math3d.forward(math3d.euler(yaw + np.linspace(0.0, 0.4, len(keel)), pitch))
        eyes = np.repeat(pose.position + ways * distance, len(keel), axis=0)
        hidden = sweep(world, eyes, np.tile(keel, (len(keel), 1)) - eyes, mask=ROCKS | GATE)
        lit = float(math3d.dot(ways[0], math3d.normalize(world.resource(Environment).sun)))
        return lit - len(hidden.time) / len(keel)

    yaw, pitch = max(views, key=merit)
    orbit = OrbitCamera(grave, distance, yaw, pitch, roll=0.12, turn_rate=0.035)
    world.spawn(Transform(), Camera(fov=48, near=5, far=9000, layers=SHOTS | SCENERY | HULLS), orbit)
