"""Builds the maps below the Hollow Throne, from the plans in places.toml and the rooms drawn in rooms.txt."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from engine import Array
from engine.content import read_catalogue
from engine.kits.tiles import TileMap, dress
from games.crawl.building import Mason
from games.crawl.maps import FLOORS
from games.crawl.rules import Rules
from tools.painting import noise

PITCH, MARGIN = (20, 15), (11, 9)  # cells between the middles of rooms, and before the first
_WAYS = {"n": (0, -1), "s": (0, 1), "w": (-1, 0), "e": (1, 0)}
_GROUND = ".,=%~"  # in the order of a place's `ground`
_THINGS = {"*": "cold_brazier", "W": "fountain", "o": "pot", "i": "candles"}
Cell = tuple[int, int]


@dataclass
class Chamber:
    """places.toml says what each field is."""

    at: Cell
    shape: str
    joins: str = ""
    gate: str = ""
    monsters: str = ""
    things: list[str] = field(default_factory=list)


@dataclass
class Place:
    """places.toml says what each field is."""

    properties: dict[str, Any]
    wall: str
    ground: tuple[str, str, str, str, str]
    legend: dict[str, str]
    decals: list[str]
    rooms: list[Chamber]
    is_wild: bool = False


def read_places() -> dict[str, Place]:
    return read_catalogue(Path(__file__).with_name("places.toml"), Place)


def _shapes() -> dict[str, Array]:
    shapes = {}
    for entry in Path(__file__).with_name("rooms.txt").read_text().split("\n= ")[1:]:
        name, *halves = entry.split()
        shapes[name] = np.array([list(half + half[-2::-1]) for half in halves])
    return shapes


def _middle(at: Cell) -> Cell:
    return MARGIN[0] + at[0] * PITCH[0], MARGIN[1] + at[1] * PITCH[1]


class PlaceBuilder(Mason):
    """The first room has the start, and the last the stairs."""

    def __init__(self, rules: Rules, place: Place, rng: np.random.Generator) -> None:
        right, bottom = np.max([_middle(room.at) for room in place.rooms], axis=0).tolist()
        super().__init__(rules, TileMap(right + MARGIN[0] + 1, bottom + MARGIN[1]), place.wall, rng, noise)
        self.place = place
        self.shapes = _shapes()
        self.map.properties = dict(place.properties)

    def build(self) -> TileMap:
        rooms = self.place.rooms
        dress(self.map)
        for room in rooms:
            self._stamp(room)
        for room in rooms:
            for number, way in enumerate(room.joins):
                self._join(room, way, gate="" if number else room.gate)
        if self.place.is_wild:
            self._erode()
        self._put("start", *self._spot(rooms[0], 0, 0))
        self._put("stairs", *self._spot(rooms[-1], 0, 3))
        for room in rooms:
            self._furnish(room)
        for room in rooms:
            self._populate(room)
        self.map.layer("things", objects=True).objects = list(self.placed.values())
        dress(self.map)
        return self.map

    def _stamp(self, room: Chamber) -> None:
        """A thing stands on the ground that lies outward from it."""
        letters, (cx, cy) = self.shapes[room.shape], _middle(room.at)
        height, width = letters.shape
        for (row, column), letter in np.ndenumerate(letters):
            x, y = cx + column - width // 2, cy + row - height // 2
            if letter == "#":
                continue
            outward = letters[row, : width // 2 - abs(column - width // 2) + 1][::-1]
            ground = letter if letter in _GROUND else next((one for one in outward if one in ".,="), ".")
            self._paint(self.place.ground[_GROUND.index(ground)], (self.x == x) & (self.y == y))
            if letter not in _GROUND:
                self._put((_THINGS | self.place.legend)[letter], x, y)

    def _join(self, room: Chamber, way: str, gate: str) -> None:
        """Dig from halfway between two rooms until each one's floor. A gate needs a narrow way, north or south."""
        (cx, cy), (dx, dy) = _middle(room.at), _WAYS[way]
        cells = [(cx + dx * step, cy + dy * step) for step in range(PITCH[0] if dx else PITCH[1])]
        floor, halfway, dug = self.map.where(*FLOORS), len(cells) // 2, []
        for side in (cells[halfway:], cells[halfway - 1 :: -1]):
            length = next(n for n, (x, y) in enumerate(side) if floor[y, x])
            dug += side[:length]
        spread = 0 if gate else 1
        for x, y in dug:
            across = (np.abs(self.x - x) <= spread * abs(dy)) & (np.abs(self.y - y) <= spread * abs(dx))
            self._paint(self.place.ground[0], across & ~floor)
        if gate:
            self._put(gate, *max(dug, key=lambda cell: cell[1]))

    def _erode(self) -> None:
        """Wear the walls back by a cell here and there, but not near a gate."""
        gates = np.zeros(self.x.shape, bool)
        for (x, y), found in self.placed.items():
            gates[y, x] = self.rules.role(found.kind) == "door"
        spared = ndimage.binary_dilation(gates, np.ones((9, 5), bool))
        edge = ndimage.binary_dilation(self.map.where(*FLOORS)) & self.map.where("wall")
        self._paint(self.place.ground[1], edge & ~spared & (self.noise(self.rng, self.x.shape, 5) > 0.5))

    def _open_floor(self) -> Array:
        floor = self.map.where(*FLOORS)
        for x, y in self.placed:
            floor[y, x] = False
        return floor

    def _inside(self, room: Chamber) -> Array:
        (cx, cy), (height, width) = _middle(room.at), self.shapes[room.shape].shape
        return (np.abs(self.x - cx) <= width // 2) & (np.abs(self.y - cy) <= height // 2)

    def _spot(self, room: Chamber, dx: int, dy: int) -> Cell:
        """The cell nearest to a point of the room that has open floor all round, so that it bars no way."""
        cx, cy = _middle(room.at)
        roomy = ndimage.binary_erosion(self._open_floor(), np.ones((3, 3), bool)) & self._inside(room)
        return min(self._free(roomy), key=lambda cell: (cell[0] - cx - dx) ** 2 + (cell[1] - cy - dy) ** 2)

    def _furnish(self, room: Chamber) -> None:
        for entry, dx in zip(room.things, (-2, 2, -5, 5)):
            entry, _, wakes = entry.partition("!")
            kind, _, holds = entry.partition(":")
            x, y = self._spot(room, dx if len(room.things) > 1 else 0, -2)
            self._put(kind.strip(), x, y, holds.strip())
            if wakes:
                self.placed[x, y].properties["wakes"] = ", ".join(wakes.split())
        for x, y in self._free(self._inside(room) & self.map.where("floor"))[:7]:
            self.map.layer("decals").tiles[y, x] = self.brushes[self.rng.choice(self.place.decals)]

    def _populate(self, room: Chamber) -> None:
        parts = ndimage.label(self._open_floor())[0]
        main = parts == np.bincount(parts[self._inside(room) & (parts > 0)]).argmax()
        for entry, cell in zip(room.monsters.split(), self._free(main & self._inside(room))):
            kind, _, holds = entry.partition(":")
            if self.rules.monsters[kind].boss:
                self._put(kind, *self._spot(room, 0, 0), holds)
            else:
                self._put(kind, *cell, holds)
