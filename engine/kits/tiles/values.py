"""Colours and custom properties, between Tiled's spelling and the engine's."""

import re
from typing import Any

from PIL import ImageColor

from engine.errors import EngineError
from engine.kits.tiles.tilemap import Properties
from engine.kits.tiles.tmx import Entry

_TYPES = {bool: "bool", int: "int", float: "float", str: "string", dict: "class", list: "list"}


def channels(color: str) -> tuple[int, ...]:
    """Red, green, blue and alpha, from 0 to 255."""
    return (*ImageColor.getrgb(color), 255)[:4]


def spelt(rgba: tuple[int, ...]) -> str:
    """As "#rrggbb", or "#rrggbbaa" if it is not opaque."""
    return "#" + bytes(rgba[:3] if rgba[3] == 255 else rgba).hex()


def read_color(text: str) -> str:
    """Tiled puts the alpha first, and the engine last. An unset colour is ""."""
    if text == "":
        return ""
    if not (found := re.fullmatch("#?([0-9a-f]{2})?([0-9a-f]{6})", text.lower())):
        raise EngineError(f"{text!r} is not a colour, such as #ff8800")
    return spelt(tuple(bytes.fromhex(found[2] + (found[1] or "ff"))))


def written_color(color: str) -> str:
    *rgb, alpha = channels(color)
    return "#" + bytes(rgb if alpha == 255 else [alpha, *rgb]).hex()


def read_properties(holder: Entry) -> Properties:
    """Those of a map, tileset, tile, layer or object."""
    found: Properties = {}
    for entry in holder.get("properties", ()):
        if not isinstance(name := entry["name"], str):
            raise EngineError(f"the property {name!r} needs text for its name")
        try:
            found[name] = _read(entry["value"], entry.get("type"))
        except EngineError as error:
            raise EngineError(f"the property {name!r}: {error}") from None
    return found


def _read(value: Any, kind: str | None = None) -> Any:
    if kind == "color":
        return read_color(value)
    if isinstance(value, dict):
        return {name: _read(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_read(item["value"], item.get("type")) for item in value]
    if not isinstance(value, str | int | float) or not (isinstance(value, str) or abs(value) < 1e18):
        raise EngineError(f"its value must be text, or a number under 1e18, not {value!r}")
    if kind in ("int", "object", "float"):
        return float(value) if kind == "float" else round(float(value)) if isinstance(value, float) else int(value)
    return value


def written_properties(values: Properties) -> Entry:
    """What to add to the entry of the thing that has them."""
    listed = [{"name": name} | _typed(value, name) for name, value in sorted(values.items())]
    return {"properties": listed} if listed else {}


def _typed(value: Any, name: str) -> Entry:
    if type(value) not in _TYPES:
        raise EngineError(f"the property {name!r} holds a {type(value).__name__}, which Tiled has no type for")
    written = value
    if isinstance(value, dict):
        written = {key: _typed(member, name)["value"] for key, member in value.items()}
    elif isinstance(value, list):
        written = [_typed(item, name) for item in value]
    return {"type": _TYPES[type(value)], "value": written}


def retyped(old: Entry, new: Entry) -> Entry:
    """A property with a new value. It is still a colour, file, object, enum or class, if the value can be one."""
    kind, value = str(old.get("type", new["type"])), new["value"]
    if kind == "color" and isinstance(value, str) and re.fullmatch("(#[0-9a-f]{6}([0-9a-f]{2})?)?", value.lower()):
        return old | {"value": value and "#" + (value[7:] or "ff") + value[1:7]}
    if new["type"] == {"file": "string", "object": "int"}.get(kind, kind):
        return old | {"value": value}
    return new
