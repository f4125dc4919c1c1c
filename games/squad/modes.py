"""The player's modes. Each has its own actions, and ignores the others'."""

import numpy as np

from engine import Actions, Outcome, System, math3d
from engine.ecs import TimeScale
from engine.input import Players
from engine.scene import ChaseCamera, Cue, Environment, OrbitCamera
from games.squad import tactical
from games.squad.data import Data
from games.squad.fleet import Command, announce, change_pilot, commands
from games.squad.orders import take_orders

MODES = ("flight", "squad", "camera", "options", "tactical")
_ZOOM = 12.0, 2500.0  # metres


class ModeSystem(System, phase="input"):
    """It runs in real time, however slow the battle is."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world = self.world
        for command in commands(world):
            self._obey(command, world.resource(Actions).player(command.number), dt)
        if (time := world.find_resource(TimeScale)) and time.scale != 1:
            command, lost = world.resource(Command), dt * (1 - time.scale)
            command.paused_for += lost
            if command.ends and not world.find_resource(Outcome):
                command.ends += lost

    def _obey(self, command: Command, actions: Actions, dt: float) -> None:
        if actions.now or actions.before:
            command.hud ^= actions.pressed("hud")
            for mode in MODES:
                if actions.pressed(f"{mode}_mode"):
                    self._enter(command, mode)
            take_orders(self.world, self.data, command, actions, dt)
        if command.mode == "camera":
            self._move_camera(command.camera, actions, dt)
        elif command.mode == "options":
            self._switch_options(command, actions)
        elif command.mode == "tactical":
            tactical.operate(self.world, self.data, command, actions, dt)

    def _enter(self, command: Command, mode: str) -> None:
        """Asking for the tactical view again leaves it. Asking for squad mode again opens it, as a gamepad must."""
        world = self.world
        chase = self.world.get(command.camera, ChaseCamera)
        old = command.mode
        if mode == old and not (mode := {"tactical": "flight", "squad": "tactical"}.get(mode, "")):
            return
        command.mode = mode
        world.emit(Cue("switch", player=command.number))
        if "tactical" in (old, mode):
            (tactical.enter if mode == "tactical" else tactical.leave)(world, command)
            change_pilot(world, self.data, command)
        if mode == "flight":
            world.remove(command.camera, OrbitCamera)
        elif mode == "camera" and not world.has(command.camera, OrbitCamera):
            world.add(command.camera, OrbitCamera(command.squad, math3d.length(chase.offset), relative=True))

    def _move_camera(self, camera: int, actions: Actions, dt: float) -> None:
        orbit, chase = self.world.get(camera, OrbitCamera), self.world.get(camera, ChaseCamera)
        orbit.pitch += actions.axis("look_down", "look_up") * 1.6 * dt
        orbit.yaw += actions.axis("look_right", "look_left") * 1.6 * dt
        orbit.roll += actions.axis("tilt_right", "tilt_left") * 1.6 * dt
        orbit.distance = np.clip(orbit.distance * math3d.exp(actions.axis("zoom_in", "zoom_out") * 1.5 * dt), *_ZOOM)
        chase.offset = math3d.normalize(chase.offset) * orbit.distance

    def _switch_options(self, command: Command, actions: Actions) -> None:
        air, chase = self.world.resource(Environment), self.world.get(command.camera, ChaseCamera)
        walls, ships, lag, lighting = pressed = [
            actions.pressed(name) for name in ("walls", "textures", "lag", "lighting")
        ]
        if Players.of(self.world) and (walls or ships or lighting):
            announce(self.world, "Both players share that picture, so it cannot be changed", command)
            return
        if walls:
            air.skybox = "" if air.skybox else self.data.battle.environment.skybox
        if lag:
            chase.lag = 0.0 if chase.lag else self.data.battle.camera_lag
        air.textures ^= ships
        air.lighting ^= lighting
        if any(pressed):
            self.world.emit(Cue("switch", player=command.number))
