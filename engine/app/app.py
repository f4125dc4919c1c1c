"""The loop: fixed ticks, and frames that fall between them."""

import contextlib
import gc
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import esper
from PIL.Image import Image

from engine.app.comfort import Comfort
from engine.app.drawing import draw_frame, draw_menus_alone
from engine.app.first_start import CompileProgress, FirstStart, waiting_screen
from engine.app.inspector import Inspector
from engine.app.profile import Profile
from engine.app.routing import InputRouter
from engine.app.timings import Timings
from engine.app.watch import Watcher
from engine.audio.mixer import Mixer, Volumes, open_mixer
from engine.collision import pick
from engine.collision.sweeps import RayHit
from engine.content import Assets
from engine.content.files import StrPath
from engine.ecs import Checkpoint, Plugin, System, World
from engine.ecs.entities import MAX_ENTITIES
from engine.ecs.state import TICK
from engine.errors import EngineError
from engine.input import Actions, Binding, action_of_player, advance
from engine.input.controls import Controls
from engine.kernel import Array, on_compile
from engine.math3d.ufuncs import ufuncs
from engine.render.quality import quality_named
from engine.render.state import RenderState, views_of
from engine.runner.logic import default_plugins
from engine.runner.storage import pictures_folder, save_picture
from engine.scene import Effect
from engine.ui import Canvas, Interface, Screen, Screens

if TYPE_CHECKING:
    from engine.app.display import Display

MAX_SIDE = 8192  # pixels
_MAX_TICKS = 5  # in one frame; a slower machine sees the game slow down, not stall


class App:
    """A world, and the means to run and show it. No window or GL context is made until one is needed.

    The world starts with the plugins that serve `Body`, `Parent` and `Lifetime`. `quality` is "low", "medium" or
    "high"; left out, it suits the machine. `asset_folders` are where this app alone looks for files.
    """

    def __init__(
        self,
        title: str = "Centari",
        size: tuple[int, int] = (1280, 720),
        *,
        headless: bool = False,
        seed: int = 0,
        quality: str | None = None,
        max_entities: int = MAX_ENTITIES,
        fullscreen: bool = False,
        mute: bool = False,
        watch: bool = False,
        asset_folders: Iterable[StrPath] = (),
    ) -> None:
        if not all(1 <= side <= MAX_SIDE for side in size):
            raise EngineError(f"each side of the window must be from 1 to {MAX_SIDE} pixels, not {size[0]}x{size[1]}")
        if quality:
            quality_named(quality)
        self.title, self.size, self.headless, self.fullscreen = title, size, headless, fullscreen
        self.capture_mouse = False  # hide the pointer and hold it in the window, for mouse look
        self.effects: dict[str, Effect] = {}  # by the names that `Cue` and `Emitter` use
        self.hud: Callable[[Canvas, World], object] = lambda canvas, world: None
        self.controls = Controls()
        self.screens = Screens(self.controls, self._click)
        self.canvas = self.screens.canvas
        self.canvas.begin(size)
        self.ui = Interface(self.canvas)  # its `panels` show during play
        self._router = InputRouter(self, self._press)
        self.ticks = 0  # run so far, those under menus too
        self.world = World(seed, max_entities)
        with Assets(asset_folders) as self.assets:
            self.world.assets = self.assets
            self.world.add_plugins(defaults=default_plugins())
        self.world.set_resource(Actions())

        self.volumes, self.system_times, self.frame_times = Volumes(), Timings(), Timings()
        self.comfort = Comfort()
        self.profile: Profile | None = None
        self.inspector, self.watcher = Inspector(self), Watcher(self) if watch else None
        self._quality, self._mute = quality, mute
        self.music = ""  # a sound file that loops while no screen has its own
        self._render_states: dict[bool, RenderState] = {}  # by whether it is the app's own world, not a backdrop
        self.observe_from = 0  # ticks before this one start no effects, which saves time when nobody looks
        self._lag, self._drawn, self._done = 0.0, False, False
        self._last_tick: int | None = None
        self._progress = CompileProgress(self)
        self.first_start: FirstStart | None = None  # while it lasts, menus are shown with no world behind them

    def add(self, *plugins: Plugin | esper.Processor) -> None:
        """Add plugins, with those that they need, and single systems. Each system runs where it says it belongs."""
        with self.assets:
            self.world.add_plugins(*plugins)

    def bind(self, **actions: list[str]) -> None:
        """Name the inputs for actions, as in `bind(jump=["space", "pad:a"])`."""
        try:
            self.controls.bindings |= {action: Binding(inputs) for action, inputs in actions.items()}
        except ValueError as error:
            raise EngineError(str(error)) from None

    def bind_player(self, number: int, /, **actions: list[str]) -> None:
        """As `bind`, for one of the players from 1 to 8."""
        self.bind(**{action_of_player(number, action): inputs for action, inputs in actions.items()})

    def step(self, ticks: int = 1, actions: Mapping[str, float] | None = None) -> None:
        """Run ticks, with these actions or else the player's. Under a screen, only its backdrop runs."""
        with self.assets:
            for _ in range(ticks):
                self._tick(actions)

    def render(self, alpha: float = 1.0) -> None:
        """Draw one frame, a share `alpha` of the way through the last tick."""
        self._draw(alpha)
        if self.display.window:
            started = time.perf_counter()
            self.display.window.flip()
            self._took("showing", started)

    def frame(self, seconds: float) -> None:
        """Let this much time pass: run the ticks that fall due, then draw."""
        with self.assets:
            due, self._lag = divmod(self._lag + seconds, TICK)
            for left in reversed(range(min(int(due), _MAX_TICKS))):
                if not left:
                    with self._as_shown():
                        self._render_state().remember()
                if not self._done:
                    self._tick(None)
            running = self.playing or self._backdrop() is not None
            if not self._is_hidden():
                self.render(self._lag / TICK if running else 1.0)
            self._sound(seconds, running)
        self.frame_times.add({"frame": seconds})

    def screenshot(self) -> Image:
        """The last frame, with its HUD."""
        if self.display.window or not self._drawn:
            self._draw(1.0)  # a window's picture is gone once it has been shown
        return self.display.read()

    def run(self, ticks: int | None = None) -> None:
        """Play until the window is closed, `quit` is called, Ctrl-C is pressed or `ticks` have run."""
        self._done, self._last_tick = False, None if ticks is None else self.ticks + ticks
        with contextlib.suppress(KeyboardInterrupt), self.showing_progress(), self.assets:
            self._prepare()
            try:
                if not self.headless and self.display.window:
                    self.display.window.run(self._turn, self._is_going)
                while self._is_going():
                    if self.watcher:
                        self.watcher.poll()
                    self._tick(None)
            finally:
                if mixer := vars(self).get("mixer"):
                    mixer.close()

    def _is_going(self) -> bool:
        return not self._done and self.ticks != self._last_tick

    def _runs_unseen(self) -> bool:
        """Whether ticks go on while the window is minimised."""
        return self._last_tick is not None

    def _turn(self, seconds: float) -> None:
        if self.watcher:
            self.watcher.poll()
        if self.first_start and self.first_start.wait(0):
            self.first_start = None
            self._prepare()
        if self._is_hidden() and not self._runs_unseen():
            self._sound(seconds, running=False)
        else:
            self.frame(seconds)

    def _is_hidden(self) -> bool:
        return self.display.window is not None and self.display.window.hidden

    def showing_progress(self) -> contextlib.AbstractContextManager[None]:
        """Within this block, the player is told of each kernel that has to be compiled."""
        return on_compile(self._progress.add)

    def quit(self) -> None:
        """End `run` after this tick."""
        self._done = True

    def close(self) -> None:
        """Shut any window and free what was kept for drawing, in a program that goes on afterwards."""
        self._render_states.clear()
        self._drawn = False
        if display := vars(self).pop("display", None):
            display.close()

    @property
    def player(self) -> int:
        """The number of the player at this screen, which is 1 outside a network match."""
        return 1

    @property
    def playing(self) -> bool:
        """Whether the world is running: no screen lies over it, and the inspector has not stopped it."""
        return not self.screens.all and not self.inspector.frozen

    @property
    def wants_pointer(self) -> bool:
        """Whether a captured mouse is let go: for a screen, a panel that has the focus, or the stopped inspector."""
        return bool(self.screens.all or self.ui.focus or self.inspector.frozen)

    def feed(self, name: str, value: float) -> None:
        """Take an input, such as "space" or "pad:leftx+", as if from its device."""
        self._router.feed(name, value)

    def point(self, across: float, down: float) -> None:
        """Take the pointer's place, as shares of the window from its top left."""
        self._router.point(across, down)

    def type(self, text: str) -> None:
        """Take typed text, as if from the keyboard."""
        self._router.type(text)

    def pick(self, point: tuple[float, float] | None = None) -> RayHit | None:
        """The model under the pointer, or under a point of the canvas. A system uses `Camera.ray` and `pick`."""
        with self.assets:
            ray = self._ray(point)
            return ray and pick(self._render_state().world, *ray)

    def ground_point(self, height: float = 0.0, point: tuple[float, float] | None = None) -> Array | None:
        """Where the pointer, or a point of the canvas, meets level ground at this height."""
        if not (ray := self._ray(point)) or (height - ray[0][1]) * ray[1][1] <= 0:
            return None
        return ray[0] + ray[1] * (height - ray[0][1]) / ray[1][1]

    def lose_focus(self) -> None:
        """Let go of every key and button, since their releases will go to another window."""
        self._router.release_all()

    def tell(self, message: str) -> None:
        """Show the player a problem, in the window and on the terminal."""
        print(message, file=sys.stderr)
        self.screens.notify(message, 8.0)

    def restore(self, snapshot: bytes | Checkpoint) -> None:
        """Put the world back to a snapshot or a checkpoint, and drop the effects that were under way."""
        self.world.restore(snapshot)
        self._render_states.clear()

    @cached_property
    def display(self) -> "Display":
        """The window or hidden picture, and its renderer."""
        try:
            from engine.app.display import Display

            if self.headless:
                return Display(self.size, self._quality, None)
            from engine.app.window import Window
        except ModuleNotFoundError as error:
            raise EngineError(f"drawing needs the package {error.name}, which is not installed") from None
        waiting_screen(self.title, self.canvas.theme, self.size, 0, "")  # its own kernels cannot be waited for on it
        return Display(self.size, self._quality, Window(self))

    @cached_property
    def mixer(self) -> Mixer | None:
        """What plays the sounds, or None in silence."""
        return None if self.headless or self._mute else open_mixer(self.volumes, self.effects)

    def _ray(self, point: tuple[float, float] | None) -> tuple[Array, Array] | None:
        size = self.display.size if "display" in vars(self) else self.size
        self.canvas.views = views_of(self._render_state(), size, 1.0)
        return self.canvas.ray(point or self.screens.pointer)

    def _prepare(self) -> None:
        """Do now whatever would make play stutter."""
        if self.first_start and self.screens.all:
            return
        while self.first_start and not (self.first_start.wait(0.1) or self._done):
            self._progress.follow(self.first_start)
        self.first_start = None
        with self.assets:
            self._load_and_compile()
        if not self.headless:
            gc.unfreeze()
            gc.collect()
            gc.freeze()  # so that later collections pass over all that is loaded by now

    def _load_and_compile(self) -> None:
        if not self.headless:
            self.display.rehearse(self.world, self.effects)
            Canvas().dots((0, 0))
            self._draw(1.0)  # unseen, for the HUD's letters
        ufuncs()
        for system in self.world.systems:
            if isinstance(system, System):
                system.prepare()

    def _on_trial(self, world: World | None = None) -> contextlib.AbstractContextManager[None]:
        return self.watcher.on_trial(world) if self.watcher else contextlib.nullcontext()

    def _tick(self, actions: Mapping[str, float] | None) -> None:
        with self._on_trial(self.world):
            self._run_tick(actions)

    def _run_tick(self, actions: Mapping[str, float] | None) -> None:
        self.screens.update(TICK)
        for interface in self._router.interfaces:
            interface.update(TICK)
        self.canvas.time += TICK
        if backdrop := self._backdrop():
            backdrop.step_backdrop()
        if self.playing:
            self._play(actions)
            self.inspector.after_tick()
        else:
            self.controls.discard()
        if self.ticks >= self.observe_from and (backdrop or self.playing):
            started = time.perf_counter()
            self._observe(self._render_state())
            self._took("effects", started)
        self.ticks += 1
        self._done |= self.ticks == self._last_tick

    def _took(self, name: str, started: float, parts: Mapping[str, float] | None = None) -> None:
        self.frame_times.add({name: time.perf_counter() - started})
        if self.profile:
            self.profile.add(name, started, parts)

    def _observe(self, render_state: RenderState) -> None:
        render_state.observe()

    def _as_shown(self) -> contextlib.AbstractContextManager[None]:
        """A block within which the world is as it should be seen."""
        return contextlib.nullcontext()

    def _play(self, actions: Mapping[str, float] | None) -> None:
        started = time.perf_counter()
        self._advance(actions)
        self._took("tick", started, self.world.system_seconds)
        self.system_times.add(self.world.system_seconds)

    def _advance(self, actions: Mapping[str, float] | None) -> None:
        advance(self.world, self.controls.sample() if actions is None else actions, self.controls.bindings)

    def _press(self, name: str) -> None:
        if name == "f11":
            self.fullscreen = not self.fullscreen
        elif name == "f12":
            self._save_screenshot()
        elif self.inspector.press(name):
            pass
        elif self.screens.top:
            self.screens.press(name)
        else:
            self._press_in_play(name)

    def _press_in_play(self, name: str) -> None:
        if name == "escape":
            self.quit()

    def _save_screenshot(self) -> None:
        path = pictures_folder() / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{self.ticks}.png"
        try:
            save_picture(self.screenshot(), path)
            self.screens.notify(f"Saved {path}")
        except EngineError as error:
            self.screens.notify(str(error))

    def _backdrop(self) -> Screen | None:
        screens = [] if self.first_start else self.screens.all[::-1]
        return next((screen for screen in screens if screen.backdrop is not None), None)

    def _render_state(self) -> RenderState:
        screen = self._backdrop()
        world = self.world if screen is None or screen.backdrop is None else screen.backdrop
        own = world is self.world
        if own not in self._render_states or self._render_states[own].world is not world:
            self._render_states[own] = RenderState(world, self.effects)
            self._render_states[own].on_sound = self.mixer.play if self.mixer else None
        state = self._render_states[own]
        state.player, state.shake_share = self.player, self.comfort.shake
        state.field_of_view = self.comfort.field_of_view if own else 1.0
        return state

    def _draw(self, alpha: float) -> None:
        with self.assets, self._on_trial(), self._as_shown():
            if self.first_start:
                draw_menus_alone(self, self.first_start)
            else:
                draw_frame(self, self._render_state(), alpha)
                self._drawn = True

    def _sound(self, seconds: float, running: bool) -> None:
        if self.mixer:
            for view in self.canvas.views[:1]:
                self.mixer.listen_from(view.eye, view.rotation)
            self.mixer.music = next((screen.music for screen in self.screens.all[::-1] if screen.music), self.music)
            self.mixer.update(seconds, self._render_state().world if running else None)

    def _click(self, name: str) -> None:
        if self.mixer and f"ui_{name}" in self.effects:
            self.mixer.play(self.effects[f"ui_{name}"])
