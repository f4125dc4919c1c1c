"""What lies beyond everything: a gradient or skybox, the sun, panoramas, and a cube map of them for mirrors."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import moderngl
import numpy as np

from engine import math3d
from engine.content.images import array_of, images
from engine.content.materials import Sampler
from engine.content.mesh import to_linear
from engine.content.shapes import grid_faces
from engine.ecs.fields import rgba
from engine.kernel import Array
from engine.math3d import compiled as m
from engine.math3d import matrices
from engine.render.daylight import sun_at
from engine.render.gpu import Gpu, set_uniforms
from engine.render.mipmaps import add_cube_mipmaps
from engine.render.uniforms import HAZE, VIEW_FLOATS
from engine.render.view import View, light
from engine.scene import Environment, Panorama

_SIDES = 48  # of a band round the sky
_PLAIN_TYPES = frozenset([str, float, int])
_HAZE_STEPS = 64
_MATTE = np.array([1, 2, 2, 2, 15 / 4, 15 / 4, 15 / 4, 5 / 16, 15 / 16]) / (4 * np.pi)  # each harmonic under a cosine
_CUBE_FACES = [  # forward and up, in OpenGL's order
    ((1, 0, 0), (0, -1, 0)), ((-1, 0, 0), (0, -1, 0)), ((0, 1, 0), (0, 0, 1)),
    ((0, -1, 0), (0, 0, -1)), ((0, 0, 1), (0, -1, 0)), ((0, 0, -1), (0, -1, 0)),
]  # fmt: skip


@dataclass
class _Layer:
    vertices: Any
    faces: Any
    image: str = ""
    cover: float = 1.0
    blend: bool = False
    panorama: Panorama | None = None
    arrays: dict[Any, Any] = field(default_factory=dict)


def _band(elevations: Array, repeat: int = 1, sides: int = _SIDES, ceiling: Any = np.inf) -> tuple[Array, Array]:
    """Directions and uvs for a grid round the sphere, from the top down. u = 0.5 faces -Z.

    `ceiling` cuts its top off, at one elevation or at one for each corner.
    """
    u, elevation = np.meshgrid(np.linspace(0, 1, sides + 1), elevations)
    elevation = np.minimum(elevation, ceiling)
    turn, level = 2 * np.pi * (u - 0.5), np.cos(elevation)
    directions = np.stack([np.sin(turn) * level, np.sin(elevation), -np.cos(turn) * level], axis=-1)
    return directions, np.stack([u * repeat, (elevations[0] - elevation) / np.ptp(elevations)], axis=-1)


def _cube_turns() -> list[Array]:
    return [matrices.view(math3d.look_rotation(forward, up)) for forward, up in _CUBE_FACES]


def _skyline(panorama: Panorama) -> Array:
    """For each corner of its band, the elevation above which it is clear. A software renderer pays for clear pixels."""
    image = images(panorama.image)
    if panorama.drift or image.mode != "RGBA" or array_of(image) is not None:
        return np.full(_SIDES + 1, np.inf)
    shown = np.asarray(image.getchannel("A")) > 0
    clear_rows = np.where(shown.any(axis=0), shown.argmax(axis=0), image.height) - 1  # filtering reaches one further
    edges = np.arange(-1, _SIDES + 2) * image.width * panorama.repeat // _SIDES
    clear = [clear_rows.take(range(left - 1, right + 2), mode="wrap").min() for left, right in zip(edges, edges[2:])]
    return panorama.top - (panorama.top - panorama.bottom) * np.array(clear) / image.height


def _parallax(panorama: Panorama, eye: m.V) -> m.V:
    gain = -1 / max(panorama.distance, math.hypot(eye[0], eye[2]) / 0.6) if panorama.distance else 0.0
    return eye[0] * gain, 0.0, eye[2] * gain


def _as_values(value: Any) -> Any:
    """A copy that compares by value, and does not change when the original does."""
    if type(value) is tuple and _PLAIN_TYPES.issuperset(map(type, value)):
        return value
    if isinstance(value, tuple | list):
        return tuple([part if type(part) in _PLAIN_TYPES else _as_values(part) for part in value])
    if isinstance(value, Panorama):
        return _as_values(tuple(vars(value).values()))
    return tuple(np.ravel(value).tolist())


def _is_daylit(env: Environment) -> bool:
    return env.hour is not None and not env.skybox


def layers_key(env: Environment) -> Hashable:
    """Equal for two whose skies have the same layers. The colours of daylight are uniforms, and no part of those."""
    looks = env.skybox, env.zenith, env.horizon, env.nadir, env.horizon_width, env.panoramas, env.sun_size
    sun = env.sun_size and (env.sun, env.sun_color)
    found: Hashable = _as_values(
        (env.panoramas,) if _is_daylit(env) else (looks, sun, env.skybox and id(images(env.skybox)))
    )
    return found


def daylight_step(env: Environment) -> tuple[float, float, float] | None:
    """Its hour, sunrise and clouds, in the steps in which what is made from a daylit sky is made again."""
    return (round((env.hour or 0.0) * 5) / 5, env.sunrise, round(env.clouds, 1)) if _is_daylit(env) else None


def haze_step(env: Environment) -> tuple[float, ...] | None:
    """Likewise the colour into which its panoramas fade, unless that goes with the hour."""
    if _is_daylit(env) or not any(panorama.haze for panorama in env.panoramas):
        return None
    return tuple([round(part * _HAZE_STEPS) / _HAZE_STEPS for part in rgba(env.haze_color)[:3]])


class SkyPass:
    def __init__(self, gpu: Gpu, *, fine: bool) -> None:
        self.gpu = gpu
        self._cube_size = 256 if fine else 128  # lighting.glsl knows both
        self._built: Any = None
        self._day: Environment | None = None
        self._lit_by: object = None
        self._haze: Any = "black"
        self._layers: list[_Layer] = []
        self._cube: Any = None
        self._radiance: Any = None  # an .hdr skybox
        self._harmonics: Array | None = None
        self._faces = np.zeros(0, "f2")  # of the cube

    def _layer(self, directions: Array, uvs: Array, color: Any, **options: Any) -> None:
        colors = np.broadcast_to(color, (*uvs.shape[:2], 4))
        vertices = self.gpu.ctx.buffer(np.concatenate([directions, colors, uvs], axis=-1).astype("f4"))
        self._layers.append(_Layer(vertices, self.gpu.ctx.buffer(grid_faces(*uvs.shape[:2]).astype("i4")), **options))

    def update(self, env: Environment) -> None:
        self._day = env if _is_daylit(env) else None
        if self._lit_by != (lit_by := (daylight_step(env), haze_step(env))):
            self._lit_by, self._cube, self._harmonics = lit_by, None, None
        self._haze = lit_by[1] or env.haze_color
        if self._built == (wanted := layers_key(env)):
            return
        self._built = wanted
        self._layers = []
        self._cube = None
        self._radiance, self._harmonics = None, None
        if env.skybox:
            if (pixels := images(env.skybox).info.get("light")) is not None:
                self._radiance = self.gpu.ctx.texture(pixels.shape[1::-1], 3, pixels.tobytes(), alignment=2, dtype="f2")
                self._radiance.repeat_y = False
            self._layer(*_band(np.linspace(np.pi / 2, -np.pi / 2, 33)), 1.0, image=env.skybox)
        else:
            steps = np.linspace(1, -1, 29)
            directions, uvs = _band(steps * np.abs(steps) * np.pi / 2, sides=20)  # closer together near the horizon
            height = directions[..., 1:2]
            away = 1 - np.exp(-np.abs(height) / env.horizon_width * 1.5)
            pole = np.where(height > 0, rgba(env.zenith), rgba(env.nadir))
            self._layer(directions, uvs, to_linear(pole * away + np.array(rgba(env.horizon)) * (1 - away)))
        self.plain = not (env.skybox or self._day) and rgba(env.zenith) == rgba(env.horizon) == rgba(env.nadir)
        if env.sun_size and not self._day:
            uvs, facing = np.stack(np.meshgrid((0.0, 1.0), (0.0, 1.0)), axis=-1), math3d.look_rotation(env.sun)
            for image, size, gain, alpha in (("glow", 7.0, 1.0, 0.45), ("disc", 1.0, 4.0, 1.0)):
                corners = np.dstack([(uvs * 2 - 1) * env.sun_size * size, -np.ones((2, 2))])
                color = (*light(env.sun_color) * gain, alpha)
                self._layer(math3d.rotate(facing, corners), uvs, color, image=image, cover=0.0, blend=True)
        for panorama in env.panoramas:
            elevations = np.linspace(panorama.top, panorama.bottom, 5)
            directions, uvs = _band(elevations, panorama.repeat, ceiling=_skyline(panorama))
            self._layer(
                directions, uvs, to_linear(rgba(panorama.tint)), image=panorama.image, blend=True, panorama=panorama
            )

    def draw(self, view: View, flags: frozenset[str]) -> None:
        """After solid things, so that only the sky that shows is paid for. A plain one was drawn by the clear."""
        if not view.camera.height:
            self._draw(self._layers[self.plain :], view.matrix, view.origin, view.now, flags)

    def _draw(self, layers: list[_Layer], matrix: Array, eye: m.V, now: float, flags: frozenset[str]) -> None:
        gpu, packed = self.gpu, matrix.astype("f4").tobytes()
        gpu.ctx.depth_clamp_range, gpu.ctx.depth_func = (1.0, 1.0), "<="
        for layer in layers:
            radiant = self._radiance is not None and layer is self._layers[0]
            day = self._day if layer is self._layers[0] else None
            kinds = {"TEXTURED": layer.image, "RADIANCE": radiant, "DAYLIGHT": day}
            program = gpu.program("sky", flags & {"HDR"} | {flag for flag, on in kinds.items() if on})
            if day:
                self._set_daylight(program, day, now)
            if program not in layer.arrays:
                layout = layer.vertices, "position:3 color:4 uv:2"
                layer.arrays[program] = gpu.vertex_array(program, layout, indices=layer.faces)
            if layer.image:
                (self._radiance if radiant else gpu.texture(images(layer.image), "sharp", layer.blend)).use(0)
            shift, clear = (0.0, 0.0, 0.0, 0.0), 1.0
            if band := layer.panorama:
                shift = *_parallax(band, eye), band.drift * now / (2 * np.pi) * band.repeat % 1
                clear = 1 - band.haze
            set_uniforms(program, sky_matrix=packed, shift=shift, cover=layer.cover, clear=clear)
            gpu.state(write=False, blend=layer.blend)
            gpu.draw(layer.arrays[program])
        gpu.ctx.depth_clamp_range, gpu.ctx.depth_func = None, "<"

    def _set_daylight(self, program: Any, env: Environment, now: float) -> None:
        self.gpu.texture(images("noise"), Sampler(mipmaps=False), premultiplied=False).use(0)
        sun, drift = sun_at(env), -np.multiply(env.wind, now * 0.0006)[::2] % 1
        colors = {"zenith": env.zenith, "horizon": env.horizon, "low_haze": env.haze_color}
        colors["glow_color"] = env.sun_color if sun[1] > -0.01 else "#ff6a30"
        set_uniforms(
            program, true_sun=sun, clouds=(env.clouds, *drift), **{name: light(one) for name, one in colors.items()}
        )

    def openness(self, env: Environment, view: View) -> float:
        """The share of the sun's light that gets through the panoramas."""
        sun, share = math3d.normalize(env.sun), 1.0
        for band in env.panoramas:
            shift = np.array(_parallax(band, view.origin), float)
            b = sun @ shift
            on_band = sun * (b + np.sqrt(b * b + 1 - shift @ shift)) - shift
            down = (band.top - np.arcsin(on_band[1])) / (band.top - band.bottom)
            if 0 <= down < 1:
                image = images(band.image)
                u = ((band.drift * view.now - math3d.bearing(on_band)) / (2 * np.pi) + 0.5) * band.repeat % 1
                pixel: Any = image.getpixel((int(u * image.width) % image.width, int(down * image.height)))
                share *= 1 - pixel[3] / 255 * rgba(band.tint)[3]
        return share

    def strength(self, env: Environment) -> float:
        """How strongly the sky lights the scene."""
        return float(self._radiance is not None) if env.sky_light is None else env.sky_light

    def cube_map(self) -> Any:
        """The sky's linear light, blurred at its smaller sizes. Making it changes the framebuffer and View block."""
        if self._cube is None:
            ctx, size = self.gpu.ctx, (self._cube_size, self._cube_size)
            target = ctx.framebuffer(ctx.texture(size, 4, dtype="f2"))
            self._cube = ctx.texture_cube(size, 4, dtype="f2")
            block = np.ones((VIEW_FLOATS // 4, 4), "f4")  # for an exposure of 1
            block[HAZE, :3] = light(self._haze)
            self.gpu.set_view(block)
            target.use()
            self._faces = np.empty((6, *size, 4), "f2")
            for face, turn in enumerate(_cube_turns()):
                self._draw(
                    self._layers,
                    turn @ matrices.perspective(90.0, 1.0, 0.1, 10.0),
                    m.ZERO,
                    0.0,
                    frozenset(["HDR"]),
                )
                target.read_into(self._faces[face], components=4, dtype="f2")
                self._cube.write(face, self._faces[face])
            add_cube_mipmaps(self._cube, self._faces)
            self._cube.filter = moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR
        return self._cube

    def faces(self) -> Array:
        """The six of the cube map."""
        self.cube_map()
        return self._faces

    def harmonics(self) -> Array:
        """Nine colours, from which `ambient_light` in lighting.glsl gives the sky's light on a matte surface."""
        if self._harmonics is None:
            side, total = 32, np.zeros((9, 3))
            u, v = np.meshgrid(*[(np.arange(side) + 0.5) / side * 2 - 1] * 2)
            ahead = np.dstack([u, v, -np.ones_like(u)]).reshape(-1, 3)
            areas = (2 / side) ** 2 / math3d.length(ahead) ** 3
            for turn, pixels in zip(_cube_turns(), self.faces()):
                blocks = pixels.reshape(side, self._cube_size // side, side, -1, 4)[..., :3]
                x, y, z = (math3d.normalize(ahead) @ turn[:3, :3].T).T
                terms = np.array([x * 0 + 1, x, y, z, x * y, y * z, x * z, 3 * z * z - 1, x * x - y * y])
                total += (terms * areas) @ blocks.mean(axis=(1, 3), dtype=np.float64).reshape(-1, 3)
            self._harmonics = total * _MATTE[:, None]
        return self._harmonics
