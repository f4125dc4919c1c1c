"""A game's rounds, players, recording and playback, with no window, menu or GL."""

from engine.runner.campaign import DIFFICULTIES, Difficulty, StagePlayed, play_campaign
from engine.runner.logic import Bot, GameLogic, default_plugins
from engine.runner.outcome import Outcome
from engine.runner.replays import Replay, Round
from engine.runner.runner import Runner
from engine.runner.storage import Storage, save_picture, user_folder

__all__ = [
    "DIFFICULTIES", "Bot", "Difficulty", "GameLogic", "Outcome", "Replay", "Round", "Runner", "StagePlayed", "Storage",
    "default_plugins", "play_campaign", "save_picture", "user_folder",
]  # fmt: skip
