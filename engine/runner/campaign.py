"""A campaign is a chain of rounds, each of which makes the next one's `options.progress`."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from engine.errors import EngineError
from engine.runner.logic import GameLogic
from engine.runner.outcome import Outcome
from engine.runner.runner import Runner

Difficulty = Literal["easy", "normal", "hard"]  # the type of a game's option `difficulty`
DIFFICULTIES: tuple[Difficulty, ...] = get_args(Difficulty)  # all of them, easiest first


class StagePlayed(NamedTuple):
    """One try at a stage of a campaign."""

    label: str
    outcome: Outcome | None  # None if the time ran out
    seconds: float
    finished: bool  # whether the campaign ended with it


def has_campaign(game: GameLogic) -> bool:
    return type(game).new_campaign is not GameLogic.new_campaign


def has_difficulties(game: GameLogic) -> bool:
    return getattr(game.options, "difficulty", None) in DIFFICULTIES


def start_campaign(game: GameLogic) -> None:
    if not has_campaign(game):
        raise EngineError(f"{game.name} has no campaign: it does not define new_campaign")
    if not hasattr(game.options, "progress"):
        raise EngineError(f"{game.name} defines new_campaign, so its options need a field named progress")
    game.options.progress = game.new_campaign()


def play_campaign(
    game: GameLogic,
    *,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    tries: int = 3,
    longest: float = 1200.0,
) -> list[StagePlayed]:
    """Let the game's bot play its campaign, from `options["progress"]` if that is given, and return each try.

    It gives up when it has lost `tries` times in a row, or when a stage has not ended in `longest` seconds.
    """
    runner = Runner(game, seed=seed, options=options)
    played = list[StagePlayed]()
    losses = 0
    runner.autoplay = True
    with runner.assets:
        if not (options or {}).get("progress"):
            start_campaign(game)
        while game.options.progress is not None and losses < tries:
            game.bot_briefing()
            label = game.progress_label()
            runner.begin()
            while not runner.round_over and runner.world.time < longest:
                runner.step()
            if (outcome := runner.outcome) is None:
                played.append(StagePlayed(label, None, runner.world.time, finished=False))
                break
            game.options.progress = game.after_stage(runner.world)
            played.append(StagePlayed(label, outcome, runner.world.time, finished=game.options.progress is None))
            losses = 0 if outcome.won else losses + 1
    game.options.progress = None
    return played
