"""F3: where the time goes, any entity's components to read and edit, and a way to stop, step and rewind the world."""

import dataclasses
import functools
import reprlib
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from engine.app.outlines import draw_outlines
from engine.app.timings import Timings
from engine.audio.mixer import Mixer
from engine.collision.sweeps import RayHit
from engine.ecs import NOBODY, Checkpoint, World, row_of
from engine.ecs.fields import Kind, Label, Number, Vector, kinds
from engine.errors import EngineError
from engine.scene import Transform
from engine.ui import Box, Canvas, Interface, Panel, Screens, TextField, widgets

_KEYS = [
    ("F5", "Stop"),
    ("F6", "Step"),
    ("F7", "Rewind"),
    ("F8", "Outlines"),
    ("F9 F10", "Entity"),
    ("F4", "Kind"),
    ("Click", "Select or edit"),
]
_KEEP_EVERY, _KEPT = 60, 30  # ticks between snapshots, and how many are kept
_INK = (0.02, 0.03, 0.05, 0.86)
_LINE = 15


def _show(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size <= 4:
        return " ".join(f"{number:.2f}" for number in value.ravel())
    return f"{value:.4g}" if isinstance(value, float) else reprlib.repr(value)


def _parsed(text: str, kind: Kind) -> Any:
    if isinstance(kind, Label):
        return text.strip()
    words = text.lower().replace(",", " ").replace("true", "1").replace("false", "0").split()
    numbers = [(int if kind.dtype is np.int64 else float)(word) for word in words]
    return numbers[0] if len(numbers) == 1 else numbers


class _App(Protocol):
    world: World
    screens: Screens
    canvas: Canvas
    frame_times: Timings
    system_times: Timings

    @property
    def display(self) -> Any: ...
    @property
    def mixer(self) -> Mixer | None: ...
    def pick(self, point: tuple[float, float]) -> RayHit | None: ...
    def step(self) -> None: ...
    def restore(self, snapshot: bytes | Checkpoint) -> None: ...


class Inspector:
    def __init__(self, app: _App) -> None:
        self.app = app
        self.shown = self.frozen = False
        self.outlines = True
        self.entity = NOBODY
        self.extra: Callable[[Canvas, World], object] = lambda canvas, world: None
        self.ui = Interface(app.canvas)
        self._fields: list[tuple[Box, type, str]] = []  # where each was last drawn
        self._history: deque[tuple[int, bytes]] = deque(maxlen=_KEPT)

    def forget(self) -> None:
        self._history.clear()
        self.entity, self.frozen = NOBODY, False

    def after_tick(self) -> None:
        world = self.app.world
        if self.shown and (not self._history or world.tick >= self._history[-1][0] + _KEEP_EVERY):
            try:
                self._history.append((world.tick, world.snapshot()))
            except EngineError:  # a world that holds more than plain data can be inspected, if not rewound
                self._history.append((world.tick, b""))

    def press(self, name: str) -> bool:
        """Whether the key was one of the inspector's."""
        keys: dict[str, Callable[[], None]] = {
            "f4": self._next_kind,
            "f5": lambda: setattr(self, "frozen", not self.frozen),
            "f6": self._step,
            "f7": self._rewind,
            "f8": lambda: setattr(self, "outlines", not self.outlines),
            "f9": lambda: self._browse(-1),
            "f10": lambda: self._browse(1),
        }
        if name == "f3":
            self.shown, self.frozen = not self.shown, False
        elif self.shown and name in keys:
            keys[name]()
        else:
            return False
        return True

    def click(self, point: tuple[float, float]) -> bool:
        """Edit the field under the pointer, or else select the model there. Says whether there was either."""
        world, self.ui.panels = self.app.world, []
        for box, cls, name in self._fields:
            if box.contains(point) and world.has(self.entity, cls):
                value = getattr(world.get(self.entity, cls), name)
                if not isinstance(kinds(cls)[name], Label | Number | Vector):
                    self.app.screens.notify(f"{cls.__name__}.{name} cannot be typed: only numbers and names can")
                    return True
                text = (
                    value if isinstance(value, str) else " ".join(f"{number:.10g}" for number in np.ravel(value) * 1.0)
                )
                self.ui.focus = TextField("", text, entered=functools.partial(self._edit, self.entity, cls, name))
                self.ui.panels = [Panel(self.ui.focus, title=f"{cls.__name__}.{name}", anchor="top", width=420)]
                return True
        if hit := self.app.pick(point):
            self.entity = hit.entity
        return hit is not None

    def _edit(self, entity: int, cls: type, name: str, text: str) -> None:
        try:
            setattr(self.app.world.get(entity, cls), name, _parsed(text, kinds(cls)[name]))
        except (ValueError, AttributeError) as error:  # a frozen class raises the second
            self.app.screens.notify(f"{cls.__name__}.{name} is not changed: {error}")
        else:
            self.ui.panels = []

    def _step(self) -> None:
        self.frozen = False
        self.app.step()
        self.frozen = True

    def _rewind(self) -> None:
        while len(self._history) > 1 and self._history[-1][0] > self.app.world.tick - _KEEP_EVERY:
            self._history.pop()
        if self._history and self._history[-1][1]:
            self.app.restore(self._history[-1][1])
            self.frozen = True
        else:
            self.app.screens.notify("Nothing to rewind to: the past is kept while F3 is open, if it is plain data")

    def _browse(self, step: int) -> None:
        if len(entities := self.app.world.entities()):
            place = np.searchsorted(row_of(entities), row_of(self.entity))
            self.entity = int(entities[(place + step) % len(entities)])

    def _next_kind(self) -> None:
        """On to the next entity with another set of components."""
        world = self.app.world
        kind = world.types_of(self.entity) if world.alive(self.entity) else None
        for _ in range(min(len(world), 5000)):
            self._browse(1)
            if world.types_of(self.entity) != kind:
                return

    def draw(self, canvas: Canvas, shown: World) -> None:
        if not self.shown:
            return
        if self.outlines:
            draw_outlines(canvas, shown)
        if shown is self.app.world:
            self.extra(canvas, shown)
            self._draw_entity(canvas, shown)
        self._draw_profile(canvas, shown)
        canvas.rect(canvas.window.place("bottom", canvas.window.w, 32), _INK)
        widgets.hints(canvas, _KEYS, canvas.window.at("bottom", dy=-6), "bottom")
        self.ui.panels = self.ui.panels if self.ui.focus else []
        self.ui.draw()

    def _draw_profile(self, canvas: Canvas, world: World) -> None:
        app = self.app
        times, drew = app.frame_times.recent_ms(), app.display.renderer.stats
        systems = sorted(app.system_times.recent_ms().items(), key=lambda item: -item[1])
        lines = [
            (f"Tick {world.tick}" + " (stopped)" * self.frozen, ""),
            ("frames a second", f"{1000 / times['frame']:.0f}" if times.get("frame") else "-"),
            *(
                (name, f"{times.get(name, 0):.2f} ms")
                for name in ("frame", "tick", "effects", "preparation", "showing")
            ),
            ("entities", f"{len(world):,}"),
            *((name.replace("_", " "), f"{count:,}") for name, count in vars(drew).items()),
            ("voices", str(len(app.mixer.voices) if app.mixer else 0)),
            ("quality", app.display.quality),
            ("Passes", ""),
            *((name, f"{took * 1000:.2f} ms") for name, took in app.display.renderer.seconds.items() if took > 2e-5),
            ("Systems", ""),
            *((name, f"{took:.3f} ms") for name, took in systems[:19]),
        ]
        self._draw_lines(canvas, 8, 220, lines)

    def _draw_entity(self, canvas: Canvas, world: World) -> None:
        if not world.alive(self.entity):
            self._browse(0)
        if not world.alive(self.entity):
            return
        lines, owners = [(f"Entity {self.entity}", "")], list[type | None]([None])
        for cls in world.types_of(self.entity):
            part: Any = world.get(self.entity, cls)
            lines += [(cls.__name__, ""), *((f.name, _show(getattr(part, f.name))) for f in dataclasses.fields(cls))]
            owners += [None, *[cls] * len(dataclasses.fields(cls))]
        self._fields, fit = [], int((canvas.window.h - 60) // _LINE)
        starts = range(0, min(len(lines), 3 * fit), fit)
        for n, start in enumerate(starts):
            left = canvas.window.w - 238 * (len(starts) - n)
            self._draw_lines(canvas, left, 230, lines[start : start + fit])
            for row, (owner, (name, _)) in enumerate(zip(owners[start : start + fit], lines[start:])):
                self._fields += [(Box(left, 14 + row * _LINE, 230, _LINE), owner, name)] if owner else []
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
