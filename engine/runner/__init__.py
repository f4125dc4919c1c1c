"""A game's rounds, players, recording and playback, with no window, menu or GL."""

from typing import TYPE_CHECKING

from engine.lazy import lazy_names

if TYPE_CHECKING:
    from engine.runner.campaign import DIFFICULTIES, Difficulty, StagePlayed, play_campaign
    from engine.runner.logic import Bot, GameLogic, default_plugins
    from engine.runner.outcome import Outcome
    from engine.runner.replays import Replay, Round
    from engine.runner.runner import Runner
    from engine.runner.storage import Storage, save_picture, user_folder
else:
    __getattr__ = lazy_names(__name__, {
        "engine.runner.campaign": ["DIFFICULTIES", "Difficulty", "StagePlayed", "play_campaign"],
        "engine.runner.logic": ["Bot", "GameLogic", "default_plugins"],
        "engine.runner.outcome": ["Outcome"],
        "engine.runner.replays": ["Replay", "Round"],
        "engine.runner.runner": ["Runner"],
        "engine.runner.storage": ["Storage", "save_picture", "user_folder"],
    })  # fmt: skip

__all__ = [
    "DIFFICULTIES", "Bot", "Difficulty", "GameLogic", "Outcome", "Replay", "Round", "Runner", "StagePlayed", "Storage",
    "default_plugins", "play_campaign", "save_picture", "user_folder",
]  # fmt: skip


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
