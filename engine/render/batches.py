"""One mesh on the GPU, drawn for many instances at once."""

import math
from typing import Any, NamedTuple

import moderngl
import numpy as np

from engine.content.edges import creases
from engine.content.images import images
from engine.content.materials import MAPS, Material, Sampler
from engine.content.mesh import Mesh, Part
from engine.errors import EngineError
from engine.kernel import Array
from engine.render.gpu import UNITS, Gpu, refill, set_uniforms
from engine.render.packing import ADDED, LAYOUT, MIRRORED, SEE_THROUGH, WIRE

_VERTEX = "position:3 normal:3 color:4 emission:3 uv:2"
_SIMPLE_MAPS = {"DIFFUSE_MAP", "EMISSION_MAP"}
_LAST_SET = "the uniforms of a batch"  # a key among those that `set_uniforms` keeps
SURVEY = frozenset(["SURVEY"])  # in place of a scene's flags: each pixel gets its instance's glow
_UNMOVED = Sampler().transform


def mirrors_the_sky(material: Material) -> bool:
    if material.roughness is None:
        return bool(material.reflection)
    return material.roughness < 0.9 or bool(material.metallic_roughness_map)


def _maps(material: Material) -> list[str]:
    unused = "metallic_roughness_map" if material.roughness is None else "reflection_map"
    return [name for name in MAPS if getattr(material, name) and name != unused]


def _is_mapped(material: Material) -> bool:
    samplers = material.samplers.values()
    return any(one.transform != _UNMOVED or one.second_uvs or "mirror" in one.wrap for one in samplers)


def _flags(part: Part, mode: int, scene: frozenset[str]) -> frozenset[str]:
    if mode == WIRE:
        return scene & {"HDR", "HAZE"} | {"WIREFRAME", "UNLIT", "BLEND"}
    material, physical = part.material, part.material.roughness is not None
    maps = set() if "UNTEXTURED" in scene else {name.upper() for name in _maps(material)}
    glints = mirrors_the_sky(material) and (not physical or material.metallic > 0)  # which no vertex could show
    wanted = {
        "TEXTURED": maps,
        "MAPPED": maps and _is_mapped(material),
        "SECOND_UVS": part.second_uvs is not None,
        "PER_PIXEL": scene & {"FINE", "FACETED"} or material.shader or glints or maps - _SIMPLE_MAPS,
        "PHYSICAL": physical,
        "SPECULAR": material.specular and not physical,
        "REFLECTION": mirrors_the_sky(material),
        "TWO_SIDED": material.two_sided,
        "UNLIT": material.unlit or mode == ADDED,
        "CUTOFF": material.cutoff,
        "OWN_ALPHA": material.blend or mode == ADDED,
        "BLEND": mode in (ADDED, SEE_THROUGH) or material.blend,
    }
    return scene | maps | {flag for flag, on in wanted.items() if on}


def _uniforms(material: Material) -> dict[str, Any]:
    values: dict[str, Any] = {
        "finishing": (material.specular, material.shininess, material.reflection, material.cutoff),
        "physical": (material.roughness or 0.0, material.metallic, material.reflectance, material.occlusion_strength),
        "normal_scale": material.normal_scale,
    }
    if _is_mapped(material):
        samplers = [material.sampler(name) for name in MAPS]
        values["uv_transforms"] = np.array([one.transform for one in samplers])
        values["uv_ways"] = np.array([(*(wrap == "mirror" for wrap in one.wrap), one.second_uvs) for one in samplers])
    return values


class _Step(NamedTuple):
    """All that drawing one part in one way needs."""

    part: int
    program: Any
    array: Any
    state: dict[str, bool]
    uniforms: dict[str, Any]
    maps: list[tuple[int, Any, Sampler, bool]]  # a unit, a picture or its name, and whether it is premultiplied


class Batch:
    """A still mesh."""

    layouts = _VERTEX, LAYOUT

    def __init__(self, gpu: Gpu, mesh: Mesh) -> None:
        self.gpu, self.mesh = gpu, mesh
        self.instances = gpu.ctx.buffer(reserve=64, dynamic=True)
        wanted = {part.material.values for part in mesh.parts if part.material.values}
        if len(wanted) > 1:
            raise EngineError(
                f"one model's materials read {len(wanted)} components' values; give them all the same one"
            )
        self.values: type | None = wanted.pop() if wanted else None
        self.has_glass = any(part.material.blend for part in mesh.parts)
        self._parts = [self._prepared(part) for part in mesh.parts]
        self._vertices = [gpu.ctx.buffer(np.hstack(self._all_columns(part)).astype("f4")) for part in self._parts]
        self._faces = [gpu.ctx.buffer(np.ascontiguousarray(part.faces, "i4")) for part in self._parts]
        self._looks = [(_uniforms(part.material), _maps(part.material)) for part in self._parts]
        self._arrays: dict[tuple[Any, ...], tuple[Any, Any]] = {}
        self._steps: dict[tuple[Any, ...], list[_Step]] = {}

    def _prepared(self, part: Part) -> Part:
        return part

    def _columns(self, part: Part) -> tuple[Array, ...]:
        return part.vertex_arrays

    def _all_columns(self, part: Part) -> tuple[Array, ...]:
        return *self._columns(part), *([] if part.second_uvs is None else [part.second_uvs])

    def _own_flags(self, part: Part) -> frozenset[str]:
        return frozenset()

    def _bind(self, n: int, program: Any) -> None:
        """Set whatever else part `n` is drawn with."""

    def _array(self, n: int, mode: int, scene: frozenset[str] | None) -> tuple[Any, Any]:
        """The program and vertex array for part `n`. With no `scene`, for the shadow map."""
        if (n, mode, scene) not in self._arrays:
            gpu = self.gpu
            part = self._parts[n]
            material = self._parts[n].material
            own, shader = self._own_flags(part), material.shader * (mode != WIRE)
            if scene is None or scene == SURVEY:
                holes = _flags(part, mode, own) & {"CUTOFF", "DIFFUSE_MAP", "MAPPED", "SECOND_UVS"}
                own |= scene or frozenset()
                program = gpu.program("depth", own | holes if material.cutoff else own, shader, material.values)
            else:
                program = gpu.program("mesh", _flags(part, mode, scene | own) | own, shader, material.values)
            indices = gpu.ctx.buffer(np.ascontiguousarray(creases(part), "i4")) if mode == WIRE else self._faces[n]
            vertex = self.layouts[0] + (" second_uv:2" if part.second_uvs is not None else "")
            instance = self.layouts[1].replace("/i", " i_values0:4 i_values1:4/i" if self.values else "/i")
            array = gpu.vertex_array(program, (self._vertices[n], vertex), (self.instances, instance), indices=indices)
            self._arrays[n, mode, scene] = program, array
        return self._arrays[n, mode, scene]

    def draw(self, instances: Array, mode: int, scene: frozenset[str] | None, glass: bool | None = None) -> None:
        """With `glass`, only the parts that are see-through, or only the others."""
        gpu, key = self.gpu, (mode, scene, glass)
        if key not in self._steps:
            parts = [n for n, part in enumerate(self.mesh.parts) if glass in (None, part.material.blend)]
            self._steps[key] = [self._step(n, mode, scene) for n in parts]
        refill(self.instances, instances)
        if mirrored := mode == MIRRORED or (mode == SEE_THROUGH and math.prod(instances[0, 8:11].tolist()) < 0):
            gpu.ctx.front_face = "cw"
        for part, program, array, state, uniforms, maps in self._steps[key]:
            self._bind(part, program)
            gpu.state(**state)
            if program.extra.get(_LAST_SET) is not uniforms:
                program.extra[_LAST_SET] = uniforms
                set_uniforms(program, **uniforms)
            for unit, picture, sampler, premultiplied in maps:
                gpu.texture(images(picture) if isinstance(picture, str) else picture, sampler, premultiplied).use(unit)
            gpu.draw(array, moderngl.LINES if mode == WIRE else moderngl.TRIANGLES, instances=len(instances))
        if mirrored:
            gpu.ctx.front_face = "ccw"

    def _step(self, n: int, mode: int, scene: frozenset[str] | None) -> _Step:
        material, (uniforms, names) = self.mesh.parts[n].material, self._looks[n]
        if scene is None and not material.cutoff:
            return _Step(n, *self._array(n, mode, scene), {}, {}, [])
        write, cull = mode != ADDED and not material.blend, not material.two_sided and mode != ADDED
        state = {} if scene is None else {"write": write, "blend": mode >= WIRE or material.blend, "cull": cull}
        sheer = bool(material.blend or material.cutoff or mode == ADDED)
        maps = [
            (UNITS[one], getattr(material, one), material.sampler(one), sheer and one == "diffuse_map") for one in names
        ]
        return _Step(n, *self._array(n, mode, scene), state, uniforms | {"cover": float(mode != ADDED)}, maps)
