"""A GL context, with the programs, textures and buffers that every pass shares."""

import functools
import os
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

import moderngl
import numpy as np
from PIL import Image

from engine.content.images import array_of, as_rgba
from engine.content.materials import Sampler
from engine.content.shaders import shader_sources
from engine.errors import EngineError
from engine.kernel import Array
from engine.render import programs
from engine.render.mipmaps import add_mipmaps
from engine.render.uniforms import VIEW_FLOATS

__all__ = ["Gpu", "set_uniforms"]

UNITS = {
    "image": 0, "diffuse_map": 0, "specular_map": 1, "bloom": 1, "depth_map": 1, "normal_map": 2, "emission_map": 3,
    "reflection_map": 4, "shadow_map": 5, "sky_map": 6, "pose_map": 7, "morph_map": 8, "metallic_roughness_map": 9,
    "occlusion_map": 10, "cluster_map": 11, "scene_color_map": 12, "scene_depth_map": 13, "lamp_shadow_map": 14,
    "mirror_map": 15, "color_table": 1,
}  # fmt: skip
OWN_UNITS = 16  # the first for a material's own textures
_STRIP = 1 << 17  # pixels
_STYLES = {
    "smooth": Sampler(),
    "clamped": Sampler(("clamp", "clamp")),
    "sharp": Sampler(("repeat", "clamp"), mipmaps=False),
    "pixels": Sampler(pixelated=True, mipmaps=False),
    "clamped pixels": Sampler(("clamp", "clamp"), pixelated=True, mipmaps=False),
}
_WORTH_STARTING = 0.001  # seconds of work on vertices, after which a software renderer's threads are set to paint
GL_ADVICE = "on Debian or Ubuntu, install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglx-mesa0"


_drawing_process = 0  # the id of the one that made the first context


def has_drawn() -> bool:
    """Whether this process has, or the one from which it was forked had."""
    return _drawing_process != 0


def can_draw() -> bool:
    """A fork loses the driver's threads, and drawing would wait for them for ever."""
    return _drawing_process in (0, os.getpid())


def offscreen_gpu() -> "Gpu":
    """One for the whole process: a second would become current and break the first one's objects."""
    if not can_draw():
        advice = 'start it with "spawn" or "forkserver"'
        raise EngineError(f"a process that was forked after its parent had drawn cannot draw; {advice}")
    return _offscreen()


@functools.cache
def _offscreen() -> "Gpu":
    try:
        backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
        return Gpu(moderngl.create_context(standalone=True, require=330, **backend))
    except Exception as error:  # glcontext raises nothing more particular
        raise EngineError(f"OpenGL 3.3 is not available ({error}); {GL_ADVICE}") from None


class Gpu:
    """A GL context, as `ctx`, with what its passes share."""

    def __init__(self, ctx: Any) -> None:
        global _drawing_process
        _drawing_process = _drawing_process or os.getpid()
        self.ctx = ctx
        ctx.gc_mode = "context_gc"
        self.name = str(ctx.info["GL_RENDERER"])
        self.is_software = any(word in self.name.lower() for word in ("llvmpipe", "softpipe", "software", "swift"))
        self.view_block = ctx.buffer(reserve=VIEW_FLOATS * 4, dynamic=True)
        self.corners = ctx.buffer(np.array([-0.5, -0.5, 0.5, -0.5, -0.5, 0.5, 0.5, 0.5], "f4"))
        self.draw_calls = 0
        self.driver_seconds = 0.0  # spent inside draws, where a software renderer does much of its work
        self.start_painting: Callable[[], object] | None = None  # glFlush, where a window has one to give
        self._started_at = 0.0
        self._programs: dict[tuple[Any, ...], Any] = {}
        self._textures: dict[tuple[Any, ...], Any] = {}  # the garbage collector may drop one, so loop over a copy
        self._covers: dict[Any, Any] = {}
        self._shown: dict[int, Array] = {}  # by a picture that follows an array, what its textures hold
        self.frame = 0  # counts them
        self.uploaded = 0  # bytes, of arrays that have changed in place

    def set_view(self, block: Array) -> None:
        """Fill the View block for the draws that follow."""
        refill(self.view_block, block)
        self.view_block.bind_to_uniform_block(0)

    def program(self, name: str, flags: frozenset[str] = frozenset(), own: str = "", values: type | None = None) -> Any:
        """The engine's shader `name`, or a .glsl file's, with each flag defined and with a game's `own` functions.

        One file holds both stages, with `#ifdef VERTEX` round the first. It may use all that is in common.glsl.
        """
        key = (name, flags, own, values, shader_sources.version)
        if key not in self._programs:
            try:
                program = self.ctx.program(*programs.sources(name, flags, own, values))
            except moderngl.Error as error:
                raise programs.explained(str(error), own or name) from None
            if "View" in list(program):
                program["View"].binding = 0
            program.extra = {}  # for `set_uniforms`
            set_uniforms(program, **UNITS)
            self._programs[key] = program
        return self._programs[key]

    def texture(self, image: Image.Image, style: str | Sampler = "smooth", premultiplied: bool = True) -> Any:
        """The picture on the GPU, for as long as it lives.

        "smooth" has mipmaps and repeats, "clamped" has them and does not, "sharp" has none and repeats only
        sideways, and "pixels" and "clamped pixels" are not filtered at all.
        """
        if drawn := self._textures.get((id(image),)):
            return drawn[0]
        sampler = _STYLES[style] if isinstance(style, str) else style
        if (key := (id(image), *sampler[:3], premultiplied)) not in self._textures:
            if (array := array_of(image)) is not None:
                self._follow(image, array)
                sampler = sampler._replace(mipmaps=False)
            pixels = image if image.mode == "RGBA" else image.convert("RGBA")
            if premultiplied and image.mode != "RGB":
                pixels = pixels.convert("RGBa")
            texture = self._upload(pixels)
            near = far = moderngl.NEAREST if sampler.pixelated else moderngl.LINEAR
            if sampler.mipmaps and not sampler.pixelated:
                if self.is_software:
                    add_mipmaps(texture, pixels)
                    far = moderngl.LINEAR_MIPMAP_NEAREST
                else:
                    texture.build_mipmaps()
                    texture.anisotropy = 8.0
                    far = moderngl.LINEAR_MIPMAP_LINEAR
            texture.filter = far, near
            texture.repeat_x, texture.repeat_y = (wrap == "repeat" for wrap in sampler.wrap)
            self._keep(key, image, texture)
        return self._textures[key][0]

    def _upload(self, pixels: Image.Image) -> Any:
        """In strips, since getting fresh memory for a whole sky's bytes takes longer than copying them."""
        texture, (width, height) = self.ctx.texture(pixels.size, 4), pixels.size
        rows = max(_STRIP // width, 1)
        for top in range(0, height, rows):
            strip = pixels.crop((0, top, width, min(top + rows, height)))
            texture.write(strip.tobytes(), (0, top, *strip.size))
        return texture

    def begin_frame(self) -> None:
        """Free what is no longer used, and upload what has changed in the arrays that pictures follow."""
        self.ctx.gc()
        self.draw_calls = 0
        self.frame += 1
        if self._shown:
            living = {key[0]: image for key, (_, held) in self._textures.copy().items() if (image := held())}
            self._shown = {number: shown for number, shown in self._shown.items() if number in living}
            for number in self._shown:
                if (array := array_of(living[number])) is not None:
                    self._follow(living[number], array)

    def _follow(self, image: Image.Image, array: Array) -> None:
        if (shown := self._shown.get(id(image))) is None or shown.shape != array.shape:
            self._shown[id(image)] = array.copy()
            image.paste(Image.fromarray(as_rgba(array)))
        elif rows := changed_rows(array, shown):
            columns = changed_rows(array[rows].swapaxes(0, 1), shown[rows].swapaxes(0, 1))
            assert columns
            shown[rows, columns] = array[rows, columns]
            image.paste(patch := Image.fromarray(as_rgba(array[rows, columns])), (columns.start, rows.start))
            for key, (texture, _) in self._textures.copy().items():
                if key[0] == id(image) and len(key) > 1:
                    data = (patch.convert("RGBa") if key[-1] else patch).tobytes()
                    texture.write(data, (columns.start, rows.start, *patch.size))
                    self.uploaded += len(data)

    def drawn_texture(self, image: Image.Image) -> Any:
        """A texture to draw into, which stands for the picture from now on."""
        if (id(image),) not in self._textures:
            texture = self.ctx.texture(image.size, 4)
            texture.repeat_x = texture.repeat_y = False
            self._keep((id(image),), image, texture)
        return self._textures[id(image),][0]

    def _keep(self, key: tuple[Any, ...], image: Image.Image, texture: Any) -> None:
        self._textures[key] = texture, weakref.ref(image, lambda _: self._textures.pop(key, None))

    def cover(self, program: Any) -> None:
        """Draw one quad, whose `in vec2 corner` runs from -0.5 to 0.5."""
        if program not in self._covers:
            self._covers[program] = self.vertex_array(program, (self.corners, "corner:2"))
        self.draw(self._covers[program], moderngl.TRIANGLE_STRIP)

    def vertex_array(self, program: Any, *buffers: tuple[Any, str], indices: Any = None) -> Any:
        """Bind buffers laid out like "position:3 uv:2" ("/i" at the end for instances), skipping what is unused."""
        content = []
        for buffer, layout in buffers:
            fields = [field.split(":") for field in layout.removesuffix("/i").split()]
            if used := [name for name, _ in fields if program.get(name, None) is not None]:
                formats = " ".join(f"{size}f" if name in used else f"{size}x4" for name, size in fields)
                content.append((buffer, formats + ("/i" if layout.endswith("/i") else ""), *used))
        return self.ctx.vertex_array(program, content, indices, 4)

    def draw(self, array: Any, mode: int = moderngl.TRIANGLES, **counts: int) -> None:
        """Draw a vertex array, and count the call for the profiler."""
        self.draw_calls += 1
        started = time.perf_counter()
        array.render(mode, **counts)
        self.driver_seconds += time.perf_counter() - started
        if self.start_painting and abs(self.driver_seconds - self._started_at) > _WORTH_STARTING:
            self._started_at = self.driver_seconds
            self.start_painting()

    def state(self, *, depth: bool = True, write: bool = True, blend: bool = False, cull: bool = False) -> None:
        """Set depth testing, depth writing, premultiplied blending and the culling of back faces."""
        self.ctx.enable_only(moderngl.DEPTH_TEST * depth | moderngl.BLEND * blend | moderngl.CULL_FACE * cull)
        if blend:
            self.ctx.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        self.ctx.fbo.depth_mask = write


def set_uniforms(program: Any, **values: Any) -> None:
    """Set those that the compiler kept, unless they hold that value already."""
    held = program.extra
    for name, value in values.items():
        data = value.astype("f4").tobytes() if isinstance(value, np.ndarray) else value
        if held.get(name) != data:
            held[name] = data
            if (uniform := program.get(name, None)) is not None:
                if isinstance(data, bytes):
                    uniform.write(data[: uniform.array_length * uniform.element_size])  # its unused end is cut off
                else:
                    uniform.value = data


def changed_rows(array: Array, shown: Array) -> slice | None:
    """From the first that differs to the last."""
    rows = np.flatnonzero((array != shown).reshape(len(array), -1).any(axis=1))
    return slice(int(rows[0]), int(rows[-1]) + 1) if len(rows) else None


def refill(buffer: Any, data: Array) -> None:
    """Replace a buffer's contents without waiting for the draws that still use the old ones."""
    buffer.orphan(data.nbytes)
    buffer.write(data)


class NumberTexture:
    """Floats for a shader to read, four to a texel, with `texel` in common.glsl."""

    WIDTH = 2048

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.written = np.zeros(0, np.float32)  # last
        self._texture: Any = None
        # A driver waits if a texture is written while a draw may still read it, so several take turns.
        self._resting: deque[Any] = deque([None] * (0 if gpu.is_software else 11))

    @classmethod
    def room(cls, floats: int) -> Array:
        """An array of at least this many floats, which fills whole rows."""
        return np.zeros(-(-floats // (4 * cls.WIDTH)) * 4 * cls.WIDTH, np.float32)

    def write(self, numbers: Array) -> None:
        self.written, rows = numbers, len(numbers) // (4 * self.WIDTH)
        self._resting.append(self._texture)
        self._texture = self._resting.popleft()
        if self._texture is None or self._texture.height < rows:
            if rows > self.gpu.ctx.info["GL_MAX_TEXTURE_SIZE"]:
                raise EngineError("more bones are in view than this graphics driver can hold")
            self._texture = self.gpu.ctx.texture((self.WIDTH, rows), 4, dtype="f4")
            self._texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self._texture.write(numbers, (0, 0, self.WIDTH, rows))

    def use(self, name: str) -> None:
        self._texture.use(UNITS[name])
