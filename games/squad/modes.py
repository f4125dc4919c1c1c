"""The player's modes. Each has its own actions, and ignores the others'."""

import numpy as np

from engine import Actions, Outcome, World, math3d, system
from engine.ecs import Resource, TimeScale, uncompiled
from engine.input import Players
from engine.scene import ChaseCamera, Cue, Environment, OrbitCamera
from games.squad import tactical
from games.squad.data import Data
from games.squad.fleet import Command, announce, commands
from games.squad.launching import change_pilot
from games.squad.missions import Mission
from games.squad.orders import cycle_orders, take_orders

MODES = ("flight", "squad", "camera", "options", "tactical")
_ZOOM = 12.0, 2500.0  # metres


@system(phase="input")
def obey_players(actions: Actions, world: World, dt: float, data: Data) -> None:
    """It runs in real time, however slow the battle is."""
    for command in commands(world):
        _obey(world, data, command, actions.player(command.number), dt)


@system(phase="input", after=obey_players)
def stretch_clock(command: Resource[Command], world: World, dt: float) -> None:
    """The clock slows with the battle."""
    time = world.find_resource(TimeScale)
    if time and time.scale != 1:
        lost = dt * (1 - time.scale)
        command.paused_for += lost
        if command.ends and not world.find_resource(Outcome):
            command.ends += lost


def _obey(world: World, data: Data, command: Command, actions: Actions, dt: float) -> None:
    if _is_anything_pressed(actions):
        command.hud ^= actions.pressed("hud")
        command.details ^= actions.pressed("details")
        for mode in MODES:
            if actions.pressed(f"{mode}_mode"):
                _enter(world, data, command, mode)
        take_orders(world, data, command, actions)
    if command.mode in ("flight", "tactical"):
        cycle_orders(world, data, command, actions, dt)
    if command.mode == "camera":
        _move_camera(world, command.camera, actions, dt)
    elif command.mode == "options":
        _switch_options(world, data, command, actions)
    elif command.mode == "tactical":
        tactical.operate(world, data, command, actions, dt)


def _is_anything_pressed(actions: Actions) -> bool:
    return any(actions.now[name] != actions.before.get(name, 0.0) and actions.pressed(name) for name in actions.now)


@uncompiled
def _enter(world: World, data: Data, command: Command, mode: str) -> None:
    """Asking for the tactical view again leaves it. Asking for squad mode again opens it, as a gamepad must."""
    chase = world.get(command.camera, ChaseCamera)
    old = command.mode
    if mode == old and not (mode := {"tactical": "flight", "squad": "tactical"}.get(mode, "")):
        return
    command.mode = mode
    world.emit(Cue("switch", player=command.number))
    if mode == "tactical":
        tactical.enter(world, command)
        change_pilot(world, data, command)
    elif old == "tactical":
        tactical.leave(world, command)
        change_pilot(world, data, command)
    if mode == "flight":
        world.remove(command.camera, OrbitCamera)
    elif mode == "camera" and not world.has(command.camera, OrbitCamera):
        world.add(command.camera, OrbitCamera(command.squad, math3d.length(chase.offset), relative=True))


def _move_camera(world: World, camera: int, actions: Actions, dt: float) -> None:
    orbit, chase = world.get(camera, OrbitCamera), world.get(camera, ChaseCamera)
    orbit.pitch += actions.axis("look_down", "look_up") * 1.6 * dt
    orbit.yaw += actions.axis("look_right", "look_left") * 1.6 * dt
    orbit.roll += actions.axis("tilt_right", "tilt_left") * 1.6 * dt
    orbit.distance = np.clip(orbit.distance * math3d.exp(actions.axis("zoom_in", "zoom_out") * 1.5 * dt), *_ZOOM)
    chase.offset = math3d.normalize(chase.offset) * orbit.distance


def _switch_options(world: World, data: Data, command: Command, actions: Actions) -> None:
    air, chase = world.resource(Environment), world.get(command.camera, ChaseCamera)
    walls, ships, lag, lighting = pressed = [actions.pressed(name) for name in ("walls", "textures", "lag", "lighting")]
    if Players.of(world) and (walls or ships or lighting):
        announce(world, "Both players share that picture, so it cannot be changed", command)
        return
    if walls:
        mission = world.find_resource(Mission)
        sky = data.missions[mission.name].sky if mission else data.battle.sky
        air.skybox = "" if air.skybox else data.skies[sky].skybox
    if lag:
        chase.lag = 0.0 if chase.lag else data.battle.camera_lag
    air.textures ^= ships
    air.lighting ^= lighting
    if any(pressed):
        world.emit(Cue("switch", player=command.number))
