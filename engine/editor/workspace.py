"""A game, the level of it that is open, and its run: all of the editor but what is drawn."""

import itertools
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.app.shell.game_app import GameApp
from engine.app.shell.hooks import GameHooks
from engine.content.files import read_bytes, write_atomically
from engine.ecs import World
from engine.editor.browser import files_in
from engine.editor.level_editing import LevelEditing
from engine.editor.playing import Playing, described
from engine.editor.tables import value_at
from engine.editor.writing import rewritten
from engine.errors import EngineError
from engine.levels.changing import KnowsComponents
from engine.runner import Replay
from engine.scene import Environment

_IS_LEVEL = re.compile(rb"^\W*entities\b", re.MULTILINE | re.IGNORECASE)


class Workspace:
    """`module` is what a test imports the game's class from."""

    def __init__(self, game: GameHooks, module: str, replay: Replay | None) -> None:
        self.module = module
        self.app = GameApp(game, headless=True, watch=True, replay=replay)
        self.level: LevelEditing | None = None
        self.playing: Playing | None = None
        self.message = ""
        self.folders = [Path(folder) for folder in game.asset_folders] or [Path()]
        self.within = "" if game.asset_folders else game.name  # the working directory may hold others' files too
        self._jobs: list[Callable[[], object]] = []
        self.app.runner.begin()
        plugins = [one for one in self.app.runner.world.plugins if isinstance(one, KnowsComponents)]
        self.components = plugins[0].components if plugins else ()
        self._sky = self.app.runner.world.find_resource(Environment)
        if watcher := self.app.watcher:
            watcher.after_code = partial(self._after_code, watcher.after_code)
            watcher.data = [(files, watcher.after_code) for files, _ in watcher.data]

    @property
    def world(self) -> World | None:
        return self.playing.world if self.playing else self.level.shown.world if self.level else None

    @property
    def is_live(self) -> bool:
        """Whether the game is running, and has the keys."""
        return self.playing is not None and not self.playing.is_paused

    def selected(self) -> list[int]:
        if self.playing:
            return [self.playing.entity] if self.playing.world.alive(self.playing.entity) else []
        return [self.level.shown.entities[path] for path in self.level.selection[-100:]] if self.level else []

    def levels(self) -> list[str]:
        return [
            name
            for name, file in files_in(self.folders, self.within, [".toml"]).items()
            if _IS_LEVEL.search(read_bytes(file))
        ]

    def open(self, name: str) -> None:
        """Unsaved work on the last level is found again when that is opened."""
        if self.level:
            self.level.close()
        self.level = None  # in case this one cannot be read
        self.level = LevelEditing(name, self.app.runner.assets, self.components, self._sky)
        self.message = "The work that was not saved is back." if self.level.document.is_unsaved else ""

    def new_level(self, name: str) -> None:
        """It has the open level's prefabs and sky, and an entity at which play starts."""
        name = f"{self.app.game.name}/{name.strip().removesuffix('.toml')}.toml"
        if not re.fullmatch(r"[\w -]+", Path(name).stem) or ".." in name or (self.folders[0] / name).exists():
            raise EngineError(f"{name}: a new level needs a name of letters and digits that no file has yet")
        last = self.level.document.table if self.level else {}
        table = {key: value for key in ("prefabs", "environment") if (value := value_at(last, [key]))}
        write_atomically(self.folders[0] / name, rewritten("", {}, table | {"entities": {"start": {}}}).encode())
        self.open(name)

    def play(self, replay: Replay | None = None) -> None:
        """Start, pause or go on."""
        if self.playing:
            self.playing.is_paused = not self.playing.is_paused
        else:
            self.playing = Playing(self.app, self.level, replay)
        self.app.lose_focus()
        self.message = ""

    def stop(self) -> None:
        self.playing = None

    def _after_code(self, reload: Callable[[], None]) -> None:
        reload()
        self.message = ""
        if self.playing:
            self.playing.code_changed()

    def write_test(self) -> None:
        if not self.playing or (self.level and self.level.document.is_unsaved):
            raise EngineError("save the level first, since the test will read its file")
        folder = Path(sys.modules[type(self.app.game).__module__].__file__ or "").parent
        file = next(one for n in itertools.count(1) if not (one := folder / f"test_run_{n}.py").exists())
        write_atomically(file, self.playing.as_a_test(self.module, type(self.app.game).__name__).encode())
        self.message = f"Wrote {file}"

    def later(self, job: Callable[[], object]) -> None:
        """Put it off until the frame's widgets are laid out, so that no error leaves a panel half drawn."""
        self._jobs.append(job)

    def do_what_was_put_off(self) -> None:
        while self._jobs:
            self.attempt(self._jobs.pop(0))
        if self.playing and self.playing.problem:
            self.message, self.playing.problem = self.playing.problem, ""

    def attempt(self, job: Callable[[], object]) -> None:
        try:
            job()
        except Exception as error:  # whatever the game's code raises, the editor lives on
            self.message = described(error)
            if self.playing:
                self.playing.is_paused = True
