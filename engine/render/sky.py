"""What lies beyond everything: a gradient or skybox, the sun, panoramas, and a cube map of them for mirrors."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine import math3d
from engine.content.images import images
from engine.content.mesh import to_linear
from engine.content.shapes import grid_faces
from engine.ecs.fields import rgba
from engine.kernel import Array
from engine.math3d import matrices
from engine.render.gpu import Gpu, set_uniforms
from engine.render.view import View
from engine.scene import Environment, Panorama

_CUBE_SIZE = 256
_CUBE_FACES = [  # forward and up, in OpenGL's order
    ((1, 0, 0), (0, -1, 0)), ((-1, 0, 0), (0, -1, 0)), ((0, 1, 0), (0, 0, 1)),
    ((0, -1, 0), (0, 0, -1)), ((0, 0, 1), (0, -1, 0)), ((0, 0, -1), (0, -1, 0)),
]  # fmt: skip


def light(color: Any) -> Array:
    """A Color as linear RGB, which is not to be changed."""
    return _linear(rgba(color)[:3])


_linear = functools.lru_cache(64)(to_linear)


@dataclass
class _Layer:
    vertices: Any
    faces: Any
    image: str = ""
    cover: float = 1.0
    blend: bool = False
    panorama: Panorama | None = None
    arrays: dict[Any, Any] = field(default_factory=dict)


def _band(elevations: Array, repeat: int = 1) -> tuple[Array, Array]:
    """Directions and uvs for a grid round the sphere, from the top down. u = 0.5 faces -Z."""
    u, elevation = np.meshgrid(np.linspace(0, 1, 49), elevations)
    turn, level = 2 * np.pi * (u - 0.5), np.cos(elevation)
    directions = np.stack([np.sin(turn) * level, np.sin(elevation), -np.cos(turn) * level], axis=-1)
    return directions, np.stack([u * repeat, (elevations[0] - elevation) / np.ptp(elevations)], axis=-1)


def _parallax(panorama: Panorama, eye: Array) -> Array:
    if not panorama.distance:
        return np.zeros(3)
    return math3d.clamp_length(-eye * (1, 0, 1) / panorama.distance, 0.6)


class SkyPass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._built = ""
        self._layers: list[_Layer] = []
        self._cube: Any = None

    def _layer(self, directions: Array, uvs: Array, color: Any, **options: Any) -> None:
        colors = np.broadcast_to(color, (*uvs.shape[:2], 4))
        vertices = self.gpu.ctx.buffer(np.concatenate([directions, colors, uvs], axis=-1).astype("f4"))
        self._layers.append(_Layer(vertices, self.gpu.ctx.buffer(grid_faces(*uvs.shape[:2]).astype("i4")), **options))

    def update(self, env: Environment) -> None:
        if self._built == (wanted := repr(env)):
            return
        self._built, self._layers, self._cube = wanted, [], None
        if env.skybox:
            self._layer(*_band(np.linspace(np.pi / 2, -np.pi / 2, 33)), 1.0, image=env.skybox)
        else:
            steps = np.linspace(1, -1, 41)
            directions, uvs = _band(steps * np.abs(steps) * np.pi / 2)  # closer together near the horizon
            height = directions[..., 1:2]
            away = 1 - np.exp(-np.abs(height) / env.horizon_width * 1.5)
            pole = np.where(height > 0, rgba(env.zenith), rgba(env.nadir))
            self._layer(directions, uvs, to_linear(pole * away + np.array(rgba(env.horizon)) * (1 - away)))
        self.plain = not env.skybox and rgba(env.zenith) == rgba(env.horizon) == rgba(env.nadir)
        if env.sun_size:
            uvs, facing = np.stack(np.meshgrid((0.0, 1.0), (0.0, 1.0)), axis=-1), math3d.look_rotation(env.sun)
            for image, size, gain, alpha in (("glow", 7.0, 1.0, 0.45), ("disc", 1.0, 4.0, 1.0)):
                corners = np.dstack([(uvs * 2 - 1) * env.sun_size * size, -np.ones((2, 2))])
                color = (*light(env.sun_color) * gain, alpha)
                self._layer(math3d.rotate(facing, corners), uvs, color, image=image, cover=0.0, blend=True)
        for panorama in env.panoramas:
            directions, uvs = _band(np.linspace(panorama.top, panorama.bottom, 5), panorama.repeat)
            self._layer(
                directions, uvs, to_linear(rgba(panorama.tint)), image=panorama.image, blend=True, panorama=panorama
            )

    def draw(self, view: View, flags: frozenset[str]) -> None:
        """After solid things, so that only the sky that shows is paid for. A plain one was drawn by the clear."""
        if not view.camera.height:
            self._draw(self._layers[self.plain :], view.matrix, view.eye, view.now, flags)

    def _draw(self, layers: list[_Layer], matrix: Array, eye: Array, now: float, flags: frozenset[str]) -> None:
        gpu = self.gpu
        gpu.ctx.depth_clamp_range, gpu.ctx.depth_func = (1.0, 1.0), "<="
        for layer in layers:
            program = gpu.program("sky", flags & {"HDR"} | ({"TEXTURED"} if layer.image else set()))
            if program not in layer.arrays:
                layout = layer.vertices, "position:3 color:4 uv:2"
                layer.arrays[program] = gpu.vertex_array(program, layout, indices=layer.faces)
            if layer.image:
                gpu.texture(images(layer.image), "sharp").use(0)
            shift, clear = np.zeros(4), 1.0
            if band := layer.panorama:
                shift = np.append(_parallax(band, eye), band.drift * now / (2 * np.pi) * band.repeat % 1)
                clear = 1 - band.haze
            set_uniforms(program, sky_matrix=matrix, shift=shift, cover=layer.cover, clear=clear)
            gpu.state(write=False, blend=layer.blend)
            gpu.draw(layer.arrays[program])
        gpu.ctx.depth_clamp_range, gpu.ctx.depth_func = None, "<"

    def openness(self, env: Environment, view: View) -> float:
        """The share of the sun's light that gets through the panoramas."""
        sun, share = math3d.normalize(env.sun), 1.0
        for band in env.panoramas:
            shift = _parallax(band, view.eye)
            b = sun @ shift
            on_band = sun * (b + np.sqrt(b * b + 1 - shift @ shift)) - shift
            down = (band.top - np.arcsin(on_band[1])) / (band.top - band.bottom)
            if 0 <= down < 1:
                image = images(band.image)
                u = ((band.drift * view.now - math3d.bearing(on_band)) / (2 * np.pi) + 0.5) * band.repeat % 1
                pixel: Any = image.getpixel((int(u * image.width) % image.width, int(down * image.height)))
                share *= 1 - pixel[3] / 255 * rgba(band.tint)[3]
        return share

    def cube_map(self) -> Any:
        """The sky in every direction, drawn once for each Environment. It changes the current framebuffer."""
        if self._cube is None:
            ctx, size = self.gpu.ctx, (_CUBE_SIZE, _CUBE_SIZE)
            target, self._cube = ctx.simple_framebuffer(size), ctx.texture_cube(size, 4)
            target.use()
            for face, (forward, up) in enumerate(_CUBE_FACES):
                matrix = matrices.view(math3d.look_rotation(forward, up)) @ matrices.perspective(90.0, 1.0, 0.1, 10.0)
                target.depth_mask = True
                target.clear()
                self._draw(self._layers, matrix, np.zeros(3), 0.0, frozenset())
                self._cube.write(face, target.read(components=4))
        return self._cube
