"""The brush under the pointer, and its settings."""

from functools import partial

from imgui_bundle import imgui

from engine.editor.brushes import PAINTING, SCULPTING, GroundBrush
from engine.editor.inspectors import Later
from engine.editor.landscape import Surface
from engine.editor.level_editing import LevelEditing
from engine.errors import EngineError
from engine.kernel import Array
from engine.render.view import View

_HINTS = {
    "Raise": "Hold the left button to raise the ground, and Shift with it to lower.",
    "Smooth": "Hold the left button to even the ground out.",
    "Flatten": "Hold the left button to bring the ground to the height at which you began.",
    "Paint": "Hold the left button to lay the layer. Their colours are in the .terrain file.",
    "Strew": "Hold the left button to add copies, and Shift to take them away. They show within `far` of the camera.",
}


class BrushTool:
    def __init__(self, later: Later) -> None:
        self.brush = GroundBrush()
        self.hint = ""
        self.rim: Array | None = None  # where it is, in the world
        self._later = later
        self._level: float | None = None  # the height at which the stroke began

    def draw_settings(self) -> None:
        brush = self.brush
        for row in (SCULPTING, PAINTING):
            for kind in row:
                if imgui.radio_button(kind, brush.kind == kind):
                    brush.kind = kind
                imgui.same_line()
            imgui.new_line()
        imgui.push_item_width(-70)
        _, brush.radius = imgui.slider_float(
            "Radius", brush.radius, 0.5, 60, "%.1f m", imgui.SliderFlags_.logarithmic.value
        )
        _, brush.strength = imgui.slider_float("Strength", brush.strength, 0.05, 1, "%.2f")
        brush.radius = max(brush.radius, 0.1)
        if brush.kind == "Paint":
            _, brush.layer = imgui.combo("Layer", brush.layer, ["First", "Second", "Third", "Fourth"])
        imgui.pop_item_width()
        imgui.text_wrapped(self.hint)
        imgui.separator()

    def work(self, level: LevelEditing, view: View, pixel: Array, *, is_hovered: bool) -> None:
        io, self.rim = imgui.get_io(), None
        try:
            surface = Surface(level, self.brush)
        except EngineError as error:
            self.hint = str(error)
            return
        self.hint = _HINTS[self.brush.kind]
        if not imgui.is_mouse_down(0):
            self._level = None
        if not is_hovered or io.key_alt or (at := surface.place_under(*view.ray(pixel))) is None:
            return
        self.rim = surface.rim(at)
        if imgui.is_mouse_clicked(0):
            self._level = float(at[1])
        if self._level is not None:
            seconds = min(io.delta_time, 0.1)
            self._later(partial(surface.dab, at, seconds, level=self._level, is_reversed=io.key_shift))
