"""The player's controls: for the ship, and for the debug camera's inset."""

from dataclasses import dataclass

import numpy as np

from engine import Actions, Array, Camera, Entity, Transform, World, math3d, system
from engine.ai import turn_toward
from engine.kits.combat import Arsenal, Health, Selection
from engine.kits.flight import Cruise
from engine.physics import SpringArm
from engine.scene import AudioSource, ChaseCamera, Cue, Jumped, OrbitCamera
from games.spacecombat.data import GATE, HULLS, OWN_HULL, ROCKS, SCENERY, SHOTS, WIRES, Mission
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.spawning import Bounty, Player

MOUSE_DEAD, MOUSE_FULL = 0.02, 0.45  # the stick's distances from the centre at which a turn begins and is hardest
_CENTRING = 0.12


@dataclass
class Inset:
    """The debug camera."""

    meshes: bool = False


def chase_camera(ship: int) -> ChaseCamera:
    return ChaseCamera(ship, (0, 12, 33), (0, -24, -300), lag=0.17)


def spawn_cameras(world: World, ship: int) -> None:
    arm = SpringArm(ship, radius=3.0, mask=ROCKS | GATE)
    world.spawn(Transform(), Camera(56, 2, 9000, layers=SHOTS | SCENERY | HULLS), chase_camera(ship), arm)
    inset = Camera(45, 5, 9000, viewport=(0.02, 0.14, 0.36, 0.46), order=1, magnify=2, active=False)
    world.spawn(Transform(), inset, OrbitCamera(distance=800, pitch=-0.6), Inset())


def push_stick(stick: Array, actions: Actions, dt: float) -> Array:
    """Where the mouse leaves the stick. Near the centre it slides back, so that it is easy to fly straight."""
    moved = np.array([actions.axis("mouse_left", "mouse_right"), actions.axis("mouse_down", "mouse_up")])
    if math3d.length(stick) < _CENTRING:
        stick = stick * (1 - math3d.ease(0.5, dt))
    return math3d.clamp_length(stick + moved, MOUSE_FULL)


def straying(world: World, mission: Mission) -> bool:
    return bool(math3d.length(world.get(world.first(Player), Transform).position) > 1.2 * mission.reach)


@system(phase="input")
def take_helm(
    player: Player,
    drive: Cruise,
    pose: Transform,
    hum: AudioSource,
    actions: Actions,
    world: World,
    dt: float,
    mission: Mission,
) -> None:
    drive.turn = actions.axis("down", "up"), actions.axis("right", "left"), actions.axis("roll_right", "roll_left")
    if actions.pressed("mouse"):
        player.mouse = not player.mouse
        world.emit(Cue("switch"))
    if player.mouse and drive.turn[0] == 0 and drive.turn[1] == 0:
        player.stick = push_stick(player.stick, actions, dt)
        right, up = (player.stick - math3d.clamp_length(player.stick, MOUSE_DEAD)) / (MOUSE_FULL - MOUSE_DEAD)
        drive.turn[0], drive.turn[1] = up, -right
    else:
        player.stick = 0.0, 0.0
    drive.throttle = actions.axis("decelerate", "accelerate")
    drive.strafe = actions.axis("strafe_left", "strafe_right"), actions.axis("strafe_down", "strafe_up")
    if straying(world, mission):
        pose.rotation = turn_toward(pose.rotation, -pose.position, 1.2 * drive.turn_rate[0] * dt)
    pace = drive.speed / max(drive.top_speed, 1.0)
    hum.pitch = 0.7 + 0.7 * pace
    world.get(world.first(ChaseCamera), Camera).fov = 50 + 9 * pace


@system(phase="input", after=take_helm)
def work_weapons(
    _: Player, arsenal: Arsenal, selection: Selection, health: Health, actions: Actions, world: World
) -> None:
    selection.next, selection.nearest = actions.pressed("next_target"), actions.pressed("nearest_enemy")
    if selection.next or selection.nearest:
        world.emit(Cue("select"))
    for group in arsenal.groups:
        if actions.pressed(f"switch_{group}"):
            arsenal.switch(group)
            world.emit(Cue("switch"))
        arsenal.pull(world, group, actions.held(group) and health.hull > 0, selection.entity)


@system(phase="input", after=take_helm)
def work_inset(
    inset: Inset, camera: Camera, orbit: OrbitCamera, entity: Entity, actions: Actions, world: World, dt: float
) -> None:
    """Keeps the inset on the raiders' centre. It borrows the right stick from the helm."""
    switched = actions.pressed("debug_camera")
    if switched:
        camera.active = not camera.active
        world.emit(Jumped(entity))
    if not camera.active:
        return
    orbit.centre += (_raiders_centre(world) - orbit.centre) * (1.0 if switched else math3d.ease(0.25, dt))
    across, up = actions.axis("debug_left", "debug_right"), actions.axis("debug_down", "debug_up")
    if across or up:
        world.get(world.first(Player), Cruise).strafe = (0, 0)
    orbit.yaw, orbit.pitch = orbit.yaw + 1.5 * across * dt, np.clip(orbit.pitch - 1.5 * up * dt, -1.5, 1.5)
    orbit.distance = np.clip(orbit.distance * math3d.exp(1.5 * dt * actions.axis("zoom_in", "zoom_out")), 60, 3000)
    inset.meshes ^= actions.pressed("meshes")
    camera.layers = SHOTS | (WIRES if inset.meshes else HULLS | OWN_HULL)


def _raiders_centre(world: World) -> Array:
    """With none, it is the player's place."""
    total, count = np.zeros(3), 0
    for _, (pose, _, _) in world.query(Transform, Dogfighter, Bounty):
        total, count = total + pose.position, count + 1
    return total / count if count else world.get(world.first(Player), Transform).position


def is_for_the_inset(world: World, actions: Actions, action: str) -> bool:
    """Whether this action of the open inset is held. On a gamepad, each shares its button with another."""
    return actions.held(action) and world.get(world.first(Inset), Camera).active
