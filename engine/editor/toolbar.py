"""The bar along the top."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from engine.editor.fields import ON_ENTER
from engine.editor.viewport import BRUSH, TOOLS, LevelView
from engine.editor.workspace import Workspace


class Toolbar:
    def __init__(self, workspace: Workspace, view: LevelView) -> None:
        self.shows_colliders = False
        self.uses_own_eye = False
        self._workspace = workspace
        self._view = view
        self._new_name = ""
        self._listed_levels: list[str] = []  # as they were when their list was opened

    def button(self, label: str, job: Callable[[], object]) -> None:
        if imgui.button(label):
            self._workspace.later(job)
        imgui.same_line()

    def draw(self) -> None:
        playing, level = self._workspace.playing, self._workspace.level
        self.button("Pause (F5)###play" if self._workspace.is_live else "Play (F5)###play", self._workspace.play)
        if playing:
            self.button("Step", playing.step_once)
            self.button("Stop", self._workspace.stop)
            self.button("Make a test", self._workspace.write_test)
            _, self.uses_own_eye = imgui.checkbox("Own camera when paused", self.uses_own_eye)
        else:
            self._draw_level_choice()
            if level:
                self.button("Save *###save" if level.document.is_unsaved else "Save###save", level.document.save)
                self.button("Undo", level.document.undo)
                self.button("Redo", level.document.redo)
                self.button("Drop to ground", level.drop_to_ground)
            for tool in (*TOOLS, BRUSH):
                if imgui.radio_button(tool, self._view.tool == tool):
                    self._view.tool = tool
                imgui.same_line()
            _, self._view.snaps = imgui.checkbox("Snap", self._view.snaps)
            imgui.same_line()
            _, self._view.is_local = imgui.checkbox("Own axes", self._view.is_local)
            imgui.same_line()
            _, self._view.has_work_light = imgui.checkbox("Work light", self._view.has_work_light)
        imgui.same_line()
        _, self.shows_colliders = imgui.checkbox("Colliders", self.shows_colliders)

    def _draw_level_choice(self) -> None:
        imgui.set_next_item_width(220)
        if imgui.begin_combo("##level", self._workspace.level.name if self._workspace.level else "Choose a level"):
            if imgui.is_window_appearing():
                self._listed_levels = self._workspace.levels()
            for name in self._listed_levels:
                if imgui.selectable(name, False)[0]:
                    self._workspace.later(partial(self._workspace.open, name))
            is_entered, self._new_name = imgui.input_text_with_hint(
                "##new", "A new one's name", self._new_name, ON_ENTER
            )
            if is_entered:
                self._workspace.later(partial(self._workspace.new_level, self._new_name))
                imgui.close_current_popup()
            imgui.end_combo()
        imgui.same_line()
