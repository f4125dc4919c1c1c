"""The order of the passes in a frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.kernel import Array
from engine.math3d import matrices
from engine.render.flare import FlarePass
from engine.render.gpu import UNITS, VIEW_FLOATS, Gpu
from engine.render.models import ModelPass
from engine.render.overlay import OverlayPass
from engine.render.particles import ParticlePass
from engine.render.passes import PASSES, RenderPass
from engine.render.post import PostPass
from engine.render.quality import Quality
from engine.render.sky import SkyPass, light
from engine.render.sprites import SpritePass
from engine.render.state import RenderState
from engine.render.trails import TrailPass
from engine.render.view import View
from engine.scene import Environment, Model, Transform


@dataclass
class FrameStats:
    """What the last frame drew."""

    draw_calls: int = 0
    drawn: int = 0  # models
    culled: int = 0
    particles: int = 0


def _displayed(color: Array) -> Array:
    """`finish` in common.glsl, for the colour that a picture is cleared to."""
    peak = max(color.max(), 0.8)
    mapped = 1 - 0.04 / (peak - 0.6)
    color = mapped + (color * mapped / peak - mapped) / (0.2 * (peak - mapped) + 1)
    return color * (1.15908 / np.sqrt(color + 0.002795) - 0.15746)


class Renderer:
    def __init__(self, gpu: Gpu, quality: Quality) -> None:
        self.gpu, self.quality, self.stats = gpu, quality, FrameStats()
        self.models, self.sprites, self.particles = ModelPass(gpu), SpritePass(gpu), ParticlePass(gpu)
        self.sky, self.flare, self.overlay = SkyPass(gpu), FlarePass(self.sprites), OverlayPass(gpu)
        self.trails = TrailPass(gpu)
        self.added: dict[type, RenderPass] = {}  # by the resource that each draws
        self.cold = False  # set it, and the next frame first uses the shaders that play may need
        self._post: PostPass | None = None
        self._shadow: Any = None

    def draw(self, state: RenderState, views: list[View], target: Any, size: tuple[int, int]) -> None:
        """Draw the world into `target`, which is left current for the overlay."""
        gpu, env = self.gpu, state.environment()
        gpu.ctx.gc()
        gpu.draw_calls, self.stats = 0, FrameStats()
        gpu.view_block.bind_to_uniform_block(0)
        self.sky.update(env)
        if not self.quality.hdr:
            self._post = None
        elif not self._post or (self._post.size, self._post.quality) != (size, self.quality):
            self._post = PostPass(gpu, size, self.quality)
        picture = self._post.scene if self._post else target
        if not views or views[0].pixels != (0, 0, *size):
            self._begin(picture, (0, 0, *size), env)
        for view in views:
            self._draw_view(state, view, env, picture, size)
        for framebuffer in (picture, target):
            framebuffer.viewport = framebuffer.scissor = (0, 0, *size)
        if self._post:
            self._post.finish(target, env.bloom)
        target.use()
        self.stats.draw_calls = gpu.draw_calls

    def _begin(self, picture: Any, area: tuple[int, ...], env: Environment) -> None:
        picture.use()
        picture.viewport = picture.scissor = area
        picture.depth_mask = True
        color = light(env.horizon) * env.exposure
        picture.clear(*(color if self._post else _displayed(color)), 1.0)

    def _draw_view(self, state: RenderState, view: View, env: Environment, picture: Any, size: tuple[int, int]) -> None:
        sun, lights = math3d.normalize(env.sun), self._nearest(state.lights(view.now, view.alpha), view)
        shadowed = bool(self.quality.shadow_size and env.shadow_distance and env.lighting and not view.camera.height)
        shadow = view.from_sun(sun, env.shadow_distance, self.quality.shadow_size) if shadowed else (np.eye(4), 0.0)
        self._describe(view, env, sun, lights, *shadow)
        if shadowed:
            self._draw_shadows(state, view, sun, env.shadow_distance, shadow[0])
        draws, runs = self.models.collect(state, view, view.planes), self.sprites.collect(state, view)
        if self.models.reflective:
            self.sky.cube_map().use(UNITS["sky_map"])

        air = frozenset(["HDR"] * self.quality.hdr + ["HAZE"] * bool(env.haze_distance))
        switches = {
            "SHADOWS": shadowed,
            "LIGHTS": len(lights),
            "UNLIT": not env.lighting,
            "UNTEXTURED": not env.textures,
        }
        scene = air | {flag for flag, on in switches.items() if on}
        left, top, width, height = view.pixels
        self._begin(picture, (left, size[1] - top - height, width, height), env)
        if self.cold:
            self.cold = False
            self.sprites.warm(state, view)
            self.models.warm(scene | {"LIGHTS"})
            self.models.warm(scene - {"LIGHTS"})
        self.models.draw_solid(draws, scene)
        for resource, make_pass in PASSES.items():
            if state.world.find_resource(resource) is not None:
                if resource not in self.added:
                    self.added[resource] = make_pass(self.gpu)
                self.added[resource].draw(state, view, runs, air)
        self.sprites.draw_runs(runs, air, cutouts=True)
        self.sky.draw(view, air)
        self.sprites.draw_blobs(state, view, sun, air, env.shadow_distance * shadowed)
        self.trails.draw(state, view, air)
        self.models.draw_blended(draws, scene)
        self.sprites.draw_runs(runs, air, cutouts=False)
        self.stats.particles = self.particles.draw(state, view.now, air)
        if env.flare:
            self.flare.draw(env, view, air, env.flare * self.sky.openness(env, view))
        drawn = sum(len(instances) for _, _, instances in draws)
        self.stats.drawn += drawn
        self.stats.culled += len(state.world.rows(Model, Transform)) - drawn

    def _nearest(self, lights: Array, view: View) -> Array:
        """The lights that matter most to this view, placed relative to its eye."""
        if not len(lights):
            return lights
        lights[:, :3] -= view.eye
        lights = lights[view.sees(lights[:, :3], lights[:, 3]) & (lights[:, 3] > 0)]
        weight = lights[:, 4:7].sum(axis=1) / (1 + (math3d.length(lights[:, :3]) / lights[:, 3]) ** 2)
        return lights[np.argsort(-weight, kind="stable")[: self.quality.lights]]

    def _describe(self, view: View, env: Environment, sun: Array, lights: Array, shadow: Array, texel: float) -> None:
        """Fill the View block of common.glsl."""
        block = np.zeros((VIEW_FLOATS // 4, 4), np.float32)
        block[:4], block[4:8] = view.matrix, shadow
        sun_color, *colors = map(light, (env.sun_color, env.ambient_sky, env.ambient_ground, env.haze_color))
        eye = view.eye.astype(np.float32)
        block[8:17, :3] = sun, sun_color * env.sun_intensity, *colors, eye, view.eye - eye, view.right, view.up
        density = np.log2(np.e) / env.haze_distance**2 if env.haze_distance else 0.0
        block[8:13, 3] = texel, env.exposure, view.now, len(lights), density
        block[17 : 17 + len(lights)] = np.column_stack([lights[:, :3], lights[:, 3] ** -2])
        block[25 : 25 + len(lights)], block[33 : 33 + len(lights)] = lights[:, 4:8], lights[:, 8:]
        self.gpu.view_block.write(block)

    def _draw_shadows(self, state: RenderState, view: View, sun: Array, distance: float, matrix: Array) -> None:
        ctx, size = self.gpu.ctx, (self.quality.shadow_size,) * 2
        if self._shadow is None or self._shadow.size != size:
            depth = ctx.depth_texture(size)
            depth.compare_func, depth.repeat_x, depth.repeat_y = "<=", False, False
            self._shadow = ctx.framebuffer(depth_attachment=depth)
        self._shadow.use()
        self._shadow.depth_mask = True
        self._shadow.clear()
        self.models.draw_solid(self.models.collect(state, view, matrices.frustum_planes(matrix), True), None)
        self.sprites.draw_runs(self.sprites.collect(state, view, sun, distance * 1.2), frozenset(["CASTER"]), True)
        self._shadow.depth_attachment.use(UNITS["shadow_map"])
