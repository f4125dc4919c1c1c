"""Has the renderer collect what each world shows, and then draws them all at once."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine import math3d
from engine.content.images import array_of
from engine.content.materials import Sampler
from engine.ecs import name_of
from engine.errors import EngineError
from engine.kernel import Array, lanes
from engine.render.daylight import at_its_hour
from engine.render.deformed import SkewedBatch
from engine.render.lamps import nearest
from engine.render.passes import RenderPass, added_to
from engine.render.quads import FLOATS
from engine.render.renderer import Renderer
from engine.render.signs import Signs, sign_runs
from engine.render.sketch import overlays, tables
from engine.render.sketch.items import add_cards, add_models
from engine.render.sketch.particles import particle_quads
from engine.render.sketch.raster import Sheets, draw_views
from engine.render.sketch.stock import Stock
from engine.render.sketch.tables import Shelves, Table
from engine.render.sketch.triangles import LARGEST
from engine.render.sky import SkyPass, daylight_step, haze_step, layers_key
from engine.render.sprites import blobs_of
from engine.render.state import RenderState
from engine.render.uniforms import PLAIN_LIGHTS, view_block
from engine.render.view import CLIP, Overlay, View
from engine.scene import Camera, Environment

_WAYS = {"cutout": tables.CUT_OUT, "alpha": tables.BLENDED, "add": tables.ADDED}
_STYLES = {
    "plain": (overlays.PLAIN, Sampler()),
    "atlas": (overlays.ATLAS, Sampler(pixelated=True)),
    "pixels": (overlays.PICTURE, Sampler(pixelated=True)),
    "clamped": (overlays.PICTURE, Sampler(("clamp", "clamp"))),
}


class Shot(NamedTuple):
    """What one frame shows."""

    state: RenderState
    views: list[View]
    overlay: Overlay


class Sketches(NamedTuple):
    """Each has a sheet for each world, with its top row first. The last two are as in a `Survey`."""

    pixels: Array
    depth: Array
    entities: Array


class Sketcher:
    """Unless it `names_entities`, which takes longer, it gives no sheets of those."""

    def __init__(self, renderer: Renderer, size: tuple[int, int], *, names_entities: bool) -> None:
        self._renderer, self._size, self._names_entities = renderer, size, names_entities
        self._stock, self._sky = Stock(), SkyPass(renderer.gpu, fine=False)
        self._signs, self._passes = Signs(), 0
        self._items, self._bones = Table(tables.ITEM_WIDTH, np.float32), Table(4, np.float32)
        self._entities: list[tuple[int, Array]] = []  # of the items from some row on

    def draw(self, shots: Iterable[Shot]) -> Sketches:
        """The renderer's context must be the current one."""
        self._stock.begin_pass()
        self._items.count = self._bones.count = 0
        self._entities.clear()
        views, blocks, huds = [], [], []
        self._passes += 1
        self._signs.begin_frame(self._passes)
        for sheet, (state, own_views, overlay) in enumerate(shots):
            huds.append([(self._picture_for(image, style), style, quads) for image, style, quads in overlay])
            _refuse_what_it_cannot_show(state)
            self._renderer.gpu.begin_frame()
            state.levels.clear()  # so that a sketch follows from its world alone, and not from earlier ones
            for view in own_views:
                settings, block = self._add_view(state, view)
                views.append((sheet, *view.pixels, self._items.count, *settings))
                blocks.append(block)
        count, (width, height) = len(huds), self._size
        sheets = Sheets(
            colors=np.zeros((count, height, width + -width % lanes.COUNT), np.int32),
            depths=np.zeros((count, height, width), np.float32),
            entities=np.zeros((count * self._names_entities, height, width), np.int64),
        )
        entities = np.zeros(self._items.count, np.int64)
        for first, ids in self._entities:
            entities[first : first + len(ids)] = ids
        shelves = self._stock.shelves()
        if views:
            listed = np.array(views, np.int64), np.array(blocks), self._items.array, entities, self._bones.array
            draw_views(shelves, *listed, sheets)
        for runs, colors in zip(huds, sheets.colors):
            self._draw_overlay(runs, shelves, colors)
        overlays.unpack(sheets.colors, pixels := np.empty((count, height, width, 3), np.uint8))
        return Sketches(pixels, sheets.depths, sheets.entities)

    def _picture_for(self, image: Image.Image | None, style: str) -> int:
        """One that follows an array is taken as it is now, since the next world's HUD may write to that."""
        if image is None:
            return -1
        if (array := array_of(image)) is not None:
            image = Image.fromarray(array.copy())
        return self._stock.picture(image, _STYLES[style][1], has_holes=True)

    def _draw_overlay(self, runs: list[tuple[int, str, Array]], shelves: Shelves, colors: Array) -> None:
        box = 0, 0, *self._size
        for picture, style, quads in runs:
            if style == CLIP:
                left, top, right, bottom = quads[-1, [0, 3], :2].clip(0, self._size).astype(int).ravel().tolist()
                box = left, top, right, bottom
            else:
                overlays.draw_quads(quads, _STYLES[style][0], picture, shelves.levels, shelves.texels, box, colors)

    def _add_view(self, state: RenderState, view: View) -> tuple[tuple[int, ...], Array]:
        """The end of its row, and its block."""
        if max(view.pixels[2:]) > LARGEST:
            raise EngineError(f"a sketch is at most {LARGEST} pixels across or down, not {max(view.pixels[2:])}")
        renderer, env = self._renderer, state.environment(view)
        sun = math3d.normalize(env.sun)
        self._add_models(state, view)
        cards = renderer.sprites.collect(state, view) + sign_runs(state, view, self._signs)
        for blend, image, pixelated, quads in cards:
            self._add_cards(quads, image, _WAYS[blend], pixelated=pixelated)
        self._add_cards(blobs_of(state, view, sun, 0.0), "blob", tables.BLENDED, pixelated=False)
        most_lamps = min(renderer.quality.lights, PLAIN_LIGHTS)
        lamps = nearest(state.lights(view.now, 1.0), view.origin, view.planes, most_lamps)
        settings = self._sky_for(view, env), len(lamps), env.lighting, env.textures
        block = view_block(view, env, sun, lamps, 0, 0.0)
        self._add_particles(state, view, block)
        return settings, block

    def _add_particles(self, state: RenderState, view: View, block: Array) -> None:
        for ring in state.rings.values():
            kind = ring.kind
            for first, end in ring.spans(ring.alive(view.now)):
                born, quads = ring.data[first:end], np.empty((end - first, FLOATS), np.float32)
                count = particle_quads(born, ring.look, kind.lit, float(kind.near), block, view.origin, view.now, quads)
                way = tables.ADDED if kind.additive else tables.BLENDED
                self._add_cards(quads[:count], kind.image, way, pixelated=False)

    def _sky_for(self, view: View, env: Environment) -> int:
        if view.camera.height:  # which sees only the colour of the horizon
            env = Environment(zenith=env.horizon, horizon=env.horizon, nadir=env.horizon)
        step = daylight_step(env)

        def draw() -> Array:
            self._sky.update(at_its_hour(replace(env, hour=step[0], clouds=step[2])) if step else env)
            return self._sky.faces()

        return self._stock.sky((layers_key(env), step, haze_step(env)), draw)

    def _add_models(self, state: RenderState, view: View) -> None:
        models, stock, items, start = self._renderer.models, self._stock, self._items, self._items.count
        first_bones: dict[object, int] = {}
        draws = models.collect(state, view, view.planes)
        stocked = [stock.mesh(batch.mesh, is_posed=isinstance(batch, SkewedBatch)) for batch, _, _ in draws]
        row = items.extend(sum([len(draw[2]) * mesh.part_count for draw, mesh in zip(draws, stocked)]))
        for (batch, mode, instances), mesh in zip(draws, stocked):
            first_bone = -1
            if isinstance(batch, SkewedBatch):
                if batch.numbers not in first_bones:
                    first_bones[batch.numbers] = self._bones.add(batch.numbers.written.reshape(-1, 4))
                first_bone = first_bones[batch.numbers]
            row = add_models(instances, mode, mesh, first_bone, stock.parts.array, items.array, row)
        if self._names_entities:  # the same instances come again in the same order, but for the scatters' at the end
            for batch, _, instances in models.collect(state, view, view.planes, numbered=True):
                count = stock.mesh(batch.mesh, is_posed=isinstance(batch, SkewedBatch)).part_count
                entities = state.world.ids[instances[:, 3].astype(np.int64) - 1].repeat(count)
                self._entities.append((start, entities))
                start += len(entities)

    def _add_cards(self, quads: Array, image: str | Image.Image, way: int, *, pixelated: bool) -> None:
        if len(quads):
            part = self._stock.card(image, is_cutout=way == tables.CUT_OUT, pixelated=pixelated)
            first = self._items.extend(len(quads))
            add_cards(quads, part, way, self._stock.parts.array, self._items.array, first)


def _refuse_what_it_cannot_show(state: RenderState) -> None:
    parts = [f"{added.__name__} draws" for added in added_to(state.world) if issubclass(added, RenderPass)]
    for row in state.cameras(into_textures=True).tolist():
        parts.append(f"a camera draws into {name_of(state.world.columns(Camera).target.item(row))}")
    if parts:
        raise EngineError(f"a sketch cannot show what {parts[0]}: give sketch=False")
