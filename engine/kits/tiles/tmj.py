"""Writes a map as Tiled's JSON."""

import json
import os
import re
from pathlib import Path
from typing import Any

from engine.content import StrPath, find, images, write_atomically
from engine.kits.tiles.tilemap import Layer, MapObject, Properties, Tile, TileMap, Tileset

_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}
_NUMBERS = re.compile(r'(?<="data": )\[\n[\d,\s]+\]')


def _relative(name: str, folder: Path) -> str:
    return Path(os.path.relpath(find(name).resolve(), folder)).as_posix()


def _properties(values: Properties) -> dict[str, Any]:
    listed = [{"name": name, "type": _TYPES[type(value)], "value": value} for name, value in sorted(values.items())]
    return {"properties": listed} if listed else {}


def _image(name: str, folder: Path) -> dict[str, Any]:
    if not name:
        return {}
    return {"image": _relative(name, folder), "imagewidth": images(name).width, "imageheight": images(name).height}


def _tile(tile: Tile, folder: Path) -> dict[str, Any]:
    entry = {"id": tile.id, "type": tile.kind, **_image(tile.image, folder), **_properties(tile.properties)}
    if tile.image:
        entry |= dict(zip(("x", "y", "width", "height"), tile.area))
    if tile.frames:
        entry["animation"] = [{"tileid": shown, "duration": duration} for shown, duration in tile.frames]
    return entry


def tileset_entry(tileset: Tileset, folder: Path) -> dict[str, Any]:
    """A whole tileset, as it stands in a map or in a `.tsj` file in `folder`."""
    return {
        "name": tileset.name, "tilewidth": tileset.size[0], "tileheight": tileset.size[1], "margin": tileset.margin,
        "spacing": tileset.spacing, "columns": tileset.columns, "tilecount": tileset.count,
        "objectalignment": tileset.alignment, "tileoffset": dict(zip("xy", tileset.offset)),
        **_image(tileset.image, folder), **({"transparentcolor": tileset.key} if tileset.key else {}),
        "tiles": [_tile(tile, folder) for tile in tileset.tiles],
    }  # fmt: skip


def _object(found: MapObject, number: int, side: int) -> dict[str, Any]:
    entry = {"id": number, "name": found.name, "type": found.kind, "rotation": found.rotation, "visible": found.visible}
    entry |= {name: getattr(found, name) * side for name in ("x", "y", "width", "height")}
    if found.gid:
        entry["gid"] = found.gid
    elif found.shape != "rectangle":
        entry[found.shape] = [{"x": x * side, "y": y * side} for x, y in found.points] or True
    return entry | _properties(found.properties)


def _layer(layer: Layer, number: int, first_object: int, tilemap: TileMap) -> dict[str, Any]:
    entry = {
        "id": number, "name": layer.name, "x": 0, "y": 0, "visible": layer.visible, "opacity": layer.opacity,
        "tintcolor": layer.tint, "offsetx": layer.offset[0], "offsety": layer.offset[1],
        "parallaxx": layer.parallax[0], "parallaxy": layer.parallax[1], **_properties(layer.properties),
    }  # fmt: skip
    if layer.tiles is not None:
        gids = layer.tiles.ravel().tolist()
        return entry | {"type": "tilelayer", "width": tilemap.width, "height": tilemap.height, "data": gids}
    objects = [_object(found, n, tilemap.tile_size) for n, found in enumerate(layer.objects, first_object)]
    return entry | {"type": "objectgroup", "draworder": "topdown" if layer.top_down else "index", "objects": objects}


def write_map(tilemap: TileMap, path: StrPath) -> None:
    """Save a map as a `.tmj` file, atomically. Tilesets that have their own files are referred to, not written."""
    folder, side, layers, next_object = Path(path).resolve().parent, tilemap.tile_size, [], 1
    for number, layer in enumerate(tilemap.layers, 1):
        layers.append(_layer(layer, number, next_object, tilemap))
        next_object += len(layer.objects)
    tilesets = [
        {"firstgid": own.first}
        | ({"source": _relative(own.source, folder)} if own.source else tileset_entry(own, folder))
        for own in tilemap.tilesets
    ]
    document = {
        "type": "map", "version": "1.10", "orientation": "orthogonal", "renderorder": "right-down", "infinite": False,
        "width": tilemap.width, "height": tilemap.height, "tilewidth": side, "tileheight": side,
        "nextlayerid": len(layers) + 1, "nextobjectid": next_object,
        "parallaxoriginx": tilemap.parallax_origin[0] * side, "parallaxoriginy": tilemap.parallax_origin[1] * side,
        **({"backgroundcolor": tilemap.background} if tilemap.background else {}), **_properties(tilemap.properties),
        "tilesets": tilesets, "layers": layers,
    }  # fmt: skip
    text = _NUMBERS.sub(lambda numbers: "".join(numbers[0].split()), json.dumps(document, indent=1))
    write_atomically(Path(path), text.encode() + b"\n")
