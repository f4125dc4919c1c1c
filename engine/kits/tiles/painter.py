"""Pictures of a tile map, pixel for pixel. The renderer shows these, so no zoom can open a seam between tiles."""

# portable: ignore file, since this is only drawn

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageColor

from engine.content import images, keyed
from engine.kits.tiles.tilemap import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Layer, MapObject, Tile, TileMap
from engine.kits.tiles.values import channels

Area = tuple[int, int, int, int]  # left, top, right and bottom, in pixels
_FLIPS = {
    FLIP_DIAGONAL: Image.Transpose.TRANSPOSE,
    FLIP_X: Image.Transpose.FLIP_LEFT_RIGHT,
    FLIP_Y: Image.Transpose.FLIP_TOP_BOTTOM,
}


def frame_of(tile: Tile, seconds: float) -> int:
    """The id of the tile that an animated one shows at a time."""
    left = seconds * 1000 % max(sum(duration for _, duration in tile.frames), 1)
    for shown, duration in tile.frames:
        if (left := left - duration) < 0:
            return shown
    return tile.id


class Painter:
    """Draws a map as it looks at one time. It keeps the tiles that it has cut out."""

    def __init__(self, tilemap: TileMap, seconds: float = 0.0) -> None:
        self.map, self.seconds = tilemap, seconds
        self._cut: dict[int, tuple[Image.Image, tuple[int, int]]] = {}

    def tile(self, gid: int) -> Image.Image:
        """One tile's picture, flipped as its gid says."""
        return self._tile(gid)[0]

    def picture(self, area: Area | None = None, layers: Sequence[Layer] | None = None) -> Image.Image:
        """The whole map or an area of it in pixels, with all its visible layers or just some."""
        area = area or (0, 0, self.map.width * self.map.tile_size, self.map.height * self.map.tile_size)
        size = area[2] - area[0], area[3] - area[1]
        picture = Image.new("RGBA", size)
        for layer in self.map.layers if layers is None else layers:
            if not layer.visible:
                continue
            sheet = Image.new("RGBA", size)
            left = area[0] - layer.offset[0]
            top = area[1] - layer.offset[1]
            if layer.tiles is not None:
                self._draw_tiles(sheet, layer, left, top)
            for found in sorted(layer.objects, key=lambda found: found.y) if layer.top_down else layer.objects:
                if found.gid and found.visible:
                    self._draw_object(sheet, found, left, top)
            *rgb, alpha = channels(layer.tint)
            if (tint := (*rgb, round(alpha * layer.opacity))) != (255,) * 4:
                sheet = ImageChops.multiply(sheet, Image.new("RGBA", size, tint))
            picture.alpha_composite(sheet)
        return picture

    def _tile(self, gid: int) -> tuple[Image.Image, tuple[int, int]]:
        if gid not in self._cut:
            tileset, tile = self.map.tile(gid)
            if tile.frames:
                tileset, tile = self.map.tile(tileset.first + frame_of(tile, self.seconds))
            (w, h), (row, column) = tileset.size, divmod(tile.id, max(tileset.columns, 1))
            x, y = tileset.margin + column * (w + tileset.spacing), tileset.margin + row * (h + tileset.spacing)
            x, y, w, h = tile.area if tile.image else (x, y, w, h)
            picture = images(tile.image or tileset.image).crop((x, y, x + w, y + h))
            if tileset.key:
                picture = keyed(picture, ImageColor.getrgb(tileset.key))
            for bit, flip in _FLIPS.items():
                picture = picture.transpose(flip) if gid & bit else picture
            self._cut[gid] = picture, tileset.offset
        return self._cut[gid]

    def _draw_tiles(self, sheet: Image.Image, layer: Layer, left: int, top: int) -> None:
        side = self.map.tile_size
        spill = max((max(t.size) + max(map(abs, t.offset)) - 1 for t in self.map.tilesets), default=0) // side
        x0, y0 = max(left // side - spill, 0), max(top // side - spill, 0)
        x1, y1 = (max(-(-end // side) + spill, 0) for end in (left + sheet.width, top + sheet.height))
        block = layer.tiles[y0:y1, x0:x1]
        if not block.any():
            return
        gids, places = np.unique(block, return_inverse=True)
        cut = [self._tile(gid) if gid else (Image.new("RGBA", (side, side)), (0, 0)) for gid in gids.tolist()]
        if all(picture.size == (side, side) and offset == (0, 0) for picture, offset in cut):  # none overlap
            tiles = np.frombuffer(b"".join(picture.tobytes() for picture, _ in cut), np.uint8).reshape(
                -1, side, side, 4
            )
            pixels = tiles[places.reshape(block.shape)].swapaxes(1, 2).reshape(len(block) * side, -1, 4)
            sheet.paste(Image.fromarray(pixels), (x0 * side - left, y0 * side - top))
            return
        for y, x in np.argwhere(block).tolist():
            picture, (dx, dy) = self._tile(block.item(y, x))
            sheet.alpha_composite(
                picture, ((x0 + x) * side + dx - left, (y0 + y + 1) * side - picture.height + dy - top)
            )

    def _draw_object(self, sheet: Image.Image, found: MapObject, left: int, top: int) -> None:
        (picture, offset), side = self._tile(found.gid), self.map.tile_size
        w, h = found.width * side or picture.width, found.height * side or picture.height
        x = found.x * side - left
        y = found.y * side - top
        reach = math.hypot(w, h) + math.hypot(*offset)
        if not (-reach < x < sheet.width + reach and -reach < y < sheet.height + reach):
            return
        align = self.map.tile(found.gid)[0].alignment
        across = (1 + ("right" in align) - ("left" in align)) / 2
        down = (1 + ("bottom" in align) - ("top" in align)) / 2
        x0, y0 = max(math.floor(x - reach), 0), max(math.floor(y - reach), 0)
        size = min(math.ceil(x + reach), sheet.width) - x0, min(math.ceil(y + reach), sheet.height) - y0
        sin, cos = math.sin(math.radians(found.rotation)), math.cos(math.radians(found.rotation))
        back = np.array([[cos, sin], [-sin, cos]]) * [[picture.width / w], [picture.height / h]]  # sheet to tile
        start = back @ (x0 - x, y0 - y) + (across * picture.width, down * picture.height) - offset
        matrix = np.column_stack([back, start]).ravel().tolist()
        sheet.alpha_composite(picture.transform(size, Image.Transform.AFFINE, matrix), (x0, y0))
