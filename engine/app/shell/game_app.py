"""A game's app: the loop, with the shell's parts put round it."""

import gc
from collections.abc import Mapping
from pathlib import Path

from engine.app.loop.app import App
from engine.app.shell.hooks import GameHooks
from engine.app.shell.lessons import read_lessons
from engine.app.shell.network import Network
from engine.app.shell.preferences import Preferences
from engine.app.shell.records import Scores
from engine.app.shell.rounds import RoundFlow
from engine.content.files import tracking
from engine.ecs import World
from engine.errors import EngineError
from engine.runner import DIFFICULTIES, Replay, Round, Runner, Storage
from engine.ui import Canvas, Credits, Item, Screen, choice

_WARMING = 0.1  # seconds for which a round's start waits for shaders that it may need later


class GameApp(App):
    """The `app` of a `Game`. `folder` is where the player's files are; with None, none are read or written."""

    def __init__(
        self,
        game: GameHooks,
        *,
        folder: Path | None = None,
        options: Mapping[str, object] | None = None,
        replay: Replay | None = None,
        size: tuple[int, int] = (1280, 720),
        headless: bool = False,
        seed: int = 0,
        quality: str | None = None,
        fullscreen: bool = False,
        mute: bool = False,
        watch: bool = False,
    ) -> None:
        super().__init__(
            game.title,
            size,
            headless=headless,
            seed=seed,
            quality=quality,
            max_entities=1,  # the runner's worlds take this one's place
            fullscreen=fullscreen,
            mute=mute,
            watch=watch,
        )
        self.game = game
        vars(game)["app"] = self
        self.hud = self._draw_hud
        self.context = lambda world: self.game.context(world)
        if isinstance(game.menu_style, type):
            raise EngineError(f"menu_style is an instance: write {game.menu_style.__name__}()")
        self.screens.menu_style = game.menu_style
        self.capture_mouse = game.captures_mouse
        self.inspector.extra = game.debug
        self.storage = Storage(game.name, folder, self.tell)
        self.preferences = Preferences(self, game, self.storage)
        self.runner = Runner(game, seed=seed, options=options, storage=self.storage, replay=replay)
        self.runner.on_begin = self._show_round
        self.preferences.remembered.follow_renames(self.runner.catalogues)
        self.rounds = RoundFlow(self, game, self.runner, self.preferences)
        self.rounds.enter()
        self.campaign = self.rounds.campaign
        self.saves = self.rounds.saves
        self.network = Network(self.rounds)
        self._take_data()
        self.preferences.take_keys()
        if self.watcher:
            self.watcher.data.append((self.runner.data_files, self._reload_data))
            self.watcher.after_code = self._reload_data  # which also makes the list of systems anew

    @property
    def language(self) -> str:
        """The name of the file in the game's folder `languages` that the player has chosen, or "" for English."""
        return self.canvas.translated.language

    def run(self, ticks: int | None = None) -> None:
        try:
            super().run(ticks)
        finally:
            self.network.leave()
            self.preferences.save(only_changed=True)  # a menu may have been open
        self.runner.leave()

    def demo(self, seed: int = 0) -> World:
        """A round with nobody at the controls, for a menu's backdrop."""
        return self.runner.build(Round(seed, {}))

    def play(self, played: Round | None = None) -> None:
        """Fade into a round. If it cannot be made, say why and stay."""
        self.rounds.play(played)

    def to_title(self, over_it: Screen | None = None) -> None:
        """Fade to the main menu, or to a screen that lies over it."""
        self.network.leave()
        self.rounds.to_title(over_it)

    def save(self, name: str = "quick") -> bool:
        """Store the round as it stands, and say whether that worked."""
        return self.saves.save(name)

    def load(self, name: str = "quick") -> None:
        """Fade into a stored round, which takes some ticks. If it cannot be opened, the player is told why."""
        self.saves.load(name)

    def has_save(self, name: str = "quick") -> bool:
        """Whether `save` has stored a round under this name."""
        return self.saves.exists(name)

    def best(self, table: str = "") -> float | None:
        """The best score in a table. It reads a file, so ask once, not in every frame."""
        entries = (self.storage.read("scores.json", Scores) or Scores()).tables.get(table)
        return entries[0].value if entries else None

    def save_settings(self) -> None:
        """Store the settings, the player's keys and the remembered options."""
        self.preferences.save()

    def settings_items(self) -> list[Item]:
        """The menu lines "Controls" and "Options"."""
        return self.preferences.items()

    def difficulty_item(self) -> Item:
        """The menu line that sets `options.difficulty`."""
        hint = "It applies from the next round that starts."
        return choice("Difficulty", self.game.options, "difficulty", DIFFICULTIES, hint, self.save_settings)

    def credits_item(self) -> Item:
        """The menu line that rolls the game's `credits`."""
        return Item("Credits", lambda: self.screens.push(Credits(self.title, self.game.credits)))

    def network_item(self) -> Item:
        """The menu line that leads to hosting or joining a match."""

        def show() -> None:
            from engine.app.shell.network_screen import NetworkScreen  # late, so that a game starts without the network

            self.screens.push(NetworkScreen(self, self.network, self.runner, self.preferences))

        return Item("Network play", show, "Host a match, or join one.")

    def _take_data(self) -> None:
        self.controls.bindings = self.runner.bindings
        self.effects.update(self.game.effects)
        self.preferences.take_language()
        try:
            with self.runner.assets, tracking(self.runner.data_files):
                self.preferences.teacher.lessons = read_lessons(self.game.name, self.runner.bindings)
        except EngineError as error:
            self.tell(f"{error}; the lessons are ignored")

    def _reload_data(self) -> None:
        self.runner.reload()
        self._take_data()

    def _draw_hud(self, canvas: Canvas, world: World) -> None:
        self.game.hud(canvas, world)
        if self.rounds.teaching:
            self.preferences.teacher.draw(canvas)

    def _show_round(self) -> None:
        self.music = self.game.music
        self.screens.all.clear()
        self.controls.discard()
        self.rounds.round_began()
        with self.runner.assets:
            self.ui.panels = self.game.panels()
        self.stage.clear()
        self.inspector.forget()
        if self.headless and self.runner.rounds_begun > 1:
            gc.collect()  # a world is a cycle of a few large objects, which the collector is slow to notice
        self.prepare(seconds=_WARMING)
