"""Builds a map from rooms on a grid, each furnished in a style and joined to the last one that it lies beside."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine import Array, math3d
from engine.kits.tiles import MapObject, TileMap, dress, spanning
from games.crawl.entries import Region
from games.crawl.maps import FLOORS
from games.crawl.rules import Rules

GRID = 3  # rooms on a side
PITCH, MARGIN = (16, 13), (9, 8)  # cells between the middles of rooms, and before the first

# From a generator, a shape and the cells across a blob, to clouds from 0 to 1.
Noise = Callable[[np.random.Generator, tuple[int, ...], float], Array]


@dataclass
class Room:
    column: int
    row: int
    style: str
    monsters: str = ""
    chest: str = ""
    gate: str = "door"  # on the way in, where that runs north or south
    people: str = ""


class Mason:
    """Paints the ground of a map that starts as solid wall, and puts things on it."""

    def __init__(self, rules: Rules, tilemap: TileMap, wall: str, rng: np.random.Generator, noise: Noise) -> None:
        self.rules = rules
        self.rng = rng
        self.noise = noise
        self.map = tilemap
        self.tiles, self.things = self.map.use(rules.tiles), self.map.use(rules.sheet)
        self.brushes = {tile.properties.get("brush"): self.tiles.first + tile.id for tile in self.tiles.tiles}
        self.y, self.x = np.indices((self.map.height, self.map.width))
        self.ground, self.placed = self.map.layer("ground").tiles, dict[tuple[int, int], MapObject]()
        self._paint(f"{wall} wall", self.x >= 0)

    def _paint(self, brush: str, cells: Array) -> None:
        self.ground[cells] = spanning(self.brushes[brush], self.tiles.columns, cells.shape)[cells]

    def _put(self, kind: str, x: int, y: int, holds: str = "") -> None:
        self.placed[x, y] = MapObject(kind, x + 0.5, y + 0.5, 2, 2.5, self.things.gid(kind))
        if holds:
            self.placed[x, y].properties["holds"] = holds

    def _free(self, cells: Array) -> list[tuple[int, int]]:
        """Those of the cells that have a floor and nothing on it, shuffled."""
        found = self.rng.permutation(np.argwhere(cells & self.map.where(*FLOORS))).tolist()
        return [(x, y) for y, x in found if (x, y) not in self.placed]


class Builder(Mason):
    """Builds one map. The first room has the start, and the last the stairs."""

    def __init__(self, rules: Rules, region: Region, rng: np.random.Generator, noise: Noise) -> None:
        super().__init__(rules, TileMap(51, 43), region.wall, rng, noise)
        self.region = region
        self.map.properties = {
            "title": region.title,
            "ambient": region.ambient,
            "level": region.level,
            "kit": region.kit,
        }

    def _carve(self, room: Room, cx: int, cy: int) -> None:
        region = self.region
        style = room.style
        dx = np.abs(self.x - cx)
        dy = np.abs(self.y - cy)
        cells, lumps = (dx <= 6) & (dy <= 4), self.noise(self.rng, dx.shape, 7)
        if style == "cave":
            cells = (dx <= 7) & (dy <= 4) & (math3d.hypot(dx / 7.4, dy / 5.2) < 0.66 + 0.65 * lumps) | cells & (
                dx * dy < 9
            )
        elif style == "shrine":
            cells &= dx + dy <= 8
        self._paint(
            "Planks" if style in ("mess", "library") else region.floors[style in ("store", "tombs", "smithy")], cells
        )
        if style == "cave":
            self._paint(region.floors[1], cells & (self.noise(self.rng, dx.shape, 6) > 0.52))
            pond = math3d.hypot((self.x - cx - self.rng.choice((-3.5, 3.5))) / 2.3, (self.y - cy - 3.2) / 1.6) < 1
            self._paint(region.liquid, cells & pond)
        elif style == "hall":
            self._paint(region.carpet, (dx <= 5) & (dy <= 1) | (dx <= 1) & (dy <= 3))
        elif style in ("court", "library"):
            self._paint(region.carpet, (dx <= 1) & (dy <= 4) if style == "court" else (dx <= 2) & (dy <= 1))
        elif style in ("shrine", "traps", "pools"):
            self._paint(
                region.floors[1], cells & (dx + dy <= 3) if style == "shrine" else cells & ((dx <= 1) | (dy <= 1))
            )
        if style in ("pools", "smithy"):
            self._paint(
                region.liquid,
                (dx >= 2) & (dx <= 4) & (dy >= 2) & (dy <= 3)
                if style == "pools"
                else (dx >= 4) & (dx <= 6) & (self.y - cy >= 3) & cells,
            )

    def _join(self, room: Room, here: tuple[int, int], there: tuple[int, int]) -> None:
        (left, right), (top, bottom) = (sorted(ends) for ends in zip(here, there))
        wide = (
            (self.x >= left)
            & (self.x <= right)
            & (self.y >= top - (top == bottom))
            & (self.y <= bottom + (top == bottom))
        )
        self._paint(self.region.floors[0], wide & self.map.where("wall"))
        if left == right:
            self._put(room.gate, left, bottom - 5)

    def _furnish(self, room: Room, cx: int, cy: int, first: bool) -> None:
        region = self.region
        walls = self.map.where("wall")
        dx = np.abs(self.x - cx)
        dy = np.abs(self.y - cy)
        inside = (dx <= 7) & (dy <= 4)
        for kind, places in self.rules.floors.props.get(room.style, {}).items():
            for x, y in ((cx + x * side, cy + y) for x, y in places for side in (-1, 1)):
                self._put({"fire": region.fire, "trap": region.trap}.get(kind, kind), x, y)
        if room.chest:
            self._put("chest", cx + 2, cy - 4 + (room.style == "cave"), room.chest)
        for kind, x in zip(room.people.split(), (cx - 1, cx + 1)):
            self._put(kind, x, cy - 2)
        if room.style == "cave":
            edge = inside & (dx > 2) & (dy > 1) & (np.roll(walls, 1, 0) | np.roll(walls, -1, 0))
            for kind, cell in zip(["mushroom", "crystal", "stalagmite", "cold_brazier"] * 2, self._free(edge)):
                self._put(kind, *cell)
        for kind, x in (("torch", 2), (region.hanging, 4), ("torch", 5)) if room.style != "cave" else (("torch", 1),):
            for column in (cx - x, cx + x):
                if walls[cy - 5, column] and not walls[cy - 4, column]:
                    self._put(kind, column, cy - 5)
        monsters = room.monsters.split()
        monsters += monsters[1 : 2 if first else 4]
        away = (dx > 2) if first else (dy <= 3)
        if monsters and self.rules.monsters[monsters[0]].boss:
            self._put(monsters.pop(0), cx, cy - 2)
        for kind, cell in zip(monsters, self._free((dx <= 5) & (dy <= 4) & away & (dx * dy < 9))):
            self._put(kind, *cell)
        for x, y in self._free(inside & ~self.map.where("carpet"))[:11]:
            self.map.layer("decals").tiles[y, x] = self.brushes[self.rng.choice(region.decals)]

    def build(self, rooms: list[Room]) -> TileMap:
        middles = [(MARGIN[0] + room.column * PITCH[0], MARGIN[1] + room.row * PITCH[1]) for room in rooms]
        dress(self.map)
        for n, (room, middle) in enumerate(zip(rooms, middles)):
            self._carve(room, *middle)
            beside = [
                m
                for m, other in zip(middles, rooms[:n])
                if abs(other.column - room.column) + abs(other.row - room.row) == 1
            ]
            if beside:
                self._join(room, middle, beside[-1])
        self._put("start", middles[0][0] - 1, middles[0][1])
        self._put("stairs", middles[-1][0], middles[-1][1] + (-3 if rooms[-1].style == "court" else 3))
        for room, middle in zip(rooms, middles):
            self._furnish(room, *middle, room is rooms[0])
        self.map.layer("things", objects=True).objects = list(self.placed.values())
        dress(self.map)
        return self.map
