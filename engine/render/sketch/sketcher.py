"""Has the renderer collect what each world shows, and then draws them all at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.errors import EngineError
from engine.kernel import Array
from engine.render.daylight import at_its_hour
from engine.render.deformed import SkewedBatch
from engine.render.lamps import nearest
from engine.render.passes import RenderPass, added_to
from engine.render.renderer import Renderer
from engine.render.sketch import tables
from engine.render.sketch.items import add_cards, add_models
from engine.render.sketch.raster import Sheets, draw_views
from engine.render.sketch.stock import Stock
from engine.render.sketch.tables import Table
from engine.render.sketch.triangles import LARGEST
from engine.render.sky import SkyPass, daylight_step, layers_key
from engine.render.sprites import blobs_of
from engine.render.state import RenderState, views_of
from engine.render.uniforms import PLAIN_LIGHTS, view_block
from engine.render.view import View
from engine.scene import Environment

_WAYS = {"cutout": tables.CUT_OUT, "alpha": tables.BLENDED, "add": tables.ADDED}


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
        self._items, self._bones = Table(tables.ITEM_WIDTH, np.float32), Table(4, np.float32)
        self._entities: list[tuple[int, Array]] = []  # of the items from some row on

    def draw(self, states: Sequence[RenderState]) -> Sketches:
        """The renderer's context must be the current one. The states must be in use for nothing else."""
        self._stock.begin_pass()
        self._items.count = self._bones.count = 0
        self._entities.clear()
        views, blocks = [], []
        for sheet, state in enumerate(states):
            for added in added_to(state.world):
                if issubclass(added, RenderPass):
                    raise EngineError(f"a sketch cannot show what {added.__name__} draws: use observation='pixels'")
            self._renderer.gpu.begin_frame()
            state.levels.clear()  # so that a sketch follows from its world alone, and not from earlier ones
            for view in views_of(state, self._size, 1.0):
                settings, block = self._add_view(state, view)
                views.append((sheet, *view.pixels, self._items.count, *settings))
                blocks.append(block)
        shape = len(states), *self._size[::-1]
        sheets = Sheets(
            colors=np.zeros((*shape, 3), np.uint8),
            depths=np.zeros(shape, np.float32),
            entities=np.zeros((len(states) * self._names_entities, *shape[1:]), np.int64),
        )
        entities = np.zeros(self._items.count, np.int64)
        for first, ids in self._entities:
            entities[first : first + len(ids)] = ids
        if views:
            listed = np.array(views, np.int64), np.array(blocks), self._items.array, entities, self._bones.array
            draw_views(self._stock.shelves(), *listed, sheets)
        return Sketches(*sheets)

    def _add_view(self, state: RenderState, view: View) -> tuple[tuple[int, ...], Array]:
        """The end of its row, and its block."""
        if max(view.pixels[2:]) > LARGEST:
            raise EngineError(f"a sketch is at most {LARGEST} pixels across or down, not {max(view.pixels[2:])}")
        renderer, env = self._renderer, state.environment(view)
        sun = math3d.normalize(env.sun)
        self._add_models(state, view)
        for blend, image, pixelated, quads in renderer.sprites.collect(state, view):
            self._add_cards(quads, str(image), _WAYS[blend], pixelated=pixelated)
        self._add_cards(blobs_of(state, view, sun, 0.0), "blob", tables.BLENDED, pixelated=False)
        most_lamps = min(renderer.quality.lights, PLAIN_LIGHTS)
        lamps = nearest(state.lights(view.now, 1.0), view.origin, view.planes, most_lamps)
        settings = self._sky_for(view, env), len(lamps), env.lighting, env.textures
        return settings, view_block(view, env, sun, lamps, 0, 0.0)

    def _sky_for(self, view: View, env: Environment) -> int:
        if view.camera.height:  # which sees only the colour of the horizon
            env = Environment(zenith=env.horizon, horizon=env.horizon, nadir=env.horizon)
        step = daylight_step(env)

        def draw() -> Array:
            self._sky.update(at_its_hour(replace(env, hour=step[0], clouds=step[2])) if step else env)
            return self._sky.faces()

        return self._stock.sky((layers_key(env), step), draw)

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

    def _add_cards(self, quads: Array, image: str, way: int, *, pixelated: bool) -> None:
        if len(quads):
            part = self._stock.card(image, is_cutout=way == tables.CUT_OUT, pixelated=pixelated)
            first = self._items.extend(len(quads))
            add_cards(quads, part, way, self._stock.parts.array, self._items.array, first)
