"""F3: where the time goes, any entity's components to read, and a way to stop, step and rewind the world."""

import dataclasses
import reprlib
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine import collision
from engine.app.devtools.profile import Profiler
from engine.ecs import NOBODY, FunctionSystem, World, row_of
from engine.errors import EngineError
from engine.runner.session import Session
from engine.scene import Transform
from engine.ui import Box, Canvas, Screens, widgets

if TYPE_CHECKING:
    from engine.platform.display import Display

_KEYS = [
    ("F5", "Stop"),
    ("F6", "Step"),
    ("F7", "Rewind"),
    ("F8", "Outlines"),
    ("F9 F10", "Entity"),
    ("F4", "Kind"),
    ("Click", "Select"),
]
_KEEP_EVERY, _KEPT = 60, 30  # ticks between snapshots, and how many are kept
_INK = (0.02, 0.03, 0.05, 0.86)
_LINE = 15
_MOST_IN_PYTHON = 5  # systems that are listed


def _show(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size <= 4:
        return " ".join(f"{number:.2f}" for number in value.ravel())
    return f"{value:.4g}" if isinstance(value, float) else reprlib.repr(value)


class Inspector:
    def __init__(self, screens: Screens, profile: Profiler) -> None:
        self._screens = screens
        self._profile = profile
        self.shown = self.frozen = False
        self._stepping = False  # whether it lets one tick through, though frozen
        self.outlines = True
        self.entity = NOBODY
        self.extra: Callable[[Canvas, World], object] = lambda canvas, world: None
        self._history: deque[tuple[int, bytes]] = deque(maxlen=_KEPT)

    @property
    def holds_the_world(self) -> bool:
        return self.frozen and not self._stepping

    def forget(self) -> None:
        self._history.clear()
        self.entity, self.frozen = NOBODY, False

    def after_tick(self, world: World) -> None:
        self._stepping = False
        if self.shown and (not self._history or world.tick >= self._history[-1][0] + _KEEP_EVERY):
            try:
                self._history.append((world.tick, world.snapshot()))
            except EngineError:  # a world that holds more than plain data can be inspected, if not rewound
                self._history.append((world.tick, b""))

    def press(self, name: str, session: Session) -> bool:
        """Whether the key was one of the inspector's."""
        if name == "f3":
            self.shown, self.frozen = not self.shown, False
            return True
        match name if self.shown else None:
            case "f4":
                self._next_kind(session.world)
            case "f5":
                self.frozen = not self.frozen
            case "f6":
                self.frozen = self._stepping = True
            case "f7":
                self._rewind(session)
            case "f8":
                self.outlines = not self.outlines
            case "f9":
                self._browse(session.world, -1)
            case "f10":
                self._browse(session.world, 1)
            case _:
                return False
        return True

    def click(self, world: World, point: tuple[float, float]) -> bool:
        """Select the model under the pointer. Says whether there was one."""
        ray = self._screens.canvas.ray(point)
        hit = collision.pick(world, *ray) if ray else None
        if hit:
            self.entity = hit.entity
        return hit is not None

    def _rewind(self, session: Session) -> None:
        while len(self._history) > 1 and self._history[-1][0] > session.world.tick - _KEEP_EVERY:
            self._history.pop()
        if session.shared:
            self._screens.notify("A network match cannot be rewound")
        elif self._history and self._history[-1][1]:
            session.restore(self._history[-1][1])
            self.frozen = True
        else:
            self._screens.notify("Nothing to rewind to: the past is kept while F3 is open, if it is plain data")

    def _browse(self, world: World, step: int) -> None:
        if len(entities := world.entities()):
            place = np.searchsorted(row_of(entities), row_of(self.entity))
            self.entity = int(entities[(place + step) % len(entities)])

    def _next_kind(self, world: World) -> None:
        """On to the next entity with another set of components."""
        kind = world.types_of(self.entity) if world.alive(self.entity) else None
        for _ in range(min(len(world), 5000)):
            self._browse(world, 1)
            if world.types_of(self.entity) != kind:
                return

    def draw(self, canvas: Canvas, shown: World, display: "Display", *, is_backdrop: bool) -> None:
        if not self.shown:
            return
        if self.outlines:
            from engine.app.devtools.outlines import draw_outlines

            draw_outlines(canvas, shown)
        if not is_backdrop:
            self.extra(canvas, shown)
            self._draw_entity(canvas, shown)
        self._draw_profile(canvas, shown, display)
        canvas.rect(canvas.window.place("bottom", canvas.window.w, 32), _INK)
        widgets.hints(canvas, _KEYS, canvas.window.at("bottom", dy=-6), "bottom")

    def _draw_profile(self, canvas: Canvas, world: World, display: "Display") -> None:
        times, drew = self._profile.frames.recent_ms(), display.renderer.stats
        systems = sorted(self._profile.systems.recent_ms().items(), key=lambda item: -item[1])
        lines = [
            (f"Tick {world.tick} (stopped)" if self.frozen else f"Tick {world.tick}", ""),
            ("frames a second", f"{1000 / times['frame']:.0f}" if times.get("frame") else "-"),
            *(
                (name, f"{times.get(name, 0):.2f} ms")
                for name in ("frame", "tick", "effects", "preparation", "showing")
            ),
            ("entities", f"{len(world):,}"),
            *((name.replace("_", " "), f"{count:,}") for name, count in vars(drew).items()),
            ("voices", str(self._profile.voices)),
            ("quality", display.quality),
            ("Passes", ""),
            *((name, f"{took * 1000:.2f} ms") for name, took in display.renderer.seconds.items() if took > 2e-5),
            ("Systems", ""),
            *((name, f"{took:.3f} ms") for name, took in systems[:19]),
        ]
        self._draw_lines(canvas, 8, 220, lines)
        self._draw_python_shares(canvas, world)

    def _draw_python_shares(self, canvas: Canvas, world: World) -> None:
        """Of the systems that machine code has left work to, with the line at which it has most often done so."""
        systems = [one for one in world.systems if isinstance(one, FunctionSystem) and one.usage.in_python]
        lines = []
        for one in sorted(systems, key=lambda one: -one.usage.share)[:_MOST_IN_PYTHON]:
            (file, line, words), _ = one.usage.in_python.most_common(1)[0]
            lines += [(f"{one._name}, at {Path(file).name}:{line}", one.usage.share_in_words), (f"    {words}", " ")]
        if lines:
            self._draw_lines(canvas, 236, 460, [("Run as Python", ""), *lines])

    def _draw_entity(self, canvas: Canvas, world: World) -> None:
        if not world.alive(self.entity):
            self._browse(world, 0)
        if not world.alive(self.entity):
            return
        lines = [(f"Entity {self.entity}", "")]
        for cls in world.types_of(self.entity):
            part: Any = world.get(self.entity, cls)
            lines += [(cls.__name__, ""), *((f.name, _show(getattr(part, f.name))) for f in dataclasses.fields(cls))]
        fit = int((canvas.window.h - 60) // _LINE)
        starts = range(0, min(len(lines), 3 * fit), fit)
        for n, start in enumerate(starts):
            self._draw_lines(canvas, canvas.window.w - 238 * (len(starts) - n), 230, lines[start : start + fit])
        if world.has(self.entity, Transform):
            widgets.markers(canvas, world.get(self.entity, Transform).position, canvas.theme.warning)

    @staticmethod
    def _draw_lines(canvas: Canvas, x: float, width: float, lines: list[tuple[str, str]]) -> None:
        canvas.rect(Box(x, 8, width, len(lines) * _LINE + 12), _INK, radius=4)
        for n, (label, value) in enumerate(lines):
            y, color = 21 + n * _LINE, canvas.theme.dim if value else canvas.theme.accent
            used = canvas.text(label, (x + 8, y), 13, color, shadow=False, width=width - 80).w
            if value:
                canvas.text(value, (x + width - 8, y), 13, None, "right", shadow=False, width=width - used - 24)
