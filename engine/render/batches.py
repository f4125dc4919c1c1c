"""One mesh on the GPU, drawn for many instances at once."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import moderngl
import numpy as np

from engine import math3d
from engine.content.edges import creases
from engine.content.images import as_stored
from engine.content.materials import MAPS, Material, Sampler
from engine.content.mesh import LiveMesh, Mesh, Part, to_linear
from engine.ecs import rgba
from engine.errors import EngineError
from engine.kernel import Array
from engine.render.gpu import OWN_UNITS, UNITS, Gpu, changed_rows, refill, set_uniforms
from engine.render.packing import ADDED, LAYOUT, MIRRORED, SEE_THROUGH, SOLID, WIRE
from engine.render.programs import check_names, declared_uniforms, needs_of

_VERTEX = "position:3 normal:3 color:4 emission:3 uv:2"
_SIMPLE_MAPS = {"DIFFUSE_MAP", "EMISSION_MAP"}
_FINE = {
    "FINE",
    "FACETED",
    "PER_PIXEL",
    "PROBES",
    "LAMP_SHADOWS",
}  # with any of these, light is worked out at each pixel
_DEFAULTS = "own defaults"
_LAST_SET = "the uniforms of a batch"  # a key among those that `set_uniforms` keeps
SURVEY = frozenset(["SURVEY"])  # in place of a scene's flags: each pixel gets its instance's glow
LAMP = frozenset(["LAMP"])  # likewise, for a lamp's shadows: what holds the lamp, such as its bulb, casts none
_MODES = {"triangles": moderngl.TRIANGLES, "lines": moderngl.LINES, "points": moderngl.POINTS}
_CORNERS = {"triangles": [0, 1, 2], "lines": [0, 2], "points": [0]}
OPAQUE, ON_SCENE, GLASS = range(3)
_SORTED = 20_000  # the most see-through triangles in a part that are put in order
_UNMOVED = Sampler().transform


def mirrors_the_sky(material: Material) -> bool:
    if material.roughness is None:
        return bool(material.reflection)
    return material.roughness < 0.9 or bool(material.metallic_roughness_map or material.clearcoat)


def reads_scene(material: Material) -> bool:
    """Then it is drawn after all that is solid, and before all that is see-through."""
    return material.projected or "READS_SCENE" in needs_of(material.shader)


def look_in(material: Material, scene: frozenset[str] | None) -> str:
    """How much of it is drawn with a scene's flags, as one of the values of `on_low`."""
    is_low = scene is not None and scene not in (SURVEY, LAMP) and "FINE" not in scene
    return material.on_low if is_low else "whole"


def _matte(material: Material) -> Material:
    """Without what needs light at each pixel: every map but the colours', and all that shines."""
    maps: dict[str, Any] = {name: None for name in MAPS if name.upper() not in _SIMPLE_MAPS}
    roughness = None if material.roughness is None else 1.0
    return replace(material, roughness=roughness, metallic=0.0, specular=0.0, reflection=0.0, clearcoat=0.0, **maps)


def layer_of(material: Material) -> int:
    return ON_SCENE if reads_scene(material) else GLASS if material.blend or material.transmission else OPAQUE


def _maps(material: Material) -> list[str]:
    unused = "metallic_roughness_map" if material.roughness is None else "reflection_map"
    return [name for name in MAPS if getattr(material, name) and name != unused]


def _is_mapped(material: Material) -> bool:
    samplers = material.samplers.values()
    return any(one.transform != _UNMOVED or one.second_uvs or "mirror" in one.wrap for one in samplers)


def _flags(part: Part, mode: int, scene: frozenset[str]) -> frozenset[str]:
    if mode == WIRE:
        return scene & {"HDR", "HAZE", "FOG"} | {"WIREFRAME", "UNLIT", "BLEND"}
    material, physical = part.material, part.material.roughness is not None
    maps = set() if "UNTEXTURED" in scene else {name.upper() for name in _maps(material)}
    glints = mirrors_the_sky(material) and (not physical or material.metallic > 0)  # which no vertex could show
    layered = material.transmission or material.clearcoat
    if layered and not physical:
        raise EngineError("a material with `transmission` or a `clearcoat` needs a `roughness`")
    wanted = {
        "TEXTURED": maps,
        "MAPPED": maps and _is_mapped(material),
        "SECOND_UVS": part.second_uvs is not None,
        "PER_PIXEL": scene & _FINE or glints or maps - _SIMPLE_MAPS or layered or material.projected,
        "TRANSMISSION": material.transmission,
        "CLEARCOAT": material.clearcoat,
        "PROJECTED": material.projected,
        "TANGENTS": part.tangents is not None and "NORMAL_MAP" in maps,
        "PHYSICAL": physical,
        "SPECULAR": material.specular and not physical,
        "REFLECTION": mirrors_the_sky(material),
        "TWO_SIDED": material.two_sided,
        "UNLIT": material.unlit or mode == ADDED,
        "CUTOFF": material.cutoff,
        "OWN_ALPHA": material.blend or material.projected or mode == ADDED,
        "BLEND": mode in (ADDED, SEE_THROUGH) or material.blend or material.projected,
    }
    return scene | maps | {flag for flag, on in wanted.items() if on}


def _uniforms(material: Material) -> dict[str, Any]:
    values: dict[str, Any] = {
        "finishing": (material.specular, material.shininess, material.reflection, material.cutoff),
        "physical": (material.roughness or 0.0, material.metallic, material.reflectance, material.occlusion_strength),
        "layers": (material.transmission, material.clearcoat, material.clearcoat_roughness),
        "normal_scale": material.normal_scale,
    }
    if _is_mapped(material):
        samplers = [material.sampler(name) for name in MAPS]
        values["uv_transforms"] = np.array([one.transform for one in samplers])
        values["uv_ways"] = np.array([(*(wrap == "mirror" for wrap in one.wrap), one.second_uvs) for one in samplers])
    return values


def _set_own(program: Any, material: Material) -> None:
    """Materials share a program, so those that this one leaves out go back to what the shader itself gives them."""
    if _DEFAULTS not in program.extra:
        names = [name for name, kind in declared_uniforms(material.shader).items() if kind != "sampler2D"]
        program.extra[_DEFAULTS] = {name: program[name].read() for name in names if program.get(name, None) is not None}
    for name, default in program.extra[_DEFAULTS].items():
        if name not in material.uniforms:
            program[name].write(default)
    for name, value in material.uniforms.items():
        if (uniform := program.get(name, None)) is not None:
            try:
                numbers = to_linear(rgba(value))[: uniform.dimension] if isinstance(value, str) else np.ravel(value)
                data = numbers.astype("f4" if uniform.fmt.endswith("f") else "i4").tobytes()
                uniform.write(data[: uniform.array_length * uniform.element_size] if uniform.array_length > 1 else data)
            except (moderngl.Error, ValueError, TypeError):
                raise EngineError(f"{material.shader}: the uniform {name!r} cannot be {value!r}") from None


def _has_shader(material: Material, scene: frozenset[str] | None) -> bool:
    return bool(material.shader) and look_in(material, scene) != "plain"


def _manner(part: Part) -> tuple[object, ...]:
    """A software renderer has code for each kind of sampler, and for sides that are or are not powers of two."""
    material = part.material
    pictures = {name: getattr(material, name) for name in _maps(material)} | material.textures
    samplers = [
        (name, material.sampler(name), *(side.bit_count() == 1 for side in as_stored(picture or "square").size))
        for name, picture in pictures.items()
    ]
    kinds = material.shader, material.values, material.on_low, material.primitive, layer_of(material)
    return _flags(part, SOLID, frozenset()), part.tangents is None, *kinds, *samplers


_Map = tuple[int, Any, Sampler, bool]  # a unit, a picture or its name, and whether it is premultiplied


class _Step(NamedTuple):
    """All that drawing one part in one way needs."""

    part: int
    program: Any
    array: Any
    state: dict[str, bool]
    uniforms: dict[str, Any]
    maps: list[_Map]
    has_shader: bool


def _indices(part: Part) -> Array:
    return np.ascontiguousarray(part.faces[:, _CORNERS[part.material.primitive]], "i4")


class Batch:
    """A still mesh."""

    layouts = _VERTEX, LAYOUT
    is_strewn = False  # its instances are a scatter's, and no entities

    def __init__(self, gpu: Gpu, mesh: Mesh) -> None:
        self.gpu, self.mesh = gpu, mesh
        self.instances = gpu.ctx.buffer(reserve=64, dynamic=True)
        wanted = {part.material.values for part in mesh.parts if part.material.values}
        if len(wanted) > 1:
            raise EngineError(
                f"one model's materials read {len(wanted)} components' values; give them all the same one"
            )
        self.values: type | None = wanted.pop() if wanted else None
        for part in mesh.parts:
            check_names(part.material.shader, [*part.material.uniforms, *part.material.textures])
        self.layers = [layer_of(part.material) for part in mesh.parts]
        self.needs = frozenset[str]().union(*(needs_of(part.material.shader) for part in mesh.parts))
        self.is_still = not isinstance(mesh, LiveMesh) and not any(part.material.shader for part in mesh.parts)
        self._sorted_for: Array | None = None  # the direction of view, in the model's frame
        self._order = list(range(len(mesh.parts)))
        self._parts = [self._prepared(part) for part in mesh.parts]
        self._vertices = [gpu.ctx.buffer(np.hstack(self._all_columns(part), dtype="f4")) for part in self._parts]
        self._faces = [gpu.ctx.buffer(_indices(part)) for part in self._parts]
        self._looks = [(_uniforms(part.material), _maps(part.material)) for part in self._parts]
        self._arrays: dict[tuple[Any, ...], tuple[Any, Any]] = {}
        self._steps: dict[tuple[Any, ...], list[_Step]] = {}

    @property
    def manner(self) -> frozenset[object]:
        """Equal for two that a driver draws with the same shaders, in the same states."""
        return frozenset(map(_manner, self._parts))

    @property
    def has_pictures(self) -> bool:
        return any(names or part.material.textures for part, (_, names) in zip(self._parts, self._looks))

    def load_pictures(self, scene: frozenset[str]) -> None:
        """Put them on the GPU ahead of the first draw."""
        for n, part in enumerate(self._parts):
            if look_in(part.material, scene) != "hidden":
                for _, picture, sampler, premultiplied in self._pictures(n, SOLID, scene)[0]:
                    self.gpu.texture(as_stored(picture), sampler, premultiplied)

    def _prepared(self, part: Part) -> Part:
        return part

    def _columns(self, part: Part) -> tuple[Array, ...]:
        return part.vertex_arrays

    def _all_columns(self, part: Part) -> tuple[Array, ...]:
        return *self._columns(part), *(more for more in (part.second_uvs, part.tangents) if more is not None)

    def _layout(self, part: Part) -> str:
        return self.layouts[0]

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
            own = self._own_flags(part)
            look = look_in(material, scene)
            shader = material.shader if mode != WIRE and look != "plain" else ""
            own |= needs_of(shader) | ({"FRAMED", "READS_SCENE"} if material.projected and mode != WIRE else set())
            if look == "coarse" and "PER_PIXEL" in own:
                own = own - {"PER_PIXEL"} | {"COARSE"}
            if scene is None or scene in (SURVEY, LAMP):
                holes = _flags(part, mode, own) & {"CUTOFF", "DIFFUSE_MAP", "MAPPED", "SECOND_UVS"}
                own |= scene or frozenset()
                program = gpu.program("depth", own | holes if material.cutoff else own, shader, material.values)
            else:
                drawn = replace(part, material=_matte(material)) if look == "matte" else part
                program = gpu.program("mesh", _flags(drawn, mode, scene | own) | own, shader, material.values)
            indices = gpu.ctx.buffer(np.ascontiguousarray(creases(part), "i4")) if mode == WIRE else self._faces[n]
            vertex = self._layout(part) + (" second_uv:2" if part.second_uvs is not None else "")
            vertex += " tangent:4" if part.tangents is not None else ""
            instance = self.layouts[1].replace("/i", " i_values0:4 i_values1:4/i" if self.values else "/i")
            array = gpu.vertex_array(program, (self._vertices[n], vertex), (self.instances, instance), indices=indices)
            self._arrays[n, mode, scene] = program, array
        return self._arrays[n, mode, scene]

    def draw(self, instances: Array, mode: int, scene: frozenset[str] | None, layer: int | None = None) -> None:
        """With a `layer`, only the parts that are in it."""
        gpu, key = self.gpu, (mode, scene, layer)
        if key not in self._steps:
            parts = [n for n, own in enumerate(self.layers) if own == layer or (layer is None and own != ON_SCENE)]
            casting = scene is None or scene == LAMP
            parts = [n for n in parts if not casting or self._parts[n].material.primitive == "triangles"]
            parts = [n for n in parts if look_in(self._parts[n].material, scene) != "hidden"]
            self._steps[key] = [self._step(n, mode, scene) for n in parts]
        if not (steps := self._steps[key]):
            return
        if layer != OPAQUE and mode != WIRE and GLASS in self.layers:
            self._sort_glass(instances[0])
            steps = sorted(steps, key=lambda step: self._order.index(step.part))
        refill(self.instances, instances)
        mirrored = mode == MIRRORED or (mode == SEE_THROUGH and math.prod(instances[0, 8:11].tolist()) < 0)
        for part, program, array, state, uniforms, maps, has_shader in steps:
            material = self._parts[part].material
            self._bind(part, program)
            gpu.state(**state)
            if program.extra.get(_LAST_SET) is not uniforms:
                program.extra[_LAST_SET] = uniforms
                set_uniforms(program, **uniforms)
            if has_shader:
                _set_own(program, material)
            for unit, picture, sampler, premultiplied in maps:
                gpu.texture(as_stored(picture), sampler, premultiplied).use(unit)
            if material.primitive == "points":
                gpu.ctx.point_size = max(material.point_size, 1.0)
            if is_turned := mirrored != material.projected:  # a decal draws its far side, so the eye may be within it
                gpu.ctx.front_face = "cw"
            gpu.draw(array, moderngl.LINES if mode == WIRE else _MODES[material.primitive], instances=len(instances))
            if is_turned:
                gpu.ctx.front_face = "ccw"

    def _sort_glass(self, instance: Array) -> None:
        """Put its see-through parts, and the triangles of each, in order from far to near as this instance is seen."""
        x, y, z, _, *turn, wide, tall, deep = instance[:11].tolist()
        way = math3d.normalize(math3d.unrotate(turn, (x, y, z)) * (wide, tall, deep))
        if self._sorted_for is not None and way @ self._sorted_for > 0.995:
            return
        self._sorted_for, depths = way, [np.inf] * len(self._parts)
        for n, part in enumerate(self._parts):
            if self.layers[n] == GLASS:
                along = (part.positions @ way)[part.faces].mean(axis=1)
                depths[n] = float(along.mean())
                if 1 < len(along) <= _SORTED and not isinstance(self.mesh, LiveMesh):
                    refill(self._faces[n], _indices(part)[np.argsort(-along, kind="stable")])
        self._order = sorted(range(len(depths)), key=lambda n: -depths[n])

    def _step(self, n: int, mode: int, scene: frozenset[str] | None) -> _Step:
        material = self.mesh.parts[n].material
        blends = bool(material.blend or material.transmission or material.projected)
        write, cull = mode != ADDED and not blends, not material.two_sided and mode != ADDED
        state = {"depth": not material.projected, "write": write, "blend": mode >= WIRE or blends, "cull": cull}
        if scene is None or scene == LAMP:
            state = {"cull": cull and scene == LAMP}
        maps, units = self._pictures(n, mode, scene)
        uniforms = self._looks[n][0] | units | {"cover": float(mode != ADDED)}
        return _Step(n, *self._array(n, mode, scene), state, uniforms, maps, _has_shader(material, scene))

    def _pictures(self, n: int, mode: int, scene: frozenset[str] | None) -> tuple[list[_Map], dict[str, int]]:
        """Those that part `n` is drawn with, and the units of its shader's own, by name."""
        material, names = self.mesh.parts[n].material, self._looks[n][1]
        if (scene is None or scene == LAMP) and not material.cutoff:
            names = []
        elif look_in(material, scene) == "matte":
            names = _maps(_matte(material))
        sheer = bool(material.blend or material.cutoff or material.projected or mode == ADDED)
        maps = [
            (UNITS[one], getattr(material, one), material.sampler(one), sheer and one == "diffuse_map") for one in names
        ]
        if not _has_shader(material, scene):
            return maps, {}
        textures = {name: None for name, kind in declared_uniforms(material.shader).items() if kind == "sampler2D"}
        units = {name: OWN_UNITS + k for k, name in enumerate(textures | material.textures)}
        maps += [
            (unit, material.textures.get(name) or "square", material.sampler(name), False)
            for name, unit in units.items()
        ]
        return maps, units


class LiveBatch(Batch):
    """Of a `LiveMesh`."""

    def __init__(self, gpu: Gpu, mesh: LiveMesh) -> None:
        self._is_flat = mesh.is_flat
        super().__init__(gpu, mesh)
        self._shown = [array.copy() for array in (*self._all_columns(mesh.parts[0]), mesh.faces)]
        self._frame = -1

    def _own_flags(self, part: Part) -> frozenset[str]:
        return frozenset(["FACETED"] if self._is_flat else [])

    def follow(self, part: Part) -> bool:
        """Upload the rows that have changed, once in a frame. Returns whether its shape has."""
        if self._frame == self.gpu.frame:
            return False
        self._frame, arrays = self.gpu.frame, [*self._all_columns(part), part.faces]
        *spans, faces = changes = list(map(changed_rows, arrays, self._shown))
        if faces and not 0 <= part.faces.min() <= part.faces.max() < len(part.positions):
            raise EngineError("one of a LiveMesh's faces refers to a vertex that is not there")
        for span, array, shown in zip(changes, arrays, self._shown):
            if span:
                shown[span] = array[span]
        if found := [span for span in spans if span]:
            rows = slice(min(span.start for span in found), max(span.stop for span in found))
            self._write(self._vertices[0], np.hstack([array[rows] for array in arrays[:-1]], dtype="f4"), rows.start)
        if faces:
            self._write(self._faces[0], _indices(part)[faces], faces.start)
        return bool(spans[0] or faces)

    def _write(self, buffer: Any, rows: Array, first: int) -> None:
        if rows.nbytes == buffer.size:
            buffer.orphan()
        buffer.write(np.ascontiguousarray(rows), first * rows[0].nbytes)
        self.gpu.uploaded += rows.nbytes
