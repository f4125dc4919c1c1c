"""A glTF file's JSON and the arrays behind it, decompressed where need be."""

import base64
import json
import struct
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from engine.content.assets import art_of
from engine.content.files import MAX_FILE_BYTES, read_bytes
from engine.content.mesh import MAX_TRIANGLES
from engine.ecs.limits import check_json
from engine.kernel import Array

MAX_UNPACKED_BYTES = 768 << 20
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_DRACO, _MESHOPT = "KHR_draco_mesh_compression", ("EXT_meshopt_compression", "KHR_meshopt_compression")
_SUPPORTED = {
    "EXT_texture_webp", "KHR_lights_punctual", "KHR_materials_emissive_strength", "KHR_materials_ior",
    "KHR_materials_specular", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_transmission",
    "KHR_materials_clearcoat", "EXT_mesh_gpu_instancing",
    "KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform", _DRACO, *_MESHOPT,
}  # fmt: skip


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The JSON and the binary chunk."""
    if data[:4] != b"glTF":
        return data, b""
    if len(data) < 20 or struct.unpack_from("<I", data, 8)[0] > len(data):
        raise ValueError("it is cut off")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return data[20:end], data[end + 8 :]


def _scaled(values: Array, spec: dict[str, Any]) -> Array:
    whole = values.dtype.kind != "f"
    return np.maximum(values / np.iinfo(values.dtype).max, -1.0) if whole and spec.get("normalized") else values


def extension(spec: dict[str, Any], name: str) -> dict[str, Any]:
    return spec.get("extensions", {}).get(name, {})


class Document:
    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        text, self._binary = _split(data)
        check_json(text)
        try:
            self.root = json.loads(text)
        except ValueError as error:
            raise ValueError(f"it is cut off, damaged or not glTF at all ({error})") from None
        if not str(self.root["asset"]["version"]).startswith("2"):
            raise ValueError("only glTF 2.0 is supported")
        if unsupported := sorted(set(self.root.get("extensionsRequired", ())) - _SUPPORTED):
            raise ValueError(f"it needs {', '.join(unsupported)}, which is not supported; export it without")
        self._buffers: dict[int, bytes] = {}
        self._views: dict[int, bytes] = {}
        self._taken = 0  # bytes, of all the arrays that have been made from it

    def reserve(self, size: int) -> None:
        """Count these bytes before they are taken. A few words of JSON can ask for the same large array many times."""
        self._taken += max(size, 0)
        if self._taken > MAX_UNPACKED_BYTES:
            raise ValueError(f"its data would come to over {MAX_UNPACKED_BYTES >> 20} MB")

    def warn(self, problem: str) -> None:
        warnings.warn(f"{self.path}: {problem}", stacklevel=2)

    def all(self, kind: str) -> list[Any]:
        return self.root.get(kind, [])

    def item(self, kind: str, index: int) -> Any:
        if not 0 <= index < len(self.all(kind)):
            raise ValueError(f"it refers to {kind}[{index}], which it does not have")
        return self.root[kind][index]

    def fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        self.reserve(len(data := read_bytes(art_of(self.path, unquote(uri)))) // 2)  # its views count it again
        return data

    def view(self, index: int) -> bytes:
        if index not in self._views:
            view = self.item("bufferViews", index)
            packed = extension(view, _MESHOPT[0]) or extension(view, _MESHOPT[1])
            self._views[index] = self._unpacked(packed) if packed else self._slice(view)
        return self._views[index]

    def accessor(self, index: int) -> Array:
        spec = self.item("accessors", index)
        dtype = _TYPES[spec["componentType"]]
        count = spec["count"]
        width = _WIDTHS[spec["type"]]
        if count > 3 * MAX_TRIANGLES:
            raise ValueError(f"it has more than {MAX_TRIANGLES:,} triangles")
        self.reserve(count * width * np.dtype(dtype).itemsize)
        values = self._numbers(spec, dtype, count, width) if "bufferView" in spec else np.zeros((count, width), dtype)
        if sparse := spec.get("sparse"):
            rows = self._numbers(sparse["indices"], _TYPES[sparse["indices"]["componentType"]], sparse["count"], 1)
            values[rows[:, 0]] = self._numbers(sparse["values"], dtype, sparse["count"], width)
        return _scaled(values, spec)

    def vertices(self, primitive: dict[str, Any]) -> tuple[dict[str, Array], Array | None]:
        """A primitive's attributes by name, and its indices if it has any."""
        packed, numbers = extension(primitive, _DRACO), primitive["attributes"]
        found = {name: self.accessor(n) for name, n in numbers.items() if name not in packed.get("attributes", ())}
        if not packed:
            return found, self.accessor(primitive["indices"]).ravel() if "indices" in primitive else None
        import DracoPy

        try:
            mesh = DracoPy.decode(self.view(packed["bufferView"]))
        except DracoPy.FileTypeException:
            raise ValueError("its Draco data is damaged") from None
        for name, number in packed["attributes"].items():
            found[name] = _scaled(
                mesh.get_attribute_by_unique_id(number)["data"], self.item("accessors", numbers[name])
            )
        return found, np.ravel(mesh.faces)

    def _slice(self, view: dict[str, Any]) -> bytes:
        if view["buffer"] not in self._buffers:
            buffer = self.item("buffers", view["buffer"])
            self._buffers[view["buffer"]] = self.fetch(buffer["uri"]) if "uri" in buffer else self._binary
        start = view.get("byteOffset", 0)
        self.reserve(view["byteLength"])
        data = self._buffers[view["buffer"]][start : start + view["byteLength"]]
        if len(data) != view["byteLength"]:
            raise ValueError("its binary data is cut off")
        return data

    def _unpacked(self, spec: dict[str, Any]) -> bytes:
        import meshopt

        count, stride = spec["count"], spec["byteStride"]
        if not 0 <= count * stride <= MAX_FILE_BYTES:
            raise ValueError(f"its meshopt data would unpack to over {MAX_FILE_BYTES >> 20} MB")
        self.reserve(count * stride)
        return meshopt.decode_gltf_buffer(self._slice(spec), count, stride, spec["mode"], spec.get("filter")).tobytes()

    def _numbers(self, source: dict[str, Any], dtype: str, count: int, width: int) -> Array:
        size = np.dtype(dtype).itemsize
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride") or size * width
        data = self.view(source["bufferView"])
        return np.ndarray((count, width), dtype, data, source.get("byteOffset", 0), (stride, size)).copy()
