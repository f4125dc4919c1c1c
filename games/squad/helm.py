"""The flight controls of the player's ship, and the choice of target for his sights."""

import math

from engine import Actions, Entity, Transform, World, math3d, system
from engine.kits.combat import Health, Target, Team, Weapon
from engine.kits.flight import Flight, FlightPilotPlugin, FlightPlugin
from engine.scene import AudioSource, Cue
from games.squad.fleet import Command, Squad, commands

_MOUSE_GAIN = 0.9  # radians for each half height of the window that the mouse moves
_MOST_OWED = 0.6  # radians; the mouse gets no further ahead of the nose
_SETTLING = 0.1  # seconds in which the nose makes up 63% of what it owes, if it can turn so fast


@system(phase="drive", after=FlightPilotPlugin, before=FlightPlugin)
def take_helm(actions: Actions, world: World, dt: float) -> None:
    """It overrules the gunner of the player's ship."""
    for command in commands(world):
        ship = world.get(command.squad, Squad).leader
        if command.mode != "tactical" and world.alive(ship):
            own = actions.player(command.number) if command.mode == "flight" else Actions()
            _fly(world, ship, command, own, dt)


def _fly(world: World, ship: Entity, command: Command, actions: Actions, dt: float) -> None:
    if actions.pressed("assist") or actions.pressed("mouse"):
        command.assist ^= actions.pressed("assist")
        command.mouse ^= actions.pressed("mouse")
        world.emit(Cue("switch", player=command.number))
    pitch, yaw = actions.axis("pitch_down", "pitch_up"), actions.axis("yaw_right", "yaw_left")
    flight = world.get(ship, Flight)
    if command.mouse:
        up, left = actions.axis("steer_down", "steer_up"), actions.axis("steer_right", "steer_left")
        more_pitch, command.pitch_owed = _pay(command.pitch_owed + _MOUSE_GAIN * up, flight.turn_rate[0], dt)
        more_yaw, command.yaw_owed = _pay(command.yaw_owed + _MOUSE_GAIN * left, flight.turn_rate[1], dt)
        pitch += more_pitch
        yaw += more_yaw
    flight.push = actions.axis("port", "starboard"), actions.axis("down", "up"), actions.axis("fore", "aft")
    flight.turn = min(max(pitch, -1.0), 1.0), min(max(yaw, -1.0), 1.0), actions.axis("roll_right", "roll_left")
    flight.stop = actions.held("stop") or (flight.stop and not flight.push.any())
    flight.assist = command.assist
    world.get(ship, Weapon).trigger = actions.held("fire")
    hum = world.get(ship, AudioSource)
    hum.pitch += (0.85 + 0.6 * abs(flight.push).max() - hum.pitch) * 0.1


def _pay(owed: float, rate: float, dt: float) -> tuple[float, float]:
    """The share of its `rate` at which the ship should turn, and the angle that it then still owes the mouse."""
    owed = min(max(owed, -_MOST_OWED), _MOST_OWED)
    share = min(max(owed / (_SETTLING * rate), -1.0), 1.0)
    return share, owed - share * rate * dt


@system(phase="drive", after=FlightPilotPlugin)
def lay_sights(world: World) -> None:
    """A player's sights are laid for whichever enemy is soonest shot: near, and near the nose."""
    for command in commands(world):
        ship = world.get(command.squad, Squad).leader
        if command.mode != "tactical" and world.alive(ship):
            _pick_target(world, world.get(ship, Target), world.get(ship, Transform), command.side)


def _pick_target(world: World, target: Target, pose: Transform, side: int) -> None:
    best, least = target.entity, math.inf
    nose = math3d.forward(pose.rotation)
    for other, (team, _, place) in world.query(Team, Health, Transform):
        if team.side == side:
            continue
        offset = place.position - pose.position
        off_nose = 1 - math3d.dot(math3d.normalize(offset), nose)
        effort = (math3d.length(offset) + 150) * (0.3 + math.sqrt(abs(off_nose)))
        if other == target.entity:
            effort *= 0.8
        if effort < least:
            best, least = other, effort
    target.entity = best
