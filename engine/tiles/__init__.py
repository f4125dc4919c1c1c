"""Games seen from overhead: Tiled's maps, a camera for them, torch light, walking figures and campaigns."""

from engine.tiles.campaign import Campaign, read_campaign, write_campaign
from engine.tiles.darkness import Darkness, Explorer, Exploring
from engine.tiles.figures import Figure, Figures
from engine.tiles.places import on_map
from engine.tiles.scrolling import ElasticCamera, Scrolling, overhead_camera
from engine.tiles.tiled import read_map, read_tileset
from engine.tiles.tilemap import Layer, MapObject, Tile, TileMap, Tileset
from engine.tiles.tmj import write_map

__all__ = [
    "Campaign", "Darkness", "ElasticCamera", "Explorer", "Exploring", "Figure", "Figures", "Layer", "MapObject",
    "Scrolling", "Tile", "TileMap", "Tileset", "on_map", "overhead_camera", "read_campaign", "read_map", "read_tileset",
    "write_campaign", "write_map",
]  # fmt: skip
