"""Where, when and how fast each new particle starts, for bursts and for steady emitters."""

import math
from dataclasses import replace

import numpy as np

from engine.ecs import World
from engine.ecs.fields import rgba
from engine.ecs.state import TICK
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.sorting import sorted_order
from engine.render.tints import decoded
from engine.scene import Cue, Emitter, Transform
from engine.scene.hierarchy import shown_rows

# A source is a row of: place, velocity, direction, tint, scale, strength, and a phase that keeps sources out of step.
_VELOCITY, _DIRECTION, _TINT, _SCALE, _STRENGTH, _PHASE, _WIDTH = 3, 6, 9, 13, 14, 15, 16


@kernel(lean=True)
def _chance(number: int) -> float:
    """From 0 to 1, the same for the same number: SplitMix64's scramble."""
    bits = np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    return float((bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)) / 2.0**64


@kernel
def _births(sources: Array, amount: float, steady: bool, tick: int, seed: int, kind: tuple[float, ...]) -> Array:
    wide, tall, deep, slowest, fastest, shortest, longest, narrowest, inherit = kind
    most, count = 0, 0
    for source in sources:
        most += int(amount * source[_STRENGTH]) + 1
    new = np.empty((most, 14), np.float32)
    for source in sources:
        # Steady births fall at whole numbers of a running count, so a trail is evenly spaced at any speed.
        step, scale = amount * source[_STRENGTH], source[_SCALE]
        phase = (tick * step + source[_PHASE]) % 1 if steady else 0.0
        axis = m.unit((source[_DIRECTION], source[_DIRECTION + 1], source[_DIRECTION + 2]))
        for nth in range(int(phase + step)):
            ago, draw = (1 - (nth + 1 - phase) / step) * TICK if steady else 0.0, (seed + count) * 8
            y, turn = 2 * _chance(draw + 1) - 1, 2 * math.pi * _chance(draw + 2)
            ball = math.sqrt(1 - y * y) * math.cos(turn), y, math.sqrt(1 - y * y) * math.sin(turn)
            cosine, reach = 1 - _chance(draw + 3) * (1 - narrowest), _chance(draw + 4) ** (1 / 3) * scale
            way = m.along(m.scale(axis, cosine), m.unit(m.cross(axis, ball)), math.sqrt(1 - cosine * cosine))
            speed, row = (slowest + (fastest - slowest) * _chance(draw + 5)) * scale, new[count]
            for side, radius in enumerate((wide, tall, deep)):
                row[side] = source[side] - source[_VELOCITY + side] * ago + ball[side] * radius * reach
                row[4 + side] = source[_VELOCITY + side] * inherit + way[side] * speed
                row[8 + side] = decoded(source[_TINT + side])
            row[3] = tick * TICK - (ago if steady else TICK)
            row[7] = shortest + (longest - shortest) * _chance(draw + 6)
            row[11], row[12], row[13] = source[_TINT + 3], scale, _chance(draw + 7)
            count += 1
    return new[:count]


def new_particles(rules: tuple[float, ...], sources: Array, amount: float, steady: bool, tick: int, seed: int) -> Array:
    """Rows for a ParticleRing: `amount` from each source, at the start of the tick or else steadily through it."""
    return _births(sources, float(amount), steady, tick, seed, rules)


def merged(cues: list[Cue]) -> list[Cue]:
    """Those that differ only in their place and motion become one, so that a volley is one sound and one upload."""
    if len(cues) < 2:
        return cues
    groups: dict[object, list[Cue]] = {}
    for n, cue in enumerate(cues):
        is_single = np.shape(cue.position) == np.shape(cue.direction) == np.shape(cue.velocity) == (3,)
        groups.setdefault((cue.effect, float(cue.scale), rgba(cue.tint)) if is_single else n, []).append(cue)
    return [group[0] if len(group) == 1 else _as_one(group) for group in groups.values()]


def _as_one(cues: list[Cue]) -> Cue:
    motions = np.array([(cue.position, cue.direction, cue.velocity) for cue in cues], float)
    return replace(cues[0], position=motions[:, 0], direction=motions[:, 1], velocity=motions[:, 2])


def sources_of(cue: Cue, places: Array) -> Array:
    sources = np.ones((len(places), _WIDTH))
    sources[:, :_VELOCITY], sources[:, _VELOCITY:_DIRECTION] = places, cue.velocity
    sources[:, _DIRECTION:_TINT], sources[:, _TINT:_SCALE], sources[:, _SCALE] = (
        cue.direction,
        rgba(cue.tint),
        cue.scale,
    )
    return sources


@kernel
def _running(
    rows: Array,
    ids: Array,
    pose: tuple[Array, ...],
    emitter: tuple[Array, ...],
    cameras: Array,
    seen: Array,
    last: Array,
) -> tuple[Array, Array]:
    """The sources, and for each effect a row of its code and of where its own start and end."""
    (position, rotation, size), (effect, strength, offset, scale, tint, far) = pose, emitter
    sources = np.empty((len(rows), _WIDTH))
    effects = np.empty(len(rows), np.int64)
    count = 0
    for row in rows:
        at = m.vec(position, row)
        turn = m.quat(rotation, row)
        nearest = np.inf
        for camera in cameras:
            nearest = min(nearest, m.length(m.sub(at, m.vec(position, camera))))
        if nearest > far[row] or strength[row] <= 0 or effect[row] == 0:
            seen[row] = 0
            continue
        local = offset[row, 0] * size[row, 0], offset[row, 1] * size[row, 1], offset[row, 2] * size[row, 2]
        at = m.add(at, m.rotate(turn, local))
        velocity = m.scale(m.sub(at, m.vec(last, row)), (seen[row] == ids[row]) / TICK)
        numbers = *at, *velocity, *m.rotate(turn, (0.0, 0.0, 1.0)), *m.quat(tint, row), scale[row], strength[row]
        for place, number in enumerate((*numbers, row * 0.618)):
            sources[count, place] = number
        m.put(last, row, at)
        seen[row], effects[count] = ids[row], effect[row]
        count += 1
    in_order, runs, run = np.empty((count, _WIDTH)), np.empty((count, 3), np.int64), -1
    for place, n in enumerate(sorted_order(effects, np.arange(count))):
        if run < 0 or runs[run, 0] != effects[n]:
            run += 1
            runs[run, 0], runs[run, 1] = effects[n], place
        runs[run, 2] = place + 1
        for column in range(_WIDTH):
            in_order[place, column] = sources[n, column]
    return in_order, runs[: run + 1]


class Emitters:
    """Remembers where each `Emitter` was, to know its velocity. Setting its row of `seen` to 0 forgets that."""

    def __init__(self, world: World) -> None:
        self.world, self.seen = world, np.zeros(world.max_entities, np.int64)
        self._last = np.zeros((world.max_entities, 3))

    def running(self, cameras: Array) -> list[tuple[int, Array]]:
        """The code of each effect, and the sources of those that are on and near enough to one of these rows."""
        world, rows = self.world, shown_rows(self.world, Emitter)
        pose, emitter = tuple(vars(world.columns(Transform)).values()), tuple(vars(world.columns(Emitter)).values())
        sources, runs = _running(rows, world.ids, pose, emitter, cameras, self.seen, self._last)
        return [(effect, sources[start:end]) for effect, start, end in runs.tolist()]
