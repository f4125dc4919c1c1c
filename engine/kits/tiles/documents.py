"""A Tiled file of any age, in XML or JSON, as a document in today's JSON format."""

import json
from collections.abc import Iterator

from engine.errors import EngineError
from engine.kits.tiles.tmx import Entry, from_xml


def is_xml(text: str) -> bool:
    return text.lstrip().startswith("<")


def parse(text: str) -> Entry:
    """A map or a tileset. Each of a map's layers and objects has an id of its own."""
    if not text.strip():
        raise EngineError("it is empty")
    document = from_xml(text.strip()) if is_xml(text) else dict(json.loads(text))
    layers = list(all_layers(document))
    objects = [found for layer in layers for found in layer.get("objects", ())]
    tilesets = [document, *document.get("tilesets", ())]
    for tileset in tilesets:
        _list_tiles(tileset)
    for entry in (*tilesets, *layers, *objects, *(tile for own in tilesets for tile in own.get("tiles", ()))):
        _list_properties(entry)
    _number(layers, document, "nextlayerid")
    _number(objects, document, "nextobjectid")
    return document


def all_layers(holder: Entry) -> Iterator[Entry]:
    """Those of a map or a group, lowest first, with each group before the layers in it."""
    for layer in holder.get("layers", ()):
        yield layer
        yield from all_layers(layer)


def _list_tiles(tileset: Entry) -> None:
    """Before Tiled 1.2, the JSON had three tables by tile id."""
    if isinstance(tileset.get("tiles"), dict) or "tileproperties" in tileset:
        tiles = tileset.get("tiles", {})
        for old, new in (("tileproperties", "properties"), ("tilepropertytypes", "propertytypes")):
            for number, table in tileset.pop(old, {}).items():
                tiles.setdefault(number, {})[new] = table
        tileset["tiles"] = [{"id": int(number)} | tile for number, tile in tiles.items()]


def _list_properties(entry: Entry) -> None:
    """Before Tiled 1.2, the JSON had one table of values and another of types."""
    if isinstance(values := entry.get("properties"), dict):
        types = entry.pop("propertytypes", {})
        entry["properties"] = [
            {"name": name, **({"type": types[name]} if name in types else {}), "value": value}
            for name, value in values.items()
        ]


def _number(entries: list[Entry], document: Entry, counter: str) -> None:
    """Objects have had ids since Tiled 0.11, and layers since 1.2. Of two with one id, the first keeps it."""
    taken, free = {0}, max([int(document.get(counter, 1)), *(int(entry.get("id", 0)) + 1 for entry in entries)])
    for entry in entries:
        if int(entry.get("id", 0)) in taken:
            entry["id"], free = free, free + 1
        taken.add(int(entry["id"]))
    if entries:
        document[counter] = free
