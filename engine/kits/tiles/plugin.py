"""The plugin that draws tile maps."""

from typing import Any

from engine.kits.tiles.tilemap import TileMap
from engine.render import Frame, RenderPass, RenderPlugin, draw_resource


class TilePass(RenderPass):
    def __init__(self, gpu: Any) -> None:
        from engine.kits.tiles.drawing import MapDrawer  # late, since it needs moderngl

        self._drawer = MapDrawer(gpu)

    def draw(self, frame: Frame) -> None:
        self._drawer.draw(frame.state, frame.view, frame.sprites, frame.flags)


class TilePlugin(RenderPlugin):
    """Draws the world's `TileMap`. A world that has that resource is drawn so even without it."""

    passes = (TilePass,)


draw_resource(TileMap, TilePlugin)
