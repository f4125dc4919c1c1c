"""A program that reads an FBX file from its input, and writes a GLB file, in metres and with Y up, to its output."""

import codecs
import os
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import numpy as np
import ufbx  # type: ignore[import-untyped]

from engine.content.gltf.writer import GlbWriter
from engine.content.mesh import MAX_TRIANGLES
from engine.content.obj import triangulate
from engine.kernel import Array

_MEMORY = {"memory_limit": 2 << 30}
_held: list[object] = []


class _Held:
    """One of ufbx's objects. Version 0.0.5 crashes if it is asked for one that Python has let go, so none is."""

    def __init__(self, own: Any) -> None:
        self.own = own
        _held.append(own)

    def __getattr__(self, name: str) -> Any:
        return _hold(getattr(self.own, name))

    def __iter__(self) -> Iterator[Any]:
        return (_hold(self.own[n]) for n in range(len(self.own)))


def _hold(value: Any) -> Any:
    return value if isinstance(value, int | float | str | bytes | tuple | None) else _Held(value)


def _numbers(values: Any, width: int) -> Array:
    return np.array(list(values), np.float64).reshape(-1, width)


def _at_corners(attribute: Any, width: int) -> Array:
    return _numbers(attribute.values, width)[np.array(list(attribute.indices), np.int64)]


def _matrix(columns: Any) -> Array:
    """Sixteen numbers, column by column."""
    return np.column_stack([np.array(columns), (0, 0, 0, 1)]).ravel()


class _Conversion:
    def __init__(self, data: bytes) -> None:
        self.scene: Any = _Held(
            ufbx.load_memory(
                data.removeprefix(codecs.BOM_UTF8),
                target_axes=ufbx.axes_right_handed_y_up,
                target_unit_meters=1.0,
                space_conversion=ufbx.SpaceConversion.MODIFY_GEOMETRY,
                geometry_transform_handling=ufbx.GeometryTransformHandling.MODIFY_GEOMETRY,
                inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
                generate_missing_normals=True,
                use_blender_pbr_material=True,
                file_format=ufbx.FileFormat.FBX,
                temp_allocator=_MEMORY,
                result_allocator=_MEMORY,
            )
        )
        self.writer = GlbWriter("Centari, from FBX")
        self.materials: dict[int, int] = {}
        self.images: dict[str, int] = {}
        self.shapes: dict[int, list[Any]] = {}  # by node, its blend channels

    def run(self) -> bytes:
        if sum(node.mesh.num_triangles for node in self.scene.nodes if node.mesh) > MAX_TRIANGLES:
            raise ValueError(f"it has more than {MAX_TRIANGLES:,} triangles")
        for node in self.scene.nodes:
            position, rotation, scale = map(list, node.local_transform)
            spec = {"name": node.name or "Scene" * node.is_root, "children": [one.typed_id for one in node.children]}
            spec |= {"translation": position, "rotation": rotation, "scale": scale}
            self.writer.add("nodes", spec | (self._mesh(node) if node.mesh and node.mesh.num_triangles else {}))
        for stack in self.scene.anim_stacks:
            self._clip(stack)
        return self.writer.packed()

    def _mesh(self, node: Any) -> dict[str, int]:
        mesh, writer = node.mesh, self.writer
        vertices = np.array(list(mesh.vertex_indices), np.int64)  # for each corner
        corners = {"POSITION": _at_corners(mesh.vertex_position, 3), "NORMAL": _at_corners(mesh.vertex_normal, 3)}
        if mesh.vertex_uv.exists:
            corners["TEXCOORD_0"] = _at_corners(mesh.vertex_uv, 2) * (1, -1) + (0, 1)
        if mesh.vertex_color.exists:
            corners["COLOR_0"] = _at_corners(mesh.vertex_color, 4)
        found = {}
        if skin := next((skin for skin in mesh.skin_deformers if list(skin.clusters)), None):
            found["skin"], joints, weights = self._skin(node, skin)
            for n in range(1 + weights[:, 4:].any()):
                four = vertices[:, None], np.arange(4) + 4 * n
                corners |= {f"JOINTS_{n}": joints[four], f"WEIGHTS_{n}": weights[four]}
        shapes = [one for blend in mesh.blend_deformers for one in blend.channels if one.target_shape]
        moves = [self._moves(mesh, channel.target_shape)[vertices] for channel in shapes]
        faces, looks, primitives = list(mesh.faces), list(node.materials), []
        for part in mesh.material_parts:
            if not part.num_triangles:
                continue
            order = np.concatenate([_triangles(faces[n], corners["POSITION"]) for n in part.face_indices])
            table = np.column_stack([vertices, *corners.values()])[order]
            _, firsts, indices = np.unique(table, axis=0, return_index=True, return_inverse=True)
            kept = order[firsts]
            attributes = {
                name: writer.accessor(values[kept].astype("<u2" if name.startswith("JOINTS") else "<f4"))
                for name, values in corners.items()
            }
            primitive = {"attributes": attributes, "indices": writer.accessor(indices.ravel().astype("<u4"))}
            primitive["targets"] = [{"POSITION": writer.accessor(move[kept].astype("<f4"))} for move in moves]
            primitives.append(primitive | ({"material": self._material(looks[part.index])} if looks else {}))
        self.shapes[node.typed_id] = shapes
        morphs = {"weights": [one.weight for one in shapes], "extras": {"targetNames": [one.name for one in shapes]}}
        return found | {"mesh": writer.add("meshes", {"name": node.name, "primitives": primitives} | morphs)}

    @staticmethod
    def _moves(mesh: Any, shape: Any) -> Array:
        moves, which = np.zeros((mesh.num_vertices, 3)), np.array(list(shape.offset_vertices), np.int64)
        moves[which[which < len(moves)]] = _numbers(shape.position_offsets, 3)[which < len(moves)]
        return moves

    def _skin(self, node: Any, skin: Any) -> tuple[int, Array, Array]:
        """The last joint is the mesh's own node, for the vertices that follow no bone."""
        clusters, listed = list(skin.clusters), list(skin.weights)
        joints, weights = np.full((node.mesh.num_vertices, 8), len(clusters)), np.zeros((node.mesh.num_vertices, 8))
        for n, vertex in enumerate(skin.vertices):
            for k, one in enumerate(listed[vertex.weight_begin : vertex.weight_begin + min(vertex.num_weights, 8)]):
                joints[n, k], weights[n, k] = one.cluster_index, max(one.weight, 0.0)
        binds = np.array([*(_matrix(cluster.geometry_to_bone) for cluster in clusters), np.eye(4).ravel()], "<f4")
        nodes = [*((cluster.bone_node or node).typed_id for cluster in clusters), node.typed_id]
        spec = {"joints": nodes, "inverseBindMatrices": self.writer.accessor(binds)}
        return self.writer.add("skins", spec), joints, weights

    def _material(self, material: Any) -> int:
        if material.typed_id not in self.materials:
            own = material.pbr

            def number(name: str, usual: float) -> float:
                return min(max(part.value_vec4[0], 0.0), 1.0) if (part := getattr(own, name)).has_value else usual

            color = own.base_color.value_vec4[:3] if own.base_color.has_value else (0.8, 0.8, 0.8)
            opacity = number("opacity", 1.0)
            pbr = {"metallicFactor": number("metalness", 0.0), "roughnessFactor": number("roughness", 0.8)}
            spec: dict[str, Any] = {"name": material.name, "pbrMetallicRoughness": pbr}
            for holder, key, source in (
                (pbr, "baseColorTexture", own.base_color),
                (spec, "normalTexture", own.normal_map),
                (spec, "emissiveTexture", own.emission_color),
            ):
                if source.texture and (pictures := list(source.texture.file_textures)):
                    holder[key] = {"index": self._texture(pictures[0])}  # type: ignore[assignment]
            color = (1, 1, 1) if "baseColorTexture" in pbr else color  # in FBX, a texture takes a colour's place
            glow = (1, 1, 1) if "emissiveTexture" in spec else own.emission_color.value_vec4[:3]
            pbr["baseColorFactor"] = [*color, opacity]  # type: ignore[assignment]
            spec["emissiveFactor"] = [part * number("emission_factor", 1.0) for part in glow]
            if opacity < 1 or own.opacity.texture or own.transmission_color.texture:
                spec["alphaMode"] = "BLEND" if opacity < 1 else "MASK"
            self.materials[material.typed_id] = self.writer.add("materials", spec)
        return self.materials[material.typed_id]

    def _texture(self, texture: Any) -> int:
        name = texture.relative_filename or texture.filename
        if name not in self.images:
            content = bytes(texture.content)
            image = {"bufferView": self.writer.view(content)} if content else {"uri": quote(name)}
            self.images[name] = self.writer.add("textures", {"source": self.writer.add("images", image)})
        return self.images[name]

    def _clip(self, stack: Any) -> None:
        baked: Any = _Held(ufbx.bake_anim(self.scene.own, stack.anim.own, trim_start_time=True))
        channels: list[tuple[int, str, Any, Any]] = []
        for node in baked.nodes:
            for path in ("translation", "rotation", "scale"):
                if keys := list(getattr(node, f"{path}_keys")):
                    channels.append((node.typed_id, path, [key.time for key in keys], [key.value for key in keys]))
        curves = {
            element.element_id: np.array([(key.time, key.value[0] / 100) for key in prop.keys])
            for element in baked.elements
            for prop in element.props
            if prop.name == "DeformPercent"
        }
        for number, shapes in self.shapes.items():
            if any(shape.element_id in curves for shape in shapes):
                own = [curves.get(shape.element_id, np.array([(0, shape.weight)])) for shape in shapes]
                times = np.unique(np.concatenate([curve[:, 0] for curve in own]))
                weights = np.column_stack([np.interp(times, *curve.T) for curve in own])
                channels.append((number, "weights", times, weights.ravel()))
        if channels:
            self.writer.clip(stack.name.rpartition("|")[2], channels)  # Blender puts its armature's name first


def _triangles(face: Any, positions: Array) -> Array:
    first, count = face
    if count <= 3:
        return np.arange(first, first + 3 * (count == 3))
    return first + np.ravel(triangulate(positions[first : first + count])).astype(np.int64)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(_Conversion(sys.stdin.buffer.read()).run())
    except (ufbx.UfbxError, ValueError) as error:
        print(f"it is damaged, cut off or not FBX ({' '.join(str(error).split())})", file=sys.stderr, flush=True)
        os._exit(1)
    sys.stdout.flush()
    os._exit(0)  # before Python lets ufbx's objects go
