"""Writes a map as Tiled's JSON. One that was read from a file keeps all else that the file held."""

import itertools
import json
import re
from dataclasses import replace
from pathlib import Path

from engine.content import ASSETS, StrPath, write_atomically
from engine.errors import EngineError
from engine.kits.tiles.changes import merged
from engine.kits.tiles.documents import all_layers, is_xml
from engine.kits.tiles.entries import looks_entry, map_entry
from engine.kits.tiles.json_text import rewritten
from engine.kits.tiles.tiled import looks_of, read_original
from engine.kits.tiles.tilemap import Layer, TileMap
from engine.kits.tiles.tmx import Entry

_NUMBERS = re.compile(r'(?<="data": )\[\n[\d,\s]+\]')


def write_map(tilemap: TileMap, path: StrPath) -> None:
    """Save a map as a `.tmj` file, atomically. Tilesets that have their own files are referred to, not written."""
    try:
        text = _text(tilemap, Path(path).resolve().parent)
    except EngineError as error:
        raise EngineError(f"{path}: {error}") from None
    write_text(Path(path), text)


def write_text(path: Path, text: str) -> None:
    """Replace a file atomically, with the line ends that it has."""
    try:
        windows = path.is_file() and b"\r\n" in path.read_bytes()
    except OSError:  # the writing will name the trouble
        windows = False
    write_atomically(path, (text.replace("\n", "\r\n") if windows else text).encode())


def _text(tilemap: TileMap, folder: Path) -> str:
    original = tilemap.original
    if original is None:
        tilemap = _numbered(tilemap, 1)
        return _afresh(_nested(map_entry(tilemap, folder), tilemap, []))
    source = ASSETS / original.file  # which may be absolute
    document, before = read_original(original, source)
    tilemap, layers = _numbered(tilemap, document.get("nextlayerid", 1)), list(all_layers(document))
    flat = merged(document | {"layers": layers}, map_entry(before, source.parent), map_entry(tilemap, folder))
    if "nextlayerid" in document:
        flat["nextlayerid"] = max(flat["nextlayerid"], document["nextlayerid"])
    document = _nested(flat, tilemap, [layer["id"] for layer in layers])
    return _afresh(document) if is_xml(original.text) else rewritten(original.text, document)


def _afresh(document: Entry) -> str:
    text = json.dumps(document, indent=1, ensure_ascii=False)
    return _NUMBERS.sub(lambda numbers: "".join(numbers[0].split()), text) + "\n"


def _numbered(tilemap: TileMap, next_layer: int) -> TileMap:
    """A copy in which each layer and object has an id of its own. Of two with one id, the first keeps it."""
    layer_ids = {0, *(group.id for group in tilemap.groups)}
    object_ids = {0}
    layers = []
    free_layers = itertools.count(max(next_layer - 1, *layer_ids, *(layer.id for layer in tilemap.layers)) + 1)
    free_objects = itertools.count(replace(tilemap).new_id())
    for layer in tilemap.layers:
        objects = []
        for found in layer.objects:
            objects.append(replace(found, id=next(free_objects)) if found.id in object_ids else found)
            object_ids.add(objects[-1].id)
        layers.append(replace(layer, id=next(free_layers) if layer.id in layer_ids else layer.id, objects=objects))
        layer_ids.add(layers[-1].id)
    return replace(tilemap, layers=layers, next_id=next(free_objects))


def _nested(flat: Entry, tilemap: TileMap, order: list[int]) -> Entry:
    """Put the layers into their groups. `order` is the ids as the file had them, which places the empty groups.

    A layer goes outside its groups if it could not look as it does, or be drawn when it is, inside them.
    """
    entries, parents = {entry["id"]: dict(entry) for entry in flat["layers"]}, {g.id: g.group for g in tilemap.groups}
    document: Entry = flat | {"layers": []}
    layers = {layer.id: layer for layer in tilemap.layers}

    def groups_round(inner: int) -> list[int]:
        chain: list[int] = []
        while inner in parents and inner not in chain:
            chain, inner = [inner, *chain], parents[inner]
        return chain

    queue, filled = list(layers), {group for layer in tilemap.layers for group in groups_round(layer.group)}
    for group in parents:
        entries[group]["layers"] = []
        if group not in filled:
            earlier = [number for number in order[: order.index(group)] if number in queue] if group in order else queue
            queue.insert(queue.index(earlier[-1]) + 1 if earlier else 0, group)
    placed, last = set[int](), list[int]()  # the groups that have begun, and those round the entry before
    for number in queue:
        chain, looks = groups_round(layers[number].group if number in layers else number), Layer("")
        if number in layers:
            for outer in (*chain, number):
                looks = looks_of(entries[outer], looks)
            if looks_entry(looks) != looks_entry(layers[number]) or placed.intersection(chain).difference(last):
                chain = []
                entries[number] |= looks_entry(layers[number])
        holder, last = document, chain
        for outer in (*chain, *([number] if number in layers else [])):
            if outer not in placed:
                holder["layers"].append(entries[outer])
                placed.add(outer)
            holder = entries[outer]
    document["layers"] += [entries[group] for group in parents if group not in placed]  # their layers have all left
    return document
