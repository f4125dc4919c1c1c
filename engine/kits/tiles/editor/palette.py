"""What a game gives the editor: things to paint with, and its own ideas of a good map."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.kits.tiles.campaign import Campaign
from engine.kits.tiles.tilemap import Properties, Tileset


@dataclass
class Brush:
    """One tile of a tileset, painted on a layer. With a `kind`, it places objects of that class, one to a cell."""

    label: str
    group: str  # the palette's tab
    tileset: Tileset
    tile: int  # its id
    layer: str
    spans: bool = False  # it is the top left of a texture that spans 4x4 tiles
    kind: str = ""
    unique: bool = False  # placing one takes away any other
    properties: Properties = field(default_factory=dict)  # those that can be set, with their defaults

    @staticmethod
    def all_in(tileset: Tileset, group: str) -> list["Brush"]:
        """One for each tile with the property `brush`, its label. Decals go on "decals"; the rest span the "ground"."""
        tiles = sorted((tile for tile in tileset.tiles if "brush" in tile.properties), key=lambda t: t.kind != "wall")
        layers = ["decals" if tile.kind == "decal" else "ground" for tile in tiles]
        return [
            Brush(str(t.properties["brush"]), group, tileset, t.id, on, on == "ground") for t, on in zip(tiles, layers)
        ]


class Problem(NamedTuple):
    """What is wrong with a map, and where. It prints as "(3, 4): the exit is out of reach"."""

    text: str
    cell: tuple[int, int] | None = None

    def __str__(self) -> str:
        return f"{self.cell}: {self.text}" if self.cell else self.text


@dataclass
class Palette:
    """The first brush is the rock that fills a map when it grows. A property named "to" is a link to another map."""

    brushes: Sequence[Brush]
    floor: Brush  # of the room that a new map starts with
    check: Callable[[Campaign, str], list[Problem]] = lambda campaign, name: []
    properties: Properties = field(default_factory=dict)  # of a map, with their defaults
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)  # for the properties that are picked, not typed
