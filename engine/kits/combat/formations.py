"""Places round a leader, given as data, for followers to match."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.ai import Match, StateMachine, SteeringPlugin
from engine.ecs import NOBODY, Entity, Name, Plugin, Quat, System, Vec3, name_of, row_with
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
        frame = m.quat(frames, row)
        spin = m.vec(spins, row)
        lag = max(lags[row], 4 * dt)
        asked = m.limit(m.scale(m.turn_between(frame, m.quat(rotation, row)), 1 / lag), rates[row])
        spin = m.along(spin, m.sub(asked, spin), 1 - m.exp(-4 * dt / lag))  # critically damped
        m.put(spins, row, spin)
        m.put_quat(frames, row, m.turn(frame, m.scale(spin, dt)))


@kernel(lean=True)
def _place(rows: Array, shape: int, slots: Array, depth: float, columns: tuple[Array, ...]) -> None:
    """As `FormationShape.places`, for the followers of one shape."""
    ids, leads, shapes, spacing, frames, spins, leader, number, held, target, point, drift = columns
    for row in rows:
        ahead = row_with(ids, leads, leader[row])
        if held[row] and ahead >= 0 and shapes[ahead] == shape:
            x, y, z = m.vec(slots, number[row] % len(slots))
            place = m.scale((x, y, z + number[row] // len(slots) * depth), spacing[ahead])
            offset, target[row] = m.rotate(m.quat(frames, ahead), place), leader[row]
            m.put(point, row, offset)
            m.put(drift, row, m.cross(m.vec(spins, ahead), offset))


class FormationSystem(System, phase="ai", after=StateMachine, before=SteeringPlugin):
    """Turns each `Formation` and points each held `Slot`'s Match at its place."""

    def __init__(self, catalogue: Mapping[str, FormationShape]) -> None:
        self.catalogue = catalogue

    def prepare(self) -> None:
        self._place(self.world.rows(Slot)[:0], 0, FormationShape([(0, 0, 0)]))

    def process(self, dt: float) -> None:
        world = self.world
        rows = self.world.rows(Slot, Match)
        rotation = self.world.columns(Transform).rotation
        slot, formation = world.columns(Slot), world.columns(Formation)
        frames, spins = formation.frame, formation.spin
        leaders = world.rows(Formation, Transform)
        _swing(leaders, rotation, formation.lag, formation.turn_rate, frames, spins, dt)
        for number in set(formation.shape[world.rows(Formation)].tolist()):
            if (name := name_of(number)) in self.catalogue:
                self._place(rows, number, self.catalogue[name])
            elif (
                slot.held[rows] & np.isin(slot.leader[rows], world.ids[leaders[formation.shape[leaders] == number]])
            ).any():
                raise EngineError(f"unknown formation {name!r}: {suggest(name, self.catalogue)}")

    def _place(self, rows: Array, number: int, shape: FormationShape) -> None:
        world, backs = self.world, [z for _, _, z in shape.slots]
        slot = world.columns(Slot)
        match = world.columns(Match)
        formation = world.columns(Formation)
        columns = (
            *(world.ids, world.present(Formation), formation.shape, formation.spacing, formation.frame, formation.spin),
            *(slot.leader, slot.number, slot.held, match.target, match.point, match.velocity),
        )
        _place(rows, number, np.array(shape.slots, float), max(backs) - min(backs) + 1.0, columns)


class FormationPlugin(Plugin):
    """Serves `Formation` and `Slot`, with these shapes by name."""

    requires = (SteeringPlugin,)
    serves = {Formation: FormationSystem, Slot: FormationSystem}

    def __init__(self, catalogue: Mapping[str, FormationShape]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [FormationSystem(self.catalogue)]
