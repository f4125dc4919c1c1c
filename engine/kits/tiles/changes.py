"""Carries the changes that were made to a map into the document that it was read from, and touches nothing else."""

import base64
import gzip
import zlib
from typing import Any

import numpy as np

from engine.kits.tiles.tmx import Entry
from engine.kits.tiles.values import retyped

# The lists whose entries are matched one by one, and the key that tells them apart.
_KEYS = {"layers": "id", "objects": "id", "tiles": "id", "tilesets": "firstgid", "properties": "name"}


def merged(original: Entry, before: Entry, after: Entry) -> Entry:
    """`original` with each difference between two writings of it: as it was read, and as it is now."""
    result = dict(original)
    for key in before | after:
        old, new = before.get(key), after.get(key)
        retiled = key == "type" and before.get("gid") != after.get("gid")  # its class may have been its old tile's
        if repr(old) == repr(new) and not retiled:  # unlike ==, this tells True from 1
            continue
        if key in _KEYS:
            result[key] = _merged_list(key, original.get(key, []), old or [], new or [])
        elif new is None:
            result.pop(key, None)
        elif key == "data":
            result[key] = _packed(new, original)
        else:
            result["class" if key == "type" and "class" in original else key] = new  # as Tiled 1.9 calls it
    return result


def _merged_list(kind: str, original: list[Entry], before: list[Entry], after: list[Entry]) -> list[Entry]:
    was, old, new = ({entry[_KEYS[kind]]: entry for entry in entries} for entries in (original, before, after))
    result = {}
    for key, entry in new.items():
        if key not in was or (kind == "layers" and was[key]["type"] != entry["type"]):
            result[key] = entry
        elif kind == "properties":
            result[key] = was[key] if repr(old.get(key)) == repr(entry) else retyped(was[key], entry)
        else:
            result[key] = merged(was[key], old.get(key, {}), entry)
    if kind in ("layers", "objects", "tilesets"):
        return list(result.values())
    # These keep the file's order. It may have more: a tile with only a collision shape, or a property like its tile's.
    return list(({key: entry for key, entry in was.items() if key in new or key not in old} | result).values())


def _packed(gids: list[int], layer: Entry) -> Any:
    """Tiles in the encoding that the layer has."""
    if not isinstance(layer.get("data"), str):
        return gids
    data = np.array(gids, "<u4").tobytes()
    if layer.get("compression"):
        data = gzip.compress(data, mtime=0) if layer["compression"] == "gzip" else zlib.compress(data)
    return base64.b64encode(data).decode()
