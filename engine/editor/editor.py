"""The editor's frame: its bar, its panels, its keys, and whether it is building or playing."""

import itertools
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from engine.app.devtools.outlines import draw_navigation, draw_outlines
from engine.app.shell.game_app import GameApp
from engine.app.shell.hooks import GameHooks
from engine.collision import pick
from engine.content.files import read_bytes, write_atomically
from engine.ecs import World
from engine.editor.backend import Backend, Pane
from engine.editor.browser import Browser, files_in
from engine.editor.fields import ON_ENTER
from engine.editor.inspectors import LevelInspector, inspect_playing
from engine.editor.landscape import terrains
from engine.editor.level_editing import LevelEditing, corners
from engine.editor.lists import Lists
from engine.editor.playing import Playing, described
from engine.editor.timeline_panel import draw_timeline
from engine.editor.viewport import BRUSH, TOOLS, Eye, LevelView, draw_path, gizmo, mark, pointer, work_light
from engine.errors import EngineError
from engine.kernel import Array
from engine.levels.changing import KnowsComponents
from engine.navigation import NavMesh
from engine.platform import events
from engine.platform.display import Display
from engine.render.state import RenderState
from engine.render.view import View
from engine.runner import Replay
from engine.scene import Effect, Environment, Model, Transform
from engine.ui import Canvas

BAR, LEFT, RIGHT, BOTTOM, STATUS = 36, 230, 340, 150, 44  # pixels
_FIXED = (imgui.WindowFlags_.no_title_bar | imgui.WindowFlags_.no_resize | imgui.WindowFlags_.no_move).value
_IS_LEVEL = re.compile(rb"^\W*entities\b", re.MULTILINE | re.IGNORECASE)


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


class Editor:
    """`host` is the window, or a hidden picture. `module` is what a test imports the game's class from."""

    def __init__(self, game: GameHooks, host: Display, module: str = "game", replay: Replay | None = None) -> None:
        self.host, self.module = host, module
        self.app = GameApp(game, headless=True, watch=True, replay=replay)
        self.app.display = self._pane = Pane(host.gpu, host.quality)
        self.app.sound.mute = host.window is None
        self._games_hud, self.app.hud = self.app.hud, self._draw_hud
        self.backend = Backend(host.gpu)
        self.level: LevelEditing | None = None
        self.playing: Playing | None = None
        self.message = ""
        self.is_open = True
        self.eye = Eye()
        self.shows_colliders = False
        self.uses_own_eye = False
        self._folders = [Path(folder) for folder in game.asset_folders] or [Path()]
        self._within = "" if game.asset_folders else game.name  # the working directory may hold others' files too
        self._jobs: list[Callable[[], object]] = []
        self._new_name = ""
        self._listed_levels: list[str] = []  # as they were when their list was opened
        self._state: RenderState | None = None
        self._corner: Array = np.zeros(2)  # of the view
        self.app.runner.begin()
        plugins = [one for one in self.app.runner.world.plugins if isinstance(one, KnowsComponents)]
        self._components = plugins[0].components if plugins else ()
        self._sky = self.app.runner.world.find_resource(Environment)
        self._lists = Lists(self._jobs.append)
        self.browser = Browser(self._folders, self._within, self.backend, self._jobs.append, self._listen, self._strew)
        self._inspector = LevelInspector(self._components, self._jobs.append)
        self.view = LevelView(self.browser, self._jobs.append)
        if watcher := self.app.watcher:
            watcher.after_code = partial(self._after_code, watcher.after_code)
            watcher.data = [(files, watcher.after_code) for files, _ in watcher.data]

    @property
    def _world(self) -> World | None:
        return self.playing.world if self.playing else self.level.shown.world if self.level else None

    @property
    def is_live(self) -> bool:
        """Whether the game is running, and has the keys."""
        return self.playing is not None and not self.playing.is_paused

    def _listen(self, sound: str) -> None:
        self.app.sound.play(Effect(sound=sound))

    def _strew(self) -> None:
        self.view.tool, self.view.brush_tool.brush.kind = BRUSH, "Strew"

    def levels(self) -> list[str]:
        return [
            name
            for name, file in files_in(self._folders, self._within, [".toml"]).items()
            if _IS_LEVEL.search(read_bytes(file))
        ]

    def open(self, name: str) -> None:
        """Unsaved work on the last level is found again when that is opened."""
        if self.level:
            self.level.close()
        self.level = None  # in case this one cannot be read
        self.level = LevelEditing(name, self.app.runner.assets, self._components, self._sky)
        self.browser.thumbnails.forget()
        self.message = "The work that was not saved is back." if self.level.document.is_unsaved else ""

    def new_level(self, name: str) -> None:
        name = f"{self.app.game.name}/{name.strip().removesuffix('.toml')}.toml"
        if not re.fullmatch(r"[\w -]+", Path(name).stem) or ".." in name or (self._folders[0] / name).exists():
            raise EngineError(f"{name}: a new level needs a name of letters and digits that no file has yet")
        write_atomically(self._folders[0] / name, b"[entities]\n")
        self.open(name)

    def play(self, replay: Replay | None = None) -> None:
        """Start, pause or go on."""
        if self.playing:
            self.playing.is_paused = not self.playing.is_paused
        else:
            self.playing = Playing(self.app, self.level, replay)
        self.app.lose_focus()
        self.message = ""

    def stop(self) -> None:
        self.playing = None

    def _after_code(self, reload: Callable[[], None]) -> None:
        reload()
        self.message = ""
        self.browser.look_again()
        if self.playing:
            self.playing.code_changed()

    def write_test(self) -> None:
        if not self.playing or (self.level and self.level.document.is_unsaved):
            raise EngineError("save the level first, since the test will read its file")
        folder = Path(sys.modules[type(self.app.game).__module__].__file__ or "").parent
        file = next(one for n in itertools.count(1) if not (one := folder / f"test_run_{n}.py").exists())
        write_atomically(file, self.playing.as_a_test(self.module, type(self.app.game).__name__).encode())
        self.message = f"Wrote {file}"

    def take(self, event: events.WindowEvent) -> None:
        self.backend.take(event)
        match event:
            case events.InputChanged("escape" | "f5", value):
                if value and (self.is_live or event[0] == "f5"):
                    self._jobs.append(self.play)
            case events.InputChanged(name, value) if self.playing and not re.fullmatch(r"f\d+", name):
                is_outside = name.startswith("mouse") and not self._has_pointer()
                if not value or (self.is_live and not is_outside and not self.backend.io.want_text_input):
                    self._jobs.append(partial(self.app.feed, name, value))
            case events.PointerPlaced(across, down) if self.is_live:
                shares = (np.multiply((across, down), self.host.size) - self._corner) / self._pane.size
                self._jobs.append(partial(self.app.point, *np.clip(shares, 0, 1).tolist()))
            case events.MouseMoved(right, up) if self.is_live:
                self.app.controls.nudge("mouse:dx", right)
                self.app.controls.nudge("mouse:dy", up)
            case events.FocusLost():
                self.app.lose_focus()
            case events.CloseRequested():
                self.is_open = False

    def _has_pointer(self) -> bool:
        return bool(((at := pointer(self._corner)) >= 0).all() and (at < self._pane.size).all())

    def frame(self, seconds: float) -> None:
        """Changes are put off until the widgets are laid out, so that no error leaves a panel half drawn."""
        width, height = self.host.size
        bottom = BOTTOM if self.playing else STATUS
        middle = max(width - LEFT - RIGHT, 16), max(height - BAR - bottom, 16)
        self._pane.resize(middle)
        with self.app.runner.assets:
            view = self.eye.view(middle, self.playing.world.time if self.playing else 0.0)
            self._try(partial(self._draw_world, view, seconds))
            self.backend.begin((width, height), seconds)
            gizmo.begin_frame()
            with _panel("bar", 0, 0, width, BAR):
                self._draw_bar()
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
            while self._jobs:
                self._try(self._jobs.pop(0))
            if self.playing and self.playing.problem:
                self.message, self.playing.problem = self.playing.problem, ""
            if is_at_rest:
                self._try(self._at_rest)

    def _try(self, job: Callable[[], object]) -> None:
        try:
            job()
        except Exception as error:  # whatever the game's code raises, the editor lives on
            self.message = described(error)
            if self.playing:
                self.playing.is_paused = True

    def _at_rest(self) -> None:
        if self.level:
            self.level.document.end_gesture()
            self.level.look_outside()
            self.browser.thumbnails.draw_next(self.level)
        if self.app.watcher:
            self.app.watcher.poll(self.app.runner.world, self._pane)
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
        if playing and not self.uses_own_eye:
            app.render()
        elif (world := self._world) is not None:
            if self._state is None or self._state.world is not world:
                self._state = RenderState(world, app.effects)
            app.canvas.begin(self._pane.size, [view])
            self._annotate(world)
            with work_light(world) if self.view.has_work_light and not playing else nullcontext():
                self._pane.draw(self._state, [view], app.canvas.finish())

    def _draw_hud(self, canvas: Canvas, world: World) -> None:
        self._annotate(world)
        self._games_hud(canvas, world)

    def _annotate(self, world: World) -> None:
        navmesh = None if self.playing else world.find_resource(NavMesh)
        if self.shows_colliders:
            draw_outlines(self.app.canvas, world)
        elif navmesh:
            draw_navigation(self.app.canvas, world)
        if navmesh and len(ends := self._selected()) == 2:
            way = navmesh.find_path(*(world.get(end, Transform).position for end in ends), or_nearest=True)
            draw_path(self.app.canvas, [] if way is None else way + (0, 0.1, 0), "#fff060")
        if not self.playing and self.view.tool == BRUSH and (rim := self.view.brush_tool.rim) is not None:
            draw_path(self.app.canvas, rim, "#fff060")
        mark(self.app.canvas, world, self._selected())
        if self.playing and self.playing.is_paused:
            draw_path(self.app.canvas, self.playing.old_path, "#ff5f7a")
            draw_path(self.app.canvas, self.playing.path, "#fff060")

    def _selected(self) -> list[int]:
        if self.playing:
            return [self.playing.entity] if self.playing.world.alive(self.playing.entity) else []
        return [self.level.shown.entities[path] for path in self.level.selection[-100:]] if self.level else []

    def _button(self, label: str, job: Callable[[], object]) -> None:
        if imgui.button(label):
            self._jobs.append(job)
        imgui.same_line()

    def _draw_bar(self) -> None:
        playing, level = self.playing, self.level
        self._button("Pause (F5)###play" if self.is_live else "Play (F5)###play", self.play)
        if playing:
            self._button("Step", playing.step_once)
            self._button("Stop", self.stop)
            self._button("Make a test", self.write_test)
            _, self.uses_own_eye = imgui.checkbox("Own camera when paused", self.uses_own_eye)
        else:
            self._draw_level_choice()
            if level:
                self._button("Save *###save" if level.document.is_unsaved else "Save###save", level.document.save)
                self._button("Undo", level.document.undo)
                self._button("Redo", level.document.redo)
                self._button("Drop to ground", level.drop_to_ground)
            for tool in (*TOOLS, BRUSH):
                if imgui.radio_button(tool, self.view.tool == tool):
                    self.view.tool = tool
                imgui.same_line()
            _, self.view.snaps = imgui.checkbox("Snap", self.view.snaps)
            imgui.same_line()
            _, self.view.is_local = imgui.checkbox("Own axes", self.view.is_local)
            imgui.same_line()
            _, self.view.has_work_light = imgui.checkbox("Work light", self.view.has_work_light)
        imgui.same_line()
        _, self.shows_colliders = imgui.checkbox("Colliders", self.shows_colliders)

    def _draw_level_choice(self) -> None:
        imgui.set_next_item_width(220)
        if imgui.begin_combo("##level", self.level.name if self.level else "Choose a level"):
            if imgui.is_window_appearing():
                self._listed_levels = self.levels()
            for name in self._listed_levels:
                if imgui.selectable(name, False)[0]:
                    self._jobs.append(partial(self.open, name))
            is_entered, self._new_name = imgui.input_text_with_hint(
                "##new", "A new one's name", self._new_name, ON_ENTER
            )
            if is_entered:
                self._jobs.append(partial(self.new_level, self._new_name))
                imgui.close_current_popup()
            imgui.end_combo()
        imgui.same_line()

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
                inspect_playing(self.playing, self._jobs.append)
            elif self.level:
                if self.view.tool == BRUSH:
                    self.view.brush_tool.draw_settings()
                self._inspector.draw(self.level)

    def _draw_bottom(self) -> None:
        if self.playing:
            draw_timeline(self.playing, self._jobs.append, self.message)
        elif self.level and self.level.document.outside is not None:
            imgui.text("The file has changed outside.")
            imgui.same_line()
            self._button("Put my changes on top", partial(self.level.document.settle, keep_mine=True))
            self._button("Drop mine", partial(self.level.document.settle, keep_mine=False))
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
        if is_hovered and (not playing or (playing.is_paused and self.uses_own_eye)):
            self.eye.steer()
        if not playing and self.level:
            self.view.work(self.level, view, self._corner, is_hovered=is_hovered)
        elif playing and playing.is_paused and is_hovered and imgui.is_mouse_clicked(0):
            for seen in self.app.canvas.views[:1]:
                if hit := pick(playing.world, *seen.ray(pointer(self._corner))):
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
        self._jobs += [job for letter, job in jobs.items() if imgui.is_key_pressed(letter)]

    def _copy(self, text: str) -> None:
        (self.host.window or self.app).clipboard = text

    def _go_to_selection(self) -> None:
        world = self._world
        if world is not None and (placed := [one for one in self._selected() if world.has(one, Transform)]):
            points = [corners(world, one).reshape(-1, 3) for one in placed]
            self.eye.frame(np.vstack([*points, *(world.get(one, Transform).position for one in placed)]))

    def close(self) -> None:
        if self.level:
            self.level.close()
        self.app.sound.close()
        self.backend.close()
