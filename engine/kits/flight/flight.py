"""Newtonian flight: a ship thrusts and turns on three axes each, and keeps its velocity whichever way it faces."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from engine.ecs import Plugin, System, Vec3
from engine.kernel import Array, in_parallel, kernel
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import Transform


@dataclass
class Flight:
    """A Newtonian drive. A pilot sets `push`, `turn` and `stop`. Vectors are in the ship's frame: right, up, back."""

    thrust: Vec3 = (20.0, 20.0, 40.0)  # m/s² at most, along each axis
    turn_rate: Vec3 = (1.5, 1.5, 2.0)  # rad/s at most: pitch, yaw and roll
    turn_lag: float = 0.08  # seconds in which its spin gets 63% of the way to what is asked
    top_speed: float = math.inf  # thrust takes it no faster
    push: Vec3 = (0.0, 0.0, 0.0)  # -1 to 1 of the thrust; forward is -Z
    turn: Vec3 = (0.0, 0.0, 0.0)  # -1 to 1 of the rate: nose up, nose left, right wing up
    stop: bool = False  # the thrusters bring it to rest, whatever `push` says
    assist: bool = False  # on axes with no push, the thrusters cancel drift and hold `cruise`
    cruise: float = 0.0  # m/s along the nose


class FlightColumns(NamedTuple):
    """`Flight`'s columns, as a kernel can take them."""

    thrust: Array
    turn_rate: Array
    turn_lag: Array
    top_speed: Array
    push: Array
    turn: Array
    stop: Array
    assist: Array
    cruise: Array


@kernel(lean=True)
def _burn(push: float, most: float, drift: float, stop: bool, assist: bool) -> float:
    """The change of speed along one axis, where the thrusters can give `most`."""
    return min(max(-drift if stop or (assist and push == 0.0) else push * most, -most), most)


@kernel(threads=True)
def _fly(rows: Array, flight: FlightColumns, rotation: Array, velocity: Array, spin: Array, dt: float) -> None:
    for row in rows:
        facing, old = m.quat(rotation, row), m.vec(velocity, row)
        push, most = m.vec(flight.push, row), m.scale(m.vec(flight.thrust, row), dt)
        stop = flight.stop[row]
        assist = flight.assist[row]
        x, y, z = m.unrotate(facing, old)
        burn = (
            _burn(push[0], most[0], x, stop, assist),
            _burn(push[1], most[1], y, stop, assist),
            _burn(push[2], most[2], z if stop else z + flight.cruise[row], stop, assist),
        )
        m.put(velocity, row, m.limit(m.add(old, m.rotate(facing, burn)), max(flight.top_speed[row], m.length(old))))

        turn, rate = m.vec(flight.turn, row), m.vec(flight.turn_rate, row)
        asked = (
            min(max(turn[0], -1.0), 1.0) * rate[0],
            min(max(turn[1], -1.0), 1.0) * rate[1],
            min(max(turn[2], -1.0), 1.0) * rate[2],
        )
        gap = m.sub(m.rotate(facing, asked), m.vec(spin, row))
        m.put(spin, row, m.along(m.vec(spin, row), gap, 1.0 - m.exp(-dt / flight.turn_lag[row])))


class FlightSystem(System, phase="drive"):
    """Drives each `Flight`."""

    def process(self, dt: float) -> None:
        world, body = self.world, self.world.columns(Body)
        flight, rotation = FlightColumns(**vars(world.columns(Flight))), world.columns(Transform).rotation
        rows = world.rows(Flight, Body, Transform)
        in_parallel(lambda part: _fly(rows[part], flight, rotation, body.velocity, body.spin, dt), len(rows))


class FlightPlugin(Plugin):
    """Serves `Flight`."""

    serves = {Flight: FlightSystem}
