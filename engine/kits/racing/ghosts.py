"""A lap recorded as poses, and a see-through car that drives it again."""

import struct
from dataclasses import dataclass, field

import numpy as np

from engine import math3d
from engine.ecs import Entity, Events, World, system
from engine.kernel import Array, pure
from engine.kits.racing.race import Passed, Race, Racer, rank_racers
from engine.scene import Jumped, Model, Transform

_EVERY = 5  # ticks between poses
_LONGEST = 600.0  # seconds; a slower lap leaves no ghost
_LARGEST = 1e7  # of any number in a recording
_NUMBERS = 8  # in a pose: the time into the lap, the position and the rotation
_POSE = struct.Struct(f"<{_NUMBERS}d")
_MOST_LATEST = 2048  # bytes
_OPACITY, _FADE = 0.45, 6.0  # it fades as it comes within that many metres, so that it hides nothing


@pure
@dataclass
class GhostLap:
    """A recorded lap, fit for `app.storage`. `splits` are the times into it at each checkpoint."""

    splits: list[float]
    poses: bytes  # rows of eight little-endian doubles

    def __post_init__(self) -> None:
        whole = len(self.splits) >= 2 and self.poses and len(self.poses) % (8 * _NUMBERS) == 0
        if not (whole and (np.abs(np.append(self.splits, self.table)) < _LARGEST).all()):
            raise ValueError("it does not hold a whole lap")
        if not np.allclose(math3d.length(self.table[:, 4:]), 1.0) or (np.diff(self.table[:, 0]) <= 0).any():
            raise ValueError("its poses are damaged")

    @property
    def seconds(self) -> float:
        """The lap time."""
        return self.splits[-1]

    @property
    def table(self) -> Array:
        """The poses, a row each."""
        return np.frombuffer(self.poses, "<f8").reshape(-1, _NUMBERS)

    @pure
    def pose(self, time: float) -> tuple[Array, Array]:
        """The position and rotation at a time into the lap."""
        table = self.table
        index, share = divmod(float(np.interp(time, table[:, 0], np.arange(len(table)))), 1)
        a, b = table[int(index)], table[min(int(index) + 1, len(table) - 1)]
        turn = a[4:] * (1 - share) + b[4:] * np.copysign(share, math3d.dot(a[4:], b[4:]))
        return a[1:4] + (b[1:4] - a[1:4]) * share, turn


@dataclass
class Ghost:
    """Shows the `best` lap beside a racing `car`, and takes over any lap of that car's that beats it."""

    car: Entity
    best: GhostLap | None = None
    lead: float | None = None  # the car's lead over it at the last checkpoint, in seconds
    taped: bytes = field(default=b"", repr=False)  # the poses of the present lap
    latest: bytes = field(default=b"", repr=False)  # and those that follow, since adding to bytes copies them


@system(phase="response", after=rank_racers, formerly="GhostSystem")
def drive_ghosts(
    ghost: Ghost,
    pose: Transform,
    model: Model,
    race: Race,
    passes: Events[Passed],
    entity: Entity,
    world: World,
    dt: float,
) -> None:
    """Record the present lap, and show the best."""
    racer, car = world.get(ghost.car, Racer), world.get(ghost.car, Transform)
    for passed in passes:
        if passed.car == ghost.car:
            _compare(world, entity, ghost, racer, passed.lap)
    laps_done = len(racer.splits) // racer.checkpoints
    time = race.clock(world) + dt - (racer.splits[laps_done * racer.checkpoints - 1] if laps_done else 0.0)
    if 0 <= time < _LONGEST and not racer.finished and (world.tick % _EVERY == 0 or not (ghost.latest or ghost.taped)):
        ghost.latest += _packed(time, *car.position, *car.rotation)
        if len(ghost.latest) >= _MOST_LATEST:
            ghost.taped, ghost.latest = ghost.taped + ghost.latest, b""
    model.visible = ghost.best is not None and 0 <= time < ghost.best.seconds and not racer.finished
    if ghost.best is not None and model.visible:
        pose.position, pose.rotation = ghost.best.pose(time)
        model.tint[3] = _OPACITY * min(0.3 + math3d.length(pose.position - car.position) / _FADE, 1.0)


@pure
def _packed(*numbers: float) -> bytes:
    return _POSE.pack(*numbers)


def _compare(world: World, entity: int, ghost: Ghost, racer: Racer, lap: bool) -> None:
    start, checkpoint = racer.lap_starts[-2 if lap else -1], (len(racer.splits) - 1) % racer.checkpoints
    splits = [time - start for time in racer.splits[-checkpoint - 1 :]]
    comparable = ghost.best and len(ghost.best.splits) == racer.checkpoints
    ghost.lead = ghost.best.splits[checkpoint] - splits[-1] if ghost.best and comparable else None
    if lap:
        if splits[-1] < (ghost.best.seconds if ghost.best else _LONGEST):
            ghost.best = GhostLap(splits, ghost.taped + ghost.latest)
        ghost.taped = ghost.latest = b""
        world.emit(Jumped(entity))
