"""Places round a leader, given as data, for followers to match."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.ai import Match, StateMachine, SteeringPlugin, SteeringSystem
from engine.ecs import NOBODY, Entity, Name, Plugin, Quat, System, Vec3, name_of, row_of
from engine.errors import EngineError, suggest
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene import Transform


@dataclass
class FormationShape:
    """An entry in a catalogue: places in the leader's frame (right, up, back), in spacings."""

    slots: list[tuple[float, float, float]]
    label: str = ""

    def __post_init__(self) -> None:
        if not self.slots:
            raise ValueError("a formation needs at least one slot")

    def places(self, numbers: Array) -> Array:
        """The place of each slot. Past the last, the shape repeats behind itself."""
        backs, places = [z for _, _, z in self.slots], np.array(self.slots, np.float64).take(numbers, 0, mode="wrap")
        places[:, 2] += numbers // len(backs) * (max(backs) - min(backs) + 1)
        return places


@dataclass
class Formation:
    """Makes its entity a leader. The shape swings after it gently, so that the outer slots can keep up."""

    shape: Name = ""
    spacing: float = 10.0  # metres
    lag: float = 0.8  # seconds
    turn_rate: float = 0.6  # rad/s at most
    frame: Quat = (0.0, 0.0, 0.0, 1.0)  # the leader's rotation, as far as the shape has caught up
    spin: Vec3 = (0.0, 0.0, 0.0)


@dataclass
class Slot:
    """A place in `leader`'s formation. While it is `held`, it sets the entity's Match."""

    leader: Entity = NOBODY
    number: int = 0
    held: bool = True


@kernel
def _swing(rows: Array, rotation: Array, lags: Array, rates: Array, frames: Array, spins: Array, dt: float) -> None:
    for row in rows:
        frame, spin, lag = m.quat(frames, row), m.vec(spins, row), max(lags[row], 4 * dt)
        asked = m.limit(m.scale(m.turn_between(frame, m.quat(rotation, row)), 1 / lag), rates[row])
        spin = m.along(spin, m.sub(asked, spin), 1 - m.exp(-4 * dt / lag))  # critically damped
        m.put(spins, row, spin)
        m.put_quat(frames, row, m.turn(frame, m.scale(spin, dt)))


@kernel
def _place(rows: Array, leaders: Array, places: Array, frames: Array, spins: Array, point: Array, drift: Array) -> None:
    for n, row in enumerate(rows):
        offset = m.rotate(m.quat(frames, leaders[n]), m.vec(places, n))
        m.put(point, row, offset)
        m.put(drift, row, m.cross(m.vec(spins, leaders[n]), offset))


class FormationSystem(System, phase="ai", after=StateMachine, before=SteeringSystem):
    """Turns each `Formation` and points each held `Slot`'s Match at its place."""

    def __init__(self, catalogue: Mapping[str, FormationShape]) -> None:
        self.catalogue = catalogue

    def process(self, dt: float) -> None:
        world, rows, rotation = self.world, self.world.rows(Slot, Match), self.world.columns(Transform).rotation
        slot, match, formation = world.columns(Slot), world.columns(Match), world.columns(Formation)
        frames, spins = formation.frame, formation.spin
        _swing(world.rows(Formation, Transform), rotation, formation.lag, formation.turn_rate, frames, spins, dt)
        rows = rows[slot.held[rows] & world.has(slot.leader[rows], Formation)]
        leaders = row_of(slot.leader[rows])
        shapes, places = formation.shape[leaders], np.empty((len(rows), 3))
        for number in set(shapes.tolist()):
            if (name := name_of(number)) not in self.catalogue:
                raise EngineError(f"unknown formation {name!r}: {suggest(name, self.catalogue)}")
            places[shapes == number] = self.catalogue[name].places(slot.number[rows[shapes == number]])
        match.target[rows] = slot.leader[rows]
        _place(rows, leaders, places * formation.spacing[leaders, None], frames, spins, match.point, match.velocity)


class FormationPlugin(Plugin):
    """Serves `Formation` and `Slot`, with these shapes by name."""

    requires = (SteeringPlugin,)
    serves = {Formation: FormationSystem, Slot: FormationSystem}

    def __init__(self, catalogue: Mapping[str, FormationShape]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [FormationSystem(self.catalogue)]
