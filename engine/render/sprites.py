"""Billboards, cards and blob shadows: one instanced draw for each run that shares a picture."""

import functools
import operator
from typing import Any

import moderngl
import numpy as np
from PIL.Image import Image

from engine import math3d
from engine.content.images import images
from engine.ecs import World, code, name_of
from engine.kernel import Array
from engine.render.gpu import Gpu, refill, set_uniforms
from engine.render.layering import Layer
from engine.render.passes import SpriteRuns
from engine.render.quads import FLOATS, Sprites, blob_quads, sprite_quads
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import BlobShadow, Sprite, Transform
from engine.scene.hierarchy import shown_rows

_LAYOUT = "i_centre:3 i_across:3 i_up:3 i_frame:4 i_color:4/i"
_SHAPING = operator.attrgetter(*Sprites._fields)


def quads(centres: Any, across: Any, up: Any, colors: Any, frames: Any = (0, 0, 1, 1)) -> Array:
    out = np.empty((len(centres), FLOATS), np.float32)
    out[:, :3], out[:, 3:6], out[:, 6:9], out[:, 9:13], out[:, 13:] = centres, across, up, frames, colors
    return out


class SpritePass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._instances = gpu.ctx.buffer(reserve=128, dynamic=True)
        self._arrays: dict[Any, Any] = {}

    def draw(
        self, instances: Array, image: str | Image, flags: frozenset[str], cover: float, pixelated: bool = False
    ) -> None:
        gpu, program = self.gpu, self.gpu.program("sprite", flags)
        if program not in self._arrays:
            self._arrays[program] = gpu.vertex_array(program, (gpu.corners, "corner:2"), (self._instances, _LAYOUT))
        refill(self._instances, instances)
        picture = images(image) if isinstance(image, str) else image
        gpu.texture(picture, "clamped pixels" if pixelated else "clamped").use(0)
        set_uniforms(program, cover=cover)
        gpu.draw(self._arrays[program], moderngl.TRIANGLE_STRIP, vertices=4, instances=len(instances))

    def collect(self, state: RenderState, view: View, sun: Array | None = None, reach: float = 0.0) -> SpriteRuns:
        """The sprites in view, in drawing order; or, with `sun`, the cutouts within `reach`, facing it."""
        world, sprite = state.world, state.world.columns(Sprite)
        rows = shown_rows(world, Sprite)
        rows = rows[sprite.visible[rows] & (sprite.layers[rows] & view.camera.layers != 0)]
        if not len(rows):
            return []
        places, turns = state.poses(rows, view.alpha)
        places -= view.eye
        scales, distance = world.columns(Transform).scale, math3d.length(places)
        if sun is None:
            seen = view.sees(places, math3d.length(sprite.size.take(rows, 0) * scales.take(rows, 0)[:, :2]))
        else:
            seen = (sprite.blend[rows] == code("cutout")) & (distance < reach)
        kept = np.flatnonzero(seen & (distance <= sprite.far[rows]))
        if not len(kept):
            return []
        rows, places, turns = rows[kept], places.take(kept, 0), turns.take(kept, 0)
        axes = np.array([view.right, view.up, view.right * (1, 0, 1) if sun is None else math3d.cross((0, 1, 0), sun)])
        instances = sprite_quads(rows, places, turns, scales, _columns(world), axes, view.now)

        blend, image, depth = sprite.blend[rows], sprite.image[rows], places @ view.forward
        sheer, added = blend == code("alpha"), blend == code("add")
        order = np.lexsort((depth, image, np.where(sheer, -depth, 0), sheer + 2 * added))
        instances, kinds = instances.take(order, 0), np.array([blend, image, sprite.pixelated[rows]]).take(order, 1)
        starts = [0, *(np.flatnonzero((kinds[:, 1:] != kinds[:, :-1]).any(axis=0)) + 1).tolist()]
        return [
            (name_of(blending), name_of(picture), bool(pixelated), instances[start:end])
            for (blending, picture, pixelated), start, end in zip(kinds.T[starts].tolist(), starts, [*starts[1:], None])
        ]

    def draw_cutouts(self, runs: SpriteRuns, flags: frozenset[str]) -> None:
        for blend, image, pixelated, instances in runs:
            if blend == "cutout":
                self.gpu.state()
                self.draw(instances, image, flags | {"CUTOFF"}, 1.0, pixelated)

    def layers(self, runs: SpriteRuns, flags: frozenset[str]) -> list[Layer]:
        def draw(image: str | Image, cover: float, pixelated: bool, instances: Array) -> None:
            self.gpu.state(write=False, blend=True)
            self.draw(instances, image, flags, cover, pixelated)

        return [
            Layer(
                functools.partial(draw, image, float(blend != "add"), pixelated),
                found,
                found[:, :3],
                np.abs(found[:, 3:9]).max(axis=1) / 2,
                blend == "add",
            )
            for blend, image, pixelated, found in runs
            if blend != "cutout"
        ]

    def draw_blobs(self, state: RenderState, view: View, sun: Array, flags: frozenset[str], beyond: float) -> None:
        """The blob shadows further away than `beyond`, where the shadow map stops."""
        if len(rows := shown_rows(state.world, BlobShadow)):
            patches = _blobs(state, rows, view, sun, beyond)
            if len(seen := patches[view.sees(patches[:, :3], 2 * np.abs(patches[:, 3:9]).max(axis=1))]):
                self.gpu.state(write=False, blend=True)
                self.draw(seen, "blob", flags, 1.0)

    @staticmethod
    def warm(state: RenderState, view: View) -> None:
        """Compile the kernels, in a scene that may have no sprite or blob as yet."""
        rows = state.world.rows(BlobShadow, Transform)[:0]
        _blobs(state, rows, view, view.up, 0.0)
        sprite_quads(rows.copy(), *state.poses(rows, 1.0), np.ones((1, 3)), _columns(state.world), np.eye(3), 0.0)


def _columns(world: World) -> Sprites:
    return Sprites(*_SHAPING(world.columns(Sprite)))


def _blobs(state: RenderState, rows: Array, view: View, sun: Array, beyond: float) -> Array:
    columns = tuple(vars(state.world.columns(BlobShadow)).values())
    return blob_quads(rows, *state.poses(rows, view.alpha), columns, tuple(view.eye), tuple(sun), float(beyond))
