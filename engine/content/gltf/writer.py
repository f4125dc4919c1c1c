"""Puts a GLB file together."""

import json
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array


class GlbWriter:
    def __init__(self, generator: str) -> None:
        self.binary = bytearray()
        self.root: dict[str, Any] = {"asset": {"version": "2.0", "generator": generator}}

    def add(self, kind: str, item: Any) -> int:
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def view(self, data: bytes) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values: Array) -> int:
        kind = "SCALAR" if values.ndim == 1 else "MAT4" if values.shape[1] == 16 else f"VEC{values.shape[1]}"
        component = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}[values.dtype.name]
        spec = {"bufferView": self.view(values.tobytes()), "componentType": component, "count": len(values)}
        table, bounded = values.reshape(len(values), -1), kind == "VEC3" or (kind, component) == ("SCALAR", 5126)
        bounds = {"min": table.min(axis=0).tolist(), "max": table.max(axis=0).tolist()} if bounded else {}
        return self.add("accessors", spec | bounds | {"type": kind})

    def clip(self, name: str, channels: Iterable[tuple[int, str, ArrayLike, ArrayLike]], how: str = "LINEAR") -> None:
        """Each channel is a node, a path such as "rotation", the times of its keys, and their values."""
        samplers, targets = [], []
        for n, (node, path, times, values) in enumerate(channels):
            keys = [self.accessor(np.asarray(numbers, "<f4")) for numbers in (times, values)]
            samplers.append({"input": keys[0], "output": keys[1], "interpolation": how})
            targets.append({"sampler": n, "target": {"node": node, "path": path}})
        self.add("animations", {"name": name, "samplers": samplers, "channels": targets})

    def packed(self) -> bytes:
        """The file, whose scene is all the nodes."""
        children = {child for node in self.root["nodes"] for child in node.get("children", ())}
        scenes = [{"nodes": [n for n in range(len(self.root["nodes"])) if n not in children]}]
        root = self.root | {"scenes": scenes, "buffers": [{"byteLength": len(self.binary)}], "scene": 0}
        text = json.dumps(root, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body) + len(self.binary)) + body + self.binary
