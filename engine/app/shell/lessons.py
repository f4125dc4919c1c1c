"""Teaches the keys by doing: one prompt at a time, which stays until the player has done what it asks."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from engine.app.shell.hooks import GameHooks
from engine.content import Unsigned, read_catalogue
from engine.content.assets import exists
from engine.content.data import match_name
from engine.ecs import World
from engine.ecs.state import TICK
from engine.errors import EngineError, suggest
from engine.input import Actions, Binding
from engine.ui import Canvas, faded, widgets

_PRAISE = 0.9  # seconds for which a lesson stays once it is done
_PATIENCE = 20.0  # seconds after which one that is ignored gives way, until the program's next start


@dataclass
class Lesson:
    text: str
    actions: list[str]  # each must be used
    seconds: Unsigned = 0.0  # for how long; with 0, a press is enough
    strength: Unsigned = 0.2  # above which an action counts as used; the mouse's movement in a tick is far less

    def __post_init__(self) -> None:
        if not self.actions:
            raise ValueError("a lesson needs at least one action")


def read_lessons(game: str, bindings: Mapping[str, Binding]) -> dict[str, Lesson]:
    """Those of `<game>/lessons.toml`, if there is such a file."""
    path = f"{game}/lessons.toml"
    lessons = read_catalogue(path, Lesson) if exists(path) else {}
    for name, lesson in lessons.items():
        lesson.actions = [match_name(action, bindings) or action for action in lesson.actions]
        if unknown := [action for action in lesson.actions if action not in bindings]:
            action = unknown[0]
            raise EngineError(f"{path}: {name}.actions: unknown action {action!r}: {suggest(action, bindings)}")
    return lessons


class Teacher:
    """`learnt` is the player's own list, and `save` is called when it has grown."""

    def __init__(self, game: GameHooks, learnt: list[str], save: Callable[[], object]) -> None:
        self.game = game
        self.learnt = learnt
        self._save = save
        self.lessons: dict[str, Lesson] = {}
        self.shown = ""
        self._used: Counter[tuple[str, str]] = Counter()  # the ticks for which each lesson's actions have been held
        self._waited: Counter[str] = Counter()  # and for which each lesson has been shown
        self._praised = 0.0

    def start_again(self) -> None:
        """Forget all that was learnt."""
        self.learnt.clear()
        self._used.clear()
        self._waited.clear()

    def after_tick(self, world: World) -> None:
        waiting = [name for name in self.lessons if name not in self.learnt and self._waited[name] * TICK < _PATIENCE]
        if not (waiting or self.shown):
            return
        now = world.resource(Actions).now
        for name in waiting:
            lesson = self.lessons[name]
            self._used.update((name, action) for action in lesson.actions if now.get(action, 0.0) > lesson.strength)
        done = [name for name in waiting if self._share_done(name) == 1]  # a player who knows a key is not told of it
        if done:
            self.learnt += done
            self._save()
        if self.shown in self.learnt and self._praised < _PRAISE:
            self._praised += TICK
            return
        fitting = (name for name in [self.shown, *waiting] if name in waiting and name not in done)
        self.shown, self._praised = next((name for name in fitting if self.game.lesson_fits(name, world)), ""), 0.0
        self._waited[self.shown] += 1

    def draw(self, canvas: Canvas) -> None:
        if lesson := self.lessons.get(self.shown):
            share, theme = self._share_done(self.shown), canvas.theme
            text = canvas.translated(lesson.text)
            width = min(max(canvas.measure(text, 20) + 48, 260), 720)
            box = canvas.area.place(self.game.lesson_place, width, 78, *self.game.lesson_offset)
            color = theme.good if share == 1 else theme.accent
            canvas.rect(box, faded(theme.panel, 1.1), radius=theme.radius)
            canvas.rect(box, color, radius=theme.radius, outline=1)
            canvas.text(text, box.at("top", dy=14), 20, None, "top", width=width - 24)
            widgets.hints(canvas, [(" ".join(lesson.actions), "Done" if share == 1 else "")], box.at(dy=12), "center")
            canvas.rect(box.inset(8).place("bottom left", (width - 16) * share, 3, dy=2), color)

    def _share_done(self, name: str) -> float:
        lesson = self.lessons[name]
        ticks = max(round(lesson.seconds / TICK), 1)
        used = sum(min(self._used[name, action], ticks) for action in lesson.actions)
        return used / (ticks * len(lesson.actions))
