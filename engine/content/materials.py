"""How a surface answers light."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from PIL.Image import Image

from engine.content.assets import AssetCache
from engine.errors import EngineError

Picture = Image | str | None  # or the name of one, which may be registered anew while the game runs
Wrap = Literal["repeat", "clamp", "mirror"]
MAX_TEXTURES = 8
MAPS = (
    "diffuse_map", "specular_map", "normal_map", "emission_map", "reflection_map", "metallic_roughness_map",
    "occlusion_map",
)  # fmt: skip


class Sampler(NamedTuple):
    """How one of a material's maps is read."""

    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    pixelated: bool = False
    mipmaps: bool = True
    second_uvs: bool = False
    transform: tuple[float, ...] = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)  # where u and v lead, and then the offset


@dataclass(frozen=True, eq=False)
class Material:
    """How a surface answers light. Each map multiplies the number or vertex colour of the same name.

    With a `roughness` it is physically based, as in glTF. Without, it has a plain highlight and a plain reflection.
    """

    diffuse_map: Picture = None
    specular_map: Picture = None
    normal_map: Picture = None
    emission_map: Picture = None
    reflection_map: Picture = None
    specular: float = 0.0
    shininess: float = 32.0
    reflection: float = 0.0
    two_sided: bool = False
    unlit: bool = False
    blend: bool = False  # see-through by its alpha
    cutoff: float = 0.0  # pixels with less alpha than this are holes
    pixelated: bool = False
    shader: str = ""  # a GLSL file that defines `surface`, `vertex` or both
    roughness: float | None = None
    metallic: float = 0.0
    metallic_roughness_map: Picture = None  # green multiplies the roughness, and blue the metal
    reflectance: float = 1.0  # multiplies the 4% that what is not metal reflects head on
    occlusion_map: Picture = None  # red dims the light from the sky
    occlusion_strength: float = 1.0
    normal_scale: float = 1.0
    samplers: dict[str, Sampler] = field(default_factory=dict)  # by the name of a map's field
    values: type | None = None  # a component whose numbers the shader reads, for each entity, as `values.name`
    reach: float = 0.0  # the furthest that the shader moves a vertex, so that the model is not culled too soon
    textures: dict[str, Picture] = field(default_factory=dict)  # for the shader, by the names of its samplers
    uniforms: dict[str, Any] = field(default_factory=dict)  # for the shader; they may be changed at any time
    transmission: float = 0.0  # the share of the light that passes through, as through glass
    clearcoat: float = 0.0  # the strength of a layer of varnish
    clearcoat_roughness: float = 0.0
    projected: bool = False  # a decal: it is painted down Y on whatever lies within the model's unit cube
    primitive: Literal["triangles", "lines", "points"] = "triangles"  # as `Part.lines` and `Part.points` set it
    point_size: float = 3.0  # pixels
    on_low: Literal["whole", "matte", "coarse", "plain", "hidden"] = "whole"  # how much of it the quality "low" draws

    def __post_init__(self) -> None:
        if len(self.textures) > MAX_TEXTURES:
            raise EngineError(f"a material has at most {MAX_TEXTURES} textures of its own")
        for name, picture in self.textures.items():
            if not isinstance(picture, str | Image | None):
                raise EngineError(f"the texture {name!r} must be a picture or its name; register_image names an array")

    def sampler(self, name: str) -> Sampler:
        """The one for a map, such as "normal_map"."""
        sampler = self.samplers.get(name, Sampler())
        return sampler._replace(pixelated=True) if self.pixelated else sampler

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for two that draw alike."""
        fields = vars(self) | {"samplers": tuple(sorted(self.samplers.items()))}
        fields |= {name: id(fields[name]) if fields[name] else 0 for name in ("textures", "uniforms")}
        return tuple(id(value) if isinstance(value, Image) else value for value in fields.values())


PLAIN = Material()  # the material of a part that is given none


def _no_file(path: object) -> Material:
    raise EngineError(f"{path}: a material is not a file; name one with register_material")


materials = AssetCache("material", _no_file, {})


def register_material(name: str, material: Material) -> str:
    """Let `MaterialOverride(name)` draw any model with this material, in place of any before it. Returns the name."""
    return materials.put(name, material)
