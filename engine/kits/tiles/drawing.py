"""Draws a world's `TileMap` from pictures of its pieces, and lights it and the sprites under a `Darkness`."""

# portable: ignore file, since this is only drawn

import functools
import itertools
import math
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from PIL import Image

from engine import EngineError
from engine.content import images, to_linear
from engine.ecs import rgba
from engine.kernel import Array
from engine.kits.tiles.darkness import SAMPLES, Darkness, add_light, cast, light_map, light_sprites, lights_in_view
from engine.kits.tiles.painter import Painter, frame_of
from engine.kits.tiles.relief import SPAN, spanning
from engine.kits.tiles.tilemap import Layer, TileMap
from engine.render import RenderState, SpriteRuns, View
from engine.render.gpu import Gpu, set_uniforms

_SHADER = str(Path(__file__).with_name("tiles.glsl"))
_PIECE = 384  # pixels on a side
_KEPT = 400  # pieces; beyond this many, those out of view are dropped
_DEPTH = -0.5  # the height of the lowest layer: below all that stands on the map
_WIDEST = 160  # cells; no more than this many across are lit


def _looks(tilemap: TileMap, now: float) -> list[Any]:
    """All that its picture depends on, as values that do not change when the map does."""
    frames = [frame_of(tile, now) for tileset in tilemap.tilesets for tile in tileset.tiles if tile.frames]
    layers = [
        (None if layer.tiles is None else layer.tiles.tobytes(), layer.visible, layer.opacity, layer.tint, layer.offset)
        for layer in tilemap.layers
    ]
    objects = [(o.gid, o.x, o.y, o.width, o.height, o.rotation, o.visible) for o in tilemap.objects]
    return [images.version, tilemap.width, tilemap.background, frames, layers, objects]


@functools.lru_cache(16)
def _linear(color: Any) -> Array:
    return to_linear(rgba(color))


class MapDrawer:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._arrays: dict[Any, Any] = {}
        self._looks: list[Any] = []
        self._painter = Painter(TileMap(1, 1))
        self._pieces: dict[tuple[int, int, int], Image.Image] = {}
        self._veils: dict[int, Image.Image] = {}
        self._light: Any = None
        self._opaque: object = None
        self._casts: dict[tuple[float, ...], Any] = {}  # by place and radius, for as long as `_opaque` holds

    def draw(self, state: RenderState, view: View, runs: SpriteRuns, flags: frozenset[str]) -> None:
        """Draw the map, if there is one, and change the colours in `runs` to suit its light."""
        tilemap, darkness = state.world.find_resource(TileMap), state.world.find_resource(Darkness)
        if tilemap is None:
            return
        if (looks := _looks(tilemap, view.now)) != self._looks or self._painter.map is not tilemap:
            self._looks = looks
            self._painter = Painter(tilemap, view.now)
            self._pieces = {}
            self._veils = {}
        eye, uniforms, height, facing = view.eye[::2], {}, view.eye[1], view.forward[1]
        if tilemap.upright:
            if darkness:
                raise EngineError("a Darkness cannot light a TileMap that is upright")
            eye, height, facing = np.array([view.eye[0], tilemap.height - view.eye[1]]), view.eye[2], view.forward[2]
            flags |= {"UPRIGHT"}
        half = np.array([view.pixels[2] / view.pixels[3], 1]) * view.camera.height / 2 + 0.5
        if not view.camera.height or facing > -0.999:  # not square on, so any of it may be in view
            half = np.abs(eye) + (tilemap.width, tilemap.height)
        if darkness:
            flags, uniforms = flags | {"DARK"}, self._darken(state, view, darkness, np.minimum(half, _WIDEST / 2), runs)
        drawn: dict[tuple[int, int, int], Image.Image] = {}
        for plane, (factor, layers) in enumerate(itertools.groupby(tilemap.layers, lambda layer: layer.parallax)):
            origin = (eye - tilemap.parallax_origin) * np.subtract(1, factor) - eye
            program = self.gpu.program(_SHADER, flags | {"LOWEST"} if plane == 0 else flags)
            set_uniforms(program, level=_DEPTH + plane * 0.002 - height, **uniforms)
            drawn |= self._draw_plane(program, plane, list(layers), origin, half, bool(darkness) and plane == 0)
        if len(self._pieces) > _KEPT:
            self._pieces = drawn

    def _draw_plane(
        self, program: Any, plane: int, layers: list[Layer], origin: Array, half: Array, endless: bool
    ) -> dict[tuple[int, int, int], Image.Image]:
        """Draw layers that move together, with their top left at `origin` from the eye. Returns the pieces used."""
        gpu = self.gpu
        tilemap = self._painter.map
        drawn = {}
        if program not in self._arrays:
            self._arrays[program] = gpu.vertex_array(program, (gpu.corners, "corner:2"))
        side = _PIECE / tilemap.tile_size
        (left, top), spans = origin.tolist(), []
        for start, reach, cells in zip((left, top), half.tolist(), (tilemap.width, tilemap.height)):
            first, last = math.floor((-reach - start) / side), math.floor((reach - start) / side)
            if not endless:  # one more all round, for whatever hangs over the edge
                first, last = max(first, -1), min(last, math.ceil(cells / side))
            spans.append(range(first, last + 1))
        gpu.state(blend=not endless)
        for x, y in itertools.product(*spans):
            if (plane, x, y) not in self._pieces:
                self._pieces[plane, x, y] = self._piece(layers, x, y, plane == 0)
            drawn[plane, x, y] = piece = self._pieces[plane, x, y]
            if endless or piece.width > 1:
                gpu.texture(piece, "clamped pixels").use(0)
                area = x * side + left, y * side + top, (x + 1) * side + left, (y + 1) * side + top
                set_uniforms(program, area=area)
                gpu.draw(self._arrays[program], moderngl.TRIANGLE_STRIP)
        return drawn

    def _piece(self, layers: list[Layer], x: int, y: int, lowest: bool) -> Image.Image:
        """Its picture, which is a single pixel if it is all clear."""
        tilemap = self._painter.map
        left = x * _PIECE
        top = y * _PIECE
        piece = self._painter.picture((left, top, left + _PIECE, top + _PIECE), layers)
        if lowest and tilemap.background:
            ground, side = Image.new("RGBA", piece.size), tilemap.tile_size
            ground.paste(tilemap.background, (-left, -top, tilemap.width * side - left, tilemap.height * side - top))
            piece = Image.alpha_composite(ground, piece)
        return piece if piece.getbbox() else Image.new("RGBA", (1, 1))

    def _darken(
        self, state: RenderState, view: View, darkness: Darkness, half: Array, runs: SpriteRuns
    ) -> dict[str, Any]:
        """Work out the light in view, give it to the sprites, and return the uniforms that give it to the map."""
        (x, _, y), (across, down) = view.eye.tolist(), half.tolist()
        left, top = math.floor(x - across), math.floor(y - down)
        size = math.ceil(2 * across + 1) * SAMPLES, math.ceil(2 * down + 1) * SAMPLES
        total, samples = np.zeros((3, size[1], size[0]), np.float32), np.empty((size[1], size[0], 4), np.uint8)
        for (shares, column, row), color in self._lights(state, view, darkness, (x, y, across, down)):
            add_light(total, shares, column - left * SAMPLES, row - top * SAMPLES, *color)
        explored = np.ascontiguousarray(darkness.explored, np.float32)
        ambient = _linear(darkness.ambient if isinstance(darkness.ambient, str) else tuple(darkness.ambient))
        light_map(total, ambient, explored, left, top, np.empty(size[0], np.float32), samples)
        if self._light is None or self._light.size != size:
            self._light = self.gpu.ctx.texture(size, 4)
        self._light.write(samples)
        self._light.use(1)
        self.gpu.texture(self._veil(darkness.veil), "pixels").use(2)
        for blend, _, _, instances in runs:
            light_sprites(instances, samples, x - left, y - top, blend == "add")
        light_area = left - x, top - y, size[0] / SAMPLES, size[1] / SAMPLES
        return {"light_map": 1, "veil": 2, "light_area": light_area, "veil_area": (-x % SPAN, -y % SPAN, SPAN, SPAN)}

    def _lights(self, state: RenderState, view: View, darkness: Darkness, area: Any) -> list[tuple[Any, list[float]]]:
        """The `cast` and colour of each light in view. Only those that have moved are cast again."""
        lights, opaque = state.lights(view.now, view.alpha), np.ascontiguousarray(darkness.opaque, np.bool_)
        count = lights_in_view(lights, area, _WIDEST / 4, float(view.now), float(darkness.flicker))
        if (walls := (opaque.shape, opaque.tobytes())) != self._opaque:
            self._opaque, self._casts = walls, {}
        shown = [((x, y, radius), color) for x, y, radius, *color in lights[:count, :6].tolist()]
        self._casts = {key: self._casts.get(key) or cast(opaque, *key) for key, _ in shown}
        return [(self._casts[key], color) for key, color in shown]

    def _veil(self, gid: int) -> Image.Image:
        if gid not in self._veils:
            tilemap, side = self._painter.map, self._painter.map.tile_size * SPAN
            self._veils[gid] = Image.new("RGBA", (side, side), "black")
            if gid:
                block = Layer("", spanning(gid, tilemap.tile(gid)[0].columns, (SPAN, SPAN)))
                self._veils[gid].alpha_composite(self._painter.picture((0, 0, side, side), [block]))
        return self._veils[gid]
