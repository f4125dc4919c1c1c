"""The player's four modes. Each has its own actions, and ignores the others'."""

import numpy as np

from engine import Actions, System, Transform, math3d
from engine.ecs import code, row_of
from engine.input import Players
from engine.kits.combat import Formation, Target, Team, Weapon
from engine.kits.flight import Flight, FlightPilotSystem, FlightSystem
from engine.scene import AudioSource, ChaseCamera, Cue, Environment, OrbitCamera
from games.squad.data import Data
from games.squad.fleet import Command, Squad, announce, commands, give_order, player_of

MODES = ("flight", "squad", "camera", "options")
_ZOOM = 12.0, 2500.0  # metres
_MOUSE_DEAD, _MOUSE_FULL = 0.04, 0.55  # in half heights of the window


class HelmSystem(System, phase="drive", after=FlightPilotSystem, before=FlightSystem):
    """It overrules the pilot and the gunner of the player's ship."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        for command in commands(self.world):
            self._obey(command, self.world.resource(Actions).player(command.number), dt)

    def _obey(self, command: Command, actions: Actions, dt: float) -> None:
        world = self.world
        command.hud ^= actions.pressed("hud")
        for mode in MODES:
            if actions.pressed(f"{mode}_mode") and mode != command.mode:
                self._enter(command, mode)
        if world.alive(ship := player_of(world, command.side)):
            self._fly(ship, command, actions if command.mode == "flight" else Actions())
            if world.tick % 12 == 0:
                self._pick_target(ship, command.side)
            if command.mode == "squad":
                self._give_orders(command, actions)
        if command.mode == "camera":
            self._move_camera(command.camera, actions, dt)
        elif command.mode == "options":
            self._switch_options(command, actions)

    def _enter(self, command: Command, mode: str) -> None:
        world, chase = self.world, self.world.get(command.camera, ChaseCamera)
        command.mode = mode
        world.emit(Cue("switch", player=command.number))
        if mode == "flight":
            world.remove(command.camera, OrbitCamera)
        elif mode == "camera" and not world.has(command.camera, OrbitCamera):
            world.add(command.camera, OrbitCamera(command.squad, math3d.length(chase.offset), relative=True))

    def _fly(self, ship: int, command: Command, actions: Actions) -> None:
        flight, axis = self.world.get(ship, Flight), actions.axis
        if actions.pressed("assist") or actions.pressed("mouse"):
            command.assist ^= actions.pressed("assist")
            command.mouse ^= actions.pressed("mouse")
            self.world.emit(Cue("switch", player=command.number))
        turn = np.array(
            [axis("pitch_down", "pitch_up"), axis("yaw_right", "yaw_left"), axis("roll_right", "roll_left")]
        )
        if command.mouse:
            pointer = np.array([axis("point_down", "point_up"), axis("point_right", "point_left")])
            turn[:2] += math3d.approach(pointer, 0.0, _MOUSE_DEAD) / _MOUSE_FULL
        flight.push, flight.turn = (
            (axis("port", "starboard"), axis("down", "up"), axis("fore", "aft")),
            turn.clip(-1, 1),
        )
        flight.stop, flight.assist = actions.held("stop") or (flight.stop and not flight.push.any()), command.assist
        self.world.get(ship, Weapon).trigger = actions.held("fire")
        hum, burn = self.world.get(ship, AudioSource), np.abs(flight.push).max()
        hum.pitch += (0.85 + 0.6 * burn - hum.pitch) * 0.1

    def _pick_target(self, ship: int, side: int) -> None:
        """The sights are laid for whichever enemy is soonest shot: near, and near the nose."""
        world, pose, rows = self.world, self.world.get(ship, Transform), self.world.rows(Team, Transform)
        if len(rows := rows[world.columns(Team).side[rows] != side]):
            offsets, target = world.columns(Transform).position.take(rows, 0) - pose.position, world.get(ship, Target)
            off_nose = 1 - math3d.dot(math3d.normalize(offsets), math3d.forward(pose.rotation))
            effort = (math3d.length(offsets) + 150) * (0.3 + np.sqrt(np.abs(off_nose)))
            target.entity = world.ids.item(rows[np.argmin(effort * np.where(world.ids[rows] == target.entity, 0.8, 1))])

    def _give_orders(self, command: Command, actions: Actions) -> None:
        world, squad, rows = self.world, self.world.columns(Squad), self.world.rows(Squad)
        squads = world.ids[rows[(squad.side[rows] == command.side) & world.alive(squad.leader[rows])]]
        for name, shape in self.data.formations.items():
            if actions.pressed(name):
                world.columns(Formation).shape[row_of(squads)] = code(name)
                announce(world, f"{shape.label} formation", command)
                world.emit(Cue("order", player=command.number))
        for name, order in self.data.orders.items():
            if actions.pressed(name):
                give_order(world, self.data, squads, name)
                announce(world, order.label, command)
                world.emit(Cue("order", player=command.number))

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
