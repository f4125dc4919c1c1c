"""Reads Tiled's maps and tilesets, in XML or JSON, through pytiled-parser.

The library is given one layer or tileset at a time, so that sizes are checked before it unpacks anything and it opens
no file by itself.
"""

import base64
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn
from xml.etree import ElementTree

import numpy as np
from PIL import ImageColor
from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.json import properties as json_properties
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import layer as xml_layer
from pytiled_parser.parsers.tmx import properties as xml_properties
from pytiled_parser.parsers.tmx import tileset as xml_tileset

from engine.content import ASSETS, MAX_IMAGE_SIDE, StrPath, beside, find, images, read_text
from engine.errors import EngineError
from engine.kits.tiles.tilemap import Layer, MapObject, Properties, Tile, TileMap, Tileset, check_size

MAX_BYTES = 32 << 20
MAX_TILES = 1 << 23  # in all the layers together
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
_LAYER_DEFAULTS = {"name": "", "opacity": 1, "visible": True, "draworder": "topdown", "compression": ""}
_OBJECT_DEFAULTS = {"id": 0, "name": "", "visible": True, "width": 0, "height": 0, "rotation": 0}
Raw = Any  # an XML element or a JSON object: both have `get`


@contextmanager
def _blaming(place: object) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise EngineError(f"{place}: {error} is missing") from None
    except EngineError as error:
        raise EngineError(f"{place}: {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, SyntaxError, RuntimeError) as error:
        raise EngineError(f"{place}: it is not as Tiled writes it: {error}") from None


def _refuse(what: str, instead: str = "") -> NoReturn:
    raise EngineError(f"{what} are not supported" + f"; {instead}" * bool(instead))


def _parse(text: str) -> Raw:
    text = text.strip()
    if "<!ENTITY" in text:
        _refuse("XML entities")
    return ElementTree.fromstring(text) if text.startswith("<") else dict(json.loads(text))


def _referred(owner: Path, name: object) -> str:
    """A tileset or picture that `owner` names. One of the assets is found wherever the project has moved to."""
    parts = str(name).replace("\\", "/").split("/")
    tails = (ASSETS.joinpath(*parts[n:]) for n in range(len(parts) - 1) if ".." not in parts[n:])
    path = next((path for path in (owner.parent / "/".join(parts), *tails) if path.is_file()), None)
    try:
        path = (path or beside(owner, str(name))).resolve()
    except EngineError:
        raise EngineError(f"it refers to {str(name)!r}, and there is no such file") from None
    return path.relative_to(ASSETS).as_posix() if path.is_relative_to(ASSETS) else str(path)


def _hex(color: Any) -> str:
    return "#{:02x}{:02x}{:02x}".format(*color) if color else ""


def _properties(found: dict[str, Any] | None) -> Properties:
    plain: Properties = {}
    for name, value in (found or {}).items():
        if isinstance(value, dict | list):
            _refuse(f"properties of a custom class, such as {name!r},")
        if not isinstance(name, str) or (isinstance(value, int | float) and not abs(value) < 1e18):
            raise EngineError(f"the property {name!r} needs text for its name, and its value must be under 1e18")
        plain[name] = _hex(value) if isinstance(value, tuple) else str(value) if isinstance(value, Path) else value
    return plain


def _finite(*numbers: Any) -> list[float]:
    if not all(abs(number) < 1e6 for number in numbers):
        raise EngineError("a place or size is not a number under a million")
    return [float(number) for number in numbers]


def _tileset(raw: Raw, owner: Path, first: int, source: str = "") -> Tileset:
    if isinstance(raw, dict):
        parsed = json_tileset.parse({"margin": 0, "spacing": 0} | raw, first, "utf-8")
    else:
        parsed = xml_tileset.parse(raw, first, "utf-8")
    if parsed.tile_render_size != "tile":
        _refuse("tiles drawn at the grid's size")
    tileset = Tileset(
        str(parsed.name), first, _referred(owner, parsed.image) if parsed.image else "",
        (int(parsed.tile_width), int(parsed.tile_height)), int(parsed.margin), int(parsed.spacing),
        (int(parsed.tile_offset.x), int(parsed.tile_offset.y)) if parsed.tile_offset else (0, 0), int(parsed.columns),
        int(parsed.tile_count), _hex(parsed.transparent_color),
        "bottomleft" if parsed.alignment in (None, "unspecified") else str(parsed.alignment), source=source,
    )  # fmt: skip
    for found in (parsed.tiles or {}).values():
        frames = [(int(frame.tile_id), int(frame.duration)) for frame in found.animation or ()]
        tile = Tile(int(found.id), str(found.class_ or ""), frames=frames, properties=_properties(found.properties))
        if found.image:
            tile.image = _referred(owner, found.image)
            tile.area = int(found.x), int(found.y), int(found.width), int(found.height)
        if tile != Tile(tile.id):
            tileset.tiles.append(tile)
    lengths = [
        tileset.margin,
        tileset.spacing,
        tileset.columns,
        *map(abs, tileset.offset),
        tileset.count // MAX_IMAGE_SIDE,
    ]
    if not all(0 <= length <= MAX_IMAGE_SIDE for length in lengths + [n for tile in tileset.tiles for n in tile.area]):
        raise EngineError(f"a tileset's margin, spacing, columns and offsets must be from 0 to {MAX_IMAGE_SIDE}")
    for image, size in [(tileset.image, tileset.size), *((tile.image, tile.area[2:]) for tile in tileset.tiles)]:
        if image and images(image) and not 1 <= min(size) <= max(size) <= MAX_IMAGE_SIDE:
            raise EngineError(f"each side of a tile must be from 1 to {MAX_IMAGE_SIDE} pixels")
    return tileset


def read_tileset(path: StrPath, first: int = 1) -> Tileset:
    """A `.tsx` or `.tsj` file."""
    file = find(path)
    text = read_text(file, MAX_BYTES)
    with _blaming(file):
        return _tileset(_parse(text), file, first, _referred(file, file.name))


def _check_packing(packing: Raw, data: Any, cells: int) -> None:
    if packing.get("compression") == "zstd":
        _refuse("Zstandard layers", "choose CSV, zlib or gzip in the map's properties")
    if packing.get("compression"):
        try:
            size = len(zlib.decompressobj(47).decompress(base64.b64decode(data), 4 * cells + 1))  # 47: zlib or gzip
        except zlib.error as error:
            raise EngineError(f"its tiles cannot be unpacked: {error}") from None
        if size != 4 * cells:
            raise EngineError(f"it does not hold {cells:,} tiles")


def _parse_layer(raw: Raw, tilemap: TileMap) -> Any:
    """The library's reading of a layer, without the layers inside it."""
    is_json, cells = isinstance(raw, dict), tilemap.width * tilemap.height
    if (raw["type"] if is_json else _LAYERS[raw.tag]) == "imagelayer":
        _refuse("image layers", "place the picture as a tile object")
    if any(found.get("template") for found in (raw.get("objects", ()) if is_json else raw.findall("object"))):
        _refuse("object templates", "detach them in Tiled")
    if is_json:
        _check_packing(raw, raw.get("data"), cells)
        filled = _LAYER_DEFAULTS | raw | {"objects": [_OBJECT_DEFAULTS | found for found in raw.get("objects", ())]}
        filled |= {"layers": [], "encoding": "base64" if isinstance(raw.get("data"), str) else None}
        return json_layer.parse(filled | {"offsetx": raw.get("offsetx", 0), "offsety": raw.get("offsety", 0)}, "utf-8")
    if (data := raw.find("data")) is not None:
        if not data.get("encoding"):
            _refuse("layers in the old XML format", "choose CSV or Base64 in the map's properties")
        _check_packing(data, data.text, cells)
    alone = ElementTree.Element(raw.tag, {"offsetx": "0", "offsety": "0"} | raw.attrib)
    alone.extend([child for child in raw if child.tag not in _LAYERS])
    return xml_layer.parse(alone, "utf-8")


def _object(parsed: Any, tilemap: TileMap) -> MapObject:
    side, shape, gid = tilemap.tile_size, type(parsed).__name__.lower(), int(getattr(parsed, "gid", 0))
    if shape == "text":
        _refuse("text objects")
    x, y, width, height, rotation = _finite(*parsed.coordinates, *parsed.size, parsed.rotation)
    tile = tilemap.tile(gid)[1] if gid else Tile(0)
    return MapObject(
        str(parsed.class_ or tile.kind), x / side, y / side, width / side, height / side, gid, str(parsed.name),
        rotation, bool(parsed.visible), "rectangle" if gid else shape,
        [(point.x / side, point.y / side) for point in getattr(parsed, "points", ())],
        tile.properties | _properties(parsed.properties),
    )  # fmt: skip


def _add_layers(holder: Raw, tilemap: TileMap, group: Layer) -> None:
    """Add the layers of a map or group. Each takes on its group's offset, opacity and the like."""
    for raw in holder.get("layers", ()) if isinstance(holder, dict) else [r for r in holder if r.tag in _LAYERS]:
        with _blaming(f"layer {raw.get('name', '')!r}"):
            if sum(layer.tiles is not None for layer in tilemap.layers) * tilemap.width * tilemap.height > MAX_TILES:
                raise EngineError(f"the layers hold over {MAX_TILES:,} tiles")
            parsed = _parse_layer(raw, tilemap)
            dx, dy, px, py, opacity = _finite(*parsed.offset, *parsed.parallax_factor, parsed.opacity)
            layer = Layer(
                str(parsed.name), None, [_object(found, tilemap) for found in getattr(parsed, "tiled_objects", ())],
                group.visible and bool(parsed.visible), group.opacity * min(max(opacity, 0.0), 1.0),
                _hex(parsed.tint_color) or group.tint, (group.offset[0] + round(dx), group.offset[1] + round(dy)),
                (group.parallax[0] * px, group.parallax[1] * py), getattr(parsed, "draw_order", "") != "index",
                _properties(parsed.properties),
            )  # fmt: skip
            if hasattr(parsed, "layers"):
                _add_layers(raw, tilemap, layer)
                continue
            if hasattr(parsed, "data"):
                if [len(row) for row in parsed.data or ()] != [tilemap.width] * tilemap.height:
                    raise EngineError(f"it does not hold {tilemap.width}x{tilemap.height} tiles")
                layer.tiles = np.array(parsed.data, np.uint32)
                for gid, index in zip(*(found.tolist() for found in np.unique(layer.tiles, return_index=True))):
                    with _blaming(f"cell {divmod(index, tilemap.width)[::-1]}"):
                        _ = gid and tilemap.tile(gid)
            tilemap.layers.append(layer)


def _map(raw: Raw, file: Path) -> TileMap:
    is_json = isinstance(raw, dict)
    given = raw if is_json else raw.attrib
    if (raw.get("type", "map") if is_json else raw.tag) != "map":
        raise EngineError("it is not a map")
    if given["orientation"] != "orthogonal":
        _refuse(f"{given['orientation']} maps", "make an orthogonal one")
    if int(given.get("infinite", 0)):
        _refuse("infinite maps", "untick Infinite in the map's properties")
    if int(given["tilewidth"]) != int(given["tileheight"]) or not 1 <= int(given["tilewidth"]) <= 512:
        _refuse("cells that are not square, or are over 512 pixels wide,")
    tilemap = TileMap(int(given["width"]), int(given["height"]), int(given["tilewidth"]))
    check_size(tilemap.width, tilemap.height)
    origin = _finite(*(float(given.get(f"parallaxorigin{axis}", 0)) / tilemap.tile_size for axis in "xy"))
    tilemap.parallax_origin = origin[0], origin[1]
    if color := given.get("backgroundcolor"):
        tilemap.background = _hex(ImageColor.getrgb("#" + color[-6:]))
    if is_json:
        tilemap.properties = _properties(json_properties.parse(raw.get("properties", [])))
    elif (listed := raw.find("properties")) is not None:
        tilemap.properties = _properties(xml_properties.parse(listed))
    for entry in raw.get("tilesets", ()) if is_json else raw.findall("tileset"):
        first, source = int(entry.get("firstgid")), entry.get("source")
        if source and Path(source).suffix.lower() not in (".tsx", ".tsj", ".json", ".xml"):
            raise EngineError(f"its tileset {source!r} is not a .tsx, .tsj, .json or .xml file")
        tilemap.tilesets.append(
            read_tileset(_referred(file, source), first) if source else _tileset(entry, file, first)
        )
    for tileset in tilemap.tilesets:
        for shown, _ in (frame for tile in tileset.tiles for frame in tile.frames):
            tilemap.tile(tileset.first + shown)
    _add_layers(raw, tilemap, Layer(""))
    return tilemap


def read_map(path: StrPath) -> TileMap:
    """A `.tmx` or `.tmj` file, with its tilesets. Groups of layers are flattened."""
    file = find(path)
    text = read_text(file, MAX_BYTES)
    with _blaming(file):
        return _map(_parse(text), file)
