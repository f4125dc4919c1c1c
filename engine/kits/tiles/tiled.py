"""Reads Tiled's maps and tilesets, in XML or JSON."""

import base64
import copy
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from engine.content import ASSETS, MAX_IMAGE_SIDE, StrPath, beside, find, images, read_text
from engine.errors import EngineError
from engine.kernel import Array
from engine.kits.tiles.documents import parse
from engine.kits.tiles.tilemap import SHAPES, Layer, LayerGroup, MapObject, Original, Tile, TileMap, Tileset, check_size
from engine.kits.tiles.tmx import Entry
from engine.kits.tiles.values import channels, read_color, read_properties, spelt

MAX_BYTES = 32 << 20
MAX_TILES = 1 << 23  # in all the layers together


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
    raise EngineError(f"{what} are not supported" + (f"; {instead}" if instead else ""))


def _referred(owner: Path, name: object) -> str:
    """A tileset or picture that `owner` names. One of the assets is found wherever the project has moved to."""
    parts = str(name).replace("\\", "/").split("/")
    tails = (ASSETS.joinpath(*parts[n:]) for n in range(len(parts) - 1) if ".." not in parts[n:])
    path = next((path for path in (owner.parent / "/".join(parts), *tails) if os.path.isfile(path)), None)  # noqa: PTH113
    try:
        path = (path or beside(owner, str(name))).resolve()
    except EngineError:
        raise EngineError(f"it refers to {str(name)!r}, and there is no such file") from None
    return path.relative_to(ASSETS).as_posix() if path.is_relative_to(ASSETS) else str(path)


def _finite(*numbers: Any) -> list[float]:
    if not all(abs(number) < 1e6 for number in numbers):
        raise EngineError("a place or size is not a number under a million")
    return [float(number) for number in numbers]


def _class_of(entry: Entry) -> str:
    """That of a tile or an object. Tiled 1.9 alone calls it "class"."""
    return str(entry.get("class") or entry.get("type", ""))


def _tile(entry: Entry, owner: Path) -> Tile:
    frames = [(int(frame["tileid"]), int(frame["duration"])) for frame in entry.get("animation", ())]
    tile = Tile(int(entry["id"]), _class_of(entry), frames=frames, properties=read_properties(entry))
    if entry.get("image"):
        tile.image = _referred(owner, entry["image"])
        width, height = images(tile.image).size
        left, top = int(entry.get("x", 0)), int(entry.get("y", 0))
        tile.area = left, top, int(entry.get("width", width)), int(entry.get("height", height))
    return tile


def _tileset(entry: Entry, owner: Path, first: int, source: str = "") -> Tileset:
    if entry.get("tilerendersize", "tile") != "tile":
        _refuse("tiles drawn at the grid's size")
    offset, alignment = entry.get("tileoffset", {}), str(entry.get("objectalignment", "unspecified"))
    tileset = Tileset(
        name=str(entry.get("name", "")),
        first=first,
        image=_referred(owner, entry["image"]) if entry.get("image") else "",
        size=(int(entry["tilewidth"]), int(entry["tileheight"])),
        margin=int(entry.get("margin", 0)),
        spacing=int(entry.get("spacing", 0)),
        offset=(int(offset.get("x", 0)), int(offset.get("y", 0))),
        key=read_color(entry.get("transparentcolor", ""))[:7],
        alignment="bottomleft" if alignment == "unspecified" else alignment,
        source=source,
        kind=str(entry.get("class", "")),
        properties=read_properties(entry),
    )
    for given in entry.get("tiles", ()):
        with _blaming(f"tile {given['id']}"):
            if (tile := _tile(given, owner)) != Tile(tile.id):
                tileset.tiles.append(tile)
    columns, count = 0, len(tileset.tiles)  # before Tiled 0.15 these were left to be worked out
    if tileset.image:
        columns, rows = (
            (whole - tileset.margin + tileset.spacing) // max(side + tileset.spacing, 1)
            for whole, side in zip(images(tileset.image).size, tileset.size)
        )
        count = columns * rows
    tileset.columns, tileset.count = int(entry.get("columns", columns)), int(entry.get("tilecount", count))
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
        if (document := parse(text)).get("type", "tileset") != "tileset":
            raise EngineError("it is not a tileset")
        return _tileset(document, file, first, _referred(file, file.name))


def _gids(entry: Entry, tilemap: TileMap) -> Array:
    data = entry["data"]
    compression = entry.get("compression")
    cells = tilemap.width * tilemap.height
    if compression == "zstd":
        _refuse("Zstandard layers", "choose CSV, zlib or gzip in the map's properties")
    if isinstance(data, str):
        data = base64.b64decode(data)
        try:
            data = zlib.decompressobj(47).decompress(data, 4 * cells + 4) if compression else data  # 47: zlib or gzip
        except zlib.error as error:
            raise EngineError(f"its tiles cannot be unpacked: {error}") from None
        data = np.frombuffer(data, "<u4", len(data) // 4)
    gids = np.array(data, np.uint32)
    if gids.shape != (cells,) or entry.get("width", tilemap.width) != tilemap.width:
        raise EngineError(f"it does not hold {tilemap.width}x{tilemap.height} tiles")
    for gid in sorted(set(gids.tolist()) - {0}):
        try:
            tilemap.check_tile(gid)
        except EngineError as error:
            y, x = divmod(int((gids == gid).argmax()), tilemap.width)
            raise EngineError(f"cell {x, y}: {error}") from None
    return gids.reshape(tilemap.height, tilemap.width)


def _object(entry: Entry, tilemap: TileMap) -> MapObject:
    if entry.get("template"):
        _refuse("object templates", "detach them in Tiled")
    if "text" in entry:
        _refuse("text objects")
    side, gid = tilemap.tile_size, int(entry.get("gid", 0))
    *place, rotation = _finite(entry["x"], entry["y"], *(entry.get(key, 0) for key in ("width", "height", "rotation")))
    x, y, width, height = (pixels / side for pixels in place)
    shape = next((shape for shape in SHAPES if entry.get(shape, False) is not False and not gid), "rectangle")
    corners = [_finite(point["x"], point["y"]) for point in entry[shape]] if shape.startswith("poly") else []
    tile = tilemap.tile(gid)[1] if gid else Tile(0)
    return MapObject(
        _class_of(entry) or tile.kind, x, y, width, height, gid,
        name=str(entry.get("name", "")),
        rotation=rotation,
        visible=bool(entry.get("visible", True)),
        shape=shape,
        points=[(across / side, down / side) for across, down in corners],
        properties=copy.deepcopy(tile.properties) | read_properties(entry),
        id=int(entry["id"]),
    )  # fmt: skip


def looks_of(entry: Entry, group: Layer) -> Layer:
    """An empty layer with the visibility, opacity, tint, offset and parallax that an entry has inside a group."""
    dx, dy = _finite(entry.get("offsetx", 0), entry.get("offsety", 0))
    px, py, opacity = _finite(*(entry.get(key, 1) for key in ("parallaxx", "parallaxy", "opacity")))
    tints = channels(group.tint), channels(read_color(entry.get("tintcolor", "")) or "white")
    return Layer(
        str(entry.get("name", "")),
        visible=group.visible and bool(entry.get("visible", True)),
        opacity=group.opacity * min(max(opacity, 0.0), 1.0),
        tint=spelt(tuple(round(outer * own / 255) for outer, own in zip(*tints))),
        offset=(group.offset[0] + round(dx), group.offset[1] + round(dy)),
        parallax=(group.parallax[0] * px, group.parallax[1] * py),
    )


def _add_layers(holder: Entry, tilemap: TileMap, group: Layer) -> None:
    for entry in holder.get("layers", ()):
        with _blaming(f"layer {entry.get('name', '')!r}"):
            layer = looks_of(entry, group)
            layer.id = int(entry["id"])
            layer.kind = str(entry.get("class", ""))
            layer.group = group.id
            layer.properties = read_properties(entry)
            if entry["type"] == "group":
                tilemap.groups.append(LayerGroup(layer.id, layer.name, layer.kind, layer.properties, group.id))
                _add_layers(entry, tilemap, layer)
                continue
            if entry["type"] == "objectgroup":
                layer.top_down = entry.get("draworder") != "index"
                for found in entry.get("objects", ()):
                    with _blaming(f"object {found['id']}"):
                        layer.objects.append(_object(found, tilemap))
            elif entry["type"] == "tilelayer":
                if sum(own.tiles is not None for own in tilemap.layers) * tilemap.width * tilemap.height > MAX_TILES:
                    raise EngineError(f"the layers hold over {MAX_TILES:,} tiles")
                layer.tiles = _gids(entry, tilemap)
            elif entry["type"] == "imagelayer":
                _refuse("image layers", "place the picture as a tile object")
            else:
                _refuse(f"layers of the type {entry['type']!r}")
            tilemap.layers.append(layer)


def _map(document: Entry, file: Path, tilesets: dict[str, Tileset]) -> TileMap:
    if document.get("type", "map") != "map":
        raise EngineError("it is not a map")
    if document["orientation"] != "orthogonal":
        _refuse(f"{document['orientation']} maps", "make an orthogonal one")
    if int(document.get("infinite", 0)):
        _refuse("infinite maps", "untick Infinite in the map's properties")
    if (side := int(document["tilewidth"])) != int(document["tileheight"]) or not 1 <= side <= 512:
        _refuse("cells that are not square, or are over 512 pixels wide,")
    check_size(width := int(document["width"]), height := int(document["height"]))
    origin = _finite(*(float(document.get(f"parallaxorigin{axis}", 0)) / side for axis in "xy"))
    tilemap = TileMap(
        width, height, side,
        properties=read_properties(document),
        background=read_color(document.get("backgroundcolor", "")),
        parallax_origin=(origin[0], origin[1]),
        kind=str(document.get("class", "")),
        next_id=int(document.get("nextobjectid", 1)),
    )  # fmt: skip
    for entry in document.get("tilesets", ()):
        first, source = int(entry["firstgid"]), entry.get("source")
        if source and Path(source).suffix.lower() not in (".tsx", ".tsj", ".json", ".xml"):
            raise EngineError(f"its tileset {source!r} is not a .tsx, .tsj, .json or .xml file")
        if not source:
            tilemap.tilesets.append(_tileset(entry, file, first))
            continue
        if (name := _referred(file, source)) not in tilesets:
            tilesets[name] = read_tileset(name)
        tilemap.tilesets.append(replace(tilesets[name], first=first))
    for tileset in tilemap.tilesets:
        for shown, _ in (frame for tile in tileset.tiles for frame in tile.frames):
            tilemap.tile(tileset.first + shown)
    _add_layers(document, tilemap, Layer(""))
    return tilemap


def text_of(file: Path) -> str:
    """A file's text with LF line ends, so that a map hashes alike wherever it was checked out."""
    return read_text(file, MAX_BYTES).replace("\r\n", "\n")


def read_original(original: Original, file: Path, tilesets: dict[str, Tileset] | None = None) -> tuple[Entry, TileMap]:
    """The document of a map's text, and the map that it stands for when it lies at `file`."""
    with _blaming(file):
        tilemap = _map(document := parse(original.text), file, {} if tilesets is None else tilesets)
    tilemap.original = original
    return document, tilemap


def read_map(path: StrPath) -> TileMap:
    """A `.tmx` or `.tmj` file, with its tilesets. The layers of all its groups are in one list."""
    return read_map_among(find(path), {})


def read_map_among(file: Path, tilesets: dict[str, Tileset]) -> TileMap:
    """One of several. `tilesets` holds those that have been read for the others, by their files."""
    text = text_of(file)
    return read_original(Original(_referred(file, file.name), text), file, tilesets)[1]
