"""Each part of a map as an entry of Tiled's JSON."""

import os
from pathlib import Path

from engine.content import find, images
from engine.kits.tiles.tilemap import Layer, LayerGroup, MapObject, Tile, TileMap, Tileset
from engine.kits.tiles.tmx import Entry
from engine.kits.tiles.values import written_color, written_properties


def _relative(name: str, folder: Path) -> str:
    return Path(os.path.relpath(find(name).resolve(), folder)).as_posix()


def _class(kind: str) -> Entry:
    return {"class": kind} if kind else {}


def _image(name: str, folder: Path) -> Entry:
    if not name:
        return {}
    return {"image": _relative(name, folder), "imagewidth": images(name).width, "imageheight": images(name).height}


def _tile(tile: Tile, folder: Path) -> Entry:
    entry = {"id": tile.id, "type": tile.kind, **_image(tile.image, folder), **written_properties(tile.properties)}
    if tile.image:
        entry |= dict(zip(("x", "y", "width", "height"), tile.area))
    if tile.frames:
        entry["animation"] = [{"tileid": shown, "duration": duration} for shown, duration in tile.frames]
    return entry


def tileset_entry(tileset: Tileset, folder: Path) -> Entry:
    """A whole tileset, as it stands in a map or in a `.tsj` file in `folder`."""
    return {
        "name": tileset.name, "tilewidth": tileset.size[0], "tileheight": tileset.size[1], "margin": tileset.margin,
        "spacing": tileset.spacing, "columns": tileset.columns, "tilecount": tileset.count,
        "objectalignment": tileset.alignment, "tileoffset": dict(zip("xy", tileset.offset)),
        **_image(tileset.image, folder), **({"transparentcolor": tileset.key} if tileset.key else {}),
        "tiles": [_tile(tile, folder) for tile in tileset.tiles], **_class(tileset.kind),
        **written_properties(tileset.properties),
    }  # fmt: skip


def _object(found: MapObject, tilemap: TileMap) -> Entry:
    side, inherited = tilemap.tile_size, tilemap.tile(found.gid)[1].properties if found.gid else {}
    entry: Entry = {"id": found.id, "name": found.name, "type": found.kind}
    entry |= {"rotation": found.rotation, "visible": found.visible}
    entry |= {name: getattr(found, name) * side for name in ("x", "y", "width", "height")}
    if found.gid:
        entry["gid"] = found.gid
    elif found.shape.startswith("poly"):
        entry[found.shape] = [{"x": x * side, "y": y * side} for x, y in found.points]
    elif found.shape != "rectangle":
        entry[found.shape] = True
    own = {name: value for name, value in found.properties.items() if repr(value) != repr(inherited.get(name))}
    return entry | written_properties(own)


def looks_entry(layer: Layer) -> Entry:
    """The part of a layer's entry that the groups round it have a say in."""
    return {
        "visible": layer.visible, "opacity": layer.opacity, "tintcolor": written_color(layer.tint),
        "offsetx": layer.offset[0], "offsety": layer.offset[1],
        "parallaxx": layer.parallax[0], "parallaxy": layer.parallax[1],
    }  # fmt: skip


def _layer(layer: Layer, tilemap: TileMap) -> Entry:
    entry = {"id": layer.id, "name": layer.name, "x": 0, "y": 0} | looks_entry(layer)
    entry |= _class(layer.kind) | written_properties(layer.properties)
    if layer.tiles is not None:
        gids = layer.tiles.ravel().tolist()
        return entry | {"type": "tilelayer", "width": tilemap.width, "height": tilemap.height, "data": gids}
    objects = [_object(found, tilemap) for found in layer.objects]
    return entry | {"type": "objectgroup", "draworder": "topdown" if layer.top_down else "index", "objects": objects}


def _group(group: LayerGroup) -> Entry:
    entry = {"id": group.id, "name": group.name, "type": "group", "x": 0, "y": 0, "visible": True, "opacity": 1}
    return entry | _class(group.kind) | written_properties(group.properties)


def map_entry(tilemap: TileMap, folder: Path) -> Entry:
    """A whole map, for a file in `folder`, except that its groups follow its layers in one list, with none inside."""
    side = tilemap.tile_size
    tilesets = [
        {"firstgid": own.first}
        | ({"source": _relative(own.source, folder)} if own.source else tileset_entry(own, folder))
        for own in tilemap.tilesets
    ]
    layers = [_layer(layer, tilemap) for layer in tilemap.layers] + [_group(group) for group in tilemap.groups]
    return {
        "type": "map", "version": "1.10", "orientation": "orthogonal", "renderorder": "right-down", "infinite": False,
        "width": tilemap.width, "height": tilemap.height, "tilewidth": side, "tileheight": side,
        "nextlayerid": max((layer["id"] for layer in layers), default=0) + 1, "nextobjectid": tilemap.next_id,
        "parallaxoriginx": tilemap.parallax_origin[0] * side, "parallaxoriginy": tilemap.parallax_origin[1] * side,
        **({"backgroundcolor": written_color(tilemap.background)} if tilemap.background else {}),
        **_class(tilemap.kind), **written_properties(tilemap.properties), "tilesets": tilesets, "layers": layers,
    }  # fmt: skip
