"""A game's rounds, players, recording and playback, with no window, menu or GL."""

from engine.runner.logic import Bot, GameLogic, default_plugins
from engine.runner.outcome import Outcome
from engine.runner.replays import Replay, Round
from engine.runner.runner import Runner
from engine.runner.storage import Storage, save_picture

__all__ = ["Bot", "GameLogic", "Outcome", "Replay", "Round", "Runner", "Storage", "default_plugins", "save_picture"]
