"""What is remembered about a world only to show it: where things were a tick ago, and effects in progress.

It reads the world and never writes to it, and it needs no GL.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine import math3d
from engine.content.images import images
from engine.ecs import World, name_of, row_of
from engine.ecs.fields import rgba
from engine.ecs.state import TICK
from engine.errors import EngineError, suggest
from engine.kernel import Array, frozen, in_parallel, kernel
from engine.render.daylight import at_its_hour
from engine.render.emission import Emitters, merged, new_particles, sources_of
from engine.render.lamps import ALL_ROUND, list_lamps
from engine.render.packing import Poses, list_poses
from engine.render.rings import ParticleRing
from engine.render.sorting import sorted_order
from engine.render.tracks import Tracks
from engine.render.view import View, light
from engine.scene import (
    Camera,
    CameraEnvironment,
    CameraLimits,
    Cue,
    Effect,
    Emitter,
    Environment,
    Jumped,
    Light,
    Particles,
    PixelScale,
    Sun,
    Transform,
)
from engine.scene.hierarchy import shown_rows

_MAX_PULSES = 32
_PLAIN = Environment()
_PALE = "#d6e4f2"
_DAY = Environment(
    sun=(0.55, 0.75, 0.4), sun_intensity=0.8, ambient_sky="#93a5c2", ambient_ground="#6b6258", zenith="#5590dc",
    horizon=_PALE, nadir="#a9b6c6", haze_color=_PALE,
)  # fmt: skip


@kernel
def _cameras_for(rows: Array, camera: tuple[Array, ...], own_player: int, into_textures: bool) -> Array:
    active, player, target, order = camera
    found, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        found[count] = row
        count += active[row] and player[row] in (0, own_player) and (target[row] != 0) == into_textures
    return sorted_order(order, found[:count])


class RenderState:
    """What is kept of a `world` only to draw it."""

    def __init__(self, world: World, effects: Mapping[str, Effect]) -> None:
        self.world, self.effects = world, effects
        self.player = 1  # whose cameras and cues are shown
        self.density = 1.0  # the share of particles that are born
        self.field_of_view, self.shake_share = 1.0, 1.0  # the player's own, which multiply the game's
        self.fallback_fonts: tuple[str, ...] = ()  # for `Text3D`
        self.on_sound: Callable[[Effect, Any], None] | None = None
        self.rings: dict[int, ParticleRing] = {}
        self.tracks = Tracks(world)
        self.levels: dict[int, Array] = {}  # for each camera's place in the order, each row's level of detail
        self.old_ids = np.zeros(world.max_entities, np.int64)
        self.old_positions, self.old_rotations = np.zeros((world.max_entities, 3)), np.zeros((world.max_entities, 4))
        self.old_tick = -2
        self.emitters = Emitters(world)
        self._pulses: list[tuple[float, Effect, Array | None, float]] = []  # start, effect, place, scale
        self._born = 0  # particles so far, which seeds the next

    def remember(self) -> None:
        """Call before the last tick of a frame, so that the frame can fall between two ticks."""
        rows, pose = self.world.rows(Transform), self.world.columns(Transform)
        self.old_tick = self.world.tick

        def copy(used: slice) -> None:
            self.old_ids[used], self.old_positions[used] = self.world.ids[used], pose.position[used]
            self.old_rotations[used] = pose.rotation[used]

        in_parallel(copy, rows.item(-1) + 1 if len(rows) else 0, 16384)

    def blend(self, alpha: float) -> float:
        """`alpha`, or 1 if the last tick was not remembered."""
        return alpha if self.old_tick == self.world.tick - 1 else 1.0

    def poses(self, rows: Array, alpha: float) -> tuple[Array, Array]:
        """Positions and rotations a share `alpha` of the way through the last tick."""
        positions, rotations = np.empty((len(rows), 3)), np.empty((len(rows), 4))
        list_poses(frozen(np.ascontiguousarray(rows, np.int64)), self.pose_columns(alpha), positions, rotations)
        return positions, rotations

    def pose_columns(self, alpha: float) -> Poses:
        """The same for every row, as kernels take them."""
        pose, old = self.world.columns(Transform), (self.old_ids, self.old_positions, self.old_rotations)
        return Poses(self.world.ids, pose.position, pose.rotation, pose.scale, *old, float(alpha))

    def cameras(self, into_textures: bool = False) -> Array:
        """The rows of the active cameras that draw into the window, or else into textures, in drawing order."""
        camera = self.world.columns(Camera)
        columns = camera.active, camera.player, camera.target, camera.order
        return _cameras_for(self.world.rows(Camera, Transform), columns, self.player, into_textures)

    def observe(self, cues: Sequence[Cue] | None = None) -> None:
        """Call after each tick, to start the effects that it asked for, or else these."""
        world = self.world
        for event in world.events(Jumped):
            row = row_of(event.entity)
            self.old_ids[row] = self.emitters.seen[row] = self.tracks.ids[row] = 0
        self.tracks.note()
        cues = world.events(Cue) if cues is None else cues
        heard = [cue for cue in cues if cue.player in (0, self.player)]
        for cue in merged(heard):
            self.play(cue)
        if len(world.rows(Emitter, Transform)):
            self._emit()

    def play(self, cue: Cue) -> None:
        """Start the effect that a cue names."""
        effect = self._effect(cue.effect)
        eye = self._eyes()[:1].sum(axis=0)
        places = np.reshape(eye if cue.position is None else cue.position, (-1, 3)).astype(np.float64)
        if not len(places):
            return
        if effect.sound and self.on_sound:
            self.on_sound(effect, None if cue.position is None else places)
        if effect.light_intensity or effect.shake or rgba(effect.flash)[3]:
            nearest = None if cue.position is None else places[math3d.length(places - eye).argmin()]
            self._pulses = [*self._pulses[-_MAX_PULSES:], (self.world.time, effect, nearest, cue.scale)]
        for kind in effect.particles:
            if kind.burst:
                self._give_birth(kind, sources_of(cue, places), np.ceil(kind.burst * self.density), False)

    def environment(self, view: View | None = None) -> Environment:
        """The world's, with its `Sun` if it has one, and as a view's camera changes it."""
        found = self.world.find_resource(Environment) or (_PLAIN if view and view.camera.height else _DAY)
        if view and view.changes:
            if unknown := sorted(view.changes.keys() - vars(found).keys()):
                raise EngineError(f"an Environment has no field {unknown[0]!r}: {suggest(unknown[0], vars(found))}")
            found = replace(found, **view.changes)
        if found.hour is not None:
            if isinstance(found.hour, str):
                raise EngineError(f"an Environment's hour is a number from 0 to 24, not {found.hour!r}")
            found = at_its_hour(found)
        for entity in self.world.ids[shown_rows(self.world, Sun)[:1]].tolist():
            sun, toward = self.world.get(entity, Sun), -math3d.forward(self.world.get(entity, Transform).rotation)
            found = replace(found, sun=tuple(toward), sun_color=tuple(sun.color), sun_intensity=sun.intensity)
        return found

    def lights(self, now: float, alpha: float) -> Array:
        """Rows of position, radius and linear colour; and then the `light_colors.w` and `light_cones` of shaders."""
        rows, columns = shown_rows(self.world, Light), tuple(vars(self.world.columns(Light)).values())
        pulses = [(left, e, at, size) for left, e, at, size in self._live(now) if e.light_intensity and at is not None]
        table = np.empty((len(rows) + len(pulses), 12))
        list_lamps(rows, self.pose_columns(alpha), columns, table)
        for n, (left, effect, place, scale) in enumerate(pulses, len(rows)):
            color = [part * effect.light_intensity * left**2 for part in light(effect.light).tolist()]
            table[n] = *place.tolist(), effect.light_radius * scale, *color, 0.0, *ALL_ROUND
        return table

    def shake(self, now: float, eye: Array) -> Array | None:
        """A small turn to add to a camera at `eye`."""
        shakes = (e.shake * left**2 * _heard(e, place, eye) for left, e, place, _ in self._live(now) if e.shake)
        strength = min(sum(shakes), 1.0)
        if (strength := strength * self.shake_share) < 1e-3:
            return None
        waves = [math.sin(now * slow) + 0.5 * math.sin(now * quick) for slow, quick in ((47, 83), (59, 101), (37, 71))]
        return math3d.euler(*(wave * strength * 0.03 for wave in waves))

    def flashes(self, now: float) -> list[tuple[float, ...]]:
        """The colour, if any, that washes the screen: that of the strongest flash."""
        colors = [(*rgba(e.flash)[:3], rgba(e.flash)[3] * left**2) for left, e, _, _ in self._live(now)]
        return sorted((color for color in colors if color[3] > 0.004), key=lambda color: color[3])[-1:]

    def _live(self, now: float) -> list[tuple[float, Effect, Array | None, float]]:
        """Each pulse that has not died away, with the share of it that is left."""
        self._pulses = [pulse for pulse in self._pulses if -1 < now - pulse[0] < pulse[1].seconds]
        return [(min(1 - (now - start) / e.seconds, 1.0), e, place, size) for start, e, place, size in self._pulses]

    def _effect(self, name: str) -> Effect:
        if name not in self.effects:
            raise EngineError(f"unknown effect {name!r}: {suggest(name, self.effects)}")
        return self.effects[name]

    def _give_birth(self, kind: Particles, sources: Array, amount: float, steady: bool) -> None:
        if (ring := self.rings.get(id(kind))) is None:
            ring = self.rings[id(kind)] = ParticleRing(kind)
        new = new_particles(ring.rules, sources, amount, steady, self.world.tick, self._born)
        ring.add(new, self.world.time)
        self._born += len(new)

    def _eyes(self) -> Array:
        return self.world.columns(Transform).position.take(self.cameras(), 0)

    def _emit(self) -> None:
        for number, sources in self.emitters.running(self.cameras()):
            for kind in self._effect(name_of(number)).particles:
                if kind.rate:
                    self._give_birth(kind, sources, kind.rate * self.density * TICK, True)


def _copy_of_camera(world: World, row: int) -> Camera:
    store = world._store(Camera)
    return Camera(*[store.value(name, row) for name in store.kinds])


def _changes(world: World, entity: int) -> dict[str, Any] | None:
    return world.get(entity, CameraEnvironment).changes if world.has(entity, CameraEnvironment) else None


def _framed(world: World, entity: int, camera: Camera, eye: Array, rotation: Array, size: tuple[int, int]) -> Array:
    """Where an orthographic camera is within its limits and on whole pixels. That may change its `height`."""
    scales, is_limited = world.has(entity, PixelScale), world.has(entity, CameraLimits)
    if not (scales or is_limited):
        return eye
    axes = np.array([math3d.right(rotation), math3d.up(rotation)])
    if scales:
        fineness = max(world.get(entity, PixelScale).pixels_per_metre, 1e-9)
        camera.height = size[1] / (max(size[1] // (camera.height * fineness), 1) * fineness)
    pixel = camera.height / size[1]
    half = np.multiply(size, pixel / 2)
    if is_limited:
        limits, reach = world.get(entity, CameraLimits), half @ np.abs(axes)
        middle = (limits.low + limits.high) / 2
        within = np.clip(eye, np.minimum(limits.low + reach, middle), np.maximum(limits.high - reach, middle))
        eye = eye + axes @ (within - eye) @ axes
    if scales:
        corner = axes @ eye - half
        eye = eye + (np.round(corner / pixel) * pixel - corner) @ axes
    return eye


def views_of(state: RenderState, size: tuple[int, int], alpha: float) -> list[View]:
    """A View for each active camera that covers at least a pixel."""
    world = state.world
    alpha = state.blend(alpha)
    views = []
    now, rows = world.time - (1 - alpha) * TICK, state.cameras()
    for index, (row, eye, rotation) in enumerate(zip(rows, *state.poses(rows, alpha))):
        camera = _copy_of_camera(world, row)
        if state.field_of_view != 1:
            camera.fov = 2 * math.degrees(math.atan(math.tan(math.radians(camera.fov) / 2) * state.field_of_view))
        x, y, wide, tall = camera.viewport.tolist()
        left = round(x * size[0])
        top = round(y * size[1])
        right = round((x + wide) * size[0])
        bottom = round((y + tall) * size[1])
        if (shake := state.shake(now, eye)) is not None:
            if camera.height:
                eye = eye + math3d.rotate(rotation, shake[:3] * (1, 1, 0)) * camera.height
            else:
                rotation = math3d.multiply(rotation, shake)
        if right > left and bottom > top:
            pixels = left, top, right - left, bottom - top
            entity = world.ids.item(row)
            if camera.height:
                eye = _framed(world, entity, camera, eye, rotation, pixels[2:])
            views.append(View(camera, eye, rotation, pixels, now, alpha, index, _changes(world, entity)))
    return views


def texture_views(state: RenderState, alpha: float, first_index: int) -> list[View]:
    """A View for each active camera that has a `target`."""
    world = state.world
    rows = state.cameras(into_textures=True)
    views = list[View]()
    if len(rows):
        for row, eye, rotation in zip(rows, *state.poses(rows, alpha)):
            camera, now = _copy_of_camera(world, row), world.time - (1 - alpha) * TICK
            pixels, changes = (0, 0, *images(camera.target).size), _changes(world, world.ids.item(row))
            views.append(View(camera, eye, rotation, pixels, now, alpha, first_index + len(views), changes))
    return views


def _heard(effect: Effect, place: Array | None, eye: Array) -> float:
    return 1.0 if place is None else (effect.reach / max(math.dist(place.tolist(), eye.tolist()), effect.reach)) ** 2
