"""A pilot for Newtonian flight, who thrusts toward the wanted velocity and points the nose somewhere else."""

import math
from dataclasses import dataclass

from engine.ai import Steering, SteeringPlugin
from engine.ecs import Plugin, System, Vec3
from engine.kernel import Array, in_parallel, kernel
from engine.kits.combat import Gunner, Target
from engine.kits.flight.flight import Flight, FlightColumns, FlightPlugin, FlightSystem
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import Transform


@dataclass
class FlightPilot:
    """Flies a Flight by its Steering, with the commands that a player has."""

    face: Vec3 = (0.0, 0.0, 0.0)  # where the nose should point; zero for along the wanted velocity
    up: Vec3 = (0.0, 0.0, 0.0)  # where the top should point; zero to lean into turns
    engage: float = 0.0  # with a Target this near, the nose follows the Gunner's aim instead
    tracked: Vec3 = (0.0, 0.0, 0.0)  # where it meant to point in the last tick


@kernel(lean=True)
def _shares(need: m.V, most: m.V) -> m.V:
    """`need` as shares of `most`, shrunk alike until all are within one, so that its direction holds."""
    x, y, z = need[0] / max(most[0], 1e-12), need[1] / max(most[1], 1e-12), need[2] / max(most[2], 1e-12)
    return m.scale((x, y, z), 1 / max(abs(x), abs(y), abs(z), 1.0))


@kernel(threads=True)
def _pilot(
    rows: Array, aiming: tuple[Array, ...], flight: FlightColumns, columns: tuple[Array, ...], dt: float
) -> None:
    face, up, tracked, aim, wanted, velocity, rotation = columns
    has_target, has_gunner, distance, engage = aiming
    for row in rows:
        facing, rate = m.quat(rotation, row), m.vec(flight.turn_rate, row)
        change = m.unrotate(facing, m.sub(m.vec(wanted, row), m.vec(velocity, row)))
        m.put(flight.push, row, _shares(change, m.scale(m.vec(flight.thrust, row), dt)))

        engaged = has_target[row] and has_gunner[row] and distance[row] < engage[row]
        goal = m.vec(aim, row) if engaged else m.vec(face, row)
        goal = m.unit(m.vec(wanted, row) if goal == m.ZERO else goal)
        sweep = m.scale(m.unrotate(facing, m.cross(m.vec(tracked, row), goal)), 1 / dt)
        if m.length(sweep) > m.length(rate):  # a new goal, not one that moves
            sweep = m.ZERO
        m.put(tracked, row, goal)
        x, y, z = m.unrotate(facing, goal)
        if x == 0.0 and y == 0.0 and z > 0.0:  # dead astern: go over the top
            y = 1e-9
        response = 4 * max(flight.turn_lag[row], dt)  # any quicker and it would overshoot
        aside = math.sqrt(x * x + y * y)
        gain = m.atan2(aside, -z) / max(aside, 1e-12) / response
        pitch, yaw, _ = _shares((y * gain + sweep[0], sweep[1] - x * gain, 0.0), rate)
        top = m.unrotate(facing, m.vec(up, row))
        roll = yaw / 2 if top == m.ZERO else m.atan2(-top[0], top[1]) / (response * max(rate[2], 1e-12))
        m.put(flight.turn, row, (pitch, yaw, min(max(roll, -1.0), 1.0)))


class FlightPilotSystem(System, phase="drive", before=FlightSystem):
    """Sets each piloted Flight's commands."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(FlightPilot, Flight, Steering, Body, Transform)
        pilot = world.columns(FlightPilot)
        aiming = world.present(Target), world.present(Gunner), world.columns(Target).distance, pilot.engage
        columns = (
            *(pilot.face, pilot.up, pilot.tracked, world.columns(Gunner).aim, world.columns(Steering).wanted),
            *(world.columns(Body).velocity, world.columns(Transform).rotation),
        )
        flight = FlightColumns(**vars(world.columns(Flight)))
        in_parallel(lambda part: _pilot(rows[part], aiming, flight, columns, dt), len(rows))


class FlightPilotPlugin(Plugin):
    """Serves `FlightPilot`."""

    requires = (FlightPlugin, SteeringPlugin)
    serves = {FlightPilot: FlightPilotSystem}
