"""Billboards, cards and blob shadows: one instanced draw for each run that shares a picture."""

from typing import Any

import moderngl
import numpy as np

from engine import math3d
from engine.content.images import images
from engine.content.mesh import to_linear
from engine.ecs import code, name_of
from engine.kernel import Array
from engine.render.gpu import Gpu, refill, set_uniforms
from engine.render.stage import Stage
from engine.render.view import View
from engine.scene import BlobShadow, Sprite, Transform

_LAYOUT = "i_centre:3 i_across:3 i_up:3 i_frame:4 i_color:4/i"
_UP = np.array([0.0, 1.0, 0.0])

Runs = list[tuple[str, str, bool, Array]]  # blend, image, pixelated, instances


def quads(centres: Any, across: Any, up: Any, colors: Any, frames: Any = (0, 0, 1, 1)) -> Array:
    out = np.empty((len(centres), 17), np.float32)
    out[:, :3], out[:, 3:6], out[:, 6:9], out[:, 9:13], out[:, 13:] = centres, across, up, frames, colors
    return out


class SpritePass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._instances = gpu.ctx.buffer(reserve=128, dynamic=True)
        self._arrays: dict[Any, Any] = {}

    def draw(self, instances: Array, image: str, flags: frozenset[str], cover: float, pixelated: bool = False) -> None:
        gpu, program = self.gpu, self.gpu.program("sprite", flags)
        if program not in self._arrays:
            self._arrays[program] = gpu.vertex_array(program, (gpu.corners, "corner:2"), (self._instances, _LAYOUT))
        refill(self._instances, instances)
        gpu.texture(images(image), "pixels" if pixelated else "clamped").use(0)
        set_uniforms(program, cover=cover)
        gpu.draw(self._arrays[program], moderngl.TRIANGLE_STRIP, vertices=4, instances=len(instances))

    def collect(self, stage: Stage, view: View, sun: Array | None = None, reach: float = 0.0) -> Runs:
        """The sprites in view, in drawing order; or, with `sun`, the cutouts within `reach`, facing it."""
        world, sprite = stage.world, stage.world.columns(Sprite)
        rows = world.rows(Sprite, Transform)
        rows = rows[sprite.visible[rows] & (sprite.layers[rows] & view.camera.layers != 0)]
        if not len(rows):
            return []
        places, turns = stage.poses(rows, view.alpha)
        places -= view.eye
        sizes = sprite.size[rows] * world.columns(Transform).scale[rows, :2]
        distance = math3d.length(places)
        if sun is None:
            seen = view.sees(places, math3d.length(sizes))
        else:
            seen = (sprite.blend[rows] == code("cutout")) & (distance < reach)
        seen &= distance <= sprite.far[rows]
        rows, places, turns, sizes = rows[seen], places[seen], turns[seen], sizes[seen]
        if not len(rows):
            return []

        across, up = np.tile(view.right, (len(rows), 1)), np.tile(view.up, (len(rows), 1))
        if (upright := sprite.facing[rows] == code("upright")).any():
            side = view.right * (1, 0, 1) if sun is None else math3d.cross(_UP, sun)
            across[upright], up[upright] = math3d.normalize(side), _UP
        if (fixed := sprite.facing[rows] == code("fixed")).any():
            across[fixed], up[fixed] = math3d.right(turns[fixed]), math3d.up(turns[fixed])
        sin, cos = np.sin(sprite.roll[rows, None]), np.cos(sprite.roll[rows, None])
        across, up = (across * cos + up * sin) * sizes[:, :1], (up * cos - across * sin) * sizes[:, 1:]
        shift, sheet = 0.5 - sprite.pivot[rows], sprite.sheet[rows]
        played = np.floor(np.maximum(view.now - sprite.start[rows], 0) * sprite.rate[rows])
        frame = sprite.frame[rows] + played % np.maximum(sprite.frames[rows], 1)
        cell = np.column_stack([frame % sheet[:, 0], frame // sheet[:, 0]])
        frames = np.hstack([(cell + 0.002) / sheet, (cell + 0.998) / sheet])  # never into the next frame
        colors = to_linear(sprite.tint[rows])
        colors[:, :3] *= 1 + sprite.glow[rows, None]
        instances = quads(places + across * shift[:, :1] + up * shift[:, 1:], across, up, colors, frames)

        blend, image, depth = sprite.blend[rows], sprite.image[rows], places @ view.forward
        sheer, added = blend == code("alpha"), blend == code("add")
        order = np.lexsort((depth, image, np.where(sheer, -depth, 0), sheer + 2 * added))
        kinds = np.column_stack([blend, image, sprite.pixelated[rows]])[order]
        starts = np.flatnonzero(np.diff(kinds, axis=0).any(axis=1)) + 1
        return [
            (name_of(kind[0]), name_of(kind[1]), bool(kind[2]), run)
            for kind, run in zip(kinds[[0, *starts]].tolist(), np.split(instances[order], starts))
        ]

    def draw_runs(self, runs: Runs, flags: frozenset[str], cutouts: bool) -> None:
        self.gpu.state(write=cutouts, blend=not cutouts)
        for blend, image, pixelated, instances in runs:
            if (blend == "cutout") == cutouts:
                self.draw(instances, image, flags | {"CUTOFF"} if cutouts else flags, float(blend != "add"), pixelated)

    def draw_blobs(self, stage: Stage, view: View, sun: Array, flags: frozenset[str], beyond: float) -> None:
        """The blob shadows further away than `beyond`, where the shadow map stops."""
        rows, blob = stage.world.rows(BlobShadow, Transform), stage.world.columns(BlobShadow)
        if not len(rows):
            return
        places, turns = stage.poses(rows, view.alpha)
        grounded, size = blob.grounded[rows], blob.size[rows]
        normal = np.where(grounded[:, None], math3d.up(turns), _UP)
        above = np.where(grounded, 0.0, places[:, 1] - blob.floor[rows])[:, None]
        slant = normal * (normal @ sun)[:, None] - sun
        slant /= np.maximum(normal @ sun, 0.35)[:, None]  # how far a shadow falls for each metre of height
        across = math3d.normalize(math3d.cross(math3d.forward(turns), normal))
        along, thrown = math3d.cross(normal, across), slant * blob.height[rows, None]
        way = math3d.normalize(thrown)
        stretch = math3d.length(thrown) / np.maximum(size.mean(axis=1), 1e-6)
        across, along = (
            (axis + way * (math3d.dot(axis, way) * stretch)[:, None]) * side[:, None] * 1.4
            for axis, side in ((across, size[:, 0]), (along, size[:, 1]))
        )
        centres = places - view.eye - normal * above + slant * np.maximum(above, 0) + thrown / 2
        distance = math3d.length(centres)
        centres += normal * (0.03 + distance[:, None] * 0.001)  # clear of the ground, as depth gets coarser
        colors = np.zeros((len(rows), 4))
        colors[:, 3] = blob.opacity[rows] / (1 + np.abs(above[:, 0]) / (4 * size.max(axis=1) + 1e-6))
        if beyond:
            colors[:, 3] *= np.clip((distance / beyond - 0.8) / 0.2, 0, 1)
        seen = view.sees(centres, math3d.length(across) + math3d.length(along)) & (colors[:, 3] > 0)
        if seen.any():
            self.gpu.state(write=False, blend=True)
            self.draw(quads(centres, across, along, colors)[seen], "blob", flags, 1.0)
