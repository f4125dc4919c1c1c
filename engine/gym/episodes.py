"""A task's episodes, played through a runner. Both kinds of environment are thin covers on this."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import load_env_creator

from engine.app.shell.game_app import GameApp
from engine.app.shell.hooks import GameHooks
from engine.content.files import StrPath
from engine.ecs import TICK, Checkpoint, World
from engine.ecs.stored import version_of
from engine.errors import EngineError, suggest
from engine.gym.task import Task
from engine.input import Actions, advance
from engine.kernel import Array
from engine.runner import Replay, Round, Runner
from engine.runner.envelope import write_file
from engine.runner.options import are_alike, values_of
from engine.runner.replays import Recorder
from engine.version import VERSION

_SIZES = {"numbers": (640, 360), "pixels": (96, 96)}


@dataclass(frozen=True)
class Moment:
    """An episode as it stood: the game's name, the world, and the round's actions so far."""

    game: str
    world: Checkpoint
    round: Round


def _copy(played: Round) -> Round:
    return replace(played, tape=played.tape.copy(), hashes=bytearray(), keyframes=[])


class Episodes:
    """An environment's `episodes`: its world, its checkpoints and its replays.

    `task` is a `Task` class, or its name as "module:Class". An action is held for `frame_skip` ticks. `size` and
    `quality` are those of pictures, and `options` are the game's. `seconds` replaces the task's.
    """

    def __init__(
        self,
        task: type[Task] | str,
        *,
        observation: Literal["numbers", "pixels"] = "numbers",
        continuous: bool = False,
        frame_skip: int = 4,
        seconds: float | None = None,
        options: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        size: tuple[int, int] | None = None,
        quality: str = "low",
    ) -> None:
        if observation not in _SIZES:
            raise EngineError(f"unknown observation {observation!r}: {suggest(str(observation), _SIZES)}")
        if render_mode not in (None, "rgb_array"):
            raise EngineError(f"the only render_mode is 'rgb_array', not {render_mode!r}; to watch, save a replay")
        if not isinstance(frame_skip, int | np.integer) or frame_skip < 1:
            raise EngineError(f"frame_skip is a whole number of ticks from 1 up, not {frame_skip!r}")
        task_type: Any = load_env_creator(task) if isinstance(task, str) else task
        self.seconds = task_type.seconds if seconds is None else seconds
        if not self.seconds > 0:
            raise EngineError(f"an episode's seconds must be above 0, not {self.seconds!r}")
        self.frame_skip, self.render_mode = int(frame_skip), render_mode
        self._pixels = observation == "pixels"
        self._continuous = continuous
        self._size = size or _SIZES[observation]

        game, chosen = task_type.game_type(), {**task_type.options, **(options or {})}
        self._app = None
        if self._pixels or render_mode:
            if not isinstance(game, GameHooks):
                raise EngineError(f"{type(game).__name__} cannot be drawn: make it a Game")
            self._app = GameApp(game, options=chosen, size=self._size, quality=quality, headless=True)
        self.runner = self._app.runner if self._app else Runner(game, options=chosen)
        self.runner.autoplay = True  # as with a bot, the game keeps nothing from one round for the next
        self.task: Task = task_type(game)
        self._options = values_of(game.options)
        for action in (*(name for pair in self.task.axes for name in pair), *self.task.buttons):
            if action not in self.runner.bindings:
                problem = f"unknown action {action!r}; {suggest(action, self.runner.bindings)}"
                raise EngineError(f"{task_type.__name__}: {problem}")
        self._length: int | None = None
        if not self._pixels:
            self.begin(0)
            self._length = len(self.observe(1))

    @property
    def world(self) -> World:
        """The present episode's world."""
        return self.runner.world

    def checkpoint(self) -> Moment:
        """The episode as it stands. It can be pickled."""
        return Moment(self.runner.game.name, self.world.checkpoint(), _copy(self._round))

    def restore(self, moment: Moment) -> None:
        """Go on from a checkpoint of any environment that has the same game and options."""
        if moment.game != self.runner.game.name or not are_alike(moment.round.options, self._options):
            raise EngineError(f"the checkpoint is from another game or other options ({moment.game})")
        if self.runner.round is None or self.runner.round.seed != moment.round.seed:
            self.begin(moment.round.seed)  # a game may make its systems from what it drew in `setup`
        if self._app:
            self._app.restore(moment.world)
        else:
            self.world.restore(moment.world)
        self.runner.round = _copy(moment.round)

    def save_replay(self, path: StrPath) -> None:
        """Write the episode so far for the game's `--replay`. It is played again for the hashes that check it."""
        world, game = self.runner.build(self._round), self.runner.game
        recorder = Recorder(replace(_copy(self._round), tape=bytearray()))
        recorder.add_keyframe(world.snapshot())
        for actions in self._round.actions():
            recorder.add_actions(actions)
            advance(world, actions)
            recorder.add_result(world)
        if world.state_hash() != self.world.state_hash():
            raise EngineError(f"{path}: the episode cannot be replayed: more than its actions changed the world")
        recorder.add_keyframe(world.snapshot())
        replay = Replay(VERSION, [recorder.round], version_of(type(game.options)))
        write_file(Path(path), game.name, replay, self.runner.catalogues)

    def action_space(self) -> spaces.Space[Any]:
        """A new space for one player's actions: the task's axes, then its buttons."""
        axes, buttons = len(self.task.axes), len(self.task.buttons)
        if self._continuous:
            return spaces.Box(-1.0, 1.0, (axes + buttons,), np.float32)
        return spaces.MultiDiscrete([3] * axes + [2] * buttons)

    def observation_space(self) -> spaces.Space[Any]:
        """A new space for one player's observations."""
        if self._length is None:
            return spaces.Box(0, 255, (self._size[1], self._size[0], 3), np.uint8)
        return spaces.Box(-self.task.limit, self.task.limit, (self._length,), np.float32)

    def begin(self, seed: int, options: Mapping[str, Any] | None = None) -> None:
        """Start an episode: the round that the game's `--seed` gives."""
        if options:
            warnings.warn("reset's options are passed over: give them when the environment is made", stacklevel=3)
        self.runner.begin(Round(int(seed), self._options))
        if self._app:
            self._app.canvas.time = 0.0  # or what blinks would depend on earlier episodes

    def step(self, actions: Mapping[int, Any]) -> dict[int, float]:
        """Hold each player's action for `frame_skip` ticks, or until the episode ends. Returns each one's reward."""
        held: dict[str, float] = {}
        for player, action in actions.items():
            held |= Actions.of_player(player, self._named(action))
        before = {player: self._score(player) for player in actions}
        for _ in range(self.frame_skip):
            if self.terminated or self.truncated:
                break
            if self._app:
                self._app.step(1, held)
            else:
                self.runner.step(held)
        return {player: self._score(player) - score for player, score in before.items()}

    @property
    def terminated(self) -> bool:
        """Whether the task is over."""
        return bool(self.task.over(self.world))

    @property
    def truncated(self) -> bool:
        """Whether the time is up."""
        return self.world.time > self.seconds - TICK / 2

    def observe(self, player: int) -> Array:
        """What the player observes now."""
        if self._pixels:
            return self.picture()
        with self.runner.assets:
            numbers = np.concatenate([np.ravel(part) for part in self.task.observe(self.world, player)], dtype=float)
        if self._length not in (None, len(numbers)):
            raise self._mistake("observe", f"{len(numbers)} numbers, where it first gave {self._length}")
        if np.isnan(numbers).any():
            raise self._mistake("observe", f"NaN at index {np.isnan(numbers).argmax()}")
        return numbers.clip(-self.task.limit, self.task.limit).astype(np.float32)

    def info(self) -> dict[str, Any]:
        """The tick, and the game's counters in this episode."""
        counters = {name: float(self.world.stats[name]) for name in self.runner.game.counters}
        return {"tick": self.world.tick, **counters}

    def picture(self) -> Array:
        """The frame that a player would see, as rows of RGB bytes."""
        if self._app is None:
            raise EngineError("for pictures, make the environment with render_mode='rgb_array'")
        self._app.render()
        return np.array(self._app.screenshot())

    def close(self) -> None:
        """Free what was kept for drawing."""
        if self._app:
            self._app.close()

    @property
    def _round(self) -> Round:
        if self.runner.round is None:
            raise EngineError("no episode has begun: call reset first")
        return self.runner.round

    def _score(self, player: int) -> float:
        if not math.isfinite(score := float(self.task.score(self.world, player))):
            raise self._mistake("score", str(score))
        return score

    def _mistake(self, method: str, given: str) -> EngineError:
        return EngineError(f"in tick {self.world.tick}, {type(self.task).__name__}.{method} gave {given}")

    def _named(self, action: Any) -> dict[str, float]:
        axes = self.task.axes
        buttons = self.task.buttons
        values = np.asarray(action, np.float64)
        fits = values.shape == (len(axes) + len(buttons),) and bool(np.isfinite(values).all())
        if fits and not self._continuous:
            fits = all(value in (0, 1) or (value == 2 and n < len(axes)) for n, value in enumerate(values.tolist()))
        if not fits:
            raise EngineError(f"the action {values.tolist()} is not in {self.action_space()}")
        held = {name: 1.0 for name, value in zip(buttons, values[len(axes) :]) if value > 0}
        for pair, value in zip(axes, values.tolist()):
            held |= Actions.split(*pair, value if self._continuous else value - 1)
        return held
