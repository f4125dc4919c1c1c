"""A map of square tiles, as plain data in Tiled's terms. Places are in cells: x runs right and y down."""

import copy
import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np

from engine.collision import Platforms
from engine.errors import EngineError, suggest
from engine.kernel import Array
from engine.scene import Sprite

MAX_CELLS = 1024  # on a side
FLIP_X = 1 << 31
FLIP_Y = 1 << 30
FLIP_DIAGONAL = 1 << 29
NUMBER = (1 << 28) - 1  # the bits of a gid that are not flips
SHAPES = ("ellipse", "capsule", "point", "polygon", "polyline")

# A colour or a file is text, an object is its id, and a custom class is a dict of the members that are set.
Properties = dict[str, Any]


@dataclass
class Tile:
    """What a tileset says of one of its tiles."""

    id: int
    kind: str = ""  # its class
    image: str = ""  # if it has a picture of its own
    area: tuple[int, int, int, int] = (0, 0, 0, 0)  # left, top, width and height in that picture
    frames: list[tuple[int, int]] = field(default_factory=list)  # a tile's id and milliseconds
    properties: Properties = field(default_factory=dict)


@dataclass
class Tileset:
    """Tiles cut from one `image`, or each with its own. A map calls them by gid: `first` plus their id."""

    name: str
    first: int = 1
    image: str = ""
    size: tuple[int, int] = (16, 16)  # of a tile, in pixels, as are the next three
    margin: int = 0
    spacing: int = 0
    offset: tuple[int, int] = (0, 0)
    columns: int = 1
    count: int = 1
    key: str = ""  # a colour that is drawn clear, besides magenta
    alignment: str = "bottomleft"  # the point of a tile object that is at its place
    tiles: list[Tile] = field(default_factory=list)  # only those with something to say
    source: str = ""  # its own file, if it is not part of the map's
    kind: str = ""  # its class
    properties: Properties = field(default_factory=dict)

    def gid(self, kind: str) -> int:
        """That of the first tile of this class."""
        return self.first + self._first_of(kind).id

    def _first_of(self, kind: str) -> Tile:
        for tile in self.tiles:
            if tile.kind == kind:
                return tile
        raise EngineError(f"the tileset {self.name} has no {kind!r}: {suggest(kind, {t.kind for t in self.tiles})}")

    def sprite(self, kind: str, tile_size: int = 16) -> Sprite:
        """That tile as a sprite that stands on its place. Its properties `frames`, `rate` and `glow` carry over.

        The tiles must be cut from one picture, with no margin or spacing.
        """
        tile, rows = self._first_of(kind), -(-self.count // self.columns)
        size, given = (self.size[0] / tile_size, self.size[1] / tile_size), tile.properties
        sprite = Sprite(self.image, np.array(size), sheet=(self.columns, rows), pixelated=True)
        sprite.frame = tile.id
        sprite.frames = int(given.get("frames", 1))
        sprite.rate = float(given.get("rate", 0))
        sprite.glow, sprite.pivot = float(given.get("glow", 0)), (0.5, self.offset[1] / self.size[1])
        return sprite


@dataclass
class MapObject:
    """A thing on a map. With a `gid` it is drawn; `shape` is one of `SHAPES`, or else "rectangle"."""

    kind: str = ""  # its class, or else its tile's
    x: float = 0.0
    y: float = 0.0
    width: float = 0.0
    height: float = 0.0
    gid: int = 0
    name: str = ""
    rotation: float = 0.0  # degrees clockwise about its place
    visible: bool = True
    shape: str = "rectangle"
    points: list[tuple[float, float]] = field(default_factory=list)  # from its place
    properties: Properties = field(default_factory=dict)  # its own, over its tile's
    id: int = 0  # by which properties refer to it. One with 0 gets a number in the file that it is written to

    @property
    def cell(self) -> tuple[int, int]:
        """The cell that its place is in."""
        return math.floor(self.x), math.floor(self.y)


@dataclass
class Layer:
    """Either `tiles[y, x]`, an array of gids with 0 for none, or `objects`. Its looks include those of its groups."""

    name: str
    tiles: Any = None
    objects: list[MapObject] = field(default_factory=list)
    visible: bool = True
    opacity: float = 1.0
    tint: str = "#ffffff"
    offset: tuple[int, int] = (0, 0)  # pixels
    parallax: tuple[float, float] = (1.0, 1.0)
    top_down: bool = True  # objects are drawn in order of y, not as listed
    properties: Properties = field(default_factory=dict)
    id: int = 0
    kind: str = ""  # its class
    group: int = 0  # the id of the `LayerGroup` that it is in, if any


@dataclass
class LayerGroup:
    """A folder of layers. Each layer or group in it has its id as `group`."""

    id: int
    name: str = ""
    kind: str = ""  # its class
    properties: Properties = field(default_factory=dict)
    group: int = 0


@dataclass(frozen=True)
class Original:
    """The file that a map was read from, as it was then. It holds all that a `TileMap` has no field for."""

    file: str
    text: str = field(repr=False)  # with LF line ends


@dataclass
class TileMap:
    """As a resource it is drawn on the ground, a metre to a cell, with x along X and y along Z. Edit it freely."""

    width: int
    height: int
    tile_size: int = 16  # pixels
    tilesets: list[Tileset] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)  # lowest first
    properties: Properties = field(default_factory=dict)
    background: str = ""
    parallax_origin: tuple[float, float] = (0.0, 0.0)
    kind: str = ""  # its class
    groups: list[LayerGroup] = field(default_factory=list)
    next_id: int = 1  # for an object; no lower one is given out again
    original: Original | None = field(default=None, compare=False)
    upright: bool = False  # for a side view: it stands in the XY plane, with its bottom left at the origin

    def _fingerprint(self) -> bytes | None:
        """For checkpoints, which would be slow to copy a whole map on every tick."""
        try:
            return msgspec.msgpack.encode(self, enc_hook=lambda array: (array.dtype.str, array.shape, array.tobytes()))
        except (AttributeError, OverflowError):  # a property holds something unusual
            return None

    @property
    def objects(self) -> list[MapObject]:
        """Those of every layer."""
        return [found for layer in self.layers for found in layer.objects]

    def copy(self) -> "TileMap":
        """One whose layers, objects and properties can be changed on their own. It shares the tilesets."""
        layers, groups, properties = copy.deepcopy((self.layers, self.groups, self.properties))
        return replace(self, layers=layers, groups=groups, properties=properties, tilesets=list(self.tilesets))

    def find_object(self, id: int) -> MapObject | None:
        """The one that a property refers to, if it is still there. An unset property is 0, and refers to none."""
        return next((found for found in self.objects if id and found.id == id), None)

    def new_id(self) -> int:
        """An id that no object of this map has had."""
        self.next_id = max([self.next_id, *(found.id + 1 for found in self.objects)]) + 1
        return self.next_id - 1

    def layer(self, name: str, *, objects: bool = False) -> Layer:
        """The layer of tiles, or of objects, with this name in any letter case. If there is none, one is put on top."""
        for layer in self.layers:
            if layer.name.casefold() == name.casefold() and (layer.tiles is None) == objects:
                return layer
        self.layers.append(Layer(name, None if objects else np.zeros((self.height, self.width), np.uint32)))
        return self.layers[-1]

    def use(self, tileset: Tileset) -> Tileset:
        """The map's own copy of the tileset of that name, which it is given if it has none."""
        for own in self.tilesets:
            if own.name == tileset.name:
                return own
        ends = (own.first + max([own.count, *(tile.id + 1 for tile in own.tiles)]) for own in self.tilesets)
        self.tilesets.append(replace(tileset, first=max(ends, default=1)))
        return self.tilesets[-1]

    def tile(self, gid: int) -> tuple[Tileset, Tile]:
        """What a gid stands for."""
        number = gid & NUMBER
        if tileset := self._owner(number):
            index = number - tileset.first
            described = [tile for tile in tileset.tiles if tile.id == index]
            tile = described[0] if described else Tile(index)
            if tile.image or (tileset.image and index < tileset.count):
                return tileset, tile
        raise EngineError(f"no tileset has tile {number}")

    def check_tile(self, gid: int) -> None:
        """Refuse a gid that stands for nothing. It is quicker than `tile`."""
        tileset = self._owner(number := gid & NUMBER)
        if not (tileset and tileset.image and number < tileset.first + tileset.count):
            self.tile(gid)

    def _owner(self, number: int) -> Tileset | None:
        owners = [tileset for tileset in self.tilesets if tileset.first <= number]
        return max(owners, key=lambda owner: owner.first, default=None)

    def where(self, *kinds: str) -> Array:
        """`[y, x]` is true where any layer has a tile of one of these classes."""
        gids = [own.first + tile.id for own in self.tilesets for tile in usable_tiles(self, own) if tile.kind in kinds]
        layers = [layer.tiles for layer in self.layers if layer.tiles is not None and layer.tiles.any()]
        if not (gids and layers):
            return np.zeros((self.height, self.width), np.bool_)
        found: Array = np.logical_or.reduce(np.isin(np.array(layers) & NUMBER, gids))
        return found

    def platforms(self) -> Platforms:
        """From its tiles of the classes "solid" and "one way", and "slope" with the properties `left` and `right`."""
        slopes, spellings = np.zeros((self.height, self.width, 2)), defaultdict[str, list[str]](list)
        for kind in {tile.kind for tileset in self.tilesets for tile in tileset.tiles}:
            spellings["".join(filter(str.isalpha, kind.casefold()))].append(kind)
        for tileset in self.tilesets:
            for tile in (tile for tile in tileset.tiles if tile.kind in spellings["slope"]):
                ends = np.array([tile.properties.get(side, 0.0) for side in ("left", "right")], np.float64)
                if not (ends.min() >= 0 and 0 < ends.max() <= 1):
                    raise EngineError(
                        f"the slope tile {tile.id} needs the properties left and right, as shares of a cell from 0 to 1"
                    )
                for tiles in (layer.tiles for layer in self.layers if layer.tiles is not None):
                    here = tiles & NUMBER == tileset.first + tile.id
                    slopes[here] = np.where(tiles[here, None] >> 31, ends[::-1], ends)  # it may be flipped sideways
        return Platforms(self.where(*spellings["solid"]), self.where(*spellings["oneway"]), slopes)

    def forget_unused_tiles(self) -> None:
        """Drop what the tilesets say of tiles that the map does not have, so that it is quicker to save and to hash."""
        used = {gid for layer in self.layers if layer.tiles is not None for gid in np.unique(layer.tiles & NUMBER)}
        used |= {found.gid & NUMBER for found in self.objects}
        self.tilesets = [
            replace(tileset, tiles=[tile for tile in tileset.tiles if tileset.first + tile.id in used or tile.image])
            for tileset in self.tilesets
        ]

    def resize(self, width: int, height: int) -> None:
        """Add empty cells at the right and bottom, or cut cells off there with their objects."""
        check_size(width, height)
        for layer in self.layers:
            layer.objects = [
                found
                for found in layer.objects
                if not (width <= found.x < self.width or height <= found.y < self.height)
            ]
            if layer.tiles is not None:
                kept = layer.tiles[:height, :width]
                layer.tiles = np.pad(kept, ((0, height - kept.shape[0]), (0, width - kept.shape[1])))
        self.width, self.height = width, height


def check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_CELLS and 1 <= height <= MAX_CELLS):
        raise EngineError(f"each side of a map must be from 1 to {MAX_CELLS} cells, not {width}x{height}")


def usable_tiles(tilemap: TileMap, tileset: Tileset) -> list[Tile]:
    """Its tiles, but for those added since the map was made whose gids belong to the map's next tileset."""
    later = [other.first for other in tilemap.tilesets if other.first > tileset.first]
    if not later:
        return tileset.tiles
    room = min(later) - tileset.first
    return [tile for tile in tileset.tiles if tile.id < room]
