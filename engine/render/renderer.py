"""A frame: for each camera the passes in their order, and then what is done to the whole picture."""

import functools
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine import math3d
from engine.content.images import images
from engine.ecs import rgba
from engine.kernel import Array
from engine.render.clusters import clustered
from engine.render.flare import FlarePass
from engine.render.gpu import UNITS, Gpu, NumberTexture, set_uniforms
from engine.render.lamps import nearest
from engine.render.layering import Slab, draw_layers
from engine.render.models import ModelPass
from engine.render.occlusion import OcclusionPass
from engine.render.overlay import OverlayPass
from engine.render.particles import ParticlePass
from engine.render.passes import Frame, RenderPass, ScreenEffect, added_to, pass_order
from engine.render.post import PostPass
from engine.render.quality import Quality
from engine.render.shadows import ShadowMaps
from engine.render.sight import Draws
from engine.render.signs import sign_runs
from engine.render.sky import SkyPass
from engine.render.sprites import SpritePass
from engine.render.state import RenderState, texture_views
from engine.render.trails import TrailPass
from engine.render.uniforms import FEW_LIGHTS, PLACES, PLAIN_LIGHTS, view_block
from engine.render.view import View, light
from engine.scene import BlobShadow, Environment, Model, Sprite, Trail, Transform


@dataclass
class FrameStats:
    """What the last frame drew."""

    draw_calls: int = 0
    drawn: int = 0  # models
    culled: int = 0
    particles: int = 0


@dataclass
class _Work:
    """What the engine's own passes hand on to each other."""

    frame: Frame
    area: tuple[int, int, int, int]
    sun: Array
    shadowed: bool
    scene: frozenset[str] = frozenset()  # the flags for meshes
    draws: Draws = field(default_factory=list)


@functools.lru_cache(16)
def _background(horizon: tuple[float, ...], exposure: float, hdr: bool) -> list[float]:
    """`finish` in common.glsl, for the colour that a picture is cleared to."""
    color = light(horizon) * exposure
    if hdr:
        return color.tolist()
    peak = max(color.max(), 0.8)
    mapped = 1 - 0.04 / (peak - 0.6)
    color = mapped + (color * mapped / peak - mapped) / (0.2 * (peak - mapped) + 1)
    return (color * (1.15908 / np.sqrt(color + 0.002795) - 0.15746)).tolist()


def _clear(picture: Any, area: tuple[int, ...], env: Environment, hdr: bool) -> None:
    picture.use()
    picture.viewport = picture.scissor = area
    picture.depth_mask = True
    picture.clear(*_background(rgba(env.horizon), env.exposure, hdr), 1.0)


class Renderer:
    def __init__(self, gpu: Gpu, quality: Quality) -> None:
        self.gpu = gpu
        self.quality = quality
        self.stats = FrameStats()
        self.models = ModelPass(gpu)
        self.sprites = SpritePass(gpu)
        self.particles = ParticlePass(gpu)
        self.sky, self.flare, self.overlay = SkyPass(gpu), FlarePass(self.sprites), OverlayPass(gpu)
        self.trails, self._occlusion = TrailPass(gpu), OcclusionPass(gpu)
        self.seconds: dict[str, float] = defaultdict(float)  # what each pass took of Python's time in the last frame
        self._warm_ups: list[Callable[[], object]] | None = []  # each uses a shader; None until they are listed
        self._warming_gradually = False
        self._shadows, self._clusters = ShadowMaps(gpu, quality.shadow_size, quality.cascades), NumberTexture(gpu)
        self._added: dict[type, Any] = {}
        self._post: PostPass | None = None
        self._spares: dict[str, Any] = {}
        self._own: dict[str, Callable[[_Work], object]] = {
            "shadows": self._light_and_shade,
            "solids": self._solids,
            "cutouts": lambda work: self.sprites.draw_cutouts(work.frame.sprites, work.frame.flags),
            "occlusion": self._occlude,
            "sky": lambda work: self.sky.draw(work.frame.view, work.frame.flags),
            "blobs": self._blobs,
            "see-through": self._see_through,
            "flare": self._flare,
        }

    def draw(self, state: RenderState, views: list[View], target: Any, size: tuple[int, int]) -> None:
        """Draw the world into `target`, which is left current for the overlay."""
        gpu = self.gpu
        env = state.environment()
        hdr = self.quality.hdr
        gpu.ctx.gc()
        gpu.draw_calls = 0
        self.stats = FrameStats()
        self.seconds = defaultdict(float)
        self.sky.update(env)
        passes, effects = self._plan(state)
        for view in texture_views(state, views[0].alpha if views else 1.0, len(views)):
            self._draw_texture(state, view, env, passes)
        if hdr and (not self._post or self._post.size != size):
            self._post = PostPass(gpu, size, self.quality)
        finished = self._spare("first", size) if effects else target
        picture = self._post.scene if self._post else finished
        if not views or views[0].pixels != (0, 0, *size):
            _clear(picture, (0, 0, *size), env, hdr)
        for view in views:
            self._draw_view(state, view, env, picture, size[1], hdr, passes)
        for framebuffer in (picture, finished, target):
            framebuffer.viewport = framebuffer.scissor = (0, 0, *size)
        if self._post:
            self._post.finish(finished, env.bloom)
        for n, (effect, values) in enumerate(effects):
            source = finished
            finished = target if n == len(effects) - 1 else self._spare("first" if n % 2 else "second", size)
            self._copy(source, finished, gpu.program("effect", own=effect.shader), values)
        target.use()
        self.stats.draw_calls = gpu.draw_calls

    def warm_up(self, *, gradually: bool = False) -> None:
        """Use the shaders that play may need, since drivers compile each at its first use: in the next frame, or
        one in each of the frames that follow it."""
        self._warm_ups, self._warming_gradually = None, gradually

    def _plan(self, state: RenderState) -> tuple[dict[str, Callable[[_Work], object]], list[tuple[ScreenEffect, Any]]]:
        """The passes by name, in order; and the effects that are switched on, with their uniforms."""
        if not (classes := added_to(state.world)):
            return self._own, []
        for cls in (cls for cls in classes if cls not in self._added):
            self._added[cls] = cls(self.gpu) if issubclass(cls, RenderPass) else cls()
        passes, effects = dict(self._own), []
        for added in map(self._added.__getitem__, classes):
            if isinstance(added, RenderPass):
                passes[type(added).__name__] = lambda work, added=added: added.draw(work.frame)  # type: ignore[misc]
            elif (values := added.values(state.world)) is not None:
                effects.append((added, values))
        return {name: passes[name] for name in pass_order(state.world) if name in passes}, effects

    def _spare(self, name: str, size: tuple[int, int]) -> Any:
        """A picture with depth, to draw into and then read."""
        if name not in self._spares or self._spares[name].size != size:
            texture = self.gpu.ctx.texture(size, 4)
            texture.repeat_x = texture.repeat_y = False
            self._spares[name] = self.gpu.ctx.framebuffer(texture, self.gpu.ctx.depth_renderbuffer(size))
        return self._spares[name]

    def _copy(self, source: Any, target: Any, program: Any, values: Any) -> None:
        target.use()
        self.gpu.state(depth=False)
        source.color_attachments[0].use(UNITS["image"])
        set_uniforms(program, **values)
        self.gpu.cover(program)

    def _draw_texture(self, state: RenderState, view: View, env: Environment, passes: dict[str, Any]) -> None:
        """By way of a spare picture, so that the camera may see its own texture. Pictures have their top row first."""
        image = images(view.camera.target)
        spare, texture = self._spare(f"for {view.camera.target}", image.size), self.gpu.drawn_texture(image)
        self._draw_view(state, view, env, spare, image.height, False, passes)
        texture.extra = texture.extra or self.gpu.ctx.framebuffer(texture)
        self._copy(spare, texture.extra, self.gpu.program("effect", frozenset(["FLIP"])), {})

    def _draw_view(
        self,
        state: RenderState,
        view: View,
        env: Environment,
        picture: Any,
        height: int,
        hdr: bool,
        passes: dict[str, Any],
    ) -> None:
        flags = frozenset(flag for flag, on in (("HDR", hdr), ("HAZE", env.haze_distance)) if on)
        left, top, wide, tall = view.pixels
        shadowed = bool(self.quality.cascades and env.shadow_distance and env.lighting and not view.camera.height)
        frame = Frame(state, view, env, picture, flags, [])
        work = _Work(frame, (left, height - top - tall, wide, tall), math3d.normalize(env.sun), shadowed)
        for name, draw in passes.items():
            started = time.perf_counter() - self.gpu.driver_seconds
            draw(work)
            self.seconds[name] += time.perf_counter() - self.gpu.driver_seconds - started

    def _light_and_shade(self, work: _Work) -> None:
        """Draw the shadow maps, collect what is in view, and leave the picture cleared and ready."""
        frame = work.frame
        state = work.frame.state
        view = work.frame.view
        env = work.frame.environment
        lights = nearest(state.lights(view.now, view.alpha), view.origin, view.planes, self.quality.lights)
        sky_light = self.sky.strength(env)
        block = view_block(view, env, work.sun, lights, self.quality.cascades, sky_light)
        if work.shadowed:
            for planes, reach in self._shadows.each(view, work.sun, env.shadow_distance, block):
                self.models.draw_solid(self.models.collect(state, view, planes, casters=True), None)
                self.sprites.draw_cutouts(self.sprites.collect(state, view, work.sun, reach), frozenset(["CASTER"]))
        work.draws = self.models.collect(state, view, view.planes)
        frame.sprites = self.sprites.collect(state, view) + sign_runs(state, view)
        if self.models.reflective:
            self.sky.cube_map().use(UNITS["sky_map"])
        if sky_light:
            block[PLACES["sky_harmonics"], :3] = self.sky.harmonics()
        if len(lights) > PLAIN_LIGHTS:
            self._clusters.write(clustered(view, lights))
            self._clusters.use("cluster_map")
        self.gpu.set_view(block)
        switches = {
            "FINE": self.quality.hdr,
            "SHADOWS": work.shadowed,
            "SKY_LIGHT": sky_light,
            "LIGHTS": 0 < len(lights) <= PLAIN_LIGHTS,
            "FEW_LIGHTS": len(lights) and self.quality.lights <= FEW_LIGHTS,
            "CLUSTERS": len(lights) > PLAIN_LIGHTS,
            "UNLIT": not env.lighting,
            "UNTEXTURED": not env.textures,
        }
        work.scene = frame.flags | {flag for flag, on in switches.items() if on}
        _clear(frame.target, work.area, env, "HDR" in frame.flags)

    def _list_warm_ups(self, work: _Work) -> list[Callable[[], object]]:
        state, flags = work.frame.state, work.frame.flags
        found: list[Callable[[], object]] = []
        if state.effects or any(len(state.world.rows(cls)) for cls in (Sprite, BlobShadow, Trail)):
            found += [functools.partial(self.sprites.warm, flags), functools.partial(self.particles.warm, flags)]
        if work.frame.environment.flare:
            found.append(functools.partial(self.flare.warm, flags))
        lamps = [{"LIGHTS", "FEW_LIGHTS"}] if self.quality.lights <= FEW_LIGHTS else [{"LIGHTS"}, {"CLUSTERS"}]
        unlit = work.scene - {"LIGHTS", "FEW_LIGHTS", "CLUSTERS"}
        for scene in (unlit, *(unlit | own for own in lamps)):
            found += self.models.warm_ups(scene)
        return found

    def _warm(self, work: _Work) -> None:
        if self._warm_ups is None:
            self._warm_ups = self._list_warm_ups(work)
            if self._warming_gradually:
                return
        while self._warm_ups:
            self._warm_ups.pop()()
            if self._warming_gradually:
                return

    def _solids(self, work: _Work) -> None:
        state = work.frame.state
        self._warm(work)
        self.models.draw_solid(work.draws, work.scene)
        drawn = sum(len(instances) for _, _, instances in work.draws)
        self.stats.drawn += drawn
        self.stats.culled += len(state.world.rows(Model, Transform)) - drawn

    def _occlude(self, work: _Work) -> None:
        frame, env = work.frame, work.frame.environment
        if (
            self.quality.occlusion
            and "HDR" in frame.flags
            and env.occlusion
            and env.lighting
            and not frame.view.camera.height
        ):
            self._occlusion.draw(frame)

    def _blobs(self, work: _Work) -> None:
        frame = work.frame
        self.sprites.draw_blobs(
            frame.state, frame.view, work.sun, frame.flags, frame.environment.shadow_distance * work.shadowed
        )

    def _see_through(self, work: _Work) -> None:
        state = work.frame.state
        view = work.frame.view
        flags = work.frame.flags
        living = self.particles.collect(state, view.now)
        self.stats.particles = sum(one.alive for one in living)

        def draw_slab(slab: Slab) -> None:
            self.trails.draw(state, view, flags, slab)
            self.particles.draw(living, flags, slab)

        self.models.draw_wires(work.draws, work.scene)
        layers = self.models.layers(work.draws, work.scene) + self.sprites.layers(work.frame.sprites, flags)
        unsorted = living or len(state.world.rows(Trail)) or any(layer.additive for layer in layers)
        draw_layers(layers, view, self.quality.cuts if unsorted else 0, draw_slab)

    def _flare(self, work: _Work) -> None:
        env, view = work.frame.environment, work.frame.view
        if env.flare:
            self.flare.draw(env, view, work.frame.flags, lambda: self.sky.openness(env, view))
