"""What a frame holds, from back to front: a world, gizmos, the HUD, screens and the inspector."""

import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from engine.app.devtools.inspector import Inspector
from engine.app.devtools.profile import Profiler
from engine.app.loop.comfort import Comfort
from engine.app.loop.sound import Sound
from engine.ecs import World
from engine.render.state import RenderState, views_of
from engine.render.view import Overlay, View
from engine.runner.session import Session
from engine.scene import Effect, gizmos
from engine.ui import Canvas, Interface, Screen, Screens

if TYPE_CHECKING:
    from engine.platform.display import Display

Hud = Callable[[Canvas, World], object]


class Stage:
    """It shows the backdrop of the topmost screen that has one, or else the session's world."""

    def __init__(
        self,
        screens: Screens,
        ui: Interface,
        inspector: Inspector,
        effects: Mapping[str, Effect],
        sound: Sound,
        profiler: Profiler,
    ) -> None:
        self._screens = screens
        self._ui = ui
        self._inspector = inspector
        self._effects = effects
        self._sound = sound
        self._profiler = profiler
        self.comfort = Comfort()
        self.observe_from = 0  # ticks before this one start no effects, which saves time when nobody looks
        self._states: dict[str, RenderState] = {}  # for "session" and for "backdrop"
        self._jumps = 0  # the session's, as last seen

    @property
    def backdrop_screen(self) -> Screen | None:
        return next((screen for screen in reversed(self._screens.all) if screen.backdrop is not None), None)

    def render_state(self, session: Session) -> RenderState:
        """The effects and last places of the world that is shown. They start anew when that world is another."""
        if session.jumps != self._jumps:
            self._jumps = session.jumps
            self.clear()
        screen = self.backdrop_screen
        world = session.world if screen is None or screen.backdrop is None else screen.backdrop
        whose = "session" if world is session.world else "backdrop"
        state = self._states.get(whose)
        if state is None or state.world is not world:
            state = self._states[whose] = RenderState(world, self._effects)
            state.on_sound = None if self._sound.mute else self._sound.play
        state.player = session.player
        state.shake_share = self.comfort.shake
        state.field_of_view = self.comfort.field_of_view if whose == "session" else 1.0
        return state

    def clear(self) -> None:
        """Drop the effects that are under way."""
        self._states.clear()

    def observe(self, session: Session) -> None:
        """Start the effects that the last tick asked for."""
        started, state = time.perf_counter(), self.render_state(session)
        if state.world is not session.world:
            state.observe()
        elif (cues := session.new_cues()) is not None:
            state.observe(cues)
        self._profiler.took("effects", started)

    def compose(
        self, display: "Display", session: Session, hud: Hud, alpha: float
    ) -> tuple[RenderState, list[View], Overlay]:
        """What is to be drawn, a share `alpha` of the way through the last tick."""
        canvas, state = self._screens.canvas, self.render_state(session)
        canvas.text_size = self.comfort.text_size
        state.density = display.renderer.quality.particles
        state.fallback_fonts = canvas.theme.fallback_fonts
        views = views_of(state, display.size, alpha)
        canvas.begin(display.size, views, whose=self)
        for gizmo in gizmos.showing(state.world):
            canvas.segments(gizmo.segments, gizmo.color)
        if not self._screens.all:
            for color in state.flashes(state.world.time):
                canvas.rect(canvas.window, color)
            hud(canvas, session.world)
            self._ui.draw()
        self._screens.draw(canvas)
        self._inspector.draw(canvas, state.world, display, is_backdrop=state.world is not session.world)
        return state, views, canvas.finish()

    def draw(self, display: "Display", session: Session, hud: Hud, alpha: float) -> None:
        """Draw that, and note how long each part took."""
        started, display.gpu.driver_seconds = time.perf_counter(), 0.0
        display.color_vision = self.comfort.color_vision
        state, views, overlay = self.compose(display, session, hud, alpha)
        hud_seconds = time.perf_counter() - started
        display.draw(state, views, overlay)

        passes, driver_seconds = display.renderer.seconds, display.gpu.driver_seconds
        passes["HUD"] = hud_seconds
        self._profiler.add_span("drawing", started, {"HUD": 0.0, **passes, "in the driver": driver_seconds})
        self._profiler.frames.add({"preparation": time.perf_counter() - started - driver_seconds})
