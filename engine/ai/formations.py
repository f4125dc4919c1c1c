"""Places round a leader, given as data, for followers to match."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai.steering import Match
from engine.ecs import NOBODY, Name, Quat, System, Vec3, name_of, row_of
from engine.errors import EngineError, suggest
from engine.kernel import Array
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
        slots = np.array(self.slots)
        rank, slot = np.divmod(numbers, len(slots))
        return slots.take(slot, 0) + np.outer(rank, (0, 0, np.ptp(slots[:, 2]) + 1))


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

    leader: int = NOBODY
    number: int = 0
    held: bool = True


class Formations(System):
    """Turns each `Formation` and points each held `Slot`'s Match at its place. Run it before `Steer`."""

    def __init__(self, catalogue: Mapping[str, FormationShape]) -> None:
        self.catalogue = catalogue

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Slot, Match)
        slot, match, formation = world.columns(Slot), world.columns(Match), world.columns(Formation)
        self._swing(dt)
        rows = rows[slot.held[rows] & world.has(slot.leader[rows], Formation)]
        if not len(rows):
            return
        leaders = row_of(slot.leader[rows])
        shapes, places = formation.shape[leaders], np.empty((len(rows), 3))
        for number in np.unique(shapes).tolist():
            if (name := name_of(number)) not in self.catalogue:
                raise EngineError(f"unknown formation {name!r}: {suggest(name, self.catalogue)}")
            places[shapes == number] = self.catalogue[name].places(slot.number[rows[shapes == number]])
        offsets = math3d.rotate(formation.frame.take(leaders, 0), places * formation.spacing[leaders, None])
        match.target[rows], match.point[rows] = slot.leader[rows], offsets
        match.velocity[rows] = math3d.cross(formation.spin.take(leaders, 0), offsets)

    def _swing(self, dt: float) -> None:
        rows, formation = self.world.rows(Formation, Transform), self.world.columns(Formation)
        frame, lag = formation.frame[rows], np.maximum(formation.lag[rows, None], 4 * dt)
        behind = math3d.multiply(self.world.columns(Transform).rotation[rows], math3d.conjugate(frame))
        asked = math3d.clamp_length(math3d.to_rotation_vector(behind) / lag, formation.turn_rate[rows])
        formation.spin[rows] += (asked - formation.spin[rows]) * math3d.ease(lag / 4, dt)  # critically damped
        turned = math3d.multiply(math3d.from_rotation_vector(formation.spin[rows] * dt), frame)
        formation.frame[rows] = math3d.normalize(turned)
