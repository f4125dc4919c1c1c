"""Games seen from overhead: Tiled's maps, a camera for them, torch light, walking figures and campaigns."""

from engine.tiles.campaign import Campaign, read_campaign, write_campaign
from engine.tiles.combat import Attack, Attacked, Blow, Combat, Combatant, Rolled, foes_in_sight
from engine.tiles.darkness import Darkness, Explorer, Exploring
from engine.tiles.figures import Figure, Figures, Held
from engine.tiles.painter import Painter
from engine.tiles.places import above, on_map
from engine.tiles.prowling import Prowler, Prowling
from engine.tiles.relief import dress, spanning
from engine.tiles.scrolling import ElasticCamera, Scrolling, overhead_camera
from engine.tiles.tiled import read_map, read_tileset
from engine.tiles.tilemap import Layer, MapObject, Tile, TileMap, Tileset
from engine.tiles.tmj import write_map

__all__ = [
    "Attack", "Attacked", "Blow", "Campaign", "Combat", "Combatant", "Darkness", "ElasticCamera", "Explorer",
    "Exploring", "Figure", "Figures", "Held", "Layer", "MapObject", "Painter", "Prowler", "Prowling", "Rolled",
    "Scrolling", "Tile", "TileMap", "Tileset", "above", "dress", "foes_in_sight", "on_map", "overhead_camera",
    "read_campaign", "read_map", "read_tileset", "spanning", "write_campaign", "write_map",
]  # fmt: skip
