"""The editor's window: its panels, its view and its keys."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
from imgui_bundle import imgui

from engine.app.devtools.outlines import draw_navigation, draw_outlines
from engine.app.shell.hooks import GameHooks
from engine.collision import pick
from engine.ecs import World
from engine.editor.backend import Backend, Pane
from engine.editor.browser import Browser
from engine.editor.inspectors import LevelInspector, inspect_playing
from engine.editor.landscape import terrains
from engine.editor.level_editing import corners
from engine.editor.lists import Lists
from engine.editor.timeline_panel import draw_timeline
from engine.editor.toolbar import Toolbar
from engine.editor.viewport import BRUSH, TOOLS, Eye, LevelView, draw_path, gizmo, mark, pointer, work_light
from engine.editor.workspace import Workspace
from engine.kernel import Array
from engine.navigation import NavMesh
from engine.platform import events
from engine.platform.display import Display
from engine.render.state import RenderState
from engine.render.view import View
from engine.runner import Replay
from engine.scene import Effect, Model, Transform
from engine.ui import Canvas

BAR, LEFT, RIGHT, BOTTOM, STATUS = 36, 230, 340, 150, 44  # pixels
_NEAR_THE_MESH = 4.0  # metres, within which each end of a path must be
_FIXED = (imgui.WindowFlags_.no_title_bar | imgui.WindowFlags_.no_resize | imgui.WindowFlags_.no_move).value


@contextmanager
def _panel(name: str, left: float, top: float, width: float, height: float) -> Iterator[None]:
    imgui.set_next_window_pos(imgui.ImVec2(left, top))
    imgui.set_next_window_size(imgui.ImVec2(max(width, 1), max(height, 1)))
    imgui.set_next_window_bg_alpha(1.0)
    imgui.begin(name, None, _FIXED | (imgui.WindowFlags_.no_scrollbar.value if name in ("view", "bar") else 0))
    try:
        yield
    finally:
        imgui.end()


class Editor(Workspace):
    """`host` is the window, or a hidden picture."""

    def __init__(self, game: GameHooks, host: Display, module: str = "game", replay: Replay | None = None) -> None:
        super().__init__(game, module, replay)
        self.host = host
        self.is_open = True
        self.app.display = self._pane = Pane(host.gpu, host.quality)
        self.app.sound.mute = host.window is None
        self._games_hud, self.app.hud = self.app.hud, self._draw_hud
        self.backend = Backend(host.gpu)
        self.eye = Eye()
        self.browser = Browser(self.folders, self.within, self.backend, self.later, self._listen, self._strew)
        self.view = LevelView(self.browser, self.later)
        self.toolbar = Toolbar(self, self.view)
        self._lists = Lists(self.later)
        self._inspector = LevelInspector(self.components, self.later)
        self._state: RenderState | None = None
        self._corner: Array = np.zeros(2)  # of the view

    def open(self, name: str) -> None:
        super().open(name)
        self.browser.look_again()

    def _listen(self, sound: str) -> None:
        self.app.sound.play(Effect(sound=sound))

    def _strew(self) -> None:
        self.view.tool, self.view.brush_tool.brush.kind = BRUSH, "Strew"

    def take(self, event: events.WindowEvent) -> None:
        self.backend.take(event)
        match event:
            case events.InputChanged("escape" | "f5" as name, value):
                if value and (self.is_live or name == "f5"):
                    self.later(self.play)
            case events.InputChanged(name, value) if self.playing and not re.fullmatch(r"f\d+", name):
                is_outside = name.startswith("mouse") and not self._has_pointer()
                if not value or (self.is_live and not is_outside and not self.backend.io.want_text_input):
                    self.later(partial(self.app.feed, name, value))
            case events.PointerPlaced(across, down) if self.is_live:
                shares = (np.multiply((across, down), self.host.size) - self._corner) / self._pane.size
                self.later(partial(self.app.point, *np.clip(shares, 0, 1).tolist()))
            case events.MouseMoved(right, up) if self.is_live:
                self.app.move_mouse(right, up)
            case events.FocusLost():
                self.app.lose_focus()
            case events.CloseRequested():
                self.is_open = False

    def _has_pointer(self) -> bool:
        return bool(((at := pointer(self._corner)) >= 0).all() and (at < self._pane.size).all())

    def frame(self, seconds: float) -> None:
        width, height = self.host.size
        bottom = BOTTOM if self.playing else STATUS
        middle = max(width - LEFT - RIGHT, 16), max(height - BAR - bottom, 16)
        self._pane.resize(middle)
        with self.app.runner.assets:
            view = self.eye.view(middle, self.playing.world.time if self.playing else 0.0)
            self.attempt(partial(self._draw_world, view, seconds))
            self.backend.begin((width, height), seconds)
            gizmo.begin_frame()
            with _panel("bar", 0, 0, width, BAR):
                self.toolbar.draw()
            self._draw_sides(width, height)
            with _panel("bottom", LEFT, height - bottom, middle[0], bottom):
                self._draw_bottom()
            imgui.push_style_var(imgui.StyleVar_.window_padding.value, imgui.ImVec2(0, 0))
            with _panel("view", LEFT, BAR, *middle):
                self._draw_view(view)
            imgui.pop_style_var()
            self._take_keys()
            if imgui.is_mouse_clicked(0) and not self.playing:
                self.message = ""
            is_at_rest = not imgui.is_any_item_active() and not imgui.is_mouse_down(0)
            self.backend.finish(self.host.target())
            self.do_what_was_put_off()
            if is_at_rest:
                self.attempt(self._at_rest)

    def _at_rest(self) -> None:
        if self.level:
            self.level.document.end_gesture()
            self.level.look_outside()
            self.browser.thumbnails.draw_next(self.level)
        if self.app.watcher:
            self.app.watcher.poll(self.app.runner.world, self._pane)
        if not self.playing and (notices := self.app.screens.take_notices()):
            self.message = " ".join(notices)
        if self.playing and self.playing.is_paused:
            self.playing.study()

    def _draw_world(self, view: View, seconds: float) -> None:
        app, playing = self.app, self.playing
        if self.is_live:
            app.frame(seconds)
            return
        app.sound.update(seconds, "", [], None)
        if self.level:
            self.level.shown.world.get(self.level.shown.grid, Model).visible = not terrains(self.level)
        if playing and not self.toolbar.uses_own_eye:
            app.render()
        elif (world := self.world) is not None:
            if self._state is None or self._state.world is not world:
                self._state = RenderState(world, app.effects)
            app.canvas.begin(self._pane.size, [view])
            self._annotate(world)
            with ExitStack() as lighting:
                if self.level and not playing:
                    lighting.enter_context(self.level.shown.hidden_lamps_off())
                if self.view.has_work_light and not playing:
                    lighting.enter_context(work_light(world))
                self._pane.draw(self._state, [view], app.canvas.finish())

    def _draw_hud(self, canvas: Canvas, world: World) -> None:
        self._annotate(world)
        self._games_hud(canvas, world)

    def _annotate(self, world: World) -> None:
        navmesh = None if self.playing else world.find_resource(NavMesh)
        if self.toolbar.shows_colliders:
            draw_outlines(self.app.canvas, world)
        elif navmesh:
            draw_navigation(self.app.canvas, world)
        if navmesh and len(ends := self.selected()) == 2:
            start, goal = (navmesh.nearest(world.get(end, Transform).position, _NEAR_THE_MESH) for end in ends)
            way = None if start is None or goal is None else navmesh.find_path(start, goal)
            if way is None:
                self.message = "There is no way on foot between those two."
            else:
                draw_path(self.app.canvas, way + (0, 0.1, 0), "#fff060")
        if not self.playing and self.view.tool == BRUSH and (rim := self.view.brush_tool.rim) is not None:
            draw_path(self.app.canvas, rim, "#fff060")
        mark(self.app.canvas, world, self.selected())
        if self.playing and self.playing.is_paused:
            draw_path(self.app.canvas, self.playing.old_path, "#ff5f7a")
            draw_path(self.app.canvas, self.playing.path, "#fff060")

    def _draw_sides(self, width: int, height: int) -> None:
        tall = height - BAR if self.playing else (height - BAR) * 0.45
        with _panel("entities", 0, BAR, LEFT, tall):
            if self.playing:
                self._lists.draw_playing(self.playing)
            elif self.level:
                self._lists.draw_tree(self.level)
        if not self.playing:
            with _panel("things", 0, BAR + tall, LEFT, height - BAR - tall + 1):
                if self.level:
                    self.browser.draw(self.level)
        with _panel("inspector", width - RIGHT, BAR, RIGHT, height - BAR):
            if self.playing:
                inspect_playing(self.playing, self.later)
            elif self.level:
                if self.view.tool == BRUSH:
                    self.view.brush_tool.draw_settings()
                self._inspector.draw(self.level)

    def _draw_bottom(self) -> None:
        if self.playing:
            draw_timeline(self.playing, self.later, self.message)
        elif self.level and self.level.document.outside is not None:
            imgui.text("The file has changed outside.")
            imgui.same_line()
            self.toolbar.button("Put my changes on top", partial(self.level.document.settle, keep_mine=True))
            self.toolbar.button("Drop mine", partial(self.level.document.settle, keep_mine=False))
        elif self.message:
            imgui.text_wrapped(self.message)
        else:
            imgui.text_disabled(
                "Right button with W A S D Q E: fly.  Alt: orbit.  Middle: slide.  F: go to the selection."
            )

    def _draw_view(self, view: View) -> None:
        self._corner = np.array(tuple(imgui.get_cursor_screen_pos()))
        size = imgui.ImVec2(*self._pane.size)
        imgui.image(self.backend.lend(self._pane.texture), size, imgui.ImVec2(0, 1), imgui.ImVec2(1, 0))
        is_hovered, playing = imgui.is_window_hovered(), self.playing
        if is_hovered and (not playing or (playing.is_paused and self.toolbar.uses_own_eye)):
            self.eye.steer()
        if not playing and self.level:
            self.view.work(self.level, view, self._corner, is_hovered=is_hovered)
        elif playing and playing.is_paused and is_hovered and imgui.is_mouse_clicked(0):
            views = self.app.canvas.views
            if views and (hit := pick(playing.world, *views[0].ray(pointer(self._corner)))):
                playing.select(hit.entity)

    def _take_keys(self) -> None:
        io, level, key = self.backend.io, self.level, imgui.Key
        if io.want_text_input or imgui.is_mouse_down(1) or self.is_live:
            return
        jobs: dict[imgui.Key, Callable[[], object]] = {key.f: self._go_to_selection}
        if playing := self.playing:
            jobs |= {
                key.right_arrow: playing.step_once,
                key.left_arrow: partial(playing.seek, playing.timeline.tick - 1),
            }
        elif level and io.key_ctrl:
            jobs = {
                key.s: level.document.save,
                key.z: level.document.redo if io.key_shift else level.document.undo,
                key.y: level.document.redo,
                key.d: level.duplicate,
                key.c: lambda: self._copy(level.copied()),
                key.v: lambda: level.paste(self.host.window.clipboard if self.host.window else self.app.clipboard),
            }
        elif level:
            jobs |= {
                key.delete: level.delete,
                key.g: level.drop_to_ground,
                key.b: partial(setattr, self.view, "tool", BRUSH),
            }
            jobs |= {letter: partial(setattr, self.view, "tool", tool) for tool, (_, letter, _) in TOOLS.items()}
        for letter, job in jobs.items():
            if imgui.is_key_pressed(letter):
                self.later(job)

    def _copy(self, text: str) -> None:
        (self.host.window or self.app).clipboard = text

    def _go_to_selection(self) -> None:
        world = self.world
        if world is not None and (placed := [one for one in self.selected() if world.has(one, Transform)]):
            points = [corners(world, one).reshape(-1, 3) for one in placed]
            self.eye.frame(np.vstack([*points, *(world.get(one, Transform).position for one in placed)]))

    def close(self) -> None:
        if self.level:
            self.level.close()
        self.app.sound.close()
        self.backend.close()
