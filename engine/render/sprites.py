"""Billboards, cards and blob shadows: one instanced draw for each run that shares a picture."""

import functools
import operator
from typing import Any

import moderngl
import numpy as np
from PIL.Image import Image

from engine import math3d
from engine.content.images import images
from engine.ecs import name_of
from engine.kernel import Array
from engine.render.gpu import Gpu, refill, set_uniforms
from engine.render.layering import DepthLayer
from engine.render.passes import SpriteRuns
from engine.render.quads import FLOATS, Sprites, blob_quads, choose_sprites, sprite_quads
from engine.render.state import RenderState
from engine.render.view import View
from engine.scene import BlobShadow, Sprite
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
        if not len(rows := shown_rows(state.world, Sprite)):
            return []
        return _runs(state, rows, view, sun, reach)

    def draw_cutouts(self, runs: SpriteRuns, flags: frozenset[str]) -> None:
        for blend, image, pixelated, instances in runs:
            if blend == "cutout":
                self.gpu.state()
                self.draw(instances, image, flags | {"CUTOFF"}, 1.0, pixelated)

    def layers(self, runs: SpriteRuns, flags: frozenset[str]) -> list[DepthLayer]:
        def draw(image: str | Image, cover: float, pixelated: bool, instances: Array) -> None:
            self.gpu.state(write=False, blend=True)
            self.draw(instances, image, flags, cover, pixelated)

        return [
            DepthLayer(
                functools.partial(draw, image, float(blend != "add"), pixelated),
                found,
                found[:, :3],
                0.0 if blend == "add" else np.abs(found[:, 3:9]).max(axis=1) / 2,
                blend == "add",
            )
            for blend, image, pixelated, found in runs
            if blend != "cutout"
        ]

    def draw_blobs(self, state: RenderState, view: View, sun: Array, flags: frozenset[str], beyond: float) -> None:
        """The blob shadows further away than `beyond`, where the shadow map stops."""
        if len(seen := blobs_of(state, view, sun, beyond)):
            self.gpu.state(write=False, blend=True)
            self.draw(seen, "blob", flags, 1.0)

    def warm(self, flags: frozenset[str]) -> None:
        """Compile the shader, in a scene that may have no sprite or blob as yet."""
        self.gpu.state(write=False, blend=True)
        self.draw(np.zeros((1, FLOATS), np.float32), "glow", flags, 0.0)


def _runs(state: RenderState, rows: Array, view: View, sun: Array | None, reach: float) -> SpriteRuns:
    poses, sprite = state.pose_columns(view.alpha), Sprites(*_SHAPING(state.world.columns(Sprite)))
    chosen, runs = np.empty(len(rows), np.int64), np.empty((len(rows), 4), np.int64)
    sight = view.origin, tuple(view.forward.tolist()), view.planes, view.camera.layers, float(reach)
    count, found = choose_sprites(rows, poses, sprite, *sight, chosen, runs)
    x, _, z = right = view.right.tolist()
    axes = np.array([right, view.up.tolist(), (x, 0.0, z) if sun is None else math3d.cross((0, 1, 0), sun)])
    sprite_quads(
        chosen[:count], poses, sprite, view.origin, axes, view.now, instances := np.empty((count, FLOATS), "f4")
    )
    listed = runs[:found].tolist()
    return [
        (name_of(blend), name_of(picture), bool(pixelated), instances[start:end])
        for (blend, picture, pixelated, end), start in zip(listed, [0, *(run[3] for run in listed)])
    ]


def blobs_of(state: RenderState, view: View, sun: Array, beyond: float) -> Array:
    if not len(rows := shown_rows(state.world, BlobShadow)):
        return np.zeros((0, FLOATS), np.float32)
    columns, out = tuple(vars(state.world.columns(BlobShadow)).values()), np.empty((len(rows), FLOATS), np.float32)
    sight = view.origin, view.planes, tuple(sun.tolist()), float(beyond)
    return out[: blob_quads(rows, state.pose_columns(view.alpha), columns, *sight, out)]
