"""The loop: fixed ticks, and frames that fall between them.

It reads from the top down. `run` takes a `_turn` for each frame. That hands the window's events to `feed` and its
like, and calls `frame`, which runs each `_tick` that is due and then draws.
"""

import contextlib
import gc
import io
import math
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import esper
from PIL.Image import Image

from engine import collision
from engine.app.devtools.inspector import Inspector
from engine.app.devtools.profile import Profiler
from engine.app.loop.comfort import Comfort
from engine.app.loop.flow import Flow
from engine.app.loop.loading import Loader
from engine.app.loop.routing import InputRouter
from engine.app.loop.sound import Sound
from engine.app.loop.stage import Hud, Stage
from engine.audio.mixer import Mixer, Volumes
from engine.content.files import StrPath
from engine.ecs import Checkpoint, Plugin, System, World
from engine.ecs.assets import assets_of_new_app
from engine.ecs.entities import MAX_ENTITIES
from engine.ecs.state import TICK
from engine.errors import EngineError
from engine.input import Binding, action_of_player
from engine.input.controls import Controls
from engine.kernel import Array
from engine.kernel.waiting import while_compiling
from engine.lazy import not_collecting
from engine.platform import events
from engine.render.quality import quality_named
from engine.render.state import views_of
from engine.runner.session import Session, bare_world
from engine.runner.storage import pictures_folder, save_picture
from engine.scene import Effect
from engine.ui import Interface, Screens

if TYPE_CHECKING:
    from engine.app.devtools.watch import Watcher
    from engine.collision.sweeps import RayHit
    from engine.platform.display import Display
    from engine.platform.window import Window

MAX_SIDE = 8192  # pixels
_IDLE = 0.002  # seconds for which a headless app may wait for its session, when that has nothing to do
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
        self.title = title
        self.size = size
        self.headless = headless
        self.fullscreen = fullscreen
        self.quality = quality  # with which its display opens
        self.capture_mouse = False  # hide the pointer and hold it in the window, for mouse look
        self.effects: dict[str, Effect] = {}  # by the names that `Cue` and `Emitter` use
        self.hud: Hud = lambda canvas, world: None
        self.context: Callable[[World], str | None] = lambda world: None  # the group of actions that is in use, or all
        self.music = ""  # a sound file that loops while no screen has its own
        self.hotkeys = {"f11": self._toggle_fullscreen, "f12": self._save_screenshot}  # which work under menus too
        self.ticks = 0  # run so far, those under menus too

        self.controls = Controls()
        self.session = Session(bare_world(seed, max_entities, assets_of_new_app(asset_folders)), self.controls)
        self.flow = Flow()
        self.sound = Sound(self.effects, mute=mute or headless)
        self.screens = Screens(self.controls, self.sound.click)
        self.canvas = self.screens.canvas
        self.canvas.begin(size)
        self.canvas.copy, self.canvas.paste = partial(setattr, self, "clipboard"), lambda: self.clipboard
        self.ui = Interface(self.canvas)  # its `panels` show during play
        self.profiler = Profiler()
        self.inspector = Inspector(self.screens, self.profiler)
        self.watcher = self._new_watcher() if watch else None
        self.stage = Stage(self.screens, self.ui, self.inspector, self.effects, self.sound, self.profiler)

        self._router = InputRouter(self.screens, self.ui, self.inspector)
        self._loader = Loader(self.screens, self.prepare)
        self._display: Display | None = None
        self._clipboard = ""
        self._lag = 0.0  # seconds that have passed since the last tick
        self._alpha = 1.0  # with which it was last drawn, since the last tick
        self._done = False
        self._last_tick: int | None = None

    @property
    def world(self) -> World:
        """The world that is played."""
        return self.session.world

    @world.setter
    def world(self, world: World) -> None:
        self.session.replace_world(world)

    @property
    def player(self) -> int:
        """The number of the player at this screen, which is 1 outside a network match."""
        return self.session.player

    @property
    def playing(self) -> bool:
        """Whether the world is running. A screen or the inspector stops it, unless others play too."""
        stopped = bool(self.screens.all) or self.inspector.holds_the_world
        return self.session.running and (self.session.shared or not stopped)

    @property
    def wants_pointer(self) -> bool:
        """Whether a captured mouse is let go: for a screen, a panel that has the focus, or the stopped inspector."""
        return bool(self.screens.all or self.ui.focus or self.inspector.frozen)

    @property
    def comfort(self) -> Comfort:
        """What the player has changed about how the game is shown."""
        return self.stage.comfort

    @property
    def volumes(self) -> Volumes:
        """How loud the music and the effects are."""
        return self.sound.volumes

    @property
    def mixer(self) -> Mixer | None:
        """What plays the sounds, or None in silence."""
        return self.sound.mixer

    @property
    def display(self) -> "Display":
        """The window or hidden picture, and its renderer. Asking for it opens it."""
        if self._display is None:
            self._display = self._open_display()
        return self._display

    @display.setter
    def display(self, display: "Display") -> None:
        self._display = display

    @property
    def clipboard(self) -> str:
        """The text that was last copied, in any program. A headless app has a clipboard of its own."""
        return self.display.window.clipboard if not self.headless and self.display.window else self._clipboard

    @clipboard.setter
    def clipboard(self, text: str) -> None:
        self._clipboard = text
        if not self.headless and self.display.window:
            self.display.window.clipboard = text

    def add(self, *plugins: Plugin | esper.Processor) -> None:
        """Add plugins, with those that they need, and single systems. Each system runs where it says it belongs."""
        self.world.add_plugins(*plugins)

    def bind(self, **actions: list[str]) -> None:
        """Name the inputs for actions, as in `bind(jump=["space", "pad:a"])`."""
        self.bind_group("", **actions)

    def bind_group(self, group: str, /, **actions: list[str]) -> None:
        """As `bind`, for actions that work only while `context` gives this group, such as "driving"."""
        try:
            self.controls.bindings |= {action: Binding(inputs, group=group) for action, inputs in actions.items()}
        except ValueError as error:
            raise EngineError(str(error)) from None

    def bind_player(self, number: int, /, **actions: list[str]) -> None:
        """As `bind`, for one of the players from 1 to 8."""
        self.bind(**{action_of_player(number, action): inputs for action, inputs in actions.items()})

    # From a turn of the loop to a tick, and to a frame.

    def run(self, ticks: int | None = None) -> None:
        """Play until the window is closed, `quit` is called, Ctrl-C is pressed or `ticks` have run."""
        self._done = False
        self._last_tick = None if ticks is None else self.ticks + ticks
        with contextlib.suppress(KeyboardInterrupt), self.staying_responsive(), contextlib.closing(self.sound):
            if not self.flow.prepares_its_rounds:
                self.prepare(seconds=0.0)
            elif not self.headless:
                gc.freeze()
            if not self.headless and (window := self.display.window):
                window.run(lambda seconds: self._turn(window, seconds), self._is_going)
            while self._is_going():
                self._reload_edits()
                self.step()
        self._done, self._last_tick = False, None  # so that `frame` goes on running ticks

    def _turn(self, window: "Window", seconds: float) -> None:
        self._take_events(window)
        self._reload_edits()
        if window.hidden and not self.session.shared and self._last_tick is None:
            self._update_sound(seconds, moving=False)
        else:
            self.frame(seconds)

    def _take_events(self, window: "Window") -> None:
        top = self.screens.top
        window.show(
            f"{self.title} - {top.name}" if top and top.name else self.title,
            fullscreen=self.fullscreen,
            capture_mouse=self.capture_mouse,
            in_menu=self.wants_pointer,
        )
        happened = window.poll()
        self.controls.layout = window.layout
        for event in happened:
            match event:
                case events.InputChanged(name, value):
                    self.feed(name, value)
                case events.PointerPlaced(across, down):
                    self.point(across, down)
                case events.MouseMoved(right, up):
                    self.move_mouse(right, up)
                case events.TextTyped(text):
                    self.type(text)
                case events.GamepadLost(device):
                    self.controls.release(device)
                case events.FocusLost():
                    self.lose_focus()
                case events.CloseRequested():
                    if all(screen.may_close() for screen in self.screens.all[::-1]):
                        self.quit()

    def feed(self, name: str, value: float) -> None:
        """Take an input, such as "space" or "pad:leftx+", as if from its device."""
        with self.world.assets:
            if self._router.feed(name, value, self.world):
                self._press(name)

    def _press(self, name: str) -> None:
        """The controls have noted it by now, for the next tick."""
        if name in self.hotkeys:
            self.hotkeys[name]()
        elif self.inspector.press(name, self.session):
            pass
        elif self.screens.top:
            self.screens.press(name)
        elif not self.flow.press(name) and name == "escape":
            self.quit()

    def point(self, across: float, down: float) -> None:
        """Take the pointer's place, as shares of the window from its top left."""
        with self.world.assets:
            self._router.point(across, down, self.comfort.field_of_view)

    def move_mouse(self, right: float, up: float) -> None:
        """Take a move of the mouse, in halves of the window's height. The player's mouse settings apply to it."""
        self._router.move_mouse(right, up, self.comfort)

    def type(self, text: str) -> None:
        """Take typed text, as if from the keyboard."""
        with self.world.assets:
            self._router.type(text)

    def lose_focus(self) -> None:
        """Let go of every key and button, since their releases will go to another window."""
        self._router.release_all(self.world)
        self.flow.lose_focus()

    def frame(self, seconds: float) -> None:
        """Let this much time pass: run the ticks that fall due, then draw."""
        with self.world.assets:
            due, self._lag = divmod(self._lag + seconds, TICK)
            for left in reversed(range(min(int(due), _MAX_TICKS))):
                if left == 0:  # the frame is drawn between this moment and the end of this tick
                    with self.session.as_shown():
                        self.stage.render_state(self.session).remember()
                if not self._done:
                    self.step()
            moving = self.playing or self.stage.backdrop_screen is not None
            if not (self.display.window and self.display.window.hidden):
                self.render(self._lag / TICK if moving else 1.0)
            self._update_sound(seconds, moving)
        self.profiler.frames.add({"frame": seconds})

    def step(self, ticks: int = 1, actions: Mapping[str, float] | None = None) -> None:
        """Run ticks, with these actions or else the player's. Under a screen, only its backdrop runs."""
        with self.world.assets:
            for _ in range(ticks):
                with self._undone_on_error(self.world):
                    self._tick(actions)

    def _tick(self, actions: Mapping[str, float] | None) -> None:
        self.session.poll(_IDLE if self.headless else 0.0)
        self.screens.update(TICK)
        self._router.update(TICK)
        self.canvas.time += TICK
        self.flow.before_tick()
        if not self.headless and self.playing:
            self._loader.begin_what_is_due(self.world)
        if backdrop := self.stage.backdrop_screen:
            backdrop.step_backdrop()
        if self.screens.all or not self.playing:
            self.controls.discard()
        if self.screens.all and not self.playing and self.session.running and self.session.has_command:
            actions, stepping = {}, True  # a tick for it alone, so that the menu shows what has come of it
        else:
            stepping = self.playing
        if stepping:
            started = time.perf_counter()
            self.controls.choose(self.context(self.world), mouse_moves=not self.wants_pointer)
            self.session.step(actions, at_controls=not self.screens.all)
            system_seconds = self.world.system_seconds
            self.profiler.took("tick", started, system_seconds)
            self.profiler.systems.add(system_seconds)
            self._loader.after_step()
            self.flow.after_step()
            self.inspector.after_tick(self.world)
        if (backdrop or stepping) and self.ticks >= self.stage.observe_from:
            self.stage.observe(self.session)
        self.flow.after_tick()
        self.ticks += 1
        self._alpha = 1.0
        if self.ticks == self._last_tick or self.session.finished:
            self.quit()

    def render(self, alpha: float = 1.0) -> None:
        """Draw one frame, a share `alpha` of the way through the last tick."""
        self._draw(alpha)
        if self.display.window:
            started = time.perf_counter()
            self.display.window.flip()
            self.profiler.took("showing", started)
            self.display.keep_pace(time.perf_counter() - started + self.display.gpu.driver_seconds)

    def _draw(self, alpha: float) -> None:
        with self.world.assets, self._undone_on_error(), self.session.as_shown():
            self.stage.draw(self.display, self.session, self.hud, alpha)
            self._alpha = alpha

    def _update_sound(self, seconds: float, moving: bool) -> None:
        music = next((screen.music for screen in reversed(self.screens.all) if screen.music), self.music)
        world = self.stage.render_state(self.session).world if moving else None
        self.sound.update(seconds, music, self.canvas.views, world)
        self.profiler.voices = self.sound.voice_count

    # What else a program can ask of it.

    def screenshot(self) -> Image:
        """The frame as it stands, with its HUD."""
        self._draw(1.0 if self.display.window else self._alpha)
        return self.display.read()

    def _repr_png_(self) -> bytes:
        """A notebook shows this."""
        self.screenshot().save(picture := io.BytesIO(), "PNG", compress_level=1)
        return picture.getvalue()

    def pick(self, point: tuple[float, float] | None = None) -> "RayHit | None":
        """The model under the pointer, or under a point of the canvas. A system uses `Camera.ray` and `pick`."""
        ray = self._ray(point)
        return collision.pick(self.stage.render_state(self.session).world, *ray) if ray else None

    def ground_point(self, height: float = 0.0, point: tuple[float, float] | None = None) -> Array | None:
        """Where the pointer, or a point of the canvas, meets level ground at this height."""
        if (ray := self._ray(point)) is None:
            return None
        origin, direction = ray
        rise = height - origin[1]
        return origin + direction * rise / direction[1] if rise * direction[1] > 0 else None

    def send(self, action: object, *, player: int = 1) -> None:
        """Press an action for one coming tick, or send a command: a dataclass, which reaches systems as an event.

        A menu changes the world this way, so that replays and peers have the change. `player` is for a shared screen.
        """
        if isinstance(action, str):
            self.session.send(action_of_player(player, action))
        else:
            self.session.send_command(action, player)

    def restore(self, snapshot: bytes | Checkpoint) -> None:
        """Put the world back to a snapshot or a checkpoint, and drop the effects that were under way."""
        self.session.restore(snapshot)

    def tell(self, message: str) -> None:
        """Show the player a problem, in the window and on the terminal."""
        self.screens.warn(message)

    def prepare(self, *, seconds: float = math.inf) -> None:
        """Load and compile now whatever would make play stutter. Each round of a game starts with this.

        Shaders that are not needed at once, and are not compiled within `seconds`, are spread over the coming frames.
        """
        with self.world.assets, not_collecting():
            if not self.headless:
                self.display.rehearse(self.world, self.effects, seconds=seconds)
                self.sound.prepare()
                if seconds:
                    self._draw(1.0)  # unseen, for the HUD's letters
            for system in self.world.systems:
                if isinstance(system, System):
                    system.prepare()
        if not self.headless:
            if self.ticks:  # before the first, there is too little garbage to be worth the wait
                gc.unfreeze()
                gc.collect()
            gc.freeze()  # so that later collections skip all that is loaded by now

    def staying_responsive(self) -> contextlib.AbstractContextManager[None]:
        """Within this block, the window goes on answering while anything is compiled, and its title says what."""
        return contextlib.nullcontext() if self.headless else while_compiling(self._answer_meanwhile)

    def quit(self) -> None:
        """End `run` after this tick."""
        self._done = True

    def close(self) -> None:
        """Shut any window and free what was kept for drawing, in a program that goes on afterwards."""
        self.stage.clear()
        if self._display:
            self._display.close()
        self._display = None

    def _new_watcher(self) -> "Watcher":
        from engine.app.devtools import watch

        return watch.Watcher(self.screens, self.effects)

    def _answer_meanwhile(self, name: str) -> None:
        if self._display and self._display.window:
            self._display.window.keep_answering(f"{self.title} - compiling {name.strip('_')}, only this once")

    def _is_going(self) -> bool:
        return not self._done and self.ticks != self._last_tick

    def _open_display(self) -> "Display":
        try:
            from engine.platform.display import Display

            if self.headless:
                return Display(self.size, self.quality, window=None)
            from engine.platform.window import Window
        except ModuleNotFoundError as error:
            raise EngineError(f"drawing needs the package {error.name}, which is not installed") from None
        window = Window(self.title, self.size)
        self.controls.layout = window.layout
        return Display(self.size, self.quality, window)

    def _ray(self, point: tuple[float, float] | None) -> tuple[Array, Array] | None:
        size = self._display.size if self._display else self.size
        with self.world.assets:
            self.canvas.views = views_of(self.stage.render_state(self.session), size, 1.0)
        return self.canvas.ray(point or self.screens.pointer)

    def _reload_edits(self) -> None:
        if self.watcher:
            self.watcher.poll(self.world, self._display)

    def _undone_on_error(self, world: World | None = None) -> contextlib.AbstractContextManager[None]:
        return self.watcher.undone_on_error(world) if self.watcher else contextlib.nullcontext()

    def _toggle_fullscreen(self) -> None:
        self.fullscreen = not self.fullscreen

    def _save_screenshot(self) -> None:
        path = pictures_folder() / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{self.ticks}.png"
        try:
            save_picture(self.screenshot(), path)
            self.screens.notify(f"Saved {path}")
        except EngineError as error:
            self.screens.notify(str(error))
