"""What a map is like to be in: whether it is dark, and what is underfoot."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import ImageColor

from engine import World
from engine.kits.tiles import TileMap

FIRM, ICE, MIRE = 0, 1, 2
_DUSK = 0x60  # a map whose ambient light averages less than this, of 255, is dark


@dataclass
class Locale:
    """A resource. A save from before there was one goes on in daylight and on firm ground, until its next stairs."""

    is_dark: bool
    footing: Any  # FIRM, ICE or MIRE, by [y, x]


def has_dark_ambient(tilemap: TileMap) -> bool:
    red, green, blue = ImageColor.getrgb(str(tilemap.properties.get("ambient", "white")))[:3]
    return (red + green + blue) / 3 < _DUSK


def survey(world: World) -> None:
    """Work it out for the map that the world now has."""
    tilemap = world.resource(TileMap)
    footing = np.select([tilemap.where("ice"), tilemap.where("mire")], [ICE, MIRE], FIRM).astype(np.int8)
    world.set_resource(Locale(has_dark_ambient(tilemap), footing))


def is_dark(world: World) -> bool:
    locale = world.find_resource(Locale)
    return locale is not None and locale.is_dark


def footing_at(world: World, x: float, y: float) -> int:
    locale = world.find_resource(Locale)
    if locale is None:
        return FIRM
    height, width = locale.footing.shape
    return int(locale.footing[min(max(int(y), 0), height - 1), min(max(int(x), 0), width - 1)])
