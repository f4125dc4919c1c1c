"""Dear ImGui's two ends: the window's events go in, and its lists of triangles are drawn."""

import ctypes
from typing import Any

import moderngl
from imgui_bundle import imgui

from engine.content.fonts import face_file
from engine.platform import events
from engine.platform.display import Display
from engine.render.gpu import Gpu

_VERTEX = """#version 330
uniform vec2 size;
in vec2 position; in vec2 uv; in vec4 color;
out vec2 at; out vec4 tint;
void main() { at = uv; tint = color; gl_Position = vec4((position / size * 2.0 - 1.0) * vec2(1, -1), 0, 1); }
"""
_FRAGMENT = """#version 330
uniform sampler2D picture;
in vec2 at; in vec4 tint;
out vec4 result;
void main() { result = tint * texture(picture, at); result.rgb *= result.a; }
"""
_BUTTONS = {"mouse:left": 0, "mouse:right": 1, "mouse:middle": 2}
_WHEEL = {"mouse:wheel+": 1.0, "mouse:wheel-": -1.0}
_RENAMED = {
    **{way: f"{way}_arrow" for way in ("left", "right", "up", "down")},
    **{side + key: f"mod_{key}" for side in "lr" for key in ("ctrl", "shift", "alt")},
}


class Pane(Display):
    """A display that draws into a texture of another's context, of any size."""

    def __init__(self, gpu: Gpu, quality: str | None, size: tuple[int, int] = (64, 64)) -> None:
        super().__init__(size, quality, window=None, gpu=gpu)

    def resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size, self._picture = size, None

    @property
    def texture(self) -> Any:
        return self.target().color_attachments[0]

    def target(self) -> moderngl.Framebuffer:
        ctx = self.gpu.ctx
        if self._picture is None:
            self._picture = ctx.framebuffer(ctx.texture(self._size, 3), ctx.depth_renderbuffer(self._size))
        return self._picture


class Backend:
    def __init__(self, gpu: Gpu) -> None:
        self._context = imgui.create_context()
        self.io = imgui.get_io()
        self.io.set_ini_filename("")
        self.io.backend_flags |= imgui.BackendFlags_.renderer_has_textures.value
        self.io.config_mac_osx_behaviors = False
        self.io.fonts.add_font_from_file_ttf(str(face_file("regular")), 17)
        self.gpu = gpu
        self._program = gpu.ctx.program(_VERTEX, _FRAGMENT)
        self._vertices, self._indices = gpu.ctx.buffer(reserve=64), gpu.ctx.buffer(reserve=64)
        layout = [(self._vertices, "2f 2f 4f1", "position", "uv", "color")]
        self._array = gpu.ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._textures: dict[int, Any] = {}
        self._lent: dict[int, Any] = {}  # for this frame

    def take(self, event: events.WindowEvent) -> None:
        io = self.io
        match event:
            case events.PointerPlaced(across, down):
                io.add_mouse_pos_event(across * io.display_size.x, down * io.display_size.y)
            case events.InputChanged(name, value) if name in _BUTTONS:
                io.add_mouse_button_event(_BUTTONS[name], value > 0)
            case events.InputChanged(name, value) if name in _WHEEL:
                io.add_mouse_wheel_event(0, _WHEEL[name] * value)
            case events.InputChanged(name, value) if key := imgui.Key.__members__.get(_RENAMED.get(name, name)):
                io.add_key_event(key, value > 0)
            case events.TextTyped(text):
                io.add_input_characters_utf8(text)
            case events.FocusLost():
                io.clear_input_keys()
                io.clear_input_mouse()

    def begin(self, size: tuple[int, int], seconds: float) -> None:
        imgui.set_current_context(self._context)
        self.io.display_size, self.io.delta_time = imgui.ImVec2(*size), max(seconds, 1e-4)
        self._lent.clear()
        imgui.new_frame()

    def lend(self, texture: Any) -> imgui.ImTextureRef:
        self._lent[texture.glo] = texture
        return imgui.ImTextureRef(texture.glo)

    def _update_textures(self) -> None:
        for picture in imgui.get_platform_io().textures:
            if picture.status in (imgui.ImTextureStatus.want_create, imgui.ImTextureStatus.want_updates):
                self._textures.pop(picture.tex_id, None)
                texture = self.gpu.ctx.texture((picture.width, picture.height), 4, picture.get_pixels_array())
                self._textures[texture.glo] = texture
                picture.set_tex_id(texture.glo)
                picture.set_status(imgui.ImTextureStatus.ok)
            elif picture.status == imgui.ImTextureStatus.want_destroy:
                self._textures.pop(picture.tex_id, None)
                picture.set_tex_id(0)
                picture.set_status(imgui.ImTextureStatus.destroyed)

    def finish(self, target: moderngl.Framebuffer) -> None:
        imgui.render()
        self._update_textures()
        width, height = int(self.io.display_size.x), int(self.io.display_size.y)
        target.use()
        self.gpu.state(depth=False, blend=True)
        self._program["size"] = width, height
        textures = self._textures | self._lent
        for drawn in imgui.get_draw_data().cmd_lists:
            for buffer, data, size in (
                (self._vertices, drawn.vtx_buffer, imgui.VERTEX_SIZE),
                (self._indices, drawn.idx_buffer, imgui.INDEX_SIZE),
            ):
                buffer.orphan(max(data.size() * size, 64))
                buffer.write(ctypes.string_at(data.data_address(), data.size() * size))
            for command in drawn.cmd_buffer:
                left, top, right, bottom = (int(side) for side in command.clip_rect)
                if right > left and bottom > top:
                    target.scissor = left, height - bottom, right - left, bottom - top
                    textures[command.get_tex_id()].use(0)
                    self._array.render(moderngl.TRIANGLES, vertices=command.elem_count, first=command.idx_offset)
        target.scissor = 0, 0, width, height

    def close(self) -> None:
        imgui.destroy_context(self._context)
