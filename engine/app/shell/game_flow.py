"""What a round at one screen and a network match have in common: music, shortcuts, the pause key and the results."""

from engine.app.loop.app import App
from engine.app.loop.flow import Flow
from engine.app.shell import menus
from engine.app.shell.hooks import GameHooks
from engine.app.shell.music import MusicDirector
from engine.app.shell.preferences import Preferences
from engine.runner import Outcome, Runner
from engine.ui import Item, Menu

PAUSE_KEYS = ("escape", "pad:start", "pad2:start")


class GameFlow(Flow):
    prepares_its_rounds = True

    def __init__(self, app: App, game: GameHooks, runner: Runner, preferences: Preferences) -> None:
        self.app = app
        self.game = game
        self.runner = runner
        self.preferences = preferences
        self._music = MusicDirector(game.music_for)
        self._is_to_pause = False  # after the first tick, before which no camera is in its place

    def after_step(self) -> None:
        self.app.music = self._music.choose(self.app.music, self.app.world)
        if self._is_to_pause:
            self._pause()

    def press(self, name: str) -> bool:
        if name in PAUSE_KEYS:
            self._pause()
            return True
        calls = [call for action, call in self.game.shortcuts().items() if name in self.app.controls.inputs(action)]
        for call in calls:
            call()
        return bool(calls)

    def lose_focus(self) -> None:
        is_watched = self.runner.autoplay or self.runner.playing_back
        if self.app.capture_mouse and self.app.playing and not self.app.screens.all and not is_watched:
            self._pause()

    def pause_menu(self) -> Menu:
        raise NotImplementedError

    def to_title(self) -> None:
        raise NotImplementedError

    def show_results(self, outcome: Outcome, items: list[Item], *, earned: bool) -> None:
        """`items` lead on from them. The score is entered if it was `earned`."""
        items = [*items, Item("Main menu", self.to_title)]
        menu = menus.results(outcome, self.app.title, items, self.to_title, self.game.storage, earned=earned)
        self.app.screens.all.clear()
        self.app.screens.push(menu)

    def _pause(self) -> None:
        self._is_to_pause = self.app.world.tick == 0 and self.app.playing and not self.app.session.shared
        if self._is_to_pause:
            return
        self.app.screens.sound("back")
        self.app.screens.push(self.pause_menu())
