"""The loop, the window, and all that makes a set of systems a game: command line, menus, settings and replays."""

from engine.app.app import App
from engine.app.cli import Parser, plain_errors, window_size
from engine.app.game import Game
from engine.app.game_app import GameApp
from engine.app.old_files import check_old_files
from engine.app.playtest import Playtest
from engine.runner import Bot

__all__ = ["App", "Bot", "Game", "GameApp", "Parser", "Playtest", "check_old_files", "plain_errors", "window_size"]
