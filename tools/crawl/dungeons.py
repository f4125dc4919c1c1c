"""The campaign's maps: rooms on a grid, each furnished in a style and joined to the last one that it lies beside."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine import Array
from engine.kits.tiles import Campaign, MapObject, TileMap, Tileset, read_tileset, write_campaign, write_map
from engine.kits.tiles.relief import dress, spanning
from tools.painting import noise

PITCH, MARGIN = (16, 13), (9, 8)  # cells between the middles of rooms, and before the first
BETTER, BEST = "flame_sword, elf_bow, star_staff", "frost_sword, storm_bow, sun_staff"
KITS = ["", f"{BETTER}, leather", f"{BETTER}, mail", f"{BETTER}, mail, ring", f"{BEST}, plate, ring"]  # to begin with
ENDING = (
    "The crown rolls from the Hollow King's skull, and every ghost fire in the mountain goes out. "
    "Behind his throne the stairs turn upward at last. You climb toward a smell of rain."
)


@dataclass
class Room:
    column: int
    row: int
    style: str
    monsters: str = ""
    chest: str = ""
    gate: str = "door"  # on the way in, where that runs north or south


@dataclass
class Level:
    title: str
    ambient: str
    hero_level: int
    wall: str
    floors: tuple[str, str]
    carpet: str
    liquid: str
    fire: str
    hanging: str
    trap: str
    decals: str
    rooms: list[Room]  # the first has the start, and the last the stairs


LEVELS = {
    "gatehouse": Level("The Gatehouse", "#7c7ca0", 1, "Castle", ("Flagstones", "Cobbles"),
        "Red carpet", "Water", "brazier", "banner", "spikes", "Rubble Crack Grass Bones Puddle", [
        Room(0, 0, "hall", "rat rat goblin"),
        Room(1, 0, "mess", "goblin goblin goblin rat slime", "leather, gold"),
        Room(1, 1, "pools", "slime slime bat bat bat goblin"),
        Room(0, 1, "store", "rat rat rat rat goblin goblin", "brass_key, potion"),
        Room(2, 1, "traps", "goblin archer bat bat slime"),
        Room(2, 0, "library", "goblin goblin skeleton archer slime", f"{BETTER}, gold"),
        Room(2, 2, "hall", "goblin goblin goblin archer skeleton slime", gate="brass_door"),
    ]),
    "crypt": Level("The Drowned Crypt", "#6c7c98", 3, "Crypt", ("Slate", "Mosaic"),
        "Blue carpet", "Water", "ghost_fire", "chains", "spikes", "Bones Bones Puddle Crack Grass", [
        Room(1, 0, "pools", "skeleton bat bat slime"),
        Room(0, 0, "tombs", "skeleton skeleton skeleton archer wraith", "mail, gold"),
        Room(0, 1, "shrine", "slime slime wraith bat bat bat"),
        Room(1, 1, "hall", "skeleton skeleton archer archer wraith rat rat"),
        Room(2, 1, "traps", "wraith wraith bat bat skeleton", "potion, ether"),
        Room(2, 0, "tombs", "skeleton skeleton skeleton wraith archer", "silver_key, gold"),
        Room(1, 2, "pools", "wraith wraith skeleton skeleton skeleton archer", gate="silver_door"),
    ]),
    "grotto": Level("The Glowing Deep", "#7c7ca4", 4, "Cave", ("Earth", "Moss"),
        "Moss", "Water", "mushroom", "grate", "spikes", "Toadstools Toadstools Grass Grass Rubble Bones", [
        Room(0, 1, "cave", "shroom bat bat spider"),
        Room(1, 1, "cave", "shroom shroom spider spider slime slime"),
        Room(1, 0, "cave", "spider spider spider bat bat shroom", "ring, potion"),
        Room(2, 0, "shrine", "shroom shroom wraith goblin goblin goblin", "brass_key, gold"),
        Room(2, 1, "cave", "spider spider shroom shroom slime orc", "potion, gold"),
        Room(2, 2, "cave", "orc spider spider shroom shroom bat bat", gate="brass_door"),
    ]),
    "forge": Level("The Ember Forge", "#707ca0", 5, "Forge", ("Basalt", "Brick"),
        "Red carpet", "Lava", "brazier", "chains", "vent", "Crack Rubble Bones Coins", [
        Room(0, 0, "pools", "imp goblin goblin orc"),
        Room(0, 1, "smithy", "orc orc imp imp goblin goblin", f"{BEST}, gold"),
        Room(1, 1, "traps", "imp imp imp orc bat bat"),
        Room(1, 0, "mess", "orc orc orc goblin goblin archer", "plate, potion"),
        Room(2, 0, "shrine", "imp imp orc cultist", "silver_key, potion"),
        Room(2, 1, "smithy", "ogre imp imp goblin goblin", gate="silver_door"),
    ]),
    "throne": Level("The Hollow Throne", "#7872a0", 7, "Palace", ("Marble", "Inlay"),
        "Red carpet", "Water", "ghost_fire", "blue_banner", "vent", "Bones Crack Coins", [
        Room(1, 2, "hall", "cultist skeleton skeleton wraith"),
        Room(0, 2, "library", "cultist cultist wraith imp skeleton", "amulet, potion"),
        Room(0, 1, "tombs", "wraith wraith archer archer orc skeleton"),
        Room(1, 1, "shrine", "cultist cultist orc orc imp"),
        Room(2, 1, "traps", "cultist imp imp spider spider", "brass_key, potion, ether"),
        Room(1, 0, "court", "lich cultist cultist", gate="brass_door"),
    ]),
}  # fmt: skip

# What stands in each style of room, from its middle. All is mirrored from left to right; "fire" is the level's own.
PROPS = {
    "hall": {"pillar": [(3, -2), (3, 2)], "fire": [(6, -4), (5, 3)], "statue": [(5, -4)], "pot": [(6, 4)]},
    "mess": {
        "table": [(3, -2), (4, 2), (2, 3)],
        "barrel": [(6, -4), (5, -4), (6, -3), (6, 4)],
        "pot": [(6, 3), (3, -4)],
    },
    "store": {
        "crate": [(6, -4), (5, -4), (3, 2), (3, -2)],
        "barrel": [(6, -3), (4, 2), (6, 4)],
        "pot": [(4, -2), (5, 4)],
        "candles": [(2, 3)],
    },
    "library": {"shelf": [(6, -4), (4, -4), (3, -4), (4, 2), (5, 2)], "table": [(3, -2)], "candles": [(2, 3), (6, 4)]},
    "pools": {"fire": [(6, -4)], "pillar": [(6, 4)], "pot": [(6, 3)]},
    "traps": {
        "trap": [(1, -2), (2, 0), (1, 2), (3, -1), (3, 1), (4, 3), (4, -3)],
        "fire": [(6, 4)],
        "statue": [(6, -4)],
    },
    "tombs": {
        "tomb": [(2, -2), (4, -2), (2, 3), (4, 3)],
        "candles": [(3, -2), (5, 3)],
        "fire": [(6, -4)],
        "pot": [(6, 4)],
    },
    "shrine": {"fountain": [(0, 0)], "pillar": [(3, -2), (3, 3)], "candles": [(2, 2), (2, -1)], "pot": [(4, -4)]},
    "smithy": {"anvil": [(3, -2)], "barrel": [(6, -4)], "fire": [(3, 2)], "crate": [(6, -3)]},
    "court": {
        "throne": [(0, -4)],
        "pillar": [(4, -2), (4, 2)],
        "fire": [(2, -4), (6, -1), (6, 4)],
        "statue": [(6, -4)],
        "candles": [(2, 3)],
    },
}


class Builder:
    def __init__(self, level: Level, number: int, tiles: Tileset, things: Tileset) -> None:
        self.level, self.rng, self.map = level, np.random.default_rng(number), TileMap(51, 43)
        self.map.properties = {"title": level.title, "ambient": level.ambient, "level": level.hero_level}
        self.map.properties["kit"] = KITS[number]
        self.tiles, self.things = self.map.use(tiles), self.map.use(things)
        self.brushes = {tile.properties.get("brush"): self.tiles.first + tile.id for tile in tiles.tiles}
        self.y, self.x = np.indices((self.map.height, self.map.width))
        self.ground, self.placed = self.map.layer("ground").tiles, dict[tuple[int, int], MapObject]()
        self.paint(f"{level.wall} wall", self.x >= 0)

    def paint(self, brush: str, cells: Array) -> None:
        self.ground[cells] = spanning(self.brushes[brush], self.tiles.columns, cells.shape)[cells]

    def put(self, kind: str, x: int, y: int, holds: str = "") -> None:
        self.placed[x, y] = MapObject(kind, x + 0.5, y + 0.5, 2, 2.5, self.things.gid(kind))
        if holds:
            self.placed[x, y].properties["holds"] = holds

    def free(self, cells: Array) -> list[tuple[int, int]]:
        """Those of the cells that have a floor and nothing on it, shuffled."""
        found = self.rng.permutation(np.argwhere(cells & self.map.where("floor", "carpet"))).tolist()
        return [(x, y) for y, x in found if (x, y) not in self.placed]

    def carve(self, room: Room, cx: int, cy: int) -> None:
        level, style, dx, dy = self.level, room.style, np.abs(self.x - cx), np.abs(self.y - cy)
        cells, lumps = (dx <= 6) & (dy <= 4), noise(self.rng, dx.shape, 7)
        if style == "cave":
            cells = (dx <= 7) & (dy <= 4) & (np.hypot(dx / 7.4, dy / 5.2) < 0.66 + 0.65 * lumps) | cells & (dx * dy < 9)
        elif style == "shrine":
            cells &= dx + dy <= 8
        self.paint(
            "Planks" if style in ("mess", "library") else level.floors[style in ("store", "tombs", "smithy")], cells
        )
        if style == "cave":
            self.paint(level.floors[1], cells & (noise(self.rng, dx.shape, 6) > 0.52))
            pond = np.hypot((self.x - cx - self.rng.choice((-3.5, 3.5))) / 2.3, (self.y - cy - 3.2) / 1.6) < 1
            self.paint(level.liquid, cells & pond)
        elif style == "hall":
            self.paint(level.carpet, (dx <= 5) & (dy <= 1) | (dx <= 1) & (dy <= 3))
        elif style in ("court", "library"):
            self.paint(level.carpet, (dx <= 1) & (dy <= 4) if style == "court" else (dx <= 2) & (dy <= 1))
        elif style in ("shrine", "traps", "pools"):
            self.paint(
                level.floors[1], cells & (dx + dy <= 3) if style == "shrine" else cells & ((dx <= 1) | (dy <= 1))
            )
        if style in ("pools", "smithy"):
            self.paint(
                level.liquid,
                (dx >= 2) & (dx <= 4) & (dy >= 2) & (dy <= 3)
                if style == "pools"
                else (dx >= 4) & (dx <= 6) & (self.y - cy >= 3) & cells,
            )

    def join(self, room: Room, here: tuple[int, int], there: tuple[int, int]) -> None:
        (left, right), (top, bottom) = (sorted(ends) for ends in zip(here, there))
        wide = (
            (self.x >= left)
            & (self.x <= right)
            & (self.y >= top - (top == bottom))
            & (self.y <= bottom + (top == bottom))
        )
        self.paint(self.level.floors[0], wide & self.map.where("wall"))
        if left == right:
            self.put(room.gate, left, bottom - 5)

    def furnish(self, room: Room, cx: int, cy: int, first: bool) -> None:
        level, walls, dx, dy = self.level, self.map.where("wall"), np.abs(self.x - cx), np.abs(self.y - cy)
        inside = (dx <= 7) & (dy <= 4)
        for kind, places in PROPS.get(room.style, {}).items():
            for x, y in ((cx + x * side, cy + y) for x, y in places for side in (-1, 1)):
                self.put({"fire": level.fire, "trap": level.trap}.get(kind, kind), x, y)
        if room.chest:
            self.put("chest", cx + 2, cy - 4 + (room.style == "cave"), room.chest)
        if room.style == "cave":
            edge = inside & (dx > 2) & (dy > 1) & (np.roll(walls, 1, 0) | np.roll(walls, -1, 0))
            for kind, cell in zip(["mushroom", "crystal", "stalagmite"] * 3, self.free(edge)):
                self.put(kind, *cell)
        for kind, x in (("torch", 2), (level.hanging, 4), ("torch", 5)) if room.style != "cave" else (("torch", 1),):
            for column in (cx - x, cx + x):
                if walls[cy - 5, column] and not walls[cy - 4, column]:
                    self.put(kind, column, cy - 5)
        monsters = room.monsters.split()
        monsters += monsters[1 : 2 if first else 4]
        away = (dx > 2) if first else (dy <= 3)
        if monsters[0] in ("lich", "ogre"):
            self.put(monsters.pop(0), cx, cy - 2)
        for kind, cell in zip(monsters, self.free((dx <= 5) & (dy <= 4) & away & (dx * dy < 9))):
            self.put(kind, *cell)
        for x, y in self.free(inside & ~self.map.where("carpet"))[:11]:
            self.map.layer("decals").tiles[y, x] = self.brushes[self.rng.choice(level.decals.split())]

    def build(self) -> TileMap:
        rooms = self.level.rooms
        middles = [(MARGIN[0] + room.column * PITCH[0], MARGIN[1] + room.row * PITCH[1]) for room in rooms]
        dress(self.map)
        for n, (room, middle) in enumerate(zip(rooms, middles)):
            self.carve(room, *middle)
            beside = [
                m
                for m, other in zip(middles, rooms[:n])
                if abs(other.column - room.column) + abs(other.row - room.row) == 1
            ]
            if beside:
                self.join(room, middle, beside[-1])
        self.put("start", middles[0][0] - 1, middles[0][1])
        self.put("stairs", middles[-1][0], middles[-1][1] + (-3 if rooms[-1].style == "court" else 3))
        for room, middle in zip(rooms, middles):
            self.furnish(room, *middle, room is rooms[0])
        self.map.layer("things", objects=True).objects = list(self.placed.values())
        dress(self.map)
        return self.map


def write(folder: Path) -> None:
    tilesets = read_tileset(folder / "dungeon.tsj"), read_tileset(folder / "things.tsj")
    maps = {f"{name}.tmj": Builder(level, seed, *tilesets).build() for seed, (name, level) in enumerate(LEVELS.items())}
    for name, tilemap in maps.items():
        write_map(tilemap, folder / name)
    write_campaign(Campaign("The Hollow Crown", ENDING, maps), folder / "campaign.toml")
