"""A campaign being edited: every change that can be made to it, with undo and redo."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.content import StrPath
from engine.errors import EngineError
from engine.kernel import Array
from engine.kits.tiles.campaign import MAP_ENDINGS, MAX_MAPS, Campaign
from engine.kits.tiles.editor.files import Files, Work
from engine.kits.tiles.editor.palette import Brush, Palette
from engine.kits.tiles.relief import dress, spanning
from engine.kits.tiles.tilemap import MapObject, TileMap, Tileset, check_size
from engine.navigation import FlowField

Cell = tuple[int, int]
_UNDOS = 200
_MOST_OBJECTS = 5000  # on a map
_NEW_SIZE, _NEW_ROOM = (28, 22), np.s_[7:15, 8:20]


def _is_thing(found: MapObject) -> bool:
    """A shape with no class and no picture is not shown here, so it is never selected, erased or replaced."""
    return bool(found.kind or found.gid)


def _contents(work: Work) -> tuple[object, ...]:
    """All that one edit can change."""
    campaign = work.campaign
    looks = campaign.maps[work.name]._fingerprint() or object()
    return campaign.title, campaign.ending, list(campaign.maps), work.name, looks


def _tileset_for(tilemap: TileMap, brush: Brush) -> Tileset:
    """The map's copy of a brush's tileset. One that has grown into the gids of the next is listed again, at the end."""
    tilemap.use(brush.tileset)
    for own in tilemap.tilesets:
        if own.name == brush.tileset.name and not any(0 < o.first - own.first <= brush.tile for o in tilemap.tilesets):
            return own
    again = tilemap.use(replace(brush.tileset, name=""))
    again.name = brush.tileset.name
    return again


def _tiles(tilemap: TileMap, brush: Brush) -> Array:
    """The gid that a brush would leave on each cell."""
    tileset, shape = _tileset_for(tilemap, brush), (tilemap.height, tilemap.width)
    gid = tileset.first + brush.tile
    return spanning(gid, tileset.columns, shape) if brush.spans else np.full(shape, gid, np.uint32)


class Draft:
    """`path` is a campaign's `.toml` file or one map's, which need not exist yet.

    Call `remember` before each change: it sets the work aside, and goes on with a copy. Call `settle` after it.
    """

    def __init__(self, path: StrPath, palette: Palette) -> None:
        file = Path(path) / "campaign.toml" if Path(path).is_dir() else Path(path)
        if file.suffix.lower() not in (".toml", *MAP_ENDINGS):
            raise EngineError(f"{path}: give a campaign (.toml) or a map (.tmj or .tmx)")
        self.files = Files(file)
        self.palette = palette
        self._blank = None
        if file.exists():
            self.work = self.files.read()
        else:
            self.work = Work(Campaign(file.stem), file.name)
            self.work.name = self.files.free_name(self.work, "map") if self.files.is_listed else file.name
            self.campaign.maps[self.name], self._blank = self._new_map(), self.campaign
        self._undo: list[Work] = []
        self._redo: list[Work] = []
        self._lost_redo: list[Work] | None = None  # while a change is under way, what could be redone before it

    @property
    def path(self) -> Path:
        return self.files.path

    @property
    def campaign(self) -> Campaign:
        return self.work.campaign

    @property
    def name(self) -> str:
        """That of the map in hand."""
        return self.work.name

    @property
    def map(self) -> TileMap:
        return self.campaign.maps[self.name]

    @property
    def unsaved(self) -> bool:
        return self.campaign is not self._blank and bool(self.files.unsaved(self.work))

    def remember(self, *, to_map: bool = True) -> None:
        """Begin a change to the map in hand, or else to the campaign's words or list."""
        self.settle()
        maps, redo = self.campaign.maps | ({self.name: self.map.copy()} if to_map else {}), self._redo
        self.go_on_with(replace(self.work, campaign=replace(self.campaign, maps=maps), dropped=dict(self.work.dropped)))
        self._lost_redo = redo

    def settle(self) -> None:
        """End a change. One that changed nothing is no step, and leaves what could be redone."""
        if self._lost_redo is not None and _contents(self.work) == _contents(self._undo[-1]):
            self.work, self._redo = self._undo.pop(), self._lost_redo
        self._lost_redo = None
        del self._undo[:-_UNDOS]

    def go_on_with(self, work: Work) -> None:
        """Make a step to other work."""
        self._undo.append(self.work)
        self.work, self._redo = work, []

    def open(self, name: str) -> None:
        self.settle()
        self.work.name = name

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
            return
        tiles, wanted = self.map.layer(brush.layer).tiles, _tiles(self.map, brush)[cells]
        if (tiles[cells] != wanted).any():
            tiles[cells] = wanted
            dress(self.map)

    def erase(self, cells: Array) -> None:
        """Take away the things there, and all that is painted over the rock's layer."""
        gone = {(x, y) for y, x in np.argwhere(cells).tolist()}
        painted = {brush.layer for brush in self.palette.brushes} - {self.palette.brushes[0].layer}
        for layer in list(self.map.layers):
            layer.objects = [found for found in layer.objects if not (found.cell in gone and _is_thing(found))]
            if layer.tiles is not None and layer.name.casefold() in painted and layer.tiles[cells].any():
                layer.tiles[cells] = 0
                dress(self.map)

    def object_at(self, cell: Cell | None) -> MapObject | None:
        return next((found for found in self.map.objects[::-1] if found.cell == cell and _is_thing(found)), None)

    def resize(self, width: int, height: int) -> None:
        check_size(width, height)
        self.remember()
        last = self.map.width - 1, self.map.height - 1
        self.map.resize(width, height)
        self.paint(self.palette.brushes[0], ~self.area((0, 0), last))
        dress(self.map)

    def add_map(self, name: str = "") -> None:
        """Put a new map on the list, or one of `files.unlisted`."""
        if len(self.campaign.maps) >= MAX_MAPS:
            raise EngineError(f"a campaign has at most {MAX_MAPS} maps")
        tilemap = self.work.dropped.get(name) or (self.files.read_map(name) if name else self._new_map())
        self.remember(to_map=False)
        self.work.name = name or self.files.free_name(self.work, "map")
        self.work.dropped.pop(name, None)
        self.campaign.maps[self.name] = tilemap

    def remove_map(self) -> None:
        """Take the map in hand off the list. Its file stays, and its changes are still saved."""
        if len(self.campaign.maps) == 1:
            raise EngineError("a campaign needs at least one map")
        self.remember(to_map=False)
        self.work.dropped[self.name] = self.campaign.maps.pop(self.name)
        self.work.name = next(iter(self.campaign.maps))

    def move_map(self, step: int) -> None:
        names = list(self.campaign.maps)
        if 0 <= (place := names.index(self.name) + step) < len(names):
            self.remember(to_map=False)
            names.insert(place, names.pop(place - step))
            self.campaign.maps = {name: self.campaign.maps[name] for name in names}

    def save(self) -> None:
        """Write what has changed, over whatever is there."""
        self.settle()
        self.work, self._blank = self.files.write(self.work), None

    def _new_map(self) -> TileMap:
        tilemap = TileMap(*_NEW_SIZE, self.palette.floor.tileset.size[0], properties=dict(self.palette.properties))
        for brush, cells in ((self.palette.brushes[0], np.s_[:]), (self.palette.floor, _NEW_ROOM)):
            tilemap.layer(brush.layer).tiles[cells] = _tiles(tilemap, brush)[cells]
        dress(tilemap)
        return tilemap

    def _step(self, source: list[Work], target: list[Work]) -> None:
        if source and self._lost_redo is None:
            target.append(self.work)
            self.work = source.pop()

    def _place(self, brush: Brush, cells: list[Cell]) -> None:
        """A thing of the brush's kind that is there already stays as it is, and a unique one is moved."""
        if len(self.map.objects) + len(cells) > _MOST_OBJECTS:
            raise EngineError(f"a map has at most {_MOST_OBJECTS:,} objects")
        alike = [found for found in self.map.objects if found.kind == brush.kind]
        present = {found.cell for found in alike}
        if not (cells := [cell for cell in cells if cell not in present]):
            return
        tileset = _tileset_for(self.map, brush)
        layer = self.map.layer(brush.layer, objects=True)
        taken = set(cells)
        layer.objects = [found for found in layer.objects if not (found.cell in taken and _is_thing(found))]
        if brush.unique and alike:
            (x, y), (old_x, old_y) = cells[0], alike[0].cell
            alike[0].x, alike[0].y = alike[0].x + x - old_x, alike[0].y + y - old_y
            for own in self.map.layers:
                own.objects = [found for found in own.objects if found.kind != brush.kind or found is alike[0]]
            return
        width, height = (side / self.map.tile_size for side in tileset.size)
        gid, first = tileset.first + brush.tile, self.map.new_id()
        layer.objects += [
            MapObject(brush.kind, x + 0.5, y + 0.5, width, height, gid, id=n) for n, (x, y) in enumerate(cells, first)
        ]
        self.map.next_id = first + len(cells)
