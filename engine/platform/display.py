"""Where frames go: a window, or a picture in memory."""

import gc
from collections.abc import Mapping
from typing import TYPE_CHECKING

import moderngl
import numpy as np
from PIL import Image

from engine.content.images import images
from engine.content.library import meshes
from engine.ecs import World
from engine.render.color_vision import ColorVisionPass
from engine.render.gpu import Gpu, offscreen_gpu
from engine.render.pace import Governor, first_quality
from engine.render.quality import QUALITIES, quality_named
from engine.render.renderer import Renderer
from engine.render.state import RenderState, views_of
from engine.render.survey import Survey, SurveyPass
from engine.render.view import Overlay, View
from engine.scene import Cue, Effect

if TYPE_CHECKING:
    from engine.platform.window import Window

_SPRITE_SIDE = 1024  # pixels; larger pictures are skies, which the first frame draws anyway


def _may_be_a_sprite(image: Image.Image) -> bool:
    return max(image.size) <= _SPRITE_SIDE and image.format != "JPEG"  # which has no clear pixels


class Display:
    def __init__(
        self, size: tuple[int, int], quality: str | None, window: "Window | None", gpu: Gpu | None = None
    ) -> None:
        """With no window it has a context of its own, unless it is given another's `gpu`."""
        self.window, self._size = window, size
        self.gpu = window.gpu if window else gpu or offscreen_gpu()
        self._picture: moderngl.Framebuffer | None = None
        self.color_vision = "usual"
        self._recoloring: ColorVisionPass | None = None
        self.choose(quality)

    @property
    def size(self) -> tuple[int, int]:
        return self.window.pixels if self.window else self._size

    def choose(self, quality: str | None) -> None:
        """Start again with a new renderer, of this quality or else of the one that suits the machine."""
        self.target()
        self.quality = quality or first_quality(self.gpu)
        self._governor = Governor() if self.window and not quality else None
        self.renderer = Renderer(self.gpu, quality_named(self.quality))
        self._surveying: SurveyPass | None = None
        self.renderer.flare.patient = self.window is None

    def keep_pace(self, seconds: float) -> None:
        """Note how long a frame waited for the driver. A quality that the player chose is left alone."""
        if (governor := self._governor) and not self.renderer.is_warming_up:
            governor.note(seconds)
            self.renderer.scale, names = governor.scale, list(QUALITIES)
            if governor.is_outpaced and self.quality != names[0]:
                self.choose(names[names.index(self.quality) - 1])
                self._governor = Governor()

    def target(self) -> moderngl.Framebuffer:
        """Make the context current, and return the framebuffer to draw into."""
        if self.window:
            return self.window.target()
        self.gpu.ctx.__enter__()  # a window may have taken over since the last frame
        if self._picture is None:
            self._picture = self.gpu.ctx.simple_framebuffer(self._size)
        return self._picture

    def draw(self, render_state: RenderState, views: list[View], overlay: Overlay) -> None:
        target = self.target()
        if self.color_vision == "usual":
            self._recoloring = None
        elif not self._recoloring or self._recoloring.size != self.size:
            self._recoloring = ColorVisionPass(self.gpu, self.size)
        self.renderer.draw(render_state, views, self._recoloring.framebuffer if self._recoloring else target, self.size)
        self.renderer.overlay.draw(overlay, self.size)
        if self._recoloring:
            self._recoloring.finish(target, self.color_vision)
        self.renderer.stats.draw_calls = self.gpu.draw_calls

    def rehearse(self, world: World, effects: Mapping[str, Effect], *, seconds: float) -> None:
        """Draw, unseen, every mesh, picture and effect that is loaded, so that none makes play stutter later.

        The shaders that are not used within `seconds` are left to the frames of play. With 0, nothing is drawn now.
        """
        self.target()
        self.renderer.models.preload(set(meshes.items))
        self.renderer.warm_up(seconds)
        render_state = RenderState(world, effects)
        for name in effects:
            render_state.play(Cue(name))
        small = [image for image in images.items.values() if _may_be_a_sprite(image)]
        for image in small:
            self.gpu.texture(image, "clamped")
        if not seconds:
            return
        # A software renderer compiles a shader anew for pictures whose sides are, or are not, powers of two.
        unlike = {tuple(side.bit_count() == 1 for side in image.size): image for image in small}
        speck = np.zeros((1, 4, 12), np.float32)
        overlay: Overlay = [(None, "plain", speck), *((image, "clamped", speck) for image in unlike.values())]
        self.draw(render_state, views_of(render_state, self.size, 1.0), overlay)

    def close(self) -> None:
        """Free all that this display holds on the GPU."""
        self.target()
        del self.renderer
        self._picture = self._recoloring = self._surveying = None
        gc.collect()  # moderngl frees an object only after Python has
        self.gpu.ctx.gc()
        if self.window:
            self.window.close()

    def read(self) -> Image.Image:
        pixels = self.target().read((0, 0, *self.size), components=3, alignment=1)
        return Image.frombytes("RGB", self.size, pixels, "raw", "RGB", 0, -1)

    def survey(self, render_state: RenderState) -> Survey:
        """The depth and the entity at each pixel of the frame."""
        self.target()
        if self._surveying is None or self._surveying.size != self.size:
            renderer = self.renderer
            self._surveying = SurveyPass(renderer.models, renderer.sprites, self.size, is_low=not renderer.quality.hdr)
        return self._surveying.take(render_state, views_of(render_state, self.size, 1.0))

    def new_sheet(self, count: int) -> moderngl.Buffer:
        """Room for so many frames, of four bytes a pixel and with their bottom rows first."""
        self.target()
        return self.gpu.ctx.buffer(reserve=count * 4 * self.size[0] * self.size[1])

    def copy_to(self, sheet: moderngl.Buffer, number: int) -> None:
        """The frame as it stands."""
        offset = number * 4 * self.size[0] * self.size[1]
        self.target().read_into(sheet, (0, 0, *self.size), components=4, write_offset=offset)
