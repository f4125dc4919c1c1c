"""What a frame holds, from back to front: the world, gizmos, the HUD, screens and the inspector."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from engine.app.comfort import Comfort
from engine.app.first_start import FirstStart
from engine.app.inspector import Inspector
from engine.app.profile import Profile
from engine.app.timings import Timings
from engine.ecs import World
from engine.render.state import RenderState, views_of
from engine.scene import gizmos
from engine.ui import Canvas, Interface, Screens


class _App(Protocol):
    canvas: Canvas
    comfort: Comfort
    frame_times: Timings
    hud: Callable[[Canvas, World], object]
    inspector: Inspector
    profile: Profile | None
    screens: Screens
    ui: Interface
    world: World

    @property
    def display(self) -> Any: ...


def draw_frame(app: _App, render_state: RenderState, alpha: float) -> None:
    """Draw a share `alpha` of the way through the last tick, and note how long each part took."""
    display, canvas = app.display, app.canvas
    started, display.gpu.driver_seconds = time.perf_counter(), 0.0
    render_state.density = display.renderer.quality.particles
    render_state.fallback_fonts = canvas.theme.fallback_fonts
    views = views_of(render_state, display.size, alpha)
    canvas.text_size, display.color_vision = app.comfort.text_size, app.comfort.color_vision
    canvas.begin(display.size, views)
    for gizmo in gizmos.showing(render_state.world):
        canvas.segments(gizmo.segments, gizmo.color)
    if not app.screens.all:
        for color in render_state.flashes(render_state.world.time):
            canvas.rect(canvas.window, color)
        app.hud(canvas, app.world)
        app.ui.draw()
    app.screens.draw(canvas)
    app.inspector.draw(canvas, render_state.world)
    overlay, hud_seconds = canvas.finish(), time.perf_counter() - started
    display.draw(render_state, views, overlay)
    passes = display.renderer.seconds
    passes["HUD"] = hud_seconds
    if app.profile:
        app.profile.add("drawing", started, {"HUD": 0.0, **passes, "in the driver": display.gpu.driver_seconds})
    app.frame_times.add({"preparation": time.perf_counter() - started - display.gpu.driver_seconds})


def draw_menus_alone(app: _App, first_start: FirstStart) -> None:
    """The world's kernels are still being compiled."""
    app.canvas.text_size = app.comfort.text_size
    app.canvas.begin(app.display.size)
    app.screens.draw(app.canvas)
    first_start.draw(app.canvas)
    app.display.draw_alone(app.canvas.finish())
