"""The loop, the window, and all that makes a set of systems a game: command line, menus, settings and replays."""

from typing import TYPE_CHECKING

from engine.lazy import lazy_names

if TYPE_CHECKING:
    from engine.app.loop.app import App
    from engine.app.shell.cli import plain_errors
    from engine.app.shell.flags import Parser, window_size
    from engine.app.shell.game import Game
    from engine.app.shell.game_app import GameApp
    from engine.app.shell.old_files import check_old_files
    from engine.app.shell.playtest import Playtest
    from engine.runner import Bot
else:
    __getattr__ = lazy_names(__name__, {
        "engine.app.loop.app": ["App"],
        "engine.app.shell.cli": ["plain_errors"],
        "engine.app.shell.flags": ["Parser", "window_size"],
        "engine.app.shell.game": ["Game"],
        "engine.app.shell.game_app": ["GameApp"],
        "engine.app.shell.old_files": ["check_old_files"],
        "engine.app.shell.playtest": ["Playtest"],
        "engine.runner": ["Bot"],
    })  # fmt: skip

__all__ = ["App", "Bot", "Game", "GameApp", "Parser", "Playtest", "check_old_files", "plain_errors", "window_size"]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
