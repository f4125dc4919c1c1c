"""The shell round a game's runner: its menus, settings, scores and saves."""

import gc
import math
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from engine.app import menus
from engine.app.app import App
from engine.app.campaign import CampaignMode
from engine.app.controls_screen import ControlsScreen
from engine.app.hooks import GameHooks
from engine.app.lessons import Teacher, read_lessons
from engine.app.lobby import NetworkScreen, lobby
from engine.app.music import MusicDirector
from engine.app.named_saves import NamedSaves
from engine.app.network import Network
from engine.app.records import Save, Scores
from engine.app.remembered import RememberedOptions
from engine.app.settings_file import SettingsFile
from engine.content.files import naming, tracking
from engine.ecs import Checkpoint, World
from engine.ecs.state import TICK
from engine.ecs.stored import version_of
from engine.errors import EngineError
from engine.input import Players
from engine.input.bindings import under_present_names
from engine.render.state import RenderState
from engine.runner import Replay, Round, Runner, Storage
from engine.runner.campaign import DIFFICULTIES, Difficulty, has_campaign
from engine.runner.options import options_today, set_options
from engine.ui import Canvas, Credits, Item, Menu, Screen, choice

_SEEKING = {"left": -10, "right": 10, "pad:left": -10, "pad:right": 10}  # seconds, in a replay


class GameApp(App):
    """The `app` of a `Game`. `folder` is where the player's files are; with None, none are read or written."""

    def __init__(
        self, game: GameHooks, *, folder: Path | None = None, options: Mapping[str, Any] | None = None, **app: Any
    ) -> None:
        super().__init__(game.title, max_entities=game.max_entities, **app)
        self.game = game
        vars(game)["app"] = self
        self.hud, self.capture_mouse = self._draw_hud, game.captures_mouse
        self.inspector.extra = game.debug
        self.storage = Storage(game.name, folder, self.tell)
        self.restarts = False  # whether a new round follows each one, in place of the results

        self._settings_file = SettingsFile(self.storage)
        self.settings = self._settings_file.settings
        self.volumes, self.canvas.margin = self.settings.volumes, self.settings.margin
        self.comfort = self.settings.comfort
        self._choose_theme()
        self.fullscreen |= self.settings.fullscreen
        self._quality = self._quality or (None if self.settings.quality == "auto" else self.settings.quality)
        self._remembered = RememberedOptions(game.options, game.remembered, self.settings, self._pass_over_setting)

        self.runner = Runner(game, seed=app.get("seed", 0), options=options, storage=self.storage)
        self._remembered.follow_renames(self.runner.catalogues)
        self.runner.world, self.runner.on_begin = self.world, self._show_round
        self.runner.assets.folders += self.assets.folders
        self.world.assets = self.assets = self.runner.assets
        self.network = Network(self, self.runner, self._show_results, self.to_title)
        self.campaign = CampaignMode(self, game, self.runner, self._remembered, self.play, self.to_title)
        self.saves = NamedSaves(self.screens, self.runner, self.save, self.load)
        self._teacher = Teacher(game, self.settings.learnt, self._store_settings)
        self._music_director = MusicDirector(game.music_for)
        self._take_data()
        if self.watcher:
            self.watcher.data.append((self.runner.data_files, self._reload_data))
            self.watcher.after_code = self._reload_data  # which also makes the list of systems anew
        changed = under_present_names(self.settings.bindings, self.controls.bindings)
        self.controls.changed = {action: keys for action, keys in changed.items() if action in self.controls.bindings}

    @property
    def autoplay(self) -> bool:
        """Whether the bot plays."""
        return self.runner.autoplay

    @autoplay.setter
    def autoplay(self, autoplay: bool) -> None:
        self.runner.autoplay = autoplay

    @property
    def recording(self) -> list[Round] | None:
        """Set it to a list, and each round is kept there with its hashes."""
        return self.runner.recording

    @recording.setter
    def recording(self, rounds: list[Round] | None) -> None:
        self.runner.recording = rounds

    @property
    def player(self) -> int:
        if peer := self.network.peer:
            return peer.seat or 1
        return (self.network.report.get("player") or 1) if Players.of(self.world) else 1  # a match that was just left

    @property
    def playing(self) -> bool:
        return self.network.playing if self.network.peer else super().playing  # no menu stops a network match

    @property
    def round(self) -> Round | None:
        """The present round, as far as it has been played."""
        return self.runner.round

    @property
    def stats(self) -> dict[str, float]:
        """The game's counters, summed over rounds."""
        return self.runner.stats

    def set_options(self, values: Mapping[str, Any]) -> None:
        """Change fields of the game's options, with their types checked."""
        set_options(self.game.options, values)

    def build(self, played: Round) -> World:
        """A new world at the start of that round. Step it with `played.actions()` to see the round again."""
        return self.runner.build(played)

    def demo(self, seed: int = 0) -> World:
        """A round with nobody at the controls, for a menu's backdrop."""
        return self.build(Round(seed, {}))

    def begin(self, played: Round | None = None) -> None:
        """Start a round at once: a new one with the game's present options, unless one is given."""
        self.runner.begin(played)

    def play(self, played: Round | None = None) -> None:
        """Fade into a round. If it cannot be made, say why and stay."""
        self.screens.fade(lambda: self._try(played))

    def to_title(self, over_it: Screen | None = None) -> None:
        """Fade to the main menu, or to a screen that lies over it."""
        self.network.leave()

        def swap() -> None:
            self.runner.leave()
            self.screens.all.clear()
            self.music = ""
            self.campaign.leave()
            self._remembered.take_back()
            self.screens.push(self.game.title_screen())
            if over_it:
                self.screens.push(over_it)

        self.screens.fade(swap)

    def network_item(self) -> Item:
        """The menu line that leads to hosting or joining a match."""

        def connected() -> None:
            self.save_settings()
            self.screens.pop()
            self.show_lobby()

        def show() -> None:
            self.screens.push(NetworkScreen(self.network, self.settings, connected))

        return Item("Network play", show, "Host a match, or join one.")

    def difficulty_item(self) -> Item:
        """The menu line that sets `options.difficulty`."""
        hint = "It applies from the next round that starts."
        return choice("Difficulty", self.game.options, "difficulty", DIFFICULTIES, hint, self.save_settings)

    def credits_item(self) -> Item:
        """The menu line that rolls the game's `credits`."""
        return Item("Credits", lambda: self.screens.push(Credits(self.title, self.game.credits)))

    def show_lobby(self) -> None:
        """Show who is in the match that `network` has hosted or joined."""
        self.screens.push(lobby(self.network, self.game.lobby_items(), self.to_title))

    def send(self, action: str) -> None:
        """Press an action for one coming tick. A menu changes the world this way, so that replays hold the change."""
        (self.network if self.network.peer else self.runner).send(action)

    def save(self, name: str = "quick") -> bool:
        """Store the round as it stands, and say whether that worked."""
        if self.round is None or self._refused_in_a_match("saved"):
            return False
        try:
            snapshot = self.world.snapshot(sound=True)
        except EngineError as error:
            self.tell(f"Not saved: {error}")
            return False
        version, easiest = version_of(type(self.game.options)), self.campaign.easiest if self.campaign.active else None
        return self.storage.write(f"{name}.save", Save(self.round.seed, self.round.options, snapshot, version, easiest))

    def load(self, name: str = "quick") -> None:
        """Fade into a stored round."""
        if self._refused_in_a_match("loaded"):
            return
        if not self.has_save(name):
            self.screens.notify("There is no saved game")
        elif saved := self.storage.read(f"{name}.save", Save):
            self._load(saved, self.storage.place(f"{name}.save"))

    def _load(self, saved: Save, place: Path) -> None:
        try:
            with naming(place):
                options = options_today(self.game.options, saved.options, saved.options_version)
        except EngineError as error:
            return self.tell(str(error))
        options |= {name: value for name, value in self._remembered.own().items() if name in self.game.kept_on_load}
        played = Round(saved.seed, options, saved.snapshot)
        progress = options["progress"] if has_campaign(self.game) else None
        load = partial(self.screens.fade, lambda: self._try(played, place, saved.easiest))
        return self.campaign.before_loading(progress, load)

    def has_save(self, name: str = "quick") -> bool:
        """Whether `save` has stored a round under this name."""
        return self.storage.exists(f"{name}.save")

    def best(self, table: str = "") -> float | None:
        """The best score in a table. It reads a file, so ask once, not in every frame."""
        entries = (self.storage.read("scores.json", Scores) or Scores()).tables.get(table)
        return entries[0].value if entries else None

    def settings_items(self) -> list[Item]:
        """The menu lines "Controls" and "Options"."""
        return [
            Item("Controls", lambda: self.screens.push(ControlsScreen(self.save_settings))),
            Item("Options", lambda: self.screens.push(self._options_menu())),
        ]

    def save_settings(self) -> None:
        """Store the settings, the player's keys and the remembered options."""
        if self.network.hosting or not self.network.peer:  # a guest's options are the host's for now
            self._remembered.keep()
        self._store_settings()

    def replay(self) -> Replay | None:
        """What was recorded; or else, as after a crash, the present round."""
        return self.runner.replay()

    def play_back(self, replay: Replay, source: object) -> None:
        """Let a replay play, from the next tick until it ends. With no window, it must repeat exactly."""
        self.runner.play_back(replay, source, strict=self.headless)

    def restore(self, snapshot: bytes | Checkpoint) -> None:
        if self._refused_in_a_match("rewound"):
            return
        self.runner.restore(snapshot)
        self._render_states.clear()

    def run(self, ticks: int | None = None) -> None:
        if peer := self.network.peer:
            peer.limit, ticks = math.inf if ticks is None else ticks, None
        try:
            super().run(ticks)
        finally:
            self.network.leave()
            self._remembered.keep(only_changed=True)
            self._store_settings()  # a menu may have been open
        self.runner.leave()

    def _runs_unseen(self) -> bool:
        return bool(self.network.peer) or super()._runs_unseen()

    def lose_focus(self) -> None:
        super().lose_focus()
        if self.capture_mouse and self.playing and not self.screens.all:
            self._press_in_play("escape")

    def _pass_over_setting(self, problem: str) -> None:
        self.tell(f"{self.storage.place('settings.json')}: {problem}; it is passed over")

    def _store_settings(self) -> None:
        stored, known = self.settings.bindings, self.controls.bindings
        strange = {
            name: keys for name, keys in stored.items() if not under_present_names({name: keys}, known).keys() & known
        }
        self.settings.bindings = strange | self.controls.changed
        self._settings_file.save()

    def _refused_in_a_match(self, done: str) -> bool:
        if self.network.peer:
            self.screens.notify(f"A network match cannot be {done}")
        return bool(self.network.peer)

    def _run_tick(self, actions: Mapping[str, float] | None) -> None:
        self.network.poll()
        super()._run_tick(actions)
        self.campaign.after_tick()

    def _observe(self, render_state: RenderState) -> None:
        timeline = self.network.timeline
        if not timeline or render_state.world is not timeline.world:
            render_state.observe()
        elif self.network.stepped:
            render_state.observe(timeline.cues.take())

    def _as_shown(self) -> AbstractContextManager[None]:
        return timeline.smoother.applied() if (timeline := self.network.timeline) else super()._as_shown()

    def _take_data(self) -> None:
        self.controls.bindings = self.runner.bindings
        self.effects.update(self.game.effects)
        try:
            with self.assets, tracking(self.runner.data_files):
                self._teacher.lessons = read_lessons(self.game.name, self.runner.bindings)
        except EngineError as error:
            self.tell(f"{error}; the lessons are passed over")

    def _choose_theme(self) -> None:
        self.canvas.theme = self.comfort.theme(self.game.theme)

    @property
    def _teaching(self) -> bool:
        """Whether somebody is at the controls of a round of his own."""
        runner = self.runner
        return not (self.restarts or runner.autoplay or runner.playing_back or self.network.peer or runner.outcome)

    def _draw_hud(self, canvas: Canvas, world: World) -> None:
        self.game.hud(canvas, world)
        if self._teaching:
            self._teacher.draw(canvas)

    def _reload_data(self) -> None:
        self.runner.reload()
        self._take_data()

    def _show_round(self) -> None:
        self.world, self.music = (self.network.timeline or self.runner).world, self.game.music
        self.screens.all.clear()
        self.controls.discard()
        self.campaign.round_began()
        self._music_director = MusicDirector(self.game.music_for)
        with self.assets:
            self.ui.panels = self.game.panels()
        self._render_states.clear()
        self.inspector.forget()
        if self.headless and self.runner.rounds_begun > 1:
            gc.collect()  # a world is a cycle of a few large objects, which the collector is slow to notice
        self._prepare()

    def _try(self, played: Round | None, source: object = None, easiest: Difficulty | None = None) -> None:
        try:
            with naming(source), self._remembered.lending():
                self.begin(played)
        except EngineError as error:
            return self.tell(str(error))
        if source:
            self.campaign.easiest = easiest
        return None if played else self.save_settings()

    def _play(self, actions: Mapping[str, float] | None) -> None:
        if self.network.peer:
            return super()._play(actions)
        runner = self.runner
        runner.world = self.world  # a program may have given the app another
        if not runner.playing_back and runner.round_over and runner.outcome:
            if not self.restarts:
                return self._show_results()
            if self.campaign.active and not self.campaign.next_for_bot():
                return self.quit()
            self.begin()
        super()._play(actions)
        if self._teaching:
            self._teacher.after_tick(self.world)
        self._done |= runner.playback_over
        return None

    def _advance(self, actions: Mapping[str, float] | None) -> None:
        if self.network.peer:
            self.network.play(actions)
        else:
            self.runner.step(self.controls.sample() if actions is None and not self.autoplay else actions)
        self.music = self._music_director.choose(self.music, self.world)

    def _press(self, name: str) -> None:
        if name == "f1" and not isinstance(self.screens.top, ControlsScreen):
            self.screens.push(ControlsScreen(self.save_settings))
        else:
            super()._press(name)
        if name == "f11":
            self.settings.fullscreen = self.fullscreen
            self._store_settings()

    def _press_in_play(self, name: str) -> None:
        if name in ("escape", "pad:start", "pad2:start"):
            self.screens.sound("back")
            self.screens.push(self._pause_menu())
        elif playback := self.runner.playback:
            if name in _SEEKING:
                self.runner.seek(playback.tick + round(_SEEKING[name] / TICK))
                self._render_states.clear()
        else:
            for action, call in self.game.shortcuts().items():
                if name in self.controls.inputs(action):
                    call()

    def _pause_menu(self) -> Menu:
        if self.network.peer:
            leaving = Item("Leave the match", self.to_title), Item("Quit", self.quit)
            return Menu(
                "Menu", [Item("Resume", self.screens.pop), *self.settings_items(), *leaving], "The match goes on"
            )
        items = [
            Item("Resume", self.screens.pop),
            *self.game.pause_items(),
            *(self.saves.save_items() + self.saves.load_items() if self.game.named_saves else []),
            *self.settings_items(),
            Item("Start again", self.play),
            Item("Main menu", self.to_title),
            Item("Quit", self.quit),
        ]
        return Menu("Paused", items, self.title)

    def _options_menu(self) -> Menu:
        def teach_again() -> None:
            self._teacher.start_again()
            self.screens.notify("The keys will be shown again in play")

        more = menus.comfort_items(self.comfort, self._choose_theme)
        more += [Item("Teach the keys again", teach_again)] * bool(self._teacher.lessons)
        return menus.options(self, self.settings, self.game.option_items(), more, self.save_settings)

    def _show_results(self) -> None:
        def rematch() -> None:
            self.screens.pop()
            self.show_lobby()
            if self.network.peer:
                self.network.peer.ready = True

        self.runner.leave()
        if outcome := self.runner.outcome:
            again = Item("Rematch", rematch) if self.network.peer else Item("Play again", self.play)
            own = self.game.result_items(outcome)
            items = [self.campaign.result_item(outcome), *own] if self.campaign.active else [*own, again]
            items.append(Item("Main menu", self.to_title))
            earned = not (self.runner.bot_has_played or self.network.peer)
            self.screens.all.clear()
            self.screens.push(menus.results(outcome, self.title, items, self.to_title, self.storage, earned=earned))
