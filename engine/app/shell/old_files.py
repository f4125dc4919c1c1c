"""Tries the files that players have from an earlier version of a game."""

import re
import shutil
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path

from engine.app.shell.game import Game
from engine.app.shell.game_app import GameApp
from engine.app.shell.records import OpenedFiles, Progress, Scores
from engine.app.shell.saves import OPENED_FILES
from engine.content.files import StrPath
from engine.errors import EngineError
from engine.runner import Replay
from engine.runner.campaign import has_campaign
from engine.runner.envelope import read_file

_SPARE = re.compile(r"\.(previous|log|txt|md|png|jpg|(damaged|refused)-\d+)$")  # files that no game reads
_FADE = 40  # ticks; longer than one


class _Trial(GameApp):
    """An app for which whatever a player would be told of is an error."""

    def tell(self, message: str) -> None:
        raise EngineError(message)


def check_old_files(
    game: Game, folder: StrPath, own_files: Mapping[str, type] | None = None, *, seconds: float = 5.0
) -> list[str]:
    """Open a copy of a player's folder with this version of the game, and return the names of the files that it tried.

    It reads the settings and scores, plays each replay, and lets the bot play on from each save and from the campaign.
    `own_files` gives the class for each pattern of the game's own files, as in `{"*.ghost": GhostLap}`. Anything that
    a player would lose or be told of, and a file that it cannot try, raises an `EngineError`.
    """
    if isinstance(game, type) or not isinstance(own_files, Mapping | None):
        raise EngineError('check_old_files takes a game, a folder and a dict, as in (Gems(), "old", {"a.json": A})')
    if not Path(folder).is_dir():
        raise EngineError(f"{folder}: no such folder")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch, Path(folder).resolve().name)))
        app = _Trial(game, folder=copy, headless=True, size=(160, 90), quality="low")
        storage, ticks = app.storage, round(60 * seconds)
        tried = storage.names("settings.json")
        for pattern, cls in {"scores.json": Scores, OPENED_FILES: OpenedFiles, **(own_files or {})}.items():
            for name in storage.names(pattern):
                storage.read(name, cls)
                tried.append(name)
        tried += storage.names("progress.json")
        if has_campaign(game) and (progress := storage.read("progress.json", Progress)) and progress.stage:
            app.campaign.resume(brief=False)
            _play_on(app, ticks)
        for name in storage.names("*.save"):
            storage.remove("progress.json")  # or the player would be asked whether to replace it
            app.load(name.removesuffix(".save"))
            app.step(_FADE)
            _play_on(app, ticks)
            tried.append(name)
        for name in storage.names("*.replay"):
            replay = read_file(copy / name, game.name, Replay, app.runner.catalogues)
            with warnings.catch_warnings():
                if all(played.keyframes for played in replay.rounds):
                    warnings.filterwarnings("ignore", ".*put it back on course")
                app.runner.play_back(replay, name, strict=False)
                while not app.runner.playback_over:
                    app.runner.step()
            tried.append(name)
        left = [name for name in storage.names("[!.]*") if name not in tried and (copy / name).is_file()]
    if left := sorted(name for name in left if not _SPARE.search(name)):
        raise EngineError(f"{Path(folder, left[0])}: it was not tried; give its class in `own_files`")
    if not tried:
        raise EngineError(f"{folder}: it holds none of a player's files")
    return sorted(tried)


def _play_on(app: GameApp, ticks: int) -> None:
    app.runner.autoplay = True
    app.step(ticks)
    app.runner.leave()
    app.runner.autoplay = False
