"""Plays a game from a test, with no window."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PIL.Image import Image

from engine.app.shell.game import Game
from engine.app.shell.game_app import GameApp
from engine.content.files import StrPath
from engine.ecs import World
from engine.errors import EngineError, suggest
from engine.input.bindings import INPUTS, under_present_names
from engine.runner import Outcome
from engine.ui import Box, Menu, PanelScreen, ScrollList

_SETTLE = 32  # ticks; longer than a fade, and than the moment for which results ignore keys


class Playtest:
    """A game at the start of a round, or with `menus` at its first screen. Other keywords set its options.

    `game_options` is for those with a name such as "seed". Nothing is stored unless a `folder` is given.
    GL is needed only for `screenshot` and `texts`.
    """

    def __init__(
        self,
        game: Game,
        *,
        seed: int = 0,
        menus: bool = False,
        size: tuple[int, int] = (1280, 720),
        quality: str = "low",
        folder: StrPath | None = None,
        sync_test: bool = False,
        game_options: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        given, place = {**(game_options or {}), **options}, None if folder is None else Path(folder)
        vars(game.options).update(vars(game).get("_before_playtest", {}))  # in case an earlier test had this game
        vars(game)["_before_playtest"] = {name: value for name, value in vars(game.options).items() if name in given}
        self.app = GameApp(game, folder=place, options=given, size=size, headless=True, seed=seed, quality=quality)
        self.app.runner.sync_test = sync_test
        self._held: dict[str, float] = {}
        self._held_in: World | None = None  # the round for which they are held, once it has begun
        if menus:
            with self.world.assets:
                self.app.screens.push(game.first_screen())
        else:
            self.app.runner.begin()

    @property
    def world(self) -> World:
        """The world of the present round."""
        return self.app.world

    @property
    def outcome(self) -> Outcome | None:
        """How the round ended, once it has."""
        return self.world.find_resource(Outcome)

    @property
    def screen(self) -> str:
        """The name of the screen on top, or "" during play."""
        return self.app.screens.top.name if self.app.screens.top else ""

    def hold(self, *actions: str, **strengths: float) -> None:
        """Hold just these actions for the rest of the round: `hold("fire", left=0.5)`. With none, let go."""
        self._held = self._known(dict.fromkeys(actions, 1.0) | strengths)
        self._held_in = None if self.screen else self.world

    def tap(self, *actions: str) -> None:
        """Press actions for one tick, and release them for another."""
        tapped = self._known(dict.fromkeys(actions, 1.0))
        for action, call in self.app.game.shortcuts().items():
            if action in tapped and not self.screen:
                with self.world.assets:
                    call()
        self._tick(tapped)
        self._tick()

    def step(self, ticks: int = 1) -> None:
        """Run ticks; there are 60 in a second. It warns if a menu kept the world waiting for all of them."""
        before = self.world, self.world.tick, self.app.screens.top
        self._run(ticks)
        self._warn_if_waiting(*before)

    def until(self, condition: Callable[[], object], seconds: float = 60.0) -> bool:
        """Run until the condition holds or the time is up, and say whether it held."""
        before = self.world, self.world.tick, self.app.screens.top
        for _ in range(round(seconds * 60)):
            if condition():
                return True
            self._tick()
        self._warn_if_waiting(*before)
        return bool(condition())

    def autoplay(self, seconds: float = 600.0) -> Outcome | None:
        """Let the bot play until the round ends or the time is up."""
        self._held, self.app.runner.autoplay = {}, True
        try:
            self.until(lambda: self.outcome, seconds)
        finally:
            self.app.runner.autoplay = False
        return self.outcome

    def press(self, *inputs: str) -> None:
        """Tap keys or buttons in turn, such as "enter" or "pad:a", and wait for any fade."""
        for name in inputs:
            if name not in INPUTS:
                raise EngineError(f"unknown input {name!r}: {suggest(name, INPUTS)}")
            for value in (1.0, 0.0):
                self.app.feed(name, value)
                self._tick()
            while self.app.screens.fading:
                self._tick()

    def choose(self, *labels: str) -> None:
        """Move to a line of the menu on top and accept it, for each label in turn. It waits for the results."""
        for label in labels:
            self.until(lambda: self.screen or not self.outcome)
            self._run(_SETTLE)
            self._choose(label)

    def _choose(self, label: str) -> None:
        menu = self.app.screens.top
        if isinstance(menu, PanelScreen):
            self.click(label)
            return
        labels = [item.label for item in menu.items] if isinstance(menu, Menu) else []
        if not isinstance(menu, Menu) or label not in labels:
            raise EngineError(f"the screen {self.screen!r} has no line {label!r}: {suggest(label, labels)}")
        self.press(*["down"] * ((labels.index(label) - menu.selected) % len(labels)), "enter")

    def click(self, where: str | tuple[float, float]) -> None:
        """Click a point of the canvas; or the widget, the line of a list or the line of a menu that has this label."""
        x, y = self._place_of(where) if isinstance(where, str) else where
        self.app.point(x / self.app.canvas.window.w, y / self.app.canvas.window.h)
        self.press("mouse:left")

    def type(self, text: str) -> None:
        """Type into the text field or the screen that has the keys."""
        self.app.type(text)
        self._tick()

    def _place_of(self, label: str) -> tuple[float, float]:
        top, places = self.app.screens.top, dict[str, Box]()
        if isinstance(top, Menu):
            top.draw(self.app.canvas)
            places = {top.items[n].name: box._replace(w=100) for n, box in top.boxes.items()}
        interface = top.interface if isinstance(top, PanelScreen) else self.app.ui
        for widget in interface.widgets() if top is None or isinstance(top, PanelScreen) else []:
            if widget.name == label and label not in places and widget.shown_box != widget.box:
                widget.reveal(widget.box)
                interface.widgets()
            places.setdefault(widget.name, widget.box)
            if isinstance(widget, ScrollList) and label in widget.lines:
                number = widget.lines.index(label)
                widget.scroll(0 if 0 <= number - widget.first < widget.rows else number - widget.first)
                places[label] = widget.line_box(number)
        if label not in places:
            raise EngineError(f"nothing that can be clicked reads {label!r}: {suggest(label, places)}")
        return places[label].at()

    def screenshot(self) -> Image:
        """A picture of the game as it stands."""
        return self.app.screenshot()

    def _repr_png_(self) -> bytes:
        """A notebook shows this."""
        return self.app._repr_png_()

    def texts(self) -> list[str]:
        """The lines of text that the HUD or screen shows."""
        self.app.render()
        return [text for text, _ in self.app.canvas.texts]

    def _run(self, ticks: int) -> None:
        for _ in range(ticks):
            self._tick()

    def _tick(self, tapped: Mapping[str, float] | None = None) -> None:
        if self._held_in is None and not self.screen:
            self._held_in = self.world
        if self._held_in not in (None, self.world) and not (self.app.runner.round and self.app.runner.round.snapshot):
            self._held = {}
        actions = self._held | dict(tapped or {})
        self.app.step(1, ({} if self.screen else self.app.controls.sample()) | actions if actions else None)

    def _warn_if_waiting(self, world: World, tick: int, top: object) -> None:
        unchanged = (world, tick, top) == (self.world, self.world.tick, self.app.screens.top)
        if top and unchanged and not (self.app.screens.fading or self.app.session.shared):
            warnings.warn(f"the world ran no tick, since the screen {self.screen!r} is over it", stacklevel=3)

    def _known(self, actions: dict[str, float]) -> dict[str, float]:
        actions = under_present_names(actions, self.app.controls.bindings)
        if unknown := sorted(actions.keys() - self.app.controls.bindings.keys()):
            raise EngineError(f"unknown action {unknown[0]!r}: {suggest(unknown[0], self.app.controls.bindings)}")
        return actions
