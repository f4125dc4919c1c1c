"""Runs a Game: its rounds, who plays them, and what is kept of them."""

from __future__ import annotations

import copy
import gc
import importlib.metadata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from engine.app import menus
from engine.app.app import App
from engine.app.controls_screen import ControlsScreen
from engine.app.records import HASH_BYTES, Replay, Round, Save, Scores, Settings, options_with
from engine.app.storage import Storage
from engine.content import read_catalogue
from engine.content.files import naming, tracking
from engine.ecs import World
from engine.errors import EngineError
from engine.gameplay import Outcome
from engine.input import Actions, Binding
from engine.scene import Effect
from engine.ui import Item

if TYPE_CHECKING:
    from engine.app.game import Bot, Game


def _engine_version() -> str:
    return next((found.version for found in importlib.metadata.distributions(name="centari")), "source")


class GameApp(App):
    """The `app` of a `Game`. `folder` is where the player's files are; with None, none are read or written."""

    def __init__(
        self, game: Game, *, folder: Path | None = None, options: Mapping[str, Any] | None = None, **app: Any
    ) -> None:
        super().__init__(game.title, max_entities=game.max_entities, **app)
        self.game, game.app = game, self
        self.hud, self.canvas.theme, self.capture_mouse = game.hud, game.theme, game.captures_mouse
        self.inspector.extra = game.debug
        self.storage = Storage(game.name, folder, self.tell)
        self.autoplay = False  # whether the bot plays
        self.restarts = False  # whether a new round follows each one, in place of the results
        self.recording: list[Round] | None = None
        self.round: Round | None = None
        self._data_files: set[Path] = set()
        self._seed, self._rounds_begun = int(app.get("seed", 0)), 0
        self._earlier: Counter[str] = Counter()  # the stats of the rounds before this one
        self._bot: Bot | None = None
        self._playback: Iterator[dict[str, float]] | None = None
        self._expected, self._replay_source = bytearray(), ""  # the hash that a replay has for this tick
        self._sent: list[str] = []
        self._ended_at: float | None = None
        self._unfinished = False

        self.settings = self.storage.read("settings.json", Settings) or Settings()
        self.volumes, self.canvas.margin = self.settings.volumes, self.settings.margin
        self.fullscreen |= self.settings.fullscreen
        self._quality = self._quality or (None if self.settings.quality == "auto" else self.settings.quality)
        for name in (name for name in game.remembered if name in self.settings.options):
            try:
                self.set_options({name: self.settings.options[name]})
            except EngineError as error:
                self.tell(f"{self.storage.place('settings.json')}: {error}; it is passed over")
        self.set_options(options or {})
        self._load_data(game)
        if self.watcher:
            self.watcher.data.append((self._data_files, self._reload_data))
        self.controls.changed = {a: keys for a, keys in self.settings.bindings.items() if a in self.controls.bindings}

    def set_options(self, values: Mapping[str, Any]) -> None:
        """Change fields of the game's options, with their types checked."""
        options = self.game.options
        vars(options).update(vars(options_with(options, values)))  # in place, since menus hold on to it

    def build(self, played: Round) -> World:
        """A new world at the start of that round. Step it with `played.actions()` to see the round again."""
        self.set_options(played.options)
        world = World(played.seed, self.game.max_entities)
        world.set_resource(Actions())
        self.game.setup(world)
        world.set_systems(self.game.systems())
        if played.snapshot:
            world.restore(played.snapshot)
        return world

    def demo(self, seed: int = 0) -> World:
        """A round with nobody at the controls, for a menu's backdrop."""
        return self.build(Round(seed, {}))

    def begin(self, played: Round | None = None) -> None:
        """Start a round at once: a new one with the game's present options, unless one is given."""
        if played is None:
            self._leave()  # first, since what the game keeps of that round may be among the next one's options
            later = int(np.random.default_rng([self._seed, self._rounds_begun]).integers(1 << 62))
            played = Round(later if self._rounds_begun else self._seed, msgspec.to_builtins(self.game.options))
        world = self.build(played)
        self._leave()
        self._earlier.update(self.world.stats)
        self.world, self._rounds_begun, self._unfinished = world, self._rounds_begun + 1, True
        self._start_tape(played)
        self.screens.all.clear()
        self.controls.discard()
        self._stages.clear()
        self.inspector.forget()
        self.music = self.game.music
        if self.headless and self._rounds_begun > 1:
            gc.collect()  # a world is a cycle of a few large objects, which the collector is slow to notice
        self._prepare()

    def play(self, played: Round | None = None) -> None:
        """Fade into a round. If it cannot be made, say why and stay."""
        self.screens.fade(lambda: self._try(played))

    def to_title(self) -> None:
        """Fade to the main menu."""

        def swap() -> None:
            self._leave()
            self.screens.all.clear()
            self.music = ""
            self.screens.push(self.game.title_screen())

        self.screens.fade(swap)

    def send(self, action: str) -> None:
        """Press an action for one coming tick. A menu changes the world this way, so that replays hold the change."""
        self._sent += [action, ""]  # with a tick's gap, or two alike would read as one press

    def save(self, name: str = "quick") -> bool:
        """Store the round as it stands, and say whether that worked."""
        if self.round is None:
            return False
        return self.storage.write(f"{name}.save", Save(self.round.seed, self.round.options, self.world.snapshot()))

    def load(self, name: str = "quick") -> None:
        """Fade into a stored round."""
        if not self.has_save(name):
            self.screens.notify("There is no saved game")
        elif saved := self.storage.read(f"{name}.save", Save):
            played = Round(saved.seed, saved.options, saved.snapshot)
            self.screens.fade(lambda: self._try(played, self.storage.place(f"{name}.save")))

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
            Item("Options", lambda: self.screens.push(menus.options(self))),
        ]

    def save_settings(self) -> None:
        """Store the settings, the player's keys and the remembered options."""
        options = msgspec.to_builtins(self.game.options)
        self.settings.options |= {name: options[name] for name in self.game.remembered}
        self.settings.bindings = self.controls.changed
        self.storage.write("settings.json", self.settings)

    @property
    def stats(self) -> dict[str, float]:
        """The game's counters, summed over rounds."""
        names = dict.fromkeys([*self.game.counters, *sorted(self._earlier.keys() | self.world.stats.keys())])
        return {name: np.asarray(self._earlier[name] + self.world.stats[name]).item() for name in names}

    def replay(self) -> Replay | None:
        """What was recorded; or else, as after a crash, the present round."""
        rounds = self.recording or ([self.round] if self.round else [])
        return Replay(_engine_version(), rounds) if rounds else None

    def play_back(self, replay: Replay, source: object) -> None:
        """Let a replay play, from the next tick until it ends."""

        def actions() -> Iterator[dict[str, float]]:
            for number, played in enumerate(replay.rounds):
                if number:
                    with naming(source):
                        self.begin(played)
                last = played.tape.count(b"\n") - 1
                for n, held in enumerate(played.actions()):
                    self._expected = played.hashes[n * HASH_BYTES : (n + 1) * HASH_BYTES]
                    self._done |= n == last and played is replay.rounds[-1]
                    yield held
            self.quit()

        with naming(source):
            self.begin(replay.rounds[0])
        self._playback, self._replay_source = actions(), f"{source} (recorded by Centari {replay.engine})"

    def restore(self, snapshot: bytes) -> None:
        super().restore(snapshot)
        if self.round:
            self._start_tape(Round(self.round.seed, self.round.options, snapshot))

    def run(self, ticks: int | None = None) -> None:
        super().run(ticks)
        self._leave()

    def lose_focus(self) -> None:
        super().lose_focus()
        if self.capture_mouse and self.playing:
            self._press_in_play("escape")

    def _load_data(self, game: Game) -> None:
        """Read a game's controls, effects and own data. If any is wrong, the app's stay as they were."""
        with tracking(self._data_files):
            bindings = read_catalogue(f"{game.name}/controls.toml", Binding)
            game.effects = read_catalogue(game.effect_files(), Effect)
            game.load()
        self.controls.bindings = bindings
        self.effects.update(game.effects)

    def _reload_data(self) -> None:
        trial = copy.copy(self.game)
        self._load_data(trial)
        if self.round:
            self.world.set_systems(trial.systems())
        vars(self.game).update(vars(trial))

    def _try(self, played: Round | None, source: object = None) -> None:
        chosen = vars(self.game.options).copy()
        try:
            with naming(source):
                self.begin(played)
        except EngineError as error:
            if played:
                vars(self.game.options).update(chosen)  # or those of a broken save would spoil the next new round
            self.tell(str(error))
        else:
            self.save_settings()

    def _start_tape(self, played: Round) -> None:
        self.round = replace(played, tape=bytearray(), hashes=bytearray())
        self._bot, self._ended_at, self._sent = None, None, []
        if self.recording is not None:
            self.recording.append(self.round)

    def _leave(self) -> None:
        if self._unfinished and not (self.autoplay or self._playback):
            self.game.finished(self.world)
        self._unfinished = False

    def _play(self, actions: Mapping[str, float] | None) -> None:
        if self._playback:
            if (actions := next(self._playback, None)) is None:
                return
        elif self._round_is_over():
            if not self.restarts:
                self._leave()
                self.screens.push(menus.results(self, self.world.resource(Outcome)))
                return
            self.begin()
        actions = self._actions() if actions is None else actions
        actions = {name: float(value) for name, value in actions.items() if value > 0}
        if self.round:
            self.round.add(actions)
        super()._play(actions)
        self._check_hash()

    def _actions(self) -> Mapping[str, float]:
        if self.autoplay:
            self._bot = self._bot or self.game.bot()
            actions = dict(self._bot(self.world))
        else:
            actions = self.controls.sample()
        if self._sent and (sent := self._sent.pop(0)):
            actions[sent] = 1.0
        return actions

    def _round_is_over(self) -> bool:
        outcome = self.world.find_resource(Outcome)
        if outcome is None:
            self._ended_at = None
            return False
        if self._ended_at is None:
            self._ended_at = self.world.time
        return self.world.time - self._ended_at >= outcome.delay

    def _check_hash(self) -> None:
        expected = self._expected if self._playback else b""
        if expected or self.recording is not None:
            digest = bytes.fromhex(self.world.state_hash())[:HASH_BYTES]
            if self.round:
                self.round.hashes += digest
            if expected and digest != expected:
                raise EngineError(f"{self._replay_source}: the replay diverges at tick {self.ticks + 1}")

    def _press(self, name: str) -> None:
        if name == "f1" and not isinstance(self.screens.top, ControlsScreen):
            self.screens.push(ControlsScreen(self.save_settings))
        else:
            super()._press(name)

    def _press_in_play(self, name: str) -> None:
        if name in ("escape", "pad:start", "pad2:start"):
            self.screens.sound("back")
            self.screens.push(menus.pause(self))
        elif not self._playback:
            for action, call in self.game.shortcuts().items():
                if name in self.controls.inputs(action):
                    call()
