"""A map without its monsters, items and furniture, as a world is to have it."""

from dataclasses import replace

import numpy as np

from engine import World
from engine.collision import Walls
from engine.kits.tiles import Darkness, TileMap, dress
from engine.scene import Environment
from games.crawl import maps

LIQUIDS = "lava", "water"
_MOST_GLOWS = 400  # of each


class Ground:
    def __init__(self, source: TileMap) -> None:
        layers = [replace(layer, objects=[one for one in layer.objects if not one.kind]) for layer in source.layers]
        tilemap = replace(source, layers=layers, properties=maps.PROPERTIES | source.properties, original=None).copy()
        self._solid, self._opaque = maps.grids(tilemap)
        self._tilemap, self._veil = tilemap, dress(tilemap)
        tilemap.forget_unused_tiles()
        self.glows: dict[str, list[list[float]]] = {  # the places at which each liquid does
            kind: (np.argwhere(tilemap.where(kind)[1::2, 1::2])[:_MOST_GLOWS, ::-1] * 2 + 1.5).tolist()
            for kind in LIQUIDS
        }

    def lay(self, world: World) -> None:
        """Give the world a copy of its own."""
        tilemap = world.set_resource(self._tilemap.copy())
        world.set_resource(Walls(self._solid.copy()))
        world.set_resource(Environment(bloom=0.25))
        world.set_resource(Darkness(self._opaque.copy(), str(tilemap.properties["ambient"]), self._veil))
