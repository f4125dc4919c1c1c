"""The flight controls of the player's ship, and the choice of target for his sights."""

import math

import numpy as np

from engine import Actions, System, Transform, math3d
from engine.kits.combat import Health, Target, Team, Weapon
from engine.kits.flight import Flight, FlightPilotPlugin, FlightPlugin
from engine.scene import AudioSource, Cue
from games.squad.fleet import Command, commands, player_of

_MOUSE_DEAD, _MOUSE_FULL = 0.04, 0.55  # in half heights of the window


def _steer(pointer: float) -> float:
    return math.copysign(max(abs(pointer) - _MOUSE_DEAD, 0.0), pointer) / _MOUSE_FULL


class HelmSystem(System, phase="drive", after=FlightPilotPlugin, before=FlightPlugin):
    """It overrules the gunner of the player's ship."""

    def process(self, dt: float) -> None:
        world = self.world
        for command in commands(world):
            if command.mode != "tactical" and world.alive(ship := player_of(world, command.side)):
                actions = world.resource(Actions).player(command.number) if command.mode == "flight" else Actions()
                self._fly(ship, command, actions)
                if world.tick % 12 == 0:
                    self._pick_target(ship, command.side)

    def _fly(self, ship: int, command: Command, actions: Actions) -> None:
        flight, axis = self.world.get(ship, Flight), actions.axis
        if actions.pressed("assist") or actions.pressed("mouse"):
            command.assist ^= actions.pressed("assist")
            command.mouse ^= actions.pressed("mouse")
            self.world.emit(Cue("switch", player=command.number))
        pitch, yaw = axis("pitch_down", "pitch_up"), axis("yaw_right", "yaw_left")
        if command.mouse:
            pitch += _steer(axis("point_down", "point_up"))
            yaw += _steer(axis("point_right", "point_left"))
        push = axis("port", "starboard"), axis("down", "up"), axis("fore", "aft")
        flight.push = push
        flight.turn = min(max(pitch, -1), 1), min(max(yaw, -1), 1), axis("roll_right", "roll_left")
        flight.stop, flight.assist = actions.held("stop") or (flight.stop and not any(push)), command.assist
        self.world.get(ship, Weapon).trigger = actions.held("fire")
        hum = self.world.get(ship, AudioSource)
        hum.pitch += (0.85 + 0.6 * max(map(abs, push)) - hum.pitch) * 0.1

    def _pick_target(self, ship: int, side: int) -> None:
        """The sights are laid for whichever enemy is soonest shot: near, and near the nose."""
        world = self.world
        pose = self.world.get(ship, Transform)
        rows = self.world.rows(Team, Health)
        if len(rows := rows[world.columns(Team).side[rows] != side]):
            offsets, target = world.columns(Transform).position.take(rows, 0) - pose.position, world.get(ship, Target)
            off_nose = 1 - math3d.dot(math3d.normalize(offsets), math3d.forward(pose.rotation))
            effort = (math3d.length(offsets) + 150) * (0.3 + np.sqrt(np.abs(off_nose)))
            target.entity = world.ids.item(rows[np.argmin(effort * np.where(world.ids[rows] == target.entity, 0.8, 1))])
