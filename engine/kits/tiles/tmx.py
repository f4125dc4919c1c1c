"""Turns Tiled's XML into the document that Tiled would export as JSON, so that there is one format to read.

An attribute or element that is not known here comes along under its own name.
"""

from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from engine.errors import EngineError

Entry = dict[str, Any]  # an object of Tiled's JSON

_NUMBERS = {
    "columns", "compressionlevel", "duration", "firstgid", "gid", "height", "hexsidelength", "id", "margin",
    "nextlayerid", "nextobjectid", "offsetx", "offsety", "opacity", "parallaxoriginx", "parallaxoriginy", "parallaxx",
    "parallaxy", "pixelsize", "probability", "rotation", "skewx", "skewy", "spacing", "tile", "tilecount", "tileheight",
    "tileid", "tilewidth", "width", "x", "y",
}  # fmt: skip
_SWITCHES = {"dflip", "hflip", "infinite", "locked", "preferuntransformed", "rotate", "vflip", "visible"}
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
_LISTED = {
    "tileset": "tilesets", "tile": "tiles", "object": "objects", "wangcolor": "colors", "wangtile": "wangtiles",
    "wangcornercolor": "cornercolors", "wangedgecolor": "edgecolors",
}  # fmt: skip
_LISTS = {"animation": "animation", "terraintypes": "terrains", "wangsets": "wangsets"}

# What the XML leaves out when it has its usual value, and the JSON must spell out.
_LAYER = {"name": "", "opacity": 1, "visible": True, "x": 0, "y": 0}
_USUAL: dict[str, Entry] = {
    **{tag: _LAYER | {"type": kind} for tag, kind in _LAYERS.items()},
    "object": {"name": "", "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "visible": True},
    "map": {"type": "map"},
}


def from_xml(text: str) -> Entry:
    """A map or a tileset."""
    if "<!ENTITY" in text:
        raise EngineError("XML entities are not supported")
    root = ElementTree.fromstring(text)
    return _entry(root) | {"type": root.tag}


def _number(text: str) -> float:
    try:
        return int(text)
    except ValueError:
        return float(text)


def _switch(text: str) -> bool:
    if text not in ("0", "1", "false", "true"):
        raise ValueError(f"{text!r} is neither true nor false")
    return text in ("1", "true")


def _attribute(name: str, text: str) -> Any:
    if name in _NUMBERS:
        return _number(text)
    if name in _SWITCHES:
        return _switch(text)
    if name == "wangid" and "," not in text:  # before Tiled 1.5, eight hexadecimal digits
        return [int(text, 16) >> shift & 15 for shift in range(0, 32, 4)]
    if name in ("wangid", "terrain"):
        return [int(part or -1) for part in text.split(",")]
    return text


def _property(element: Element) -> Entry:
    """A `property`, or an `item` of one that is a list."""
    kind, text = element.get("type", "string"), element.get("value", element.text or "")
    value: Any = text
    if kind == "class":
        value = {member["name"]: member["value"] for member in map(_property, element.findall("properties/property"))}
    elif kind == "list":
        value = [_property(item) for item in element.findall("item")]
    elif kind == "bool":
        value = text.lower() in ("1", "true")
    elif kind in ("int", "float", "object"):
        value = _number(text or "0")
    return element.attrib | {"type": kind, "value": value}


def _image(element: Element) -> Entry:
    if "source" not in element.attrib:
        raise EngineError("pictures inside a tileset's file are not supported; save each as a file of its own")
    entry: Entry = {"image": element.attrib["source"]}
    entry |= {f"image{side}": int(element.attrib[side]) for side in ("width", "height") if side in element.attrib}
    if key := element.get("trans"):
        entry["transparentcolor"] = "#" + key.lstrip("#")
    return entry


def _data(element: Element) -> Entry:
    text = (element.text or "").strip()
    if "encoding" not in element.attrib:  # the oldest format, with an element for each cell
        return {"data": [int(tile.get("gid", 0)) for tile in element.findall("tile")]}
    if element.attrib["encoding"] == "csv":
        return {"data": [int(gid) for gid in text.replace(",", " ").split()]}
    return element.attrib | {"data": text}


def _entry(element: Element) -> Entry:
    entry = _USUAL.get(element.tag, {}) | {name: _attribute(name, text) for name, text in element.attrib.items()}
    for child in element:
        if child.tag == "properties":
            entry.setdefault("properties", []).extend(map(_property, child.findall("property")))
        elif child.tag == "image":
            entry |= _image(child)
        elif child.tag == "data":
            entry |= _data(child)
        elif child.tag in ("ellipse", "point", "capsule"):
            entry[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.split(",") for pair in child.attrib["points"].split())
            entry[child.tag] = [{"x": _number(x), "y": _number(y)} for x, y in pairs]
        elif child.tag in _LAYERS and element.tag != "tile":  # a tile has just one, for its collision shapes
            entry.setdefault("layers", []).append(_entry(child))
        elif child.tag in _LISTED:
            entry.setdefault(_LISTED[child.tag], []).append(_entry(child))
        elif child.tag in _LISTS:
            entry[_LISTS[child.tag]] = [_entry(part) for part in child]
        else:
            entry[child.tag] = _entry(child)
    return entry
