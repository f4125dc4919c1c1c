"""A frame: for each camera the passes in their order, and then what is done to the whole picture."""

import functools
import itertools
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine import math3d
from engine.content.images import images
from engine.ecs import rgba
from engine.kernel import Array
from engine.render.air import draw_ink, draw_shafts
from engine.render.batches import ON_SCENE
from engine.render.clusters import clustered
from engine.render.copies import Pictures
from engine.render.finishing import finish, finishing_for
from engine.render.flare import FlarePass
from engine.render.gpu import UNITS, Gpu, NumberTexture, set_uniforms
from engine.render.lamp_shadows import LampShadows
from engine.render.lamps import nearest
from engine.render.layering import Slab, draw_layers
from engine.render.mirrors import MIRRORED_VIEW, mirrored
from engine.render.models import ModelPass
from engine.render.occlusion import OcclusionPass
from engine.render.outlines import draw_outlines
from engine.render.overlay import OverlayPass
from engine.render.particles import ParticlePass
from engine.render.passes import Frame, RenderPass, ScreenEffect, added_to, pass_order
from engine.render.post import PostPass
from engine.render.probes import Probes
from engine.render.quality import Quality
from engine.render.shadows import ShadowMaps
from engine.render.sight import Draws
from engine.render.signs import Signs, sign_runs
from engine.render.sky import SkyPass
from engine.render.sprites import SpritePass
from engine.render.state import RenderState, texture_views
from engine.render.trails import TrailPass
from engine.render.uniforms import FEW_LIGHTS, PLACES, PLAIN_LIGHTS, view_block
from engine.render.view import View, light
from engine.scene import BlobShadow, Environment, LightProbe, Model, Outline, Sprite, Trail, Transform

_PLAIN_PASSES = "shadows", "solids", "cutouts", "sky", "see-through"  # all that a mirror or a probe sees
_FIRST_FRAMES = 10


@dataclass
class FrameStats:
    """What the last frame drew."""

    draw_calls: int = 0
    drawn: int = 0  # models
    culled: int = 0
    particles: int = 0
    strewn: int = 0  # scatters' copies


@dataclass
class _Work:
    """What the engine's own passes hand on to each other."""

    frame: Frame
    area: tuple[int, int, int, int]
    sky: SkyPass
    sun: Array
    shadowed: bool
    scene: frozenset[str] = frozenset()  # the flags for meshes
    draws: Draws = field(default_factory=list)
    has_mirror: bool = False  # its picture has been drawn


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


def _scaled(view: View, size: tuple[int, int], inner: tuple[int, int]) -> View:
    (left, top, wide, tall), across, down = view.pixels, inner[0] / size[0], inner[1] / size[1]
    x, y = round(left * across), round(top * down)
    return replace(
        view, pixels=(x, y, max(round((left + wide) * across) - x, 1), max(round((top + tall) * down) - y, 1))
    )


class Renderer:
    def __init__(self, gpu: Gpu, quality: Quality) -> None:
        self.gpu = gpu
        self.quality = quality
        self.stats = FrameStats()
        self.models = ModelPass(gpu, quality.scatter)
        self.scale = 1.0  # of the picture that the world is drawn into, as a share of the window
        self._pictures, self._signs, self._probes = Pictures(gpu), Signs(), Probes()
        self._lamp_shadows = LampShadows(gpu, self.models, quality.lamp_shadow_size, quality.lamp_shadows)
        self._own_skies: dict[int, SkyPass] = {}  # for the views that change the Environment
        self._window: Any = None  # the frame's target, which cannot be read while it is drawn
        self._reads_scene = self._must_redraw = False
        self.sprites = SpritePass(gpu)
        self.particles = ParticlePass(gpu)
        self.sky, self.flare, self.overlay = SkyPass(gpu, fine=quality.hdr), FlarePass(self.sprites), OverlayPass(gpu)
        self.trails, self._occlusion = TrailPass(gpu), OcclusionPass(gpu, self._pictures)
        self.seconds: dict[str, float] = defaultdict(float)  # what each pass took of Python's time in the last frame
        self._warm_ups: deque[Callable[[], object]] | None = deque()  # each uses a shader; None until they are listed
        self._warming_seconds = 0.0  # that the next frame may spend on them
        self._warming_from = 0  # the frame from which each does one
        self._shadows, self._clusters = ShadowMaps(gpu, quality.shadow_size, quality.cascades), NumberTexture(gpu)
        self._added: dict[type, Any] = {}
        self._post: PostPass | None = None
        self._own: dict[str, Callable[[_Work], object]] = {
            "shadows": self._light_and_shade,
            "solids": self._solids,
            "cutouts": lambda work: self.sprites.draw_cutouts(work.frame.sprites, work.frame.flags),
            "occlusion": self._occlude,
            "sky": lambda work: work.sky.draw(work.frame.view, work.frame.flags),
            "surfaces": self._surfaces,
            "blobs": self._blobs,
            "see-through": self._see_through,
            "flare": self._flare,
        }

    def draw(self, state: RenderState, views: list[View], target: Any, size: tuple[int, int]) -> None:
        """Draw the world into `target`, which is left current for the overlay."""
        self.gpu.begin_frame()
        self._signs.begin_frame(self.gpu.frame)
        self._window, self._must_redraw = target, False
        self._draw(state, views, target, size)
        if self._must_redraw:  # something has come into view that needs a picture which was not prepared
            self._draw(state, views, target, size)
        self.stats.draw_calls = self.gpu.draw_calls

    def _draw(self, state: RenderState, views: list[View], target: Any, size: tuple[int, int]) -> None:
        gpu, hdr = self.gpu, self.quality.hdr
        self.stats, self.seconds = FrameStats(), defaultdict(float)
        envs = [state.environment(view) for view in views]
        env = envs[0] if envs else state.environment()
        passes, effects = self._plan(state)
        for view in texture_views(state, views[0].alpha if views else 1.0, len(views)):
            self._draw_texture(state, view, passes)
        inner = (max(round(size[0] * self.scale), 1), max(round(size[1] * self.scale), 1)) if views else size
        if hdr and (not self._post or self._post.size != inner):
            self._post = PostPass(gpu, inner, self.quality)
        ways = [
            finishing_for(own, view, has_samples=hdr, is_software=gpu.is_software) for own, view in zip(envs, views)
        ]
        finishes = bool(views) and (any(ways) or inner != size or (self._reads_scene and not hdr))
        finished = self._pictures.get("first", size) if effects else target
        toned = self._pictures.get("toned", inner) if finishes else finished
        picture, self._reads_scene = self._post.scene if self._post else toned, False
        if not views or views[0].pixels != (0, 0, *size):
            _clear(picture, (0, 0, *inner), env, hdr)
        for view, own in zip(views, envs):
            scaled = view if inner == size else _scaled(view, size, inner)
            self._draw_view(state, scaled, own, picture, inner[1], hdr, passes)
        for framebuffer, whole in ((picture, inner), (toned, inner), (finished, size), (target, size)):
            framebuffer.viewport = framebuffer.scissor = (0, 0, *whole)
        if self._post:
            self._post.finish(toned, env.bloom)
        if finishes:
            finish(gpu, toned, finished, size, list(zip(views, envs, ways)))
        if len(state.world.rows(Outline)):
            for view in views:
                draw_outlines(self.models, self._pictures, state, view, finished)
            finished.viewport = finished.scissor = (0, 0, *size)
        for n, (effect, values) in enumerate(effects):
            source = finished
            finished = target if n == len(effects) - 1 else self._pictures.get("first" if n % 2 else "second", size)
            self._copy(source, finished, gpu.program("effect", own=effect.shader), values)
        target.use()

    def warm_up(self, seconds: float) -> None:
        """Use the shaders that play may need, since drivers compile each at its first use.

        The next frame spends up to `seconds` on that. Once play is under way, each frame uses one of the rest.
        """
        self._warm_ups, self._warming_seconds = None, seconds
        self._warming_from = self.gpu.frame + _FIRST_FRAMES

    @property
    def is_warming_up(self) -> bool:
        return self._warm_ups is None or bool(self._warm_ups)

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

    def _copy(self, source: Any, target: Any, program: Any, values: Any) -> None:
        target.use()
        self.gpu.state(depth=False)
        source.color_attachments[0].use(UNITS["image"])
        set_uniforms(program, **values)
        self.gpu.cover(program)

    def _draw_texture(self, state: RenderState, view: View, passes: dict[str, Any]) -> None:
        """By way of a spare picture, so that the camera may see its own texture. Pictures have their top row first."""
        image = images(view.camera.target)
        spare, texture = self._pictures.get(f"for {view.camera.target}", image.size), self.gpu.drawn_texture(image)
        self._draw_view(state, view, state.environment(view), spare, image.height, False, passes)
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
        world, sky = state.world, self.sky
        if view.changes:
            sky = self._own_skies.setdefault(view.index, SkyPass(self.gpu, fine=self.quality.hdr))
        sky.update(env)
        has_mirror = view.index >= 0 and self._draw_other_views(state, view, env, hdr)
        switches = {"HDR": hdr, "HAZE": env.haze_distance or env.fog_density, "FOG": env.fog_density}
        flags, (left, top, wide, tall) = frozenset(flag for flag, on in switches.items() if on), view.pixels
        shadowed = bool(self.quality.cascades and env.shadow_distance and env.lighting and view.index != MIRRORED_VIEW)
        shadowed &= not view.camera.height or bool(len(world.rows(Model)))
        frame, area = Frame(state, view, env, picture, flags, []), (left, height - top - tall, wide, tall)
        work = _Work(frame, area, sky, math3d.normalize(env.sun), shadowed, has_mirror=has_mirror)
        for name, draw in passes.items():
            started = time.perf_counter() - self.gpu.driver_seconds
            draw(work)
            self.seconds[name] += time.perf_counter() - self.gpu.driver_seconds - started

    def _draw_other_views(self, state: RenderState, view: View, env: Environment, hdr: bool) -> bool:
        """Those of probes, and the one in a mirror. Returns whether there is that."""
        passes, counted = {name: self._own[name] for name in _PLAIN_PASSES}, replace(self.stats)

        def look(own: View, own_env: Environment, is_hdr: bool) -> Any:
            picture = self._pictures.get((own.index, view.index), own.pixels[2:], hdr=is_hdr)
            self._draw_view(state, own, own_env, picture, own.pixels[3], is_hdr, passes)
            return picture

        if len(state.world.rows(LightProbe)) and env.lighting:
            self._probes.update(state, view, env, lambda own: look(own, replace(env, exposure=1.0), True))
        below = self.models.has_mirrors and mirrored(
            view, self.models.collect(state, view, view.planes), self.quality.mirror
        )
        if below:
            look(below, env, hdr).color_attachments[0].use(UNITS["mirror_map"])
        self.stats = counted
        return bool(below)

    def _copy_scene(self, work: _Work) -> bool:
        """Returns whether shaders can now read it."""
        frame, self._reads_scene = work.frame, True
        if frame.target is self._window:
            self._must_redraw = True
            return False
        self._pictures.copy_scene(frame.view.index, frame.target, hdr="HDR" in frame.flags)
        return True

    def _surfaces(self, work: _Work) -> None:
        """Whatever reads the scene behind it. Water sees the decals, but neither sees its own kind."""
        frame, draws = work.frame, self.models.on_scene(work.draws, work.scene)
        if rgba(frame.environment.ink)[3] and self._copy_scene(work):
            draw_ink(self.gpu, frame)
        if not work.has_mirror and any("MIRRORS" in batch.needs for batch, _, _ in draws):
            self._must_redraw |= mirrored(frame.view, draws, 1.0) is not None
        for _, group in itertools.groupby(draws, lambda draw: draw[0].mesh.parts[0].material.projected):
            if self._copy_scene(work):
                for batch, mode, instances in group:
                    batch.draw(instances, mode, work.scene, ON_SCENE)

    def _light_and_shade(self, work: _Work) -> None:
        """Draw the shadow maps, collect what is in view, and leave the picture cleared and ready."""
        frame = work.frame
        state = work.frame.state
        view = work.frame.view
        env = work.frame.environment
        lights = nearest(state.lights(view.now, view.alpha), view.origin, view.planes, self.quality.lights)
        lamps = self._lamp_shadows.choose(lights, view.eye) if len(lights) and lights[:, 7].max() >= 2 else {}
        sky_light = work.sky.strength(env)
        block = view_block(view, env, work.sun, lights, self.quality.cascades, sky_light, work.area)
        has_probes = len(state.world.rows(LightProbe)) and self._probes.fill(state, view, block[PLACES["probes"]])
        if lamps:
            self._lamp_shadows.draw(state, view, lamps, block)
        if work.shadowed:
            for planes, reach in self._shadows.each(view, work.sun, env.shadow_distance, block):
                self.models.draw_solid(self.models.collect(state, view, planes, casters=True), None)
                self.sprites.draw_cutouts(self.sprites.collect(state, view, work.sun, reach), frozenset(["CASTER"]))
        work.draws = self.models.collect(state, view, view.planes)
        frame.sprites = self.sprites.collect(state, view) + sign_runs(state, view, self._signs)
        if self.models.reflective:
            work.sky.cube_map().use(UNITS["sky_map"])
        if sky_light:
            block[PLACES["sky_harmonics"], :3] = work.sky.harmonics()
        if len(lights) > PLAIN_LIGHTS:
            self._clusters.write(clustered(view, lights))
            self._clusters.use("cluster_map")
        self.gpu.set_view(block)
        switches = {
            "FINE": self.quality.hdr,
            "SHADOWS": work.shadowed,
            "LAMP_SHADOWS": lamps,
            "PROBES": has_probes,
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
        return found + self.models.warm_ups([unlit, *(unlit | own for own in lamps)])

    def _warm(self, work: _Work) -> None:
        seconds, self._warming_seconds = self._warming_seconds, 0.0
        if not seconds and self.gpu.frame < self._warming_from:
            return
        if self._warm_ups is None:
            self._warm_ups = deque(self._list_warm_ups(work))
        end = time.perf_counter() + seconds
        while self._warm_ups:
            self._warm_ups.popleft()()
            if time.perf_counter() >= end:
                return

    def _solids(self, work: _Work) -> None:
        state = work.frame.state
        if work.frame.view.index >= 0:
            self._warm(work)
        self.models.draw_solid(work.draws, work.scene)
        drawn = sum(len(instances) for batch, _, instances in work.draws if not batch.is_strewn)
        self.stats.strewn += sum(len(instances) for batch, _, instances in work.draws if batch.is_strewn)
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
        has_shafts = work.frame.environment.shafts and work.shadowed and view.index >= 0
        is_soft = view.index >= 0 and any(one.ring.kind.soft for one in living)
        scene = work.scene | {"READS_SCENE"} if (has_shafts or is_soft) and self._copy_scene(work) else work.scene

        def draw_slab(slab: Slab) -> None:
            self.trails.draw(state, view, flags, slab)
            self.particles.draw(living, flags, scene, slab)

        self.models.draw_wires(work.draws, work.scene)
        layers = self.models.layers(work.draws, work.scene) + self.sprites.layers(work.frame.sprites, flags)
        unsorted = living or len(state.world.rows(Trail)) or any(layer.additive for layer in layers)
        draw_layers(layers, view, self.quality.cuts if unsorted else 0, draw_slab)
        if has_shafts and "READS_SCENE" in scene:
            draw_shafts(self.gpu, self._pictures, work.frame)

    def _flare(self, work: _Work) -> None:
        env, view = work.frame.environment, work.frame.view
        if env.flare:
            self.flare.draw(env, view, work.frame.flags, lambda: work.sky.openness(env, view))
