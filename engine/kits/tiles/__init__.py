"""Games seen from overhead: Tiled's maps, a camera for them, torch light, walking figures and campaigns."""

from engine.kits.tiles import overhead
from engine.kits.tiles.campaign import Campaign, read_campaign, write_campaign
from engine.kits.tiles.darkness import Darkness, Explorer, ExplorerPlugin
from engine.kits.tiles.figures import CROUCHING, STRIKING, Figure, FigurePlugin, Held
from engine.kits.tiles.journal import Callout, Journal
from engine.kits.tiles.places import above, on_map
from engine.kits.tiles.plugin import TilePlugin
from engine.kits.tiles.relief import dress, spanning
from engine.kits.tiles.scrolling import ElasticCamera, ElasticCameraPlugin, overhead_camera
from engine.kits.tiles.tiled import read_map, read_tileset
from engine.kits.tiles.tilemap import Layer, LayerGroup, MapObject, Tile, TileMap, Tileset
from engine.kits.tiles.tmj import write_map

__all__ = [
    "CROUCHING", "STRIKING", "Callout", "Campaign", "Darkness", "ElasticCamera", "ElasticCameraPlugin", "Explorer",
    "ExplorerPlugin", "Figure", "FigurePlugin", "Held", "Journal", "Layer", "LayerGroup", "MapObject", "Tile",
    "TileMap", "TilePlugin", "Tileset", "above", "dress", "on_map", "overhead", "overhead_camera", "read_campaign",
    "read_map", "read_tileset", "spanning", "write_campaign", "write_map",
]  # fmt: skip
