"""The loop, the window, and all that makes a set of systems a game: command line, menus, settings and replays."""

from engine.app.loop.app import App
from engine.app.shell.cli import plain_errors
from engine.app.shell.flags import Parser, window_size
from engine.app.shell.game import Game
from engine.app.shell.game_app import GameApp
from engine.app.shell.old_files import check_old_files
from engine.app.shell.playtest import Playtest
from engine.runner import Bot

__all__ = ["App", "Bot", "Game", "GameApp", "Parser", "Playtest", "check_old_files", "plain_errors", "window_size"]
