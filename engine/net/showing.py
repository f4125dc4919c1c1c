"""Hides rollbacks from the player: each effect plays once, and a correction is spread over some frames."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine import math3d
from engine.ecs import World, row_of
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene import Cue, Transform

_SAME_WITHIN = 12  # ticks by which a rollback may move an event, for it still to be the same one
_KEPT = 64  # ticks
_JUMP = 20.0  # metres; a larger correction is shown as it is
_LEFT_EACH_TICK = 0.82
_NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])


class CueFilter:
    """Lets through the cues of a tick that is run again only if the earlier run did not have them."""

    def __init__(self) -> None:
        self._played: list[tuple[int, str, int]] = []  # tick, effect and player
        self._undone: list[tuple[int, str, int]] = []  # played, in ticks that a rollback then took back
        self._due: list[Cue] = []

    def rewind(self, tick: int) -> None:
        self._undone += [entry for entry in self._played if entry[0] > tick]
        self._played = []

    def add(self, world: World, tick: int) -> None:
        self._played, self._undone = ([e for e in kept if e[0] > tick - _KEPT] for kept in (self._played, self._undone))
        for cue in world.events(Cue):
            alike = [entry for entry in self._undone if entry[1:] == (cue.effect, cue.player)]
            nearest = min(alike, key=lambda entry: abs(entry[0] - tick), default=None)
            if nearest and abs(nearest[0] - tick) <= _SAME_WITHIN:
                self._undone.remove(nearest)
            else:
                self._due.append(cue)
            self._played.append((tick, cue.effect, cue.player))
        del self._due[:-256]  # nobody may be watching

    def take(self) -> list[Cue]:
        """Those that are yet to be played."""
        due, self._due = self._due, []
        return due


@kernel
def _corrected(rows: Array, shown: tuple[Array, Array, Array], columns: tuple[Array, Array, Array]) -> Array:
    """The places among the rows of the entities that are still there, and have moved or turned but not jumped."""
    (ids, places, turns), (all_ids, position, rotation) = shown, columns
    found = np.zeros(len(rows), np.bool_)
    for n, row in enumerate(rows):
        shift = m.sub(m.vec(places, n), m.vec(position, row))
        if shift != m.ZERO or m.quat(turns, n) != m.quat(rotation, row):
            found[n] = ids[n] == all_ids[row] and m.length(shift) < _JUMP
    return np.flatnonzero(found)


class Smoother:
    """Remembers where each corrected thing was being shown, and lets it glide from there to where it is."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._ids = np.zeros(0, np.int64)
        self._shifts = np.zeros((0, 3))
        self._turns = np.zeros((0, 4))

    @contextmanager
    def correcting(self) -> Iterator[None]:
        """Put this round a rollback."""
        world = self.world
        pose = self.world.columns(Transform)
        rows = self.world.rows(Transform)
        with self.applied():
            ids = world.ids[rows]
            places = pose.position.take(rows, 0)
            turns = pose.rotation.take(rows, 0)
        yield
        moved = _corrected(rows, (ids, places, turns), (world.ids, pose.position, pose.rotation))
        self._ids, self._shifts = ids[moved], places[moved] - pose.position[rows[moved]]
        self._turns = math3d.multiply(turns[moved], pose.rotation[rows[moved]] * (-1, -1, -1, 1))

    def fade(self) -> None:
        """Call once a tick."""
        self._shifts *= _LEFT_EACH_TICK
        self._turns = math3d.normalize(
            self._turns * _LEFT_EACH_TICK + _NO_TURN * self._turns[:, 3:] * (1 - _LEFT_EACH_TICK)
        )

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Within this block the world has the poses that are to be shown."""
        if not len(self._ids):
            yield
            return
        pose, kept = self.world.columns(Transform), self.world.has(self._ids, Transform)
        rows = row_of(self._ids[kept])
        places, turns = pose.position[rows], pose.rotation[rows]
        pose.position[rows], pose.rotation[rows] = (
            places + self._shifts[kept],
            math3d.multiply(self._turns[kept], turns),
        )
        try:
            yield
        finally:
            pose.position[rows], pose.rotation[rows] = places, turns
