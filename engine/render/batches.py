"""One mesh on the GPU, drawn for many instances at once."""

from typing import Any

import moderngl
import numpy as np

from engine.content.edges import creases
from engine.content.mesh import Material, Mesh, Part
from engine.kernel import Array
from engine.render.gpu import UNITS, Gpu, refill, set_uniforms
from engine.render.packing import ADDED, LAYOUT, MIRRORED, SEE_THROUGH, WIRE

_VERTEX = "position:3 normal:3 color:4 emission:3 uv:2"
_MAPS = ("diffuse_map", "specular_map", "normal_map", "emission_map", "reflection_map")
_SIMPLE_MAPS = {"DIFFUSE_MAP", "EMISSION_MAP"}


def _flags(material: Material, mode: int, scene: frozenset[str]) -> frozenset[str]:
    if mode == WIRE:
        return scene & {"HDR", "HAZE"} | {"WIREFRAME", "UNLIT", "BLEND"}
    maps = {name.upper() for name in _MAPS if getattr(material, name) and "UNTEXTURED" not in scene}
    wanted = {
        "TEXTURED": maps,
        "PER_PIXEL": scene & {"HDR", "FACETED"} or material.shader or material.reflection or maps - _SIMPLE_MAPS,
        "SURFACE": material.shader,
        "SPECULAR": material.specular,
        "REFLECTION": material.reflection,
        "TWO_SIDED": material.two_sided,
        "UNLIT": material.unlit or mode == ADDED,
        "CUTOFF": material.cutoff,
        "BLEND": mode in (ADDED, SEE_THROUGH),
    }
    return scene | maps | {flag for flag, on in wanted.items() if on}


class Batch:
    """A still mesh."""

    layouts = _VERTEX, LAYOUT

    def __init__(self, gpu: Gpu, mesh: Mesh) -> None:
        self.gpu, self.mesh = gpu, mesh
        self.instances = gpu.ctx.buffer(reserve=64, dynamic=True)
        self._parts = [self._prepared(part) for part in mesh.parts]
        self._vertices = [gpu.ctx.buffer(np.hstack(self._columns(part)).astype("f4")) for part in self._parts]
        self._faces = [gpu.ctx.buffer(np.ascontiguousarray(part.faces, "i4")) for part in self._parts]
        self._arrays: dict[tuple[Any, ...], tuple[Any, Any]] = {}

    def _prepared(self, part: Part) -> Part:
        return part

    def _columns(self, part: Part) -> tuple[Array, ...]:
        return part.vertex_arrays

    def _own_flags(self, part: Part) -> frozenset[str]:
        return frozenset()

    def _bind(self, n: int, program: Any) -> None:
        """Set whatever else part `n` is drawn with."""

    def _array(self, n: int, mode: int, scene: frozenset[str] | None) -> tuple[Any, Any]:
        """The program and vertex array for part `n`. With no `scene`, for the shadow map."""
        if (n, mode, scene) not in self._arrays:
            gpu, part = self.gpu, self._parts[n]
            own = self._own_flags(part)
            if scene is None:
                program = gpu.program("depth", own)
            else:
                flags = _flags(part.material, mode, scene | own) | own
                program = gpu.program("mesh", flags, part.material.shader * ("SURFACE" in flags))
            indices = gpu.ctx.buffer(np.ascontiguousarray(creases(part), "i4")) if mode == WIRE else self._faces[n]
            array = gpu.vertex_array(program, *zip((self._vertices[n], self.instances), self.layouts), indices=indices)
            self._arrays[n, mode, scene] = program, array
        return self._arrays[n, mode, scene]

    def draw(self, instances: Array, mode: int, scene: frozenset[str] | None) -> None:
        gpu = self.gpu
        refill(self.instances, instances)
        mirrored = mode == MIRRORED or (mode == SEE_THROUGH and instances[0, 8:11].prod() < 0)
        gpu.ctx.front_face = "cw" if mirrored else "ccw"
        for n, part in enumerate(self.mesh.parts):
            material, (program, array) = part.material, self._array(n, mode, scene)
            self._bind(n, program)
            if scene is None:
                if material.blend:
                    continue
                gpu.state()
            else:
                write = mode != ADDED and not material.blend
                gpu.state(write=write, blend=mode >= WIRE, cull=not material.two_sided and mode != ADDED)
                finishing = material.specular, material.shininess, material.reflection, material.cutoff
                set_uniforms(program, finishing=finishing, cover=float(mode != ADDED))
                for name in _MAPS:
                    if image := getattr(material, name):
                        gpu.texture(image, "pixels" if material.pixelated else "smooth").use(UNITS[name])
            gpu.draw(array, moderngl.LINES if mode == WIRE else moderngl.TRIANGLES, instances=len(instances))
        gpu.ctx.front_face = "ccw"
