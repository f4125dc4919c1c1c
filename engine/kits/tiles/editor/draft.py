"""A campaign being edited: every change that can be made to it, undo and redo, and saving."""

import copy
import itertools
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.content import StrPath, find
from engine.errors import EngineError
from engine.kernel import Array
from engine.kits.tiles.campaign import MAX_MAPS, Campaign, read_campaign, write_campaign
from engine.kits.tiles.editor.palette import Brush, Palette, Problem
from engine.kits.tiles.relief import dress, spanning
from engine.kits.tiles.tilemap import MapObject, TileMap, check_size
from engine.kits.tiles.tmj import write_map
from engine.navigation import FlowField

Cell = tuple[int, int]
_UNDOS = 200
_MOST_OBJECTS = 5000  # on a map
_NEW_SIZE, _NEW_ROOM = (28, 22), np.s_[7:15, 8:20]


def _tiles(tilemap: TileMap, brush: Brush) -> Array:
    """The gid that a brush would leave on each cell."""
    tileset, shape = tilemap.use(brush.tileset), (tilemap.height, tilemap.width)
    gid = tileset.first + brush.tile
    return spanning(gid, tileset.columns, shape) if brush.spans else np.full(shape, gid, np.uint32)


class Draft:
    """`path` is a campaign's `.toml` file or one map's, which need not exist yet. `name` is the map in hand.

    Call `remember` before each change: it sets the campaign aside, and goes on with a copy.
    """

    def __init__(self, path: StrPath, palette: Palette) -> None:
        self.path, self.palette = Path(path), palette
        if self.path.is_dir():
            self.path /= "campaign.toml"
        if self.path.suffix.lower() not in (".toml", ".tmj", ".json", ".tmx"):
            raise EngineError(f"{path}: give a campaign (.toml) or a map (.tmj or .tmx)")
        self.campaign = read_campaign(find(self.path.absolute())) if self.path.exists() else Campaign(self.path.stem)
        self._saved = self.campaign if self.path.exists() else Campaign()
        if not self.campaign.maps:
            self.campaign.maps[self._free_name("map") if self._is_listed else self.path.name] = self._new_map()
        self.name = next(iter(self.campaign.maps))
        self._untouched = self.campaign
        self._undo: deque[tuple[Campaign, str]] = deque(maxlen=_UNDOS)
        self._redo: deque[tuple[Campaign, str]] = deque()

    @property
    def map(self) -> TileMap:
        return self.campaign.maps[self.name]

    @property
    def unsaved(self) -> bool:
        return self.campaign is not self._untouched

    def problems(self) -> list[Problem]:
        return self.palette.check(self.campaign, self.name)

    def remember(self) -> None:
        self._undo.append((self.campaign, self.name))
        self._redo.clear()
        old = self.map
        own = replace(
            old, layers=copy.deepcopy(old.layers), tilesets=list(old.tilesets), properties=dict(old.properties)
        )
        self.campaign = replace(self.campaign, maps=self.campaign.maps | {self.name: own})

    def undo(self) -> None:
        self._step(self._undo, self._redo)

    def redo(self) -> None:
        self._step(self._redo, self._undo)

    def area(self, corner: Cell, other: Cell) -> Array:
        """The cells of a rectangle."""
        (left, right), (top, bottom) = (sorted(ends) for ends in zip(corner, other))
        y, x = np.ogrid[: self.map.height, : self.map.width]
        return (left <= x) & (x <= right) & (top <= y) & (y <= bottom)

    def region(self, cell: Cell) -> Array:
        """The cells joined to one that have the same texture on the rock's layer."""
        tiles = self.map.layer(self.palette.brushes[0].layer).tiles
        textures = (_tiles(self.map, brush) for brush in self.palette.brushes if brush.spans)
        gid = tiles[cell[::-1]]
        alike = next((found[:4, :4] for found in textures if gid in found[:4, :4]), gid)
        return np.isfinite(FlowField(np.isin(tiles, alike), cell).distance)

    def paint(self, brush: Brush, cells: Array) -> None:
        if brush.kind:
            self._place(brush, [(x, y) for y, x in np.argwhere(cells)[: 1 if brush.unique else None].tolist()])
        else:
            self.map.layer(brush.layer).tiles[cells] = _tiles(self.map, brush)[cells]
        dress(self.map)

    def erase(self, cells: Array) -> None:
        """Take away the objects there, and all that is painted over the rock's layer."""
        gone = {(x, y) for y, x in np.argwhere(cells).tolist()}
        painted = {brush.layer for brush in self.palette.brushes} - {self.palette.brushes[0].layer}
        for layer in self.map.layers:
            layer.objects = [found for found in layer.objects if found.cell not in gone]
            if layer.tiles is not None and layer.name.casefold() in painted:
                layer.tiles[cells] = 0
        dress(self.map)

    def object_at(self, cell: Cell | None) -> MapObject | None:
        return next((found for found in self.map.objects[::-1] if found.cell == cell), None)

    def resize(self, width: int, height: int) -> None:
        check_size(width, height)
        self.remember()
        last = self.map.width - 1, self.map.height - 1
        self.map.resize(width, height)
        self.paint(self.palette.brushes[0], ~self.area((0, 0), last))

    def add_map(self) -> None:
        if len(self.campaign.maps) >= MAX_MAPS:
            raise EngineError(f"a campaign has at most {MAX_MAPS} maps")
        self.remember()
        self.name = self._free_name("map")
        self.campaign.maps[self.name] = self._new_map()

    def remove_map(self) -> None:
        """Take the map in hand off the list. Its file stays."""
        if len(self.campaign.maps) > 1:
            self.remember()
            del self.campaign.maps[self.name]
            self.name = next(iter(self.campaign.maps))

    def move_map(self, step: int) -> None:
        names = list(self.campaign.maps)
        if 0 <= (place := names.index(self.name) + step) < len(names):
            self.remember()
            names.insert(place, names.pop(place - step))
            self.campaign.maps = {name: self.campaign.maps[name] for name in names}

    def save(self) -> None:
        """Write the maps that have changed, then their list. A changed `.tmx` is left alone, and gets a `.tmj` twin."""
        files = {}
        for name, tilemap in self.campaign.maps.items():
            files[name] = name
            if tilemap is not self._saved.maps.get(name):
                files[name] = self._free_name(name[:-4]) if name.lower().endswith(".tmx") else name
                write_map(tilemap, self.path.parent / files[name])
        campaign = replace(self.campaign, maps={files[name]: tilemap for name, tilemap in self.campaign.maps.items()})
        if self._is_listed or len(files) > 1 or campaign.ending or campaign.title != self.path.stem:
            path = self.path if self._is_listed else self.path.with_name(self._free_name(self.path.stem, ".toml"))
            write_campaign(campaign, path)
        else:
            path = self.path.with_name(files[self.name])
            campaign.title = path.stem
        self.path, self.name = path, files[self.name]
        self.campaign = self._saved = self._untouched = campaign

    @property
    def _is_listed(self) -> bool:
        return self.path.suffix.lower() == ".toml"

    def _new_map(self) -> TileMap:
        tilemap = TileMap(*_NEW_SIZE, self.palette.floor.tileset.size[0], properties=dict(self.palette.properties))
        for brush, cells in ((self.palette.brushes[0], np.s_[:]), (self.palette.floor, _NEW_ROOM)):
            tilemap.layer(brush.layer).tiles[cells] = _tiles(tilemap, brush)[cells]
        dress(tilemap)
        return tilemap

    def _free_name(self, stem: str, ending: str = ".tmj") -> str:
        names = (f"{stem}{n if n > 1 or stem == 'map' else ''}{ending}" for n in itertools.count(1))
        return next(name for name in names if name not in self.campaign.maps and not (self.path.parent / name).exists())

    def _step(self, source: deque[tuple[Campaign, str]], target: deque[tuple[Campaign, str]]) -> None:
        if source:
            target.append((self.campaign, self.name))
            self.campaign, self.name = source.pop()

    def _place(self, brush: Brush, cells: list[Cell]) -> None:
        if len(self.map.objects) + len(cells) > _MOST_OBJECTS:
            raise EngineError(f"a map has at most {_MOST_OBJECTS:,} objects")
        tileset, layer, taken = self.map.use(brush.tileset), self.map.layer(brush.layer, objects=True), set(cells)
        width, height = (side / self.map.tile_size for side in tileset.size)
        layer.objects = [
            o for o in layer.objects if o.cell not in taken and not (brush.unique and o.kind == brush.kind)
        ]
        gid = tileset.first + brush.tile
        layer.objects += [MapObject(brush.kind, x + 0.5, y + 0.5, width, height, gid) for x, y in cells]
