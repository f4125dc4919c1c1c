"""The loop, the window, and all that makes a set of systems a game: command line, menus, settings and replays."""

from engine.app.app import App
from engine.app.game import Bot, Game
from engine.app.game_app import GameApp
from engine.app.playtest import Playtest

__all__ = ["App", "Bot", "Game", "GameApp", "Playtest"]
