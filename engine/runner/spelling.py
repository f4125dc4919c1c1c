"""Spells what `engine.ecs.values` encodes as JSON that a person can read, and reads that back.

Lists, and dicts whose keys are text, stand for themselves. Anything else is a table with one key that starts with "$",
such as `{"$set": [1, 2]}`. A record is a table of its fields, with "$version" if that is not 1. Its class's name is
under "$class", or is left to the annotation of the place where it stands.
"""

import base64
import math
from typing import Any

import numpy as np

from engine.ecs.values import pack, unpack

_OF_RECORDS = ("$class", "$version", "$attributes")


def spelt(encoded: Any, *, named: bool, text: bool) -> Any:
    """With `text` it is fit for JSON, and otherwise for MessagePack."""

    def spell(value: Any) -> Any:
        if type(value) is np.ndarray:
            return {"$array": spell(pack(value))}
        if type(value) is bytes and text:
            return {"$bytes": base64.b64encode(value).decode()}
        if type(value) is float and text and not math.isfinite(value):
            return {"$float": repr(value)}
        if type(value) is dict:  # a named tuple's fields
            return {"$fields": {name: spell(part) for name, part in value.items()}}
        if type(value) is not list:
            return value
        tag, *parts = value
        if tag == "list":
            return list(map(spell, parts))
        if tag == "dict" and all(type(key) is str and not key.startswith("$") for key in parts[::2]):
            return {key: spell(item) for key, item in zip(parts[::2], parts[1::2])}
        if tag == "record":
            return record(*parts)
        if tag == "objects":
            parts[0] = ["list", *parts[0]]
        return {f"${tag}": list(map(spell, parts))}

    def record(name: str, version: int, fields: dict[str, Any], attributes: Any) -> dict[str, Any]:
        table: dict[str, Any] = {"$class": name} if named else {}
        if version != 1:
            table["$version"] = version
        table |= {field: spell(part) for field, part in fields.items()}
        if attributes:
            table["$attributes"] = spell(attributes)
        return table

    return spell(encoded)


def unspelt(value: Any, *, marks: bool = True) -> Any:
    """The encoded form. Without `marks`, as in files of Centari 0.2, a "$" means nothing."""
    if type(value) is list:
        return ["list", *(unspelt(item, marks=marks) for item in value)]
    if type(value) is not dict:
        return value
    if marks and any(key in value for key in _OF_RECORDS):
        fields = {name: unspelt(part) for name, part in value.items() if name not in _OF_RECORDS}
        attributes = unspelt(value["$attributes"]) if "$attributes" in value else []
        return ["record", value.get("$class", ""), value.get("$version", 1), fields, attributes]
    if marks and len(value) == 1 and str(key := next(iter(value))).startswith("$"):
        return _marked(key[1:], value[key])
    return ["dict", *(unspelt(part, marks=marks) for item in value.items() for part in item)]


def _marked(tag: str, content: Any) -> Any:
    if tag == "array":
        return unpack(unspelt(content))
    if tag == "bytes":
        return base64.b64decode(content)
    if tag == "float":
        return float(content)
    if tag == "fields":
        return {name: unspelt(part) for name, part in content.items()}
    parts = list(map(unspelt, content))
    if tag == "objects":
        parts[0] = parts[0][1:]
    return [tag, *parts]
